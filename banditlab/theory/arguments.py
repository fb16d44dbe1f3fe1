"""Checks for arguments that may be one number or an array of them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..bandits import Bandit, check_textbook
from ..validation import whole_number


def _checked(name: str, value: ArrayLike, rule: str, holds: Callable[[Floats], Any]) -> Floats:
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number or an array of numbers, got {value!r}")
    floats = array.astype(float)
    wrong = ~np.asarray(holds(floats))
    if wrong.any():
        raise ValueError(f"{name} must be {rule}, got {array[wrong].flat[0]}")
    return floats


def reals(name: str, value: ArrayLike) -> Floats:
    return _checked(name, value, "finite", np.isfinite)


def positives(name: str, value: ArrayLike) -> Floats:
    return _checked(name, value, "positive and finite", lambda x: np.isfinite(x) & (x > 0))


def at_least(name: str, value: ArrayLike, minimum: float) -> Floats:
    rule = f"finite and at least {minimum}"
    return _checked(name, value, rule, lambda x: np.isfinite(x) & (x >= minimum))


def counts(name: str, value: ArrayLike, minimum: int = 1) -> Floats:
    rule = f"a whole number, at least {minimum}"
    return _checked(name, value, rule, lambda x: np.isfinite(x) & (x >= minimum) & (x == x.round()))


def chances(name: str, value: ArrayLike) -> Floats:
    return _checked(name, value, "between 0 and 1", lambda x: (x >= 0) & (x <= 1))


def deltas(value: ArrayLike) -> Floats:
    return _checked("delta", value, "strictly between 0 and 1", lambda x: (x > 0) & (x < 1))


def divergences(value: ArrayLike) -> Floats:
    return _checked("kl", value, "at least 0", lambda x: x >= 0)


def batches_within(horizon: ArrayLike, batches: int) -> tuple[Floats, int]:
    """Check that each horizon has a pull for every batch."""
    horizons, batches = at_least("horizon", horizon, 1), whole_number("batches", batches)
    if (horizons < batches).any():
        raise ValueError(
            f"batches={batches} is more than the {horizons.min():g} pulls of the horizon"
        )
    return horizons, batches


def require_bandit(bandit: object, user: str, name: str = "bandit") -> None:
    """Refuse all but one Bernoulli or Gaussian bandit, which is what the formula `user` needs."""
    if not isinstance(bandit, Bandit):
        raise TypeError(f"{name} must be a GaussianBandit or a BernoulliBandit, got {bandit!r}")
    check_textbook(bandit, user)


def plain(values: ArrayLike) -> Any:
    """A Python number for one value, an array for several."""
    array = np.asarray(values)
    return array.item() if array.ndim == 0 else array
