"""Run the kernels a slice at a time, so that an interrupt is heard and progress shown."""

from dataclasses import replace

import numpy as np

from ...bandits import Bandit, EmpiricalBandit
from ...policies import EpsilonGreedy, IndexPolicy, SuccessiveElimination
from ...policies.index import checked_indices, indices_of
from ..block import Block
from ..costs import SLOW, warn_slow
from ..loop import Play, play_batch
from .interrupts import call_safely
from .kernels import Rewards, pull_highest, pull_in_rounds
from .scorers import scorer
from .translation import Program

SLICE = 2**22  # arms scored between two returns to Python
MANY_FAULTS = 500  # steps left to Python, after which the rest probably are too


def _rewards(bandit: Bandit, runs: int) -> Rewards:
    means, gaps = (
        np.broadcast_to(x, (runs, bandit.arms)).flatten("F") for x in (bandit.means, bandit.gaps)
    )
    samples = bandit.samples if isinstance(bandit, EmpiricalBandit) else []
    starts = np.cumsum([0, *map(len, samples)], dtype=np.int64)
    return means, gaps, getattr(bandit, "sds", np.empty(0)), np.concatenate([[], *samples]), starts


def play_index(policy: IndexPolicy, program: Program, play: Play) -> Block:
    """Play every run of an index policy to the horizon."""
    state, rng, block = play.start, play.rng, Block.empty(play.start, play.checkpoints)
    (runs, arms), horizon = state.pulls.shape, state.horizon
    epsilon, initial = (
        (policy.epsilon, policy.initial) if type(policy) is EpsilonGreedy else (0.0, None)
    )
    score = scorer(program.source, keep=type(policy) is not IndexPolicy)
    rule = (score, np.array(program.constants), epsilon, arms if initial is None else 0)
    world = (_rewards(play.bandit, runs), play.checkpoints, block.curves.T, block.best_pulls, rng)
    seen = np.zeros((4, arms * runs))
    mean, n, total, index = seen
    mean[:] = initial or 0.0

    def advance(start: int, stop: int, scored: bool = False) -> int:
        return call_safely(pull_highest, *rule, *world, seen, start, stop, scored)

    t = in_python = 0
    while t < horizon:
        stop = min(t + max(1, SLICE // len(n)), horizon)
        before, stream = seen.copy(), rng.bit_generator.state
        reached = advance(t, stop)
        if reached < stop:  # a fault: go back to just before it, and let Python score that step
            seen[:], rng.bit_generator.state = before, stream
            advance(t, reached)
            index[:] = indices_of(policy, state, mean, n, total, reached, rng)
            reached = advance(reached, reached + 1, scored=True)
            in_python += 1
            if in_python == MANY_FAULTS and (horizon - reached) * len(n) > SLOW / 10:
                warn_slow(policy, "Its formula keeps overflowing, or dividing by zero.")
        checked_indices(policy, state, index, mean, n, reached, rng)
        play.report((t := reached) / horizon)
    block.batches[:] = horizon
    pulls, totals = n.reshape(arms, runs).T.astype(np.int64), total.reshape(arms, runs).T
    return block.ending_in(replace(state, pulls=pulls, totals=totals))


def play_rounds(policy: SuccessiveElimination, play: Play) -> Block:
    """Play every run of successive elimination to the horizon."""
    state, block = play.start, Block.empty(play.start, play.checkpoints)
    width = policy.threshold(replace(state, pulls=state.pulls + 1))[0]
    seen = pulls, totals, active = state.pulls.copy(), state.totals.copy(), state.active.copy()
    rewards, rounds = _rewards(play.bandit, len(pulls)), max(1, SLICE // pulls.size)
    while not call_safely(pull_in_rounds, width, rewards, *seen, state.horizon, rounds, play.rng):
        play.report(pulls.sum(axis=-1).max() / state.horizon)
    last = replace(state, pulls=pulls, totals=totals, active=active)
    end = play_batch(policy, play.bandit, last, play.rng)

    # Active arms rise together, so the final counts tell the whole course of a run.
    for level in np.sort(end.pulls).T:
        before, state = state, replace(state, pulls=np.minimum(end.pulls, level[:, None]))
        block.record_batch(play.bandit, before, state)
    block.batches[:] = pulls.max(axis=-1) + 1
    return block.ending_in(end)
