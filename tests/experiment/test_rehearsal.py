import numpy as np
import pytest
from scipy import stats

import banditlab as bl
from banditlab.experiment.rehearsal import World, play_runs

from .helpers import ARMS, GRID, clicks, totals


def test_two_batches_have_their_closed_forms():
    test = bl.Experiment(bl.BaSE([400, 2_000]), ["A", "B"], sd=2.0)
    rehearsal = bl.rehearse(test, {"B": 0.3, "A": 0}, runs=40_000, seed=0)
    wrong = stats.norm.sf(1.5)  # the difference has a standard error of 0.2
    assert rehearsal.wrong_winner == pytest.approx(wrong, abs=0.004)
    assert rehearsal.regret == pytest.approx(0.3 * (200 + 1_600 * wrong), rel=0.02)
    assert rehearsal.power == pytest.approx(stats.norm.sf(1.96 - 1.5), abs=0.008)
    assert rehearsal.false_alarm == pytest.approx(0.05, abs=0.004)
    assert rehearsal.budget == pytest.approx(2_000 * (2.8016 / 1.5) ** 2, rel=0.1)
    assert rehearsal.even.regret == pytest.approx(300)
    assert rehearsal.even.budget == pytest.approx(400 * (2.8016 / 1.5) ** 2, rel=0.1)
    assert rehearsal.table.power.tolist() == [rehearsal.power, rehearsal.even.power]
    assert "'B' against 'A'" in str(rehearsal)


@pytest.mark.parametrize(
    "policy", [bl.BaSE(GRID), bl.design.Design(GRID, [4.0]), bl.ExploreThenCommit(1_500)]
)
def test_a_rehearsed_run_is_the_experiment_on_the_same_outcomes(policy):
    settings = clicks(policy, budget=10_000, floor={"control": 0.1}).settings
    world = World(np.array([0.1, 0.12, 0.13]), None, np.array(-0.1))
    runs = play_runs(settings, world, 10, np.random.default_rng(0))
    compared = runs.compare([2, 0])
    for run, (pulls, wins) in enumerate(zip(runs.pulls, runs.totals, strict=True)):
        test = clicks(policy, budget=10_000, floor={"control": 0.1})
        for batch in range(pulls.any(axis=1).sum()):
            assert abs(test.allocation() - pulls[batch]).max() <= 1
            test.record(totals(wins[batch], pulls[batch]), batch + 1)
        assert test.summary().leader == ARMS[runs.leaders[run]]
        assert test.compare("long", "control").p_value == pytest.approx(compared.p_value[run])


def test_drift_is_played_as_given():
    world = World(np.array([0.3, 0.3, 0.3]), None, np.array(-0.2))
    settings = clicks(bl.BaSE([5_000, 10_000])).settings
    runs = play_runs(settings, world, 200, np.random.default_rng(0))
    assert runs.totals.sum(axis=2).mean(axis=0) / 5_000 == pytest.approx([0.35, 0.25], abs=0.002)
    pooled, adjusted = (
        bl.rehearse(
            clicks(bl.Batched(bl.Thompson(), GRID), pooled=p),
            [0.2, 0.2, 0.23],
            500,
            drift=[0, 0.3, 0.6],
        )
        for p in (True, False)
    )
    assert pooled.power < adjusted.power / 2


def test_a_function_with_a_global_plays_one_run_at_a_time():
    seen = []

    def second_thoughts(size, batch):
        seen[:] = [*seen, batch] if batch else [batch]
        return [size, 0, 0] if seen == [0, 1] else [0, size, 0]

    test = clicks(bl.BatchPolicy(second_thoughts, [100, 300]))
    assert bl.rehearse(test, [0.5, 0.6, 0.6], runs=5).regret == pytest.approx(20)


def test_it_repeats_and_leaves_the_experiment_alone():
    test = clicks()
    test.record(totals([60, 54, 21]), 1)
    before = test.log()
    one, two = (bl.rehearse(each, [0.1, 0.1, 0.1], 100, seed=4) for each in (test, clicks()))
    assert (one.power, one.false_alarm, one.budget) == (two.power, two.false_alarm, None)
    assert one.wrong_winner == 0 and test.log().equals(before)


@pytest.mark.parametrize(
    ("test", "arguments", "message"),
    [
        (clicks(), {"means": [0.1, 0.2]}, "one number for each"),
        (clicks(), {"means": [3, 3, 3.3]}, "between 0 and 1"),
        (clicks(), {"drift": -0.3}, "between 0 and 1"),
        (clicks(), {"drift": [0, 0.1]}, "one for each batch"),
        (clicks(), {"sd": 1}, "no meaning"),
        (clicks(), {"power": 80}, "power must lie"),
        (clicks(), {"runs": 0}, "runs must be at least"),
        (clicks(binary=False), {}, "give sd="),
        (clicks(bl.optimal_design(3, 9_000, 3, 0.005, rate=0.001)), {}, "was made for"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_suppositions_are_named(test, arguments, message):
    with pytest.raises(ValueError, match=message):
        bl.rehearse(test, **{"means": [0.1, 0.1, 0.12], **arguments})


def test_a_bayes_policy_is_rehearsed_logged_and_reopened():
    policy = bl.design.BayesPolicy([0.1, 1], [9, 1], horizon=900, batches=3, first=[30, 30])
    test = bl.Experiment(policy, ["A", "B"], seed=0)
    rehearsal = bl.rehearse(test, [0, 0.3], 2_000, drift=2.0)
    simulated = bl.simulate(policy, bl.GaussianBandit([0, 0.3]), 900, runs=2_000, seed=0)
    assert rehearsal.regret == pytest.approx(simulated.mean, rel=0.1)
    assert rehearsal.false_alarm < 0.06 and rehearsal.budget is None
    test.record(totals([3, 7], 30, ["A", "B"]), 1)
    assert bl.Experiment.from_log(test.log()).allocation().equals(test.allocation())
