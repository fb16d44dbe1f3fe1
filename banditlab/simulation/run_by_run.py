"""Loops that call a learner's Python code for one run after another, with little in between."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..bandits import Bandit
from ..policies import BatchPolicy, IndexPolicy, PullPolicy
from ..policies.allocation import check_allocation
from ..policies.index import checked_indices, formula_arguments
from ..policies.signatures import no_global_randomness
from .block import Block
from .loop import Play, draw

type Seen = tuple[Ints, Floats, Floats]  # one run's pulls, totals and means
REWARDS_AT_ONCE = 2**12


def _runs(play: Play, block: Block) -> Iterator[tuple[int, Bandit, Seen]]:
    runs, arms = block.pulls.shape
    start = np.zeros(arms, dtype=np.int64), np.zeros(arms), np.full(arms, np.nan)
    for run in range(runs):
        pulls, totals, means = start[0].copy(), start[1].copy(), start[2].copy()
        yield run, play.bandit.for_runs(run), (pulls, totals, means)
        block.pulls[run], block.totals[run] = pulls, totals


def play_pull_function(policy: PullPolicy, play: Play) -> Block:
    """Play a function that returns an arm."""

    def chooser(run: int, seen: Seen) -> Callable[[int], int]:
        return policy.caller(play.start, run, play.rng, seen)

    return _pull_by_pull(policy.function, chooser, policy.as_arm, play)


def play_formula(policy: IndexPolicy, play: Play) -> Block:
    """Play an index formula that was not compiled."""
    formula, arms = policy.formula(play.start), play.start.arms
    taken = formula_arguments(policy, play.start)
    known = taken | ({"rng": play.rng} if "rng" in taken else {})

    def chooser(run: int, seen: Seen) -> Callable[[int], int]:
        pulls, totals, means = seen
        order, n = play.rng.permutation(arms), np.zeros(arms)
        columns = [c for c in {"mean": means, "n": n, "total": totals}.items() if c[0] in taken]

        def choose(t: int) -> int:
            if t < arms:
                return order[t]
            if "t" in taken:
                known["t"] = np.float64(t)
            n[:], index = pulls, []
            for arm in range(arms):
                for name, column in columns:
                    known[name] = column[arm]
                index.append(formula(**known))
            if not all(isinstance(value, float) and math.isfinite(value) for value in index):
                index = checked_indices(policy, play.start, index, means, n, t, play.rng).tolist()
            return _highest(index, play.rng)

        return choose

    return _pull_by_pull(formula, chooser, lambda arm, arms, t: arm, play)


def _highest(index: list[float], rng: Generator) -> int:
    top = max(index)
    if index.count(top) == 1:
        return index.index(top)
    return int(rng.choice([arm for arm, value in enumerate(index) if value == top]))


def _pull_by_pull(
    function: Callable[..., object],
    chooser: Callable[[int, Seen], Callable[[int], int]],
    as_arm: Callable[[int, int, int], int],
    play: Play,
) -> Block:
    block, horizon, arms = (
        Block.empty(play.start, play.checkpoints),
        play.start.horizon,
        play.start.arms,
    )
    one_each = np.ones((max(1, min(horizon, REWARDS_AT_ONCE // arms)), arms), dtype=np.int64)
    times = play.checkpoints.tolist()
    block.batches[:] = horizon
    for run, bandit, seen in _runs(play, block):
        choose, (pulls, totals, means) = chooser(run, seen), seen
        counts, paid, history, row = [0] * arms, [0.0] * arms, [], len(one_each)
        with no_global_randomness(function):
            for start, stop in pairwise([0, *times]):
                for t in range(start, stop):
                    if row == len(one_each):  # every arm's reward, for each of the next pulls
                        reward, row = draw(bandit, one_each, play.rng).item, 0
                        play.report((run + t / horizon) / len(block.pulls))
                    arm = as_arm(choose(t), arms, t)
                    pulls[arm] = counts[arm] = n = counts[arm] + 1
                    totals[arm] = paid[arm] = total = paid[arm] + reward(row, arm)
                    means[arm] = total / n
                    row += 1
                history.append(pulls.copy())
        block.record_run(bandit, run, times, history)
    return block


def play_batch_function(policy: BatchPolicy, play: Play) -> Block:
    """Play a function that returns a batch."""
    state = play.start
    block, grid = Block.empty(state, play.checkpoints), policy.grid
    with no_global_randomness(policy.function):
        for run, bandit, seen in _runs(play, block):
            call, (pulls, totals, means) = policy.caller(state, run, play.rng, seen), seen
            t, times, history = 0, list[int](), []
            while t < state.horizon:
                batch = len(times)
                size = (grid[batch] if grid else state.horizon) - t
                answer = call(t, size, batch)
                used = check_allocation(
                    policy, answer, state.arms, batch, size if grid else 1, size
                )
                allocation = np.array(answer, dtype=np.int64)
                pulls += allocation
                totals += draw(bandit, allocation, play.rng)
                if "means" in policy.names:
                    np.divide(totals, pulls, out=means, where=pulls > 0)
                times.append(t := t + used)
                history.append(pulls.copy())
            block.batches[run] = len(times)
            block.record_run(bandit, run, times, history)
            if run % 8 == 0:
                play.report(run / len(block.pulls))
    return block
