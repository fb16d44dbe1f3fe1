import numpy as np
import pandas as pd
import pytest
from scipy import stats

import banditlab as bl

from .helpers import ARMS, GRID, clicks, rows, totals


def test_the_first_batch_needs_no_data_and_favours_no_arm():
    plans = [clicks(bl.BaSE([100, 1000]), seed=seed).allocation() for seed in range(30)]
    assert all(sorted(plan) == [33, 33, 34] for plan in plans)
    assert {plan.idxmax() for plan in plans} == set(ARMS)


def test_assignments_are_the_allocation_shuffled_and_repeatable():
    test = clicks()
    listed = test.assignments()
    assert listed.arm.value_counts().to_dict() == dict.fromkeys(ARMS, 300)
    assert 70 < (listed.arm[:300] == "control").sum() < 130
    assert listed.equals(test.assignments())
    assert not listed.equals(clicks(seed=2).assignments())


def test_a_huge_list_is_refused_but_its_allocation_is_not():
    test = clicks(bl.BaSE([3 * 10**9, 10**10]))
    assert test.allocation().tolist() == [10**9] * 3
    with pytest.raises(ValueError, match="at most 50,000,000"):
        test.assignments()


@pytest.mark.parametrize(
    "policy",
    [
        bl.BaSE([30, 200, 1000]),
        bl.BaSE([30, 200, 1000], commit=False),
        bl.design.Design([30, 240, 1000], [4.0]),
        bl.Batched(bl.FollowTheLeader(), [30, 200, 1000]),
        bl.ExploreThenCommit(20),
        bl.GeometricElimination(3),
    ],
    ids=repr,
)
def test_decisions_are_the_simulators(policy):
    for seed in range(5):
        run = bl.Run(policy, bl.GaussianBandit([0, 1.5, 2], sd=2.0), 1000, seed=seed).finish()
        test = bl.Experiment(policy, ARMS, 1000, sd=2.0)
        for step in run.steps:
            assert abs(test.allocation().to_numpy() - step.allocation).max() <= 1  # spare pulls
            test.record(totals(step.rewards, step.allocation), step.batch)
            assert test.summary().table.active.tolist() == list(step.active)
        assert test.summary().status == "stop"


WEEKS = bl.arithmetic_grid(80_000, 8)


@pytest.mark.parametrize(
    "policy",
    [
        bl.BaSE(WEEKS),
        bl.BaSE(WEEKS, commit=False),
        bl.design.Design([8_000, 80_000]),
        bl.Batched(bl.UCB1(), WEEKS),
        bl.Batched(bl.KLUCB(), WEEKS),
        bl.Batched(bl.SuccessiveElimination(), WEEKS),
        bl.GeometricElimination(4),
    ],
    ids=lambda policy: policy.name,
)
def test_decisions_on_clicks_are_the_simulators(policy):
    for seed in range(3):
        run = bl.Run(policy, bl.BernoulliBandit([0.03, 0.03, 0.03, 0.04]), 80_000, seed=seed)
        test = bl.Experiment(policy, list("ABCD"), 80_000, binary=True, seed=0)
        for step in run.finish().steps:
            assert abs(test.allocation().to_numpy() - step.allocation).max() <= 1  # spare pulls
            test.record(totals(step.rewards, step.allocation, list("ABCD")), step.batch)
        assert test.summary().table.active.tolist() == list(step.active)


def test_eight_weekly_batches_cost_the_same_in_simulate_run_and_experiment():
    policy, bandit = bl.BaSE(WEEKS), bl.BernoulliBandit([0.03, 0.03, 0.03, 0.04])
    rng, regrets = np.random.default_rng(0), []
    for seed in range(25):
        test = bl.Experiment(policy, list("ABCD"), binary=True, seed=seed)
        for batch in range(1, 9):
            n = test.allocation().to_numpy()
            test.record(totals(bandit.draw(n, rng), n, list("ABCD")), batch, running_totals=False)
        regrets.append(test.log().groupby("number").subjects.sum() @ bandit.gaps)
    simulated = bl.simulate(policy, bandit, runs=4_000, seed=0).mean
    assert simulated == pytest.approx(196, rel=0.1)
    assert np.mean(regrets) == pytest.approx(simulated, abs=3 * stats.sem(regrets))


def test_a_drop_is_explained():
    test = clicks()
    test.record(totals([60, 54, 21]), 1)
    summary = test.summary()
    threshold = np.sqrt(0.15 * 0.85 * np.log(30_000) / 300)
    assert summary.sd == pytest.approx(np.sqrt(0.15 * 0.85))
    assert summary.table.note["long"] == (
        f"was dropped after batch 1: it trailed 'control' by 0.13, "
        f"and the threshold was {threshold:.3g}"
    )
    wilson = stats.binomtest(21, 300).proportion_ci(1 - 0.05 / 3, method="wilson")  # 3 looks
    assert summary.table.loc["long", ["low", "high"]].tolist() == pytest.approx(list(wilson))
    assert (summary.status, summary.leader) == ("continue", "control")
    assert "'long' was dropped" in str(summary)


def test_amounts_of_money_are_printed_without_exponents():
    test = bl.Experiment(bl.BaSE([200, 1000]), ["A", "B"], sd=1500)
    test.record(totals([500_000, 378_200], 100, ["A", "B"]), 1)
    assert "Noise scale 1,500 (given)" in str(test.summary())
    assert "trailed 'A' by 1,220," in str(test.summary())
    assert repr(test.compare("A", "B")).startswith("Difference(1,220, 95% interval 802 to 1,630,")


def test_committing_is_not_called_dropping():
    test = clicks(bl.BaSE([900, 10_000]))
    test.record(totals([30, 31, 29]), 1)
    table = test.summary().table
    assert table.next.tolist() == [0, 9100, 0]
    assert table.active.all() and "the last batch goes to the leader alone" in table.note["control"]


def test_one_arm_left_means_stop():
    test = clicks()
    test.record(totals([10, 150, 10]), 1)
    assert test.summary().status == "stop"
    assert test.allocation().tolist() == [0, 2100, 0]


def test_the_noise_is_estimated_and_never_one():
    estimated, given = clicks(), clicks(sd=1.0)
    for test in (estimated, given):
        test.record(totals([30, 3, 2]), 1)
    assert estimated.allocation().tolist() == [2100, 0, 0]
    assert given.allocation().tolist() == [700, 700, 700]
    assert "(estimated)" in str(estimated.summary()) and "(given)" in str(given.summary())


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (100, 0), (1e-6, 0), (1, 1e8), (1, -50)])
def test_numeric_outcomes_in_any_units(scale, shift):
    test = bl.Experiment(bl.BaSE(GRID), ARMS, seed=0)
    data = test.assignments()
    noise = np.random.default_rng(0).normal(size=900)
    data["outcome"] = shift + scale * (noise + data.arm.map({"control": 1, "short": 1, "long": 0}))
    test.record(data)
    summary, by_arm = test.summary(), data.groupby("arm").outcome
    assert test.allocation().tolist() == [1050, 1050, 0]
    assert summary.sd == pytest.approx(np.sqrt(by_arm.var().mean()))
    error = max(by_arm.std()["long"], summary.sd) / np.sqrt(300)
    low, _ = stats.t.interval(1 - 0.05 / 3, 897, by_arm.mean()["long"], error)
    assert summary.table.loc["long", "low"] == pytest.approx(low, abs=1e-5 * scale)


def test_a_few_lucky_outcomes_drop_nothing():
    test = bl.Experiment(bl.BaSE([4, 100, 1000]), ["A", "B"])
    test.record(pd.DataFrame({"arm": list("AABB"), "outcome": [1.0, 1.01, 2.0, 2.01]}), 1)
    assert test.allocation().tolist() == [48, 48]


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("policy", [bl.BaSE([900, 3000]), bl.Batched(bl.UCB1(), [900, 3000])])
def test_no_decision_while_every_outcome_is_the_same(policy, value, binary):
    test = clicks(policy, binary=binary)
    test.record(rows([0, 0, 0]).assign(outcome=value), 1)
    assert test.allocation().tolist() == [700, 700, 700]
    assert (test.summary().sd, test.summary().tied) == (None, ARMS)
    assert "until the outcomes vary" in test.summary().advice


def test_an_adaptive_grid_grows_while_there_are_no_clicks():
    test = clicks(bl.DoublingThompson(), budget=10_000)
    for batch in range(1, 8):
        test.record(totals(0, test.allocation().to_numpy()), batch)
    assert test.allocation().tolist() == [64, 64, 64]


def test_a_missing_outcome_is_pending_not_zero():
    test, data = clicks(), rows([60, 60, 60])
    late = data.index[data.arm == "long"][:100]
    test.record(data.assign(outcome=data.outcome.drop(late)), 1)
    table = test.summary().table
    assert table.pending.tolist() == [0, 0, 100]
    assert table.estimate["long"] == pytest.approx(
        data.drop(late).query("arm == 'long'").outcome.mean()
    )
    assert table.next.sum() == 2100  # pending subjects have used their share of the budget


def test_a_batch_recorded_at_launch_and_filled_in_later():
    test, prompt = clicks(), clicks()
    test.record(test.assignments())
    assert test.summary().status == "wait"
    test.update(rows([60, 54, 21]), 1)
    prompt.record(rows([60, 54, 21]), 1)
    assert test.log().equals(prompt.log())


@pytest.mark.parametrize("policy", [bl.BaSE([900, 3000]), bl.Batched(bl.Thompson(), [900, 3000])])
@pytest.mark.parametrize("subjects", [300, 0])
def test_an_arm_with_no_outcome_is_neither_abandoned_nor_given_everything(policy, subjects):
    test = clicks(policy)
    test.record(totals([60, 20, None], [300, 300, subjects]), 1)
    assert test.allocation().tolist() == [800 - subjects // 3] * 3
    assert test.summary().table.note["long"] == "has no outcome yet"


def test_late_outcomes_change_the_next_batch_but_not_the_past():
    test = clicks(bl.BaSE([900, 3000, 6000, 10_000]))
    test.record(totals([40, 38, 2], pending=200), 1)
    test.record(totals([None, None, 0], [1050, 1050, 0]), 2)
    assert test.allocation().tolist() == [1500, 1500, 0]
    test.update(totals([150, 40, 200]), 1)
    assert test.allocation().tolist() == [3000, 0, 0]
    notes = test.summary().table.note
    assert "after batch 1" in notes["long"] and "after batch 2" in notes["short"]


def test_a_drop_on_mostly_pending_data_can_still_be_undone():
    test = clicks()
    test.record(totals([40, 2, 2], pending=250), 1)
    assert test.summary().status == "wait"
    test.update(totals([60, 58, 59]), 1)
    assert test.allocation().tolist() == [700, 700, 700]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (totals([1, 1, 1], 100), "'control' of batch 1 has 300 subjects.*whole batch"),
        (totals([1, 1, None]), "'long' of batch 1 has 300 subjects with 200 outcomes"),
    ],
)
def test_an_update_cannot_lose_data(data, message):
    test = clicks()
    test.record(totals([20, 20, 20], pending=100), 1)
    with pytest.raises(ValueError, match=message):
        test.update(data, 1)
    assert test.summary().table.estimate.tolist() == [0.1] * 3


@pytest.mark.parametrize(
    ("subjects", "plan", "advice"),
    [
        ([250, 310, 280], [720, 720, 720], "Continue"),
        ([1200, 1200, 1200], [0, 6400, 0], "Continue"),  # past the second batch's end too
        ([4000, 4000, 4000], [0, 0, 0], "exceeded by 2,000"),
    ],
)
def test_counts_off_plan(subjects, plan, advice):
    test = clicks()
    test.record(totals(np.array(subjects) // 10 + [0, 1, 0], subjects), 1)
    assert test.allocation().tolist() == plan
    assert len(test.assignments()) == sum(plan)
    assert advice in test.summary().advice


@pytest.mark.parametrize(
    ("subjects", "differs", "fault"),
    [
        ([1050, 1050, 0], False, False),
        ([1020, 1081, 0], True, False),
        ([2000, 2000, 0], True, False),
        ([1150, 950, 0], True, True),  # χ² = 19
        ([1040, 1040, 20], True, True),
    ],
)
def test_the_summary_points_out_a_batch_off_plan_and_a_fault_of_assignment(
    subjects, differs, fault
):
    test = clicks()
    test.record(totals([60, 54, 21]), 1)
    test.record(totals([200, 200, 0], subjects), 2)
    summary = bl.Experiment.from_log(test.log()).summary()
    assert (
        f"planned as [1050, 1050, 0] subjects, and had {subjects}" in summary.heading
    ) == differs
    assert any("likely a fault of assignment" in text for text in summary.warnings) == fault
    assert str(summary).startswith("WARNING") == fault


def test_a_short_last_batch_stops_and_offers_the_rest():
    test = clicks(bl.BaSE([900, 2000]))
    test.record(totals([30, 40, 30]), 1)
    test.record(totals([0, 130, 0], [0, 1000, 0]), 2)
    assert (test.summary().status, test.allocation().tolist()) == ("stop", [0, 100, 0])


def test_a_batch_of_another_size():
    test = clicks()
    test.record(totals([60, 54, 21]), 1)
    assert test.allocation(size=500).tolist() == [250, 250, 0]
    assert test.allocation().sum() == 2100
    with pytest.raises(ValueError, match="size must be at most 9,100"):
        test.assignments(size=9101)


def test_asking_twice_does_not_disturb_a_policys_memory():
    def take_turns(size, memory):
        memory["turn"] = memory.get("turn", -1) + 1
        return size * (np.arange(3) == memory["turn"])

    test = clicks(bl.BatchPolicy(take_turns, GRID))
    test.allocation(size=5)
    test.record(totals([5, 0, 0], [900, 0, 0], pending=[9, 0, 0]), 1)
    test.update(totals([6, 0, 0], [900, 0, 0]), 1)
    assert test.allocation().tolist() == [0, 2100, 0]


def test_compare_is_the_t_test_after_one_even_batch():
    test = bl.Experiment(bl.BaSE([40, 100]), ["A", "B"], seed=0)
    data = test.assignments().assign(outcome=np.random.default_rng(0).normal(size=40))
    test.record(data)
    a, b = (data.outcome[data.arm == arm] for arm in "AB")
    result = test.compare("b", "A")
    assert (result.estimate, result.looks) == (pytest.approx(b.mean() - a.mean()), 1)
    assert result.z == pytest.approx(stats.ttest_ind(b, a).statistic, rel=0.1)
    assert result.p_value >= stats.ttest_ind(b, a).pvalue


def test_compare_allows_for_every_planned_look_and_for_drift():
    test = clicks(bl.BaSE([900, 3000, 6000, 10_000]))
    test.record(totals([30, 30, 30]), 1)
    test.record(totals([900, 50, 100], [1800, 100, 200]), 2)
    result = test.compare("control", "short")
    assert (result.estimate, result.batches, result.looks) == (0, 2, 3)
    with pytest.raises(ValueError, match="no batch has outcomes for both"):
        clicks().compare("control", "short")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"arms": ["A", " a "]}, ValueError, "twice"),
        ({"arms": ["A"]}, ValueError, "at least two"),
        ({"arms": "AB"}, TypeError, "list of labels"),
        ({"arms": 3}, TypeError, "list of labels"),
        ({"arms": ["A", " "]}, ValueError, "must have a name"),
        ({"budget": 5000}, ValueError, "budget=5000 must be the end"),
        ({"control": "contrl"}, ValueError, "nearest is 'control'"),
        ({"floor": 10}, ValueError, "such as 0.1 for 10%"),
        ({"floor": {"short": 0.6, "long": 0.5}}, ValueError, "add up to at most 1"),
        ({"floor": {"short": "10%"}}, TypeError, "must be a number"),
        ({"sd": 0}, ValueError, "sd must be positive"),
        ({"binary": "yes"}, TypeError, "binary must be True or False"),
        ({"policy": bl.BaSE(GRID, sd=1), "sd": 2}, ValueError, "contradicts"),
        ({"policy": bl.UCB1(), "budget": 100}, ValueError, r"bl.Batched\(UCB1"),
        ({"policy": bl.DoublingThompson()}, TypeError, "budget is needed"),
        ({"policy": bl.BatchedETC(GRID)}, ValueError, "two arms"),
    ],
)
def test_bad_settings_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        bl.Experiment(**{"policy": bl.BaSE(GRID), "arms": ARMS, **arguments})
