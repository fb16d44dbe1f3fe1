"""Batched policies beside the cost of their random numbers, and two workers beside one."""

from functools import partial

import numpy as np

import banditlab as bl

from .report import Row, seconds

BANDIT = bl.GaussianBandit([0.6, 0.5, 0.5])


def base(horizon: int) -> bl.BaSE:
    return bl.BaSE(bl.minimax_grid(horizon, 3))


def measure() -> list[Row]:
    play = partial(bl.simulate, bandit=BANDIT, seed=0)
    mine = seconds(partial(play, base(50_000), runs=10**6))
    draws = seconds(lambda: np.random.default_rng(0).standard_normal(9 * 10**6))
    detail = f"{mine:.2f} against {draws:.2f} s"
    rows = [Row("A million BaSE runs", mine / draws, "× 9M normals", at_most=3.5, detail=detail)]

    for make in (
        base,
        lambda t: bl.ExploreThenCommit(t // 10),
        lambda t: bl.Greedy(),
        lambda t: bl.Random(),
    ):
        short, long = (
            seconds(partial(play, make(t), horizon=t, runs=200_000), 5) for t in (10**3, 10**12)
        )
        what, detail = f"{make(10**3).name}, T = 10¹²", f"200,000 runs in {long * 1e3:.0f} ms"
        rows.append(Row(what, long / short, "× time at 10³", at_most=1.5, detail=detail))

    def thompson(arms: int) -> float:
        policy = bl.Batched(bl.Thompson(), [100 * arms, 1_000 * arms, 10_000 * arms])
        return seconds(partial(play, policy, bandit=bl.GaussianBandit(np.linspace(0, 1, arms))), 1)

    few, many = thompson(100), thompson(1_000)
    what, detail = "Batched Thompson, K = 1,000", f"1,000 runs in {many:.1f} s; K log K gives 15"
    rows.append(Row(what, many / few, "× time at K = 100", at_most=15, detail=detail))

    for policy, runs in (bl.UCB1(), 4_000), (base(50_000), 5 * 10**6):
        one, two = (
            seconds(partial(play, policy, horizon=50_000, runs=runs, workers=w)) for w in (1, 2)
        )
        what, detail = (
            f"Two workers, {policy.name}",
            f"{runs:,} runs, {two:.2f} against {one:.2f} s",
        )
        rows.append(Row(what, one / two, "× one", at_least=1.7, detail=detail))
    return rows
