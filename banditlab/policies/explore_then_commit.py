"""Test every arm, then keep to the winner."""

import numpy as np
from numpy.random import Generator

from ..arrays import Ints, Mask
from ..validation import whole_number
from .policy import Policy, check_pulls_each
from .splitting import leaders, pick_one
from .state import State


class ExploreThenCommit(Policy):
    """Pull every arm `n` times, then keep to the best average for ever. Ties fall at random.

    Examples
    --------
    >>> policy = bl.ExploreThenCommit(n=10)
    >>> bl.simulate(policy, bl.BernoulliBandit([0, 1]), horizon=100, runs=1).pulls.tolist()
    [[10, 90]]
    """

    name = "Explore-then-commit"
    sequential = True

    def __init__(self, n: int) -> None:
        self.n = whole_number("n", n)

    def check(self, state: State) -> None:
        check_pulls_each(self, state, self.n)

    def batch_size(self, state: State) -> Ints:
        to_explore = np.minimum((self.n - state.tau) * state.arms, state.remaining)
        return np.where(state.tau < self.n, to_explore, state.remaining)

    def survivors(self, state: State, rng: Generator) -> Mask:
        explored = state.tau[:, None] >= self.n
        return np.where(explored, pick_one(leaders(state.active_means), rng), state.active)


class Greedy(ExploreThenCommit):
    """Pull every arm once, then keep to the best of those first rewards for ever.

    This is the lecture's Greedy: explore-then-commit with n = 1. `FollowTheLeader` is the variant
    that goes on updating its averages.

    Examples
    --------
    >>> bl.simulate(bl.Greedy(), bl.BernoulliBandit([0, 1]), horizon=100, runs=1).pulls.tolist()
    [[1, 99]]
    """

    def __init__(self) -> None:
        super().__init__(n=1)
