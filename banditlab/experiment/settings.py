"""Everything about an experiment that is fixed before its first subject."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..policies import Policy, State
from ..policies.from_function import PolicyLike, as_policy
from ..validation import positive, whole_number
from .labels import Label, Labels

SEEDS = 2**32  # ten digits, which a spreadsheet keeps


@dataclass(frozen=True)
class Settings:
    """The arguments of `Experiment`, checked and with their defaults filled in."""

    policy: Policy
    labels: Labels
    budget: int
    binary: bool
    sd: float | None
    seed: int

    def rng(self, batch: int, purpose: str) -> Generator:
        """Return a stream that is the same however often, and whenever, it is asked for."""
        return np.random.default_rng([self.seed, batch, *purpose.encode()])


def settle(
    policy: PolicyLike,
    arms: Iterable[Label],
    budget: int | None,
    binary: bool | None,
    sd: float | None,
    seed: int | None,
) -> Settings:
    """Check an experiment's arguments against each other."""
    policy, labels = as_policy(policy), Labels(arms)
    if budget is None and policy.grid is None:
        raise TypeError(f"budget is needed, because {policy!r} has no grid to take it from")
    budget = policy.grid[-1] if budget is None and policy.grid else whole_number("budget", budget)
    if policy.grid is not None and policy.grid.horizon != budget:
        raise ValueError(f"budget={budget} must be the end of the policy's {policy.grid}")
    state = State.start(1, len(labels), budget)
    if policy.sequential and policy.fixed_ends(state) is None:
        raise ValueError(
            f"{policy!r} wants an outcome after every subject. "
            f"Give it batches: bl.Batched({policy!r}, grid)"
        )
    if binary is None:
        binary = _needs_binary(policy, state)
    if not isinstance(binary, bool | np.bool_):
        raise TypeError(f"binary must be True or False, got {binary!r}")
    sd = policy.sd if sd is None else positive("sd", sd)
    if sd and policy.sd and not np.isclose(sd, policy.sd, rtol=1e-6, atol=0):
        raise ValueError(f"sd={sd} contradicts the policy's own sd={policy.sd}; give only one")
    seed = secrets.randbelow(SEEDS) if seed is None else whole_number("seed", seed, 0, SEEDS - 1)
    return Settings(policy, labels, budget, bool(binary), policy.sd or sd, seed)


def _needs_binary(policy: Policy, numeric: State) -> bool:
    """Whether the policy refuses numeric outcomes. Any other objection comes up again later."""
    try:
        policy.check(numeric)
    except ValueError:
        return True
    return False
