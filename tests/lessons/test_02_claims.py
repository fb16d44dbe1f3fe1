"""What lesson 2 and its exercises say about Random, Greedy and their two repairs."""

from statistics import NormalDist

import numpy as np
import pytest

import banditlab as bl
from banditlab.widgets.lessons.lesson_02 import RATES, first_impressions

BANDIT, T = bl.GaussianBandit([0.6, 0.5, 0.5]), 50_000
PHI = NormalDist().cdf


def test_greedy_is_hardly_better_than_random():
    assert bl.exact_regret(bl.Random(), BANDIT, T) == pytest.approx(3_333, abs=0.5)
    assert bl.exact_regret(bl.Greedy(), BANDIT, T) == pytest.approx(3_190, abs=0.5)


def test_a_greedy_run_is_lucky_or_stuck():
    regret = bl.simulate(bl.Greedy(), BANDIT, T, runs=100_000, seed=1).regret
    assert set(regret.round(6)) == {0.2, 4_999.9}
    assert np.mean(regret > 1) == pytest.approx(0.638, abs=0.005)


@pytest.mark.parametrize("sd", [0.5, 1.0, 2.0])
def test_the_worst_gap_and_its_cost_scale_with_the_noise(sd):
    gaps = np.linspace(0, 5, 2_001)
    losses = [gap * PHI(-gap / (sd * 2**0.5)) for gap in gaps]
    assert gaps[np.argmax(losses)] == pytest.approx(1.06 * sd, rel=0.01)
    assert max(losses) == pytest.approx(0.24 * sd, rel=0.01)


def test_the_widget_reports_the_two_armed_formula():
    widget = first_impressions()
    widget.set(gap=3.0, sd=2.0)
    wrong = PHI(-3 / 8**0.5)
    assert f"{wrong:.1%}" in widget.caption and f"loses {3 * wrong:.3f}" in widget.caption


def test_follow_the_leader_is_stuck_less_often_than_greedy_but_in_most_runs():
    result = bl.simulate(bl.FollowTheLeader(), BANDIT, 2_000, runs=4_000, seed=1, progress=False)
    assert 0.53 < np.mean(result.pulls[:, 0] < 1_000) < 0.6


def test_the_run_that_the_lesson_draws_is_stuck():
    tries = (bl.Run(bl.FollowTheLeader(), BANDIT, 300, seed=seed).finish() for seed in range(100))
    steps = next(run.steps for run in tries if run.steps[-1].pulls[0] < 150)
    assert steps[-1].pulls[0] == 1 and steps[-1].means[0] < 0.4
    assert steps[-1].means.max() == steps[-1].means[2] == pytest.approx(0.5, abs=0.1)
    assert max(step.means[2] for step in steps[2:]) > 0.8


def test_one_trap_explains_about_half_of_the_leaders_regret():
    clicks = bl.BernoulliBandit([0.6, 0.5])
    result = bl.simulate(bl.FollowTheLeader(), clicks, 1_000, runs=4_000, seed=1, progress=False)
    assert 1.6 < result.mean / (0.1 * 0.4 * 0.5 * 998) < 2.1


def test_middling_exploration_rates_are_best_and_none_gets_under_its_floor():
    regret = {
        rate: bl.simulate(bl.EpsilonGreedy(rate), BANDIT, T, runs=100, seed=1, progress=False).mean
        for rate in RATES
    }
    assert set(sorted(regret, key=regret.get)[:2]) == {0.03, 0.1}
    assert all(mean >= 0.995 * rate * T / 15 for rate, mean in regret.items())
    assert regret[0.1] == pytest.approx(450, abs=80)


def test_greedy_loses_at_most_an_eighth_a_round_on_two_bernoulli_arms():
    rates = np.linspace(0, 1, 5)
    losses = [
        (p - q) * bl.theory.choice_probabilities(bl.BernoulliBandit([p, q]), 1)[1]
        for p in rates
        for q in rates[rates < p]
    ]
    assert max(losses) == pytest.approx(1 / 8)
