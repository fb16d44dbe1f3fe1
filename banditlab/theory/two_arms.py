"""The exact regret of elimination between two Gaussian arms on a static grid.

Let D be the best arm's sample mean minus the other's, in units of the noise. At a batch end with
n and n' pulls it is N(gap, v), with v = 1/n + 1/n'. An odd batch end changes v, and it does not
matter which arm has the spare pull. Both arms stay in play while D is within the threshold.

Given D at one batch end, its value at the one before is Gaussian around it, whatever the gap. So
the chance h(D) that both arms have lasted so far is found by one integral a batch, and serves
for every gap.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import ndtr

from ..arrays import Floats
from ..grids import Grid
from ..policies import BaSE, BatchedETC, Elimination, State
from ..simulation.shortcuts import exact_class
from ..validation import positive
from .arguments import at_least, plain

REACH = 11  # standard deviations: what lies beyond, times the longest horizon, is below 1e-12
PANEL = 4  # standard deviations spanned by one Gauss-Legendre rule
NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)
MAX_NODES = 10**7  # over all batch ends


# The exact classes that split evenly, and drop an arm by a threshold that ignores the rewards.
EVEN_ELIMINATION = (BaSE, BatchedETC)


def two_armed_regret(policy: Elimination, gap: ArrayLike, sd: float = 1.0) -> Any:
    r"""The exact regret of `BaSE` or `BatchedETC`, for one gap or a whole curve.

    The worse arm gets half of each batch in which both arms play, and all that follows a batch
    end at which the best arm is dropped:

    .. math::
        R(T) = \Delta \sum_m \frac{t_m - t_{m-1}}{2} P(\text{both play in batch } m)
            + \Delta \sum_m (T - t_m) P(\text{the best arm is dropped at } t_m).

    Examples
    --------
    >>> policy = bl.BaSE(bl.minimax_grid(50_000, 3))
    >>> bl.theory.two_armed_regret(policy, gap=[0.0, 0.1, 1.0]).round(1)
    array([  0. , 484.6, 242. ])
    """
    if exact_class(policy) not in EVEN_ELIMINATION:
        raise ValueError(
            f"policy must be BaSE or BatchedETC, got {policy!r}, which has no exact method. "
            "Use bl.simulate for any other."
        )
    gaps, sd = at_least("gap", gap, 0), positive("sd", sd)
    grid = Grid(policy.grid or ())
    ends, cuts = _looks(policy, grid, sd)
    # Past 1e100 standard deviations nothing changes, and squares would overflow.
    drifts = np.minimum(gaps.ravel() / sd, 1e100)
    return plain(gaps * _worse_arm_pulls(ends, cuts, grid.horizon, drifts).reshape(gaps.shape))


def _looks(policy: Elimination, grid: Grid, sd: float) -> tuple[list[int], list[float]]:
    """The batch ends at which an arm can be dropped, and the policy's thresholds there."""
    start = State.start(1, 2, grid.horizon, sd)
    policy.check(start)
    ends: list[int] = []
    cuts: list[float] = []
    for batch, t in enumerate(grid[:-1], start=1):
        if t < 2:  # an arm is still untried, so chance alone picks the leader
            continue
        state = replace(start, pulls=np.array([[t // 2, t - t // 2]]), batch=batch)
        if policy.commits(state):
            return [*ends, t], [*cuts, 0.0]
        if (cut := policy.threshold(state)[0] / sd) < np.inf:
            ends.append(t)
            cuts.append(cut)
    return ends, cuts


def _worse_arm_pulls(ends: list[int], cuts: list[float], horizon: int, gaps: Floats) -> Floats:
    """The mean number of pulls of the worse arm, for each gap."""
    if not ends or not len(gaps):
        return np.full(len(gaps), horizon / 2)
    errors = [np.sqrt(1 / (t // 2) + 1 / (t - t // 2)) for t in ends]
    # How far D moves between looks: the root of the fall in v, without subtracting near equals.
    steps = [
        np.sqrt(
            sum(((t + i) // 2 - (s + i) // 2) / ((s + i) // 2 * ((t + i) // 2)) for i in (0, 1))
        )
        for s, t in pairwise(ends)
    ]
    low = np.maximum(np.negative(cuts), gaps.min() - REACH * np.array(errors))
    high = np.minimum(cuts, gaps.max() + REACH * np.array(errors))
    finest = np.minimum.reduce([errors, [np.inf, *steps], [*steps, np.inf]])
    panels = np.ceil(np.maximum(high - low, 0) / (PANEL * finest))
    if panels.sum() * len(NODES) > MAX_NODES:
        raise ValueError(
            f"The exact method would need {panels.sum() * len(NODES):.1e} points, past its limit "
            f"of {MAX_NODES:.0e}: the grid has very many batches, or a tiny one very late. "
            "Use bl.simulate."
        )

    pulls = ends[0] / 2 + (horizon - ends[0]) * ndtr((-cuts[0] - gaps) / errors[0])
    before, carried = np.empty(0), np.empty(0)
    for m, (t, following) in enumerate(pairwise([*ends, horizon])):
        if not panels[m]:
            break
        edges, width = np.linspace(low[m], high[m], int(panels[m]), endpoint=False, retstep=True)
        d = (edges[:, None] + width * (NODES + 1) / 2).ravel()
        lasted = _blur(before, carried, d, steps[m - 1]) if m else 1.0
        before, carried = d, lasted * np.tile(width * WEIGHTS / 2, len(edges))
        for part in np.array_split(np.arange(len(gaps)), 1 + len(gaps) * len(d) // 10**6):
            off = d - gaps[part, None]
            cost = np.full_like(off, (following - t) / 2)
            if m + 1 < len(ends):
                shrink = errors[m + 1] / errors[m]
                centre = gaps[part, None] + shrink**2 * off
                cost += (horizon - following) * ndtr((-cuts[m + 1] - centre) / (shrink * steps[m]))
            pulls[part] += (cost * _bell(off, errors[m])) @ carried
    return pulls


def _bell(x: Floats, sd: float) -> Floats:
    return np.exp(-((x / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))


def _blur(points: Floats, weights: Floats, at: Floats, sd: float) -> Floats:
    """Add up weighted Gaussian bells on sorted points, using only the points near each target."""
    values = []
    for block in np.array_split(at, 1 + len(at) // 128):
        near = slice(*np.searchsorted(points, [block[0] - REACH * sd, block[-1] + REACH * sd]))
        values.append(_bell(block[:, None] - points[near], sd) @ weights[near])
    return np.concatenate(values)
