"""Checks for the exercises on batches and grids."""

# mypy: disable-error-code="has-type, misc"

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from ...grids import Grid, arithmetic_grid, geometric_grid, minimax_grid
from .. import Answer, Sheet, Wrong, expect, variants
from ..draws import real, some_grid, whole

sheet = Sheet(__name__)


def _around_an_end(step: int, rng: Generator) -> tuple:
    grid = some_grid(rng, rng.integers(2, 6))
    return min(rng.choice(grid) + step, grid[-1]), grid


@sheet.formula(
    "06.1",
    "What is known",
    points=1,
    level="warm-up",
    section="What a policy may know, and when",
    hints=[
        "The policy knows the rewards up to the end of the last batch that is already over.",
        "Pull t_m is still inside batch m. Take the largest end strictly below t, or 0 if none is.",
    ],
    cases=[(7, [4, 12, 30]), (12, [4, 12, 30]), (13, [4, 12, 30]), (3, [4, 9]), (9, [2, 3, 9])],
    draw=[partial(_around_an_end, step) for step in (-1, 0, 1)],
    mistakes={
        "That is what a policy without batches knows. The current batch is unseen.": (
            lambda t, grid: t - 1
        ),
        "The last pull of a batch is chosen before the batch ends. Use <, not <=.": (
            lambda t, grid: grid[grid <= t].max(initial=0)
        ),
        "That is the end of the current batch. Only earlier batches are known.": (
            lambda t, grid: grid[grid >= t].min()
        ),
        "That counts the finished batches. Count their rewards.": lambda t, grid: np.sum(grid < t),
    },
)
def known(t: int, grid: np.ndarray) -> int:
    return grid[grid < t].max(initial=0)


type Ends = Callable[[int, np.ndarray], np.ndarray]  # real batch ends, from T and m = 1, ..., M


def _grid_slips(make: Callable[[int, int], Grid], real: Ends, own: dict[str, Ends]) -> dict:
    """The mistakes of one grid and those of any grid, as `formula` takes them."""

    def on_case(ends: Ends) -> Callable[[int, int], np.ndarray]:
        return lambda horizon, batches: ends(horizon, np.arange(1, batches + 1))

    def one_short(got: Any, *case: int) -> str | None:
        right, ends = make(*case), on_case(real)(*case)
        if np.shape(got) == ends.shape and all(isinstance(end, int | float) for end in got):
            error = np.subtract(got, right)
            if np.all((error == 0) | ((error == -1) & (ends - right < 1e-6))):
                return (
                    "An end that should be a whole number came out one short. Floating point put "
                    "it a hair too low, and rounding down lost it."
                )
            if np.all((error == 0) | ((error == 1) & (ends - right > 0.5))):
                return (
                    "An end that is just below a whole number was lifted over it. A nudge must be "
                    "far smaller, such as 1e-9."
                )
        return None

    mistakes = {text: on_case(wrong) for text, wrong in own.items()} | {
        "The ends are not rounded. Round each one down to a whole number.": on_case(real),
        "The ends are rounded to the nearest whole number. Round them down.": (
            lambda *case: np.round(on_case(real)(*case))
        ),
        "These are the sizes of the batches. A grid lists where they end.": lambda *case: (
            make(*case).sizes
        ),
        "Leave out t_0 = 0. The grid starts at t_1.": lambda *case: [0, *make(*case)],
        "The last end, the horizon itself, is missing.": lambda *case: make(*case)[:-1],
    }
    return {"mistakes": mistakes, "diagnose": one_short, "rtol": 1e-12}


def _any_size(rng: Generator) -> tuple[int, int]:
    return whole(rng, 2_000, 100_000), whole(rng, 1, 5)


def _near_a_power(power: int, batches: int, less: int, rng: Generator) -> tuple[int, int]:
    """A horizon at or just below a perfect power, so that some end is at or just below a whole."""
    return whole(rng, 3, int(100_000 ** (1 / power))) ** power - less, batches


def _scale(horizon: int, m: np.ndarray) -> float:
    return horizon ** (1 / (2 - 2.0 ** (1 - len(m))))


def _floored_recursion(horizon: int, m: np.ndarray) -> np.ndarray:
    ends = [1]
    for _ in m:
        ends.append(int(_scale(horizon, m) * np.sqrt(ends[-1])))
    return np.array(ends[1:])


_EARLY = "This rounds down at every step, so the losses add up. Round each end once."


@sheet.formula(
    "06.2",
    "The arithmetic grid",
    points=1,
    level="warm-up",
    section="The obvious grid fails",
    hints=[
        "The operator // divides whole numbers and rounds down, with no floating point at all.",
        "The order matters: multiply by m first, and divide afterwards.",
    ],
    cases=[(100, 3), (50_000, 3), (20, 7), (90, 10), (122, 14)],
    draw=lambda rng: (whole(rng, 30, 100_000), whole(rng, 1, 15)),
    **_grid_slips(
        arithmetic_grid,
        lambda T, m: m * T / len(m),
        {"This rounds T / M before multiplying. Round last.": lambda T, m: m * (T // len(m))},
    ),
)
def arithmetic(horizon: int, batches: int) -> list[int]:
    return list(arithmetic_grid(horizon, batches))


@sheet.formula(
    "06.3",
    "The geometric grid",
    points=2,
    level="core",
    section="Round once",
    hints=[
        "Try your function on (1000, 3). Print 1000 ** (1 / 3) to see what goes wrong.",
        "Add a tiny amount, such as 1e-9, before you round down.",
        "Or stay exact: t_m is the largest whole number t with t**M <= T**m.",
    ],
    cases=[(50_000, 3), (1_000, 3), (50_000, 6), (15_625, 6), (700, 2)],
    draw=[_any_size, *(partial(_near_a_power, m, m, less) for m in (2, 3, 5) for less in (0, 1))],
    **_grid_slips(
        geometric_grid,
        lambda T, m: T ** (m / len(m)),
        {
            "This rounds b before taking its powers. Round each end once, at the end.": (
                lambda T, m: int(T ** (1 / len(m)) + 1e-9) ** m
            )
        },
    ),
)
def geometric(horizon: int, batches: int) -> list[int]:
    return list(geometric_grid(horizon, batches))


@sheet.formula(
    "06.4",
    "The minimax grid",
    points=2,
    level="core",
    section="The minimax grid",
    hints=[
        "Use the closed form for t_m, not the recursion, and leave c unrounded.",
        "t_m is T to the power (2 - 2**(1 - m)) / (2 - 2**(1 - M)). Guard it as in 06.3.",
    ],
    cases=[(50_000, 3), (1_000, 2), (50_000, 5), (78_125, 3), (9_000, 4)],
    draw=[
        _any_size,
        *(partial(_near_a_power, 2**m - 1, m, less) for m in (2, 3) for less in (0, 1)),
    ],
    **_grid_slips(
        minimax_grid,
        lambda T, m: _scale(T, m) ** (2 - 2.0 ** (1 - m)),
        {
            _EARLY: _floored_recursion,
            "The last end is mended, but the others are still rounded at every step.": (
                lambda T, m: np.r_[_floored_recursion(T, m)[:-1], T]
            ),
            "This rounds c before taking its powers. Keep it as a real number.": (
                lambda T, m: np.floor(int(_scale(T, m)) ** (2 - 2.0 ** (1 - m)))
            ),
            "That is the geometric grid.": lambda T, m: np.array(geometric_grid(T, len(m))),
        },
    ),
)
def minimax(horizon: int, batches: int) -> list[int]:
    return list(minimax_grid(horizon, batches))


def _teeth(ends: np.ndarray, starts: np.ndarray, arms: int) -> np.ndarray:
    return np.array([np.sqrt(arms / starts) * ends, arms / starts * ends])


@sheet.formula(
    "06.5",
    "Score any grid",
    points=2,
    level="core",
    section="What a batch can cost",
    hints=[
        "Batch m's worst gap is sqrt(K / t_{m-1}), with 1 in place of t_0. It is paid until t_m.",
        "np.r_[1, grid[:-1]] lists the t_{m-1}. The two maxima may come from different batches.",
    ],
    cases=[([100, 3_000, 50_000], 3), ([900, 2_000, 4_000], 4), ([5, 400, 9_000], 2), ([50], 9)],
    draw=lambda rng: (some_grid(rng, rng.integers(1, 6)), whole(rng, 2, 30)),
    mistakes={
        "The first batch is left out. Its worst gap is the cap, as if t_0 were 1.": (
            lambda grid, arms: _teeth(grid[1:], grid[:-1], arms).max(axis=1)
        ),
        "This adds the teeth. One gap can stand under only one of them: take the tallest.": (
            lambda grid, arms: _teeth(grid, np.r_[1, grid[:-1]], arms).sum(axis=1)
        ),
        "A gap is paid for from the first round, so for t_m rounds and not only in batch m.": (
            lambda grid, arms: _teeth(np.diff(grid, prepend=0), np.r_[1, grid[:-1]], arms).max(1)
        ),
        "The number of arms is missing. The worst gap is sqrt(K / t), not sqrt(1 / t).": (
            lambda grid, arms: tallest_teeth(grid, 1)
        ),
        "The two are swapped. Return the tallest tooth of regret first.": (
            lambda *case: tallest_teeth(*case)[::-1]
        ),
    },
)
def tallest_teeth(grid: np.ndarray, arms: int) -> np.ndarray:
    return _teeth(grid, np.r_[1, grid[:-1]], arms).max(axis=1)


def _follow(rewards: np.ndarray, grid: list[int], fault: str = "") -> list[int]:
    """The policy of 06.6, or one of its faulty versions."""
    arms = rewards.shape[1]
    chosen = [t % arms for t in range(grid[0])]
    for start, end in pairwise(grid):
        seen = grid[0] if fault == "stale" else start
        pulled = np.eye(arms)[chosen[:seen]] if fault != "all arms" else np.ones((seen, arms))
        totals = (pulled * rewards[:seen]).sum(axis=0)
        score = totals if fault == "totals" else totals / pulled.sum(axis=0)
        chosen += [int(score.argmax())] * (end - start)
    return chosen


_FAULTS = {
    "stale": "It no longer peeks, but it never learns from any batch after the first.",
    "all arms": "This uses rewards of arms that were not pulled. Nobody sees those.",
    "totals": "This follows the highest total. Follow the highest mean.",
}


def _fixed_and_fresh(arms: int, grid: list[int], answer: Answer) -> None:
    tables = np.random.default_rng(arms).normal(0.5, 1, size=(12, grid[-1], arms)).round(2)
    _check_peeking(tables, grid, answer)
    grid = some_grid(answer.rng, 1, first=arms).tolist()
    grid += (grid[0] + np.cumsum(answer.rng.integers(1, 6, size=3))).tolist()
    _check_peeking(answer.rng.normal(size=(4, grid[-1], arms)), grid, answer)


def _check_peeking(tables: np.ndarray, grid: list[int], answer: Answer) -> None:
    played = [answer(rewards, grid) for rewards in tables]
    fits = [
        text
        for fault, text in _FAULTS.items()
        if played == [_follow(rewards, grid, fault) for rewards in tables]
    ]
    for rewards, got in zip(tables, played, strict=True):
        expect(np.shape(got), [grid[-1]], otherwise="Return one arm for every round.")
        for batch, (start, end) in enumerate(pairwise([0, *grid]), start=1):
            changed = rewards.copy()
            changed[start:end] -= 10
            again = answer(changed, grid)
            if again[:end] != got[:end]:
                message = "It still peeks: lowering a batch's rewards by 10 changed its own pulls."
                raise Wrong(message, batch=batch, pulls=got[start:end], became=again[start:end])
    for rewards in tables:
        got = answer(rewards, grid)
        if any(len(set(got[start:end])) > 1 for start, end in pairwise(grid)):
            raise Wrong("The arm changes inside a batch. Freeze the pulls too.", got=got)
        otherwise = "It does not peek, but it is no longer the policy that the question describes."
        expect(got, _follow(rewards, grid), dict.fromkeys(fits, got), otherwise=otherwise)


sheet.exercise(
    "06.6",
    "Find the peek",
    name="batched_leader(rewards, grid)",
    points=3,
    level="core",
    section="What a policy may know, and when",
    hints=[
        "Print known_totals inside the inner loop. Should it ever change there?",
        "After b = a, the names a and b are one array, so a[0] += 1 changes both.",
        "Take a .copy() of both arrays, or choose the leader once, before the inner loop.",
    ],
).parts = [
    partial(_fixed_and_fresh, *case)
    for case in [(2, [2, 5, 8, 12]), (3, [3, 8, 12]), (4, [6, 9, 15, 20])]
]


@sheet.formula(
    "06.7",
    "One formula for both grids",
    points=2,
    level="challenge",
    section="The geometric grid",
    hints=[
        "Level teeth mean t_m = c * t_{m-1}**p. Write out t_1, t_2 and t_3 as powers of c.",
        "t_M is c to the power 1 + p + ... + p**(M - 1), and must equal T. Mind the case p = 1.",
    ],
    cases=[(1 / 3, 2), (0.25, 4), (0.8, 3), (0.5, 3), (1.0, 5), (0.7, 1)],
    draw=[
        *[lambda rng: (real(rng, 0.1, 0.99), whole(rng, 1, 9))] * 7,
        lambda rng: (1.0, whole(rng, 1, 20)),
    ],
    mistakes={
        "The sum has one term too many. t_1 is c itself, so M batches give M terms.": (
            lambda p, batches: level_exponent(p, batches + 1)
        ),
        "The sum has one term too few. M batches give M terms.": (
            lambda p, batches: level_exponent(p, batches - 1)
        ),
        "That is the power of c that gives T. You want the power of T that gives c.": (
            lambda *case: 1 / level_exponent(*case)
        ),
        "That is the answer for p = 1/2 only.": lambda p, batches: level_exponent(0.5, batches),
        "The closed form of the sum is 0/0 at p = 1. Treat that case, or add the terms.": (
            lambda p, batches: np.nan
        ),
    },
)
def level_exponent(p: float, batches: int) -> float:
    return 1 / sum(p**i for i in range(batches))


sheet.proof(
    "06.8",
    "The wrong grid for the job",
    section="What each batch buys",
    hints=[
        "Put t_m = T^(m/M) into t_m / sqrt(t_{m-1}). Does the exponent rise or fall with m?",
        "Subtract 1/2 from both exponents. Write e_M as 2^(M-1) / (2^M - 1) first.",
    ],
    rubric={
        "Finds the exponent (m + 1)/(2M') of tooth m, and that the last tooth is the tallest.": 1,
        "Shows that e_M is 1/2 plus 1/(2(2^M - 1)).": 1,
        "Compares the two excesses over 1/2, and concludes that 2^M - 1 batches are needed.": 1,
    },
)

_SOONER = "To lower the worst case, take the first look sooner."
_LATER = "To lower the worst case, take the last look later."

sheet.judgement(
    "06.9",
    "Which end should move?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Does a real policy have teeth?",
    hints=[
        "The worst case is the highest point of the curve. At which gap is it?",
        "A large gap costs the first batch. One still unseen at the last look costs the rest.",
    ],
    numbers=variants(
        grid=[
            [5_000, 15_000, 50_000],
            [80, 300, 50_000],
            [4_000, 12_000, 50_000],
            [100, 400, 50_000],
        ],
        seed=range(100),
    ),
    right=lambda run: _SOONER if run.grid[0] > 1_000 else _LATER,
    wrong={
        _SOONER: (
            "The first batch is cheap here: see how low the curve is at a gap of 1. The tallest "
            "tooth stands at a small gap."
        ),
        _LATER: (
            "The small gaps are cheap here. The curve is highest at a gap of 1, which is seen at "
            "the first look."
        ),
        "No grid could do much better, since the regret is low over a wide range of gaps.": (
            "The worst case is the tallest tooth, however low the rest is. A good grid has level "
            "teeth, and this one does not."
        ),
        "The smallest gap is the hardest to see, so it is the worst case, whatever the grid.": (
            "A tiny gap is hard to see but costs almost nothing. The curve starts low."
        ),
    },
)
