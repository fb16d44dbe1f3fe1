"""Quicker loops for sequential play. Each gives the same law as the batch loop, far sooner."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Ints
from ..bandits import Bandit, BernoulliBandit, GaussianBandit
from ..policies import IndexPolicy, Policy, PullPolicy, State, SuccessiveElimination
from .loop import Block, Report, play_batch, play_batches, record

SLICE = 2**22  # arms scored between two returns to Python, where an interrupt can be heard


Loop = Callable[[Any, Bandit, State, Ints, Generator, Report], Block]


def best_loop(policy: Policy, bandit: Bandit, state: State) -> Loop:
    """Return the quickest loop that can play this policy on this bandit."""
    if type(policy) is PullPolicy:
        return play_function
    if type(bandit) in (GaussianBandit, BernoulliBandit):
        if type(policy) is SuccessiveElimination:
            return play_rounds
        if isinstance(policy, IndexPolicy) and _only_an_index(policy) and policy.compiles(state):
            return play_index
    return play_batches


def _only_an_index(policy: IndexPolicy) -> bool:
    """Return whether a subclass leaves alone the methods that the compiled loop stands in for."""
    methods = ("allocate", "batch_size", "split", "scores", "survivors", "observe")
    inherited = all(getattr(type(policy), name) is getattr(IndexPolicy, name) for name in methods)
    return inherited and policy.grid is None


def play_index(
    policy: IndexPolicy,
    bandit: Bandit,
    state: State,
    checkpoints: Ints,
    rng: Generator,
    report: Report,
) -> Block:
    """Play every run of an index policy to the horizon."""
    from ..policies.interrupts import call_safely
    from .kernels import pull_highest
    from .noise import fork

    runs, arms = state.pulls.shape
    score, constants = policy.scorer(state)
    rule = (score, constants, policy.epsilon)
    rewards = (bandit.means.copy(), bandit.gaps.copy(), bandit.sd, bandit.binary)
    mean, n, total, index = np.zeros((4, runs * arms))
    seen = (mean, n, total, index)
    curves = np.zeros((runs, len(checkpoints)), order="F")
    streams = (rng, fork(rng))
    step = max(1, SLICE // (runs * arms))
    for start in range(0, state.horizon, step):
        stop = min(start + step, state.horizon)
        span = (start, stop, checkpoints, curves.T)
        t = call_safely(pull_highest, *rule, *rewards, *seen, *span, *streams)
        if t < stop:
            i = int(np.isnan(index).argmax())
            raise policy.nan_error(i // runs, mean[i], n[i], t)
        report(stop / state.horizon)
    pulls, totals = n.reshape(arms, runs).T.astype(np.int64), total.reshape(arms, runs).T
    curves[:, -1] = bandit.regret(pulls)
    return Block(pulls, totals, state.active, np.full(runs, state.horizon), curves)


def play_rounds(
    policy: SuccessiveElimination,
    bandit: Bandit,
    state: State,
    checkpoints: Ints,
    rng: Generator,
    report: Report,
) -> Block:
    """Play every run of successive elimination to the horizon."""
    from ..policies.interrupts import call_safely
    from .kernels import pull_in_rounds

    width = policy.threshold(replace(state, pulls=state.pulls + 1))[0]
    pulls, totals, active = state.pulls.copy(), state.totals.copy(), state.active.copy()
    rewards = (bandit.means.copy(), bandit.sd, bandit.binary)
    rounds = max(1, SLICE // pulls.size)
    seen = (pulls, totals, active)
    while not call_safely(pull_in_rounds, width, *rewards, *seen, state.horizon, rounds, rng):
        report(pulls.sum(axis=-1).max() / state.horizon)
    last = replace(state, pulls=pulls, totals=totals, active=active)
    end = play_batch(policy, bandit, last, rng)

    # Active arms rise together, so the final counts tell the whole course of a run.
    curves = np.zeros((len(pulls), len(checkpoints)), order="F")
    for level in np.sort(end.pulls).T:
        before, state = state, replace(state, pulls=np.minimum(end.pulls, level[:, None]))
        record(curves, checkpoints, bandit, before, state)
    return Block(end.pulls, end.totals, end.active, pulls.max(axis=-1) + 1, curves)


def play_function(
    policy: PullPolicy,
    bandit: Bandit,
    state: State,
    checkpoints: Ints,
    rng: Generator,
    report: Report,
) -> Block:
    """Play a learner's function to the horizon in plain Python, one run after another."""
    runs, horizon = len(state.pulls), state.horizon
    curves = np.zeros((runs, len(checkpoints)))
    column = {t: i for i, t in enumerate(checkpoints.tolist())}
    one_each = np.ones((min(horizon, 1024), bandit.arms), dtype=np.int64)
    for run in range(runs):
        pulls, totals, means = state.pulls[run], state.totals[run], state.means[run]
        for start in range(0, horizon, len(one_each)):
            rewards = bandit.draw(one_each[: horizon - start], rng).tolist()
            for t, on_offer in enumerate(rewards, start):
                arm = policy.choose(state, run, t, rng)
                pulls[arm] += 1
                totals[arm] += on_offer[arm]
                means[arm] = totals.item(arm) / pulls.item(arm)
                if t + 1 in column:
                    curves[run, column[t + 1]] = bandit.regret(pulls)
            report((run + start / horizon) / runs)
    return Block(state.pulls, state.totals, state.active, np.full(runs, horizon), curves)
