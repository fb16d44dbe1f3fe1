"""Machine code for sequential play: the only part of the simulator that knows of Numba."""

lazy from .drivers import play_index, play_rounds
lazy from .scorers import evaluate
lazy from .translation import translate

__all__ = ["evaluate", "play_index", "play_rounds", "translate"]
