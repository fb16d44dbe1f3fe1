"""Policies on adaptive grids: what one batch shows decides where the next one ends."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..grids import MAX_BATCHES, geometric_grid
from ..validation import whole_number
from .elimination import Elimination, leader
from .policy import Policy, State
from .splitting import split_evenly
from .thompson import Thompson


class DoublingThompson(Policy):
    """Thompson sampling that looks at its rewards only when some arm's pull count has doubled.

    In the manner of Karbasi, Mirrokni and Shadravan (2021). The first batch pulls each arm once.
    After that, pulls are drawn from posteriors frozen at the last batch end, until some arm's count
    reaches a power of two. That makes at most about K log₂ T batches. The parameters are those of
    `Thompson`.

    Examples
    --------
    >>> bandit = bl.GaussianBandit([0.6, 0.5, 0.5])
    >>> result = bl.simulate(bl.DoublingThompson(), bandit, horizon=50_000, runs=100, seed=0)
    >>> bool(result.batches.max() < 50)
    True
    """

    name = "Doubling Thompson"

    def __init__(self, model: str | None = None, sd: float | None = None) -> None:
        super().__init__(sd)
        self.model = model
        self.thompson = Thompson(model, sd)

    def check(self, state: State) -> None:
        self.thompson.check(state)

    def calls(self, state: State) -> int:
        return state.arms * state.horizon.bit_length()

    def allocate(self, state: State, rng: Generator) -> Ints:
        untried = state.pulls == 0
        if untried.any():
            size = np.minimum(untried.sum(axis=-1), state.remaining)
            return self.thompson.split(state, size, rng)
        to_limit = 2 ** np.frexp(state.pulls)[1].astype(np.int64) - state.pulls
        return _until_a_limit(self.thompson.chances(state), to_limit, state.remaining, rng)


def _until_a_limit(chances: Floats, limit: Ints, most: Ints, rng: Generator) -> Ints:
    """Count pulls drawn one by one until an arm has `limit` of them, or there are `most` in all.

    To do so in a few draws, take all `most` pulls and give each a uniform time in [0, 1]. An arm's
    r-th pull of c then comes at a Beta(r, c − r + 1) time, and the earliest one ends the batch.
    """
    counts = rng.multinomial(most, chances)
    reaches = counts >= limit
    when = np.where(reaches, rng.beta(limit, np.maximum(counts - limit + 1, 1)), 1.0)
    end = when.min(axis=-1, keepdims=True)
    earlier = rng.binomial(np.where(reaches, limit - 1, counts), end / when)
    return np.where(reaches & (when == end), limit, earlier)


class GeometricElimination(Elimination):
    """Elimination in which batch m pulls every active arm ⌊T^(m/M)⌋ times.

    In the manner of Esfandiari, Karbasi, Mehrabian and Mirrokni (2021). An arm is dropped when it
    trails by 2σ √(2 log(2KTM) / τ). When the next batch no longer fits, the rest goes to the best
    mean. The fewer arms are active, the shorter a batch is, so the grid is adaptive.

    Examples
    --------
    >>> run = bl.Run(bl.GeometricElimination(batches=3), bl.BernoulliBandit([1, 0]), 1_000)
    >>> [step.end for step in run.finish().steps]
    [20, 220, 1000]
    """

    name = "Geometric elimination"

    def __init__(self, batches: int, sd: float | None = None) -> None:
        super().__init__(sd)
        self.batches = whole_number("batches", batches, minimum=2, maximum=MAX_BATCHES)

    def check(self, state: State) -> None:
        self.check_pulls_each(state, geometric_grid(state.horizon, self.batches)[0])

    def calls(self, state: State) -> int:
        return self.batches

    def threshold(self, state: State) -> Floats:
        log = np.log(2.0 * state.arms * state.horizon * self.batches)
        return 2 * self.noise(state) * np.sqrt(2 * log / np.maximum(state.tau, 1))

    def allocate(self, state: State, rng: Generator) -> Ints:
        each = geometric_grid(state.horizon, self.batches)[min(state.batch, self.batches - 1)]
        size = each * state.active.sum(axis=-1)
        explore = split_evenly(size, state.active, state.pulls, rng)
        commit = state.remaining[:, None] * leader(state, rng)
        return np.where((size <= state.remaining)[:, None], explore, commit)
