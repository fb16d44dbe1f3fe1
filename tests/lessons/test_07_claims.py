"""What the prose of lesson 7 says, and each step of its proof, by number."""

import functools

import numpy as np
import pytest
from scipy.special import ndtr

import banditlab as bl
from banditlab.widgets.lessons.lesson_07 import caution

K, T = 3, 50_000
HEADLINES = bl.GaussianBandit([0.6, 0.5, 0.5])
GRIDS = {"minimax": bl.minimax_grid, "geometric": bl.geometric_grid}


@functools.cache
def played(grid, gamma, commit=True):
    policy = bl.BaSE(GRIDS[grid](T, 3), gamma, commit)
    return bl.simulate(policy, HEADLINES, runs=50_000, seed=1)


@pytest.fixture(scope="module")
def spread():
    return caution()


def lost(result):
    return 1 - result.active[:, 0].mean()


def test_nine_runs_in_ten_keep_both_bad_arms_for_two_batches():
    assert np.mean(np.abs(played("minimax", 1).regret - 711) < 1) == pytest.approx(0.9, abs=0.025)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("commit", [True, False])
def test_the_steps_and_bounds_of_the_proof_hold_in_every_run(seed, commit):
    """Even with the constants of even splits, which are smaller than the theorem's."""
    rng = np.random.default_rng(seed)
    arms, batches, horizon = rng.integers(2, 8), rng.integers(2, 6), 10 ** rng.integers(6, 13)
    bandit = bl.GaussianBandit([0, *-np.sqrt(arms) * 10 ** rng.uniform(-4, 0, arms - 1)])
    level = 12 * np.log(horizon * arms)
    bounds = {
        "minimax": 2 * np.sqrt(level * arms) * horizon ** (1 / (2 - 2.0 ** (1 - batches))),
        "geometric": 4 * level * arms * horizon ** (1 / batches) / bandit.gaps[1:].min(),
    }
    for name, make in GRIDS.items():
        run = bl.Run(bl.BaSE(make(horizon, batches), 12, commit), bandit, seed=seed).finish()
        for step in run.steps:
            assert step.active[0]
            assert bandit.gaps @ step.allocation <= bounds[name]
            assert bandit.gaps[step.allocation > 0].max() ** 2 * step.start < 4 * level * arms


def test_the_bound_says_nothing_at_the_defaults():
    assert bl.theory.base_minimax_bound(T, 3, K) == pytest.approx(85_000, rel=0.01)
    assert played("minimax", 0.05).regret.max() <= 5_000


def test_the_commit_often_misses_an_arm_that_two_batches_never_tried():
    arms, grid = (
        1_000,
        bl.Grid([2, 464, 10**5]),
    )  # the lesson's counterexample, a hundredth the size
    needle = bl.GaussianBandit(np.sqrt(arms) * (np.arange(arms) == 0))
    result = bl.simulate(bl.BaSE(grid, 12), needle, runs=1_000, seed=1)
    assert np.mean(result.pulls[:, 0] == 0) == pytest.approx(0.536, abs=0.05)
    assert bl.geometric_grid(10**7, 3) == (215, 46_415, 10**7)


@pytest.mark.parametrize("horizon", [10**4, 10**7, 10**10, 10**12])
def test_the_doubling_grid_costs_a_steady_multiple_of_the_logarithm(horizon):
    ends, easy = K * 2 ** np.arange(40), bl.GaussianBandit([0.5, 0, 0])
    doubling, three = (
        bl.simulate(bl.BaSE(grid, 12, commit=False), easy, seed=1).mean
        for grid in ([*ends[ends < horizon], horizon], bl.geometric_grid(horizon, 3))
    )
    assert 65 < doubling / np.log(horizon * K) < 80
    assert three > doubling * (200 if horizon == 10**10 else 1)


def test_the_best_arm_is_seldom_lost_at_gamma_one():
    assert pytest.approx(0.05, abs=0.001) == (T * K) ** -0.25
    assert ndtr(-np.sqrt(np.log(T * K) / 2)) == pytest.approx(0.007, abs=0.0005)
    assert lost(played("minimax", 1)) < 0.001 < lost(played("geometric", 1))


@pytest.mark.parametrize("grid", GRIDS)
def test_gamma_trades_risk_against_waiting(grid):
    risks = [lost(played(grid, gamma)) for gamma in (0.05, 0.25, 1, 12)]
    assert risks == sorted(risks, reverse=True) and risks[-1] == 0
    assert played(grid, 0.05).mean > played(grid, 1).mean
    assert played(grid, 0.05, False).mean > played(grid, 0.25, False).mean
    assert played(grid, 12, False).mean == pytest.approx(3_333, abs=1)
    assert played(grid, 12).mean < 1.05 * played(grid, 1).mean


def test_a_large_gamma_wastes_the_second_batch_on_a_larger_gap():
    easy, grid = bl.GaussianBandit([0.5, 0, 0]), bl.minimax_grid(T, 3)
    bold, timid = (bl.simulate(bl.BaSE(grid, gamma), easy, seed=0).mean for gamma in (1, 12))
    assert timid > 5 * bold


def test_the_commit_cuts_the_geometric_grids_regret_fourfold():
    assert played("geometric", 1).mean == pytest.approx(670, abs=25)
    assert played("geometric", 1, False).mean == pytest.approx(2_900, abs=25)
    assert 0.85 < bl.theory.choice_probabilities(HEADLINES, 452)[0] < 0.9


def test_a_smaller_gamma_improves_the_mean_and_multiplies_disasters(spread):
    seen = []
    for gamma in (1, 0.25):
        spread.set(gamma=gamma, grid="minimax")
        words = spread.caption.splitlines()[0].split()
        seen.append((int(words[1]), int(words[-4])))
    assert seen[1][0] / seen[0][0] == pytest.approx(0.9, abs=0.02)
    assert seen[1][1] > 10 * seen[0][1]
    assert (round(seen[0][1] / 10_000, 3), round(seen[1][1] / 10_000, 2)) == (0.001, 0.03)


def test_the_geometric_grids_disasters_come_from_the_commit(spread):
    spread.set(gamma=1, grid="geometric")
    passed_over = int(spread.caption.splitlines()[1].split()[1].replace(",", "")) / 10_000
    wrong_leader = 1 - bl.theory.choice_probabilities(HEADLINES, 452)[0]
    assert passed_over == pytest.approx(wrong_leader, abs=0.015)
    assert passed_over > max(0.1, 10 * lost(played("geometric", 1)))
    assert played("geometric", 1).mean == pytest.approx(played("minimax", 1).mean, rel=0.1)


def test_underrating_the_noise_threefold_divides_gamma_by_nine():
    noisy, grid = bl.GaussianBandit([1.8, 1.5, 1.5], sd=3), bl.minimax_grid(T, 3)
    misled = bl.simulate(bl.BaSE(grid, sd=1), noisy, runs=50_000, seed=1)
    assert lost(misled) == pytest.approx(lost(played("minimax", 1 / 9)), abs=0.005)
    assert lost(misled) > 70 * lost(played("minimax", 1))


def test_what_each_gamma_does_to_the_five_arms():
    five, grid = bl.GaussianBandit([0.45, 0.6, 0.0, 0.55, 0.3]), bl.minimax_grid(T, 4)
    rash, usual, timid = (
        bl.simulate(bl.BaSE(grid, gamma), five, runs=4_000, seed=1) for gamma in (0.05, 1, 12)
    )
    assert bl.theory.choice_probabilities(five, grid[0] // 5)[1] < 0.6
    assert usual.active[:, 1].mean() > 0.99 and timid.active[:, 1].all()
    assert 1 - rash.active[:, 1].mean() == pytest.approx(0.25, abs=0.03)
    assert np.mean(timid.pulls[:, 2] >= grid[1] // 5) > 0.99
