"""How far a sample mean strays from the true mean."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..validation import positive
from .arguments import at_least, counts, deltas, plain, positives


def subgaussian_tail(n: ArrayLike, radius: ArrayLike, sd: float = 1.0) -> Any:
    r"""Bound the chance that a mean of ``n`` sub-Gaussian rewards misses by ``radius`` or more.

    .. math:: P(|\hat\mu - \mu| \ge \rho) \le \min\{1,\ 2 \exp(-N \rho^2 / (2 \sigma^2))\}

    Examples
    --------
    >>> round(bl.theory.subgaussian_tail(n=100, radius=0.2), 4)
    0.2707
    """
    z = at_least("radius", radius, 0) / positive("sd", sd)
    return plain(np.minimum(1, 2 * np.exp(-positives("n", n) * z**2 / 2)))


def subgaussian_radius(n: ArrayLike, delta: ArrayLike, arms: ArrayLike = 1, sd: float = 1.0) -> Any:
    r"""The radius that holds for all ``arms`` sub-Gaussian means at once, but for chance ``delta``.

    .. math:: \rho = \sigma \sqrt{2 \log(2K/\delta) / N}

    The union bound gives each of the :math:`K` arms a failure chance of :math:`\delta/K`.

    Examples
    --------
    >>> round(bl.theory.subgaussian_radius(n=100, delta=0.05, arms=3), 4)
    0.3094
    """
    level = np.log(2 * counts("arms", arms)) - np.log(deltas(delta))
    return plain(positive("sd", sd) * np.sqrt(2 * level / positives("n", n)))


def hoeffding_tail(n: ArrayLike, radius: ArrayLike) -> Any:
    r"""Hoeffding's inequality for rewards in [0, 1], which are sub-Gaussian with scale 1/2.

    .. math:: P(|\hat\mu - \mu| \ge \rho) \le \min\{1,\ 2 \exp(-2 N \rho^2)\}

    Examples
    --------
    >>> round(bl.theory.hoeffding_tail(n=100, radius=0.1), 4)
    0.2707
    """
    return subgaussian_tail(n, radius, sd=0.5)


def hoeffding_radius(n: ArrayLike, delta: ArrayLike, arms: ArrayLike = 1) -> Any:
    r"""The radius that holds for all ``arms`` means of [0, 1] rewards, but for chance ``delta``.

    .. math:: \rho = \sqrt{\log(2K/\delta) / (2N)}

    Examples
    --------
    >>> round(bl.theory.hoeffding_radius(n=100, delta=0.05), 4)
    0.1358
    """
    return subgaussian_radius(n, delta, arms, sd=0.5)
