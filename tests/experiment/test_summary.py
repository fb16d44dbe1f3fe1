import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import banditlab as bl

from .helpers import ARMS, clicks, rows, totals


def two_arms(means, sd=2.0, subjects=200):
    test = bl.Experiment(bl.BaSE([2 * subjects]), ["old", "new"], sd=sd)
    test.record(totals(np.multiply(means, subjects), subjects, ["old", "new"]), 1)
    return test


def test_chance_risk_and_difference_have_their_closed_forms():
    summary = two_arms([10, 10.2]).summary()  # the difference is 0.2, with a standard error of 0.2
    new = summary.table.loc["new"]
    assert new.p_best == pytest.approx(stats.norm.cdf(1), abs=0.005)
    assert new.risk == pytest.approx(0.2 * (stats.norm.pdf(1) - stats.norm.sf(1)), rel=0.03)
    assert [new.difference, new.lift] == pytest.approx([0.2, 0.02])
    assert [new.difference_low, new.difference_high] == pytest.approx([-0.192, 0.592], abs=1e-4)
    assert "'new' leads. Its chance of being the best is 84%" in summary.verdict
    assert "0.2 (+2.0%) ahead of the control, which is too little" in summary.verdict


def test_the_lift_has_fiellers_interval():
    new = two_arms([1, 4]).summary().table.loc["new"]
    for ratio in 1 + new.lift_low, 1 + new.lift_high:
        assert abs(4 - ratio) / np.sqrt(0.02 * (1 + ratio**2)) == pytest.approx(1.959964)
    assert two_arms([0.1, 4]).summary().table.lift_high["new"] == np.inf
    assert np.isnan(two_arms([-3, -2]).summary().table.lift["new"])


def test_any_arm_can_be_the_control_and_rates_are_told_in_points():
    test = clicks(bl.BaSE([900]), control="LONG")
    test.record(totals([60, 54, 21]), 1)
    summary = test.summary()
    assert summary.table.difference.tolist() == pytest.approx([0.13, 0.11, np.nan], nan_ok=True)
    assert (
        "13.00 points (+185.7%) ahead of the control, which is more than chance" in summary.verdict
    )
    assert summary.table.difference_low["short"] == test.compare("short", "long").low


def test_the_verdict_allows_for_having_picked_the_leader():
    test = bl.Experiment(bl.BaSE([500]), list("ABCDE"), sd=1.0)
    test.record(totals([0, 0, 0, 0, 30], 100, list("ABCDE")), 1)  # z = 2.12
    assert "chance could give the best of 4 rivals" in test.summary().verdict


def test_a_finished_experiment_with_a_tie_has_a_leader():
    test = clicks(bl.BaSE([900, 3000], commit=False), control="short")
    test.record(totals([30, 31, 2]), 1)
    test.record(totals([101, 100, 0], [1050, 1050, 0]), 2)
    summary = test.summary()
    assert (summary.leader, summary.tied) == ("short", ["control", "short"])
    assert "'short' leads, in a tie with 'control'" in str(summary)
    assert clicks().summary().leader is None


def test_outcomes_of_0_and_1_are_binary_unless_said_otherwise():
    tables = {}
    for binary in None, True, False:
        test = clicks(bl.Batched(bl.Thompson(), [600, 5000]), binary=binary)
        test.record(rows([1, 4, 9], 200), 1)
        tables[binary] = bl.Experiment.from_log(test.log()).summary().table
    pd.testing.assert_frame_equal(tables[None], tables[True])
    assert tables[False].low["control"] < 0 < tables[None].low["control"]


def test_revenue_that_starts_with_zeros_and_ones_may_go_on_to_other_amounts():
    test = clicks(binary=None)
    test.record(rows([1, 0, 1]), 1)
    test.record(rows([5, 6, 7], 700).eval("outcome = 12.5 * outcome"), 2)
    assert not test.summary().binary


def test_a_design_that_meets_another_noise_says_so():
    test = bl.Experiment(bl.optimal_design(3, 10_000, 3, max_gap=0.5, sd=1), ARMS, seed=0)
    data = test.assignments()
    test.record(data.assign(outcome=np.random.default_rng(0).normal(0, 30, len(data))))
    assert "made for outcomes with a standard deviation of 1" in test.summary().warnings[0]


def test_batches_past_the_plan_are_said_to_be_left_out_of_the_intervals():
    test = clicks(bl.BaSE([900]))
    test.record(totals([60, 54, 21]), 1)
    before = test.compare("short", "control")
    test.record(totals([10, 50, 20]), 2)
    assert test.compare("short", "control").batches == before.batches == 1
    assert "looks are used up" in test.summary().warnings[0]


def test_the_plot_shows_the_table():
    test = clicks(bl.BaSE([900]), arms=["$5 or $6", "short", "long"])
    test.record(totals([60, 54, 21], arms=test.allocation().index), 1)
    ax = bl.plots.summary(test, Figure().subplots())
    ax.figure.draw_without_rendering()
    row = test.summary().table.loc["long"]
    ends = 100 * row.difference_low, 100 * row.difference_high
    assert ax.lines[-2].get_xdata() == pytest.approx(ends)
    assert ax.lines[-1].get_xdata() == pytest.approx(-13)
    with pytest.raises(ValueError, match="nothing to plot"):
        bl.plots.summary(clicks())
