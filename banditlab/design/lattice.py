"""A lattice of evenly spread normal numbers, which is the design model's fixed noise."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

BAD_LUCK = -2.0


def normal_lattice(points: int, dimensions: int) -> NDArray[np.float64]:
    """Evenly spread standard normals, of shape (dimensions, points). `points` is 2^k.

    Coordinate d of point i is `i * z[d] / points` modulo 1, shifted, folded and turned into a
    normal quantile. Each z[d] is the candidate that spreads the points best, given the earlier
    ones. This does as well here as `scipy.stats.qmc`, whose import outlasts most designs.
    """
    rng = np.random.default_rng(0)
    odd = 2 * rng.permutation(points // 4)[:256] + 1
    candidates = np.outer(odd, np.arange(points)) % points
    x = candidates / points
    crowding = x * x - x + 1 / 6
    product = np.ones(points)
    chosen: list[NDArray[np.int64]] = []
    for _ in range(dimensions):
        best = np.argmin((crowding @ product).round(9) if chosen else odd)
        chosen.append((candidates[best] + rng.integers(points)) % points)
        product *= 1 + crowding[best]
        product /= product.mean()
    folded = np.abs(2 * (np.arange(points) + 0.25) / points - 1)
    return np.array([NormalDist().inv_cdf(u) for u in folded])[np.array(chosen)]


@lru_cache(maxsize=32)
def weighted_noise(
    arms: int, batches: int, runs: int, blocks: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Normal noise (blocks, exploring batches, arms, runs), and its weights (blocks, runs).

    Arm 0 has no noise in the last exploring batch. In half the runs, its noise in one earlier
    batch is shifted down. The weights are the likelihood ratios that undo the shift.
    """
    # Coordinate 0 follows the order of the runs, which cuts them into blocks, so it goes unused.
    normals = normal_lattice(runs * blocks, 2 + arms * (batches - 1))
    noise = normals[2:].reshape(batches - 1, arms, -1)
    noise[-1, 0] = 0
    weights: NDArray[np.float64] = np.ones(runs * blocks)
    if batches > 2:
        rank = normals[1].argsort().argsort()
        unlucky = 2 * (batches - 2) * rank // len(rank) == np.arange(batches - 2)[:, None]
        noise[:-1, 0] += BAD_LUCK * unlucky
        weights = 1 / (1 + np.exp(BAD_LUCK * noise[:-1, 0] - BAD_LUCK**2 / 2).mean(axis=0))
    weights = weights.reshape(blocks, runs)
    by_block = noise.reshape(batches - 1, arms, blocks, runs).transpose(2, 0, 1, 3)
    return (
        np.ascontiguousarray(by_block, np.float32),
        (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
    )
