"""What every policy must do."""

import numpy as np
import pytest

import banditlab as bl

from .support import POLICIES, assert_mean, assert_same_mean, bandits_for

pytestmark = pytest.mark.parametrize("name", POLICIES)


def test_pulls_add_up_and_regret_never_falls(name):
    rng = np.random.default_rng(0)
    for _ in range(6):
        arms, horizon = rng.integers(2, 7), rng.integers(30, 90)
        grid = sorted({*rng.integers(1, 12, size=rng.integers(4)), horizon})  # some shorter than K
        for bandit in bandits_for(name, rng.random(arms)):
            policy = POLICIES[name](grid)
            result = bl.simulate(policy, bandit, horizon, runs=3, seed=0, checkpoints=horizon)
            assert (result.pulls.sum(axis=1) == horizon).all() and (result.pulls >= 0).all()
            np.testing.assert_allclose(result.regret, result.pulls @ bandit.gaps)
            rises = np.diff(result.curves, prepend=0)
            assert (rises > -1e-9).all() and (rises < bandit.gaps.max() + 1e-9).all()


def test_identical_arms_get_equal_pulls(name):
    runs = 150 if "function" in name else 3_000
    for means in ([0.5] * 3, [1.0] * 3):  # Bernoulli arms that always pay tie at every step
        for bandit in bandits_for(name, means):
            result = bl.simulate(POLICIES[name]([1, 5, 13]), bandit, 13, runs, seed=1)
            assert_mean(result.pulls, 13 / bandit.arms)


class Rigged(bl.GaussianBandit):
    """Pays what `honest` would, except that from one batch on, the worst arm wins."""

    def __init__(self, honest, batch):
        super().__init__(honest.means)
        self.honest, self.binary, self.fair_batches = honest, honest.binary, batch

    def draw(self, pulls, rng):
        self.fair_batches -= 1
        totals = self.honest.draw(pulls, rng)
        return totals if self.fair_batches >= 0 else pulls * (self.gaps == self.gaps.max()) * 1.0


def test_a_batch_s_rewards_cannot_change_its_pulls(name):
    policy = POLICIES[name]([9, 20, 40])
    for bandit in bandits_for(name, [0.7, 0.5, 0.2]):
        honest = bl.Run(policy, bandit, 40, seed=2).finish().steps
        for batch in range(min(len(honest), 5)):
            rigged = bl.Run(policy, Rigged(bandit, batch), 40, seed=2)
            for step in honest[: batch + 1]:
                assert rigged.step().allocation.tolist() == step.allocation.tolist()


def test_the_units_of_reward_do_not_matter(name):
    policy = POLICIES[name]([9, 30, 80])
    for bandit in bandits_for(name, [0.75, 0.5, 0.25])[:-1] or [None]:
        if bandit is None:
            with pytest.raises(ValueError, match="needs Bernoulli rewards"):
                bl.simulate(policy, bl.GaussianBandit([1, 0]), 80)
            continue
        plain, scaled, shifted = (
            bl.simulate(policy, bl.GaussianBandit(means, sd), 80, runs=5, seed=3).regret
            for means, sd in [(bandit.means, 1), (bandit.means * 100, 100), (bandit.means - 64, 1)]
        )
        np.testing.assert_allclose(scaled, 100 * plain)
        if "from zero" not in name:  # its first estimate is in the rewards' units
            np.testing.assert_allclose(shifted, plain)


def test_the_quick_loops_agree_with_the_batch_loop(name):
    policy, runs = POLICIES[name]([6, 15, 40]), 60 if "function" in name else 2_000
    for bandit in bandits_for(name, [0.8, 0.5, 0.3]):
        state = bl.State.start(runs, bandit.arms, 40, bandit.sd, bandit.binary)
        rng = np.random.default_rng(4)
        while state.remaining.any():
            pulls = policy.allocate(state, rng)
            state = policy.observe(state, pulls, bandit.draw(pulls, rng), rng)
        result = bl.simulate(policy, bandit, 40, runs, seed=5)
        assert_same_mean(result.pulls, state.pulls)
        assert_same_mean(result.totals, state.totals)
        assert result.best_pulls[-1] == pytest.approx(result.pulls[:, 0].mean())
