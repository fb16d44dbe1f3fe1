"""Lesson 7: BaSE a batch at a time, its good event, and the effect of γ."""

import numpy as np
from matplotlib.axes import Axes

from banditlab.arrays import Floats
from banditlab.bandits import GaussianBandit
from banditlab.grids import geometric_grid, minimax_grid
from banditlab.plots import colour, intervals
from banditlab.plots.theme import GREY, INK, VERMILLION
from banditlab.policies import BaSE
from banditlab.simulation import Run, Step, simulate
from banditlab.widgets import Explorer, choice, figure, listed, slider

GAMMAS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 12)
HORIZON = 50_000
RUNS = 10


def step_through(means: tuple[float, ...] = (0.45, 0.6, 0.0, 0.55, 0.3)) -> Explorer:
    """Play BaSE on a minimax grid of four batches, forwards and backwards, a batch at a time.

    A run's number fixes its luck, so the same run can be seen again under another γ.

    Examples
    --------
    >>> widget = step_through(means=(0, 9))
    >>> widget.press("Next batch")
    >>> print(widget.caption)
    Run 1, batch 2 of 4, rounds 321 to 5,743. Split: 0 and 5,423. Regret so far: 1,440.
    Only arm 1 is left.
    """
    bandit, grid = GaussianBandit(means), minimax_grid(HORIZON, 4)
    arms = np.arange(bandit.arms)
    fig, (left, right) = figure(1, 2, width_ratios=[3, 2])
    intervals(np.full(bandit.arms, np.nan), ax=left, truth=means)
    left.set_title("dashes: true means; dotted: the leader's lower end", fontsize=9.5)
    right.set(yscale="log", ylim=(10, 1.5 * HORIZON), xlim=left.get_xlim(), xticks=arms)
    right.set(xlabel="arm", ylabel="pulls so far")
    runs = {
        gamma: [Run(BaSE(grid, gamma), bandit, seed=run + 1).finish().steps for run in range(RUNS)]
        for gamma in GAMMAS
    }
    limits = {gamma: _holding([s for run in runs[gamma] for s in run]) for gamma in GAMMAS}

    def draw(run: int, batch: int, gamma: float) -> str:
        step = runs[gamma][run - 1][batch - 1]
        left.set_ylim(limits[max(gamma, 1)])
        intervals(step, ax=left)
        leader = np.where(step.active, step.means, -np.inf).argmax()
        left.axhline(step.means[leader] - step.radius[leader], color=GREY, linestyle=":")
        shades = [colour(arm) if step.active[arm] else "#B0B0B0" for arm in arms]
        right.vlines(arms, 10, step.pulls, colors=shades, linewidth=18)
        return (
            f"Run {run}, batch {batch} of {len(grid)}, rounds {step.start + 1:,} to "
            f"{step.end:,}. Split: {listed(step.allocation)}. "
            f"Regret so far: {step.regret:,.0f}.\n{_verdict(step)}"
        )

    widget = Explorer(
        fig,
        draw,
        alt="Each arm's sample mean and interval after a batch of BaSE, with dropped arms in grey, "
        "beside the number of pulls of each arm.",
        moves={
            "Back one batch": lambda now: {"batch": now["batch"] - 1},
            "Next batch": lambda now: {"batch": now["batch"] + 1},
            "Next run": lambda now: {"run": now["run"] % RUNS + 1, "batch": 1},
        },
        run=slider("run", 1, RUNS, 1),
        batch=slider("batch", 1, len(grid), 1),
        gamma=choice("γ", GAMMAS, 1),
    )
    for gamma in GAMMAS[GAMMAS.index(1) :]:  # paint each scale now, so that no move waits for it
        widget.frame(gamma=gamma)
    return widget


def _holding(steps: list[Step]) -> tuple[float, float]:
    """Return round limits that hold all the intervals of these steps."""
    ends = [step.means + side * step.radius for step in steps for side in (-1, 1)]
    return np.floor(10 * np.nanmin(ends)) / 10, np.ceil(10 * np.nanmax(ends)) / 10


def _verdict(step: Step) -> str:
    if step.end == HORIZON:
        return f"The last batch went to the leader, arm {step.allocation.argmax()}."
    if step.active.sum() == 1 and not step.dropped.any():
        return f"Only arm {step.active.argmax()} is left."
    lags = step.means[step.active].max() - step.means
    behind = [
        f"arm {arm} by {lags[arm]:.3f}{' (dropped)' * bool(step.dropped[arm])}"
        for arm in np.flatnonzero((step.active | step.dropped) & (lags > 0))
    ]
    return f"Threshold: {2 * np.nanmax(step.radius):.3f}. Behind the leader: {', '.join(behind)}."


def draw_errors(errors: Floats, log: float, ax: Axes) -> Axes:
    """Plot errors against n, a row for each run, with the threshold √(γ · log / n) for two γ.

    Errors are shown in standard errors. Runs that ever cross the lower threshold are coloured.

    Examples
    --------
    >>> draw_errors(np.zeros((2, 100)), log=12.0, ax=figure()[1]).get_xscale()
    'log'
    """
    n = np.arange(1, errors.shape[1] + 1)
    outside = (np.abs(errors) >= np.sqrt(log / n)).any(axis=1)
    kept = np.unique(np.geomspace(1, len(n), 600).astype(int)) - 1
    standard = (errors * np.sqrt(n / 2))[:, kept]
    for rows, shade, alpha in ((~outside, GREY, 0.3), (outside, VERMILLION, 0.6)):
        ax.plot(n[kept], standard[rows].T, color=shade, alpha=alpha, linewidth=0.6)
    for gamma, style in ((12, "--"), (1, ":")):
        edge = np.sqrt(gamma * log / 2)
        ax.axhline(edge, color=INK, linestyle=style, label=f"threshold for γ = {gamma}")
        ax.axhline(-edge, color=INK, linestyle=style)
    ax.set(xscale="log", xlabel="pulls of each arm n", xlim=(1, len(n)), ylim=(-10, 12))
    ax.set_ylabel("error of the estimated gap,\nin standard errors")
    ax.legend(loc="upper center", ncols=2)
    return ax


def caution(runs: int = 10_000) -> Explorer:
    """Show how BaSE's regret is spread over runs, for a choice of γ, grid and last batch.

    Examples
    --------
    >>> widget = caution()
    >>> widget.set(gamma=12, commit=False)
    >>> widget.caption
    'Regret 3,333 ± 0. The best arm was dropped in 0 of 10,000 runs.'
    """
    bandit, edges = GaussianBandit([0.6, 0.5, 0.5]), np.linspace(0, 5_100, 52)
    fig, ax = figure()
    ax.set(yscale="log", xlim=(0, edges[-1]), ylim=(0.7, 6 * runs))
    ax.set(xlabel="pseudo-regret of a run", ylabel="number of runs")
    ax.fill_between([], [], color=GREY, label="all runs")
    ax.fill_between([], [], color=VERMILLION, label="those that dropped the best arm")
    ax.plot([], [], "--", color=INK, label="mean")
    ax.legend(loc="upper right", ncols=3)
    grids = {"minimax": minimax_grid(HORIZON, 3), "geometric": geometric_grid(HORIZON, 3)}

    def draw(gamma: float, grid: str, commit: bool) -> str:
        result = simulate(BaSE(grids[grid], gamma, commit), bandit, runs=runs, seed=0)
        lost = ~result.active[:, bandit.best_arm]
        for regrets, shade in ((result.regret, GREY), (result.regret[lost], VERMILLION)):
            counts = np.histogram(regrets, edges)[0]
            ax.vlines(edges[:-1] + 50, 0.7, np.maximum(counts, 0.7), color=shade, linewidth=8)
        ax.axvline(result.mean, ymax=0.88, color=INK, linestyle="--")
        caption = (
            f"Regret {result.mean:,.0f} ± {result.se:.0f}. "
            f"The best arm was dropped in {lost.sum():,} of {runs:,} runs."
        )
        passed_over = np.sum(~lost & (result.pulls.argmax(axis=1) != bandit.best_arm))
        if commit and passed_over:
            caption += f"\nIn {passed_over:,} more it survived, but the commit passed it over."
        return caption

    return Explorer(
        fig,
        draw,
        alt="A histogram of the pseudo-regret of many runs of BaSE. Runs that dropped the best arm "
        "lie at the far right.",
        landmarks=[{"gamma": 0.25}, {"grid": "geometric"}],
        gamma=choice("γ", GAMMAS, 1),
        grid=choice("grid", list(grids)),
        commit=choice("last batch", {"committed": True, "split": False}, True),
    )
