"""The capstone: a policy's worst case, between the paper's BaSE and the optimal design."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..bandits import Bandit
from ..design import Design
from ..design.lattice import normal_lattice
from ..grids import minimax_grid
from ..policies import BaSE, Policy
from .answer import Answer, Live, Stop
from .playing import play
from .sheet import About, Sheet
from .verdict import Wrong

ARMS, HORIZON, BATCHES = 4, 20_000, 4
FULL_MARKS = 1.15  # times the optimal design's worst case
RUNS = 256
DISTANT = 0.5  # the least gap that the advice calls distant
# What `optimal_design` returns, written out so that a check need not load its optimiser.
OPTIMAL = Design([324, 2_540, 6_760, 20_000], [4.1, 2.8], catch_up=True)
PAPER = BaSE(minimax_grid(HORIZON, BATCHES))
GAPS = np.array(
    [
        *([0, gap, gap, gap] for gap in (0.04, 0.075, 0.13, 0.28, 0.55, 1)),
        *([0, gap, 1, 1] for gap in (0.055, 0.11, 0.22, 0.45)),
        [0, 0.055, 0.055, 1],
        [0, 0.05, 0.22, 0.22],
    ]
)


class Panel(Bandit):
    """Every instance in `GAPS`, `RUNS` times each, to be played once.

    Each run has its own order of arms and its own level, so neither an arm's number nor another
    run says which arm is best. Those are new in each check. The noise is quasi-random and stays
    with the arm, so a policy that treats all arms alike gets the same score every time.
    """

    sd = 1.0

    def __init__(self, rng: Generator) -> None:
        super().__init__([0] * ARMS)
        runs = len(GAPS) * RUNS
        self.instance, point = np.divmod(rng.permutation(runs), RUNS)
        order = rng.permuted(np.tile(np.arange(ARMS), (runs, 1)), axis=1)
        self.gaps = GAPS[self.instance[:, None], order]
        self.means = rng.uniform(0, 1, (runs, 1)) - self.gaps
        noise = normal_lattice(RUNS, BATCHES * ARMS).reshape(BATCHES, ARMS, RUNS)
        self.noises = noise[:, order, point[:, None]]
        self.noise = iter(self.noises)

    def for_runs(self, runs: int | slice) -> Self:
        part = object.__new__(type(self))  # with no more than `draw` needs
        part.means, part.noise = self.means[runs], iter(self.noises[:, runs])
        return part

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        return pulls * self.means + np.sqrt(pulls) * next(self.noise)


def bills(answer: Answer) -> Floats:
    """Return the answer's mean regret on each instance in `GAPS`, in three parts.

    They are the cost of a run's most-pulled arm, of its other distant arms, and of the rest.
    """
    panel = Panel(answer.rng)
    pulls = play(answer, panel, HORIZON, len(panel.instance), batches=BATCHES).pulls
    backed = np.arange(ARMS) == pulls.argmax(axis=1)[:, None]
    distant = panel.gaps >= DISTANT
    parts = [backed, ~backed & distant, ~backed & ~distant]
    costs = [(pulls * panel.gaps * part).sum(axis=1) for part in parts]
    return np.transpose([np.bincount(panel.instance, cost) for cost in costs]) / RUNS


@cache
def worst(policy: Policy) -> float:
    """Return a library policy's worst case on the panel."""
    return float(bills(Live("policy", [], policy)).sum(axis=1).max())


def _advice(gaps: Floats, bill: Floats) -> str:
    """Say how to lower the largest of the three bills of the worst instance."""
    if bill.sum() > HORIZON / 8:
        return (
            "Clearly bad arms get much of the budget. Try every arm in a short first batch, and "
            "then drop those that are far behind."
        )
    if bill.argmax() == 1:
        return "Distant arms cost you most. Shorten the first batch, or drop arms sooner after it."
    if bill.argmax() == 2:
        return (
            "Exploring close arms costs you most: they survive into long batches. Shorten the "
            "second or third batch, or lower the thresholds."
        )
    if gaps[1] >= 0.15:
        return (
            "Luck often knocks out the best arm, even when it is well ahead of the rest. Raise the "
            "first threshold, or lengthen the first batch."
        )
    return (
        "Small gaps cost you most: you often end on the wrong arm. Explore for longer before the "
        "last batch, or raise the early thresholds so that luck drops the best arm less often."
    )


def _is_the_librarys(policy: Any) -> bool:
    return isinstance(policy, Design)


def score(answer: Answer) -> str:
    """Give no points at BaSE's worst case, rising evenly to all of them near the design's."""
    if answer.via(_is_the_librarys):
        raise Stop("borrowed", "optimal_design or Design")
    table, paper, optimal = bills(answer), worst(PAPER), worst(OPTIMAL)
    hardest = table.sum(axis=1).argmax()
    gaps, bill = GAPS[hardest], table[hardest]
    yours, target = bill.sum(), FULL_MARKS * optimal
    where = f"{yours:,.0f}, at gaps {gaps.tolist()}"
    causes = "{:,.0f} backing a wrong arm, {:,.0f} exploring distant arms, {:,.0f} close ones"
    if yours > target:
        raise Wrong(
            _advice(gaps, bill),
            credit=max((paper - yours) / (paper - target), 0),
            yours=where,
            of_which=causes.format(*bill),
            BaSE=f"{paper:,.0f}",
            optimal=f"{optimal:,.0f}, and full marks at {target:,.0f}",
        )
    return f"Your worst case is {where}. BaSE: {paper:,.0f}. The optimal design: {optimal:,.0f}."


def add_capstone(sheet: Sheet, id: str) -> None:
    """Add the capstone to an exercise set. Its answer is named `capstone_policy`."""
    hints = [
        "Start from bl.BaSE with a grid of your own and a smaller gamma. The check says which "
        "gaps hurt most.",
        "With gaps of 1, the first batch alone costs 3/4 of its length. Keep that below 300.",
        "Be slow to drop an arm after the first batch, when a mistake costs nearly the whole "
        "budget, and quicker after the second. Give the last batch to the leader.",
        "Try about 70, 400 and 1,200 new pulls for each surviving arm in the first three batches.",
    ]
    about: About = {"points": 6, "level": "challenge", "hints": hints, "seconds": 20}
    about |= {"lesson": "11_designing_batches", "section": "Tuning by hand"}
    sheet.exercise(id, "Capstone: design a policy", name="capstone_policy", **about).part(score)
