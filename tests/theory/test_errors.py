import pytest

import banditlab as bl
from banditlab import theory

TWO = bl.GaussianBandit([1, 0])
PROOF = theory.AdaptiveConstruction(100, 3, 3)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (theory.hoeffding_radius, (10, 1), "delta must be strictly between 0 and 1, got 1"),
        (theory.subgaussian_radius, (10, [0.1, 0.0]), "delta .* got 0.0"),
        (theory.subgaussian_radius, (10, 0.1, 2, -1), "sd .* got -1"),
        (theory.hoeffding_tail, (float("nan"), 0.1), "n must .* got nan"),
        (theory.etc_regret, (TWO, 100, [5, 51]), "n=51 .* 2 arms .* horizon=100"),
        (theory.etc_regret, (TWO, 100, 2.5), "n must be a whole number.* got 2.5"),
        (theory.etc_best_n, (TWO, 1), "horizon=1"),
        (theory.etc_bound, (40, 100, 3), "n=40 .* horizon=100"),
        (theory.etc_bound_n, (100, 3, 1.5), "delta .* got 1.5"),
        (theory.minimax_rate, (3, 4, 2), "batches=4 is more than the 3 pulls"),
        (theory.adaptive_lower_bound, (100, 2, 1), "arms must be at least 2"),
        (theory.AdaptiveConstruction, (3, 4, 2), "batches=4 is more than"),
        (theory.batches_needed, (100, 1), "factor must be above 1, got 1"),
        (theory.batches_needed, (100, 2, "worst"), "kind must be .* got 'worst'"),
        (theory.fit_exponent, ([10, 100], [1, 2]), "three or more"),
        (theory.fit_exponent, ([1, 2, 3], [1, 0, 2]), "regrets must be positive"),
        (theory.kl_divergence, ([0.5, 0.4], [0.5, 0.5]), "p must add up to 1, got 0.9"),
        (theory.total_variation, ([1], [0.5, 0.5]), "same outcomes"),
        (theory.bernoulli_kl, (0.5, 1.2), "q must be between 0 and 1, got 1.2"),
        (theory.pinsker_bound, (-1,), "kl must be at least 0"),
        (theory.history_kl, (TWO, bl.BernoulliBandit([1, 0]), [1, 1]), "means only"),
        (theory.static_lower_bound, ([10, 100], 2, 0), "gap must be positive"),
        (theory.static_lower_bound, ([100, 10], 2, 0.1), "grid must rise"),
        (bl.exact_regret, (bl.BaSE([10, 100]), TWO, 200), "horizon=200"),
        (PROOF.events, ([5, 50, 99],), r"horizon=100, got \[5, 50, 99\]"),
        (PROOF.instance, (1, 3), "k must be at most 2"),
        (PROOF.instance, (4, 0), "j must be at most 3"),
        (theory.AdaptiveConstruction, (100, 2, 2, "worst"), "kind must be"),
        (theory.square_root_bound, (1.5, 0.1), "chance must be between 0 and 1"),
        (theory.base_minimax_bound, (100, 2, 22), "it has 21 pulls for arms=22"),
        (theory.base_geometric_bound, ([10**6, 999], 3, 10, 1), "horizon=999 .* has 9 pulls"),
        (theory.base_geometric_bound, (10**6, 3, 4, 2.5), "gap must be at most the root"),
    ],
)
def test_an_impossible_request_names_its_cause(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


def test_a_wrong_type_names_its_argument():
    with pytest.raises(TypeError, match=r"bandit must .* got \[1, 0\]"):
        theory.etc_regret([1, 0], 100, 5)
    with pytest.raises(TypeError, match="n must .* got '5'"):
        theory.hoeffding_radius("5", 0.1)


@pytest.mark.parametrize(
    "bandit",
    [
        bl.GaussianBandit([[1, 0], [0, 1]]),
        bl.BernoulliBandit([[1, 0], [0, 1]]),
        bl.GaussianBandit([1, 0], sd=[1, 2]),
        bl.EmpiricalBandit([[0, 3], [1, 1.5]]),
    ],
    ids=repr,
)
@pytest.mark.parametrize(
    ("function", "others"),
    [
        (theory.etc_regret, (100, 5)),
        (theory.etc_best_n, (100,)),
        (theory.choice_probabilities, (5,)),
        (theory.ucb1_bound, (100,)),
        (theory.lai_robbins_constant, ()),
        (theory.history_kl, (TWO, [1, 1])),
    ],
)
def test_a_formula_refuses_a_bandit_that_it_does_not_describe(function, others, bandit):
    with pytest.raises(ValueError, match=f"^{function.__name__} .* bl.simulate"):
        function(bandit, *others)


def test_the_second_world_is_checked_too():
    with pytest.raises(ValueError, match="one sd"):
        theory.history_kl(TWO, bl.GaussianBandit([1, 0], sd=[0.5, 1]), [1, 1])
