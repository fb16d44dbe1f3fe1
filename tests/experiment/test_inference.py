import numpy as np
import pytest
from scipy import stats

import banditlab as bl

RUNS = 20_000
SLACK = 3.5 * np.sqrt(0.05 * 0.95 / RUNS)  # of a measured 5% rate


def adaptive(means, sizes, rule, drift=0.0, binary=False, seed=0):
    """Two-armed experiments in which rule(z) is the second arm's share of the next batch."""
    rng = np.random.default_rng(seed)
    pulls, totals = np.zeros((2, RUNS, len(sizes), 2))
    seen, paid = np.zeros((2, RUNS, 2))
    share = np.full(RUNS, 0.5)
    for m, size in enumerate(sizes):
        second = np.round(size * share)
        n = pulls[:, m] = np.column_stack([size - second, second])
        mean = np.add(means, drift * m)
        noise = np.sqrt(n) * rng.standard_normal(n.shape)
        totals[:, m] = rng.binomial(n.astype(int), mean) if binary else n * mean + noise
        seen, paid = seen + n, paid + totals[:, m]
        gap = np.diff(paid / seen)[:, 0]
        sd = np.sqrt(means[0] * (1 - means[0])) if binary else 1.0
        share = rule(gap / sd / np.sqrt((1 / seen).sum(axis=1)))
    return pulls, totals


def clipped_thompson(z):
    return np.clip(stats.norm.cdf(z), 0.1, 0.9)


def eliminate(z):
    return np.where(abs(z) > 2, z > 0, 0.5)


def missed(result, truth):
    return np.mean((result.low > truth) | (result.high < truth))


def test_one_batch_is_the_ordinary_z_test():
    result = bl.batched_least_squares([[50, 50]], [[10, 30]], sd=1.0)
    assert (result.estimate, result.se, result.z) == pytest.approx((0.4, 0.2, 2.0))
    assert result.p_value == pytest.approx(0.0455003, rel=1e-5)
    assert (result.low, result.high) == pytest.approx((0.4 - 0.391993, 0.4 + 0.391993), abs=1e-6)


def test_two_batches_by_hand():
    # sqrt(8 * 8 / 16) = 2 and sqrt(10 * 90 / 100) = 3; the differences are 1 and 0.5.
    pulls, totals = [[8, 8], [10, 90]], [[0, 8], [10, 135]]
    result = bl.batched_least_squares(pulls, totals, sd=2.0, null=0.25)
    assert result.z == pytest.approx((2 * 0.75 + 3 * 0.25) / 2 / np.sqrt(2))
    assert result.estimate == pytest.approx((2 * 1 + 3 * 0.5) / 5)
    weighted = bl.batched_least_squares(pulls, totals, sd=2.0, weights=[3, 4])
    assert weighted.z == pytest.approx((3 * 1.0 + 4 * 0.75) / 5)


def test_student_t_matches_scipy():
    a, b = np.array([1.0, 2, 4, 7]), np.array([5.0, 6, 9, 11, 12])
    sd = np.sqrt((3 * a.var(ddof=1) + 4 * b.var(ddof=1)) / 7)
    result = bl.batched_least_squares([[4, 5]], [[a.sum(), b.sum()]], sd=sd, df=7)
    expected = stats.ttest_ind(b, a)
    assert result.p_value == pytest.approx(expected.pvalue)
    assert (result.low, result.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_error_rate_is_five_percent_where_pooling_errs_more():
    pulls, totals = adaptive([0, 0], [25] * 25, clipped_thompson)
    n = pulls.sum(axis=1)
    pooled = np.diff(totals.sum(axis=1) / n)[:, 0] / np.sqrt((1 / n).sum(axis=1))
    assert np.mean(abs(pooled) > 1.96) > 0.05 + SLACK
    result = bl.batched_least_squares(pulls, totals, sd=1.0)
    assert np.mean(result.p_value < 0.05) == pytest.approx(0.05, abs=SLACK)


@pytest.mark.parametrize("gap", [0.0, 0.1, 0.5])
@pytest.mark.parametrize("drift", [0.0, 0.3])
def test_coverage(gap, drift):
    pulls, totals = adaptive([0, gap], [25, 100, 400], clipped_thompson, drift)
    for weights in None, [5, 10, 20]:
        result = bl.batched_least_squares(pulls, totals, sd=1.0, weights=weights)
        assert missed(result, gap) == pytest.approx(0.05, abs=SLACK)


@pytest.mark.parametrize("rates", [(0.01, 0.01), (0.01, 0.02), (0.4, 0.4), (0.1, 0.5)])
def test_coverage_of_clicks_with_estimated_noise(rates):
    pulls, totals = adaptive(rates, [4000] * 4, clipped_thompson, binary=True)
    result = bl.batched_least_squares(pulls, totals, binary=True)
    assert missed(result, rates[1] - rates[0]) < 0.05 + SLACK
    if rates[0] == rates[1]:
        assert missed(result, 0) > 0.035


@pytest.mark.parametrize("gap", [0.0, 0.2])
def test_dropping_an_arm_needs_the_allowance_for_looks(gap):
    pulls, totals = adaptive([0, gap], [100] * 5, eliminate)
    assert missed(bl.batched_least_squares(pulls, totals, 1.0, looks=5), gap) < 0.05
    if gap == 0:
        assert missed(bl.batched_least_squares(pulls, totals, 1.0, looks=1), gap) > 0.05 + SLACK


def test_a_batch_without_both_arms_is_left_out_and_allowed_for():
    result = bl.batched_least_squares([[50, 50], [0, 900]], [[10, 30], [0, 123]], sd=1.0)
    assert (result.z, result.batches, result.looks) == (pytest.approx(2.0), 1, 2)
    inside = stats.multivariate_normal([0, 0], [[1, 1], [1, 2]]).cdf([2, 2], lower_limit=[-2, -2])
    assert result.p_value == pytest.approx(1 - inside, rel=1e-3)


@pytest.mark.parametrize(
    ("looks", "constant"),
    [(2, 1.977), (3, 2.004), (5, 2.040), (8, 2.072), (10, 2.087), (20, 2.126)],
)
def test_the_boundary_has_obrien_and_flemings_constants(looks, constant):
    pulls, totals = np.full((looks, 2), 50), np.zeros((looks, 2))
    last = bl.batched_least_squares(pulls, totals, 1.0, looks=looks)
    first = bl.batched_least_squares(pulls[:1], totals[:1], 1.0, looks=looks)
    assert last.high / last.se == pytest.approx(constant, abs=0.001)
    assert first.high / first.se == pytest.approx(constant * np.sqrt(looks), abs=0.005)
    at_the_edge = bl.batched_least_squares(pulls, totals, 1.0, looks=looks, null=last.high)
    assert at_the_edge.p_value == pytest.approx(0.05)


@pytest.mark.parametrize("weights", [[1, 1, 1, 1], [0.01, 1, 30, 2], [5, 1, 0.1, 0.1]])
def test_the_boundary_spends_all_of_the_error_chance_for_any_weights(weights):
    totals = np.random.default_rng(0).normal(size=(RUNS, 4, 2))
    p_values = [
        bl.batched_least_squares(
            np.ones((RUNS, m, 2)), totals[:, :m], 1.0, weights=weights, looks=4
        ).p_value
        for m in range(1, 5)
    ]
    assert np.mean(np.min(p_values, axis=0) < 0.05) == pytest.approx(0.05, abs=SLACK)


def test_a_run_with_every_batch_is_one_look_among_runs_that_are_not():
    pulls = [[[50, 50], [50, 50]], [[50, 50], [0, 100]]]
    result = bl.batched_least_squares(pulls, np.zeros((2, 2, 2)), sd=1.0)
    assert result.looks.tolist() == [1, 2]
    assert result.high / result.se == pytest.approx([1.960, 1.977 * np.sqrt(2)], abs=0.002)


def test_no_shared_batch_gives_no_conclusion():
    result = bl.batched_least_squares([[5, 0], [0, 5]], [[1, 0], [0, 4]], sd=1.0)
    assert (result.low, result.high, result.p_value) == (-np.inf, np.inf, 1.0)


def test_no_clicks_is_not_certainty():
    result = bl.batched_least_squares([[100, 100]], [[0, 0]], binary=True)
    assert result.low < -0.02 and result.high > 0.02


def test_swapping_scaling_and_shifting():
    rng = np.random.default_rng(1)
    pulls = rng.integers(1, 50, (30, 4, 3))
    totals = rng.normal(size=pulls.shape)
    sd = np.array([1.0, 2.0, 3.0])
    one = bl.batched_least_squares(pulls, totals, sd, arm=2, against=1)
    moved = 100 * totals + pulls * rng.normal(size=(30, 4, 1))
    two = bl.batched_least_squares(pulls, moved, 100 * sd, arm=1, against=2)
    np.testing.assert_allclose(two.low, -100 * one.high)
    np.testing.assert_allclose(two.p_value, one.p_value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sd": None}, "give the noise scale"),
        ({"sd": -1}, "sd must be positive, not -1"),
        ({"sd": [1, 2, 3]}, "one for each arm"),
        ({"pulls": [5, 5], "totals": [1, 2]}, r"shape \(batches, arms\)"),
        ({"pulls": [[5, -5]]}, r"pulls must be whole.*-5 at \[0, 1\]"),
        ({"pulls": [[5, 0]]}, "0 where there are no pulls"),
        ({"totals": [[1, np.nan]]}, "totals must be finite, not nan"),
        ({"totals": [[1, 12.5]], "binary": True}, "12.5"),
        ({"arm": 2}, "arm"),
        ({"arm": 0}, "must differ"),
        ({"level": 95}, "level"),
        ({"looks": 0}, "looks"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        bl.batched_least_squares(**{"pulls": [[5, 5]], "totals": [[1, 2]], "sd": 1, **change})
