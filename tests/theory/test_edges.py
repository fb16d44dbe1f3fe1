"""Every bound against simulation, where its hypotheses are barely met, and just beyond.

The edges are many arms, short horizons, the largest gaps, and a first batch of K pulls or fewer.
"""

import numpy as np
import pytest

import banditlab as bl
from banditlab import theory
from banditlab.policies import next_batch

KINDS = ["minimax", "problem-dependent"]


def regret(policy, bandit, horizon=None, runs=200):
    return bl.simulate(policy, bandit, horizon, runs, seed=0, progress=False).mean


def needle(arms, gap):
    return bl.GaussianBandit(gap * (np.arange(arms) == 0))


def hard_bandits(arms):
    """One good arm, one bad arm and a ladder, with gaps from tiny up to the cap."""
    for gap in np.sqrt(arms) * np.array([0.003, 0.03, 0.1, 0.3, 1]):
        yield from (needle(arms, gap), needle(arms, -gap))
        yield bl.GaussianBandit(np.linspace(gap, 0, arms))


@pytest.mark.parametrize("commit", [True, False])
@pytest.mark.parametrize(
    ("horizon", "batches"), [(2, 1), (4, 2), (9, 2), (30, 12), (1_000, 3), (10**5, 5), (10**12, 8)]
)
def test_theorem_1_with_as_many_arms_as_the_first_batch_has_pulls(horizon, batches, commit):
    for make in bl.minimax_grid, bl.geometric_grid:
        policy = bl.BaSE(make(horizon, batches), 12, commit)
        if (arms := min(policy.grid[0], 300)) < 2:
            continue
        for bandit in hard_bandits(arms):
            smallest = bandit.gaps[bandit.gaps > 0].min()
            bound = (
                theory.base_minimax_bound(horizon, batches, arms)
                if make is bl.minimax_grid
                else theory.base_geometric_bound(horizon, batches, arms, smallest)
            )
            assert regret(policy, bandit, runs=20) <= bound


def test_theorem_1_is_false_and_refused_when_the_first_batch_is_too_small():
    horizon, arms = 10**7, 50_000
    policy = bl.BaSE(bl.geometric_grid(horizon, 3), 12, commit=False)
    formula = 8 * 3 * 12 * np.log(horizon * arms) * np.sqrt(arms) * horizon ** (1 / 3) + 1
    assert regret(policy, needle(arms, np.sqrt(arms)), runs=1) > 5 * formula
    with pytest.raises(ValueError, match="reaches every arm"):
        theory.base_geometric_bound(horizon, 3, arms, np.sqrt(arms))


@pytest.mark.parametrize(
    ("horizon", "arms"), [(2, 2), (7, 3), (201, 200), (10**12, 2), (10**9, 60)]
)
def test_the_doubling_grid_has_logarithmic_regret(horizon, arms):
    ends = arms * 2 ** np.arange(41)
    policy = bl.BaSE([*ends[ends < horizon], horizon], 12, commit=False)
    assert len(policy.grid) <= np.log2(horizon) + 1
    for bandit in hard_bandits(arms):
        later = 55 * 12 * arms * np.log(horizon * arms) / bandit.gaps[bandit.gaps > 0].min()
        assert regret(policy, bandit, runs=10) <= bandit.gaps.sum() + later + 1


@pytest.mark.parametrize(("horizon", "arms"), [(2, 2), (40, 40), (45, 40), (2_000, 100)])
def test_the_bounds_for_ucb1_and_etc_with_hardly_a_pull_for_each_arm(horizon, arms):
    for gap in 0.05, 0.5, 1:
        means = gap * (np.arange(arms) == 0)
        for bandit in bl.BernoulliBandit(means), bl.GaussianBandit(np.sqrt(arms) * means):
            assert regret(bl.UCB1(), bandit, horizon, 20) <= theory.ucb1_bound(bandit, horizon)
        coins, n = bl.BernoulliBandit(means + (1 - gap) / 2), theory.etc_bound_n(horizon, arms)
        result = bl.simulate(bl.ExploreThenCommit(n), coins, horizon, runs=200, seed=0)
        assert np.mean(result.regret > theory.etc_bound(n, horizon, arms)) <= 0.05


@pytest.mark.parametrize("arms", [1, 500])
@pytest.mark.parametrize("n", [1, 2, 30])
def test_the_explore_lemma_with_few_pulls_and_many_arms(n, arms):
    rng = np.random.default_rng(0)
    coins = np.abs(rng.binomial(n, 0.5, (1_000, arms)) / n - 0.5)
    bells = np.abs(rng.normal(0, 1 / np.sqrt(n), (1_000, arms)))
    assert np.mean(coins.max(axis=1) >= theory.hoeffding_radius(n, 0.05, arms)) <= 0.05
    assert np.mean(bells.max(axis=1) >= theory.subgaussian_radius(n, 0.05, arms)) <= 0.05


def policies_on(grid):
    return bl.BaSE(grid, gamma=0.1), bl.BaSE(grid, 12), bl.Batched(bl.FollowTheLeader(), grid)


@pytest.mark.parametrize(("power", "kind"), list(enumerate(KINDS)))
@pytest.mark.parametrize(
    ("grid", "arms"),
    [
        ([1], 2),
        ([1, 2], 2),
        ([1, 2, 3], 20),
        ([3, 30, 300], 20),
        (range(1, 13), 3),
        ([4, 10**9], 9),
    ],
)
def test_theorem_2_on_short_grids_and_with_a_small_first_batch(grid, arms, power, kind):
    gap, grid = theory.hardest_gap(grid, arms, kind), bl.Grid(grid)
    bound = theory.static_lower_bound(grid, arms, gap)
    assert gap**power * bound >= theory.any_static_lower_bound(grid[-1], len(grid), arms, kind)
    for policy in policies_on(grid):
        worlds = theory.static_instances(arms, gap)
        assert np.mean([regret(policy, world, runs=100) for world in worlds]) >= bound


class Impatient(bl.Policy):
    """A first batch of any size, a second that is longer after a close race, and the leader."""

    def __init__(self, first):
        self.first = first

    def batch_size(self, state):
        if state.batch == 0:
            return np.full_like(state.t, self.first)
        top = np.sort(state.totals / np.maximum(state.pulls, 1), axis=1)[:, -2:]
        second = np.clip(4 * state.arms / (np.ptp(top, axis=1) + 0.01) ** 2, 1, state.remaining - 1)
        return second.astype(int) if state.batch == 1 else state.remaining

    def survivors(self, state, rng):
        means = state.totals / np.maximum(state.pulls, 1)
        return state.active if state.batch == 1 else means == means.max(axis=1, keepdims=True)


def three_batches(policy, world, horizon, runs=2_000):
    """The pulls of each arm in each batch, in the shape (runs, 3, arms)."""
    rng, state, batches = np.random.default_rng(0), bl.State.start(runs, world.arms, horizon), []
    for _ in range(3):
        batches.append(next_batch(policy, state, rng))
        state = policy.observe(state, batches[-1], world.draw(batches[-1], rng), rng)
    return np.stack(batches, axis=1)


@pytest.mark.parametrize(("power", "kind"), list(enumerate(KINDS)))
@pytest.mark.parametrize(
    ("horizon", "arms", "first"),
    [(3, 2, 1), (5, 12, 2), (60, 12, 3), (10**4, 2, 2), (10**6, 12, 50)],
)
@pytest.mark.parametrize("shrink", [3, np.log(6)], ids=["lesson", "challenge"])
def test_steps_4_and_5_of_theorem_3_on_an_adaptive_grid(horizon, arms, first, power, kind, shrink):
    proof, policy = theory.AdaptiveConstruction(horizon, 3, arms, kind), Impatient(first)

    def events(batches):
        return proof.events(batches.sum(axis=2).cumsum(axis=1))

    j = events(three_batches(policy, needle(arms, 0), horizon)).mean(axis=0).argmax()
    gap, errors, regrets = proof.gaps[j] * np.sqrt(3 / shrink), 0, []
    for k, means in enumerate(gap * np.eye(arms)):
        batches = three_batches(policy, bl.GaussianBandit(means), horizon, runs=500)
        errors += np.mean(
            events(batches)[:, j] * (1 - batches[:, j, k] / batches[:, j].sum(axis=1))
        )
        regrets.append(gap * (horizon - batches[:, :, k].sum(axis=1).mean()))
    bound = theory.adaptive_lower_bound(horizon, 3, arms, kind) * (3 / shrink) ** ((1 + power) / 2)
    assert errors >= (arms - 1) / 12
    assert gap**power * np.mean(regrets) >= bound


@pytest.mark.parametrize("policy", [bl.UCB1(), bl.Thompson(), bl.FollowTheLeader()], ids=repr)
@pytest.mark.parametrize(("horizon", "arms"), [(1, 2), (2, 2), (10, 25), (25, 25), (2_000, 3)])
def test_the_limits_without_batches(policy, horizon, arms):
    gap = np.sqrt((arms - 1) / horizon) / 2
    worlds = theory.static_instances(arms, gap)
    worst = max(regret(policy, world, horizon, 50) for world in worlds)
    assert worst >= 0.075 * np.sqrt((arms - 1) * horizon)
    if horizon >= arms:  # the search for one good arm; ties make any order of arms as likely
        search = bl.simulate(policy, needle(arms, np.sqrt(arms)), horizon, runs=400, seed=0)
        assert search.mean + 4 * search.se >= np.sqrt(arms) * (arms - 1) / 2


@pytest.mark.parametrize("policy", [bl.UCB1(), bl.Thompson(), bl.FollowTheLeader()], ids=repr)
@pytest.mark.parametrize(("gap", "margin"), [(0.5, 0.5), (3, 3), (3, 0.5)])
def test_the_lai_robbins_inequality_at_every_horizon(policy, gap, margin):
    times = np.array([1, 2, 10, 100, 1_000, 10_000])
    here, there = (
        bl.simulate(policy, world, 10_000, 100, seed=0, checkpoints=times, progress=False).curves
        for world in (bl.GaussianBandit([gap, 0]), bl.GaussianBandit([gap, gap + margin]))
    )
    total = (here + there).mean(axis=0)
    floor = 2 / (gap + margin) ** 2 * np.log(margin * times / (4 * total))
    assert (here.mean(axis=0) / gap >= floor).all()
