"""Worst cases, the design that minimises them, and the floor under every policy's."""

from . import exact_design as exact_design  # registers its formula
from .bayes import BayesPolicy
from .fading import Design
from .floor import Floor, regret_floor
from .optimal import optimal_design
from .prior import Prior
from .worst import WorstCase, worst_case

__all__ = [
    "BayesPolicy",
    "Design",
    "Floor",
    "Prior",
    "WorstCase",
    "optimal_design",
    "regret_floor",
    "worst_case",
]
