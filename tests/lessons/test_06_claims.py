"""What the prose of lesson 6 says, beyond what its cells print."""

from itertools import combinations

import numpy as np
import pytest

import banditlab as bl
from banditlab.widgets.lessons.lesson_06 import balance_the_teeth

K, T = 3, 50_000
HEADLINES = bl.GaussianBandit([0.6, 0.5, 0.5])


@pytest.fixture(scope="module")
def widget():
    return balance_the_teeth()


def teeth(grid):
    """The tips of the sketch's teeth: of regret, and of gap times regret."""
    ends, starts = np.array(grid), np.array([1, *grid[:-1]])
    return np.sqrt(K) * ends / np.sqrt(starts), K * ends / starts


@pytest.mark.parametrize("horizon", [T, 100 * T])
def test_equal_batches_cost_their_first_batch(horizon):
    policy = bl.BaSE(bl.arithmetic_grid(horizon, 3), gamma=0.1)
    result = bl.simulate(policy, HEADLINES, runs=200, seed=0)
    assert result.mean == pytest.approx(horizon / 3 * 2 / 3 * 0.1, rel=1e-3)


def test_the_two_regrets_peak_at_different_gaps():
    gaps = np.geomspace(0.004, np.sqrt(K), 400)
    curve = np.array([bl.theory.etc_regret(bl.GaussianBandit([g, 0, 0]), T, n=50) for g in gaps])
    assert round(curve.max()) == 2_643
    assert 0 < curve.argmax() < (gaps * curve).argmax() < len(gaps) - 1
    assert curve[-1] > curve[-50]


def test_each_grid_is_level_and_best_for_its_own_regret():
    minimax, geometric = teeth(bl.minimax_grid(T, 3)), teeth(bl.geometric_grid(T, 3))
    arithmetic = teeth(bl.arithmetic_grid(T, 3))
    assert minimax[0] == pytest.approx([839] * 3, rel=0.002)
    assert geometric[1] == pytest.approx([111] * 3, rel=0.03)
    assert minimax[0].max() < geometric[0].max() < arithmetic[0].max() / 10
    assert geometric[1].max() < minimax[1].max() < arithmetic[1].max() / 10


def test_no_grid_has_lower_teeth_than_the_level_ones():
    horizon = 128  # c = 16 exactly
    tallest = np.array(
        [np.max(teeth([*ends, horizon]), axis=1) for ends in combinations(range(1, horizon), 2)]
    )
    assert tallest[:, 0].min() == pytest.approx(np.sqrt(K) * horizon ** (4 / 7))
    assert tallest[:, 1].min() >= K * horizon ** (1 / 3)


def test_the_widget_can_get_close_to_both_best_grids(widget):
    for first, second, side, best in [(484, 10_658, 1, 839), (37, 1_357, 2, 111)]:
        for name, target in [("first", first), ("second", second)]:
            stops = [stop for _, stop in widget.sliders[name].options]
            widget.set(**{name: min(stops, key=lambda stop: abs(stop - target))})
        tallest = widget.caption.splitlines()[side].split()[-1].rstrip(".")
        assert best - 1 <= int(tallest) <= 1.05 * best


def test_the_widget_explains_ends_that_cross_or_coincide(widget):
    widget.set(first=16_666, second=2)
    assert widget.caption.startswith("The batches end at 2; 16,666; and 50,000. The sliders have")
    widget.set(first=2)
    assert widget.caption.startswith("The batches end at 2 and 50,000. Batch ends that coincide")


def test_each_batch_more_than_halves_the_distance_to_a_half():
    excess = bl.theory.minimax_exponent(np.arange(1, 9)) - 0.5
    assert np.all(excess[1:] < excess[:-1] / 2)
    assert (round(T ** bl.theory.minimax_exponent(5)), round(T**0.5)) == (266, 224)


@pytest.mark.parametrize("make", [bl.minimax_grid, bl.geometric_grid])
def test_the_real_middle_tooth_is_further_right_and_higher(make):
    grid = make(10**9, 3)
    tip = np.sqrt(K / grid[0])
    result = bl.simulate(bl.BaSE(grid), bl.GaussianBandit([3 * tip, 0, 0]), seed=0)
    assert result.mean > 1.5 * teeth(grid)[0][1]
