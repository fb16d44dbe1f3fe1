import numpy as np
import pytest
from scipy import integrate, special

import banditlab as bl
from banditlab import theory


class Cuts(bl.Elimination):
    def __init__(self, grid, cuts, commit=False):
        self.grid, self.cuts, self.commit = bl.Grid(grid), cuts, commit

    def threshold(self, state):
        return np.full(len(state.pulls), self.cuts[state.batch - 1])


@pytest.mark.parametrize("t", [2, 3, 101, 10**6 + 1, 10**11])
def test_two_batches_are_explore_then_commit(t):
    gaps = np.append(0, np.geomspace(1e-12, 1e9, 80))
    wrong = special.ndtr(-gaps / np.sqrt(1 / (t // 2) + 1 / (t - t // 2)))
    regret = theory.two_armed_regret(bl.BaSE([t, 10**12]), gaps)
    assert regret == pytest.approx(gaps * (t / 2 + (10**12 - t) * wrong), rel=1e-10, abs=0)


@pytest.mark.parametrize("grid", [(10, 1000), (10**6, 10**6 + 2), (4, 10**10)])
@pytest.mark.parametrize("z", [1e-4, 1, 4, 9, 12])
def test_three_batches_against_adaptive_quadrature(grid, z):
    """Forward in time, over the sum of paired differences, at a horizon where tails count."""
    (s, t), horizon = grid, 10**12
    gap, cut = z / np.sqrt(s / 4), np.sqrt(np.log(2 * horizon) / (s / 2))
    mean, edge = gap * s / 2, cut * s / 2

    def later(w):
        wrong = special.ndtr(-(w + gap * (t - s) / 2) / np.sqrt(t - s))
        bell = np.exp(-((w - mean) ** 2) / (2 * s)) / np.sqrt(2 * np.pi * s)
        return bell * ((t - s) / 2 + (horizon - t) * wrong)

    points = np.clip(np.sqrt(t - s) * np.array([-8, 0, 8]), -edge, edge)
    pulls = s / 2 + (horizon - s) * special.ndtr((-edge - mean) / np.sqrt(s))
    pulls += integrate.quad(later, -edge, edge, points=points, epsabs=0, epsrel=1e-10, limit=200)[0]
    regret = bl.exact_regret(bl.BaSE([s, t, horizon]), bl.GaussianBandit([0, gap]))
    assert regret == pytest.approx(gap * pulls, rel=1e-8)


@pytest.fixture
def any_cuts(monkeypatch):
    """Lend the formula to `Cuts`, which reaches thresholds that no built-in policy has."""
    monkeypatch.setattr(
        "banditlab.theory.two_arms.EVEN_ELIMINATION", (bl.BaSE, bl.BatchedETC, Cuts)
    )


@pytest.mark.parametrize("never", [np.inf, 1e9])
def test_looks_that_drop_nothing_change_nothing(never, any_cuts):
    gaps = [1e-3, 0.05, 0.4]
    many = Cuts([7, 8, 100, 101, 555, 10**12], [never] * 4 + [0.0])
    expected = theory.two_armed_regret(bl.BaSE([555, 10**12]), gaps)
    assert theory.two_armed_regret(many, gaps) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("seed", range(40))
def test_the_simulator_agrees_on_odd_and_tiny_batches(seed, any_cuts):
    rng = np.random.default_rng(seed)
    grid = np.cumsum(rng.integers(1, [3, 6, 60, 400][seed % 4], rng.integers(1, 8)))
    sd, commit = rng.uniform(0.5, 2), bool(rng.integers(2))
    bandit = bl.GaussianBandit(rng.normal(5, 3 * sd / np.sqrt(grid[-1]), 2), sd)
    for policy in (
        bl.BaSE(grid, rng.uniform(0.05, 1), commit, sd=[None, 0.7][seed % 2]),
        bl.BatchedETC(grid),
        Cuts(grid, rng.uniform(0, 2, len(grid)), commit),
    ):
        result = bl.simulate(policy, bandit, runs=20_000, seed=seed)
        exact = theory.two_armed_regret(policy, bandit.gaps.max(), sd)
        assert abs(result.mean - exact) <= 4 * result.se + 2e-4 * exact


def test_the_simulator_agrees_at_a_trillion_pulls():
    # A small gamma makes losing the best arm common enough for 20,000 runs to see it.
    policy = bl.BaSE(bl.minimax_grid(10**12, 6), gamma=0.25)
    for gap in 1e-6, 1e-5, 1e-3:
        result = bl.simulate(policy, bl.GaussianBandit([gap, 0]), runs=20_000, seed=0)
        assert abs(result.mean - theory.two_armed_regret(policy, gap)) < 4 * result.se


def test_extreme_gaps_and_scales():
    policy = bl.BaSE([100, 10_000, 10**12])
    regret = theory.two_armed_regret(policy, [0, 1e-200, 1e200])
    assert regret == pytest.approx([0, 1e-200 * 10**12 / 2, 50e200], rel=1e-9, abs=0)
    scaled = theory.two_armed_regret(policy, 10, sd=100)
    assert scaled == pytest.approx(100 * theory.two_armed_regret(policy, 0.1))


class ReadsRewards(bl.BaSE):
    def threshold(self, state):
        return np.abs(state.totals).sum(axis=-1)


class OwnSplit(bl.BaSE):
    def split(self, state, size, rng):
        return size[:, None] * np.array([1, 0])


@pytest.mark.parametrize(
    ("policy", "bandit"),
    [
        (bl.UCB1(), bl.GaussianBandit([1, 0])),
        (bl.GeometricElimination(3), bl.GaussianBandit([1, 0])),
        (bl.BaSE([10, 100]), bl.GaussianBandit([1, 0, 0])),
        (bl.BaSE([10, 100]), bl.BernoulliBandit([1, 0])),
        (ReadsRewards([10, 50, 100]), bl.GaussianBandit([1, 0])),
        (OwnSplit([10, 100]), bl.GaussianBandit([1, 0])),
    ],
)
def test_other_policies_are_sent_to_the_simulator(policy, bandit):
    with pytest.raises(ValueError, match="no exact method.*simulate"):
        bl.exact_regret(policy, bandit, 100)


def test_a_grid_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="past its limit.*simulate"):
        theory.two_armed_regret(bl.BaSE([10**13, 10**13 + 1, 10**14]), 1e-7)
