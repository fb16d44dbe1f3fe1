"""The pooled and the batched z statistic, on the same adaptive experiments."""

import numpy as np
from scipy.special import ndtr

from banditlab.arrays import Floats
from banditlab.experiment import batched_least_squares
from banditlab.plots.theme import BLUE, INK, VERMILLION
from banditlab.widgets.controls import choice, slider
from banditlab.widgets.explorer import Explorer
from banditlab.widgets.painter import figure

BUDGET = 600


def clipped_thompson(
    noise: Floats, gap: float, floor: float, drift: float
) -> tuple[Floats, Floats]:
    """Run two-armed Thompson sampling in equal batches, with each arm's share at least `floor`.

    `noise` holds standard normal draws, of shape (runs, batches, 2), and so do the returned pulls
    and totals. The means are 0 and `gap`, and both rise by `drift` over the whole experiment.
    """
    runs, batches, _ = noise.shape
    size = BUDGET // batches
    pulls, totals = np.empty((2, batches, 2, runs))
    seen, paid = np.zeros((2, 2, runs))
    share = np.full(runs, 0.5)
    for m in range(batches):
        pulls[m, 1] = np.round(size * share).clip(1, size - 1)
        pulls[m, 0] = size - pulls[m, 1]
        means = np.array([[0], [gap]]) + drift * m / batches
        totals[m] = pulls[m] * means + np.sqrt(pulls[m]) * noise[:, m].T
        seen, paid = seen + pulls[m], paid + totals[m]
        share = ndtr(pooled_z(seen.T, paid.T)).clip(floor, 1 - floor)
    return pulls.transpose(2, 0, 1), totals.transpose(2, 0, 1)


def pooled_z(pulls: Floats, totals: Floats) -> Floats:
    """Return the two-sample z statistic for unit noise, from arrays of shape (runs, 2)."""
    means = totals / pulls
    return (means[:, 1] - means[:, 0]) / np.sqrt(1 / pulls[:, 0] + 1 / pulls[:, 1])


def two_tests(runs: int = 5_000) -> Explorer:
    """Show how often each test finds a difference, as adaptivity, drift and the true gap change.

    Examples
    --------
    >>> from banditlab.widgets.lessons.lesson_13 import two_tests
    >>> two_tests().caption
    'The arms are equal, so 5% is right...'
    """
    noise = np.random.default_rng(0).standard_normal((20, 2, runs)).transpose(2, 0, 1)
    edges = np.linspace(-7, 7, 57)
    fig, axes = figure(1, 2, sharey=True)
    x = np.linspace(-7, 7, 200)
    for ax, title in zip(axes, ["pooled", "batch by batch"], strict=True):
        ax.plot(x, np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), "--", color=INK, label="N(0, 1)")
        ax.vlines([-1.96, 1.96], 0, 0.7, color=INK, linewidth=0.8, label="±1.96")
        ax.set(xlim=(-7, 7), ylim=(0, 0.7), xlabel="z", title=title)
    axes[0].set_ylabel("density")
    axes[0].legend(loc="upper left")

    def draw(batches: int, floor: float, drift: float, gap: float) -> str:
        pulls, totals = clipped_thompson(noise[:, :batches], gap, floor, drift)
        pooled = pooled_z(pulls.sum(axis=1), totals.sum(axis=1))
        batched = batched_least_squares(pulls, totals, sd=1.0).z
        for ax, z, shade in zip(axes, (pooled, batched), (VERMILLION, BLUE), strict=True):
            heights = np.histogram(z, edges)[0] / (runs * np.diff(edges))
            ax.stairs(heights, edges, fill=True, color=shade, alpha=0.6)
        aim = "The arms differ, so more is better" if gap else "The arms are equal, so 5% is right"
        return (
            f"{aim}. Beyond ±1.96 in {runs:,} experiments: pooled {np.mean(abs(pooled) > 1.96):.1%}"
            f", batch by batch {np.mean(abs(batched) > 1.96):.1%}."
        )

    return Explorer(
        fig,
        draw,
        alt="Histograms of the pooled and batched z statistic, under the standard normal curve.",
        batches=choice("batches", [1, 2, 3, 5, 10, 15, 20], 10),
        floor=choice("floor on each share", [0.05, 0.1, 0.2, 0.3, 0.4, 0.5], 0.1),
        drift=slider("drift", -1.0, 1.0, 0.0, step=0.1),
        gap=slider("true gap Δ", 0.0, 0.3, 0.0, step=0.05),
    )
