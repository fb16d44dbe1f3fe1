"""The arms' means, by least squares with a free level for each batch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Ints, Mask

_RIDGE = 1e-10  # lets arms that never shared a batch keep their plain averages


@dataclass(frozen=True, eq=False)
class Evidence:
    """What some batches say about the arms, for many runs at once.

    The model is: outcome = the batch's level + the arm's effect + noise. Only differences within a
    batch bear on the effects θ, which solve ``information @ θ = score``. So a shift that is common
    to a batch's arms changes none of them.
    """

    pulls: Ints
    totals: Floats
    information: Floats
    score: Floats

    @classmethod
    def of(cls, pulls: Ints, totals: Floats) -> Self:
        """Sum up outcomes and their totals, given in the shape (runs, batches, arms)."""
        shares = pulls / np.maximum(pulls.sum(axis=-1, keepdims=True), 1)
        information = -np.einsum("rba,rbc->rac", pulls, shares)
        arm = np.arange(pulls.shape[-1])
        information[:, arm, arm] = (pulls * (1 - shares)).sum(axis=1)
        score = (totals - shares * totals.sum(axis=-1, keepdims=True)).sum(axis=1)
        return cls(pulls.sum(axis=1), totals.sum(axis=1), information, score)

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(
            self.pulls + other.pulls,
            self.totals + other.totals,
            self.information + other.information,
            self.score + other.score,
        )

    @cached_property
    def _system(self) -> Floats:
        """The information, made invertible by pinning the effects' common level."""
        own = np.diagonal(self.information, axis1=1, axis2=2) + _RIDGE
        level = own[:, :, None] * (own / own.sum(axis=-1, keepdims=True))[:, None, :]
        return self.information + level + _RIDGE * (own[:, None, :] + 1) * np.eye(own.shape[-1])

    @cached_property
    def averages(self) -> Floats:
        """Each arm's plain average, or NaN with no data."""
        return self.totals / np.where(self.pulls > 0, self.pulls, np.nan)

    @cached_property
    def means(self) -> Floats:
        """What each arm would have averaged over all the subjects so far, or NaN with no data."""
        count = np.maximum(self.pulls.sum(axis=-1, keepdims=True), 1)
        overall = self.totals.sum(axis=-1, keepdims=True) / count
        plain = (self.totals - self.pulls * overall) / np.maximum(self.pulls, 1)
        unexplained = self.score - np.einsum("rac,rc->ra", self.information, plain)
        effects = plain + np.linalg.solve(self._system, unexplained[..., None])[..., 0]
        effects -= (self.pulls * effects).sum(axis=-1, keepdims=True) / count
        # Rounding in the solver must not break a tie for the lead.
        effects = np.where(self.pulls > 0, effects, np.nan)
        best = np.fmax.reduce(effects, axis=-1, keepdims=True)
        scale = np.fmax.reduce(abs(effects) + abs(plain), axis=-1, keepdims=True)
        tied = best - effects <= 1e-8 * scale + 1e-14 * abs(overall)
        means = overall + np.where(tied, best, effects)
        # If every batch was split alike these are the plain averages, to the last digit.
        same = ~(abs(effects - plain) > 1e-12 * scale).any(axis=-1, keepdims=True)
        return np.where(same, self.averages, means)

    @property
    def worth(self) -> Floats:
        """The information on each arm, as a share of what the same counts in one batch would give.

        It is 1 if every batch was split alike. Outcomes in a batch without a rival add nothing.
        """
        rivals = 1 - self.pulls / np.maximum(self.pulls.sum(axis=-1, keepdims=True), 1)
        own = np.diagonal(self.information, axis1=1, axis2=2)
        return np.clip(
            own / np.maximum(self.pulls * rivals, _RIDGE), 1 / np.maximum(self.pulls, 1), 1
        )

    def leaders(self, among: Mask, control: int) -> tuple[Ints, Mask]:
        """Return each run's best arm among these, and mark all that tie with it.

        A tie goes to the arm with the most outcomes, then to the control, then to the first.
        """
        means = np.where(among & (self.pulls > 0), self.means, -np.inf)
        tied = (means == means.max(axis=-1, keepdims=True)) & np.isfinite(means)
        claim = 2 * self.pulls + (np.arange(means.shape[-1]) == control)
        return (tied * claim).argmax(axis=-1), tied

    def covariance(self, pulls: Ints, variances: Floats) -> Floats:
        """Return the covariance of the first run's `means`.

        `pulls` holds its batches, a row each, and `variances` each arm's variance of one outcome.
        """
        count = max(int(pulls.sum()), 1)
        inverse = np.linalg.inv(self._system[0])
        inverse -= pulls.sum(axis=0) / count @ inverse
        covariance = np.zeros_like(inverse)
        for n in pulls:
            # Entry (a, c) is the weight that arm a's mean puts on one outcome of arm c.
            weights = 1 / count + inverse - (inverse @ n / max(n.sum(), 1))[:, None]
            covariance += (weights * (n * variances)) @ weights.T
        return covariance
