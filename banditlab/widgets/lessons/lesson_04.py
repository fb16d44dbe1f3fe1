"""Lesson 4: the length of explore-then-commit's test, and the picture of its proof."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from banditlab import theory
from banditlab.arrays import Floats
from banditlab.bandits import BernoulliBandit
from banditlab.plots import colour
from banditlab.plots.runs import axes
from banditlab.plots.theme import GREY, INK
from banditlab.widgets import Explorer, figure, log_slider


def tuning() -> Explorer:
    """Set the pulls an arm by hand, between the exact regret and the lecture's bound.

    The arms are Bernoulli, with means (0.5 + gap, 0.5, 0.5), and the horizon is 50,000.

    Examples
    --------
    >>> print(tuning().caption)
    Your N = 100 has regret 678, and the bound promises 20,534.
    The exact regret is least at N = 412, where it is 100.
    The bound is least at N = 1,044, where the exact regret is 209.
    """
    horizon, arms = 50_000, 3
    most = horizon // arms
    ns = np.unique(np.geomspace(1, most, 90).round())
    safe = theory.etc_bound_n(horizon, arms)
    green = colour("ETC")

    fig, ax = figure(size=(7.2, 3.8))
    ax.set(xscale="log", yscale="log", xlim=(0.9, 1.1 * most), ylim=(8, 4e5))
    ax.set(xlabel="pulls an arm N", ylabel="regret")
    ax.minorticks_off()
    ax.plot(ns, theory.etc_bound(ns, horizon, arms), "--", color=INK, label="the lecture's bound")
    ax.plot([], [], color=green, label="exact regret")
    promise = theory.etc_bound(safe, horizon, arms)
    ax.plot(safe, promise, "v", color=INK, ms=8, label="minimiser")
    ax.plot([safe, safe], [8, promise], ":", color=GREY, linewidth=1)
    ax.plot([], [], color=GREY, linewidth=1, label="your N")
    ax.legend(loc="upper right", ncols=2)

    @cache
    def solve(gap: float) -> tuple[BernoulliBandit, Floats, int]:
        bandit = BernoulliBandit([0.5 + gap, 0.5, 0.5])
        return bandit, theory.etc_regret(bandit, horizon, ns), theory.etc_best_n(bandit, horizon)

    def draw(n: int, gap: float) -> str:
        bandit, curve, best = solve(gap)
        yours, least, at_safe = theory.etc_regret(bandit, horizon, [n, best, safe])
        bound = theory.etc_bound(n, horizon, arms)
        ax.plot(ns, curve, color=green)
        ax.plot(best, least, "v", color=green, ms=8)
        ax.plot([n, n], [8, bound], color=GREY, linewidth=1)
        ax.plot([n, n], [yours, bound], "o", color=GREY, markerfacecolor="white")
        return (
            f"Your N = {n:,} has regret {yours:,.0f}, and the bound promises {bound:,.0f}.\n"
            f"The exact regret is least at N = {best:,}, where it is {least:,.0f}.\n"
            f"The bound is least at N = {safe:,}, where the exact regret is {at_safe:,.0f}."
        )

    return Explorer(
        fig,
        draw,
        alt="Exact regret and the lecture's bound against the pulls an arm, on log axes. Each "
        "curve has one lowest point, which is marked. The bound lies far above the exact curve.",
        landmarks=[{"n": 412, "gap": 0.1}, {"n": safe, "gap": 0.1}, {"n": 3_310, "gap": 0.02}],
        n=log_slider("pulls an arm N", 1, most, 100, steps=60),
        gap=log_slider("gap Δ", 0.005, 0.5, 0.1, steps=20),
    )


def wrong_commit(ax: Axes | None = None) -> Axes:
    """Draw the costliest wrong choice that two correct confidence intervals allow.

    Examples
    --------
    >>> wrong_commit().get_xlabel()
    'mean reward'
    """
    ax = axes(ax)
    rows = [
        (1, 1.0, r"$\mu^*$", r"$\hat\mu_{a^*}$"),
        (0, -1.0, r"$\mu_{\hat a}$", r"$\hat\mu_{\hat a}$"),
    ]
    for arm, (y, truth, true_name, name) in enumerate(rows):
        ax.hlines(y, -1, 1, color=colour(arm), linewidth=9, alpha=0.45)
        ax.plot(0, y, "o", color=colour(arm), markersize=9)
        ax.plot(truth, y, "D", color=INK)
        ax.text(0, y + 0.2, f"sample mean {name}", ha="center")
        ax.text(truth, y + 0.2, f"true mean {true_name}", ha="center")
        ax.text(truth / 2, y - 0.3, r"$\rho$", ha="center")
        ax.vlines(truth, -0.6, y, color=GREY, linestyle=":", linewidth=1)
    ax.annotate("", (-1, -0.6), (1, -0.6), arrowprops={"arrowstyle": "<->", "color": INK})
    ax.text(0, -0.52, r"gap $2\rho$", ha="center")
    ax.set(xlim=(-1.5, 1.5), ylim=(-0.85, 1.55), xticks=[], xlabel="mean reward")
    ax.set_yticks([1, 0], ["the best arm", "the chosen arm"])
    ax.grid(False)
    return ax
