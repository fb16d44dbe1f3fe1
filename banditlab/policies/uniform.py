"""The policy that only explores."""

from numpy.random import Generator

from ..arrays import Ints
from .policy import Policy
from .splitting import split_at_random
from .state import State


class Random(Policy):
    """Draw the arm of every pull uniformly. It needs no feedback, so a run is one batch.

    Examples
    --------
    >>> result = bl.simulate(bl.Random(), bl.GaussianBandit([1, 0]), horizon=10**12, seed=0)
    >>> round(result.mean / 10**12, 3)
    0.5
    """

    sequential = True

    def __init__(self) -> None:
        super().__init__()

    def batch_size(self, state: State) -> Ints:
        return state.remaining

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        return split_at_random(size, state.arms, rng)
