"""Checks for the exercises on confidence intervals."""

# mypy: disable-error-code="has-type, misc"

import math
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from .. import Answer, Given, Sheet, Wrong, variants
from ..draws import distinct, real, some_means, whole

sheet = Sheet(__name__)


def _pulls(radius: float, level: float, width: float) -> float:
    return width**2 * level / (2 * radius**2)


@sheet.formula(
    "03.1",
    "How many pulls?",
    points=1,
    level="warm-up",
    section="Bounded and Gaussian rewards",
    hints=[
        "Take the row of the lesson's table for a range of width w = high - low.",
        "Square both sides of radius = w * sqrt(log(2 / delta) / (2 N)), solve, and round up.",
    ],
    cases=[(0.1, 0.05, 0, 1), (0.03, 0.01, 0, 1), (0.25, 0.05, 1, 5), (0.5, 0.001, -10, 10)],
    draw=lambda rng: (
        real(rng, 0.05, 0.5),
        real(rng, 0.001, 0.3),
        *np.sort(distinct(rng, 2, -5, 5)),
    ),
    mistakes={
        "Round up to a whole number of pulls.": (
            lambda rho, delta, low, high: _pulls(rho, math.log(2 / delta), high - low)
        ),
        "One pull short: rounding down leaves the radius a little too large.": (
            lambda *case: pulls_needed(*case) - 1
        ),
        "That covers one tail only. An average can miss on either side, so use 2 / delta.": (
            lambda rho, delta, low, high: math.ceil(_pulls(rho, -math.log(delta), high - low))
        ),
        "Use the natural logarithm, np.log, not the one to base 10.": (
            lambda rho, delta, low, high: math.ceil(_pulls(rho, math.log10(2 / delta), high - low))
        ),
        "This takes the rewards to lie in [0, 1]. The radius grows with high - low.": (
            lambda rho, delta, low, high: pulls_needed(rho, delta, 0, 1)
        ),
        "The width of the range must be squared, like the radius.": (
            lambda rho, delta, low, high: pulls_needed(rho, delta, 0, math.sqrt(high - low))
        ),
        "Four times too many: the scale σ is half the width of the range.": (
            lambda rho, delta, low, high: pulls_needed(rho, delta, 2 * low, 2 * high)
        ),
    },
)
def pulls_needed(radius: float, delta: float, low: float, high: float) -> int:
    return math.ceil(_pulls(radius, math.log(2 / delta), high - low))


def _around(pulls: np.ndarray, totals: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """The intervals whose radius after one pull would be `radius`."""
    n = np.maximum(pulls, 1)
    half = np.where(pulls > 0, radius / np.sqrt(n), np.inf)
    return np.array([totals / n - half, totals / n + half])


def _some_data(fewest: int, rng: Generator) -> tuple:
    means = some_means(rng, -1, 1)
    pulls = rng.permutation([fewest, *(whole(rng, 1, 900) for _ in means[1:])])
    return pulls, (pulls * means).round(2), real(rng, 0.001, 0.3), real(rng, 0.1, 5)


@sheet.formula(
    "03.2",
    "Intervals for all the arms",
    points=2,
    level="warm-up",
    section="Many arms at once",
    hints=[
        "Each arm gets delta / K of the budget, and a radius from its own number of pulls.",
        "Start with low = -inf and high = inf everywhere, and fill in the arms with pulls > 0.",
    ],
    cases=[
        ([100, 100, 100], [62.0, 53.0, 49.0], 0.05, 0.5),
        ([10, 400], [7.0, -30.0], 0.01, 2.0),
        ([5, 20, 80, 9], [1.0, 12.0, 44.0, 3.0], 0.2, 1.0),
        ([25, 0, 4], [10.0, 0.0, 3.0], 0.1, 1.0),
    ],
    draw=[partial(_some_data, 1), partial(_some_data, 0)],
    mistakes={
        "The union bound is missing. Each of the K arms may fail only with delta / K.": (
            lambda n, totals, delta, sd: intervals(n, totals, delta * len(n), sd)
        ),
        "That covers one tail only. The logarithm is of 2K / delta.": (
            lambda n, totals, delta, sd: intervals(n, totals, 2 * delta, sd)
        ),
        "The radius must be multiplied by the scale sd.": (
            lambda n, totals, delta, sd: intervals(n, totals, delta, 1)
        ),
        "These are half as wide as they should be. The 2 goes on top: sqrt(2 log(...) / N).": (
            lambda n, totals, delta, sd: intervals(n, totals, delta, sd / 2)
        ),
        "The intervals are centred on the totals. Centre them on the averages.": (
            lambda n, totals, delta, sd: intervals(n, totals * n, delta, sd)
        ),
        "An arm with no pulls could have any mean: its interval is from -np.inf to np.inf.": (
            lambda *case: np.where(np.isinf(intervals(*case)), np.nan, intervals(*case))
        ),
        "Return two arrays, all the lower ends and all the upper ends, not a pair for each arm.": (
            lambda *case: intervals(*case).T
        ),
    },
)
def intervals(pulls: np.ndarray, totals: np.ndarray, delta: float, sd: float) -> np.ndarray:
    return _around(pulls, totals, sd * np.sqrt(2 * np.log(2 * len(pulls) / delta)))


def _tries(miss: float, chance: float) -> float:
    """The number of independent tries at which some miss has this chance."""
    return math.log1p(-chance) / math.log1p(-miss)


def _miss(delta: float) -> float:
    return math.erfc(math.sqrt(math.log(2 / delta)))


def _counting_slips(given: Given) -> dict[str, float]:
    miss, chance = _miss(given.delta), given.chance
    return {
        "δ is only a bound on one interval's chance of missing. Use the exact Gaussian tail.": (
            math.ceil(_tries(given.delta, chance))
        ),
        "That counts one tail. An interval can miss on either side.": (
            math.ceil(_tries(miss / 2, chance))
        ),
        "Adding the chances gives only a bound. Multiply the chances that the intervals hold.": (
            math.ceil(chance / miss)
        ),
        "One short: with that many arms, the chance is still just too low.": (
            math.floor(_tries(miss, chance))
        ),
        "The number of arms is a whole number. Round up.": _tries(miss, chance),
    }


sheet.value(
    "03.3",
    "Without the union bound",
    name="too_many_arms",
    points=1,
    level="core",
    section="Many arms at once",
    hints=[
        "First find the exact chance that one interval misses. It is far below delta.",
        "One interval misses with chance 2 Φ(-sqrt(2 log(2 / delta))), whatever N and σ are.",
        "All K hold with chance (1 - miss) ** K. Take logs to see when that is low enough.",
    ],
    numbers=variants(delta=np.r_[10, 2:10, 11:50] / 1_000, chance=[0.5, 0.4, 0.6, 0.75, 0.9]),
    expected=lambda given: math.ceil(_tries(_miss(given.delta), given.chance)),
    rtol=1e-9,
    mistakes=_counting_slips,
)


def _radius(n: float, delta: float, sd: float = 1.0) -> float:
    return sd * math.sqrt(2 * math.log(2 / delta) / n)


@sheet.formula(
    "03.4",
    "The radius of a difference",
    points=2,
    level="core",
    section="Where the exponential comes from",
    hints=[
        "By steps 2 and 3 of the lesson, an average of n rewards has the scale sd / sqrt(n).",
        "Multiply the two averages' bounds on E[exp(λX)]. Their squared scales add.",
        "One variable of scale s is the lesson's case N = 1: its radius is s sqrt(2 log(2/delta)).",
    ],
    cases=[(100, 100, 0.05, 1.0), (50, 800, 0.01, 0.5), (900, 30, 0.1, 2.0)],
    draw=lambda rng: (
        whole(rng, 1, 999),
        whole(rng, 1, 999),
        real(rng, 0.001, 0.3),
        real(rng, 0.1, 5),
    ),
    rtol=1e-4,
    mistakes={
        "Adding two radii at delta / 2 is valid, but too wide. Add the squared scales.": (
            lambda n0, n1, delta, sd: _radius(n0, delta / 2, sd) + _radius(n1, delta / 2, sd)
        ),
        "That adds the two scales. Independent errors partly cancel: add their squares.": (
            lambda n0, n1, delta, sd: _radius(n0, delta, sd) + _radius(n1, delta, sd)
        ),
        "That is the radius of one average of all the rewards. A difference is noisier.": (
            lambda n0, n1, delta, sd: _radius(n0 + n1, delta, sd)
        ),
        "That covers one tail only. The logarithm is of 2 / delta.": (
            lambda n0, n1, delta, sd: difference_radius(n0, n1, 2 * delta, sd)
        ),
        "The difference is one variable, so it needs no union bound over the two arms.": (
            lambda n0, n1, delta, sd: difference_radius(n0, n1, delta / 2, sd)
        ),
    },
)
def difference_radius(n0: int, n1: int, delta: float, sd: float) -> float:
    return _radius(1 / (1 / n0 + 1 / n1), delta, sd)


forever = sheet.exercise(
    "03.5",
    "Find the bug in peeking for ever",
    name="forever_radius(n, delta)",
    points=2,
    level="core",
    section="Peeking",
    hints=[
        "What does the colleague spend in all? Add up delta / n over the first 1,000 looks.",
        "You need shares of delta that add up to at most 1, and fall like a power of n.",
        "1 / (n (n + 1)) = 1 / n - 1 / (n + 1). What is the sum over all n?",
    ],
)


def _falls_fast_enough(delta: float, shares: dict[int, float]) -> None:
    """Object if the shares of two late looks belong to a sum that has no limit."""
    (early, before), (late, after) = shares.items()
    if after >= 0.999 * before:
        message = "Every look gets the same share, and endless equal shares exceed any budget."
    elif late * after >= 0.999 * early * before:
        message = "The shares fall no faster than 1/n, and 1 + 1/2 + 1/3 + ... has no limit."
    elif after > 0 and math.isclose(
        late * math.log(late) * after, early * math.log(early) * before, rel_tol=0.005
    ):
        message = "The shares fall like 1/(n log n). Their sum grows slowly, but has no limit."
    else:
        return
    seen = ", ".join(f"{share:.3g} at n={n:,}" for n, share in shares.items())
    raise Wrong(message, input=f"delta={delta}", shares_of_delta=seen)


def _keeps_to_the_budget(delta: float, answer: Answer) -> None:
    looks = np.r_[1:200, np.geomspace(200, 1e9, 200).round()].astype(int)
    spent = []
    for n in looks.tolist():
        radius, most = float(answer(n, delta)), 2 * _radius(n, delta / n)
        if not radius > 0:
            raise Wrong("A radius must be a positive number.", got=radius)
        if radius > most * (1 + 1e-9):
            message = "The radius is too wide: this look gets far too small a share of delta."
            raise Wrong(message, got=radius, at_most=most)
        spent.append(2 * math.exp(-n * radius**2 / 2))
    _falls_fast_enough(delta, {int(looks[i]): spent[i] / delta for i in (-50, -1)})
    # Looks that were skipped are charged at the next one's rate, which errs in the answer's favour.
    total = np.diff(looks, prepend=0) @ spent
    if total > delta * (1 + 1e-9):
        message = "The shares fall fast enough, but add up to more than delta. Scale them down."
        looked = f"delta={delta}, n from 1 to 10**9"
        raise Wrong(message, credit=0.5, input=looked, budget=delta, spent=total)


def _at_and_below(delta: float, answer: Answer) -> None:
    _keeps_to_the_budget(delta, answer)
    _keeps_to_the_budget(real(answer.rng, delta / 10, 0.99 * delta), answer)


forever.parts += [partial(_at_and_below, 0.1), partial(_at_and_below, 0.001)]


heavy = sheet.exercise(
    "03.6",
    "Break the interval",
    name="heavy_arm",
    points=3,
    level="challenge",
    section="Heavy tails",
    hints=[
        "Make a jackpot just large enough that one of them throws the average out of range.",
        "A jackpot on one side needs small losses to balance it, and those waste variance.",
        "Use the values -v, 0 and v, with v just over n radii. The variance fixes the chances.",
    ],
    numbers=variants(n=[50, *range(20, 40), *range(62, 80)], sd=[1, 2, 3, 4, 5, 6, 8, 10]),
)


def _miss_chance(values: np.ndarray, chances: np.ndarray, n: int, radius: float) -> float:
    """Sum the multinomial over the counts of each value that put the average out of range."""
    total = 0.0
    for some in product(range(n + 1), repeat=len(values) - 1):
        counts = (*some, n - sum(some))
        if counts[-1] >= 0 and abs(values @ counts) >= n * radius * (1 - 1e-12):
            ways = math.factorial(n) // math.prod(map(math.factorial, counts))
            total += ways * math.prod(chances**counts)
    return total


@heavy.part
def _(answer: Answer) -> str:
    arm, n, sd = answer.value, answer.given.n, answer.given.sd
    if not isinstance(arm, dict) or sorted(arm) != ["chances", "values"]:
        raise Wrong('The answer must be a dict with the keys "values" and "chances".', got=arm)
    values, chances = (np.array(arm[key], dtype=float) for key in ("values", "chances"))
    if values.shape not in ((2,), (3,)) or chances.shape != values.shape:
        raise Wrong("Give two or three values, and one chance for each.", got=arm)
    if not (np.all(chances >= 0) and abs(chances.sum() - 1) <= 1e-6):
        raise Wrong("The chances must add up to 1, and none may be negative.", got=chances)
    mean = chances @ values
    variance = chances @ (values - mean) ** 2
    if not (abs(mean) <= 0.001 * sd and abs(variance / sd**2 - 1) <= 0.001):
        raise Wrong(
            "The arm must have mean 0 and variance sd squared.", mean=mean, variance=variance
        )
    radius = _radius(n, 0.01, sd)
    miss = _miss_chance(values, chances, n, radius)
    if miss >= 0.08:
        return f"The interval misses {miss:.2%} of the time, against a promise of 1%."
    extremes = values[(chances > 0) & (abs(values) >= n * radius)]
    with_one = extremes + (n - 1) * values[chances.argmax()]
    sides = len(set(np.sign(with_one[abs(with_one) >= n * radius])))
    if sides == 0:
        message = "One extreme reward should be enough to cause a miss. Make it larger."
    elif sides == 1:
        message = "Only one side has a large enough extreme. Let the average miss on both sides."
    else:
        message = "The extremes are larger than they need be, which makes them too rare."
    raise Wrong(message, chance_of_a_miss=round(miss, 5), credit=0.5 * (miss >= 0.05))


sheet.proof(
    "03.7",
    "The size of the winner's curse",
    section="Where the exponential comes from",
    hints=[
        "The exponential of the largest error is at most the sum of the exponentials of them all.",
        "Reach E[Z] <= log(K)/λ + λσ²/(2N), and choose λ to make the two terms equal.",
    ],
    rubric={
        "Shows from independence that E[exp(λ Z_a)] is at most exp(λ²σ²/(2N)).": 1,
        "Applies Jensen's inequality, and bounds the maximum by the sum over the K arms.": 1,
        "Takes logarithms, and chooses a positive λ that gives the stated bound.": 1,
    },
)

_KEPT = "The promise is kept with room to spare, as it should be when the scale is large enough."
_BROKEN = "The promise is broken, because the rewards are noisier than the radius assumes."

sheet.judgement(
    "03.8",
    "Is the promise kept?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Counting the misses",
    hints=[
        "An interval promises to miss with chance at most δ. Is that an equation or an inequality?",
        "Compare each share with δ. Then see whether more pulls change the share.",
    ],
    numbers=variants(sd=[1.0, 2.0, 0.9, 1.8], seed=range(100)),
    right=lambda run: _BROKEN if run.sd > 1 else _KEPT,
    wrong={
        _KEPT: (
            "The intervals miss far more often than δ allows. With this many repeats, that is not "
            "luck."
        ),
        _BROKEN: "The intervals miss less often than δ, which is all that they promise.",
        (
            "The formula for the radius has a slip in it: a right one would miss exactly 5% of "
            "the time."
        ): (
            "Hoeffding's inequality is only a bound. When its assumption holds, the misses are "
            "well below δ."
        ),
        "The share of misses is a small-sample effect, and enough pulls would bring it to 5%.": (
            "The share is the same in every row. The radius and the error both shrink like 1/√N, "
            "so more pulls change nothing."
        ),
    },
)
