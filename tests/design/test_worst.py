from itertools import combinations_with_replacement

import numpy as np
import pytest

import banditlab as bl
from banditlab.design.search import Search


def test_it_finds_the_exact_worst_case_of_explore_then_commit_among_mixed_gaps():
    policy, horizon = bl.ExploreThenCommit(360), 50_000
    levels = [*np.geomspace(0.03, 0.15, 14), 1.0]
    exact = {
        gaps: bl.exact_regret(policy, bl.GaussianBandit([0, -gaps[0], -gaps[1]]), horizon)
        for gaps in combinations_with_replacement(levels, 2)
    }
    worst = bl.worst_case(bl.ExploreThenCommit(500), 3, horizon, runs=4_000)
    assert worst.bandit.gaps[1] < 0.1 and worst.bandit.gaps[2] == 1
    equal = bl.worst_case(bl.ExploreThenCommit(500), 3, horizon, mixed=False)
    assert worst.regret > equal.regret + 4 * np.hypot(worst.se, equal.se)
    found = bl.worst_case(policy, 3, horizon, runs=4_000)
    assert found.regret == pytest.approx(max(exact.values()), rel=0.04)


def test_the_curve_and_both_kinds_match_exact_regret():
    policy = bl.BaSE(bl.minimax_grid(50_000, 3))
    fine = np.geomspace(0.003, 1, 400)
    exact = bl.theory.two_armed_regret(policy, fine)
    worst = bl.worst_case(policy, 2)
    assert worst.value == worst.regret == pytest.approx(exact.max(), rel=0.04)
    error = worst.curve - bl.theory.two_armed_regret(policy, worst.gaps)
    assert (np.abs(error) < 4.5 * worst.curve_se + 0.01 * worst.curve).all()
    assert list(worst.to_frame()) == ["policy", "gap", "regret", "se", "instance"]
    dependent = bl.worst_case(policy, 2, max_gap=0.5, kind="problem-dependent")
    assert dependent.value == pytest.approx((fine * exact)[fine <= 0.5].max(), rel=0.04)
    assert dependent.value == pytest.approx(dependent.regret * dependent.bandit.gaps.max())


@pytest.mark.parametrize("seed", range(4))
def test_it_never_reports_less_than_an_instance_that_it_measured(seed):
    # A gap of 1 costs this design its first batch's 405 wrong pulls, and a small gap about as much.
    worst = bl.worst_case(bl.design.Design([810, 17_300, 120_000], [3.7]), 2, seed=seed)
    assert worst.regret == worst.curve.max() >= 405


@pytest.mark.parametrize("ignored", [0, 1, 2])
def test_a_policy_that_favours_some_positions_is_caught(ignored):
    class Ignores(bl.BaSE):
        def split(self, state, size, rng):
            state.active[:, ignored] = False
            return super().split(state, size, rng)

    worst = bl.worst_case(Ignores([200, 1_000]), 3, points=6, runs=200)
    assert (worst.bandit.best_arm, worst.regret) == (ignored, 1_000)


def test_the_search_reaches_a_summit_with_four_different_gaps():
    target = np.array([0, 1, 2, 4, 8])
    search = Search(lambda gaps: -np.abs(gaps - target).sum(axis=1))
    assert search.explore(5, [1.0, 2.0, 3.0, 4.0, 8.0]) == tuple(target)


def test_it_scales_with_the_noise():
    unit = bl.worst_case(bl.BaSE([60, 900]), 3, points=5, runs=100)
    for scaled in (
        bl.worst_case(bl.BaSE([60, 900]), 3, sd=100, points=5, runs=100),
        bl.worst_case(bl.BaSE([60, 900], sd=100), 3, max_gap=100, points=5, runs=100),
    ):
        assert scaled.regret == pytest.approx(100 * unit.regret)


def test_bernoulli_arms_and_plain_functions():
    def take_turns(t, arms):
        return t % arms

    worst = bl.worst_case(take_turns, 2, 200, best_rate=0.02, points=3, runs=2)
    assert worst.bandit.binary and worst.bandit.means.tolist() == [0.02, 0]
    assert worst.regret == pytest.approx(2)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"max_gap": -1}, ValueError, "max_gap must be positive, got -1"),
        ({"arms": 1}, ValueError, "arms must be at least 2"),
        ({"kind": "mean"}, ValueError, "kind must be .* got 'mean'"),
        ({"horizon": 99}, ValueError, "horizon=99"),
        ({"policy": bl.Random()}, TypeError, "horizon is needed"),
        ({"best_rate": 1.2}, ValueError, "best_rate .* got 1.2"),
        ({"best_rate": 0.1, "max_gap": 0.2}, ValueError, "max_gap=0.2 is more than best_rate"),
        ({"best_rate": 0.1, "sd": 1}, ValueError, "give one"),
        ({"points": 1}, ValueError, "points must be at least 2"),
        ({"runs": 1}, ValueError, "runs must be at least 2"),
    ],
)
def test_impossible_requests_name_their_cause(changes, error, message):
    with pytest.raises(error, match=message):
        bl.worst_case(**{"policy": bl.BaSE([10, 100]), "arms": 2, **changes})
