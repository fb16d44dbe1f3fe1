"""Theorem 1: upper bounds on the regret of BaSE with γ = 12, on unit Gaussian arms."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..grids import Grid, geometric_grid, minimax_grid
from .arguments import counts, plain, positives
from .rates import minimax_rate, problem_dependent_rate

GAMMA = 12


def base_minimax_bound(horizon: ArrayLike, batches: int, arms: int) -> Any:
    r"""Theorem 1 on the minimax grid, with or without the commit, for gaps up to :math:`\sqrt K`.

    .. math:: R(T) \le M \sqrt{8 \gamma \log(TK)}\, \sqrt{K}\, T^{e_M} + 1

    Raises
    ------
    ValueError
        If the first batch has fewer than :math:`K` pulls. The bound can then be false.

    Examples
    --------
    >>> round(bl.theory.base_minimax_bound(horizon=50_000, batches=3, arms=3))
    85125
    """
    rate = minimax_rate(horizon, batches, arms)
    return plain(batches * np.sqrt(_level(minimax_grid, horizon, batches, arms)) * rate + 1)


def base_geometric_bound(horizon: ArrayLike, batches: int, arms: int, gap: ArrayLike) -> Any:
    r"""Theorem 1 on the geometric grid, for gaps that are 0 or from ``gap`` to :math:`\sqrt K`.

    .. math:: R(T) \le 8 M \gamma \log(TK)\, \frac{K\, T^{1/M}}{\Delta_{\min}} + 1

    Raises
    ------
    ValueError
        If the first batch has fewer than :math:`K` pulls. The bound can then be false.

    Examples
    --------
    >>> round(bl.theory.base_geometric_bound(horizon=10**9, batches=3, arms=3, gap=1.0))
    18854104
    """
    rate, gaps = problem_dependent_rate(horizon, batches, arms), positives("gap", gap)
    if (gaps > np.sqrt(arms) * (1 + 1e-12)).any():
        raise ValueError(f"gap must be at most the root of arms={arms}, got {gaps.max():g}")
    return plain(batches * _level(geometric_grid, horizon, batches, arms) * rate / gaps + 1)


def _level(grid: Callable[[int, int], Grid], horizon: ArrayLike, batches: int, arms: int) -> Any:
    """8γ log(TK), once it is clear that the first batch reaches every arm."""
    horizons = counts("horizon", horizon)
    for each in np.unique(horizons).astype(int).tolist():
        if (first := grid(each, batches)[0]) < arms:
            raise ValueError(
                f"Theorem 1 needs a first batch that reaches every arm, but with horizon={each} "
                f"and batches={batches} it has {first} pulls for arms={arms}"
            )
    return 8 * GAMMA * np.log(horizons * arms)
