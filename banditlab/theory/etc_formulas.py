"""Explore-then-commit: its exact regret, the lecture's bound, and the minimiser of each."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..bandits import Bandit
from ..validation import whole_number
from .arguments import at_least, counts, deltas, plain, require_bandit
from .choice import TAIL, winning_chances


def etc_regret(bandit: Bandit, horizon: ArrayLike, n: ArrayLike) -> Any:
    r"""The exact regret of explore-then-commit, for one ``n`` or a whole curve.

    .. math:: R(T) = N \sum_a \Delta_a + (T - NK) \sum_a \Delta_a P(\hat a = a)

    ``horizon`` and ``n`` broadcast against each other.

    Examples
    --------
    >>> bandit = bl.GaussianBandit([0.6, 0.5, 0.5])
    >>> bl.theory.etc_regret(bandit, horizon=50_000, n=[100, 1044]).round(1)
    array([1840.5,  306.4])
    """
    require_bandit(bandit, "etc_regret")
    pulls = counts("n", n)
    left = _left_to_exploit(counts("horizon", horizon), pulls, bandit.arms)
    # An arm's exploring costs at least its gap, so a chance far below 1/T adds nothing to that.
    depth = TAIL + np.log(left.max(initial=1))
    wrong = winning_chances(bandit, pulls, depth) @ bandit.gaps
    return plain(pulls * bandit.gaps.sum() + left * wrong)


def etc_best_n(bandit: Bandit, horizon: int) -> int:
    """The pulls an arm that minimise explore-then-commit's exact regret on this bandit.

    Gaps of very different sizes can give the curve several dips, so each dip of a coarse scan is
    followed down to a whole number. If all arms are equal, the answer is 1.

    Examples
    --------
    >>> bl.theory.etc_best_n(bl.GaussianBandit([0.6, 0.5]), horizon=50_000)
    1193
    """
    require_bandit(bandit, "etc_best_n")
    horizon = whole_number("horizon", horizon)
    _left_to_exploit(horizon, 1, bandit.arms)
    if not bandit.gaps.any():
        return 1

    def descend(low: float, high: float) -> tuple[float, int]:
        while True:
            n = np.unique(np.linspace(low, high, 17).round())
            regret = etc_regret(bandit, horizon, n)
            i = regret.argmin()
            if len(n) == high - low + 1:
                return regret[i], int(n[i])
            low, high = n[max(i - 1, 0)], n[min(i + 1, len(n) - 1)]

    most = horizon // bandit.arms
    scan = np.unique(np.geomspace(1, most, 2 + int(8 * np.log(most))).round())
    scan = np.pad(np.minimum(scan, most), 1, mode="edge")
    curve = np.pad(etc_regret(bandit, horizon, scan[1:-1]), 1, constant_values=np.inf)
    dips = np.flatnonzero((curve[1:-1] < curve[:-2]) & (curve[1:-1] <= curve[2:]))
    return min(descend(scan[i], scan[i + 2]) for i in dips)[1]


def etc_bound(n: ArrayLike, horizon: ArrayLike, arms: int, delta: float = 0.05) -> Any:
    r"""The lecture's bound on explore-then-commit's pseudo-regret, for rewards in [0, 1].

    .. math:: \bar R(T) \le NK + 2T\sqrt{L/N}, \qquad L = \log(K/\delta)

    It holds with chance at least :math:`1 - \delta`. Add :math:`\delta T` to bound the mean.

    Examples
    --------
    >>> round(bl.theory.etc_bound(n=1044, horizon=50_000, arms=3, delta=0.05))
    9394
    """
    pulls, horizons = at_least("n", n, 1), at_least("horizon", horizon, 1)
    level = _level(arms, delta)
    _left_to_exploit(horizons, pulls, arms)
    return plain(pulls * arms + 2 * horizons * np.sqrt(level / pulls))


def etc_bound_n(horizon: ArrayLike, arms: int, delta: float = 0.05) -> Any:
    r"""The whole number of pulls an arm, at most :math:`T/K`, that minimises `etc_bound`.

    .. math:: N \approx (T\sqrt{L}/K)^{2/3}, \qquad L = \log(K/\delta)

    Examples
    --------
    >>> bl.theory.etc_bound_n(horizon=50_000, arms=3, delta=0.05)
    1044
    """
    horizons, level = at_least("horizon", horizon, 1), _level(arms, delta)
    _left_to_exploit(horizons, 1, arms)
    n = np.floor((horizons * np.sqrt(level) / arms) ** (2 / 3))
    root, next_root = np.sqrt(n), np.sqrt(n + 1)
    one_more_pays = arms * root * next_root * (root + next_root) < 2 * horizons * np.sqrt(level)
    return plain(np.minimum(n + one_more_pays, horizons // arms).astype(np.int64))


def etc_bound_minimum(horizon: ArrayLike, arms: int, delta: float = 0.05) -> Any:
    r"""The least value of `etc_bound` over all real :math:`N`.

    .. math:: 3 K^{1/3} T^{2/3} L^{1/3}, \qquad L = \log(K/\delta)

    Examples
    --------
    >>> round(bl.theory.etc_bound_minimum(horizon=50_000, arms=3, delta=0.05))
    9394
    """
    level = _level(arms, delta)
    return plain(3 * np.cbrt(arms * level) * at_least("horizon", horizon, 1) ** (2 / 3))


def _level(arms: int, delta: float) -> Floats:
    return np.log(whole_number("arms", arms, minimum=2)) - np.log(deltas(delta))


def _left_to_exploit(horizon: ArrayLike, n: ArrayLike, arms: int) -> Floats:
    horizon, n = np.broadcast_arrays(horizon, n)
    left = np.asarray(horizon - n * arms)
    if (left < 0).any():
        i = left.argmin()
        raise ValueError(
            f"n={n.flat[i]:.15g} pulls of each of {arms} arms do not fit in "
            f"horizon={horizon.flat[i]:.15g}"
        )
    return left
