"""Checks for the exercises on designing batches."""

# mypy: disable-error-code="has-type, misc"

import numpy as np
from numpy.random import Generator

from ...bandits import GaussianBandit
from .. import Answer, Given, Sheet, Wrong, variants
from ..draws import real, some_means, whole
lazy from ...theory import etc_regret

sheet = Sheet(__name__)


@sheet.formula(
    "11.1",
    "From a cutoff to γ",
    points=1,
    level="warm-up",
    section="Tuning by hand",
    hints=[
        "Set the two thresholds equal. Both have the factor σ / √τ, which cancels.",
        "That leaves cutoff = sqrt(gamma * log(T * K)). Square both sides.",
    ],
    cases=[(2.1, 50_000, 3), (3.0, 1_000, 10), (0.5, 10**9, 2)],
    draw=lambda rng: (real(rng, 0.5, 6), whole(rng, 100, 10**9), whole(rng, 2, 50)),
    rtol=1e-4,
    mistakes={
        "γ sits under the square root, so the cutoff must be squared.": (
            lambda cutoff, horizon, arms: cutoff / np.log(horizon * arms)
        ),
        "That is the square root of γ. Square it.": lambda *case: np.sqrt(gamma_for(*case)),
        "The logarithm is of T times K, not of T alone.": (
            lambda cutoff, horizon, arms: cutoff**2 / np.log(horizon)
        ),
        "Divide by the logarithm. You multiplied by it.": (
            lambda cutoff, horizon, arms: cutoff**2 * np.log(horizon * arms)
        ),
    },
)
def gamma_for(cutoff: float, horizon: int, arms: int) -> float:
    return cutoff**2 / np.log(horizon * arms)


def _scaling_slips(shop: Given) -> dict[str, list[float]]:
    first, width = 0.012 * shop.visitors, 3.5 * shop.sd
    tau = first / 3
    return {
        "The first batch keeps its share of the budget, not its length.": [600, width / 200**0.5],
        "The threshold is in pounds, so it carries the factor σ.": [first, 3.5 / tau**0.5],
        "τ is the pulls of one arm: a third of the first batch.": [first, width / first**0.5],
        "Use the new first batch for τ.": [first, width / 200**0.5],
        "Give the whole first batch, over all three arms.": [tau, width / tau**0.5],
    }


sheet.value(
    "11.2",
    "Carry a design to another scale",
    name="first_look",
    points=2,
    level="warm-up",
    section="Plan your own experiment",
    hints=[
        "Work out T Δ² / σ² for both problems. Equal values mean equal shares and equal cutoffs.",
        "The threshold is cutoff * σ / √τ, where τ counts the pulls of one arm, not of all three.",
    ],
    numbers=variants(
        visitors=[12_500 * k**2 for k in range(4, 15)],
        max_gap=[10, 2, 4, 6, 8, 12, 14, 16, 18, 20],
        derive=lambda shop: {"sd": round(shop.max_gap * (shop.visitors / 50_000) ** 0.5)},
    ),
    expected=lambda shop: [0.012 * shop.visitors, 3.5 * shop.sd / np.sqrt(0.004 * shop.visitors)],
    rtol=5e-3,
    mistakes=_scaling_slips,
)


def _lags(means: np.ndarray, pulls: np.ndarray, cutoff: float, sd: float) -> np.ndarray:
    own = cutoff * sd / np.sqrt(pulls)
    return (means.max() - means) / ((own + own[means.argmax()]) / 2)


def _shares(lags: np.ndarray, power: int = 2) -> np.ndarray:
    weights = np.maximum(1 - lags, 0) ** power
    return weights / weights.sum()


def _some_look(rng: Generator) -> tuple:
    sd = real(rng, 0.1, 20)
    means = some_means(rng, 0, sd / 2)
    return means, rng.integers(20, 400, size=len(means)), real(rng, 1.5, 4), sd


@sheet.formula(
    "11.3",
    "Fading shares",
    points=2,
    level="core",
    section="The optimal design",
    hints=[
        "Compute cutoff * sd / sqrt(pulls) for every arm, and average each with the leader's.",
        "Clip 1 - u at 0 before you square it, and divide the weights by their sum last.",
    ],
    cases=[
        ([1.0, 0.9, 0.8], [100, 100, 100], 4.0, 1.0),
        ([0.1, 0.6, 0.5, -0.4], [200, 200, 200, 200], 3.0, 1.0),
        ([48.0, 50.0, 51.0], [100, 900, 400], 2.5, 20.0),
        ([0.011, 0.004, 0.013], [3_000, 1_000, 5_000], 2.0, 0.1),
    ],
    draw=_some_look,
    mistakes={
        "These are the weights. Divide by their sum, so that the shares add up to 1.": (
            lambda *case: np.maximum(1 - _lags(*case), 0) ** 2
        ),
        "An arm with a lag above 1 gets a share: squaring made 1 - u positive. Clip it first.": (
            lambda *case: (1 - _lags(*case)) ** 2 / ((1 - _lags(*case)) ** 2).sum()
        ),
        "The weight is (1 - u) squared.": lambda *case: _shares(_lags(*case), power=1),
        "The threshold must carry the noise scale sd.": (
            lambda means, pulls, cutoff, sd: fading_shares(means, pulls, cutoff, 1)
        ),
        "This uses each arm's own count alone. Average its threshold with the leader's.": (
            lambda means, pulls, cutoff, sd: _shares(
                (means.max() - means) * np.sqrt(pulls) / (cutoff * sd)
            )
        ),
        "The threshold is the average of the two terms, not their sum.": (
            lambda *case: _shares(_lags(*case) / 2)
        ),
    },
)
def fading_shares(means: np.ndarray, pulls: np.ndarray, cutoff: float, sd: float) -> np.ndarray:
    return _shares(_lags(means, pulls, cutoff, sd))


@sheet.formula(
    "11.4",
    "Balance two bills",
    points=2,
    level="core",
    section="Rates hide constants",
    hints=[
        "Put x = Δ √(n/2) / σ. The second bill becomes T σ √(2/n) times x Φ(-x).",
        "One bill rises with n and the other falls, so the larger is least where they are equal.",
        "Solve n * max_gap = 0.17 * T * sd * sqrt(2 / n) for n.",
    ],
    cases=[(50_000, 1.0, 1.0), (10**6, 0.01, 0.1), (200_000, 10.0, 20.0), (10**9, 3.0, 1.0)],
    rtol=5e-3,
    draw=lambda rng: (whole(rng, 10**5, 10**9), real(rng, 0.2, 5), real(rng, 0.2, 5)),
    mistakes={
        "The √2 is lost. A difference of two means has the standard error σ √(2/n).": (
            lambda horizon, max_gap, sd: (0.17 * horizon * sd / max_gap) ** (2 / 3)
        ),
        "That is the whole first batch. Return the pulls of one arm.": (
            lambda *case: 2 * best_n(*case)
        ),
        "The noise scale is missing. Noisier rewards need a longer first batch.": (
            lambda horizon, max_gap, sd: best_n(horizon, max_gap, 1)
        ),
        "The largest gap is missing. A larger one makes exploring dearer.": (
            lambda horizon, max_gap, sd: best_n(horizon, 1, sd)
        ),
        "0.17 is already the peak of x times Φ(-x). Do not multiply by x = 0.75 again.": (
            lambda *case: 0.75 ** (2 / 3) * best_n(*case)
        ),
        "That is n to the power 3/2. Raise it to the power 2/3.": (
            lambda *case: best_n(*case) ** 1.5
        ),
    },
)
def best_n(horizon: int, max_gap: float, sd: float) -> float:
    return (0.17 * np.sqrt(2) * horizon * sd / max_gap) ** (2 / 3)


@sheet.formula(
    "11.5",
    "Find the bug in an audit",
    points=2,
    level="core",
    section="The worst case of each grid",
    hints=[
        "The adversary picks the instance before any reward is drawn. When does the code pick it?",
        "The standard error belongs to a mean over runs. What is the code's divisor counting?",
        "Average each row. Take the worst row, and divide its std by the root of its length.",
    ],
    cases=[
        [[0.0, 90.0, 0.0, 10.0], [30.0, 30.0, 40.0, 20.0]],
        [[5.0, 7.0, 9.0, 3.0, 6.0], [0.0, 0.0, 50.0, 0.0, 0.0], [8.0, 8.0, 8.0, 9.0, 7.0]],
        [[300.0, 100.0, 200.0], [0.0, 400.0, 50.0]],
    ],
    draw=lambda rng: rng.uniform(0, 500, rng.integers(2, 6, size=2)).round(3),
    mistakes={
        "Both bugs are still there. Try two rows whose large values fall in different runs.": (
            lambda table: _summary(table.max(axis=0), len(table))
        ),
        "One bug is left: the worst instance is chosen run by run, after the luck is known.": (
            lambda table: _summary(table.max(axis=0), table.shape[1])
        ),
        "One bug is left: the standard error divides by the root of the number of instances.": (
            lambda table: _summary(table[table.mean(axis=1).argmax()], len(table))
        ),
        "The standard error must be that of the worst instance, not the largest of any.": (
            lambda table: (audit(table)[0], max(_summary(row, len(row))[1] for row in table))
        ),
        "Keep ddof=1 in the standard deviation.": (
            lambda table: np.multiply(audit(table), [1, np.sqrt(1 - 1 / table.shape[1])])
        ),
    },
)
def audit(table: np.ndarray) -> tuple[float, float]:
    return _summary(table[table.mean(axis=1).argmax()], table.shape[1])


def _summary(regrets: np.ndarray, count: int) -> tuple[float, float]:
    return regrets.mean(), regrets.std(ddof=1) / np.sqrt(count)


adversary = sheet.exercise(
    "11.6",
    "Be the adversary",
    name="nasty_gaps",
    points=3,
    level="challenge",
    section="Tuning by machine",
    hints=[
        "Each rival can run up one of two bills: exploring it, or being chosen by mistake.",
        "Only one arm can be chosen by mistake, so a second close rival adds less than the first.",
        "Put some rivals at the largest gap, and try 0.02 to 0.1 times sd for the rest.",
    ],
    numbers=variants(
        sd=[1, *range(2, 100)],
        derive=lambda rules: {"claim": 1_200 * rules.sd, "target": 1_380 * rules.sd},
    ),
)


@adversary.part
def _(answer: Answer) -> str:
    sd = answer.given.sd
    gaps = np.array(answer.value, dtype=float) / sd
    if gaps.shape != (4,) or not np.all((gaps >= 0) & (gaps <= 1)) or gaps.min() != 0:
        message = "Give four gaps between 0 and sd, one of them the best arm's 0."
        raise Wrong(message, got=answer.value)
    regret = sd * float(etc_regret(GaussianBandit(-gaps), 50_000, 400))
    if regret >= answer.given.target:
        return f"The regret is {regret:,.0f}."
    rivals = np.sort(gaps)[1:]
    if rivals[0] == rivals[-1]:
        message = "Equal rivals cannot do it. Give them different jobs."
    elif rivals[-1] < 1:
        message = "A rival that will never be chosen should cost as much as it can to explore."
    elif rivals[1] < 1:
        message = "A second close rival adds less than it would cost to explore at the largest gap."
    else:
        message = "The right shape. Now move the close rival, so that gap times chance is largest."
    raise Wrong(message, regret=f"{regret:,.0f}", credit=0.5 * (regret > 1_250 * sd))


sheet.proof(
    "11.7",
    "A certificate of optimality",
    section="Designing for a prior",
    hints=[
        "An average over instances is at most the largest value. Apply that to any rival design.",
        "Chain three steps: the rival's worst case, its average, and the average of d*.",
    ],
    rubric={
        "Shows that any design's worst case is at least its average under the prior.": 1,
        "Uses that d* has the least average, and that its average equals its worst case.": 1,
        "Shows that the condition forces equal regret, W(d*), on every instance of the prior.": 1,
    },
)

_LONG = "Run the long test: over the gaps that are possible, its highest regret is the lower one."
_SHORT = "Run the short test: over the gaps that are possible, its highest regret is the lower one."

sheet.judgement(
    "11.8",
    "Which design would you run?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Tuning by hand",
    hints=[
        "Gaps above max_gap cannot happen. Cover that part of the figure with your hand.",
        "In what is left, find the highest point of each curve.",
    ],
    numbers=variants(max_gap=[0.2, 0.7, 0.15, 0.6, 0.25, 0.8], seed=range(100)),
    right=lambda run: _LONG if run.max_gap < 0.35 else _SHORT,
    wrong={
        _LONG: (
            "Follow the long test's curve up to your largest gap. Its ramp ends above the short "
            "test's hump."
        ),
        _SHORT: (
            "The long test's ramp is high only at gaps that you have ruled out. Left of the line, "
            "the short test's hump is the highest point."
        ),
        (
            "Run whichever test is lower at the largest possible gap, since that gap is the worst "
            "case."
        ): (
            "Only a ramp peaks at the largest gap. A hump at a small gap can be higher, so "
            "compare the highest points."
        ),
        "The curves cross, so neither test has the lower worst case.": (
            "Crossing means that neither wins at every gap. Each still has one highest point, and "
            "those can be compared."
        ),
    },
)
