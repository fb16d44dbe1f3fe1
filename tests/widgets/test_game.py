"""What Python deals for the games. tests/browser/test_views.py plays them."""

import numpy as np
import pytest
from scipy.special import ndtr

import banditlab as bl
from banditlab.widgets.deals import deal, rivals
from banditlab.widgets.game import play, play_in_batches
from banditlab.widgets.lessons.lesson_09 import which_world


@pytest.fixture(scope="module")
def deals():
    return deal(60, batches=3, seed=0)


def test_the_still_gives_nothing_away():
    one, other = (play_in_batches(seed=seed) for seed in (0, 1))
    assert one.spec["deals"] != other.spec["deals"]
    assert one.still() == other.still()


def test_rewards_follow_the_means_and_the_best_arm_is_anywhere(deals):
    means = np.array([game["means"] for game in deals])
    paid = np.array([[rewards.count("1") for rewards in game["rewards"]] for game in deals])
    z = (paid - 60 * means) / np.sqrt(60 * means * (1 - means))
    assert abs(z.mean()) < 0.2
    assert z.std() == pytest.approx(1, abs=0.15)
    assert np.bincount(means.argmax(axis=1)).min() >= 20
    assert len({tuple(game["rewards"]) for game in deals}) == len(deals)


def test_the_rivals_are_scored_on_the_players_own_bandit(deals):
    for game in deals:
        gaps = max(game["means"]) - np.array(game["means"])
        scores = dict(zip(rivals(60, 3), game["rivals"], strict=True))
        assert game["gaps"] == pytest.approx(gaps)
        assert scores["Random"] == pytest.approx(60 * gaps.mean(), abs=0.2)


@pytest.mark.parametrize("batches", [1, 2, 3])
def test_no_rival_has_more_batches_than_the_player(batches):
    bandit = bl.BernoulliBandit([0.7, 0.5, 0.35])
    for policy in rivals(60, batches).values():
        assert bl.simulate(policy, bandit, 60, runs=5, seed=0).batches.max() <= batches


def test_no_rule_for_stopping_beats_the_best_possible_guesser():
    spec = which_world(seed=0, deals=4_000).spec
    stops, games = np.array(spec["stops"]), spec["deals"]
    means = np.array([game["means"] for game in games])[:, np.isin(spec["pulls"], stops)] / 1000
    best = np.array([game["best"] for game in games])
    right = (means > 0.1) == np.array([[game["world"] == "Q"] for game in games])
    assert best.mean(axis=0) == pytest.approx(ndtr(0.1 * np.sqrt(stops)), abs=0.01)
    assert right.mean(axis=0) == pytest.approx(best.mean(axis=0), abs=0.025)

    clear = np.c_[best[:, :-1] > 0.7, np.ones(len(games), bool)]  # stop once the answer is clear
    stopped = np.arange(len(games)), clear.argmax(axis=1)
    assert right[stopped].mean() == pytest.approx(best[stopped].mean(), abs=0.02)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="batches must be at most 60, got 61"):
        play_in_batches(batches=61)
    with pytest.raises(ValueError, match="horizon must be at most 300, got 1000"):
        play(horizon=1000)
