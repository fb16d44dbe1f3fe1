"""Where an experiment stands, in a table and in words."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from . import advice
from .estimates import estimates
from .labels import Label
from .rounding import rounded
from .settings import Unplanned
from .stages import Stage


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """What `Experiment.summary` returns. Print it, plot it with `plots.summary`, or use its parts.

    Attributes
    ----------
    table : DataFrame
        A row for each arm. Rates and lifts are fractions, and intervals are 95% at every look.

        - ``subjects``, ``pending``, and the plain ``average`` of the known outcomes.
        - ``estimate``, ``low``, ``high``: the arm's mean over all the subjects so far, freed of
          drift.
        - ``p_best``: its chance of being the best. ``risk``: what choosing it is expected to lose,
          for each subject, against the best.
        - ``difference`` from the control and ``lift`` over it, each with ``_low`` and ``_high``.
        - Its subjects in the ``next`` batch, whether it is ``active``, and a ``note`` on why it was
          dropped or gets nobody.
    status : {"continue", "wait", "stop"}
        What to do now.
    advice : str
        The same in words, with the reason.
    leader : label or None
        The arm in play with the best estimate. None only before the first outcome.
    tied : list of labels
        The arms that share the lead, if there are several.
    control : label
        The arm that the others are measured against.
    verdict : str
        The leader, its chance, its risk and its lead over the control, in words.
    warnings : list of str
        What to look into first, such as a split that is far from the plan.
    sd : float or None
        The noise scale, as given or as estimated so far.
    binary : bool
        Whether the outcomes are 0 or 1.
    heading : str
        The subjects used, the noise scale, and how the latest batch differed from its plan.

    Examples
    --------
    >>> summary = bl.Experiment(bl.BaSE([100, 1_000]), ["A", "B"]).summary()
    >>> summary.status, summary.table["next"].tolist()
    ('continue', [50, 50])
    """

    table: pd.DataFrame
    status: str
    advice: str
    leader: Label | None
    tied: list[Label]
    control: Label
    verdict: str
    warnings: list[str]
    sd: float | None
    binary: bool
    heading: str

    def __repr__(self) -> str:
        notes = [f"{arm!r} {note}." for arm, note in self.table["note"].items() if note]
        above = [*(f"WARNING: {text}" for text in self.warnings), *self.heading.splitlines()]
        below = [text for text in (self.verdict, *notes, self.advice) if text]
        above, below = ([textwrap.fill(text, 88) for text in part] for part in (above, below))
        return "\n\n".join(["\n".join(above), *self._tables(), "\n".join(below)])

    def _tables(self) -> list[str]:
        table, scale = self.table, 100 if self.binary else 1
        width = scale * (table["high"] - table["low"]).min()
        decimals = int(np.clip(2 - np.floor(np.log10(width)), 0, 15)) if width > 0 else 3
        decimals = max(decimals - 1, 2) if self.binary else decimals
        unit, points = ("%", " (points)") if self.binary else ("", "")

        def written(column: str, write: Callable[[float], str]) -> pd.Series:
            return table[column].map(lambda value: "-" if np.isnan(value) else write(value))

        def between(prefix: str, write: Callable[[float], str]) -> pd.Series:
            text = written(f"{prefix}low", write) + " to " + written(f"{prefix}high", write)
            return text.replace("- to -", "-")

        def level(value: float) -> str:
            return f"{scale * value:,.{decimals}f}{unit}"

        def change(value: float) -> str:
            return f"{scale * value:+z,.{decimals}f}"

        def lift(value: float) -> str:
            return f"{value:+z.1%}" if np.isfinite(value) else f"{value:+}"

        arms = {
            "subjects": table["subjects"],
            "pending": table["pending"],
            "estimate": written("estimate", level),
            "interval": between("", level),
            "p_best": written("p_best", advice.chance),
            "next": table["next"],
        }
        texts = [pd.DataFrame(arms).rename_axis(None).to_string()]
        if table["difference"].notna().any():
            against = {
                f"difference{points}": written("difference", change),
                "interval": between("difference_", change),
                "lift": written("lift", lift),
                "interval ": between("lift_", lift),
            }
            rivals = pd.DataFrame(against)[[arm != self.control for arm in table.index]]
            texts.append(f"Against {self.control!r}:\n{rivals.rename_axis(None).to_string()}")
        return texts


def summarise(stages: Sequence[Stage]) -> Summary:
    """Describe the latest of an experiment's stages."""
    stage, before = stages[-1], stages[max(len(stages) - 2, 0)]
    settings, known, names = stage.settings, stage.known, stage.settings.labels.names
    columns = {
        "subjects": known.subjects,
        "pending": known.pending,
        "average": known.means,
        **estimates(stages),
        "next": stage.plan,
        "active": stage.active,
        "note": [advice.note(stage, arm) for arm in range(len(names))],
    }
    table = pd.DataFrame(columns, index=pd.Index(names, name="arm"))
    in_play = stage.active | (settings.floors > 0)
    first, marks = stage.evidence.leaders(in_play[None], settings.control)
    tied = np.flatnonzero(marks[0]).tolist()
    leader = int(first[0]) if tied else None
    sd = _noise(stage)
    return Summary(
        table,
        *advice.next_step(stage, before, leader),
        leader=None if leader is None else names[leader],
        tied=[names[arm] for arm in tied if len(tied) > 1],
        control=names[settings.control],
        verdict="" if leader is None else advice.verdict(stages, table, leader, tied),
        warnings=advice.warnings(stages),
        sd=sd,
        binary=stage.binary,
        heading=_heading(stage, before, sd),
    )


def _noise(stage: Stage) -> float | None:
    if stage.settings.stated_sd:
        return stage.settings.stated_sd
    if not stage.binary:
        return None if np.isnan(stage.state.sd) else stage.state.sd
    rate = stage.known.total.sum() / max(int(stage.known.observed.sum()), 1)
    return float(np.sqrt(rate * (1 - rate))) or None


def _heading(stage: Stage, before: Stage, sd: float | None) -> str:
    settings, noise = stage.settings, "not known yet"
    if sd is not None:
        noise = f"{rounded(sd)} ({'given' if settings.stated_sd else 'estimated'})"
    text = (
        f"{stage.spent:,} of {settings.budget:,} subjects used. Noise scale {noise}. 95% intervals."
    )
    if stage.batches and not isinstance(settings.policy, Unplanned):
        had = stage.batches[-1].subjects
        if (had != before.plan).any():
            text += (
                f"\nBatch {len(stage.batches)} was planned as {before.plan.tolist()} subjects, "
                f"and had {had.tolist()}."
            )
    return text
