"""What the prose of lesson 1 says about its figures."""

from statistics import NormalDist

import numpy as np
import pytest

import banditlab as bl
from banditlab.widgets.lessons.lesson_01 import growth, luck_and_choices
from tests.lessons.framing import caption_at, clipped

BANDIT = bl.GaussianBandit([0.6, 0.5, 0.5])


def test_the_worse_headline_wins_24_contests_in_100():
    totals = BANDIT.draw(np.full((100_000, 3), 100), np.random.default_rng(0))
    assert round(NormalDist(10, 200**0.5).cdf(0), 2) == 0.24
    assert np.mean(totals[:, 1] > totals[:, 0]) == pytest.approx(0.24, abs=0.005)


def test_the_third_editor():
    result = bl.simulate(bl.ExploreThenCommit(100), BANDIT, 1_000, runs=100_000, seed=0)
    assert set(result.regret.round(6)) == {20, 90}
    assert np.mean(result.regret > 50) == pytest.approx(0.37, abs=0.007)
    assert result.realised_regret.mean() == pytest.approx(result.mean, abs=0.4)
    assert result.pulls[:, 1:].sum(axis=1).mean() == pytest.approx(456, abs=3)


def test_only_ucb1_keeps_lowering_its_regret_per_round():
    policies, times = [bl.Random(), bl.ExploreThenCommit(100), bl.UCB1()], [25_000, 50_000]
    results = bl.compare(policies, BANDIT, 50_000, runs=100, seed=0, checkpoints=times)
    random, etc, ucb = (result.curves.mean(axis=0) / times for result in results.values())
    assert random == pytest.approx(0.2 / 3, rel=0.01)
    assert etc[1] == pytest.approx(etc[0], rel=0.02)
    assert 0.5 * ucb[0] < ucb[1] < 0.7 * ucb[0]
    assert ucb[1] < etc[1] < random[1]


def test_a_player_who_is_never_wrong_often_ends_30_from_zero():
    widget, ends = luck_and_choices(), []
    for run in range(1, 21):
        caption = caption_at(widget, wrong=0, run=run)
        assert caption.startswith("Pseudo-regret 0.0,")
        ends.append(float(caption.split()[-1].rstrip(".")))
    assert np.mean(np.abs(ends) >= 30) >= 0.25
    assert clipped(widget, sd=[1.5], run=range(1, 21)) == []


def test_the_sublinear_policy_draws_level_at_nine_million():
    widget = growth()
    assert "T = 9,000,000" in widget.caption
    assert clipped(widget) == []
