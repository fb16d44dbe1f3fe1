"""A real experiment, its rehearsal, inference after it, and two data sets."""

from .datasets import load_stroke_trial, load_upworthy
from .headlines import plausible_rates, replay
from .inference import Difference, batched_least_squares
from .live_experiment import Experiment
from .rehearsal import Rehearsal, rehearse
from .summary import Summary

__all__ = [
    "Difference",
    "Experiment",
    "Rehearsal",
    "Summary",
    "batched_least_squares",
    "load_stroke_trial",
    "load_upworthy",
    "plausible_rates",
    "rehearse",
    "replay",
]
