"""Thompson sampling: pull each arm with the chance that it is the best."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from .formulas import Formula, all_at_once
from .index import IndexPolicy
from .posteriors import beta_chances, gaussian_chances
from .state import State


def gaussian_draw(mean: float, n: float, sd: float, rng: Generator) -> float:
    """A draw from N(mean, σ²/n), the posterior under a flat prior."""
    return rng.normal(mean, sd / np.sqrt(n))


def beta_draw(total: float, n: float, rng: Generator) -> float:
    """A draw from Beta(1 + successes, 1 + failures), the posterior under a uniform prior."""
    return rng.beta(1 + total, 1 + n - total)


class Thompson(IndexPolicy):
    """Pull each arm once. Then draw a mean for every arm from its posterior, and pull the highest.

    Parameters
    ----------
    model
        ``"gaussian"`` draws from N(mean, σ²/n), and ``"beta"`` from Beta(1 + successes,
        1 + failures). The default is Beta for rewards of 0 or 1, and Gaussian otherwise or when
        `sd` is given.
    sd
        σ of the Gaussian model, by default the bandit's.

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([0.9, 0.1])
    >>> bl.simulate(bl.Thompson(), bandit, horizon=1_000, runs=100, seed=0).mean < 10
    True
    """

    evaluator = staticmethod(all_at_once)

    def __init__(self, model: str | None = None, sd: float | None = None) -> None:
        super().__init__(gaussian_draw, sd=sd)
        if model not in (None, "gaussian", "beta"):
            raise ValueError(f"model must be 'gaussian' or 'beta', got {model!r}")
        if model == "beta" and sd is not None:
            raise ValueError(f"sd={sd} has no meaning for model='beta'. Leave one of them out.")
        self.model = model

    def check(self, state: State) -> None:
        if self.model == "beta" and not state.binary:
            raise ValueError(
                "model='beta' needs Bernoulli rewards, 0 or 1, but these are not. "
                "Use Thompson(model='gaussian')."
            )

    def formula(self, state: State) -> Formula:
        beta = self.model != "gaussian" and self.sd is None and state.binary
        return beta_draw if beta else gaussian_draw

    def chances(self, state: State) -> Floats:
        """Return each arm's chance of drawing the highest mean, once every arm has been pulled."""
        state = state.informative
        if self.formula(state) is beta_draw:
            return beta_chances(1 + state.totals, 1 + state.pulls - state.totals)
        n = np.maximum(state.pulls, 1)
        return gaussian_chances(state.totals / n, self.noise(state) / np.sqrt(n))

    def follow(self, state: State, size: Ints, rng: Generator) -> Ints:
        if size.max() <= min(20 * state.arms, 200):
            return super().follow(state, size, rng)  # few pulls: drawing beats integrating
        return rng.multinomial(size, self.chances(state))
