"""The plot of a real experiment's summary."""

import numpy as np
from matplotlib.axes import Axes

from .runs import axes
from .theme import BLUE, GREY, INK
lazy from ..experiment import Experiment, Summary
lazy from ..experiment.advice import chance, riskless
lazy from ..experiment.rounding import rounded


def summary(experiment: Experiment | Summary, ax: Axes | None = None) -> Axes:
    """Plot each arm's lead over the control with its 95% interval, lift, chance and risk.

    The leader is blue, and a dropped arm is grey.

    Parameters
    ----------
    experiment : Experiment or Summary
    ax : Axes, optional

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"arm": ["old", "new"], "subjects": 5_000, "total": [150, 200]})
    >>> bl.plots.summary(bl.Experiment.from_data(data, binary=True)).get_xlabel()
    "difference from 'old' (percentage points), with its 95% interval"
    """
    found = experiment.summary() if isinstance(experiment, Experiment) else experiment
    if not isinstance(found, Summary):
        raise TypeError(f"experiment must be a bl.Experiment or its summary, got {experiment!r}")
    if found.leader is None:
        raise ValueError("there is nothing to plot until the experiment has an outcome")
    ax, table, scale = axes(ax), found.table, 100 if found.binary else 1
    ends = scale * table[["difference", "difference_low", "difference_high"]].to_numpy()
    shown = np.r_[0, ends[np.isfinite(ends)]]
    margin = 0.08 * np.ptp(shown) or 1
    limits = shown.min() - margin, shown.max() + margin

    ax.axvline(0, color=GREY, linewidth=1)
    texts = []
    for y, (arm, row) in enumerate(table.iterrows()):
        shade = BLUE if arm == found.leader else INK if row["active"] else GREY
        centre, low, high = ends[y].clip(*limits)
        ax.plot([low, high], [y, y], color=shade)
        ax.plot(0 if arm == found.control else centre, y, "o", color=shade)
        parts = ["control"] if arm == found.control else []
        if np.isfinite(row["lift"]):
            parts.append(f"lift {row['lift']:+z.1%}")
        if np.isfinite(row["p_best"]):
            risk = "near 0" if riskless(row) else rounded(scale * row["risk"], 2)
            parts.append(f"best: {chance(row['p_best'])}, risk {risk}")
        texts.append("\n".join(parts))

    places, unit = range(len(table)), " (percentage points)" if found.binary else ""
    ax.set_yticks(places, [str(arm) for arm in table.index], parse_math=False)
    ax.set(xlim=limits, ylim=(len(table) - 0.5, -0.5))
    ax.set_xlabel(
        f"difference from {found.control!r}{unit}, with its 95% interval", parse_math=False
    )
    ax.grid(axis="y", visible=False)
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(places, texts, fontsize=9)
    beside.tick_params(length=0)
    beside.spines["right"].set_visible(False)
    return ax
