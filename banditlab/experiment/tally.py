"""What one batch of a real experiment comes to, arm by arm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Tally:
    """Subjects, how many are still pending, and the sum and sample sd of the known outcomes.

    ``sd`` is 0 with fewer than two outcomes, and NaN if the user gave totals without it.
    """

    subjects: NDArray[np.int64]
    pending: NDArray[np.int64]
    total: NDArray[np.float64]
    sd: NDArray[np.float64]

    @classmethod
    def empty(cls, arms: int) -> Tally:
        """Return the tally of no subjects."""
        zeros = np.zeros(arms, dtype=np.int64)
        return cls(zeros, zeros, np.zeros(arms), np.zeros(arms))

    @classmethod
    def of_rows(cls, arm: NDArray, rows: Tally, arms: int) -> Tally:
        """Pool rows, each a group of subjects on the arm numbered in ``arm``, into one an arm."""

        def add(values: NDArray) -> NDArray:
            return np.bincount(arm, values, minlength=arms)

        observed, total = add(rows.observed), add(rows.total)
        mean = total / np.maximum(observed, 1)
        between = rows.observed * (rows.total / np.maximum(rows.observed, 1) - mean[arm]) ** 2
        sd = np.sqrt(add(rows.squares + between) / np.maximum(observed - 1, 1))
        subjects = add(rows.subjects).astype(np.int64)
        return cls(subjects, add(rows.pending).astype(np.int64), _tidy(total), _tidy(sd))

    @classmethod
    def stack(cls, tallies: Sequence[Tally]) -> Tally:
        """Return one tally with a row for each of several batches."""
        fields = zip(*((t.subjects, t.pending, t.total, t.sd) for t in tallies), strict=True)
        return cls(*(np.array(field) for field in fields))

    @classmethod
    def pool(cls, tallies: Sequence[Tally]) -> Tally:
        """Pool several batches into one."""
        arms = len(tallies[0].subjects)
        batch, arm = np.divmod(np.arange(len(tallies) * arms), arms)
        return cls.of_rows(arm, cls.stack(tallies)[batch, arm], arms)

    def __getitem__(self, rows: Any) -> Tally:
        return Tally(self.subjects[rows], self.pending[rows], self.total[rows], self.sd[rows])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and all(
            np.array_equal(values, vars(other)[name], equal_nan=True)
            for name, values in vars(self).items()
        )

    @property
    def observed(self) -> NDArray[np.int64]:
        """The number of known outcomes."""
        return self.subjects - self.pending

    @property
    def means(self) -> NDArray[np.float64]:
        """The mean of the known outcomes, or NaN if there are none."""
        return self.total / np.where(self.observed > 0, self.observed, np.nan)

    @property
    def freedom(self) -> NDArray[np.int64]:
        """The degrees of freedom of `sd`."""
        return np.maximum(self.observed - 1, 0)

    @property
    def squares(self) -> NDArray[np.float64]:
        """The sum of squared deviations from the mean."""
        return np.where(self.observed > 1, (self.observed - 1) * self.sd**2, 0.0)

    @property
    def binary(self) -> bool:
        """Whether the totals and sds are those of outcomes that are all 0 or 1."""
        n, wins = self.observed, self.total
        counts = ((wins >= 0) & (wins <= n) & (wins == np.round(wins))).all()
        squares = wins * (n - wins) / np.maximum(n, 1)
        return bool(counts and np.allclose(self.squares, squares, rtol=1e-6, atol=1e-9))

    def noise(self) -> float:
        """Estimate the noise scale from stacked batches, or return NaN while nothing varies.

        It is the spread within one arm and one batch, which drift does not inflate. When that is
        zero or rests on under ten degrees of freedom, it is the spread within batches, which errs
        on the large side: a few lucky outcomes cannot then drop an arm.
        """
        size = self.observed.sum(axis=-1, keepdims=True)
        level = self.total.sum(axis=-1, keepdims=True) / np.maximum(size, 1)
        rounding = 1e-12 * abs(level).max(initial=0)
        scale = np.sqrt(self.squares.sum() / max(int(self.freedom.sum()), 1))
        if self.freedom.sum() < 10 or scale <= rounding:
            squares = self.squares.sum() + np.nansum(self.observed * (self.means - level) ** 2)
            scale = np.sqrt(squares / max(np.maximum(size - 1, 0).sum(), 1))
        return float(scale) if scale > rounding else np.nan

    def without(self, earlier: Tally) -> Tally:
        """Return what these running totals add to `earlier` ones, which have nothing pending."""
        added = Tally(
            self.subjects - earlier.subjects, self.pending, self.total - earlier.total, self.sd
        )
        gap = np.nan_to_num(added.means - earlier.means)
        between = added.observed * earlier.observed / np.maximum(self.observed, 1) * gap**2
        squares = np.maximum(self.squares - earlier.squares - between, 0)
        sd = np.where(added.freedom > 0, np.sqrt(squares / np.maximum(added.freedom, 1)), 0)
        return Tally(added.subjects, added.pending, _tidy(added.total), _tidy(sd))


def _tidy(values: NDArray) -> NDArray[np.float64]:
    """Round to 14 digits, so that neither the order of the rows nor a trip through CSV matters."""
    return np.array([float(f"{value:.14g}") for value in values])
