"""A learner's own policy, written as a plain function for one run."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..grids import Grid
from .allocation import check_allocation
from .index import IndexPolicy
from .policy import Policy, check_rule
from .signatures import label, no_global_randomness, parameters, requested
from .splitting import untried_first
from .state import State

type PolicyLike = Policy | Callable[..., Any]

ARGUMENTS = ("pulls", "totals", "means", "t", "horizon", "arms", "sd", "rng", "memory")
_WHOLE = int, np.integer
BOTH_FORMS = """If these are scores, either return the arm with the highest,
    def choose(totals, pulls, t): ...; return np.argmax(scores)
or score one arm, with arguments in the singular, and leave the choice to the simulator:
    def index(mean, n, t): return mean + np.sqrt(2 * np.log(t) / n)"""


@cache
def _spelled_out(*names: str) -> Callable[..., Any]:
    """Return a maker of calls that pass these arguments. A dict of them is far slower."""
    passed = ", ".join(f"{name}={name}{'.copy()' * (name in ARGUMENTS[:3])}" for name in names)
    return eval(
        "lambda function, pulls, totals, means, horizon, arms, sd, rng, memory: "
        f"lambda t, size=None, batch=None: function({passed})"
    )


class FunctionPolicy(Policy):
    """Calls a function once for each run, with the arguments that it names."""

    offered: tuple[str, ...] = ARGUMENTS

    def __init__(self, function: Callable[..., Any], name: str | None, sd: float | None) -> None:
        super().__init__(sd)
        self.names = requested(function, self.offered)
        self.function = function
        self.name = name or label(function)

    def caller(
        self, state: State, run: int, rng: Generator, seen: tuple[Ints, Floats, Floats]
    ) -> Callable[..., Any]:
        """Return ``call(t, size, batch)``, which calls the function for one run.

        The function gets copies of the pulls, totals and means in `seen`, as they are at the call.
        """
        fixed = state.horizon, state.arms, self.noise(state), rng
        memory = state.memory.setdefault(run, {}) if "memory" in self.names else None
        return _spelled_out(*self.names)(self.function, *seen, *fixed, memory)

    def _callers(
        self, state: State, size: Ints, rng: Generator
    ) -> Iterator[tuple[int, Callable[..., Any]]]:
        with no_global_randomness(self.function):
            for run in np.flatnonzero(size).tolist():
                seen = state.pulls[run], state.totals[run], state.means[run]
                yield run, self.caller(state, run, rng, seen)

    def __repr__(self) -> str:
        grid = "" if self.grid is None else f", grid={self.grid}"
        return f"{type(self).__name__}({self.name!r}{grid})"


class PullPolicy(FunctionPolicy):
    """A sequential policy from a function that returns the arm to pull next.

    The function names its arguments from: `pulls`, `totals` and `means`, arrays with one entry an
    arm (a mean is NaN before the arm's first pull); `t`, the pulls so far; `horizon`; `arms`; `sd`;
    `rng`, a random generator; and `memory`, a dict that lasts for the run.

    On a grid, the function is asked for each pull with the data frozen, and a batch that starts
    with untried arms is shared among those.

    Examples
    --------
    >>> def take_turns(t, arms):
    ...     return t % arms
    >>> bl.simulate(bl.PullPolicy(take_turns), bl.GaussianBandit([1, 0]), 5, runs=1).pulls.tolist()
    [[3, 2]]
    """

    sequential = True

    def __init__(
        self, function: Callable[..., Any], name: str | None = None, sd: float | None = None
    ) -> None:
        super().__init__(function, name, sd)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        if size.max() > 1:
            return untried_first(state, size, rng, self._pull_by_pull)
        return self._pull_by_pull(state, size, rng)

    def _pull_by_pull(self, state: State, size: Ints, rng: Generator) -> Ints:
        allocation = np.zeros_like(state.pulls)
        for run, call in self._callers(state, size, rng):
            counts = [0] * state.arms
            for t in range(state.t[run], state.t[run] + size[run]):
                counts[self.as_arm(call(t), len(counts), t)] += 1
            allocation[run] = counts
        return allocation

    def as_arm(self, answer: Any, arms: int, t: int) -> int:
        """Return the function's answer as an arm, after checking that it is one."""
        if isinstance(answer, _WHOLE) and 0 <= (arm := int(answer)) < arms:
            return arm
        if isinstance(answer, np.ndarray | np.generic) and answer.size == 1:
            return self.as_arm(answer.item(), arms, t)
        if isinstance(answer, float) and answer.is_integer():
            return self.as_arm(int(answer), arms, t)
        advice = "Is a return missing?" if answer is None else "Arms are numbered from 0."
        raise ValueError(
            f"{self.name} returned {answer!r} at t={t}, but must return one arm: a whole number "
            f"from 0 to {arms - 1}. {BOTH_FORMS if np.iterable(answer) else advice}"
        )


class BatchPolicy(FunctionPolicy):
    """A batched policy from a function that returns the next batch, as pulls for each arm.

    The function takes the arguments of `PullPolicy`, and also `batch`, the number of batches
    finished, and `size`. With a grid, its pulls must add up to `size`. Without one the grid is
    adaptive: `size` is all that is left, and the function may use any part of it.

    Examples
    --------
    >>> def test_then_commit(means, size, batch):
    ...     return [size // 2] * 2 if batch == 0 else size * (np.arange(2) == np.argmax(means))
    >>> policy = bl.BatchPolicy(test_then_commit, grid=[20, 100])
    >>> bl.simulate(policy, bl.BernoulliBandit([1, 0]), runs=1).pulls.tolist()
    [[90, 10]]
    """

    offered = (*ARGUMENTS, "size", "batch")

    def __init__(
        self,
        function: Callable[..., Any],
        grid: Iterable[int] | None = None,
        name: str | None = None,
        sd: float | None = None,
    ) -> None:
        super().__init__(function, name, sd)
        self.grid = None if grid is None else Grid(grid)

    def batch_size(self, state: State) -> Ints:
        return state.remaining if self.grid is None else super().batch_size(state)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        allocation = np.zeros_like(state.pulls)
        for run, call in self._callers(state, size, rng):
            room = int(size[run])
            answer = call(int(state.t[run]), room, state.batch)
            check_allocation(self, answer, state.arms, state.batch, room if self.grid else 1, room)
            allocation[run] = answer
        return allocation


def as_policy(policy: PolicyLike) -> Policy:
    """Return a policy as it is, or wrap a function as the kind that its arguments point to."""
    if isinstance(policy, Policy):
        check_rule(policy)
        return policy
    if isinstance(policy, type) and issubclass(policy, Policy):
        raise TypeError(f"policy is the class {policy.__name__}. Call it: {policy.__name__}(...)")
    if isinstance(policy, list | dict):
        raise TypeError(
            f"policy must be one policy, got {policy!r}. To simulate several, use bl.compare."
        )
    if not callable(policy):
        raise TypeError(f"policy must be a policy such as bl.UCB1(), or a function, got {policy!r}")
    names = set(parameters(policy))
    if names & {"size", "batch"}:
        return BatchPolicy(policy)
    if names & {"mean", "n", "total"} and not names & {"pulls", "totals", "means"}:
        return IndexPolicy(policy)
    return PullPolicy(policy)
