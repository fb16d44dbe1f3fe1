"""`Design`: elimination with fading shares, whose constants are tuned for one budget."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator
lazy import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..bandits import Bandit
from ..grids import Grid
from ..policies import Elimination, State
from ..validation import positive
from .scale import DOUBT, GUESSED, STATED, binary_noise, differs


class Design(Elimination):
    """Elimination on a static grid, in which an arm's share fades as it falls behind.

    After batch m, an arm with n pulls has the radius ρ = κ_m σ / (2√n). Its lag is

        u = (the leader's mean − its mean) / (the leader's ρ + its ρ).

    At u ≥ 1 the two intervals have parted and the arm is dropped: with τ pulls each, that is a
    threshold of κ_m σ / √τ. The survivors share the next batch in proportion to (1 − u)². The
    first batch is split evenly, and the last goes wholly to the leader.

    Parameters
    ----------
    grid
        The batch ends.
    cutoffs
        κ_1, ..., κ_(M−2). The last look needs none, because it keeps only the leader.
    sd
        σ, by default the noise that the rewards show.
    guard
        Whether the grid was made for this `sd` and no other, as `optimal_design`'s is. Rewards
        known to have another noise scale are then refused. If only the data reveal it, σ follows
        the data, and `misfit` says so.
    catch_up
        Whether the shares apply to all the survivors' pulls since the first batch, and not to the
        next batch alone. Each arm then gets the next batch in proportion to what it is short of.
        It makes a difference from four batches on, where `optimal_design` uses it.

    Examples
    --------
    Ten pulls an arm give a threshold of 2, so an arm 1 behind gets a quarter of the leader's share.

    >>> design = bl.design.Design([20, 120, 1_000], cutoffs=[2 * 10**0.5], sd=1)
    >>> bl.simulate(design, bl.BernoulliBandit([1, 0]), runs=1).pulls.tolist()
    [[970, 30]]
    """

    commit = True

    def __init__(
        self,
        grid: Iterable[int],
        cutoffs: Iterable[float] = (),
        sd: float | None = None,
        guard: bool = False,
        catch_up: bool = False,
    ) -> None:
        super().__init__(sd)
        if guard and sd is None:
            raise ValueError("guard=True needs the sd that the design was made for")
        self.guard, self.catch_up = bool(guard), bool(catch_up)
        self.grid: Grid = Grid(grid)
        if isinstance(cutoffs, str) or not np.iterable(cutoffs):
            raise TypeError(f"cutoffs must be a list of numbers such as [2.5], got {cutoffs!r}")
        self.cutoffs = tuple(positive(f"cutoffs[{m}]", c) for m, c in enumerate(cutoffs))
        needed = max(len(self.grid) - 2, 0)
        if len(self.cutoffs) != needed:
            raise ValueError(
                f"cutoffs must have {needed} for {self.grid}, one for each batch but the last "
                f"two, got {list(self.cutoffs)}"
            )

    def check(self, state: State) -> None:
        super().check(state)
        if state.binary:
            self._refuse(0.0, 0.5, STATED, "0/1 rewards have at most 0.5", "rate=")
        else:
            self._refuse(state.sd, state.sd, STATED, f"these have {state.sd:.3g}", "sd=")

    def check_bandit(self, bandit: Bandit) -> None:
        """Raise ValueError if the arms' rates, which a `State` hides, give another noise scale."""
        if bandit.binary:
            rates = bandit.means.min(), bandit.means.max()
            least, most = binary_noise(rates).min(), binary_noise(np.clip(0.5, *rates))
            found = f"rates of {rates[0]:.3g} to {rates[1]:.3g} have {least:.3g} to {most:.3g}"
            self._refuse(least, float(most), GUESSED, found, "rate=")

    def _refuse(self, least: float, most: float, factor: float, found: str, remedy: str) -> None:
        if self.guard and self.sd and differs(self.sd, least, most, factor):
            raise ValueError(
                f"This design was made for rewards with a standard deviation of {self.sd:.3g}, "
                f"but {found}. Make it again with {remedy} for these rewards, or with "
                "max_gap_in_sd= in place of max_gap= to suit any noise."
            )

    def sigma(self, state: State) -> Floats:
        """Return σ for each run."""
        shown = np.full(len(state.pulls), state.sd)
        if state.binary:
            shown = binary_noise(
                state.totals.sum(axis=-1) / np.maximum(state.pulls.sum(axis=-1), 1)
            )
        if self.sd is None:
            return shown
        # From n rewards of 0 or 1, the noise is estimated with a standard error of 1 / (2√n).
        doubt = state.binary * DOUBT / (2 * np.sqrt(np.maximum(state.pulls.sum(axis=-1), 1)))
        wrong = differs(self.sd, shown - doubt, shown + doubt, GUESSED)
        return np.where(self.guard & wrong & (shown > 0), shown, self.sd)

    def misfit(self, state: State) -> str | None:
        """Return a sentence for the user if the first run's data have overruled `sd`."""
        shown = self.sigma(state)[0]
        if self.sd is None or shown == self.sd:
            return None
        return (
            f"The design was made for outcomes with a standard deviation of {self.sd:.3g}, but "
            f"these have {shown:.3g}. Its thresholds now use {shown:.3g}. Its batch sizes stay, "
            "and may no longer be the best."
        )

    def _fades(self, state: State) -> bool:
        """Return whether this look has a cutoff."""
        return 1 <= state.batch <= len(self.cutoffs)

    def _width(self, state: State) -> Floats:
        """Return κ_m σ for each run, or NaN at a look where no arm can be dropped."""
        cutoff = self.cutoffs[state.batch - 1] if self._fades(state) else np.nan
        return cutoff * self.sigma(state)

    def threshold(self, state: State) -> Floats:
        """κ_m σ / √τ. Arms with more than τ pulls are held to less: see `radius`."""
        return self._width(state) / np.sqrt(np.maximum(state.tau, 1))

    def radius(self, state: State) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            radius = self._width(state)[:, None] / 2 / np.sqrt(state.pulls)
        return np.where(state.active, radius, np.nan)

    def shares(self, state: State) -> Floats:
        """Return (1 − u)² for each run and arm: 1 for the leader, and 0 for a dropped arm."""
        means, radius = state.active_means, self.radius(state)
        best = means.max(axis=-1, keepdims=True)
        reach = radius + np.where(means == best, radius, np.inf).min(axis=-1, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            lag = np.nan_to_num((best - state.means) / reach)  # no verdict without data
        return state.active * np.maximum(1 - lag, 0) ** 2

    def survivors(self, state: State, rng: Generator) -> Mask:
        return self.shares(state) > 0 if self._fades(state) else state.active

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        if not self._fades(state):
            return super().split(state, size, rng)
        shares = self.shares(state)
        if self.catch_up and state.batch > 1:
            had = np.maximum(state.pulls - self.grid[0] / state.arms, 0) * (shares > 0)
            pool = had.sum(axis=-1) + np.maximum(size, 1)
            shares = np.maximum(shares * (pool / shares.sum(axis=-1))[:, None] - had, 0)
        # Lay the shares end to end and round each boundary with one random offset. Every arm gets
        # its share on average and within one pull, and no pull is lost.
        edges = shares.cumsum(axis=-1)
        edges = edges / edges[:, -1:] * size[:, None]
        whole = np.floor(edges)
        whole += edges - whole > rng.random((len(size), 1))
        return np.diff(whole.astype(np.int64), prepend=0)

    def to_frame(self) -> pd.DataFrame:
        """Return the schedule: each batch's size, end and split, and the cutoff applied after it.

        Examples
        --------
        >>> bl.design.Design([600, 8_000, 50_000], [3.5]).to_frame()
                size    end                split  cutoff
        batch
        1        600    600               evenly     3.5
        2       7400   8000  more to those ahead     NaN
        3      42000  50000    all to the leader     NaN
        """
        batches = len(self.grid)
        splits = ["evenly", *["more to those ahead"] * len(self.cutoffs), "all to the leader"]
        columns = {
            "size": self.grid.sizes,
            "end": self.grid,
            "split": splits[:batches],
            "cutoff": [*self.cutoffs, np.nan, np.nan][:batches],
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(1, batches + 1, name="batch"))
