"""The events of the adaptive lower bound: some batch always starts early and ends late."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from banditlab.plots import colour
from banditlab.plots.theme import CYCLE, GREY, INK, VERMILLION
from banditlab.theory import (
    AdaptiveConstruction,
    batches_needed,
    batches_sufficient,
    minimax_exponent,
)
from banditlab.widgets import Explorer, choice, figure, log_slider


def stretches(horizon: int = 50_000) -> Explorer:
    """Drag the ends of three batches, and try to leave no stretch inside its own batch.

    Examples
    --------
    >>> widget = stretches()
    >>> widget.set(first=100, second=20_000)
    >>> print(widget.caption)
    A₂ holds: batch 2 starts at 100, before 484, and ends at 20,000, not before 10,658.
    """
    proof = AdaptiveConstruction(horizon, 3, arms=3)
    times, names = proof.times, ["A₁", "A₂", "A₃"]
    fig, ax = figure(size=(7.2, 2.6))
    ax.set(xscale="log", xlim=(0.6, 1.3 * horizon), ylim=(2.6, -0.9), xlabel="round t")
    ax.set_yticks(range(3), ["batch 1", "batch 2", "batch 3"])
    ax.grid(False)
    for j in range(3):
        ax.plot(times[j : j + 2], [j, j], color=INK, marker="|", markersize=9, zorder=3)
    for j, time in enumerate(times):
        ax.axvline(time, ymax=0.87, color=GREY, linestyle=":", linewidth=1)
        ax.text(time, -0.55, f"$T_{j}$", ha="center")

    def draw(first: int, second: int) -> str:
        ends = [0, *sorted([first, second]), horizon]
        holds = proof.events(ends[1:])
        shades = [VERMILLION if event else GREY for event in holds]
        ax.hlines(range(3), np.maximum(ends[:-1], 0.6), ends[1:], shades, linewidth=22, alpha=0.4)
        return "\n".join(
            f"{names[j]} holds: batch {j + 1} starts at {ends[j]:,}, before {times[j]:,}, "
            f"and ends at {ends[j + 1]:,}, not before {times[j + 1]:,}."
            for j in np.flatnonzero(holds)
        )

    return Explorer(
        fig,
        draw,
        alt="Three batches as bars on a time axis, each with a fixed stretch as a black line. "
        "A bar that covers its whole stretch is coloured.",
        first=log_slider("one batch end", 1, horizon, horizon // 150, steps=47),
        second=log_slider("the other batch end", 1, horizon, horizon // 3, steps=47),
    )


def draw_events(ax: Axes, proof: AdaptiveConstruction) -> None:
    """Shade the three events on the plane of all grids with three batches.

    Examples
    --------
    >>> _, ax = figure()
    >>> draw_events(ax, AdaptiveConstruction(50_000, 3, 3))
    >>> ax.get_xscale()
    'log'
    """
    _, first, second, horizon = proof.times
    low = first / 10
    corners = [
        [(first, first), (horizon, horizon), (first, horizon)],
        [(low, second), (first, second), (first, horizon), (low, horizon)],
        [(low, low), (second, second), (low, second)],
    ]
    for shade, region in zip(CYCLE, corners, strict=False):
        ax.fill(*np.transpose(region), color=shade, alpha=0.3, linewidth=0)
    labels = {
        "$A_1$": (first**0.6 * horizon**0.4, (second * horizon) ** 0.5),
        "$A_2$": (2 * low, (second * horizon) ** 0.5),
        "$A_3$": (2 * low, (first * second) ** 0.5),
        "$A_1$ and $A_3$": (first**0.72 * second**0.28, first**0.25 * second**0.75),
    }
    for label, place in labels.items():
        ax.text(*place, label, ha="center", va="center", fontsize=12)
    ax.set(xscale="log", yscale="log", xlim=(low, horizon), ylim=(low, horizon))
    ax.set(xlabel="end of batch 1, $t_1$", ylabel="end of batch 2, $t_2$")


def calculator() -> Explorer:
    """Choose a horizon and a factor that you can tolerate, and read off the number of batches.

    Examples
    --------
    >>> widget = calculator()
    >>> widget.set(horizon=10**12)
    >>> print(widget.caption)
    Minimax rate: 5 batches are needed, and are enough.
    Problem-dependent rate: 7 are needed, and 40 are enough.
    """
    fig, (left, right) = figure(1, 2, sharey=True)
    few, many = np.arange(1, 10), np.arange(1, 101)
    minimax, geometric = colour("minimax"), colour("geometric")
    left.set(yscale="log", ylim=(0.5, 300), xlim=(0.7, 9.3), xticks=few, xlabel="batches M")
    left.set(title="Minimax", ylabel="rate with M batches / rate without")
    right.set(xscale="log", xlim=(0.9, 100), title="Problem-dependent", xlabel="batches M")
    ticks = [1, 2, 5, 10, 20, 50, 100]
    right.set_xticks(ticks, map(str, ticks))
    right.xaxis.set_minor_formatter(NullFormatter())
    left.plot([], [], color=minimax, label="both bounds")
    left.plot([], [], ":", color=GREY, label="your factor C")
    right.plot([], [], color=geometric, label="BaSE's bound")
    right.plot([], [], "--", color=geometric, label="lower bound")
    left.legend(loc="upper right")
    right.legend(loc="upper right")

    def draw(horizon: int, factor: float) -> str:
        worst = batches_needed(horizon, factor)
        needed = batches_needed(horizon, factor, "problem-dependent")
        enough = batches_sufficient(horizon, factor, "problem-dependent")
        for ax, batches, ratio, answer, style, shade in (
            (left, few, horizon ** (minimax_exponent(few) - 0.5), worst, "-", minimax),
            (right, many, horizon ** (1 / many) / np.log(horizon), needed, "--", geometric),
            (right, many, horizon ** (1 / many), enough, "-", geometric),
        ):
            ax.plot(batches, ratio, style, color=shade, marker="o", markevery=[answer - 1], ms=8)
        for ax in left, right:
            ax.axhline(factor, color=GREY, linestyle=":")
        return (
            f"Minimax rate: {worst} batches are needed, and are enough.\n"
            f"Problem-dependent rate: {needed} are needed, and {enough} are enough."
        )

    horizons = {
        f"{10**power:,}" if power < 7 else f"10^{power}": 10**power for power in range(3, 16)
    }
    return Explorer(
        fig,
        draw,
        alt="The price of batching falls with the number of batches: quickly for the minimax rate "
        "and slowly for the problem-dependent rate. Dots mark where it first meets the factor.",
        horizon=choice("horizon T", horizons, 10**6),
        factor=choice("factor C", [1.5, 2, 3, 5, 10], 2),
    )
