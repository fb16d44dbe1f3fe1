"""The exact regret of a `Design` on two Gaussian arms, by one nested integral a cutoff.

Let d be the better arm's mean less the other's, and v = 1/n₁ + 1/n₂ its variance, in noise scales.
Given d and v at one look, d at the next is Gaussian, whichever arms were pulled in between. So
each path of earlier looks branches into the points of a quadrature rule, and each point into the
two ways in which the next batch can be rounded.
"""

import numpy as np
lazy from scipy.special import ndtr

from ..arrays import Floats, Ints
from ..bandits import Bandit
from ..policies import State
from ..theory.exact import register
from .fading import Design

POINTS = {0: 1, 1: 512, 2: 64, 3: 18}  # on each smooth piece, by the number of cutoffs
REACH = 8  # standard deviations


@register(Design)
def two_armed_design(design: Design, bandit: Bandit, horizon: int) -> float | None:
    """Return the regret, for two Gaussian arms, two to five batches, and a look at each arm."""
    if bandit.arms > 2 or bandit.binary or not 2 <= len(design.grid) <= 5 or design.grid[0] < 2:
        return None
    gap, half = float(bandit.gaps.max()), design.grid[0] // 2
    counts = np.unique([[half, design.grid[0] - half], [design.grid[0] - half, half]], axis=0)
    drift, errors = min(gap / bandit.sd, 1e100), np.sqrt((1 / counts).sum(axis=1))
    paths = _Paths(design, bandit.sd, drift)
    return gap * paths.worse_pulls(1, counts, np.full(len(counts), drift), errors).mean()


class _Paths:
    def __init__(self, design: Design, sd: float, drift: float) -> None:
        self.design, self.sd, self.drift = design, sd, drift
        self.rule = np.polynomial.legendre.leggauss(POINTS[len(design.cutoffs)])

    def worse_pulls(self, batch: int, counts: Ints, centre: Floats, spread: Floats) -> Floats:
        """Return the worse arm's mean pulls by the end, for each row of counts at this look.

        The d that the look will show is N(centre, spread²).
        """
        design, grid = self.design, self.design.grid
        left = grid.horizon - grid[batch - 1]
        if batch == len(grid) - 1:
            return counts[:, 1] + left * ndtr(-centre / spread)
        if len(counts) > 512:
            pieces = (np.array_split(array, 2) for array in (counts, centre, spread))
            return np.concatenate([self.worse_pulls(batch, *p) for p in zip(*pieces, strict=True)])

        size = grid[batch] - grid[batch - 1]
        reach = design.radius(self._state(batch, counts, 0 * centre)).sum(axis=1) / self.sd
        edges = self._creases(counts, size, batch) * reach[:, None]
        edges = edges.clip((centre - REACH * spread)[:, None], (centre + REACH * spread)[:, None])
        row, piece = np.nonzero(np.diff(edges))
        start, width = edges[row, piece, None], np.diff(edges)[row, piece, None]
        d = (start + width * (self.rule[0] + 1) / 2).ravel()
        weight, row = (width * self.rule[1] / 2).ravel(), row.repeat(len(self.rule[0]))
        weight *= np.exp(-(((d - centre[row]) / spread[row]) ** 2) / 2) / spread[row]

        before = counts[row]
        claims = design.claims(self._state(batch, before, d), np.full(len(d), size))
        fraction, whole = np.modf(size * claims[:, 1] / claims.sum(axis=1))
        added = np.zeros(len(d))
        for worse, chance in ((whole, 1 - fraction), (np.minimum(whole + 1, size), fraction)):
            new = np.column_stack([size - worse, worse]).astype(np.int64)
            after = before + new
            kept = (1 / after).sum(axis=1) / (1 / before).sum(axis=1)
            fall = (new / after / before).sum(axis=1)  # in v, without subtracting near equals
            later = self.drift + kept * (d - self.drift), np.sqrt(kept * fall)
            added += chance * (self.worse_pulls(batch + 1, after, *later) - before[:, 1])
        both = np.bincount(row, weight * added, len(counts)) / np.sqrt(2 * np.pi)
        return counts[:, 1] + left * ndtr((-reach - centre) / spread) + both

    def _state(self, batch: int, counts: Ints, d: Floats) -> State:
        totals = np.column_stack([counts[:, 0] * d * self.sd, 0 * d])
        return State(counts, totals, counts > 0, batch, self.design.grid.horizon, self.sd)

    def _creases(self, counts: Ints, size: int, batch: int) -> Floats:
        """Return the signed lags, in order, between which the next batch changes smoothly."""
        lags = np.tile([-1.0, 0.0, 1.0], (len(counts), 1))
        if self.design.catch_up and batch > 1:  # add those at which an arm is owed nothing
            had = np.maximum(counts - self.design.grid[0] / 2, 1e-9)
            odds = had / (had[:, ::-1] + size)
            sated = np.sign(odds - 1) * (1 - np.sqrt(np.minimum(odds, 1 / odds))) * [1, -1]
            lags = np.hstack([lags, sated])
        return np.sort(lags, axis=1)
