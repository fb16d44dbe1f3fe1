import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import banditlab as bl
from banditlab.design.tuning import minimax_schedule

GRIDS = (bl.minimax_grid, bl.geometric_grid, bl.arithmetic_grid)


def base_worst(grid, arms):
    """Equal rivals only, which can only understate BaSE's worst case."""
    return bl.worst_case(bl.BaSE(grid), arms, mixed=False, points=12, runs=1_000).regret


@pytest.mark.parametrize(
    ("arms", "horizon"), [(3, 50_000), (2, 20_000), (2, 200_000), (5, 20_000), (5, 200_000)]
)
def test_three_batches_halve_the_papers_worst_case(arms, horizon):
    worst = bl.worst_case(bl.optimal_design(arms, horizon, 3, max_gap=1.0), arms, runs=1_000)
    assert worst.regret + 3 * worst.se < base_worst(bl.minimax_grid(horizon, 3), arms) / 2


@pytest.mark.parametrize("batches", [3, 4, 5, 6])
def test_it_beats_every_classic_grid(batches):
    worst = bl.worst_case(bl.optimal_design(3, 50_000, batches), 3, runs=1_000)
    assert worst.regret < min(base_worst(grid(50_000, batches), 3) for grid in GRIDS)


@pytest.mark.parametrize("horizon", [50_000, 10**12])
def test_two_batches_find_the_closed_form_optimum(horizon):
    # A gap of 1 costs n, and the worst small gap about T √(2/n) max x Φ(−x) = 0.17 T √(2/n).
    n = bl.optimal_design(2, horizon, 2).grid[0] / 2
    assert n == pytest.approx((0.17 * horizon * np.sqrt(2)) ** (2 / 3), rel=0.04)


def test_a_prior_of_one_instance_finds_the_best_n_of_explore_then_commit():
    bandit = bl.GaussianBandit([0.6, 0.5])
    n = bl.optimal_design(2, 50_000, 2, prior=[bandit.means]).grid[0] / 2
    assert n == pytest.approx(bl.theory.etc_best_n(bandit, 50_000), rel=0.08)


def test_a_prior_of_click_rates_beats_the_minimax_design_on_fresh_instances():
    prior, fresh = np.split(np.random.default_rng(0).gamma(12, 0.01 / 12, (3_100, 4)), [3_000])

    def mean_regret(policy):
        results = (bl.simulate(policy, bl.BernoulliBandit(p), runs=100, seed=1) for p in fresh)
        return np.mean([result.mean for result in results])

    fitted = bl.optimal_design(4, 20_000, 3, sd=0.1, prior=prior)
    assert mean_regret(fitted) < 0.9 * mean_regret(bl.optimal_design(4, 20_000, 3, sd=0.1))
    shuffled = bl.optimal_design(4, 20_000, 3, sd=0.1, prior=prior[::-1, ::-1])
    assert repr(shuffled) == repr(fitted)


def test_scaling_and_shifting_rewards_changes_nothing_else():
    unit = bl.optimal_design(3, 9_000, 4, max_gap_in_sd=0.7)
    scaled = bl.optimal_design(3, 9_000, 4, 70, sd=100)
    assert (unit.grid, unit.cutoffs) == (scaled.grid, scaled.cutoffs)
    plain = bl.simulate(unit, bl.GaussianBandit([0.25, 0, 0]), seed=0).mean
    for design in (unit, scaled):
        result = bl.simulate(design, bl.GaussianBandit([32, 7, 7], sd=100), seed=0)
        assert result.mean == pytest.approx(100 * plain)


WEEKS = range(10_000, 80_001, 10_000)


def test_a_calendar_is_kept_and_its_cutoffs_beat_base_and_their_neighbours():
    design = bl.optimal_design(4, grid=WEEKS, max_gap=0.06)
    assert design.grid == tuple(WEEKS)
    wider, narrower = (
        bl.design.Design(WEEKS, np.multiply(design.cutoffs, f), catch_up=True) for f in (2, 0.3)
    )
    ours, *others = (
        bl.worst_case(policy, 4, max_gap=0.06, mixed=False).regret
        for policy in (design, wider, narrower, bl.BaSE(WEEKS))
    )
    assert ours < min(others)


@pytest.mark.parametrize("grid", [[90], [30, 90], [1, 2, 3], range(100, 6_001, 100)])
@pytest.mark.parametrize("prior", [None, [[0, 0.1, 0.3]]])
def test_any_calendar_gets_a_design(grid, prior):
    assert bl.optimal_design(3, grid=grid, prior=prior).grid == tuple(grid)


def test_it_is_deterministic_without_its_cache():
    design = bl.optimal_design(4, 30_000, 4)
    assert minimax_schedule.__wrapped__(4, 30_000, 4, 1.0) == (design.grid, design.cutoffs)


def test_it_beats_the_papers_grid_at_a_trillion_pulls():
    worst = bl.worst_case(bl.optimal_design(3, 10**12, 3), 3, points=30, runs=1_000)
    base = bl.worst_case(bl.BaSE(bl.minimax_grid(10**12, 3)), 3, mixed=False)
    assert worst.regret < base.regret / 2


@pytest.mark.filterwarnings("error")
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    arms=st.integers(2, 6),
    batches=st.integers(1, 8),
    spare=st.integers(0, 12) | st.sampled_from([1_000, 10**15 - 8]),
    max_gap=st.sampled_from([1e-300, 1e-3, 1.0, 1e3, 1e300]),
    prior=st.booleans(),
)
def test_every_possible_request_gets_a_working_design(arms, batches, spare, max_gap, prior):
    horizon = max(arms, batches) + spare
    means = [np.arange(arms) * max_gap] if prior else None
    design = bl.optimal_design(arms, horizon, batches, max_gap, prior=means)
    assert (design.grid.horizon, design.grid.batches) == (horizon, batches)
    result = bl.simulate(design, bl.GaussianBandit(np.arange(arms)), runs=5, seed=0)
    assert (result.pulls.sum(axis=1) == horizon).all()


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"batches": 101}, ValueError, "batches=101 is more than horizon=100"),
        ({"batches": 21}, ValueError, "batches must be at most 20, got 21"),
        ({"batches": 0}, ValueError, "batches must be at least 1, got 0"),
        ({"arms": 5, "horizon": 4}, ValueError, "arms=5 is more than horizon=4"),
        ({"arms": 1}, ValueError, "arms must be at least 2, got 1"),
        ({"arms": 51}, ValueError, "arms must be at most 50, got 51"),
        ({"horizon": "100"}, TypeError, "horizon must be a number"),
        ({"max_gap": 0}, ValueError, "max_gap must be positive, got 0"),
        ({"max_gap": np.inf}, ValueError, "max_gap must be finite"),
        ({"rate": 3}, ValueError, "rate must lie strictly between 0 and 1, got 3"),
        ({"rate": 0.1, "sd": 1}, ValueError, "leave out sd=1"),
        ({"rate": 0.1, "max_gap": 2}, ValueError, "one point is max_gap=0.01"),
        ({"max_gap": 1, "max_gap_in_sd": 1}, ValueError, "not both"),
        ({"grid": [10, 50, 90]}, ValueError, "horizon=100 contradicts"),
        ({"grid": [10, 100]}, ValueError, "batches=3 contradicts"),
        ({"batches": None}, TypeError, "needs horizon and batches, or else a grid"),
        ({"sd": -1}, ValueError, "sd must be positive, got -1"),
        ({"prior": [[0, 1]]}, ValueError, r"\(instances, 3\), got the shape \(1, 2\)"),
        ({"prior": np.empty((0, 3))}, ValueError, r"got the shape \(0, 3\)"),
        ({"prior": [[0, 1, 2], [0, 1]]}, TypeError, "prior must be an array of means"),
        ({"prior": [[0, 1, 2], [0, np.nan, 1]]}, ValueError, r"prior\[1\]\[1\] must be finite"),
        ({"prior": [[1, 1, 1]]}, ValueError, "equal means in every instance"),
    ],
)
def test_impossible_requests_name_their_cause(changes, error, message):
    with pytest.raises(error, match=message):
        bl.optimal_design(**{"arms": 3, "horizon": 100, "batches": 3, **changes})
