"""The two-armed policy that BaSE generalises."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats
from ..grids import Grid
from .elimination import Elimination
from .state import State


class BatchedETC(Elimination):
    """Explore-then-commit for two arms on a grid (Perchet, Rigollet, Chassang and Snowberg, 2016).

    Commit once, after t pulls in all, the two means differ by 4σ √(log(2T/t) / t), and in the last
    batch regardless.

    Examples
    --------
    >>> policy = bl.BatchedETC([100, 400, 1_000])
    >>> bl.simulate(policy, bl.BernoulliBandit([1, 0]), runs=1).pulls.tolist()
    [[950, 50]]
    """

    name = "Batched ETC"
    commit = True

    def __init__(self, grid: Iterable[int], sd: float | None = None) -> None:
        super().__init__(sd)
        self.grid: Grid = Grid(grid)

    def check(self, state: State) -> None:
        super().check(state)
        if state.arms != 2:
            raise ValueError(f"BatchedETC is for two arms, got arms={state.arms}. Use BaSE.")

    def threshold(self, state: State) -> Floats:
        t = np.maximum(state.t, 1)
        return 4 * (self.sd or state.spread) * np.sqrt(np.log(2 * state.horizon / t) / t)
