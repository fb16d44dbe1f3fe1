"""Batch schedules: the times t_1 < ... < t_M = T at which a policy sees its rewards."""

from collections.abc import Iterable
from decimal import Decimal, localcontext
from itertools import pairwise
from typing import Self

import numpy as np

from .validation import whole_number

MAX_BATCHES = 10**6


class Grid(tuple[int, ...]):
    """The ends of the batches, rising strictly. Any list of whole numbers serves as a grid too.

    Examples
    --------
    >>> grid = bl.Grid([10, 100, 1000])
    >>> grid.horizon, grid.batches, grid.sizes
    (1000, 3, (10, 90, 900))
    """

    def __new__(cls, ends: Iterable[int]) -> Self:
        if isinstance(ends, cls):
            return ends
        if isinstance(ends, str) or not np.iterable(ends):
            raise TypeError(f"grid must be a list of batch ends such as [100, 1000], got {ends!r}")
        points: list[int] = []
        for m, end in enumerate(ends):
            points.append(whole_number(f"grid[{m}]", end))
            if m == MAX_BATCHES:
                raise ValueError(f"grid must have at most {MAX_BATCHES:,} batches, got more")
            if m and points[m] <= points[m - 1]:
                raise ValueError(
                    f"grid must rise strictly, but grid[{m}] = {end} follows {points[m - 1]}. "
                    "A grid lists the times at which batches end, not their sizes."
                )
        if not points:
            raise ValueError("grid must have at least one batch, got []")
        return super().__new__(cls, points)

    @property
    def horizon(self) -> int:
        """T, the end of the last batch."""
        return self[-1]

    @property
    def batches(self) -> int:
        """M, the number of batches."""
        return len(self)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of pulls in each batch."""
        return tuple(end - start for start, end in pairwise((0, *self)))

    def __repr__(self) -> str:
        shown = self if len(self) <= 10 else (*self[:3], "...", *self[-2:])
        return f"Grid([{', '.join(map(str, shown))}])"


def minimax_grid(horizon: int, batches: int) -> Grid:
    """Return the grid for the worst gap: t_m = ⌊c^(2 − 2^(1−m))⌋, c = T^(1 / (2 − 2^(1−M))).

    Examples
    --------
    >>> bl.minimax_grid(horizon=50_000, batches=3)
    Grid([484, 10658, 50000])
    """
    return _minimax(*_checked(horizon, batches), unit=1)


def k_aware_grid(horizon: int, batches: int, arms: int) -> Grid:
    """Return the minimax grid counted in rounds of K pulls, for gaps of at most 1.

    t_m = ⌊K (T/K)^((2 − 2^(1−m)) / (2 − 2^(1−M)))⌋. Two batches give explore-then-commit's
    K^(1/3) T^(2/3).

    Examples
    --------
    >>> bl.k_aware_grid(horizon=8_000, batches=2, arms=8)
    Grid([800, 8000])
    """
    horizon, batches = _checked(horizon, batches)
    return _minimax(horizon, batches, unit=whole_number("arms", arms, minimum=2, maximum=horizon))


def geometric_grid(horizon: int, batches: int) -> Grid:
    """Return the grid for a fixed gap: t_m = ⌊T^(m/M)⌋.

    Examples
    --------
    >>> bl.geometric_grid(horizon=1_000, batches=3)
    Grid([10, 100, 1000])
    """
    horizon, batches = _checked(horizon, batches)
    return _powers(horizon, (Decimal(m) / batches for m in range(1, batches + 1)), unit=1)


def arithmetic_grid(horizon: int, batches: int) -> Grid:
    """Return batches of equal size: t_m = ⌊mT/M⌋.

    Examples
    --------
    >>> bl.arithmetic_grid(horizon=100, batches=3)
    Grid([33, 66, 100])
    """
    horizon, batches = _checked(horizon, batches)
    return Grid(m * horizon // batches for m in range(1, batches + 1))


def _checked(horizon: int, batches: int) -> tuple[int, int]:
    horizon, batches = whole_number("horizon", horizon), whole_number("batches", batches)
    if batches > horizon:
        raise ValueError(
            f"batches={batches} is more than horizon={horizon}: every batch needs a pull"
        )
    return horizon, whole_number("batches", batches, maximum=MAX_BATCHES)


def _minimax(horizon: int, batches: int, unit: int) -> Grid:
    half = Decimal("0.5")
    exponents = ((1 - half**m) / (1 - half**batches) for m in range(1, batches + 1))
    return _powers(horizon, exponents, unit)


def _powers(horizon: int, exponents: Iterable[Decimal], unit: int) -> Grid:
    """Return the points ⌊unit · (T / unit)^exponent⌋, pushed apart where they collide."""
    # In floats 1000^(1/3) is 9.999..., which floors to 9. Fifty digits and a nudge keep the 10.
    with localcontext(prec=50):
        log = (Decimal(horizon) / unit).ln()
        ends = np.array([int(unit * (e * log).exp() + Decimal("1e-30")) for e in exponents])
    m = np.arange(1, len(ends) + 1)
    slack = np.clip(ends - m, 0, horizon - len(ends))  # ends rise strictly if this never falls
    return Grid((m + np.maximum.accumulate(slack)).tolist())
