"""What is possible with a result after every pull: UCB1's bound and the Lai-Robbins limit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..bandits import Bandit
from .arguments import at_least, plain, require_bandit
from .information import arm_kl


def ucb1_bound(bandit: Bandit, horizon: ArrayLike) -> Any:
    r"""An upper bound on the regret of UCB1, whose bonus is :math:`\sigma\sqrt{2 \log t / n}`.

    For Bernoulli arms (:math:`\sigma = 1`) it is that of Auer, Cesa-Bianchi and Fischer (2002):

    .. math:: R(T) \le \sum_{\Delta_a > 0} \frac{8 \log T}{\Delta_a} + (1 + \pi^2/3) \Delta_a.

    Its proof needs an index to fail with chance :math:`t^{-4}`. Gaussian noise is twice as wide
    as that of rewards in [0, 1], and gives only :math:`t^{-1}`, so for Gaussian arms the bound is

    .. math::
        R(T) \le \sum_{\Delta_a > 0} \Delta_a
            + \frac{8 \sigma^2}{\Delta_a} \big(2 \log T + \sqrt{\pi \log T} + 1\big).

    Notes
    -----
    For the second, let :math:`\sigma = 1` and :math:`\epsilon = \Delta_a/2`. After its first pull,
    arm :math:`a` is pulled only if the best arm's index is below :math:`\mu^* - \epsilon` or its
    own is above. In round :math:`t` the first has chance at most
    :math:`\sum_n t^{-1} e^{-n\epsilon^2/2} \le 2/(t\epsilon^2)`, which sums to at most
    :math:`2 \log T/\epsilon^2`. The second happens, on average, at no more than
    :math:`\int_0^\infty \exp(-(\epsilon\sqrt{n} - \sqrt{2 \log T})_+^2/2)\,dn
    = 2 (\log T + \sqrt{\pi \log T} + 1)/\epsilon^2` values of :math:`n`.

    Examples
    --------
    >>> round(bl.theory.ucb1_bound(bl.BernoulliBandit([0.6, 0.5, 0.5]), horizon=50_000))
    1732
    """
    require_bandit(bandit, "ucb1_bound")
    log = np.log(at_least("horizon", horizon, 1))
    gaps = bandit.gaps[bandit.gaps > 0]
    hardness = np.sum(8 * bandit.sd**2 / gaps)
    if bandit.binary:
        return plain(hardness * log + (1 + np.pi**2 / 3) * gaps.sum())
    return plain(hardness * (2 * log + np.sqrt(np.pi * log) + 1) + gaps.sum())


def lai_robbins_constant(bandit: Bandit) -> float:
    r"""The least regret per :math:`\log T` of any policy that does well on every bandit.

    .. math::
        \liminf_{T \to \infty} \frac{R(T)}{\log T}
            \ge \sum_{\Delta_a > 0} \frac{\Delta_a}{\mathrm{KL}(\mu_a \| \mu^*)}

    This is a limit: at a finite horizon, regret can be below the constant times :math:`\log T`.

    Examples
    --------
    >>> round(bl.theory.lai_robbins_constant(bl.GaussianBandit([0.6, 0.5, 0.5])), 6)
    40.0
    """
    require_bandit(bandit, "lai_robbins_constant")
    worse = bandit.gaps > 0
    kl = arm_kl(bandit, bandit.means.max())
    return float(np.sum(bandit.gaps[worse] / kl[worse]))
