"""The instance on which a policy does worst."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from ..arrays import Floats
from ..bandits import Bandit, BernoulliBandit, GaussianBandit
from ..policies import PolicyLike, as_policy
from ..simulation import Result, decisions, simulate
from ..simulation.jobs import resolve_seed
from ..simulation.loop import initial_state
from ..theory.rates import Kind, is_minimax
from ..validation import number, positive, whole_number
from .search import Gaps, Search, equal_rivals, ladder

MAX_ARMS = 100


@dataclass(frozen=True, eq=False)
class WorstCase:
    """What `worst_case` found.

    Attributes
    ----------
    bandit
        The worst instance.
    regret, se
        The policy's regret there and its standard error. No point of the curve is worse.
    value
        What was maximised: `regret`, times the smallest gap for the problem-dependent kind.
    gaps, curve, curve_se
        The regret-against-gap curve. `curve[i]` is the regret on the worst instance found whose
        smallest gap is `gaps[i]`.
    instances
        The gaps of those instances, one row each.

    Examples
    --------
    >>> worst = bl.worst_case(bl.BaSE([100]), arms=2, points=3)
    >>> worst.gaps.round(2).tolist(), worst.curve.round(1).tolist()
    ([0.07, 0.27, 1.0], [3.5, 13.3, 50.0])
    """

    name: str
    kind: Kind
    bandit: Bandit
    regret: float
    se: float
    value: float
    gaps: Floats
    curve: Floats
    curve_se: Floats
    instances: Floats

    def to_frame(self) -> pd.DataFrame:
        """Return the curve as a table, ready for `bl.plots.sweep(table, "gap")`."""
        curve = {"gap": self.gaps, "regret": self.curve, "se": self.curve_se}
        instances = [tuple(row) for row in self.instances.tolist()]
        return pd.DataFrame({"policy": self.name, **curve, "instance": instances})

    def __repr__(self) -> str:
        gaps = ", ".join(f"{gap:.3g}" for gap in self.bandit.gaps)
        regret = f"{self.regret:,.0f} ± {self.se:,.0f}"
        if self.regret < 100:
            regret = f"{self.regret:.3g} ± {self.se:.2g}"
        value = "" if self.kind == "minimax" else f", so smallest gap × regret = {self.value:.4g}"
        return f"Worst case of {self.name}: regret {regret} at gaps ({gaps}){value}"


def worst_case(
    policy: PolicyLike,
    arms: int,
    horizon: int | None = None,
    max_gap: float | None = None,
    *,
    kind: Kind = "minimax",
    sd: float | None = None,
    best_rate: float | None = None,
    mixed: bool = True,
    points: int | None = None,
    runs: int | None = None,
    seed: int | None = 0,
) -> WorstCase:
    """Search by simulation for the gaps, each at most `max_gap`, that hurt a policy most.

    The minimax kind maximises R(T). The problem-dependent kind maximises Δ · R(T), where Δ is the
    smallest gap above 0. The search starts from equal gaps, and from one close rival among distant
    ones, then moves arms until no move hurts more. It also tries the best arm in each position.
    Being a search, it gives a lower bound on the true worst case.

    Parameters
    ----------
    horizon
        T, by default the end of the policy's grid.
    max_gap
        In the rewards' units. By default one noise scale, or `best_rate` for Bernoulli arms.
    sd
        The noise of the Gaussian arms: by default the policy's noise scale, or else 1.
    best_rate
        If given, the arms are Bernoulli, and the best has this mean.
    mixed
        If false, all rivals share one gap. That is several times quicker.
    points
        The number of gaps to try, evenly spaced in the logarithm. By default they are 25% apart.
    runs
        Runs for each instance: by default 2,000, or 100 for a policy that decides very often. The
        worst instance gets eight times as many.

    Examples
    --------
    Random play loses most when every rival is as bad as it can be: 2/3 of a unit a pull.

    >>> worst = bl.worst_case(bl.Random(), arms=3, horizon=900, points=4)
    >>> worst.bandit.gaps.tolist(), round(worst.regret, -1)
    ([0.0, 1.0, 1.0], 600.0)
    """
    policy, arms = as_policy(policy), whole_number("arms", arms, minimum=2, maximum=MAX_ARMS)
    minimax = is_minimax(kind)
    noise, max_gap = _scales(policy.sd, sd, best_rate, max_gap)

    def bandit(gaps: Gaps, shift: int) -> Bandit:
        behind = np.roll(gaps, shift)
        if best_rate is None:
            return GaussianBandit(0.0 - behind, noise)
        return BernoulliBandit(best_rate - behind)

    state = initial_state(policy, bandit((0.0,) * arms, 0), horizon)
    if runs is None:
        runs = 2000 if decisions(policy, state) <= 100 else 100
    runs, seed = whole_number("runs", runs, minimum=2), resolve_seed(seed)
    points = None if points is None else whole_number("points", points, minimum=2, maximum=1000)
    gaps = ladder(arms, state.horizon, max_gap, noise, step=1.25, points=points)

    def play(instance: Gaps, shift: int, stream: int = 0, runs: int = runs) -> Result:
        arguments = (policy, bandit(instance, shift), state.horizon, runs, 3 * seed + stream)
        return simulate(*arguments, checkpoints=1, progress=False)

    def weight(instance: Gaps) -> float:
        return 1.0 if minimax else _smallest(instance)

    probes = equal_rivals(arms, [gaps[len(gaps) // 3], gaps[-1]])
    shift = _weakest_position([[play(probe, s) for s in range(arms)] for probe in probes])
    search = Search(lambda rows: np.array([weight(g) * play(g, shift).mean for g in rows]))
    instances = equal_rivals(arms, gaps)
    if mixed and arms > 2:
        search.explore(arms, gaps)
        found = list(search.scores)
        instances = [search.worst(g for g in found if _smallest(g) == gap) for gap in gaps]

    # The largest of many noisy estimates is too large, so whichever instance is on top is measured
    # again on many new runs, until the one on top has been.
    curve = [play(instance, shift, stream=1) for instance in instances]
    weights, settled = np.array([weight(instance) for instance in instances]), set[int]()
    while (top := int(np.argmax(weights * [result.mean for result in curve]))) not in settled:
        curve[top] = play(instances[top], shift, stream=2, runs=8 * runs)
        settled.add(top)
    worst, final = instances[top], curve[top]
    return WorstCase(
        name=policy.name,
        kind=kind,
        bandit=final.bandit,
        regret=final.mean,
        se=final.se,
        value=weight(worst) * final.mean,
        gaps=np.array(gaps),
        curve=np.array([result.mean for result in curve]),
        curve_se=np.array([result.se for result in curve]),
        instances=np.roll(instances, shift, axis=1),
    )


def _scales(
    assumed: float | None, sd: float | None, best_rate: float | None, max_gap: float | None
) -> tuple[float, float]:
    """Return the rewards' noise scale and the largest gap."""
    if best_rate is None:
        noise = (assumed or 1.0) if sd is None else positive("sd", sd)
        return noise, noise if max_gap is None else positive("max_gap", max_gap)
    if sd is not None:
        raise ValueError(f"sd={sd} is for Gaussian arms and best_rate for Bernoulli: give one")
    if not 0 < number("best_rate", best_rate) <= 1:
        raise ValueError(f"best_rate must be above 0 and at most 1, got {best_rate}")
    max_gap = best_rate if max_gap is None else positive("max_gap", max_gap)
    if max_gap > best_rate:
        raise ValueError(
            f"max_gap={max_gap} is more than best_rate={best_rate}: no rate is below 0"
        )
    return float(np.sqrt(max(best_rate * (1 - best_rate), best_rate / 100))), max_gap


def _smallest(instance: Gaps) -> float:
    return min((gap for gap in instance if gap > 0), default=0.0)


def _weakest_position(probes: list[list[Result]]) -> int:
    """Return where the best arm hurts most: position 0, unless another is worse beyond doubt."""
    regret = np.array([[result.mean for result in row] for row in probes])
    se = np.array([[result.se for result in row] for row in probes])
    excess = regret - 1.001 * regret[:, :1] - 4 * np.hypot(se, se[:, :1])
    return int(excess.max(axis=0).argmax()) if excess.max() > 0 else 0
