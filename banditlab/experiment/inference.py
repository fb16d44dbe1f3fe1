"""Tests and intervals for the difference between two arms, after adaptive allocation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..validation import number, positive, probability, whole_number
from .figures import rounded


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
        How many chances to stop the interval and the p-value allow for.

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
    batch cancels. This is exact for Gaussian rewards of known ``sd``, and otherwise needs batches
    large enough for the central limit theorem (Zhang, Janson and Murphy 2020, arXiv 2002.03217).

    Parameters
    ----------
    pulls, totals : array (batches, arms), or (runs, batches, arms)
        The outcomes seen and their sum in each batch alone, not cumulative.
    sd : float, or one for each arm
        The noise scale of one outcome. Required unless ``binary``.
    binary : bool
        Outcomes are 0 or 1, so a missing ``sd`` is estimated from the success rates. The interval
        then errs on the wide side when the two rates are far apart.
    arm, against : int
        The difference is ``arm``'s mean minus ``against``'s.
    null : float
        The difference that ``z`` and ``p_value`` test.
    level : float
        The interval's confidence level.
    weights : one for each batch, optional
        Weights on the scores, chosen before the experiment. Equal by default; the square roots of
        the planned sizes have more power when batches differ in size.
    looks : int, optional
        The number of batches after which the comparison could have ended. A policy that drops an
        arm stops the sum when it looks extreme, so the error chance is divided by ``looks`` (the
        union bound). By default it is 1 if every batch holds both arms, else the number of
        batches. Set it whenever the policy *could* have dropped an arm, even if it did not.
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
    Difference(0.04, 95% interval 0.00767 to 0.0723, p=0.015, batches=2, looks=1)
    """
    from scipy.special import ndtr, ndtri, stdtr, stdtrit

    n, total = _tables(pulls, totals, binary)
    batches, arms = n.shape[-2:]
    pair = [whole_number("arm", arm, 0, arms - 1), whole_number("against", against, 0, arms - 1)]
    if arm == against:
        raise ValueError(f"arm and against must differ, but both are {arm}")
    null, level = number("null", null), probability("level", level)
    if sd is not None:
        variance = _scales("sd", sd, arms, "arm")[pair] ** 2
    elif binary:
        variance = _binary_variance(n[..., pair], total[..., pair])
    else:
        raise ValueError("give the noise scale sd, or binary=True if the outcomes are 0 or 1")

    both = (n[..., pair] > 0).all(axis=-1)
    n, total = np.maximum(n[..., pair], 1), total[..., pair]
    difference = total[..., 0] / n[..., 0] - total[..., 1] / n[..., 1]
    weight = both * _scales("weights", 1.0 if weights is None else weights, batches, "batch")
    share = weight / np.sqrt((variance / n).sum(axis=-1))
    used = both.sum(axis=-1)
    whole_share = np.where(used > 0, share.sum(axis=-1), np.nan)
    estimate = (share * difference).sum(axis=-1) / whole_share
    se = np.sqrt((weight**2).sum(axis=-1)) / whole_share
    z = (estimate - null) / se

    if looks is None:
        chances = np.where(used < batches, batches, 1)
    else:
        chances = np.full_like(used, whole_number("looks", looks))
    tail = (1 - level) / (2 * chances)
    if df is None:
        critical, p_value = -ndtri(tail), 2 * ndtr(-abs(z))
    else:
        critical, p_value = -stdtrit(positive("df", df), tail), 2 * stdtr(df, -abs(z))
    return Difference(
        estimate=estimate,
        se=se,
        low=np.where(used > 0, estimate - critical * se, -np.inf)[()],
        high=np.where(used > 0, estimate + critical * se, np.inf)[()],
        level=level,
        z=z,
        p_value=np.fmin(chances * p_value, 1.0),
        batches=used,
        looks=chances[()],
    )


def _binary_variance(n: NDArray, total: NDArray) -> NDArray:
    """Return each arm's p(1 − p), or that of both arms together if it is larger.

    An unlucky arm has a low rate, few pulls, and so too small a variance just when it matters.
    One extra success and one extra failure keep no clicks from looking like certainty.
    """
    own, pooled = (
        (total.sum(axis=over, keepdims=True) + 1) / (n.sum(axis=over, keepdims=True) + 2)
        for over in (-2, (-2, -1))
    )
    return np.maximum(own * (1 - own), pooled * (1 - pooled))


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
