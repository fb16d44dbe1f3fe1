"""Comparisons of two arms in an experiment, with the weights and looks that its plan fixes."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..design import BayesPolicy, Design
from ..grids import geometric_grid, minimax_grid
from ..policies import Elimination, ExploreThenCommit, GeometricElimination, Policy, Random
from ..validation import probability
from .boundaries import Boundary, OBrienFleming, OneLook, OpenEnded, WithEarlyExit
from .inference import Difference, binary_errors, combine, planned_looks, standard_errors
from .settings import Settings, rule_of
from .stages import Stage
from .tally import Tally


def planned_sizes(settings: Settings) -> tuple[Floats, bool] | None:
    """Return the batches' planned sizes, and whether the last goes to one arm. None if unlimited.

    An adaptive grid with a known number of batches gets the sizes that it typically has.
    """
    policy, budget, arms = settings.policy, settings.budget, len(settings.labels)
    sizes: Sequence[float]
    commits = True
    if policy.grid is not None:
        sizes, commits = policy.grid.sizes, isinstance(policy, Elimination) and policy.commit
        commits |= isinstance(policy, BayesPolicy)
    elif isinstance(policy, Random):
        sizes = [budget]
    elif isinstance(policy, ExploreThenCommit):
        sizes = [policy.n * arms, budget - policy.n * arms]
    elif isinstance(policy, GeometricElimination):
        sizes = [*(arms * np.array(geometric_grid(budget, policy.batches)[:-1])), budget]
    elif isinstance(policy, BayesPolicy):
        sizes = minimax_grid(budget, policy.batches).sizes
    else:
        return None
    return np.array(sizes, dtype=float), commits and len(sizes) > 1


def schedule(
    settings: Settings, pair: list[int], positions: Sequence[int], looks: int | None = None
) -> tuple[Floats, Boundary, float]:
    """Return the weights of the batches that end at these positions, the boundary, and its looks.

    A squared weight is the information n₀n₁ / (n₀ + n₁) that the plan expects of the batch: that of
    an even split, or in a committed batch that of the leader against an arm at its floor.
    """
    planned = planned_sizes(settings)
    if planned is None:
        if looks is None:
            return np.ones(len(positions)), OpenEnded(), np.inf
        variances = np.ones(max(looks, len(positions)))
    else:
        sizes, commits = planned
        variances = sizes / (2 * len(settings.labels))
        if commits and looks is None:
            floor = min(settings.floors[pair].max(), 0.5)
            variances[-1] = sizes[-1] * floor * (1 - floor)
    if looks is not None:
        last = max([looks, *positions])
        variances = np.pad(variances, (0, max(last - len(variances), 0)), "edge")[:last]
    reached = np.r_[0, variances.cumsum()][np.minimum([0, *positions], len(variances))]
    count = int(np.count_nonzero(variances))
    late, share = OBrienFleming(tuple(variances)), _early_share(settings, pair)
    boundary = WithEarlyExit(late, share) if share and count > 1 else late
    return np.sqrt(np.diff(reached)), boundary, count


def _early_share(settings: Settings, pair: list[int]) -> float:
    """Return the share of the error chance to keep for a comparison that a drop ends early."""
    rule = rule_of(settings.policy)
    tuned = isinstance(rule, Design | BayesPolicy)  # and so quick to give up on an arm
    if settings.floors[pair].all() or (type(rule).survivors is Policy.survivors and not tuned):
        return 0.0
    return 0.5 if tuned and not settings.floors[pair].any() else 0.04


def compare(
    stages: Sequence[Stage], arm: int, against: int, level: float = 0.95, looks: int | None = None
) -> Difference:
    """Compare two arms on the batches that hold both."""
    stage, pair = stages[-1], [arm, against]
    names = [stage.settings.labels.names[a] for a in pair]
    if arm == against:
        raise ValueError(f"arm and against must differ, but both are {names[0]!r}")
    cells = stage.cells[:, pair]
    shared = cells.observed.all(axis=1)
    if not shared.any():
        raise ValueError(f"no batch has outcomes for both {names[0]!r} and {names[1]!r}")
    cells = cells[: planned_looks(1, cells.observed)]
    positions = [s.position for s in stages[1 : len(cells.total) + 1]]
    if looks is not None:
        planned_looks(looks, cells.observed)
    weights, boundary, count = schedule(stage.settings, pair, positions, looks)
    if looks == 1:
        boundary, count = OneLook(), 1
    if stage.binary:
        errors, df = binary_errors(cells.observed, cells.total), None
    else:
        errors, df = _numeric_errors(stage, cells)
    level = probability("level", level)
    return combine(cells.observed, cells.total, errors, weights, boundary, count, 0.0, level, df)


def _numeric_errors(stage: Stage, cells: Tally) -> tuple[Floats, float | None]:
    """Return each batch's standard error, and the degrees of freedom of an estimated noise."""
    shared = cells[cells.observed.all(axis=1)]
    squares, freedom = shared.squares.sum(axis=0), shared.freedom.sum(axis=0)
    varies = squares > (1e-12 * np.nanmax(abs(shared.means))) ** 2 * freedom
    if varies.all():
        pooled = squares.sum() / freedom.sum()
        return standard_errors(cells.observed, squares / freedom, pooled), int(freedom.min())
    if np.isnan(stage.state.sd):
        raise ValueError("the noise scale is not known yet: every outcome so far is the same")
    return standard_errors(cells.observed, np.full(2, stage.state.sd**2)), None
