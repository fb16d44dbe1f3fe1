"""Checks for the exercises on elimination, UCB1 and Thompson sampling."""

# mypy: disable-error-code="has-type, misc"

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.random import Generator

from .. import Answer, Given, Sheet, Wrong, expect_frequencies, tally, variants
from ..draws import distinct, real, some_active, some_means, tied_means, whole
lazy from ...policies.posteriors import gaussian_chances

sheet = Sheet(__name__)


def _waking_slips(idle: Given) -> dict[str, float]:
    n, bonus = idle.pulls, idle.level - idle.average
    return {
        "That is log t. Undo the logarithm.": n * bonus**2 / 2,
        "The 2 under the square root is missing.": np.exp(n * bonus**2),
        "Logs in this course are natural, so undo this one with exp.": 10 ** (n * bonus**2 / 2),
        "The bonus need only fill the space between the average and the level.": (
            np.exp(n * idle.level**2 / 2)
        ),
        "Square the bonus to remove its root.": np.exp(n * bonus / 2),
    }


sheet.value(
    "05.1",
    "When does an idle arm wake?",
    name="wake_up",
    points=1,
    level="warm-up",
    section="UCB1",
    hints=[
        "The average and the count are frozen. Only t changes, so set the index to the level.",
        "The bonus must reach level - average. Square that, solve for log t, and undo the log.",
    ],
    numbers=variants(
        pulls=[50, *range(30, 50)], average=[0.2, 0.1, 0.15, 0.25], level=[0.75, 0.8, 0.85, 0.9]
    ),
    expected=lambda idle: np.exp(idle.pulls * (idle.level - idle.average) ** 2 / 2),
    mistakes=_waking_slips,
)


def _top(scores: np.ndarray) -> np.ndarray:
    """Each arm's chance when the highest score is pulled and ties are fair."""
    return (scores == scores.max()) / np.sum(scores == scores.max())


def _first(chances: np.ndarray) -> np.ndarray:
    return np.arange(len(chances)) == chances.argmax()


def _index(totals: np.ndarray, pulls: np.ndarray, sd: float) -> np.ndarray:
    n = np.maximum(pulls, 1)
    return np.where(pulls > 0, totals / n + sd * np.sqrt(2 * np.log(pulls.sum()) / n), np.inf)


def _close_race(side: int, rng: Generator) -> tuple:
    """The least-pulled arm's index is a hair above or below the others'."""
    pulls, sd = 1 + rng.choice(40, rng.integers(2, 6), replace=False), real(rng, 0.2, 5)
    indices = rng.uniform(-2, 2) - 1e-4 * rng.permutation(len(pulls))
    indices[pulls.argmin()] += side * 1e-3
    return (pulls * (indices - _index(0 * pulls, pulls, sd))).round(6), pulls, sd


def _start(rng: Generator) -> tuple:
    pulls = rng.permutation([0, 2, *rng.integers(3, size=rng.integers(3))])
    return pulls * distinct(rng, len(pulls)), pulls, real(rng, 0.2, 5)


@sheet.choice(
    "05.2",
    "One step of UCB1",
    points=2,
    level="core",
    section="UCB1",
    hints=[
        "Deal with untried arms first, so that you never divide by zero.",
        "t is pulls.sum(), and the index is totals / pulls + sd * np.sqrt(2 * np.log(t) / pulls).",
        "np.flatnonzero(index == index.max()) lists the leaders, and rng.choice picks one.",
    ],
    cases=[
        ([70, 4, 23], [100, 10, 30], 1.0),
        ([10, 80, 2.5], [50, 100, 10], 1.0),
        ([2, 6.2, 360, 20], [30, 10, 400, 60], 0.25),
        ([-90, -50, -9], [30, 50, 3], 3.0),
        ([1, 12, 1, 12], [10, 20, 10, 20], 0.1),
        ([9, 0, 1, 0], [1, 0, 1, 0], 1.0),
        ([-5, 0, 1], [1, 1, 2], 1.0),
    ],
    draws=150,
    draw=[partial(_close_race, 1), partial(_close_race, -1), _start],
    mistakes={
        "This always pulls arm 0.": lambda totals, pulls, sd: _first(0 * pulls),
        "t is one too large. It counts the pulls so far, without the next.": (
            lambda totals, pulls, sd: ucb1_arm(
                totals, pulls, sd * np.sqrt(np.log(pulls.sum() + 1) / np.log(pulls.sum()))
            )
        ),
        "Ties go to the first arm. Choose among all the leaders with rng.": (
            lambda *seen: _first(ucb1_arm(*seen))
        ),
        "This pulls the lowest index. Pull the highest.": lambda *seen: _top(-_index(*seen)),
        "The bonus is too small. Is the 2 under the root there, and is the log natural?": (
            lambda totals, pulls, sd: ucb1_arm(totals, pulls, sd / np.sqrt(2))
        ),
        "The bonus is missing: this follows the leader.": (
            lambda totals, pulls, sd: ucb1_arm(totals, pulls, 0)
        ),
        "The bonus is subtracted. Optimism adds it.": (
            lambda totals, pulls, sd: ucb1_arm(totals, pulls, -sd)
        ),
        "The bonus is too large. It is sd times the root of 2 log(t) / n.": (
            lambda totals, pulls, sd: ucb1_arm(totals, pulls, sd * np.sqrt(2))
        ),
        "The bonus ignores sd.": lambda totals, pulls, sd: ucb1_arm(totals, pulls, 1),
        "This uses each arm's total reward. Divide by its pulls to get the average.": (
            lambda totals, pulls, sd: ucb1_arm(totals * pulls, pulls, sd)
        ),
        "An arm that has never been pulled must come first.": (
            lambda totals, pulls, sd: ucb1_arm(totals, np.maximum(pulls, 1), sd)
        ),
    },
)
def ucb1_arm(totals: np.ndarray, pulls: np.ndarray, sd: float) -> np.ndarray:
    return _top(_index(totals, pulls, sd))


@lru_cache(maxsize=64)
def _highest_draw(means: tuple[float, ...], spreads: tuple[float, ...]) -> np.ndarray:
    return gaussian_chances(np.array([means]), np.array([spreads]))[0]


def _drawing(spread: Callable[..., np.ndarray], sign: int = 1) -> Callable[..., np.ndarray]:
    """Each arm's chance when the draws have the standard deviations ``spread(pulls, sd)``."""
    return lambda means, pulls, sd: _highest_draw(tuple(sign * means), tuple(spread(pulls, sd)))


thompson_chances = _drawing(lambda pulls, sd: sd / np.sqrt(pulls))

_THOMPSON_SLIPS = {
    "This always pulls arm 0.": lambda means, pulls, sd: _first(0 * pulls),
    "This always pulls the best average. Each arm needs a random draw of its own.": (
        lambda means, pulls, sd: _top(means)
    ),
    "The draws use the variance. rng.normal wants the standard deviation, sd / sqrt(n).": (
        _drawing(lambda pulls, sd: sd**2 / pulls)
    ),
    "The spread is sd / n, which shrinks too fast. It should be sd / sqrt(n).": (
        _drawing(lambda pulls, sd: sd / pulls)
    ),
    "The spread ignores sd, or takes its root. It should be sd / sqrt(n).": (
        _drawing(lambda pulls, sd: 1 / np.sqrt(pulls))
    ),
    "This draws a reward, not a mean. The spread must shrink as the pulls grow.": (
        _drawing(lambda pulls, sd: sd * np.ones(len(pulls)))
    ),
    "This pulls the lowest draw. Pull the highest.": (
        _drawing(lambda pulls, sd: sd / np.sqrt(pulls), sign=-1)
    ),
}


thompson = sheet.exercise(
    "05.3",
    "One step of Thompson sampling",
    name="thompson_arm(means, pulls, sd, rng)",
    points=2,
    level="core",
    section="Thompson sampling",
    hints=[
        "Draw one number for each arm, and return the position of the largest.",
        "An average of n rewards has standard deviation sd / sqrt(n). So has the posterior.",
        "rng.normal(centres, spreads) takes arrays, and wants standard deviations, not variances.",
    ],
)


def _likely(counts: np.ndarray, chances: np.ndarray) -> bool:
    try:
        expect_frequencies(counts, chances)
    except Wrong:
        return False
    return True


@thompson.part
def _(answer: Answer) -> None:
    # Here the leader must beat the luckiest of nine rivals, so its share moves fast with their
    # spread. Each case alone confuses some slips, so a slip is named only if it explains all.
    rng = answer.rng
    leader, level, arms = rng.integers(10), round(rng.uniform(-1, 1), 2), rng.integers(3, 5)
    crowd = (level + np.insert(np.zeros(9), leader, 5.4), np.insert([1] * 9, leader, 100), 3.0)
    pair = (level + np.array([0.48, 0.5]), np.array([100, 400]), 0.2)
    cases = [crowd, pair, (distinct(rng, arms), rng.integers(1, 30, arms), real(rng, 0.5, 2))]
    tallies = [tally(answer, (*case, rng), len(case[0]), 500) for case in cases]
    for case, counts in zip(cases, tallies, strict=True):
        chances, leader = thompson_chances(*case), case[0].argmax()
        if _likely(counts, chances):
            continue
        fits = [
            text
            for text, slip in _THOMPSON_SLIPS.items()
            if all(map(_likely, tallies, [slip(*seen) for seen in cases], strict=False))
        ]
        share = counts[leader] / counts.sum()
        general = (
            f"The best average wins too {'often' if share > chances[leader] else 'seldom'}. Each "
            "arm needs a draw of its own, with standard deviation sd / sqrt(n) for that arm's n."
        )
        answer(*case, rng)  # the latest call is the one shown as the input
        expect_frequencies(counts, chances, otherwise=fits[0] if fits else general)


def _keeping(
    radii: int, among_all: bool = False, revive: bool = False
) -> Callable[..., np.ndarray]:
    """The rule that keeps the arms within some `radii` of the leader."""

    def rule(means: np.ndarray, active: np.ndarray, n: int, horizon: int) -> np.ndarray:
        radius = np.sqrt(np.log(horizon * len(means)) / n)
        leader = means.max() if among_all else means[active].max()
        return (active | revive) & (means > leader - radii * radius)

    return rule


def _near_the_edge(factor: float, rng: Generator) -> tuple:
    """One active arm trails by this factor times two radii."""
    means, n, horizon = some_means(rng, 0.45, 1), whole(rng, 250, 500), whole(rng, 3_000, 30_000)
    active = some_active(rng, len(means))
    last = np.where(active, means, np.inf).argmin()
    means[last] = means[active].max() - 2 * factor * np.sqrt(np.log(horizon * len(means)) / n)
    return means.round(9), active, n, horizon


@sheet.formula(
    "05.4",
    "Find the bug in elimination",
    points=2,
    level="core",
    section="Successive elimination",
    hints=[
        "There are two bugs. Draw the two intervals that the lesson's rule compares.",
        "A dropped arm's average is frozen, and the others' can fall below it. Who should lead?",
        "The leader is the best active arm, and an arm stays if it is within two radii of it.",
    ],
    cases=[
        ([0.7, 0.55, 0.2], [True, True, True], 1_000, 10_000),
        ([0.45, 0.6, 0.5, 0.4], [True, False, True, True], 2_000, 50_000),
        ([0.62, 0.5, 0.47, 0.3], [False, True, True, True], 10_000, 100_000),
        ([0.7, 0.1, 0.0, 0.42], [True, False, False, True], 400, 1_000),
    ],
    draw=[partial(_near_the_edge, 0.999999), partial(_near_the_edge, 1.000001)],
    mistakes={
        "The K in log(TK) is the number of all arms, not of those still active.": (
            lambda means, active, n, horizon: still_active(
                means, active, n, horizon * active.mean()
            )
        ),
        "Both bugs are still there. Which arm should lead, and how far behind is too far?": (
            _keeping(1, among_all=True)
        ),
        "One bug is left: both arms have an interval, so an arm may trail by two radii.": (
            _keeping(1)
        ),
        "One bug is left: a dropped arm, with its stale average, can be the leader.": (
            _keeping(2, among_all=True)
        ),
        "A dropped arm has come back. Once out, an arm stays out.": _keeping(2, revive=True),
    },
)
def still_active(means: np.ndarray, active: np.ndarray, n: int, horizon: int) -> np.ndarray:
    return _keeping(2)(means, active, n, horizon)


def _kl(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))


def _slopes(kl: Callable[..., np.ndarray], power: int = 1) -> Callable[..., tuple[float, float]]:
    def slopes(means: np.ndarray) -> tuple[float, float]:
        best, worse = means.max(), means[means < means.max()]
        gaps = best - worse
        return np.sum(gaps**power / kl(worse, best)), np.sum(gaps**power * 2 / gaps**2)

    return slopes


@sheet.formula(
    "05.5",
    "How far is UCB1 from the limit?",
    points=2,
    level="core",
    section="The Lai–Robbins limit",
    hints=[
        "Both are sums, over the worse arms, of the gap times the pulls for each unit of log T.",
        "The limit allows 1 / kl(arm's mean, best mean) such pulls. UCB1 makes 2 / gap**2.",
        "Select means[means < means.max()] first, so that no best arm gives 0 / 0.",
    ],
    cases=[[0.7, 0.5, 0.2], [0.03, 0.06], [0.9, 0.6, 0.9, 0.8]],
    draw=[some_means, tied_means],
    mistakes={
        "The arguments of kl are swapped. The worse arm's mean goes first.": (
            _slopes(lambda p, q: _kl(q, p))
        ),
        "These count pulls. Multiply each arm's pulls by its gap to get regret.": _slopes(_kl, 0),
        "UCB1's slope counts pulls. Multiply each arm's pulls by its gap to get regret.": (
            lambda means: (log_slopes(means)[0], _slopes(_kl, 0)(means)[1])
        ),
        "kl has two terms, one for clicks and one for misses.": (
            _slopes(lambda p, q: p * np.log(p / q))
        ),
        "The 8 belongs to the theorem's bound. UCB1 makes about 2 log(T) / gap**2 pulls.": (
            lambda means: np.multiply(log_slopes(means), [1, 4])
        ),
        "A best arm has gap 0, and gives 0 / 0. Sum over the worse arms only.": (
            lambda means: (np.nan, np.inf)
        ),
        "The two are swapped. Return the limit first.": lambda means: log_slopes(means)[::-1],
    },
)
def log_slopes(means: np.ndarray) -> tuple[float, float]:
    return _slopes(_kl)(means)


wrong_scale = sheet.exercise(
    "05.6",
    "Break UCB1 twice",
    name="traps",
    points=3,
    level="challenge",
    section="UCB1",
    hints=[
        "UCB1 with the true scale depends only on gap / sd. It needs a ratio that it can learn.",
        "If rewards are tiny, the built-in bonus drowns them. If they are huge, it is nothing.",
        "Keep the gap about equal to sd, and make both far smaller than σ, then far larger.",
    ],
    numbers=variants(
        sigma=[1, *(float(f"{m}e{e}") for e in (-4, -3, 3, 4) for m in range(1, 10))],
        derive=lambda copy: {"reach": 10**6 if copy.sigma == 1 else 500},
    ),
)


def _wrong_pulls(gap: float, sd: float) -> np.ndarray:
    """The mean pulls of the worse arm in 1,000 rounds, by UCB1 with σ = 1 and with σ = sd."""
    rng, runs = np.random.default_rng(0), 1_000
    means, bonus = np.array([gap / sd, 0])[:, None, None], np.array([[1 / sd], [1]])
    totals = means + rng.standard_normal((2, 2, runs))  # arm, policy, run; in units of sd
    pulls = np.ones_like(totals)
    for t in range(2, 1_000):
        index = totals / pulls + bonus * np.sqrt(2 * np.log(t) / pulls)
        chosen = np.array([index[0] >= index[1], index[0] < index[1]])
        pulls += chosen
        totals += chosen * (means + rng.standard_normal(runs))
    return pulls[1].mean(axis=1)


def _trap(kind: str, answer: Answer) -> str:
    traps = answer.value
    if not isinstance(traps, dict) or sorted(traps) != ["loud", "quiet"]:
        raise Wrong('The answer must be a dict with the keys "quiet" and "loud".', got=traps)
    pair = np.array(traps[kind], dtype=float)
    sigma, reach = answer.given.sigma, answer.given.reach
    if pair.shape != (2,) or not np.all((pair >= sigma / reach) & (pair <= sigma * reach)):
        message = "Give each trap as (gap, sd), both within the allowed range."
        raise Wrong(message, got=pair, allowed=f"{sigma / reach:g} to {sigma * reach:g}")
    gap, sd = pair / sigma
    if sd == 1 or (sd < 1) != (kind == "quiet"):
        raise Wrong('The "quiet" trap needs sd below σ, and the "loud" one above it.', got=pair)
    fixed, scaled = _wrong_pulls(gap, sd)
    if fixed >= 4 * scaled:
        return f"On the {kind} bandit, σ = {sigma:g} has {fixed / scaled:.0f} times the regret."
    if gap / sd < 0.5:
        message = "The gap is so small, next to sd, that even the true scale struggles."
    elif kind == "quiet" and gap > 0.5:
        message = "The gap is large enough to show through the built-in bonus. Shrink it."
    elif kind == "loud" and gap / sd > 1.5:
        message = "The gap is so large, next to sd, that the first rewards seldom mislead."
    else:
        message = "sd is too near σ for the wrong scale to matter much."
    raise Wrong(message, trap=kind, ratio_of_regrets=round(fixed / scaled, 1))


wrong_scale.parts += [partial(_trap, "quiet"), partial(_trap, "loud")]

sheet.proof(
    "05.7",
    "UCB1 on Gaussian arms",
    section="Where the proof breaks",
    hints=[
        "The gap is three epsilons. Spend one on each excuse, and repeat the lesson's chain.",
        "For B, count by n and not by t: arm a is pulled at most once from each count n.",
        "For A, (epsilon + rho)**2 >= epsilon**2 + rho**2. The second part gives 1 / t.",
    ],
    rubric={
        "Shows that a pull of the worse arm needs one of the three excuses.": 1,
        "Bounds the pulls with excuse C, the first pull included, by 2 log(T)/ε² + 1.": 1,
        "Bounds the expected pulls with excuse B by 2/ε², using each count only once.": 1,
        "Bounds the chance of A by 2/(tε²), with a union bound over the best arm's count.": 1,
        "Sums over t, adds the three parts and puts in ε = Δ/3.": 1,
    },
)

_EARLY = (
    "The regret is still nearly linear, because the gap is too small to show in this many rounds."
)
_SETTLED = "The regret is logarithmic: each tenfold horizon adds about the same amount."

sheet.judgement(
    "05.8",
    "Is this log T?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="log T or √T?",
    hints=[
        "What does ten times the horizon do to log T? And to T?",
        "A gap shows only after about 1/gap² pulls. Compare that with the horizon.",
    ],
    numbers=variants(gap=[0.005, 0.9, 0.004, 0.8, 0.003, 1.0], seed=range(100)),
    right=lambda run: _EARLY if run.gap < 0.1 else _SETTLED,
    wrong={
        _EARLY: (
            "This gap is easily seen: the worse arm gets a tiny share of the pulls, and ten times "
            "the horizon adds only a little."
        ),
        _SETTLED: (
            "Ten times the horizon multiplies this regret by nearly ten, and the worse arm still "
            "gets almost half of the pulls."
        ),
        "The regret keeps growing, which contradicts the log T bound.": (
            "The bound grows too, and its constant is of the order of 1/gap. It is above these "
            "figures."
        ),
        "UCB1 has made up its mind, and will never pull the worse arm again.": (
            "The regret is still rising. An idle arm's bonus grows with log t, so UCB1 never "
            "gives an arm up for good."
        ),
    },
)
