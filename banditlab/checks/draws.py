"""Random ingredients of fresh cases, rounded so that a diagnosis is easy to read."""

import math

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints

type Count = int | np.integer


def real(rng: Generator, low: float, high: float) -> float:
    """Draw a positive number of three figures, as likely in one decade as in the next."""
    return float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.3g}")


def whole(rng: Generator, low: int, high: int) -> int:
    """Draw a whole number from `low` to `high`, as likely in one decade as in the next."""
    return int(math.exp(rng.uniform(math.log(low + 0.001), math.log(high + 1))))


def distinct(rng: Generator, count: Count, low: float = 0.0, high: float = 1.0) -> Floats:
    """Draw different numbers strictly between the ends, in steps of a thousandth of the range."""
    steps = 1.0 + rng.choice(999, int(count), replace=False)
    return np.round(low + (high - low) * steps / 1_000, 8)


def some_means(rng: Generator, low: float = 0.0, high: float = 1.0) -> Floats:
    """Draw the means of two to six arms, all different."""
    return distinct(rng, int(rng.integers(2, 7)), low, high)


def tied_means(rng: Generator) -> Floats:
    """Draw the means of three to seven arms, of which two share the highest."""
    means = some_means(rng)
    return rng.permuted(np.append(means, means.max()))


def some_grid(rng: Generator, batches: Count, first: int = 1) -> Ints:
    """Draw batch ends, with batches of very different sizes."""
    return first - 1 + np.cumsum([whole(rng, 2, 20 * 5**m) for m in range(batches)])


def some_active(rng: Generator, arms: int) -> np.ndarray:
    """Draw which arms are still in play: at least two."""
    return rng.permutation(arms) < rng.integers(2, arms + 1)
