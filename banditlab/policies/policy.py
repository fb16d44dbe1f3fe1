"""What a policy may know, and what it must decide."""

import inspect
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..grids import Grid
from ..validation import positive
from .splitting import split_evenly


@dataclass(frozen=True, eq=False)
class State:
    """All that a policy knows at the end of a batch, for many runs at once.

    Attributes
    ----------
    pulls, totals, active : array of shape (runs, arms)
        How often each arm was pulled, what it paid in all, and whether it is still in play.
    batch : int
        The number of batches finished.
    horizon : int
        The number of pulls in a whole run.
    sd, binary
        The rewards' noise scale, and whether each is 0 or 1.
    memory : dict
        Notes that a learner's function keeps from one call to the next, by run.
    scorers : dict
        The index formulas compiled for these runs, by policy.

    Examples
    --------
    >>> state = bl.State.start(runs=1, arms=3, horizon=100)
    >>> state.pulls.tolist(), state.remaining.tolist()
    ([[0, 0, 0]], [100])
    """

    pulls: Ints
    totals: Floats
    active: Mask
    batch: int
    horizon: int
    sd: float = 1.0
    binary: bool = False
    memory: dict[int, dict[Any, Any]] = field(default_factory=dict)
    scorers: dict[Policy, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def start(
        cls, runs: int, arms: int, horizon: int, sd: float = 1.0, binary: bool = False
    ) -> Self:
        """Return the state before the first pull."""
        # Column order keeps one arm's runs together, which makes sums and maxima over arms quick.
        pulls = np.zeros((runs, arms), dtype=np.int64, order="F")
        return cls(pulls, pulls.astype(float), pulls == 0, 0, horizon, sd, binary)

    @property
    def arms(self) -> int:
        """K, the number of arms."""
        return self.pulls.shape[-1]

    @cached_property
    def t(self) -> Ints:
        """The number of pulls so far in each run."""
        return self.pulls.sum(axis=-1)

    @property
    def remaining(self) -> Ints:
        """The number of pulls left in each run."""
        return self.horizon - self.t

    @cached_property
    def means(self) -> Floats:
        """Each arm's average reward, or NaN before its first pull."""
        with np.errstate(invalid="ignore"):
            return self.totals / self.pulls

    @cached_property
    def tau(self) -> Ints:
        """τ, the smallest pull count among the active arms of each run."""
        return np.where(self.active, self.pulls, np.iinfo(np.int64).max).min(axis=-1)

    @cached_property
    def active_means(self) -> Floats:
        """The means, with −∞ for each arm that is dropped or was never pulled."""
        return np.where(self.active & (self.pulls > 0), self.means, -np.inf)


class Policy:
    """A rule that splits the next batch among the arms, given a `State`.

    A subclass overrides what it needs of `batch_size`, `split` and `survivors`. A policy keeps no
    state of its own, so one object serves any number of runs.

    Attributes
    ----------
    name : str
        Its label in tables and figures.
    grid : Grid or None
        Its batch ends, if they are given in advance.
    sd : float or None
        The noise scale that it assumes. None means the bandit's.
    sequential : bool
        Whether it is defined pull by pull, so that `Batched` can put it on any grid.

    Examples
    --------
    >>> class EvenSplit(bl.Policy):
    ...     grid = bl.Grid([90])
    >>> bl.simulate(EvenSplit(), bl.GaussianBandit([1, 0, 0]), runs=1).pulls.tolist()
    [[30, 30, 30]]
    """

    name = "Policy"
    grid: Grid | None = None
    sd: float | None = None
    sequential = False

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(self, sd: float | None = None) -> None:
        self.sd = None if sd is None else positive("sd", sd)

    def check(self, state: State) -> None:
        """Raise ValueError if the policy does not fit these arms, rewards or horizon."""
        if self.grid is not None and self.grid.horizon != state.horizon:
            raise ValueError(
                f"grid must end at the horizon, but {self.grid} ends at {self.grid.horizon} "
                f"and horizon={state.horizon}"
            )

    def check_pulls_each(self, state: State, pulls: int) -> None:
        """Raise ValueError unless the horizon leaves room to pull every arm this often."""
        if pulls * state.arms > state.horizon:
            raise ValueError(
                f"horizon={state.horizon} is too short for {self!r}, which starts with "
                f"{pulls * state.arms} pulls: {pulls} on each of {state.arms} arms"
            )

    def fixed_ends(self, state: State) -> Grid | None:
        """Return the batch ends, if they are known before the first pull."""
        return self.grid

    def calls(self, state: State) -> int:
        """Return about how many decisions one run takes: the measure of its cost."""
        ends = self.fixed_ends(state)
        return state.horizon if ends is None else len(ends)

    def calls_on_grid(self, state: State, batches: int) -> int:
        """Return the same measure for when `Batched` puts the policy on a grid."""
        return batches

    def batch_size(self, state: State) -> Ints:
        """Return the size of each run's next batch: up to the next grid point, or one pull."""
        if self.grid is None:
            return np.minimum(state.remaining, 1)
        return self.grid[min(state.batch, len(self.grid) - 1)] - state.t

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        """Share `size` pulls among the arms: equally among the active ones, unless overridden."""
        return split_evenly(size, state.active, state.pulls, rng)

    def allocate(self, state: State, rng: Generator) -> Ints:
        """Return the next batch, as pulls for each run and arm."""
        return self.split(state, self.batch_size(state), rng)

    def survivors(self, state: State, rng: Generator) -> Mask:
        """Return the arms that stay active, now that a batch has been seen."""
        return state.active

    def observe(self, state: State, pulls: Ints, totals: Floats, rng: Generator) -> State:
        """Return the state after a batch of `pulls` that paid `totals`."""
        seen = replace(
            state, pulls=state.pulls + pulls, totals=state.totals + totals, batch=state.batch + 1
        )
        finished = seen.remaining <= 0
        if finished.all():  # nothing is left to decide
            return seen
        active = self.survivors(seen, rng)
        if active is seen.active:
            return seen
        if finished.any():
            active = np.where(finished[:, None], seen.active, active)
        return replace(seen, active=active)

    def radius(self, state: State) -> Floats:
        """Return the half-width of the interval that the policy puts around each mean, or NaN."""
        return np.full(state.pulls.shape, np.nan)

    def noise(self, state: State) -> float:
        """Return σ: the policy's own noise scale if it has one, else the rewards'."""
        return state.sd if self.sd is None else self.sd

    def __repr__(self) -> str:
        given = {name: vars(self).get(name) for name in inspect.signature(type(self)).parameters}
        shown = (f"{name}={value!r}" for name, value in given.items() if value is not None)
        return f"{type(self).__name__}({', '.join(shown)})"
