"""What the library's tests share: every kind of policy, and agreement within sampling error."""

from functools import partial

import numpy as np

import banditlab as bl

GAUSSIAN = bl.GaussianBandit([0.6, 0.5, 0.5])
BERNOULLI = bl.BernoulliBandit([0.6, 0.5, 0.5])


def optimist(mean, n, t, sd):
    return mean + sd * np.sqrt(2 * np.log(t) / n)


def plain_optimist(pulls, means, t, sd, rng):
    index = np.where(pulls > 0, optimist(means, np.maximum(pulls, 1), max(t, 1), sd), np.inf)
    return rng.choice(np.flatnonzero(index == index.max()))


def scatter(size, arms, rng):
    return rng.multinomial(size, np.ones(arms) / arms)


SEQUENTIAL = {
    "random": bl.Random(),
    "greedy": bl.Greedy(),
    "etc": bl.ExploreThenCommit(2),
    "leader": bl.FollowTheLeader(),
    "epsilon": bl.EpsilonGreedy(0.2),
    "epsilon from zero": bl.EpsilonGreedy(0.2, initial=0),
    "ucb1": bl.UCB1(),
    "klucb": bl.KLUCB(),
    "thompson": bl.Thompson(),
    "elimination": bl.SuccessiveElimination(gamma=0.2),
    "formula": bl.IndexPolicy(optimist),
    "uncompiled function": bl.IndexPolicy(partial(optimist)),
    "function": bl.PullPolicy(plain_optimist),
}

# Each takes a grid, so that a test can choose the horizon.
POLICIES = {
    **{name: lambda grid, p=p: p for name, p in SEQUENTIAL.items()},
    **{f"batched {name}": lambda grid, p=p: bl.Batched(p, grid) for name, p in SEQUENTIAL.items()},
    "base": lambda grid: bl.BaSE(grid, gamma=0.2),
    "base without commit": lambda grid: bl.BaSE(grid, gamma=0.2, commit=False),
    "batched two-armed": bl.BatchedETC,
    "doubling": lambda grid: bl.DoublingThompson(),
    "geometric": lambda grid: bl.GeometricElimination(3),
    "design": lambda grid: bl.design.Design(grid, [2.0] * (len(grid) - 2)),
    "batch function": lambda grid: bl.BatchPolicy(scatter, grid),
}


def bandits_for(name, means):
    """The Gaussian and Bernoulli bandits with these means that the named policy can play."""
    means = means[:2] if "two-armed" in name else means
    gaussian = [] if "klucb" in name else [bl.GaussianBandit(means)]
    return [*gaussian, bl.BernoulliBandit(means)]


def assert_mean(sample, expected, se=0.0):
    """Assert that each column's mean is within 4.5 standard errors of what is expected."""
    sample = np.asarray(sample)
    error = np.hypot(sample.std(axis=0) / np.sqrt(len(sample)), se)
    found = sample.mean(axis=0)
    assert np.all(np.abs(found - expected) <= 4.5 * error + 1e-9), (found, expected, error)


def assert_same_mean(sample, other):
    other = np.asarray(other)
    assert_mean(sample, other.mean(axis=0), other.std(axis=0) / np.sqrt(len(other)))


def state(pulls, totals, runs=1, horizon=10**13, **rewards):
    pulls, totals = np.tile(pulls, (runs, 1)), np.tile(np.array(totals, float), (runs, 1))
    return bl.State(pulls, totals, pulls >= 0, 1, horizon, **rewards)
