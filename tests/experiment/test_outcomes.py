import io

import numpy as np
import pandas as pd
import pytest

import banditlab as bl

from .helpers import ARMS, GRID, clicks, rows, through_csv, totals

WON = [60, 54, 21]
CLEAN = rows(WON)


def recorded(data, arms=ARMS, **columns):
    test = clicks(arms=arms)
    test.record(data, 1, **columns)
    return test


def with_cell(column, value, frame=CLEAN):
    frame = frame.astype(object)
    frame.loc[2, column] = value
    return frame


SAME_DATA = {
    "one row a subject": CLEAN,
    "one row an arm": totals(WON),
    "arms in another order": totals(WON)[::-1],
    "several rows an arm": pd.concat([totals([20, 18, 7], 100)] * 3),
    "arms as the index": CLEAN.groupby("arm").outcome.agg(subjects="size", total="sum"),
    "case and spaces": CLEAN.assign(arm=" " + CLEAN.arm.str.upper() + "\xa0"),
    "headers": CLEAN.rename(columns={"arm": " Arm", "outcome": "OUTCOME "}),
    "categories": CLEAN.astype("category"),
    "booleans": CLEAN.astype({"outcome": bool}),
    "nullable booleans": CLEAN.astype({"outcome": "boolean"}),
    "nullable integers": CLEAN.astype({"outcome": "Int64"}),
    "text": CLEAN.assign(outcome=CLEAN.outcome.map({1: " 1", 0: "0.0 "})),
    "truth values as text": CLEAN.assign(outcome=CLEAN.outcome.map({1: "TRUE ", 0: "false"})),
    "totals as text": totals(WON).astype(str),
    "empty rows": through_csv(CLEAN.reindex(range(-3, 905))),
    "empty rows as text": through_csv(CLEAN.reindex(range(905)), keep_default_na=False),
    "rows of spaces": CLEAN.astype(object).reindex(range(905), fill_value=" "),
    "other columns": CLEAN.assign(visitor=range(900), notes=None, batch=1),
}


@pytest.mark.parametrize("form", SAME_DATA)
def test_every_form_gives_the_same_experiment(form):
    data = SAME_DATA[form]
    untouched = data.copy()
    table = recorded(data).summary().table
    assert table.next.to_dict() == {"control": 1050, "short": 1050, "long": 0}
    assert table.subjects.tolist() == [300] * 3
    assert table.estimate.tolist() == [0.2, 0.18, 0.07]
    assert data.equals(untouched)


def test_spaces_inside_a_label_may_be_of_any_kind():
    data = totals(WON, arms=["old\xa0page", "new  page", "C"])
    assert recorded(data, ["old page", "new page", "C"]).allocation()["new page"] == 1050


def test_columns_by_other_names():
    each = CLEAN.rename(columns={"arm": "page", "outcome": "clicked"})
    summed = totals(WON).rename(columns={"subjects": "views", "total": "clicks"})
    expected = recorded(CLEAN).log()
    assert recorded(each, arm="page", outcome="clicked").log().equals(expected)
    assert recorded(summed, subjects="views", total="clicks").log().equals(expected)
    by_wave = clicks()
    by_wave.record(CLEAN.assign(wave=1), batch="wave")
    assert by_wave.log().equals(expected)
    with pytest.raises(ValueError, match="no column 'late'"):
        recorded(totals(WON), pending="late")
    with pytest.raises(TypeError, match="unknown argument reward"):
        recorded(CLEAN, reward="outcome")


def test_numeric_totals_match_their_rows():
    data = CLEAN.assign(outcome=np.random.default_rng(0).exponential(size=900), day=CLEAN.index % 7)
    summed = data.groupby(["day", "arm"]).outcome.agg(subjects="size", total="sum", sd="std")
    one, two = (clicks(bl.Batched(bl.Thompson(), GRID), binary=False) for _ in range(2))
    one.record(data, 1)
    two.record(summed, 1)
    pd.testing.assert_frame_equal(one.summary().table, two.summary().table)
    with pytest.raises(ValueError, match="does not show the noise scale"):
        clicks(binary=False).record(summed.drop(columns="sd"), 1)


@pytest.mark.parametrize("cell", [None, np.nan, pd.NA, "", "  ", "NA", " n/a", "pending"])
def test_ways_to_say_pending(cell):
    assert recorded(with_cell("outcome", cell)).summary().table.pending.sum() == 1


@pytest.mark.parametrize(
    "arms",
    [[10, 20, 30], [0.1, 0.25, 1.0], ["007", "1.10", "1e3"], ["=1+1", "-5%", "é"], [1, "B", 2.5]],
    ids=str,
)
def test_labels_survive_a_file_with_empty_rows(arms):
    plan = recorded(through_csv(rows(WON, arms=arms).reindex(range(902))), arms).allocation()
    assert plan.to_dict() == dict(zip(arms, [1050, 1050, 0], strict=True))


@pytest.mark.parametrize(
    ("arms", "cure"),
    [
        (["EU", "NA", "None"], {"keep_default_na": False}),
        (["1.1", "1.10", "2"], {"dtype": str}),
    ],
)
def test_labels_that_pandas_loses_get_the_cure(arms, cure):
    data = rows(WON, arms=arms)
    with pytest.raises(ValueError, match=f"read the file with {next(iter(cure))}"):
        recorded(through_csv(data), arms)
    assert recorded(through_csv(data, **cure), arms).allocation().tolist() == [1050, 1050, 0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (with_cell("arm", "shrot"), "row 2: unknown arm 'shrot'; the nearest is 'short'"),
        (with_cell("arm", None), r"row 2: arm \(empty\) names no arm"),
        (with_cell("outcome", "yes"), "row 2: outcome 'yes' is not a number"),
        (with_cell("outcome", "0,5"), "decimal=','"),
        (with_cell("outcome", np.inf), "row 2: outcome inf"),
        (with_cell("outcome", 12.5), "row 2: outcome 12.5 is not 0 or 1.*Gaussian"),
        (CLEAN.assign(outcome=pd.Timestamp("2020-01-01")), r"row 0 \(and 899 more\)"),
        (totals([0.2, 0.18, 0.07]), "total 0.2 is not a count"),
        (totals([1, 2, 301]), "row 2: total 301 is not a count"),
        (totals(WON, [300, 300, -1]), "row 2: subjects -1 is not a whole number"),
        (totals(WON, pending=[0, 0, 301]), "row 2: pending 301 is more than"),
        (totals([0, 0, 0], 0), "batch 1 has no subjects"),
        (totals(WON).rename(columns={"total": "outcome"}), "layout of data is unclear"),
        (CLEAN.assign(Outcome=0), "2 columns called 'outcome'"),
        (pd.read_csv(io.StringIO("arm,outcome,outcome\nshort,,1")), "2 columns called 'outcome'"),
        (CLEAN.assign(batch=2), "contradicts batch=1"),
        (CLEAN[:0], "data has no rows"),
        (pd.read_csv(io.StringIO("arm;outcome\nshort;1")), "sep=';'"),
        (pd.read_csv(io.StringIO("Week 1,\narm,outcome\nshort,1")), "skiprows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_named_and_changes_nothing(data, message):
    test = clicks()
    with pytest.raises(ValueError, match=message):
        test.record(data, 1)
    assert test.log().equals(clicks().log())


def test_a_beta_model_refuses_other_outcomes_without_being_told():
    test = bl.Experiment(bl.Batched(bl.Thompson(model="beta"), GRID), ARMS)
    with pytest.raises(ValueError, match="row 2: outcome 12.5.*model='gaussian'"):
        test.record(with_cell("outcome", 12.5), 1)


def test_batches_go_in_once_and_in_order():
    test = recorded(CLEAN)
    before = test.log()
    with pytest.raises(ValueError, match="batch 1 is already recorded"):
        test.record(CLEAN, 1)
    with pytest.raises(ValueError, match="batch 4 cannot be recorded before batch 3"):
        test.record(pd.concat([rows([5, 6, 7]).assign(batch=2), CLEAN.assign(batch=4)]))
    with pytest.raises(ValueError, match="say which batch"):
        test.record(CLEAN)
    with pytest.raises(ValueError, match="batch 2 is not recorded yet"):
        test.update(CLEAN, 2)
    with pytest.raises(TypeError, match="pandas.read_csv"):
        test.record("outcomes.csv", 2)
    assert test.log().equals(before)


def test_one_table_may_hold_several_batches():
    together, apart = clicks(), recorded(CLEAN)
    apart.record(totals([9, 8, 7]), 2)
    together.record(pd.concat([totals([9, 8, 7], batch=2), totals(WON, batch=1)]))
    assert together.log().equals(apart.log())
