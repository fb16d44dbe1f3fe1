"""The compiled inner loops of sequential play. Numba keeps their machine code on disk."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import register_jitable
from numpy.random import Generator
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Mask
from .scorers import GENERATOR, SCORER, VECTOR, Scorer

# Each arm's means and gaps in all the runs; Gaussian arms' sds; samples, and each arm's start.
type Rewards = tuple[Floats, Floats, Floats, Floats, Ints]
COUNTS, TABLE = types.int64[::1], types.float64[:, ::1]
REWARDS = types.Tuple([VECTOR, VECTOR, VECTOR, VECTOR, COUNTS])

# Flags on a run's leading arm: none; another arm equals it; some index is NaN.
CLEAR, TIED, BROKEN = np.uint64(0), np.uint64(2**61), np.uint64(2**62)


@register_jitable(forceinline=True, _nrt=False)  # counting references costs ten times the draw
def _reward(rewards: Rewards, arm: Any, place: Any, rng: Generator) -> float:
    """Draw one reward of an arm, whose mean in this run is at `place`."""
    means, _, sds, samples, starts = rewards
    if len(sds):
        return means[place] + sds[arm] * rng.standard_normal()
    if len(samples):
        return samples[starts[arm] + int(rng.random() * (starts[int(arm) + 1] - starts[arm]))]
    return np.float64(rng.random() < means[place])


@njit(cache=True, nogil=True)
def _choose(index: Floats, best: Floats, chosen: NDArray[np.uint64], rng: Generator) -> bool:
    """Fill `chosen` with each run's highest arm, ties at random. Return False on a NaN."""
    runs = np.uint64(len(chosen))  # unsigned positions spare Numba its test for negative ones
    arms = np.uint64(len(index)) // runs
    for run in range(runs):
        best[run], chosen[run] = index[run], BROKEN if np.isnan(index[run]) else CLEAR
    for arm in range(np.uint64(1), arms):
        for run in range(runs):
            value, top, leader = index[arm * runs + run], best[run], chosen[run]
            flag = (TIED if value == top else CLEAR) | (BROKEN if np.isnan(value) else CLEAR)
            chosen[run] = (arm | leader & BROKEN) if value > top else leader | flag
            best[run] = value if value > top else top
    flags = CLEAR
    for run in range(runs):
        flags |= chosen[run]
    if flags & BROKEN:
        return False
    for run in range(runs if flags & TIED else CLEAR):
        if chosen[run] & TIED:  # the k-th arm found at the top takes over with chance 1/k
            found = 0
            for arm in range(arms):
                if index[arm * runs + run] == best[run]:
                    found += 1
                    if found == 1 or rng.random() * found < 1:
                        chosen[run] = arm
    return True


@njit(
    types.int64(
        *(types.FunctionType(SCORER), VECTOR, types.float64, types.int64),
        *(REWARDS, COUNTS, TABLE, VECTOR, GENERATOR),
        *(TABLE, types.int64, types.int64, types.boolean),
    ),
    cache=True,
    nogil=True,
    error_model="numpy",
)
def pull_highest(
    score: Scorer,
    constants: Floats,
    epsilon: float,
    first_pulls: int,
    rewards: Rewards,
    checkpoints: Ints,
    curves: Floats,
    best_pulls: Floats,
    rng: Generator,
    seen: Floats,
    start: int,
    stop: int,
    scored: bool,
) -> int:
    """Advance many runs of an index policy in lockstep, from `start` pulls to `stop`.

    Each row of `seen` holds all runs of one arm after another. One call then scores them all,
    unless they are `scored` already, and the processor compares several runs at a time. Return the
    pulls made, which fall short of `stop` if an index is NaN.
    """
    mean, n, total, index, gaps = seen[0], seen[1], seen[2], seen[3], rewards[1]
    runs = np.uint64(curves.shape[1])
    arms = np.uint64(len(n)) // runs
    best, chosen = np.empty(runs), np.empty(runs, dtype=np.uint64)
    checkpoint = np.searchsorted(checkpoints, start + 1)
    for t in range(start, stop):
        if t < first_pulls:  # every arm is pulled once, in random order
            for i in range(runs * arms):
                index[i] = -n[i]
        elif not scored:
            score(mean, n, total, float(t), constants, rng, index)
        if not _choose(index, best, chosen, rng):
            return t
        if epsilon > 0 and t >= first_pulls:
            for run in range(runs):
                if rng.random() < epsilon:
                    chosen[run] = rng.random() * arms

        for run in range(runs):
            at = chosen[run] * runs + run
            count, paid = n[at] + 1, total[at] + _reward(rewards, chosen[run], at, rng)
            n[at], total[at], mean[at] = count, paid, paid / count

        if t + 1 == checkpoints[checkpoint]:
            curves[checkpoint], hits = 0.0, 0.0
            for arm in range(arms):
                for run in range(runs):
                    pulls, gap = n[arm * runs + run], gaps[arm * runs + run]
                    curves[checkpoint, run] += pulls * gap
                    hits += pulls * (gap == 0)
            best_pulls[checkpoint] = hits
            checkpoint += 1
    return stop


@njit(cache=True, nogil=True, error_model="numpy")
def pull_in_rounds(
    width: float,
    rewards: Rewards,
    pulls: Ints,
    totals: Floats,
    active: Mask,
    horizon: int,
    rounds: int,
    rng: Generator,
) -> bool:
    """Advance each run of successive elimination, with threshold `width` / √τ, by some rounds.

    A run halts when one arm is left or at most one more round fits. Return whether all have halted.
    """
    halted = True
    for run in range(len(pulls)):
        alive = np.flatnonzero(active[run])
        left, tau = horizon - pulls[run].sum(), pulls[run].max()
        sums = totals[run]
        for _ in range(rounds):
            if len(alive) == 1 or left <= len(alive):
                break
            best, worst = -np.inf, np.inf
            for arm in alive:
                pulls[run, arm] += 1
                sums[arm] += _reward(rewards, arm, arm * len(pulls) + run, rng)
                best, worst = max(best, sums[arm]), min(worst, sums[arm])
            left, tau = left - len(alive), tau + 1
            cut = width * np.sqrt(tau)  # the threshold on means, times τ
            if best - worst >= cut:
                for arm in alive:
                    active[run, arm] = best - sums[arm] < cut
                alive = np.flatnonzero(active[run])
        else:
            halted = False
    return halted
