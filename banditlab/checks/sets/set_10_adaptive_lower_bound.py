"""Checks for the exercises on the adaptive lower bound and the number of batches."""

# mypy: disable-error-code="has-type, misc"

import numpy as np
from numpy.random import Generator

from ...grids import minimax_grid
from .. import Answer, Given, Sheet, Wrong, expect, variants
from ..draws import distinct, real, some_grid, whole
from ..exercise import Key

sheet = Sheet(__name__)


def _holding(ends: np.ndarray, marks: np.ndarray, early: int = 0, late: int = 0) -> np.ndarray:
    holds = (np.r_[0, ends[:-1]] < marks[:-1] + early) & (ends >= marks[1:] + late)
    return np.flatnonzero(holds) + 1


_MARKS = [1, 256, 4_096, 16_384, 32_768]


def _ends_and_marks(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each end is on its landmark, one round to either side, or anywhere."""
    marks = np.r_[1, 10 * some_grid(rng, int(rng.integers(1, 7)))]
    inner = marks[1:-1]
    near = inner + rng.integers(-1, 2, len(inner))
    anywhere = np.sort(rng.choice(marks[-1] - 1, len(inner), replace=False)) + 1
    return np.r_[near if rng.random() < 0.6 else anywhere, marks[-1]], marks


@sheet.formula(
    "10.1",
    "Which batches are too long?",
    points=1,
    level="warm-up",
    section="Step 1: some batch starts early and ends late",
    hints=[
        "Put t_0 = 0 in front of the ends. Then t[j] and landmarks[j] line up.",
        "For j from 1 to M, keep j if t[j - 1] < landmarks[j - 1] and t[j] >= landmarks[j].",
    ],
    cases=[
        ([100, 20_000, 50_000], [1, 484, 10_658, 50_000]),
        ([300, 1_000, 20_000, 32_768], _MARKS),
        ([256, 4_096, 16_384, 32_768], _MARKS),
        ([10, 5_000, 6_000, 32_768], _MARKS),
    ],
    draw=_ends_and_marks,
    mistakes={
        "Batches are numbered from 1 here, like the events.": (
            lambda ends, marks: _holding(ends, marks) - 1
        ),
        "A batch that ends exactly on its landmark is late: use >=.": (
            lambda ends, marks: _holding(ends, marks, late=1)
        ),
        "A batch that starts exactly on the landmark before is not early: use <.": (
            lambda ends, marks: _holding(ends, marks, early=1)
        ),
        "That is only the first event. Several can hold at once.": (
            lambda ends, marks: _holding(ends, marks)[:1]
        ),
        "These batches end late, but an event also needs its batch to start early.": (
            lambda ends, marks: np.flatnonzero(ends >= marks[1:]) + 1
        ),
    },
)
def too_long(ends: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return _holding(ends, landmarks)


counting = sheet.exercise(
    "10.2",
    "Count the batches",
    name="batch_counts",
    points=1,
    level="warm-up",
    section="How many batches?",
    hints=[
        "Take logarithms of each inequality and solve for M, or try M = 1, 2, 3, ... in a loop.",
        "The lesson solves all three. Logarithms are natural, and M must be rounded up.",
    ],
    numbers=variants(
        horizon=[3 * 10**8, *(lead * 10**power for power in range(6, 12) for lead in (2, 4, 7))],
        factor=[1.25, 1.15, 1.18, 1.2, 1.22, 1.28, 1.3, 1.35, 1.4, 1.45],
    ),
)


def _counts_key(given: Given) -> Key:
    log, slack = np.log(given.horizon), np.log(given.factor)
    limits = np.array([np.log2(1 + log / (2 * slack)), log / (slack + np.log(log)), log / slack])
    first, needed, enough = right = np.ceil(limits).astype(int).tolist()
    decimal = np.ceil(log / (slack + np.log(np.log10(given.horizon))))
    mistakes = {
        "Those are rounded down, so they just miss the factor. Round up.": np.floor(limits),
        "Those are not whole numbers. Round each up.": limits,
        "The last two are swapped. Fewer batches are needed than are enough.": (
            [first, enough, needed]
        ),
        "In the second inequality, log T is the natural logarithm.": [first, decimal, enough],
    }
    return Key(right, mistakes, 2e-3, 1e-9)


counting.key_for = _counts_key


@counting.part
def _(answer: Answer) -> None:
    counts, other = answer.value, ""
    right, mistakes, rtol, _ = _counts_key(answer.given)
    published = _counts_key(counting.given()).expected
    mistakes = {**mistakes, "That is the answer for other numbers than yours.": published}
    if isinstance(counts, list) and len(counts) == 3 and counts != right:
        place = next(i for i in range(3) if counts[i] != right[i])
        other = f"Count {place + 1} is off. Test your M, and M - 1, in its inequality."
    expect(counts, right, mistakes, otherwise=other, rtol=rtol, reveal=False)


@sheet.formula(
    "10.3",
    "The longest horizon",
    points=2,
    level="core",
    section="How many batches?",
    hints=[
        "Divide by sqrt(T), and write e_M - 1/2 as a single fraction.",
        "e_M - 1/2 = 1 / (2 * (2**M - 1)). Raise both sides to one over that.",
    ],
    cases=[(1, 3.0), (2, 2.0), (3, 1.5), (5, 2.0)],
    draw=lambda rng: (int(rng.integers(1, 6)), real(rng, 1.05, 3)),
    rtol=1e-4,  # solving for T by a search is as good an answer as the formula
    mistakes={
        "The exponent is half of what it should be. Check e_M - 1/2 at M = 1, where it is 1/2.": (
            lambda batches, factor: factor ** (2**batches - 1)
        ),
        "The exponent has lost its - 1. At M = 1, the answer must be factor**2.": (
            lambda batches, factor: factor ** (2 ** (batches + 1))
        ),
        "That solves T**e_M = factor. The right side is factor * sqrt(T).": (
            lambda batches, factor: factor ** (2 - 2.0 ** (1 - batches))
        ),
        "That is log T. Return T itself.": lambda *given: np.log(longest_horizon(*given)),
    },
)
def longest_horizon(batches: int, factor: float) -> float:
    return factor ** (2 * (2**batches - 1))


def _with(means: np.ndarray, arm: np.integer, mean: float, add: bool = True) -> np.ndarray:
    return np.where(np.arange(len(means)) == arm, add * means + mean, means)


def _neglected(means: np.ndarray, pulls: np.ndarray) -> np.integer:
    return np.where(means < means.max(), pulls, np.inf).argmin()


def _some_world(rng: Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """The best arm, a flat one and a slightly raised one are each at times the least pulled."""
    arms, gap = whole(rng, 2, 6), real(rng, 0.01, 0.9)
    means = np.zeros(arms)
    best, raised = rng.permutation(arms)[:2]
    means[raised] = real(rng, gap / 20, gap)
    means[best] = round(means[raised] + gap, 8)
    return means, distinct(rng, arms, 0, 500), gap


@sheet.formula(
    "10.4",
    "Find the bug in a twin",
    points=2,
    level="core",
    section="Step 3: worlds that look like no gap at all",
    hints=[
        "Try a policy that neglects the best arm. Then try one that neglects an arm whose mean is "
        "not 0.",
        "The twin needs another best arm, so the old best must be passed over. And 'raise by' is "
        "not 'set to'.",
    ],
    cases=[
        ([0.11, 0.0, 0.01], [10.0, 50.0, 40.0], 0.1),
        ([0.0, 0.25, 0.0, 0.05], [30.0, 40.0, 20.0, 10.0], 0.2),
        ([0.0, 0.0, 0.5], [9.0, 7.5, 2.0], 0.5),
        ([0.4, 0.1], [1.0, 3.0], 0.3),
    ],
    draw=_some_world,
    mistakes={
        "This can raise the best arm itself. Choose the least pulled of the other arms.": (
            lambda means, pulls, gap: _with(means, pulls.argmin(), 3 * gap)
        ),
        "This sets the mean to 3 * gap. It must be raised by that much.": (
            lambda means, pulls, gap: _with(means, _neglected(means, pulls), 3 * gap, add=False)
        ),
        "Both bugs are still there. Try a policy that neglects the best arm.": (
            lambda means, pulls, gap: _with(means, pulls.argmin(), 3 * gap, add=False)
        ),
        "Deleting the best arm from the list shifts the later arms' numbers down by one.": (
            lambda means, pulls, gap: _with(
                means, np.delete(pulls, means.argmax()).argmin(), 3 * gap
            )
        ),
    },
)
def twin(means: np.ndarray, pulls: np.ndarray, gap: float) -> np.ndarray:
    return _with(means, _neglected(means, pulls), 3 * gap)


@sheet.formula(
    "10.5",
    "Improve the constant",
    points=3,
    level="challenge",
    section="Where the powers of M come from",
    hints=[
        "Let r = sqrt(K / (K - 1)). One pull of an arm that is raised by d has KL = d**2 / 2.",
        "Pinsker's inequality gives r s for the first total variation, and 1.5 r s for the second.",
        "Maximise (s / 4) (1/M - 2.5 r s). A parabola peaks half way between its roots.",
    ],
    cases=[(2, 2), (3, 3), (5, 10), (8, 100)],
    draw=lambda rng: (int(rng.integers(1, 9)), whole(rng, 2, 200)),
    mistakes={
        "That is the answer for two arms. Keep sqrt(K / (K - 1)) in place of √2.": (
            lambda batches, arms: best_constant(batches, 2)
        ),
        "That is the best scale s. Return the constant that it gives.": (
            lambda batches, arms: 8 * batches * best_constant(batches, arms)
        ),
        "One half is missing: there is one for the larger regret, and one for rounding u_j.": (
            lambda *given: 2 * best_constant(*given)
        ),
        "Both halves are missing: one for the larger regret, and one for rounding u_j.": (
            lambda *given: 4 * best_constant(*given)
        ),
        "The chance of A_j also falls as s grows. Include the first loss as well as the twin's.": (
            lambda *given: 2.5 / 1.5 * best_constant(*given)
        ),
        "The twin's total variation is missing from the bracket.": (
            lambda *given: 2.5 * best_constant(*given)
        ),
        "That is the denominator. Return the constant itself, a number well below 1.": (
            lambda *given: 1 / best_constant(*given)
        ),
    },
    rtol=1e-3,  # a search over s is as good an answer as the formula
)
def best_constant(batches: int, arms: int) -> float:
    return np.sqrt((arms - 1) / arms) / (40 * batches**2)


dodging = sheet.exercise(
    "10.6",
    "Spread the risk",
    name="lottery",
    points=2,
    level="challenge",
    section="Step 1: some batch starts early and ends late",
    hints=[
        "Every grid meets at least one event. So for four chances of 1/4, none may meet two.",
        "For A_j alone, end the batches before j early, and batch j and all later ones late.",
    ],
    numbers=variants(
        landmarks=[
            _MARKS,
            *([1, *minimax_grid(horizon, 4)] for horizon in range(40_000, 90_000, 250)),
        ]
    ),
)


@dodging.part
def _(answer: Answer) -> str:
    grids, marks = answer.value, answer.given.landmarks
    if not (isinstance(grids, list) and grids and all(np.shape(grid) == (4,) for grid in grids)):
        raise Wrong("The answer must be a list of grids, each with four batch ends.", got=grids)
    for grid in grids:
        rounds = all(end == int(end) for end in grid)
        if not (rounds and np.all(np.diff([0, *grid]) > 0) and grid[-1] == marks[-1]):
            message = f"Each grid must be whole numbers that rise strictly to {marks[-1]:,}."
            raise Wrong(message, got=grid)
    events = np.array([np.isin([1, 2, 3, 4], _holding(np.array(grid), marks)) for grid in grids])
    chances = events.mean(axis=0)
    for grid, met in zip(grids, events, strict=True):
        if met.sum() > 1:
            message = "A grid meets two events at once, so the chances add up to more than 1."
            raise Wrong(message, grid=grid, events=np.flatnonzero(met) + 1, chances=chances)
    if chances.max() > 0.25:
        message = "One event is likelier than 1/4. Each event needs the same number of grids."
        raise Wrong(message, chances=chances)
    return "Each event has chance 1/4."


sheet.proof(
    "10.7",
    "Pinsker's inequality",
    section="A small chance is hard to destroy",
    hints=[
        "On the set A where p > q, P(A) - Q(A) is the total variation. Apply Jensen's inequality "
        "to -log(q/p) on A, and again on its complement.",
        "For coins, fix a and differentiate kl(a, b) - 2(a - b)² in b. Use b(1 - b) <= 1/4.",
    ],
    rubric={
        "Takes the set where p > q, and shows that its two chances differ by TV.": 1,
        "Uses Jensen's inequality on the set and its complement to get KL >= kl(a, b).": 1,
        "Shows that kl(a, b) >= 2(a - b)², by a derivative and b(1 - b) <= 1/4.": 1,
        "Chains the three into the inequality.": 1,
    },
)


_MANY_BATCHES = (
    "The exponent is below 4/7. Theorem 3 allows that, because this policy takes far more than "
    "three batches."
)
_POOR_POLICY = (
    "The exponent is above 4/7. So this policy misses the best rate for three batches, although "
    "its grid is adaptive."
)

sheet.judgement(
    "10.8",
    "Did adapting beat the exponent?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Theorem 3",
    hints=[
        "Compare your exponent with 4/7, which is 0.57. Then look at the number of batches.",
        "Theorem 3 is a floor under policies with M batches. It promises no policy a low regret, "
        "and its exponent falls towards 1/2 as M grows.",
    ],
    numbers=variants(
        policy=["doubling Thompson", "geometric elimination"], arms=[2, 3], seed=range(100)
    ),
    right=lambda run: _MANY_BATCHES if run.policy == "doubling Thompson" else _POOR_POLICY,
    wrong={
        _MANY_BATCHES: "Read your output again: both the exponent and the number of batches.",
        _POOR_POLICY: "Read your exponent again. 4/7 is 0.57.",
        "The exponent is below 4/7. So an adaptive grid can beat the rate of three batches.": (
            "Only a policy that never takes more than three batches could show that, and Theorem 3 "
            "says that none of those has an exponent below 4/7."
        ),
        (
            "The exponent is below 4/7. No policy can do that, so the search must have missed the "
            "worst gap."
        ): (
            "4/7 is the floor for three batches. With more, the floor's exponent falls towards "
            "1/2, which UCB1 reaches up to a logarithm."
        ),
        "The exponent is above 4/7. So adaptive grids have a worse best rate than static ones.": (
            "An adaptive policy is free to keep to the minimax grid, so the best adaptive policy "
            "is at least as good as the best static one. One policy does not speak for all."
        ),
    },
)


sheet.proof(
    "10.9",
    "Challenge: a sharper Theorem 3",
    edition=2,
    section="Where the powers of M come from",
    hints=[
        "For (a), let W be the largest of the -X_a. Jensen's inequality gives exp(λ E[W | A_j]) <= "
        "E[exp(λW) | A_j]. A largest term is at most the sum of all K. Then choose λ.",
        "For (b), P_k(B_k) is the flat world's mean of the density ratio on B_k. Use Jensen's "
        "inequality twice: over the K - 1 arms that round t misses, and over the runs in A_j.",
        "For (c), KM <= (2M)**(K - 1), and exp(-1 - 1 / (4 log 2)) is just above 1/4.",
    ],
    rubric={
        "Bounds the mean of the largest -X_a, given A_j, by √(2n log(KM)).": 1,
        "Writes the sum of the P_k(B_k) in the flat world, and applies Jensen's inequality.": 1,
        "Shows that the exponent is at least -1 - 1/(4 log 2), which keeps a quarter.": 1,
        "Repeats step 5 for both kinds of landmark, and checks the cap on the gap.": 1,
    },
)
