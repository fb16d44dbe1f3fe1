"""Exact regret and the course's bounds, with explicit constants.

Arguments that a figure would sweep (``n``, ``horizon``, ``gap``, ``kl``) may be arrays. A number
in gives a number out.
"""

from .adaptive_grids import AdaptiveConstruction, adaptive_lower_bound
from .base_bounds import base_geometric_bound, base_minimax_bound
from .choice import choice_probabilities
from .concentration import hoeffding_radius, hoeffding_tail, subgaussian_radius, subgaussian_tail
from .etc_formulas import etc_best_n, etc_bound, etc_bound_minimum, etc_bound_n, etc_regret
from .exact import exact_regret
from .information import (
    bernoulli_kl,
    bretagnolle_huber_bound,
    gaussian_kl,
    gaussian_total_variation,
    history_kl,
    kl_divergence,
    overlap_bound,
    pinsker_bound,
    square_root_bound,
    total_variation,
    tree_bound,
)
from .rates import (
    ExponentFit,
    batches_needed,
    batches_sufficient,
    fit_exponent,
    minimax_exponent,
    minimax_rate,
    problem_dependent_rate,
)
from .sequential_bounds import lai_robbins_constant, ucb1_bound
from .static_grids import (
    any_static_lower_bound,
    hardest_gap,
    static_batch_bounds,
    static_instances,
    static_lower_bound,
)
from .two_arms import two_armed_regret

__all__ = [
    "AdaptiveConstruction",
    "ExponentFit",
    "adaptive_lower_bound",
    "any_static_lower_bound",
    "base_geometric_bound",
    "base_minimax_bound",
    "batches_needed",
    "batches_sufficient",
    "bernoulli_kl",
    "bretagnolle_huber_bound",
    "choice_probabilities",
    "etc_best_n",
    "etc_bound",
    "etc_bound_minimum",
    "etc_bound_n",
    "etc_regret",
    "exact_regret",
    "fit_exponent",
    "gaussian_kl",
    "gaussian_total_variation",
    "hardest_gap",
    "history_kl",
    "hoeffding_radius",
    "hoeffding_tail",
    "kl_divergence",
    "lai_robbins_constant",
    "minimax_exponent",
    "minimax_rate",
    "overlap_bound",
    "pinsker_bound",
    "problem_dependent_rate",
    "square_root_bound",
    "static_batch_bounds",
    "static_instances",
    "static_lower_bound",
    "subgaussian_radius",
    "subgaussian_tail",
    "total_variation",
    "tree_bound",
    "two_armed_regret",
    "ucb1_bound",
]
