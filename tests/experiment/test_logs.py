import inspect
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import banditlab as bl
from banditlab.experiment.policy_records import KINDS

from .helpers import ARMS, GRID, clicks, through_csv, totals

FROZEN = Path(__file__).with_name("frozen_log.csv")
POLICIES = [
    bl.BaSE(bl.arithmetic_grid(600, 12), gamma=0.5, commit=False),
    bl.BaSE([2, 60, 600], sd=0.4),
    bl.design.Design([60, 200, 600], [3.21]),
    bl.Batched(bl.Thompson(), [90, 300, 600]),
    bl.Batched(bl.Random(), [90, 300, 600]),
    bl.ExploreThenCommit(20),
    bl.DoublingThompson(),
    bl.GeometricElimination(3),
    bl.ExplorationSampling([90, 300, 600]),
    bl.Batched(bl.EpsilonGreedy(0.2, initial=0.0), [90, 300, 600]),
    bl.optimal_design(3, 600, 4),
]


def started(arms=ARMS, policy=None):
    test = clicks(policy, arms)
    test.record(totals([60, 54, 21], arms=arms), 1)
    return test


def assert_same(one, two):
    assert one.assignments().equals(two.assignments())
    pd.testing.assert_frame_equal(one.summary().table, two.summary().table)
    assert one.summary().advice == two.summary().advice


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: policy.name)
def test_an_untidy_experiment_rebuilds_at_every_step(policy, binary):
    rng = np.random.default_rng(3)
    test = bl.Experiment(
        policy, ARMS, 600, binary=binary, seed=3, control="long", floor={"short": 0.15}
    )
    late = None
    for batch in range(1, 5):
        assert_same(bl.Experiment.from_log(through_csv(test.log())), test)
        subjects = test.allocation().to_numpy() + rng.integers(1, 4, 3)
        arm = np.repeat(range(3), subjects)
        outcome = rng.normal(0.3 * arm, 1)
        data = pd.DataFrame({"arm": np.take(ARMS, arm), "outcome": outcome, "batch": batch})
        data["outcome"] = (outcome > 0.5) * 1.0 if binary else outcome
        test.record(
            data.assign(outcome=data.outcome.mask(rng.random(len(data)) < 0.3)),
            running_totals=False,
        )
        if late is not None:
            test.update(late)
        late = data
    rebuilt = bl.Experiment.from_log(through_csv(test.log()), policy)
    assert_same(rebuilt, test)
    assert rebuilt.log().equals(test.log())


def test_the_frozen_log_still_opens():
    test = bl.Experiment.from_log(pd.read_csv(FROZEN))
    table = test.summary().table
    assert table.next.to_dict() == {"control": 1501, "=1+1": 1500, "NA": 0}
    assert table.pending.tolist() == [50, 0, 0]
    assert table.average.tolist() == pytest.approx([260 / 1300, 254 / 1349, 21 / 300])
    assert table.active.tolist() == [True, True, False]
    pd.testing.assert_frame_equal(
        through_csv(test.log()).iloc[:, :9], pd.read_csv(FROZEN).iloc[:, :9]
    )


def thirds(size):
    return [size - 2 * (size // 3), size // 3, size // 3]


def counting(size, memory):
    memory["turn"] = memory.get("turn", -1) + 1
    return size * (np.arange(3) == memory["turn"] % 3)


def bonus(mean, n, c):
    return mean + c / n


class HalfBehind(bl.Elimination):
    grid = bl.Grid([900, 3000, 6000, 10_000])

    def threshold(self, state):
        return np.full(len(state.pulls), 0.08)


OWN = {
    "own_function": bl.BatchPolicy(thirds, HalfBehind.grid),
    "own_memory": bl.BatchPolicy(counting, HalfBehind.grid),
    "own_index": bl.Batched(bl.IndexPolicy(bonus, c=2.0), HalfBehind.grid),
    "own_class": HalfBehind(),
}
# Written by the first release, with what it then said of each experiment. Never make them again.
VERSION_1 = [
    json.loads(line) for line in FROZEN.with_name("version_1_logs.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("case", VERSION_1, ids=lambda case: case["name"])
def test_a_log_of_version_1_opens_with_the_same_next_batch_and_carries_on(case):
    own = OWN.get(case["name"].split("-")[0])
    test = bl.Experiment.from_log(pd.read_csv(io.StringIO(case["log"])), own)
    test = bl.Experiment.from_log(through_csv(test.log()), own)
    table = test.summary().table
    assert table.index.tolist() == case["arms"]
    assert (table.next.tolist(), table.subjects.tolist()) == (case["next"], case["subjects"])
    assert test.assignments().arm[:12].tolist() == case["first_assignments"]
    if table.subjects.sum() + table.next.sum() < 10_000:  # drops still matter
        assert table.active.tolist() == case["active"]
    if table.next.any():
        batch = test.assignments()
        test.record(batch.assign(outcome=(batch.index % 5 == 0) * 1.0))
        assert not test.allocation()[~np.array(case["active"])].any()


def test_a_functions_memory_comes_back():
    case = next(case for case in VERSION_1 if case["name"] == "own_memory-binary")
    test = bl.Experiment.from_log(pd.read_csv(io.StringIO(case["log"])), OWN["own_memory"])
    assert test.allocation().argmax() == 2
    test.record(test.assignments().assign(outcome=0))
    assert test.allocation().argmax() == 0


def test_a_log_of_version_2_opens():
    test = bl.Experiment.from_log(pd.read_csv(FROZEN.with_name("version_2_log.csv")))
    summary = test.summary()
    assert test.allocation().to_dict() == {"control": 1350, "short": 1350, "long": 300}
    assert (summary.control, summary.table.active.tolist()) == ("long", [True, True, False])
    with pytest.raises(ValueError, match="2027-01-11 is already recorded"):
        test.record(totals([1, 2, 3]), "2027-01-11")


def test_opening_a_log_never_asks_the_policy(monkeypatch):
    test = started(policy=bl.Batched(bl.Thompson(), GRID))
    dropping = started()
    for kind in bl.Batched, bl.BaSE:
        for method in "allocate", "split", "survivors":
            monkeypatch.setattr(kind, method, lambda *_: pytest.fail("the policy was asked"))
    for each in test, dropping:
        assert_same(bl.Experiment.from_log(through_csv(each.log())), each)


def test_the_format_has_words_for_every_policy_of_the_library_and_all_its_settings():
    own = {"BatchPolicy", "Elimination", "IndexPolicy", "Policy", "PullPolicy"}
    for module in bl, bl.design:
        for name in set(module.__all__) - own:
            if isinstance(kind := getattr(module, name), type) and issubclass(kind, bl.Policy):
                assert KINDS[name] == (kind, tuple(inspect.signature(kind).parameters))


@pytest.mark.parametrize(
    "arms",
    [
        ["=1+1", "+10%", "@home"],
        ["NA", "None", "null"],
        ["007", "1.10", "1.1"],
        ["TRUE", "Mar 5", "[x]"],
        ['a "b", c', "línea\nnueva", "inf"],
        [10, 2.5, -3],
        [True, False, "maybe"],
        [1, "B", "2"],
    ],
    ids=ascii,
)
def test_labels_come_back_as_they_were(arms):
    log = started(arms).log()
    assert not any(isinstance(cell, str) and cell[0] in "=+-@" for cell in log.arm)
    back = bl.Experiment.from_log(through_csv(log.reindex(range(8)))).settings.labels.names
    assert [(type(name), name) for name in back] == [(type(name), name) for name in arms]


def test_a_log_that_went_through_a_spreadsheet():
    test = clicks(bl.Batched(bl.Thompson(), GRID), binary=False, seed=2**32 - 1)
    test.record(test.assignments().assign(outcome=np.random.default_rng(0).normal(size=900)))
    shuffled = test.log().sample(frac=1, random_state=0).iloc[:, ::-1].assign(remarks="ok")
    text = shuffled.to_csv(float_format="%.9g", lineterminator="\r\n") + ",,,\r\n"
    for options in ({}, {"dtype": str, "keep_default_na": False}):
        assert_same(bl.Experiment.from_log(pd.read_csv(io.StringIO(text), **options)), test)


@pytest.mark.parametrize(
    "other", [bl.BaSE(GRID, gamma=1.01), bl.BaSE([900, 3000, 20_000]), bl.BaSE(GRID, sd=0.36)]
)
def test_another_policy_or_budget_is_refused(other):
    with pytest.raises(ValueError, match=r'written under .*"BaSE", "grid": \[900, 3000, 10000\]'):
        bl.Experiment.from_log(started().log(), other)


def test_long_grids_are_told_apart():
    ends = list(range(1000, 21_000, 1000))
    log = started(policy=bl.BaSE(ends)).log()
    ends[10] += 1
    with pytest.raises(ValueError, match="written under"):
        bl.Experiment.from_log(log, bl.BaSE(ends))


def test_a_policy_of_your_own_is_passed_again_and_checked():
    policy = bl.BatchPolicy(lambda size: [size // 3] * 3, [900, 3000])
    other = bl.BatchPolicy(thirds, [900, 3000])
    log = started(policy=policy).log()
    assert bl.Experiment.from_log(log, policy).allocation().tolist() == [700] * 3
    with pytest.raises(ValueError, match="pass it as policy="):
        bl.Experiment.from_log(log)
    with pytest.raises(ValueError, match="written under"):
        bl.Experiment.from_log(log, other)


def edited(row, column, value):
    log = through_csv(started().log()).astype(object)
    log.loc[row, column] = value
    return log


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (edited(0, "budget", 20_000), "budget=20000 must be the end"),
        (edited(0, "seed", None), "one value in its column 'seed'"),
        (edited(0, "noise", "big"), "noise must be a number, not 'big'"),
        (edited(0, "noise", "0,25"), "read the file with decimal=','"),
        (edited(0, "policy", "print('hello')"), "not one of the library's policies"),
        (edited(4, "arm", "other"), "calls arm 1 both 'short' and 'other'"),
        (edited(0, "version", 3), "has version 3.*upgrade"),
        (edited(4, "next", None), r"row 4: next \(empty\) must be a number"),
        (edited(5, "total", None), r"row 5: total \(empty\) must be a number"),
        (edited(5, "pending", None), r"row 5: pending \(empty\) must be a number"),
        (started().log().drop(columns="pending"), "no column 'pending'"),
        (started().log().drop(4), r"batch=1 and as_of=1, but has rows for .* \[0, 2\]"),
        (started().log().query("number != 1"), "lost rows"),
        (started().log().query("number != 2"), "planned batch 1 as"),
        (pd.concat([started().log()] * 2), "one row for each of its 3 arms"),
        (totals([1, 2, 3]), "no column 'number'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_log_is_named(log, message):
    with pytest.raises(ValueError, match=message):
        bl.Experiment.from_log(log)


def test_a_log_can_be_corrected_or_wound_back():
    kept = bl.Experiment.from_log(edited(5, "total", 61)).summary().table
    assert (kept.estimate["long"], kept.next["long"]) == (61 / 300, 0)
    corrected = edited(5, "total", 61).drop(columns="next")
    assert bl.Experiment.from_log(corrected).allocation().tolist() == [700] * 3
    assert bl.Experiment.from_log(started().log().query("as_of < 1")).batches == 0
