"""A learner's own policy, written as a plain function for one run."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Ints
from ..grids import Grid
from .index import IndexPolicy
from .policy import Policy, State
from .signatures import label, requested
from .splitting import split_evenly

PolicyLike = Policy | Callable[..., Any]

ARGUMENTS = ("pulls", "totals", "means", "t", "horizon", "arms", "sd", "rng", "memory")


class FunctionPolicy(Policy):
    """Calls a function once for each run, with the arguments that it names."""

    offered: tuple[str, ...] = ARGUMENTS

    def __init__(self, function: Callable[..., Any], name: str | None, sd: float | None) -> None:
        super().__init__(sd)
        self.names = requested(function, self.offered)
        self.function = function
        self.name = name or label(function)

    def ask(self, state: State, run: int, **known: Any) -> Any:
        """Call the function for one run. It gets copies, so it cannot change the record."""
        known.update(horizon=state.horizon, arms=state.arms, sd=self.noise(state))
        for name in self.names:
            if name in ("pulls", "totals", "means"):
                known[name] = getattr(state, name)[run].copy()
            elif name == "memory":
                known[name] = state.memory.setdefault(run, {})
        return self.function(**{name: known[name] for name in self.names})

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

    def calls_on_grid(self, state: State, batches: int) -> int:
        return state.horizon

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        allocation = np.zeros_like(state.pulls)
        untried = state.pulls == 0
        starting = untried.any(axis=-1) & (size > 1)
        if starting.any():
            among = untried | ~starting[:, None]
            allocation += split_evenly(size * starting, among, state.pulls, rng)
        asked = zip(state.t.tolist(), (size * ~starting).tolist(), strict=True)
        for run, (start, pulls) in enumerate(asked):
            for t in range(start, start + pulls):
                allocation[run, self.choose(state, run, t, rng)] += 1
        return allocation

    def choose(self, state: State, run: int, t: int, rng: Generator) -> int:
        """Return the arm that the function picks for one run, after checking that it is one."""
        answer, arms = self.ask(state, run, t=t, rng=rng), state.arms
        if isinstance(answer, np.ndarray) and answer.size == 1:
            answer = answer.item()
        if isinstance(answer, (int, np.integer, float)) and 0 <= answer < arms and answer % 1 == 0:
            return int(answer)
        advice = "Is a return missing?" if answer is None else "Arms are numbered from 0."
        if np.iterable(answer):
            advice = "To turn a score for each arm into an arm, use np.argmax."
        raise ValueError(
            f"{self.name} returned {answer!r} at t={t}, but must return one arm: "
            f"a whole number from 0 to {arms - 1}. {advice}"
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

    def calls(self, state: State) -> int:
        return state.horizon.bit_length() if self.grid is None else len(self.grid)

    def batch_size(self, state: State) -> Ints:
        return state.remaining if self.grid is None else super().batch_size(state)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        allocation = np.zeros_like(state.pulls)
        for run, (t, room) in enumerate(zip(state.t.tolist(), size.tolist(), strict=True)):
            if room:
                answer = self.ask(state, run, t=t, size=room, batch=state.batch, rng=rng)
                if fault := self._fault(answer, state.arms, room):
                    raise ValueError(
                        f"{self.name} returned {answer!r} for batch {state.batch + 1}, but {fault}"
                    )
                allocation[run] = answer
        return allocation

    def _fault(self, answer: Any, arms: int, size: int) -> str | None:
        try:
            pulls = np.asarray(answer, dtype=float)
        except TypeError, ValueError:
            pulls = np.empty(0)
        if pulls.shape != (arms,):
            return f"must return a list of {arms} numbers: the pulls for each arm."
        counts = pulls.tolist()
        if not all(count >= 0 and count.is_integer() for count in counts):
            return "pulls must be whole numbers, 0 or more. Divide with //, and watch for NaN."
        used = int(sum(counts))
        if self.grid is not None and used != size:
            return (
                f"these add up to {used} and the batch has size={size} pulls. "
                "If an equal split leaves spare pulls, hand those out too."
            )
        if not 1 <= used <= size:
            return f"these add up to {used}. A batch must use from 1 to the {size} pulls left."
        return None


def as_policy(policy: PolicyLike) -> Policy:
    """Return a policy as it is, or wrap a function as the kind that its arguments point to."""
    if isinstance(policy, Policy):
        return policy
    if isinstance(policy, type) and issubclass(policy, Policy):
        raise TypeError(f"policy is the class {policy.__name__}. Call it: {policy.__name__}(...)")
    if isinstance(policy, list | dict):
        raise TypeError(
            f"policy must be one policy, got {policy!r}. To simulate several, use bl.compare."
        )
    if not callable(policy):
        raise TypeError(f"policy must be a policy such as bl.UCB1(), or a function, got {policy!r}")
    names = set(inspect.signature(policy).parameters)
    if names & {"size", "batch"}:
        return BatchPolicy(policy)
    if names & {"mean", "n", "total"} and not names & {"pulls", "totals", "means"}:
        return IndexPolicy(policy)
    return PullPolicy(policy)
