"""`Experiment`: a batched policy, run on real subjects."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Self

import numpy as np
lazy import pandas as pd

from ..policies import PolicyLike
from ..validation import whole_number
from . import comparisons, logs, miscounts
from .batch_keys import Batch
from .columns import Table, blank
from .inference import Difference
from .labels import Label, is_formula, key
from .outcomes import Report, read_reports
from .settings import Settings, Unplanned
from .share_floors import Floor
from .stages import Stage
from .summary import Summary, summarise
lazy from .assignment_lists import Assignments

MAX_ASSIGNMENTS = 50_000_000


class Experiment:
    """Run a batched policy on real outcomes: plan a batch, record it, and look at the summary.

    Arms are compared within batches, so a base rate that drifts does no harm. A call that raises an
    error leaves the experiment as it was.

    Parameters
    ----------
    policy
        Any batched policy, such as `BaSE`, `optimal_design` or ``Batched(Thompson(), grid)``.
    arms
        The arms' labels: text or numbers. In data, case and surrounding spaces do not count.
    budget
        The number of subjects in all. By default, the end of the policy's grid.
    binary
        Whether every outcome is 0 or 1. By default, for as long as the outcomes are.
    sd
        The standard deviation of one outcome. By default it is the policy's own, or else is
        estimated from the outcomes.
    seed
        Fixes tie-breaks and shuffles. By default one is drawn. The log keeps it.
    control
        The arm that the summary measures the others against. By default, the first.
    floor
        The least share of every batch: one number for all arms, or a dict by label. It holds
        whatever the policy wants, even for an arm that is dropped.
    pooled
        Whether the policy sees plain averages, which drift can mislead. By default only a policy
        such as UCB1 does, which gives each batch to one arm and could not otherwise learn.

    Examples
    --------
    >>> import pandas as pd
    >>> test = bl.Experiment(bl.BaSE([900, 3_000, 10_000]), ["A", "B", "C"], binary=True)
    >>> test.allocation().to_dict()
    {'A': 300, 'B': 300, 'C': 300}
    >>> totals = pd.DataFrame({"arm": ["A", "B", "C"], "subjects": 300, "total": [60, 54, 21]})
    >>> test.record(totals, batch=1)
    >>> test.allocation().to_dict()
    {'A': 1050, 'B': 1050, 'C': 0}
    >>> bl.Experiment.from_log(test.log()).allocation().to_dict()
    {'A': 1050, 'B': 1050, 'C': 0}
    """

    def __init__(
        self,
        policy: PolicyLike,
        arms: Iterable[Label],
        budget: int | None = None,
        *,
        binary: bool | None = None,
        sd: float | None = None,
        seed: int | None = None,
        control: Label | None = None,
        floor: Floor | None = None,
        pooled: bool | None = None,
    ) -> None:
        settings = Settings.checked(policy, arms, budget, binary, sd, seed, control, floor, pooled)
        self._stages = [Stage.start(settings).decided()]

    @classmethod
    def from_log(cls, log: pd.DataFrame, policy: PolicyLike | None = None) -> Self:
        """Reopen an experiment from its `log`. Only a policy of your own must be passed again."""
        experiment = cls.__new__(cls)
        experiment._stages = logs.read(Table("the log", log), policy)
        return experiment

    @classmethod
    def from_data(
        cls,
        data: pd.DataFrame,
        batch: Batch = None,
        *,
        control: Label | None = None,
        binary: bool | None = None,
        running_totals: bool | None = None,
        **columns: Hashable,
    ) -> Self:
        """Analyse a finished experiment, however it was split. The arguments are as for `record`.

        Give a `batch` column that changes whenever the split did. Without one, all the data are one
        batch. The intervals take the batches' number and sizes to have been fixed in advance.

        Examples
        --------
        >>> import pandas as pd
        >>> data = pd.DataFrame({"arm": ["old", "new"], "subjects": 5_000, "total": [150, 200]})
        >>> bl.Experiment.from_data(data, binary=True).compare("new", "old")
        Difference(0.01, 95% interval 0.00278 to 0.0172, p=0.0066, batches=1, looks=1)
        """
        table = Table("data", data)
        cells = table[columns.get("arm", "arm")]
        arms = {key(label): label for label in cells[~blank(cells)].unique().tolist()[::-1]}
        labels = list(dict.fromkeys(arms[key(label)] for label in cells[~blank(cells)].unique()))
        batch = 1 if batch is None and "batch" not in table else batch
        draft = Settings.checked(Unplanned([1]), labels, binary=binary)
        reports = read_reports(table, batch, columns, draft)
        sizes = [report.tally.subjects.sum() for report in reports]
        ends = np.unique(sizes if running_totals else np.cumsum(sizes))
        experiment = cls(Unplanned(ends[ends > 0]), labels, binary=binary, seed=0, control=control)
        numbered = [
            r if isinstance(r.key, str) else replace(r, key=m) for m, r in enumerate(reports, 1)
        ]
        experiment._add(numbered, running_totals)
        return experiment

    @property
    def settings(self) -> Settings:
        """Everything that was fixed before the first subject."""
        return self._stages[0].settings

    @property
    def batches(self) -> int:
        """The number of batches recorded."""
        return len(self._stages) - 1

    def allocation(self, size: int | None = None) -> pd.Series:
        """Return each arm's subjects in the next batch, all 0 once the budget is spent.

        On a grid, `size` asks for a batch of another size than planned.
        """
        stage, plan = self._stages[-1], self._stages[-1].plan
        if size is not None and whole_number("size", size) != plan.sum():
            if self.settings.policy.grid is None:
                raise ValueError(f"size={size} needs a policy with a grid; this one sets its own")
            left = max(self.settings.budget - stage.spent, 0)
            plan = stage.split(whole_number("size", size, maximum=left))
        index = pd.Index(self.settings.labels.names, name="arm")
        return pd.Series(plan.copy(), index, name="subjects")

    def shares(self) -> pd.Series:
        """Return each arm's share of the next batch, for a traffic splitter. All 0 at the end."""
        plan = self.allocation()
        return (plan / max(plan.sum(), 1)).rename("share")

    def assignments(self, size: int | None = None) -> pd.DataFrame:
        """Return the next batch in random order: one row a subject, with an empty outcome.

        Hand out the rows in order. The same list comes back until more is recorded.
        """
        plan = self.allocation(size)
        if plan.sum() > MAX_ASSIGNMENTS:
            raise ValueError(
                f"a list holds at most {MAX_ASSIGNMENTS:,} subjects, and this batch has "
                f"{plan.sum():,}: use allocation()"
            )
        order = np.repeat(np.arange(len(plan)), plan)
        self.settings.rng(self.batches, "shuffle").shuffle(order)
        columns = {"batch": self.batches + 1, "arm": plan.index[order], "outcome": np.nan}
        if not any(map(is_formula, plan.index)):
            return pd.DataFrame(columns)
        listed = Assignments(columns)
        listed.attrs["labels"] = self.settings.labels.names
        return listed

    def record(
        self,
        data: pd.DataFrame,
        batch: Batch = None,
        *,
        running_totals: bool | None = None,
        **columns: Hashable,
    ) -> None:
        """Add the next batch, whatever its counts. A missing outcome is pending.

        Parameters
        ----------
        data
            One row a subject, with ``arm`` and ``outcome``. Or totals, with ``arm``, ``subjects``
            and ``total``, and optionally ``pending`` and the outcomes' sample ``sd``.
        batch
            The batch's number, from 1, or its date. A column of either does instead, and may span
            several: one called ``batch``, or the one that you name here.
        running_totals
            Whether the figures include the earlier batches. By default they do not, and data that
            look as if they did are refused until you say.
        **columns
            Your own names for those columns, such as ``outcome="clicked"``.
        """
        self._add(read_reports(Table("data", data), batch, columns, self.settings), running_totals)

    def update(
        self,
        data: pd.DataFrame,
        batch: Batch = None,
        *,
        running_totals: bool | None = None,
        **columns: Hashable,
    ) -> None:
        """Fill in late outcomes: pass recorded batches again, whole, as for `record`.

        The next batch is planned afresh. Decisions behind batches that have been run stand.
        """
        stage, names = self._stages[-1], self.settings.labels.names
        batches, revised = list(stage.batches), {}
        for report in read_reports(Table("data", data), batch, columns, self.settings):
            number, tally = _number(report, self._stages), report.tally
            if number > self.batches:
                raise ValueError(f"batch {report.key} is not recorded yet: use record()")
            if running_totals:
                tally = miscounts.own_figures(report, batches[: number - 1], number)
            old = batches[number - 1]
            if (wrong := (tally.subjects != old.subjects) | (tally.pending > old.pending)).any():
                arm = wrong.argmax()
                raise ValueError(
                    f"arm {names[arm]!r} of batch {number} has {old.subjects[arm]:,} subjects with "
                    f"{old.observed[arm]:,} outcomes, but the update has "
                    f"{tally.subjects[arm]:,} with {tally.observed[arm]:,}. Pass the whole "
                    "batch, with its earlier outcomes too"
                )
            if tally != old:
                batches[number - 1] = revised[number] = tally
        if revised:
            before = self._stages[-2]
            self._stages[-1] = before.with_batch({**stage.arrivals, **revised}, stage.date).decided(
                before
            )

    def undo(self) -> None:
        """Take back the latest batch and its drops. Its plan is the next batch again.

        Late outcomes of earlier batches are kept.
        """
        if not self.batches:
            raise ValueError("there is no batch to undo")
        last = self._stages.pop()
        late = {number: tally for number, tally in last.arrivals.items() if number <= self.batches}
        stage = self._stages[-1]
        self._stages[-1] = replace(
            stage, arrivals={**stage.arrivals, **late}, batches=last.batches[:-1]
        )

    def summary(self) -> Summary:
        """Return the leader, each arm's chance and lead over the control, any drops, and advice."""
        return summarise(self._stages)

    def compare(
        self, arm: Label, against: Label, *, level: float = 0.95, looks: int | None = None
    ) -> Difference:
        """Estimate `arm`'s mean minus `against`'s by `batched_least_squares`.

        The weights come from the plan. By default the result allows for a look after every planned
        batch, so it holds when an arm was dropped early, and if you ask after each one. `looks`
        says that only so many batches were ever meant to hold both arms, or with 1, that you look
        once and no arm could have been starved.
        """
        find = self.settings.labels.find
        return comparisons.compare(self._stages, find(arm), find(against), level, looks)

    def log(self) -> pd.DataFrame:
        """Return the table from which `from_log` reopens this experiment. Save it as CSV."""
        return logs.write(self._stages)

    def _add(self, reports: list[Report], running_totals: bool | None) -> None:
        if not isinstance(running_totals, bool | np.bool_ | None):
            raise TypeError(f"running_totals must be True or False, got {running_totals!r}")
        stages = list(self._stages)
        _check_dates(reports, stages[-1], bool(running_totals))
        for report in reports:
            stage, number, tally = stages[-1], _number(report, stages), report.tally
            if number < len(stages):
                raise ValueError(
                    f"batch {report.key} is already recorded. To fill in its late outcomes, use "
                    f"update(), and to take it back, undo(). The next new batch is {len(stages)}"
                )
            if number > len(stages):
                raise ValueError(f"batch {number} cannot be recorded before batch {len(stages)}")
            if running_totals:
                tally = miscounts.own_figures(report, stage.batches, number)
            elif running_totals is None:
                miscounts.check_counted_once(report, stage)
            if not tally.subjects.any():
                nobody = " beyond those of the earlier batches" if running_totals else ""
                raise ValueError(f"batch {number} has no subjects{nobody}")
            miscounts.check_units(report, stage)
            date = report.key if isinstance(report.key, str) else None
            stages.append(stage.with_batch({number: tally}, date).decided(stage))
        if running_totals is None:
            miscounts.check_not_rising(reports, self._stages[-1])
        self._stages = stages

    def __repr__(self) -> str:
        settings = self.settings
        return (
            f"Experiment({settings.policy!r}, arms={settings.labels.names}, "
            f"budget={settings.budget}, batches recorded={self.batches})"
        )


def _number(report: Report, stages: list[Stage]) -> int:
    """Return the number of a report's batch. A new date is the next batch."""
    if not isinstance(report.key, str):
        return report.key
    dates = [stage.date or "" for stage in stages]
    if report.key in dates:
        return dates.index(report.key)
    if report.key < max(dates):
        raise ValueError(
            f"the date {report.key} is no recorded batch's, and is before the latest, {max(dates)}"
        )
    return len(stages)


def _check_dates(reports: list[Report], stage: Stage, running_totals: bool) -> None:
    """Refuse days where weeks were planned: each would use up a look, and bring the commit on."""
    if len(reports) < 2 or not isinstance(reports[0].key, str) or not stage.settings.policy.grid:
        return
    first, second = (report.tally.subjects.sum() for report in reports[:2])
    together = second - stage.spent if running_totals else first + second
    if together <= 0.75 * stage.plan.sum():
        raise ValueError(
            f"{reports[0].key} and {reports[1].key} have {together:,} subjects together, but the "
            f"next batch alone was planned with {stage.plan.sum():,}. Each date is a batch, so "
            "group them, as with .dt.to_period('W'), or pass a number as batch= to make them one"
        )
