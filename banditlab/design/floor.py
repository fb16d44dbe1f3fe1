"""`regret_floor`: a worst case that no policy with so many batches can beat."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
lazy from scipy.optimize import minimize

from ..arrays import Floats
from ..simulation.progress import Progress
from ..validation import whole_number
from .bayes import BayesPolicy, check_size, solver
from .prior import Prior
from .scale import gap_limit, noise_scale
lazy from .adversary import least_favourable
lazy from .three_arm_induction import ThreeArms
lazy from .tuning import Schedules
lazy from .two_arm_induction import TwoArms

LEAST_ERROR = 2e-3  # relative: two meshes can agree by luck


@dataclass(frozen=True, eq=False)
class Floor:
    """What `regret_floor` found.

    Attributes
    ----------
    value
        The floor: `bayes_regret` less `error`.
    bayes_regret
        The least mean regret under the prior, as computed on the finer of two meshes.
    error
        The allowance for the mesh: the difference between the two, and at least 0.2%.
    prior : Prior
        The instances and weights that force the floor.
    policy : BayesPolicy
        The policy that does best against that prior.

    Examples
    --------
    >>> floor = bl.regret_floor(arms=2, horizon=50_000, batches=2)
    >>> round(floor.value, -1), floor.prior.gaps[-1].tolist()
    (530.0, [0.0, 1.0])
    """

    value: float
    bayes_regret: float
    error: float
    prior: Prior
    policy: BayesPolicy

    def __repr__(self) -> str:
        value, policy = (
            f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}",
            self.policy,
        )
        grids = "an adaptive grid" if policy.grid is None else "a static grid"
        return (
            f"Floor for {len(policy.first)} arms, {policy.horizon:,} pulls and {policy.batches} "
            f"batches on {grids}: {value}, after allowing {self.error:.2g} for the mesh"
        )


def regret_floor(
    arms: int,
    horizon: int,
    batches: int,
    max_gap: float | None = None,
    sd: float | None = None,
    *,
    rate: float | None = None,
    adaptive: bool = True,
    prior: Prior | None = None,
    progress: bool = True,
) -> Floor:
    """Return a number that the worst case of every policy with at most M batches reaches.

    For any prior on the instances, every policy has max R(T) ≥ mean R(T) ≥ the Bayes regret, the
    least mean that any policy has. Backward induction finds it, for Gaussian rewards whose common
    level is unknown. A search over priors makes it as large as it can be. Lesson 14 teaches both.

    Parameters
    ----------
    arms, horizon, batches
        K, T and M: two arms with 2 to 5 batches, or three arms with 2 or 3.
    max_gap
        The largest gap, in the rewards' units. By default, one noise scale.
    sd, rate
        The standard deviation of one reward, by default 1. Or, for 0/1 rewards, about how often
        one is 1: the floor is then that of Gaussian rewards with the same noise.
    adaptive
        Whether batch ends may depend on the rewards. If false, the floor is for static grids only.
    prior
        A `Prior` of your own, in place of `max_gap` and the search.
    progress
        Whether to show a bar after two seconds.

    Examples
    --------
    >>> floor = bl.regret_floor(arms=2, horizon=50_000, batches=3, max_gap=1.0, progress=False)
    >>> 246 < floor.value < 248
    True
    """
    arms, horizon = whole_number("arms", arms, minimum=2), whole_number("horizon", horizon)
    batches, sd = whole_number("batches", batches), noise_scale(sd, rate) or 1.0
    if not isinstance(adaptive, bool | np.bool_):
        raise TypeError(f"adaptive must be True or False, got {adaptive!r}")
    limit = gap_limit(max_gap, sd, rate) if prior is None else _largest(prior, arms, max_gap) / sd
    check_size(arms, horizon, batches, limit)

    with closing(Progress(10, progress, "Finding the floor")) as bar:
        if prior is None:
            instances, start = (TwoArms if arms == 2 else ThreeArms).candidates(horizon, limit)
            replies = solver(horizon, batches, instances)
            report = partial(bar.report, "prior")
            weights = least_favourable(
                replies.reply, start, replies.rounds, replies.tolerance, lambda s: report(7 * s)
            )
            prior = Prior(instances * sd, weights)
        replies = solver(horizon, batches, prior.gaps / sd)
        if adaptive:
            grid = None
            coarse, fine, first = replies.adaptive(prior.weights)
        else:
            ends = _best_grid(replies, prior.weights, arms, limit, bar)
            ratio, first = replies.static_first(prior.weights, ends)
            coarse, fine = (ratio * replies.static(prior.weights, ends, f) for f in (1, 2))

    counts = np.clip(np.rint(first), 1, None).astype(int)
    counts = (
        counts
        if counts.sum() <= horizon - batches + 1
        else np.full(arms, (horizon - batches + 1) // arms)
    )
    if not adaptive:
        grid = [int(counts.sum())]
        for m, end in enumerate(ends[1:], start=2):
            grid.append(min(max(round(end), grid[-1] + 1), horizon - batches + m))
    error = sd * max(abs(coarse - fine), LEAST_ERROR * fine)
    policy = BayesPolicy(prior.gaps, prior.weights, horizon, batches, counts, sd, grid)
    return Floor(float(sd * fine - error), float(sd * fine), float(error), prior, policy)


def _largest(prior: Prior, arms: int, max_gap: float | None) -> float:
    if not isinstance(prior, Prior):
        raise TypeError(f"prior must be a bl.design.Prior(gaps, weights), got {prior!r}")
    if prior.gaps.shape[1] != arms:
        raise ValueError(f"arms={arms}, but the prior's instances have {prior.gaps.shape[1]}")
    if max_gap is not None and prior.gaps.max() > max_gap:
        raise ValueError(f"the prior has a gap of {prior.gaps.max():g}, past max_gap={max_gap}")
    return float(prior.gaps.max())


def _best_grid(
    replies: TwoArms | ThreeArms, weights: Floats, arms: int, max_gap: float, bar: Progress
) -> Floats:
    """Return the static grid with the least Bayes regret, searching from a design's first guess."""
    horizon, free = replies.horizon, replies.batches - 1
    guess = Schedules(arms, horizon, replies.batches, max_gap).odds
    tried: list[float] = []

    def ends(x: Floats) -> Floats:
        sizes = np.append(guess * np.exp(x), 1)
        return horizon * (sizes.cumsum() / sizes.cumsum()[-1])

    def log_regret(x: Floats) -> float:
        tried.append(np.log(replies.static(weights, ends(x), 1)))
        bar.report("grid", min(len(tried) / (10 * free**2), 2.5))
        return tried[-1]

    x = np.zeros(free)
    for stride in (0.7, -0.3):  # a simplex can collapse in a flat valley, so start it twice
        options = {
            "initial_simplex": x + stride * np.eye(free + 1, free),
            "xatol": 0.1,
            "fatol": 2e-4,
        }
        bounds = [(-12, 8)] * free
        x = minimize(log_regret, x, method="Nelder-Mead", bounds=bounds, options=options).x
    return ends(x)
