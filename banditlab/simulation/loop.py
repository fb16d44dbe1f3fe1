"""The batch loop: allocate, draw, observe, until the horizon."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..bandits import Bandit
from ..policies import Policy, State
from ..validation import whole_number

Report = Callable[[float], None]  # takes the finished share of a block; raises to stop the work


class Block(NamedTuple):
    """The outcome of some runs, a row for each."""

    pulls: Ints
    totals: Floats
    active: Mask
    batches: Ints
    curves: Floats


def initial_state(policy: Policy, bandit: Bandit, horizon: int | None) -> State:
    """Return one run's state before its first pull, after checking that everything fits."""
    if not isinstance(bandit, Bandit):
        raise TypeError(
            f"bandit must be a bandit such as bl.GaussianBandit([0.6, 0.5]), got {bandit!r}"
        )
    if horizon is None:
        if policy.grid is None:
            raise TypeError(f"horizon is needed, because {policy!r} has no grid to take it from")
        horizon = policy.grid[-1]
    state = State.start(1, bandit.arms, whole_number("horizon", horizon), bandit.sd, bandit.binary)
    policy.check(state)
    return state


def play_batch(policy: Policy, bandit: Bandit, state: State, rng: Generator) -> State:
    """Play one batch of every run, and return the state after it."""
    allocation = np.asfortranarray(policy.allocate(state, rng))
    if allocation.shape != state.pulls.shape or allocation.dtype.kind != "i":
        raise ValueError(
            f"{policy.name} must allocate whole numbers of pulls in the shape (runs, arms) = "
            f"{state.pulls.shape}, got {allocation.dtype} in the shape {allocation.shape}"
        )
    size, left = allocation.sum(axis=-1), state.remaining
    wrong = (size > left) | (size < np.minimum(left, 1)) | (allocation.min(axis=-1) < 0)
    if policy.grid is not None:
        wrong |= state.t + size != policy.grid[state.batch]
    if wrong.any():
        run = wrong.argmax()
        raise ValueError(
            f"{policy.name} allocated {allocation[run].tolist()} in batch {state.batch + 1}, with "
            f"{left[run]} pulls left. No count may be negative, and they must add up to the "
            "batch's size: at least 1, and at most what is left."
        )
    return policy.observe(state, allocation, bandit.draw(allocation, rng), rng)


def play_batches(
    policy: Policy, bandit: Bandit, state: State, checkpoints: Ints, rng: Generator, report: Report
) -> Block:
    """Play every run of `state` to the horizon."""
    runs = len(state.pulls)
    curves = np.zeros((runs, len(checkpoints)), order="F")
    batches = np.zeros(runs, dtype=np.int64)
    while state.remaining.any():
        batches += state.remaining > 0
        before, state = state, play_batch(policy, bandit, state, rng)
        record(curves, checkpoints, bandit, before, state)
        report(state.t[0] / state.horizon)
    return Block(state.pulls, state.totals, state.active, batches, curves)


def record(curves: Floats, checkpoints: Ints, bandit: Bandit, before: State, after: State) -> None:
    """Fill in the regret at the checkpoints inside a batch, whose pulls are evenly interleaved."""
    first, last = np.searchsorted(checkpoints, [before.t.min(), after.t.max()], side="right")
    if first == last:
        return
    regret = bandit.regret(after.pulls)
    if checkpoints[first] == after.t.min() == after.t.max():  # the usual case, on a fixed grid
        curves[:, first] = regret
        return
    slope = (regret - bandit.regret(before.pulls)) / np.maximum(after.t - before.t, 1)
    times = checkpoints[first:last, None]
    inside = (before.t < times) & (times <= after.t)
    np.copyto(curves.T[first:last], regret - slope * (after.t - times), where=inside)
