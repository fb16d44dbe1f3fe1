"""The widget for the computed floor: choose a prior, and see the best reply to it."""

import numpy as np
from matplotlib.ticker import FormatStrFormatter

from banditlab.design.two_arm_induction import TwoArms
from banditlab.plots import colour
from banditlab.plots.theme import GREY, INK
from banditlab.widgets import Explorer, figure, log_slider, rounded, slider

HORIZON, TARGET, TOP = 50_000, 240, 500
ALLOWANCE = 0.005  # for the coarse mesh, which keeps the sliders quick
GAPS = np.geomspace(0.008, 1, 40)


def adversary() -> Explorer:
    """Put weight on three gaps, to push up the floor under every policy with three batches.

    Examples
    --------
    >>> adversary().values
    {'small': 0.04, 'middle': 0.3, 'on_middle': 0, 'on_large': 0}
    """
    fig, ax = figure()
    ax.set(xscale="log", xlim=(0.008, 1.25), ylim=(0, TOP), xlabel="gap Δ", ylabel="regret")
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.plot([], [], color=colour(0), label="the best reply")
    ax.plot([], [], "o", color=colour(0), alpha=0.5, label="your weights")
    ax.plot([], [], color=INK, label="your floor")
    ax.axhline(TARGET, color=GREY, linestyle="--", linewidth=1, label="target")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)

    def draw(small: float, middle: float, on_middle: int, on_large: int) -> str:
        gaps = np.array([small, middle, 1, *GAPS])
        weights = np.zeros(len(gaps))
        weights[:3] = np.array([100 - on_middle - on_large, on_middle, on_large]) / 100
        replies = TwoArms(HORIZON, 3, np.column_stack([0 * gaps, gaps]), usual=120)
        value, regrets = replies.reply(weights)
        floor, curve = (1 - ALLOWANCE) * value, regrets[-1]
        shown, off = curve.clip(0, 0.98 * TOP), curve[3:] > 0.98 * TOP
        ax.plot(GAPS, np.where(off, np.nan, shown[3:]), color=colour(0))
        ax.plot(GAPS[off], shown[3:][off], "^", color=colour(0), markersize=4)  # off the top
        ax.scatter(gaps[:3], shown[:3], 700 * weights[:3], colour(0), alpha=0.5)
        ax.plot(gaps[:3], shown[:3], "|", color=INK, markersize=10)
        ax.axhline(floor, color=INK)
        verdict = "That beats the target." if floor > TARGET else "The target is higher."
        return (
            f"Every policy with three batches has a worst case of at least {int(floor)}. {verdict} "
            f"The best reply is weakest at a gap of {rounded(gaps[curve.argmax()], figures=2)}, "
            f"where it loses about {rounded(curve.max(), figures=2)}."
        )

    return Explorer(
        fig,
        draw,
        alt="The regret of the best reply to your prior against the gap, and the floor it gives.",
        landmarks=[{"small": 0.025, "middle": 0.13, "on_middle": 15, "on_large": 10}],
        small=log_slider("small gap", 0.01, 0.06, 0.04, steps=6),
        middle=log_slider("middle gap", 0.08, 0.4, 0.3, steps=5),
        on_middle=slider("weight on the middle gap, %", 0, 30, 0, step=5),
        on_large=slider("weight on a gap of 1, %", 0, 30, 0, step=5),
    )
