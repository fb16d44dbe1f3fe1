"""BaSE on real headline tests, and made-up customers for the experiment that follows."""

import numpy as np
import pandas as pd

from banditlab.experiment import load_upworthy, plausible_rates
from banditlab.experiment.headlines import play
from banditlab.plots.theme import BLUE, ORANGE, SKY, VERMILLION
from banditlab.policies import BaSE
from banditlab.widgets.controls import choice, log_slider
from banditlab.widgets.explorer import Explorer
from banditlab.widgets.painter import figure

BUDGET, SECOND_END = 15_000, 6_000
RANKS = {"best": BLUE, "second": SKY, "third": ORANGE, "worst": VERMILLION}
SIGN_UP_RATES = {"plain": 0.040, "question": 0.060, "discount": 0.025}


def send(batch: pd.DataFrame, known: float = 1.0) -> pd.DataFrame:
    """Fill in who signed up, the same way every time. Only the share `known` has answered yet.

    Examples
    --------
    >>> import pandas as pd
    >>> from banditlab.widgets.lessons.lesson_12 import send
    >>> send(pd.DataFrame({"batch": 1, "arm": ["plain"] * 10_000})).outcome.mean().round(2).item()
    0.04
    """
    rng = np.random.default_rng(batch["batch"].iloc[0])
    outcome = rng.binomial(1, batch["arm"].map(SIGN_UP_RATES))
    return batch.assign(outcome=np.where(rng.random(len(batch)) < known, outcome, np.nan))


def traffic(strength: float = 1_600) -> Explorer:
    """Show which headlines three-batch BaSE serves, averaged over Upworthy's four-armed tests.

    `strength` is that of `plausible_rates`.

    Examples
    --------
    >>> from banditlab.widgets.lessons.lesson_12 import traffic
    >>> traffic().caption
    'Dropped: 0% of headlines...'
    """
    tests = load_upworthy()
    tests = tests[tests.groupby("test")["arm"].transform("size") == len(RANKS)]
    rates = plausible_rates(tests, strength, np.random.default_rng(0)).reshape(-1, len(RANKS))
    rates = -np.sort(-np.tile(rates, (4, 1)))
    even = BUDGET * rates.mean()

    fig, ax = figure()
    ax.set(xlim=(0, BUDGET), ylim=(0, 100), xlabel="readers so far", ylabel="share of readers (%)")
    for name, shade in reversed(RANKS.items()):
        ax.fill_between([], [], color=shade, label=name)
    ax.legend(title="headline", loc="center left", bbox_to_anchor=(1, 0.5))

    def draw(sd: float, first: int, commit: bool) -> str:
        policy = BaSE([first, SECOND_END, BUDGET], sd=sd or None, commit=commit)
        states = play(policy, rates, np.random.default_rng(1))
        pulls = np.diff([state.pulls.mean(axis=0) for state in states], axis=0, prepend=0)
        shares = 100 * pulls / pulls.sum(axis=1, keepdims=True)
        edges = [0, *policy.grid]
        ax.stackplot(edges, shares[[0, 1, 2, 2]].T, step="post", colors=list(RANKS.values()))
        ax.vlines(edges[1:-1], 0, 100, color="white")
        last = states[-1]
        extra = (last.pulls * rates).sum(axis=1).mean() - even
        return (
            f"Dropped: {1 - last.active.mean():.0%} of headlines, and the best one in "
            f"{1 - last.active[:, 0].mean():.0%} of tests. "
            f"Clicks against an even split: {extra / even:+z.1%}."
        )

    scales = {f"{sd:g}": sd for sd in (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0)}
    return Explorer(
        fig,
        draw,
        alt="The share of readers shown the best, second, third and worst headline in each batch.",
        sd=choice("assumed noise σ", {**scales, "estimated": 0.0}, 1.0),
        first=log_slider("first batch", 40, 5_000, 2_000),
        commit=choice("commit", {"no": False, "yes": True}, False),
    )
