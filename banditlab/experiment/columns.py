"""Columns of a user's DataFrame as clean arrays, with errors that name the row."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from .labels import Labels, key

COMMAS = "; read the file with decimal=',' or thousands=',', whichever it uses"
DOTS = "; if the dot is a thousands mark, read the file with thousands='.', decimal=','"
_MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "pending"]


class Table:
    """A DataFrame without its empty rows, whose headers match whatever their case or spacing."""

    def __init__(self, name: str, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(
                f"{name} must be a pandas DataFrame, not {type(frame).__name__}; "
                "read a file with pandas.read_csv first"
            )
        levels = [level for level in frame.index.names if level and level not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        empty = np.arange(len(frame))
        for position in range(frame.shape[1]):
            empty = empty[blank(frame.iloc[empty, position])]
        if len(empty) == len(frame):
            raise ValueError(f"{name} has no rows")
        self.name = name
        self.unfiltered = frame
        self.frame = frame.iloc[np.delete(np.arange(len(frame)), empty)] if len(empty) else frame

    def __contains__(self, header: Hashable) -> bool:
        return any(key(found) == key(header) for found in self.frame.columns)

    def __getitem__(self, header: Hashable) -> pd.Series:
        places = [i for i, found in enumerate(self.frame.columns) if key(found) == key(header)]
        copies = len(places) + (f"{header}.1" in self)  # pandas's name for a repeated header
        if places and copies > 1:
            raise ValueError(f"{self.name} has {copies} columns called {header!r}: keep one")
        if not places:
            raise ValueError(f"{self.name} has no column {header!r}; {self.headers()}")
        return self.frame.iloc[:, places[0]]

    def headers(self) -> str:
        """List the columns for an error message, with the likely reason if they look misread."""
        found = [str(header) for header in self.frame.columns]
        text = f"its columns are {found}"
        for separator in ";\t":
            if separator in found[-1]:
                return f"{text}: read the file with sep={separator!r}"
        if found[-1].startswith("Unnamed: "):
            return f"{text}: if the file has a title above its header, read it with skiprows="
        return text

    def numbers(self, header: Hashable) -> NDArray[np.float64]:
        """Return a column as finite floats, with NaN for a missing value."""
        column = self[header]
        if column.dtype.kind in "biuf":
            values = column.to_numpy(dtype=float, na_value=np.nan)
            self.refuse(header, np.isinf(values), "is not a finite number")
            return values
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        text = pd.Series([str(value).strip().lower() for value in distinct.tolist()], dtype=object)
        missing = pd.isna(distinct) | text.isin(_MISSING).to_numpy()
        text = text.mask(text == "true", "1").mask(text == "false", "0")
        values = pd.to_numeric(text, errors="coerce").to_numpy(dtype=float)
        wrong = (~missing & ~np.isfinite(values))[codes]
        advice = "; a cell holds a plain number (no words, % or $), or nothing while it is pending"
        if "," in text[codes[wrong.argmax()]]:
            advice = COMMAS
        elif text[codes[wrong.argmax()]].count(".") > 1:
            advice = DOTS
        self.refuse(header, wrong, "is not a number" + advice)
        return values[codes]

    def counts(self, header: Hashable, minimum: int = 0, missing: int | None = None) -> NDArray:
        """Return a column as whole numbers. An empty cell means ``missing``, if that is given."""
        values = self.numbers(header)
        if missing is not None:
            values = np.where(np.isnan(values), missing, values)
        wrong = ~((values >= minimum) & (values <= 1e15) & (values == np.round(values)))
        problem = f"is not a whole number from {minimum} to 10^15"
        self.refuse(header, wrong, problem + (DOTS if values[wrong.argmax()] % 1 > 0 else ""))
        return values.astype(np.int64)

    def arms(self, header: Hashable, labels: Labels) -> NDArray[np.intp]:
        """Return the number of the arm that each row names."""
        column = self[header]
        if labels.read_as_missing and self.unfiltered[column.name].isna().any():
            raise ValueError(
                f"{self.name} has an empty {header!r} cell, which is how pandas reads the label "
                f"{labels.read_as_missing[0]!r}; read the file with keep_default_na=False"
            )
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        self.refuse(header, blank(pd.Series(distinct))[codes], "names no arm")
        numbers = np.empty(len(distinct), dtype=np.intp)
        for code, label in enumerate(distinct.tolist()):
            try:
                numbers[code] = labels.find(label)
            except ValueError as error:
                raise ValueError(f"{self.row(codes == code)}: {error}") from None
        return numbers[codes]

    def refuse(self, header: Hashable, wrong: NDArray[np.bool_], problem: str) -> None:
        """Raise an error that names the first wrong cell of a column, if there is one."""
        if wrong.any():
            cell = self[header].iloc[[wrong.argmax()]]
            shown = "(empty)" if blank(cell)[0] else repr(cell.tolist()[0])
            raise ValueError(f"{self.row(wrong)}: {header} {shown} {problem}")

    def row(self, wrong: NDArray[np.bool_]) -> str:
        """Name the first wrong row by its index in the user's DataFrame, and count the rest."""
        others = f" (and {wrong.sum() - 1:,} more)" if wrong.sum() > 1 else ""
        return f"row {self.frame.index[wrong.argmax()]}{others}"


def blank(column: pd.Series) -> NDArray[np.bool_]:
    """Say which cells hold nothing, or only spaces."""
    if column.dtype.kind in "biuf":
        return column.isna().to_numpy()
    codes, distinct = pd.factorize(column)
    spaces = [isinstance(value, str) and not value.strip() for value in distinct.tolist()]
    return np.array([*spaces, True])[codes]  # a missing value has the code -1
