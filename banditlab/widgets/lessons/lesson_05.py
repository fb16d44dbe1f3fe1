"""Lesson 5: two optimists a pull at a time, and the longer drawings."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from banditlab.arrays import Floats
from banditlab.bandits import BernoulliBandit
from banditlab.plots import colour, intervals
from banditlab.plots.runs import axes
from banditlab.plots.theme import INK
from banditlab.policies import UCB1, SuccessiveElimination
from banditlab.simulation import Result, Run, Step
from banditlab.widgets import Explorer, figure, listed, slider


def pull_by_pull() -> Explorer:
    """Step successive elimination and UCB1 side by side, on arms with means (0.9, 0.5, 0.1).

    Examples
    --------
    >>> widget = pull_by_pull()
    >>> widget.press("Next pull")
    >>> widget.caption.splitlines()[0]
    'Elimination has pulled the arms 7, 6 and 6 times. Arms still in: 0, 1 and 2.'
    """
    bandit, horizon = BernoulliBandit([0.9, 0.5, 0.1]), 600
    rounds = Run(SuccessiveElimination(), bandit, horizon, seed=0).finish().steps
    singles = Run(UCB1(), bandit, horizon, seed=0).finish().steps
    ends = [step.end for step in rounds]
    turns = [arm for step in rounds for arm in np.repeat(range(bandit.arms), step.allocation)]
    limits = _closing_in(rounds, singles)

    fig, (left, right) = figure(1, 2, size=(7.2, 3.8), sharey=True)
    left.set(title="Successive elimination")
    right.set(title="UCB1")
    right.yaxis.label.set_visible(False)
    right.plot([], [], "--", color=INK, linewidth=1.2, label="true mean")
    right.plot([], [], "v", color=INK, label="next pull")
    fig.legend(loc="outside lower center", ncols=2)

    def draw(t: int) -> str:
        left.set_ylim(limits[t])
        seen = rounds[: bisect_right(ends, t)]
        # Each arm is shown as it stood after the last round that it took part in.
        last = [next(s for s in reversed(seen) if s.allocation[a]) for a in range(bandit.arms)]
        means = np.array([step.means[arm] for arm, step in enumerate(last)])
        radius = np.array([step.radius[arm] for arm, step in enumerate(last)])
        intervals(means, radius, left, active=seen[-1].active, truth=bandit.means)
        left.plot(turns[t], 0.97, "v", color=INK, transform=left.get_xaxis_transform())

        step, chosen = singles[t - 1], singles[t].allocation.argmax()
        index = step.means + step.radius
        intervals(step, ax=right, truth=bandit.means)
        right.axhline(index.max(), color=INK, linewidth=0.6)
        right.plot(chosen, 0.97, "v", color=INK, transform=right.get_xaxis_transform())
        return (
            f"Elimination has pulled the arms {listed(np.bincount(turns[:t]))} times. "
            f"Arms still in: {listed(np.flatnonzero(seen[-1].active))}.\n"
            f"UCB1 has pulled them {listed(step.pulls)} times. Arm {chosen} is next, with "
            f"average {step.means[chosen]:.2f} + bonus {step.radius[chosen]:.2f}."
        )

    first = 3 * bandit.arms  # before this, the intervals are so tall that they say nothing
    return Explorer(
        fig,
        draw,
        alt="Three confidence intervals under each of two policies. Elimination's are equally "
        "wide. UCB1's have nearly level tops, and the highest is pulled next.",
        moves={
            "Back one pull": lambda now: {"t": now["t"] - 1},
            "Next pull": lambda now: {"t": now["t"] + 1},
        },
        t=slider("pulls so far t", first, horizon - 1, 18),
    )


def _closing_in(*runs: list[Step]) -> Floats:
    """Return, for each round, limits that hold every interval from then on, in a few steps."""
    reach = np.zeros((runs[0][-1].end + 1, 2))  # how far down and how far up
    for steps in runs:
        for step, after in pairwise([*steps, steps[-1]]):
            ends = np.nan_to_num([step.radius - step.means, step.radius + step.means], posinf=0)
            reach[after.end] = np.maximum(reach[after.end], ends.max(axis=1))
    reach = np.maximum.accumulate(reach[::-1])[::-1]
    return np.ceil(2 * (reach + [0, 0.15])) / 2 * [-1, 1]


def funnels(steps: Sequence[Step], ax: Axes | None = None) -> Axes:
    """Draw each arm's interval against its pulls, up to a cross where the arm is dropped.

    Examples
    --------
    >>> run = bl.Run(bl.SuccessiveElimination(), bl.BernoulliBandit([1, 0]), 100).finish()
    >>> funnels(run.steps).get_xlabel()
    'pulls of each active arm n'
    """
    ax = axes(ax)
    contested = [step for step in steps if np.count_nonzero(step.allocation) > 1]
    for arm in range(len(steps[0].pulls)):
        own = [step for step in contested if step.allocation[arm]]
        n, mean, radius = np.array([(s.pulls[arm], s.means[arm], s.radius[arm]) for s in own]).T
        ax.plot(n, mean, color=colour(arm), label=f"arm {arm}")
        ax.fill_between(n, mean - radius, mean + radius, color=colour(arm), alpha=0.2, linewidth=0)
        if own[-1].dropped[arm]:
            ax.plot(n[-1], mean[-1] + radius[-1], "x", color=INK, markersize=8, mew=2)
            ax.annotate(
                f"arm {arm} dropped at n = {n[-1]:,.0f}",
                (n[-1], mean[-1] - radius[-1]),
                (0, -12),
                textcoords="offset points",
                ha="right" if own[-1] is contested[-1] else "left",
            )
    ax.set(xlabel="pulls of each active arm n", ylabel="click rate", ylim=(-0.25, 1.25))
    ax.legend(title="line: average; band: interval", loc="upper right", ncols=3)
    return ax


def three_reasons(panels: Sequence[Axes]) -> None:
    """Draw, on three Axes, the three ways in which a worse arm can have the highest index.

    Examples
    --------
    >>> _, panels = figure(1, 3)
    >>> three_reasons(panels)
    >>> [label.get_text() for label in panels[2].get_xticklabels()]
    ['best arm', 'arm a']
    """
    cases = {
        "A: best arm underrated": ([0.42, 0.52], [0.1, 0.08]),
        "B: worse arm overrated": ([0.68, 0.76], [0.08, 0.09]),
        "C: too few pulls": ([0.68, 0.58], [0.08, 0.27]),
    }
    for ax, (title, (means, radius)) in zip(panels, cases.items(), strict=True):
        intervals(means, radius, ax, truth=[0.7, 0.5], labels=["best arm", "arm a"])
        ax.set(title=title, ylim=(0.25, 0.9), xlabel="")
        ax.label_outer()


def scoreboard(results: Mapping[str, Mapping[str, Result]], ax: Axes | None = None) -> Axes:
    """Draw a table of mean regret ± standard error, from each arena's name to its comparison.

    Policies are ranked by the geometric mean of their regrets, so that each arena counts equally.
    A cell is darker the further it is behind the best in its column.

    Examples
    --------
    >>> match = bl.compare([bl.Random(), bl.Greedy()], bl.BernoulliBandit([1, 0]), 100, seed=0)
    >>> [label.get_text() for label in scoreboard({"plain": match}).get_yticklabels()]
    ['1. Greedy', '2. Random']
    """
    ax, names = axes(ax), list(next(iter(results.values())))
    table = [[match[name] for match in results.values()] for name in names]
    logs: Floats = np.log(np.maximum([[result.mean for result in row] for row in table], 1e-9))
    order = logs.mean(axis=1).argsort()
    ax.imshow((logs - logs.min(axis=0))[order], cmap="Oranges", vmin=0, vmax=7, aspect="auto")
    for y, row in enumerate(order):
        for x, result in enumerate(table[row]):
            weight = "bold" if logs[row, x] == logs[:, x].min() else "normal"
            text = f"{result.mean:,.0f} ± {result.se:.0f}"
            ax.text(x, y, text, ha="center", va="center", weight=weight)
    ax.set_xticks(range(len(results)), list(results))
    ax.set_yticks(range(len(names)), [f"{i + 1}. {names[row]}" for i, row in enumerate(order)])
    ax.set(xlabel="arena", title="regret ± standard error (bold: least in its arena)")
    ax.grid(False)
    return ax
