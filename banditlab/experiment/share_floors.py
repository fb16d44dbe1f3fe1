"""Floors on the arms' shares of every batch."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..policies.splitting import split_evenly
from ..validation import number
from .labels import Label, Labels

type Floor = float | Mapping[Label, float]


def checked_floors(floor: Floor | None, labels: Labels) -> Floats:
    """Return a least share for each arm, from one for all or from some arms' own."""
    floors = np.zeros(len(labels))
    if hasattr(floor, "items"):
        for label, share in dict(floor).items():  # type: ignore[arg-type]
            floors[labels.find(label)] = number(f"floor[{label!r}]", share)
    elif floor is not None:
        floors[:] = number("floor", floor)
    if floors.min() < 0 or floors.sum() > 1 + 1e-9:
        raise ValueError(
            f"floor={floor} must give shares of 0 or more, such as 0.1 for 10%, that add up to at "
            f"most 1 over the {len(labels)} arms"
        )
    return floors


def raised_to(floors: Floats, plan: Ints, pulls: Ints, rng: Generator) -> Ints:
    """Raise each run's plan to the floors, rounded up. The arms above theirs pay in proportion.

    Only if the rounded floors do not fit in the batch are some rounded down: those of the arms
    with the most `pulls` so far.
    """
    if not floors.any():
        return plan
    size = plan.sum(axis=-1)
    exact = floors * size[:, None]
    least, most = np.floor(exact * (1 + 1e-14)), np.ceil(exact * (1 - 1e-14))
    between = most > least
    spare = np.minimum(size - least.sum(axis=-1), between.sum(axis=-1)).astype(np.int64)
    between |= ~between.any(axis=-1, keepdims=True)
    need = least.astype(np.int64) + split_evenly(spare, between, pulls, rng)

    edges = np.maximum(plan - need, 0).cumsum(axis=-1)
    edges = edges / np.maximum(edges[:, -1:], 1) * (size - need.sum(axis=-1))[:, None]
    return need + np.diff(np.round(edges).astype(np.int64), prepend=0)
