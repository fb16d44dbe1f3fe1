"""The lower bound for static grids, on unit Gaussian arms, and the instances that force it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..bandits import GaussianBandit
from ..grids import Grid
from ..validation import positive, whole_number
from .arguments import batches_within, plain, positives
from .rates import Kind, is_minimax, minimax_exponent


def static_instances(arms: int, gap: float) -> list[GaussianBandit]:
    r"""The :math:`K` bandits :math:`P_0, \dots, P_{K-1}`, where arm :math:`i` is best in the i-th.

    :math:`P_0` has means :math:`(\Delta, 0, \dots, 0)`, and :math:`P_i` also raises arm :math:`i`
    to :math:`2\Delta`.

    Examples
    --------
    >>> [bandit.means.tolist() for bandit in bl.theory.static_instances(arms=3, gap=0.1)]
    [[0.1, 0.0, 0.0], [0.1, 0.2, 0.0], [0.1, 0.0, 0.2]]
    """
    means = 2.0 * np.eye(whole_number("arms", arms, minimum=2))
    means[:, 0] = 1
    return [GaussianBandit(row) for row in positive("gap", gap) * means]


def static_batch_bounds(grid: Grid | Sequence[int], arms: int, gap: ArrayLike) -> np.ndarray:
    r"""Each batch's share of `static_lower_bound`, along a last axis added to ``gap``'s shape.

    .. math:: \frac{\Delta (t_j - t_{j-1})}{4} \exp\Big(-\frac{2 t_{j-1} \Delta^2}{K - 1}\Big)

    Examples
    --------
    >>> bl.theory.static_batch_bounds([484, 10658, 50000], arms=3, gap=0.1).round(1)
    array([12.1,  2. ,  0. ])
    """
    ends = np.array([0, *Grid(grid)], dtype=float)
    gaps, rivals = positives("gap", gap)[..., None], whole_number("arms", arms, minimum=2) - 1
    return gaps * np.diff(ends) / 4 * np.exp(-2 * ends[:-1] * gaps**2 / rivals)


def static_lower_bound(grid: Grid | Sequence[int], arms: int, gap: ArrayLike) -> Any:
    r"""A lower bound on the regret of every policy on ``grid``, averaged over `static_instances`.

    .. math::
        \frac1K \sum_i R_{P_i}(T) \ge \Delta \sum_j \frac{t_j - t_{j-1}}{4}
            \exp\Big(-\frac{2 t_{j-1} \Delta^2}{K - 1}\Big)

    A policy may beat it on one instance, but not on all. It holds for every gap; the instances
    keep within the paper's limit of :math:`\sqrt{K}` on gaps if :math:`\Delta \le \sqrt{K}/2`.

    Examples
    --------
    >>> round(bl.theory.static_lower_bound([484, 10658, 50000], arms=3, gap=0.1), 1)
    14.1
    """
    return plain(static_batch_bounds(grid, arms, gap).sum(axis=-1))


def hardest_gap(grid: Grid | Sequence[int], arms: int, kind: Kind = "minimax") -> float:
    r"""The gap :math:`\Delta \le \sqrt{K}/2` at which `static_lower_bound` is largest.

    For the problem-dependent regret, it maximises the bound times :math:`\Delta`.

    Examples
    --------
    >>> grid = bl.geometric_grid(50_000, 3)
    >>> gap = bl.theory.hardest_gap(grid, arms=3)
    >>> round(gap, 4), round(bl.theory.static_lower_bound(grid, arms=3, gap=gap), 1)
    (0.0196, 148.1)
    """
    grid, power = Grid(grid), 0 if is_minimax(kind) else 1
    limit = np.sqrt(whole_number("arms", arms, minimum=2)) / 2

    def score(gaps: np.ndarray) -> np.ndarray:
        return gaps**power * static_lower_bound(grid, arms, gaps)

    # Every batch adds a hump. Humps can be nearly level, so each one is climbed to its top.
    gaps = np.geomspace(limit / (4 * np.sqrt(grid.horizon)), limit, 200)
    curve = np.pad(score(gaps), 1)
    tops = gaps[(curve[1:-1] > curve[:-2]) & (curve[1:-1] >= curve[2:])]
    ratio = gaps[1] / gaps[0]
    while ratio > 1 + 1e-7:
        near = np.minimum(np.outer(tops, ratio ** np.linspace(-1, 1, 21)), limit)
        tops, ratio = near[np.arange(len(tops)), score(near).argmax(axis=1)], ratio**0.1
    return float(tops[score(tops).argmax()])


def any_static_lower_bound(
    horizon: ArrayLike, batches: int, arms: int, kind: Kind = "minimax"
) -> Any:
    r"""The paper's Theorem 2, with constants: a floor under every policy on every static grid.

    .. math::
        R^*_\text{minimax} \ge \frac{e^{-1/2}}{8} \sqrt{K - 1}\, T^{e_M}, \qquad
        R^*_\text{problem-dependent} \ge \frac{e^{-1/2}}{16} (K - 1)\, T^{1/M}

    The constants, about 0.076 and 0.038, are those of lesson 9's proof. With ``batches=horizon``
    it covers every policy, batched or not, and the first bound is about :math:`0.076\sqrt{KT}`.

    Examples
    --------
    >>> round(bl.theory.any_static_lower_bound(horizon=50_000, batches=3, arms=3), 1)
    51.9
    """
    horizons, batches = batches_within(horizon, batches)
    rivals = whole_number("arms", arms, minimum=2) - 1
    if is_minimax(kind):
        return plain(np.exp(-0.5) / 8 * np.sqrt(rivals) * horizons ** minimax_exponent(batches))
    return plain(np.exp(-0.5) / 16 * rivals * horizons ** (1 / batches))
