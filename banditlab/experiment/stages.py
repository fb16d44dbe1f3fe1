"""Stages: a real experiment between two batches, as the facts that a log keeps of it."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Ints, Mask
from .batch_decisions import Briefing, after_drops, brief, is_over, next_plan, no_noise_scale
from .evidence import Evidence
from .rounding import rounded
from .settings import Settings
from .tally import Tally


@dataclass(frozen=True, eq=False)
class Stage:
    """What was known, dropped and planned after a batch.

    Attributes
    ----------
    plan : array of int
        The next batch.
    promised : array of bool
        The arms that an earlier plan gave subjects to.
    arrivals : dict
        The tallies that arrived in this stage, by batch: the latest batch, and late outcomes.
    batches : tuple of Tally
        Each batch as it now stands.
    date : str or None
        The latest batch's date in ISO form, if it has one.
    position : int
        How many of the grid's batches are done. A batch that overshot one or more later batch ends
        takes their place.
    dropped : dict
        Why each dropped arm was dropped.
    memory : dict
        The notes that a function of the user's own keeps.
    """

    settings: Settings
    plan: Ints
    promised: Mask
    arrivals: Mapping[int, Tally] = field(default_factory=dict)
    batches: tuple[Tally, ...] = ()
    date: str | None = None
    position: int = 0
    dropped: Mapping[int, str] = field(default_factory=dict)
    memory: dict[int, dict[Any, Any]] = field(default_factory=dict)

    @classmethod
    def start(cls, settings: Settings) -> Stage:
        """Return the stage before any data or plan."""
        nobody = np.zeros(len(settings.labels), dtype=np.int64)
        return cls(settings, nobody, nobody > 0)

    def with_batch(self, arrivals: Mapping[int, Tally], date: str | None = None) -> Stage:
        """Return the facts after one more batch. `arrivals` holds it, and any revised batches."""
        merged = dict(enumerate(self.batches, 1)) | dict(arrivals)
        batches = tuple(merged[m] for m in range(1, len(self.batches) + 2))
        spent = self.spent + batches[-1].subjects.sum()
        passed = np.searchsorted(self.settings.policy.grid or (), spent, side="right")
        return replace(
            self,
            promised=self.promised | (self.plan > 0),
            arrivals=arrivals,
            batches=batches,
            date=date,
            position=max(self.position + 1, int(passed)),
        )

    def decided(self, before: Stage | None = None) -> Stage:
        """Return this stage with the policy's drops since `before`, and its next batch."""
        settings, number, blind = self.settings, len(self.batches), np.array([self.blind])
        state, dropped = replace(self.state, memory=deepcopy(self.memory)), dict(self.dropped)
        if before is not None:
            state = after_drops(
                settings, before.state, state, blind, settings.rng(number, "observe")
            )
            for arm in np.flatnonzero(self.active & ~state.active[0]).tolist():
                dropped[arm] = self._why(arm, state)
        plan = next_plan(settings, state, blind, settings.rng(number, "allocate"))[0]
        return replace(self, dropped=dropped, plan=plan, memory=state.memory)

    def split(self, size: int) -> Ints:
        """Return the next batch at another size than planned."""
        state = replace(self.state, memory=deepcopy(self.memory))
        rng = self.settings.rng(len(self.batches), "allocate")
        return next_plan(self.settings, state, np.array([self.blind]), rng, np.array([size]))[0]

    @cached_property
    def cells(self) -> Tally:
        """The batches as one tally, with a row for each."""
        return Tally.stack(self.batches or [Tally.empty(len(self.plan))])

    @cached_property
    def known(self) -> Tally:
        """The batches pooled."""
        return Tally.pool(self.batches or [Tally.empty(len(self.plan))])

    @cached_property
    def evidence(self) -> Evidence:
        """What the batches say about the arms."""
        return Evidence.of(self.cells.observed[None], self.cells.total[None])

    @cached_property
    def binary(self) -> bool:
        """Whether the outcomes are 0 or 1: as stated, or else as they have been so far."""
        if self.settings.binary is None:
            return bool(self.cells.observed.any()) and self.cells.binary
        return self.settings.binary

    @cached_property
    def state(self) -> Briefing:
        """What the policy sees."""
        noise, pending = self.cells.noise(), int(self.cells.pending.sum())
        state = brief(
            self.settings,
            self.evidence,
            self.active[None],
            self.position,
            self.binary,
            noise,
            pending,
        )
        return replace(state, memory=self.memory)

    @property
    def active(self) -> Mask:
        """The arms that have not been dropped."""
        return ~np.isin(np.arange(len(self.plan)), list(self.dropped))

    @property
    def spent(self) -> int:
        """The number of subjects so far, pending or not."""
        return int(self.cells.subjects.sum())

    @property
    def over(self) -> bool:
        """Whether the budget is spent or the grid has run out."""
        return bool(is_over(self.settings, self.state)[0])

    @property
    def awaited(self) -> Mask:
        """The arms in play that were given or promised subjects, and have no outcome to show."""
        expected = self.promised | self.cells.subjects.any(axis=0)
        return expected & self.active & ~self.cells.observed.any(axis=0)

    @property
    def blind(self) -> bool:
        """Whether the policy lacks an arm's outcomes or the noise scale, and so may not decide."""
        return bool(self.awaited.any() or no_noise_scale(self.settings, self.state)[0])

    def _why(self, arm: int, after: Briefing) -> str:
        """Explain a drop, from the state just before it."""
        means, leader = self.state.means[0], int(after.active_means[0].argmax())
        behind = rounded(means[leader] - means[arm])
        limit = self.settings.policy.radius(self.state)[0, [arm, leader]].sum()
        name = self.settings.labels.names[leader]
        text = f"dropped after batch {len(self.batches)}: it trailed {name!r} by {behind}"
        if np.isfinite(limit):
            return f"{text}, and the threshold was {rounded(limit)}"
        return f"{text}, and {self.settings.policy.name} did not keep it"
