"""The optimiser of a design's batch sizes and cutoffs. Gaps here are in noise scales."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
from scipy.optimize import minimize

from ..arrays import Floats
from ..grids import Grid
from .model import model_regret
from .search import Search, equal_rivals, ladder, one_rival

type Schedule = tuple[tuple[int, ...], tuple[float, ...]]
"""Batch ends, and a cutoff for each batch but the last two."""

type Losses = Callable[[Floats], Floats]

ROUGH = 4  # slopes are measured on this many times fewer runs
KNOTS = 5
STEP = 0.04
TOLERANCE = 1e-3
PATIENCE = 4
TURNS = 5
INSTANCES = 2048
TYPICAL = 0.1  # on a calendar, the weight of the typical instance beside the worst


class Schedules:
    """Every schedule for one budget, as a function of a few free numbers that start at 0.

    The numbers adjust the logarithms of a first guess at the sizes and cutoffs. With many
    batches, a few knots are adjusted and the batches between them follow.
    """

    def __init__(self, arms: int, horizon: int, batches: int, gap: float) -> None:
        self.arms, self.horizon = arms, horizon
        self.least = np.ones(batches)
        self.least[0] = min(arms, horizon - batches + 1)
        # The guess is the minimax grid, with time counted in units of K / gap^2 pulls.
        span = np.clip(horizon * gap**2 / arms, 4, None)
        done = span ** ((2 - 0.5 ** np.arange(batches - 1)) / (2 - 0.5 ** (batches - 1)) - 1)
        self.odds = (0.25 + 0.22 * min(batches, 5)) * done / (1 + 0.6 * (batches - 2) * done)
        self.cutoffs = np.minimum(0.85 + 2.3 * np.sqrt(-np.log(done[1:])), 4.2 + batches / 4)
        self.cutoffs[1:] += 0.6  # catching up already spares an arm that has had its pulls
        self.size_knots, self.cutoff_knots = _knots(batches - 1), _knots(batches - 2)
        self.start = np.zeros(self.size_knots.shape[1] + self.cutoff_knots.shape[1])

    def __call__(self, x: Floats) -> tuple[Floats, Floats]:
        split = self.size_knots.shape[1]
        odds = np.append(self.odds * np.exp(self.size_knots @ x[:split]), 1)
        sizes = self.least + (self.horizon - self.least.sum()) * odds / odds.sum()
        return sizes, self.cutoffs * np.exp(self.cutoff_knots @ x[split:])

    def regret(self, x: Floats, gaps: Floats, runs: int, blocks: int = 1) -> Floats:
        """Return the regret of schedule `x` on each row of `gaps`."""
        return model_regret(*self(x), gaps, runs, blocks)

    def rounded(self, x: Floats) -> Schedule:
        """Round off digits that mean nothing, and make the first batch a multiple of K."""
        sizes, cutoffs = self(x)
        ends = np.array([_significant(end, 3) for end in np.cumsum(sizes)])
        ends[0] = self.arms * max(round(_significant(sizes[0] / self.arms, 3)), 1)
        # Keep a pull for every batch: ends[m] - m must not fall, nor pass T - M + 1.
        index = np.arange(len(ends))
        slack = np.maximum.accumulate(np.rint(ends) - index).clip(1, self.horizon - index[-1])
        whole = [int(end) for end in slack + index]
        return (*whole[:-1], self.horizon), tuple(_significant(cutoff, 2) for cutoff in cutoffs)


class Calendar(Schedules):
    """The schedules whose batch ends are given, so that only the cutoffs are free."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        done = np.array(grid[:-2]) / grid.horizon
        self.cutoffs = np.minimum(1.5 + 1.5 * np.sqrt(-np.log(done)), 6)
        self.cutoff_knots = _knots(grid.batches - 2)
        self.start = np.zeros(self.cutoff_knots.shape[1])

    def __call__(self, x: Floats) -> tuple[Floats, Floats]:
        return np.array(self.grid.sizes, float), self.cutoffs * np.exp(self.cutoff_knots @ x)

    def rounded(self, x: Floats) -> Schedule:
        return self.grid, tuple(_significant(cutoff, 2) for cutoff in self(x)[1])


def _runs(arms: int, batches: int) -> int:
    """The model's runs an instance: more where several looks add noise, while they are cheap."""
    if arms == 2:
        return 16_384 if batches <= 6 else 4_096
    if arms * batches > 300:
        return 512
    return 4_096 if batches > 3 and arms * batches <= 20 else 1_024


def _significant(value: float, figures: int) -> float:
    return float(f"{value:.{figures}g}")


def _knots(count: int) -> Floats:
    """The matrix that interpolates `count` values linearly from a few knots."""
    if count <= KNOTS:
        return np.eye(count)
    at = np.append([0, 1], np.linspace(2, count - 1, KNOTS - 2))
    return np.array([np.interp(np.arange(count), at, unit) for unit in np.eye(KNOTS)]).T


def _minimise_largest(
    losses: Losses, rough: Losses, start: Floats, tolerance: float = TOLERANCE
) -> Floats:
    """Minimise the largest of several smooth losses: find the least v with every log loss <= v.

    Slopes come from `rough`, a cheaper estimate. An error in a slope only makes a step less direct.
    """
    seen: dict[bytes, Floats] = {}
    record: list[float] = []

    def slack(point: Floats) -> Floats:
        key = point[:-1].tobytes()
        if key not in seen:
            seen[key] = np.log(losses(point[:-1]))
            record.append(min([seen[key].max(), *record[-1:]]))
            # Below this, progress is only sampling error, which a line search chases for ever.
            if len(record) > PATIENCE and record[-1 - PATIENCE] - record[-1] < tolerance:
                raise StopIteration
        return point[-1] - seen[key]

    def slopes(point: Floats) -> Floats:
        x = point[:-1]
        falls = [np.log(rough(x - step) / rough(x + step)) for step in STEP * np.eye(len(x))]
        return np.column_stack([*(np.array(falls) / (2 * STEP)), np.ones_like(falls[0])])

    # The losses are flat near their minimum. Scaling the objective lengthens the first steps.
    goal = np.append(np.zeros(len(start)), 3.0)
    with suppress(StopIteration):
        minimize(
            lambda point: goal @ point,
            np.append(start, -slack(np.append(start, 0)).min()),
            jac=lambda point: goal,
            method="SLSQP",
            bounds=[(-12, 4)] * len(start) + [(None, None)],
            constraints={"type": "ineq", "fun": slack, "jac": slopes},
            options={"maxiter": 20, "ftol": tolerance},
        )
    return np.frombuffer(min(seen, key=lambda key: seen[key].max()))


@lru_cache(maxsize=1024)
def minimax_schedule(arms: int, horizon: int, batches: int, max_gap: float) -> Schedule:
    """Play designer against adversary until the adversary finds nothing worse.

    The adversary searches for the instances that hurt the current schedule most, and adds them
    to a short list. The designer minimises the largest regret over that list.
    """
    schedules = Schedules(arms, horizon, batches, max_gap)
    gaps = ladder(arms, horizon, max_gap, sd=1.0, step=1.2)
    runs = _runs(arms, batches)
    if arms == 2:  # one gap is the whole instance, so all can be listed, and measured finely
        fine = np.array(equal_rivals(2, ladder(2, horizon, max_gap, sd=1.0, step=1.1)))
        losses = partial(schedules.regret, gaps=fine, runs=runs)
        rough = partial(losses, runs=runs // ROUGH)
        return schedules.rounded(_minimise_largest(losses, rough, schedules.start, TOLERANCE / 20))
    coarse = gaps[::-3][::-1]
    listed = equal_rivals(arms, coarse) + one_rival(arms, coarse)
    x, tried = schedules.start, []
    for turn in range(TURNS):
        search = Search(partial(schedules.regret, x, runs=runs))
        regret, known = search.scores, search.worst(listed)
        worst = search.worst([search.explore(arms, gaps), search.climb(known, gaps)])
        tried.append((regret[worst], x))
        if turn == TURNS - 1 or (turn > 0 and regret[worst] < 1.005 * regret[known]):
            break
        listed = [old for old in listed if regret[old] > 0.7 * regret[known] or turn == 0]
        listed = sorted({*listed, *search.peaks(8)})
        losses = partial(schedules.regret, gaps=np.array(listed), runs=runs)
        x = _minimise_largest(losses, partial(losses, runs=runs // ROUGH), x)
    return schedules.rounded(min(tried, key=lambda pair: pair[0])[1])


@lru_cache(maxsize=1024)
def calendar_schedule(arms: int, grid: Grid, max_gap: float) -> Schedule:
    """Minimise the worst case on a given grid, with a little weight on the typical instance.

    A long first batch can fix the worst case by itself. The worst case alone would then trade any
    loss on the other instances for a crumb on that one.
    """
    schedules, runs = Calendar(grid), _runs(arms, grid.batches)
    gaps = ladder(arms, grid.horizon, max_gap, sd=1.0, step=1.2)
    coarse = gaps[::-2][::-1]
    worst = Search(partial(schedules.regret, schedules.start, runs=runs)).explore(arms, gaps)
    listed = np.array(sorted({*equal_rivals(arms, coarse), *one_rival(arms, coarse), worst}))

    def losses(x: Floats, runs: int = runs) -> Floats:
        regret = schedules.regret(x, listed, runs)
        return regret * np.exp(TYPICAL * np.log(regret).mean())

    rough = partial(losses, runs=runs // ROUGH)
    return schedules.rounded(_minimise_largest(losses, rough, schedules.start))


def bayes_schedule(horizon: int, batches: int, gaps: Floats, grid: Grid | None = None) -> Schedule:
    """Minimise the mean regret over the rows of `gaps`, each in rising order."""
    gaps = gaps[np.lexsort((*gaps.T, gaps.sum(axis=1)))]
    if len(gaps) > INSTANCES:  # keep the middle one of each equal slice, from easy to hard
        gaps = gaps[(2 * np.arange(INSTANCES) + 1) * len(gaps) // (2 * INSTANCES)]
    blocks = 1 << min(len(gaps).bit_length() - 1, 8)
    runs = max(8192 // blocks, 32)
    typical = 2 * float(gaps.mean())
    schedules = Calendar(grid) if grid else Schedules(gaps.shape[1], horizon, batches, typical)

    def mean_regret(x: Floats) -> Floats:
        return schedules.regret(x, gaps, runs, blocks).mean(keepdims=True)

    return schedules.rounded(_minimise_largest(mean_regret, mean_regret, schedules.start))
