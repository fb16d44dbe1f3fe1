# /// script
# requires-python = "==3.14.*"
# dependencies = ["pymab==2.0.1", "xbandits==0.0.1.dev0"]
# ///
"""Time one simulation in one of the fastest bandit libraries on PyPI.

pymab has no build for Python 3.15, so uv runs this script in an environment of its own. It takes
the simulation as JSON, and prints the best time of three and each run's regret.
"""

import json
import sys
from time import perf_counter

import numpy as np
import pymab
from pymab import policies
from pymab.distributions import BernoulliReward, GaussianReward
from xbandits.algo import ucb
from xbandits.core.rollout import play

PYMAB_POLICIES = {
    "UCB1": policies.UCBPolicy,
    "Gaussian Thompson": policies.GaussianThompsonSamplingPolicy,
    "Beta Thompson": policies.BernoulliThompsonSamplingPolicy,
    "ε-greedy": policies.EpsilonGreedyPolicy,
    "Successive elimination": policies.SuccessiveEliminationPolicy,
    "KL-UCB": policies.KLUCBPolicy,
}


def in_xbandits(means: np.ndarray, binary: bool, horizon: int, runs: int) -> np.ndarray:
    """UCB1. xbandits wants every arm's reward in advance, so drawing those is part of its work."""
    rng, shape = np.random.default_rng(0), (runs, horizon, len(means))
    if binary:
        rewards = rng.random(shape) < means
    else:
        rewards = rng.standard_normal(shape)
        rewards += means
    return (means.max() - means)[play(rewards, ucb.initialize, ucb.select_arm, ucb.update)].sum(-1)


def in_pymab(
    means: np.ndarray, binary: bool, horizon: int, runs: int, name: str, **settings: float
) -> np.ndarray:
    """pymab on its compiled back end."""
    rewards = BernoulliReward() if binary else GaussianReward()
    experiment = pymab.Experiment(
        environment=pymab.BanditEnvironment(means=means.copy(), reward_model=rewards),
        policies={name: PYMAB_POLICIES[name](n_arms=len(means), **settings)},
        config=pymab.ExperimentConfig(horizon=horizon, n_replicates=runs, seed=0, backend="rust"),
    )
    return experiment.run().regret.sum(axis=1).ravel()


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    peer = {"xbandits": in_xbandits, "pymab": in_pymab}[asked.pop("peer")]
    means, times = np.array(asked.pop("means")), []
    for _ in range(3):
        start = perf_counter()
        regret = peer(means, **asked)
        times.append(perf_counter() - start)
    print(json.dumps([min(times), regret.tolist()]))
