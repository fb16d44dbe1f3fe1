import numpy as np
import pytest

import banditlab as bl
from banditlab.checks import Sheet, capstone
from banditlab.checks.answer import Live
from tests.checks.answers import Answers


class PerSurvivor(bl.Elimination):
    """Three batches of so many pulls for each surviving arm, and then the leader."""

    def __init__(self, pulls, cutoffs):
        self.pulls, self.cutoffs = pulls, (*cutoffs, 0)

    def batch_size(self, state):
        if state.batch == 3:
            return state.remaining
        return state.active.sum(axis=1) * self.pulls[state.batch]

    def threshold(self, state):
        return self.cutoffs[state.batch - 1] / np.sqrt(state.tau)


CAPSTONE_ANSWERS = Answers(
    right=[PerSurvivor([80, 400, 1_000], [3, 1.5])],
    wrong=[
        ("survive into long batches", PerSurvivor([70, 1_500, 1_200], [4, 1.5])),
        ("survive into long batches", capstone.PAPER),
        ("knocks out the best arm", PerSurvivor([20, 400, 1_200], [0.5, 1.5])),
        ("Clearly bad arms", lambda size: [size, 0, 0, 0]),
        ("Distant arms", PerSurvivor([250, 400, 1_200], [1.5, 1.5])),
        ("Small gaps", PerSurvivor([70, 100, 200], [3, 1.5])),
        ("more batches than are allowed", bl.BaSE(bl.minimax_grid(20_000, 5))),
        ("library's own version", capstone.OPTIMAL),
    ],
)


def points(policy):
    sheet = Sheet("set_99_capstone")
    capstone.add_capstone(sheet, "99.1")
    return sheet.exercises["99.1"].run(policy)[0].points


def test_points_rise_from_none_at_the_papers_policy():
    assert points(bl.BaSE(bl.minimax_grid(20_000, 4))) == 0
    assert 2 < points(bl.BaSE(bl.geometric_grid(20_000, 4))) < 5
    assert points(CAPSTONE_ANSWERS.right[0]) == 6


def test_a_function_may_keep_its_survivors_in_a_global():
    active = np.ones(4, dtype=bool)

    def policy(pulls, means, batch, size):
        if batch == 0:
            active[:] = True
            return [70] * 4
        scores = np.where(active, means, -np.inf)
        if batch == 3:
            return size * (np.arange(4) == scores.argmax())
        cutoff, new_pulls = {1: (3.0, 400), 2: (1.5, 1_200)}[batch]
        active[:] = scores > scores.max() - cutoff / pulls.max() ** 0.5
        return new_pulls * active

    assert points(policy) == 6


def test_the_written_out_design_is_as_good_as_the_optimisers():
    fresh = capstone.worst(bl.optimal_design(4, 20_000, 4))
    assert capstone.worst(capstone.OPTIMAL) == pytest.approx(fresh, rel=0.04)


def test_the_panel_agrees_with_the_simulator():
    regrets = capstone.bills(Live("policy", [], capstone.PAPER)).sum(axis=1)
    for gaps, regret in zip(capstone.GAPS, regrets, strict=True):
        result = bl.simulate(capstone.PAPER, bl.GaussianBandit(-gaps), runs=5_000, seed=0)
        assert regret == pytest.approx(result.mean, rel=0.1)


def test_the_bills_of_explore_then_commit():
    bills = capstone.bills(Live("policy", [], bl.BaSE([400, 20_000])))
    for gaps, bill in zip(capstone.GAPS, bills, strict=True):
        chosen = bl.theory.choice_probabilities(bl.GaussianBandit(-gaps), 100)
        exploring = 100 * gaps * (1 - chosen)
        se = np.sqrt((chosen @ gaps**2 - (chosen @ gaps) ** 2) / capstone.RUNS)
        assert bill[0] / 19_700 == pytest.approx(chosen @ gaps, abs=2 * se)
        assert bill[1] == pytest.approx(exploring[gaps >= 0.5].sum(), abs=1)
        assert bill[2] == pytest.approx(exploring[gaps < 0.5].sum(), abs=1)


def test_pooling_runs_or_favouring_a_position_learns_nothing():
    means = capstone.Panel(np.random.default_rng(0)).means
    assert np.bincount(means.argmax(axis=1)) / len(means) == pytest.approx([0.25] * 4, abs=0.03)
    assert means.max(axis=1).std() > 0.2
