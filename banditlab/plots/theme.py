"""The look of every figure, and the colour of every policy, grid and arm."""

import re
import zlib
from numbers import Integral
from typing import Any

import matplotlib as mpl
from cycler import cycler
lazy import matplotlib.pyplot as plt

# The colours come from two colour-blind safe schemes: Okabe and Ito's, and Paul Tol's "muted".
BLUE, ORANGE, GREEN, VERMILLION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, INDIGO, WINE = "#CC79A7", "#56B4E9", "#332288", "#882255"
OLIVE, TEAL, PURPLE, FOREST = "#999933", "#44AA99", "#AA4499", "#117733"
GREY, INK = "#808080", "#222222"
CYCLE = (BLUE, ORANGE, GREEN, VERMILLION, PINK, SKY, INDIGO, OLIVE)

# The first pattern found in a name gives its colour, so that the grid decides in "BaSE, minimax".
_NAMED = {
    r"geometric ?elimination": FOREST,
    r"doubling": WINE,
    r"minimax": INDIGO,
    r"geometric": ORANGE,
    r"arithmetic": TEAL,
    r"k.?aware": PURPLE,
    r"optimal|tuned": VERMILLION,
    r"random": GREY,
    r"(epsilon|ε|eps).?greedy": ORANGE,
    r"greedy": VERMILLION,
    r"follow.?the.?leader|\bftl\b": WINE,
    r"explore.?then.?commit|etc\b": GREEN,
    r"kl.?ucb": SKY,
    r"ucb": BLUE,
    r"thompson": PINK,
    r"elimination": OLIVE,
    r"\bbase\b": INDIGO,
    r"\b(you|yours?|bound|truth|exact)\b": INK,
}

THEME: dict[Any, Any] = {
    "figure.figsize": (7.2, 3.6),
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=CYCLE),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "grid.color": "#EAEAEA",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.fontsize": 9,
    "legend.title_fontsize": 9,
    "legend.edgecolor": "none",
    "image.cmap": "viridis",
}


def use_theme() -> None:
    """Give every later figure the course's size, fonts and colour-blind safe palette.

    Examples
    --------
    >>> import matplotlib
    >>> bl.plots.use_theme()
    >>> matplotlib.rcParams["axes.spines.top"]
    False
    """
    # Jupyter's backend sets a figure size of its own as it starts, so start it first.
    plt.switch_backend(plt.get_backend())
    mpl.rcParams.update(THEME)


def colour(name: Any) -> str:
    """Return the colour that a policy, a kind of grid or an arm has throughout the course.

    Parameters
    ----------
    name : str, int, Policy or Result
        A policy or its name, a kind of grid ("minimax"), or an arm's number. "bound", "exact",
        "truth" and "you" are near-black. Any other name always gets the same palette colour.

    Examples
    --------
    >>> bl.plots.colour("UCB1")
    '#0072B2'
    >>> bl.plots.colour("BaSE, geometric grid") == bl.plots.colour("geometric")
    True
    """
    if isinstance(name, Integral):
        return CYCLE[int(name) % len(CYCLE)]
    text = str(getattr(name, "name", name)).lower()
    for pattern, value in _NAMED.items():
        if re.search(pattern, text):
            return value
    return CYCLE[zlib.crc32(text.encode()) % len(CYCLE)]


def colours(names: list[Any]) -> list[str]:
    """Colour the lines of one plot: by :func:`colour`, or with a spare one where two clash."""
    wanted = [colour(name) for name in names]
    spare = [c for c in (*CYCLE, WINE, TEAL, PURPLE, FOREST) if c not in wanted]
    chosen: list[str] = []
    for value in wanted:
        chosen.append(spare.pop(0) if value in chosen and spare else value)
    return chosen
