"""Rehearsing and running a real experiment, at a usual size and at ten times it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

import banditlab as bl

from .report import Row, seconds

type Work = Callable[[], object]

ARMS, RATES = list("ABCD"), np.array([0.03, 0.03, 0.03, 0.033])
WEEKS = bl.arithmetic_grid(80_000, 8)


def rehearsal(policy: bl.Policy) -> Callable[[int], Work]:
    test = bl.Experiment(policy, ARMS, binary=True, seed=0)
    return lambda runs: lambda: bl.rehearse(test, RATES, runs).table


def finished(batches: int) -> bl.Experiment:
    policy = bl.BaSE(bl.arithmetic_grid(10_000 * batches, batches), commit=False)
    test, rng = bl.Experiment(policy, ARMS, binary=True, seed=0), np.random.default_rng(0)
    for batch in range(1, batches + 1):
        n = test.allocation()
        data = pd.DataFrame({"subjects": n, "total": rng.binomial(n, RATES)})
        test.record(data, batch, running_totals=False)
    return test


def reopening(batches: int) -> Work:
    log = finished(batches).log()
    return lambda: str(bl.Experiment.from_log(log).summary())


def measure() -> list[Row]:
    design = bl.optimal_design(4, grid=WEEKS, max_gap=0.01, rate=0.03)
    thompson = bl.Batched(bl.Thompson(), WEEKS)
    rows = []
    for what, sized, usual, limit in [
        ("`rehearse` with its table, BaSE, {} runs", rehearsal(bl.BaSE(WEEKS)), 10_000, 2_000),
        ("`rehearse` with its table, a design, {} runs", rehearsal(design), 10_000, 2_000),
        ("`rehearse` with its table, Thompson, {} runs", rehearsal(thompson), 10_000, None),
        ("Plan and record {} batches", lambda batches: lambda: finished(batches), 8, None),
        ("Reopen a log of {} batches, and print its summary", reopening, 8, None),
    ]:
        small, large = seconds(sized(usual), 2), seconds(sized(10 * usual), 1)
        detail = f"{large * 1e3:,.0f} ms at ten times the size"
        rows.append(Row(what.format(f"{usual:,}"), small * 1e3, "ms", at_most=limit, detail=detail))
    return rows
