"""`optimal_design`: from a budget or a calendar to the design that spends it best."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..grids import Grid
from ..validation import positive, whole_number
from .fading import Design
from .scale import GAP_RANGE, gap_limit, noise_scale
lazy from .tuning import bayes_schedule, calendar_schedule, minimax_schedule

MAX_ARMS = 50
MAX_BATCHES = 20
MAX_LOOKS = 60  # on a given calendar, where only the cutoffs are tuned


def optimal_design(
    arms: int,
    horizon: int | None = None,
    batches: int | None = None,
    max_gap: float | None = None,
    sd: float | None = None,
    prior: ArrayLike | None = None,
    *,
    rate: float | None = None,
    grid: Iterable[int] | None = None,
    max_gap_in_sd: float | None = None,
) -> Design:
    """Return the `Design` whose batch ends and cutoffs minimise worst-case regret.

    It solves min over designs of max over {0 ≤ Δ_a ≤ max_gap} of R(T), numerically, for Gaussian
    rewards. With a `prior`, the mean of R(T) over the prior takes the place of the maximum. The
    same arguments always give the same design.

    Parameters
    ----------
    arms, horizon, batches
        K (up to 50), T and M (up to 20).
    max_gap
        The largest gap to guard against, in the rewards' units. By default, one noise scale.
    sd
        The standard deviation of one reward: 1 if a `max_gap` or `prior` comes without it. The
        design is made for this noise scale, and refuses another.
    prior
        Equally likely instances, as an array of means of shape (instances, arms). The order of the
        arms within a row is ignored. `max_gap` then plays no part.
    rate
        For 0/1 rewards, in place of `sd`: about how often a reward is 1.
    grid
        The batch ends, in place of `horizon` and `batches`, if a calendar fixes them (up to 60).
    max_gap_in_sd
        The largest gap counted in noise scales, in place of `max_gap`. With no `sd` or `rate`, the
        design then suits any noise scale, and uses the one that it meets.

    Examples
    --------
    >>> design = bl.optimal_design(arms=3, horizon=50_000, batches=3, max_gap=1.0)
    >>> [round(end, -3) for end in design.grid]
    [1000, ..., 50000]
    >>> bl.simulate(design, bl.GaussianBandit([1, 0, 0]), seed=0).mean < 460
    True
    >>> bl.optimal_design(arms=4, grid=[10_000, 20_000, 30_000], max_gap=0.01, rate=0.03).grid
    Grid([10000, 20000, 30000])
    """
    arms = whole_number("arms", arms, minimum=2, maximum=MAX_ARMS)
    calendar = None if grid is None else _calendar(grid, horizon, batches)
    if calendar is not None:
        horizon, batches = calendar.horizon, calendar.batches
    elif horizon is None or batches is None:
        raise TypeError("optimal_design needs horizon and batches, or else a grid of batch ends")
    horizon, batches = budget(arms, horizon, batches)
    whole_number("batches", batches, maximum=MAX_LOOKS if calendar else MAX_BATCHES)

    sd = noise_scale(sd, rate)
    if sd is None and (max_gap is not None or prior is not None):
        sd = 1.0
    if max_gap_in_sd is None:
        limit = gap_limit(max_gap, sd or 1.0, rate)
    elif max_gap is None:
        limit = gap_limit(positive("max_gap_in_sd", max_gap_in_sd), 1.0)
    else:
        raise ValueError(f"give max_gap={max_gap} or max_gap_in_sd={max_gap_in_sd}, not both")
    gaps = None if prior is None else _prior_gaps(prior, arms) / (sd or 1.0)

    ends: Iterable[int]
    if batches == 1 or (calendar and batches == 2):  # nothing is left to choose
        ends, cutoffs = calendar or [horizon], tuple[float, ...]()
    elif gaps is None and calendar:
        ends, cutoffs = calendar_schedule(arms, calendar, limit)
    elif gaps is None:
        ends, cutoffs = minimax_schedule(arms, horizon, batches, limit)
    else:
        gaps = np.where(gaps > 0, gaps.clip(*GAP_RANGE), 0.0)
        ends, cutoffs = bayes_schedule(horizon, batches, gaps, calendar)
    design = Design(ends, cutoffs, sd, guard=sd is not None, catch_up=batches > 3)
    design.name = "Optimal design"
    return design


def budget(arms: int, horizon: int, batches: int) -> tuple[int, int]:
    """Return T and M as whole numbers, after checking that every batch and arm can have a pull."""
    horizon, batches = whole_number("horizon", horizon), whole_number("batches", batches)
    if batches > horizon:
        raise ValueError(
            f"batches={batches} is more than horizon={horizon}: every batch needs a pull"
        )
    if arms > horizon:
        raise ValueError(f"arms={arms} is more than horizon={horizon}: every arm needs a pull")
    return horizon, batches


def _calendar(grid: Iterable[int], horizon: int | None, batches: int | None) -> Grid:
    grid = Grid(grid)
    for name, given in (("horizon", horizon), ("batches", batches)):
        if given is not None and given != getattr(grid, name):
            raise ValueError(f"{name}={given} contradicts {grid}: give the grid alone")
    return grid


def _prior_gaps(prior: ArrayLike, arms: int) -> Floats:
    """Return each instance's gaps, in rising order."""
    wanted = f"prior must be an array of means of shape (instances, {arms})"
    try:
        means = np.atleast_2d(np.asarray(prior, dtype=float))
    except (TypeError, ValueError) as error:
        raise TypeError(f"{wanted}: {error}") from None
    if means.ndim != 2 or means.shape[1] != arms or not len(means):
        raise ValueError(f"{wanted}, got the shape {np.shape(prior)}")
    if not np.isfinite(means).all():
        row, arm = np.argwhere(~np.isfinite(means))[0]
        raise ValueError(f"prior[{row}][{arm}] must be finite, got {means[row, arm]}")
    gaps = np.sort(means.max(axis=1, keepdims=True) - means, axis=1)
    if not gaps.any():
        raise ValueError("prior has equal means in every instance, so every design has regret 0")
    return gaps
