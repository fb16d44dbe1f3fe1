"""A learner's formula or function: where it works, and what its mistakes are told."""

import math
import random

import numpy as np
import pytest
from scipy import stats

import banditlab as bl

from .support import GAUSSIAN, assert_mean, optimist, plain_optimist, scatter

SURE = bl.BernoulliBandit([1, 0])


def test_a_formula_repeats_the_built_in_run_for_run():
    own, built_in = bl.compare([optimist, bl.UCB1()], GAUSSIAN, 500, runs=50, seed=0).values()
    np.testing.assert_array_equal(own.pulls, built_in.pulls)


def test_math_branches_and_random_draws_work_on_a_grid():
    def noisy(mean, n, rng):
        return mean + (rng.normal() / math.sqrt(n) if n > 0 else 0.0)

    pulls = bl.simulate(bl.Batched(noisy, [2, 102]), SURE, runs=200, seed=0).pulls
    assert_mean(pulls[:, 1], 1 + 100 * stats.norm.cdf(-1 / math.sqrt(2)))
    assert pulls[:, 1].std() < 6  # a fresh draw for every pull, not one for the batch


def test_a_function_has_a_memory_for_each_run_and_cannot_change_the_record():
    def stubborn(memory, pulls, totals, rng):
        pulls[:] = totals[:] = 99
        return memory.setdefault("arm", rng.integers(2))

    for policy in stubborn, bl.Batched(stubborn, range(1, 11)):
        result = bl.simulate(policy, SURE, 10, runs=40, seed=0)
        assert set(result.regret) == {0, 10} and result.totals.max() == 10


def test_a_function_may_choose_its_own_batches():
    def doubling(t, size):
        return [min(max(t, 1), size), 0]

    assert [step.end for step in bl.Run(doubling, SURE, 10).finish().steps] == [1, 2, 4, 8, 10]


def test_own_policies_sweep_on_workers():
    def setup(horizon):
        return [optimist, plain_optimist, bl.BatchPolicy(scatter, [horizon])], GAUSSIAN, horizon

    one, two = (bl.sweep(setup, horizon=[5, 20], runs=8, seed=0, workers=w) for w in (1, 2))
    assert one.equals(two) and len(one) == 6


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda: 3, "returned 3 at t=0.*from 0 to 2"),
        (lambda: -1, "returned -1"),
        (lambda: 0.5, "returned 0.5"),
        (lambda: np.nan, "returned nan"),
        (lambda: None, "return missing"),
        (lambda pulls: pulls, r"np.argmax\(scores\)\n.*\n.*def index\(mean, n, t\)"),
        (lambda mean, n: np.sqrt(2 - n), "index NaN, at mean=.*n=3"),
        (lambda mean: None, "missing return"),
        (lambda mean: [mean], "must be one number"),
        (lambda mean: np.inf, "infinite index, however often"),
        (lambda mean, n: mean + 1 / (n - n), "infinite index, however often"),
        (lambda mean: float("inf"), "infinite index, however often"),
        (bl.Batched(lambda mean: np.inf, [5, 10]), "infinite index, however often"),
        (lambda mean: mean + np.random.normal(), "use `rng`"),  # noqa: NPY002
        (lambda: random.randrange(3), "use `rng`"),
        (bl.Batched(lambda: np.random.randint(3), [5, 10]), "use `rng`"),  # noqa: NPY002
        (lambda size: np.random.multinomial(size, [0.5, 0.5, 0]), "use `rng`"),  # noqa: NPY002
        (bl.Batched(lambda mean, n: np.sqrt(2 - n), [9, 10]), "index NaN, at mean=.*n=3"),
        (bl.BatchPolicy(lambda size: [size // 3] * 3, [10]), "add up to 9 and .* size=10"),
        (bl.BatchPolicy(lambda size: [size / 3] * 3, [10]), "whole numbers"),
        (bl.BatchPolicy(lambda: [np.nan, 5, 5], [10]), "NaN"),
        (bl.BatchPolicy(lambda: [12, -2, 0], [10]), "0 or more"),
        (bl.BatchPolicy(lambda: [5, 5], [10]), "list of 3 numbers"),
        (lambda size: [0, 0, 0], "from 1 to the 10 pulls left"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_mistakes_are_named(policy, message):
    with pytest.raises(ValueError, match=message):
        bl.simulate(policy, GAUSSIAN, 10, runs=2, seed=0)


def test_python_s_own_errors_come_through():
    table = np.zeros(2)
    with pytest.raises(IndexError):
        bl.simulate(lambda mean, n: mean + table[int(n)], GAUSSIAN, 10)
    with pytest.raises(NameError, match="sqrt"):
        bl.simulate(lambda mean, n: mean + sqrt(n), GAUSSIAN, 10)  # noqa: F821
    with pytest.raises(TypeError, match="argument 'counts'.*from: pulls, totals"):
        bl.simulate(lambda counts: 0, GAUSSIAN, 10)


def test_a_subclass_s_own_split_is_used_and_checked():
    class Fixed(bl.UCB1):
        def split(self, state, size, rng):
            return size[:, None] * self.pattern

    Fixed.pattern = np.array([0, 1])
    assert bl.simulate(Fixed(), SURE, 10, runs=2).mean == 10
    Fixed.pattern = np.array([2, -1])
    with pytest.raises(ValueError, match=r"Fixed allocated \[2, -1\] in batch 1"):
        bl.simulate(Fixed(), SURE, 10, runs=2)


def test_a_subclass_plays_its_own_rule_in_simulate_as_in_run():
    class Stubborn(bl.UCB1):
        def follow(self, state, size, rng):
            return size[:, None] * np.array([0, 1])

    patched = bl.UCB1()
    patched.follow = Stubborn().follow
    for policy in Stubborn(), patched:
        assert bl.simulate(policy, SURE, 200, runs=2).pulls.tolist() == [[1, 199]] * 2
        assert bl.Run(policy, SURE, 200).finish().steps[-1].pulls.tolist() == [1, 199]


def test_a_subclass_has_no_exact_formula():
    class Hasty(bl.BaSE):
        def commits(self, state):
            return state.batch >= 1

    with pytest.raises(ValueError, match="no exact method"):
        bl.exact_regret(Hasty([200, 4_000, 10_000]), bl.GaussianBandit([0.6, 0.5]))


@pytest.mark.parametrize("grid", [None, bl.Grid([10])])
def test_a_subclass_without_a_rule_is_refused(grid):
    foreign = type("Mine", (bl.Policy,), {"grid": grid, "select_arm": lambda self: 0})
    for use in bl.simulate, bl.Run:
        with pytest.raises(TypeError, match=r"Nothing calls its method select_arm. Write split\("):
            use(foreign(), SURE, 10)


def test_a_subclass_may_bring_its_own_formula():
    class Mine(bl.IndexPolicy):
        def __init__(self):
            super().__init__(lambda mean, n, c: mean + c / n, c=2.5)

    assert bl.simulate(Mine(), SURE, 100, runs=3).pulls.tolist() == [[97, 3]] * 3


def test_a_wrong_allocation_is_found_in_any_run():
    class Faulty(bl.Policy):
        grid = bl.Grid([4])

        def split(self, state, size, rng):
            pulls = np.tile([2.0, 2.0], (len(size), 1))
            pulls[17] = self.row
            return pulls

    for Faulty.row in [5, -1], [1.5, 2.5], [2, 1], [3, 2], [np.nan, 2]:
        with pytest.raises(ValueError, match="Faulty allocated"):
            bl.simulate(Faulty(), SURE, runs=50)


def test_a_batch_is_not_staked_on_one_draw_from_a_hidden_generator():
    hidden = np.random.default_rng(0)
    policy = bl.Batched(lambda mean, n: mean + hidden.normal() / n**0.5, [30, 100])
    with pytest.raises(ValueError, match="add an argument `rng`"):
        bl.simulate(policy, bl.GaussianBandit([0, 0]), runs=2)
