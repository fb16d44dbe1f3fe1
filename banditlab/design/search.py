"""A search for the gaps that hurt a policy most, whatever is used to measure the harm."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ..arrays import Floats

type Gaps = tuple[float, ...]
"""An instance: every arm's gap in rising order, so the first is the best arm's 0."""

type Scorer = Callable[[Floats], Floats]
"""Takes gaps of shape (instances, arms) and returns one score an instance."""


def ladder(
    arms: int, horizon: int, max_gap: float, sd: float, step: float, points: int | None = None
) -> list[float]:
    """Gaps in geometric progression up to `max_gap`: `points` of them, or `step` apart.

    The lowest is half of `sd * sqrt(K / T)`. No policy can detect a gap below that, so
    regret there only shrinks with the gap.
    """
    lowest = min(0.5 * sd * np.sqrt(arms / horizon), max_gap / 4)
    if points is None:
        points = min(1 + int(np.ceil(np.log(max_gap / lowest) / np.log(step))), 96)
    return np.geomspace(lowest, max_gap, points).tolist()


def equal_rivals(arms: int, gaps: Iterable[float]) -> list[Gaps]:
    """One best arm, with all the others the same gap behind."""
    return [(0.0,) + (gap,) * (arms - 1) for gap in gaps]


def one_rival(arms: int, gaps: list[float]) -> list[Gaps]:
    """One close rival, with all the others as far behind as they may be."""
    return [(0.0, gap) + (gaps[-1],) * (arms - 2) for gap in gaps]


def neighbours(instance: Gaps, gaps: list[float]) -> Iterator[Gaps]:
    """Move one, half or all of the arms that share a gap to any of `gaps`."""
    for shared in sorted(set(instance[1:])):
        start, count = instance.index(shared, 1), instance[1:].count(shared)
        for moved in sorted({1, (count + 1) // 2, count}):
            rest = instance[:start] + instance[start + moved :]
            for gap in gaps:
                yield tuple(sorted(rest + (gap,) * moved))


class Search:
    """Hill climbing over instances, which scores each instance only once."""

    def __init__(self, score: Scorer) -> None:
        self.score = score
        self.scores: dict[Gaps, float] = {}

    def worst(self, instances: Iterable[Gaps]) -> Gaps:
        """The highest-scoring of `instances`."""
        unique = list(dict.fromkeys(instances))
        new = [instance for instance in unique if instance not in self.scores]
        if new:
            self.scores.update(zip(new, self.score(np.array(new)).tolist(), strict=True))
        return max(unique, key=self.scores.__getitem__)

    def climb(self, instance: Gaps, gaps: list[float], steps: int = 6) -> Gaps:
        """Move to the worst neighbour until none is worse, `steps` times at most."""
        for _ in range(steps):
            previous, instance = instance, self.worst([instance, *neighbours(instance, gaps)])
            if instance == previous:
                break
        return instance

    def explore(self, arms: int, gaps: list[float]) -> Gaps:
        """Climb from the worst member of each simple family, and return the higher summit."""
        starts = [self.worst(equal_rivals(arms, gaps)), self.worst(one_rival(arms, gaps))]
        return self.worst([self.climb(start, [0.0, *gaps]) for start in starts])

    def peaks(self, count: int) -> list[Gaps]:
        """The worst instances so far, no two of them with the same smallest gap."""
        rising = sorted(self.scores, key=self.scores.__getitem__)
        by_gap = {instance[1]: instance for instance in rising}
        return sorted(by_gap.values(), key=self.scores.__getitem__)[-count:]
