"""Each error names the argument and its value."""

import re

import numpy as np
import pytest

import banditlab as bl

from .support import GAUSSIAN, plain_optimist

VALUE_ERRORS = {
    "means[1] must be finite, got nan": lambda: bl.GaussianBandit([0, np.nan]),
    "means[0] must be finite, got inf": lambda: bl.BernoulliBandit([np.inf, 0]),
    "at least two arms, got [0.5]": lambda: bl.GaussianBandit([0.5]),
    "sd must be positive, got 0": lambda: bl.GaussianBandit([0, 1], sd=0),
    "sd must be positive, got -1": lambda: bl.UCB1(sd=-1),
    "means[1] of a Bernoulli bandit must lie in [0, 1], got 1.2": lambda: bl.BernoulliBandit(
        [0, 1.2]
    ),
    "horizon must be a whole number, got 2.5": lambda: bl.simulate(bl.UCB1(), GAUSSIAN, 2.5),
    "horizon=29 is too short": lambda: bl.simulate(bl.ExploreThenCommit(10), GAUSSIAN, 29),
    "horizon=4 is too short": lambda: bl.simulate(bl.GeometricElimination(2), GAUSSIAN, 4),
    "grid[1] = 10 follows 10": lambda: bl.BaSE([10, 10, 20]),
    "grid[0] must be at least 1, got 0": lambda: bl.Grid([0, 10]),
    "ends at 20 and horizon=30": lambda: bl.simulate(bl.BaSE([10, 20]), GAUSSIAN, 30),
    "ends at 9 and horizon=8": lambda: bl.compare([bl.BaSE([8]), bl.BaSE([9])], GAUSSIAN),
    "gamma must be positive, got 0": lambda: bl.BaSE([10], gamma=0),
    "epsilon must lie in [0, 1], got 2": lambda: bl.EpsilonGreedy(2),
    "model='beta' needs Bernoulli": lambda: bl.simulate(bl.Thompson("beta"), GAUSSIAN, 9),
    "KLUCB() needs Bernoulli": lambda: bl.simulate(bl.KLUCB(), GAUSSIAN, 9),
    "two arms, got arms=3": lambda: bl.simulate(bl.BatchedETC([9]), GAUSSIAN),
    "sets its own batches": lambda: bl.Batched(bl.BaSE([9]), [9]),
    "runs must be at least 1, got 0": lambda: bl.simulate(bl.Random(), GAUSSIAN, 9, runs=0),
    "seed must be at least 0, got -1": lambda: bl.simulate(bl.Random(), GAUSSIAN, 9, seed=-1),
    "workers must be at least 1, got 0": lambda: bl.simulate(bl.Random(), GAUSSIAN, 9, workers=0),
    "checkpoints[0] must be at most 9": lambda: bl.simulate(
        bl.Random(), GAUSSIAN, 9, checkpoints=[10]
    ),
    "too long for UCB1": lambda: bl.simulate(bl.UCB1(), GAUSSIAN, 1e12),
    "too long for Batched": lambda: bl.simulate(bl.Batched(plain_optimist, [1e12]), GAUSSIAN),
    "too long to trace": lambda: bl.Run(bl.UCB1(), GAUSSIAN, 1e9).finish(),
    "Use fewer runs, a shorter horizon": lambda: bl.simulate(bl.UCB1(), GAUSSIAN, 1e9, runs=1e4),
    "checkpoints=1 to keep only": lambda: bl.simulate(bl.Greedy(), GAUSSIAN, 9, runs=1e13),
    "runs=5 does not match the bandit's 3 rows": lambda: bl.simulate(
        bl.UCB1(), bl.GaussianBandit(np.eye(3)), 9, runs=5
    ),
    "means[1, 0] of a Bernoulli bandit": lambda: bl.BernoulliBandit([[0, 1], [2, 0]]),
    "one for each of 2 arms, got [1]": lambda: bl.GaussianBandit([0, 1], sd=[1]),
    "samples[1][0] must be finite": lambda: bl.EmpiricalBandit([[1], np.array([np.nan])]),
    "samples[0] must be a list of rewards": lambda: bl.EmpiricalBandit([[], [1]]),
    "with 100,000 arms the limit": lambda: bl.simulate(
        bl.Batched(bl.Thompson(), range(10**6, 10**8, 10**6)), bl.GaussianBandit(np.zeros(10**5))
    ),
    "gap must hold at least one value": lambda: bl.sweep(print, gap=[]),
}
TYPE_ERRORS = {
    "means[0] must be a number, got '0.5'": lambda: bl.GaussianBandit(["0.5", "0.6"]),
    "means must be a list": lambda: bl.GaussianBandit(0.5),
    "grid must be a list": lambda: bl.BaSE(3),
    "Call it: UCB1(...)": lambda: bl.simulate(bl.UCB1, GAUSSIAN, 9),
    "bandit must be a bandit": lambda: bl.simulate(bl.UCB1(), [0.6, 0.5], 9),
    "To simulate several, use bl.compare": lambda: bl.simulate([bl.UCB1()], GAUSSIAN, 9),
    "horizon is needed": lambda: bl.simulate(bl.UCB1(), GAUSSIAN),
    "commit must be True or False, got 'no'": lambda: bl.BaSE([9], commit="no"),
    "setup must return": lambda: bl.sweep(lambda gap: bl.UCB1(), gap=[1]),
}


@pytest.mark.parametrize("message", VALUE_ERRORS | TYPE_ERRORS)
def test_the_cause_is_named(message):
    error = ValueError if message in VALUE_ERRORS else TypeError
    with pytest.raises(error, match=re.escape(message)):
        (VALUE_ERRORS | TYPE_ERRORS)[message]()
