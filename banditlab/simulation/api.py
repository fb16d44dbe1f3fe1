"""Simulate one policy, compare several, or sweep a parameter."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
lazy import pandas as pd

from ..bandits import Bandit
from ..policies import Policy, PolicyLike, as_policy
from .jobs import Checkpoints, Job, check_memory, resolve_seed
from .loop import own_horizon
from .parallel import run_jobs
from .results import Comparison, Result

type Policies = PolicyLike | Iterable[PolicyLike] | Mapping[str, PolicyLike]


def simulate(
    policy: PolicyLike,
    bandit: Bandit,
    horizon: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    workers: int = 1,
    checkpoints: Checkpoints = None,
    progress: bool = True,
) -> Result:
    """Play many independent runs of a policy on a bandit.

    Parameters
    ----------
    policy
        A policy, or a function that `IndexPolicy`, `PullPolicy` or `BatchPolicy` would take.
    bandit
        The arms, or a family with a row of means for each run.
    horizon
        T, the pulls in one run. A policy with a grid needs none.
    runs
        How many runs to play: by default 1,000, or one for each row of a family of bandits.
    seed
        One seed gives one result, on any number of workers. None draws a fresh seed.
    workers
        How many cores to use, or −1 for all.
    checkpoints
        When to record regret: a list of times, or a number of evenly spaced ones. The default is
        the batch ends if they are fixed, and 100 times otherwise.
    progress
        Whether work that lasts over two seconds shows a progress bar.

    Examples
    --------
    >>> policy = bl.BaSE(bl.minimax_grid(horizon=50_000, batches=3))
    >>> result = bl.simulate(policy, bl.GaussianBandit([0.6, 0.5, 0.5]), runs=10_000, seed=0)
    >>> round(result.mean, -1)
    690.0
    """
    (result,) = compare(
        [policy], bandit, horizon, runs, seed, workers, checkpoints, progress
    ).values()
    return result


def compare(
    policies: Policies,
    bandit: Bandit,
    horizon: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    workers: int = 1,
    checkpoints: Checkpoints = None,
    progress: bool = True,
) -> Comparison:
    """Simulate several policies on one bandit, each just as `simulate` would with this seed.

    `policies` is a list, or a dict from the name to show to the policy.

    Examples
    --------
    >>> policies = {"hasty": bl.Greedy(), "patient": bl.ExploreThenCommit(n=20)}
    >>> bl.compare(policies, bl.BernoulliBandit([1, 0]), horizon=100)
    hasty    regret        1 ± 0
    patient  regret       20 ± 0
    """
    named, seed = _named(policies), resolve_seed(seed)
    horizon = _shared_horizon(named.values(), horizon)
    jobs = [Job(policy, bandit, horizon, runs, seed, checkpoints) for policy in named.values()]
    check_memory(jobs)
    results = zip(named, run_jobs(jobs, workers, progress), strict=True)
    return Comparison({name: replace(result, name=name) for name, result in results})


def sweep(
    setup: Callable[..., tuple[Policies, Bandit, int | None]],
    /,
    runs: int | None = None,
    seed: int | None = None,
    workers: int = 1,
    progress: bool = True,
    **values: Iterable[Any],
) -> pd.DataFrame:
    """Simulate every combination of some parameters' values, and return a tidy table.

    Parameters
    ----------
    setup
        Takes one value of each parameter, by name, and returns ``(policies, bandit, horizon)``:
        one policy, or several as `compare` takes them.
    runs, seed, workers, progress
        As for `simulate`. Each row gets its own random stream, so the rows' errors are independent.
    **values
        The values to try for each parameter.

    Returns
    -------
    DataFrame
        A row for each combination and policy, with the parameters, `policy`, and the columns of
        `Result.summary`.

    Examples
    --------
    >>> def setup(n):
    ...     return bl.ExploreThenCommit(n), bl.BernoulliBandit([1, 0]), 1_000
    >>> bl.sweep(setup, n=[1, 10, 100])[["n", "regret"]]
         n  regret
    0    1     1.0
    1   10    10.0
    2  100   100.0
    """
    rows: list[dict[str, Any]] = []
    jobs = []
    seeds = np.random.default_rng(resolve_seed(seed))
    for point in _combinations(values):
        made = setup(**point)
        if not isinstance(made, tuple) or len(made) != 3:
            raise TypeError(f"setup must return (policy, bandit, horizon), got {made!r}")
        named = _named(made[0])
        horizon = _shared_horizon(named.values(), made[2])
        for name, policy in named.items():
            jobs.append(Job(policy, made[1], horizon, runs, int(seeds.integers(2**63)), 1))
            check_memory(jobs[-1:])
            rows.append({**point, "policy": name})
    results = zip(rows, run_jobs(jobs, workers, progress), strict=True)
    return pd.DataFrame([row | result.summary() for row, result in results])


def _combinations(values: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if not values:
        raise TypeError("sweep needs a parameter and its values, such as gap=[0.1, 0.2]")
    lists = []
    for name, given in values.items():
        if name in ("regret", "se", "q05", "median", "q95"):
            raise ValueError(f"the table has a column {name!r} of its own: rename that parameter")
        if isinstance(given, str) or not np.iterable(given):
            raise TypeError(f"{name} must be a list of values to try, got {given!r}")
        lists.append(list(given))
        if not lists[-1]:
            raise ValueError(f"{name} must hold at least one value to try, got {given!r}")
    return [dict(zip(values, point, strict=True)) for point in product(*lists)]


def _named(given: Policies) -> dict[str, Policy]:
    """Return the policies by name. Namesakes are told apart by their settings, or by number."""
    if isinstance(given, Mapping):
        named = {str(name): as_policy(policy) for name, policy in given.items()}
    else:
        policies = [as_policy(p) for p in (given if isinstance(given, Iterable) else [given])]
        uses = Counter(policy.name for policy in policies)
        names = [repr(policy) if uses[policy.name] > 1 else policy.name for policy in policies]
        if len(set(names)) < len(names):
            names = [f"{i}. {policy.name}" for i, policy in enumerate(policies, start=1)]
        named = dict(zip(names, policies, strict=True))
    if not named:
        raise ValueError(f"policies must hold at least one policy, got {given!r}")
    return named


def _shared_horizon(policies: Iterable[Policy], horizon: int | None) -> int | None:
    """Return the horizon, or else the first grid's, which every other grid must then share."""
    if horizon is not None:
        return horizon
    return next(filter(None, map(own_horizon, policies)), None)
