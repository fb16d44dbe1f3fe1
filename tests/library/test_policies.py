"""Each policy's own rule, against hand calculation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import banditlab as bl
from banditlab.policies.posteriors import beta_chances, gaussian_chances
from banditlab.policies.splitting import split_evenly

from .support import BERNOULLI, GAUSSIAN, assert_mean, assert_same_mean, state


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_tied_leaders_share_evenly(rng):
    pulls = bl.FollowTheLeader().allocate(state([1, 1, 1], [1, 0, 1], runs=4_000), rng)
    assert_mean(pulls, [0.5, 0, 0.5])


@pytest.mark.parametrize("policy", [bl.UCB1(), bl.Thompson(), bl.Greedy(), lambda: 0])
def test_a_first_batch_is_spread_over_all_arms(policy):
    step = bl.Run(bl.Batched(policy, [100, 200]), GAUSSIAN, seed=0).step()
    assert sorted(step.allocation) == [33, 33, 34]


@pytest.mark.parametrize(("runs", "arms"), [(5, 4), (300, 4), (300, 20)])
def test_active_counts_never_differ_by_more_than_one(runs, arms, rng):
    among = rng.random((runs, arms)) < 0.7
    among[:, 0] = True
    pulls = np.full((runs, arms), 10**14)
    for _ in range(20):
        size = rng.integers(0, 3 * arms, runs)
        batch = split_evenly(size, among, pulls, rng)
        pulls = pulls + batch
        assert (batch.sum(axis=1) == size).all() and not batch[~among].any()
        assert (np.ma.masked_array(pulls, ~among).ptp(axis=1) <= 1).all()


@pytest.mark.parametrize(("t", "index"), [(20, 1.174), (1020, 1.577)])
def test_an_idle_arm_s_index_rises(t, index, rng):
    seen = state([10, t - 10], [4, 0])
    assert bl.UCB1().scores(seen, rng)[0, 0] == pytest.approx(index, abs=5e-4)
    assert bl.UCB1().radius(seen)[0, 0] == pytest.approx(index - 0.4, abs=5e-4)


def test_thompson_s_posteriors(rng):
    gaussian = bl.Thompson().scores(state([25, 4], [10, 0], runs=5_000, sd=3.0), rng)
    assert stats.kstest(gaussian[:, 0], stats.norm(0.4, 3 / 5).cdf).pvalue > 1e-3
    beta = bl.Thompson().scores(state([10, 4], [9, 0], runs=5_000, binary=True), rng)
    assert stats.kstest(beta[:, 0], stats.beta(10, 2).cdf).pvalue > 1e-3


def test_kl_ucb_solves_its_equation(rng):
    for _ in range(200):
        n = int(10 ** rng.uniform(0, 7))
        p = rng.choice([0, 1, rng.integers(n + 1), n - 1]) / n
        level = np.log(n + 50) / n

        def excess(q, p=p, level=level):
            return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q) - level

        top = 1 - 1e-15
        expected = 1 if p == 1 or excess(top) < 0 else optimize.brentq(excess, p, top)
        found = bl.KLUCB().scores(state([n, 50], [p * n, 0], binary=True), rng)[0, 0]
        assert found == pytest.approx(expected, abs=2e-7)


def test_two_gaussian_posteriors_have_a_closed_form(rng):
    sd = 10 ** rng.uniform(-6, 1, (500, 2))
    z = rng.uniform(-5, 5, 500)
    mean = np.column_stack([z * np.hypot(*sd.T), np.zeros(500)])
    np.testing.assert_allclose(gaussian_chances(mean, sd)[:, 0], special.ndtr(z), atol=2e-5)


@pytest.mark.parametrize(
    ("a", "b"), [([1, 1, 1], [1, 1, 2]), ([10, 1, 300], [2, 1, 70]), ([1, 2, 9], [500, 900, 4000])]
)
def test_beta_chances_match_adaptive_quadrature(a, b):
    def chance(arm):
        others = np.arange(3) != arm
        value = stats.beta(a[arm], b[arm]).ppf
        return integrate.quad(lambda u: special.betainc(a, b, value(u))[others].prod(), 0, 1)[0]

    found = beta_chances(np.array([a], float), np.array([b], float))[0]
    np.testing.assert_allclose(found, [chance(arm) for arm in range(3)], atol=5e-5)


@pytest.mark.parametrize("arms", [10, 1_000])
def test_chances_hold_for_many_arms_of_any_widths(arms, rng):
    sd = 10 ** rng.uniform(-2, 0, arms)
    mean = rng.normal(2 - 2 * sd, sd)
    x = np.linspace(1, 9, 8_001)[:, None]
    log_cdf = stats.norm.logcdf(x, mean, sd)
    others = log_cdf.sum(axis=1, keepdims=True) - log_cdf
    expected = np.trapezoid(stats.norm.pdf(x, mean, sd) * np.exp(others), x, axis=0)
    np.testing.assert_allclose(gaussian_chances(mean[None], sd[None])[0], expected, atol=5e-5)


def test_on_clicks_base_takes_the_noise_that_they_show():
    seen = state([10_000, 10_000], [200, 400], horizon=80_000, binary=True)
    threshold = np.sqrt(0.03 * 0.97 * np.log(160_000) / 10_000)
    assert bl.BaSE([20_000, 80_000]).threshold(seen) == pytest.approx(threshold)
    assert bl.UCB1().radius(seen)[0, 0] == pytest.approx(np.sqrt(2 * np.log(20_000) / 10_000))


@pytest.mark.parametrize("size", [10, 10**12])
def test_a_thompson_batch_follows_the_posterior(size, rng):
    seen = state([4, 16], [2, 0], runs=2_000)
    pulls = bl.Thompson().split(seen, np.full(2_000, size), rng)
    assert_mean(pulls[:, 0] / size, special.ndtr(0.5 / np.hypot(1 / 2, 1 / 4)), se=1e-6)


@pytest.mark.parametrize("left", [6, 1_000])
def test_a_doubling_batch_is_thompson_pull_by_pull(left, rng):
    seen = state([9, 5, 4], [5, 2, 1], runs=3_000, horizon=18 + left)
    expected = np.zeros((3_000, 3), int)
    for pulls in expected:
        while (pulls < [7, 3, 4]).all() and pulls.sum() < left:
            pulls[rng.normal(seen.means[0], seen.pulls[0] ** -0.5).argmax()] += 1
    found = bl.DoublingThompson().allocate(seen, rng)
    assert_same_mean(found, expected)
    assert_same_mean(found**2, expected**2)


@pytest.mark.parametrize(
    ("policy", "threshold"),
    [
        (bl.BaSE([200, 500, 1000], gamma=2, sd=3), 3 * np.sqrt(2 * np.log(2000) / 100)),
        (bl.BatchedETC([200, 500, 1000]), 4 * np.sqrt(np.log(10) / 200)),
        (bl.GeometricElimination(3), 2 * np.sqrt(2 * np.log(12_000) / 100)),
    ],
    ids=str,
)
def test_an_arm_is_dropped_at_the_threshold(policy, threshold, rng):
    for factor, stays in (0.999, True), (1.001, False):
        seen = state([100, 100], [0, -100 * threshold * factor], horizon=1_000)
        assert policy.survivors(seen, rng).tolist() == [[True, stays]]


def test_the_commit_goes_to_the_best_active_mean(rng):
    seen = replace(state([5, 5, 5], [9, 2, 1], horizon=115), active=np.array([[False, True, True]]))
    assert bl.BaSE([15, 115]).allocate(seen, rng).tolist() == [[0, 100, 0]]
    assert bl.BaSE([15, 115], commit=False).allocate(seen, rng).tolist() == [[0, 50, 50]]
    assert bl.simulate(bl.BaSE([90]), GAUSSIAN, runs=1).pulls.tolist() == [[30, 30, 30]]


def test_greedy_and_random_have_closed_forms():
    two = bl.GaussianBandit([0.5, 0])
    greedy = bl.simulate(bl.Greedy(), two, 1_002, runs=50_000, seed=0)
    assert_mean(greedy.regret, 0.5 + 500 * special.ndtr(-0.5 / np.sqrt(2)))
    assert_mean(bl.simulate(bl.Random(), BERNOULLI, 300, seed=0).regret, 20)


@pytest.mark.parametrize("bandit", [GAUSSIAN, BERNOULLI], ids=str)
def test_batched_policies_reach_a_trillion_pulls(bandit):
    grid = bl.minimax_grid(1e12, 4)
    policies = [bl.Random(), bl.Greedy(), bl.BaSE(grid), bl.GeometricElimination(4)]
    policies += [
        bl.DoublingThompson(),
        bl.Batched(bl.UCB1(), grid),
        bl.Batched(bl.Thompson(), grid),
    ]
    for result in bl.compare(policies, bandit, 1e12, runs=20, seed=0).values():
        assert (result.pulls.sum(axis=1) == 10**12).all()
