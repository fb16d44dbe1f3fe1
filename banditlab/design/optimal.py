"""From a budget to the design that spends it best."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..validation import positive, whole_number
from .policy import Design

MAX_ARMS = 50
MAX_BATCHES = 20
GAP_RANGE = (1e-12, 1e12)  # in noise scales: past these, the design no longer changes


def optimal_design(
    arms: int,
    horizon: int,
    batches: int,
    max_gap: float | None = None,
    sd: float | None = None,
    prior: ArrayLike | None = None,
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
        The standard deviation of one reward: √(p(1 − p)) for a rate near p. If it is left out, gaps
        count in noise scales, and the design uses the noise scale of the bandit that it meets.
    prior
        Equally likely instances, as an array of means of shape (instances, arms). The order of the
        arms within a row is ignored. `max_gap` then plays no part.

    Examples
    --------
    >>> design = bl.optimal_design(arms=3, horizon=50_000, batches=3, max_gap=1.0)
    >>> [round(end, -3) for end in design.grid]
    [1000, ..., 50000]
    >>> bl.simulate(design, bl.GaussianBandit([1, 0, 0]), seed=0).mean < 460
    True
    """
    arms = whole_number("arms", arms, minimum=2, maximum=MAX_ARMS)
    horizon, batches = whole_number("horizon", horizon), whole_number("batches", batches)
    if batches > horizon:
        raise ValueError(
            f"batches={batches} is more than horizon={horizon}: every batch needs a pull"
        )
    if arms > horizon:
        raise ValueError(f"arms={arms} is more than horizon={horizon}: every arm needs a pull")
    whole_number("batches", batches, maximum=MAX_BATCHES)
    scale = 1.0 if sd is None else positive("sd", sd)
    limit = 1.0 if max_gap is None else positive("max_gap", max_gap) / scale
    gaps = None if prior is None else _prior_gaps(prior, arms) / scale

    from .tuning import bayes_schedule, minimax_schedule

    if batches == 1:
        design = Design([horizon], sd=sd)
    elif gaps is None:
        limit = float(f"{np.clip(limit, *GAP_RANGE):.9g}")
        design = Design(*minimax_schedule(arms, horizon, batches, limit), sd=sd)
    else:
        gaps = np.where(gaps > 0, gaps.clip(*GAP_RANGE), 0.0)
        design = Design(*bayes_schedule(horizon, batches, gaps), sd=sd)
    design.name = "Optimal design"
    return design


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
