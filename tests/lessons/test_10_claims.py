"""Lesson 10's statements that its own cells do not assert."""

import json
import re
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

import banditlab as bl
from banditlab import theory
from banditlab.widgets.lessons.lesson_10 import stretches, survival
from tests.lessons.framing import caption_at

LESSON = Path(__file__).parents[2] / "notebooks/10_adaptive_lower_bound.ipynb"
T = 50_000


@pytest.fixture(scope="module")
def lesson():
    """The names from the cells that define the lesson's policies."""
    names = {"bl": bl, "np": np, "K": 3}
    for cell in json.loads(LESSON.read_bytes())["cells"]:
        if (source := "".join(cell["source"])).startswith("class "):
            exec(source, names)
    return names


def test_the_adaptive_policy_has_a_lower_peak_than_any_fixed_look(lesson):
    bandits = lesson["bandits"]
    adaptive = [bl.simulate(lesson["Hunch"](), b, T, runs=5_000, seed=1).mean for b in bandits]
    # With t_2 fixed, the policy is explore-then-commit with t_2 / 3 pulls an arm.
    n = np.r_[333, 3_333, np.geomspace(100, 10_000, 100).round()]
    fixed = np.array([theory.etc_regret(bandit, T, n) for bandit in bandits])
    early, late = fixed[:, 0], fixed[:, 1]
    assert 850 < max(adaptive) < 950 < fixed.max(axis=0).min()
    assert early.max() < 1.1 * fixed.max(axis=0).min()
    assert [early[:15].max(), early[-1]] == pytest.approx([1_100, 1_100], rel=0.06)
    assert adaptive[0] == pytest.approx(late[0], rel=0.1)
    assert adaptive[-1] < early[-1] < late[-1]


def test_the_library_grids_respond_to_an_easy_problem():
    close, far = bl.GaussianBandit([0.6, 0.5, 0.5]), bl.GaussianBandit([3, 0, 0])
    for seed in range(5):
        runs = [bl.Run(bl.GeometricElimination(3), b, T, seed=seed).finish() for b in (close, far)]
        assert runs[1].steps[1].end < runs[0].steps[1].end
    hard, easy = (
        bl.simulate(bl.DoublingThompson(), bandit, T, runs=50, seed=0).batches.mean()
        for bandit in (close, far)
    )
    assert 0.4 < easy / hard < 0.6


@pytest.mark.parametrize(("power", "kind"), [(0, "minimax"), (1, "problem-dependent")])
@pytest.mark.parametrize("arms", [2, 3, 50])
@pytest.mark.parametrize(("horizon", "batches"), [(7, 1), (10, 6), (T, 3), (10**12, 8)])
def test_the_constants_of_the_proof(horizon, batches, arms, power, kind):
    """Steps 3 to 5, however the early pulls and the errors are shared among the arms."""
    proof, rng = theory.AdaptiveConstruction(horizon, batches, arms, kind), np.random.default_rng(0)
    flat, promised = bl.GaussianBandit(np.zeros(arms)), (arms - 1) / (4 * batches)
    for j, gap in enumerate(proof.gaps, start=1):
        early, pulled = rng.dirichlet(np.ones(arms), (2, 20))
        pulls = (proof.times[j - 1] - 1) * early
        kl = np.transpose(
            [theory.history_kl(flat, proof.instance(j, k), pulls) for k in range(arms)]
        )
        assert gap <= np.sqrt(arms) and np.all(kl.sum(axis=1) <= promised)
        assert np.all(theory.square_root_bound((1 - pulled) / batches, kl).sum(axis=1) >= promised)
        score = gap ** (1 + power) * proof.landmarks[j] * promised / arms
        bound = theory.adaptive_lower_bound(horizon, batches, arms, kind)
        assert bound * (1 - 1e-9) <= score <= 4 * bound


def test_what_each_tool_lets_a_small_chance_survive():
    widget, limits = survival(), {}
    for batches in [4, 8, 16, 32, 64, 128]:
        caption = caption_at(widget, batches=batches)
        limits[batches] = np.array(re.findall(r"0\.\d+", caption), dtype=float)
        assert (limits[batches][0] > limits[batches][1]) == (batches <= 4)
    pinsker, lemma, truth = limits[16]
    assert 1 / 16 - theory.pinsker_bound(pinsker) == pytest.approx(1 / 64, rel=0.02)
    assert theory.square_root_bound(1 / 16, lemma) == pytest.approx(1 / 64, rel=0.05)
    assert norm.sf(norm.isf(1 / 16), loc=-np.sqrt(2 * truth)) == pytest.approx(1 / 64, rel=0.05)
    assert limits[32] / limits[64] == pytest.approx([4, 2, 1.2], rel=0.06)


def test_the_reader_can_colour_two_stretches_but_never_none():
    widget = stretches()
    assert re.findall("A(.) holds", caption_at(widget, first=1_000, second=5_000)) == ["₁", "₃"]
    for grid in "minimax", "geometric":
        for first, second in combinations_with_replacement([1, 30, 484, 485, 10_658, T], 2):
            assert "holds" in caption_at(widget, first=first, second=second, grid=grid)


@pytest.mark.parametrize("horizon", [4, 9, 1_000, T, 10**12])
def test_the_log_log_corollary(horizon):
    batches, arms = int(np.ceil(np.log2(1 + np.log2(horizon) / 2))), int(np.sqrt(horizon))
    stated = 2 * batches * np.sqrt(96 * np.log(float(horizon) * arms) * arms * horizon) + 1
    assert batches == theory.batches_needed(horizon, 2)
    assert theory.base_minimax_bound(horizon, batches, arms) <= stated * (1 + 1e-12)


def test_the_batch_counts():
    assert theory.batches_needed([1_000, 10**12], 2).tolist() == [3, 5]
    assert theory.batches_sufficient(10**12, 2, "problem-dependent") == 40
