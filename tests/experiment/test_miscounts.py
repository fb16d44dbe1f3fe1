"""Data that would be counted twice, or a thousand times too small, is refused."""

import io

import numpy as np
import pandas as pd
import pytest

import banditlab as bl

from .helpers import ARMS, clicks, rows, totals

BOTH_WAYS = "running_totals=True.*running_totals=False"
WEEKS = bl.BaSE(bl.arithmetic_grid(24_000, 8))


def batches(subjects, wins=([30, 35, 28], [33, 29, 31], [27, 36, 30])):
    return pd.concat(
        [totals(w, n, batch=m) for m, (w, n) in enumerate(zip(wins, subjects, strict=True), 1)],
        ignore_index=True,
    )


def running(data):
    return data.assign(**data.groupby("arm")[["subjects", "total"]].cumsum())


@pytest.mark.parametrize("layout", [totals, rows])
def test_one_table_twice_is_refused_until_confirmed(layout):
    test, data = clicks(WEEKS), layout([30, 41, 28], 1000)
    test.record(data, 1)
    with pytest.raises(ValueError, match=f"very figures of batch 1.*{BOTH_WAYS}"):
        test.record(data, 2)
    with pytest.raises(ValueError, match="no subjects beyond"):
        test.record(data, 2, running_totals=True)
    test.record(data, 2, running_totals=False)
    assert test.batches == 2


@pytest.mark.parametrize("subjects", [[1000] * 3, [500] * 3, [1500] * 3, [1000, 300, 400]], ids=str)
@pytest.mark.parametrize(
    "policy", [WEEKS, bl.Batched(bl.Thompson(), WEEKS.grid)], ids=["BaSE", "TS"]
)
def test_running_totals_are_refused_and_then_work(policy, subjects):
    own, test, expected = batches(subjects), clicks(policy), clicks(policy)
    with pytest.raises(ValueError, match=BOTH_WAYS):
        test.record(running(own))
    test.record(running(own), running_totals=True)
    expected.record(own)
    assert test.log().equals(expected.log())


def test_running_totals_of_a_finished_experiment():
    own = batches([1000, 200, 900])
    with pytest.raises(ValueError, match=BOTH_WAYS):
        bl.Experiment.from_data(running(own), binary=True)
    test = bl.Experiment.from_data(running(own), binary=True, running_totals=True)
    assert test.log().equals(bl.Experiment.from_data(own, binary=True).log())


def test_a_growing_export_of_numeric_rows():
    rng, test, expected = np.random.default_rng(0), *(clicks(WEEKS, binary=None) for _ in range(2))
    first, second = (rows([0, 0, 0], 1000).assign(outcome=rng.normal(m, 1, 3000)) for m in (5, 7))
    for each in test, expected:
        each.record(first, 1)
    with pytest.raises(ValueError, match=BOTH_WAYS):
        test.record(pd.concat([first, second]), 2)
    test.record(pd.concat([first, second]), 2, running_totals=True)
    expected.record(second, 2)
    pd.testing.assert_frame_equal(test.log(), expected.log())


@pytest.mark.parametrize("days", [[1000, 1000], [300, 600, 1000], [1000, 600, 300]], ids=str)
def test_copies_and_running_totals_within_one_batch(days):
    data = pd.concat([totals([n // 30] * 3, n) for n in days])
    with pytest.raises(ValueError, match="latest row.*running_totals=False"):
        clicks(WEEKS).record(data, 1)
    with pytest.raises(ValueError, match="need one row an arm"):
        clicks(WEEKS).record(data, 1, running_totals=True)


def test_running_totals_that_cannot_be_undone_are_refused():
    test = clicks(WEEKS)
    test.record(totals([30, 35, 28], 1000, pending=5), 1)
    with pytest.raises(ValueError, match="15 pending.*update"):
        test.record(totals([60, 70, 60], 2000), 2, running_totals=True)
    test.update(totals([30, 35, 28], 1000), 1, running_totals=True)
    for data in totals([60, 70, 20], 2000), totals([60, 70], 2000, ARMS[:2]):
        with pytest.raises(ValueError, match="cannot be running totals"):
            test.record(data, 2, running_totals=True)


@pytest.mark.parametrize(
    "policy", [WEEKS, bl.BaSE([2_000, 8_000, 24_000]), bl.Batched(bl.Thompson(), WEEKS.grid)]
)
def test_honest_batches_a_little_off_plan_pass_without_a_word(policy):
    rng = np.random.default_rng(0)
    for seed in range(10):
        test = clicks(policy, seed=seed)
        for batch in range(1, len(policy.grid) + 1):
            n = rng.poisson(test.allocation() * rng.uniform(0.9, 1.1))
            test.record(totals(rng.binomial(n, 0.1), n), batch)
        assert not test.summary().warnings


@pytest.mark.parametrize(
    "cells",
    [
        "1.000;0 1.000;1 1.000;0",
        "1.000;30 1.000;41 1.000;28",
        "1.012;9 988;9 1.000;9",
        "1;0 1;1 1;0",
    ],
)
@pytest.mark.parametrize("settings", [{"binary": True}, {"binary": None, "sd": 2.0}], ids=str)
def test_a_thousands_mark_read_as_a_decimal_point(cells, settings):
    text = "arm;subjects;total\n" + "".join(
        f"{a};{c}\n" for a, c in zip(ARMS, cells.split(), strict=True)
    )
    with pytest.raises(ValueError, match="thousands mark"):
        clicks(WEEKS, **settings).record(pd.read_csv(io.StringIO(text), sep=";"), 1)
