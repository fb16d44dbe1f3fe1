"""What the lesson on optimism says, checked on other seeds than the lesson's."""

import re
from itertools import pairwise

import numpy as np
import pytest

import banditlab as bl
from banditlab import theory
from banditlab.widgets.lessons.lesson_05 import pull_by_pull

HEADLINES, T = bl.BernoulliBandit([0.7, 0.5, 0.2]), 50_000
NOISY = bl.GaussianBandit([0.6, 0.5, 0.5])


def simulate(policy, bandit, horizon=T, runs=40, **options):
    return bl.simulate(policy, bandit, horizon, runs, seed=1, progress=False, **options)


@pytest.fixture(scope="module")
def ucb1():
    return simulate(bl.UCB1(), HEADLINES)


def test_ucb1_beats_elimination_which_beats_etc(ucb1):
    elimination = simulate(bl.SuccessiveElimination(), HEADLINES)
    etc, bound = theory.etc_regret(HEADLINES, T, 1_044), theory.ucb1_bound(HEADLINES, T)
    assert ucb1.mean < elimination.mean < bound < etc
    assert round(bound) == 609 and 4 < bound / ucb1.mean < 5.1
    assert np.all(elimination.pulls[:, 1:] <= 16 * np.log(3 * T) / HEADLINES.gaps[1:] ** 2 + 1)


def test_the_lessons_theorem_holds_and_implies_the_librarys_bound():
    assert sum(2 / t**3 for t in range(2, 1_000)) == pytest.approx(0.4, abs=0.01)
    rng = np.random.default_rng(0)
    for arms in (2, 3, 6):
        bandit = bl.BernoulliBandit(rng.random(arms))
        gaps = bandit.gaps[bandit.gaps > 0]
        proved = np.sum(8 * np.log(5_000) / gaps + 2 * gaps)
        assert simulate(bl.UCB1(), bandit, 5_000).mean < proved < theory.ucb1_bound(bandit, 5_000)


def test_too_little_optimism_abandons_the_best_arm():
    right, timid = (simulate(bl.UCB1(sd=sd), NOISY) for sd in (1.0, 0.25))
    assert right.mean == pytest.approx(290, abs=4 * right.se)
    assert timid.regret.max() > 0.9 * 0.1 * T > 4 * right.regret.max()


def test_a_fixed_gap_adds_and_the_worst_gap_multiplies():
    def regret(gap, horizon):
        return simulate(bl.UCB1(), bl.BernoulliBandit([0.5 + gap / 2, 0.5 - gap / 2]), horizon).mean

    fixed = [regret(0.8, horizon) for horizon in (10**3, 10**4, 10**5)]
    worst = [regret(0.1, 10**3), regret(0.05, 10**4), regret(0.02, 10**5)]
    assert np.diff(fixed) == pytest.approx(7, abs=1.5)
    assert all(3 < after / before < 4.2 for before, after in pairwise(worst))


def test_thompson_and_kl_ucb_run_below_the_limit_and_near_its_slope():
    limit = theory.lai_robbins_constant(HEADLINES)
    for policy, low, high in [(bl.Thompson(), 0.6, 1), (bl.KLUCB(), 1, 1.5), (bl.UCB1(), 3, 7)]:
        result = simulate(policy, HEADLINES, 10_000, checkpoints=[100, 10_000])
        early, late = result.curves.mean(axis=0)
        assert low < (late - early) / np.log(100) / limit < high
        assert (late < limit * np.log(10_000)) == (policy.name != "UCB1")


def test_the_tournament():
    rare, crowded = bl.BernoulliBandit([0.06, 0.03, 0.02]), bl.BernoulliBandit([0.7] + [0.5] * 9)
    start = bl.IndexPolicy(lambda mean, n: mean + 2 / np.sqrt(n))
    policies = [bl.Thompson(), bl.SuccessiveElimination(), bl.UCB1(), bl.FollowTheLeader(), start]
    table = np.array(
        [
            [simulate(policy, bandit, 5_000, runs=60).mean for policy in policies]
            + [theory.etc_regret(bandit, 5_000, theory.etc_bound_n(5_000, bandit.arms))]
            for bandit in (HEADLINES, NOISY, rare, crowded)
        ]
    )
    first, second, *_, last = table.prod(axis=0).argsort()
    assert (first, second, last) == (0, 4, 1)
    assert (table[:, 2] < table[:, -1]).tolist() == [True, True, False, False]
    assert table[1:, 1] == pytest.approx([5_000 * 0.2 / 3, 5_000 * 0.07 / 3, 900], rel=0.05)


def test_few_equal_batches_are_dear(ucb1):
    three, ten = (
        simulate(bl.Batched(bl.UCB1(), bl.arithmetic_grid(T, m)), HEADLINES) for m in (3, 10)
    )
    assert three.mean / ucb1.mean == pytest.approx(30, rel=0.1)
    assert theory.etc_regret(HEADLINES, T, 1_044) < ten.mean


def test_ucb1_neglects_the_worst_arm_sooner_in_the_widget():
    widget = pull_by_pull()
    widget.set(t=599)
    elimination, ucb1 = (
        [int(count) for count in re.findall(r"\d+", line.partition(" times")[0])[-3:]]
        for line in widget.caption.splitlines()
    )
    assert sum(elimination) == sum(ucb1) == 599
    assert ucb1[2] < elimination[2] / 2
    assert "Arms still in: 0." in widget.caption
