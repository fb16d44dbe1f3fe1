"""`Design`: elimination with fading shares, whose constants are tuned for one budget."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator
lazy import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..grids import Grid
from ..policies import Elimination, State
from ..validation import positive
from .proportions import split_in_proportion
from .scale import MadeForNoise


class Design(MadeForNoise, Elimination):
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
        super().__init__(sd, guard)
        self.catch_up = bool(catch_up)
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

    def claims(self, state: State, size: Ints) -> Floats:
        """Return the proportions in which the arms get the next `size` pulls."""
        shares = self.shares(state)
        if not self.catch_up or state.batch <= 1:
            return shares
        had = np.maximum(state.pulls - self.grid[0] / state.arms, 0) * (shares > 0)
        pool = had.sum(axis=-1) + np.maximum(size, 1)
        return np.maximum(shares * (pool / shares.sum(axis=-1))[:, None] - had, 0)

    def split(self, state: State, size: Ints, rng: Generator) -> Ints:
        if self._fades(state):
            return split_in_proportion(size, self.claims(state, size), rng)
        return super().split(state, size, rng)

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
