import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr

import banditlab as bl
from banditlab.design import Design


def state_of(pulls, means, runs=1, batch=1, horizon=10_000):
    pulls = np.tile(pulls, (runs, 1))
    return bl.State(pulls, pulls * np.array(means, float), pulls >= 0, batch, horizon)


def test_shares_fade_with_the_lag():
    # 100 pulls each and a cutoff of 4 give a threshold of 0.4: the lags are 0, 1/4, 1/2 and 5/4.
    design, rng = Design([400, 3_300, 10_000], [4]), np.random.default_rng(0)
    state = state_of([100] * 4, [1.0, 0.9, 0.8, 0.5])
    assert design.threshold(state) == pytest.approx([0.4])
    assert design.shares(state)[0] == pytest.approx([1, 9 / 16, 4 / 16, 0])
    assert design.survivors(state, rng).tolist() == [[True, True, True, False]]
    assert design.allocate(state, rng).tolist() == [[1600, 900, 400, 0]]


def test_an_arm_is_dropped_when_its_own_interval_parts_from_the_leaders():
    design = Design([900, 3_000, 10_000], [4])
    state = state_of([400, 400, 100], [0.0, -0.25, -0.25])
    assert design.radius(state)[0] == pytest.approx([0.1, 0.1, 0.2])
    assert design.survivors(state, np.random.default_rng(0)).tolist() == [[True, False, True]]


@pytest.mark.parametrize(("catch_up", "pulls"), [(False, [500, 500]), (True, [200, 800])])
def test_an_arm_that_draws_level_catches_up(catch_up, pulls):
    design = Design([200, 1_200, 2_200, 10_000], [4, 4], catch_up=catch_up)
    state = state_of([900, 300], [0.5, 0.5], batch=2)
    assert design.allocate(state, np.random.default_rng(0)).tolist() == [pulls]


def test_rounding_is_fair_and_untried_arms_keep_a_full_share():
    design = Design([1, 5, 10_000], [4])
    pulls = design.allocate(state_of([1, 0, 0], [9, 0, 0], runs=6_000), np.random.default_rng(0))
    assert set(pulls.ravel()) == {1, 2}
    assert pulls.mean(axis=0) == pytest.approx([4 / 3] * 3, abs=0.03)


def test_two_batches_are_explore_then_commit():
    bandit = bl.GaussianBandit([0.6, 0.5, 0.5])
    result = bl.simulate(Design([900, 50_000]), bandit, runs=20_000, seed=0)
    exact = bl.exact_regret(bl.ExploreThenCommit(300), bandit, 50_000)
    assert abs(result.mean - exact) < 4 * result.se


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(2, 7), st.lists(st.integers(1, 9) | st.integers(1, 10**14), min_size=1, max_size=6)
)
def test_every_pull_is_spent(arms, sizes):
    design = Design(np.cumsum(sizes), [2.0] * max(len(sizes) - 2, 0), catch_up=arms % 2)
    for bandit in (bl.GaussianBandit(np.linspace(0, 1e-6, arms)), bl.BernoulliBandit([1] * arms)):
        result = bl.simulate(design, bandit, runs=20, seed=0)
        assert (result.pulls.sum(axis=1) == sum(sizes)).all()


def test_it_steps_and_describes_itself():
    design = Design([600, 8_000, 50_000], [3.5], sd=2)
    run = bl.Run(design, bl.GaussianBandit([0, 9, 0], sd=2), seed=0).finish()
    assert [list(step.allocation) for step in run.steps] == [[200] * 3, [0, 7400, 0], [0, 42000, 0]]
    assert repr(design).startswith("Design(grid=Grid([600, 8000, 50000]), cutoffs=(3.5,), sd=2.0")
    assert Design([10]).to_frame()["split"].tolist() == ["evenly"]


@pytest.mark.parametrize(
    ("cutoffs", "error", "message"),
    [
        ([], ValueError, "must have 1"),
        ([-1], ValueError, r"cutoffs\[0\].*-1"),
        (2, TypeError, "list"),
    ],
)
def test_bad_cutoffs_are_named(cutoffs, error, message):
    with pytest.raises(error, match=message):
        Design([10, 20, 30], cutoffs)


@pytest.mark.parametrize(
    "design",
    [
        Design([500, 8_000, 50_000], [3.8]),
        Design([500, 3_000, 9_000, 20_000], [3, 2], sd=0.5),
        Design([400, 5_000, 17_000, 50_000], [4, 3], catch_up=True),
        Design([5, 17, 40, 70, 100], [3, 2, 2], catch_up=True),
    ],
)
def test_the_exact_regret_on_two_arms_agrees_with_simulation(design):
    bandit = bl.GaussianBandit([0, 4 / np.sqrt(design.grid[1])])
    result = bl.simulate(design, bandit, runs=200_000, seed=0, checkpoints=1)
    assert abs(bl.exact_regret(design, bandit) - result.mean) < 4 * result.se


def test_the_exact_regret_has_the_closed_forms_as_its_limits():
    bandit = bl.GaussianBandit([0.1, 0])

    def commit_after(n):
        return 0.1 * (n + (50_000 - 2 * n) * ndtr(-0.1 * np.sqrt(n / 2)))

    for cutoff, n in ((1e-9, 200), (1e9, 1_000)):  # always drop at once; never fade
        exact = bl.exact_regret(Design([400, 2_000, 50_000], [cutoff]), bandit)
        assert exact == pytest.approx(commit_after(n), rel=1e-6)
    with pytest.raises(ValueError, match="no exact method"):
        bl.exact_regret(Design([400, 50_000]), bl.GaussianBandit([1, 0, 0]))
