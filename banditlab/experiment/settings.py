"""An experiment's settings: everything that is fixed before its first subject."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..grids import Grid
from ..policies import (
    KLUCB,
    UCB1,
    Batched,
    ExploreThenCommit,
    FollowTheLeader,
    IndexPolicy,
    Policy,
    PolicyLike,
    Random,
    State,
    as_policy,
)
from ..policies.index import formula_arguments
from ..validation import positive, whole_number
from .labels import Label, Labels
from .share_floors import Floor, checked_floors

SEEDS = 2**32  # ten digits, which a spreadsheet keeps


class EvenSplit(Policy):
    """An even split of every batch: the rival in a rehearsal."""

    name = "Even split"

    def __init__(self, grid: Iterable[int]) -> None:
        self.grid: Grid = Grid(grid)


class Unplanned(EvenSplit):
    """The batch ends of a finished experiment, whose splits were decided elsewhere."""


@dataclass(frozen=True, eq=False)
class Settings:
    """The arguments of `Experiment`, checked and with their defaults filled in.

    `binary` is None if the outcomes are left to show it. `control` is an arm's number, and `floors`
    has a share for every arm.
    """

    policy: Policy
    labels: Labels
    budget: int
    binary: bool | None
    sd: float | None
    seed: int
    control: int
    floors: Floats
    pooled: bool

    @classmethod
    def checked(
        cls,
        policy: PolicyLike,
        arms: Iterable[Label],
        budget: int | None = None,
        binary: bool | None = None,
        sd: float | None = None,
        seed: int | None = None,
        control: Label | None = None,
        floor: Floor | None = None,
        pooled: bool | None = None,
    ) -> Self:
        """Check an experiment's arguments against each other."""
        policy, labels = as_policy(policy), Labels(arms)
        budget = getattr(policy, "horizon", None) if budget is None else budget
        if budget is None and policy.grid is None:
            raise TypeError(f"budget is needed, because {policy!r} has no grid to take it from")
        budget = (
            policy.grid[-1] if budget is None and policy.grid else whole_number("budget", budget)
        )
        if policy.grid is not None and policy.grid.horizon != budget:
            raise ValueError(f"budget={budget} must be the end of the policy's {policy.grid}")
        if policy.sequential and not isinstance(policy, ExploreThenCommit | Random):
            raise ValueError(
                f"{policy!r} wants an outcome after every subject. "
                f"Give it batches: bl.Batched({policy!r}, grid)"
            )
        for name, value in (("binary", binary), ("pooled", pooled)):
            if not isinstance(value, bool | np.bool_ | None):
                raise TypeError(f"{name} must be True or False, got {value!r}")
        sd = None if sd is None else positive("sd", sd)
        if sd and policy.sd and not np.isclose(sd, policy.sd, rtol=1e-6, atol=0):
            raise ValueError(f"sd={sd} contradicts the policy's own sd={policy.sd}; give only one")
        state = State.start(1, len(labels), budget, sd or np.nan, bool(binary))
        if binary is None and _needs_binary(policy, state):
            binary, state = True, State.start(1, len(labels), budget, binary=True)
        policy.check(state)
        floors = checked_floors(floor, labels)
        if pooled is None:
            pooled = _one_arm_a_batch(policy, state) and not floors.any()
        return cls(
            policy,
            labels,
            budget,
            None if binary is None else bool(binary),
            sd,
            secrets.randbelow(SEEDS) if seed is None else whole_number("seed", seed, 0, SEEDS - 1),
            0 if control is None else labels.find(control),
            floors,
            bool(pooled),
        )

    @property
    def stated_sd(self) -> float | None:
        """The noise scale that the experiment or its policy was given."""
        return self.policy.sd or self.sd

    def rng(self, batch: int, purpose: str) -> Generator:
        """Return a stream that is the same however often, and whenever, it is asked for."""
        return np.random.default_rng([self.seed, batch, *purpose.encode()])


def rule_of(policy: Policy) -> Policy:
    """Return the policy that decides: the one inside `Batched`, or else this one."""
    return policy.policy if isinstance(policy, Batched) else policy


def _needs_binary(policy: Policy, numeric: State) -> bool:
    """Whether the policy refuses numeric outcomes. Any other objection comes up again later."""
    try:
        policy.check(numeric)
    except ValueError:
        return True
    return False


def _one_arm_a_batch(policy: Policy, state: State) -> bool:
    """Whether a whole batch goes to the highest index, so that arms never meet within one."""
    rule = rule_of(policy)
    if type(rule) is IndexPolicy:
        return "rng" not in formula_arguments(rule, state)
    return isinstance(rule, UCB1 | KLUCB | FollowTheLeader) and not getattr(rule, "epsilon", 0)
