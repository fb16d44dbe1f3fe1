"""Lesson 0: the opening game, and the price of testing each arm before you choose."""

import numpy as np

from banditlab.bandits import BernoulliBandit
from banditlab.plots.theme import BLUE, GREY, INK, ORANGE
from banditlab.theory import choice_probabilities
from banditlab.widgets import Explorer, figure, slider
from banditlab.widgets.game import play

__all__ = ["play", "price_of_testing"]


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
    ax.set(xlim=(0, 41), ylim=(0, 110 * bandit.gaps.mean()), xlabel="test pulls of each arm, N")
    ax.set(ylabel="regret for every 100 pulls of the game")
    ax.locator_params(axis="y", nbins=5)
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
        landmarks=[{"n": 6, "horizon": 60}, {"n": 25, "horizon": 600}],
        n=slider("test pulls N", 1, 40, 5),
        horizon=slider("pulls in the game", 60, 600, 60, step=30),
    )
