"""A summary's words: what was found, what looks wrong, and what to do next."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
lazy import pandas as pd
lazy from scipy.special import chdtrc

from ..policies import Elimination
from .comparisons import compare
from .rounding import rounded
from .settings import Unplanned
from .stages import Stage

_MISMATCH = 0.001  # a split that chance would give less often than this is called a fault


def note(stage: Stage, arm: int) -> str:
    """Say why an arm was dropped, or gets nobody."""
    policy, floor = stage.settings.policy, stage.settings.floors[arm]
    if arm in stage.dropped:
        kept = f". It keeps its floor of {100 * floor:g}%" if floor and stage.plan.any() else ""
        return f"was {stage.dropped[arm]}{kept}"
    if stage.awaited[arm]:
        return "has no outcome yet"
    if stage.plan[arm] or not stage.plan.any():
        return ""
    if isinstance(policy, Elimination) and policy.commits(stage.state) and not stage.blind:
        return "gets nobody: the last batch goes to the leader alone"
    return f"gets nobody in this batch from {policy.name}, but is still in play"


def verdict(stages: Sequence[Stage], table: pd.DataFrame, leader: int, tied: list[int]) -> str:
    """Say which arm leads, how surely, by how much, and at what risk."""
    stage, row = stages[-1], table.iloc[leader]
    names, control = stage.settings.labels.names, stage.settings.control

    def amount(value: float) -> str:
        if not stage.binary:
            return rounded(value)
        return (
            f"{100 * value:.2f} points" if value >= 0.001 else f"{rounded(100 * value, 2)} points"
        )

    text = f"{names[leader]!r} leads"
    if others := [repr(names[arm]) for arm in tied if arm != leader]:
        text += f", in a tie with {' and '.join(others)}"
    if np.isnan(row["p_best"]):
        return f"{text}."
    cost = amount(row["risk"]) + ("" if stage.binary else " a subject")
    text += (
        f". Its chance of being the best is {chance(row['p_best'])}, and choosing it risks an "
        f"average loss of {'next to nothing' if riskless(row) else cost}."
    )
    if leader == control:
        return f"{text} It is the control."
    if np.isnan(row["difference_low"]):
        return text
    lift = f" ({row['lift']:+.1%})" if np.isfinite(row["lift"]) else ""
    text += f" It is {amount(row['difference'])}{lift} ahead of the control"
    # The leader was picked by the data, from all of the control's rivals.
    if compare(stages, leader, control, level=1 - 0.05 / (len(names) - 1)).low > 0:
        return f"{text}, which is more than chance explains."
    if row["difference_low"] > 0:
        return f"{text}, which chance could give the best of {len(names) - 1} rivals."
    return f"{text}, which is too little to rule out chance."


def riskless(row: pd.Series) -> bool:
    """Whether an arm's risk is too small to measure, beside the width of its interval."""
    return bool(row["risk"] <= (row["high"] - row["low"]) / 1_000)


def chance(value: float) -> str:
    """Write a chance in per cent, without ever claiming certainty."""
    return ">99%" if value > 0.99 else "<1%" if value < 0.01 else f"{value:.0%}"


def warnings(stages: Sequence[Stage]) -> list[str]:
    """List what should be looked into before the figures are trusted."""
    found: list[str] = []
    stage = stages[-1]
    settings, policy = stage.settings, stage.settings.policy
    if isinstance(policy, Unplanned):
        return found
    for before, after in pairwise(stages):
        had, plan = after.batches[-1].subjects, before.plan
        if plan.any() and (p := _split_p_value(had, plan)) < _MISMATCH:
            found.append(
                f"Batch {len(after.batches)} was split as {had.tolist()}, far from the planned "
                f"{plan.tolist()} (p = {max(p, 1e-300):.1g}). That is likely a fault of assignment "
                "or of logging, which can bias every figure here. Find its cause first."
            )
    if policy.grid and (extra := sum(s.position >= len(policy.grid) for s in stages[:-1])):
        found.append(
            f"The plan's looks are used up, so the differences' intervals leave out the last "
            f"{extra} of the batches. Experiment.from_data analyses them all."
        )
    if settings.pooled and len(stage.batches) > 1:
        found.append(
            f"{policy.name} plans from plain averages over all batches, so drift can mislead its "
            "splits. The figures here use only comparisons within a batch. A floor gives both."
        )
    if hasattr(policy, "misfit") and stage.batches and (misfit := policy.misfit(stage.state)):
        found.append(misfit)
    return found


def _split_p_value(had: np.ndarray, plan: np.ndarray) -> float:
    """Return the p-value of Pearson's test that subjects were dealt in the plan's proportions."""
    scale = had.sum() / plan.sum()
    # A plan is in whole subjects, so its proportions are only good to within one of them.
    miss = np.maximum(abs(had - scale * plan) - max(scale, 1), 0)
    return float(chdtrc(len(plan) - 1, (miss**2 / np.maximum(scale * plan, 5)).sum()))


def next_step(stage: Stage, before: Stage, leader: int | None) -> tuple[str, str]:
    """Return the status, and the same in words. `before` planned the latest batch."""
    known, names = stage.known, stage.settings.labels.names
    left, pending = stage.settings.budget - stage.spent, known.pending.sum()
    late = f" Outcomes still pending: {pending:,}." if pending else ""
    lead = (
        " No arm leads." if leader is None else f" The best estimate in play is {names[leader]!r}."
    )
    if isinstance(stage.settings.policy, Unplanned):
        return "stop", f"The experiment is over.{late}"
    if left <= 0:
        over = f", and exceeded by {-left:,}" if left else ""
        return "stop", f"Stop: the budget is spent{over}.{lead}{late}"
    if stage.over:
        return "stop", f"Stop: the planned batches are done, with {left:,} unspent.{lead}{late}"
    contenders = before.active  # late outcomes can yet undo the latest drops
    unripe = contenders.sum() > 1 and (known.pending > known.observed)[contenders].any()
    kept = stage.active | (stage.settings.floors > 0)
    if kept.sum() == 1 and not unripe:
        last = names[kept.argmax()]
        return "stop", f"Stop testing: only {last!r} is left, so it gets the other {left:,}.{late}"

    batch = f"batch {len(stage.batches) + 1} has {stage.plan.sum():,} subjects"
    if stage.blind:
        lacks = "every arm in play has an outcome" if stage.awaited.any() else "the outcomes vary"
        batch += f", split evenly because nothing can be decided until {lacks}"
    if unripe:
        return "wait", f"Wait if you can: most outcomes of an arm are pending. If not, {batch}."
    return "continue", f"Continue: {batch}.{late}"
