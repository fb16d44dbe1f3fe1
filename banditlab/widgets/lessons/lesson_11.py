"""Widgets for designing batches: tune three constants by hand, or have a schedule planned."""

import numpy as np
from matplotlib.ticker import FormatStrFormatter

from banditlab.arrays import Floats
from banditlab.design import optimal_design
from banditlab.design.lattice import normal_lattice
from banditlab.design.search import Search, equal_rivals, ladder, one_rival
from banditlab.plots import colour
from banditlab.plots.theme import GREY, INK
from banditlab.widgets import Explorer, choice, figure, log_slider, slider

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
        t1=log_slider("first batch ends t₁", 150, 2_000, 484),
        t2=log_slider("second batch ends t₂", 2_500, 25_000, 10_658),
        cutoff=slider("cutoff κ", 0.5, 4.0, 3.45, step=0.1),
    )


def planner() -> Explorer:
    """Turn arms, budget, batches and noise into `optimal_design`'s schedule and its worst case.

    Examples
    --------
    >>> planner().caption
    'Batches end at ... and 50,000. ... Worst-case regret: about 4...'
    """
    from banditlab.design.model import model_regret

    fig, (top, bottom) = figure(2, 1, size=(7.2, 4.2), height_ratios=(1, 2.6))
    top.set(xscale="log", xlim=(1e-4, 2), ylim=(-1, 1), yticks=[])
    top.set_xlabel("share of the budget spent (a line marks each batch end)")
    bottom.set(xscale="log", xlim=(1e-4, 2), ylim=(0, 1.1), ylabel="regret ÷ worst case")
    bottom.set_xlabel("smallest gap ÷ largest gap allowed")
    for ax in top, bottom:
        ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    shade = colour("optimal")
    top.fill_between([1e-4, 1], -0.25, 0.25, color=shade, alpha=0.3, linewidth=0)

    def draw(arms: int, horizon: int, batches: int, sd: float, max_gap: float) -> str:
        design = optimal_design(arms, horizon, batches, max_gap, sd)
        grid, cutoffs = design.grid, design.cutoffs
        search = Search(lambda rows: sd * model_regret(grid.sizes, cutoffs, rows / sd))
        gaps = ladder(arms, horizon, max_gap, sd, step=1.2)
        worst = search.scores[search.explore(arms, gaps)]
        tiny = [gap for gap in max_gap * np.geomspace(1e-4, 0.2, 12) if gap < gaps[0] / 1.2]
        search.worst(equal_rivals(arms, tiny) + one_rival(arms, [*tiny, max_gap]))
        gaps = tiny + gaps
        curve = {instance[1]: search.scores[instance] for instance in search.peaks(len(gaps) + 1)}
        bottom.plot(np.divide(gaps, max_gap), [curve[gap] / worst for gap in gaps], color=shade)
        top.vlines(np.divide(grid, horizon), -0.35, 0.35, color=shade)
        for m, end in enumerate(grid):
            top.text(end / horizon, 0.65 * (-1) ** m, f"{end:,}", ha="center", va="center", size=9)
        ends = ", ".join(f"{end:,}" for end in grid[:-1])
        rule = f" Cutoffs: {', '.join(f'{c:g}' for c in cutoffs)}." if cutoffs else ""
        even = horizon * max_gap * (arms - 1) / arms
        return (
            f"Batches end at {ends} and {horizon:,}.{rule} Worst-case regret: about "
            f"{_two_figures(worst)}, against {_two_figures(even)} for an even split."
        )

    return Explorer(
        fig,
        draw,
        alt="The planned batch ends on a time line, above the plan's regret against the gap.",
        arms=slider("arms K", 2, 5, 3),
        horizon=log_slider("budget T", 1_000, 10**6, HORIZON, steps=30),
        batches=slider("batches M", 2, 5, 3),
        sd=choice("noise σ", [0.1, 0.2, 0.3, 0.5, 1.0, 2.0], 1.0),
        max_gap=choice("largest gap", [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0], 1.0),
    )


def _two_figures(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"
