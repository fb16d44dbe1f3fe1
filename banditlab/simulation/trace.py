"""One run, a batch at a time, with everything that happened."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
lazy import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..bandits import Bandit, check_one_instance
from ..policies import PolicyLike, as_policy
from .costs import decisions
from .jobs import resolve_seed
from .loop import initial_state, play_batch

MAX_STEPS = 10**6


@dataclass(frozen=True, eq=False)
class Step:
    """One batch of one run. Each array has an entry for each arm.

    Attributes
    ----------
    batch, start, end : int
        Its number, from 1, and the pulls made before it and by its end.
    allocation, rewards
        The batch's own pulls and total rewards.
    pulls, means
        The counts and averages of the whole run so far. A mean is NaN before the first pull.
    radius
        The half-width of the policy's interval around each mean, or NaN if it has none.
    active, dropped
        The arms still in play, and those that this batch put out.
    regret : float
        The pseudo-regret so far.

    Examples
    --------
    >>> step = bl.Run(bl.BaSE([100, 1_000]), bl.BernoulliBandit([1, 0])).step()
    >>> step.allocation.tolist(), step.dropped.tolist(), step.regret
    ([50, 50], [False, True], 50.0)
    """

    batch: int
    start: int
    end: int
    allocation: Ints
    rewards: Floats
    pulls: Ints
    means: Floats
    radius: Floats
    active: Mask
    dropped: Mask
    regret: float


class Run:
    """One run that advances a batch at a time, and keeps every `Step` in `steps`.

    For a sequential policy, a batch is one pull.

    Examples
    --------
    >>> run = bl.Run(bl.BaSE([100, 1_000]), bl.BernoulliBandit([1, 0]), seed=0)
    >>> [step.allocation.tolist() for step in run.finish().steps]
    [[50, 50], [900, 0]]
    """

    def __init__(
        self,
        policy: PolicyLike,
        bandit: Bandit,
        horizon: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.policy, self.bandit, self.seed = as_policy(policy), bandit, resolve_seed(seed)
        self.state = initial_state(self.policy, bandit, horizon)
        check_one_instance(bandit, "Run")
        self.horizon = self.state.horizon
        self.steps: list[Step] = []
        self._rng = np.random.default_rng(self.seed)
        self._check_length(decisions(self.policy, self.state) if self.policy.grid else 0)

    @property
    def done(self) -> bool:
        """Whether the run has reached its horizon."""
        return not self.state.remaining[0]

    def step(self) -> Step:
        """Play the next batch, and return what happened in it."""
        if self.done:
            raise ValueError(f"this run has used all of its horizon={self.horizon} pulls")
        before, after = self.state, play_batch(self.policy, self.bandit, self.state, self._rng)
        step = Step(
            batch=after.batch,
            start=int(before.t[0]),
            end=int(after.t[0]),
            allocation=(after.pulls - before.pulls)[0],
            rewards=(after.totals - before.totals)[0],
            pulls=after.pulls[0].copy(),
            means=after.means[0].copy(),
            radius=self.policy.radius(replace(after, active=before.active))[0],
            active=after.active[0].copy(),
            dropped=(before.active & ~after.active)[0],
            regret=float(self.bandit.regret(after.pulls)[0]),
        )
        self.state = after
        self.steps.append(step)
        return step

    def finish(self) -> Self:
        """Play all the remaining batches."""
        self._check_length(0 if self.policy.grid else decisions(self.policy, self.state))
        while not self.done:
            self.step()
        return self

    def to_frame(self) -> pd.DataFrame:
        """Return the steps so far as a table, with a row for each batch and arm."""
        arms = self.bandit.arms
        table = {
            name: np.ravel([np.broadcast_to(getattr(step, name), arms) for step in self.steps])
            for name in Step.__dataclass_fields__
        }
        frame = pd.DataFrame(table).rename(columns={"means": "mean", "rewards": "reward"})
        frame.insert(3, "arm", np.tile(np.arange(arms), len(self.steps)))
        return frame

    def _check_length(self, steps: int) -> None:
        if steps > MAX_STEPS:
            raise ValueError(
                f"horizon={self.horizon:,} is too long to trace {self.policy.name} pull by pull: "
                f"the limit is {MAX_STEPS:,}. Use bl.simulate with checkpoints instead."
            )

    def __repr__(self) -> str:
        so_far = f"{len(self.steps):,} batches, {self.state.t[0]:,} of {self.horizon:,} pulls"
        return f"Run({self.policy.name}: {so_far})"
