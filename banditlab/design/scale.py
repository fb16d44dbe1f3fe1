"""The noise scale that a design is made for, and whether some rewards have it."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Mask
from ..bandits import Bandit
from ..policies import Policy, State
from ..validation import positive, probability

GAP_RANGE = (1e-12, 1e12)  # in noise scales: past these, a design no longer changes
STATED = 1.1  # the factor by which a stated sd may differ from the design's
GUESSED = 1.5  # the same for noise that follows from a rate, or is estimated from data
DOUBT = 3  # standard errors


def noise_scale(sd: float | None, rate: float | None) -> float | None:
    """Return the σ that `sd` or `rate` states, or None if neither is given."""
    if rate is None:
        return None if sd is None else positive("sd", sd)
    if sd is not None:
        raise ValueError(f"rate={rate} already says how noisy a reward is: leave out sd={sd}")
    return float(binary_noise(probability("rate", rate)))


def binary_noise(rate: ArrayLike) -> Floats:
    """Return √(p(1 − p)), the standard deviation of a 0/1 reward."""
    return np.sqrt(np.multiply(rate, np.subtract(1, rate)))


def gap_limit(max_gap: float | None, sd: float, rate: float | None = None) -> float:
    """Return the largest gap in noise scales: 1, unless `max_gap` says otherwise."""
    if max_gap is None:
        return 1.0
    if positive("max_gap", max_gap) > 1 and rate is not None:
        raise ValueError(
            f"max_gap={max_gap} is more than two rates can differ by: one point is max_gap=0.01"
        )
    return float(f"{np.clip(max_gap / sd, *GAP_RANGE):.9g}")


def differs(sd: float, least: ArrayLike, most: ArrayLike, factor: float) -> Mask:
    """Return whether `sd` is further than `factor` from every noise between `least` and `most`."""
    return np.greater(least, sd * factor) | np.less(most, sd / factor)


class MadeForNoise(Policy):
    """A policy whose batches may have been made for one `sd`. If so, `guard` is true."""

    def __init__(self, sd: float | None, guard: bool) -> None:
        super().__init__(sd)
        if guard and sd is None:
            raise ValueError("guard=True needs the sd that the design was made for")
        self.guard = bool(guard)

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
                f"but {found}. Make it again with {remedy} for these rewards. To suit any noise, "
                "give optimal_design max_gap_in_sd= in place of max_gap=."
            )

    def sigma(self, state: State) -> Floats:
        """Return σ for each run."""
        shown = state.spread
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
