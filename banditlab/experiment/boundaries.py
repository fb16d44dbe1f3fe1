"""Boundaries: how large a running z statistic must be, given the looks that are taken at it.

With weights w fixed in advance, the partial sums S = Σ w z of the batches' scores are a Gaussian
walk. A boundary is told `spent`, the variance Σ w² of the sum so far, and z = S / √spent.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
lazy from scipy.special import ndtr, ndtri

from ..arrays import Floats

_HEIGHTS = np.linspace(0, 8, 65)
_CELLS = 240
_MANY_LOOKS = 100


class OneLook:
    """The boundary of a test that is made once: 1.96 at the level 0.95."""

    def p_value(self, z: Floats, spent: Floats) -> Floats:
        """Return the smallest error chance at which `z` is beyond the boundary."""
        return 2 * ndtr(-abs(z))

    def critical(self, level: float, spent: Floats) -> Floats:
        """Return the size of z that reaches the boundary."""
        return np.full(np.shape(spent), -ndtri((1 - level) / 2))


@dataclass(frozen=True)
class OBrienFleming:
    """One limit on |S| for all the planned looks, whose squared weights are `variances`.

    Examples
    --------
    >>> OBrienFleming((1.0,) * 8).critical(0.95, np.array([2, 8])).round(2).tolist()
    [4.14, 2.07]
    """

    variances: tuple[float, ...]

    def p_value(self, z: Floats, spent: Floats) -> Floats:
        """Return the chance that the whole walk ever gets as far from 0 as it now is."""
        height = abs(z) * np.sqrt(spent / sum(self.variances))
        return np.minimum(
            2 * ndtr(-height) * np.interp(height, _HEIGHTS, _excesses(self.variances)), 1
        )

    def critical(self, level: float, spent: Floats) -> Floats:
        """Return the size of z that reaches the boundary."""
        return _constant(self.variances, level) * np.sqrt(sum(self.variances) / spent)


@dataclass(frozen=True)
class WithEarlyExit:
    """O'Brien and Fleming's boundary, with a `share` of the error chance spread over the looks.

    That boundary asks a great deal of an early look, and counts on later ones. A policy that drops
    an arm leaves none, so by the union bound a z that is extreme by itself is let through too.
    """

    late: OBrienFleming
    share: float

    def p_value(self, z: Floats, spent: Floats) -> Floats:
        """Return the smaller of the two boundaries' p-values, each over its share."""
        early = OneLook().p_value(z, spent) * np.count_nonzero(self.late.variances) / self.share
        return np.minimum(early, self.late.p_value(z, spent) / (1 - self.share))

    def critical(self, level: float, spent: Floats) -> Floats:
        """Return the size of z that reaches the nearer boundary."""
        each = (1 - level) * self.share / np.count_nonzero(self.late.variances)
        late = self.late.critical(1 - (1 - level) * (1 - self.share), spent)
        return np.minimum(OneLook().critical(1 - each, spent), late)


class OpenEnded:
    """A boundary for any number of equally weighted looks, from Robbins's normal mixture.

    √(ρ / (n + ρ)) exp(S² / (2(n + ρ))) is a martingale that starts at 1, so by Ville's inequality
    it ever reaches 1/α with chance at most α.
    """

    rho = 2.0  # makes the boundary tightest near twenty looks

    def p_value(self, z: Floats, spent: Floats) -> Floats:
        """Return one over the martingale."""
        wide = spent + self.rho
        return np.minimum(np.sqrt(wide / self.rho) * np.exp(-(z**2) * spent / (2 * wide)), 1)

    def critical(self, level: float, spent: Floats) -> Floats:
        """Return the size of z that reaches the boundary."""
        wide = spent + self.rho
        return np.sqrt(wide / spent * np.log(wide / self.rho / (1 - level) ** 2))


type Boundary = OneLook | OBrienFleming | WithEarlyExit | OpenEnded


@lru_cache(maxsize=256)
def _constant(variances: tuple[float, ...], level: float) -> float:
    """Return the height that the walk stays within with the chance `level`."""
    height = 2.0
    for _ in range(20):  # the excess changes slowly with the height, so this settles quickly
        height = -ndtri((1 - level) / 2 / np.interp(height, _HEIGHTS, _excesses(variances)))
    return height


@lru_cache(maxsize=256)
def _excesses(variances: tuple[float, ...]) -> Floats:
    """Return how many times likelier the walk is to pass each height ever than at its end.

    The walk has variance 1 in all. Its law between the limits is kept as masses in narrow cells,
    and moved on by one convolution a step.
    """
    steps = np.sqrt([v / sum(variances) for v in variances if v > 0])
    if len(steps) == 1 or len(steps) > _MANY_LOOKS:  # by Lévy's inequality, 2 is always enough
        return np.full(len(_HEIGHTS), min(len(steps), 2.0))
    heights = _HEIGHTS[1:, None]
    edges = heights * np.linspace(-1, 1, _CELLS + 1)
    centres = (edges[:, 1:] + edges[:, :-1]) / 2
    moves = 2 * heights / _CELLS * (np.arange(-_CELLS, 1) + 0.5)

    def mirrored(lower_half: Floats, centre: int) -> Floats:  # keeps the far tails' digits
        return np.hstack([lower_half, lower_half[:, ::-1][:, centre:]])

    mass = mirrored(np.diff(ndtr(edges[:, : _CELLS // 2 + 1] / steps[0])), 0)
    crossed = 2 * ndtr(-_HEIGHTS[1:] / steps[0])
    for step in steps[1:]:
        crossed += 2 * (mass * ndtr((centres - heights) / step)).sum(axis=1)
        kernels = mirrored(np.diff(ndtr(moves / step)), 1)
        mass = np.array([np.convolve(*pair, "valid") for pair in zip(mass, kernels, strict=True)])
    return np.r_[1.0, np.clip(crossed / (2 * ndtr(-_HEIGHTS[1:])), 1, 2)]
