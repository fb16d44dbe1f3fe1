"""Ways to apply the formula for one arm's index to many arms."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Floats
from .signatures import label, no_global_randomness

type Formula = Callable[..., Any]
type Arguments = dict[str, Any]
# Takes the formula, its arguments with a value an arm, those that all share, and the arms' number.
type Evaluator = Callable[[Formula, Arguments, Arguments, int], Floats]


def one_by_one(formula: Formula, columns: Arguments, shared: Arguments, count: int) -> Floats:
    """Call the formula once for each arm."""
    with no_global_randomness(formula):
        indices = [
            formula(**{name: column[i] for name, column in columns.items()}, **shared)
            for i in range(count)
        ]
    return as_indices(formula, indices)


def all_at_once(formula: Formula, columns: Arguments, shared: Arguments, count: int) -> Floats:
    """Call the formula once, on whole arrays."""
    return formula(**columns, **shared)


def as_indices(formula: Formula, results: list[Any] | Floats) -> Floats:
    """Return a formula's results as an array, unless one of them is not a single number."""
    for result in results if isinstance(results, list) else ():
        if not isinstance(result, Real) and (
            np.ndim(result) or np.asarray(result).dtype.kind not in "biuf"
        ):
            advice = " Look for a missing return." if result is None else ""
            raise ValueError(
                f"{label(formula)} returned {result!r}, but an index must be one number.{advice}"
            )
    return np.asarray(results, dtype=float)
