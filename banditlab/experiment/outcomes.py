"""A user's table of outcomes, in either layout, as one tally a batch."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .batch_keys import Batch, batch_keys
from .columns import DOTS, Table
from .settings import Settings
from .tally import Tally

ROLES = ("arm", "outcome", "subjects", "total", "pending", "sd")
_NOT_BINARY = (
    "as a binary experiment needs; for other outcomes use binary=False and a Gaussian model, "
    "such as Thompson(model='gaussian')"
)


@dataclass(frozen=True)
class Report:
    """One batch of a user's table.

    Attributes
    ----------
    key : int or str
        The batch's number, or its date in ISO form.
    summed : bool
        Whether it came as totals, and not as one row a subject.
    decimal : bool
        Whether its counts of subjects were written with a decimal point.
    repeated : bool
        Whether some arm has several rows of totals.
    rising : bool
        Whether, as well, each arm's rows only rise or only fall, as copies and running totals do.
    """

    key: int | str
    tally: Tally
    summed: bool = False
    decimal: bool = False
    repeated: bool = False
    rising: bool = False


def read_reports(
    table: Table, batch: Batch, renamed: Mapping[str, Hashable], settings: Settings
) -> list[Report]:
    """Return each batch in a table, in order. ``renamed`` maps roles to headers."""
    labels, binary = settings.labels, bool(settings.binary)
    for role, header in renamed.items():
        if role not in ROLES:
            raise TypeError(f"unknown argument {role}={header!r}; the columns are {ROLES}")
        table[header]  # a column named outright must exist, even if it is an optional one
    headers = {role: renamed.get(role, role) for role in ROLES}
    arm = table.arms(headers["arm"], labels)
    if summed := _has_totals(table, renamed):
        rows = read_totals(table, headers, binary, needs_sd=settings.stated_sd is None)
    else:
        rows = _read_subjects(table, headers["outcome"], binary)
    decimal = summed and table[headers["subjects"]].astype(str).str.contains(".", regex=False).any()
    codes, keys = batch_keys(table, batch)
    order = np.argsort(codes, kind="stable")
    reports = []
    for key, chosen in zip(keys, np.split(order, np.bincount(codes).cumsum()[:-1]), strict=True):
        tally = Tally.of_rows(arm[chosen], rows[chosen], len(labels))
        repeated = summed and np.bincount(arm[chosen]).max() > 1
        rising = repeated and _in_order(arm[chosen], rows[chosen])
        reports.append(Report(key, tally, summed, bool(decimal), bool(repeated), bool(rising)))
    return reports


def _in_order(arm: NDArray, rows: Tally) -> bool:
    order = np.argsort(arm, kind="stable")
    steps = np.diff([rows.subjects[order], abs(rows.total[order])])[:, np.diff(arm[order]) == 0]
    return bool((steps >= 0).all() or (steps <= 0).all())


def read_totals(
    table: Table, headers: Mapping[str, Hashable], binary: bool, needs_sd: bool
) -> Tally:
    """Read rows that each total a group of subjects. A missing total leaves the group pending."""
    subjects, total = table.counts(headers["subjects"]), table.numbers(headers["total"])
    pending = np.zeros_like(subjects)
    if headers["pending"] in table:
        pending = table.counts(headers["pending"], missing=0)
        table.refuse(headers["pending"], pending > subjects, "is more than the row's subjects")
    pending = np.where(np.isnan(total), subjects, pending)
    total, observed = np.nan_to_num(total), subjects - pending
    table.refuse(headers["total"], (observed == 0) & (total != 0), "comes from no known outcome")

    sd = np.full(len(total), np.nan)
    if binary:
        wrong = (total < 0) | (total > observed) | (total != np.round(total))
        problem = f"is not a count from 0 to the row's known outcomes, {_NOT_BINARY}"
        if table[headers["subjects"]].dtype.kind == "f" or total[wrong.argmax()] > 1:
            problem += DOTS.replace("the dot", "a dot")
        table.refuse(headers["total"], wrong, problem)
        sd = np.sqrt(total * (observed - total) / np.maximum(observed * (observed - 1.0), 1))
    elif headers["sd"] in table:
        sd = table.numbers(headers["sd"])
        table.refuse(headers["sd"], sd < 0, "is negative")
    unknown = np.isnan(sd) & (observed > 1)
    if needs_sd and unknown.any():
        raise ValueError(
            f"{table.row(unknown)}: a total alone does not show the noise scale. Create the "
            "experiment with binary=True if the outcomes are 0 or 1, or with sd=; or add a "
            "column 'sd' with the sample standard deviation of each row's outcomes"
        )
    return Tally(subjects, pending, total, sd)


def _read_subjects(table: Table, header: Hashable, binary: bool) -> Tally:
    outcome = table.numbers(header)
    pending, total = np.isnan(outcome), np.nan_to_num(outcome)
    if binary:
        table.refuse(header, (total != 0) & (total != 1), f"is not 0 or 1, {_NOT_BINARY}")
    ones = np.ones(len(total), dtype=np.int64)
    return Tally(ones, pending.astype(np.int64), total, np.zeros(len(total)))


def _has_totals(table: Table, renamed: Mapping[str, Hashable]) -> bool:
    """Tell the layout from the columns that the user named, or else from those present."""
    for present in (renamed, table):
        each, totals = "outcome" in present, "subjects" in present or "total" in present
        if each != totals:
            return totals
    raise ValueError(
        f"the layout of {table.name} is unclear: {table.headers()}. Name its columns: outcome= "
        "for one row a subject, or subjects= and total= for totals"
    )
