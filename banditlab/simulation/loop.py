"""The plain loop, which plays any policy: allocate, draw, observe, until the horizon."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..bandits import Bandit
from ..policies import Policy, State, next_batch
from ..validation import positive, whole_number
from .block import Block


@dataclass(frozen=True)
class Play:
    """What a loop needs to play a block of runs.

    `report` takes the finished share of the block, and raises to stop the work.
    """

    bandit: Bandit
    start: State
    checkpoints: Ints
    rng: Generator
    report: Callable[[float], None]


def own_horizon(policy: Policy) -> int | None:
    """Return the horizon that a policy was made for, if there is one."""
    return policy.grid[-1] if policy.grid else getattr(policy, "horizon", None)


def initial_state(policy: Policy, bandit: Bandit, horizon: int | None) -> State:
    """Return one run's state before its first pull, after checking that everything fits."""
    if not isinstance(bandit, Bandit):
        raise TypeError(
            f"bandit must be a bandit such as bl.GaussianBandit([0.6, 0.5]), got {bandit!r}"
        )
    if not hasattr(bandit, "sd"):
        raise TypeError(
            f"{type(bandit).__name__} must state its noise, on which policies rely. Give it an "
            "attribute sd: the largest standard deviation of one reward, or 1 for 0/1 rewards."
        )
    if horizon is None and (horizon := own_horizon(policy)) is None:
        raise TypeError(f"horizon is needed, because {policy!r} has no grid to take it from")
    horizon, sd = whole_number("horizon", horizon), positive("sd", bandit.sd)
    state = State.start(1, bandit.arms, horizon, sd, bandit.binary)
    policy.check(state)
    policy.check_bandit(bandit)
    return state


def draw(bandit: Bandit, pulls: Ints, rng: Generator) -> Floats:
    """Return the rewards of a batch, after checking that the bandit paid a number for each arm."""
    totals = np.asarray(bandit.draw(pulls, rng), dtype=float)
    if totals.shape != pulls.shape or not math.isfinite(totals.sum()):
        raise ValueError(
            f"{type(bandit).__name__}.draw must return finite totals in the shape of its pulls, "
            f"{pulls.shape}, got {np.array2string(totals, threshold=12)}"
        )
    return totals


def play_batch(policy: Policy, bandit: Bandit, state: State, rng: Generator) -> State:
    """Play one batch of every run, and return the state after it."""
    pulls = next_batch(policy, state, rng)
    return policy.observe(state, pulls, draw(bandit, pulls, rng), rng)


def play_batches(policy: Policy, play: Play) -> Block:
    """Play every run to the horizon, all in step."""
    state, block = play.start, Block.empty(play.start, play.checkpoints)
    while state.remaining.any():
        block.batches += state.remaining > 0
        before, state = state, play_batch(policy, play.bandit, state, play.rng)
        block.record_batch(play.bandit, before, state)
        play.report(state.t[0] / state.horizon)
    return block.ending_in(state)
