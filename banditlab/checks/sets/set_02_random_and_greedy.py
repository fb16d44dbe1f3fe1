"""Checks for the exercises on Random and Greedy."""

# mypy: disable-error-code="has-type, misc"

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from .. import Answer, Given, Sheet, Wrong, expect, variants
from ..draws import distinct, real, some_means, tied_means, whole

sheet = Sheet(__name__)


@sheet.formula(
    "02.1",
    "The lecture's exercise, for Random",
    points=1,
    level="warm-up",
    section="The chance of a mistake",
    hints=[
        "Every arm has the chance 1/K. How many of the arms count as mistakes?",
        "means < means.max() is True for each of those arms. You want the share that are True.",
    ],
    cases=[[0.6, 0.5, 0.5], [0.1, 0.4, 0.9, 0.3, 0.2], [0.7, 0.2, 0.7, 0.7], [-1.0, -1.0]],
    draw=[some_means, tied_means],
    mistakes={
        "That is the chance of pulling a best arm. A mistake is the opposite.": (
            lambda means: 1 - random_mistake(means)
        ),
        "1 - 1/K needs a single best arm. Pulling any of several best arms is no mistake.": (
            lambda means: 1 - 1 / len(means)
        ),
        "That is the regret of one round. Count every mistake as 1, whatever its gap.": (
            lambda means: means.max() - means.mean()
        ),
    },
)
def random_mistake(means: np.ndarray) -> float:
    return float(np.mean(means < means.max()))


def _upset(p: float, q: float, tie: float = 0.5) -> float:
    """The chance that the arm with mean q wins, if it wins a tie with the chance `tie`."""
    return q * (1 - p) + tie * (p * q + (1 - p) * (1 - q))


def _in_round(p: float, q: float, t: int, later: float) -> float:
    return {1: float(p < q), 2: float(q < p)}.get(t, later)


def _in_some_round(t: int, order: int, rng: Generator) -> tuple:
    return *np.sort(distinct(rng, 2))[::order], t if t <= 3 else whole(rng, 4, t)


@sheet.formula(
    "02.2",
    "The lecture's exercise, for Greedy",
    points=2,
    level="warm-up",
    section="The chance of a mistake",
    hints=[
        "Rounds 1 and 2 leave nothing to chance. For later ones, list the four pairs of rewards.",
        "The worse arm wins outright if it pays 1 and the better pays 0. It wins half of the ties.",
        "If p > q, add q(1 - p) to half of pq + (1 - p)(1 - q). Then deal with p < q.",
    ],
    cases=[
        (0.6, 0.5, 3),
        (0.9, 0.2, 1_000),
        (0.3, 0.7, 50),
        (0.1, 0.35, 3),
        (0.8, 0.4, 1),
        (0.8, 0.4, 2),
        (0.2, 0.5, 1),
    ],
    draw=[partial(_in_some_round, t, order) for t in (1, 2, 3, 1_000) for order in (1, -1)],
    mistakes={
        "In rounds 1 and 2 Greedy is still trying arms 0 and 1, so the chance is 0 or 1.": (
            lambda p, q, t: greedy_mistake(p, q, 3)
        ),
        "Rounds 1 and 2 toss no coin: Greedy pulls arm 0, and then arm 1.": (
            lambda p, q, t: 0.5 if t <= 2 else greedy_mistake(p, q, t)
        ),
        "This takes arm 0 to be the better one. Either arm can be.": (
            lambda p, q, t: _in_round(1, 0, t, _upset(p, q))
        ),
        "The ties are missing. When both arms pay the same, the worse one wins half the time.": (
            lambda p, q, t: _in_round(p, q, t, _upset(max(p, q), min(p, q), tie=0))
        ),
        "This counts every tie as a mistake. Only half of them are.": (
            lambda p, q, t: _in_round(p, q, t, _upset(max(p, q), min(p, q), tie=1))
        ),
        "That is the chance of pulling the better arm. A mistake is the opposite.": (
            lambda p, q, t: 1 - greedy_mistake(p, q, t)
        ),
        "Rounds are counted from 1: arm 0 is tried at t = 1, and arm 1 at t = 2.": (
            lambda p, q, t: greedy_mistake(p, q, t + 1)
        ),
    },
)
def greedy_mistake(p: float, q: float, t: int) -> float:
    return _in_round(p, q, t, _upset(max(p, q), min(p, q)))


leader_run = sheet.exercise(
    "02.3",
    "Find the bugs in follow-the-leader",
    name="leader_run(pull, arms, horizon)",
    points=2,
    level="core",
    section="First repair: follow the leader",
    hints=[
        "Run it in your head on arms that always pay 1, 2 and 3. Then on rewards 4, 4, 4, 0.",
        "One bug is in how the run starts, and the other in how an average is updated.",
        "Start with one pull of each arm in turn. Keep each arm's total and count, and divide.",
    ],
)


def _follow(table: np.ndarray, score: Callable[[np.ndarray], float], start: bool) -> list[int]:
    """Play a table of rewards, with a row for each arm, by the score of each arm's rewards."""
    pulled: list[int] = []
    scores = np.zeros(len(table))
    for t in range(table.shape[1]):
        arm = t if start and t < len(table) else int(scores.argmax())
        pulled.append(arm)
        scores[arm] = score(table[arm, : pulled.count(arm)])
    return pulled


def _halving(rewards: np.ndarray) -> float:
    return float(rewards @ 0.5 ** np.arange(len(rewards), 0, -1))


def _halving_from_the_first(rewards: np.ndarray) -> float:
    return _halving(np.r_[2 * rewards[0], rewards[1:]])


_LEADER_BUGS: dict[str, tuple[Callable[[np.ndarray], float], bool]] = {
    "Both bugs are still there. Try it by hand on arms that always pay 1, 2 and 3.": (
        _halving,
        False,
    ),
    "One bug is left: an untried arm counts as 0, so it may never be pulled.": (np.mean, False),
    "One bug is left: (average + reward) / 2 is not the average of all the rewards.": (
        _halving,
        True,
    ),
    "One bug is left: the start is right, but (average + reward) / 2 is not the average.": (
        _halving_from_the_first,
        True,
    ),
    "This follows the highest total. Divide each total by the arm's pulls.": (np.sum, True),
    "This is Greedy: it never updates after an arm's first reward.": (lambda r: r[0], True),
    "This follows each arm's latest reward. Use the average of them all.": (lambda r: r[-1], True),
}


def _plays_like_the_leader(means: list[float], seed: int, answer: Answer) -> None:
    _one_run(np.random.default_rng(seed).normal(means, 1, (12, len(means))).T, answer)
    arms = answer.rng.integers(2, 6)
    for horizon in arms, *answer.rng.integers(15, 30, size=3):
        _one_run(answer.rng.normal(size=(arms, horizon)), answer)


def _one_run(table: np.ndarray, answer: Answer) -> None:
    """Pay each arm's row of the table in order."""
    arms, horizon = table.shape
    pulled: list[int] = []

    def pull(arm: int) -> float:
        if arm not in range(arms):
            raise Wrong("Call pull with an arm from 0 to arms - 1.", got=arm)
        if len(pulled) == horizon:
            raise Wrong(
                "This pulls more than `horizon` times. Call pull once in each round, and count "
                "the first pull of each arm as a round."
            )
        pulled.append(int(arm))
        return float(table[int(arm), pulled.count(arm) - 1])

    got = answer(pull, arms, horizon)
    bugs = {text: _follow(table, *bug) for text, bug in _LEADER_BUGS.items()}
    right = _follow(table, np.mean, True)
    for text, run in bugs.items():
        if got == run != right and text.startswith("One bug is left"):
            raise Wrong(text, credit=0.5, got=got, expected=right)
    expect(got, right, bugs)


# On these tables every bug gives a run of its own.
for _case in ([0.5, 0.5, 0.5], 20), ([0.3, 0.5], 97), ([0, 0.2, 0.4, 0.2], 1):
    leader_run.part(partial(_plays_like_the_leader, *_case))


def _mix(scores: np.ndarray, epsilon: float, first: bool = False) -> np.ndarray:
    """Each arm's chance under ε-greedy. An arm whose score is NaN has not been tried."""
    arms = np.arange(len(scores))
    if np.isnan(scores).any():
        return 1.0 * (arms == np.isnan(scores).argmax())
    leaders = arms == scores.argmax() if first else scores == scores.max()
    return epsilon / len(scores) + (1 - epsilon) * leaders / leaders.sum()


def _averages(pulls: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return totals / np.where(pulls > 0, pulls, np.nan)


def _only_trailing(pulls: np.ndarray, totals: np.ndarray, t: int) -> np.ndarray:
    exploit, epsilon = _mix(_averages(pulls, totals), 0), t ** (-1 / 3)
    return (1 - epsilon) * exploit + epsilon * (exploit == 0) / np.sum(exploit == 0)


def _without_the_last(pulls: np.ndarray, totals: np.ndarray, t: int) -> np.ndarray:
    exploit, epsilon = _mix(_averages(pulls, totals), 0), t ** (-1 / 3)
    others = np.arange(len(pulls)) < len(pulls) - 1
    return (1 - epsilon) * exploit + epsilon * others / others.sum()


def _so_far(fewest: int, most: int, rng: Generator) -> tuple:
    """Some pulls with averages in quarters, so that ties are common and exact."""
    pulls = rng.integers(fewest, most, size=rng.integers(2, 6))
    return pulls, pulls * rng.integers(-3, 4, size=len(pulls)) / 4, pulls.sum() + 1


def _narrow_lead(lead: float, rng: Generator) -> tuple:
    """An arm with one pull is just ahead of an arm with many, or just behind it."""
    many, average, order = whole(rng, 500, 5_000), real(rng, 0.3, 0.9), rng.permutation(2)
    totals = np.round([average + lead, many * average], 3)
    return np.array([1, many])[order], totals[order], many + 2


@sheet.choice(
    "02.4",
    "Exploration that fades",
    points=3,
    level="core",
    section="Second repair: never stop exploring",
    hints=[
        "Start from the lesson's epsilon_greedy and follow_the_leader. Only ε changes.",
        "rng.random() < epsilon is true with chance epsilon, and rng.integers(K) is a random arm.",
        "The leaders are np.flatnonzero(averages == averages.max()). Use rng.choice on them.",
    ],
    cases=[
        ([1, 2], [0.8, 1.0], 4),
        ([20, 3, 3], [8.0, 0.0, 2.0], 27),
        ([400, 199, 400], [200.0, 20.0, 200.0], 1_000),
        ([1, 0, 0], [0.7, 0.0, 0.0], 2),
    ],
    draw=[
        partial(_so_far, 1, 3),
        partial(_so_far, 200, 900),
        partial(_so_far, 0, 3),
        partial(_narrow_lead, 0.01),
        partial(_narrow_lead, -0.01),
    ],
    mistakes={
        "Ties go to the first arm. Draw lots among the leaders.": (
            lambda n, totals, t: _mix(_averages(n, totals), t ** (-1 / 3), first=True)
        ),
        "This follows the highest total. Divide each total by the arm's pulls.": (
            lambda n, totals, t: _mix(n * _averages(n, totals), t ** (-1 / 3))
        ),
        "Exploring draws from all the arms, and that includes the leader.": _only_trailing,
        "Exploring never draws the last arm. rng.integers(K) gives 0 to K - 1.": _without_the_last,
        "This always explores. ε is t to the power minus a third, which is at most 1.": (
            lambda n, totals, t: _mix(_averages(n, totals), 1)
        ),
        "The two cases are swapped: ε is the chance of exploring.": (
            lambda n, totals, t: _mix(_averages(n, totals), 1 - t ** (-1 / 3))
        ),
        "This never explores, so it is follow-the-leader.": (
            lambda n, totals, t: _mix(_averages(n, totals), 0)
        ),
        "This explores with chance 1/t. The rate asked for is t ** (-1 / 3).": (
            lambda n, totals, t: _mix(_averages(n, totals), 1 / t)
        ),
        "This explores far too seldom. Mind the brackets: t ** -1 / 3 is (1 / t) / 3.": (
            lambda n, totals, t: _mix(_averages(n, totals), 1 / (3 * t))
        ),
        "This explores too seldom. The rate is one over the cube root of t.": (
            lambda n, totals, t: _mix(_averages(n, totals), t ** (-1 / 2))
        ),
        "This explores too often. The rate is one over the cube root of t.": (
            lambda n, totals, t: _mix(_averages(n, totals), t ** (-1 / 4))
        ),
        "The round is one too large. `t` already counts from 1, so add nothing to it.": (
            lambda n, totals, t: fading_greedy(n, totals, t + 1)
        ),
        "The round is one too small. ε uses `t` itself, not the pulls so far.": (
            lambda n, totals, t: fading_greedy(n, totals, t - 1)
        ),
        "This explores at a fixed rate. ε must depend on t.": (
            lambda n, totals, t: _mix(_averages(n, totals), 0.1)
        ),
        "While an arm is untried, return the first such arm, with no random exploring.": (
            lambda n, totals, t: (
                t ** (-1 / 3) / len(n) + (1 - t ** (-1 / 3)) * _mix(_averages(n, totals), 0)
            )
        ),
    },
)
def fading_greedy(pulls: np.ndarray, totals: np.ndarray, t: int) -> np.ndarray:
    return _mix(_averages(pulls, totals), t ** (-1 / 3))


def _winners(means: np.ndarray, share: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Sum over all first rewards. `share` splits the win among each outcome's leaders."""
    rewards = np.indices((2,) * len(means)).reshape(len(means), -1).T
    chances = np.where(rewards, means, 1 - means).prod(axis=1)
    return chances @ share(rewards == rewards.max(axis=1, keepdims=True))


@sheet.formula(
    "02.5",
    "Greedy on any number of Bernoulli arms",
    points=3,
    level="challenge",
    section="The chance of a mistake",
    hints=[
        "The first K rewards are a pattern of 0s and 1s. There are only 2**K patterns.",
        "itertools.product([0, 1], repeat=K) lists them. A pattern's chance is a product.",
        "Share each pattern's chance equally among the arms with its highest reward, even if 0.",
    ],
    cases=[[0.6, 0.5], [0.6, 0.5, 0.5], [0.1, 0.3, 0.05, 0.2], [0.9, 0.0, 0.4, 1.0, 0.7, 0.2]],
    draw=lambda rng: distinct(rng, whole(rng, 2, 6)),
    mistakes={
        "Ties go to the first arm. Share them equally among the leaders.": (
            lambda means: _winners(means, lambda top: top & (top.cumsum(axis=1) == 1))
        ),
        "The ties are missing, so the chances add up to less than 1.": (
            lambda means: means * [np.delete(1 - means, a).prod() for a in range(len(means))]
        ),
        "Only outright wins are counted. Share each tie among the leaders.": (
            lambda means: _winners(means, lambda top: top & (top.sum(axis=1, keepdims=True) == 1))
        ),
        "Every leader gets a tie in full, so the chances add up to more than 1.": (
            lambda means: _winners(means, lambda top: top)
        ),
        "One pattern is missing: if every arm pays 0, they all tie.": (
            lambda means: greedy_chances(means) - np.prod(1 - means) / len(means)
        ),
        "The chances are not proportional to the means. Go through the possible rewards.": (
            lambda means: means / means.sum()
        ),
    },
)
def greedy_chances(means: np.ndarray) -> np.ndarray:
    return _winners(means, lambda top: top / top.sum(axis=1, keepdims=True))


def _within_reach(trap: Given) -> dict[str, float]:
    """A target just below the most that Greedy can lose against equal rivals."""
    best, arms, rival = trap.highest, trap.arms, np.linspace(0.01, 0.7, 70)
    kept = best * (1 - (1 - rival) ** arms) / rival + (1 - best) * (1 - rival) ** (arms - 1)
    return {"target": math.floor(95.5 * np.max((best - rival) * (1 - kept / arms))) / 100}


trap = sheet.exercise(
    "02.6",
    "A trap for Greedy",
    name="trap_means",
    points=2,
    level="challenge",
    section="Regret counts mistakes",
    hints=[
        "Even an arm that always pays 1 can lose the first comparison. How?",
        "Use the best arm allowed, and equal rivals: bad enough to hurt, good enough to tie often.",
        "Give every rival the mean q, and try a range of q, in a simulation or with exercise 02.5.",
    ],
    numbers=variants(
        arms=[10, 7, 8, 9], highest=[1.0, *np.arange(75, 100) / 100], derive=_within_reach
    ),
)


@trap.part
def _(answer: Answer) -> str:
    means, rules = np.array(answer.value, dtype=float), answer.given
    if means.ndim != 1 or not 2 <= len(means) <= rules.arms:
        message = "Give a list of at least 2 means, and no more arms than you are allowed."
        raise Wrong(message, got=answer.value, allowed=rules.arms)
    if not np.all((means >= 0) & (means <= rules.highest + 1e-9)):
        message = "Each mean must lie between 0 and the highest that you are allowed."
        raise Wrong(message, got=means, allowed=rules.highest)
    chances = greedy_chances(means)
    loss = chances @ (means.max() - means)
    if loss >= rules.target:
        return f"Greedy loses {loss:.3f} a round."
    wrong = chances[means < means.max()].sum()
    if len(means) < rules.arms - 1:
        message = "Greedy loses too little. More rivals would give it more ways to go wrong."
    elif means.max() < 0.95 * rules.highest:
        message = "Greedy loses too little. A better best arm would make each mistake dearer."
    elif wrong < 4 / 3 * rules.target / rules.highest:
        message = "Greedy is too seldom wrong. The rivals must pay 1 more often."
    else:
        message = "Greedy is often wrong, but its mistakes are too cheap. Widen the gaps."
    shown = {"regret_per_round": round(loss, 3), "chance_of_a_mistake": round(wrong, 3)}
    raise Wrong(message, credit=0.5 * (loss >= 2 / 3 * rules.target), **shown)


sheet.proof(
    "02.7",
    "A longer warm-up is no cure",
    section="Proof that the regret is linear",
    hints=[
        "Follow the lesson's proof for one pull each. What is the worst possible warm-up?",
        "Let the best arm pay 0 every time, and the other pay 1 at least once. What happens next?",
    ],
    rubric={
        "Names an event of the warm-up that traps the policy, and finds its positive chance.": 1,
        "Shows that on this event the best arm is never pulled again, whatever follows.": 1,
        "Turns that into a bound on regret that is linear in T, with a constant free of T.": 1,
    },
)

_STUCK = (
    "The regret is linear because some runs are stuck on the worse arm. A typical run has stopped "
    "losing."
)
_EXPLORING = (
    "The regret is linear because every run keeps paying for pulls of the worse arm, at about the "
    "same rate."
)

sheet.judgement(
    "02.8",
    "Where does the regret come from?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="What the mean hides",
    hints=[
        "Ten times the horizon multiplies a linear regret by ten. What happens to the mean?",
        "The median is a typical run. Does it grow too? Then count the humps in the histogram.",
    ],
    numbers=variants(
        epsilon=[0.0, 0.3], means=[[0.6, 0.3], [0.7, 0.4], [0.65, 0.25]], seed=range(100)
    ),
    right=lambda run: _EXPLORING if run.epsilon else _STUCK,
    wrong={
        _STUCK: (
            "No run is stuck here: there is one narrow hump, and the median grows as fast as the "
            "mean."
        ),
        _EXPLORING: (
            "A typical run is not paying: the median hardly moves. Look at the far end of the "
            "histogram."
        ),
        "The regret is sublinear, because most runs pull the best arm most of the time.": (
            "Most of the time is not enough. Ten times the horizon gives about ten times the "
            "mean, so the regret of a round is not falling."
        ),
        "The mean is only high by chance, and more runs would bring it down.": (
            "More runs pin a mean down. They do not move it, and its standard error is small "
            "already."
        ),
    },
)
