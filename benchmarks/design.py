"""The optimal design's worst case over the floor and over BaSE's, and how long each takes to find.

Worst cases come from `bl.simulate`, on random numbers that the optimiser never sees, and on gaps
10% apart.
"""

import math
import os
import subprocess
import sys
import tempfile
from itertools import product
from time import perf_counter

import banditlab as bl
from banditlab.design.tuning import minimax_schedule

from .report import Row, seconds

HORIZONS = (20_000, 50_000, 200_000)
GOALS = {(2, 2): 1.03, (2, 3): 1.03, (2, 4): 1.03, (2, 5): 1.03, (3, 2): 1.1, (3, 3): 1.1}
PATIENCE = {2: 10, 3: 60}  # seconds for a floor, by arms


def worst_of_design(arms: int, horizon: int, batches: int, runs: int) -> bl.design.WorstCase:
    design = bl.optimal_design(arms, horizon, batches, max_gap=1.0)
    points = math.ceil(math.log(2 * math.sqrt(horizon / arms)) / math.log(1.1)) + 1
    return bl.worst_case(design, arms, points=points, runs=runs)


def over_the_floor() -> list[Row]:
    rows, waits = [], dict.fromkeys(PATIENCE, 0.0)
    for ((arms, batches), goal), horizon in product(GOALS.items(), HORIZONS):
        floors = []
        for adaptive in (True, False):
            start = perf_counter()
            floors.append(
                bl.regret_floor(arms, horizon, batches, adaptive=adaptive, progress=False)
            )
            waits[arms] = max(waits[arms], perf_counter() - start)
        floor, static = floors
        ours = worst_of_design(arms, horizon, batches, runs=20_000)
        what = f"Design over the floor, K = {arms}, M = {batches}, T = {horizon:,}"
        detail = (
            f"{ours.regret:,.1f} ± {ours.se / ours.regret:.2%} over {floor.value:,.1f}; static "
            f"floor {static.value:,.1f}; mesh {max(f.error / f.value for f in floors):.2%}"
        )
        if any(len(set(f.policy.first)) > 1 for f in floors):
            detail += "; an uneven first batch is best"
        rows.append(Row(what, ours.regret / floor.value, "×", at_most=goal, detail=detail))
    for arms, wait in waits.items():
        rows.append(Row(f"Slowest of these floors, K = {arms}", wait, "s", at_most=PATIENCE[arms]))
    return rows


def over_base() -> list[Row]:
    rows = []
    for arms in (2, 3, 5):
        ours = worst_of_design(arms, 50_000, 3, runs=5_000).regret
        paper = bl.worst_case(bl.BaSE(bl.minimax_grid(50_000, 3)), arms).regret
        what = f"Design over BaSE on the minimax grid, K = {arms}, M = 3, T = 50,000"
        rows.append(Row(what, ours / paper, "×", at_most=0.5, detail=f"{ours:,.0f} / {paper:,.0f}"))
    return rows


def from_cold(what: str, call: str, limit: float) -> list[Row]:
    """Time a call in a new process, first with nothing compiled and then with the cache."""
    command = [sys.executable, "-c", f"import banditlab as bl; bl.{call}"]
    with tempfile.TemporaryDirectory() as cache:
        fresh = {**os.environ, "NUMBA_CACHE_DIR": cache}
        return [
            Row(
                f"{what}: {start}",
                seconds(lambda: subprocess.run(command, env=fresh, check=True), 1),
                "s",
                at_most=limit,
            )
            for start in ("first ever call, which compiles", "new Python process")
        ]


def times() -> list[Row]:
    rows = from_cold("Design for K = 10, M = 5", "optimal_design(10, 200_000, 5)", 5)
    for arms, horizon, batches in (
        (3, 50_000, 3),
        (2, 50_000, 5),
        (10, 10**12, 5),
        (50, 10**6, 20),
    ):
        wait = seconds(lambda a=(arms, horizon, batches, 1.0): minimax_schedule.__wrapped__(*a))
        what = f"Design for K = {arms}, T = {horizon:,}, M = {batches}"
        rows.append(Row(what, wait, "s", at_most=5))
    for arms, horizon, batches in ((2, 50_000, 5), (2, 10**9, 5), (3, 50_000, 3), (3, 10**7, 3)):
        what = f"Floor for K = {arms}, T = {horizon:,}, M = {batches}"
        call = f"regret_floor({arms}, {horizon}, {batches}, progress=False)"
        rows += from_cold(what, call, PATIENCE[arms])
    return rows


def measure() -> list[Row]:
    return times() + over_the_floor() + over_base()
