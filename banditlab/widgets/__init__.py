"""Sliders and games. Each lesson has a module in `lessons`; this is what they are built from."""

from .captions import Code, listed, percent, rounded
from .controls import choice, log_slider, number, slider
from .explorer import Explorer
from .painter import figure

__all__ = [
    "Code",
    "Explorer",
    "choice",
    "figure",
    "listed",
    "log_slider",
    "number",
    "percent",
    "rounded",
    "slider",
]
