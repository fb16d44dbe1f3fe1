"""What a policy may know."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class State:
    """All that a policy knows at the end of a batch, for many runs at once.

    Attributes
    ----------
    pulls, totals, active : array of shape (runs, arms)
        How often each arm was pulled, what it paid in all, and whether it is still in play.
    batch : int
        The number of batches finished.
    horizon : int
        The number of pulls in a whole run.
    sd, binary
        The rewards' noise scale, which is 1 if each is 0 or 1, and whether each is.
    memory : dict
        Notes that a learner's function keeps from one call to the next, by run.

    Examples
    --------
    >>> state = bl.State.start(runs=1, arms=3, horizon=100)
    >>> state.pulls.tolist(), state.remaining.tolist()
    ([[0, 0, 0]], [100])
    """

    pulls: Ints
    totals: Floats
    active: Mask
    batch: int
    horizon: int
    sd: float = 1.0
    binary: bool = False
    memory: dict[int, dict[Any, Any]] = field(default_factory=dict)

    @classmethod
    def start(
        cls, runs: int, arms: int, horizon: int, sd: float = 1.0, binary: bool = False
    ) -> Self:
        """Return the state before the first pull."""
        # Column order keeps one arm's runs together, which makes sums and maxima over arms quick.
        pulls = np.zeros((runs, arms), dtype=np.int64, order="F")
        return cls(pulls, pulls.astype(float), pulls == 0, 0, horizon, sd, binary)

    @property
    def arms(self) -> int:
        """K, the number of arms."""
        return self.pulls.shape[-1]

    @cached_property
    def t(self) -> Ints:
        """The number of pulls so far in each run."""
        return self.pulls.sum(axis=-1)

    @property
    def remaining(self) -> Ints:
        """The number of pulls left in each run."""
        return self.horizon - self.t

    @cached_property
    def means(self) -> Floats:
        """Each arm's average reward, or NaN before its first pull."""
        with np.errstate(invalid="ignore"):
            return self.totals / self.pulls

    @cached_property
    def tau(self) -> Ints:
        """τ, the smallest pull count among the active arms of each run."""
        return np.where(self.active, self.pulls, np.iinfo(np.int64).max).min(axis=-1)

    @cached_property
    def active_means(self) -> Floats:
        """The means, with −∞ for each arm that is dropped or was never pulled."""
        return np.where(self.active & (self.pulls > 0), self.means, -np.inf)

    @property
    def informative(self) -> State:
        """The counts and totals that bear on the arms' differences: here, all of them.

        An `Experiment`'s state overrides it, since under drift a batch with one arm bears on none.
        """
        return self

    @cached_property
    def spread(self) -> Floats:
        """Each run's noise: `sd`, or for rewards of 0 or 1, √(p(1 − p)) at their average p."""
        if not self.binary:
            return np.broadcast_to(self.sd, len(self.pulls))
        count = np.maximum(self.pulls.sum(axis=-1), 1)
        rate = np.clip(self.totals.sum(axis=-1), 0.5, count - 0.5) / count  # never quite 0 or 1
        return np.sqrt(rate * (1 - rate))
