"""`rehearse`: an experiment played many times on supposed means, before it is run once."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
lazy import pandas as pd

from ..arrays import Floats, Ints
from ..bandits import BernoulliBandit, GaussianBandit
from ..grids import Grid
from ..policies import BatchPolicy, PullPolicy
from ..simulation.loop import initial_state
from ..validation import MAX_HORIZON, numbers, positive, probability, whole_number
from .batch_decisions import after_drops, brief, next_plan, no_noise_scale
from .comparisons import schedule
from .evidence import Evidence
from .inference import Difference, binary_errors, combine, standard_errors
from .labels import Label
from .live_experiment import Experiment
from .rounding import rounded
from .settings import EvenSplit, Settings, rule_of

MAX_RUNS = 10**7
_SEARCH_RUNS = 2_000
_MOST_DOUBLINGS = 10


@dataclass(frozen=True, eq=False)
class World:
    """What a rehearsal supposes. `sd` is None for outcomes of 0 or 1.

    `drift` is the change in all the means from the first subject to the last, or a shift for each
    batch.
    """

    means: Floats
    sd: float | None
    drift: Floats

    def draw(self, plan: Ints, batch: int, progress: Floats, rng: Generator) -> Floats:
        """Return a batch's totals. `progress` is the share of the budget used at its middle."""
        shift = self.drift[batch] if self.drift.ndim else self.drift * (progress[:, None] - 0.5)
        if self.sd is None:
            return rng.binomial(plan, (self.means + shift).clip(0, 1)).astype(float)
        return rng.normal(plan * (self.means + shift), self.sd * np.sqrt(plan))


@dataclass(frozen=True, eq=False)
class Runs:
    """Played experiments: subjects and totals, as (runs, batches, arms), and each leader."""

    settings: Settings
    sd: float | None
    pulls: Ints
    totals: Floats
    leaders: Ints

    def compare(self, pair: list[int], batches: int | None = None) -> Difference:
        """Return what `Experiment.compare` would, at the end or after some of the batches."""
        n, total = self.pulls[:, :batches, pair], self.totals[:, :batches, pair]
        if self.sd is None:
            errors = binary_errors(n, total)
        else:
            errors = standard_errors(n, np.full(2, self.sd**2))
        return combine(n, total, errors, *schedule(self.settings, pair, range(1, n.shape[1] + 1)))


def play_runs(settings: Settings, world: World, runs: int, rng: Generator) -> Runs:
    """Play an experiment from start to finish, many times in step."""
    binary, noise = world.sd is None, world.sd or np.nan
    pulls, totals = [], []
    nobody = np.zeros((runs, len(world.means)), dtype=np.int64)
    evidence = Evidence.of(nobody[:, None], nobody[:, None].astype(float))
    state = brief(settings, evidence, nobody == 0, 0, binary, noise)
    blind = no_noise_scale(settings, state)
    while state.remaining.any():
        plan = next_plan(settings, state, blind, rng)
        progress = (state.t + plan.sum(axis=-1) / 2) / settings.budget
        pulls.append(plan)
        totals.append(world.draw(plan, state.batch, progress, rng))
        evidence += Evidence.of(plan[:, None], totals[-1][:, None])
        seen = brief(settings, evidence, state.active, state.batch + 1, binary, noise)
        blind = no_noise_scale(settings, seen)
        state = after_drops(settings, state, seen, blind, rng)
    leaders = evidence.leaders(state.active | (settings.floors > 0), settings.control)[0]
    return Runs(settings, world.sd, np.stack(pulls, axis=1), np.stack(totals, axis=1), leaders)


def _blocks(settings: Settings, world: World, runs: int, seed: int) -> Iterable[Runs]:
    """Play the runs a few at a time, to bound the memory."""
    rng, arms = np.random.default_rng(seed), len(world.means)
    batches = len(settings.policy.grid or range(arms * settings.budget.bit_length()))
    at_once = 1 if _is_function(settings) else max(1, 2**18 // (arms * (arms + batches)))
    for start in range(0, runs, at_once):
        yield play_runs(settings, world, min(at_once, runs - start), rng)


def _is_function(settings: Settings) -> bool:
    """Whether the policy is a user's function, which may keep globals and so plays alone."""
    return isinstance(rule_of(settings.policy), BatchPolicy | PullPolicy)


class Rehearsal:
    """What `rehearse` returns. Print it, or use its parts.

    Attributes
    ----------
    regret : float
        The expected outcomes lost, against giving every subject the best arm.
    wrong_winner : float
        The chance that the summary's leader at the end is not a best arm.
    power : float
        The chance that, at the end, `Experiment.compare` shows the first of `pair` to be better.
    false_alarm : float
        The chance that it shows a difference at any look, were every arm like the control.
    pair : tuple of labels
        The best arm and the control, or the runner-up if the control is best.
    budget : int or None
        The budget at which `power` reaches `wanted_power`, with every batch scaled alike. It is
        found by further rehearsals when first asked for, to within about 5%. None if no budget up
        to a thousand times this one will do.
    even : Rehearsal
        The same for an even split of the same batches.
    table : DataFrame
        The figures of both, side by side.

    Examples
    --------
    >>> test = bl.Experiment(bl.BaSE([200, 1_000]), ["A", "B"], sd=1.0)
    >>> rehearsal = bl.rehearse(test, means=[0, 1], runs=100, seed=0)
    >>> rehearsal.regret, rehearsal.even.regret, rehearsal.pair
    (100.0, 500.0, ('B', 'A'))
    """

    def __init__(
        self, settings: Settings, world: World, runs: int, seed: int, wanted_power: float
    ) -> None:
        self._settings, self._world, self._seed = settings, world, seed
        self.runs, self.wanted_power = runs, wanted_power
        means, control = world.means, settings.control
        best, runner_up = np.argsort(-means, kind="stable")[:2].tolist()
        self._pair = [best, runner_up if best == control else control]
        self.pair: tuple[Label, ...] = tuple(settings.labels.names[arm] for arm in self._pair)

        gaps, sums = means.max() - means, np.zeros(3)
        for block in _blocks(settings, world, runs, seed):
            found = block.compare(self._pair).low > 0
            sums += (block.pulls @ gaps).sum(), (gaps[block.leaders] > 0).sum(), found.sum()
        self.regret, self.wrong_winner, self.power = (sums / runs).tolist()

        alarms, equal = 0, replace(world, means=np.full(len(means), means[control]))
        for block in _blocks(settings, equal, runs, seed + 1):
            looks = range(1, block.pulls.shape[1] + 1)
            p_values = [block.compare(self._pair, look).p_value for look in looks]
            alarms += int((np.min(p_values, axis=0) < 0.05).sum())
        self.false_alarm = alarms / runs

    @cached_property
    def even(self) -> Rehearsal:
        settings = self._settings
        if isinstance(settings.policy, EvenSplit):
            return self
        policy = EvenSplit(settings.policy.grid or [settings.budget])
        settings = replace(settings, policy=policy, floors=0 * settings.floors, pooled=True)
        return Rehearsal(settings, self._world, self.runs, self._seed, self.wanted_power)

    @cached_property
    def budget(self) -> int | None:
        if not np.ptp(self._world.means[self._pair]):
            return None
        # Search over doublings of the budget: step until the power is bracketed, then bisect.
        enough = self.power >= self.wanted_power
        near, step = 0.0, -1 if enough else 1
        while self._has_power(near + step) == enough:
            near += step
            if abs(near) == _MOST_DOUBLINGS:
                return self._scaled(near) if enough else None
        low, high = sorted([near, near + step])
        for _ in range(4):
            middle = (low + high) / 2
            low, high = (low, middle) if self._has_power(middle) else (middle, high)
        return self._scaled(high)

    def _scaled(self, doublings: float) -> int:
        return round(float(f"{self._settings.budget * 2**doublings:.3g}"))

    def _has_power(self, doublings: float) -> bool:
        settings, budget = self._settings, self._scaled(doublings)
        policy = copy(settings.policy)
        try:
            if policy.grid is not None:
                policy.grid = Grid(end * budget // settings.budget for end in policy.grid)
            initial_state(policy, _bandit(self._world), min(budget, MAX_HORIZON))
        except ValueError:  # too small for its batches, or a policy that is tied to its budget
            return False
        runs = min(self.runs, _SEARCH_RUNS)
        blocks = _blocks(
            replace(settings, policy=policy, budget=budget), self._world, runs, self._seed
        )
        found = sum((block.compare(self._pair).low > 0).sum() for block in blocks)
        return bool(found >= self.wanted_power * runs)

    @property
    def table(self) -> pd.DataFrame:
        names = ["regret", "wrong_winner", "power", "false_alarm", "budget"]
        rows = [[getattr(each, name) for name in names] for each in (self, self.even)]
        table = pd.DataFrame(rows, index=["this experiment", "even split"], columns=names)
        return table.astype({"budget": "Int64"})

    def __repr__(self) -> str:
        table = self.table
        shown = table[["wrong_winner", "power", "false_alarm"]].map("{:.1%}".format)
        shown.insert(0, "regret", table["regret"].map(rounded))
        needs = [f"{each.budget:,}" if each.budget else "none" for each in (self, self.even)]
        shown[f"budget for {self.wanted_power:.0%} power"] = needs
        return (
            f"{self.runs:,} rehearsals of {self._settings.budget:,} subjects. Power and false "
            f"alarms are for {self.pair[0]!r} against {self.pair[1]!r}.\n\n"
            + shown.rename(columns=lambda name: name.replace("_", " ")).to_string()
        )


def rehearse(
    experiment: Experiment,
    means: Iterable[float],
    runs: int | None = None,
    seed: int | None = None,
    *,
    drift: float | Iterable[float] = 0.0,
    sd: float | None = None,
    power: float = 0.8,
) -> Rehearsal:
    """Play an experiment from its start on means that you suppose, beside an even split.

    The policy, control, floors and allowance for drift are the experiment's own. Any data that it
    holds play no part, and it is left as it was.

    Parameters
    ----------
    experiment
        The `Experiment` as you have set it up.
    means
        Each arm's true mean, in the arms' order or as a dict by label.
    runs
        How many times to play it: by default 10,000, or 500 for a function of your own.
    seed
        Makes the result repeatable.
    drift
        How much every mean changes from the first subject to the last, with `means` halfway. Or, on
        a grid, a shift for each batch.
    sd
        The standard deviation of one numeric outcome, by default the experiment's. Such outcomes
        are drawn as Gaussian, with their noise taken as known.
    power
        The power for which to find the budget.

    Examples
    --------
    >>> test = bl.Experiment(bl.BaSE([8_000, 30_000, 80_000]), list("ABCD"), binary=True)
    >>> rehearsal = bl.rehearse(test, means=[0.03, 0.03, 0.03, 0.04], seed=0)
    >>> rehearsal.regret < rehearsal.even.regret / 2, rehearsal.power < rehearsal.even.power
    (True, True)
    """
    if not isinstance(experiment, Experiment):
        raise TypeError(f"experiment must be a bl.Experiment(policy, arms), got {experiment!r}")
    settings = experiment.settings
    world = _world(settings, means, drift, sd)
    initial_state(settings.policy, _bandit(world), settings.budget)
    if runs is None:
        runs = 500 if _is_function(settings) else 10_000
    seed = settings.seed if seed is None else whole_number("seed", seed, minimum=0, maximum=np.inf)
    runs = whole_number("runs", runs, maximum=MAX_RUNS)
    return Rehearsal(settings, world, runs, seed, probability("power", power))


def _bandit(world: World) -> BernoulliBandit | GaussianBandit:
    return (
        BernoulliBandit(world.means) if world.sd is None else GaussianBandit(world.means, world.sd)
    )


def _world(
    settings: Settings, means: Iterable[float], drift: float | Iterable[float], sd: float | None
) -> World:
    """Check what the user supposes against the experiment."""
    labels, grid = settings.labels, settings.policy.grid
    if hasattr(means, "items"):
        by_arm = {labels.find(label): mean for label, mean in means.items()}
        means = [by_arm[arm] for arm in sorted(by_arm)]
    values = numbers("means", means)
    if values.shape != (len(labels),):
        raise ValueError(f"means must have one number for each of {labels.names}, got {means}")
    shifts = numbers("drift", drift if isinstance(drift, Iterable) else [drift])
    if not isinstance(drift, Iterable):
        shifts = shifts.reshape(())
    elif grid is None or shifts.shape != (len(grid),):
        raise ValueError(f"drift must be one number, or one for each batch of a grid, got {drift}")

    if settings.binary and sd is not None:
        raise ValueError(f"sd={sd} has no meaning for outcomes of 0 or 1: their means fix it")
    sd = None if settings.binary else settings.stated_sd if sd is None else positive("sd", sd)
    if sd is None:
        reach = shifts if shifts.ndim else shifts * np.array([-0.5, 0.5])
        rates = values.min() + reach.min() >= 0 and values.max() + reach.max() <= 1
        if settings.binary and not rates:
            raise ValueError(f"means={means} with drift={drift} must stay between 0 and 1")
        if settings.binary is False or not rates:
            raise ValueError("give sd=, the standard deviation of one outcome that you suppose")
    return World(values, sd, shifts)
