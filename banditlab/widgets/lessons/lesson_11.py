"""Widgets for designing batches: tune three constants by hand, or have a schedule planned."""

from typing import Any

import numpy as np
from matplotlib.ticker import FormatStrFormatter
lazy import pandas as pd

from banditlab.arrays import Floats
from banditlab.design import Design, optimal_design
from banditlab.design.lattice import normal_lattice
from banditlab.design.search import Search, equal_rivals, ladder, one_rival
from banditlab.plots import colour
from banditlab.plots.theme import GREY, INK
from banditlab.widgets import Code, Explorer, figure, log_slider, number, rounded, slider
lazy from banditlab.design.model import model_regret

HORIZON = 50_000
TOP = 2_000  # of the tuner's picture


def three_batch_regret(t1: int, t2: int, cutoff: float, gaps: Floats, noise: Floats) -> Floats:
    """Return the regret of BaSE on the grid (t1, t2, 50,000), with the threshold cutoff / √τ.

    `gaps` has the shape (instances, arms), and `noise` the shape (2, arms, runs).

    Examples
    --------
    >>> three_batch_regret(300, 900, 2.0, np.array([[0, 1, 1]]), np.zeros((2, 3, 1))).tolist()
    [200.0]
    """
    gap, n = gaps.T[:, :, None], t1 / gaps.shape[1]
    totals = -gap * n + np.sqrt(n) * noise[0, :, None]
    active = totals > totals.max(axis=0) - cutoff * np.sqrt(n)
    more = active * ((t2 - t1) / active.sum(axis=0))
    totals = np.where(active, totals - gap * more + np.sqrt(more) * noise[1, :, None], -np.inf)
    pulls = n + more + (HORIZON - t2) * (totals == totals.max(axis=0))
    return (gap * pulls).sum(axis=0).mean(axis=-1)


def tuner() -> Explorer:
    """Move BaSE's two batch ends and its cutoff, and watch the worst case.

    Examples
    --------
    >>> tuner().values
    {'t1': 484, 't2': 10658, 'cutoff': 3.45}
    """
    fig, ax = figure()
    ax.set(xscale="log", xlim=(0.01, 1.05), ylim=(0, TOP), xlabel="gap Δ", ylabel="regret")
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.plot([], [], color=colour("BaSE"), label="gaps (0, Δ, Δ)")
    ax.plot([], [], color=colour("BaSE"), linestyle=":", label="gaps (0, Δ, 1)")
    ax.axhline(500, color=GREY, linestyle="--", linewidth=1, label="target")
    ax.legend(loc="upper left")
    gaps = np.geomspace(0.01, 1, 32).tolist()
    instances = np.array(equal_rivals(3, gaps) + one_rival(3, gaps))
    noise = normal_lattice(1024, 6).reshape(2, 3, -1)

    def draw(t1: int, t2: int, cutoff: float) -> str:
        regret = three_batch_regret(t1, t2, cutoff, instances, noise)
        for curve, style in zip(np.split(regret, 2), "-:", strict=True):
            ax.plot(gaps, curve, color=colour("BaSE"), linestyle=style)
        _, near, far = instances[regret.argmax()]
        worst = regret.max()
        ax.plot(near, min(worst, 0.98 * TOP), "o" if worst < TOP else "^", color=INK)
        where = f"at gaps (0, {near:.2f}, {far:.2f})" + (", off the top" if worst >= TOP else "")
        return f"Worst case: about {round(worst, -1):,.0f}, {where}."

    return Explorer(
        fig,
        draw,
        alt="Regret against the gap for three-batch elimination, with its highest point marked.",
        landmarks=[dict(t1=580, t2=6_700, cutoff=2.1)],
        t1=log_slider("first batch ends t₁", 150, 2_000, 484),
        t2=log_slider("second batch ends t₂", 2_500, 25_000, 10_658),
        cutoff=slider("cutoff κ", 0.5, 4.0, 3.45, step=0.1),
    )


def planner() -> Explorer:
    """Turn arms, visitors, batches and a rate into a schedule, and the code that makes it.

    Examples
    --------
    >>> planner().caption
    '...bl.optimal_design(arms=3, horizon=50_000, batches=3, max_gap=0.01, rate=0.01)...'
    """
    fig, ax = figure(size=(7.2, 2.8))
    ax.set(xscale="log", xlim=(0.001, 1.1), ylim=(0, 1.1), ylabel="regret ÷ worst case")
    ax.set_xlabel("smallest gap ÷ largest gap")
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))

    def draw(arms: int, batches: int, horizon: int, rate: float, max_gap: float) -> list[Any]:
        design = optimal_design(arms, horizon, batches, max_gap, rate=rate)
        gaps, regret = _worst_by_gap(design, arms, max_gap)
        ax.plot(gaps / max_gap, regret / regret.max(), color=colour("optimal"))
        even = horizon * max_gap * (arms - 1) / arms
        call = f"{arms=}, horizon={horizon:_}, {batches=}, {max_gap=}, {rate=}"
        return [
            f"At worst this plan loses about {rounded(regret.max(), figures=2)} clicks, and an "
            f"even split {rounded(even, figures=2)}.",
            _schedule(design),
            Code(f"plan = bl.optimal_design({call})"),
        ]

    return Explorer(
        fig,
        draw,
        alt="The plan's regret against the gap, as a share of its worst case.",
        needs_kernel="It works out a new design for the numbers that you type.",
        arms=slider("arms K", 2, 6, 3),
        batches=slider("batches M", 2, 5, 3),
        horizon=number("readers T", 100, 10**9, HORIZON),
        rate=number("click rate", 0.0001, 0.9999, 0.01),
        max_gap=number("largest gap", 0.00001, 1.0, 0.01),
    )


def _worst_by_gap(design: Design, arms: int, max_gap: float) -> tuple[Floats, Floats]:
    """Return some smallest gaps, and the most regret that the design's model finds with each."""
    grid, sd = design.grid, design.sd or 1.0
    search = Search(lambda rows: sd * model_regret(grid.sizes, design.cutoffs, rows / sd))
    gaps = ladder(arms, grid.horizon, max_gap, sd, step=1.2)
    search.explore(arms, gaps)
    tiny = [gap for gap in max_gap * np.geomspace(1e-3, 0.2, 10) if gap < gaps[0] / 1.2]
    search.worst(equal_rivals(arms, tiny) + one_rival(arms, [*tiny, max_gap]))
    gaps = tiny + gaps
    curve = {instance[1]: search.scores[instance] for instance in search.peaks(len(gaps) + 1)}
    return np.array(gaps), np.array([curve[gap] for gap in gaps])


def _schedule(design: Design) -> pd.DataFrame:
    table = design.to_frame().reset_index().rename(columns={"size": "readers", "end": "ends at"})
    for column in "readers", "ends at":
        table[column] = table[column].map("{:,}".format)
    return table.astype(object).fillna("")
