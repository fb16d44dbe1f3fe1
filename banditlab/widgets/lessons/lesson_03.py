"""Lesson 3: confidence intervals that hit and miss, for one arm and for many."""

import numpy as np
from matplotlib.axes import Axes
from scipy.special import bdtr, ndtr

from banditlab.arrays import Floats, Mask
from banditlab.plots.theme import BLUE, INK, VERMILLION
from banditlab.theory import hoeffding_radius, subgaussian_radius
from banditlab.widgets import Explorer, choice, figure, log_slider, percent, slider

DELTAS = (0.0001, 0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 0.9)


def coverage(mean: float = 0.6) -> Explorer:
    """Show Hoeffding's interval in 100 repeats of one experiment on a Bernoulli arm.

    Examples
    --------
    >>> coverage().caption.splitlines()[0]
    'The radius is 0.136.'
    """
    repeats = 100
    # Each repeat keeps its quantile of luck as the sliders move, so only their effect shows.
    luck = np.random.default_rng(0).random(repeats)
    fig, ax = figure()
    ax.set(xlim=(0, repeats + 1), ylim=(0, 1.2), yticks=np.linspace(0, 1, 6))
    ax.set(xlabel="repeat of the experiment", ylabel="click rate")
    _frame(ax, mean)

    def draw(n: int, delta: float) -> str:
        radius, clicks = hoeffding_radius(n, delta), np.arange(n + 1)
        at_most = bdtr(clicks, n, mean)
        misses = _intervals(ax, np.searchsorted(at_most, luck) / n, radius, mean)
        chance = np.diff(at_most, prepend=0)[abs(clicks / n - mean) >= radius].sum()
        return (
            f"The radius is {radius:.3f}.\n"
            f"Misses here: {misses} of {repeats}. The exact chance of a miss is "
            f"{percent(chance)}, and the promise is at most {percent(delta)}."
        )

    return Explorer(
        fig,
        draw,
        alt="A hundred confidence intervals side by side. Nearly all cross the line that marks "
        "the true click rate; any that miss it are marked with a cross.",
        n=log_slider("pulls N", 50, 2_000, 100, steps=16),
        delta=choice("failure chance δ", DELTAS, 0.05),
    )


def many_arms(n: int = 100, delta: float = 0.05) -> Explorer:
    """Show one interval for each of K identical Gaussian arms, with and without the union bound.

    Examples
    --------
    >>> widget = many_arms()
    >>> widget.set(arms=100, shared=True)
    >>> widget.caption.splitlines()[0]
    'The radius is 0.407.'
    """
    mean, most, experiments = 0.5, 1_000, 20
    averages = np.random.default_rng(0).normal(mean, 1 / np.sqrt(n), (experiments, most))
    first_miss = _any_miss(averages[:, :200], subgaussian_radius(n, delta), mean).argmax()
    fig, ax = figure()
    ax.set(xlim=(0, 1), xticks=[], ylim=(-0.45, 1.45))
    ax.set(xlabel="the K arms, side by side", ylabel="mean reward")
    _frame(ax, mean)

    def draw(arms: int, shared: bool, experiment: int) -> str:
        radius = subgaussian_radius(n, delta, arms if shared else 1)
        misses = _intervals(ax, averages[experiment - 1, :arms], radius, mean)
        failed = _any_miss(averages[:, :arms], radius, mean).sum()
        chance = 1 - (1 - 2 * ndtr(-radius * np.sqrt(n))) ** arms
        return (
            f"The radius is {radius:.3f}.\n"
            f"Misses here: {misses} of {arms:,}. "
            f"Experiments with a miss: {failed} of {experiments}.\n"
            f"The exact chance of at least one miss is {percent(chance)}, "
            f"and we wanted at most {percent(delta)}."
        )

    return Explorer(
        fig,
        draw,
        alt="One confidence interval for each of many identical arms. Those that miss the "
        "true mean are marked with a cross.",
        landmarks=[{"arms": 200, "shared": True}],
        arms=choice("arms K", [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, most], 200),
        shared=choice("budget of each arm", {"δ": False, "δ / K": True}, False),
        experiment=slider("experiment", 1, experiments, int(first_miss) + 1),
    )


def _any_miss(averages: Floats, radius: float, mean: float) -> Mask:
    """Say for each row of averages whether some interval misses the mean."""
    return np.any(abs(averages - mean) >= radius, axis=1)


def _frame(ax: Axes, mean: float) -> None:
    """Draw the true mean and the legend."""
    ax.axhline(mean, color=INK, linewidth=1.2, label="true mean")
    ax.plot([], [], "o", color=BLUE, markersize=3, label="average whose interval holds")
    ax.plot([], [], "X", color=VERMILLION, markersize=8, label="average whose interval misses")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)
    ax.grid(False, axis="x")


def _intervals(ax: Axes, averages: Floats, radius: float, mean: float) -> int:
    """Spread the intervals across the plot, and return how many miss the mean."""
    x = np.linspace(*ax.get_xlim(), len(averages) + 2)[1:-1]
    miss = abs(averages - mean) >= radius
    width = float(np.clip(250 / len(averages), 0.4, 7))
    for chosen, shade, alpha, least in ((~miss, BLUE, 0.4, 0.0), (miss, VERMILLION, 1.0, 1.5)):
        ends = averages[chosen, None] + [-radius, radius, np.nan]
        (bars,) = ax.plot(np.repeat(x[chosen], 3), ends.ravel(), color=shade, alpha=alpha)
        bars.set(linewidth=max(width, least), solid_capstyle="butt")
    ax.plot(x[~miss], averages[~miss], "o", color=BLUE, markersize=max(width, 1.5))
    ax.plot(x[miss], averages[miss], "X", color=VERMILLION, markersize=8)
    return int(miss.sum())
