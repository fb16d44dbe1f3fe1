"""Checks for the exercises on the static lower bound."""

# mypy: disable-error-code="has-type, misc"

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate, combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from ...theory import hardest_gap, static_batch_bounds, static_lower_bound
from .. import Answer, Given, Sheet, Wrong, variants
from ..draws import distinct, real, whole

sheet = Sheet(__name__)


def _some_laws(rng: Generator, worlds: int, impossible: float = 0.0) -> np.ndarray:
    """Rows of chances, in thousandths. About the share `impossible` of them are 0."""
    laws = np.zeros((worlds, rng.integers(2, 8)))
    for law in laws:
        possible = rng.permutation(len(law))[: max(rng.binomial(len(law), 1 - impossible), 1)]
        law[possible] = np.diff(np.sort(distinct(rng, len(possible) - 1)), prepend=0, append=1)
    return laws.round(3)


def _with_zeros(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """An outcome that p rules out, and perhaps one that both do."""
    p, q = _some_laws(rng, 2)
    p[0], p[-1] = p[0] + p[-1], 0
    order = rng.permutation(len(p) + rng.integers(2))
    return np.r_[p, 0][order], np.r_[q, 0][order]


def _log_ratios(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    both = (p > 0) & (q > 0)
    return np.log(np.where(both, p, 1) / np.where(both, q, 1))


@sheet.formula(
    "09.1",
    "KL from its definition",
    points=1,
    level="warm-up",
    section="Evidence and the KL divergence",
    hints=[
        "Each outcome's evidence is log(p / q). KL is its mean, when outcomes follow p.",
        "An outcome with p = 0 never happens. Keep the others with the mask p > 0, then take logs.",
    ],
    cases=[
        ([0.5, 0.5], [0.9, 0.1]),
        ([0.2, 0.3, 0.5], [0.6, 0.3, 0.1]),
        ([0.0, 0.4, 0.6], [0.5, 0.25, 0.25]),
        ([0.7, 0.0, 0.3], [0.4, 0.0, 0.6]),
    ],
    draw=[lambda rng: tuple(_some_laws(rng, 2)), _with_zeros],
    mistakes={
        "That is KL(Q ‖ P). The order matters: p gives the weights, and goes on top.": (
            lambda p, q: q @ _log_ratios(q, p)
        ),
        "The ratio is upside down, which flips the sign. KL is never negative.": (
            lambda p, q: -kl(p, q)
        ),
        "That is in bits. This course uses natural logarithms.": lambda p, q: kl(p, q) / np.log(2),
        "The logarithms are not weighted. Multiply each by its outcome's chance under p.": (
            lambda p, q: _log_ratios(p, q).sum()
        ),
        "0 × log 0 gave NaN. An outcome with p = 0 never happens, so leave it out.": (
            lambda p, q: kl(p, q) if p.all() else np.nan
        ),
    },
)
def kl(p: np.ndarray, q: np.ndarray) -> float:
    return float(p @ _log_ratios(p, q))


def _per_pull(run: Given) -> np.ndarray:
    return (run.means_p - run.means_q) ** 2 / 2


sheet.value(
    "09.2",
    "The evidence in a run",
    name="run_kl",
    points=1,
    level="warm-up",
    section="Evidence and the KL divergence",
    hints=[
        "Each arm adds its mean pulls times the KL of one pull. Which world's pulls?",
        "KL(P ‖ Q) is a mean in world P. One pull has KL equal to half the squared difference.",
    ],
    numbers=variants(
        means_p=[[0.5, 0.2, 0.0]],
        means_q=[
            [0.5, 0.6, -0.1],
            *(
                [0.5, up, down]
                for up in (0.7, 0.75, 0.8, 0.9)
                for down in (-0.15, -0.2, -0.25, -0.3)
            ),
        ],
        pulls_p=[
            [1_000 - second - third, second, third]
            for second in (200, *range(150, 195, 7), *range(207, 260, 7))
            for third in (100, 80, 90, 110, 120)
        ],
        pulls_q=[[250, 700, 50]],
    ),
    expected=lambda run: run.pulls_p @ _per_pull(run),
    mistakes=lambda run: {
        "That uses the pulls in world Q. KL(P ‖ Q) is a mean in world P.": (
            run.pulls_q @ _per_pull(run)
        ),
        "The half is missing. One pull has KL equal to half the squared difference of means.": (
            2 * run.pulls_p @ _per_pull(run)
        ),
        "The differences of the means must be squared.": (
            run.pulls_p @ abs(run.means_p - run.means_q) / 2
        ),
        "Arm 2 differs between the worlds too. Every arm that differs adds evidence.": (
            run.pulls_p[1] * _per_pull(run)[1]
        ),
        "That is one pull of each arm. Multiply by the mean numbers of pulls.": (
            _per_pull(run).sum()
        ),
    },
)


@sheet.formula(
    "09.3",
    "Pulls that no test can save",
    points=2,
    level="core",
    section="The testing inequality",
    hints=[
        "If each chance of error is at most delta, their sum is at most 2 * delta.",
        "The testing inequality gives 2 * delta >= exp(-KL) / 2, with KL = n * shift**2 / 2.",
        "Solve for n. For a large delta the logarithm is negative, and then the answer is 0.",
    ],
    cases=[(0.2, 0.05), (0.5, 0.001), (3.0, 0.1), (0.1, 0.4)],
    draw=[
        lambda rng: (real(rng, 0.05, 4), real(rng, 1e-6, 0.2)),
        lambda rng: (real(rng, 1, 4), real(rng, 0.2, 0.249)),  # less than one pull
        lambda rng: (real(rng, 0.05, 4), real(rng, 0.25, 0.5)),
    ],
    rtol=1e-4,  # solving for n by a search is as good an answer as the formula
    atol=1e-6,
    mistakes={
        "Both errors may be delta, so their sum may be 2 * delta. One factor of 2 is missing.": (
            lambda shift, delta: fewest_pulls(shift, delta / 2)
        ),
        "That drops both the sum of two errors and the half in the testing inequality.": (
            lambda shift, delta: fewest_pulls(shift, delta / 4)
        ),
        "One pull has KL equal to half of shift**2. The half is missing.": (
            lambda shift, delta: fewest_pulls(shift, delta) / 2
        ),
        "KL grows with the square of the shift.": (
            lambda shift, delta: fewest_pulls(shift, delta) * shift
        ),
        "A number of pulls is never negative. Return 0 when the inequality demands nothing.": (
            lambda shift, delta: 2 * np.log(1 / (4 * delta)) / shift**2
        ),
        "Return the real number, without rounding it up.": (
            lambda shift, delta: np.ceil(fewest_pulls(shift, delta))
        ),
    },
)
def fewest_pulls(shift: float, delta: float) -> float:
    return max(0.0, 2 * np.log(1 / (4 * delta)) / shift**2)


@sheet.formula(
    "09.4",
    "The best test",
    points=2,
    level="core",
    section="Many worlds: the tree lemma",
    hints=[
        "On seeing an outcome, which world should the test name? Look down that outcome's column.",
        "The test is right with chance (sum of the column maxima) / K.",
    ],
    cases=[
        [[0.5, 0.5], [0.9, 0.1]],
        [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.5, 0.1, 0.4]],
        [[0.1, 0.2, 0.3, 0.4], [0.4, 0.3, 0.2, 0.1], [0.25, 0.25, 0.25, 0.25]],
        [[0.5, 0.5]] * 4,
    ],
    draw=[
        lambda rng: _some_laws(rng, whole(rng, 2, 6)),
        lambda rng: _some_laws(rng, whole(rng, 2, 6), impossible=0.4),
    ],
    mistakes={
        "That is the chance of being right. Return the chance of error.": (
            lambda laws: 1 - best_error(laws)
        ),
        "That is the sum of the errors over the worlds. Return their average.": (
            lambda laws: len(laws) * best_error(laws)
        ),
        "The maxima are taken along rows. The test picks a world for each outcome, or column.": (
            lambda laws: 1 - laws.max(axis=1).mean()
        ),
        "That divides by the number of outcomes. Average over the worlds.": (
            lambda laws: 1 - laws.max(axis=0).mean()
        ),
        "The smallest density serves for two worlds only. A test pays all but the largest.": (
            lambda laws: laws.min(axis=0).sum() / len(laws)
        ),
    },
)
def best_error(laws: np.ndarray) -> float:
    return 1 - laws.max(axis=0).sum() / len(laws)


def _cheapest_edges(kl: np.ndarray, loops: bool = False) -> np.ndarray:
    """The K - 1 smallest entries above the diagonal, passing over any that closes a loop."""
    group, edges = np.arange(len(kl)), []
    for i, k in sorted(combinations(range(len(kl)), 2), key=kl.__getitem__):
        if loops or group[i] != group[k]:
            group[group == group[k]] = group[i]
            edges.append(kl[i, k])
    return np.array(edges[: len(kl) - 1])


def _outward_edges(kl: np.ndarray) -> np.ndarray:
    """Grow a tree from world 0, reading each divergence from inside the tree to outside."""
    inside, edges = [0], []
    while outside := set(range(len(kl))) - set(inside):
        edge, world = min((kl[i, k], k) for i in inside for k in outside)
        inside.append(world)
        edges.append(edge)
    return np.array(edges)


def _some_divergences(rng: Generator, fewest: int, most: int) -> np.ndarray:
    """Worlds in up to three clusters, so that the cheapest edges often form a loop."""
    worlds = whole(rng, fewest, most)
    cluster = rng.integers(3, size=worlds)
    spread = distinct(rng, worlds**2).reshape(worlds, worlds)
    return ((spread + (cluster[:, None] != cluster)) * (1 - np.eye(worlds))).round(3)


def _lemma(edges: np.ndarray) -> float:
    return np.exp(-edges).sum() / (2 * (len(edges) + 1))


@sheet.formula(
    "09.5",
    "Find the bug in a tree",
    points=2,
    level="core",
    section="Many worlds: the tree lemma",
    hints=[
        "Try three equal worlds and one far away. Which edges does the broken function pick?",
        "Its edges may form a loop. It also looks at only one of each pair's two divergences.",
        "Give np.minimum(kl, kl.T) to cheapest_tree, and add up the terms of the edges that it "
        "returns.",
    ],
    cases=[
        [[0, 0.1, 0.2, 5], [0.1, 0, 0.3, 4], [0.2, 0.3, 0, 6], [5, 4, 6, 0]],
        [[0, 2, 3], [0.5, 0, 1], [4, 1.5, 0]],
        [[0, 3, 0.4, 2], [2.5, 0, 0.3, 3], [0.2, 0.6, 0, 2.2], [4, 1, 5, 0]],
        [
            [0, 0.5, 0.3, 2, 3],
            [0.2, 0, 0.4, 4, 2.5],
            [0.6, 0.1, 0, 3, 5],
            [3, 1.5, 2, 0, 0.7],
            [4, 3, 2, 0.9, 0],
        ],
    ],
    draw=[
        partial(_some_divergences, fewest=4, most=7),
        partial(_some_divergences, fewest=2, most=3),
    ],
    mistakes={
        "The edges can still form a loop. A tree must reach every world.": (
            lambda kl: _lemma(_cheapest_edges(np.minimum(kl, kl.T), loops=True))
        ),
        "Only one direction of each pair is used. Overlap is symmetric, so take the smaller KL.": (
            lambda kl: _lemma(_cheapest_edges(kl))
        ),
        "The tree grows along kl[inside, outside] alone. Each edge may use its smaller KL.": (
            lambda kl: _lemma(_outward_edges(kl))
        ),
        "Both bugs are still there. Try three equal worlds and one far away.": (
            lambda kl: _lemma(_cheapest_edges(kl, loops=True))
        ),
        "The star around world 0 is a tree, but not always the best one.": (
            lambda kl: _lemma(np.minimum(kl, kl.T)[0, 1:])
        ),
        "That takes the larger KL of each pair. The smaller gives the higher bound.": (
            lambda kl: _lemma(_cheapest_edges(np.maximum(kl, kl.T)))
        ),
    },
)
def best_tree_bound(kl: np.ndarray) -> float:
    return _lemma(_cheapest_edges(np.minimum(kl, kl.T)))


attack = sheet.exercise(
    "09.6",
    "Be the adversary",
    name="hard_worlds(grid, arms)",
    points=3,
    level="challenge",
    section="Play the adversary",
    hints=[
        "Write the grid's bound as a function of Δ. It has a hump for each batch.",
        "An optimiser can stop on the wrong hump. Try a few hundred Δ, evenly spaced in the "
        "logarithm, from well below 1 / sqrt(T) up to sqrt(arms) / 2.",
        "With the best Δ, take 2 * Δ * np.eye(arms), and then set column 0 to Δ.",
    ],
)


def _judge_attack(grid: list[int], arms: int, answer: Answer) -> None:
    worlds = np.array(answer(np.array(grid), arms), dtype=float)
    if worlds.shape != (arms, arms):
        message = "Return a table with a row for each world and a column for each arm."
        raise Wrong(message, got=f"shape {worlds.shape}", expected=f"shape {(arms, arms)}")
    gap, pattern = worlds[0, 0], 2 * np.eye(arms)
    pattern[:, 0] = 1
    if not (0 < gap < np.inf and np.allclose(worlds / gap, pattern)):
        message = (
            "These are not the lesson's worlds. Each row is a world. Arm 0 has the mean Δ > 0 in "
            "every row, and each later row i also gives arm i the mean 2Δ."
        )
        raise Wrong(message, got=worlds)
    if 2 * gap > np.sqrt(arms) * (1 + 1e-9):
        raise Wrong("Gaps reach 2Δ and must not pass √K, so Δ is at most √K / 2.", your_gap=gap)
    best = hardest_gap(grid, arms)
    yours, most = static_lower_bound(grid, arms, [gap, best])
    if yours < 0.95 * most:
        aimed, weakest = static_batch_bounds(grid, arms, [gap, best]).argmax(axis=1) + 1
        message = "Your gap is aimed at the wrong batch. Another batch has a higher hump."
        if aimed == weakest:
            message = "You aim at the right batch, but miss the top of its hump. Search for it."
        raise Wrong(message, your_gap=gap, its_batch=aimed, your_bound=yours, possible=most)


for _case in [
    ([36, 1_357, 50_000], 3),
    ([5_000, 10_000, 15_000], 2),
    ([30, 200_000, 1_000_000], 5),
    ([100, 10**4, 10**6, 10**8, 10**12], 4),
]:
    attack.part(partial(_judge_attack, *_case))


def _judge_fresh_attack(batches: int, weak: int, answer: Answer) -> None:
    """Try a grid near the minimax one, in which the batch `weak` is made much too long."""
    rng, ends = answer.rng, [0]
    scale = real(rng, 3_000, 100_000)
    for j in range(1, batches + 1):
        stretch = real(rng, 3, 8) if j == weak else real(rng, 0.8, 1.2)
        ends.append(max(round(stretch * scale * math.sqrt(max(ends[-1], 1))), 10 * ends[-1]))
    _judge_attack(ends[1:], whole(rng, 2, 8), answer)


attack.trials = [
    partial(_judge_fresh_attack, batches, weak)
    for batches in (1, 2, 3, 4)
    for weak in range(1, batches + 1)
]


sheet.proof(
    "09.7",
    "Two batches cannot beat explore-then-commit",
    section="Every pull is a test",
    hints=[
        "In any round, a pull is wrong in exactly one of the two worlds. Add the two regrets.",
        "For a long first batch take Δ = 1/2. For a short one take Δ = 1/(2√t).",
    ],
    rubric={
        "Treats each pull as a test, whose two errors each cost Δ, and adds the two regrets.": 1,
        "Shows that a pull of the first batch has errors that sum to 1, which gives t/4.": 1,
        "Bounds KL by 2Δ²t, and applies the testing inequality with Δ = 1/(2√t).": 1,
        "Splits on whether t is above T^(2/3), and concludes in both cases.": 1,
    },
)


def _ends(ratio: float, batches: int, whole_part: Callable[[float], Any] = math.floor) -> list[Any]:
    return list(accumulate(range(batches), lambda end, _: whole_part(ratio * end), initial=1))[1:]


def _ratio(promise: float, arms: int) -> float:
    return 16 * math.sqrt(math.e) * promise / (arms - 1)


def _some_promise(rng: Generator) -> tuple[float, int, int]:
    arms = whole(rng, 2, 30)
    return real(rng, 0.1 * arms, 3 * arms), arms, int(rng.integers(1, 5))


@sheet.formula(
    "09.8",
    "How far can a promise reach?",
    points=2,
    level="core",
    edition=2,
    section="Theorem 2, for both regrets",
    hints=[
        "Step 1 of Theorem 2 has two inequalities. The one for Δ × R must stay within the promise "
        "for every batch j.",
        "So t_j / s_j is at most 16 √e × promise / (K - 1), where s_1 = 1 and s_j = t_(j-1).",
        "Start from 1. Multiply by that ratio and round down, once for each batch.",
    ],
    cases=[(1.0, 3, 3), (4.5, 3, 2), (0.25, 2, 5), (20.0, 10, 1)],
    draw=_some_promise,
    mistakes={
        "That uses the inequality for R. The promise is about Δ × R, which has no square roots.": (
            lambda promise, arms, batches: _ends(
                1, batches, lambda s: math.floor(8 * promise * math.sqrt(math.e * s / (arms - 1)))
            )
        ),
        "The inequality has K - 1, the number of rivals, where you have K.": (
            lambda promise, arms, batches: latest_ends(promise, arms + 1, batches)
        ),
        "Batch ends are whole numbers. Round each down before you work out the next.": (
            lambda promise, arms, batches: _ends(_ratio(promise, arms), batches, float)
        ),
        "That rounds the powers of the ratio. Each limit follows from the real end before it, "
        "which has already been rounded down.": (
            lambda promise, arms, batches: np.floor(_ends(_ratio(promise, arms), batches, float))
        ),
        "An end that is rounded up breaks the promise. Round down.": (
            lambda promise, arms, batches: _ends(_ratio(promise, arms), batches, math.ceil)
        ),
        "0.037 is the constant rounded down. Use exp(-1/2) / 16 itself.": (
            lambda promise, arms, batches: _ends(promise / (0.037 * (arms - 1)), batches)
        ),
        "That is the last end alone. Return the whole grid.": (
            lambda *given: latest_ends(*given)[-1]
        ),
    },
    rtol=1e-12,
)
def latest_ends(promise: float, arms: int, batches: int) -> list[int]:
    return _ends(_ratio(promise, arms), batches)


_ONE_BANDIT = (
    "The regret ends far below the floor. That is allowed: the floor is under the worst bandit for "
    "each horizon, and this one is not the worst."
)
_SLOW_GRID = (
    "The regret climbs more steeply than the floor. So on this kind of grid BaSE misses the "
    "minimax rate, and one bandit is enough to show it."
)

sheet.judgement(
    "09.9",
    "One bandit against the floor",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="The bound, the policy and the rate",
    hints=[
        "First see which line is the steeper. Then ask which bandits Theorem 2 speaks of.",
        "A policy's minimax regret is its regret on the worst bandit. One bandit can show that "
        "this is large, but never that it is small.",
    ],
    numbers=variants(
        grid=["geometric", "arithmetic"],
        gap=[0.5, 0.4, 0.45, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8],
        arms=[3, 2, 4, 5],
        seed=range(20),
    ),
    right=lambda run: _ONE_BANDIT if run.grid == "geometric" else _SLOW_GRID,
    wrong={
        _ONE_BANDIT: "Look at the right of your plot again. Which line is on top?",
        _SLOW_GRID: "Compare the two lines from end to end. Which has risen further?",
        "The regret ends far below the floor. So Theorem 2 must fail at very long horizons.": (
            "Theorem 2 holds at every horizon. It says that some bandit costs this much, and the "
            "gap of that bandit may shrink as T grows. Yours stays fixed."
        ),
        (
            "The regret ends far below the floor. So this kind of grid has a better minimax "
            "exponent than 4/7."
        ): (
            "Minimax regret is the regret on the worst bandit. A low regret on one bandit says "
            "nothing about it."
        ),
        (
            "The regret climbs more steeply than the floor. So the floor's exponent is too low, "
            "and no policy with three batches reaches it."
        ): (
            "One poor grid says nothing about the best one. On the minimax grid, Theorem 1 reaches "
            "the floor's exponent."
        ),
    },
)
