"""What lesson 13 says about bias, error rates and power."""

import numpy as np
import pytest

import banditlab as bl
from banditlab.widgets.lessons.lesson_13 import clipped_thompson, pooled_z

NOISE = np.random.default_rng(0).standard_normal((20_000, 10, 2))


def rejections(gap=0.0, floor=0.1, drift=0.0):
    """The pooled test's rate, the batched test's rate, and the regret."""
    pulls, totals = clipped_thompson(NOISE, gap, floor, drift)
    pooled = pooled_z(pulls.sum(axis=1), totals.sum(axis=1))
    batched = bl.batched_least_squares(pulls, totals, sd=1.0).z
    regret = gap * pulls[..., 0].sum(axis=1).mean()
    return np.mean(abs(pooled) > 1.96), np.mean(abs(batched) > 1.96), regret


def test_explore_then_commit_has_the_derived_bias():
    result = bl.simulate(bl.ExploreThenCommit(10), bl.GaussianBandit([0, 0]), 100, 50_000, seed=1)
    luck = 1 / np.sqrt(10 * np.pi)
    assert (result.totals / result.pulls).mean() == pytest.approx(luck * (1 / 9 - 1) / 2, abs=0.002)


def test_the_bias_is_minus_a_covariance():
    pulls, totals = (x[..., 0].sum(axis=1) for x in clipped_thompson(NOISE, 0.0, 0.1, 0.0))
    means = totals / pulls
    assert means.mean() < -0.01
    assert means.mean() == pytest.approx(-np.cov(pulls, means)[0, 1] / pulls.mean(), abs=0.0015)


@pytest.mark.parametrize(
    ("drift", "low", "high"), [(0, 0.055, 0.07), (1, 0.7, 0.85), (-1, 0, 0.01)]
)
def test_only_the_pooled_test_is_fooled(drift, low, high):
    pooled, batched, _ = rejections(drift=drift)
    assert low <= pooled < high
    assert batched == pytest.approx(0.05, abs=0.005)


def test_an_even_split_makes_the_tests_agree_even_under_drift():
    pooled, batched, _ = rejections(floor=0.5, drift=1.0)
    assert pooled == pytest.approx(batched) == pytest.approx(0.05, abs=0.005)


def test_power_is_bought_with_regret():
    pooled, power, regret = np.transpose([rejections(0.25, f) for f in (0.5, 0.3, 0.1, 0.05)])
    assert (np.diff(power) < 0).all() and (np.diff(regret) < 0).all()
    assert power[0] == pytest.approx(0.865, abs=0.01)  # Φ(0.25 √150 − 1.96)
    assert power[0] - power[1] == pytest.approx(0.05, abs=0.015)
    assert regret[1] / regret[0] == pytest.approx(2 / 3, abs=0.02)
    assert power[-1] < 0.5 and pooled[2] > power[2]


def test_the_boundary_mends_stopping_early_at_little_cost():
    def p_values(gap, looks):
        pulls, totals = clipped_thompson(NOISE[:, :5], gap, 0.5, 0.0)
        return np.array(
            [
                bl.batched_least_squares(pulls[:, :m], totals[:, :m], 1.0, looks=looks).p_value
                for m in range(1, 6)
            ]
        )

    assert (p_values(0.0, 1) < 0.05).any(axis=0).mean() > 0.1
    assert (p_values(0.0, 5) < 0.05).any(axis=0).mean() == pytest.approx(0.05, abs=0.005)
    once, bounded = p_values(0.15, 1), p_values(0.15, 5)
    found = [once[-1] < 0.05, (bounded < 0.05).any(axis=0), (once < 0.01).any(axis=0)]
    assert np.mean(found, axis=1) == pytest.approx([0.45, 0.44, 0.30], abs=0.012)
