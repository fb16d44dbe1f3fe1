"""Tests and intervals for the difference between two arms, after adaptive allocation."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..validation import number, positive, probability, whole_number
from .boundaries import Boundary, OBrienFleming, OneLook
from .rounding import rounded


@dataclass(frozen=True, repr=False)
class Difference:
    """One arm's mean minus another's. Each field is a number, or an array with one entry a run.

    Attributes
    ----------
    estimate, se
        The difference and its standard error.
    low, high, level
        The confidence interval and its level.
    z, p_value
        The test statistic and the two-sided p-value, which allows for ``looks``.
    batches
        How many batches held both arms.
    looks
        How many looks the interval and the p-value allow for: infinite if there is no limit.

    Examples
    --------
    >>> result = bl.batched_least_squares([[50, 50]], [[10, 30]], sd=1.0)
    >>> print(result.estimate.round(2), result.se.round(2), result.z.round(2))
    0.4 0.2 2.0
    """

    estimate: Any
    se: Any
    low: Any
    high: Any
    level: float
    z: Any
    p_value: Any
    batches: Any
    looks: Any

    def __repr__(self) -> str:
        if np.ndim(self.estimate):
            return f"Difference({np.size(self.estimate):,} runs)"
        estimate, low, high = map(rounded, (self.estimate, self.low, self.high))
        return (
            f"Difference({estimate}, {100 * self.level:.4g}% interval {low} to {high}, "
            f"p={self.p_value:.2g}, batches={self.batches}, looks={self.looks})"
        )


def batched_least_squares(
    pulls: ArrayLike,
    totals: ArrayLike,
    sd: ArrayLike | None = None,
    *,
    binary: bool = False,
    arm: int = 1,
    against: int = 0,
    null: float = 0.0,
    level: float = 0.95,
    weights: ArrayLike | None = None,
    looks: int | None = None,
    df: float | None = None,
) -> Difference:
    r"""Estimate and test the difference between two arms, one batch at a time.

    The split of batch :math:`m` is fixed before its rewards are drawn. So, whatever the policy,
    its own difference of means :math:`d_m` gives a fresh standard normal score, and so does

    .. math:: Z = \frac{1}{\sqrt M} \sum_{m=1}^M \frac{d_m - \text{null}}{s_m},
              \qquad s_m = \sigma \sqrt{1 / n_{m,0} + 1 / n_{m,1}}.

    The interval holds every ``null`` that is not rejected. A baseline that drifts from batch to
    batch cancels. The number of batches must be fixed in advance, or else given as ``looks``. This
    is exact for Gaussian rewards of known ``sd``, and otherwise needs batches large enough for the
    central limit theorem (Zhang, Janson and Murphy 2020, arXiv 2002.03217).

    Parameters
    ----------
    pulls, totals : array (batches, arms), or (runs, batches, arms)
        The outcomes seen and their sum in each batch alone, not cumulative.
    sd : float, or one for each arm
        The noise scale of one outcome. Required unless ``binary``.
    binary : bool
        Outcomes are 0 or 1, so a missing ``sd`` is estimated from the success rates.
    arm, against : int
        The difference is ``arm``'s mean minus ``against``'s.
    null : float
        The difference that ``z`` and ``p_value`` test.
    level : float
        The interval's confidence level.
    weights : one for each batch or look, optional
        Weights on the scores, chosen before the experiment. Equal by default; the square roots of
        the planned sizes have more power when batches differ in size.
    looks : int, optional
        The number of batches planned, if the comparison could end after any of them: because you
        look each time, or because an arm could be dropped. The result then holds at every look,
        by O'Brien and Fleming's boundary. By default it is 1 if every batch holds both arms, else
        the number of batches. Set it whenever an arm *could* have been dropped, even if none was.
    df : float, optional
        The degrees of freedom of an ``sd`` estimated from few outcomes, for Student's t.

    Returns
    -------
    Difference
        A run in which no batch holds both arms has a NaN estimate, an infinite interval and p = 1.

    Examples
    --------
    >>> pulls = [[500, 500], [200, 800]]
    >>> clicks = [[50, 70], [18, 104]]
    >>> bl.batched_least_squares(pulls, clicks, binary=True)
    Difference(0.04, 95% interval 0.0082 to 0.0718, p=0.014, batches=2, looks=1)
    """
    n, total = _tables(pulls, totals, binary)
    batches, arms = n.shape[-2:]
    pair = [whole_number("arm", arm, 0, arms - 1), whole_number("against", against, 0, arms - 1)]
    if arm == against:
        raise ValueError(f"arm and against must differ, but both are {arm}")
    null, level = number("null", null), probability("level", level)
    df = None if df is None else positive("df", df)
    n, total = n[..., pair], total[..., pair]
    if sd is not None:
        errors = standard_errors(n, _scales("sd", sd, arms, "arm")[pair] ** 2)
    elif binary:
        errors = binary_errors(n, total)
    else:
        raise ValueError("give the noise scale sd, or binary=True if the outcomes are 0 or 1")

    count = batches if looks is None else planned_looks(looks, n)
    given = _floats("weights", 1.0 if weights is None else weights)
    given = _scales("weights", given, max(batches, count * (given.size == count)), "batch")
    planned = np.pad(given, (0, max(count - len(given), 0)), "edge")

    def result(boundary: Boundary, looks: int) -> Difference:
        return combine(n, total, errors, planned[:batches], boundary, looks, null, level, df)

    complete = (n > 0).all(axis=(-2, -1))
    if looks == 1 or (looks is None and complete.all()):
        return result(OneLook(), 1)
    repeated = result(OBrienFleming(tuple(planned[:count] ** 2)), count)
    if looks is not None or not complete.any():
        return repeated
    once = vars(result(OneLook(), 1))
    mixed = {
        f.name: np.where(complete, once[f.name], getattr(repeated, f.name))
        for f in fields(repeated)
    }
    return Difference(**mixed | {"level": level})


def planned_looks(looks: int, n: NDArray) -> int:
    """Return `looks`, or more if it would leave out a batch that holds both arms."""
    shared = (n > 0).all(axis=-1).reshape(-1, n.shape[-2]).any(axis=0)
    return max(whole_number("looks", looks, maximum=10**6), len(np.trim_zeros(shared, "b")))


def combine(
    n: NDArray,
    total: NDArray,
    errors: NDArray,
    weights: NDArray,
    boundary: Boundary,
    looks: float,
    null: float = 0.0,
    level: float = 0.95,
    df: float | None = None,
) -> Difference:
    """Add up the batches' weighted scores for the first of two arms minus the second."""
    weight = (n > 0).all(axis=-1) * weights
    means = total / np.maximum(n, 1)
    used = (weight > 0).sum(axis=-1)
    spent = np.where(used > 0, (weight**2).sum(axis=-1), np.nan)
    slope = np.where(used > 0, (weight / errors).sum(axis=-1), np.nan)
    estimate = (weight / errors * (means[..., 0] - means[..., 1])).sum(axis=-1) / slope
    se = np.sqrt(spent) / slope
    z = (estimate - null) / se
    critical, normal = boundary.critical(level, spent), z
    if df is not None:  # go between Student's t and the normal z that has the same tail
        critical = np.maximum(critical, abs(stdtrit(df, ndtr(-np.minimum(critical, 30)))))
        normal = np.minimum(abs(z), -ndtri(stdtr(df, -abs(z))))
    return Difference(
        estimate=estimate,
        se=se,
        low=np.where(used > 0, estimate - critical * se, -np.inf)[()],
        high=np.where(used > 0, estimate + critical * se, np.inf)[()],
        level=level,
        z=z,
        p_value=np.fmin(boundary.p_value(normal, spent), 1.0),
        batches=used,
        looks=np.full(np.shape(used), looks)[()],
    )


def standard_errors(n: NDArray, variances: NDArray, pooled: ArrayLike = 0.0) -> NDArray:
    """Return each batch's standard error, from the two arms' variances or a pooled one if larger.

    An unlucky arm has a low mean, few subjects, and often too small a variance just when it
    matters. On an even split the two choices agree, so taking the larger costs no power.
    """
    each = 1 / np.maximum(n, 1)
    own = (variances[..., None, :] * each).sum(axis=-1)
    return np.sqrt(np.maximum(own, np.asarray(pooled)[..., None] * each.sum(axis=-1)))


def binary_errors(n: NDArray, total: NDArray) -> NDArray:
    """Return `standard_errors` for outcomes of 0 or 1, from the batches that hold both arms."""
    shared = (n > 0).all(axis=-1, keepdims=True)
    count, wins = (n * shared).sum(axis=-2), (total * shared).sum(axis=-2)
    pooled = binary_variance(count.sum(axis=-1), wins.sum(axis=-1))
    return standard_errors(n, binary_variance(count, wins), pooled)


def binary_variance(count: NDArray, wins: NDArray) -> NDArray:
    """Return p(1 − p). An extra success and failure keep no clicks from looking like certainty."""
    rate = (wins + 1) / (count + 2)
    return rate * (1 - rate)


def _tables(pulls: ArrayLike, totals: ArrayLike, binary: bool) -> tuple[NDArray, NDArray]:
    """Return pulls and totals as float arrays, or say what is wrong with them."""
    n, total = _floats("pulls", pulls), _floats("totals", totals)
    if n.shape != total.shape or n.ndim < 2 or n.shape[-2] < 1 or n.shape[-1] < 2:
        raise ValueError(
            "pulls and totals must both have shape (batches, arms), with two arms or more, "
            f"not {n.shape} and {total.shape}"
        )
    _refuse("pulls", n, (n < 0) | (n != np.round(n)), "whole numbers, 0 or more")
    _refuse("totals", total, (n == 0) & (total != 0), "0 where there are no pulls")
    if binary:
        wrong = (total < 0) | (total > n) | (total != np.round(total))
        _refuse("totals", total, wrong, "whole numbers from 0 to pulls when binary=True")
    return n, total


def _scales(name: str, value: ArrayLike, count: int, each: str) -> NDArray:
    """Return ``count`` positive numbers from one, or from one for each arm or batch."""
    values = _floats(name, value)
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number or one for each {each}, not {value!r}")
    _refuse(name, values, values <= 0, "positive")
    return np.broadcast_to(values, count)


def _floats(name: str, value: ArrayLike) -> NDArray:
    try:
        values = np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array of numbers: {error}") from None
    _refuse(name, values, ~np.isfinite(values), "finite")
    return values


def _refuse(name: str, values: NDArray, wrong: NDArray, rule: str) -> None:
    if wrong.any():
        place = f" at {np.argwhere(wrong)[0].tolist()}" if values.ndim else ""
        raise ValueError(f"{name} must be {rule}, not {values[wrong][0]:g}{place}")
