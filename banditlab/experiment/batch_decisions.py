"""The decisions between two batches: what to drop, and how to split the next one.

They are made for many runs at once, so a rehearsal and a real experiment share them.
"""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints, Mask
from ..policies import State, next_batch
from ..policies.splitting import split_evenly
from .evidence import Evidence
from .settings import Settings
from .share_floors import raised_to


@dataclass(frozen=True, eq=False)
class Briefing(State):
    """The state that an experiment shows its policy.

    Its pulls are the known outcomes, and its totals are freed of drift. Its clock also counts
    pending subjects, since they too use up the budget.
    """

    pending: int = 0
    sd_given: bool = False
    worth: Floats | float = 1.0

    @cached_property
    def t(self) -> Ints:
        return self.pulls.sum(axis=-1) + self.pending

    @cached_property
    def spread(self) -> Floats:
        return np.full(len(self.pulls), self.sd) if self.sd_given else super().spread

    @property
    def informative(self) -> State:
        """The same means, from counts cut down to what they are `worth` for comparing arms."""
        return replace(self, pulls=self.pulls * self.worth, totals=self.totals * self.worth)  # type: ignore[arg-type]


def brief(
    settings: Settings,
    evidence: Evidence,
    active: Mask,
    batch: int,
    binary: bool,
    noise: float,
    pending: int = 0,
) -> Briefing:
    """Return the policy's view of the evidence. `noise` is the estimate for numeric outcomes."""
    pulls, totals = evidence.pulls, evidence.totals
    if not settings.pooled:
        means = np.nan_to_num(evidence.means)
        adjusted = pulls * (means.clip(0, 1) if binary else means)
        totals = np.where(means == evidence.averages, totals, adjusted)
    if np.isnan(noise):
        noise = settings.policy.sd or np.nan
    sd = settings.sd or (1.0 if binary else noise)
    pulls, totals = np.asfortranarray(pulls), np.asfortranarray(totals)
    given, worth = settings.sd is not None, 1.0 if settings.pooled else evidence.worth
    return Briefing(
        pulls, totals, active, batch, settings.budget, sd, binary, {}, pending, given, worth
    )


def no_noise_scale(settings: Settings, state: Briefing) -> Mask:
    """Mark the runs whose outcomes are all the same so far, which leaves nothing to judge by."""
    if settings.stated_sd or state.batch == 0:
        return np.zeros(len(state.pulls), dtype=bool)
    if not state.binary:
        return np.full(len(state.pulls), np.isnan(state.sd))
    wins = state.totals.sum(axis=-1)
    return (wins < 0.5) | (wins > state.pulls.sum(axis=-1) - 0.5)


def after_drops(
    settings: Settings, before: Briefing, seen: Briefing, blind: Mask, rng: Generator
) -> Briefing:
    """Show the policy a batch, and return `seen` without the arms that it drops."""
    seen = replace(seen, memory=deepcopy(before.memory))
    if blind.all() or is_over(settings, seen).all():
        return seen
    earlier = replace(seen, pulls=before.pulls, totals=before.totals, batch=seen.batch - 1)
    pulls, totals = seen.pulls - before.pulls, seen.totals - before.totals
    after = settings.policy.observe(earlier, pulls, totals, rng)
    active = np.where(blind[:, None], seen.active, after.active)
    return replace(seen, active=active, memory=after.memory)


def is_over(settings: Settings, state: Briefing) -> Mask:
    """Mark the runs whose budget is spent, or whose grid has run out."""
    grid = settings.policy.grid
    return (state.remaining <= 0) | (grid is not None and state.batch >= len(grid))


def next_plan(
    settings: Settings, state: Briefing, blind: Mask, rng: Generator, size: Ints | None = None
) -> Ints:
    """Return each run's next batch: the policy's, or an even one if `blind`, within the floors."""
    policy, plan = settings.policy, np.zeros_like(state.pulls)
    if (state.remaining <= 0).all():
        return plan
    if policy.grid is not None:  # a last batch that fell short is offered again
        state = replace(state, batch=min(state.batch, len(policy.grid) - 1))
    if not blind.all():
        plan = next_batch(policy, state, rng, size)
    if policy.grid is None and settings.floors.any():
        # Rounded up, a floor could take the whole of a tiny batch, time after time. So repeat it.
        used = np.maximum(plan.sum(axis=-1), 1)
        wanted = np.ceil(2 * state.arms / used).astype(np.int64)
        plan = plan * np.minimum(wanted, state.remaining // used)[:, None]
    if blind.any():
        if size is None and policy.grid is not None:
            size = policy.batch_size(state)
        elif size is None:  # an adaptive grid has nothing to adapt to, so double the subjects
            size = np.minimum(np.maximum(state.t, state.active.sum(axis=-1)), state.remaining)
        plan = np.where(blind[:, None], split_evenly(size, state.active, state.pulls, rng), plan)
    return raised_to(settings.floors, plan, state.pulls, rng)
