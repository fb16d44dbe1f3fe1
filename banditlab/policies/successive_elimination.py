"""The paper's policy, BaSE, and the sequential one that it batches."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..grids import Grid
from ..validation import positive
from .elimination import Elimination, within
from .splitting import leader, split_evenly
from .state import State


class BaSE(Elimination):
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
        σ. By default it is the bandit's, or for rewards of 0 or 1, √(p(1 − p)) at the rate so far.

    Examples
    --------
    >>> policy = bl.BaSE([300, 1_000])
    >>> bl.simulate(policy, bl.BernoulliBandit([0, 1, 0]), runs=1).pulls.tolist()
    [[100, 800, 100]]
    """

    def __init__(
        self, grid: Iterable[int], gamma: float = 1.0, commit: bool = True, sd: float | None = None
    ) -> None:
        super().__init__(sd)
        if not isinstance(commit, bool | np.bool_):
            raise TypeError(f"commit must be True or False, got {commit!r}")
        self.grid: Grid = Grid(grid)
        self.commit = bool(commit)
        self.gamma = positive("gamma", gamma)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        if self.commits(state):  # the last batch
            return size[:, None] * leader(state, rng)
        return split_evenly(size, state.active, state.pulls, rng)

    def survivors(self, state: State, rng: Generator) -> Mask:
        return within(self.threshold(state), state)

    def threshold(self, state: State) -> Floats:
        return (self.sd or state.spread) * margin(self.gamma, state)


def margin(gamma: float, state: State) -> Floats:
    """√(γ log(TK) / τ): by how many σ an arm may trail."""
    return np.sqrt(gamma * np.log(float(state.horizon) * state.arms) / np.maximum(state.tau, 1))


class SuccessiveElimination(Elimination):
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
        super().__init__(sd)
        self.gamma = positive("gamma", gamma)

    def batch_size(self, state: State) -> Ints:
        active = state.active.sum(axis=-1)
        return np.where(active > 1, np.minimum(active, state.remaining), state.remaining)

    def threshold(self, state: State) -> Floats:
        return self.noise(state) * margin(self.gamma, state)
