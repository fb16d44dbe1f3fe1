"""Checks for the exercises on explore-then-commit."""

# mypy: disable-error-code="has-type, misc"

from collections.abc import Callable
from functools import partial
from math import comb

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ...bandits import GaussianBandit
from .. import Answer, Given, Sheet, Wrong, expect, variants
from ..draws import distinct, real, some_means, whole
lazy from ...theory import etc_regret

sheet = Sheet(__name__)


def _some_run(rng: Generator) -> tuple:
    means = some_means(rng, -1, 1)
    return means, whole(rng, 1, 100), whole(rng, 600, 10**5), rng.integers(len(means))


@sheet.formula(
    "04.1",
    "The two costs of one run",
    points=1,
    level="warm-up",
    section="Two costs",
    hints=[
        "Each cost is gaps times pulls. The gaps are means.max() - means.",
        "Exploring pulls every arm n times. The winner gets the horizon - n * K pulls left.",
    ],
    cases=[([0.6, 0.5, 0.5], 100, 5_000, 1), ([0.2, 0.9, 0.4, 0.7], 10, 200, 3), ([1, 4], 3, 9, 0)],
    draw=_some_run,
    mistakes={
        "N K is only a bound on the cost of exploring. Each pull costs its own arm's gap.": (
            lambda means, n, *rest: (n * len(means), two_costs(means, n, *rest)[1])
        ),
        "The winner is pulled for T - N K rounds, not for all T.": (
            lambda means, n, horizon, winner: two_costs(means, n, horizon + n * len(means), winner)
        ),
        "The test takes N K rounds, not N.": (
            lambda means, n, horizon, a: two_costs(means, n, horizon + n * len(means) - n, a)
        ),
        "The two are swapped. Return the cost of exploring first.": (
            lambda *run: two_costs(*run)[::-1]
        ),
    },
)
def two_costs(means: np.ndarray, n: int, horizon: int, winner: int) -> tuple[float, float]:
    gaps = means.max() - means
    return n * gaps.sum(), (horizon - n * len(means)) * gaps[winner]


etc = sheet.exercise(
    "04.2",
    "Explore, then commit",
    name="etc(pull, arms, n, horizon)",
    points=2,
    level="core",
    section="The algorithm",
    hints=[
        "Keep a total for each arm. Call pull(arm) n times for every arm, and add up the rewards.",
        "The counts are equal, so the highest total is the highest average. Find it just once.",
        "Then call pull(winner) horizon - n * arms more times, and return winner.",
    ],
)


def _run_etc(test: ArrayLike, horizon: int, answer: Answer) -> None:
    """Pay each arm's row of `test` in order, and after that a reward that would spoil any lead."""
    table, pulled = np.array(test), list[int]()
    arms, n = table.shape

    def pull(arm: int) -> float:
        if arm not in range(arms):
            raise Wrong("There is no such arm. Arms are numbered from 0 to arms - 1.", arm=arm)
        if len(pulled) == horizon:
            raise Wrong("There are more pulls than the horizon. The test's pulls count too.")
        count = pulled.count(arm)
        pulled.append(int(arm))
        return float(table[int(arm), count]) if count < n else -100.0

    returned = answer(pull, arms, n, horizon)
    counts = [pulled[: n * arms].count(arm) for arm in range(arms)]
    expect(counts, [n] * arms, otherwise="The first n * arms pulls must give each arm n pulls.")
    expect(len(pulled), horizon, otherwise="Pull once in every round, right up to the horizon.")
    kept = sorted(set(pulled[n * arms :]))
    if len(kept) > 1:
        message = "The arm changes after the test. Choose the winner once, and do not update it."
        raise Wrong(message, pulls_after_the_test=pulled[n * arms :])
    winner = table.mean(axis=1).argmax()
    mistakes = {
        "The rewards lost their fractions. Keep the totals in an array of floats.": (
            table.astype(int).sum(axis=1).argmax()
        ),
        "That is the worst arm of the test. Commit to the highest average.": table.sum(1).argmin(),
        "That arm had the best last reward. Average all n of them.": table[:, -1].argmax(),
        "That arm had the best first reward. Average all n of them.": table[:, 0].argmax(),
    }
    other = "The test was won by another arm. Rewards can be negative."
    expect(kept[0] if kept else returned, winner, mistakes, otherwise=other)
    expect(returned, winner, otherwise="The pulls are right. Now return the winning arm's number.")


def _fixed_and_fresh(test: list[list[float]], horizon: int, answer: Answer) -> None:
    _run_etc(test, horizon, answer)
    for left in 0, *answer.rng.integers(1, 9, size=2).tolist():
        table = answer.rng.normal(size=answer.rng.integers([2, 1], 6))
        _run_etc(table, table.size + left, answer)


etc.parts += [
    partial(_fixed_and_fresh, [[0, 0, 1], [0.1, 0.2, 0], [0.7, 0.8, 0.6], [0.9, 0.1, 0.2]], 20),
    partial(_fixed_and_fresh, [[-0.5, -4], [-1, -1.5], [-5, -2], [-3, -1]], 13),
    partial(_fixed_and_fresh, [[0, 1, 0, 2], [3, 0, 0, 1], [2, 2, 2, 1], [1, 0, 0, 0]], 16),
]


def _shared(averages: np.ndarray) -> np.ndarray:
    return (averages == averages.max()) / np.sum(averages == averages.max())


def _first(averages: np.ndarray) -> np.ndarray:
    return np.arange(len(averages)) == averages.argmax()


def _some_clicks(rng: Generator) -> tuple:
    arms = rng.integers(2, 5)
    return rng.integers(2, size=arms * rng.integers(1, 5)), arms


@sheet.choice(
    "04.3",
    "Find the bug in choosing the winner",
    points=2,
    level="core",
    section="The algorithm",
    hints=[
        "Print np.arange(6).reshape(3, -1). Which rounds belong to arm 0?",
        "There are two bugs. For the second, try two arms that got the same number of clicks.",
        "Arm a's rewards are rewards[a::arms]. rng.choice picks fairly from an array of leaders.",
    ],
    cases=[
        ([1, 1, 1, 0, 0, 1], 3),
        ([0, 1, 0, 0, 1, 1, 1, 0, 1], 3),
        ([0, 0, 0, 1, 1, 1, 1, 0], 2),
        ([0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0], 4),
    ],
    draws=400,
    draw=_some_clicks,
    mistakes={
        "Both bugs are still there. Which rounds belong to arm 0? And who wins a tie?": (
            lambda rewards, arms: _first(rewards.reshape(arms, -1).sum(axis=1))
        ),
        "One bug is left: ties go to the first arm. Choose among the leaders with rng.": (
            lambda rewards, arms: _first(rewards.reshape(-1, arms).sum(axis=0))
        ),
        "One bug is left: the arms were pulled in turn, not each in one unbroken stretch.": (
            lambda rewards, arms: _shared(rewards.reshape(arms, -1).sum(axis=1))
        ),
    },
)
def pick_winner(rewards: np.ndarray, arms: int) -> np.ndarray:
    return _shared(rewards.reshape(-1, arms).sum(axis=0))


def _tuned(horizon: int, price: float, level: float) -> tuple[float, float]:
    """The minimiser and minimum of N * price + 2 T sqrt(level / N)."""
    n = (horizon * np.sqrt(level) / price) ** (2 / 3)
    return n, 3 * n * price


def _with_bound(factor: Callable[[float], float]) -> Callable[..., tuple[float, float]]:
    def variant(horizon: int, arms: int, delta: float, max_gap: float) -> tuple[float, float]:
        n, bound = tuned(horizon, arms, delta, max_gap)
        return n, bound * factor(np.log(arms / delta))

    return variant


def _some_budget(shortest: int, longest: int, rng: Generator) -> tuple:
    return whole(rng, shortest, longest), whole(rng, 2, 9), real(rng, 0.001, 0.3), real(rng, 0.1, 1)


@sheet.formula(
    "04.4",
    "Tune the test for small gaps",
    points=2,
    level="core",
    section="Tuning N",
    hints=[
        "Only Step 1 changes. What is the most that a round of exploring can now cost?",
        "Minimise N K G + 2 T sqrt(L / N). That is the lesson's sum, with K G in place of K.",
        "L is still log(K / delta). At the minimum the second term is twice the first.",
    ],
    cases=[(50_000, 3, 0.05, 0.1), (10**6, 10, 0.01, 0.5), (20_000, 2, 0.2, 0.3)],
    draw=[*[partial(_some_budget, 10**4, 10**7)] * 3, partial(_some_budget, 30, 200)],
    rtol=1e-3,
    mistakes={
        "That is the lesson's answer, for gaps up to 1. Exploring now costs at most N K G.": (
            lambda horizon, arms, delta, gap: tuned(horizon, arms, delta, 1)
        ),
        "G scales only the cost of exploring. A wrong winner is still bounded by 2ρ.": (
            lambda horizon, arms, delta, gap: np.multiply(tuned(horizon, arms, delta, 1), [1, gap])
        ),
        "Do not round N: return the real number.": (
            lambda *given: (round(tuned(*given)[0]), tuned(*given)[1])
        ),
        "That is the lecture's slip: the 2 cancels when you differentiate 1 / sqrt(N).": (
            lambda *given: np.multiply(tuned(*given), [2 ** (-2 / 3), 1])
        ),
        "Look again at the derivative: the 2 cancels when you differentiate 1 / sqrt(N).": (
            lambda *given: np.multiply(
                tuned(*given), [2 ** (-2 / 3), (2 ** (-2 / 3) + 2 ** (4 / 3)) / 3]
            )
        ),
        "N is right, but the bound has L to the power 1/3, not 4/3.": _with_bound(lambda L: L),
        "N is right, but the bound has lost its factor 3. Add both terms.": (
            _with_bound(lambda L: 1 / 3)
        ),
        "G does not belong in the logarithm. L counts the arms that may go wrong.": (
            lambda horizon, arms, delta, gap: _tuned(
                horizon, arms * gap, np.log(arms * gap / delta)
            )
        ),
        "L is log(K / delta), with no 2 in it.": (
            lambda horizon, arms, delta, gap: tuned(horizon, arms, delta / 2, gap)
        ),
    },
)
def tuned(horizon: int, arms: int, delta: float, max_gap: float) -> tuple[float, float]:
    return _tuned(horizon, arms * max_gap, np.log(arms / delta))


@sheet.formula(
    "04.5",
    "Tune the test for a known gap",
    points=2,
    level="core",
    section="What a fixed gap gives instead",
    hints=[
        "Differentiate in N, set the result to zero, and take logs to free N from the exponent.",
        "The derivative is zero where exp(-N * gap**2 / 4) = 4 / (T * gap**2).",
        "If T * gap**2 is small, that N is below 1, and the bound rises from N = 1 onwards.",
    ],
    cases=[(0.1, 50_000), (0.5, 1_000), (1.0, 10**9), (0.01, 10_000)],
    draw=[
        lambda rng: (real(rng, 0.1, 1), whole(rng, 1_000, 10**6)),
        lambda rng: (real(rng, 0.5, 2), whole(rng, 100, 10**4)),
        lambda rng: (real(rng, 0.3, 1), whole(rng, 100, 10**6)),
        lambda rng: (real(rng, 0.002, 0.02), whole(rng, 100, 5_000)),
    ],
    rtol=1e-3,
    mistakes={
        "That is the lesson's cautious choice. The true minimiser has more inside the log.": (
            lambda gap, horizon: 4 * np.log(horizon) / gap**2
        ),
        "N must be at least 1. When T times the squared gap is small, the formula is not.": (
            lambda gap, horizon: 4 * np.log(horizon * gap**2 / 4) / gap**2
        ),
        "The shortest test has N = 1, not 0.": (
            lambda gap, horizon: max(0, 4 * np.log(horizon * gap**2 / 4) / gap**2)
        ),
        "The chain rule brings down the whole of gap**2 / 4. The log has lost its 4.": (
            lambda gap, horizon: max(1, 4 * np.log(horizon * gap**2) / gap**2)
        ),
        "Do not round: return the real number.": lambda *given: np.ceil(known_gap_n(*given)),
    },
)
def known_gap_n(gap: float, horizon: int) -> float:
    return max(1, 4 * np.log(horizon * gap**2 / 4) / gap**2)


def _two_coins(p: float, q: float, n: int, left: int, tie: float = 0.5) -> float:
    """The regret with `left` rounds after the test, if a share `tie` of ties goes wrong."""
    better, worse = (
        [comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in range(n + 1)] for rate in (p, q)
    )
    joint = np.outer(better, worse)
    return (p - q) * (n + left * (np.triu(joint, 1).sum() + tie * np.trace(joint)))


@sheet.formula(
    "04.6",
    "Exact regret with clicks",
    points=3,
    level="challenge",
    section="Two costs",
    hints=[
        "Each arm's clicks in the test are binomial: math.comb(n, k) * p**k * (1 - p)**(n - k).",
        "Sum the chance of every pair of counts in which the worse arm has more clicks.",
        "Add half the chance of a tie. Then the regret is gap * (n + (T - 2n) * that chance).",
    ],
    cases=[(0.6, 0.5, 1, 100), (0.7, 0.4, 5, 200), (0.06, 0.03, 60, 10_000), (0.9, 0.5, 12, 60)],
    draw=lambda rng: (*np.sort(distinct(rng, 2))[::-1], whole(rng, 1, 30), whole(rng, 120, 10**5)),
    mistakes={
        "Ties are missing. The worse arm wins half of them.": (
            lambda p, q, n, horizon: _two_coins(p, q, n, horizon - 2 * n, tie=0)
        ),
        "Every tie goes to the worse arm. It should win half of them.": (
            lambda p, q, n, horizon: _two_coins(p, q, n, horizon - 2 * n, tie=1)
        ),
        "The cost of exploring is missing: the worse arm is pulled N times in every run.": (
            lambda p, q, n, horizon: coin_regret(p, q, n, horizon) - n * (p - q)
        ),
        "Only the worse arm's N test pulls cost anything, not all 2 N.": (
            lambda p, q, n, horizon: coin_regret(p, q, n, horizon) + n * (p - q)
        ),
        "The winner is pulled for T - 2 N rounds, not for all T.": _two_coins,
        "The test takes 2 N rounds, not N.": (
            lambda p, q, n, horizon: _two_coins(p, q, n, horizon - n)
        ),
    },
)
def coin_regret(p: float, q: float, n: int, horizon: int) -> float:
    return _two_coins(p, q, n, horizon - 2 * n)


def _claim(rule: Given) -> dict[str, int]:
    """About 92% of the hump's height, which goes with T over the root of N."""
    return {"claim": 10 * round(0.0035 * rule.horizon * (200 / rule.n) ** 0.5)}


_HUMP = 1.27  # the worst gap of four equal rivals, times the root of N
house_rule = sheet.exercise(
    "04.7",
    "Break the house rule",
    name="hard_means",
    points=3,
    level="challenge",
    section="The worst gap",
    hints=[
        "Can the ramp do it? Exploring costs at most N for each worse arm.",
        "Aim for the hump: a gap of the order of 1 / sqrt(N). With two arms it is too low.",
        "More rivals mean more chances that one gets lucky. Use four equal ones, and scan the gap.",
    ],
    numbers=[
        *variants(_claim, n=[200], horizon=[100_000]),
        *variants(_claim, n=range(10, 75, 5), horizon=range(30_000, 100_000, 5_000)),
    ],
)


@house_rule.part
def _(answer: Answer) -> str:
    means = np.array(answer.value, dtype=float)
    if means.ndim != 1 or not 2 <= len(means) <= 5 or not np.all((means >= 0) & (means <= 1)):
        raise Wrong("Give a list of two to five means, each between 0 and 1.", got=means)
    bandit, rule = GaussianBandit(means), answer.given
    regret = etc_regret(bandit, rule.horizon, rule.n)
    if regret > rule.claim:
        return f"The regret is {regret:,.0f}."
    rivals = bandit.gaps[bandit.gaps > 0] * rule.n**0.5 / _HUMP  # 1 is the top of the hump
    if not len(rivals) or rivals.max() < 0.9:
        message = "The gaps are too small. The test often errs, but its errors cost little."
    elif rivals.min() > 1.5:
        message = "The gaps are too large. Errors would be dear, but the test seldom makes them."
    elif len(rivals) < 4:
        message = "More worse arms would give the test more ways to go wrong."
    elif rivals.min() > 1 and np.ptp(rivals) < 0.25:
        message = "The right shape, but the gap is a little too large: the test errs too seldom."
    else:
        message = "Some of the rivals are no threat, or do no harm. Try making them all equal."
    raise Wrong(message, regret=round(regret), credit=0.5 * (regret > 16 / 35 * rule.claim))


sheet.proof(
    "04.8",
    "The same bound for Gaussian arms",
    section="A bound that needs no gaps",
    hints=[
        "Call an arm bad if its gap exceeds 2 sqrt(L / N). Show that no bad arm is likely to win.",
        "A bad arm wins only if its average reaches the best arm's. Their difference is Gaussian.",
        "That chance is at most exp(-N gap**2 / 4). Put in the gap, and use the union bound.",
    ],
    rubric={
        "Notes that a winner's average must reach the best arm's, and finds that chance.": 1,
        "Bounds it by δ/K for each arm whose gap exceeds 2√(L/N).": 1,
        "Takes a union bound over those arms.": 1,
        "Bounds the cost of exploring by NK, using gaps of at most 1, and adds the two costs.": 1,
    },
)

_LONGER = "A longer test would lower the regret."
_SHORTER = "A shorter test would lower the regret."

sheet.judgement(
    "04.9",
    "Is the test the right length?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Two costs",
    hints=[
        "The regret is the sum of two costs. Which is the larger here?",
        "A longer test raises one cost in proportion, and lowers the other very fast.",
    ],
    numbers=variants(n=[40, 2_000, 50, 2_500], gap=[0.25, 0.2, 0.22], seed=range(100)),
    right=lambda run: _LONGER if run.n < 100 else _SHORTER,
    wrong={
        _LONGER: (
            "Wrong commitments cost next to nothing here. Nearly all of the regret is the test "
            "itself, and a longer one would cost more."
        ),
        _SHORTER: (
            "The test is cheap here. Nearly all of the regret comes from the runs that commit to "
            "the worse arm, and a shorter test would make more of them."
        ),
        "The length is about right, since the test finds the best arm in most runs.": (
            "How often a test is right does not say what it costs. Compare the two costs: one "
            "dwarfs the other."
        ),
        "The regret would be least with a test so long that it never picks the worse arm.": (
            "The last traces of risk are the dearest to remove. The best length accepts a few "
            "errors."
        ),
    },
)
