"""Checks for the exercises on the paper's experiments."""

# mypy: disable-error-code="has-type, misc"

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from ...bandits import GaussianBandit
from ...grids import geometric_grid, minimax_grid
from .. import Answer, Sheet, Wrong, variants
from ..draws import distinct, real, some_grid, whole
lazy from ...policies import BaSE
lazy from ...simulation import simulate

sheet = Sheet(__name__)


def _around(regrets: np.ndarray, margin: float) -> tuple[float, float]:
    return regrets.mean() - margin, regrets.mean() + margin


@sheet.formula(
    "08.1",
    "An error band",
    points=1,
    level="warm-up",
    section="The setting",
    hints=[
        "The standard error is the runs' standard deviation over the square root of their number.",
        "regrets.std(ddof=1) divides by n - 1. Go two standard errors either side of the mean.",
    ],
    cases=[
        [711.0, 711.0, 541.0, 711.0, 32.0],
        [90.0, 4_955.0, 90.0],
        [3.0, 5.0, 4.0, 8.0, 1.0, 3.0],
    ],
    draw=lambda rng: distinct(rng, whole(rng, 2, 12), 0, 1_000),
    mistakes={
        "That is the spread of single runs. For their mean, divide by the square root of n.": (
            lambda r: _around(r, 2 * r.std(ddof=1))
        ),
        "The standard deviation divides by n here. Use n - 1, with ddof=1.": (
            lambda r: _around(r, 2 * r.std() / np.sqrt(len(r)))
        ),
        "That is one standard error either side. Use two.": (
            lambda r: _around(r, r.std(ddof=1) / np.sqrt(len(r)))
        ),
        "That is 1.96 standard errors either side. The course's bands use exactly two.": (
            lambda r: _around(r, 1.96 * r.std(ddof=1) / np.sqrt(len(r)))
        ),
        "This divides by n. An error shrinks only with the square root of n.": (
            lambda r: _around(r, 2 * r.std(ddof=1) / len(r))
        ),
    },
)
def band(regrets: np.ndarray) -> tuple[float, float]:
    return _around(regrets, 2 * regrets.std(ddof=1) / np.sqrt(len(regrets)))


def _any_spreads(rng: Generator) -> tuple[float, float, float]:
    return real(rng, 10, 500), real(rng, 10, 500), round(rng.uniform(5, 50), 5)


def _exactly_enough(rng: Generator) -> tuple[float, float, float]:
    """A whole number of runs gives exactly three standard errors, with no rounding error."""
    unit, root = float(rng.integers(1, 9)), 5 * int(rng.integers(1, 9))
    return 3 * unit * root, 4 * unit * root, 15 * unit


@sheet.formula(
    "08.2",
    "How many runs?",
    points=2,
    level="core",
    section="Does the minimax grid win?",
    hints=[
        "With n runs each, the difference has standard error sqrt(sd1² / n + sd2² / n).",
        "Set three times that equal to the difference, solve for n, and round up.",
    ],
    cases=[(150.0, 1_570.0, 19.0), (540.0, 715.0, 430.0), (30.0, 45.0, 7.0), (0.0, 10.0, 7.0)],
    draw=[*[_any_spreads] * 3, _exactly_enough],
    mistakes={
        "This adds the standard deviations. For independent estimates, the variances add.": (
            lambda sd1, sd2, difference: runs_needed(sd1 + sd2, 0, difference)
        ),
        "Round up, to a whole number: one run fewer falls short.": (
            lambda *case: runs_needed(*case) - 1
        ),
        "One too many when the division comes out whole. Round up with ceil, not int(x) + 1.": (
            lambda sd1, sd2, difference: int(9 * (sd1**2 + sd2**2) / difference**2) + 1
        ),
        "The result is not rounded. Round it up to a whole number of runs.": (
            lambda sd1, sd2, difference: 9 * (sd1**2 + sd2**2) / difference**2
        ),
        "The 3 must be squared along with the rest.": (
            lambda sd1, sd2, difference: math.ceil(3 * (sd1**2 + sd2**2) / difference**2)
        ),
    },
)
def runs_needed(sd1: float, sd2: float, difference: float) -> int:
    return math.ceil(9 * (sd1**2 + sd2**2) / difference**2)


def _first(leads: np.ndarray, grid: np.ndarray, threshold: Callable[[int, int], float]) -> int:
    looks = zip(leads, grid[:-1], strict=True)
    return min([t for lead, t in looks if lead > threshold(t, grid[-1])], default=grid[-2])


def _perchet(t: float, horizon: float) -> float:
    return 4 * math.sqrt(math.log(2 * horizon / t) / t)


def _near_the_thresholds(rng: Generator) -> tuple:
    """Every look is a hair from its threshold, and none before a random one passes."""
    grid = some_grid(rng, rng.integers(2, 7), first=20)
    thresholds = np.array([_perchet(t, grid[-1]) for t in grid[:-1]])
    factors = np.where(np.arange(len(thresholds)) < rng.integers(len(grid)), 0.999, 1.001)
    return (thresholds * factors * rng.choice([-1, 1], len(thresholds))).round(7), grid


@sheet.formula(
    "08.3",
    "When the rival commits",
    points=2,
    level="core",
    section="The four panels",
    hints=[
        "Loop over zip(differences, grid), and return at the first look that passes its threshold.",
        "Either arm may lead, so use abs. If no look passes, the commit comes at grid[-2].",
    ],
    cases=[
        ([0.5, 0.1, 0.1], [320, 5_743, 24_305, 50_000]),
        ([-0.6, -0.4, -0.5], [320, 5_743, 24_305, 50_000]),
        ([0.2, 0.07, 0.01], [320, 5_743, 24_305, 50_000]),
        ([1.2, 0.88, 0.8, 0.8], [10, 100, 300, 600, 1_000]),
        ([0.1, 0.31, 0.3], [100, 400, 800, 1_000]),
    ],
    draw=_near_the_thresholds,
    mistakes={
        "Either arm may be the one that leads. Compare the size of the difference.": (
            lambda differences, grid: _first(differences, grid, _perchet)
        ),
        "t is the pulls of both arms together, not of each.": (
            lambda d, grid: _first(np.abs(d), grid, lambda t, T: _perchet(t / 2, T))
        ),
        "That is BaSE's threshold. This policy has its own.": (
            lambda d, grid: _first(np.abs(d), grid, lambda t, T: (2 * math.log(2 * T) / t) ** 0.5)
        ),
        "No look passes here, yet this returns the first. argmax gives 0 when all are False.": (
            lambda d, grid: grid[np.argmax(np.abs(d) > [_perchet(t, grid[-1]) for t in grid[:-1]])]
        ),
        "The policy never waits until T. It commits for the last batch whatever it has seen.": (
            lambda differences, grid: grid[-1]
        ),
        "That is the number of the look. Return the round at which it happens.": (
            lambda d, grid: np.searchsorted(grid, commit_round(d, grid)) + 1
        ),
    },
)
def commit_round(differences: np.ndarray, grid: np.ndarray) -> int:
    return _first(np.abs(differences), grid, _perchet)


@sheet.formula(
    "08.4",
    "Find the bugs in a worst case",
    points=2,
    level="core",
    section="Sweeping the gap",
    hints=[
        "Regret is a mean over runs. What does the broken function maximise instead?",
        "A row that wins a search was probably lucky in it. Which table is innocent of that?",
    ],
    cases=[
        ([[10, 10, 100], [50, 60, 70], [20, 30, 40]], [[10, 10, 10], [40, 50, 60], [20, 50, 20]]),
        ([[5, 9], [1, 11], [6, 7]], [[5, 6], [2, 4], [7, 8]]),
        ([[0, 0, 0, 90], [30, 30, 30, 34]], [[0, 90, 0, 90], [30, 26, 30, 30]]),
    ],
    draw=lambda rng: tuple(rng.uniform(0, 500, (2, *rng.integers(2, 5, size=2))).round(3)),
    mistakes={
        "Both bugs are still there. Say in words what each of the two lines computes.": (
            lambda search, fresh: search[search.max(axis=1).argmax()].mean()
        ),
        "One bug is left: this picks the gap with the worst single run, not the worst mean.": (
            lambda search, fresh: fresh[search.max(axis=1).argmax()].mean()
        ),
        "One bug is left: the runs that chose the gap also measure it, which overstates it.": (
            lambda search, fresh: search.mean(axis=1).max()
        ),
        "Now the fresh runs both choose and measure. Use one table for each job.": (
            lambda search, fresh: fresh.mean(axis=1).max()
        ),
    },
)
def worst_regret(search: np.ndarray, fresh: np.ndarray) -> float:
    return fresh[search.mean(axis=1).argmax()].mean()


def _law(powers: list[int], arms: int, constant: float, p: float, q: float) -> tuple:
    """A case for 08.5: regrets that follow the law, up to a small wobble."""
    horizons = 10.0 ** np.array(powers)
    wobble = 1 + 0.002 * np.cos(np.arange(len(powers)) * 2)
    return horizons, constant * horizons**p * np.log(horizons * arms) ** q * wobble, arms


def _fit(regrets: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(np.column_stack(columns), np.log(regrets))[0]


def _some_law(rng: Generator) -> tuple:
    exponents = sorted(rng.choice(range(2, 13), rng.integers(4, 8), replace=False))
    return _law(exponents, whole(rng, 2, 30), real(rng, 0.5, 9), *rng.uniform(0.2, 1, size=2))


@sheet.formula(
    "08.5",
    "Measure the logarithm too",
    points=2,
    level="challenge",
    section="Measuring the exponents",
    hints=[
        "Take logarithms: log R = log C + p log T + q log ℓ. That is linear in three unknowns.",
        "Stack the columns log T, log ℓ and 1 with np.column_stack, and call np.linalg.lstsq.",
    ],
    cases=[
        _law([4, 6, 8, 10, 12], 3, 0.75, 4 / 7, 0.5),
        _law([3, 5, 7, 9, 11, 12], 20, 8.0, 1 / 4, 1),
        _law([2, 4, 8, 12], 5, 1.15, 2 / 3, 0),
    ],
    draw=_some_law,
    mistakes={
        "The fit has no constant. Add a column of ones for log C.": (
            lambda T, regrets, arms: _fit(regrets, np.log(T), np.log(np.log(T * arms)))
        ),
        "This takes ℓ to be log T. It is log(TK).": lambda T, regrets, arms: powers(T, regrets, 1),
        "The two are swapped. Return p first.": lambda *case: powers(*case)[::-1],
        "The second column is ℓ itself. Taking logarithms turns ℓ^q into q log ℓ.": (
            lambda T, regrets, arms: _fit(regrets, np.log(T), np.log(T * arms), T**0)[:2]
        ),
    },
    atol=1e-4,
)
def powers(horizons: np.ndarray, regrets: np.ndarray, arms: int) -> np.ndarray:
    return _fit(regrets, np.log(horizons), np.log(np.log(horizons * arms)), horizons**0)[:2]


def _check_upset(winner: str, loser: str, answer: Answer) -> str:
    gaps = answer.value
    if not isinstance(gaps, dict) or sorted(gaps) != ["geometric", "minimax"]:
        raise Wrong('The answer must be a dict with the keys "minimax" and "geometric".', got=gaps)
    gap = gaps[winner]
    if not isinstance(gap, int | float) or not 0 < gap <= answer.given.sd:
        raise Wrong("Each gap must be a number above 0 and at most sd.", got=gap)
    bandit = GaussianBandit([gap, 0, 0], answer.given.sd)
    regret = {
        name: simulate(BaSE(make(10**12, 3)), bandit, runs=100_000, seed=0, progress=False).mean
        for name, make in (("minimax", minimax_grid), ("geometric", geometric_grid))
    }
    ratio = regret[loser] / regret[winner]
    if ratio <= 1:
        message = f"At your gap for the {winner} grid, it does not win at all."
        raise Wrong(message, gap=gap, regret=regret)
    if ratio < 20:
        message = f"The {winner} grid wins, but not twentyfold. Aim at the other's tallest tooth."
        raise Wrong(message, gap=gap, regret=regret, credit=0.5 * (ratio >= 2))
    return f"At a gap of {gap:g}, the {winner} grid wins by a factor of {ratio:,.0f}."


sheet.exercise(
    "08.6",
    "Rig the contest",
    name="rigged",
    points=2,
    level="challenge",
    section="Sweeping the gap",
    hints=[
        "Print both grids. A gap that is seen at the look t_m costs about gap × t_m.",
        "A large gap is seen at the first look of either grid. Whose first batch is shorter?",
        "The geometric grid commits at round 10^8. Find a gap that is still lost in the noise "
        "then, and clear at the minimax grid's last look.",
    ],
    numbers=variants(sd=[1, *range(30, 200)]),
).parts = [
    partial(_check_upset, "minimax", "geometric"),
    partial(_check_upset, "geometric", "minimax"),
]

sheet.proof(
    "08.7",
    "On a fixed bandit, the minimax grid must lose",
    section="Does the minimax grid win?",
    hints=[
        "Bound the minimax grid's regret from below by the cost of its first batch alone.",
        "Bound the geometric grid's from above by Theorem 1. Then compare e_M with 1/M.",
    ],
    rubric={
        "Bounds the minimax grid's regret below by a constant times T^(e_M), from batch 1.": 1,
        "Bounds the geometric grid's above by a constant times T^(1/M) log T, from Theorem 1.": 1,
        "Shows that e_M > 1/2 >= 1/M, and that the power of T outgrows the logarithm.": 1,
    },
)

_MINIMAX = "The minimax grid is better on this bandit, and another gap could reverse that."
_GEOMETRIC = "The geometric grid is better on this bandit, and another gap could reverse that."

sheet.judgement(
    "08.8",
    "What has the contest shown?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Does the minimax grid win?",
    hints=[
        "Compare the difference of the two means with their standard errors, not with the spread.",
        "How many bandits were tried? What does the worst case range over?",
    ],
    numbers=variants(gap=[0.06, 0.2, 0.05, 0.22, 0.07, 0.25], seed=range(100)),
    right=lambda run: _MINIMAX if run.gap < 0.1 else _GEOMETRIC,
    wrong={
        _MINIMAX: (
            "Look at the means again. The minimax grid guards the worst case, and need not win at "
            "your gap."
        ),
        _GEOMETRIC: (
            "Look at the means again, not at the cheapest runs. Regret is the mean over all runs, "
            "the disasters included."
        ),
        "The grid that wins here also has the lower worst case.": (
            "One bandit is one point on each curve. The worst case is the highest point over all "
            "gaps, and the curves cross."
        ),
        "The grids cannot be ranked on this bandit, because their single runs overlap.": (
            "Means are compared by their standard errors, not by the range of single runs. These "
            "two are many standard errors apart."
        ),
    },
)
