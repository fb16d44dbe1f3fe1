"""The adversary's search for the prior under which the best policy does worst."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linprog

from ..arrays import Floats

type Reply = Callable[[Floats], tuple[float, Floats]]
"""From a prior's weights to their Bayes regret, and some policies' regrets, a row a policy."""

STRIDE = 0.4  # how far a round moves from the best prior so far toward the proposal
CRUMB = 2e-4  # a smaller weight costs time, and changes nothing


def least_favourable(
    reply: Reply, start: Floats, rounds: int, tolerance: float, report: Callable[[float], None]
) -> Floats:
    """Return the weights on the instances that make the Bayes regret largest, by cutting planes.

    A policy's mean regret is linear in the weights, and the Bayes regret lies under every such
    plane. Each round, a linear programme finds the highest point under the planes known so far, and
    the best reply to a prior near it adds new ones. That point is also a ceiling, which says when
    to stop. `report` hears what share of the way has been covered.
    """
    best = weights = start / start.sum()
    record, planes = 0.0, np.empty((0, len(start)))
    for _ in range(rounds):
        value, regrets = reply(weights)
        if value > record:
            best, record = weights, value
        planes = np.vstack([planes, regrets])
        proposal, ceiling = _highest_point(planes / record)
        if ceiling < 1 + tolerance:
            break
        report(max(np.log(ceiling - 1) / np.log(tolerance), 0))
        weights = best + STRIDE * (proposal - best)
        weights[weights < CRUMB] = 0
        weights /= weights.sum()
    return best


def _highest_point(planes: Floats) -> tuple[Floats, float]:
    """Maximise v over weights w that sum to 1, subject to v ≤ plane · w for every plane."""
    count, instances = planes.shape
    solution = linprog(
        c=np.append(np.zeros(instances), -1),
        A_ub=np.column_stack([-planes, np.ones(count)]),
        b_ub=np.zeros(count),
        A_eq=[np.append(np.ones(instances), 0)],
        b_eq=[1],
    )
    return solution.x[:-1], float(solution.x[-1])


def toward_lowest(sizes: Floats, values: Floats) -> Floats:
    """Return the mix of three values that is the lowest point of their parabola in log(size).

    A reply confined to a few first batches would let the adversary aim between them.
    """
    x = np.log(sizes / sizes[1])
    curve, slope, _ = np.polyfit(x, values, 2)
    at = np.clip(-slope / (2 * curve), x[0], x[2]) if curve > 0 else x[values.argmin()]
    return np.linalg.solve(np.vander(x).T, [at**2, at, 1])


def usual_first(arms: int, horizon: int, batches: int, max_gap: float) -> float:
    """Return a guess at each arm's pulls in the first batch of a minimax policy."""
    rate = (horizon * max_gap**2) ** (1 / (2 - 2.0 ** (1 - batches))) / max_gap**2
    return min(rate / arms, horizon / (arms * (batches + 1)))
