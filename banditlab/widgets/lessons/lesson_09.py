"""Lesson 9: a game of telling two worlds apart, why it is hard, and the adversary of a grid."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter
from scipy.special import expit

from banditlab.arrays import Floats
from banditlab.plots.theme import BLUE, CYCLE, GREY, INK, ORANGE, VERMILLION
from banditlab.theory import (
    any_static_lower_bound,
    gaussian_total_variation,
    hardest_gap,
    static_batch_bounds,
    static_lower_bound,
)
from banditlab.theory.rates import Kind
from banditlab.widgets import Explorer, choice, figure, listed, log_slider, rounded
from banditlab.widgets.game import Game

MEANS = {"P": 0.0, "Q": 0.2}
PULLS = (5, 10, 25, 50, 100, 250, 500, 1_000)


def which_world(seed: int | None = None, deals: int = 120) -> Game:
    """Guess whether an arm's mean is 0 or 0.2, from as many pulls as you ask for.

    Examples
    --------
    >>> game = which_world(seed=0).spec["deals"][0]
    >>> game["world"], game["best"][-1]
    ('Q', 1.0)
    """
    rng, control = np.random.default_rng(seed), choice("pulls n", PULLS, 25)
    stops, pulls = np.array(PULLS), np.arange(1, PULLS[-1] + 1)
    drawn = np.union1d(np.geomspace(1, PULLS[-1], 90).round().astype(int), stops)
    p, q = MEANS.values()

    def deal() -> dict[str, Any]:
        world = "PQ"[rng.integers(2)]
        means = rng.normal(MEANS[world], 1, len(pulls)).cumsum() / pulls
        evidence = stops * (q - p) * (means[stops - 1] - (p + q) / 2)
        return {
            "world": world,
            "means": np.round(1000 * means[drawn - 1]).astype(int).tolist(),  # in thousandths
            "best": expit(abs(evidence)).round(3).tolist(),  # the likelier world's probability
        }

    fig, ax = figure(size=(7.2, 3.1))
    ax.set(xscale="log", xlim=(1, PULLS[-1]), ylim=(-1, 1))
    ax.set(xlabel="pulls of arm 1", ylabel="sample mean so far")
    ax.xaxis.set_major_formatter(ScalarFormatter())
    worlds = [["P", p, BLUE], ["Q", q, ORANGE]]
    for world, mean, shade in worlds:
        ax.axhline(mean, color=shade, label=f"true mean in {world}")
    ax.legend(loc="upper right")
    return Game(
        "worlds.js",
        fig,
        alt="A running sample mean wanders around two close level lines, one for each world.",
        opening="A coin picks the world. You see the pulls of arm 1, and name it.",
        worlds=worlds,
        control=control.describe(),
        start=control.index,
        stops=control.stops,
        pulls=drawn.tolist(),
        deals=[deal() for _ in range(deals)],
        shuffled=seed is None,
    )


def draw_overlap(ax: Axes, n: int) -> None:
    """Draw the density of the mean of `n` pulls in each world, and shade their overlap.

    Examples
    --------
    >>> _, ax = figure()
    >>> draw_overlap(ax, n=100)
    >>> ax.get_legend_handles_labels()[1]
    ['world P', 'world Q', 'overlap']
    """
    x = np.linspace(-0.6, 0.8, 561)
    p, q = (_bell(x, mean, 1 / np.sqrt(n)) for mean in MEANS.values())
    ax.plot(x, p, color=BLUE, label="world P")
    ax.plot(x, q, color=ORANGE, label="world Q")
    ax.fill_between(x, np.minimum(p, q), color=GREY, alpha=0.4, linewidth=0, label="overlap")
    overlap = 1 - gaussian_total_variation(MEANS["P"], MEANS["Q"], n=n)
    ax.set(title=f"n = {n}: overlap {overlap:.2f}", xlabel="sample mean of arm 1")


def draw_rooted_trees(axes: list[Axes], heights: tuple[float, ...] = (5, 2, 7, 3)) -> None:
    """Draw four densities at one point, on a star and on a path, with each edge charged to a world.

    Examples
    --------
    >>> _, axes = figure(1, 2)
    >>> draw_rooted_trees(axes)
    >>> [text.get_text() for text in axes[0].texts if text.get_text().isdigit()]
    ['2', '5', '3']
    """
    star = "A star", [(0, 0), (-1.6, -1), (0, 1.4), (1.6, -1)], [(0, 1), (0, 2), (0, 3)]
    path = "A path", [(-1.8, -1), (-0.9, 0.4), (0.9, 1.2), (1.8, -0.6)], [(0, 1), (1, 2), (2, 3)]
    for ax, (name, places, edges) in zip(axes, (star, path), strict=True):
        depth = {int(np.argmax(heights)): 0}
        for i, j in edges * len(edges):
            if (i in depth) != (j in depth):
                depth[j if i in depth else i] = depth[i if i in depth else j] + 1
        for edge in edges:
            parent, child = sorted(edge, key=depth.__getitem__)
            arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 24, "shrinkB": 24}
            ax.annotate("", places[child], places[parent], arrowprops=arrow)
            x, y = np.add(places[parent], places[child]) / 2
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
            ax.text(x, y, f"{min(heights[i] for i in edge)}", ha="center", va="center", bbox=box)
        for world, (place, height) in enumerate(zip(places, heights, strict=True)):
            ring = {"boxstyle": "circle", "facecolor": "white", "edgecolor": CYCLE[world], "lw": 2}
            ax.text(*place, f"$q_{world}={height}$", ha="center", va="center", bbox=ring)
        smaller = [min(heights[i], heights[j]) for i, j in edges]
        title = f"{name}: {' + '.join(map(str, smaller))} = {sum(smaller)}"
        ax.set(xlim=(-2.5, 2.5), ylim=(-1.5, 1.9), title=title)
        ax.set_axis_off()


def _bell(x: Floats, mean: float, sd: float) -> Floats:
    return np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))


def adversary(horizon: int = 50_000, arms: int = 3) -> Explorer:
    """Drag the ends of three batches, and see the regret that every policy on them must pay.

    Examples
    --------
    >>> game = adversary()
    >>> game.set(first=10, second=100)
    >>> print(game.caption)
    The batches end at 10; 100; and 50,000. The adversary picks Δ = 0.071, aimed at batch 3...
    """
    fig, (top, ax) = figure(2, 1, size=(7.2, 4.2), height_ratios=[1, 9])
    top.set(xscale="log", xlim=(0.8, horizon), ylim=(0, 1), yticks=[], xlabel="round t")
    top.grid(False)
    top.spines["left"].set_visible(False)
    limit = np.sqrt(arms) / 2
    gaps = np.geomspace(0.2 / np.sqrt(horizon), limit, 150)
    ax.set(xscale="log", yscale="log", xlim=(gaps[0], 1.1 * limit), ylim=(0.1, 4 * horizon))
    ax.set(xlabel="the adversary's gap Δ", ylabel="the adversary's score")
    for j in range(3):
        ax.plot([], [], color=CYCLE[j], linewidth=5, alpha=0.5, label=f"batch {j + 1}")
    ax.plot([], [], "--", color=INK, label="all batches")
    ax.plot([], [], ":", color=GREY, label="floor for any grid")
    ax.legend(loc="upper left", ncols=5, columnspacing=1)

    def draw(first: int, second: int, kind: Kind) -> str:
        grid = sorted({first, second, horizon})
        power = int(kind == "problem-dependent")
        shares = gaps[:, None] ** power * static_batch_bounds(grid, arms, gaps)
        for j, (start, end) in enumerate(zip([0.8, *grid], grid, strict=False)):
            top.axvspan(start, end, color=CYCLE[j], alpha=0.5, linewidth=0)
            ax.fill_between(gaps, 0.01, shares[:, j].clip(0.01), color=CYCLE[j], alpha=0.3, lw=0)
        top.vlines(grid[:-1], 0, 1, color=INK)
        ax.plot(gaps, shares.sum(axis=1), "--", color=INK)
        ax.axhline(any_static_lower_bound(horizon, 3, arms, kind), color=GREY, linestyle=":")
        gap = hardest_gap(grid, arms, kind)
        score = gap**power * static_lower_bound(grid, arms, gap)
        ax.plot(gap, score, "v", color=VERMILLION, markersize=10)
        target = static_batch_bounds(grid, arms, gap).argmax() + 1
        return (
            f"The batches end at {listed(grid)}. The adversary picks "
            f"Δ = {rounded(gap, 2)}, aimed at batch {target}. Whatever your policy, "
            f"{'Δ × regret' if power else 'regret'} is at least {score:,.1f} in one of its worlds."
        )

    return Explorer(
        fig,
        draw,
        alt="Three batches on a timeline, and a hump of unavoidable regret against the gap for "
        "each. A marker shows the highest point of their sum.",
        landmarks=[
            {"first": first, "second": second, "kind": kind}
            for first, second, kind in [(280, 9_100, "minimax"), (24, 1_100, "problem-dependent")]
            if second < horizon
        ],
        first=log_slider("one batch end", 1, horizon - 1, horizon // 3, steps=94),
        second=log_slider("the other batch end", 1, horizon - 1, 2 * horizon // 3, steps=94),
        kind=choice("score", {"regret": "minimax", "Δ × regret": "problem-dependent"}),
    )
