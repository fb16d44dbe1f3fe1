"""Optimism: pull the arm that could be the best."""

from typing import Any

import numpy as np

from ..arrays import Floats
from .formulas import all_at_once
from .index import IndexPolicy
from .state import State


def ucb1(mean: Any, n: Any, t: Any, sd: float) -> Any:
    """UCB1's index: the average, plus a bonus for what is still unknown."""
    return mean + sd * np.sqrt(2 * np.log(t) / n)


class UCB1(IndexPolicy):
    """Pull the arm with the highest mean + σ √(2 log t / n) (Auer, Cesa-Bianchi, Fischer, 2002).

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([1, 0])
    >>> bl.simulate(bl.UCB1(), bandit, horizon=1_000, runs=1).pulls.tolist()
    [[988, 12]]
    """

    evaluator = staticmethod(all_at_once)

    def __init__(self, sd: float | None = None) -> None:
        super().__init__(ucb1, sd=sd)

    def radius(self, state: State) -> Floats:
        n, t = np.maximum(state.pulls, 1), np.maximum(state.t, 1)[:, None]
        return np.where(state.pulls > 0, ucb1(0, n, t, self.noise(state)), np.inf)


def kl_ucb(mean: float, n: float, t: float) -> float:
    """KL-UCB's index: the largest q with n · kl(mean, q) ≤ log t."""
    return kl_upper_bound(mean, np.log(t) / n)


def kl_upper_bound(p: float, level: float) -> float:
    """Return the largest q with kl(p, q) ≤ level."""
    if p >= 1 or level <= 0:
        return p
    entropy = -p * np.log(p) - (1 - p) * np.log(1 - p) if p > 0 else 0.0
    # Start above the answer, from the better of two bounds. kl is convex in q, so Newton's method
    # then falls to the answer without overshooting.
    q = min(p + np.sqrt(level / 2), 1 - np.exp(-(level + entropy) / (1 - p)))
    step = 1.0
    while step > 1e-7 and p < q < 1:
        kl = -entropy - p * np.log(q) - (1 - p) * np.log(1 - q)
        step = (kl - level) * q * (1 - q) / (q - p)
        q -= step
    return q


class KLUCB(IndexPolicy):
    """Pull the arm with the largest q such that n · kl(mean, q) ≤ log t. For rewards of 0 or 1.

    Here kl(p, q) = p log(p/q) + (1 − p) log((1 − p)/(1 − q)). With the Gaussian divergence in its
    place, the same rule is `UCB1`.

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([1, 0])
    >>> bl.simulate(bl.KLUCB(), bandit, horizon=1_000, runs=1).pulls.tolist()
    [[999, 1]]
    """

    name = "KL-UCB"

    def __init__(self) -> None:
        super().__init__(kl_ucb)

    def check(self, state: State) -> None:
        if not state.binary:
            raise ValueError(
                "policy KLUCB() needs Bernoulli rewards, 0 or 1, but these are not. "
                "Use UCB1(), which is KL-UCB for Gaussian rewards."
            )
