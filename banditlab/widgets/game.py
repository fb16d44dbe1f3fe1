"""The opening game: the reader pulls arms with hidden means, one at a time or in batches."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..arrays import Ints
from ..plots.theme import GREY, INK, colour
from ..validation import whole_number
from .controls import slider
from .explorer import Explorer
from .game_rules import ARMS, Game
from .painter import figure


def play(horizon: int = 60, seed: int | None = None) -> Explorer:
    """Pull three arms by clicking. The last pull reveals the means, the regret and a ranking.

    Examples
    --------
    >>> widget = play(horizon=20, seed=0)
    >>> widget.press("Pull arm 2")
    >>> widget.caption
    'Arm 2 paid ... 19 pulls left.'
    """
    game = Game(horizon, seed=seed)
    fig, board, table = _layout(game)

    def draw() -> str:
        _draw_game(game, board, table)
        if game.done:
            return game.verdict()
        if not game.arms:
            return f"You have {game.left} pulls. Each pays 1 or 0. Collect as much as you can."
        return (
            f"Arm {game.arms[-1]} paid {game.rewards[-1]}. You have collected "
            f"{sum(game.rewards)}, with {game.left} {'pull' if game.left == 1 else 'pulls'} left."
        )

    def pull(arm: int) -> None:
        if not game.done:
            game.run_batch(np.arange(ARMS) == arm)

    buttons = {f"Pull arm {arm}": partial(pull, arm) for arm in range(ARMS)}
    alt = "A game board with a row for each of three arms, and a dot for each reward so far."
    return Explorer(fig, draw, alt=alt, buttons={**buttons, "New game": game.restart})


def play_in_batches(batches: int = 3, horizon: int = 60, seed: int | None = None) -> Explorer:
    """Play the same game with a few batches: plan each with sliders, then see its rewards.

    The last batch takes all the pulls that are left, in the sliders' proportions.

    Examples
    --------
    >>> widget = play_in_batches(batches=2, seed=0)
    >>> widget.press("Run the batch")
    >>> widget.set(arm_0=0, arm_2=0)
    >>> widget.caption
    '...Batch 2 of 2 will pull the arms 0, 45 and 0 times...'
    """
    game = Game(horizon, whole_number("batches", batches), seed)
    fig, board, table = _layout(game)
    plan = np.zeros(ARMS, dtype=np.int64)

    def draw(**wishes: int) -> str:
        plan[:] = game.fit(list(wishes.values()))
        _draw_game(game, board, table)
        if game.done:
            return game.verdict()
        _draw_plan(game, plan, board)
        if not plan.any():
            return "Give at least one arm some pulls."
        rest = game.left - plan.sum()
        return (
            f"You have collected {sum(game.rewards)}. Batch {len(game.ends) + 1} of {batches} "
            f"will pull the arms {plan[0]}, {plan[1]} and {plan[2]} times, "
            + (f"leaving {rest}." if rest else "sharing out all that is left.")
        )

    def run() -> None:
        if plan.any():
            game.run_batch(plan)

    start = max(game.horizon // 12, 1)
    return Explorer(
        fig,
        draw,
        alt="A game board with a row for each of three arms, and the next batch's pulls marked.",
        buttons={"Run the batch": run, "New game": game.restart},
        **{f"arm_{a}": slider(f"pulls of arm {a}", 0, game.horizon, start) for a in range(ARMS)},
    )


def _layout(game: Game) -> tuple[Figure, Axes, Axes]:
    fig, (board, table) = figure(1, 2, size=(7.8, 3.2), width_ratios=[2.3, 1])
    board.set(xlim=(0, game.horizon + 1), ylim=(ARMS - 0.55, -0.65), xlabel="round t")
    board.set_yticks(range(ARMS), [f"arm {arm}" for arm in range(ARMS)])
    board.set_title("● paid 1     ○ paid 0")
    table.set(xlim=(0, 0.42 * game.horizon), ylim=(6.4, -0.9), yticks=[], xlabel="regret")
    table.set_title("You and the algorithms")
    board.grid(False)
    table.grid(False)
    return fig, board, table


def _draw_game(game: Game, board: Axes, table: Axes) -> None:
    arms, rewards = np.array(game.arms), np.array(game.rewards)
    size = min(6.0, 330 / game.horizon)
    for arm in range(ARMS):
        for paid, face in ((1, colour(arm)), (0, "white")):
            t = np.flatnonzero((arms == arm) & (rewards == paid)) + 1
            board.plot(t, np.full(len(t), arm), "o", color=colour(arm), mfc=face, ms=size)
        won, n = rewards[arms == arm].sum(), (arms == arm).sum()
        tally = f"paid {won} of {n} ({won / n:.2f})" if n else "not tried"
        truth = f", true mean {game.bandit.means[arm]:.2f}" if game.done else ""
        weight = "bold" if game.done and arm == game.bandit.best_arm else "normal"
        board.text(0.01 * game.horizon, arm - 0.22, tally + truth, size=9, weight=weight)
    if game.batches:
        board.vlines(np.add(game.ends, 0.5), -0.65, ARMS, color=GREY, lw=0.8, alpha=0.5, zorder=1)
    if not game.done:
        table.text(0.5, 0.5, "shown at the end", ha="center", color=GREY, transform=table.transAxes)
        return
    for row, (name, regret) in enumerate(game.ranking.items()):
        table.barh(row, regret, 0.3, color=colour(name))
        weight = "bold" if name == "You" else "normal"
        label = f"{name}: {regret:.1f}"
        table.text(0.008 * game.horizon, row - 0.27, label, size=8.5, weight=weight)


def _draw_plan(game: Game, plan: Ints, board: Axes) -> None:
    arms = np.repeat(np.arange(ARMS), plan)
    board.plot(len(game.arms) + 1 + np.arange(len(arms)), arms, ".", color=INK, markersize=3)
