"""Give each arm a score, its index, and pull the highest."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..validation import number
from .formulas import Arguments, Evaluator, Formula, as_indices, one_by_one
from .policy import Policy
from .signatures import label, requested
from .splitting import leaders, pick_one, split_evenly, untried_first
from .state import State

FORMULA_ARGUMENTS = ("mean", "n", "total", "t", "horizon", "arms", "sd", "rng")


class IndexPolicy(Policy):
    """Pull each arm once, then always the arm with the highest index. Ties fall at random.

    Parameters
    ----------
    formula
        The index of one arm. It names its arguments from: `mean`, `n` and `total`, the arm's
        average reward, pulls and total reward; `t`, the pulls of all arms so far; `horizon`;
        `arms`; `sd`; and `rng`, a random generator. The numbers are all floats.
    name
        Its label in tables and figures.
    sd
        The noise scale, by default the bandit's.
    **constants
        Further numbers that the formula takes by name.

    Examples
    --------
    >>> policy = bl.IndexPolicy(lambda mean, n, c: mean + c / n, c=2.5)
    >>> bl.simulate(policy, bl.BernoulliBandit([1, 0]), horizon=100, runs=1).pulls.tolist()
    [[97, 3]]
    """

    sequential = True
    evaluator: Evaluator = staticmethod(one_by_one)

    def __init__(
        self,
        formula: Formula,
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

    def formula(self, state: State) -> Formula:
        """Return the function that gives one arm's index."""
        return self._formula

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        return untried_first(state, size, rng, self.follow)

    def follow(self, state: State, size: Ints, rng: Generator) -> Ints:
        """Give each of `size` pulls to the highest index, with the data frozen."""
        if "rng" in formula_arguments(self, state):
            return self._draw_for_each_pull(state, size, rng)
        scores = self.scores(state, rng)
        if size.max() > 1 and (scores != self.scores(state, rng)).any():
            raise ValueError(
                f"{self.name} gave two different indices for the same data. To draw random "
                "numbers afresh for each pull of a batch, add an argument `rng` and use `rng`."
            )
        return split_evenly(size, leaders(scores), state.pulls, rng)

    def _draw_for_each_pull(self, state: State, size: Ints, rng: Generator) -> Ints:
        allocation = np.zeros_like(state.pulls)
        at_once = max(1, 2**18 // state.pulls.size)
        for done in range(0, size.max(), at_once):
            repeats = min(at_once, int(size.max()) - done)
            chosen = pick_one(leaders(self.scores(state, rng, repeats)), rng)
            wanted = done + np.arange(repeats) < size[:, None]
            allocation += (chosen.reshape(-1, repeats, state.arms) & wanted[..., None]).sum(axis=1)
        return allocation

    def scores(self, state: State, rng: Generator, repeats: int = 1) -> Floats:
        """Return every index, +∞ for an arm never pulled, with each run's row `repeats` times."""
        seen = np.array([state.means, state.pulls, state.totals], dtype=float).repeat(repeats, 1)
        tried = seen[1] > 0
        scores = np.full(tried.shape, np.inf)
        mean, n, total = seen[:, tried]
        scores[tried] = indices_of(self, state, mean, n, total, float(state.t.max()), rng)
        return scores

    def __repr__(self) -> str:
        if type(self) is not IndexPolicy:
            return super().__repr__()
        settings = self.constants if self.sd is None else {"sd": self.sd, **self.constants}
        return f"IndexPolicy({self.name!r}{''.join(f', {k}={v}' for k, v in settings.items())})"


def indices_of(
    policy: IndexPolicy,
    state: State,
    mean: Floats,
    n: Floats,
    total: Floats,
    t: float,
    rng: Generator,
) -> Floats:
    """Apply the formula to some arms that have been pulled."""
    return checked_indices(
        policy, state, _evaluate(policy, state, mean, n, total, t, rng), mean, n, t, rng
    )


def checked_indices(
    policy: IndexPolicy,
    state: State,
    results: Any,
    mean: Floats,
    n: Floats,
    t: float,
    rng: Generator,
) -> Floats:
    """Return the formula's results as indices, unless they cannot rank the arms."""
    index = as_indices(policy.formula(state), results)
    if np.isnan(index).any():
        i = np.isnan(index).argmax()
        raise ValueError(
            f"{policy.name} gave the index NaN, at mean={mean[i]:.4g}, n={n[i]:.0f}, t={t:.0f}. "
            "Look for the square root or log of a negative number, or 0/0."
        )
    if len(index) > 1 and np.isinf(index).all():  # fine if it only forces some early pulls
        most = np.array([float(state.horizon)])
        if np.isinf(_evaluate(policy, state, mean[:1], most, mean[:1] * most, most[0], rng))[0]:
            raise ValueError(
                f"{policy.name} gives every arm an infinite index, however often it is pulled, "
                "so it would play at random. Look for a division by zero, or the log of zero."
            )
    return index


def formula_arguments(policy: IndexPolicy, state: State) -> Arguments:
    """Return the names that the formula takes, with the values of those that never change."""
    fixed = {"horizon": state.horizon, "arms": state.arms, "sd": policy.noise(state)}
    values = {name: np.float64(value) for name, value in (fixed | policy.constants).items()}
    taken = requested(policy.formula(state), (*FORMULA_ARGUMENTS, *policy.constants))
    return {name: values.get(name) for name in taken}


def _evaluate(
    policy: IndexPolicy,
    state: State,
    mean: Floats,
    n: Floats,
    total: Floats,
    t: float,
    rng: Generator,
) -> Floats:
    taken, now = formula_arguments(policy, state), {"t": np.float64(t), "rng": rng}
    columns = {k: v for k, v in {"mean": mean, "n": n, "total": total}.items() if k in taken}
    shared = {name: now.get(name, taken[name]) for name in taken if name not in columns}
    return policy.evaluator(policy.formula(state), columns, shared, len(n))
