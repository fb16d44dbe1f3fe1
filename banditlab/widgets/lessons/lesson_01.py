"""Lesson 1: luck against choices in one run, and how fast regret may grow."""

import numpy as np

from banditlab.plots.theme import BLUE, GREY, INK, VERMILLION, colour
from banditlab.widgets import Explorer, figure, log_slider, rounded, slider


def luck_and_choices() -> Explorer:
    """Draw one run's pseudo-regret and realised regret, as the noise and the choices change.

    The means are (0.6, 0.5, 0.5), and each pull goes to a worse arm with a fixed chance.

    Examples
    --------
    >>> widget = luck_and_choices()
    >>> widget.set(sd=0.0, wrong=100)
    >>> widget.caption
    'Pseudo-regret 100.0, luck +0.0, realised regret 100.0.'
    """
    t, gap, runs = np.arange(1, 1001), 0.1, 20
    rng = np.random.default_rng(0)
    coins, noise = rng.random((runs, len(t))), rng.standard_normal((runs, len(t))).cumsum(axis=1)
    fig, ax = figure()
    ax.set(xlim=(0, 1000), ylim=(-130, 230), xlabel="round t", ylabel="regret so far")
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.plot([], [], color=BLUE, label="pseudo-regret")
    ax.plot([], [], color=VERMILLION, linewidth=1, label="realised regret")
    ax.legend(loc="upper left")

    def draw(wrong: int, sd: float, run: int) -> str:
        pseudo = gap * np.cumsum(coins[run - 1] < wrong / 100)
        luck = sd * noise[run - 1] + 0.0  # adding zero turns -0.0 into 0.0
        ax.plot(t, pseudo - luck, color=VERMILLION, linewidth=1)
        ax.plot(t, pseudo, color=BLUE)
        return (
            f"Pseudo-regret {pseudo[-1]:.1f}, luck {luck[-1]:+.1f}, "
            f"realised regret {pseudo[-1] - luck[-1]:.1f}."
        )

    return Explorer(
        fig,
        draw,
        alt="One run's pseudo-regret rises steadily, while its realised regret wanders around it.",
        wrong=slider("% of pulls wrong", 0, 100, 30, step=5),
        sd=slider("noise σ", 0.0, 1.5, 1.0, step=0.1),
        run=slider("run", 1, runs, 1),
    )


def growth() -> Explorer:
    """Race a regret of C · T^p against a linear one, on logarithmic axes.

    Examples
    --------
    >>> growth().caption
    'The sublinear policy is ahead from about T = 9,000,000 on.'
    """
    horizons = np.array([1.0, 1e12])
    fig, ax = figure()
    ax.set(xscale="log", yscale="log", xlim=horizons, ylim=(1e-4, 1e15))
    ax.set(xlabel="horizon T", ylabel="regret R(T)")
    ax.plot([], [], color=colour("Random"), label="linear: a fixed loss every round")
    ax.plot([], [], color=BLUE, label="C times T to the power p")
    ax.legend(loc="upper left")

    def draw(power: float, constant: int, loss: float) -> str:
        ax.plot(horizons, loss * horizons, color=colour("Random"))
        ax.plot(horizons, constant * horizons**power, color=BLUE)
        if power == 1:
            return "With p = 1 both are linear. The lines are parallel, and never cross."
        digits = np.log10(constant / loss) / (1 - power)
        if digits > 12:
            return f"The sublinear policy gets ahead, but only near T = 10^{digits:.0f}."
        crossing = 10**digits
        ax.plot(crossing, loss * crossing, "o", color=INK)
        return f"The sublinear policy is ahead from about T = {rounded(crossing, 2)} on."

    return Explorer(
        fig,
        draw,
        alt="Two straight lines on logarithmic axes. The sublinear one starts higher, rises more "
        "slowly, and ends lower.",
        power=slider("exponent p", 0.1, 1.0, 0.5, step=0.05),
        constant=log_slider("constant C", 1, 100, 3, steps=10),
        loss=log_slider("loss a round", 0.001, 0.1, 0.001, steps=10),
    )
