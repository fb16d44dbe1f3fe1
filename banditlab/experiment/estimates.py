"""The figures of a summary: each arm's mean, its chance of being best, and its lead."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from ..arrays import Floats
from .comparisons import compare, planned_sizes
from .inference import binary_variance
from .stages import Stage

_DRAWS = 2**15
_MOST_CELLS = 2**22


def estimates(stages: Sequence[Stage]) -> dict[str, Floats]:
    """Return the summary's numeric columns, with NaN for what the data cannot tell yet."""
    stage = stages[-1]
    means, variances = stage.evidence.means[0], _variances(stage)
    covariance = stage.evidence.covariance(stage.cells.observed, variances)
    own = np.where(np.isnan(means), np.nan, np.diag(covariance))
    shown = means.clip(0, 1) if stage.binary else means
    low, high = _interval(stage, shown, own, variances)
    p_best, risk = _posterior(means, covariance)
    columns = {"estimate": shown, "low": low, "high": high, "p_best": p_best, "risk": risk}
    return columns | _against_control(stages, means, own)


def _variances(stage: Stage) -> Floats:
    """Return the variance of one outcome of each arm.

    A numeric arm's own spread counts only where it exceeds the pooled one: an arm that has missed
    the rare large outcomes has both too low a mean and too small a spread.
    """
    if stage.binary:
        return binary_variance(stage.known.observed, stage.known.total)
    own = stage.cells.squares.sum(axis=0) / np.maximum(stage.cells.freedom.sum(axis=0), 1)
    noise = stage.cells.noise()
    return np.fmax(own, noise**2) if noise > 0 else np.full(len(own), stage.state.sd**2)


def _interval(stage: Stage, means: Floats, own: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Return Wilson's or Student's interval, with the 5% shared among all the looks."""
    done = max(len(stage.batches), 1)
    planned = planned_sizes(stage.settings)
    tail = 0.025 / (done * (done + 1) if planned is None else max(len(planned[0]), done))
    if not stage.binary:
        tail = min(tail, 0.0125)  # skewed amounts, such as revenue, overrun a plain 95% interval
        estimated = stage.cells.noise() > 0
        freedom = max(stage.cells.freedom.sum(), 1)
        half = -(stdtrit(freedom, tail) if estimated else ndtri(tail)) * np.sqrt(own)
        return means - half, means + half
    # n is the number of outcomes that the estimate is worth, at the rate that it estimates.
    fitted = binary_variance(stage.known.observed, means * stage.known.observed)
    z, n = -ndtri(tail), np.minimum(variances, fitted) / own
    centre = (means + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * np.sqrt(means * (1 - means) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return np.clip(centre - half, 0, means), np.clip(centre + half, means, 1)


def _posterior(means: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Return each arm's chance of being best and expected shortfall, under a flat prior."""
    p_best, risk = np.full((2, len(means)), np.nan)
    seen = np.isfinite(means)
    covariance = covariance[np.ix_(seen, seen)]
    if seen.sum() < 2 or np.isnan(covariance).any():
        return p_best, risk
    values, vectors = np.linalg.eigh(covariance)
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    shape = seen.sum(), min(_DRAWS, _MOST_CELLS // seen.sum()) // 2
    noise = root @ np.random.default_rng(0).standard_normal(shape)
    draws = (means[seen] - means[seen].max())[:, None] + np.hstack([noise, -noise])
    shortfall = draws.max(axis=0) - draws
    p_best[seen], risk[seen] = (shortfall == 0).mean(axis=1), shortfall.mean(axis=1)
    return p_best, risk


def _against_control(stages: Sequence[Stage], means: Floats, own: Floats) -> dict[str, Floats]:
    stage, control = stages[-1], stages[-1].settings.control
    difference = means - means[control]
    difference[control] = np.nan
    centre, half = np.full((2, len(means)), np.nan)
    for arm in np.flatnonzero(np.isfinite(difference)).tolist():
        try:
            result = compare(stages, arm, control)
        except ValueError:  # no batch holds both, or nothing varies yet
            continue
        centre[arm], half[arm] = np.nan_to_num(result.estimate), (result.high - result.low) / 2

    # Fieller's interval: the ratios r that leave difference − r · base within its own error.
    base = means[control] if means[control] > 0 else np.nan
    share = own[control] / (own[control] + own)
    with np.errstate(invalid="ignore", divide="ignore"):
        a, b = base**2 - half**2 * share, centre * base + half**2 * share
        reach = np.sqrt(b**2 - a * (centre**2 - half**2))
        lift_low = np.where(a <= 0, -np.inf, (b - reach) / a)
        lift_high = np.where(a <= 0, np.inf, (b + reach) / a)
    limit = 1 if stage.binary else np.inf
    columns: dict[str, Floats] = {}
    for name, value, low, high in [
        ("difference", difference, centre - half, np.minimum(centre + half, limit)),
        ("lift", difference / base, lift_low, lift_high),
    ]:
        # The estimate also draws on other arms' batches, so it can stray outside, if rarely.
        low, high = np.minimum(np.maximum(low, -limit), value), np.maximum(high, value)
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return columns
