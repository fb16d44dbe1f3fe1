"""Checks for the exercises on inference after adapting, and the capstone."""

# mypy: disable-error-code="has-type, misc"

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .. import Answer, Given, Sheet, Wrong, variants
from ..capstone import add_capstone
from ..draws import distinct, real, whole

sheet = Sheet(__name__)

EXPERIMENTS = [
    ([[50, 50], [10, 90]], [[5.0, 20.0], [4.0, 27.0]], 1.0),
    ([[20, 20], [30, 10], [36, 4]], [[14.0, -3.0], [9.0, 6.0], [21.0, -2.0]], 2.0),
    ([[500, 500], [200, 800]], [[50.0, 70.0], [18.0, 120.0]], 0.3),
]


def _some_experiment(rng: Generator) -> tuple:
    pulls = rng.integers(5, 400, size=(rng.integers(1, 6), 2))
    return pulls, rng.normal(0.3 * pulls, np.sqrt(pulls)).round(1), real(rng, 0.2, 5)


def _with_weights(rng: Generator) -> tuple:
    pulls, totals, sd = _some_experiment(rng)
    return pulls, totals, sd, distinct(rng, len(pulls), 0, 10)


def _parts(pulls: np.ndarray, totals: np.ndarray, sd: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the difference of means and its standard error, for each row."""
    return np.diff(totals / pulls)[..., 0], sd * np.sqrt((1 / pulls).sum(axis=-1))


@sheet.formula(
    "13.1",
    "The pooled z",
    points=1,
    level="warm-up",
    section="The pooled test errs too often",
    hints=[
        "Add up the batches first: pulls.sum(axis=0) and totals.sum(axis=0).",
        "Divide the difference of the two means by sd * sqrt(1 / N0 + 1 / N1).",
    ],
    cases=EXPERIMENTS,
    draw=_some_experiment,
    mistakes={
        "The sign is reversed: take arm 1 minus arm 0.": lambda *data: -pooled_z(*data),
        "The noise scale is missing.": lambda n, total, sd: pooled_z(n, total, 1.0),
        "The standard error has 1/N0 + 1/N1 under its root, not 1/(N0 + N1).": (
            lambda n, total, sd: _parts(n.sum(0), total.sum(0), sd)[0] * np.sqrt(n.sum()) / sd
        ),
        "This averages the batches' means. Divide each arm's whole total by all its pulls.": (
            lambda n, total, sd: _parts(n, total, sd)[0].mean() / _parts(n.sum(0), n[0], sd)[1]
        ),
    },
)
def pooled_z(pulls: np.ndarray, totals: np.ndarray, sd: float) -> float:
    return np.divide(*_parts(pulls.sum(axis=0), totals.sum(axis=0), sd))


@sheet.formula(
    "13.2",
    "The batched Z, with weights",
    points=2,
    level="core",
    section="Batched least squares",
    hints=[
        "Find each batch's z from that batch's row alone.",
        "Variances of independent terms add, and the term v * z has variance v**2.",
        "Divide the weighted sum by the square root of the sum of the squared weights.",
    ],
    cases=[
        (*data, weights)
        for data, weights in zip(EXPERIMENTS, ([1, 3], [2, 1, 2], [10, 20]), strict=True)
    ],
    draw=_with_weights,
    mistakes={
        "That is a weighted average, whose variance is below 1. Variances add, not weights.": (
            lambda n, total, sd, v: batched_z(n, total, sd, v) * np.linalg.norm(v) / v.sum()
        ),
        "Dividing by the root of the number of batches is right only when every weight is 1.": (
            lambda n, total, sd, v: batched_z(n, total, sd, v) * np.sqrt(np.mean(v**2))
        ),
        "A weight multiplies the variance by its square. Square the weights under the root.": (
            lambda n, total, sd, v: batched_z(n, total, sd, v) * np.sqrt(v @ v / v.sum())
        ),
        "The weights are not used.": lambda n, total, sd, v: batched_z(n, total, sd, v**0),
        "The noise scale is missing.": lambda n, total, sd, v: batched_z(n, total, 1.0, v),
        "The sign is reversed: take arm 1 minus arm 0.": lambda *data: -batched_z(*data),
    },
)
def batched_z(pulls: np.ndarray, totals: np.ndarray, sd: float, weights: np.ndarray) -> float:
    return weights @ np.divide(*_parts(pulls, totals, sd)) / np.linalg.norm(weights)


@sheet.formula(
    "13.3",
    "The gap that is not there",
    points=2,
    level="core",
    section="Sample means are biased",
    hints=[
        "After n pulls each, the leader's mean averages s / sqrt(pi), with s = sd / sqrt(n).",
        "The loser keeps its error. The winner's n pulls are diluted among its horizon - n.",
    ],
    cases=[(10, 100, 1.0), (25, 1_000, 2.0), (400, 1_000, 0.1)],
    draw=lambda rng: (whole(rng, 1, 200), whole(rng, 400, 5_000), real(rng, 0.1, 5)),
    mistakes={
        "That is the gap at the moment of the choice. The winner's later pulls dilute its luck.": (
            lambda n, horizon, sd: 2 * sd / np.sqrt(np.pi * n)
        ),
        "That is the loser's part alone. The winner keeps a little of its luck.": (
            lambda n, horizon, sd: sd / np.sqrt(np.pi * n)
        ),
        "The winner ends with horizon - n pulls, since the loser had n.": (
            lambda n, horizon, sd: sd / np.sqrt(np.pi * n) * (1 + n / horizon)
        ),
        "The loser's error is negative, so subtracting it adds to the gap.": (
            lambda n, horizon, sd: sd / np.sqrt(np.pi * n) * (n / (horizon - n) - 1)
        ),
    },
)
def apparent_gap(n: int, horizon: int, sd: float) -> float:
    return sd / np.sqrt(np.pi * n) * horizon / (horizon - n)


def _interval(pulls: np.ndarray, totals: np.ndarray, sd: float, root: float) -> np.ndarray:
    difference, se = _parts(pulls, totals, sd)
    return (np.sum(difference / se) + np.array([-1.96, 1.96]) * root) / np.sum(1 / se)


@sheet.formula(
    "13.4",
    "Find the bug in an interval",
    points=2,
    level="core",
    section="From a test to an interval",
    hints=[
        "Which rewards may go into batch m's difference, if the scores are to be independent?",
        "With M identical batches the width should shrink like 1 / sqrt(M). Does it?",
    ],
    cases=EXPERIMENTS,
    draw=_some_experiment,
    mistakes={
        "Both bugs are still there. One is in the data for each batch, and one in the width.": (
            lambda n, total, sd: _interval(n.cumsum(0), total.cumsum(0), sd, 1)
        ),
        "One bug is left: running totals reuse early rewards. Score each batch alone.": (
            lambda n, total, sd: interval(n.cumsum(0), total.cumsum(0), sd)
        ),
        "One bug is left: a sum of M scores has standard deviation sqrt(M), not 1.": (
            lambda n, total, sd: _interval(n, total, sd, 1)
        ),
    },
)
def interval(pulls: np.ndarray, totals: np.ndarray, sd: float) -> np.ndarray:
    return _interval(pulls, totals, sd, np.sqrt(len(pulls)))


def _subjects(plan: Given) -> float:
    return 2.8**2 * plan.rate * (1 - plan.rate) / plan.gap**2 / (plan.share * (1 - plan.share))


def _power_slips(plan: Given) -> dict[str, float]:
    right, share = _subjects(plan), plan.share
    return {
        "That is the number for an even split. Use the given share.": 4
        * share
        * (1 - share)
        * right,
        "That takes the noise scale to be 1.": right / (plan.rate * (1 - plan.rate)),
        "A gap of 1.96 standard errors is found only half of the time. Use 2.8.": right * 0.7**2,
        "That is the smaller arm alone. Count the subjects of both.": right * share,
    }


sheet.value(
    "13.5",
    "The price of a lopsided split",
    name="subjects_needed",
    points=1,
    level="core",
    section="What adapting costs",
    hints=[
        "The standard error is sigma / sqrt(T * share * (1 - share)).",
        "Set gap / (the standard error) equal to 2.8, and solve for T.",
    ],
    numbers=variants(
        rate=[0.04, 0.03, 0.05, 0.06, 0.07, 0.08, 0.09, 0.12],
        gap=[0.01, 0.004, 0.005, 0.006, 0.008, 0.015],
        share=[0.2, 0.1, 0.15, 0.25, 0.3],
    ),
    expected=_subjects,
    rtol=5e-3,
    mistakes=_power_slips,
)

FIRST, SECOND, TARGET = 50, 400, 0.065
fooling = sheet.exercise(
    "13.6",
    "Fool the pooled test",
    name="share(z)",
    points=3,
    level="challenge",
    section="The pooled test errs too often",
    hints=[
        "A lucky first batch survives in the pooled z only if one arm gets few new pulls.",
        "An unremarkable first batch is no use to you. What split gives z the most fresh noise?",
        "Split evenly when abs(z) is small, and give everything to one arm when it is large.",
    ],
)


def false_alarms(z: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return the chance that the pooled test rejects, given the first z and arm 1's share.

    Given z, each arm's first total is ±z √(FIRST / 2) plus one shared normal of variance
    FIRST / 2. The pooled difference is linear in that and in the new rewards, so it is normal.
    """
    new = np.round(SECOND * np.array([1 - share, share]))
    inverse = 1 / (FIRST + new)
    mean = z * np.sqrt(FIRST / 2) * inverse.sum(axis=0)
    sd = np.sqrt(FIRST / 2 * (inverse[1] - inverse[0]) ** 2 + (new * inverse**2).sum(axis=0))
    cutoff = 1.96 * np.sqrt(inverse.sum(axis=0))
    erfc = np.vectorize(math.erfc)
    return (erfc((cutoff - mean) / sd / 2**0.5) + erfc((cutoff + mean) / sd / 2**0.5)) / 2


def _on_each(share: Callable[[float], float], z: list[float]) -> list[float]:
    return [share(value) for value in z]


@fooling.part
def _(answer: Answer) -> str:
    z = np.linspace(-4.99, 4.99, 500) + answer.rng.uniform(-1e-6, 1e-6)  # new, with the same sum
    shares = np.array(answer.via(_on_each, z.tolist()), dtype=float)
    if shares.shape != z.shape or not np.all((shares >= 0) & (shares <= 1)):
        raise Wrong("share(z) must return one number from 0 to 1, for every z.")
    error = np.average(false_alarms(z, shares), weights=np.exp(-(z**2) / 2))
    rate = f"{error:.2%}"
    if np.ptp(shares) == 0:
        raise Wrong("A split that ignores the data leaves the test exactly right.", error_rate=rate)
    if np.ptp(abs(shares - 0.5)) < 1e-9:
        message = "It makes no difference which arm you starve. Let z decide whether to starve one."
        raise Wrong(message, error_rate=rate)
    if error <= 0.05:
        message = "This washes out a lucky first batch. Starve an arm when z is large, not small."
        raise Wrong(message, error_rate=rate)
    if error < TARGET:
        message = (
            "The test errs too often, but not yet enough. Make the switch sharper, or move it."
        )
        raise Wrong(message, error_rate=rate, credit=0.5)
    return f"The pooled test errs in {rate} of experiments."


sheet.proof(
    "13.7",
    "The bias is a covariance",
    section="Any policy that chases rewards does this",
    hints=[
        "S - mu N is the sum over t of I_t (X_t - mu). Are the two factors independent?",
        "Write S as N times the sample mean, and use E[UV] = Cov(U, V) + E[U] E[V].",
    ],
    rubric={
        "Says why I_t is independent of X_t: the choice is made before the reward is drawn.": 1,
        "Sums over the rounds to get E[S] = mu E[N].": 1,
        "Writes S as N times the sample mean, expands with the covariance and divides by E[N].": 2,
    },
)

add_capstone(sheet, "13.8")

_BOTH = "Both tests keep their promise here, in spite of the drift."
_BATCHED = "Only the batched test keeps its promise here. The pooled one takes the drift for a gap."

sheet.judgement(
    "13.9",
    "Which test can you trust?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="The pooled test errs too often",
    hints=[
        "The arms are equal, so every rejection is a false alarm. How many does a 5% test allow?",
        "Drift fools a pooled mean only if the arms get different shares of the good times.",
    ],
    numbers=variants(
        shares=[[0.5, 0.8], [0.8, 0.8], [0.5, 0.85], [0.7, 0.7]],
        drift=[0.4, 0.5, 0.6],
        seed=range(100),
    ),
    right=lambda run: _BOTH if run.shares[0] == run.shares[1] else _BATCHED,
    wrong={
        _BOTH: "The pooled test rejects far more than 5% of the time, although the arms are equal.",
        _BATCHED: (
            "Both rates are within noise of 5%. With the same split in both batches, the drift "
            "lifts the two pooled means alike."
        ),
        "Whichever test rejects more often is the more powerful, and should be preferred.": (
            "Power is the chance of finding a real gap. Here there is none, so every rejection is "
            "an error."
        ),
        "Even the batched test rejects in some experiments, so the drift has fooled it too.": (
            "A test at the 5% level is meant to reject 5% of the time when the arms are equal, "
            "and that is what it does."
        ),
    },
)
