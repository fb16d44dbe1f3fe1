"""The state of the opening game, and how it is scored."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Ints
from ..bandits import BernoulliBandit
from ..grids import arithmetic_grid, geometric_grid, minimax_grid
from ..policies import UCB1, BaSE, Batched, ExploreThenCommit, Greedy, Policy, Random, Thompson
from ..simulation import simulate
from ..validation import whole_number

ARMS = 3
RIVAL_RUNS = 400


class Game:
    """Three Bernoulli arms with hidden means, a horizon, and perhaps a limit on the batches.

    The best mean lies between 0.55 and 0.8, and the others about 0.2 and 0.35 below it.

    Attributes
    ----------
    arms, rewards : list of int
        The arm and the reward of each round so far.
    ends : list of int
        The round at which each batch so far ended.

    Examples
    --------
    >>> game = Game(horizon=30, batches=2, seed=0)
    >>> game.run_batch([2, 2, 2])
    >>> game.left, game.fit([1, 0, 2]).tolist()
    (24, [8, 0, 16])
    """

    def __init__(
        self, horizon: int = 60, batches: int | None = None, seed: int | None = None
    ) -> None:
        self.horizon = whole_number("horizon", horizon, minimum=ARMS, maximum=300)
        self.batches = (
            None if batches is None else whole_number("batches", batches, maximum=self.horizon)
        )
        self._rng = np.random.default_rng(seed)
        self.restart()

    def restart(self) -> None:
        """Start again, with new hidden means."""
        gaps = self._rng.uniform([0, 0.15, 0.3], [0, 0.25, 0.4])
        means = self._rng.permutation(self._rng.uniform(0.55, 0.8) - gaps)
        self.bandit = BernoulliBandit(means.round(2))
        self.arms: list[int] = []
        self.rewards: list[int] = []
        self.ends: list[int] = []
        vars(self).pop("ranking", None)

    @property
    def left(self) -> int:
        """The number of pulls left."""
        return self.horizon - len(self.arms)

    @property
    def done(self) -> bool:
        """Whether all pulls are used."""
        return not self.left

    @property
    def regret(self) -> float:
        """The pseudo-regret so far."""
        return float(self.bandit.gaps[self.arms].sum())

    def fit(self, wishes: ArrayLike) -> Ints:
        """Scale a plan to the pulls left, if it asks for more or the batch is the last."""
        plan = np.asarray(wishes, dtype=np.int64)
        if plan.any() and (plan.sum() > self.left or len(self.ends) + 1 == self.batches):
            return np.diff(np.cumsum(plan) * self.left // plan.sum(), prepend=0)
        return plan

    def run_batch(self, plan: ArrayLike) -> None:
        """Pull each arm as often as `plan` says, and only then record the rewards."""
        pulls = np.asarray(plan, dtype=np.int64)
        least = self.left if len(self.ends) + 1 == self.batches else 1
        if pulls.shape != (ARMS,) or pulls.min() < 0 or not least <= pulls.sum() <= self.left:
            raise ValueError(
                f"plan must give {ARMS} counts that add up to at least {least} and at most the "
                f"{self.left} pulls left, got {plan!r}"
            )
        arms = np.repeat(np.arange(ARMS), pulls).tolist()
        self.rewards += [int(self.bandit.pull(arm, self._rng)) for arm in arms]
        self.arms += arms
        self.ends.append(len(self.arms))

    def rivals(self) -> dict[str, Policy]:
        """Return the algorithms to beat, none of which uses more batches than the player may."""
        horizon, batches = self.horizon, self.batches
        etc = ExploreThenCommit(max(horizon // 12, 1))
        if batches is None:
            # A batch a round is sequential play, and spares a first game most of the compiling.
            rounds = range(1, horizon + 1)
            adaptive = {p.name: Batched(p, rounds) for p in (UCB1(), Thompson())}
            return {"Random": Random(), "Greedy": Greedy(), etc.name: etc, **adaptive}
        even = arithmetic_grid(horizon, batches)
        return {
            "Random": Random(),
            **({etc.name: etc} if batches > 1 else {}),
            "BaSE, minimax grid": BaSE(minimax_grid(horizon, batches)),
            "BaSE, geometric grid": BaSE(geometric_grid(horizon, batches)),
            "Batched UCB1": Batched(UCB1(), even),
            "Batched Thompson": Batched(Thompson(), even),
        }

    @cached_property
    def ranking(self) -> dict[str, float]:
        """The player's final pseudo-regret and each rival's mean on this bandit, lowest first."""
        scores = {"You": self.regret}
        for name, policy in self.rivals().items():
            result = simulate(policy, self.bandit, self.horizon, RIVAL_RUNS, seed=0, progress=False)
            scores[name] = result.mean
        return dict(sorted(scores.items(), key=lambda score: score[1]))

    def verdict(self) -> str:
        """Sum up a finished game."""
        best, place = self.bandit.best_arm, list(self.ranking).index("You") + 1
        return (
            f"You collected {sum(self.rewards)}. The best was arm {best}, with mean "
            f"{self.bandit.means[best]:.2f}. You gave {self.horizon - self.arms.count(best)} pulls "
            f"to worse arms, for a regret of {self.regret:.1f}. That is place {place} of "
            f"{len(self.ranking)}, against each algorithm's average over {RIVAL_RUNS} games on "
            "this bandit."
        )
