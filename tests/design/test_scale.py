"""A design made for one noise scale is never silently played on another."""

import numpy as np
import pandas as pd
import pytest

import banditlab as bl
from banditlab.design import Design

CLICKS = bl.BernoulliBandit([0.01, 0.003, 0.003])


@pytest.mark.parametrize("play", [bl.simulate, bl.Run])
@pytest.mark.parametrize(
    ("made", "bandit", "message"),
    [
        ({"max_gap": 0.01}, CLICKS, "deviation of 1, but 0/1 rewards have at most 0.5.*rate="),
        ({"prior": [CLICKS.means]}, CLICKS, "deviation of 1, but 0/1"),
        ({"max_gap": 1}, bl.GaussianBandit([1, 0, 0], sd=5), "of 1, but these have 5.*sd="),
        ({"rate": 0.01}, bl.GaussianBandit([1, 0, 0]), "of 0.0995, but these have 1"),
    ],
)
def test_another_noise_scale_is_refused(play, made, bandit, message):
    with pytest.raises(ValueError, match=message):
        play(bl.optimal_design(3, 100_000, 3, **made), bandit)


def test_rates_far_from_the_designs_are_refused():
    design = Design([100, 1_000], sd=0.1, guard=True)
    bl.simulate(design, CLICKS, runs=1)
    with pytest.raises(ValueError, match="rates of 0.2 to 0.9 have 0.3 to 0.5"):
        bl.simulate(design, bl.BernoulliBandit([0.2, 0.9]))


def test_a_rate_states_the_noise_of_clicks():
    design = bl.optimal_design(3, 100_000, 3, max_gap=0.01, rate=0.01)
    assert design.sd == pytest.approx(np.sqrt(0.01 * 0.99))
    assert bl.simulate(design, CLICKS, runs=4_000, seed=0).mean == pytest.approx(44, rel=0.1)


def test_the_scale_free_form_takes_the_noise_that_clicks_show():
    design = bl.optimal_design(3, 100_000, 3, max_gap_in_sd=0.1)
    told = Design(design.grid, design.cutoffs, sd=np.sqrt(CLICKS.means.mean()))
    free, told = (bl.simulate(policy, CLICKS, runs=4_000, seed=0).mean for policy in (design, told))
    assert free == pytest.approx(told, rel=0.1)


@pytest.mark.parametrize(
    ("guard", "pulls", "clicks", "sigma"),
    [(True, 1_000, 500, 0.5), (False, 1_000, 500, 0.1), (True, 1_000, 15, 0.1), (True, 4, 1, 0.1)],
)
def test_data_overrule_a_guarded_sd_only_beyond_doubt(guard, pulls, clicks, sigma):
    design = Design([2 * pulls, 5_000, 9_000], [3], sd=0.1, guard=guard)
    counts = np.full((1, 2), pulls)
    state = bl.State(counts, np.full((1, 2), float(clicks)), counts > 0, 1, 9_000, binary=True)
    assert design.threshold(state) == pytest.approx([3 * sigma / np.sqrt(pulls)])
    assert ("now use 0.5" in (design.misfit(state) or "")) == (sigma == 0.5)


@pytest.mark.parametrize("told", [{"binary": True}, {"sd": 20}])
def test_an_experiment_refuses_what_it_knows_to_be_another_scale(told):
    with pytest.raises(ValueError, match="sd|standard deviation"):
        bl.Experiment(bl.optimal_design(2, 9_000, 3, max_gap=0.5), ["A", "B"], **told)


@pytest.mark.parametrize(("sd", "overruled"), [(1.0, False), (20.0, True)])
def test_an_experiment_follows_its_data_and_says_so(sd, overruled):
    test = bl.Experiment(bl.optimal_design(2, 9_000, 3, max_gap=0.5), ["A", "B"])
    n = test.allocation().to_numpy()
    test.record(
        pd.DataFrame({"arm": ["A", "B"], "subjects": n, "total": n * [1, 0], "sd": sd}), batch=1
    )
    assert (test.allocation()["B"] > 0) == overruled  # a lead of 1 is decisive only at sd = 1
    assert ("thresholds now use" in str(test.summary())) == overruled
