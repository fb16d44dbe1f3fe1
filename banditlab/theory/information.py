"""How different two distributions are, and how well any test can tell them apart."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import erf, rel_entr

from ..arrays import Floats
from ..bandits import Bandit
from ..validation import positive
from .arguments import at_least, chances, divergences, plain, reals, require_bandit


def kl_divergence(p: ArrayLike, q: ArrayLike) -> Any:
    r"""The Kullback-Leibler divergence of two lists of chances, along the last axis.

    .. math:: \mathrm{KL}(P \| Q) = \sum_x p(x) \log\frac{p(x)}{q(x)}

    Examples
    --------
    >>> round(bl.theory.kl_divergence([0.5, 0.5], [0.9, 0.1]), 4)
    0.5108
    """
    first, second = _two_laws(p, q)
    return plain(kl_terms(first, second, second - first).sum(axis=-1))


def bernoulli_kl(p: ArrayLike, q: ArrayLike) -> Any:
    r"""The divergence of one toss of a ``p``-coin from one toss of a ``q``-coin.

    .. math:: p \log\frac{p}{q} + (1 - p) \log\frac{1 - p}{1 - q}

    Examples
    --------
    >>> round(bl.theory.bernoulli_kl(0.5, 0.6), 5)
    0.02041
    """
    p, q = chances("p", p), chances("q", q)
    return plain(kl_terms(p, q, q - p) + kl_terms(1 - p, 1 - q, p - q))


def gaussian_kl(mean: ArrayLike, other: ArrayLike, sd: float = 1.0) -> Any:
    r"""The divergence of one draw from each of two Gaussians with the same ``sd``.

    .. math:: (\mu - \mu')^2 / (2 \sigma^2)

    Examples
    --------
    >>> bl.theory.gaussian_kl(0.0, 0.5)
    0.125
    """
    return plain(((reals("mean", mean) - reals("other", other)) / positive("sd", sd)) ** 2 / 2)


def arm_kl(bandit: Bandit, means: ArrayLike) -> Floats:
    """The divergence of one pull of each arm from one pull of an arm with another mean."""
    if bandit.binary:
        return bernoulli_kl(bandit.means, means)
    return gaussian_kl(bandit.means, means, bandit.sd)


def history_kl(bandit: Bandit, other: Bandit, pulls: ArrayLike) -> Any:
    r"""The divergence between all that one policy sees on ``bandit`` and on ``other``.

    .. math:: \mathrm{KL}(P \| Q) = \sum_a \mathbb E_P[N_a]\, \mathrm{KL}(\mu_a \| \mu'_a)

    ``pulls`` holds the policy's mean pulls of each arm on ``bandit``, along the last axis.

    Examples
    --------
    >>> p, q = bl.GaussianBandit([0.5, 0.0]), bl.GaussianBandit([0.5, 1.0])
    >>> bl.theory.history_kl(p, q, pulls=[90, 10])
    5.0
    """
    require_bandit(bandit, "history_kl")
    require_bandit(other, "history_kl", "other")
    if (bandit.binary, bandit.sd, bandit.arms) != (other.binary, other.sd, other.arms):
        raise ValueError(f"the bandits must differ in their means only, got {bandit} and {other}")
    pulls = at_least("pulls", pulls, 0)
    if pulls.shape[-1:] != (bandit.arms,):
        raise ValueError(f"pulls needs a count for each of {bandit.arms} arms, got {pulls}")
    return plain((pulls * np.where(pulls > 0, arm_kl(bandit, other.means), 0)).sum(axis=-1))


def total_variation(p: ArrayLike, q: ArrayLike) -> Any:
    r"""The most by which two lists of chances disagree on any event, along the last axis.

    .. math:: \mathrm{TV}(P, Q) = \frac12 \sum_x |p(x) - q(x)| = 1 - \sum_x \min\{p(x), q(x)\}

    Examples
    --------
    >>> bl.theory.total_variation([0.5, 0.5], [0.75, 0.25])
    0.25
    """
    first, second = _two_laws(p, q)
    return plain(np.abs(first - second).sum(axis=-1) / 2)


def gaussian_total_variation(
    mean: ArrayLike, other: ArrayLike, sd: float = 1.0, n: ArrayLike = 1
) -> Any:
    r"""The total variation between ``n`` draws from each of two Gaussians with the same ``sd``.

    .. math:: 2\,\Phi\big(|\mu - \mu'| \sqrt{n} / (2\sigma)\big) - 1

    Examples
    --------
    >>> round(bl.theory.gaussian_total_variation(0.0, 0.2, n=100), 4)
    0.6827
    """
    return plain(erf(np.sqrt(at_least("n", n, 0) * gaussian_kl(mean, other, sd)) / 2))


def pinsker_bound(kl: ArrayLike) -> Any:
    r"""Pinsker's upper bound on total variation, the sharper one for a small divergence.

    .. math:: \mathrm{TV} \le \sqrt{\mathrm{KL}/2}

    Examples
    --------
    >>> bl.theory.pinsker_bound(0.5)
    0.5
    """
    return plain(np.sqrt(divergences(kl) / 2))


def bretagnolle_huber_bound(kl: ArrayLike) -> Any:
    r"""Bretagnolle and Huber's upper bound on total variation, which never passes 1.

    .. math:: \mathrm{TV} \le \sqrt{1 - e^{-\mathrm{KL}}}

    Examples
    --------
    >>> round(bl.theory.bretagnolle_huber_bound(3.0), 4)
    0.9748
    """
    return plain(np.sqrt(-np.expm1(-divergences(kl))))


def overlap_bound(kl: ArrayLike) -> Any:
    r"""The Bretagnolle-Huber inequality: a floor under the sum of a test's two chances of error.

    .. math:: P(\text{say } Q) + Q(\text{say } P) \ge 1 - \mathrm{TV} \ge e^{-\mathrm{KL}}/2

    Examples
    --------
    >>> bl.theory.overlap_bound(0.0)
    0.5
    """
    return plain(np.exp(-divergences(kl)) / 2)


def square_root_bound(chance: ArrayLike, kl: ArrayLike) -> Any:
    r"""The square-root lemma: a floor under an event's chance in a second world.

    .. math:: \sqrt{Q(B)} \ge \sqrt{P(B)} - \sqrt{\mathrm{KL}}

    ``chance`` is :math:`P(B)`, and the divergence may be taken in either direction. For a rare
    event this keeps far more than :math:`P(B)` minus `pinsker_bound`.

    Examples
    --------
    >>> bl.theory.square_root_bound(chance=1 / 16, kl=1 / 64)
    0.015625
    """
    return plain(np.maximum(np.sqrt(chances("chance", chance)) - np.sqrt(divergences(kl)), 0) ** 2)


def tree_bound(kl: ArrayLike) -> Any:
    r"""The tree lemma: a lower bound on any test's mean chance of error among ``K`` worlds.

    .. math::
        \frac1K \sum_i Q_i(\Psi \ne i)
            \ge \frac{1}{2K} \sum_{\text{edges } (i, k)} e^{-\mathrm{KL}(Q_i \| Q_k)}

    The last axis of ``kl`` holds the divergences along the :math:`K - 1` edges of any tree that
    joins the worlds, each in either direction.

    Examples
    --------
    >>> bl.theory.tree_bound([0.0, 0.0, 0.0])
    0.375
    """
    edges = np.atleast_1d(overlap_bound(kl))
    return plain(edges.sum(axis=-1) / (edges.shape[-1] + 1))


def _law(name: str, value: ArrayLike) -> Floats:
    law = np.atleast_1d(chances(name, value))
    totals = np.atleast_1d(law.sum(axis=-1))
    wrong = np.abs(totals - 1) > 1e-6
    if wrong.any():
        raise ValueError(f"the chances in {name} must add up to 1, got {totals[wrong][0]:g}")
    return law


def _two_laws(p: ArrayLike, q: ArrayLike) -> tuple[Floats, Floats]:
    first, second = _law("p", p), _law("q", q)
    if first.shape[-1] != second.shape[-1]:
        raise ValueError(
            f"p and q must list the same outcomes, got {first.shape[-1]} and {second.shape[-1]}"
        )
    return first, second


def kl_terms(p: Floats, q: Floats, rise: Floats) -> Floats:
    """p log(p/q) + q - p, with rise = q - p. No term is negative, so their sum loses nothing."""
    close = np.abs(rise) < 1e-4 * p
    x = np.where(close, rise, 0) / np.where(close, p, 1)
    return np.where(close, p * x**2 * (1 / 2 - x / 3 + x**2 / 4), rel_entr(p, q) + rise)
