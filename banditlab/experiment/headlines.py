"""Replay a policy on thousands of headline tests at once."""

import numpy as np
from numpy.random import Generator
lazy import pandas as pd

from ..arrays import Floats
from ..bandits import BernoulliBandit
from ..policies import Policy, State
from ..simulation.loop import play_batch
from ..validation import positive, whole_number


def plausible_rates(tests: pd.DataFrame, strength: float, rng: Generator) -> Floats:
    """Draw a true click rate for each row of `load_upworthy`, given its counts.

    The prior is worth `strength` impressions, n₀, at the test's overall rate p. So the draw is from
    Beta(n₀p + clicks, n₀(1 − p) + impressions − clicks).

    Examples
    --------
    >>> first = bl.load_upworthy().head(4)
    >>> bl.experiment.plausible_rates(first, 1e12, np.random.default_rng(0)).round(4).tolist()
    [0.0211, 0.0211, 0.0211, 0.0211]
    """
    sums = tests.groupby("test")[["clicks", "impressions"]].transform("sum")
    prior = positive("strength", strength) * sums["clicks"].clip(lower=0.5) / sums["impressions"]
    hits = prior + tests["clicks"]
    return rng.beta(hits, strength + tests["impressions"] - hits)


def play(policy: Policy, rates: Floats, rng: Generator) -> list[State]:
    """Play a policy on a grid once for each row of rates. Return the state after each batch."""
    if policy.grid is None:
        raise ValueError(f"policy must have a grid, got {policy!r}")
    states = [State.start(len(rates), rates.shape[1], policy.grid.horizon, binary=True)]
    policy.check(states[0])
    bandit = BernoulliBandit(rates)
    for _ in policy.grid:
        states.append(play_batch(policy, bandit, states[-1], rng))
    return states[1:]


def replay(policy: Policy, tests: pd.DataFrame, repeats: int = 1, seed: int = 0) -> pd.DataFrame:
    """Run a policy on every test, as a Bernoulli bandit whose means are the column ``rate``.

    Returns
    -------
    DataFrame
        A row for each ``test``, averaged over `repeats` runs: the expected clicks of an ``even``
        split; the ``extra`` clicks of the policy; the most that is ``possible`` for those, by
        knowing the best arm; the share of arms ``dropped``; and whether it ``dropped_best``.

    Examples
    --------
    >>> import pandas as pd
    >>> tests = pd.DataFrame({"test": 1, "rate": [0.0, 1.0]})
    >>> bl.experiment.replay(bl.BaSE([100, 1_000]), tests)
           even  extra  possible  dropped  dropped_best
    test
    1     500.0  450.0     500.0      0.5           0.0
    """
    rng, repeats = np.random.default_rng(seed), whole_number("repeats", repeats)
    tests = tests.sort_values("test", kind="stable")
    parts = []
    for arms, group in tests.groupby(tests.groupby("test")["rate"].transform("size")):
        rates = group["rate"].to_numpy().reshape(-1, arms).repeat(repeats, axis=0)
        state = play(policy, rates, rng)[-1]
        even = state.horizon * rates.mean(axis=-1)
        columns = {
            "even": even,
            "extra": (state.pulls * rates).sum(axis=-1) - even,
            "possible": state.horizon * rates.max(axis=-1) - even,
            "dropped": 1 - state.active.mean(axis=-1),
            "dropped_best": ~state.active[np.arange(len(rates)), rates.argmax(axis=-1)],
        }
        means = {name: value.reshape(-1, repeats).mean(axis=-1) for name, value in columns.items()}
        parts.append(pd.DataFrame(means, index=pd.Index(group["test"][::arms], name="test")))
    return pd.concat(parts).sort_index()
