"""Checks for the exercises on the setting and regret."""

# mypy: disable-error-code="has-type, misc"

import math

import numpy as np
from numpy.random import Generator

from .. import Answer, Given, Sheet, Wrong, expect, variants
from ..draws import real, some_means, tied_means, whole

sheet = Sheet(__name__)
BANDITS = ["GaussianBandit", "BernoulliBandit"]  # which know their own gaps


@sheet.formula(
    "01.1",
    "Gaps",
    points=1,
    level="warm-up",
    section="The goal, and the best arm",
    hints=[
        "An arm's gap is how far its mean falls short of the largest mean.",
        "Subtracting an array from a number works element by element. The number is means.max().",
    ],
    forbid=BANDITS,
    cases=[[0.6, 0.5, 0.5], [0.2, 0.9, 0.4, 0.7], [-1.0, -3.0, -0.5], [2.0, 5.0, 5.0]],
    draw=[some_means, tied_means, lambda rng: some_means(rng, -10, 10)],
    mistakes={
        "The sign is reversed. A gap is the best mean minus the arm's, so never negative.": (
            lambda means: means - means.max()
        ),
        "This takes arm 0 to be the best. The best arm can be any of them.": (
            lambda means: means[0] - means
        ),
        "This subtracts from the best arm's number (argmax), not from its mean (max).": (
            lambda means: means.argmax() - means
        ),
        "The best arm has a gap too: it is 0. Return one gap for every arm.": (
            lambda means: (means.max() - means)[means < means.max()]
        ),
        "This measures from the worst arm. Measure from the best.": (
            lambda means: means - means.min()
        ),
    },
)
def gaps(means: np.ndarray) -> np.ndarray:
    return means.max() - means


def _some_run(rng: Generator) -> tuple:
    means = some_means(rng, -1, 1)
    arms = rng.integers(len(means), size=rng.integers(1, 9))
    return means, arms, rng.normal(means[arms]).round(2)


@sheet.formula(
    "01.2",
    "Two regrets of one run",
    points=2,
    level="warm-up",
    section="Three kinds of regret",
    hints=[
        "Both compare the run with T pulls of the best arm, worth T * means.max(). T is len(arms).",
        "means[arms] is the array of the true means of the arms that were pulled, round by round.",
        "Subtract means[arms].sum() for one regret, and rewards.sum() for the other.",
    ],
    cases=[
        ([0.6, 0.5, 0.5], [0, 1, 2, 1], [1.0, 0.0, 1.0, 1.0]),
        ([0.2, 0.9], [0, 0, 0, 1, 0], [0.0, 1.0, 0.0, 0.0, 0.0]),
        ([1.0, 3.0, 2.0], [0, 2, 2], [1.4, 0.3, 2.5]),
        ([-1.0, -2.0], [0, 0, 1], [0.5, -0.7, -1.1]),
    ],
    draw=_some_run,
    mistakes={
        "The two are swapped. Return the pseudo-regret first.": lambda *run: regrets(*run)[::-1],
        "Your pseudo-regret is the realised regret. Use the true means, not the rewards.": (
            lambda *run: (regrets(*run)[1], regrets(*run)[1])
        ),
        "Your realised regret is the pseudo-regret. Use the rewards that really came.": (
            lambda *run: (regrets(*run)[0], regrets(*run)[0])
        ),
        "These are averages per round. Regret is the total over all rounds.": (
            lambda means, arms, rewards: np.divide(regrets(means, arms, rewards), len(arms))
        ),
        "Realised regret can be negative, in a lucky run. Do not clip it or drop its sign.": (
            lambda *run: np.abs(regrets(*run))
        ),
        "A lucky run has negative realised regret. Do not clip it at 0.": (
            lambda *run: np.maximum(regrets(*run), 0)
        ),
        "The signs are reversed. Regret is the best arm's total minus yours.": (
            lambda *run: np.negative(regrets(*run))
        ),
        "These are the regrets after every round. Return only the two final numbers.": (
            lambda means, arms, rewards: np.cumsum(means.max() - [means[arms], rewards], axis=1)
        ),
        "T is the number of rounds, len(arms). len(means) is the number of arms.": (
            lambda means, arms, rewards: (
                gaps(means)[arms].sum(),
                len(means) * means.max() - rewards.sum(),
            )
        ),
        "The realised regret starts from T times the best mean. The factor T is missing.": (
            lambda means, arms, rewards: (gaps(means)[arms].sum(), means.max() - rewards.sum())
        ),
    },
)
def regrets(means: np.ndarray, arms: np.ndarray, rewards: np.ndarray) -> tuple[float, float]:
    best = len(arms) * means.max()
    return best - means[arms].sum(), best - rewards.sum()


def _split_slips(site: Given) -> dict[str, float]:
    pulls, lost = site.readers * site.shares, gaps(site.rates)
    return {
        "That is the regret for one reader. Count them all.": site.shares @ lost,
        "That is the expected number of clicks. Regret is the clicks that are lost.": pulls
        @ site.rates,
        "That takes headline 0, the most shown, to be the best. Compare the click rates.": pulls
        @ (site.rates[0] - site.rates),
        "That shows the three headlines equally often. Use the given shares.": site.readers
        * lost.mean(),
        "The sign is reversed. Regret is the best headline's clicks minus yours.": -pulls @ lost,
    }


sheet.value(
    "01.3",
    "The price of a fixed split",
    name="split_regret",
    points=1,
    level="core",
    section="Regret is gaps times pulls",
    hints=[
        "Regret is the sum over arms of the gap times the expected number of pulls.",
        "Headline 1 is the best. A headline's expected pulls are its share of the readers.",
    ],
    numbers=variants(
        rates=[[0.04, 0.06, 0.03], [0.05, 0.08, 0.01], [0.02, 0.07, 0.04], [0.06, 0.09, 0.02]],
        shares=[[0.5, 0.3, 0.2], [0.6, 0.1, 0.3], [0.7, 0.2, 0.1], [0.45, 0.15, 0.4]],
        readers=[20_000, *range(21_000, 90_000, 1_000)],
    ),
    expected=lambda site: site.readers * site.shares @ gaps(site.rates),
    mistakes=_split_slips,
)


def _curve_from(means: np.ndarray, arms: np.ndarray, best: np.ndarray) -> np.ndarray:
    return np.cumsum(best - means[arms])


@sheet.formula(
    "01.4",
    "Find the bug in a regret curve",
    points=2,
    level="core",
    section="Three kinds of regret",
    hints=[
        "Try the broken function on a run that pulls only the worst arm. What should it give?",
        "There are two bugs. One is in what a round is compared with, and one is in the loop.",
        "The benchmark is the best of all arms, pulled or not. Entry 0 comes after round 1.",
    ],
    cases=[
        ([0.6, 0.5, 0.3], [2, 0, 1, 0]),
        ([0.2, 0.9, 0.4], [0, 2, 2]),
        ([1.0, 3.0], [0, 0, 0, 0, 0]),
        ([-1.0, -2.0, 0.5], [1, 0, 1, 2, 0]),
    ],
    draw=lambda rng: _some_run(rng)[:2],
    mistakes={
        "Both bugs are still there. Run it by hand on a run that pulls only the worst arm.": (
            lambda means, arms: np.r_[0, _curve_from(means, arms, means[arms].max())[:-1]]
        ),
        "One bug is left: the benchmark is the best arm that was pulled, not the best arm.": (
            lambda means, arms: _curve_from(means, arms, means[arms].max())
        ),
        "One bug is left: the curve is a round late. Entry 0 must include the first pull.": (
            lambda means, arms: np.r_[0, regret_curve(means, arms)[:-1]]
        ),
        "These are the gaps of single rounds. The curve adds them up.": (
            lambda means, arms: gaps(means)[arms]
        ),
        "There is one entry too many. Leave out the 0 before the first round.": (
            lambda means, arms: np.r_[0, regret_curve(means, arms)]
        ),
    },
)
def regret_curve(means: np.ndarray, arms: np.ndarray) -> np.ndarray:
    return _curve_from(means, arms, means.max())


@sheet.formula(
    "01.5",
    "Measure the exponent",
    points=2,
    level="core",
    section="Rates",
    hints=[
        "Take logs of both sides of R = C * T**p. What kind of curve is log R against log T?",
        "log R = log C + p log T, so the slope between the two measurements is p, whatever C is.",
    ],
    cases=[
        (100, 30.0, 10_000, 300.0),
        (1_000, 50.0, 8_000, 200.0),
        (500, 33.0, 5_000, 330.0),
        (10**6, 120.0, 10**3, 60.0),
    ],
    draw=lambda rng: (
        whole(rng, 10, 999),
        real(rng, 2, 90),
        whole(rng, 2_000, 10**7),
        real(rng, 100, 900),
    ),
    mistakes={
        "That is the slope on ordinary axes. The exponent is the slope on log-log axes.": (
            lambda t1, r1, t2, r2: (r2 - r1) / (t2 - t1)
        ),
        "The fraction is upside down: the change in log regret goes on top.": (
            lambda *measured: 1 / exponent(*measured)
        ),
        "log R / log T is p only if C = 1. Use both measurements, so that C cancels.": (
            lambda t1, r1, t2, r2: np.log(r2) / np.log(t2)
        ),
        "That divides the two ratios. Divide their logarithms.": (
            lambda t1, r1, t2, r2: (r2 / r1) / (t2 / t1)
        ),
        "Subtract the logarithms: log(r2) - log(r1) is log(r2 / r1), not log(r2 - r1).": (
            lambda t1, r1, t2, r2: math.log(r2 - r1) / math.log(t2 - t1)
        ),
    },
)
def exponent(t1: int, r1: float, t2: int, r2: float) -> float:
    return np.log(r2 / r1) / np.log(t2 / t1)


mostly_right = sheet.exercise(
    "01.6",
    "Right more often, and worse off",
    name="instance",
    points=2,
    level="challenge",
    section="Regret is gaps times pulls",
    hints=[
        "Regret weighs each wrong pull by its gap. Counting wrong pulls treats them all alike.",
        "Give Ada a few pulls of a terrible arm, and Ben many pulls of a nearly best one.",
        "With gaps 0, d and 1, each of Ada's mistakes can cost 1, and each of Ben's d. Choose d.",
    ],
    numbers=variants(rounds=[1_000, *range(1_100, 6_000, 100)], factor=[10, 20, 25, 40, 50]),
)


@mostly_right.part
def _(answer: Answer) -> str:
    instance, rounds, factor = answer.value, answer.given.rounds, answer.given.factor
    keys = ["ada", "ben", "means"]
    if not isinstance(instance, dict) or sorted(instance) != keys:
        raise Wrong(
            'The answer must be a dict with the keys "means", "ada" and "ben".', got=instance
        )
    ada, ben, means = (np.array(instance[key], dtype=float) for key in keys)
    if means.ndim != 1 or not np.all((means >= 0) & (means <= 1)):
        raise Wrong("The means must be a list of numbers between 0 and 1.", means=means)
    for pulls in ada, ben:
        if pulls.shape != means.shape or np.any(pulls < 0) or np.any(pulls % 1):
            raise Wrong("Give a whole number of pulls, 0 or more, for each arm.", got=pulls)
        expect(pulls.sum(), rounds, otherwise="Each player's pulls must add up to the rounds.")
    best = gaps(means) == 0
    right = {"Ada": ada[best].sum(), "Ben": ben[best].sum()}
    if 10 * right["Ada"] < 9 * rounds or 10 * right["Ben"] > rounds:
        message = "Ada must pull a best arm in at least 90% of rounds, and Ben in at most 10%."
        raise Wrong(message, pulls_of_a_best_arm=right)
    regret = {"Ada": gaps(means) @ ada, "Ben": gaps(means) @ ben}
    if regret["Ada"] <= regret["Ben"]:
        message = (
            "Ada's regret is no larger than Ben's. Make her rare mistakes dear, and his cheap."
        )
        raise Wrong(message, regret=regret)
    if regret["Ada"] < factor * regret["Ben"] * (1 - 1e-9):
        message = "Ada is worse off, but not yet by the factor. Make Ben's mistakes cheaper still."
        raise Wrong(message, regret=regret, credit=0.5)
    return f"Ada's regret is {regret['Ada']:.4g}, and Ben's is {regret['Ben']:.4g}."


sheet.proof(
    "01.7",
    "Sublinear regret means rarely being wrong",
    section="Why sublinear is the goal",
    hints=[
        "Write the regret as gaps times expected pulls, and drop the best arm's term.",
        "Every remaining gap lies between the smallest and the largest. Divide by T and squeeze.",
    ],
    rubric={
        "Writes the regret as gaps times expected pulls, summed over the worse arms only.": 1,
        "Bounds that sum below by the smallest gap, and above by the largest, times W(T).": 1,
        "Divides by T and draws both directions, noting that the smallest gap is positive.": 1,
    },
)

_ADA = "Ada's policy is the better one, although Ben often does better in a single run."
_BEN = "Ben's policy is the better one, although Ada often does better in a single run."

sheet.judgement(
    "01.8",
    "Who plays better?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Expected regret",
    hints=[
        "Which quantity is the same every time that a policy is played, and which one is luck?",
        "The spread of single runs shows their luck. The ± says how well you know a mean.",
    ],
    numbers=variants(shares=[[0.7, 0.6], [0.6, 0.7], [0.75, 0.65], [0.55, 0.65]], seed=range(100)),
    right=lambda run: _ADA if run.shares[0] > run.shares[1] else _BEN,
    wrong={
        _ADA: (
            "Look again at the two means. Regret is a loss, so the better policy has the lower one."
        ),
        _BEN: "Compare the two means again. Regret is a loss, and lower is better.",
        (
            "Neither policy can be called better, because each player wins many of the single runs."
        ): (
            "Single runs are mostly luck. A policy is judged by its expected regret, and the two "
            "means are many standard errors apart."
        ),
        "In the runs with negative regret, the player found a way to beat the best arm.": (
            "Those runs were paid more than the best arm's mean by luck. Their choices were no "
            "better, and their pseudo-regret is positive."
        ),
    },
)
