"""Backward induction over the batches of a two-armed Gaussian bandit with unit noise.

The prior draws a gap, gives the lead to either arm with equal chance, and is flat on the arms'
common level. The data then matter only through the counts (n₁, n₂) and the difference of means d,
whose variance is v = 1/n₁ + 1/n₂. Arrays have a row for each pair of counts, and a column for each
cell of z = d / √v.

Every cost is weighted by the chance of its cell. The prior then drops out of the step from one look
to the next: whatever the gap, the earlier d is the later d plus N(0, v − v'). So the cost to come
is carried back by a Gaussian blur, and it vanishes beyond a few z, where the leader is known.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from .adversary import toward_lowest, usual_first
from .search import equal_rivals, ladder

REACH = 7.0  # the largest |z|
COMMIT = -1  # in place of the next counts: all that is left goes to the leader


@dataclass(frozen=True)
class Mesh:
    """The cells of z, and the blurs between two looks. Errors shrink with `fineness` squared."""

    z: Floats
    second: Floats  # the second arm's share of a commit
    spacing: float  # blur j is for log(v / v') = (j · spacing)²
    blurs: Floats  # (blur, earlier cell, later cell)

    @classmethod
    @cache
    def of(cls, fineness: int) -> Mesh:
        cells, spacing = 48 * fineness, 0.16 / fineness
        z = (np.arange(cells) + 0.5) * 2 * REACH / cells - REACH
        second = (z < 0).astype(float)
        second[cells // 2 - 1 : cells // 2 + 1] = 23 / 24, 1 / 24  # Euler-Maclaurin, for the kink
        kept = np.exp(-((spacing * np.arange(1, 28 * fineness)) ** 2))[:, None, None]
        blurs = np.exp(-((z[:, None] - np.sqrt(kept) * z) ** 2) / (2 * (1 - kept)))
        blurs /= blurs.sum(axis=1, keepdims=True)
        return cls(z, second, spacing, np.concatenate([np.eye(cells)[None], blurs]))

    def chances(self, counts: Floats, gaps: Floats) -> Floats:
        """Return the chance of each cell when the first arm is the better: (counts, gaps, z)."""
        centres = gaps / np.sqrt(variance(counts))[:, None]
        width = self.z[1] - self.z[0]
        return np.exp(-(np.minimum(abs(self.z - centres[..., None]), 30) ** 2) / 2) * (
            width / np.sqrt(2 * np.pi)
        )


def variance(counts: Floats) -> Floats:
    """Return 1/n₁ + 1/n₂."""
    return (1 / counts).sum(axis=-1)


def mirrored(counts: Floats) -> Floats:
    """Return these pairs of counts, followed by the same with the arms swapped."""
    return np.vstack([counts, counts[:, ::-1]])


class Induction:
    """The best policy against one prior, among those whose counts at each look are as listed.

    Each look's counts come from `mirrored`, so that only half of them need solving.

    Attributes
    ----------
    values : array
        The Bayes regret for each first batch, that is, each row of ``looks[0]``.
    choices : list of arrays
        For each look but the last, and each row and cell: the row of the next look to go to.
    """

    def __init__(
        self, looks: list[Floats], horizon: int, gaps: Floats, weights: Floats, fineness: int
    ) -> None:
        self.looks, self.horizon, self.mesh = looks, horizon, Mesh.of(fineness)
        self.choices: list[Ints] = []
        mesh, losses, gaps = self.mesh, (weights * gaps)[weights > 0] / 2, gaps[weights > 0]
        later = np.empty((0, 0))
        for m, look in reversed(list(enumerate(looks))):
            counts = look[: len(look) // 2]
            if m == len(looks) - 1 or look is not looks[m + 1]:
                second = losses @ mesh.chances(counts, gaps)  # the cost of pulling the second arm
                first = second[:, ::-1].copy()
            left = horizon - counts.sum(axis=1, keepdims=True)
            cost = left * (second * mesh.second + first * (1 - mesh.second))
            if m < len(looks) - 1:
                choice = np.full(cost.shape, COMMIT)
                for start in range(0, len(later), 128):  # in pieces that fit the cache
                    blurred = np.tensordot(later[start : start + 128], mesh.blurs, (1, 2))
                    targets = looks[m + 1][start : start + 128]
                    _improve(
                        counts, targets, start, blurred, mesh.spacing, first, second, cost, choice
                    )
                mirror = np.where(choice == COMMIT, COMMIT, (choice + len(later) // 2) % len(later))
                self.choices.insert(0, np.vstack([choice, mirror[:, ::-1]]))
            later = np.vstack([cost, cost[:, ::-1]])
        self.values: Floats = looks[0].sum(axis=1) * losses.sum() + later.sum(axis=1)

    def next_pulls(self, look: int, counts: Floats, means: Floats) -> Floats:
        """Return each run's pulls in the batch after this look, or zeros if it should commit."""
        rows = KDTree(np.log(self.looks[look])).query(np.log(counts))[1]
        z = (means[:, 0] - means[:, 1]) / np.sqrt(variance(counts))
        cells = ((z + REACH) / (2 * REACH) * len(self.mesh.z)).clip(0, len(self.mesh.z) - 1)
        choice = self.choices[look][rows, cells.astype(int)]
        pulls = self.looks[look + 1][choice] - self.looks[look][rows]
        return pulls * ((choice != COMMIT) & (abs(z) < REACH))[:, None]

    def regrets(self, row: int, gaps: Floats) -> Floats:
        """Return the policy's regret at each gap, if it starts with this row's first batch."""
        mesh, cells = self.mesh, len(self.mesh.z)
        rows, reach = np.array([row]), np.ones((1, cells))  # the chance of getting here, given z
        wrong = np.full(len(gaps), self.looks[0][row].sum() / 2)
        for m, look in enumerate(self.looks):
            counts, last = look[rows], m == len(self.choices)
            left = self.horizon - counts.sum(axis=1)
            pulls = left[:, None, None] * np.column_stack([1 - mesh.second, mesh.second])
            if not last:
                choice = self.choices[m][rows]
                i, cell = np.nonzero((choice != COMMIT) & (reach > 1e-14))
                targets = self.looks[m + 1][choice[i, cell]]
                pulls[i, cell] = targets - counts[i]
            spent = reach * pulls[..., 1] + (reach * pulls[..., 0])[:, ::-1]
            wrong += np.einsum("rgz,rz->g", mesh.chances(counts, gaps), spent) / 2
            if last or not len(i):
                break
            blur, part = _place(
                variance(counts[i]) / variance(targets), mesh.spacing, len(mesh.blurs)
            )
            rows, to = np.unique(choice[i, cell], return_inverse=True)
            flow = coo_array(
                (
                    (reach[i, cell] * [1 - part, part]).ravel(),
                    (np.tile(to, 2), (np.array([blur, blur + 1], int) * cells + cell).ravel()),
                ),
                shape=(len(rows), len(mesh.blurs) * cells),
            )
            reach = flow @ mesh.blurs.reshape(-1, cells)
        return gaps * wrong


class TwoArms:
    """The best replies to priors on some instances, which are rows of gaps.

    `usual` is a guess at an arm's pulls in the first batch. `reply` tries a sixth of it and up.
    """

    rounds, tolerance = 60, 5e-4

    def __init__(
        self, horizon: int, batches: int, instances: Floats, usual: float | None = None
    ) -> None:
        self.horizon, self.batches, self.gaps = horizon, batches, instances.max(axis=1)
        self.usual = usual or usual_first(2, horizon, batches, self.gaps.max())
        # The logarithm's step from one count to the next. A longer range takes longer steps.
        width = np.log(4 * horizon / self.usual)
        self.step = min(width / 20, max(width / 30, 0.3)) / (2 if batches == 2 else 1)

    @staticmethod
    def candidates(horizon: int, max_gap: float) -> tuple[Floats, Floats]:
        """Return the instances that the adversary may use, and its first weights."""
        instances = np.array(equal_rivals(2, ladder(2, horizon, max_gap, sd=1.0, step=1.1)))
        return instances, np.ones(len(instances))

    def _counts(self, through: float, lowest: float, step: float) -> Floats:
        """Return counts in geometric progression up to the horizon, `through` being one."""
        low, high = np.log([lowest / through, self.horizon / through]) / step
        return through * np.exp(step * np.arange(np.floor(low + 1e-9), high))

    def _adaptive(
        self, weights: Floats, counts: Floats, fineness: int, even: bool = False
    ) -> Induction:
        pairs = counts[np.column_stack(np.tril_indices(len(counts)))]
        pairs = mirrored(pairs[pairs.sum(axis=1) <= self.horizon])
        first = pairs[pairs[:, 0] == pairs[:, 1]] if even else pairs
        looks = [first] + [pairs] * (self.batches - 2)
        return Induction(looks, self.horizon, self.gaps, weights, fineness)

    def _static(self, weights: Floats, ends: Floats, fineness: int) -> Induction:
        counts, looks = self._counts(ends[0] / 2, ends[0] / 6, self.step / fineness), []
        for end in ends[:-1]:
            fewer = np.append(counts[counts < end / 2], end / 2)
            looks.append(mirrored(np.column_stack([end - fewer, fewer])))
        return Induction(looks, self.horizon, self.gaps, weights, fineness)

    def reply(self, weights: Floats) -> tuple[float, Floats]:
        """Return the Bayes regret roughly, and the regrets of policies near the best."""
        counts = self._counts(self.usual, self.usual / 6, self.step)
        best = self._adaptive(weights, counts, 1, even=True)
        even = _even(best)
        middle = np.clip(best.values[even].argmin(), 1, len(even) - 2)
        rows = even[middle - 1 : middle + 2]
        mix = toward_lowest(best.looks[0][rows, 0], best.values[rows])
        regrets = np.array([best.regrets(row, self.gaps) for row in rows])
        return float(mix @ best.values[rows]), np.vstack([regrets, mix @ regrets])

    def adaptive(self, weights: Floats) -> tuple[float, float, Floats]:
        """Return the Bayes regret on a coarse and on a fine mesh, and the best first batch."""
        tiny = min(0.1 / self.gaps.max() ** 2, self.usual / 8)
        scan = self._adaptive(weights, self._counts(self.usual, tiny, 2 * self.step), 1)
        lowest = min(scan.looks[0][scan.values.argmin()].min() / 2, self.usual / 3)
        coarse = self._adaptive(weights, self._counts(self.usual, lowest, self.step), 1, True)
        # Lay both meshes through the best first batch, so that they differ only in fineness.
        even = _even(coarse)
        rows = even[np.clip(coarse.values[even].argmin(), 1, len(even) - 2) + np.arange(-1, 2)]
        sizes = coarse.looks[0][rows, 0]
        first = np.exp(toward_lowest(sizes, coarse.values[rows]) @ np.log(sizes))
        coarse, fine = (
            self._adaptive(weights, self._counts(first, lowest, self.step / f), f) for f in (1, 2)
        )
        return coarse.values.min(), fine.values.min(), self._safest_first(fine)

    def static(self, weights: Floats, ends: Floats, fineness: int) -> float:
        """Return the Bayes regret on a static grid."""
        return self._static(weights, ends, fineness).values.min()

    def static_first(self, weights: Floats, ends: Floats) -> tuple[float, Floats]:
        """Return the best split of a grid's first batch, after its regret over the even split's."""
        return 1.0, self._safest_first(self._static(weights, ends, 2))  # `static` tries them all

    def _safest_first(self, best: Induction) -> Floats:
        """Of the first batches that tie for best, return an even one with the least worst case."""
        even = _even(best)
        tied = even[best.values[even] < 1.0005 * best.values.min()]
        if not len(tied):
            return best.looks[0][best.values.argmin()]
        return best.looks[0][min(tied, key=lambda row: best.regrets(row, self.gaps).max())]

    def rule(self, weights: Floats, first: Floats, ends: Floats | None) -> Induction:
        """Return the Bayes policy after this first batch, on this grid if there is one."""
        if ends is not None:
            return self._static(weights, ends, 2)
        return self._adaptive(weights, self._counts(first.min(), first.min(), self.step / 2), 2)


def _even(best: Induction) -> Ints:
    """Return the rows of the even first batches, from the smallest."""
    return np.flatnonzero(np.equal(*best.looks[0][: len(best.looks[0]) // 2].T))


@njit(cache=True)
def _place(ratio: Floats, spacing: float, blurs: int) -> tuple[Floats, Floats]:
    """Return the blur just short of this ratio of variances, and the weight of the next one."""
    squared = np.minimum(np.maximum(np.log(ratio), 0.0) / spacing**2, (blurs - 1.001) ** 2)
    blur = np.floor(np.sqrt(squared))
    return blur, (squared - blur**2) / (2 * blur + 1)


@njit(cache=True, fastmath=True)
def _improve(
    counts: Floats,
    targets: Floats,
    start: int,
    blurred: Floats,
    spacing: float,
    first: Floats,
    second: Floats,
    cost: Floats,
    choice: Ints,
) -> None:
    """Lower `cost` wherever one of the targets is cheaper, and note which in `choice`."""
    for j in range(len(targets)):
        later = 1 / targets[j, 0] + 1 / targets[j, 1]
        for i in range(len(counts)):
            a, b = targets[j, 0] - counts[i, 0], targets[j, 1] - counts[i, 1]
            if a < 0 or b < 0 or a + b == 0:
                continue
            ratio = (1 / counts[i, 0] + 1 / counts[i, 1]) / later
            blur, part = _place(ratio, spacing, blurred.shape[1])
            below, above = blurred[j, int(blur)], blurred[j, int(blur) + 1]
            one, two, best, chosen = first[i], second[i], cost[i], choice[i]
            for z in range(len(best)):
                value = a * one[z] + b * two[z] + below[z] + part * (above[z] - below[z])
                chosen[z] = start + j if value < best[z] else chosen[z]
                best[z] = min(value, best[z])
