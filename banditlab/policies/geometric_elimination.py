"""Elimination on an adaptive grid."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..grids import MAX_BATCHES, geometric_grid
from ..validation import whole_number
from .elimination import Elimination
from .policy import check_pulls_each
from .splitting import leader, split_evenly
from .state import State


class GeometricElimination(Elimination):
    """Elimination in which batch m pulls every active arm ⌊T^(m/M)⌋ times.

    In the manner of Esfandiari, Karbasi, Mehrabian and Mirrokni (2021). An arm is dropped when it
    trails by 2σ √(2 log(2KTM) / τ). When the next batch no longer fits, the rest goes to the best
    mean. The fewer arms are active, the shorter a batch is, so the grid is adaptive.

    Examples
    --------
    >>> run = bl.Run(bl.GeometricElimination(batches=3), bl.BernoulliBandit([1, 0]), 1_000)
    >>> [step.end for step in run.finish().steps]
    [20, 220, 1000]
    """

    name = "Geometric elimination"

    def __init__(self, batches: int, sd: float | None = None) -> None:
        super().__init__(sd)
        self.batches = whole_number("batches", batches, minimum=2, maximum=MAX_BATCHES)

    def check(self, state: State) -> None:
        check_pulls_each(self, state, geometric_grid(state.horizon, self.batches)[0])

    def threshold(self, state: State) -> Floats:
        log = np.log(2.0 * state.arms * state.horizon * self.batches)
        return 2 * (self.sd or state.spread) * np.sqrt(2 * log / np.maximum(state.tau, 1))

    def allocate(self, state: State, rng: Generator) -> Ints:
        each = geometric_grid(state.horizon, self.batches)[min(state.batch, self.batches - 1)]
        size = each * state.active.sum(axis=-1)
        explore = split_evenly(size, state.active, state.pulls, rng)
        commit = state.remaining[:, None] * leader(state, rng)
        return np.where((size <= state.remaining)[:, None], explore, commit)
