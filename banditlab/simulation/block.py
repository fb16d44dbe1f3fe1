"""The record of a block of runs."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..bandits import Bandit
from ..policies import State


@dataclass
class Block:
    """The outcome of some runs, as in `Result`. A batch's pulls count as evenly interleaved."""

    checkpoints: Ints
    pulls: Ints
    totals: Floats
    active: Mask
    batches: Ints
    curves: Floats
    best_pulls: Floats  # at each checkpoint, added up over the runs

    @classmethod
    def empty(cls, start: State, checkpoints: Ints) -> Self:
        """Return the record before the first pull."""
        runs, times = len(start.pulls), len(checkpoints)
        curves = np.zeros((runs, times), order="F")
        seen = start.pulls, start.totals, start.active
        return cls(checkpoints, *seen, np.zeros(runs, dtype=np.int64), curves, np.zeros(times))

    def record_batch(self, bandit: Bandit, before: State, after: State) -> None:
        """Fill in the checkpoints that lie inside one batch of every run."""
        first, last = self.checkpoints.searchsorted([before.t.min(), after.t.max()], side="right")
        if first == last:
            return
        best = bandit.gaps == 0
        regret, hits = bandit.regret(after.pulls), after.pulls * best
        if self.checkpoints[first] == after.t.min() == after.t.max():  # as on a fixed grid
            self.curves[:, first], self.best_pulls[first] = regret, hits.sum(dtype=float)
            return
        times, batch = self.checkpoints[first:last, None], after.pulls - before.pulls
        inside = (before.t < times) & (times <= after.t)
        to_come = (after.t - times) / np.maximum(after.t - before.t, 1)
        np.copyto(self.curves.T[first:last], regret - to_come * bandit.regret(batch), where=inside)
        hits = hits.sum(axis=-1) - to_come * (batch * best).sum(axis=-1)
        self.best_pulls[first:last] += hits.sum(axis=-1, where=inside)

    def record_run(self, bandit: Bandit, run: int, times: list[int], counts: list[Ints]) -> None:
        """Fill in all of one run's checkpoints, from its pull counts at times up to the end."""
        pulls = np.array(counts, dtype=float)
        regret, hits = pulls.dot(bandit.gaps), pulls.dot(bandit.gaps == 0)
        if times != self.checkpoints.tolist():
            regret, hits = (
                np.interp(self.checkpoints, [0, *times], [0, *x]) for x in (regret, hits)
            )
        self.curves[run] = regret
        self.best_pulls += hits

    def ending_in(self, state: State) -> Self:
        """Return the record with each run's final counts."""
        return replace(self, pulls=state.pulls, totals=state.totals, active=state.active)

    def put(self, rows: slice, part: Self) -> None:
        """Copy in the record of some of the runs."""
        for name in "pulls", "totals", "active", "batches", "curves":
            getattr(self, name)[rows] = getattr(part, name)
        self.best_pulls += part.best_pulls
