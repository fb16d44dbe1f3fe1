"""The lower bound for adaptive grids, on unit Gaussian arms, and the construction behind it."""

from decimal import Decimal, localcontext
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Mask
from ..bandits import GaussianBandit
from ..validation import whole_number
from .arguments import batches_within, counts, plain
from .rates import Kind, is_minimax, minimax_rate, problem_dependent_rate


def adaptive_lower_bound(
    horizon: ArrayLike, batches: int, arms: int, kind: Kind = "minimax"
) -> Any:
    r"""Theorem 3: a floor under every policy with :math:`M` batches, on any grid.

    .. math::
        R^*_\text{minimax} \ge \frac{\sqrt{K}\, T^{e_M}}{16 M^{3/2}}, \qquad
        R^*_\text{problem-dependent} \ge \frac{K\, T^{1/M}}{32 M^2}

    The constants are those of lesson 10's proof. The paper has :math:`M^2` in both.

    Examples
    --------
    >>> round(bl.theory.adaptive_lower_bound(horizon=50_000, batches=3, arms=3), 1)
    10.1
    >>> round(bl.theory.adaptive_lower_bound(10**6, 2, arms=4, kind="problem-dependent"), 2)
    31.25
    """
    if is_minimax(kind):
        return plain(minimax_rate(horizon, batches, arms) / (16 * batches**1.5))
    return plain(problem_dependent_rate(horizon, batches, arms) / (32 * batches**2))


class AdaptiveConstruction:
    r"""The landmarks, events, gaps and worlds in the proof of `adaptive_lower_bound`.

    The landmarks are the minimax grid before rounding, or the geometric grid for
    ``kind="problem-dependent"``. The gap that is aimed at batch :math:`j` is

    .. math:: \Delta_j = \sqrt{\frac{K - 1}{2 M u_{j-1}}}.

    Attributes
    ----------
    landmarks
        :math:`u_0 = 1, u_1, \dots, u_M = T`, so that ``landmarks[j]`` is :math:`u_j`.
    times
        The first round that is not before each landmark, :math:`\lceil u_j \rceil`.
    gaps
        :math:`\Delta_1, \dots, \Delta_M`, so that ``gaps[j - 1]`` is :math:`\Delta_j`.

    Examples
    --------
    >>> proof = bl.theory.AdaptiveConstruction(horizon=50_000, batches=3, arms=3)
    >>> proof.landmarks.round(1).tolist(), proof.times.tolist()
    ([1.0, 484.3, 10658.3, 50000.0], [1, 485, 10659, 50000])
    >>> proof.gaps.round(4)
    array([0.5774, 0.0262, 0.0056])
    """

    def __init__(self, horizon: int, batches: int, arms: int, kind: Kind = "minimax") -> None:
        self.horizon = whole_number("horizon", horizon)
        self.batches = batches_within(self.horizon, batches)[1]
        self.arms = whole_number("arms", arms, minimum=2)
        self.kind = kind
        # Decimals and a nudge, so that rounding error cannot lift an exact power past its round.
        with localcontext(prec=50):
            steps = map(Decimal, range(self.batches + 1))
            shares = [1 - 2**-j if is_minimax(kind) else j for j in steps]
            exact = [self.horizon ** (share / shares[-1]) for share in shares]
            self.times = np.array([ceil(u - Decimal("1e-25")) for u in exact])
        self.landmarks = np.array(exact, dtype=float)
        self.gaps = np.sqrt((self.arms - 1) / (2 * self.batches * self.landmarks[:-1]))

    def __repr__(self) -> str:
        return (
            f"AdaptiveConstruction(horizon={self.horizon}, batches={self.batches}, "
            f"arms={self.arms}, kind={self.kind!r})"
        )

    def events(self, ends: ArrayLike) -> Mask:
        r"""Which of :math:`A_1, \dots, A_M` hold: batch :math:`j` starts early and ends late.

        .. math:: A_j = \{t_{j-1} < u_{j-1},\ t_j \ge u_j\}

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

    def instance(self, j: int, k: int) -> GaussianBandit:
        r"""The world :math:`P_k` for batch ``j``: arm ``k`` has mean :math:`\Delta_j`, the rest 0.

        Examples
        --------
        >>> bl.theory.AdaptiveConstruction(50_000, 3, 3).instance(j=2, k=0).means.round(4)
        array([0.0262, 0.    , 0.    ])
        """
        gap = self.gaps[whole_number("j", j, maximum=self.batches) - 1]
        best = whole_number("k", k, minimum=0, maximum=self.arms - 1)
        return GaussianBandit(gap * (np.arange(self.arms) == best))
