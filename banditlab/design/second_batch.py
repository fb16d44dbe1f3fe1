"""The best second batch for three Gaussian arms, given the belief after the first.

A *world* is an instance with its arms in one order. Whatever the second batch, its news is a pair
y of independent unit Gaussians, around a centre that depends on the world. The last batch goes to
the arm with the least expected gap given y, and its cost is an integral over the plane.
"""

import numpy as np
from numba import njit

from ..arrays import Floats

STEP = 0.6  # between the points of y
TURN = 0.35  # radians: the integrand's creases must cross the rows of points, or errors add up


def likely(joint: Floats, gaps: Floats, counts: Floats, left: float) -> tuple[Floats, Floats]:
    """Return the posterior's logarithm and the gaps, for the worlds likely enough to matter."""
    posterior = joint / joint.sum()
    kept = posterior > 1e-5 * counts.sum() / (counts.sum() + left)
    return np.log(posterior[kept]), gaps[kept]


def second_batch(
    joint: Floats, gaps: Floats, counts: Floats, left: float, size: float, fineness: int
) -> tuple[float, Floats]:
    """Return what the best second batch saves over a commit, and its pulls. Size 0 is any size."""
    logs, gaps = likely(joint, gaps, counts, left)
    stakes = np.exp(logs) @ gaps
    if left <= 0 or not stakes.all():
        return 0.0, np.zeros(3)
    order = stakes.argsort()
    cost, pulls = _search(logs, gaps[:, order].copy(), counts[order], left, float(size), fineness)
    saving = left * stakes.min() - cost
    return (joint.sum() * saving, pulls[order.argsort()]) if saving > 0 else (0.0, np.zeros(3))


@njit(cache=True)
def _search(
    logs: Floats, gaps: Floats, counts: Floats, left: float, size: float, fineness: int
) -> tuple[float, Floats]:
    """Find the second batch with the least cost to come. The arms are in order of promise.

    Arm a's count grows by the factor exp(u[a]). The search tries a coarse lattice of u, and walks
    downhill in ever shorter steps from the best point with each number of arms in play.
    """
    levels, pulls = 3 + 2 * fineness, np.zeros(3)
    stride = np.log(1 + (size or left) / counts.min()) / levels
    costs, starts, u = np.full(3, np.inf), np.zeros((3, 3)), np.zeros(3)
    for i in range(levels - 1 if size else 1, levels):
        for j in range(i + 1):
            for k in range(j + 1):
                u[0], u[1], u[2] = i * stride, j * stride, k * stride
                cost = _cost(u, pulls, logs, gaps, counts, left, size, fineness)
                kind = (j > 0) + (k > 0)
                if cost < costs[kind]:
                    costs[kind] = cost
                    starts[kind, 0], starts[kind, 1], starts[kind, 2] = u[0], u[1], u[2]
    best, chosen = np.inf, starts[0]
    for kind in range(3):
        u, here, step = starts[kind], costs[kind], stride / 2
        if not here <= costs.min() * (1 + 0.15 * (fineness - 1)):
            continue
        while step > stride / (6 * fineness**2):
            before = here
            for a in range(1 if size else 0, 3):
                old = u[a]
                for new in (old + step, max(old - step, 0.0)):
                    u[a] = new
                    if new != old:
                        cost = _cost(u, pulls, logs, gaps, counts, left, size, fineness)
                        if cost < here:
                            here = cost
                            break
                    u[a] = old
            if here > before * (1 - 1e-4):
                step /= 2
        if here < best:
            best, chosen = here, u
    _cost(chosen, pulls, logs, gaps, counts, left, size, fineness)
    return best, pulls


@njit(cache=True)
def _cost(
    u: Floats,
    pulls: Floats,
    logs: Floats,
    gaps: Floats,
    counts: Floats,
    left: float,
    size: float,
    fineness: int,
) -> float:
    """Fill in the second batch's `pulls`, and return the expected regret of it and of the last."""
    for a in range(3):
        pulls[a] = counts[a] * np.expm1(u[a])
    if size:
        pulls[0] = size - pulls[1] - pulls[2]
    rest = left - (pulls[0] + pulls[1] + pulls[2])
    if pulls[0] < 0 or rest < 0:
        return np.inf
    centres, step, cost = _centres(gaps, counts, pulls), STEP / fineness, 0.0
    for w in range(len(gaps)):
        for a in range(3):
            cost += np.exp(logs[w]) * gaps[w, a] * pulls[a]
    x0, x1, y0, y1 = _window(logs, gaps, centres, 6.0 + 2 * fineness)
    if x0 > x1:
        return cost
    # Points keep their places as the window moves, which keeps the cost smooth in the pulls.
    x0, y0 = step * np.floor(x0 / step), step * np.floor(y0 / step)
    stakes = _stakes(
        logs, gaps, centres, x0, y0, int((x1 - x0) / step) + 2, int((y1 - y0) / step) + 2, step
    )
    least = 0.0
    for i in range(stakes.shape[1]):
        for j in range(stakes.shape[2]):
            least += min(stakes[0, i, j], stakes[1, i, j], stakes[2, i, j])
    return cost + rest * least * step**2 / (2 * np.pi)


@njit(cache=True)
def _centres(gaps: Floats, counts: Floats, pulls: Floats) -> Floats:
    """Return the centre of the news y in each world: its gaps times the new precision's root."""
    first = second = both = 0.0  # for the contrasts g₁ − g₀ and g₂ − (g₀ + g₁) / 2
    for sign, new in ((1.0, 1.0), (-1.0, 0.0)):
        a, b, c = counts[0] + new * pulls[0], counts[1] + new * pulls[1], counts[2] + new * pulls[2]
        first += sign * (a * b + (a + b) * c / 4) / (a + b + c)
        second += sign * (a + b) * c / (a + b + c)
        both += sign * (a - b) * c / 2 / (a + b + c)
    root = np.sqrt(max(first, 1e-300))
    slant = both / root if first > 0 else 0.0
    other = np.sqrt(max(second - slant**2, 0.0))
    centres = np.empty((len(gaps), 2))
    for w in range(len(gaps)):
        far = gaps[w, 2] - (gaps[w, 0] + gaps[w, 1]) / 2
        x, y = root * (gaps[w, 1] - gaps[w, 0]) + slant * far, other * far
        centres[w, 0] = np.cos(TURN) * x - np.sin(TURN) * y
        centres[w, 1] = np.sin(TURN) * x + np.cos(TURN) * y
    return centres


@njit(cache=True, fastmath={"contract", "reassoc"})
def _window(
    logs: Floats, gaps: Floats, centres: Floats, depth: float
) -> tuple[float, float, float, float]:
    """Return a box around the places where worlds with different best arms are both likely."""
    x0, x1, y0, y1, top = np.inf, -np.inf, np.inf, -np.inf, -np.inf
    for measuring in (True, False):
        for v in range(len(gaps)):
            for w in range(v):
                agree = min(
                    gaps[v, 0] + gaps[w, 0], gaps[v, 1] + gaps[w, 1], gaps[v, 2] + gaps[w, 2]
                )
                if agree == 0 or min(logs[v], logs[w]) < top - depth:
                    continue
                dx, dy = centres[w, 0] - centres[v, 0], centres[w, 1] - centres[v, 1]
                apart = dx * dx + dy * dy + 1e-12
                s = min(max(0.5 + (logs[v] - logs[w]) / apart, 0.0), 1.0)  # where they cross
                height = min(logs[v] - s * s * apart / 2, logs[w] - (1 - s) ** 2 * apart / 2)
                if measuring:
                    top = max(top, height)
                elif height > top - depth:
                    x, y = centres[v, 0] + s * dx, centres[v, 1] + s * dy
                    r = np.sqrt(2 * (height - top + depth)) + 0.5
                    x0, x1, y0, y1 = min(x0, x - r), max(x1, x + r), min(y0, y - r), max(y1, y + r)
    return x0, x1, y0, y1


@njit(cache=True, fastmath=True)
def _stakes(
    logs: Floats,
    gaps: Floats,
    centres: Floats,
    x: float,
    y: float,
    rows: int,
    columns: int,
    step: float,
) -> Floats:
    """Return each arm's expected gap, times 2π and the density of y, on a lattice from (x, y)."""
    stakes, across = np.zeros((3, rows, columns)), np.empty(columns)
    for w in range(len(gaps)):
        for j in range(columns):
            across[j] = np.exp(-min((y + j * step - centres[w, 1]) ** 2, 600) / 2)
        for i in range(rows):
            height = logs[w] - (x + i * step - centres[w, 0]) ** 2 / 2
            if height > -40:
                height = np.exp(height)
                for a in range(3):
                    scale, row = height * gaps[w, a], stakes[a, i]
                    for j in range(columns if scale else 0):
                        row[j] += scale * across[j]
    return stakes


@njit(cache=True)
def last_gaps(logs: Floats, gaps: Floats, counts: Floats, pulls: Floats, asked: Floats) -> Floats:
    """Return the expected gap of the arm that gets the last batch, in each of the worlds asked."""
    centres, truths = _centres(gaps, counts, pulls), _centres(asked, counts, pulls)
    expected, half = np.zeros(len(asked)), 7
    for w in range(len(asked)):
        x, y = truths[w, 0] - half * STEP, truths[w, 1] - half * STEP
        stakes = _stakes(logs, gaps, centres, x, y, 2 * half + 1, 2 * half + 1, STEP)
        for i in range(2 * half + 1):
            for j in range(2 * half + 1):
                a, b, c = stakes[0, i, j], stakes[1, i, j], stakes[2, i, j]
                if a + b + c > 0:  # far from every likely world, take the choice to be right
                    arm = 0 if a <= min(b, c) else 1 if b <= c else 2
                    chance = np.exp(-((i - half) ** 2 + (j - half) ** 2) * STEP**2 / 2)
                    expected[w] += asked[w, arm] * chance * STEP**2 / (2 * np.pi)
    return expected
