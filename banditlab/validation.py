"""Checks on arguments. Each error names the argument and the value that it was given."""

import math
from numbers import Integral, Real
from typing import Any

lazy import numpy as np

lazy from .arrays import Floats

MAX_HORIZON = 10**15  # up to here a float still counts every single pull


def number(name: str, value: object) -> float:
    """Return `value` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, got {value}")
    return float(value)


def numbers(name: str, values: Any) -> Floats:
    """Return a list of numbers, or a table of them, as an array of finite floats."""
    if isinstance(values, str | dict | set) or not np.iterable(values):
        raise TypeError(f"{name} must be a list of numbers, got {values!r}")
    array = np.asarray(values) if hasattr(values, "__array__") else np.array([*values], object)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        for place, value in np.ndenumerate(array):
            if not isinstance(value, bool | np.bool):
                number(f"{name}{list(place)}", value)
    return array.astype(float)


def positive(name: str, value: object) -> float:
    """Return `value` as a finite float above zero."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be positive, got {value}")
    return result


def probability(name: str, value: object) -> float:
    """Return `value` as a float strictly between 0 and 1."""
    result = number(name, value)
    if not 0 < result < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, got {value}")
    return result


def whole_number(name: str, value: object, minimum: int = 1, maximum: float = MAX_HORIZON) -> int:
    """Return `value` as an int. ``5e4`` is whole, and ``2.5`` is not."""
    real = number(name, value)
    if not real.is_integer():
        raise ValueError(f"{name} must be a whole number, got {value}")
    result = int(value) if isinstance(value, Integral) else int(real)
    if result < minimum:
        raise ValueError(f"{name} must be at least {minimum:,}, got {value}")
    if result > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, got {value}")
    return result
