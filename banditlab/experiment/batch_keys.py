"""Which batch each row of a user's table belongs to: a number or a date."""

import datetime
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from ..validation import whole_number
from .columns import Table, blank

type Batch = int | str | datetime.date | np.datetime64 | None

_YEAR_FIRST = re.compile(r"\s*\d{4}[-/]\d\d?\b")
_YEAR_LAST = re.compile(r"\s*\d\d?[-/.]\d\d?[-/.]\d{2,4}\b")
_MONTH_NAME = re.compile(r"(?=.*\b[A-Za-z]{3,9}\b).*\b\d{4}\b")


def batch_keys(table: Table, batch: Batch) -> tuple[NDArray[np.intp], list[Any]]:
    """Return each row's place in the sorted list of the table's batches, and that list."""
    if isinstance(batch, str) and (batch in table or not _iso_date(batch)):
        return _column(table, batch)
    if batch is None:
        if "batch" not in table:
            raise ValueError("say which batch this is: pass batch=, or add a column 'batch'")
        return _column(table, "batch")
    key = _iso_date(batch) or whole_number("batch", batch)
    if "batch" in table:
        codes, keys = _column(table, "batch")
        wrong = np.array([type(found) is type(key) and found != key for found in keys])
        if len(keys) > 1 and not wrong.any():
            wrong[1:] = True
        table.refuse("batch", wrong[codes], f"contradicts batch={batch}")
    return np.zeros(len(table.frame), dtype=np.intp), [key]


def _column(table: Table, header: str) -> tuple[NDArray[np.intp], list[Any]]:
    codes, distinct = pd.factorize(table[header], use_na_sentinel=False)
    values = distinct.tolist()
    unclear = np.array([bool(_YEAR_LAST.match(str(value))) for value in values])
    table.refuse(
        header,
        unclear[codes],
        "could put the day or the month first; convert the column with "
        "pandas.to_datetime(column, dayfirst=True), or dayfirst=False",
    )
    if not any(map(_iso_date, values)):
        keys, codes = np.unique(table.counts(header, minimum=1), return_inverse=True)
        return codes, keys.tolist()
    table.refuse(header, blank(table[header]), "names no batch")
    dates = [_iso_date(value) or "" for value in values]
    table.refuse(header, (np.array(dates) == "")[codes], "is not a date, as other rows' are")
    keys, places = np.unique(dates, return_inverse=True)
    if len(keys) > 1 and np.median(np.bincount(places[codes])) == 1:
        raise ValueError(
            f"most rows have a {header!r} of their own, so arms would not share a batch. Round "
            "the times to each batch's start, as with .dt.date or .dt.to_period('W')"
        )
    return places[codes], keys.tolist()


def _iso_date(value: object) -> str | None:
    """Return a date as text that sorts in order of time, or None for anything else."""
    if isinstance(value, pd.Period):
        value = value.start_time
    written = isinstance(value, str) and (_YEAR_FIRST.match(value) or _MONTH_NAME.match(value))
    if not (written or isinstance(value, datetime.date | np.datetime64)):
        return None
    moment = pd.to_datetime(value.strip() if written else value, errors="coerce")  # type: ignore[attr-defined]
    return (
        None if pd.isna(moment) else moment.tz_localize(None).isoformat().removesuffix("T00:00:00")
    )
