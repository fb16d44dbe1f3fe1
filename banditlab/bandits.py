"""Arms and their rewards."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from .arrays import Floats, Ints
from .validation import numbers, positive, whole_number

type Means = Iterable[float] | Iterable[Iterable[float]]


class Bandit(ABC):
    """K arms, numbered from 0, each paying independent rewards around its own mean.

    With a row of means for each run it is a family of instances, and run i plays row i. For
    rewards of your own, write a subclass that has `draw` and `sd`.

    Attributes
    ----------
    means, gaps : array of shape (arms,), or (instances, arms)
        The mean of each arm, and how far it falls short of the best one.
    instances : int or None
        The number of rows in a family.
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

    sd: float
    binary = False

    def __init__(self, means: Means) -> None:
        values = numbers("means", means)
        if values.ndim > 2 or values.shape[-1] < 2 or not values.size:
            raise ValueError(f"means must describe at least two arms, got {_brief(values)}")
        self._hold(values)

    def _hold(self, means: Floats) -> None:
        self.means: Floats = np.asfortranarray(means)  # laid out in memory like a State
        self.gaps: Floats = self.means.max(axis=-1, keepdims=True) - self.means
        self.means.flags.writeable = self.gaps.flags.writeable = False
        self.arms: int = means.shape[-1]
        self.instances = len(means) if means.ndim == 2 else None
        self.best_arm: Any = means.argmax(axis=-1) if self.instances else int(means.argmax())

    @abstractmethod
    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        """Return each arm's total reward over `pulls` pulls, which is 0 for none.

        Arms are the last axis of `pulls`; any axes before it are independent runs.
        """

    def pull(self, arm: int, rng: Generator) -> float:
        """Return the reward of one pull of one arm."""
        check_one_instance(self, "pull")
        arm = whole_number("arm", arm, minimum=0, maximum=self.arms - 1)
        return float(self.draw((np.arange(self.arms) == arm).astype(np.int64), rng)[arm])

    def regret(self, pulls: Ints) -> Floats:
        """Return the pseudo-regret of these pull counts: the sum of gaps times pulls."""
        return (pulls * self.gaps).sum(axis=-1)

    def for_runs(self, runs: int | slice) -> Self:
        """Return the bandit that these runs play: those rows of a family, or else this one."""
        if not self.instances:
            return self
        part = copy(self)
        part._hold(self.means[runs])
        return part

    def __repr__(self) -> str:
        return f"{type(self).__name__}({_brief(self.means)})"


class GaussianBandit(Bandit):
    """Arm a pays N(means[a], sd²), so n pulls pay N(n · means[a], n · sd²) in all.

    `sd` is one number, or one for each arm. Those are kept in `sds`, and the attribute `sd`, which
    policies assume, is the largest.

    Examples
    --------
    >>> bl.GaussianBandit([0.6, 0.5, 0.5])
    GaussianBandit([0.6, 0.5, 0.5], sd=1.0)
    """

    def __init__(self, means: Means, sd: float | Iterable[float] = 1.0) -> None:
        super().__init__(means)
        if isinstance(sd, Iterable):
            sds = [positive(f"sd[{arm}]", value) for arm, value in enumerate(sd)]
        else:
            sds = [positive("sd", sd)] * self.arms
        if len(sds) != self.arms:
            raise ValueError(f"sd must be one number or one for each of {self.arms} arms, got {sd}")
        self.sd, self._noise_ratios = max(sds), np.array(sds) / max(sds)

    @property
    def sds(self) -> Floats:
        """Each arm's standard deviation."""
        return self.sd * self._noise_ratios

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        n = np.asarray(pulls, dtype=float)
        noise = rng.standard_normal(n.shape[::-1]).T  # laid out in memory like a State
        return n * self.means + self.sds * np.sqrt(n) * noise

    def __repr__(self) -> str:
        sd = self.sds.tolist() if np.ptp(self.sds) else self.sd
        return f"{type(self).__name__}({_brief(self.means)}, sd={sd})"


class BernoulliBandit(Bandit):
    """Arm a pays 1 with chance means[a], else 0, so n pulls pay Binomial(n, means[a]) in all.

    Its noise scale `sd` is 1, which gives policies their textbook constants for rewards in [0, 1].

    Examples
    --------
    >>> bl.BernoulliBandit([1, 0]).draw([10, 10], np.random.default_rng(0)).tolist()
    [10.0, 0.0]
    """

    sd = 1.0
    binary = True

    def __init__(self, means: Means) -> None:
        super().__init__(means)
        if len(outside := np.argwhere((self.means < 0) | (self.means > 1))):
            raise ValueError(
                f"means{outside[0].tolist()} of a Bernoulli bandit must lie in [0, 1], "
                f"got {self.means[*outside[0]]}"
            )

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        return np.asarray(rng.binomial(pulls, self.means), dtype=float, order="F")


class EmpiricalBandit(Bandit):
    """Arm a pays one of the values in samples[a], drawn with replacement.

    Its noise scale `sd` is the largest standard deviation of an arm, or 1 if every value is 0 or 1.

    Examples
    --------
    >>> bandit = bl.EmpiricalBandit([[0, 0, 0, 12], [1, 3]])
    >>> bandit.means.tolist(), round(bandit.sd, 2)
    ([3.0, 2.0], 5.2)
    """

    def __init__(self, samples: Iterable[Iterable[float]]) -> None:
        if not isinstance(samples, Iterable) or hasattr(samples, "keys"):
            raise TypeError(
                f"samples must be a list of each arm's rewards, got a {type(samples).__name__}"
            )
        self.samples = [numbers(f"samples[{arm}]", values) for arm, values in enumerate(samples)]
        for arm, values in enumerate(self.samples):
            if values.ndim != 1 or not values.size:
                raise ValueError(f"samples[{arm}] must be a list of rewards, got {_brief(values)}")
        super().__init__([values.mean() for values in self.samples])
        self._counted = [np.unique_counts(values) for values in self.samples]
        self.binary = all(np.isin(values, (0, 1)).all() for values, _ in self._counted)
        self.sd = 1.0 if self.binary else float(max(map(np.std, self.samples))) or 1.0

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        rows = np.reshape(pulls, (-1, self.arms))
        totals = np.zeros(rows.shape, order="F")
        for arm, (values, counts) in enumerate(self._counted):
            # Draw each pull, or how often each value comes up: whichever takes fewer draws.
            most = int(rows[:, arm].max())
            step = max(1, 2**20 // min(most + 1, len(values)))
            for start in range(0, len(rows), step):
                n, total = rows[start : start + step, arm], totals[start : start + step, arm]
                if most <= len(values):
                    rewards = rng.choice(self.samples[arm], n.sum())
                    total[:] = np.bincount(np.arange(len(n)).repeat(n), rewards, len(n))
                else:
                    total[:] = rng.multinomial(n, counts / counts.sum()) @ values
        return totals.reshape(np.shape(pulls))

    def __repr__(self) -> str:
        return f"EmpiricalBandit(<{self.arms} arms with means {_brief(self.means)}>)"


def check_one_instance(bandit: Bandit, user: str) -> None:
    """Refuse a family where one instance is needed."""
    if bandit.instances:
        raise ValueError(
            f"{user} takes one instance, but this bandit has {bandit.instances:,} rows of means. "
            "Choose one with bandit.for_runs(0), or use bl.simulate."
        )


def check_textbook(bandit: Bandit, user: str) -> None:
    """Refuse any bandit but one Bernoulli instance, or one Gaussian instance with a single sd."""
    gaussian = type(bandit) is GaussianBandit and not np.ptp(bandit.sds)
    if not (gaussian or type(bandit) is BernoulliBandit):
        raise ValueError(
            f"{user} has no exact method for {bandit!r}: it needs Bernoulli arms, or Gaussian arms "
            "with one sd. Use bl.simulate."
        )
    check_one_instance(bandit, user)


def _brief(values: Floats) -> str:
    return str(values.tolist()) if values.ndim == 1 else f"<array of shape {values.shape}>"
