"""The lower bound for adaptive grids, on unit Gaussian arms, and the construction behind it."""

from decimal import Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..bandits import GaussianBandit
from ..validation import whole_number
from ._arrays import batches_within, counts, plain
from .rates import minimax_rate


def adaptive_lower_bound(horizon: ArrayLike, batches: int, arms: int) -> Any:
    r"""The paper's Theorem 3, with a constant: a floor under every policy with :math:`M` batches.

    .. math:: R^*_\text{minimax} \ge \frac{\sqrt{K}\, T^{e_M}}{330 M^2}

    The constant is that of this course's proof, and is far from the best.

    Examples
    --------
    >>> round(bl.theory.adaptive_lower_bound(horizon=50_000, batches=3, arms=3), 2)
    0.28
    """
    return plain(minimax_rate(horizon, batches, arms) / (330 * batches**2))


class AdaptiveConstruction:
    r"""The times, gaps, events and instances in the proof of `adaptive_lower_bound`.

    .. math::
        u_j = T^{(1 - 2^{-j})/(1 - 2^{-M})}, \qquad T_j = \lfloor u_j \rfloor, \qquad
        \Delta_j = \frac{\sqrt{K}}{36 M \sqrt{u_{j-1}}}

    Attributes
    ----------
    times
        :math:`T_0 = 1, T_1, \dots, T_M = T`, so that ``times[j]`` is :math:`T_j`.
    gaps
        :math:`\Delta_1, \dots, \Delta_M`, so that ``gaps[j - 1]`` is :math:`\Delta_j`.

    Examples
    --------
    >>> proof = bl.theory.AdaptiveConstruction(horizon=50_000, batches=3, arms=3)
    >>> proof.times.tolist()
    [1, 484, 10658, 50000]
    >>> proof.gaps.round(5)
    array([0.01604, 0.00073, 0.00016])
    """

    def __init__(self, horizon: int, batches: int, arms: int) -> None:
        self.horizon = whole_number("horizon", horizon)
        self.batches = batches_within(self.horizon, batches)[1]
        self.arms = whole_number("arms", arms, minimum=2)
        # Decimals, so that flooring does not lose an exact power to rounding.
        with localcontext(prec=50):
            shares = [1 - Decimal(2) ** -j for j in range(self.batches + 1)]
            u = [self.horizon ** (share / shares[-1]) for share in shares]
            self.times = np.array([int(time + Decimal("1e-25")) for time in u])
        self.gaps = np.sqrt(self.arms / np.array(u[:-1], dtype=float)) / (36 * self.batches)

    def __repr__(self) -> str:
        return (
            f"AdaptiveConstruction(horizon={self.horizon}, batches={self.batches}, "
            f"arms={self.arms})"
        )

    def events(self, ends: ArrayLike) -> NDArray[np.bool_]:
        r"""Which of :math:`A_1, \dots, A_M` hold: batch :math:`j` starts early and ends late.

        .. math:: A_j = \{t_{j-1} < T_{j-1},\ t_j \ge T_j\}

        The last axis of ``ends`` holds :math:`t_1, \dots, t_M`. A run that needed fewer batches
        repeats :math:`T`.

        Examples
        --------
        >>> bl.theory.AdaptiveConstruction(50_000, 3, 3).events([1_000, 5_000, 50_000]).tolist()
        [True, False, True]
        """
        ends = counts("ends", ends)
        if ends.shape[-1:] != (self.batches,):
            raise ValueError(f"ends must list {self.batches} batch ends, got shape {ends.shape}")
        sizes = np.diff(ends, axis=-1, prepend=0)
        wrong = (sizes < 0).any(axis=-1) | (ends[..., -1] != self.horizon)
        if wrong.any():
            run = ends[wrong][0].astype(int).tolist()
            raise ValueError(f"ends must rise to horizon={self.horizon}, got {run}")
        return (ends - sizes < self.times[:-1]) & (ends >= self.times[1:])

    def instance(self, j: int, k: int | None = None) -> GaussianBandit:
        r"""The bandit :math:`P_{j,k}`, or :math:`P_M` when ``j`` is :math:`M` and ``k`` is omitted.

        :math:`P_M` gives the last arm the mean :math:`\Delta_M` and the others 0. For
        :math:`j < M`, :math:`P_{j,k}` also gives arm :math:`k < K - 1` the mean
        :math:`\Delta_j + \Delta_M`.

        Examples
        --------
        >>> bl.theory.AdaptiveConstruction(50_000, 3, 3).instance(j=2, k=0).means.round(5)
        array([0.00088, 0.     , 0.00016])
        """
        j = whole_number("j", j, maximum=self.batches)
        means = np.zeros(self.arms)
        means[-1] = self.gaps[-1]
        if j < self.batches:
            if k is None:
                raise ValueError(f"j={j} is before the last batch, so k must name an arm")
            means[whole_number("k", k, minimum=0, maximum=self.arms - 2)] = (
                self.gaps[j - 1] + means[-1]
            )
        elif k is not None:
            raise ValueError(f"j={j} is the last batch, which has one instance: omit k={k}")
        return GaussianBandit(means)

    def rival(self, j: int, k: int | None = None, *, arm: int) -> GaussianBandit:
        r"""The bandit :math:`Q`: ``instance(j, k)`` with ``arm`` raised by :math:`3\Delta_j`.

        Examples
        --------
        >>> bl.theory.AdaptiveConstruction(50_000, 3, 3).rival(j=2, k=0, arm=1).means.round(5)
        array([0.00088, 0.00219, 0.00016])
        """
        bandit = self.instance(j, k)
        if whole_number("arm", arm, minimum=0, maximum=self.arms - 1) == bandit.best_arm:
            raise ValueError(f"arm={arm} is already the best arm: raise another")
        return GaussianBandit(bandit.means + 3 * self.gaps[j - 1] * (np.arange(self.arms) == arm))
