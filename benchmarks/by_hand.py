"""The simulator beside the loops that a learner would write without it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import banditlab as bl

from .report import Row, seconds

MEANS = np.array([0.6, 0.5, 0.5])
GRID = [480, 10_650, 50_001]


def testbed_in_numpy(means: np.ndarray, epsilon: float, horizon: int) -> np.ndarray:
    rng, (runs, arms) = np.random.default_rng(0), means.shape
    estimates, pulls, rows = np.zeros((runs, arms)), np.zeros((runs, arms)), np.arange(runs)
    average = np.empty(horizon)
    for t in range(horizon):
        exploring = rng.random(runs) < epsilon
        arm = np.where(exploring, rng.integers(arms, size=runs), estimates.argmax(axis=1))
        reward = means[rows, arm] + rng.standard_normal(runs)
        pulls[rows, arm] += 1
        estimates[rows, arm] += (reward - estimates[rows, arm]) / pulls[rows, arm]
        average[t] = reward.mean()
    return average


def optimist(pulls: np.ndarray, totals: np.ndarray, t: int) -> int:
    return t if t < 3 else np.argmax(totals / pulls + np.sqrt(2 * np.log(t) / pulls))


def take_turns(pulls: np.ndarray, totals: np.ndarray, t: int) -> int:
    return t % 3


def bare_pulls(choose: object, horizon: int, runs: int) -> None:
    rng = np.random.default_rng(0)
    for _ in range(runs):
        pulls, totals = np.zeros(3, dtype=int), np.zeros(3)
        for t in range(horizon):
            arm = choose(pulls, totals, t)
            pulls[arm] += 1
            totals[arm] += rng.normal(MEANS[arm])


def then_leader(pulls: np.ndarray, totals: np.ndarray, size: int, batch: int) -> np.ndarray:
    return (
        np.full(3, size // 3) if batch < 2 else size * (np.arange(3) == np.argmax(totals / pulls))
    )


def bare_batches(runs: int) -> None:
    rng = np.random.default_rng(0)
    for _ in range(runs):
        pulls, totals = np.zeros(3, dtype=int), np.zeros(3)
        for batch, end in enumerate(GRID):
            more = then_leader(pulls, totals, end - pulls.sum(), batch)
            pulls += more
            totals += rng.normal(more * MEANS, np.sqrt(more))


def measure() -> Iterator[Row]:
    means = np.random.default_rng(0).normal(size=(2_000, 10))
    policy, testbed = bl.EpsilonGreedy(0.1, initial=0), bl.GaussianBandit(means)
    mine = seconds(lambda: bl.simulate(policy, testbed, 1_000, seed=0).average_reward, 5)
    theirs = seconds(partial(testbed_in_numpy, means, 0.1, 1_000), 5)
    detail = f"{mine * 1e3:.0f} against {theirs * 1e3:.0f} ms"
    yield Row("The ten-armed testbed", theirs / mine, "× NumPy by hand", at_least=3, detail=detail)

    play = partial(bl.simulate, bandit=bl.GaussianBandit(MEANS), seed=0)
    for what, ours, bare in [
        *(
            (what, partial(play, f, horizon=5_000, runs=20), partial(bare_pulls, f, 5_000, 20))
            for what, f in [("UCB1 as a function", optimist), ("A trivial function", take_turns)]
        ),
        (
            "A function that splits a batch",
            partial(play, bl.BatchPolicy(then_leader, GRID), runs=5_000),
            partial(bare_batches, 5_000),
        ),
    ]:
        mine, theirs = seconds(ours, 5), seconds(bare, 5)
        detail = f"{mine * 1e3:.0f} against {theirs * 1e3:.0f} ms"
        yield Row(what, mine / theirs, "× the bare loop's time", at_most=1.5, detail=detail)
