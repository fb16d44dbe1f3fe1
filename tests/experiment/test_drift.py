"""A shift that is common to the arms within a batch changes nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import banditlab as bl
from banditlab.experiment.evidence import Evidence

from .helpers import ARMS, totals

GRID = [300, 900, 2_000, 4_000]


def test_the_estimates_are_a_regressions():
    rng = np.random.default_rng(0)
    for _ in range(20):
        pulls = rng.integers(0, 6, (5, 4))
        pulls[0] += 1
        batch, arm = np.divmod(np.repeat(np.arange(20), pulls.ravel()), 4)
        outcome = rng.normal(arm + 3 * batch)
        design = np.hstack([np.eye(4)[arm], np.eye(5)[batch]])
        # An arm's mean is its fitted value, averaged over every subject's batch.
        weights = np.hstack([np.eye(4), np.tile(design[:, 4:].mean(axis=0), (4, 1))])
        weights = weights @ np.linalg.pinv(design)
        sums = np.bincount(4 * batch + arm, outcome, 20).reshape(5, 4)
        evidence, variances = Evidence.of(pulls[None], sums[None]), rng.uniform(1, 3, 4)
        assert evidence.means[0] == pytest.approx(weights @ outcome)
        expected = weights * variances[arm] @ weights.T
        assert evidence.covariance(pulls, variances) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    "policy",
    [
        bl.BaSE(GRID),
        bl.optimal_design(3, grid=GRID, max_gap_in_sd=0.3),
        bl.Batched(bl.Thompson(), GRID),
        bl.Batched(bl.EpsilonGreedy(0.3), GRID),
        bl.ExplorationSampling(GRID),
    ],
    ids=lambda policy: policy.name,
)
@pytest.mark.parametrize("seed", range(3))
def test_a_shift_of_each_batch_moves_no_decision_difference_or_interval(policy, seed):
    rng = np.random.default_rng(seed)
    steady, shifted = (bl.Experiment(policy, ARMS, seed=seed) for _ in range(2))
    for shift in rng.normal(0, 20, len(GRID)):
        assert steady.allocation().equals(shifted.allocation())
        data = steady.assignments()
        data["outcome"] = rng.normal(data.arm.map(dict(zip(ARMS, [0, 0.1, 0.05], strict=True))))
        steady.record(data)
        shifted.record(data.assign(outcome=data.outcome + shift))
        one, two = steady.summary(), shifted.summary()
        fixed = ["p_best", "risk", "difference", "difference_low", "difference_high", "note"]
        pd.testing.assert_frame_equal(one.table[fixed], two.table[fixed], atol=1e-7)
        assert one.leader == two.leader


def test_the_best_arm_is_first_when_the_base_rate_falls():
    design = bl.optimal_design(4, 80_000, 3, max_gap=0.01, rate=0.03)
    test = bl.Experiment(design, list("ABCD"), binary=True, seed=0)
    for batch, base in enumerate([0.036, 0.030, 0.024], 1):
        n = test.allocation().to_numpy()
        test.record(
            totals(np.round(n * (base + np.array([0, 0, 0, 0.003]))), n, list("ABCD")), batch
        )
    table = test.summary().table
    assert table.average.idxmin() == "D"  # the trap
    assert test.summary().leader == table.estimate.idxmax() == table.p_best.idxmax() == "D"
    assert table.difference["D"] == pytest.approx(0.003, abs=0.0003)


def test_a_policy_that_plays_one_arm_a_batch_is_said_to_pool_unless_it_has_a_floor():
    for floor in None, 0.1:
        test = bl.Experiment(bl.Batched(bl.UCB1(), GRID), ARMS, binary=True, floor=floor, seed=0)
        test.record(totals([10, 30, 20], 100), 1)
        n = test.allocation().to_numpy()
        test.record(totals(n // 100, n), 2)  # the base rate collapses
        summary = test.summary()
        assert summary.leader == "short"
        assert any("drift can mislead" in text for text in summary.warnings) == (floor is None)


def test_thompson_grows_no_surer_from_a_batch_with_one_arm():
    test = bl.Experiment(bl.Batched(bl.Thompson(), [200, 10_000, 10**6]), ["A", "B"], sd=1, seed=0)
    test.record(totals([0, 20], 100, ["A", "B"]), 1)
    test.record(totals([0, 5_000], [0, 9_800], ["A", "B"]), 2)
    assert test.shares()["B"] == pytest.approx(stats.norm.cdf(0.2 / np.sqrt(0.02)), abs=0.002)
