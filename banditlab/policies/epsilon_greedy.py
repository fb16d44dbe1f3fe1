"""Exploit, but explore a fixed share of the time."""

import numpy as np
from numpy.random import Generator

from ..arrays import Ints
from ..validation import number
from .follow_the_leader import average
from .formulas import all_at_once
from .index import IndexPolicy
from .splitting import leaders, split_at_random, split_evenly, untried_first
from .state import State


class EpsilonGreedy(IndexPolicy):
    """Follow the leader, except that with chance ε a pull goes to any arm, drawn uniformly.

    Without `initial`, it first pulls each arm once. With it, an arm's estimate is `initial` until
    its first pull, as in Sutton and Barto's book, and an arm may never be pulled at all.

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([1, 0])
    >>> result = bl.simulate(bl.EpsilonGreedy(0.1), bandit, horizon=10_000, runs=100, seed=0)
    >>> round(result.mean / 10_000, 2)
    0.05
    """

    name = "ε-greedy"
    evaluator = staticmethod(all_at_once)

    def __init__(self, epsilon: float = 0.1, initial: float | None = None) -> None:
        super().__init__(average)
        self.epsilon = number("epsilon", epsilon)
        if not 0 <= self.epsilon <= 1:
            raise ValueError(f"epsilon must lie in [0, 1], got {epsilon}")
        self.initial = None if initial is None else number("initial", initial)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        if self.initial is None:
            return untried_first(state, size, rng, self.follow)
        return self.follow(state, size, rng)

    def follow(self, state: State, size: Ints, rng: Generator) -> Ints:
        exploring = rng.binomial(size, self.epsilon)
        at_random = split_at_random(exploring, state.arms, rng)
        estimates = np.where(state.pulls > 0, self.scores(state, rng), self.initial or 0.0)
        return at_random + split_evenly(size - exploring, leaders(estimates), state.pulls, rng)
