"""The computed floor is a floor, is forced by its prior, and has the design standing on it."""

import inspect
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import ndtr

import banditlab as bl
from banditlab.design import BayesPolicy, Prior

T = 50_000
slow = pytest.mark.slow
SIZES = [
    *[(2, batches) for batches in (2, 3, 4, 5)],
    pytest.param(3, 2, marks=slow),
    pytest.param(3, 3, marks=slow),
]
MIXED = Prior([[0, 0.03, 0.03], [0, 0.03, 1], [0, 0.14, 0.14]], [6, 2, 2])


@cache
def floor(arms, batches, adaptive=True, horizon=T):
    return bl.regret_floor(arms, horizon, batches, 1.0, adaptive=adaptive, progress=False)


def on_prior(policy, prior, runs, horizon=T):
    bandit = bl.GaussianBandit(prior.draw(runs, seed=0))
    return bl.simulate(policy, bandit, horizon, seed=1, checkpoints=1, progress=False)


def two_batch_regret(n0, n1, gaps, horizon=T):
    wrong = ndtr(-gaps / np.sqrt(1 / n0 + 1 / n1))
    return gaps * ((n0 + n1) / 2 + (horizon - n0 - n1) * wrong)


@pytest.mark.parametrize("horizon", [200, T, 10**9])
@pytest.mark.parametrize("adaptive", [True, False])
def test_two_batches_match_the_closed_form_from_below(horizon, adaptive):
    gaps = np.geomspace(horizon**-0.5, 1, 5_000)
    exact = minimize_scalar(
        lambda n: two_batch_regret(n, n, gaps, horizon).max(), bounds=(1, horizon / 2)
    ).fun
    assert 0.995 * exact < floor(2, 2, adaptive, horizon).value <= exact


@pytest.mark.parametrize("seed", range(12))
def test_any_prior_gets_its_closed_form_over_even_and_uneven_first_batches(seed):
    rng = np.random.default_rng(seed)
    prior = Prior(10 ** rng.uniform(-3, 0.5, rng.integers(1, 4)))
    n0, n1 = np.meshgrid(*[np.geomspace(0.1, T, 500)] * 2)
    fits = n0 + n1 <= T
    exact = two_batch_regret(n0[fits, None], n1[fits, None], prior.gaps[:, 1]) @ prior.weights
    found = bl.regret_floor(2, T, 2, prior=prior)
    assert 0.99 * exact.min() < found.value <= exact.min()


def test_three_equal_rivals_match_explore_then_commit():
    # On such a prior the leader is the Bayes choice, so the best N is the Bayes policy.
    bandit = bl.GaussianBandit([0.1, 0, 0])
    exact = bl.theory.etc_regret(bandit, T, bl.theory.etc_best_n(bandit, T))
    found = bl.regret_floor(3, T, 2, prior=Prior([bandit.gaps]), progress=False)
    assert 0.99 * exact < found.value <= exact


def test_three_batches_match_an_independent_prototype():
    assert floor(2, 3).value == pytest.approx(247, rel=0.01)
    assert floor(2, 3, horizon=20_000).value == pytest.approx(149.5, rel=0.01)


@pytest.mark.parametrize(("arms", "batches"), SIZES)
def test_it_lies_above_both_theorems_with_a_small_error_and_an_even_start(arms, batches):
    found = floor(arms, batches)
    assert found.value > bl.theory.any_static_lower_bound(T, batches, arms)
    assert found.value > bl.theory.adaptive_lower_bound(T, batches, arms)
    assert 0 < found.error < 0.01 * found.value
    assert found.value + found.error == pytest.approx(found.bayes_regret)
    assert len(set(found.policy.first)) == 1 and found.prior.gaps.max() <= 1


def test_it_falls_with_each_batch_and_adapting_the_grid_buys_under_one_per_cent():
    adaptive, static = ([floor(2, m, a).value for m in range(2, 6)] for a in (True, False))
    assert (np.diff(adaptive) < 0).all() and (np.diff(static) < 0).all()
    assert (np.divide(static, adaptive) > 0.999).all() and (
        np.divide(static, adaptive) < 1.01
    ).all()


@pytest.mark.parametrize(("arms", "batches"), SIZES)
def test_no_policy_in_the_library_gets_under_it(arms, batches):
    found, design = floor(arms, batches), bl.optimal_design(arms, T, batches, 1.0)
    policies = [design, bl.Random(), bl.Greedy(), bl.ExploreThenCommit(530)]
    policies += [bl.GeometricElimination(batches), bl.BaSE(design.grid, gamma=0.3)]
    policies += [bl.BaSE(make(T, batches)) for make in (bl.minimax_grid, bl.geometric_grid)]
    policies += [bl.BatchedETC(design.grid)] * (arms == 2)
    for inner in (bl.Thompson(), bl.UCB1(), bl.FollowTheLeader(), bl.EpsilonGreedy(0.1)):
        policies.append(bl.Batched(inner, design.grid))
    policies.append(bl.ExplorationSampling(design.grid))
    for policy in policies:  # a mean over the prior is at most the worst case
        result = on_prior(policy, found.prior, 20_000 if policy is design else 300)
        assert result.mean + 3 * result.se > found.value, policy


@pytest.mark.parametrize("adaptive", [True, False])
@pytest.mark.parametrize(("arms", "batches"), SIZES)
def test_simulating_the_bayes_policy_on_its_prior_gives_the_value(arms, batches, adaptive):
    found = floor(arms, batches, adaptive)
    result = on_prior(found.policy, found.prior, 100_000)
    assert abs(result.mean - found.bayes_regret) < 3 * result.se + found.error
    assert result.batches.max() == batches and (found.policy.grid is None) == adaptive


def test_three_arms_on_a_given_prior_agree_with_simulation():
    found = bl.regret_floor(3, T, 3, prior=MIXED, progress=False)
    result = on_prior(found.policy, MIXED, 60_000)
    assert abs(result.mean - found.bayes_regret) < 3 * result.se + found.error


@pytest.mark.parametrize(
    "horizon", [pytest.param(20_000, marks=slow), T, pytest.param(200_000, marks=slow)]
)
@pytest.mark.parametrize("batches", [2, 3, 4, pytest.param(5, marks=slow)])
def test_the_two_armed_design_is_within_three_per_cent(horizon, batches):
    design = bl.optimal_design(2, horizon, batches, 1.0)
    gaps = [*np.geomspace(3, 60, 16) / np.sqrt(horizon), 1]
    worst = max(bl.exact_regret(design, bl.GaussianBandit([0, gap])) for gap in gaps)
    assert 1 <= worst / floor(2, batches, horizon=horizon).value < 1.03


@slow
def test_the_three_armed_design_is_within_ten_per_cent():
    worst = bl.worst_case(bl.optimal_design(3, T, 3, 1.0), 3, runs=10_000)
    assert 1 < worst.regret / floor(3, 3).value < 1.1
    assert floor(3, 3).value < floor(3, 3, adaptive=False).value < floor(3, 2).value


def test_it_scales_with_the_noise_and_the_gap():
    unit = floor(2, 3)
    pounds = bl.regret_floor(2, T, 3, max_gap=20, sd=20)
    assert pounds.value == pytest.approx(20 * unit.value, rel=1e-3)
    clicks = bl.regret_floor(2, 100 * T, 3, max_gap=0.01, rate=0.5 - np.sqrt(0.24))  # sd = 0.1
    assert clicks.value == pytest.approx(unit.value, rel=1e-3)
    with pytest.raises(ValueError, match="standard deviation of 20"):
        bl.simulate(pounds.policy, bl.GaussianBandit([0, 1]), T)


@pytest.mark.parametrize("adaptive", [True, False])
@pytest.mark.parametrize(("horizon", "batches", "gap"), [(3, 2, 1), (6, 5, 9), (40, 4, 1e-9)])
def test_tiny_problems_get_a_floor_and_a_working_policy(horizon, batches, gap, adaptive):
    found = bl.regret_floor(2, horizon, batches, gap, adaptive=adaptive)
    result = on_prior(found.policy, found.prior, 2_000, horizon)
    assert 0 < found.value < min(result.mean + 3 * result.se, horizon * gap / 2)
    assert result.batches.max() <= batches


@pytest.mark.parametrize("adaptive", [True, False])
def test_its_policy_runs_an_experiment_and_is_rebuilt_from_plain_values(adaptive):
    policy = bl.regret_floor(2, T, 3, max_gap=0.01, rate=0.03, adaptive=adaptive).policy
    stored = {name: getattr(policy, name) for name in inspect.signature(BayesPolicy).parameters}
    plans = []
    for each in (policy, BayesPolicy(**json.loads(json.dumps(stored)))):
        test = bl.Experiment(each, ["A", "B"], budget=T, binary=True, seed=0)
        plans.append([])
        for batch in (1, 2, 3):
            a, b = counts = test.allocation().tolist()
            seen = {"arm": ["A", "B"], "subjects": counts, "total": [a // 33, b // 30]}
            test.record(pd.DataFrame(seen), batch=batch)
            test = bl.Experiment.from_log(test.log())
            plans[-1].append(counts)
    assert plans[0] == plans[1] and np.sum(plans[0]) == T
    assert plans[0][1][1] > plans[0][1][0] > 0 == plans[0][2][0]


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"arms": 4}, ValueError, "two arms with 2 to 5 batches, and for three arms with 2 or 3"),
        ({"batches": 6}, ValueError, "got arms=2 and batches=6"),
        ({"batches": 1}, ValueError, "2 to 5 batches"),
        ({"arms": 3, "batches": 4}, ValueError, "adaptive_lower_bound"),
        ({"horizon": 3}, ValueError, "horizon=3 is too short"),
        ({"horizon": 10**12}, ValueError, r"at most 1e\+09, got 1e\+12"),
        ({"max_gap": 0}, ValueError, "max_gap must be positive"),
        ({"sd": 1, "rate": 0.1}, ValueError, "leave out sd"),
        ({"adaptive": "static"}, TypeError, "True or False"),
        ({"prior": [0.1]}, TypeError, "bl.design.Prior"),
        ({"prior": MIXED}, ValueError, "instances have 3"),
        ({"prior": Prior([2]), "max_gap": 1}, ValueError, "gap of 2, past max_gap=1"),
    ],
)
def test_impossible_requests_name_their_cause(changes, error, message):
    with pytest.raises(error, match=message):
        bl.regret_floor(**{"arms": 2, "horizon": T, "batches": 3, **changes})


@pytest.mark.parametrize(
    ("gaps", "weights", "message"),
    [
        ([-1], None, "least is 0"),
        ([[1, 2]], None, "least is 0"),
        ([np.nan], None, "finite"),
        ([1, 2], [1], "2 numbers"),
        ([1, 2], [2, -1], "none negative"),
        ([0], None, "equal arms"),
    ],
)
def test_a_bad_prior_names_its_cause(gaps, weights, message):
    with pytest.raises(ValueError, match=message):
        Prior(gaps, weights)
