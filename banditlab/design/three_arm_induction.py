"""Backward induction over two or three batches of a three-armed Gaussian bandit with unit noise.

The prior is flat on the arms' common level, so a look shows two differences of means. They are
laid on a triangular lattice, and at each point the second batch is found by a direct search.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from scipy.special import softmax

from ..arrays import Floats
from .adversary import toward_lowest, usual_first
from .prior import log_likelihoods, worlds
from .search import equal_rivals, ladder, one_rival
from .second_batch import last_gaps, likely, second_batch

SPACING = 1.0  # between the lattice's points, in standard errors of one mean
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
                    last = last_gaps(
                        *likely(joint, gaps, counts, left), counts, pulls[i], gaps[seen]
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
