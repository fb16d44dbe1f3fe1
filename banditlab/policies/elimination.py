"""Policies that share pulls equally among the active arms, and drop those that fall behind."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..grids import Grid
from ..validation import positive
from .policy import Policy, State
from .splitting import leaders, pick_one, split_evenly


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
        means = state.active_means
        best = means.max(axis=-1, keepdims=True)
        cut = np.where(state.tau > 0, self.threshold(state), np.nan)  # no verdict without data
        return state.active & ~((means <= best - cut[:, None]) & (means < best))

    def radius(self, state: State) -> Floats:
        """Half the threshold: an arm is dropped when its interval parts from the leader's."""
        half = np.where(state.tau > 0, self.threshold(state) / 2, np.inf)
        return np.where(state.active, half[:, None], np.nan)


def leader(state: State, rng: Generator) -> Mask:
    """Mark the active arm with the best mean in each run, ties at random."""
    return pick_one(leaders(state.active_means) & state.active, rng)


class _LogThreshold(Elimination):
    """The threshold σ √(γ log(TK) / τ), which BaSE shares with its sequential ancestor."""

    def __init__(self, gamma: float, sd: float | None) -> None:
        super().__init__(sd)
        self.gamma = positive("gamma", gamma)

    def threshold(self, state: State) -> Floats:
        log = np.log(float(state.horizon) * state.arms)
        return self.noise(state) * np.sqrt(self.gamma * log / np.maximum(state.tau, 1))


class BaSE(_LogThreshold):
    """Batched successive elimination (Gao, Han, Ren and Zhou, 2019).

    Split each batch equally among the active arms. Then drop every arm whose mean trails the best
    by at least σ √(γ log(TK) / τ), where τ is the smallest pull count among the active arms.

    Parameters
    ----------
    grid
        The batch ends.
    gamma
        γ. The paper's theorem takes 12, and its experiments 1.
    commit
        If true, as in the paper, the last batch goes wholly to the best active mean. If false, as
        on the poster, it is split like any other.
    sd
        σ, by default the bandit's.

    Examples
    --------
    >>> policy = bl.BaSE([300, 1_000])
    >>> bl.simulate(policy, bl.BernoulliBandit([0, 1, 0]), runs=1).pulls.tolist()
    [[100, 800, 100]]
    """

    def __init__(
        self, grid: Iterable[int], gamma: float = 1.0, commit: bool = True, sd: float | None = None
    ) -> None:
        super().__init__(gamma, sd)
        if not isinstance(commit, bool | np.bool_):
            raise TypeError(f"commit must be True or False, got {commit!r}")
        self.grid: Grid = Grid(grid)
        self.commit = bool(commit)


class SuccessiveElimination(_LogThreshold):
    """BaSE's rule, applied after every round of one pull for each active arm.

    One comparison errs with chance at most (TK)^(−γ/4). This policy compares after every round, so
    its default is γ = 4, which brings that chance down to 1/(TK).

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([1, 0])
    >>> bl.simulate(bl.SuccessiveElimination(), bandit, horizon=1_000, runs=1).pulls.tolist()
    [[969, 31]]
    """

    name = "Successive elimination"
    sequential = True

    def __init__(self, gamma: float = 4.0, sd: float | None = None) -> None:
        super().__init__(gamma, sd)

    def batch_size(self, state: State) -> Ints:
        active = state.active.sum(axis=-1)
        return np.where(active > 1, np.minimum(active, state.remaining), state.remaining)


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
        return 4 * self.noise(state) * np.sqrt(np.log(2 * state.horizon / t) / t)
