"""What lesson 3 and its exercises say about confidence intervals."""

import math
import re
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest

import banditlab as bl
from banditlab.theory import hoeffding_radius, hoeffding_tail, subgaussian_radius
from banditlab.widgets.lessons.lesson_03 import coverage, many_arms
from tests.lessons.framing import caption_at, clipped

LESSON = (Path(__file__).parents[2] / "notebooks/03_confidence_intervals.ipynb").read_text()
PHI = NormalDist().cdf
ONE_MISS = 2 * PHI(-subgaussian_radius(1, 0.05))


def binomial_tail(n, radius, p):
    far = [k for k in range(n + 1) if abs(k - n * p) >= n * radius - 1e-9]
    return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in far)


@pytest.mark.parametrize("p", [0.02, 0.5, 0.6])
@pytest.mark.parametrize("n", [1, 10, 100, 400])
def test_hoeffding_lies_above_the_true_tail(n, p):
    for radius in (0.05, 0.1, 0.3):
        assert binomial_tail(n, radius, p) <= hoeffding_tail(n, radius)


def test_hoeffding_is_five_times_the_truth_and_far_below_chebyshev():
    assert round(hoeffding_tail(100, 0.1) / binomial_tail(100, 0.1, 0.6)) == 5
    assert 2e-9 < hoeffding_tail(1_000, 0.1) < 5e-9


def test_hoeffdings_lemma_on_random_rewards_in_the_unit_interval():
    """Steps 1 and 2 with a reward's true factor never give more than the library's tail bound."""
    rng, slopes = np.random.default_rng(0), np.linspace(0, 4, 401)
    rewards = [(rng.beta(0.2, 0.2, 4), rng.dirichlet(np.ones(4))) for _ in range(100)]

    def chernoff(values, chances, n=200, radius=0.1):
        factors = np.exp(np.outer(slopes, values - chances @ values)) @ chances
        return 2 * np.min(np.exp(-slopes * radius) * factors) ** n

    assert max(chernoff(*reward) for reward in rewards) <= hoeffding_tail(200, 0.1)
    fair_coin = chernoff(np.array([0, 1]), np.array([0.5, 0.5]))  # the most variable reward
    assert 0.95 < fair_coin / hoeffding_tail(200, 0.1) <= 1


def test_one_in_a_million_takes_four_times_the_data():
    assert hoeffding_radius(400, 1e-6) == pytest.approx(hoeffding_radius(100, 0.05), rel=0.01)


def test_the_coverage_widget_reports_the_binomial_tail_and_shows_whole_intervals():
    widget = coverage()
    for n, delta in (100, 0.05), (50, 0.5), (1_000, 0.9):
        exact = binomial_tail(n, hoeffding_radius(n, delta), 0.6)
        assert f"a miss is {100 * exact:.3g}%" in caption_at(widget, n=n, delta=delta)
    assert clipped(widget) == []


def test_the_slack_hides_a_missing_union_bound_only_for_a_few_arms():
    some_miss = {arms: 1 - (1 - ONE_MISS) ** arms for arms in (5, 10, 100, 1_000)}
    assert some_miss[5] < 0.05 < some_miss[10]
    assert round(some_miss[100], 2) == 0.48 and some_miss[1_000] > 0.99


def test_the_union_bound_widens_200_intervals_less_than_twofold_and_mends_them():
    widget = many_arms()
    assert f"one miss is {1 - (1 - ONE_MISS) ** 200:.1%}" in widget.caption
    widget.set(shared=True)
    radius = math.sqrt(2 * math.log(8_000) / 100)
    assert f"one miss is {1 - (1 - 2 * PHI(-10 * radius)) ** 200:.3%}" in widget.caption
    assert radius / subgaussian_radius(100, 0.05) == pytest.approx(1.56, abs=0.01)
    assert round(radius, 2) == 0.42
    assert clipped(widget, arms=[1_000], shared=[True], experiment=range(1, 21)) == []


def test_the_headlines_overlap_at_100_readers_and_part_at_3000():
    assert 2 * hoeffding_radius(100, 0.05, arms=3) > 0.62 - 0.49
    assert 2 * hoeffding_radius(3_000, 0.05, arms=3) < 0.62 - 0.53
    assert hoeffding_radius(958, 0.05, arms=3) <= 0.1 / 2 < hoeffding_radius(957, 0.05, arms=3)


def test_heavy_tails_break_the_promise():
    sd = math.sqrt(0.001 * 0.999)
    jackpot = [binomial_tail(100, subgaussian_radius(100, d, sd=sd), 0.001) for d in (0.05, 1e-6)]
    assert jackpot == pytest.approx([0.095, 1 / 200], rel=0.08)
    errors = np.random.default_rng(1).pareto(3, (100_000, 100)).mean(axis=1) - 0.5
    assert 1e-3 < np.mean(errors >= subgaussian_radius(100, 1e-6, sd=0.75**0.5)) < 2e-3


def test_peeking_misses_in_one_run_of_six_unless_it_is_paid_for():
    printed = re.findall(r"radius ([\d.]+) standard errors, missed in ([\d.]+)%", LESSON)
    (plain, missed), (paid, missed_when_paid) = np.array(printed, dtype=float)
    assert missed / 100 == pytest.approx(1 / 6, abs=0.025)
    assert missed_when_paid / 100 < 0.005 and paid < 2 * plain
    sums = np.random.default_rng(1).standard_normal((5_000, 100)).cumsum(axis=1)
    assert np.mean(np.any(abs(sums) >= plain * np.sqrt(np.arange(1, 101)), axis=1)) > 0.05


def test_the_winner_among_100_is_two_and_a_half_standard_errors_too_high():
    """Exercise set 3 says so, and here the library's own test of 100 equal arms shows it."""
    arms, errors = bl.GaussianBandit([0.5] * 100), []
    for seed in range(400):
        run = bl.Run(bl.ExploreThenCommit(25), arms, horizon=5_000, seed=seed)
        test, commit = run.finish().steps
        errors.append((test.means[commit.allocation.argmax()] - 0.5) * np.sqrt(25))
    assert np.mean(errors) == pytest.approx(2.5, abs=0.07)


def test_a_jackpot_on_one_side_alone_misses_7_7_times_in_100():
    size = 25  # the least that still causes a miss beside 49 losses of 1/size
    reach = 50 * subgaussian_radius(50, 0.01)
    assert size - 49 / size >= reach > 24.9 - 49 / 24.9
    assert round(1 - (1 - 1 / (1 + size**2)) ** 50, 3) == 0.077
