"""How much work a run takes, so that a job of many hours is refused before it starts."""

import warnings
from pathlib import Path
from typing import NamedTuple

from ..grids import Grid
from ..policies import (
    Batched,
    DoublingThompson,
    ExploreThenCommit,
    GeometricElimination,
    IndexPolicy,
    Policy,
    PullPolicy,
    Random,
    State,
    Thompson,
)
from ..policies.index import formula_arguments


class Limits(NamedTuple):
    """The most decisions in one run, and in one worker's share: an hour's work or so."""

    run: int
    worker: int


COMPILED = Limits(10**10, 10**11)
NUMPY = Limits(10**8, 10**10)
PYTHON = Limits(10**7, 10**9)
SLOW = 5 * 10**6  # calls of a formula in plain Python, which take some seconds


def warn_slow(policy: Policy, why: str) -> None:
    """Say that a formula will be called in plain Python millions of times."""
    message = f"{policy.name} runs in plain Python, which will be slow. {why}"
    warnings.warn(message, skip_file_prefixes=(str(Path(__file__).parents[1]),), stacklevel=2)


def fixed_ends(policy: Policy, state: State) -> Grid | None:
    """Return the batch ends, if they are known before the first pull.

    Examples
    --------
    >>> fixed_ends(bl.Greedy(), bl.State.start(runs=1, arms=3, horizon=100))
    Grid([3, 100])
    """
    if isinstance(policy, ExploreThenCommit):
        return Grid(sorted({policy.n * state.arms, state.horizon}))
    return Grid([state.horizon]) if isinstance(policy, Random) else policy.grid


def decisions(policy: Policy, state: State) -> int:
    """Return about how often one run asks the policy what to do."""
    match policy:
        case Batched(policy=Thompson()):
            return len(policy.grid)
        case Batched(policy=PullPolicy()):
            return state.horizon
        case Batched(policy=IndexPolicy() as inner) if "rng" in formula_arguments(inner, state):
            return state.horizon
        case DoublingThompson():
            return min(state.arms * state.horizon.bit_length(), state.horizon)
        case GeometricElimination():
            return policy.batches
    if ends := fixed_ends(policy, state):
        return len(ends)
    moves = type(policy).batch_size, type(policy).allocate
    if policy.sequential or moves == (Policy.batch_size, Policy.allocate):
        return state.horizon
    return state.horizon.bit_length()  # a guess: it chooses its own batches


def arms_weight(policy: Policy, arms: int) -> int:
    """Return how many ordinary decisions one of these counts as. Quadrature makes it dear."""
    inner = policy.policy if isinstance(policy, Batched) else None
    integrates = isinstance(inner, Thompson) or isinstance(policy, DoublingThompson)
    return 10 * arms if integrates else -(-arms // 100)
