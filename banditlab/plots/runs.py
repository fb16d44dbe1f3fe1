"""Plots of many simulated runs: regret over time, its spread, pulls and sweeps."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
lazy import matplotlib.pyplot as plt
lazy import pandas as pd
lazy import seaborn as sns

from .theme import INK, colours
lazy from ..simulation import Result

type Results = Result | Iterable[Result] | Mapping[str, Result]
type Band = Literal["runs", "se"] | None
_BANDS = {"runs": "band: middle 90% of runs", "se": "band: ±2 standard errors", None: None}


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or pyplot's current Axes if it is None."""
    return plt.gca() if ax is None else ax


def _named(results: Any) -> tuple[list[str], list[Result]]:
    """Return the names and the results in one Result, a list of them, or a mapping."""
    if isinstance(results, Mapping):
        names, found = [str(name) for name in results], list(results.values())
    else:
        found = list(results) if isinstance(results, list | tuple) else [results]
        names = [getattr(result, "name", "") for result in found]
    if not found or not all(hasattr(result, "curves") for result in found):
        raise TypeError(f"results must come from simulate or compare, got {results!r}")
    return names, found


def _band_title(band: Band) -> str | None:
    if band not in _BANDS:
        raise ValueError(f"band must be 'runs', 'se' or None, got {band!r}")
    return _BANDS[band]


def regret_curves(results: Results, ax: Axes | None = None, *, band: Band = "runs") -> Axes:
    """Plot mean pseudo-regret against time, one line a policy.

    Parameters
    ----------
    results : Result, list of Result, or mapping from name to Result
    ax : Axes, optional
    band : {"runs", "se", None}
        Shade the middle 90% of runs, or two standard errors either side of the mean.

    Examples
    --------
    >>> result = bl.simulate(bl.Greedy(), bl.GaussianBandit([0.6, 0.5]), 100, seed=0)
    >>> bl.plots.regret_curves(result).get_xlabel()
    'round t'
    """
    (names, found), title, ax = _named(results), _band_title(band), axes(ax)
    for name, result, shade in zip(names, found, colours(names), strict=True):
        t, curves = np.r_[0, result.checkpoints], result.curves
        mean = curves.mean(axis=0)
        ax.plot(t, np.r_[0, mean], color=shade, label=name)
        if band is None or len(curves) == 1:
            continue
        if band == "runs":
            low, high = np.quantile(curves, [0.05, 0.95], axis=0)
        else:
            se = curves.std(axis=0, ddof=1) / np.sqrt(len(curves))
            low, high = mean - 2 * se, mean + 2 * se
        ax.fill_between(t, np.r_[0, low], np.r_[0, high], color=shade, alpha=0.15, linewidth=0)
    ax.set(xlabel="round t", ylabel="regret")
    ax.legend(title=title, alignment="left", loc="upper left")
    return ax


def average_reward(results: Results, ax: Axes | None = None) -> Axes:
    """Plot the mean reward of a pull against time, one line a policy.

    Examples
    --------
    >>> result = bl.simulate(bl.Greedy(), bl.GaussianBandit([0.6, 0.5]), 100, seed=0)
    >>> bl.plots.average_reward(result).get_ylabel()
    'average reward'
    """
    return _over_time(results, "average_reward", "average reward", axes(ax))


def best_share(results: Results, ax: Axes | None = None) -> Axes:
    """Plot the share of pulls that go to a best arm against time, one line a policy.

    Examples
    --------
    >>> result = bl.simulate(bl.Greedy(), bl.GaussianBandit([0.6, 0.5]), 100, seed=0)
    >>> bl.plots.best_share(result).get_ylabel()
    'pulls on the best arm'
    """
    ax = _over_time(results, "best_share", "pulls on the best arm", axes(ax))
    ax.set_ylim(0, 1.02)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _over_time(results: Results, quantity: str, label: str, ax: Axes) -> Axes:
    """Each value is an average since the checkpoint before, so it is drawn as a step."""
    names, found = _named(results)
    for name, result, shade in zip(names, found, colours(names), strict=True):
        values, t = getattr(result, quantity), np.r_[0, result.checkpoints]
        ax.step(t, np.r_[values[0], values], where="pre", color=shade, label=name)
    ax.set(xlabel="round t", ylabel=label)
    ax.legend(loc="lower right")
    return ax


def regret_spread(results: Results, ax: Axes | None = None, *, bins: Any = 40) -> Axes:
    """Plot how final pseudo-regret varies between runs.

    One result gives a histogram with `bins` bins. Several give a box each: the middle half of
    the runs, with a line across the middle 90%, a dot for each other run, and the mean.

    Examples
    --------
    >>> result = bl.simulate(bl.Greedy(), bl.GaussianBandit([0.6, 0.5]), 100, seed=0)
    >>> bl.plots.regret_spread(result).get_ylabel()
    'share of runs'
    """
    (names, found), ax = _named(results), axes(ax)
    shades = colours(names)
    if len(found) == 1:
        regret = found[0].regret
        sns.histplot(x=regret, bins=bins, stat="proportion", color=shades[0], label=names[0], ax=ax)
        ax.axvline(regret.mean(), color=INK, linestyle="--", label="mean")
        ax.set_ylabel("share of runs")
        ax.legend()
    else:
        for row, (result, shade) in enumerate(zip(found, shades, strict=True)):
            _box(ax, row, result.regret, shade)
        ax.set_yticks(range(len(found)), names)
        ax.set_ylim(len(found) - 0.5, -0.5)
        ax.grid(False, axis="y")
        ax.set_title("box: middle half of runs; line: middle 90%; ◆ mean", fontsize=9)
    ax.set_xlabel("pseudo-regret at the horizon")
    return ax


def _box(ax: Axes, row: int, regret: np.ndarray, shade: str) -> None:
    q05, q25, q75, q95 = np.quantile(regret, [0.05, 0.25, 0.75, 0.95])
    others = np.unique(regret[(regret < q05) | (regret > q95)])
    ax.plot(others, np.full(len(others), row), ".", color=shade, markersize=2, alpha=0.5)
    ax.plot([q05, q95], [row, row], "|-", color=shade, markersize=10)
    ax.fill_between([q25, q75], row - 0.25, row + 0.25, color=shade, alpha=0.5)
    ax.plot(regret.mean(), row, "D", color=INK)


def pulls(results: Results, ax: Axes | None = None) -> Axes:
    """Plot the mean number of pulls of each arm, one colour a policy.

    In a family of bandits, arms are matched across runs by their rank.

    Examples
    --------
    >>> result = bl.simulate(bl.Random(), bl.GaussianBandit([0.6, 0.5]), 100, seed=0)
    >>> len(bl.plots.pulls(result).patches)
    2
    """
    (names, found), ax = _named(results), axes(ax)
    width, family = 0.8 / len(found), any(result.bandit.instances for result in found)
    for i, (name, result, shade) in enumerate(zip(names, found, colours(names), strict=True)):
        mean = result.pulls.mean(axis=0)
        if family:
            ranking = np.broadcast_to(result.bandit.gaps, result.pulls.shape).argsort(axis=-1)
            mean = np.take_along_axis(result.pulls, ranking, axis=-1).mean(axis=0)
        offset = (i + 0.5) * width - 0.4
        ax.bar(np.arange(len(mean)) + offset, mean, width, color=shade, label=name)
    ax.locator_params(axis="x", integer=True)
    ax.grid(False, axis="x")
    ax.set(xlabel="arm, from the best down" if family else "arm", ylabel="mean number of pulls")
    ax.legend()
    return ax


def sweep(
    table: pd.DataFrame, x: str, ax: Axes | None = None, *, hue: str = "policy", band: Band = "se"
) -> Axes:
    """Plot regret against the swept parameter `x`, one line for each value of the column `hue`.

    `table` comes from :func:`banditlab.sweep`, and `band` is as in :func:`regret_curves`.

    Examples
    --------
    >>> def setup(gap):
    ...     return bl.Greedy(), bl.GaussianBandit([gap, 0]), 100
    >>> bl.plots.sweep(bl.sweep(setup, gap=[0.1, 1.0], seed=0), "gap").get_xlabel()
    'gap'
    """
    for argument, column in (("x", x), ("hue", hue)):
        if column not in table:
            raise ValueError(f"{argument} must be one of {list(table.columns)}, got {column!r}")
    if table.duplicated([x, hue]).any():
        raise ValueError(
            f"table has several rows for one {x} and {hue}: select one value of each other "
            "swept parameter, or name it as hue"
        )
    title, ax = _band_title(band), axes(ax)
    lines = list(table.groupby(hue, sort=False))
    names = [str(key) if isinstance(key, str) else f"{hue} = {key}" for key, _ in lines]
    shades = colours([key if isinstance(key, str) else i for i, (key, _) in enumerate(lines)])
    for name, (_, rows), shade in zip(names, lines, shades, strict=True):
        rows = rows.sort_values(x)
        ax.plot(rows[x], rows["regret"], "o-", color=shade, label=name, markersize=4)
        if band == "runs":
            ax.fill_between(rows[x], rows["q05"], rows["q95"], color=shade, alpha=0.15, lw=0)
        elif band == "se":
            low, high = rows["regret"] - 2 * rows["se"], rows["regret"] + 2 * rows["se"]
            ax.fill_between(rows[x], low, high, color=shade, alpha=0.15, lw=0)
    if table[x].dtype.kind in "iu" and ax.get_xscale() == "linear":
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=x, ylabel="regret")
    ax.legend(title=title, alignment="left")
    return ax
