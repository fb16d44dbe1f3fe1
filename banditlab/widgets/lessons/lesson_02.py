"""Lesson 2: what Random, Greedy and ε-greedy lose, and why."""

import numpy as np
from scipy.special import ndtr

from banditlab.arrays import Floats
from banditlab.bandits import GaussianBandit
from banditlab.plots import colour
from banditlab.plots.theme import GREY, INK
from banditlab.policies import EpsilonGreedy
from banditlab.simulation import simulate
from banditlab.widgets import Explorer, choice, figure, percent, rounded, slider

RATES = (0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)


def first_impressions() -> Explorer:
    """Show Greedy's chance of keeping the worse of two Gaussian arms, and what that costs.

    Examples
    --------
    >>> widget = first_impressions()
    >>> widget.set(gap=1.0)
    >>> print(widget.caption)
    Greedy keeps the worse arm in 24% of runs.
    On average it loses 0.24 a round, and Random loses 0.5.
    """
    fig, (left, right) = figure(1, 2)
    left.set(xlim=(-9, 14), ylim=(0, 0.7), title="The one comparison")
    left.set(xlabel="D: best arm's reward minus the other's", ylabel="density")
    left.axvline(0, color=GREY, linewidth=1)
    left.fill_between([], [], color=colour("Greedy"), alpha=0.5, label="D < 0: mistake")
    left.legend(loc="upper right")
    right.set(xlim=(0, 5.2), ylim=(0, 0.7), title="What it costs")
    right.set(xlabel="gap Δ", ylabel="regret per round")
    gaps = np.linspace(0, 5, 101)
    right.plot([0, 1.4], [0, 0.7], color=colour("Random"), label="Random")
    right.plot([], [], color=colour("Greedy"), label="Greedy")
    right.legend(loc="upper right")
    d = np.linspace(-9, 14, 461)

    def draw(gap: float, sd: float) -> str:
        spread = sd * np.sqrt(2)
        density = np.exp(-(((d - gap) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
        left.plot(d, density, color=INK)
        left.fill_between(d[d <= 0], density[d <= 0], color=colour("Greedy"), alpha=0.5)
        wrong = ndtr(-gap / spread)
        right.plot(gaps, gaps * ndtr(-gaps / spread), color=colour("Greedy"))
        right.plot(gap, gap * wrong, "o", color=colour("Greedy"), markersize=8)
        loss = rounded(gap * wrong) if gap * wrong >= 1e-5 else "under 0.00001"
        return (
            f"Greedy keeps the worse arm in {percent(wrong)} of runs.\n"
            f"On average it loses {loss} a round, and Random loses {rounded(gap / 2)}."
        )

    return Explorer(
        fig,
        draw,
        alt="Left: the bell curve of the difference between two first rewards, shaded below zero. "
        "Right: regret per round against the gap, a line for Random and a hump for Greedy.",
        gap=slider("gap Δ", 0.1, 5.0, 0.1, step=0.1),
        sd=slider("noise σ", 0.5, 2.0, 1.0, step=0.25),
    )


def exploration_rate(horizon: int = 50_000, runs: int = 150) -> Explorer:
    """Show runs of ε-greedy on means (0.6, 0.5, 0.5), above the cost of its exploring alone.

    Examples
    --------
    >>> widget = exploration_rate(horizon=3_000, runs=10)
    >>> widget.set(epsilon=0.3)
    >>> widget.caption.splitlines()[0]
    'Exploring alone costs 60 on average.'
    """
    bandit = GaussianBandit([0.6, 0.5, 0.5])
    results = {
        rate: simulate(
            EpsilonGreedy(rate), bandit, horizon, runs, seed=0, checkpoints=50, progress=False
        )
        for rate in RATES
    }
    shade = colour("ε-greedy")
    fig, ax = figure()
    ax.set(xlim=(0, horizon), ylim=(0, 0.105 * horizon), xlabel="round t", ylabel="pseudo-regret")
    ax.plot([], [], color=shade, linewidth=0.8, label="single runs")
    ax.plot([], [], color=INK, label=f"mean of {runs} runs")
    ax.plot([], [], "--", color=INK, label="cost of exploring alone")
    ax.legend(loc="upper left")

    def draw(epsilon: float) -> str:
        result = results[epsilon]
        t = np.r_[0, result.checkpoints]
        curves = np.c_[np.zeros(runs), result.curves]
        ax.plot(*_one_line(t, curves[:50]), color=shade, linewidth=0.8, alpha=0.7)
        ax.plot(t, curves.mean(axis=0), color=INK)
        floor = epsilon * bandit.gaps.mean() * t
        ax.plot(t, floor, "--", color=INK)
        return (
            f"Exploring alone costs {floor[-1]:,.0f} on average.\n"
            f"Mean regret is {result.mean:,.0f} (standard error {result.se:,.0f}), "
            f"and the worst run loses {result.regret.max():,.0f}."
        )

    return Explorer(
        fig,
        draw,
        alt="Pseudo-regret of fifty runs of epsilon-greedy against time. Runs climb steeply while "
        "they follow the wrong arm, then parallel to a dashed line, the cost of exploring.",
        epsilon=choice("exploration rate ε", RATES, 0.03),
    )


def _one_line(t: Floats, curves: Floats) -> tuple[Floats, Floats]:
    """Join curves into one broken line, which is much quicker to draw than one line each."""
    breaks = np.full(len(curves), np.nan)
    return np.tile(np.r_[t, np.nan], len(curves)), np.c_[curves, breaks].ravel()
