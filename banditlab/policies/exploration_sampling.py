"""Exploration sampling: Thompson's chances, evened out so as to find the winner."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..grids import Grid
from .policy import Policy
from .splitting import untried_first
from .state import State
from .thompson import Thompson


class ExplorationSampling(Policy):
    """Share each batch in proportion to p (1 − p), where p is an arm's chance of being the best.

    In the manner of Kasy and Sautmann. It is for choosing an arm to use afterwards, not for earning
    during the experiment: no arm gets more than half, so the leader's closest rivals keep being
    measured. With two arms it is an even split. `model` and `sd` are those of `Thompson`.

    Examples
    --------
    >>> policy = bl.ExplorationSampling([300, 1_300])
    >>> result = bl.simulate(policy, bl.BernoulliBandit([0.9, 0.8, 0.1]), seed=0)
    >>> result.pulls.mean(axis=0).round(-2).tolist()
    [600.0, 600.0, 100.0]
    """

    name = "Exploration sampling"

    def __init__(
        self, grid: Iterable[int], model: str | None = None, sd: float | None = None
    ) -> None:
        super().__init__(sd)
        self.grid: Grid = Grid(grid)
        self.model = model
        self.thompson = Thompson(model, sd)

    def check(self, state: State) -> None:
        super().check(state)
        self.thompson.check(state)

    def shares(self, state: State) -> Floats:
        """Return each run's shares, once every arm has been pulled."""
        p = self.thompson.chances(state).clip(0)
        runs, first = np.arange(len(p)), p.argmax(axis=-1)
        rivals = p.copy()
        rivals[runs, first] = 0
        # Chances this small are lost in rounding. In the limit the closest rival takes them all.
        sure = rivals.sum(axis=-1) < 1e-9
        if sure.any():
            n, means = np.maximum(state.pulls, 1), np.nan_to_num(state.means)
            lag = (means[runs, first, None] - means) / np.sqrt(1 / n[runs, first, None] + 1 / n)
            lag[runs, first] = np.inf
            rivals[sure] = 1e-9 * (lag == lag.min(axis=-1, keepdims=True))[sure]
        weights = rivals * (1 - rivals)
        weights[runs, first] = p[runs, first] * rivals.sum(axis=-1)  # 1 − p, with all its digits
        return weights / weights.sum(axis=-1, keepdims=True)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        return untried_first(state, size, rng, self._by_shares)

    def _by_shares(self, state: State, size: Ints, rng: Generator) -> Ints:
        return rng.multinomial(size, self.shares(state))
