"""Which arm has the highest sample mean after ``n`` pulls of each.

Both methods add positive terms only, so a chance of 1e-200 has as many right digits as one of 0.5.
Both sum a smooth bell at even steps. With a step of about the bell's own width, that is exact to
some nine digits, so the work does not grow with ``n``.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.special import betainc, betaincc, gammaln, log_ndtr, roots_sh_legendre, xlogy

from ..arrays import Floats
from ..bandits import Bandit
from .arguments import counts, require_bandit
from .information import kl_terms

UNDERFLOW = 750  # exp(-750) is zero in floating point
TAIL = 24  # the sums leave out a share of about exp(-24)
BLOCK = 2_000  # values of n times arms squared in one pass, which bounds the memory


def choice_probabilities(bandit: Bandit, n: ArrayLike) -> Floats:
    r"""Each arm's chance of having the highest sample mean after ``n`` pulls of every arm.

    This is the arm that explore-then-commit keeps, and Greedy at ``n=1``. Ties are broken fairly.
    For Gaussian arms,

    .. math::
        P(\hat a = a) = \int \varphi(z) \prod_{i \ne a}
            \Phi\big(z + (\mu_a - \mu_i)\sqrt{N}/\sigma\big)\,dz.

    For Bernoulli arms it is a sum over the winner's number of successes.

    Returns
    -------
    ndarray
        The shape of ``n``, with one more axis for the arms.

    Examples
    --------
    >>> bl.theory.choice_probabilities(bl.BernoulliBandit([0.6, 0.5]), n=1).round(6)
    array([0.55, 0.45])
    """
    require_bandit(bandit, "choice_probabilities")
    return winning_chances(bandit, counts("n", n), UNDERFLOW)


def winning_chances(bandit: Bandit, pulls: Floats, depth: float) -> Floats:
    """`choice_probabilities`, spending no work on the digits of chances below exp(-depth)."""
    if pulls.size == 0:
        return np.empty((*pulls.shape, bandit.arms))
    means, kind, copies = np.unique(bandit.means, return_inverse=True, return_counts=True)
    blocks = np.array_split(
        pulls.ravel(), min(pulls.size, 1 + pulls.size * bandit.arms**2 // BLOCK)
    )
    if bandit.binary:
        wins = [_bernoulli(means, copies, block, depth) for block in blocks]
    else:
        wins = [
            _gaussian((means[-1] - means) / bandit.sd, copies, block, depth) for block in blocks
        ]
    chances = np.concatenate(wins, axis=1)[kind].T
    return (chances / chances.sum(axis=1, keepdims=True)).reshape(*pulls.shape, bandit.arms)


def _nodes(low: Floats, high: Floats, step: Floats) -> tuple[Floats, NDArray, NDArray]:
    """Lay the ranges end to end: the points, the range of each point, and where ranges start."""
    sizes = ((high - low) // step).astype(int) + 1
    starts = np.cumsum(sizes) - sizes
    row = np.repeat(np.arange(len(sizes)), sizes)
    return low[row] + (np.arange(len(row)) - starts[row]) * step[row], row, starts


def _gaussian(gaps: Floats, copies: NDArray, n: Floats, depth: float) -> Floats:
    """Integrate over the winning mean x, in standard errors above the best true mean."""
    arms = copies.sum()
    hopeless = 2 * np.sqrt(depth)
    behind = np.minimum(np.outer(np.minimum(gaps, hopeless), np.sqrt(n)), hopeless)
    reach = np.sqrt(2 * (TAIL + np.log(arms)))
    # An arm that is d behind most often wins by meeting the best arm half way.
    low = -np.where(behind < hopeless, behind, 0).max(axis=0) / 2 - reach
    step = 0.8 / np.sqrt(arms)
    x, row, starts = _nodes(low, np.full_like(n, reach), np.full_like(n, step))
    z = x + behind[:, row]
    below = log_ndtr(z)
    density = np.exp(copies @ below - below - z**2 / 2) / np.sqrt(2 * np.pi)
    return step * np.add.reduceat(density, starts, axis=1)


def _bernoulli(means: Floats, copies: NDArray, n: Floats, depth: float) -> Floats:
    """Sum over the winning count k. A uniform draw u for each arm settles ties."""
    arms = copies.sum()
    *counts_to_sum, contested = _winning_counts(means, arms, n, depth)
    chances = np.outer(means == means[-1], np.full(len(n), 1 / copies[-1]))
    if not contested.any():
        return chances
    low, high, step, n = (values[contested] for values in (*counts_to_sum, n))
    k, row, starts = _nodes(low, high, step)
    fewer, equal = _count_chances(k, n[row], means, copies, depth)
    fewer += np.finfo(float).tiny  # so that an arm's own factor can be divided out
    others, repeated = np.zeros_like(equal), copies > 1
    # The integrand is a polynomial in u of degree K - 1, so this rule is exact.
    for u, weight in zip(*roots_sh_legendre((arms + 1) // 2), strict=True):
        beaten = fewer + u * equal
        again = beaten[repeated] ** (copies[repeated, None] - 1)
        others += weight * beaten.prod(axis=0) * again.prod(axis=0) / beaten
    chances[:, contested] = step * np.add.reduceat(equal * others, starts, axis=1)
    return chances


def _count_chances(
    k: Floats, n: Floats, means: Floats, copies: NDArray, depth: float
) -> tuple[Floats, Floats]:
    """Each arm's chances of fewer than k and of exactly k successes, wherever k can win."""
    fewer, equal = np.zeros((2, len(means), len(k)))
    # P(k) = P(k at the rate k/n) exp(-n kl(k/n, p)). All arms share the first factor, which makes
    # this quicker than scipy.stats.binom.
    peak = np.exp(_stirling(n) - _stirling(k) - _stirling(n - k))
    live, unbeaten = np.arange(len(k)), np.ones(len(k))
    for i, p in reversed(list(enumerate(means))):
        below = _fewer(k, n, p)
        mean, rest = n * p, n * (1 - p)
        at = peak * np.exp(-kl_terms(k, mean, mean - k) - kl_terms(n - k, rest, rest - (n - k)))
        fewer[i, live], equal[i, live] = below, at
        # Going from the best arm down, drop the counts that some arm is all but sure to beat.
        unbeaten *= (below + at) ** copies[i]
        keep = unbeaten > np.exp(-depth)
        live, unbeaten, k, n, peak = (values[keep] for values in (live, unbeaten, k, n, peak))
    return fewer, equal


def _stirling(m: Floats) -> Floats:
    """log(m!) - m log m + m, by Stirling's series where subtracting would lose digits."""
    small, large = np.arange(100), np.maximum(m, 100)
    table = gammaln(small + 1) - xlogy(small, small) + small
    series = np.log(2 * np.pi * large) / 2 + (1 - 1 / (30 * large**2)) / (12 * large)
    return np.where(m < 100, table[np.minimum(m, 99).astype(int)], series)


def _fewer(k: Floats, n: Floats, p: float) -> Floats:
    """The chance of fewer than k successes in n."""
    chance = (k > 0).astype(float)
    unsure = (k > 0) & (k < n * p + _reach(n, p, TAIL))
    k, n = k[unsure], n[unsure]
    # betainc is five times faster, but 1 - p rounds away the digits of a tiny p.
    chance[unsure] = betaincc(k, n - k + 1, p) if p < 1e-4 else betainc(n - k + 1, k, 1 - p)
    return chance


def _reach(n: Floats, p: float | Floats, tail: float) -> Floats:
    """How far above its mean a binomial count gets with chance exp(-tail), after Bernstein."""
    return np.sqrt(2 * tail * n * p * (1 - p)) + tail * np.maximum(1 - 2 * p, 0) / 3 + 2


def _winning_counts(means: Floats, arms: int, n: Floats, depth: float) -> tuple[NDArray, ...]:
    """The range of winning counts, a step fine enough for it, and whether a worse arm can win."""
    best, tail = means[-1], TAIL + np.log(arms)
    ones, zeros = np.sqrt(means * best), np.sqrt((1 - means) * (1 - best))
    affinity = np.maximum(ones + zeros, np.finfo(float).tiny)
    # An upset has chance at most affinity ** (2 n), and happens near the rate ones / affinity.
    possible = np.outer(-2 * np.log(affinity), n) < depth
    meeting = np.where(possible, (ones / affinity)[:, None], best).min(axis=0)
    low = np.maximum(np.floor(n * meeting - _reach(n, 1 - meeting, tail)), 0)
    high = np.minimum(np.ceil(n * best + _reach(n, best, tail)), n)
    width = np.sqrt(np.minimum(low * (n - low), high * (n - high)) / n / arms)
    return low, high, np.maximum(np.floor(width), 1), np.asarray(possible[:-1].any(axis=0))
