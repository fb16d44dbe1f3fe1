"""The policy that only exploits."""

from .formulas import all_at_once
from .index import IndexPolicy


def average(mean: float) -> float:
    """The index that trusts the data so far."""
    return mean


class FollowTheLeader(IndexPolicy):
    """Pull each arm once, then always the arm with the best average so far.

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([1, 0])
    >>> bl.simulate(bl.FollowTheLeader(), bandit, horizon=100, runs=1).pulls.tolist()
    [[99, 1]]
    """

    name = "Follow the leader"
    evaluator = staticmethod(all_at_once)

    def __init__(self) -> None:
        super().__init__(average)
