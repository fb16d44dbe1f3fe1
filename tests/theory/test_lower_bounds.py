from decimal import Decimal, localcontext
from itertools import product

import numpy as np
import pytest
from scipy import stats

import banditlab as bl
from banditlab import theory


@pytest.mark.parametrize("seed", range(10))
def test_the_inequalities_between_divergences(seed):
    p, q = np.random.default_rng(seed).dirichlet(np.full(2 + seed, 0.5), (2, 200))
    kl, tv = theory.kl_divergence(p, q), theory.total_variation(p, q)
    assert kl == pytest.approx(stats.entropy(p, q, axis=-1))
    assert 1 - tv == pytest.approx(np.minimum(p, q).sum(axis=-1))
    assert (tv <= np.minimum(theory.pinsker_bound(kl), theory.bretagnolle_huber_bound(kl))).all()
    assert (1 - tv >= theory.overlap_bound(kl)).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_square_root_lemma_on_every_event(seed):
    rng = np.random.default_rng(seed)
    p = rng.dirichlet(np.full(5, 0.5), 200)
    share = 10 ** rng.uniform(-3, 0, (200, 1))
    q = (1 - share) * p + share * rng.dirichlet(np.ones(5), 200)
    events = np.array(list(product([0, 1], repeat=5))[:-1]).T
    kl = np.minimum(theory.kl_divergence(p, q), theory.kl_divergence(q, p))[:, None]
    for first, second in (p, q), (q, p):
        floor = theory.square_root_bound((first @ events).clip(0, 1), kl)
        assert (second @ events >= floor).all()
        assert (floor > 0.9 * second @ events).any()


def test_gaussian_divergences_against_a_fine_table():
    x = np.linspace(-20, 20, 40_001)
    p, q = (stats.norm.pdf(x, mean, 2 / np.sqrt(4)) / 1000 for mean in (0.3, 1.0))
    assert 4 * theory.gaussian_kl(0.3, 1.0, sd=2) == pytest.approx(theory.kl_divergence(p, q))
    tv = theory.gaussian_total_variation(0.3, 1.0, sd=2, n=4)
    assert tv == pytest.approx(theory.total_variation(p, q))


@pytest.mark.parametrize("gap", [1e-15, 1e-9, 2e-5, 4e-5, 1e-3, 0.5])
def test_coin_divergence_keeps_its_digits(gap):
    p, q = Decimal(0.25), Decimal(0.25 + gap)
    with localcontext(prec=80):
        expected = p * (p / q).ln() + (1 - p) * ((1 - p) / (1 - q)).ln()
    assert theory.bernoulli_kl(0.25, 0.25 + gap) == pytest.approx(float(expected), rel=1e-9, abs=0)


def test_impossible_outcomes():
    assert theory.bernoulli_kl([0, 1, 0.5, 0], [0, 1, 1, 1]).tolist() == [0, 0, np.inf, np.inf]
    coins, sure = bl.BernoulliBandit([0.5, 0.5]), bl.BernoulliBandit([0.5, 1])
    assert theory.history_kl(coins, sure, [[9, 0], [9, 1]]).tolist() == [0, np.inf]
    assert theory.overlap_bound(np.inf) == 0


def test_history_kl_is_the_mean_log_likelihood_ratio_of_an_adaptive_policy():
    p, q = bl.GaussianBandit([0.3, 0, 0]), bl.GaussianBandit([0.3, 0.6, -0.1])
    result = bl.simulate(bl.BaSE([30, 90, 300], gamma=0.2), p, runs=20_000, seed=0)
    ratio = result.totals @ (p.means - q.means) - result.pulls @ (p.means**2 - q.means**2) / 2
    kl = theory.history_kl(p, q, result.pulls.mean(axis=0))
    assert kl == pytest.approx(ratio.mean(), abs=0.15)


@pytest.mark.parametrize("seed", range(30))
def test_the_tree_lemma_on_random_trees(seed):
    rng = np.random.default_rng(seed)
    laws = rng.dirichlet(np.full(rng.integers(2, 6), 5.0), rng.integers(2, 8))
    edges = [theory.kl_divergence(laws[i], laws[rng.integers(i)]) for i in range(1, len(laws))]
    best_tests_error = 1 - laws.max(axis=0).sum() / len(laws)
    assert best_tests_error >= theory.tree_bound(edges)


@pytest.mark.parametrize(
    ("make", "at_a_tenth", "at_most"),
    [
        (bl.minimax_grid, 14.1, 104.8),
        (bl.geometric_grid, 23.9, 148.1),
        (bl.arithmetic_grid, 416.7, 3608.3),
    ],
)
def test_the_static_bound_on_the_classic_grids(make, at_a_tenth, at_most):
    grid = make(50_000, 3)
    bounds = theory.static_lower_bound(grid, 3, [0.1, theory.hardest_gap(grid, 3)])
    assert bounds == pytest.approx([at_a_tenth, at_most], abs=0.05)


def random_grid(rng):
    return bl.Grid(
        np.unique((10 ** rng.uniform(0, rng.uniform(2, 12), rng.integers(1, 7))).round())
    )


@pytest.mark.parametrize("seed", range(15))
def test_the_static_bound_is_below_simulated_regret(seed):
    rng = np.random.default_rng(seed)
    grid, arms = random_grid(rng), rng.integers(2, 5)
    gap = theory.hardest_gap(grid, arms) * rng.uniform(0.3, 1)
    for policy in bl.BaSE(grid, gamma=0.2), bl.Batched(bl.FollowTheLeader(), grid):
        worlds = theory.static_instances(arms, gap)
        regret = np.mean([bl.simulate(policy, world, runs=400, seed=0).mean for world in worlds])
        assert regret > theory.static_lower_bound(grid, arms, gap)


@pytest.mark.parametrize("seed", range(40))
def test_the_hardest_gap_forces_the_theorem_on_any_grid(seed):
    rng = np.random.default_rng(seed)
    grid, arms = random_grid(rng), rng.integers(2, 30)
    gaps = np.geomspace(1e-8, np.sqrt(arms) / 2, 5000)
    for power, regret in enumerate(["minimax", "problem-dependent"]):
        gap = theory.hardest_gap(grid, arms, regret)
        value = gap**power * theory.static_lower_bound(grid, arms, gap)
        assert value >= (gaps**power * theory.static_lower_bound(grid, arms, gaps)).max() * (
            1 - 1e-9
        )
        assert value >= theory.any_static_lower_bound(grid.horizon, len(grid), arms, regret)


def test_the_adaptive_construction_at_exact_powers():
    proof = theory.AdaptiveConstruction(horizon=10**7, batches=3, arms=7)
    assert proof.times.tolist() == [1, 10**4, 10**6, 10**7]
    assert proof.gaps == pytest.approx([1, 0.01, 0.001])
    assert proof.instance(2, 1).means == pytest.approx([0, 0.01, 0, 0, 0, 0, 0])
    assert proof.events([10**4, 10**6, 10**7]).tolist() == [True, False, False]
    assert proof.events([9_999, 999_999, 10**7]).tolist() == [False, False, True]
    geometric = theory.AdaptiveConstruction(10**6, 3, 7, "problem-dependent")
    assert geometric.times.tolist() == [1, 100, 10**4, 10**6]
    assert geometric.gaps == pytest.approx([1, 0.1, 0.01])


@pytest.mark.parametrize("kind", ["minimax", "problem-dependent"])
@pytest.mark.parametrize(("horizon", "batches"), [(3, 3), (10, 6), (1000, 1), (50_000, 4)])
def test_the_events_are_those_of_the_real_landmarks_and_cover_every_grid(horizon, batches, kind):
    ends = np.sort(horizon ** np.random.default_rng(0).random((2000, batches))).round()
    ends[:, -1] = horizon
    proof = theory.AdaptiveConstruction(horizon, batches, 2, kind)
    starts, marks = np.pad(ends[:, :-1], [(0, 0), (1, 0)]), proof.landmarks
    assert np.array_equal(proof.events(ends), (starts < marks[:-1]) & (ends >= marks[1:]))
    assert proof.events(ends).any(axis=-1).all()
