"""`Prior`: weights on a few instances, whose arms come in any order and at any level."""

from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from ..arrays import Floats
from ..validation import whole_number


class Prior:
    """A chance for each of a few instances. Every order of the arms is equally likely.

    Parameters
    ----------
    gaps
        A row for each instance, with every arm's gap: so each row has a 0. For two arms, one number
        an instance will do.
    weights
        How likely each is, in proportion. By default they are equally likely.

    Examples
    --------
    >>> bl.design.Prior([0.02, 1.0], weights=[3, 1]).to_frame()
              gaps  weight
    0  (0.0, 0.02)    0.75
    1   (0.0, 1.0)    0.25
    """

    def __init__(self, gaps: ArrayLike, weights: ArrayLike | None = None) -> None:
        rows = np.array(gaps, float, ndmin=1)
        if rows.ndim == 1:
            rows = np.column_stack([np.zeros(len(rows)), rows])
        if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all() or rows.min(axis=1).any():
            raise ValueError(f"gaps must be rows of finite gaps whose least is 0, got {gaps!r}")
        chances = np.ones(len(rows)) if weights is None else np.array(weights, float)
        if chances.shape != (len(rows),) or not (chances.min() >= 0 and 0 < chances.sum() < np.inf):
            raise ValueError(
                f"weights must be {len(rows)} numbers, none negative and not all 0, got {weights!r}"
            )
        self.gaps: Floats = np.sort(rows[chances > 0], axis=1)
        self.weights: Floats = chances[chances > 0] / chances.sum()
        if not self.gaps.any():
            raise ValueError("the prior has equal arms in every instance, so no policy has regret")

    def draw(self, runs: int, seed: int | None = None) -> Floats:
        """Return means with a row for each run, the best at 0, ready for a `GaussianBandit`."""
        rng = np.random.default_rng(seed)
        rows = rng.choice(self.gaps, whole_number("runs", runs), p=self.weights)
        return 0.0 - rng.permuted(rows, axis=1)

    def to_frame(self) -> pd.DataFrame:
        """Return the instances and their weights as a table."""
        gaps = [tuple(float(f"{gap:.3g}") for gap in row) for row in self.gaps]
        return pd.DataFrame({"gaps": gaps, "weight": self.weights})

    def __repr__(self) -> str:
        return f"Prior({self.gaps.tolist()}, {self.weights.tolist()})"


def worlds(instances: Floats) -> tuple[Floats, Floats]:
    """Return every order of each instance's arms, and their chances: (instances, worlds)."""
    orders = [sorted(set(permutations(row))) for row in instances.tolist()]
    sizes = np.array([len(order) for order in orders])
    return np.vstack(orders), np.repeat(np.diag(1 / sizes), sizes, axis=1)


def log_likelihoods(gaps: Floats, counts: Floats, means: Floats) -> Floats:
    """Return how well each world fits each row of means, at its best level: (rows, worlds)."""
    residuals = means[:, None] + gaps
    counts = np.broadcast_to(counts, means.shape)[:, None]
    residuals -= (counts * residuals).sum(axis=-1, keepdims=True) / counts.sum(-1, keepdims=True)
    return -(counts * residuals**2).sum(axis=-1) / 2
