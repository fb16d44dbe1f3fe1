"""Seeded coverage and power. `pytest -s` prints the figures that docs/experiments.md gives."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

import banditlab as bl
from banditlab.experiment import estimates as figures
from banditlab.experiment.settings import EvenSplit
from banditlab.experiment.stages import Stage
from banditlab.experiment.tally import Tally

WEEKS = bl.arithmetic_grid(80_000, 8)
EQUAL, BETTER = np.full(4, 0.03), np.array([0.03, 0.03, 0.03, 0.033])
POLICIES = {
    "even": lambda: EvenSplit(WEEKS),
    "BaSE": lambda: bl.BaSE(WEEKS),
    "design": lambda: bl.optimal_design(4, 80_000, 3, max_gap=0.01, rate=0.03),
    "Thompson": lambda: bl.Batched(bl.Thompson(), WEEKS),
    "exploration": lambda: bl.ExplorationSampling(WEEKS),
}
NAMES = [*list(POLICIES)[:-1], pytest.param("exploration", marks=pytest.mark.slow)]


@cache
def rehearsed(name, drift=0.0, floor=None):
    test = bl.Experiment(POLICIES[name](), list("ABCD"), binary=True, floor=floor)
    runs = 4_000 if name in ("Thompson", "exploration") else 10_000
    return bl.rehearse(test, BETTER, runs, seed=0, drift=drift)


@pytest.mark.parametrize("name", NAMES)
def test_drift_names_no_more_wrong_winners_and_raises_no_more_alarms(name):
    steady, *drifting = (rehearsed(name, drift) for drift in (0.0, -0.012, 0.012))
    wrong = [f"{each.wrong_winner:.1%}" for each in (steady, *drifting)]
    alarms = max(each.false_alarm for each in (steady, *drifting))
    print(f"\n{name}: wrong winner {wrong}, power {steady.power:.1%}, false alarm {alarms:.1%}")
    assert max(each.wrong_winner for each in drifting) <= steady.wrong_winner + 0.05
    assert alarms < 0.06


@pytest.mark.parametrize("name", NAMES)
def test_simulate_gives_the_experiments_regret(name):
    simulated = bl.simulate(POLICIES[name](), bl.BernoulliBandit(BETTER), runs=4_000, seed=1).mean
    print(f"\n{name}: regret {rehearsed(name).regret:.0f}, simulated {simulated:.0f}")
    assert simulated == pytest.approx(rehearsed(name).regret, rel=0.1)


@pytest.mark.parametrize(("name", "floor"), [("even", None), ("BaSE", 0.25), ("Thompson", 0.25)])
def test_eight_looks_keep_most_of_the_power_of_one(name, floor):
    one_look = stats.norm.sf(1.96 - 0.003 / np.sqrt((0.03 * 0.97 + 0.033 * 0.967) / 20_000))
    print(f"\n{name}, {floor}: power {rehearsed(name, floor=floor).power:.1%} of {one_look:.1%}")
    assert rehearsed(name, floor=floor).power > 0.85 * one_look


@pytest.mark.parametrize("name", ["BaSE", "design"])
def test_a_large_gap_is_found_though_the_control_is_dropped_at_once(name):
    test = bl.Experiment(POLICIES[name](), list("ABCD"), binary=True)
    assert bl.rehearse(test, [0.01, 0.03, 0.03, 0.045], 1_000, seed=0).power > 0.8


@pytest.mark.parametrize("policy", [bl.DoublingThompson(), bl.GeometricElimination(4)], ids=repr)
def test_false_alarms_on_an_adaptive_grid(policy):
    test = bl.Experiment(policy, ["A", "B"], 5_000, sd=1.0)
    assert bl.rehearse(test, [0, 0], 2_000, seed=0, drift=1.0).false_alarm < 0.06


def test_the_weights_are_the_plans_whatever_the_counts_and_outcomes():
    test = bl.Experiment(EvenSplit([100, 500]), ["A", "B"], sd=1.0)
    stage = test._stages[0]
    for n, total in ([30, 30], [0, 9]), ([400, 25], [0, 5]):
        tally = Tally(np.array(n), np.zeros(2, int), np.array(total, float), np.full(2, np.nan))
        test._stages.append(stage := stage.with_batch({len(stage.batches) + 1: tally}))
    scores = np.array([0.3 / np.sqrt(2 / 30), 0.2 / np.sqrt(1 / 400 + 1 / 25)])
    assert test.compare("B", "A").z == pytest.approx(scores @ [1, 2] / np.sqrt(5))


def looks(settings, rates, drift, revenue, rng):
    """Yield the summary's figures at each look, with the true means. Baskets average 1."""
    stages, level = [Stage.start(settings).decided()], 0.0
    for batch in range(1, len(settings.policy.grid) + 1):
        stage, n = stages[-1], stages[-1].plan
        shift = drift * ((stage.spent + n.sum() / 2) / settings.budget - 0.5)
        total = squares = rng.binomial(n, rates + shift)
        if revenue:
            baskets = [rng.lognormal(-0.5, 1, buyers) for buyers in total]
            total, squares = np.array([[b.sum(), b @ b] for b in baskets]).T
        sd = np.sqrt(np.maximum(squares - total**2 / np.maximum(n, 1), 0) / np.maximum(n - 1, 1))
        stages.append(stage.with_batch({batch: Tally(n, 0 * n, 1.0 * total, sd)}).decided(stage))
        level += shift * n.sum()
        yield figures.estimates(stages), rates + level / stages[-1].spent


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rates", "drift", "revenue"),
    [
        ("Thompson", EQUAL, 0.012, False),
        ("Thompson", BETTER, 0, True),
        ("BaSE", BETTER, -0.012, True),
        ("design", BETTER, -0.012, False),
    ],
    ids=[
        "Thompson, equal, rising",
        "Thompson, revenue",
        "BaSE, revenue, falling",
        "design, falling",
    ],
)
def test_intervals_hold_at_every_look(name, rates, drift, revenue, monkeypatch):
    monkeypatch.setattr(figures, "_DRAWS", 2)  # p_best takes time, and plays no part here
    settings = bl.Experiment(POLICIES[name](), list("ABCD"), binary=not revenue).settings
    rng, runs = np.random.default_rng(0), 600
    missed = {"": [], "difference_": [], "lift_": []}
    disjoint = 0
    for seed in range(runs):
        played = list(looks(replace(settings, seed=seed), rates, drift, revenue, rng))
        for prefix, misses in missed.items():
            ever = np.zeros(4, dtype=bool)
            for table, means in played:
                truth = {"": means, "difference_": means - means[0], "lift_": means / means[0] - 1}
                ever |= (truth[prefix] < table[f"{prefix}low"]) | (
                    truth[prefix] > table[f"{prefix}high"]
                )
            misses.extend(ever[bool(prefix) :])
        disjoint += any(table["low"].max() > table["high"].min() for table, _ in played)
    print(
        "\n", {k: f"{np.mean(v):.1%}" for k, v in missed.items()}, f"disjoint {disjoint / runs:.1%}"
    )
    assert max(map(np.mean, missed.values())) <= 0.07
    assert np.ptp(rates) or disjoint <= 0.05 * runs
