"""Plots of one run's batches: when they end, and what is known after each."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from .runs import axes
from .theme import INK, colour, colours
lazy from ..grids import Grid
lazy from ..simulation import Step


def intervals(
    means: Step | ArrayLike,
    radius: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    active: ArrayLike | None = None,
    truth: ArrayLike | None = None,
    labels: Iterable[str] | None = None,
) -> Axes:
    """Plot each arm's sample mean as a dot, inside its confidence interval.

    Parameters
    ----------
    means : Step or array of shape (arms,)
        A step of a run supplies `means`, `radius` and `active`. NaN marks an unpulled arm.
    radius : float or array of shape (arms,), optional
        The intervals' half-widths. An infinite one fills the height of the plot.
    ax : Axes, optional
    active : array of bool, optional
        Arms that are not active are drawn in grey.
    truth : array of shape (arms,), optional
        The true means, drawn as dashed lines.
    labels : list of str, optional
        The arms' names.

    Examples
    --------
    >>> bl.plots.intervals([0.6, 0.4], 0.1, truth=[0.55, 0.45]).get_xlabel()
    'arm'
    """
    if isinstance(radius, Axes):
        raise TypeError("the second argument is radius, but got an Axes: pass it as ax=")
    source: Any = means
    if hasattr(source, "radius"):
        radius = source.radius if radius is None else radius
        active = source.active if active is None else active
        source = source.means
    centre = np.asarray(source, dtype=float)
    if centre.ndim != 1:
        raise ValueError(f"means must hold one number an arm, got shape {centre.shape}")
    half = _per_arm("radius", np.nan if radius is None else radius, len(centre))
    if (half < 0).any():
        raise ValueError(f"radius must not be negative, got {radius!r}")
    alive = _per_arm("active", True if active is None else active, len(centre))
    ax, arms = axes(ax), np.arange(len(centre))
    shades = np.array([to_rgba(colour(a) if alive[a] else "#B0B0B0") for a in arms])

    known, endless = np.isfinite(centre + half), np.isinf(half)
    low, high = (centre - half)[known], (centre + half)[known]
    ax.vlines(arms[known], low, high, colors=list(shades[known]), linewidth=7, alpha=0.45)
    if endless.any():
        height = ax.get_xaxis_transform()
        ax.vlines(
            arms[endless], 0, 1, colors=list(shades[endless]), lw=7, alpha=0.2, transform=height
        )
    ax.scatter(arms, centre, c=shades, s=45, zorder=3)
    if truth is not None:
        true = _per_arm("truth", truth, len(centre))
        ax.hlines(true, arms - 0.25, arms + 0.25, INK, "--", linewidth=1.2, label="true mean")

    names = [str(name) for name in (arms if labels is None else labels)]
    if len(arms) <= 20:
        ax.set_xticks(arms, names)
    ax.set_xlim(-0.6, len(arms) - 0.4)
    ax.set_xlabel(ax.get_xlabel() or "arm")
    ax.set_ylabel(ax.get_ylabel() or "mean reward")
    return ax


def _per_arm(name: str, value: ArrayLike, arms: int) -> np.ndarray:
    array = np.asarray(value, dtype=float)
    if array.shape not in ((), (arms,)):
        raise ValueError(f"{name} must hold one value for each of {arms} arms, got {value!r}")
    return np.broadcast_to(array, (arms,))


def timeline(
    grids: Iterable[int] | Mapping[str, Iterable[int]], ax: Axes | None = None, *, log: bool = False
) -> Axes:
    """Draw a grid as a bar that is cut at each batch end; a mapping of grids gives a bar each.

    With ``log=True`` time is on a log scale, which shows the short early batches.

    Examples
    --------
    >>> ax = bl.plots.timeline({"minimax": bl.minimax_grid(50_000, 3)}, log=True)
    >>> ax.get_xscale()
    'log'
    """
    named = grids if isinstance(grids, Mapping) else {"grid": grids}
    checked = [Grid(grid) for grid in named.values()]
    ax, names = axes(ax), [str(name) for name in named]
    if log and ax.get_xscale() != "log":
        ax.set_xscale("log")
    for row, (grid, shade) in enumerate(zip(checked, colours(names), strict=True)):
        edges = np.array([1 if ax.get_xscale() == "log" else 0, *grid], dtype=float)
        spans = list(zip(edges[:-1], np.diff(edges), strict=True))
        faces = [to_rgba(shade, 0.75), to_rgba(shade, 0.35)]
        ax.broken_barh(spans, (row - 0.25, 0.5), facecolors=faces, linewidth=0)
        ax.vlines(edges[1:], row - 0.33, row + 0.33, color=shade, linewidth=1.5)
        ax.update_datalim([(edges[0], row), (edges[-1], row)])
    ax.set_yticks(range(len(names)), names)
    ax.grid(False, axis="y")
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_xlabel(ax.get_xlabel() or "round t (a line marks each batch end)")
    return ax
