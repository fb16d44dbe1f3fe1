"""Checks for the exercises on elimination, UCB1 and Thompson sampling."""

# mypy: disable-error-code="has-type, misc"

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from .. import Answer, Sheet, Wrong, expect_frequencies, tally

sheet = Sheet(__name__)

sheet.value(
    "05.1",
    "When does an idle arm wake?",
    name="wake_up",
    points=1,
    level="warm-up",
    hints=[
        "The average and the count are frozen. Only t changes, so set the index to 0.75.",
        "The bonus must reach 0.55. Square both sides, solve for log t, and undo the log.",
    ],
    expected=np.exp(50 * 0.55**2 / 2),
    mistakes={
        "That is log t. Undo the logarithm.": 50 * 0.55**2 / 2,
        "The 2 under the square root is missing.": np.exp(50 * 0.55**2),
        "Logs in this course are natural, so undo this one with exp.": 10 ** (50 * 0.55**2 / 2),
        "The bonus need only fill the space between the average and 0.75.": np.exp(25 * 0.75**2),
        "Square the bonus to remove its root.": np.exp(50 * 0.55 / 2),
    },
)


def _top(scores: np.ndarray) -> np.ndarray:
    """Each arm's chance when the highest score is pulled and ties are fair."""
    return (scores == scores.max()) / np.sum(scores == scores.max())


def _first(chances: np.ndarray) -> np.ndarray:
    return np.arange(len(chances)) == chances.argmax()


def _index(totals: np.ndarray, pulls: np.ndarray, sd: float) -> np.ndarray:
    n = np.maximum(pulls, 1)
    return np.where(pulls > 0, totals / n + sd * np.sqrt(2 * np.log(pulls.sum()) / n), np.inf)


@sheet.choice(
    "05.2",
    "One step of UCB1",
    points=2,
    level="core",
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


@cache
def _highest_draw(means: tuple[float, ...], spreads: tuple[float, ...]) -> np.ndarray:
    from ...policies.posteriors import gaussian_chances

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
    # spread. Each case alone confuses some slips, so a slip is named only if it explains both.
    crowd = (np.insert(np.zeros(9), 4, 5.4), np.insert(np.ones(9, dtype=int), 4, 100), 3.0)
    pair = (np.array([0.48, 0.5]), np.array([100, 400]), 0.2)
    cases, rng = [crowd, pair], np.random.default_rng(0)
    tallies = [tally(answer, (*crowd, rng), 10, 250), tally(answer, (*pair, rng), 2, 120)]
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


@sheet.formula(
    "05.4",
    "Find the bug in elimination",
    points=2,
    level="core",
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
    hints=[
        "Both are sums, over the worse arms, of the gap times the pulls for each unit of log T.",
        "The limit allows 1 / kl(arm's mean, best mean) such pulls. UCB1 makes 2 / gap**2.",
        "Select means[means < means.max()] first, so that no best arm gives 0 / 0.",
    ],
    cases=[[0.7, 0.5, 0.2], [0.03, 0.06], [0.9, 0.6, 0.9, 0.8]],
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
    hints=[
        "UCB1 with the true scale depends only on gap / sd. It needs a ratio that it can learn.",
        "If rewards are tiny, a bonus of about 1 drowns them. If they are huge, it is nothing.",
        "Keep the gap about equal to sd, and make both far smaller than 1, then far larger.",
    ],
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
    if pair.shape != (2,) or not np.all((pair >= 1e-6) & (pair <= 1e6)):
        raise Wrong("Give each trap as (gap, sd), both between 1e-6 and 1e6.", got=pair)
    gap, sd = pair
    if sd == 1 or (sd < 1) != (kind == "quiet"):
        raise Wrong('The "quiet" trap needs sd below 1, and the "loud" one above 1.', sd=sd)
    fixed, scaled = _wrong_pulls(gap, sd)
    if fixed >= 4 * scaled:
        return f"On the {kind} bandit, σ = 1 has {fixed / scaled:.0f} times the regret."
    if gap / sd < 0.5:
        message = "The gap is so small, next to sd, that even the true scale struggles."
    elif kind == "quiet" and gap > 0.5:
        message = "The gap is large enough to show through a bonus of about 1. Shrink it."
    elif kind == "loud" and gap / sd > 1.5:
        message = "The gap is so large, next to sd, that the first rewards seldom mislead."
    else:
        message = "sd is too near 1 for the wrong scale to matter much."
    raise Wrong(message, trap=kind, ratio_of_regrets=round(fixed / scaled, 1))


wrong_scale.parts += [partial(_trap, "quiet"), partial(_trap, "loud")]

sheet.proof(
    "05.7",
    "UCB1 on Gaussian arms",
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
