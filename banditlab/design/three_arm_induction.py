"""Backward induction over two or three batches of a three-armed Gaussian bandit with unit noise.

The prior is flat on the arms' common level, so a look shows two differences of means. They are
laid on a triangular lattice, and at each point the second batch is found by a direct search.

A *world* is an instance with its arms in one order. Whatever the second batch, its news is a pair
y of independent unit Gaussians, around a centre that depends on the world. The last batch goes to
the arm with the least expected gap given y, and its cost is an integral over the plane.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numba import njit
from scipy.special import softmax

from ..arrays import Floats
from .adversary import toward_lowest, usual_first
from .prior import log_likelihoods, worlds
from .search import equal_rivals, ladder, one_rival

SPACING = 1.0  # between the lattice's points, in standard errors of one mean
STEP = 0.6  # between the points of y
TURN = 0.35  # radians: the integrand's creases must cross the rows of points, or errors add up
APART = 1.15  # the ratio between first batches that are tried
UNEVEN = np.array([[1.25, 1, 1], [1.25, 1.25, 1], [2, 1, 1], [2, 2, 1], [8, 8, 1]])


class ThreeArms:
    """The best replies to priors on some instances, which are rows of gaps."""

    rounds, tolerance = 30, 3e-3

    def __init__(self, horizon: int, batches: int, instances: Floats) -> None:
        self.horizon, self.batches, self.instances = horizon, batches, instances
        self.gaps, self.orders = worlds(instances)
        self.first = usual_first(3, horizon, batches, instances.max())

    @staticmethod
    def candidates(horizon: int, max_gap: float) -> tuple[Floats, Floats]:
        """Return the instances that the adversary may use, and its first weights."""
        gaps = ladder(3, horizon, max_gap, sd=1.0, step=1.25)
        between = [(0, near, far) for near, far in zip(gaps[::2], gaps[4::2], strict=False)]
        instances = np.array(sorted({*equal_rivals(3, gaps), *one_rival(3, gaps), *between}))
        used = np.isin(instances[:, 1], gaps[::-3]) & (instances[:, 1] == instances[:, 2])
        return instances, used / instances[:, 1]

    def _points(self, counts: Floats, parts: int) -> tuple[Floats, Floats]:
        """Return the first look's means wherever the best arm is in doubt, and their areas."""
        width, even = SPACING / np.sqrt(counts.min()), np.ptp(counts) == 0
        reach = int(np.sqrt(2 * np.log(100 * self.horizon / counts.sum())) * 1.5 / SPACING) + 1
        around = np.array(list(product(range(-reach, reach + 1), repeat=2)))
        centres = np.unique(np.rint(np.diff(self.gaps) / width), axis=0)
        steps = np.unique((centres[:, None] + around).reshape(-1, 2) @ [1, 1j])
        cells = np.column_stack([steps.real, steps.imag])
        if even:  # the six orders of the arms are alike, so one will do
            cells = cells[(cells >= 0).all(axis=1)]
        fit = np.exp(log_likelihoods(self.gaps, counts, _means(cells * width)))
        stake = (fit @ self.gaps).min(axis=1)
        cells = cells[stake > 1e-5 * counts.sum() / self.horizon * stake.max()]
        inner = (np.array(list(product(range(parts), repeat=2))) - parts // 2) / parts
        points = (cells[:, None] + inner).reshape(-1, 2)
        copies = np.ones(len(points))
        if even:
            points = points[(points >= 0).all(axis=1)]
            copies = np.array([1, 3, 6])[(points > 0).sum(axis=1)]
        area = (width / parts) ** 2 * np.sqrt(counts.prod() / counts.sum()) / (2 * np.pi)
        return _means(points * width), copies * area

    def _solve(
        self, weights: Floats, counts: Floats, size: float, fineness: int, regrets: bool = False
    ) -> tuple[float, Floats]:
        """Return the Bayes regret after this first batch, and the regret on each instance."""
        means, areas = self._points(counts, fineness * (1 if self.batches == 3 else 5))
        prior, left = weights @ self.orders, self.horizon - counts.sum()
        asked = slice(None) if regrets else prior > 0
        gaps, prior = self.gaps[asked], prior[asked]
        spent, later = gaps @ counts, np.zeros(len(gaps))
        value = float(prior @ spent)
        for piece in np.array_split(np.arange(len(means)), 1 + len(means) // 2_000):
            chances = areas[piece, None] * np.exp(log_likelihoods(gaps, counts, means[piece]))
            stakes = (chances * prior) @ gaps
            costs, pulls = left * stakes.min(axis=1), np.zeros((len(piece), 3))
            outcomes = left * gaps.T[stakes.argmin(axis=1)]
            for i in range(len(piece) if self.batches == 3 else 0):
                if costs[i] < 1e-7 * value and not regrets:
                    continue
                joint = chances[i] * prior
                if joint.any():
                    saving, pulls[i] = second_batch(joint, gaps, counts, left, size, fineness)
                    costs[i] -= saving
                if regrets and pulls[i].any():
                    seen = chances[i] > 1e-8
                    last = _last_gaps(
                        *_likely(joint, gaps, counts, left), counts, pulls[i], gaps[seen]
                    )
                    outcomes[i, seen] = gaps[seen] @ pulls[i] + (left - pulls[i].sum()) * last
            value += costs.sum()
            later += (chances * outcomes).sum(axis=0)
        if not regrets:
            return value, np.empty(0)
        plane = self.orders @ (spent + later)
        return value, plane * value / (plane @ weights)

    def _bracket(self, weights: Floats, regrets: bool) -> tuple[Floats, Floats, Floats]:
        """Move `first` to the best even first batch. Return the mix, values and regrets near it."""
        most, middle = self.horizon / 3, 0
        solved: dict[int, tuple[float, Floats]] = {}
        first = min(self.first, most / APART)
        while True:
            for k in {middle - 1, middle, middle + 1} - set(solved):
                solved[k] = self._solve(weights, np.full(3, first * APART**k), 0, 1, regrets)
            values, planes = map(
                np.array, zip(*(solved[middle + k] for k in (-1, 0, 1)), strict=True)
            )
            move = int(values.argmin()) - 1
            flat = values.min() > (1 - 1e-4) * values[1]
            if flat or first * APART ** (middle + move + 1) > most or (regrets and abs(middle) > 1):
                break
            middle += move
        sizes = first * APART ** (middle + np.arange(-1.0, 2))
        mix = toward_lowest(sizes, values)
        self.first = float(np.exp(mix @ np.log(sizes)))
        return mix, values, planes

    def reply(self, weights: Floats) -> tuple[float, Floats]:
        """Return the Bayes regret roughly, and the regrets of policies near the best."""
        mix, values, planes = self._bracket(weights, regrets=True)
        return float(mix @ values), np.vstack([planes, mix @ planes])

    def adaptive(self, weights: Floats) -> tuple[float, float, Floats]:
        """Return the Bayes regret on a coarse and on a fine mesh, and the best first batch."""
        self._bracket(weights, regrets=False)
        even = np.full(3, self.first)
        coarse, fine = (self._solve(weights, even, 0, fineness)[0] for fineness in (1, 2))
        ratio, first = self._split(weights, even, 0)
        return ratio * coarse, ratio * fine, first

    def static(self, weights: Floats, ends: Floats, fineness: int) -> float:
        """Return the Bayes regret on a static grid whose first batch is even."""
        return self._solve(weights, np.full(3, ends[0] / 3), ends[1] - ends[0], fineness)[0]

    def static_first(self, weights: Floats, ends: Floats) -> tuple[float, Floats]:
        """Return the best split of a grid's first batch, after its regret over the even split's."""
        return self._split(weights, np.full(3, ends[0] / 3), ends[1] - ends[0])

    def _split(self, weights: Floats, even: Floats, size: float) -> tuple[float, Floats]:
        splits = np.vstack([even, UNEVEN / UNEVEN.mean(axis=1, keepdims=True) * even])
        values = np.array([self._solve(weights, counts, size, 1)[0] for counts in splits])
        ratio = values.min() / values[0]
        return ratio, splits[values.argmin()] if ratio < 1 - self.tolerance else even

    def rule(self, weights: Floats, first: Floats, ends: Floats | None) -> Rule:
        """Return the Bayes policy after this first batch, on this grid if there is one."""
        size = 0.0 if ends is None else ends[1] - ends[0]
        return Rule(self.gaps, weights @ self.orders, self.horizon, size)


@dataclass(frozen=True, eq=False)
class Rule:
    """The Bayes policy's second batch, worked out for each cell of means when it is first met."""

    gaps: Floats
    prior: Floats
    horizon: int
    size: float
    known: dict[bytes, Floats] = field(default_factory=dict)

    def next_pulls(self, look: int, counts: Floats, means: Floats) -> Floats:
        """Return each run's pulls in the second batch, or zeros if it should commit."""
        order = np.argsort(-means, axis=1)
        counts, means = (np.take_along_axis(array, order, 1) for array in (counts, means))
        width = SPACING / 3 / np.sqrt(counts.min(axis=1, keepdims=True))
        keys = np.hstack([counts, (np.floor(-np.diff(means) / width) + 0.5) * width])
        cells, cell = np.unique(keys, axis=0, return_inverse=True)
        pulls = np.array([self._pulls(key) for key in cells])[cell]
        return np.take_along_axis(pulls, order.argsort(axis=1), 1)

    def _pulls(self, key: Floats) -> Floats:
        if key.tobytes() not in self.known:
            counts, left = key[:3].copy(), self.horizon - key[:3].sum()
            fit = log_likelihoods(self.gaps, counts, _means(key[None, 3:]))[0]
            joint = softmax(fit + np.log(self.prior))
            self.known[key.tobytes()] = second_batch(joint, self.gaps, counts, left, self.size, 1)[
                1
            ]
        return self.known[key.tobytes()]


def _means(differences: Floats) -> Floats:
    """Return means that fall by these differences from one arm to the next."""
    return -np.cumsum(np.column_stack([np.zeros(len(differences)), differences]), axis=1)


def _likely(joint: Floats, gaps: Floats, counts: Floats, left: float) -> tuple[Floats, Floats]:
    """Return the posterior's logarithm and the gaps, for the worlds likely enough to matter."""
    posterior = joint / joint.sum()
    kept = posterior > 1e-5 * counts.sum() / (counts.sum() + left)
    return np.log(posterior[kept]), gaps[kept]


def second_batch(
    joint: Floats, gaps: Floats, counts: Floats, left: float, size: float, fineness: int
) -> tuple[float, Floats]:
    """Return what the best second batch saves over a commit, and its pulls. Size 0 is any size."""
    logs, gaps = _likely(joint, gaps, counts, left)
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
def _last_gaps(logs: Floats, gaps: Floats, counts: Floats, pulls: Floats, asked: Floats) -> Floats:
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
