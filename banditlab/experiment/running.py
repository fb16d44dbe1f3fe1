"""`Experiment`: a batched policy, run on real subjects."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Self

import numpy as np

from ..policies.from_function import PolicyLike
from ..validation import whole_number
from . import comparing
from .inference import Difference
from .labels import Label
from .settings import settle
from .stages import Stage
from .summary import Summary, summarise
from .tally import Tally

if TYPE_CHECKING:
    import pandas as pd

MAX_ASSIGNMENTS = 50_000_000


class Experiment:
    """Run a batched policy on real outcomes: plan a batch, record it, and look at the summary.

    A call that raises an error leaves the experiment as it was.

    Parameters
    ----------
    policy
        Any batched policy, such as `BaSE`, `optimal_design` or ``Batched(Thompson(), grid)``.
    arms
        The arms' labels: text or numbers. In data, case and surrounding spaces do not count.
    budget
        The number of subjects in all. By default, the end of the policy's grid.
    binary
        Whether every outcome is 0 or 1. By default, only if the policy needs that.
    sd
        The standard deviation of one outcome. By default it is the policy's own, or else is
        estimated from the outcomes.
    seed
        Fixes tie-breaks and shuffles. By default one is drawn. The log keeps it.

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
    ) -> None:
        self.settings = settle(policy, arms, budget, binary, sd, seed)
        self._stages = [Stage.first(self.settings)]

    @classmethod
    def from_log(cls, log: pd.DataFrame, policy: PolicyLike | None = None) -> Self:
        """Rebuild an experiment from its `log`. Only a policy of your own must be passed again."""
        from . import logs
        from .columns import Table

        table = Table("the log", log)
        experiment = cls(**logs.read_settings(table, policy))
        experiment._stages = logs.replay(table, experiment.settings)
        return experiment

    @property
    def batches(self) -> int:
        """The number of batches recorded."""
        return len(self._stages) - 1

    def allocation(self, size: int | None = None) -> pd.Series:
        """Return each arm's subjects in the next batch, all 0 once the budget is spent.

        On a grid, `size` asks for a batch of another size than planned.
        """
        import pandas as pd

        stage, plan = self._stages[-1], self._stages[-1].plan
        if size is not None and whole_number("size", size) != plan.sum():
            if self.settings.policy.grid is None:
                raise ValueError(f"size={size} needs a policy with a grid; this one sets its own")
            left = max(self.settings.budget - stage.spent, 0)
            plan = stage.split(whole_number("size", size, maximum=left))
        index = pd.Index(self.settings.labels.names, name="arm")
        return pd.Series(plan.copy(), index, name="subjects")

    def assignments(self, size: int | None = None) -> pd.DataFrame:
        """Return the next batch in random order: one row a subject, with an empty outcome.

        Hand out the rows in order. The same list comes back until more is recorded.
        """
        import pandas as pd

        plan = self.allocation(size)
        if plan.sum() > MAX_ASSIGNMENTS:
            raise ValueError(
                f"a list holds at most {MAX_ASSIGNMENTS:,} subjects, and this batch has "
                f"{plan.sum():,}: use allocation()"
            )
        order = np.repeat(np.arange(len(plan)), plan)
        self.settings.rng(self.batches, "shuffle").shuffle(order)
        return pd.DataFrame(
            {"batch": self.batches + 1, "arm": plan.index[order], "outcome": np.nan}
        )

    def record(
        self, data: pd.DataFrame, batch: int | str | None = None, **columns: Hashable
    ) -> None:
        """Add the next batch, whatever its counts. A missing outcome is pending.

        Parameters
        ----------
        data
            One row a subject, with ``arm`` and ``outcome``. Or totals, with ``arm``, ``subjects``
            and ``total``, and optionally ``pending`` and the outcomes' sample ``sd``. Totals are
            for one batch alone, not running totals.
        batch
            The batch's number, from 1. A column does instead, and may span several: one called
            ``batch``, or the one that you name here.
        **columns
            Your own names for those columns, such as ``outcome="clicked"``.
        """
        stages = list(self._stages)
        for number, tally in self._read(data, batch, columns).items():
            if number <= self.batches:
                raise ValueError(
                    f"batch {number} is already recorded. To fill in its late outcomes, use "
                    f"update(). The next new batch is {self.batches + 1}"
                )
            if number != len(stages):
                raise ValueError(f"batch {number} cannot be recorded before batch {len(stages)}")
            if not tally.subjects.any():
                raise ValueError(f"batch {number} has no subjects")
            stages.append(stages[-1].then({number: tally}))
        self._stages = stages

    def update(
        self, data: pd.DataFrame, batch: int | str | None = None, **columns: Hashable
    ) -> None:
        """Fill in late outcomes: pass recorded batches again, whole, as for `record`.

        The next batch is planned afresh. Decisions behind batches that have been run stand.
        """
        stage, names = self._stages[-1], self.settings.labels.names
        news = dict(stage.news)
        for number, tally in self._read(data, batch, columns).items():
            if number > self.batches:
                raise ValueError(f"batch {number} is not recorded yet: use record()")
            old = stage.batches[number - 1]
            for arm, name in enumerate(names):
                if (
                    tally.subjects[arm] != old.subjects[arm]
                    or tally.pending[arm] > old.pending[arm]
                ):
                    raise ValueError(
                        f"arm {name!r} of batch {number} has {old.subjects[arm]:,} subjects with "
                        f"{old.observed[arm]:,} outcomes, but the update has "
                        f"{tally.subjects[arm]:,} with {tally.observed[arm]:,}. Pass the whole "
                        "batch, with its earlier outcomes too"
                    )
            if tally != old:
                news[number] = tally
        self._stages[-1] = self._stages[-2].then(news)

    def summary(self) -> Summary:
        """Return each arm's estimate and interval, any drops with their reasons, and advice."""
        return summarise(self._stages[-1], self._stages[-2] if self.batches else None)

    def compare(
        self, arm: Label, against: Label, *, level: float = 0.95, looks: int | None = None
    ) -> Difference:
        """Estimate `arm`'s mean minus `against`'s by `batched_least_squares`.

        By default the result allows for a look after every batch that could hold both arms, so
        it holds when an arm was dropped early, and if you ask after each batch.
        """
        find = self.settings.labels.find
        return comparing.compare(self._stages[-1], find(arm), find(against), level, looks)

    def log(self) -> pd.DataFrame:
        """Return the table from which `from_log` rebuilds this experiment. Save it as CSV."""
        from . import logs

        return logs.write(self._stages)

    def _read(
        self, data: pd.DataFrame, batch: int | str | None, columns: dict[str, Hashable]
    ) -> dict[int, Tally]:
        from .columns import Table
        from .reading import read_batches

        return read_batches(Table("data", data), batch, columns, self.settings)

    def __repr__(self) -> str:
        settings = self.settings
        return (
            f"Experiment({settings.policy!r}, arms={settings.labels.names}, "
            f"budget={settings.budget}, batches recorded={self.batches})"
        )
