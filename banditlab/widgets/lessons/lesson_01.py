"""Widgets on what regret is: the price of testing, luck against choices, and rates of growth."""

import numpy as np

from banditlab.bandits import BernoulliBandit
from banditlab.plots.theme import BLUE, GREY, INK, ORANGE, VERMILLION, colour
from banditlab.theory import choice_probabilities
from banditlab.widgets.controls import choice, log_slider, slider
from banditlab.widgets.explorer import Explorer
from banditlab.widgets.painter import figure


def price_of_testing(means: tuple[float, ...] = (0.45, 0.65, 0.30)) -> Explorer:
    """Split the regret of "test each arm N times, then stick" into its two sources.

    Examples
    --------
    >>> price_of_testing(means=(1, 0, 0)).caption
    'Over 60 pulls the regret is 10.0 (16.7 for every 100), of which the test costs 10.0...'
    """
    bandit, ns = BernoulliBandit(means), np.arange(1, 41)
    chances = np.array([choice_probabilities(bandit, int(n)) for n in ns])
    fig, ax = figure(size=(7.2, 3.6))
    ax.set(xlim=(0, 41), ylim=(0, 20), xlabel="test pulls of each arm, N")
    ax.set(ylabel="regret for every 100 pulls of the game", yticks=range(0, 21, 5))
    ax.fill_between([], [], color=BLUE, alpha=0.4, label="cost of sticking with a worse arm")
    ax.fill_between([], [], color=ORANGE, alpha=0.4, label="cost of testing")
    ax.legend(loc="upper right")

    def draw(n: int, horizon: int) -> str:
        fits = ns * bandit.arms <= horizon
        x, testing = ns[fits], ns[fits] * bandit.gaps.sum()
        total = testing + (horizon - x * bandit.arms) * (chances[fits] @ bandit.gaps)
        lower, upper = 100 * testing / horizon, 100 * total / horizon
        ax.fill_between(x, lower, upper, color=BLUE, alpha=0.4, linewidth=0)
        ax.fill_between(x, 0, lower, color=ORANGE, alpha=0.4, linewidth=0)
        ax.plot(x, upper, color=INK)
        ax.axvline(n, ymax=0.8, color=GREY)  # stop short of the legend
        if n > len(x):
            return f"{n} pulls of each arm do not fit into a game of {horizon}."
        ax.plot(n, upper[n - 1], "o", color=INK)
        best = x[total.argmin()]
        advice = f"A {'longer' if n < best else 'shorter'} test would lose less."
        return (
            f"Over {horizon} pulls the regret is {total[n - 1]:.1f} ({upper[n - 1]:.1f} for every "
            f"100), of which the test costs {testing[n - 1]:.1f}.\n"
            f"The test picks a worse arm in {1 - chances[n - 1, bandit.best_arm]:.0%} of games. "
            + ("No other N loses less." if n == best else advice)
        )

    return Explorer(
        fig,
        draw,
        alt="Regret against the length of the test, split into a rising cost of testing and a "
        "falling cost of sticking with a worse arm. Their sum is U-shaped.",
        n=slider("test pulls N", 1, 40, 5),
        horizon=slider("pulls in the game", 60, 600, 60, step=30),
    )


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
        run=choice("run", range(1, runs + 1)),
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
        return f"The sublinear policy is ahead from about T = {float(f'{crossing:.2g}'):,.0f} on."

    return Explorer(
        fig,
        draw,
        alt="Two straight lines on logarithmic axes. The sublinear one starts higher, rises more "
        "slowly, and ends lower.",
        power=slider("exponent p", 0.1, 1.0, 0.5, step=0.05),
        constant=log_slider("constant C", 1, 100, 3, steps=10),
        loss=log_slider("loss a round", 0.001, 0.1, 0.001, steps=10),
    )
