"""The opening game's hidden means, rewards and rivals, dealt before the first click."""

from typing import Any

import numpy as np

from ..bandits import BernoulliBandit
from ..grids import arithmetic_grid, geometric_grid, minimax_grid
from ..policies import UCB1, BaSE, Batched, ExploreThenCommit, Greedy, Policy, Random, Thompson
from ..simulation import simulate

ARMS = 3
RIVAL_RUNS = 400
BANDITS, DEALS = 10, 100  # each bandit is dealt ten times, with its arms shuffled and new rewards


def deal(horizon: int, batches: int | None, seed: int | None) -> list[dict[str, Any]]:
    """Deal games on three Bernoulli arms.

    The best mean lies between 0.55 and 0.8, and the others about 0.2 and 0.35 below it.

    Returns
    -------
    list of dict
        For each game, the arms' `means` and `gaps`; their `rewards`, as a string of 0s and 1s with
        a place for each pull of the arm; and the mean regret of each of the `rivals`.

    Examples
    --------
    >>> game = deal(horizon=5, batches=1, seed=0)[0]
    >>> min(game["gaps"]), [len(rewards) for rewards in game["rewards"]]
    (0.0, [5, 5, 5])
    """
    rng = np.random.default_rng(seed)
    gaps = rng.uniform([0, 0.15, 0.3], [0, 0.25, 0.4], (BANDITS, ARMS))
    table = (rng.uniform(0.55, 0.8, (BANDITS, 1)) - gaps).round(2)
    policies = rivals(horizon, batches).values()
    scores = [[_regret(policy, means, horizon) for policy in policies] for means in table]
    games = []
    for row in np.arange(DEALS) % BANDITS:
        bandit = BernoulliBandit(rng.permutation(table[row]))
        paid = rng.random((ARMS, horizon)) < bandit.means[:, None]
        games.append(
            {
                "means": bandit.means.tolist(),
                "gaps": bandit.gaps.round(2).tolist(),
                "rewards": ["".join(np.where(arm, "1", "0")) for arm in paid],
                "rivals": scores[row],
            }
        )
    return games


def _regret(policy: Policy, means: Any, horizon: int) -> float:
    result = simulate(policy, BernoulliBandit(means), horizon, RIVAL_RUNS, seed=0, progress=False)
    return round(result.mean, 2)


def rivals(horizon: int, batches: int | None) -> dict[str, Policy]:
    """Return the algorithms to beat, none of which uses more batches than the player may."""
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
