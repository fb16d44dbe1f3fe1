"""Lesson 6: what each batch of a grid can cost, and the two regrets on one curve."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from banditlab.arrays import Floats
from banditlab.plots import colour
from banditlab.plots.theme import BLUE, GREY, INK, VERMILLION
from banditlab.widgets import Explorer, figure, listed, log_slider

LEVEL_POWERS = (4 / 7, 6 / 7), (1 / 3, 2 / 3)  # of T: the ends that level each panel's teeth


def draw_knowledge(grid: Sequence[int], ax: Axes) -> Axes:
    """Plot how many rewards a policy has seen when it chooses each pull, with and without a grid.

    Examples
    --------
    >>> ax = draw_knowledge([2, 5], figure()[1])
    >>> ax.lines[1].get_ydata().tolist()
    [0, 0, 2, 2, 2]
    """
    t, ends = np.arange(1, grid[-1] + 1), np.array([0, *grid])
    seen = ends[np.searchsorted(ends, t) - 1]
    ax.plot(t, t - 1, "o", color=GREY, fillstyle="none", label="a result after every pull")
    ax.plot(t, seen, "o", color=BLUE, markersize=4, label=f"batches that end at {list(grid)}")
    ax.vlines(t, seen, t - 1, color=GREY, alpha=0.3, label="pulled, but not yet seen")
    ax.set(xlabel="round t", ylabel="rewards known when pull t is chosen", xticks=grid)
    ax.legend()
    return ax


def draw_two_regrets(gaps: Floats, regret: Floats, ax: Axes) -> Axes:
    """Plot regret against the gap, under the lowest level line and the lowest curve C/Δ.

    Examples
    --------
    >>> ax = draw_two_regrets(np.array([0.1, 0.2, 0.4]), np.array([30, 20, 5]), figure()[1])
    >>> ax.get_legend_handles_labels()[1][1:]
    ['highest regret: 30', 'C / Δ, with C = 4']
    """
    peak, touch = regret.argmax(), (gaps * regret).argmax()
    constant = gaps[touch] * regret[touch]
    ax.loglog(gaps, regret, color=colour("ETC"), label="regret")
    ax.axhline(
        regret[peak], color=INK, linestyle="--", label=f"highest regret: {regret[peak]:,.0f}"
    )
    ax.plot(gaps, constant / gaps, ":", color=VERMILLION, label=f"C / Δ, with C = {constant:,.0f}")
    ax.scatter(gaps[[peak, touch]], regret[[peak, touch]], c=[INK, VERMILLION], zorder=3)
    ax.set(xlabel="gap Δ", ylabel="regret", ylim=(regret.min() / 2, regret.max() * 4))
    ax.legend(loc="lower center")
    return ax


def balance_the_teeth(horizon: int = 50_000, arms: int = 3) -> Explorer:
    """Move two batch ends, and watch the sketch's worst case for each of the three batches.

    Examples
    --------
    >>> widget = balance_the_teeth(horizon=1_000, arms=4)
    >>> print(widget.caption)
    The batches end at 333; 666; and 1,000.
    Left, regret: batch by batch, the teeth are 666, 73 and 77. The tallest is 666.
    Right, gap × regret: batch by batch, the teeth are 1,332; 8; and 6. The tallest is 1,332.
    """
    fig, (left, right) = figure(1, 2, size=(7.2, 3.7), sharex=True)
    smallest, largest = np.sqrt(arms / horizon) / 2, np.sqrt(arms)
    for ax, label in ((left, "regret"), (right, "gap × regret")):
        ax.set(xscale="log", yscale="log", xlabel="gap Δ", ylabel=label)
        ax.set(xlim=(smallest, 1.3 * largest), ylim=(1, 2 * arms * horizon))
    for m in range(3):
        left.plot([], [], "o-", color=colour(m), label=f"dropped after batch {m + 1}")
    left.lines[-1].set_label("never dropped")
    fig.legend(loc="outside upper center", ncols=3, fontsize=9)

    def draw(first: int, second: int) -> str:
        grid = sorted({first, second, horizon})
        highs = np.sqrt(arms / np.array([1, *grid[:-1]]))
        gaps = np.column_stack([[*highs[1:], smallest], highs])
        regret = gaps * np.array(grid)[:, None]
        caption = f"The batches end at {listed(grid)}."
        if len(grid) < 3:
            caption += " Batch ends that coincide waste a look."
        elif first > second:
            caption += " The sliders have crossed, so the earlier end is taken as the first."
        for ax, side, teeth in ((left, "Left", regret), (right, "Right", gaps * regret)):
            ax.plot(gaps[::-1].ravel(), teeth[::-1].ravel(), color=GREY, linewidth=0.8)
            for m in range(len(grid)):
                shade = colour(m if grid[m] < horizon else 2)
                ax.plot(gaps[m], teeth[m], "o-", color=shade, markevery=[1])
            ax.axhline(teeth.max(), color=INK, linestyle="--", linewidth=1)
            tips = listed(f"{tip:,.0f}" for tip in teeth[:, 1])
            caption += f"\n{side}, {ax.get_ylabel()}: batch by batch, the teeth are {tips}."
            caption += f" The tallest is {teeth.max():,.0f}."
        return caption

    level = [np.rint(horizon ** np.array(p)).astype(int).tolist() for p in LEVEL_POWERS]
    return Explorer(
        fig,
        draw,
        alt="Two saw-shaped curves against the gap, with one tooth for each batch: regret on the "
        "left, and gap times regret on the right.",
        first=log_slider("first batch ends", 2, horizon, horizon // 3, steps=160),
        second=log_slider("second batch ends", 2, horizon, 2 * horizon // 3, steps=160),
        landmarks=[{"first": first, "second": second} for first, second in level],
    )
