"""Floors, shares, dates, undoing, spreadsheets, and experiments that are already over."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import banditlab as bl
from banditlab.experiment.share_floors import raised_to

from .helpers import ARMS, GRID, clicks, rows, through_csv, totals


@pytest.mark.parametrize(
    "policy",
    [
        bl.BaSE(GRID),
        bl.design.Design(GRID, [3.0]),
        bl.Batched(bl.Thompson(), GRID),
        bl.Batched(bl.UCB1(), GRID),
        bl.ExploreThenCommit(100),
        bl.DoublingThompson(),
        bl.BatchPolicy(lambda size: [size, 0, 0], GRID),
    ],
    ids=lambda policy: policy.name,
)
def test_a_floor_is_kept_in_every_batch_by_any_policy(policy):
    test, rng = clicks(policy, budget=10_000, floor={"long": 0.1}), np.random.default_rng(0)
    while (n := test.allocation()).any():
        assert 10 * n["long"] >= n.sum() and test.shares()["long"] >= 0.1
        assert test.shares().sum() == pytest.approx(1)
        test.record(
            totals(rng.binomial(n, [0.3, 0.2, 0.01]), n.to_numpy()),
            test.batches + 1,
            running_totals=False,
        )
    assert test.summary().table.subjects.sum() == 10_000
    assert not test.shares().any()


def test_a_dropped_arm_keeps_just_its_floor():
    test = clicks(floor={"long": 0.1})
    test.record(totals([60, 54, 21]), 1)
    assert test.shares().tolist() == [0.45, 0.45, 0.1]
    assert test.allocation(size=1000).tolist() == [450, 450, 100]
    assert "keeps its floor of 10%" in test.summary().table.note["long"]


def test_floors_lose_no_subject_and_leave_a_plan_that_meets_them():
    rng = np.random.default_rng(0)
    for _ in range(100):
        hundredths = rng.multinomial(rng.integers(101), rng.dirichlet([1] * 4))
        plan = rng.integers(0, 10 ** rng.integers(1, 13), (50, 4)) * (rng.random((50, 4)) < 0.7)
        raised, size = raised_to(hundredths / 100, plan, plan, rng), plan.sum(axis=1, keepdims=True)
        need = -(-hundredths * size // 100)
        fits, met = need.sum(axis=1) <= size[:, 0], (plan >= need).all(axis=1)
        assert (raised.sum(axis=1) == size[:, 0]).all()
        assert (raised >= need - ~fits[:, None]).all()
        assert (raised == plan)[met].all()


def weeks(first, second):
    return pd.concat(
        [totals([200, 190, 0], [1050, 1050, 0], date=second), totals([60, 54, 21], date=first)]
    )


@pytest.mark.parametrize(
    "dates",
    [
        ("2026-12-28", "2027-01-04"),
        ("2026/9/28", "2026/10/5"),
        ("28 Dec 2026", "January 4, 2027"),
        ("2027-01-04 09:00", "2027-01-04T15:00"),
        (datetime.date(2026, 12, 28), datetime.date(2027, 1, 4)),
        (pd.Timestamp("2026-12-28", tz="UTC"), pd.Timestamp("2027-01-04", tz="UTC")),
        (pd.Period("2026-12"), pd.Period("2027-01")),
    ],
    ids=str,
)
def test_dates_order_the_batches(dates):
    dated, numbered = clicks(), clicks()
    dated.record(weeks(*dates), batch="date")
    numbered.record(weeks(1, 2), batch="date")
    pd.testing.assert_frame_equal(dated.summary().table, numbered.summary().table)
    with pytest.raises(ValueError, match="already recorded"):
        bl.Experiment.from_log(through_csv(dated.log())).record(weeks(*dates)[:3], batch="date")


def test_a_date_names_its_batch_later():
    test = clicks()
    test.record(test.assignments(), datetime.date(2027, 1, 4))
    test.update(rows([60, 54, 21]), "2027-01-04")
    assert test.allocation().tolist() == [1050, 1050, 0]
    with pytest.raises(ValueError, match="before the latest, 2027-01-04"):
        test.record(totals([1, 2, 3]), "2027-01-01")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (weeks("01/02/2027", "08/02/2027"), "day or the month first"),
        (weeks("2027-01-04", "soon"), "'soon' is not a date"),
        (weeks("2027-01-04", None), "names no batch"),
        (
            rows([9, 9, 9]).assign(date=pd.date_range("2027", periods=900, freq="min")),
            "of their own",
        ),
        (
            pd.concat([totals([4, 5, d], 43, date=f"2027-01-0{d}") for d in range(1, 8)]),
            "group them",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unclear_dates_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        clicks().record(data, batch="date")


def test_undo_takes_back_a_batch_and_its_drops():
    test = clicks(bl.Batched(bl.Thompson(), GRID))
    test.record(totals([60, 54, 50]), 1)
    before = test.log()
    test.record(totals([1, 0, 3], test.allocation().to_numpy()), 2)
    test = bl.Experiment.from_log(through_csv(test.log()))
    test.undo()
    assert test.log().equals(before)
    test.undo()
    with pytest.raises(ValueError, match="no batch to undo"):
        test.undo()


def test_undo_keeps_the_late_outcomes_of_earlier_batches_and_the_plan():
    test = clicks()
    test.record(totals([40, 38, 2], pending=200), 1)
    test.record(totals([200, 200, 0], [1050, 1050, 0]), 2)
    test.update(totals([150, 140, 130]), 1)
    test.undo()
    table = bl.Experiment.from_log(test.log()).summary().table
    assert (table.pending.tolist(), table.next.tolist()) == ([0, 0, 0], [1050, 1050, 0])


def test_labels_like_formulas_stay_text_in_a_file_and_read_back():
    arms = ["=1+1", "-10%", "v2"]
    test = clicks(arms=arms)
    listed = test.assignments()
    assert set(listed.arm) == set(arms)
    for saved in listed.assign(outcome=0), listed.merge(pd.DataFrame({"batch": [1], "id": 7})):
        back = pd.read_csv(io.StringIO(saved.to_csv(index=False)))
        assert set(back.arm) == {"[=1+1]", "[-10%]", "v2"}
    test.record(back)
    assert test.summary().table.pending.to_dict() == dict.fromkeys(arms, 300)


def test_a_finished_experiment_needs_no_policy():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"page": ["new", "old", "Old "] * 400, "spent": rng.normal(size=1200)})
    test = bl.Experiment.from_data(data, arm="page", outcome="spent", control="old")
    expected = stats.ttest_ind(data.spent[::3], data.spent[data.page != "new"], equal_var=False)
    assert test.compare("new", "old").z == pytest.approx(expected.statistic, rel=0.05)
    summary = bl.Experiment.from_log(through_csv(test.log())).summary()
    assert summary.table.subjects.to_dict() == {"new": 400, "old": 800}
    assert (summary.status, summary.control, summary.warnings) == ("stop", "old", [])


def test_a_finished_ramp_up_escapes_simpsons_paradox():
    data = pd.DataFrame(
        {"week": [7, 7, 9, 9], "arm": ["old", "new"] * 2, "subjects": [9000, 1000, 5000, 5000]}
    ).assign(total=[900, 110, 100, 150])
    table = bl.Experiment.from_data(data, batch="week", binary=True).summary().table
    assert table.average["new"] < table.average["old"]
    assert table.difference["new"] == pytest.approx(0.01)


def test_exploration_samplings_shares():
    policy = bl.ExplorationSampling([300, 100_300], sd=1.0)
    test = bl.Experiment(policy, ARMS, seed=0)
    test.record(totals([0, 10, 25], 100), 1)
    draws = np.random.default_rng(0).normal([0, 0.1, 0.25], 0.1, (400_000, 3))
    p = np.bincount(draws.argmax(axis=1)) / len(draws)
    assert test.shares().tolist() == pytest.approx(p * (1 - p) / (p @ (1 - p)), abs=0.006)
    test.undo()
    test.record(totals([0, 500, 2500], 100), 1)  # the chances are 0, 0 and 1 to every digit
    assert test.shares().tolist() == pytest.approx([0, 0.5, 0.5], abs=0.006)
