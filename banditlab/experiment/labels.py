"""The user's names for the arms: matching them in data, and keeping them intact in a log."""

import difflib
import math
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

Label = str | int | float | bool

# Text that pandas.read_csv turns into a missing value unless told not to.
_READ_AS_MISSING = {"na", "n/a", "#n/a", "#n/a n/a", "#na", "<na>", "nan", "-nan", "null", "none"}


def key(label: object) -> str:
    """Return the form in which labels are compared: no case, and no spare spaces."""
    return " ".join(unicodedata.normalize("NFC", str(label)).split()).casefold()


class Labels:
    """The arms' labels, in the order that numbers them from 0."""

    def __init__(self, arms: Iterable[Label]) -> None:
        if isinstance(arms, str | set | frozenset) or not isinstance(arms, Iterable):
            raise TypeError(f"arms must be a list of labels, such as ['A', 'B'], not {arms!r}")
        self.names: list[Label] = []
        self._numbers: dict[str, int] = {}
        for given in arms:
            label = given.item() if isinstance(given, np.generic) else given
            if not isinstance(label, Label):
                raise TypeError(f"each of arms must be text or a number, not {label!r}")
            if not key(label) or (isinstance(label, float) and not math.isfinite(label)):
                raise ValueError(f"each of arms must have a name, but one is {label!r}")
            if key(label) in self._numbers or label in self.names:
                raise ValueError(
                    f"arms lists {label!r} twice (case and surrounding spaces do not count)"
                )
            self._numbers[key(label)] = len(self.names)
            self.names.append(label.strip() if isinstance(label, str) else label)
        if len(self.names) < 2:
            raise ValueError(f"arms must list at least two labels, not {self.names!r}")

    def __len__(self) -> int:
        return len(self.names)

    @property
    def read_as_missing(self) -> list[Label]:
        """The labels, such as "NA", that pandas reads as an empty cell."""
        return [name for name in self.names if key(name) in _READ_AS_MISSING]

    def find(self, label: object) -> int:
        """Return the number of the arm that ``label`` names, or raise with the nearest one."""
        # pandas reads the labels "007" and "2" as 7 and 2.0, so numbers are matched by value.
        value = _number(label)
        same = [i for i, name in enumerate(self.names) if _number(name) == value]
        if not isinstance(label, str) and sum(isinstance(self.names[i], str) for i in same) > 1:
            raise ValueError(
                f"the number {label} could be any of the arms {[self.names[i] for i in same]}; "
                "read the file with dtype=str"
            )
        if key(label) in self._numbers:
            return self._numbers[key(label)]
        if len(same) == 1:
            return same[0]
        if key(label).startswith("[") and key(label).endswith("]"):
            return self.find(key(label)[1:-1])
        nearest = difflib.get_close_matches(key(label), self._numbers, n=1, cutoff=0)[0]
        raise ValueError(
            f"unknown arm {label!r}; the nearest is {self.names[self._numbers[nearest]]!r}, "
            f"of {self.names}"
        )


def is_formula(label: object) -> bool:
    """Whether a spreadsheet would run a label."""
    return isinstance(label, str) and label.startswith(("=", "+", "-", "@"))


def to_cell(label: Label) -> Label:
    """Put square brackets round text that pandas or a spreadsheet might not read as text.

    That is anything like a formula, number, date, truth value or missing value.
    """
    if not isinstance(label, str):
        return label
    plain = label[0].isalpha() and not any(character.isdigit() for character in label)
    reserved = key(label) in _READ_AS_MISSING | {"true", "false", "inf", "infinity"}
    return label if plain and not reserved else f"[{label}]"


def from_cell(cell: Any) -> Label:
    """Undo `to_cell`, whatever type the cell came back as."""
    text = str(cell).strip()
    if text.startswith("[") and text.endswith("]"):
        return text[1:-1]
    if key(text) in ("true", "false"):
        return key(text) == "true"
    if text.removeprefix("-").isdecimal():
        return int(text)
    value = _number(text)
    if math.isnan(value):
        return text
    return int(value) if value.is_integer() else value


def _number(label: object) -> float:
    """Return the number that a label spells, or NaN."""
    try:
        return float(str(label))
    except ValueError:
        return math.nan
