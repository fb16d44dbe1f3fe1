"""Checks that a new batch was counted once, and in the right units."""

from collections.abc import Sequence

import numpy as np

from .columns import DOTS
from .outcomes import Report
from .settings import Unplanned
from .stages import Stage
from .tally import Tally

_COINCIDENCE = 0.02  # a repeat that is less likely than this by chance is taken for a copy
_WAYS = (
    "If these are running totals, which include the earlier batches, pass running_totals=True. "
    "If they count this batch alone, pass running_totals=False"
)


def own_figures(report: Report, earlier: Sequence[Tally], number: int) -> Tally:
    """Return what a report of running totals adds to the earlier batches."""
    if report.repeated:
        raise ValueError(
            f"running totals need one row an arm, but batch {number} has several. Keep each "
            "arm's latest row, or add up its segments"
        )
    if not earlier:
        return report.tally
    known = Tally.pool(earlier)
    if known.pending.any():
        raise ValueError(
            f"running totals cannot tell the outcomes of batch {number} from late ones of earlier "
            f"batches, which have {known.pending.sum():,} pending. First update() those"
        )
    own = report.tally.without(known)
    impossible = (own.observed < 0) | (
        (own.observed == 0) & (abs(own.total) > 1e-9 * abs(known.total))
    )
    if known.binary and report.tally.binary:
        impossible |= (own.total < 0) | (own.total > own.observed)
    if impossible.any():
        arm = impossible.argmax()
        raise ValueError(
            f"batch {number} cannot be running totals: {report.tally.observed[arm]:,} outcomes "
            f"with a total of {report.tally.total[arm]:,g} follow {known.observed[arm]:,} with "
            f"{known.total[arm]:,g} in the earlier batches. List every arm, the dropped ones too"
        )
    return Tally(own.subjects, own.pending, np.where(own.observed > 0, own.total, 0), own.sd)


def check_counted_once(report: Report, stage: Stage) -> None:
    """Refuse a new batch that looks like a copy of an earlier one, or like running totals."""
    tally, number = report.tally, len(stage.batches) + 1
    same = (stage.cells.observed == tally.observed) & np.isclose(
        stage.cells.total, tally.total, 1e-12, 0
    )
    copies = same.all(axis=1)
    if stage.batches and copies.any() and _coincidence(tally) * len(stage.batches) < _COINCIDENCE:
        raise ValueError(
            f"batch {number} has the very figures of batch {copies.argmax() + 1}, so they would be "
            f"counted twice. {_WAYS}"
        )
    if stage.batches and _could_include(tally, stage.known) and _too_large(tally, stage):
        raise ValueError(
            f"batch {number} has {tally.subjects.tolist()} subjects after "
            f"{stage.known.subjects.tolist()} so far, so they may be counted twice. {_WAYS}"
        )
    unplanned = isinstance(stage.settings.policy, Unplanned)
    if report.rising and (unplanned or tally.subjects.sum() > 1.4 * stage.plan.sum()):
        raise ValueError(
            f"batch {number} has several rows an arm that look like copies or running totals, and "
            f"add up to {tally.subjects.sum():,} subjects. Keep only each arm's latest row. If "
            "every row counts other subjects, pass running_totals=False"
        )


def check_not_rising(reports: Sequence[Report], stage: Stage) -> None:
    """Refuse a table whose batches each contain the one before, unless they were planned so."""
    policy, sizes = stage.settings.policy, np.array([r.tally.subjects.sum() for r in reports])
    if isinstance(policy, Unplanned):
        expected = len(reports) < 2
    else:
        planned = np.array(policy.grid.sizes if policy.grid else ())[stage.position :][: len(sizes)]
        expected = len(reports) < 3 or policy.grid is None
        expected |= planned.shape == sizes.shape and np.allclose(sizes, planned, rtol=0.25)
    pairs = zip(reports[1:], reports, strict=False)
    if expected or (np.diff(sizes) <= 0).any():
        return
    if all(_could_include(later.tally, earlier.tally) for later, earlier in pairs):
        raise ValueError(
            f"every arm's figures rise from each batch to the next, with {sizes.tolist()} "
            f"subjects, so they may be counted twice. {_WAYS}"
        )


def check_units(report: Report, stage: Stage) -> None:
    """Refuse counts that are about a thousandth of the plan, as 1.000 is when read as one."""
    had, plan = report.tally.subjects, stage.plan
    tiny = (had > 0) & (30 * had < plan) & (plan >= 500)
    # A spreadsheet that misread the mark saves 1.000 as 1, with no decimal point left to show it.
    thousandth = np.allclose(1_000 * had, plan, rtol=0.25)
    planned = not isinstance(stage.settings.policy, Unplanned)
    if planned and report.summed and tiny.any() and (report.decimal or thousandth):
        arm = tiny.argmax()
        raise ValueError(
            f"arm {stage.settings.labels.names[arm]!r} has subjects={had[arm]}, where the plan "
            f"said {plan[arm]:,}{DOTS}. If the count is right, pass one row a subject"
        )


def _coincidence(new: Tally) -> float:
    """Return about the chance that another batch of the same subjects has these very totals."""
    if not new.total.any():
        return 1.0
    if (new.total % 1).any():
        return 0.0
    # Two whole totals with this variance agree with chance about 1 / √(4π · variance).
    variance = np.where(np.isnan(new.sd), np.inf, new.observed * new.sd**2)
    return float(np.prod(1 / np.sqrt(np.maximum(4 * np.pi * variance, 1))))


def _could_include(later: Tally, earlier: Tally) -> bool:
    wins_fall = later.binary and earlier.binary and (later.total < earlier.total).any()
    return bool((later.subjects >= earlier.subjects).all() and not wins_fall)


def _too_large(tally: Tally, stage: Stage) -> bool:
    """Whether a batch is nearer to what was expected plus all earlier ones than to that alone."""
    policy, had, earlier = stage.settings.policy, tally.subjects.sum(), stage.spent
    if isinstance(policy, Unplanned):
        return bool(had > earlier * (1 + 0.5 / len(stage.batches)))
    planned = int(stage.plan.sum())
    off_plan = abs(tally.subjects - stage.plan).sum()
    if abs(tally.subjects - stage.plan - stage.known.subjects).sum() < off_plan:
        return True
    if policy.grid is None or stage.position >= len(policy.grid) or off_plan < 0.05 * planned:
        return False
    # Traffic that has run below the plan is likely to go on so.
    at_this_pace = policy.grid.sizes[stage.position] * earlier / policy.grid[stage.position - 1]
    return bool(had > min(planned + 0.5 * earlier, at_this_pace + 0.75 * earlier))
