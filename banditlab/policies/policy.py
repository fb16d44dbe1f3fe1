"""What a policy must decide."""

import inspect
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..bandits import Bandit
from ..grids import Grid
from ..validation import positive
from .splitting import split_evenly
from .state import State


class Policy:
    """A rule that splits the next batch among the arms, given a `State`.

    A subclass states its rule in `batch_size`, `split` or `survivors`, for all the runs at once.
    A policy keeps no state of its own, so one object serves any number of runs.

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

    def check_bandit(self, bandit: Bandit) -> None:
        """Raise ValueError if the policy was made for other rewards. It must learn nothing here."""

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


def check_rule(policy: Policy) -> None:
    """Refuse a subclass that states no rule, since it would quietly play an even split."""
    methods = {name for name, _ in inspect.getmembers(policy, inspect.isroutine) if name[0] != "_"}
    own = {
        name
        for name in methods
        if inspect.getattr_static(policy, name) is not vars(Policy).get(name)
    }
    if own & {"batch_size", "split", "allocate", "survivors", "observe"}:
        return
    unheard = sorted(own - vars(Policy).keys())
    if unheard or policy.grid is None:
        found = f" Nothing calls its method {unheard[0]}." if unheard else ""
        raise TypeError(
            f"{policy.name} states no rule.{found} Write split(self, state, size, rng), which "
            "returns each run's pulls of each arm, or survivors(self, state, rng). To choose one "
            "arm at a time, pass a function to bl.PullPolicy instead."
        )


def check_pulls_each(policy: Policy, state: State, pulls: int) -> None:
    """Raise ValueError unless the horizon leaves room to pull every arm this often."""
    if pulls * state.arms > state.horizon:
        raise ValueError(
            f"horizon={state.horizon} is too short for {policy!r}, which starts with "
            f"{pulls * state.arms} pulls: {pulls} on each of {state.arms} arms"
        )
