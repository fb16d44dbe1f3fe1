"""Multi-armed bandits, sequential and batched: the library under the banditlab course.

Each name loads on first use, so that importing the package costs next to nothing.
"""

lazy from . import design, experiment, plots, theory, widgets
lazy from .bandits import Bandit, BernoulliBandit, EmpiricalBandit, GaussianBandit
lazy from .checks import check, hint
lazy from .design import optimal_design, regret_floor, worst_case
lazy from .experiment import (
    Experiment,
    batched_least_squares,
    load_stroke_trial,
    load_upworthy,
    rehearse,
)
lazy from .grids import Grid, arithmetic_grid, geometric_grid, k_aware_grid, minimax_grid
lazy from .policies import (
    KLUCB,
    UCB1,
    BaSE,
    Batched,
    BatchedETC,
    BatchPolicy,
    DoublingThompson,
    Elimination,
    EpsilonGreedy,
    ExplorationSampling,
    ExploreThenCommit,
    FollowTheLeader,
    GeometricElimination,
    Greedy,
    IndexPolicy,
    Policy,
    PullPolicy,
    Random,
    State,
    SuccessiveElimination,
    Thompson,
)
lazy from .simulation import Comparison, Result, Run, Step, compare, simulate, sweep
lazy from .theory import exact_regret

__all__ = [
    "BaSE",
    "Bandit",
    "BatchPolicy",
    "Batched",
    "BatchedETC",
    "BernoulliBandit",
    "Comparison",
    "DoublingThompson",
    "Elimination",
    "EmpiricalBandit",
    "EpsilonGreedy",
    "Experiment",
    "ExplorationSampling",
    "ExploreThenCommit",
    "FollowTheLeader",
    "GaussianBandit",
    "GeometricElimination",
    "Greedy",
    "Grid",
    "IndexPolicy",
    "KLUCB",
    "Policy",
    "PullPolicy",
    "Random",
    "Result",
    "Run",
    "State",
    "Step",
    "SuccessiveElimination",
    "Thompson",
    "UCB1",
    "arithmetic_grid",
    "batched_least_squares",
    "check",
    "compare",
    "design",
    "exact_regret",
    "experiment",
    "geometric_grid",
    "hint",
    "k_aware_grid",
    "load_stroke_trial",
    "load_upworthy",
    "minimax_grid",
    "optimal_design",
    "plots",
    "regret_floor",
    "rehearse",
    "simulate",
    "sweep",
    "theory",
    "widgets",
    "worst_case",
]
