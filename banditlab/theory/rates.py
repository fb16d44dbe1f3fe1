"""How regret grows with the horizon under M batches, and how to measure that growth."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import ndtri, stdtrit

from ..validation import number, whole_number
from .arguments import at_least, batches_within, counts, plain, positives

type Kind = Literal["minimax", "problem-dependent"]


def is_minimax(kind: Kind) -> bool:
    """Which of the paper's two regrets is meant."""
    if kind not in ("minimax", "problem-dependent"):
        raise ValueError(f"kind must be 'minimax' or 'problem-dependent', got {kind!r}")
    return kind == "minimax"


def minimax_exponent(batches: ArrayLike) -> Any:
    r"""The power of :math:`T` in the minimax regret of :math:`M` batches.

    .. math:: e_M = 1 / (2 - 2^{1-M})

    Examples
    --------
    >>> bl.theory.minimax_exponent([1, 2, 3]).round(4)
    array([1.    , 0.6667, 0.5714])
    """
    return plain(1 / (2 - 2 ** (1 - counts("batches", batches))))


def minimax_rate(horizon: ArrayLike, batches: int, arms: int) -> Any:
    r"""The minimax regret of :math:`M` batches, without its constants and logarithms.

    .. math:: \sqrt{K}\, T^{e_M}

    Examples
    --------
    >>> round(bl.theory.minimax_rate(horizon=50_000, batches=3, arms=3))
    839
    """
    horizons, batches = batches_within(horizon, batches)
    return plain(
        np.sqrt(whole_number("arms", arms, minimum=2)) * horizons ** minimax_exponent(batches)
    )


def problem_dependent_rate(horizon: ArrayLike, batches: int, arms: int) -> Any:
    r"""The worst regret times gap of :math:`M` batches, without its constants and logarithms.

    .. math:: K\, T^{1/M}

    Examples
    --------
    >>> round(bl.theory.problem_dependent_rate(horizon=1_000_000, batches=3, arms=3))
    300
    """
    horizons, batches = batches_within(horizon, batches)
    return plain(whole_number("arms", arms, minimum=2) * horizons ** (1 / batches))


def batches_needed(horizon: ArrayLike, factor: float = 2.0, kind: Kind = "minimax") -> Any:
    r"""The fewest batches whose rate is within ``factor`` of the rate without batches.

    With :math:`C` for ``factor``, this is the least :math:`M` such that

    .. math::
        T^{e_M} \le C \sqrt{T} \quad \text{(minimax)}, \qquad
        T^{1/M} \le C \log T \quad \text{(problem-dependent)}.

    These grow as :math:`\log\log T` and :math:`\log T/\log\log T`. Like the rates, they leave out
    constants. They never exceed :math:`T`.

    Examples
    --------
    >>> bl.theory.batches_needed([10**3, 10**6, 10**12], factor=2)
    array([3, 4, 5])
    >>> bl.theory.batches_needed(10**6, factor=2, kind="problem-dependent")
    5
    """
    horizons, slack = at_least("horizon", horizon, 2), _log_factor(factor)
    log = np.log(horizons)
    if is_minimax(kind):
        return _round_up(np.log2(1 + log / (2 * slack)), horizons)
    return _round_up(log / (slack + np.log(np.maximum(log, 1))), horizons)


def batches_sufficient(horizon: ArrayLike, factor: float = 2.0, kind: Kind = "minimax") -> Any:
    r"""The fewest batches after which more would improve BaSE's bound by at most ``factor``.

    For the minimax regret this is `batches_needed`. BaSE's problem-dependent bound already
    carries a :math:`\log T`, so there it is the least :math:`M` such that

    .. math:: T^{1/M} \le C, \quad \text{that is,} \quad M \ge \log T / \log C.

    Examples
    --------
    >>> bl.theory.batches_sufficient(10**6, factor=2, kind="problem-dependent")
    20
    """
    if is_minimax(kind):
        return batches_needed(horizon, factor)
    horizons = at_least("horizon", horizon, 2)
    return _round_up(np.log(horizons) / _log_factor(factor), horizons)


def _log_factor(factor: float) -> float:
    if number("factor", factor) <= 1:
        raise ValueError(f"factor must be above 1, got {factor}")
    return float(np.log(factor))


def _round_up(batches: np.ndarray, horizons: np.ndarray) -> Any:
    """Round up, but not past an exact whole number that rounding error has nudged."""
    return plain(np.clip(np.ceil(batches * (1 - 1e-14)), 1, np.floor(horizons)).astype(np.int64))


@dataclass(frozen=True)
class ExponentFit:
    """A fitted power law: what `fit_exponent` returns.

    Attributes
    ----------
    exponent, se, low, high
        The power of the horizon, its standard error, and the ends of its 95% interval.
    constant
        The factor in front.

    Examples
    --------
    >>> fit = bl.theory.fit_exponent([1, 4, 16], [3, 6, 12])
    >>> round(fit.constant, 6), round(fit.exponent, 6)
    (3.0, 0.5)
    """

    exponent: float
    se: float
    low: float
    high: float
    constant: float

    def __str__(self) -> str:
        return f"{self.exponent:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"


def fit_exponent(
    horizons: ArrayLike, regrets: ArrayLike, se: ArrayLike | None = None, log_power: float = 0.0
) -> ExponentFit:
    r"""Fit a power of the horizon to a sweep, by least squares on logarithms.

    .. math:: R(T) \approx C\, T^{p} (\log T)^{q}

    Parameters
    ----------
    horizons, regrets
        Three or more points of the sweep.
    se
        The regrets' standard errors, if simulated independently. The interval comes from these
        or from the scatter about the line, whichever makes it wider. Neither covers the bias of
        a wrong ``log_power``.
    log_power
        The known power :math:`q` of the logarithm, which is divided out before the fit.

    Examples
    --------
    >>> print(bl.theory.fit_exponent([100, 1_000, 10_000, 100_000], [21, 103, 460, 2170]))
    0.669 (95% interval 0.647 to 0.692)
    """
    horizons, regrets = positives("horizons", horizons), positives("regrets", regrets)
    if horizons.ndim != 1 or horizons.shape != regrets.shape:
        raise ValueError(
            f"horizons and regrets must be lists of one length, got shapes {horizons.shape} "
            f"and {regrets.shape}"
        )
    if len(horizons) < 3 or np.ptp(horizons) == 0:
        raise ValueError(f"horizons needs three or more points, not all equal, got {horizons}")
    x, y = np.log(horizons), np.log(regrets)
    if number("log_power", log_power):
        y = y - log_power * np.log(np.log(at_least("horizons", horizons, 2)))
    weights = (x - x.mean()) / np.sum((x - x.mean()) ** 2)
    exponent = weights @ y
    intercept = y.mean() - exponent * x.mean()
    freedom = len(x) - 2
    scatter = np.sum((y - intercept - exponent * x) ** 2) / freedom
    error = float(np.sqrt(scatter * (weights @ weights)))
    margin = stdtrit(freedom, 0.975) * error
    if se is not None:
        errors = at_least("se", se, 0)
        if errors.shape not in ((), regrets.shape):
            raise ValueError(f"se needs one value for each of {len(x)} regrets, got {errors}")
        noise = float(np.linalg.norm(weights * errors / regrets))
        error, margin = max(error, noise), max(margin, ndtri(0.975) * noise)
    fitted = np.array([exponent, error, exponent - margin, exponent + margin, np.exp(intercept)])
    return ExponentFit(*fitted.tolist())
