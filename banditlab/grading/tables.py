"""CSV files, read as spreadsheets save them, and written so that text stays text."""

import csv
import io
import math
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Table:
    """Every row of a file. The header is row `top`, since titles may stand above it."""

    rows: list[list[str]]
    top: int = 0
    delimiter: str = ","

    @property
    def header(self) -> list[str]:
        """The columns' titles."""
        return self.rows[self.top]

    def records(self) -> list[tuple[int, list[str]]]:
        """The place and the cells of each row that is neither empty nor a header."""
        width, titles = len(self.header), list(map(tidy, self.header))
        return [
            (place, cells + [""] * (width - len(cells)))
            for place, row in enumerate(self.rows)
            if place > self.top and any(cells := list(map(tidy, row))) and cells != titles
        ]

    def text(self) -> str:
        """The file again."""
        return csv_text(self.rows, self.delimiter)


def read_text(path: Path) -> str:
    """Read a table's file, or say how to save it."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        if "\0" not in text:
            return text
    except UnicodeDecodeError:
        pass
    raise ValueError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".')


def find_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Split the text at the delimiter that gives the widest header, if any gives one."""
    tables = []
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline="")
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        tables += [Table(rows, top, delimiter) for top, row in enumerate(rows) if is_header(row)]
    return max(tables, key=lambda table: sum(map(bool, table.header)), default=None)


def tidy(text: str) -> str:
    """Return text with one spelling for each accent, and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def as_number(text: str) -> float | None:
    """Read a number that is not negative, with a decimal point or comma.

    >>> as_number("2,50"), as_number("2/3"), as_number("nan")
    (2.5, None, None)
    """
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None


def as_cell(value: str | float) -> str:
    """Write a number plainly, and text so that a spreadsheet will not take it for a formula.

    >>> as_cell(2.0), as_cell("Zoë"), as_cell("=1+1")
    ('2', 'Zoë', "'=1+1")
    """
    if not isinstance(value, str):
        return f"{round(value, 2):.10g}"
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_text(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    """Write rows as CSV, with a byte order mark if Excel needs one to read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()
