"""Thompson sampling on an adaptive grid."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from .policy import Policy
from .state import State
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

    def allocate(self, state: State, rng: Generator) -> Ints:
        if not state.pulls.all():
            size = np.minimum((state.pulls == 0).sum(axis=-1), state.remaining)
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
