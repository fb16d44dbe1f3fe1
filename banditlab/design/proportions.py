"""Whole pulls from fractional shares."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints


def split_in_proportion(size: Ints, shares: Floats, rng: Generator) -> Ints:
    """Share `size` pulls so that every arm gets its share on average, and within one pull.

    The shares are laid end to end, and every boundary is rounded with one random offset.
    """
    edges = shares.cumsum(axis=-1)
    edges = edges / edges[:, -1:] * size[:, None]
    whole = np.floor(edges)
    whole += edges - whole > rng.random((len(size), 1))
    return np.diff(whole, prepend=0).astype(np.int64)
