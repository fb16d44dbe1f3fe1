"""Checks for the exercises on Bayes policies and the computed floor."""

# mypy: disable-error-code="has-type, misc"

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator
lazy from scipy.special import ndtr

from .. import Answer, Given, Sheet, Wrong, variants
from ..draws import distinct, real, whole

sheet = Sheet(__name__)


def _normalised(products: np.ndarray) -> np.ndarray:
    return products / products.sum()


def _a_look(rng: Generator) -> tuple:
    deltas = rng.normal(0, 0.15, whole(rng, 2, 6)).round(3)
    counts = whole(rng, 20, 400), whole(rng, 20, 400)
    return deltas, rng.dirichlet(np.full(len(deltas), 3)), round(rng.uniform(-0.2, 0.2), 3), *counts


@sheet.formula(
    "14.1",
    "Bayes' rule for the gap",
    points=1,
    level="warm-up",
    edition=2,
    section="From pulls to batches",
    hints=[
        "In the world with the signed gap δ, d is Gaussian with mean δ and variance 1/n0 + 1/n1.",
        "Multiply each chance by exp(-(d - δ)² / (2v)), and divide by the sum of the products.",
    ],
    cases=[
        ([0.1, -0.1], [0.5, 0.5], 0.05, 200, 200),
        ([0.2, 0.0, -0.1], [0.2, 0.5, 0.3], -0.08, 400, 50),
    ],
    draw=_a_look,
    mistakes={
        "These are the products. Divide by their sum, so that the chances add up to 1.": (
            lambda deltas, chances, d, n0, n1: (
                chances * np.exp(-((d - deltas) ** 2) / (2 / n0 + 2 / n1))
            )
        ),
        "The prior's chances are missing: this treats every world as equally likely.": (
            lambda deltas, chances, d, n0, n1: posterior(deltas, 1 + 0 * chances, d, n0, n1)
        ),
        "The variance of a difference is 1/n0 + 1/n1, not 1/(n0 + n1).": (
            lambda deltas, chances, d, n0, n1: posterior(deltas, chances, d, n0 + n1, np.inf)
        ),
        "The exponent has 2v below the line, not v.": (
            lambda deltas, chances, d, n0, n1: posterior(deltas, chances, d, 2 * n0, 2 * n1)
        ),
    },
)
def posterior(deltas: np.ndarray, chances: np.ndarray, d: float, n0: int, n1: int) -> np.ndarray:
    return _normalised(chances * np.exp(-((d - deltas) ** 2) / (2 / n0 + 2 / n1)))


def _two_pulls(coins: Given, after_win: Callable[..., float] = max) -> list[float]:
    """The worth of the known coin and of the other. After a loss, the known one is better."""
    seen = coins.wins + coins.losses + 2
    p, lifted = (coins.wins + 1) / seen, (coins.wins + 2) / (seen + 1)
    return [2 * coins.known, p + p * after_win(lifted, coins.known) + (1 - p) * coins.known]


def _mean(wins: int, losses: int) -> float:
    return (wins + 1) / (wins + losses + 2)


sheet.value(
    "14.2",
    "Two pulls left",
    name="worths",
    points=2,
    level="warm-up",
    edition=2,
    section="A bandit small enough to solve",
    hints=[
        "With one pull left, take the coin with the larger chance. Do that after each result.",
        "The uncertain coin pays p now. Then add p times the best chance after a win, and 1 - p "
        "times the best chance after a loss.",
    ],
    numbers=variants(
        wins=[1, 0, 2],
        losses=[1, 2, 3, 4],
        margin=[0.02, 0.03, 0.04],
        derive=lambda coins: {"known": round(_mean(coins.wins, coins.losses) + coins.margin, 2)},
    ),
    expected=_two_pulls,
    mistakes=lambda coins: {
        "The two numbers are swapped. The known coin's comes first.": _two_pulls(coins)[::-1],
        "After a loss you need not stay with the uncertain coin. Go back to the known one.": [
            2 * coins.known,
            2 * _mean(coins.wins, coins.losses),
        ],
        "A win raises the uncertain coin's chance above the known one's. Update it, and stay.": (
            _two_pulls(coins, after_win=min)
        ),
    },
)


def _induction(known: float, wins: int, losses: int, left: int, pick: Callable) -> float:
    """The value of a state, if `pick(p, retiring, pulling)` settles each choice."""

    @cache
    def value(s: int, f: int, k: int) -> float:
        if k == 0:
            return 0.0
        p = _mean(s, f)
        pulling = p * (1 + value(s + 1, f, k - 1)) + (1 - p) * value(s, f + 1, k - 1)
        return pick(p, known * k, pulling)

    return value(int(wins), int(losses), int(left))


@sheet.formula(
    "14.3",
    "Backward induction against a known arm",
    points=3,
    level="core",
    edition=2,
    section="A bandit small enough to solve",
    hints=[
        "The known coin teaches you nothing. If it is the best choice now, it stays so to the end.",
        "So the value is the larger of known * left and the worth of pulling the uncertain coin.",
        "Put @cache on the function. Without it, 40 pulls take 2⁴⁰ calls.",
    ],
    cases=[(0.6, 0, 0, 0), (0.6, 0, 0, 1), (0.55, 0, 0, 2), (0.6, 1, 1, 12), (0.5, 2, 4, 40)],
    draw=lambda rng: (real(rng, 0.4, 0.7), *rng.integers(4, size=2).tolist(), whole(rng, 5, 30)),
    mistakes={
        "This never learns: it keeps to whichever coin looks better now.": (
            lambda known, wins, losses, left: left * max(known, _mean(wins, losses))
        ),
        "This pulls the coin with the larger chance now. Compare the worths, not the chances.": (
            lambda known, s, f, k: _induction(
                known, s, f, k, lambda p, retiring, pulling: pulling if p > known else retiring
            )
        ),
        "The known coin is never used. At every state, you may switch to it.": (
            lambda known, wins, losses, left: left * _mean(wins, losses)
        ),
    },
)
def best_total(known: float, wins: int, losses: int, left: int) -> float:
    return _induction(known, wins, losses, left, lambda p, *worths: max(worths))


def _regrets(gaps: np.ndarray, horizon: int, explored: int = 1, spread: int = 2) -> np.ndarray:
    """Explore-then-commit's regret, with a row for each N from 1 to T/2 and a column a gap."""
    n = np.arange(1, horizon // 2 + 1)[:, None]
    return gaps * (explored * n + (horizon - 2 * n) * ndtr(-gaps * np.sqrt(n / spread)))


def _a_prior(rng: Generator) -> tuple:
    gaps = np.sort(10 ** rng.uniform(-1.5, 0, whole(rng, 2, 4))).round(3)
    return gaps, rng.dirichlet(np.full(len(gaps), 3)), whole(rng, 1_000, 5_000)


def _a_short_game(low: float, high: float) -> Callable[[Generator], tuple]:
    """Gaps so large, and pulls so few, that every whole N matters."""
    return lambda rng: (distinct(rng, 2, low, high), np.array([0.25, 0.75]), whole(rng, 20, 60))


def _a_tiny_game(rng: Generator) -> tuple:
    return distinct(rng, 2, 1, 3), np.array([0.5, 0.5]), whole(rng, 2, 5)


@sheet.formula(
    "14.4",
    "The floor for two batches",
    points=2,
    level="core",
    edition=2,
    section="Any prior gives a floor",
    hints=[
        "For one N, average the regret over the prior. Only then take the least over N.",
        "Make a table with a row for each N and a column for each gap, and multiply by weights.",
    ],
    cases=[([0.1], [1.0], 5_000), ([0.05, 1.0], [0.7, 0.3], 5_000)],
    draw=[_a_prior, _a_short_game(0.5, 1.5), _a_short_game(4, 6), _a_tiny_game],
    rtol=2e-3,
    mistakes={
        "This picks the best N for each gap, which the policy does not know. Average first.": (
            lambda gaps, weights, horizon: _regrets(gaps, horizon).min(axis=0) @ weights
        ),
        "That is the least worst case over these gaps. A Bayes regret is a weighted average.": (
            lambda gaps, weights, horizon: _regrets(gaps, horizon).max(axis=1).min()
        ),
        "The weights are not used: this gives every gap the same chance.": (
            lambda gaps, weights, horizon: _regrets(gaps, horizon).mean(axis=1).min()
        ),
        "Only the worse arm's N pulls cost anything in the first batch, not all 2N.": (
            lambda gaps, weights, horizon: (_regrets(gaps, horizon, explored=2) @ weights).min()
        ),
        "A difference of two means has the variance 2/N, not 1/N.": (
            lambda gaps, weights, horizon: (_regrets(gaps, horizon, spread=1) @ weights).min()
        ),
    },
)
def two_batch_floor(gaps: np.ndarray, weights: np.ndarray, horizon: int) -> float:
    return (_regrets(gaps, horizon) @ weights).min()


adversary = sheet.exercise(
    "14.5",
    "Be the adversary",
    name="my_prior",
    points=3,
    level="challenge",
    edition=2,
    section="Any prior gives a floor",
    hints=[
        "Two gaps are enough: one to punish a long first batch, and one to punish a short one.",
        "The first is the largest that you may use. The second is where the last batch costs most.",
        "Score priors with your two_batch_floor, and search over the small gap and its weight.",
    ],
    numbers=variants(
        max_gap=[1.0, *(x / 100 for x in (*range(50, 91, 2), *range(120, 201, 5)))],
        derive=lambda game: {"horizon": 100 * round(100 / game.max_gap**2)},
    ),
)


@cache
def _least_worst_case(horizon: int, max_gap: float) -> float:
    return _regrets(max_gap * np.geomspace(0.04, 1, 60), horizon).max(axis=1).min()


@adversary.part
def _(answer: Answer) -> str:
    game, pairs = answer.given, np.array(answer.value, dtype=float)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or len(pairs) > 100:
        raise Wrong("Give a list of up to 100 (gap, weight) pairs.", got=pairs)
    gaps, weights = pairs.T
    if not np.all((gaps >= 0) & (gaps <= game.max_gap)):
        raise Wrong(f"Every gap must lie between 0 and {game.max_gap:g}.", got=gaps)
    if not (weights.min() >= 0 and abs(weights.sum() - 1) < 0.005):
        raise Wrong("The weights must add up to 1, and none may be negative.", got=weights)
    floor = two_batch_floor(gaps, weights / weights.sum(), game.horizon)
    share = floor / _least_worst_case(game.horizon, game.max_gap)
    if share >= 0.99:
        return f"Your prior forces a floor of {floor:,.1f}."
    if np.count_nonzero(weights) == 1:
        message = "Against one gap, the policy knows how long to explore. Keep it guessing."
    elif weights @ (gaps > 0.95 * game.max_gap) == 0:
        message = "Nothing punishes a long first batch as hard as the largest gap. Use it."
    else:
        message = "The right shape. Now move the small gap, and the weight between the two."
    raise Wrong(message, floor=f"{floor:,.1f}", credit=0.5 * (share > 0.9))


sheet.proof(
    "14.6",
    "When the adversary may stop",
    edition=2,
    section="Any prior gives a floor",
    hints=[
        "B(w) is a least value over all policies, so it is at most any one policy's average.",
        "For concavity, take the Bayes policy of the mixed prior, and split its average in two.",
        "For the last part, a policy may toss a coin once, to pick which listed policy to follow.",
    ],
    rubric={
        "Bounds B(w) by each listed policy's average, and so every floor by C.": 1,
        "Splits the mixed prior's Bayes regret in two, and bounds each part by its own B.": 1,
        "Deduces that a prior which no nearby prior beats is beaten by none.": 1,
        "Builds the mixed policy, and traps the least worst case between B(w) and its largest.": 1,
    },
)

_NO_CONFLICT = (
    "Her results and the floor are both right. The floor is on the worst gap, and some other gap "
    "must cost this policy at least that much."
)

sheet.judgement(
    "14.7",
    "Under the floor?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="What the floor does not say",
    hints=[
        "Compare the distance from the floor with the standard errors. Could it be luck?",
        "Say the theorem aloud, with its quantifiers. On how many bandits does it promise regret?",
    ],
    numbers=variants(n=[150, 120, 180, 200], seed=range(100)),
    right=_NO_CONFLICT,
    wrong={
        "The policy beats the floor, so the floor's mesh must have been too coarse.": (
            "The mesh is allowed for, and moves the floor by under 1%. Which gaps were tried?"
        ),
        "The results are under the floor by luck. With more runs they would rise to meet it.": (
            "The bars are two standard errors long, and the floor is far beyond all of them."
        ),
        "The floor binds only policies that believe its prior, and this policy has no prior.": (
            "The proof asks nothing of a policy but its number of batches. The prior is only how "
            "the adversary picks a bandit."
        ),
        "The policy is under the floor at every gap tried, so it is safer than the design.": (
            "The gaps tried are a narrow band. No policy is under the floor at every gap up to 1."
        ),
    },
)
