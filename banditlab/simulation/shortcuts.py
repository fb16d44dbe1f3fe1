"""Choose the loop that plays a policy. A shortcut may change the time, never the meaning.

So a shortcut is registered for an exact class. Anything else, a subclass too, takes the plain loop.
"""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from ..bandits import Bandit, BernoulliBandit, EmpiricalBandit, GaussianBandit
from ..policies import (
    KLUCB,
    UCB1,
    Batched,
    BatchPolicy,
    EpsilonGreedy,
    FollowTheLeader,
    IndexPolicy,
    Policy,
    PullPolicy,
    State,
    SuccessiveElimination,
    Thompson,
)
from ..policies.formulas import one_by_one
from ..policies.from_function import FunctionPolicy
from ..policies.index import formula_arguments
from . import costs, run_by_run
from .block import Block
from .loop import Play, play_batches
lazy from . import compiled


class Loop(NamedTuple):
    """A way to play a block of runs. One with `costs.PYTHON` calls a learner's own code."""

    play: Callable[[Play], Block]
    limits: costs.Limits
    most_runs: int | None = None  # in one block


def exact_class(thing: object) -> type | None:
    """Return an object's class, or None if one of its methods was replaced on the object."""
    replaced = any(callable(getattr(type(thing), name, None)) for name in vars(thing))
    return None if replaced else type(thing)


def best_loop(policy: Policy, bandit: Bandit, state: State) -> Loop:
    """Return the quickest loop that can play this policy on this bandit."""
    shortcut = SHORTCUTS.get(exact_class(policy))
    if policy.sequential and policy.grid is not None:
        shortcut = None
    return (shortcut and shortcut(policy, bandit, state)) or _plain(policy, state)


def _plain(policy: Policy, state: State) -> Loop:
    policy = _with_compiled_formula(policy, state)
    rule = policy.policy if isinstance(policy, Batched) else policy
    if isinstance(rule, FunctionPolicy) or getattr(rule, "evaluator", None) is one_by_one:
        return Loop(partial(play_batches, policy), costs.PYTHON, most_runs=1)
    return Loop(partial(play_batches, policy), costs.NUMPY)


def _with_compiled_formula(policy: Policy, state: State) -> Policy:
    """Return a copy whose formula, if it has one that compiles, is applied as machine code."""
    if isinstance(policy, Batched):
        rule = _with_compiled_formula(policy.policy, state)
        policy = copy(policy)
        policy.policy = rule
    elif (
        isinstance(policy, IndexPolicy)
        and policy.evaluator is one_by_one
        and compiled.translate(policy.formula(state), formula_arguments(policy, state))
    ):
        policy = copy(policy)
        policy.evaluator = compiled.evaluate
    return policy


def _has_kernel(bandit: Bandit) -> bool:
    return exact_class(bandit) in (GaussianBandit, BernoulliBandit, EmpiricalBandit)


def _index(policy: IndexPolicy, bandit: Bandit, state: State) -> Loop | None:
    program = compiled.translate(policy.formula(state), formula_arguments(policy, state))
    if program is None:
        plain = type(policy) is IndexPolicy
        return Loop(partial(run_by_run.play_formula, policy), costs.PYTHON) if plain else None
    if _has_kernel(bandit):
        return Loop(partial(compiled.play_index, policy, program), costs.COMPILED)
    return None


def _rounds(policy: SuccessiveElimination, bandit: Bandit, state: State) -> Loop | None:
    if _has_kernel(bandit):
        return Loop(partial(compiled.play_rounds, policy), costs.COMPILED)
    return None


def _python(
    loop: Callable[[Any, Play], Block], policy: Policy, bandit: Bandit, state: State
) -> Loop:
    return Loop(partial(loop, policy), costs.PYTHON)


SHORTCUTS: dict[type | None, Callable[[Any, Bandit, State], Loop | None]] = {
    **dict.fromkeys([IndexPolicy, FollowTheLeader, EpsilonGreedy, UCB1, KLUCB, Thompson], _index),
    SuccessiveElimination: _rounds,
    PullPolicy: partial(_python, run_by_run.play_pull_function),
    BatchPolicy: partial(_python, run_by_run.play_batch_function),
}
