"""Checks for the exercises on the setting and regret."""

# mypy: disable-error-code="has-type, misc"

import math

import numpy as np

from .. import Answer, Sheet, Wrong, expect, variants

sheet = Sheet(__name__)
BANDITS = ["GaussianBandit", "BernoulliBandit"]  # which know their own gaps


@sheet.formula(
    "01.1",
    "Gaps",
    points=1,
    level="warm-up",
    hints=[
        "An arm's gap is how far its mean falls short of the largest mean.",
        "Subtracting an array from a number works element by element. The number is means.max().",
    ],
    forbid=BANDITS,
    cases=[[0.6, 0.5, 0.5], [0.2, 0.9, 0.4, 0.7], [-1.0, -3.0, -0.5], [2.0, 5.0, 5.0]],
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


@sheet.formula(
    "01.2",
    "Two regrets of one run",
    points=2,
    level="warm-up",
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


sheet.value(
    "01.3",
    "The price of a fixed split",
    name="split_regret",
    points=1,
    level="core",
    hints=[
        "Regret is the sum over arms of the gap times the expected number of pulls.",
        "Headline 1 is the best. Headline 0 is expected to be shown to half of 20,000 readers.",
    ],
    numbers=variants(readers=[20_000]),
    expected=10_000 * 0.02 + 4_000 * 0.03,
    mistakes={
        "That is the regret for one reader. There are 20,000 of them.": 0.016,
        "That is the expected number of clicks. Regret is the clicks that are lost.": 880,
        "That takes headline 0, the most shown, to be the best. Compare the click rates.": -80,
        "That shows the three headlines equally often. Use the given shares.": 1_000 / 3,
        "The sign is reversed. Regret is the best headline's clicks minus yours.": -320,
    },
)


def _curve_from(means: np.ndarray, arms: np.ndarray, best: np.ndarray) -> np.ndarray:
    return np.cumsum(best - means[arms])


@sheet.formula(
    "01.4",
    "Find the bug in a regret curve",
    points=2,
    level="core",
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
    hints=[
        "Regret weighs each wrong pull by its gap. Counting wrong pulls treats them all alike.",
        "Give Ada a few pulls of a terrible arm, and Ben many pulls of a nearly best one.",
        "With gaps 0, d and 1, Ada's regret can be 100 and Ben's 900 d. Choose d.",
    ],
)


@mostly_right.part
def _(answer: Answer) -> str:
    instance = answer.value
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
        expect(pulls.sum(), 1_000, otherwise="Each player's pulls must add up to 1,000.")
    best = gaps(means) == 0
    right = {"Ada": ada[best].sum(), "Ben": ben[best].sum()}
    if right["Ada"] < 900 or right["Ben"] > 100:
        message = "Ada needs at least 900 pulls of a best arm, and Ben at most 100."
        raise Wrong(message, pulls_of_a_best_arm=right)
    regret = {"Ada": gaps(means) @ ada, "Ben": gaps(means) @ ben}
    if regret["Ada"] <= regret["Ben"]:
        message = (
            "Ada's regret is no larger than Ben's. Make her rare mistakes dear, and his cheap."
        )
        raise Wrong(message, regret=regret)
    if regret["Ada"] < 10 * regret["Ben"] * (1 - 1e-9):
        message = "Ada is worse off, but not yet ten times. Make Ben's mistakes cheaper still."
        raise Wrong(message, regret=regret, credit=0.5)
    return f"Ada's regret is {regret['Ada']:.4g}, and Ben's is {regret['Ben']:.4g}."


sheet.proof(
    "01.7",
    "Sublinear regret means rarely being wrong",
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
