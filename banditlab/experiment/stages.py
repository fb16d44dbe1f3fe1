"""A policy on real data: what it knows and plans after each batch.

A stage depends only on the settings and on the tallies known at the time. Playing the same tallies
again therefore gives the same stages, which is how a log rebuilds an experiment.
"""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Ints, Mask
from ..policies import Policy, State
from .figures import rounded
from .settings import Settings
from .tally import Tally


@dataclass(frozen=True, eq=False)
class _Spending(State):
    """A state whose clock also counts pending subjects, since they too use up the budget."""

    pending: int = 0

    @cached_property
    def t(self) -> Ints:
        return self.pulls.sum(axis=-1) + self.pending


@dataclass(frozen=True, eq=False)
class Stage:
    """The experiment between two batches.

    Attributes
    ----------
    news : dict
        The tallies that arrived in this stage, by batch: the latest batch, and late outcomes.
    batches, known : tuple of Tally, Tally
        Each batch as it now stands, and all of them pooled.
    state : State
        What the policy sees. Its pulls are the known outcomes, and its sd is NaN while unknown.
    contenders : array of bool
        The arms that were in play before this stage's drops, which late outcomes can yet undo.
    awaited : array of bool
        The arms in play that were given or promised subjects, and have no outcome to show.
    dropped : dict
        Why each dropped arm was dropped.
    plan : array of int
        The next batch.
    """

    settings: Settings
    news: dict[int, Tally]
    batches: tuple[Tally, ...]
    known: Tally
    state: State
    contenders: Mask
    awaited: Mask
    dropped: dict[int, str]
    plan: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))

    @classmethod
    def first(cls, settings: Settings) -> Stage:
        """Return the stage before any data."""
        arms = len(settings.labels)
        state = State.start(1, arms, settings.budget, settings.sd or np.nan, settings.binary)
        settings.policy.check(state)
        every = state.active[0]
        return cls(settings, {}, (), Tally.empty(arms), state, every, ~every, {})._planned()

    @property
    def spent(self) -> int:
        """The number of subjects so far, pending or not."""
        return int(self.known.subjects.sum())

    @property
    def over(self) -> bool:
        """Whether the budget is spent or the grid has run out."""
        grid = self.settings.policy.grid
        return self.spent >= self.settings.budget or bool(grid and self.state.batch >= len(grid))

    @property
    def blind(self) -> bool:
        """Whether the policy lacks an arm's outcomes or the noise scale, and so may not decide."""
        return bool(self.batches) and bool(self.awaited.any() or np.isnan(self.state.sd))

    def then(self, news: dict[int, Tally]) -> Stage:
        """Return the stage after one more batch. ``news`` holds it, and any revised batches."""
        settings, policy, number = self.settings, self.settings.policy, len(self.batches) + 1
        merged = dict(enumerate(self.batches, 1)) | news
        batches = tuple(merged[m] for m in range(1, number + 1))
        known = Tally.pool(batches)
        # A batch that overshot one or more later batch ends takes their place on the grid.
        passed = np.searchsorted(policy.grid or (), known.subjects.sum(), side="right")
        before = replace(
            self.state,
            batch=max(self.state.batch, int(passed) - 1),
            sd=settings.sd or known.noise(settings.binary) or np.nan,
            memory=deepcopy(self.state.memory),
        )
        pulls, totals = known.observed[None], known.total[None]
        seen = replace(before, pulls=pulls, totals=totals, batch=before.batch + 1)
        expected = self.awaited | (self.plan > 0) | (known.subjects > 0)
        awaited = expected & seen.active[0] & (known.observed == 0)
        stage = Stage(settings, news, batches, known, seen, seen.active[0], awaited, self.dropped)
        if stage.blind or stage.over:
            return stage._planned()

        rng = settings.rng(number, "observe")
        after = policy.observe(before, pulls - before.pulls, totals - before.totals, rng)
        gone = np.flatnonzero(seen.active & ~after.active).tolist()
        dropped = self.dropped | {arm: stage._why(arm, after) for arm in gone}
        # Adding a batch's totals back can round, and a rounding error would break a tie.
        return replace(stage, state=replace(after, totals=totals), dropped=dropped)._planned()

    def split(self, size: int) -> Ints:
        """Return the next batch at another size than planned."""
        state = replace(self._clock(), memory=deepcopy(self.state.memory))
        rng = self.settings.rng(len(self.batches), "allocate")
        policy = Policy() if self.blind else self.settings.policy  # the base policy splits evenly
        return policy.split(state, np.array([size]), rng)[0]

    def _planned(self) -> Stage:
        policy, left = self.settings.policy, self.settings.budget - self.spent
        if left <= 0:
            return replace(self, plan=np.zeros(self.state.arms, dtype=np.int64))
        state, rng = self._clock(), self.settings.rng(len(self.batches), "allocate")
        if self.blind and policy.grid is not None:
            plan = self.split(int(policy.batch_size(state)[0]))
        elif self.blind:  # an adaptive grid has nothing to adapt to, so double the subjects
            size = max(self.spent, state.active.sum())
            plan = self.split(min(int(size), left))
        else:
            plan = np.asarray(policy.allocate(state, rng))[0]
        whole = plan.shape == (state.arms,) and plan.dtype.kind == "i"
        if not (whole and plan.min() >= 0 and 0 < plan.sum() <= left):
            raise ValueError(
                f"{policy.name} allocated {plan.tolist()}, but must give each of {state.arms} arms "
                f"a whole number of subjects, from 1 to {left} in all"
            )
        return replace(self, plan=plan)

    def _clock(self) -> State:
        """Return the state from which the next batch is allocated."""
        state, grid = self.state, self.settings.policy.grid
        batch = state.batch if grid is None else min(state.batch, len(grid) - 1)
        return _Spending(
            *(state.pulls, state.totals, state.active, batch, state.horizon),
            *(state.sd, state.binary, state.memory, state.scorers),
            pending=int(self.known.pending.sum()),
        )

    def _why(self, arm: int, after: State) -> str:
        """Explain a drop, from the state just before it."""
        means, leader = self.state.means[0], int(after.active_means[0].argmax())
        behind = rounded(means[leader] - means[arm])
        limit = self.settings.policy.radius(self.state)[0, [arm, leader]].sum()
        name = self.settings.labels.names[leader]
        text = f"dropped after batch {len(self.batches)}: it trailed {name!r} by {behind}"
        if np.isfinite(limit):
            return f"{text}, and the threshold was {rounded(limit)}"
        return f"{text}, and {self.settings.policy.name} did not keep it"
