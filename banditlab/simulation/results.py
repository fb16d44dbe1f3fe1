"""What a simulation returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..bandits import Bandit
from ..policies import Policy


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Many independent runs of one policy on one bandit.

    Attributes
    ----------
    seed : int
        Passing it to `simulate` repeats these runs.
    checkpoints : array of shape (C,)
        The times at which regret was recorded. The last is the horizon.
    pulls, totals, active : array of shape (runs, arms)
        Each arm's pulls and total reward, and whether the policy still kept it in the last batch.
    batches : array of shape (runs,)
        How many batches each run took.
    curves : array of shape (runs, C)
        Pseudo-regret at the checkpoints. A batch's pulls count as evenly interleaved.
    best_pulls : array of shape (C,)
        The mean number of pulls of a best arm, by each checkpoint.

    Examples
    --------
    >>> result = bl.simulate(bl.Greedy(), bl.BernoulliBandit([1, 0]), horizon=100, runs=5)
    >>> result
    Result(Greedy: regret 1 ± 0 over 5 runs, horizon 100)
    >>> result.regret.shape, result.pulls.shape
    ((5,), (5, 2))
    """

    name: str
    policy: Policy
    bandit: Bandit
    horizon: int
    seed: int
    checkpoints: Ints
    pulls: Ints
    totals: Floats
    active: Mask
    batches: Ints
    curves: Floats
    best_pulls: Floats

    @property
    def runs(self) -> int:
        """The number of runs."""
        return len(self.pulls)

    @property
    def regret(self) -> Floats:
        """Each run's pseudo-regret at the horizon: the sum of gaps times pulls."""
        return self.curves[:, -1]

    @property
    def realised_regret(self) -> Floats:
        """Each run's T · (best mean) − (rewards received). Luck can make it negative."""
        return self.horizon * self.bandit.means.max(axis=-1) - self.totals.sum(axis=-1)

    @property
    def average_reward(self) -> Floats:
        """The mean reward of the arms pulled since the checkpoint before, at each checkpoint."""
        return self.bandit.means.max(axis=-1).mean() - self._a_pull(self.curves.mean(axis=0))

    @property
    def best_share(self) -> Floats:
        """The share of pulls that went to a best arm since the checkpoint before, likewise."""
        return self._a_pull(self.best_pulls)

    def _a_pull(self, running_total: Floats) -> Floats:
        return np.diff(running_total, prepend=0) / np.diff(self.checkpoints, prepend=0)

    @property
    def mean(self) -> float:
        """The average of `regret`, which estimates the expected regret."""
        return float(self.regret.mean())

    @property
    def se(self) -> float:
        """The standard error of `mean`, or NaN for a single run."""
        return float(_standard_error(self.regret))

    def quantile(self, q: ArrayLike) -> Any:
        """Return the regret below which a share `q` of the runs end."""
        return np.quantile(self.regret, np.asarray(q, dtype=float))

    def summary(self) -> dict[str, float]:
        """Return the mean regret, its standard error, and its 5%, 50% and 95% quantiles."""
        return {key: float(value) for key, value in _summary(self.regret).items()}

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each run: its regret, its batches and each arm's pulls."""
        pulls = {f"pulls_{arm}": column for arm, column in enumerate(self.pulls.T)}
        about = {"policy": self.name, "run": np.arange(self.runs)}
        return pd.DataFrame({**about, "regret": self.regret, "batches": self.batches, **pulls})

    def curve_frame(self) -> pd.DataFrame:
        """Return a table with a row for each checkpoint `t`, and the columns of `summary`."""
        return pd.DataFrame({"policy": self.name, "t": self.checkpoints, **_summary(self.curves)})

    def __repr__(self) -> str:
        runs = f"± {_short(self.se, 2)} over {self.runs:,} runs" if self.runs > 1 else "in one run"
        regret = f"regret {_short(self.mean, 4)} {runs}"
        return f"Result({self.name}: {regret}, horizon {self.horizon:,})"


class Comparison(dict[str, Result]):
    """The results of several policies on one bandit, by name.

    Examples
    --------
    >>> results = bl.compare([bl.Greedy(), bl.UCB1()], bl.BernoulliBandit([1, 0]), 1_000, runs=5)
    >>> results["UCB1"].mean
    12.0
    """

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each policy, and the columns of `Result.summary`."""
        return pd.DataFrame([{"policy": name, **result.summary()} for name, result in self.items()])

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join(
            f"{name:<{width}}  regret {_short(result.mean, 4):>8} ± {_short(result.se, 2)}"
            for name, result in self.items()
        )


def _standard_error(values: Floats) -> Any:
    if len(values) < 2:
        return values[0] * np.nan
    shifted = values - values[0]  # so that equal runs give exactly 0
    return shifted.std(axis=0, ddof=1) / np.sqrt(len(values))


def _summary(values: Floats) -> dict[str, Any]:
    q05, median, q95 = np.quantile(values, [0.05, 0.5, 0.95], axis=0)
    mean, se = values.mean(axis=0), _standard_error(values)
    return {"regret": mean, "se": se, "q05": q05, "median": median, "q95": q95}


def _short(value: float, digits: int) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
