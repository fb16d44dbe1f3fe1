"""Lesson 8: the paper's four panels, its authors' own figures, and a race between the grids."""

from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
lazy import pandas as pd

from banditlab.bandits import GaussianBandit
from banditlab.grids import arithmetic_grid, geometric_grid, minimax_grid
from banditlab.plots import colour
from banditlab.plots.theme import GREY
from banditlab.policies import BaSE
from banditlab.simulation import simulate
from banditlab.widgets import Explorer, choice, figure, log_slider, slider

GRIDS = {"minimax": minimax_grid, "geometric": geometric_grid, "arithmetic": arithmetic_grid}
SWEPT = {"a": "batches", "b": "arms", "c": "horizon", "d": "batches"}
TITLES = {
    "a": "(a) K = 3",
    "b": "(b) M = 3",
    "c": "(c) K = M = 3",
    "d": "(d) K = 2",
}
LABELS = {"batches": "batches M", "arms": "arms K", "horizon": "horizon T"}


def authors_figures() -> pd.DataFrame:
    """Return the regret that the paper's own code gives in panels (a) and (d).

    The code is github.com/Mathegineer/batched-bandit at commit 923ebc8, which accompanies Gao, Han,
    Ren and Zhou (2019). It is BaSE with ``gamma=0.5`` and ``commit=False``. Each row is the mean of
    1,000 runs. It rounds batches differently, so points with a tiny first batch are left out.

    Examples
    --------
    >>> authors_figures().loc[1].tolist()[:2], float(authors_figures().regret[1])
    (['a', 'minimax'], 681.91)
    """
    with files().joinpath("authors_code.csv").open() as file:
        return pd.read_csv(file, comment="#")


def label_panel(panel: str, ticks: Any, ax: Axes) -> None:
    """Give one of the panels "a" to "d" its title and its horizontal axis.

    Examples
    --------
    >>> ax = figure()[1]
    >>> label_panel("b", [2, 3, 5], ax)
    >>> ax.get_xlabel()
    'arms K'
    """
    ax.set(title=TITLES[panel], xlabel=LABELS[SWEPT[panel]])
    ticks = sorted(set(ticks))
    if SWEPT[panel] != "batches":
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    if panel == "c":
        ticks = [ticks[0], round(np.sqrt(ticks[0] * ticks[-1])), ticks[-1]]
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])


def draw_panels(base: pd.DataFrame, ucb1: pd.DataFrame, etc: pd.DataFrame, fig: Figure) -> Figure:
    """Draw regret per round in the paper's four panels, with bands of two standard errors.

    Each table has the columns `panel`, `arms`, `batches`, `horizon`, `regret` and `se`, and those
    of BaSE and ETC also have `grid`. UCB1 needs one row for each number of arms and horizon.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> table = authors_figures()
    >>> ucb1 = table.drop_duplicates("arms")
    >>> [ax.get_xlabel() for ax in draw_panels(table, ucb1, table, Figure()).axes]
    ['batches M', 'batches M']
    """
    for place, (panel, rows) in enumerate(base.groupby("panel"), start=1):
        ax, x = fig.add_subplot(2, 2, place), SWEPT[panel]
        for name, line in rows.groupby("grid", sort=False):
            _band(line, x, ax, "o-", colour(name), f"BaSE, {name}")
        if panel == "d":
            for name, line in etc.groupby("grid", sort=False):
                _band(line, x, ax, "x--", colour(name), f"ETC, {name}")
        points = rows[["arms", "batches", "horizon"]].drop_duplicates()
        baseline = points.merge(ucb1[["arms", "horizon", "regret", "se"]])
        _band(baseline, x, ax, ":", colour("UCB1"), "UCB1, no batches")
        label_panel(panel, rows[x], ax)
        ax.set(ylabel="regret / T", ylim=(0, 0.1 if panel == "b" else 0.07))
        if panel == "d":  # seven lines would crowd together on a linear scale
            ax.set(ylim=(0.002, 0.06), yscale="log", ylabel="regret / T (log scale)")
            ticks = [0.002, 0.005, 0.01, 0.02, 0.05]
            ax.set_yticks(ticks, [str(tick) for tick in ticks])
            ax.yaxis.set_minor_locator(NullLocator())
    handles, labels = fig.axes[-1].get_legend_handles_labels()
    order = np.argsort([label.partition(", ")[2] for label in labels], kind="stable")
    fig.legend(
        [handles[i] for i in order], [labels[i] for i in order], loc="outside upper center", ncols=4
    )
    return fig


def _band(rows: pd.DataFrame, x: str, ax: Axes, style: str, shade: str, label: str) -> None:
    mean, margin = rows.regret / rows.horizon, 2 * rows.se / rows.horizon
    ax.plot(rows[x], mean, style, color=shade, label=label, markersize=4, linewidth=1.4)
    ax.fill_between(rows[x], mean - margin, mean + margin, color=shade, alpha=0.25, linewidth=0)


def race(horizon: int = 50_000, runs: int = 2_000) -> Explorer:
    """Race BaSE on the three grids, on means (Δ, 0, 0), and show when each one pays.

    Examples
    --------
    >>> widget = race()
    >>> widget.set(gap=1.0, batches=2)
    >>> widget.caption
    'From best to worst: geometric 149 ± 0, minimax 905 ± 0, arithmetic 16,667 ± 0.'
    """
    fig, ax = figure()
    ax.set(xscale="log", yscale="log", xlim=(3, 1.2 * horizon), ylim=(1, horizon))
    ax.set(xlabel="round t (a dot marks each batch end)", ylabel=f"regret (mean of {runs:,} runs)")
    for name in GRIDS:
        ax.plot([], [], "o-", color=colour(name), label=name)
    ax.plot([], [], "--", color=GREY, label="pulling at random")
    ax.legend(loc="upper left")
    times = np.geomspace(1, horizon, 200)

    def draw(gap: float, batches: int, commit: bool) -> str:
        bandit, scores = GaussianBandit([gap, 0, 0]), []
        ax.plot(times, times * bandit.gaps.mean(), "--", color=GREY, linewidth=1)
        for name, make in GRIDS.items():
            grid = make(horizon, batches)
            result = simulate(BaSE(grid, commit=commit), bandit, runs=runs, seed=0)
            t = np.union1d(times, grid)
            regret = np.interp(t, [0, *grid], [0, *result.curves.mean(axis=0)])
            ax.plot(t, regret, "o-", color=colour(name), markevery=np.isin(t, grid))
            scores.append((result.mean, f"{name} {result.mean:,.0f} ± {result.se:.0f}"))
        return f"From best to worst: {', '.join(text for _, text in sorted(scores))}."

    return Explorer(
        fig,
        draw,
        alt="Regret against time on logarithmic axes for BaSE on three grids. Each follows the "
        "line of random play until a batch end, and then flattens.",
        gap=log_slider("gap Δ", 0.01, 1.0, 0.1),
        batches=slider("batches M", 2, 7, 3),
        commit=choice("last batch", {"committed": True, "split": False}, True),
    )
