"""Lesson 9's statements that its own cells do not assert."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import ndtr

import banditlab as bl
from banditlab import theory
from banditlab.widgets.lessons.lesson_09 import adversary


def test_the_errors_of_the_best_player():
    error = (1 - theory.gaussian_total_variation(0, 0.2, n=[25, 50, 270, 271])) / 2
    assert error == pytest.approx(ndtr(-0.1 * np.sqrt([25, 50, 270, 271])))
    assert error[:2].round(2).tolist() == [0.31, 0.24]
    assert error[2] > 0.05 > error[3]


@pytest.fixture(scope="module")
def stops():
    return [stop for _, stop in adversary().sliders["first"].options]


@pytest.mark.parametrize(
    ("regret", "power", "near", "best", "target"),
    [("minimax", 0, (280, 9_100), 64, 70), ("problem-dependent", 1, (24, 1_100), 4.5, 5)],
)
def test_the_best_grids_against_the_adversary(stops, regret, power, near, best, target):
    gaps = np.geomspace(1e-3, np.sqrt(3) / 2, 150)

    pairs = [(0, s, t, 50_000) for s, t in combinations(stops, 2) if 10 < s < 500 < t]
    ends = np.array([(0, *near, 50_000), *pairs])[..., None]
    errors = np.exp(-(gaps**2) * ends[:, :-1]) / 4  # the lesson's formula, with K = 3
    bounds = gaps * (np.diff(ends, axis=1) * errors).sum(axis=1)
    assert bounds[0] == pytest.approx(theory.static_lower_bound([*near, 50_000], 3, gaps))
    scores = (gaps**power * bounds).max(axis=1)
    reachable = scores[1:].min()
    assert scores[0] == pytest.approx(best, rel=0.015)
    assert theory.any_static_lower_bound(50_000, 3, 3, regret) < 0.99 * best < reachable < target


@pytest.mark.parametrize(
    ("kind", "make"), [("minimax", bl.minimax_grid), ("problem-dependent", bl.geometric_grid)]
)
def test_base_drifts_from_the_bound_less_than_threefold(kind, make):
    search = {"arms": 3, "max_gap": np.sqrt(3), "mixed": False, "runs": 500, "kind": kind}
    first, last = (
        bl.worst_case(bl.BaSE(make(horizon, 3)), **search).value
        / theory.any_static_lower_bound(horizon, 3, 3, kind)
        for horizon in (10**4, 10**12)
    )
    assert 1 < first < last < 3 * first


def test_thompson_runs_between_the_finite_floor_and_the_limit():
    times = np.array([1_000, 10_000, 100_000])
    here, there = (
        bl.simulate(
            bl.Thompson(), bl.GaussianBandit(means), 100_000, 100, seed=1, checkpoints=times
        ).curves.mean(axis=0)
        for means in ([0.5, 0], [0.5, 0.75])
    )
    floor = 2 / 0.75**2 * np.log(0.25 * times / (4 * (here + there)))
    limit = theory.lai_robbins_constant(bl.GaussianBandit([0.5, 0])) * np.log(times)
    assert np.all(np.diff(floor) > 0) and np.all(2 * floor < here / 0.5) and np.all(here < limit)


@pytest.mark.parametrize(("horizon", "arms"), [(1, 2), (30, 30), (5_000, 3)])
def test_the_grid_of_single_pulls_gives_the_classical_bound(horizon, arms):
    classical, gap = 0.075 * np.sqrt((arms - 1) * horizon), np.sqrt((arms - 1) / horizon) / 2
    assert theory.any_static_lower_bound(horizon, horizon, arms) >= classical
    assert theory.static_lower_bound(range(1, horizon + 1), arms, gap) >= classical
    assert max(world.gaps.max() for world in theory.static_instances(arms, gap)) <= 1
