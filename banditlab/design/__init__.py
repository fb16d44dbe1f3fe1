"""Worst cases, and the design that minimises them."""

from .fading import Design
from .optimal import optimal_design
from .worst import WorstCase, worst_case

__all__ = ["Design", "WorstCase", "optimal_design", "worst_case"]
