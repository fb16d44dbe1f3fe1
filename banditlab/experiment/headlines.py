"""Replay a policy on thousands of headline tests at once."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..policies import Elimination, Policy, State
from ..validation import positive, whole_number

if TYPE_CHECKING:
    import pandas as pd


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
    """Play a policy on a grid once for each row of click rates. Return the state after each batch.

    An elimination policy without an ``sd`` of its own uses √(p(1 − p)), where p is the row's click
    rate so far, as `Experiment` does.
    """
    if policy.grid is None:
        raise ValueError(f"policy must have a grid, got {policy!r}")
    state = State.start(len(rates), rates.shape[1], policy.grid.horizon, binary=True)
    policy.check(state)
    clicks, states = np.zeros(rates.shape), []
    for end in policy.grid:
        pulls = policy.allocate(state, rng)
        clicks = clicks + rng.binomial(pulls, rates)
        scaled = clicks
        if isinstance(policy, Elimination) and policy.sd is None:
            # A state has one noise scale for all rows, so count each row's clicks in its own.
            p = np.clip(clicks.sum(axis=-1, keepdims=True), 0.5, end - 0.5) / end
            scaled = clicks / np.sqrt(p * (1 - p))
        state = policy.observe(replace(state, totals=np.zeros(rates.shape)), pulls, scaled, rng)
        states.append(replace(state, totals=clicks))
    return states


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
    import pandas as pd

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
