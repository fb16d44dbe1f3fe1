"""Lesson 10's figures: the steps of the adaptive lower bound, and a calculator of batches."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import NullFormatter
lazy from scipy.special import ndtr, ndtri

from banditlab.plots import colour
from banditlab.plots.theme import BLUE, CYCLE, GREY, INK, VERMILLION
from banditlab.theory import (
    AdaptiveConstruction,
    batches_needed,
    batches_sufficient,
    minimax_exponent,
    pinsker_bound,
    square_root_bound,
)
from banditlab.theory.rates import Kind
from banditlab.widgets import Explorer, choice, figure, log_slider, rounded


def stretches(horizon: int = 50_000) -> Explorer:
    """Three batches to drag over the landmarks: one always swallows its stretch.

    Examples
    --------
    >>> widget = stretches()
    >>> widget.set(first=100, second=20_000)
    >>> print(widget.caption)
    A₂ holds: batch 2 starts at 100, before 484.3, and ends at 20,000, not before 10,658.3.
    """
    kinds: dict[str, Kind] = {"minimax": "minimax", "geometric": "problem-dependent"}
    proofs = {name: AdaptiveConstruction(horizon, 3, 3, kind) for name, kind in kinds.items()}
    fig, ax = figure(size=(7.2, 2.6))
    ax.set(xscale="log", xlim=(0.6, 1.3 * horizon), ylim=(2.6, -0.9), xlabel="round t")
    ax.set_yticks(range(3), ["batch 1", "batch 2", "batch 3"])
    ax.grid(False)

    def draw(first: int, second: int, grid: str) -> str:
        ends, marks = [0, *sorted([first, second]), horizon], proofs[grid].landmarks
        holds = proofs[grid].events(ends[1:])
        shades = [VERMILLION if event else GREY for event in holds]
        ax.hlines(range(3), np.maximum(ends[:-1], 0.6), ends[1:], shades, linewidth=22, alpha=0.4)
        ax.vlines(marks, -0.45, 2.6, GREY, ":", linewidth=1)
        for j in range(3):
            ax.plot(marks[j : j + 2], [j, j], color=INK, marker="|", markersize=9, zorder=3)
        for mark, name in zip(marks, ["u₀", "u₁", "u₂", "u₃"], strict=True):
            ax.text(mark, -0.55, name, ha="center")
        shown = [f"{mark:,.1f}".removesuffix(".0") for mark in marks]
        return "\n".join(
            f"A{'₁₂₃'[j]} holds: batch {j + 1} starts at {ends[j]:,}, before {shown[j]}, "
            f"and ends at {ends[j + 1]:,}, not before {shown[j + 1]}."
            for j in np.flatnonzero(holds)
        )

    return Explorer(
        fig,
        draw,
        alt="Three batches as bars on a time axis, each with a fixed stretch as a black line. "
        "A bar that covers its whole stretch is coloured.",
        first=log_slider("one batch end", 1, horizon, horizon // 150, steps=24),
        second=log_slider("the other batch end", 1, horizon, horizon // 3, steps=24),
        grid=choice("landmarks", list(proofs)),
        landmarks=[{"first": horizon // 50, "second": horizon // 10}],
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
    _, first, second, horizon = proof.landmarks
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


def survival() -> Explorer:
    """How much of a chance of 1/M is left in another world: by two bounds, and in truth.

    Examples
    --------
    >>> print(survival().caption)
    An event has the chance 1/16. A quarter of that is left up to a divergence of
    0.0044 by Pinsker's inequality, 0.016 by the lemma, and 0.19 for a Gaussian observation.
    """
    fig, ax = figure(size=(7.2, 3.5))
    ax.set(xscale="log", xlim=(1e-5, 3), ylim=(0, 1.02))
    ax.set(xlabel="KL divergence between the worlds", ylabel="share of the chance that is left")
    ax.set_xticks([1e-4, 1e-3, 0.01, 0.1, 1], ["0.0001", "0.001", "0.01", "0.1", "1"])
    ax.axhline(1 / 4, color=GREY, linewidth=1)
    styles: dict[str, dict[str, Any]] = {
        "Pinsker's inequality": {"color": BLUE, "linestyle": ":"},
        "the square-root lemma": {"color": VERMILLION, "linestyle": "--"},
        "a Gaussian observation": {"color": INK, "linestyle": "-"},
    }
    for label, style in styles.items():
        ax.plot([], [], label=label, **style)
    fig.legend(loc="outside upper center", ncols=3)
    kl = np.geomspace(1e-5, 3, 300)

    def draw(batches: int) -> str:
        chance = 1 / batches
        # The Gaussian event that loses most is a tail, and the shift of the mean is √(2 KL).
        curves = [
            np.maximum(chance - pinsker_bound(kl), 0),
            square_root_bound(chance, kl),
            ndtr(ndtri(chance) - np.sqrt(2 * kl)),
        ]
        limits = [9 * chance**2 / 8, chance / 4, (ndtri(chance) - ndtri(chance / 4)) ** 2 / 2]
        for curve, limit, style in zip(curves, limits, styles.values(), strict=True):
            ax.plot(kl, curve / chance, **style)
            ax.plot(limit, 1 / 4, "o", color=style["color"])
        pinsker, lemma, truth = (rounded(limit, 2) for limit in limits)
        return (
            f"An event has the chance 1/{batches}. A quarter of that is left up to a divergence of"
            f"\n{pinsker} by Pinsker's inequality, {lemma} by the lemma, "
            f"and {truth} for a Gaussian observation."
        )

    return Explorer(
        fig,
        draw,
        alt="Three curves fall from one to zero as the divergence grows. With more batches, "
        "Pinsker's moves left quickly, the lemma's slowly, and the true one hardly at all.",
        batches=choice("batches M", [2, 3, 4, 8, 16, 32, 64, 128], 16),
    )


def draw_triangle(ax: Axes) -> None:
    """Draw step 4 for two arms: a point within r/2 of x is at least r/2 from the origin.

    Examples
    --------
    >>> _, ax = figure()
    >>> draw_triangle(ax)
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['0', 'r/2', 'r']
    """
    turn = np.linspace(0, np.pi / 2, 100)
    arc, x = np.array([np.cos(turn), np.sin(turn)]), np.array([0.8, 0.6])
    ax.plot(*arc, color=BLUE, label="x is on or beyond this arc")
    ax.add_patch(Circle((x[0], x[1]), 1 / 2, color=GREY, alpha=0.25, label="y is within r/2 of x"))
    ax.plot(*arc / 2, "--", color=VERMILLION, label="so y is on or beyond this one")
    y = x + np.array([-0.4, 0.1])
    ax.plot(*np.transpose([(0, 0), x, y, (0, 0)]), "o-", color=INK, linewidth=1, markersize=4)
    for name, point in (("x", x), ("y", y)):
        ax.annotate(name, tuple(point), (4, 5), textcoords="offset points", fontsize=12)
    ax.set(aspect="equal", xlim=(0, 1.35), ylim=(0, 1.15))
    ax.set(xlabel="root of the chance of $B_0$", ylabel="root of the chance of $B_1$")
    ax.set_xticks([0, 0.5, 1], ["0", "r/2", "r"])
    ax.set_yticks([0, 0.5, 1], ["0", "r/2", "r"])
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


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

    return Explorer(
        fig,
        draw,
        alt="The price of batching falls with the number of batches: quickly for the minimax rate "
        "and slowly for the problem-dependent rate. Dots mark where it first meets the factor.",
        horizon=choice("horizon T", [10**power for power in range(3, 13)], 10**6),
        factor=choice("factor C", [1.5, 2, 3, 5, 10], 2),
    )
