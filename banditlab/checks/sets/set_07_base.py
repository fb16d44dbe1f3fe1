"""Checks for the exercises on BaSE."""

# mypy: disable-error-code="has-type, misc"

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from ...bandits import GaussianBandit
from ...grids import minimax_grid
from .. import Answer, Sheet, Wrong, expect, variants
from ..draws import real, some_active, some_grid, some_means, whole
lazy from ...policies import BaSE
lazy from ...simulation import simulate

sheet = Sheet(__name__)

Record = list[tuple[np.ndarray, np.ndarray]]  # each batch's pulls and total rewards

# Where several faults explain an answer equally well the first is named, so mild ones come first.
_FAULTS = {
    "active K": "The K in log(TK) is the number of all arms, not of those still active.",
    "no K": "The threshold has log(TK), not log T.",
    "no gamma": "γ is missing from the threshold.",
    "all pulls": "τ is the pulls of one active arm, not of all the arms together.",
    "dropped tau": "τ is the smallest count among the active arms. Dropped arms do not count.",
    "no root": "The threshold is missing its square root.",
    "dropped leader": "The leader is the best active arm. A dropped arm's mean does not count.",
    "at h": "An arm that trails by exactly the threshold is dropped. Use <, not <=.",
    "returns": "A dropped arm came back. Once out, it stays out.",
}


def _keep(
    means: np.ndarray, pulls: np.ndarray, active: np.ndarray, T: int, gamma: float, fault: str = ""
) -> np.ndarray:
    """BaSE's elimination rule, or one of the faulty rules of `_FAULTS`."""
    tau = {"all pulls": pulls.sum(), "dropped tau": pulls.min()}.get(fault, pulls[active].min())
    arms = {"active K": active.sum(), "no K": 1}.get(fault, len(means))
    square = (1 if fault == "no gamma" else gamma) * math.log(T * arms) / tau
    leader = means.max() if fault == "dropped leader" else means[active].max()
    threshold = square if fault == "no root" else math.sqrt(square)
    close = leader - means <= threshold if fault == "at h" else leader - means < threshold
    return close if fault == "returns" else close & active


def _near_the_edge(factor: float, rng: Generator) -> tuple:
    """One active arm trails by this factor times the threshold."""
    means, horizon, gamma = some_means(rng), whole(rng, 10_000, 10**6), real(rng, 0.3, 12)
    active, tau = some_active(rng, len(means)), whole(rng, 50, 1_000)
    pulls = np.where(active, tau + rng.integers(2, size=len(means)), tau // 4)
    threshold = math.sqrt(gamma * math.log(horizon * len(means)) / pulls[active].min())
    means[np.where(active, means, np.inf).argmin()] = means[active].max() - factor * threshold
    return means.round(7), pulls, active, horizon, gamma


def _exactly_four(rng: Generator, arms: int) -> tuple[int, float]:
    """A horizon and a γ for which γ log(TK) is 4, with no rounding error in any order."""
    while True:
        horizon = whole(rng, 10_000, 10**6)
        log = math.log(horizon * arms)
        gamma = 4 / log
        logs = {log, np.log(horizon * arms), math.log(horizon) + math.log(arms)}
        if len(logs) == 1 and gamma * log == 4 and math.sqrt(gamma) * math.sqrt(log) == 2:
            return horizon, gamma


def _on_the_edge(rng: Generator) -> tuple:
    """One arm trails by exactly the threshold."""
    arms, tau = int(rng.integers(3, 6)), 4 ** int(rng.integers(2, 5))
    horizon, gamma = _exactly_four(rng, arms)
    lags = rng.permutation([0, 2, *rng.choice([1, 3], arms - 2)]) / math.sqrt(tau)
    return rng.integers(9) / 8 - lags, [tau] * arms, [True] * arms, horizon, gamma


@sheet.formula(
    "07.1",
    "One look",
    points=2,
    level="warm-up",
    section="The algorithm",
    hints=[
        "means[active] and pulls[active] pick out the active arms. Both τ and the leader use them.",
        "K is len(means). An arm stays if it is active and leader - mean < threshold.",
    ],
    cases=[
        ([0.68, 0.415, 0.37], [161, 162, 161], [True, True, True], 50_000, 1.0),
        ([0.9, 0.5, 0.42, 0.3], [20, 400, 400, 401], [False, True, True, True], 10_000, 1.0),
        ([0.0, 1.0, 0.1, 0.5, 0.2], [3, 25, 3, 25, 3], [False, True, False, True, False], 200, 1.0),
        ([0.2, 0.6, 0.0], [900, 900, 900], [True, True, True], 50_000, 12.0),
        ([0.1, 0.5, 0.25, 0.0], [400, 400, 400, 400], [True, True, True, True], 9_000, 4.0),
    ],
    draw=[partial(_near_the_edge, 0.9999), partial(_near_the_edge, 1.0001), _on_the_edge],
    mistakes={text: partial(_keep, fault=fault) for fault, text in _FAULTS.items()}
    | {
        "These are the arms to drop. Return True for the arms that stay.": (
            lambda means, pulls, active, *rest: active & ~_keep(means, pulls, active, *rest)
        )
    },
)
def still_active(
    means: np.ndarray, pulls: np.ndarray, active: np.ndarray, horizon: int, gamma: float
) -> np.ndarray:
    return _keep(means, pulls, active, horizon, gamma)


def _just_seen(factor: float, rng: Generator) -> tuple:
    """The gap is this factor times the least that some look is sure to see."""
    arms, gamma = whole(rng, 2, 10), real(rng, 0.5, 12)
    grid = some_grid(rng, rng.integers(2, 6), first=10 * arms)
    gap = factor * math.sqrt(4 * gamma * math.log(grid[-1] * arms) * arms / rng.choice(grid))
    return round(gap, 7), grid, arms, gamma


def _exactly_seen(rng: Generator) -> tuple:
    """At the second look, the arm has exactly the pulls that are sure to drop it."""
    gap = 0.5 ** int(rng.integers(4))
    horizon, gamma = _exactly_four(rng, 4)
    return gap, [whole(rng, 8, 60), round(64 / gap**2), horizon], 4, gamma


@sheet.formula(
    "07.2",
    "The last batch of a bad arm",
    points=2,
    level="core",
    section="The good event",
    hints=[
        "Step 3: the arm is gone at the first look at which it has 4 γ log(TK) / gap² pulls.",
        "Step 4: at the end of batch m it has at least t_m / K. Find the first m where that does.",
    ],
    cases=[
        (1.5, [484, 10_658, 50_000], 3, 12.0),
        (0.3, [484, 10_658, 50_000], 3, 12.0),
        (0.5, [10, 100, 1_000, 10_000, 100_000], 5, 1.0),
        (0.01, [36, 1_357, 50_000], 3, 1.0),
        (1.0, [500, 5_000, 50_000], 2, 4.0),
        (1.0, [120, 5_000, 50_000], 2, 4.0),
        (1.0, [100, 1_000, 10_000], 10, 1.0),
    ],
    draw=[partial(_just_seen, 0.9999), partial(_just_seen, 1.0001), _exactly_seen],
    mistakes={
        "That takes the arm to go at a gap of h. The proof guarantees it only at 2h.": (
            lambda gap, *rest: last_batch(2 * gap, *rest)
        ),
        "An arm has only about t_m / K of the t_m pulls.": (
            lambda gap, grid, arms, gamma: last_batch(gap, grid, arms, gamma / arms)
        ),
        "That is one too few. Batches count from 1, and the arm is in the batch that ends it.": (
            lambda *case: last_batch(*case) - 1
        ),
        "That is one too many. The arm is dropped at the end of its last batch, at M at most.": (
            lambda *case: last_batch(*case) + 1
        ),
        "That is the round at which the batch ends. Return the batch's number.": (
            lambda gap, grid, *rest: grid[last_batch(gap, grid, *rest) - 1]
        ),
    },
)
def last_batch(gap: float, grid: np.ndarray, arms: int, gamma: float) -> int:
    needed = 4 * gamma * math.log(grid[-1] * arms) / gap**2
    return 1 + int(np.sum(grid[:-1] / arms < needed))


def _beyond(gap: float, tau: int, horizon: int, gamma: float, variance: float = 2) -> float:
    """The chance that noise of this variance, over τ, exceeds the gap plus the threshold."""
    reach = gap + math.sqrt(gamma * math.log(2 * horizon) / tau)
    return math.erfc(reach / math.sqrt(2 * variance / tau)) / 2


@sheet.formula(
    "07.3",
    "The true risk of a look",
    points=2,
    level="core",
    section="How far behind is far enough?",
    hints=[
        "Let D be the best arm's sample mean minus the other's. Give its mean and its variance.",
        "D is Gaussian with mean gap and variance 2 / τ. The best arm is dropped if D <= -h.",
    ],
    cases=[
        (0.1, 242, 50_000, 1.0),
        (0.1, 18, 50_000, 1.0),
        (0.3, 50, 1_000, 0.25),
        (0.02, 9, 90, 2),
    ],
    draw=lambda rng: (
        real(rng, 0.01, 0.2),
        whole(rng, 5, 300),
        whole(rng, 1_000, 10**5),
        real(rng, 0.1, 1.5),
    ),
    mistakes={
        "That is the bound from the lesson. The question asks for the exact chance.": (
            lambda gap, tau, horizon, gamma: (2 * horizon) ** (-gamma / 4)
        ),
        "The gap is left out. The noise must overcome it as well as the threshold.": (
            lambda gap, *rest: _beyond(0, *rest)
        ),
        "That is the chance of dropping the worse arm.": lambda gap, *rest: _beyond(-gap, *rest),
        "Both means are noisy, so their difference has variance 2 / τ.": (
            lambda *case: _beyond(*case, variance=1)
        ),
        "That is the chance that the best arm stays.": lambda *case: 1 - _beyond(*case),
        "The threshold has log(TK), and here K is 2.": (
            lambda gap, tau, horizon, gamma: _beyond(gap, tau, horizon / 2, gamma)
        ),
    },
    rtol=1e-4,
    atol=1e-12,
)
def risk(gap: float, tau: int, horizon: int, gamma: float) -> float:
    return _beyond(gap, tau, horizon, gamma)


_RUN_FAULTS = _FAULTS | {
    "never commits": "With commit=True, the whole last batch goes to the best active mean.",
    "always commits": "With commit=False, the last batch is split like any other.",
    "commits to any": "The commit goes to the best active arm. A dropped arm cannot have it.",
    "batch end": "The T in log(TK) is the horizon, grid[-1], not the end of the batch.",
    "latest means": "The means use only the latest batch. Use every pull so far.",
    "latest tau": "τ counts only the latest batch. Count every pull so far.",
    "never drops": "No arm is ever dropped.",
}


def _first_slip(
    record: Record, grid: list[int], gamma: float, commit: bool, fault: str = ""
) -> dict | None:
    """Describe the first batch that BaSE, or a faulty BaSE, would not have played."""
    commit = {"never commits": False, "always commits": True}.get(fault, commit)
    pulls, totals, means = np.zeros((3, len(record[0][0])))
    active = pulls == 0
    for m, (batch, paid) in enumerate(record, start=1):
        if commit and m == len(grid) > 1:
            eligible = active | (fault == "commits to any")
            active = np.arange(len(means)) == np.where(eligible, means, -np.inf).argmax()
        if not active.any() or batch[~active].any() or np.ptp((pulls + batch)[active]) > 1:
            uneven = not batch[~active].any() and batch[active].min(initial=10**9) > 0
            arms = np.flatnonzero(active)
            return {"batch": m, "got": batch, "arms_to_pull": arms, "uneven": uneven}
        pulls, totals = pulls + batch, totals + paid
        means = totals / pulls.clip(1)
        if fault == "latest means":
            means = paid / batch.clip(1)
        if pulls.min() > 0 and fault != "never drops":
            counts = batch.clip(1) if fault == "latest tau" else pulls
            horizon = grid[m - 1] if fault == "batch end" else grid[-1]
            active = _keep(means, counts, active, horizon, gamma, fault)
    return None


def _one_run(
    answer: Answer,
    bandit: GaussianBandit,
    rng: Generator,
    grid: list[int],
    *options: float,
) -> Record:
    record: Record = []
    sizes = np.diff([0, *grid])

    def pull(batch: list[int]) -> np.ndarray:
        counts = np.array(batch, dtype=float)
        if counts.shape != (bandit.arms,) or np.any(counts < 0) or np.any(counts % 1):
            raise Wrong("Give `pull` a whole number of pulls, 0 or more, for each arm.", got=batch)
        if len(record) == len(grid):
            raise Wrong("Call `pull` only once for each batch.", batches=len(grid))
        if counts.sum() != sizes[len(record)]:
            message = (
                "A batch's pulls must add up to its size, t_m - t_{m-1}, spare pulls included."
            )
            raise Wrong(message, batch=len(record) + 1, got=batch, size=sizes[len(record)])
        record.append((counts.astype(int), bandit.draw(counts.astype(int), rng)))
        return record[-1][1]

    got = answer(pull, bandit.arms, grid, *options)
    expect(len(record), len(grid), otherwise="Call `pull` once for each batch, the last included.")
    expect(got, sum(batch for batch, _ in record), otherwise="Return each arm's pulls in all.")
    return record


def _fixed_and_fresh(
    means: list[float], grid: list[int], gamma: float, commit: bool, answer: Answer
) -> None:
    rng = np.random.default_rng(len(means))
    _check_base(answer, GaussianBandit(means), rng, 30, grid, gamma, commit)
    rng = answer.rng
    later = [end + whole(rng, 1, 9) * (end > len(means)) for end in grid]
    bandit = GaussianBandit(rng.permutation(means))
    _check_base(answer, bandit, rng, 10, later, round(gamma * rng.uniform(0.8, 1.2), 3), commit)
    if grid[0] < len(means):  # also two batches, and a look at which some arms have a single pull
        for ends in [len(means) + 2, 40], [len(means), 20, 40]:
            _check_base(answer, bandit, rng, 40, ends, gamma, commit)


def _check_base(
    answer: Answer,
    bandit: GaussianBandit,
    rng: Generator,
    runs: int,
    grid: list[int],
    gamma: float,
    commit: bool,
) -> None:
    records = [_one_run(answer, bandit, rng, grid, gamma, commit) for _ in range(runs)]
    slips = [_first_slip(record, grid, gamma, commit) for record in records]
    if (slip := next(filter(None, slips), None)) is None:
        return
    fits = [
        text
        for fault, text in _RUN_FAULTS.items()
        if not any(_first_slip(record, grid, gamma, commit, fault) for record in records)
    ]
    general = "A batch went to the wrong arms. Check who is dropped, and when."
    if slip.pop("uneven"):
        general = "The active arms' counts drift apart. Give spare pulls to the least-pulled."
    first, *others = fits or [general]
    raise Wrong(first, others=others, **slip)


sheet.exercise(
    "07.4",
    "BaSE from scratch",
    name="base(pull, arms, grid, gamma, commit)",
    points=4,
    level="core",
    section="The algorithm",
    hints=[
        "Keep three arrays with an entry an arm: pulls, totals and active. Loop over the batches.",
        "To split: divmod(size, number active) gives the share and the spare pulls. Sort the "
        "active arms by their pulls, and give one spare pull to each of the first few.",
        "Skip the elimination while pulls.min() is 0. To commit, make the leader the only active "
        "arm just before the last batch, unless that is also the first.",
    ],
).parts = [
    partial(_fixed_and_fresh, *case)
    for case in [
        ([0.5, 0.6, 0.5], [484, 10_658, 50_000], 1.0, True),
        ([0.4, 0.5, 0.7], [100, 302, 700, 1_500], 2.0, False),
        ([-2.0, 0.5, -2.0, 0.0, -2.0, 0.3, -2.0, -2.0], [41, 70, 99, 130, 160], 0.5, False),
        ([-1.0, -0.4, -0.7, -0.2, -3.0], [2, 21, 52, 90, 200], 0.25, True),
        ([0.0, 1.0, 0.5], [100], 1.0, True),
    ]
]

careless = sheet.exercise(
    "07.5",
    "Make BaSE lose the best arm",
    name="treacherous",
    points=2,
    level="challenge",
    section="Choosing γ",
    hints=[
        "Exercise 07.3 shows that a gap protects the best arm. Take that protection away.",
        "The best arm must keep up with the luckiest of its rivals. How can you make that luckier?",
        "Try dozens of arms, all a hair below the best.",
    ],
    numbers=variants(arms=[100, *range(60, 100)], lead=[0.001, 0.002, 0.003, 0.004, 0.005]),
)


@careless.part
def _(answer: Answer) -> str:
    means, rules = np.array(answer.value, dtype=float), answer.given
    if means.ndim != 1 or not 2 <= len(means) <= rules.arms or not np.all(np.abs(means) <= 1):
        message = "Give a list of means between -1 and 1, for 2 arms up to the most allowed."
        raise Wrong(message, got=answer.value, allowed=rules.arms)
    bandit = GaussianBandit(means)
    if np.sort(bandit.gaps)[1] < rules.lead - 1e-12:
        raise Wrong("One arm must beat every other by the lead.", got=means, lead=rules.lead)
    result = simulate(BaSE(minimax_grid(50_000, 3)), bandit, runs=4_000, seed=0, progress=False)
    lost = 1 - result.active[:, bandit.best_arm].mean()
    if lost < 0.05:
        message = "The best arm is seldom dropped. What protects it, and what threatens it?"
        if lost >= 0.01:
            message = "The best arm is dropped more often now, but not yet in one run of twenty."
        raise Wrong(message, dropped_in=f"{lost:.1%} of runs", credit=0.5 * (lost >= 0.01))
    return f"The best arm is dropped in {lost:.0%} of runs, and the regret is {result.mean:,.0f}."


sheet.proof(
    "07.6",
    "Theorem 1 for gaps of at most 1",
    section="Theorem 1 on both grids",
    hints=[
        "Write t_m = K s_m. Then the s_m are a minimax grid for the horizon T/K.",
        "Only the last stage of the proof changes. Put the new grid into (*), batch by batch.",
    ],
    rubric={
        "Bounds the runs on which the good event fails, and says why (*) holds on any grid.": 1,
        "Shows that t_1 = K d and t_m / sqrt(t_{m-1}) = sqrt(K) d, where d = (T/K)^(e_M).": 1,
        "Bounds the first batch by the gap cap of 1, and each later batch by (*).": 1,
        "Adds the M batches and simplifies K d to K^(1 - e_M) T^(e_M).": 1,
    },
)

_RAISE = "A larger γ would lower the regret."
_LOWER = "A smaller γ would lower the regret."

sheet.judgement(
    "07.7",
    "Which way should γ go?",
    name="reading",
    points=1,
    level="core",
    edition=2,
    section="Choosing γ",
    hints=[
        "Regret has two sources: losing the best arm, and keeping bad arms too long.",
        "A larger γ widens the threshold. Which of the two does that cure, and which does it feed?",
    ],
    numbers=variants(gamma=[0.002, 12, 0.001, 10, 0.005, 16], seed=range(100)),
    right=lambda run: _RAISE if run.gamma < 1 else _LOWER,
    wrong={
        _RAISE: (
            "The best arm is hardly ever lost here. The regret comes from bad arms that stay, and "
            "a wider threshold would not drop them sooner."
        ),
        _LOWER: (
            "Most of the regret comes from the runs that drop the best arm. A narrower "
            "threshold would make more of those."
        ),
        "The best γ is one at which the best arm is never dropped.": (
            "Safety is paid for in every run, by pulls of bad arms. The least regret accepts a "
            "rare loss of the best arm."
        ),
        (
            "The regret of the median run is the figure to tune γ by, since rare runs hardly "
            "matter."
        ): (
            "Regret is a mean. One run that loses the best arm costs as much as many ordinary "
            "runs, and the median cannot see it."
        ),
    },
)
