"""`BayesPolicy`: the policy with the least mean regret under a prior, for its number of batches."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
lazy from scipy.special import softmax

from ..arrays import Floats, Ints
from ..grids import Grid
from ..policies import State
from ..policies.splitting import leaders
from ..validation import whole_number
from .prior import Prior, log_likelihoods, worlds
from .proportions import split_in_proportion
from .scale import MadeForNoise
lazy from .three_arm_induction import Rule, ThreeArms
lazy from .two_arm_induction import Induction, TwoArms

MOST_BATCHES = {2: 5, 3: 3}  # by arms
LARGEST = {2: 1e9, 3: 1e7}  # T · (max_gap / sd)², by arms


def check_size(arms: int, horizon: int, batches: int, max_gap: float) -> None:
    """Refuse what backward induction cannot do in a minute. The gap is in noise scales."""
    if not 2 <= batches <= MOST_BATCHES.get(arms, 0):
        raise ValueError(
            f"The floor can be computed for two arms with 2 to 5 batches, and for three arms with "
            f"2 or 3, got arms={arms} and batches={batches}. For any size, "
            "bl.theory.adaptive_lower_bound gives a proven but lower floor."
        )
    if horizon < arms + batches - 1:
        raise ValueError(
            f"horizon={horizon} is too short to try {arms} arms and then play {batches - 1} more"
        )
    if horizon * max_gap**2 > LARGEST[arms]:
        raise ValueError(
            f"With {arms} arms, horizon × (max_gap / sd)² must be at most {LARGEST[arms]:.0e}, got "
            f"{horizon * max_gap**2:.3g}. Beyond that, bl.theory.adaptive_lower_bound gives a "
            "proven but lower floor."
        )


def solver(horizon: int, batches: int, instances: Floats) -> TwoArms | ThreeArms:
    """Return what finds the best replies to priors on these rows of gaps, in noise scales."""
    return (TwoArms if instances.shape[1] == 2 else ThreeArms)(horizon, batches, instances)


class BayesPolicy(MadeForNoise):
    """Backward induction's policy against a prior, as `regret_floor` returns it.

    After each look it plays the batch that makes the expected regret to come least. When no look is
    worth its price, or none is left, it commits to the arm with the least expected gap.

    Parameters
    ----------
    gaps, weights
        The prior, as `Prior` takes it, in the rewards' units.
    horizon, batches
        T, and the most batches that a run may use.
    first
        Each arm's pulls in the first batch.
    sd
        The noise scale that it is made for. It refuses another, as a design does.
    grid
        The batch ends, or None to choose each from the rewards so far.

    Examples
    --------
    >>> policy = bl.design.BayesPolicy([0.1, 1], [9, 1], horizon=900, batches=3, first=[30, 30])
    >>> bl.simulate(policy, bl.GaussianBandit([9, 0]), runs=1).pulls.tolist()
    [[870, 30]]
    """

    name = "Bayes policy"

    def __init__(
        self,
        gaps: ArrayLike,
        weights: ArrayLike,
        horizon: int,
        batches: int,
        first: Iterable[int],
        sd: float = 1.0,
        grid: Iterable[int] | None = None,
    ) -> None:
        super().__init__(sd, guard=True)
        prior = Prior(gaps, weights)
        self.gaps, self.weights = prior.gaps.tolist(), prior.weights.tolist()
        self.horizon = whole_number("horizon", horizon)
        self.batches = whole_number("batches", batches)
        self.first = [whole_number(f"first[{arm}]", n) for arm, n in enumerate(first)]
        self.grid = None if grid is None else Grid(grid)
        self._instances = prior.gaps / sd
        check_size(prior.gaps.shape[1], self.horizon, self.batches, self._instances.max())
        if len(self.first) != prior.gaps.shape[1] or sum(self.first) > self.horizon:
            raise ValueError(f"first={self.first} must have a count an arm, within the horizon")
        stated = sum(self.first), self.horizon, self.batches
        if self.grid and (self.grid[0], self.grid.horizon, self.grid.batches) != stated:
            raise ValueError(f"{self.grid} contradicts first, horizon or batches")

    def check(self, state: State) -> None:
        if (state.arms, state.horizon) != (len(self.first), self.horizon):
            raise ValueError(
                f"This Bayes policy was made for {len(self.first)} arms and a horizon of "
                f"{self.horizon}, got {state.arms} arms and horizon={state.horizon}"
            )
        super().check(state)

    @cached_property
    def _rule(self) -> Induction | Rule:
        ends = None if self.grid is None else np.array(self.grid, float)
        replies = solver(self.horizon, self.batches, self._instances)
        return replies.rule(np.array(self.weights), np.array(self.first, float), ends)

    def exploration(self, state: State) -> Floats:
        """Return each run's pulls of each arm in the next batch, or zeros where it commits."""
        if state.batch == 0:
            return np.tile(np.array(self.first, float), (len(state.pulls), 1))
        pulls = (state.pulls == 0) * np.array(self.first, float)  # no verdict without data
        ready = ~pulls.any(axis=-1) & (state.remaining > 0)
        if state.batch < self.batches - 1 and ready.any():
            means = state.means / self.sigma(state)[:, None]
            pulls[ready] = self._rule.next_pulls(
                state.batch - 1, 1.0 * state.pulls[ready], means[ready]
            )
        return pulls

    def favourites(self, state: State) -> Floats:
        """Mark, with a 1, each run's arms with the least expected gap."""
        means = np.nan_to_num(state.means / self.sigma(state)[:, None])
        if state.arms == 2:  # the prior is symmetric, so that is the leader
            return leaders(means).astype(float)
        gaps, orders = worlds(self._instances)
        fit = log_likelihoods(gaps, state.pulls.astype(float) + 1e-9, means)
        return leaders(-softmax(fit + np.log(self.weights @ orders), axis=-1) @ gaps).astype(float)

    def batch_size(self, state: State) -> Ints:
        if self.grid is not None:
            return super().batch_size(state)
        size = np.ceil(self.exploration(state).sum(axis=-1) - 1e-9).astype(np.int64)
        explores = (size > 0) & (state.batch < self.batches - 1)
        return np.where(explores, np.minimum(size, state.remaining), state.remaining)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        pulls = self.exploration(state)
        shares = np.where(pulls.any(axis=-1, keepdims=True), pulls, self.favourites(state))
        return split_in_proportion(size, shares, rng)
