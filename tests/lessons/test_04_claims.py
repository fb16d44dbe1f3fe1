"""What the lesson on explore-then-commit says, checked against exact regret."""

import numpy as np
import pytest
from scipy.special import ndtr

import banditlab as bl
from banditlab import theory
from banditlab.widgets.lessons.lesson_04 import tuning

HEADLINES, T = bl.BernoulliBandit([0.6, 0.5, 0.5]), 50_000
HORIZONS = 10 ** np.arange(4, 13)
GAPS = np.linspace(0, 1, 501)


def two_arms(n, gap, horizon):
    return n * gap + (horizon - 2 * n) * gap * ndtr(-gap * np.sqrt(n / 2))


def test_too_short_a_test_is_worse_than_too_long():
    short, right, long = theory.etc_regret(HEADLINES, T, [30, 400, 5_000])
    assert right == pytest.approx(100, abs=1) and long == pytest.approx(1_000) and short > long
    assert 1 - theory.choice_probabilities(HEADLINES, 30)[0] == pytest.approx(1 / 3, abs=0.01)


def test_the_best_n_moves_with_the_gap_and_the_bounds_does_not():
    widget = tuning()
    assert "least at N = 412," in widget.caption
    assert "N = 1,044, where the exact regret is 209." in widget.caption
    widget.set(gap=0.02)
    assert "least at N = 3,310," in widget.caption and "N = 1,044," in widget.caption


@pytest.mark.parametrize("kind", [bl.BernoulliBandit, bl.GaussianBandit])
def test_a_winner_is_seldom_two_radii_behind(kind):
    rng = np.random.default_rng(0)
    for _ in range(30):
        arms, n, delta = rng.integers(2, 6), rng.integers(5, 200), rng.uniform(0.01, 0.9)
        bandit = kind(rng.random(arms))
        far = bandit.gaps > 2 * np.sqrt(np.log(arms / delta) / n)
        assert theory.choice_probabilities(bandit, n)[far].sum() <= delta


def test_the_worst_gap_moves_from_the_hump_to_the_ramp():
    assert GAPS[two_arms(100, GAPS, T).argmax()] == pytest.approx(0.1, abs=0.01)
    assert GAPS[two_arms(1_500, GAPS, T).argmax()] == 1
    worst = {n: two_arms(n, GAPS, T).max() for n in range(100, 1_500, 10)}
    assert worst[500] < 1.05 * min(worst.values())


@pytest.mark.parametrize("horizon", [10, 1_000, 10**6, 10**12])
def test_no_n_escapes_both_of_the_opponents_gaps(horizon):
    n = np.geomspace(1, horizon / 2, 500).round()
    hump = two_arms(n, np.minimum(1, np.sqrt(2 / n)), horizon)
    assert np.maximum(hump, two_arms(n, 1, horizon)).min() >= 0.36 * horizon ** (2 / 3)


def test_both_gaps_give_the_exponent_two_thirds():
    n = theory.etc_bound_n(HORIZONS, arms=2)
    for gap in (1, np.sqrt(2 / n)):
        slope = np.polyfit(np.log(HORIZONS), np.log(two_arms(n, gap, HORIZONS)), 1)[0]
        assert slope == pytest.approx(2 / 3, abs=0.01)
    looseness = theory.etc_bound_minimum(HORIZONS, arms=2) / two_arms(n, 1, HORIZONS)
    assert looseness == pytest.approx(6, rel=0.01)


def test_a_known_gap_gives_log_regret_but_loses_at_short_horizons():
    knowing = two_arms(np.ceil(4 * np.log(HORIZONS) / 0.1**2), 0.1, HORIZONS)
    blind = two_arms(theory.etc_bound_n(HORIZONS, arms=2), 0.1, HORIZONS)
    assert np.all(knowing <= 4 * np.log(HORIZONS) / 0.1 + 2 * 0.1)
    assert knowing[0] > blind[0]
    assert (knowing[-1], blind[-1]) == pytest.approx((1e3, 1e7), rel=0.11)


def test_eight_times_the_arms_about_doubles_the_worst_case():
    def worst(arms):
        n = theory.etc_bound_n(10**9, arms)
        bandits = [bl.GaussianBandit([gap] + [0] * (arms - 1)) for gap in np.geomspace(1e-3, 1, 13)]
        return max(theory.etc_regret(bandit, 10**9, n) for bandit in bandits)

    assert 2 < worst(512) / worst(64) < 2.25


def test_a_fixed_n_has_linear_regret():
    n = theory.etc_bound_n(5_000, arms=3)
    before, after = theory.etc_regret(HEADLINES, [5_000_000, 50_000_000], n)
    assert after / before == pytest.approx(10, rel=0.01)
