"""What the prose of lesson 0 says about its figures."""

import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest

import banditlab as bl
from banditlab.widgets.lessons.lesson_00 import price_of_testing
from tests.lessons.framing import caption_at

LESSON = (Path(__file__).parents[2] / "notebooks/00_play.ipynb").read_text()
MEANS = [0.45, 0.65, 0.30]
RIVALS = [bl.Random(), bl.Greedy(), bl.ExploreThenCommit(n=5), bl.UCB1(), bl.Thompson()]


def play(horizon, runs=1_000):
    return bl.compare(RIVALS, bl.BernoulliBandit(MEANS), horizon, runs=runs, seed=0)


@pytest.fixture(scope="module")
def widget():
    return price_of_testing()


def test_five_pulls_find_the_best_arm_68_times_in_100(widget):
    chance = sum(
        math.prod(
            math.comb(5, w) * p**w * (1 - p) ** (5 - w) for w, p in zip(wins, MEANS, strict=True)
        )
        / wins.count(max(wins))
        for wins in itertools.product(range(6), repeat=3)
        if wins[1] == max(wins)
    )
    assert round(chance, 2) == 0.68
    assert "worse arm in 32% of games" in widget.caption


@pytest.mark.parametrize(("horizon", "best"), [(60, 6), (600, 25)])
def test_a_game_ten_times_as_long_needs_a_test_of_25_not_6(widget, horizon, best):
    assert "A longer test" in caption_at(widget, n=best - 1, horizon=horizon)
    assert "No other N" in caption_at(widget, n=best, horizon=horizon)
    assert "A shorter test" in caption_at(widget, n=best + 1, horizon=horizon)


def test_the_short_game():
    results = play(60)
    order = sorted(results, key=lambda name: results[name].mean)
    assert order == ["Thompson", "Explore-then-commit", "UCB1", "Greedy", "Random"]
    greedy = results["Greedy"].regret
    assert np.all((greedy < 1) | (greedy > results["Random"].mean))
    assert max(results[name].regret.std() for name in ("UCB1", "Thompson")) < greedy.std() / 2


def test_the_long_game():
    printed = dict(re.findall(r"([\w-]+) +regret +([\d.]+) ±", LESSON))  # the later table wins
    ratio = float(printed["UCB1"]) / float(printed["Explore-then-commit"])
    assert ratio == pytest.approx(0.2, abs=0.03)
    for name, result in play(6_000, runs=200).items():
        half = np.interp(3_000, np.r_[0, result.checkpoints], np.r_[0, result.curves.mean(axis=0)])
        if name in ("UCB1", "Thompson"):
            assert result.mean < 1.4 * half
        else:
            assert result.mean == pytest.approx(2 * half, rel=0.01)
