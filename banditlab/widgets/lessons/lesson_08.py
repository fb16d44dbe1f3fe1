"""Lesson 8: the paper's four panels, its authors' own figures, and a race between the grids."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator
from numpy.typing import ArrayLike
lazy import pandas as pd

from banditlab.arrays import Floats
from banditlab.bandits import GaussianBandit
from banditlab.grids import arithmetic_grid, geometric_grid, minimax_grid
from banditlab.plots import colour
from banditlab.plots.theme import GREY
from banditlab.policies import UCB1, BaSE, BatchedETC, Policy
from banditlab.simulation import simulate
from banditlab.widgets import Explorer, choice, figure, log_slider, rounded, slider

GRIDS = {"minimax": minimax_grid, "geometric": geometric_grid, "arithmetic": arithmetic_grid}
SYMBOLS = {"arms": "K", "batches": "M", "horizon": "T"}
PANELS = {  # the paper's arms, batches and horizon at each point
    "a": [(3, batches, 50_000) for batches in range(2, 8)],
    "b": [(arms, 3, 50_000) for arms in (2, 3, 5, 8, 13, 20)],
    "c": [(3, 3, horizon) for horizon in (500, 1_256, 3_155, 7_924, 19_905, 50_000)],
    "d": [(2, batches, 50_000) for batches in range(2, 8)],
}
GAPS = (0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
GAMMAS = (0.1, 0.25, 0.5, 1, 2, 4, 12)
STYLES = {"BaSE": ("o", "-"), "ETC": ("x", "--"), "UCB1": ("", ":")}

type Line = tuple[str, ArrayLike, Floats]  # a name, x, and rows of regret / T and its error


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


def label_panel(panel: str, rows: pd.DataFrame, ax: Axes) -> str:
    """Title a panel by the settings that its rows share, and put the one that varies on its axis.

    Returns the name of that one: "arms", "batches" or "horizon".

    Examples
    --------
    >>> ax = figure()[1]
    >>> label_panel("d", authors_figures().query("panel == 'd'"), ax)
    'batches'
    """
    varied = [name for name in SYMBOLS if rows[name].nunique() > 1]
    if len(varied) != 1:
        raise ValueError(f"panel {panel} must vary just one of {list(SYMBOLS)}, got {varied}")
    (x,), first = varied, rows.iloc[0]
    fixed = [f"{SYMBOLS[name]} = {first[name]:,}" for name in SYMBOLS if name != x]
    ax.set(title=f"({panel}) {', '.join(fixed)}", xlabel=f"{x} {SYMBOLS[x]}")
    ticks = sorted(set(rows[x]))
    if x != "batches":
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    if x == "horizon":
        ticks = [ticks[0], round(np.sqrt(ticks[0] * ticks[-1])), ticks[-1]]
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    return x


def draw_panels(base: pd.DataFrame, ucb1: pd.DataFrame, etc: pd.DataFrame, fig: Figure) -> Figure:
    """Draw regret per round in the paper's four panels, with bands of two standard errors.

    Each table has the columns `arms`, `batches`, `horizon`, `regret` and `se`. Those of BaSE and
    ETC also have `grid`, and BaSE's has `panel`. UCB1 needs a row for each arms and horizon.

    Examples
    --------
    >>> table = authors_figures()
    >>> ucb1 = table.drop_duplicates("arms")
    >>> [ax.get_xlabel() for ax in draw_panels(table, ucb1, table, Figure()).axes]
    ['batches M', 'batches M']
    """
    for place, (panel, rows) in enumerate(base.groupby("panel"), start=1):
        ax = fig.add_subplot(2, 2, place)
        x = label_panel(panel, rows, ax)
        tables = {f"BaSE, {name}": line for name, line in rows.groupby("grid", sort=False)}
        if panel == "d":
            tables |= {f"ETC, {name}": line for name, line in etc.groupby("grid", sort=False)}
        points = rows[list(SYMBOLS)].drop_duplicates()
        tables["UCB1"] = points.merge(ucb1[["arms", "horizon", "regret", "se"]])
        lines = [
            (name, t[x], t[["regret", "se"]].div(t.horizon, axis=0).to_numpy())
            for name, t in tables.items()
        ]
        _set_scale(panel, ax)
        _draw_lines(lines, ax)
    _add_legend(fig)
    return fig


def _set_scale(panel: str, ax: Axes) -> None:
    ax.set_ylabel("regret / T")
    ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    if panel == "d":  # seven lines would crowd together on a linear scale
        ax.set(yscale="log", ylabel="regret / T (log scale)")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.yaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter(lambda value, place: rounded(value))


def _draw_lines(lines: list[Line], ax: Axes, room: tuple[float, float] = (np.inf, 0)) -> None:
    """Draw one panel's lines, and make its height hold both them and the range `room`."""
    for name, x, points in lines:
        mean, se = points.T
        ax.plot(x, mean, **_style(name))
        ax.fill_between(x, mean - 2 * se, mean + 2 * se, color=colour(name), alpha=0.25, lw=0)
    heights = np.concatenate([points[:, 0] for _, _, points in lines])
    low, high = min(room[0], heights.min()), max(room[1], heights.max())
    ax.set_ylim((0.7 * low, 1.3 * high) if ax.get_yscale() == "log" else (0, 1.06 * high))


def _style(name: str) -> dict[str, Any]:
    marker, dashes = STYLES[name.partition(",")[0]]
    return {"marker": marker, "linestyle": dashes, "color": colour(name), "ms": 4, "lw": 1.4}


def _add_legend(fig: Figure) -> None:
    names = [*(f"{policy}, {grid}" for grid in GRIDS for policy in ("BaSE", "ETC")), "UCB1"]
    handles = [Line2D([], [], **_style(name), label=name) for name in names]
    fig.legend(handles=handles, loc="outside upper center", ncols=4, columnspacing=1)


def four_panels(runs: int = 400, ucb1_runs: int = 16) -> Explorer:
    """Redraw the paper's four panels for another gap, another γ, or the other last batch.

    Examples
    --------
    >>> widget = four_panels(runs=50, ucb1_runs=2)
    >>> widget.set(gap=1.0)
    >>> widget.caption
    'Of the 24 points, the minimax grid is lowest at ...'
    """
    fig, panels = figure(2, 2, size=(7.2, 5.4))
    axes, swept = dict(zip(PANELS, panels.flat, strict=True)), {}
    for panel, ax in axes.items():
        rows = pd.DataFrame(PANELS[panel], columns=list(SYMBOLS))
        swept[panel] = rows[label_panel(panel, rows, ax)].to_numpy()
        _set_scale(panel, ax)
    _add_legend(fig)
    fig.get_layout_engine().set(w_pad=0.1)  # type: ignore[union-attr, call-arg]  # for longer ticks

    def per_round(policy: Policy, gap: float, arms: int, horizon: int, runs: int) -> Floats:
        bandit = GaussianBandit([gap] + [0] * (arms - 1))
        result = simulate(policy, bandit, horizon, runs, seed=0, progress=False)
        return np.array([result.mean, result.se]) / horizon

    @cache
    def ucb1(gap: float, arms: int, horizon: int) -> Floats:
        return per_round(UCB1(), gap, arms, horizon, ucb1_runs)

    @cache
    def batched(gap: float, grid: str, point: tuple[int, int, int], *rule: Any) -> Floats:
        arms, batches, horizon = point
        ends = GRIDS[grid](horizon, batches)
        return per_round(BaSE(ends, *rule) if rule else BatchedETC(ends), gap, arms, horizon, runs)

    def draw(gap: float, gamma: float, commit: bool) -> str:
        winners = []
        for panel, points in PANELS.items():
            found = {
                f"BaSE, {g}": [batched(gap, g, p, gamma, commit) for p in points] for g in GRIDS
            }
            means = np.array(list(found.values()))[:, :, 0]
            level = np.sum(means <= 1.001 * means.min(axis=0), axis=0) > 1
            winners += np.where(level, len(GRIDS), means.argmin(axis=0)).tolist()
            if panel == "d":
                found |= {f"ETC, {g}": [batched(gap, g, p) for p in points] for g in GRIDS}
            found["UCB1"] = [ucb1(gap, arms, horizon) for arms, _, horizon in points]
            lines: list[Line] = [(name, swept[panel], np.array(y)) for name, y in found.items()]
            # The axes depend on the gap alone, so that a change of γ shows as one.
            at_random = gap * max(1 - 1 / arms for arms, _, _ in points)
            _draw_lines(lines, axes[panel], room=(0.4 * found["UCB1"][0][0], 1.03 * at_random))
        minimax, geometric, arithmetic, ties = np.bincount(winners, minlength=len(GRIDS) + 1)
        return (
            f"Of the {len(winners)} points, the minimax grid is lowest at {minimax}, the geometric "
            f"at {geometric} and the arithmetic at {arithmetic}. Ties: {ties}.\nA point has only "
            f"{runs:,} runs here (UCB1 has {ucb1_runs:,}), so close contests can go either way."
        )

    widget = Explorer(
        fig,
        draw,
        alt="Four panels of regret a round against batches, arms and horizon, for BaSE on three "
        "grids, for UCB1 and, in the last, for explore-then-commit.",
        gap=choice("gap Δ", GAPS, 0.1),
        gamma=choice("γ", GAMMAS, 1),
        commit=choice("last batch", {"committed": True, "split": False}, True),
    )
    for gap in GAPS:  # play UCB1 and paint the axes now: both are too slow for a move
        widget.frame(gap=gap)
    return widget


def race(horizon: int = 50_000, runs: int = 2_000) -> Explorer:
    """Race BaSE on the three grids, on means (Δ, 0, 0), and show when each one pays.

    Examples
    --------
    >>> widget = race()
    >>> widget.set(gap=1.0, batches=2)
    >>> widget.caption
    'From best to worst: geometric 149 ± 0; minimax 905 ± 0; arithmetic 16,667 ± 0.'
    """
    fig, ax = figure()
    ax.set(xscale="log", yscale="log", xlim=(3, 1.2 * horizon))
    ax.set(xlabel="round t (a dot marks each batch end)", ylabel=f"regret (mean of {runs:,} runs)")
    for name in GRIDS:
        ax.plot([], [], "o-", color=colour(name), label=name)
    ax.plot([], [], "--", color=GREY, label="pulling at random")
    ax.legend(loc="upper left")
    times = np.geomspace(3, horizon, 200)

    def draw(gap: float, batches: int, commit: bool) -> str:
        bandit, scores = GaussianBandit([gap, 0, 0]), []
        ax.set_ylim(1.5 * gap, horizon * gap)
        ax.plot(times, times * bandit.gaps.mean(), "--", color=GREY, linewidth=1)
        for name, make in GRIDS.items():
            grid = make(horizon, batches)
            result = simulate(BaSE(grid, commit=commit), bandit, runs=runs, seed=0)
            t = np.union1d(times, grid)
            regret = np.interp(t, [0, *grid], [0, *result.curves.mean(axis=0)])
            ax.plot(t, regret, "o-", color=colour(name), markevery=np.isin(t, grid))
            scores.append((result.mean, f"{name} {result.mean:,.0f} ± {result.se:.0f}"))
        return f"From best to worst: {'; '.join(text for _, text in sorted(scores))}."

    return Explorer(
        fig,
        draw,
        alt="Regret against time on logarithmic axes for BaSE on three grids. Each follows the "
        "line of random play until a batch end, and then flattens.",
        landmarks=[{"gap": 0.32, "batches": 4}, {"gap": 0.05}, {"gap": 0.2}],
        gap=log_slider("gap Δ", 0.01, 1.0, 0.1),
        batches=slider("batches M", 2, 7, 3),
        commit=choice("last batch", {"committed": True, "split": False}, True),
    )
