"""Figures of bandits, policies and grids. Each plot takes an Axes and returns it."""

from .batches import intervals, timeline
from .display import show
from .experiment import summary
from .runs import average_reward, best_share, pulls, regret_curves, regret_spread, sweep
from .theme import colour, use_theme

__all__ = [
    "average_reward",
    "best_share",
    "colour",
    "intervals",
    "pulls",
    "regret_curves",
    "regret_spread",
    "show",
    "summary",
    "sweep",
    "timeline",
    "use_theme",
]
