"""The noise scale that a design is made for, and whether some rewards have it."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Mask
from ..validation import positive, probability

GAP_RANGE = (1e-12, 1e12)  # in noise scales: past these, a design no longer changes
STATED = 1.1  # the factor by which a stated sd may differ from the design's
GUESSED = 1.5  # the same for noise that follows from a rate, or is estimated from data
DOUBT = 3  # standard errors


def noise_scale(sd: float | None, rate: float | None) -> float | None:
    """Return the σ that `sd` or `rate` states, or None if neither is given."""
    if rate is None:
        return None if sd is None else positive("sd", sd)
    if sd is not None:
        raise ValueError(f"rate={rate} already says how noisy a reward is: leave out sd={sd}")
    return float(binary_noise(probability("rate", rate)))


def binary_noise(rate: ArrayLike) -> Floats:
    """Return √(p(1 − p)), the standard deviation of a 0/1 reward."""
    return np.sqrt(np.multiply(rate, np.subtract(1, rate)))


def gap_limit(max_gap: float | None, sd: float, rate: float | None = None) -> float:
    """Return the largest gap in noise scales: 1, unless `max_gap` says otherwise."""
    if max_gap is None:
        return 1.0
    if positive("max_gap", max_gap) > 1 and rate is not None:
        raise ValueError(
            f"max_gap={max_gap} is more than two rates can differ by: one point is max_gap=0.01"
        )
    return float(f"{np.clip(max_gap / sd, *GAP_RANGE):.9g}")


def differs(sd: float, least: ArrayLike, most: ArrayLike, factor: float) -> Mask:
    """Return whether `sd` is further than `factor` from every noise between `least` and `most`."""
    return np.greater(least, sd * factor) | np.less(most, sd / factor)
