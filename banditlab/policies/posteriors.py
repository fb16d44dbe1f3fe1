"""The chance that each arm's posterior draw is the largest, by quadrature.

With these chances a batch of Thompson sampling is one multinomial draw, whatever its size. All arms
share one set of nodes, so the time grows in step with their number.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from ..arrays import Floats

_NODES, _WEIGHTS = legendre.leggauss(5)
# Takes a function's values at a piece's nodes to its integrals from each node up to the end.
_PARTIAL = -legendre.legval(_NODES, legendre.legint(np.eye(5), lbnd=1)).T @ np.linalg.inv(
    legendre.legvander(_NODES, 4)
)
# Pieces, in standard deviations from its centre, that hold the whole of one posterior.
_CUTS = np.array([-21, -13, -8, -5, -3, -1.5, 0, 1.5, 3, 5, 8, 13, 21])
_REACH = 6.0  # standard deviations, beyond which a Gaussian has one part in 10⁹

type LogDensity = Callable[[Floats, slice], Floats]


def gaussian_chances(mean: Floats, sd: Floats) -> Floats:
    """Return P(arm a draws the largest value) for independent N(mean, sd²), a row a run."""

    def log_density(offset: Floats, runs: slice) -> Floats:
        return offset**2 * (-0.5 / sd[runs, :, None, None] ** 2)

    return _chances(mean, sd, _REACH * sd, _REACH * sd, log_density)


def beta_chances(a: Floats, b: Floats) -> Floats:
    """Return P(an arm draws the largest value) for independent Beta(a, b), a row a run."""

    # Log-odds keep the order of the draws, and their density is smooth on the whole line.
    def log_density(offset: Floats, runs: slice) -> Floats:
        wins, trials = a[runs, :, None, None], (a + b)[runs, :, None, None]
        return wins * offset - trials * np.log1p(wins / trials * np.expm1(offset))

    width = np.sqrt(1 / a + 1 / b)
    below, above = _REACH * width + 10 / a, _REACH * width + 10 / b  # its tails are exponential
    return _chances(np.log(a / b), width, below, above, log_density)


def _chances(
    centre: Floats, width: Floats, below: Floats, above: Floats, log_density: LogDensity
) -> Floats:
    """Return ∫ f_a(x) ∏_{i ≠ a} F_i(x) dx, given each log f up to a constant.

    The largest draw lies above every arm's lower end. An arm that can reach that point lies within
    a dozen of its own widths from it, so pieces may grow in proportion to their distance from it.
    """
    runs, arms = centre.shape
    centre = centre - centre.max(axis=-1, keepdims=True)
    centre -= (centre - below).max(axis=-1, keepdims=True)
    top = centre + above
    scale = 8 * np.where(top > 0, width, np.inf).min(axis=-1, keepdims=True)
    span = np.arcsinh(top.max(axis=-1, keepdims=True) / scale)
    per_unit = (below / width).max(axis=-1, keepdims=True) + 3 + np.log(arms)
    pieces = np.ceil(span * per_unit).astype(int)

    def density(cuts: Floats, rows: slice) -> Floats:  # axes: run, arm, piece, node
        half = np.diff(cuts)[..., None] / 2
        offset = cuts[..., :-1, None] + half * (_NODES + 1)
        return half * np.exp(np.maximum(log_density(offset, rows), -99))

    chances = np.empty((runs, arms))
    at_once = max(1, 2**12 // (arms * pieces.max()))  # few enough runs to stay in the cache
    for start in range(0, runs, at_once):
        rows = slice(start, start + at_once)
        total = (density(width[rows, :, None] * _CUTS, rows) @ _WEIGHTS).sum(axis=-1)
        cuts = scale[rows] * np.sinh(span[rows] * np.linspace(0, 1, pieces[rows].max() + 1))
        f = density(cuts[:, None] - centre[rows, :, None], rows) / total[..., None, None]
        mass = f @ _WEIGHTS
        beyond = (mass[..., ::-1].cumsum(axis=-1)[..., ::-1] - mass)[..., None] + f @ _PARTIAL.T
        cdf = np.maximum(1 - beyond, 1e-100)
        chances[rows] = ((f * (cdf.prod(axis=1)[:, None] / cdf)) @ _WEIGHTS).sum(axis=-1)
    return chances / chances.sum(axis=-1, keepdims=True)
