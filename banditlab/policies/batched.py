"""Any sequential policy, made to wait for its rewards."""

from collections.abc import Iterable

from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..grids import Grid
from .from_function import PolicyLike, as_policy
from .policy import Policy
from .state import State


class Batched(Policy):
    """A sequential policy on a grid: it sees nothing until a batch ends.

    Every pull of a batch is chosen from the data at the batch's start. So UCB1 gives the whole
    batch to its highest index, and Thompson sampling spreads it by its posterior. A batch that
    starts with untried arms is shared among those.

    Examples
    --------
    >>> policy = bl.Batched(bl.FollowTheLeader(), grid=[20, 100])
    >>> bl.simulate(policy, bl.BernoulliBandit([1, 0]), runs=1).pulls.tolist()
    [[90, 10]]
    """

    def __init__(self, policy: PolicyLike, grid: Iterable[int]) -> None:
        self.policy = as_policy(policy)
        if not self.policy.sequential:
            raise ValueError(
                f"policy={self.policy!r} sets its own batches, so it cannot be put on a grid. "
                "For a function that splits a batch, use BatchPolicy(function, grid)."
            )
        self.grid: Grid = Grid(grid)
        self.sd = self.policy.sd
        self.name = f"Batched {self.policy.name}"

    def check(self, state: State) -> None:
        super().check(state)
        self.policy.check(state)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        return self.policy.split(state, size, rng)

    def survivors(self, state: State, rng: Generator) -> Mask:
        return self.policy.survivors(state, rng)

    def radius(self, state: State) -> Floats:
        return self.policy.radius(state)

    def __repr__(self) -> str:
        return f"Batched({self.policy!r}, grid={self.grid})"
