"""Arms and their rewards."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from .arrays import Floats, Ints
from .validation import number, positive, whole_number


class Bandit(ABC):
    """K arms, numbered from 0, each paying independent rewards around its own mean.

    Attributes
    ----------
    means, gaps : array of shape (arms,)
        The mean of each arm, and how far it falls short of the best one.
    sd : float
        The noise scale that a policy assumes unless it is given its own.
    binary : bool
        Whether every reward is 0 or 1.

    Examples
    --------
    >>> bandit = bl.GaussianBandit([0.5, 1.0, 0.25])
    >>> bandit.arms, bandit.best_arm, bandit.gaps.tolist()
    (3, 1, [0.5, 0.0, 0.75])
    """

    sd = 1.0
    binary = False

    def __init__(self, means: Iterable[float]) -> None:
        if isinstance(means, str | dict | set) or not np.iterable(means):
            raise TypeError(f"means must be a list of numbers, one an arm, got {means!r}")
        values = [number(f"means[{arm}]", mean) for arm, mean in enumerate(means)]
        if len(values) < 2:
            raise ValueError(f"means must describe at least two arms, got {values}")
        self.means: Floats = np.array(values)
        self.gaps: Floats = self.means.max() - self.means
        self.means.flags.writeable = self.gaps.flags.writeable = False
        self.arms = len(values)
        self.best_arm = int(self.means.argmax())

    @abstractmethod
    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        """Return each arm's total reward over `pulls` pulls, at the cost of one draw an arm.

        Arms are the last axis of `pulls`; any axes before it are independent runs.
        """

    def pull(self, arm: int, rng: Generator) -> float:
        """Return the reward of one pull of one arm."""
        arm = whole_number("arm", arm, minimum=0, maximum=self.arms - 1)
        return float(self.draw((np.arange(self.arms) == arm).astype(np.int64), rng)[arm])

    def regret(self, pulls: Ints) -> Floats:
        """Return the pseudo-regret of these pull counts: the sum of gaps times pulls."""
        return (pulls * self.gaps).sum(axis=-1)


class GaussianBandit(Bandit):
    """Arm a pays N(means[a], sd²), so n pulls pay N(n · means[a], n · sd²) in all.

    Examples
    --------
    >>> bl.GaussianBandit([0.6, 0.5, 0.5])
    GaussianBandit([0.6, 0.5, 0.5], sd=1.0)
    """

    def __init__(self, means: Iterable[float], sd: float = 1.0) -> None:
        super().__init__(means)
        self.sd = positive("sd", sd)

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        n = np.asarray(pulls, dtype=float)
        noise = rng.standard_normal(n.shape[::-1]).T  # laid out in memory like a State
        return n * self.means + self.sd * np.sqrt(n) * noise

    def __repr__(self) -> str:
        return f"GaussianBandit({self.means.tolist()}, sd={self.sd})"


class BernoulliBandit(Bandit):
    """Arm a pays 1 with chance means[a], else 0, so n pulls pay Binomial(n, means[a]) in all.

    Its noise scale `sd` is 1, which gives policies their textbook constants for rewards in [0, 1].

    Examples
    --------
    >>> bl.BernoulliBandit([1, 0]).draw([10, 10], np.random.default_rng(0)).tolist()
    [10.0, 0.0]
    """

    binary = True

    def __init__(self, means: Iterable[float]) -> None:
        super().__init__(means)
        for arm, mean in enumerate(self.means):
            if not 0 <= mean <= 1:
                raise ValueError(
                    f"means[{arm}] of a Bernoulli bandit must lie in [0, 1], got {mean}"
                )

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        return np.asarray(rng.binomial(pulls, self.means), dtype=float, order="F")

    def __repr__(self) -> str:
        return f"BernoulliBandit({self.means.tolist()})"
