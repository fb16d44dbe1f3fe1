import numpy as np
import pytest
from scipy import stats

import banditlab as bl

from .support import assert_mean


@pytest.mark.parametrize("n", [1, 50, 10**12])
def test_totals_have_the_stated_mean_and_variance(n):
    pulls, rng = np.full((20_000, 2), n), np.random.default_rng(0)
    for bandit, variance in [
        (bl.GaussianBandit([-30, 12.5], sd=4), 16),
        (bl.BernoulliBandit([0.1, 0.5]), [0.09, 0.25]),
        (bl.GaussianBandit([0, 0], sd=[1, 3]), [1, 9]),
        (bl.EmpiricalBandit([[0, 0, 0, 12], [1, 3]]), [27, 1]),
    ]:
        errors = (bandit.draw(pulls, rng) - n * bandit.means) / np.sqrt(n)
        assert_mean(errors, 0)
        assert_mean(errors**2, variance)


class Waiting(bl.Bandit):
    """Exponential rewards. A total of n is Gamma(n)."""

    def draw(self, pulls, rng):
        return rng.gamma(pulls, self.means)


def test_own_rewards_must_state_their_noise():
    bandit = Waiting([10, 9, 8])
    with pytest.raises(TypeError, match="Waiting must state its noise"):
        bl.simulate(bl.Thompson(), bandit, 100)
    bandit.sd = 10
    stated = bl.simulate(bl.Thompson(), bandit, 100, runs=50, seed=0)
    told = bl.simulate(bl.Thompson(sd=10), bandit, 100, runs=50, seed=0)
    np.testing.assert_array_equal(stated.pulls, told.pulls)


@pytest.mark.parametrize("paid", [lambda pulls: pulls * np.nan, lambda pulls: pulls[..., :1]])
@pytest.mark.parametrize("policy", [bl.UCB1(), lambda t: t % 2, lambda size: [size, 0]])
def test_own_rewards_must_be_a_number_an_arm(paid, policy):
    broken = type("Broken", (bl.Bandit,), {"sd": 1, "draw": lambda _, pulls, rng: paid(pulls)})
    with pytest.raises(ValueError, match="Broken.draw must return finite totals"):
        bl.simulate(policy, broken([1, 0]), 10)


@pytest.mark.parametrize(
    "policy", [bl.EpsilonGreedy(1), bl.SuccessiveElimination(1e9), bl.Random(), lambda t: t % 2]
)
@pytest.mark.parametrize(
    ("bandit", "variances"),
    [
        (bl.GaussianBandit([1, 0], sd=[0.5, 3]), [0.25, 9]),
        (bl.EmpiricalBandit([[0, 0, 0, 12], [1, 3]]), [27, 1]),
    ],
)
def test_every_loop_draws_each_arm_from_its_own_law(policy, bandit, variances):
    result = bl.simulate(policy, bandit, 40, runs=1_500, seed=0)
    errors = (result.totals - result.pulls * bandit.means) / np.sqrt(result.pulls)
    assert_mean(errors, 0)
    assert_mean(errors**2, variances)


def test_resampled_clicks_are_bernoulli_arms():
    bandit = bl.EmpiricalBandit([[True, False, False], np.array([0, 1])])
    assert (bandit.binary, bandit.sd) == (True, 1)
    totals = bandit.draw(np.tile([3, 0], (5_000, 1)), np.random.default_rng(0))
    assert_mean(totals[:, :1] == np.arange(4), stats.binom.pmf(range(4), 3, 1 / 3))
    assert not totals[:, 1].any()


FAMILY_PLAYERS = [
    bl.UCB1(),
    bl.SuccessiveElimination(),
    bl.BaSE([30, 100, 300]),
    lambda means, t, arms: t if t < arms else np.argmax(means),
    lambda mean: float(str(mean)),
    lambda means, size, batch: [1, 1, 1] if batch == 0 else size * (means == means.max()),
]


@pytest.mark.parametrize("policy", FAMILY_PLAYERS)
@pytest.mark.parametrize("kind", [bl.BernoulliBandit, lambda means: bl.GaussianBandit(means, 1e-3)])
def test_run_i_plays_row_i(policy, kind):
    best = np.random.default_rng(0).integers(3, size=70)
    family = kind(np.eye(3)[best] * (1 if kind is bl.BernoulliBandit else best[:, None] + 1))
    result = bl.simulate(policy, family, 300, seed=0)
    assert result.pulls.argmax(axis=1).tolist() == best.tolist() == family.best_arm.tolist()
    on_best = result.pulls[np.arange(70), best]
    np.testing.assert_allclose(result.regret, (300 - on_best) * family.means.max(axis=1))
    np.testing.assert_allclose(result.realised_regret, result.regret, atol=0.1)
    assert result.best_pulls[-1] == pytest.approx(on_best.mean())


def test_reward_and_share_over_time():
    bandit = bl.BernoulliBandit([0, 1, 0, 0])
    result = bl.simulate(bl.ExploreThenCommit(10), bandit, 100, checkpoints=[20, 60])
    assert result.best_share.tolist() == [0.25, (5 + 20) / 40, 1]
    np.testing.assert_allclose(result.average_reward, result.best_share)
    tied = bl.simulate(
        bl.EpsilonGreedy(1), bl.GaussianBandit([2, 2, -1]), 300, checkpoints=3, seed=0
    )
    np.testing.assert_allclose(tied.best_share, 2 / 3, atol=0.01)
    np.testing.assert_allclose(tied.average_reward, 1, atol=0.03)


def test_sutton_and_barto_s_testbed():
    family = bl.GaussianBandit(np.random.default_rng(0).normal(size=(2_000, 10)))
    for epsilon, reward in (0.1, 1.36), (0.01, 1.33), (0, 1.03):
        result = bl.simulate(bl.EpsilonGreedy(epsilon, initial=0), family, 1_000, seed=0)
        assert result.average_reward[-1] == pytest.approx(reward, abs=0.05)


@pytest.mark.parametrize("use", [bl.Run, bl.exact_regret])
def test_what_needs_one_instance_refuses_a_family(use):
    with pytest.raises(ValueError, match="one instance.*3 rows"):
        use(bl.Greedy(), bl.GaussianBandit(np.eye(3)), 10)


@pytest.mark.parametrize(
    "bandit", [bl.GaussianBandit([1, 0], [1, 2]), bl.EmpiricalBandit([[1, 5], [0, 2]])]
)
def test_exact_formulas_refuse_other_rewards(bandit):
    with pytest.raises(ValueError, match="no exact method"):
        bl.exact_regret(bl.Greedy(), bandit, 10)
