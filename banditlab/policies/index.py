"""Policies that give each arm a score, its index, and pull the highest."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..validation import number
from .policy import Policy, State
from .signatures import label, requested
from .splitting import leaders, pick_one, split_at_random, split_evenly

if TYPE_CHECKING:
    from .compiling import Scorer

FORMULA_ARGUMENTS = ("mean", "n", "total", "t", "horizon", "arms", "sd", "rng")


class IndexPolicy(Policy):
    """Pull each arm once, then always the arm with the highest index. Ties fall at random.

    Parameters
    ----------
    formula
        The index of one arm. It names its arguments from: `mean`, `n` and `total`, the arm's
        average reward, pulls and total reward; `t`, the pulls of all arms so far; `horizon`;
        `arms`; `sd`; and `rng`, a random generator. A formula made of arithmetic, `math` and
        NumPy is compiled. Any other runs in plain Python, far more slowly.
    name
        Its label in tables and figures.
    sd
        The noise scale, by default the bandit's.
    **constants
        Further numbers that the formula takes by name. Changing them needs no new compilation.

    Examples
    --------
    >>> policy = bl.IndexPolicy(lambda mean, n, c: mean + c / n, c=2.5)
    >>> bl.simulate(policy, bl.BernoulliBandit([1, 0]), horizon=100, runs=1).pulls.tolist()
    [[97, 3]]
    """

    sequential = True
    epsilon = 0.0  # the chance of ignoring the indices and pulling an arm at random

    def __init__(
        self,
        formula: Callable[..., Any],
        name: str | None = None,
        sd: float | None = None,
        **constants: float,
    ) -> None:
        super().__init__(sd)
        self._formula = formula
        self.constants = {key: number(key, value) for key, value in constants.items()}
        taken = requested(formula, (*FORMULA_ARGUMENTS, *constants))
        for key in constants:
            if key in FORMULA_ARGUMENTS or key not in taken:
                raise TypeError(f"{key}={constants[key]} is not a constant that the formula takes")
        if name or type(self) is IndexPolicy:
            self.name = name or label(formula)

    def formula(self, state: State) -> Callable[..., Any]:
        """Return the function that gives one arm's index."""
        return self._formula

    def scorer(self, state: State) -> tuple[Scorer, Floats]:
        """Return the formula as a function that scores many arms, and the constants it needs."""
        from .compiling import scorer

        if self not in state.scorers:  # once a run, so that a changed global is noticed
            constants = ["horizon", "arms", "sd", *self.constants]
            formula = self.formula(state)
            names = requested(formula, (*FORMULA_ARGUMENTS, *constants))
            state.scorers[self] = scorer(formula, names, constants)
        values = [state.horizon, state.arms, self.noise(state), *self.constants.values()]
        return state.scorers[self], np.array(values, dtype=float)

    def compiles(self, state: State) -> bool:
        """Return whether the formula runs as machine code, rather than in plain Python."""
        return hasattr(self.scorer(state)[0], "signatures")

    def scores(self, state: State, rng: Generator, repeats: int = 1) -> Floats:
        """Return every index, +∞ for an arm never pulled, with each run's row `repeats` times."""
        from .interrupts import call_safely

        score, constants = self.scorer(state)
        seen = np.array([state.means, state.pulls, state.totals], dtype=float)
        means, pulls, totals = seen.repeat(repeats, axis=1)
        tried, t = pulls > 0, float(state.t.max())
        mean, n, index = means[tried], pulls[tried], np.empty(tried.sum())
        call_safely(score, mean, n, totals[tried], t, constants, rng, index)
        if np.isnan(index).any():
            i = np.isnan(index).argmax()
            raise self.nan_error(tried.nonzero()[1][i], mean[i], n[i], t)
        scores = np.full(pulls.shape, np.inf)
        scores[tried] = index
        return scores

    def nan_error(self, arm: int, mean: float, n: float, t: float) -> ValueError:
        """Return the error for an index that is not a number."""
        return ValueError(
            f"{self.name} gave arm {arm} the index NaN, at mean={mean:.4g}, n={n:.0f}, t={t:.0f}. "
            "Look for the square root or log of a negative number, 0/0, or a missing return."
        )

    def is_random(self, state: State) -> bool:
        """Return whether the formula draws random numbers, and so differs from pull to pull."""
        return "rng" in requested(self.formula(state), (*FORMULA_ARGUMENTS, *self.constants))

    def calls_on_grid(self, state: State, batches: int) -> int:
        return state.horizon if self.is_random(state) else batches

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        untried = state.pulls == 0
        starting = untried.any(axis=-1)  # these runs share the batch among their untried arms
        allocation = np.zeros_like(state.pulls)
        if starting.any():
            among = untried | ~starting[:, None]
            allocation += split_evenly(size * starting, among, state.pulls, rng)
            size = size * ~starting
        if self.epsilon:
            exploring = rng.binomial(size, self.epsilon)
            allocation += split_at_random(exploring, state.arms, rng)
            size = size - exploring
        return allocation + self.follow(state, size, rng) if size.any() else allocation

    def follow(self, state: State, size: Ints, rng: Generator) -> Ints:
        """Give each of `size` pulls to the highest index, with the data frozen."""
        if not self.is_random(state):
            scores = self.scores(state, rng)
            if size.max() > 1 and (scores != self.scores(state, rng)).any():
                raise ValueError(
                    f"{self.name} gave two different indices for the same data. To draw random "
                    "numbers afresh for each pull of a batch, add an argument `rng` and use that."
                )
            return split_evenly(size, leaders(scores), state.pulls, rng)
        allocation = np.zeros_like(state.pulls)
        at_once = max(1, 2**18 // state.pulls.size)
        for done in range(0, size.max(), at_once):
            repeats = int(min(at_once, size.max() - done))
            chosen = pick_one(leaders(self.scores(state, rng, repeats)), rng)
            wanted = done + np.arange(repeats) < size[:, None]
            allocation += (chosen.reshape(-1, repeats, state.arms) & wanted[..., None]).sum(axis=1)
        return allocation

    def __repr__(self) -> str:
        if type(self) is not IndexPolicy:
            return super().__repr__()
        settings = self.constants if self.sd is None else {"sd": self.sd, **self.constants}
        return f"IndexPolicy({self.name!r}{''.join(f', {k}={v}' for k, v in settings.items())})"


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

    def __init__(self) -> None:
        super().__init__(average)


class EpsilonGreedy(IndexPolicy):
    """Follow the leader, except that with chance ε a pull goes to any arm, drawn uniformly.

    Examples
    --------
    >>> bandit = bl.BernoulliBandit([1, 0])
    >>> result = bl.simulate(bl.EpsilonGreedy(0.1), bandit, horizon=10_000, runs=100, seed=0)
    >>> round(result.mean / 10_000, 2)
    0.05
    """

    name = "ε-greedy"

    def __init__(self, epsilon: float = 0.1) -> None:
        super().__init__(average)
        self.epsilon = number("epsilon", epsilon)
        if not 0 <= self.epsilon <= 1:
            raise ValueError(f"epsilon must lie in [0, 1], got {epsilon}")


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

    def __init__(self, sd: float | None = None) -> None:
        super().__init__(ucb1, sd=sd)

    def radius(self, state: State) -> Floats:
        n, t = np.maximum(state.pulls, 1), np.maximum(state.t, 1)[:, None]
        return np.where(state.pulls > 0, ucb1(0, n, t, self.noise(state)), np.inf)


def kl_ucb(mean: float, n: float, t: float) -> float:
    """KL-UCB's index: the largest q with n · kl(mean, q) ≤ log t."""
    p, level = mean, np.log(t) / n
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
                "policy KLUCB() needs Bernoulli rewards, 0 or 1, but these are Gaussian. "
                "Use UCB1(), which is KL-UCB for Gaussian rewards."
            )
