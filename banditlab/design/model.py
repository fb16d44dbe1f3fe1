"""A fast, smooth estimate of a design's regret, for an optimiser to call hundreds of times.

It plays the rule of `Design`, catching up, with fractional pulls, in units where the horizon and
the noise scale are both 1. Three devices make a thousand runs as good as tens of thousands:

- The noise is quasi-random, and the same for every design and instance.
- The best arm's noise in the last exploring batch is not drawn but integrated out.
- Half the runs give the best arm one unlucky batch, and are weighted down to match. Losing the
  best arm early is rare and ruinous, and plain sampling would hardly ever see it.
"""

import numpy as np
from numba import njit
from numpy import float32
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats
from .lattice import weighted_noise

Singles = NDArray[np.float32]

ZERO, HALF, ONE = float32(0), float32(0.5), float32(1)
TINY, FAR = float32(1e-30), float32(1e30)
# Abramowitz and Stegun 26.2.19: 1 - Phi(x) = (1 + D1 x + ... + D6 x^6)^-16 / 2, within 2e-7.
D1, D2, D3, D4, D5, D6 = np.array(
    [4.98673470e-2, 2.11410061e-2, 3.2776263e-3, 3.80036e-5, 4.88906e-5, 5.3830e-6], float32
)
CERTAIN = float32(9)


def model_regret(
    sizes: ArrayLike,
    cutoffs: ArrayLike,
    gaps: Floats,
    runs: int = 1024,
    blocks: int = 1,
) -> Floats:
    """The regret of a design on each row of `gaps`, with gaps and regret in noise scales.

    Each row must start with the best arm's 0. Instance `i` is played `runs` times on block
    `i % blocks` of the noise, so several blocks let errors cancel in a mean over instances.
    """
    sizes = np.asarray(sizes, float)
    horizon = sizes.sum()
    if len(sizes) == 1:
        return horizon * gaps.mean(axis=1)
    noise, weights = weighted_noise(gaps.shape[1], len(sizes), runs, blocks)
    regret = np.zeros(len(gaps))
    _play(
        (sizes / horizon).astype(float32),
        np.array(cutoffs, float32),
        np.ascontiguousarray(gaps * np.sqrt(horizon), float32),
        noise,
        weights,
        np.zeros((5, gaps.shape[1], runs), float32),
        np.zeros((7, runs), float32),
        regret,
    )
    return regret * np.sqrt(horizon)


@njit(cache=True, fastmath=True, error_model="numpy")
def _play(
    sizes: Singles,
    cutoffs: Singles,
    gaps: Singles,
    noise: Singles,
    weights: Singles,
    per_arm: Singles,
    per_run: Singles,
    regret: Floats,
) -> None:
    """Fill `regret`. Runs are the inner loop throughout, so the processor takes many at once."""
    blocks, exploring, arms, runs = noise.shape
    # For each arm: its pulls n, 1 / sqrt(n), its mean, its share (1 - u)², and what it is owed.
    pulls, errors, means, shares, owed = per_arm[0], per_arm[1], per_arm[2], per_arm[3], per_arm[4]
    lead, lead_error, lead_gap = per_run[0], per_run[1], per_run[2]
    all_shares, all_owed, pool, cost = per_run[3], per_run[4], per_run[5], per_run[6]
    first = sizes[0] / float32(arms)
    for i in range(len(gaps)):
        block = i % blocks
        for a in range(arms):
            for r in range(runs):
                pulls[a, r], means[a, r], shares[a, r], owed[a, r] = ZERO, ZERO, ONE, ONE
        for r in range(runs):
            all_owed[r], cost[r] = arms, ZERO
        for m in range(exploring):
            size, last = sizes[m], m == exploring - 1
            for r in range(runs):
                pool[r] = size / all_owed[r]
                lead[r], lead_gap[r] = -FAR, ZERO
            for a in range(arms):
                gap, draws = gaps[i, a], noise[block, m, a]
                n, error, mean, share, due = pulls[a], errors[a], means[a], shares[a], owed[a]
                for r in range(runs):
                    new = due[r] * pool[r]
                    spread = np.sqrt(new)
                    n[r] += new
                    error[r] = ONE / np.sqrt(n[r])
                    mean[r] += (spread * draws[r] - new * (gap + mean[r])) * error[r] * error[r]
                    cost[r] += new * gap
                if last and a == 0:
                    continue
                for r in range(runs):
                    ahead = float32((share[r] > ZERO) & (mean[r] > lead[r]))
                    lead[r] = ahead * mean[r] + (ONE - ahead) * lead[r]
                    lead_error[r] = ahead * error[r] + (ONE - ahead) * lead_error[r]
                    lead_gap[r] = ahead * gap + (ONE - ahead) * lead_gap[r]
            if last:
                break
            for r in range(runs):
                all_shares[r], all_owed[r], pool[r] = ZERO, ZERO, sizes[m + 1]
            half = HALF * cutoffs[m]
            for a in range(arms):
                n, error, mean, share = pulls[a], errors[a], means[a], shares[a]
                for r in range(runs):
                    lag = (lead[r] - mean[r]) / (half * (error[r] + lead_error[r]))
                    room = max(ONE - lag, ZERO) * float32(share[r] > ZERO)
                    share[r] = room * room
                    all_shares[r] += share[r]
                    pool[r] += (n[r] - first) * float32(room > ZERO)
            for a in range(arms):
                n, share, due = pulls[a], shares[a], owed[a]
                for r in range(runs):
                    short = pool[r] * share[r] / all_shares[r] - (n[r] - first)
                    due[r] = (max(short, ZERO) + TINY) * float32(share[r] > ZERO)
                    all_owed[r] += due[r]
        # `lead` is now the best rival. Charge the last batch by its chance of beating arm 0.
        size, weight, summed = sizes[exploring], weights[block], ZERO
        for r in range(runs):
            spread = np.sqrt(owed[0, r] * pool[r]) / pulls[0, r] + TINY
            margin = means[0, r] - lead[r]
            x = min(abs(margin), CERTAIN * spread) / spread
            p = ONE / (ONE + x * (D1 + x * (D2 + x * (D3 + x * (D4 + x * (D5 + x * D6))))))
            p = p * p * p * p
            tail = HALF * p * p * p * p
            wrong = tail if margin > ZERO else ONE - tail
            wrong = wrong if shares[0, r] > ZERO else ONE
            summed += weight[r] * (cost[r] + size * lead_gap[r] * wrong)
        regret[i] = summed
