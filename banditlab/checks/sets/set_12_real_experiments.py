"""Checks for the exercises on real experiments."""

# mypy: disable-error-code="has-type, misc"

from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator

from .. import Answer, Given, Sheet, Wrong, expect, variants
from ..draws import distinct, real, whole

sheet = Sheet(__name__)


@sheet.formula(
    "12.1",
    "How many readers?",
    points=1,
    level="warm-up",
    section="The noise scale is not 1",
    hints=[
        "Set the threshold equal to the gap, and square both sides.",
        "The square of the noise scale is p(1 - p). Solve gap**2 = p(1 - p) log(TK) / tau for tau.",
    ],
    cases=[(0.01, 0.005, 15_000, 5), (0.37, 0.0125, 19_435, 2), (0.04, 0.02, 30_000, 3)],
    draw=lambda rng: (
        real(rng, 0.005, 0.6),
        real(rng, 0.002, 0.1),
        whole(rng, 1_000, 10**6),
        whole(rng, 2, 9),
    ),
    mistakes={
        "That takes the noise scale to be 1. For a rate p it is sqrt(p(1 - p)).": (
            lambda p, *rest: readers_needed(p, *rest) / (p * (1 - p))
        ),
        "The noise scale must be squared too: its square is p(1 - p).": (
            lambda p, *rest: readers_needed(p, *rest) / np.sqrt(p * (1 - p))
        ),
        "p(1 - p) is already the variance. Do not square it again.": (
            lambda p, *rest: readers_needed(p, *rest) * p * (1 - p)
        ),
        "The gap must be squared: half the gap takes four times the readers.": (
            lambda p, gap, *rest: readers_needed(p, gap, *rest) * gap
        ),
        "That counts the readers of all arms. tau is the pulls of each one.": (
            lambda p, gap, horizon, arms: readers_needed(p, gap, horizon, arms) * arms
        ),
        "Return the exact value, without rounding.": lambda *case: np.ceil(readers_needed(*case)),
    },
)
def readers_needed(p: float, gap: float, horizon: int, arms: int) -> float:
    return p * (1 - p) * np.log(horizon * arms) / gap**2


def _some_test(rng: Generator) -> tuple:
    impressions = rng.integers(50, 4_000, size=rng.integers(2, 7))
    return rng.binomial(impressions, 0.03), impressions, whole(rng, 10, 5_000)


@sheet.formula(
    "12.2",
    "Shrink the rates",
    points=2,
    level="warm-up",
    section="Observed rates flatter the winner",
    hints=[
        "First find p: all the test's clicks divided by all its impressions.",
        "Each headline gains `strength` imaginary impressions, and strength * p imaginary clicks.",
    ],
    cases=[
        ([68, 63, 39], [2_629, 2_661, 2_551], 1_600),
        ([0, 30], [100, 3_000], 1_600),
        ([5, 1, 12], [200, 400, 300], 50),
    ],
    draw=_some_test,
    mistakes={
        "These are the observed rates, with no shrinkage.": lambda c, n, k: c / n,
        "p is total clicks over total impressions, not the average of the headlines' rates.": (
            lambda c, n, k: (k * np.mean(c / n) + c) / (k + n)
        ),
        "The imaginary impressions are missing from the denominator.": (
            lambda c, n, k: shrink(c, n, k) * (k + n) / n
        ),
        "This shrinks towards 0. The imaginary impressions bring clicks too, at the rate p.": (
            lambda c, n, k: c / (k + n)
        ),
    },
)
def shrink(clicks: np.ndarray, impressions: np.ndarray, strength: float) -> np.ndarray:
    return (strength * clicks.sum() / impressions.sum() + clicks) / (strength + impressions)


def _some_outcomes(rng: Generator) -> tuple:
    known, pending = distinct(rng, whole(rng, 1, 7), 0, 10), [np.nan] * rng.integers(5)
    return rng.permutation([*known, *pending]), whole(rng, 12, 500)


@sheet.formula(
    "12.3",
    "Find the bug in a progress report",
    points=2,
    level="core",
    section="Your own experiment, start to finish",
    hints=[
        "Try one success and nine pending outcomes. What do you know, and what have you spent?",
        "A pending subject must count in one of the two numbers and not in the other.",
    ],
    cases=[
        ([1.0, np.nan, 0.0, 1.0], 10),
        ([np.nan, np.nan, np.nan, 1.0, 0.0], 100),
        ([12.5, 3.0, np.nan], 3),
    ],
    draw=_some_outcomes,
    mistakes={
        "Both bugs are still there. Both are in how a pending subject is counted.": (
            lambda x, budget: (np.nansum(x) / len(x), budget - np.isfinite(x).sum())
        ),
        "One bug is left: the estimate counts each pending outcome as a zero.": (
            lambda x, budget: (np.nansum(x) / len(x), budget - len(x))
        ),
        "One bug is left: pending subjects have been treated, so they have used the budget.": (
            lambda x, budget: (np.nanmean(x), budget - np.isfinite(x).sum())
        ),
    },
)
def progress(outcomes: np.ndarray, budget: int) -> tuple[float, int]:
    return np.nanmean(outcomes), budget - len(outcomes)


def _report(shop: Given) -> dict[str, list[int]]:
    """The page with 14 orders is as good as the best, but slow to decide."""
    return {"undecided": (200 * (shop.orders == 14)).tolist()}


planning = sheet.exercise(
    "12.4",
    "Plan the next batch",
    name="next_batch",
    points=2,
    level="core",
    section="Your own experiment, start to finish",
    hints=[
        "Create bl.Experiment(policy, ['A', 'B', 'C', 'D'], binary=True), and record batch 1.",
        "Tell record your column names: arm='Page', subjects='Visitors', and two more.",
        "The last two are total='Orders' and pending='Undecided'. Then allocation().to_dict().",
    ],
    numbers=[
        *variants(_report, grid=[[1_200, 6_000, 20_000]], orders=[[45, 40, 14, 9]]),
        *variants(
            _report,
            grid=[[1_200, end, 20_000] for end in range(6_240, 12_000, 240)],
            orders=map(list, permutations([45, 40, 14, 9])),
        ),
    ],
)


def _by_page(plan: Any) -> Any:
    """Take the Series that `allocation` returns as the dict that it stands for."""
    return plan.to_dict() if hasattr(plan, "to_dict") else plan


@planning.part
def _(answer: Answer) -> None:
    (first, second, _), orders = answer.given.grid, answer.given.orders

    def split(size: int, fewest_orders: int) -> dict[str, int]:
        kept = orders >= fewest_orders
        return dict(zip("ABCD", size * kept // kept.sum(), strict=True))

    mistakes = {
        "A good page was dropped: its undecided visitors counted as failures. They are pending.": (
            split(second - first, 40)
        ),
        "Nothing was dropped, as happens with a noise scale of 1. Let it be estimated.": (
            split(second - first, 0)
        ),
        "That is the first batch. Record the results before you ask for the next.": split(first, 0),
        "The grid counts visitors in all, and those of batch 1 have been used.": split(second, 14),
    }
    plan, other = split(second - first, 14), "That is not the right batch."
    expect(answer.via(_by_page), plan, mistakes, otherwise=other, reveal=False)


def _picked(choose: np.ndarray, score: np.ndarray) -> float:
    return score[np.arange(len(score)), choose.argmax(axis=1)].mean()


def _some_halves(rng: Generator) -> tuple:
    tests, arms = rng.integers([1, 2], 5)
    return tuple(distinct(rng, 2 * tests * arms, 0, 0.1).reshape(2, tests, arms))


@sheet.formula(
    "12.5",
    "Score a winner honestly",
    points=2,
    level="core",
    section="Observed rates flatter the winner",
    hints=[
        "Use `first` only to choose. Everything that you add up comes from `second`.",
        "first.argmax(axis=1) gives each test's winner, and second[rows, winners] their rates.",
    ],
    cases=[
        ([[0.02, 0.01], [0.01, 0.04]], [[0.012, 0.016], [0.02, 0.03]]),
        ([[0.1, 0.3, 0.2], [0.5, 0.1, 0.2]], [[0.25, 0.2, 0.1], [0.4, 0.2, 0.35]]),
        ([[0.03, 0.05, 0.01]], [[0.04, 0.01, 0.02]]),
    ],
    draw=_some_halves,
    mistakes={
        "This scores the winner on the half that chose it, so its luck is counted.": (
            lambda first, second: honest_gain(first, first)
        ),
        "This chooses the winner on the second half, which is the half that scores it.": (
            lambda first, second: honest_gain(second, second)
        ),
        "The halves are swapped: choose on the first and score on the second.": (
            lambda first, second: honest_gain(second, first)
        ),
        "That is the winners' rate. Subtract what an even split gets.": _picked,
        "Take the even split's rate from the second half too.": (
            lambda first, second: _picked(first, second) - first.mean()
        ),
        "Return a difference of rates, not a proportion.": (
            lambda first, second: honest_gain(first, second) / second.mean()
        ),
    },
)
def honest_gain(first: np.ndarray, second: np.ndarray) -> float:
    return _picked(first, second) - second.mean()


reversal = sheet.exercise(
    "12.6",
    "Better every year, and worse in all",
    name="trial",
    points=3,
    level="challenge",
    section="A trial where adapting would not help",
    hints=[
        "Make one year good for both arms, and the other bad for both.",
        "Give the better arm most of its patients in the bad year, and the other in the good year.",
    ],
    numbers=variants(
        patients=[1_000, *range(1_100, 3_000, 100)],
        lowest=[0.3, 0.1, 0.15, 0.2, 0.25, 0.35, 0.4, 0.45, 0.5],
        derive=lambda rules: {"highest": round(rules.lowest + 0.15, 2)},
    ),
)


@reversal.part
def _(answer: Answer) -> str:
    trial, rules = answer.value, answer.given
    if not isinstance(trial, dict) or sorted(trial) != ["patients", "rates"]:
        raise Wrong('The answer must be a dict with the keys "rates" and "patients".', got=trial)
    rates, patients = (np.array(trial[key], dtype=float) for key in ("rates", "patients"))
    if rates.shape != (2, 2) or patients.shape != (2, 2):
        raise Wrong("Each table needs a row for each year and a column for each arm.", got=trial)
    if not np.all((rates >= rules.lowest - 1e-9) & (rates <= rules.highest + 1e-9)):
        allowed = f"{rules.lowest} to {rules.highest}"
        raise Wrong("Every rate must lie in the allowed range.", rates=rates, allowed=allowed)
    enough = np.all(10 * patients >= rules.patients) and not np.any(patients % 1)
    if not enough or np.any(patients.sum(axis=1) != rules.patients):
        message = "Split all of each year's patients, in whole numbers, with at least 10% an arm."
        raise Wrong(message, patients=patients, each_year=rules.patients)
    if np.any(rates[:, 1] - rates[:, 0] < 0.02 - 1e-9):
        raise Wrong("Arm 1 must be at least 2 points better in each year.", rates=rates)
    pooled = (rates * patients).sum(axis=0) / patients.sum(axis=0)
    behind = pooled[0] - pooled[1]
    if patients[0, 0] == patients[1, 0]:
        message = "With the same split in both years, drift treats the arms alike. Vary the split."
        raise Wrong(message, pooled_rates=pooled)
    if behind <= 0:
        message = "Arm 1 still looks better. Put more of its patients in a much worse year."
        raise Wrong(message, pooled_rates=pooled)
    if behind < 0.05 - 1e-9:
        message = "The order is reversed, but not yet by 5 points. Push the drift and the split."
        raise Wrong(message, pooled_rates=pooled, credit=0.5)
    return f"Pooled, the better arm trails by {100 * behind:.1f} points."


sheet.proof(
    "12.7",
    "The winner's curse, and its cure",
    section="Observed rates flatter the winner",
    hints=[
        "For (a), the largest estimate is at least the estimate of the truly best arm.",
        "For (b), write Y_W as the sum over a of 1{W = a} Y_a. W depends only on the X's.",
    ],
    rubric={
        "Bounds the largest estimate below by the best arm's estimate, and takes expectations.": 1,
        "Notes that the chosen arm's true mean is at most the best mean, which gives (a).": 1,
        "Splits over the value of W and uses its independence from the second half for (b).": 2,
    },
)

_REAL = "Part of the winners' gain is real, and the second figure is the one to report."
_LUCK = "The winners' gain is all luck, as far as these data can tell."

sheet.judgement(
    "12.8",
    "How good are the winners?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Observed rates flatter the winner",
    hints=[
        "Which half had no say in choosing the winner?",
        "Compare the gain in that half with 0, and with its standard error.",
    ],
    numbers=variants(spread=[0.002, 0.0, 0.003, 0.0], seed=range(100)),
    right=lambda run: _REAL if run.spread else _LUCK,
    wrong={
        _REAL: (
            "On the half that did not choose them, the winners are no better than the rest. No "
            "gain is left to be real."
        ),
        _LUCK: (
            "On the half that did not choose them, the winners still lead by many standard "
            "errors. That part is real."
        ),
        "The winners were as good as the first half says, and readers then tired of them.": (
            "The true rates are the same in both halves. The first figure is higher because the "
            "winners were picked for their luck in it."
        ),
        (
            "The best estimate of the true gain is the average of the two figures, which uses all "
            "the data."
        ): (
            "Half of a bias is still a bias. Only the half that had no say in the choice is honest."
        ),
    },
)
