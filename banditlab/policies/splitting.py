"""Fair ways to share a batch among arms. Rows are runs and columns are arms."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from .state import State


def split_evenly(size: Ints, among: Mask, pulls: Ints, rng: Generator) -> Ints:
    """Share `size` pulls equally. Spare ones go to the least-pulled arms, ties at random."""
    share, spare = np.divmod(size, among.sum(axis=-1))
    allocation = share[:, None] * among
    if spare.any():
        queue = np.where(among, pulls, np.inf)
        queue -= queue.min(axis=-1, keepdims=True)  # or a huge count would swallow the tie-break
        queue += rng.random(queue.shape[::-1]).T
        allocation += _ranks(queue) < spare[:, None]
    return allocation


def leaders(scores: Floats) -> Mask:
    """Mark every arm that shares the highest score."""
    return scores == scores.max(axis=-1, keepdims=True)


def pick_one(among: Mask, rng: Generator) -> Mask:
    """Mark one of the marked arms in each run, each with the same chance."""
    if np.count_nonzero(among) == len(among):
        return among
    one = np.ones(len(among), dtype=np.int64)
    return split_evenly(one, among, np.zeros_like(among, dtype=np.int64), rng) > 0


def leader(state: State, rng: Generator) -> Mask:
    """Mark the active arm with the best mean in each run, ties at random."""
    return pick_one(leaders(state.active_means) & state.active, rng)


def untried_first(
    state: State, size: Ints, rng: Generator, otherwise: Callable[[State, Ints, Generator], Ints]
) -> Ints:
    """Share a run's batch among its untried arms. Runs that have none are left to `otherwise`."""
    untried = state.pulls == 0
    starting = untried.any(axis=-1)
    if not starting.any():
        return otherwise(state, size, rng)
    first = split_evenly(size * starting, untried | ~starting[:, None], state.pulls, rng)
    return first if starting.all() else first + otherwise(state, size * ~starting, rng)


def split_at_random(size: Ints, arms: int, rng: Generator) -> Ints:
    """Send each of `size` pulls to an arm drawn uniformly."""
    return rng.multinomial(size, np.full(arms, 1 / arms))


def _ranks(values: Floats) -> Ints:
    """Return each value's place in its row, from 0 for the smallest."""
    runs, arms = values.shape
    if arms > 12 or runs < 200:
        return values.argsort(axis=-1).argsort(axis=-1)
    # For many short rows, comparing whole columns is ten times quicker than sorting each row.
    ranks = np.zeros_like(values, dtype=np.int8)
    for i, j in combinations(range(arms), 2):
        ahead = values[:, i] <= values[:, j]
        ranks[:, j] += ahead
        ranks[:, i] += ~ahead
    return ranks  # type: ignore[return-value]
