"""Share pulls equally among the active arms, and drop those that fall behind."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from .policy import Policy
from .splitting import leader, split_evenly
from .state import State


class Elimination(Policy, ABC):
    """After each batch, drop every arm that trails the best active mean by a threshold or more.

    A subclass gives the threshold. With `commit`, the last batch of a grid goes wholly to the best
    active mean.

    Examples
    --------
    >>> class HalfBehind(bl.Elimination):
    ...     grid = bl.Grid([10, 100])
    ...     def threshold(self, state):
    ...         return np.full(len(state.pulls), 0.5)
    >>> bl.simulate(HalfBehind(), bl.BernoulliBandit([1, 0]), runs=1).pulls.tolist()
    [[95, 5]]
    """

    commit = False

    @abstractmethod
    def threshold(self, state: State) -> Floats:
        """Return, for each run, how far an arm must trail the leader to be dropped."""

    def commits(self, state: State) -> bool:
        """Return whether the next batch goes to the leader alone."""
        return self.commit and self.grid is not None and state.batch >= max(len(self.grid) - 1, 1)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        if self.commits(state):
            return size[:, None] * leader(state, rng)
        return split_evenly(size, state.active, state.pulls, rng)

    def survivors(self, state: State, rng: Generator) -> Mask:
        return within(self.threshold(state), state)

    def radius(self, state: State) -> Floats:
        """Half the threshold: an arm is dropped when its interval parts from the leader's."""
        half = np.where(state.tau > 0, self.threshold(state) / 2, np.inf)
        return np.where(state.active, half[:, None], np.nan)


def within(threshold: Floats, state: State) -> Mask:
    """Mark the active arms that trail the best active mean by less than their run's threshold."""
    means = state.active_means
    best = means.max(axis=-1, keepdims=True)
    cut = np.where(state.tau > 0, threshold, np.nan)  # no verdict without data
    return state.active & ~((means <= best - cut[:, None]) & (means < best))
