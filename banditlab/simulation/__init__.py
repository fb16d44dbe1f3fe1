"""Play policies against bandits: one run step by step, or millions at once."""

from .api import compare, simulate, sweep
from .costs import decisions, fixed_ends
from .results import Comparison, Result
from .trace import Run, Step

__all__ = [
    "Comparison",
    "Result",
    "Run",
    "Step",
    "compare",
    "decisions",
    "fixed_ends",
    "simulate",
    "sweep",
]
