"""An assignment: the questions that count, their points, and when they are due."""

import difflib
import functools
import math
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

from ..checks import Exercise, Proof, Sheet, find, own_sheets
from ..checks.sheet import load_sheet

KEYS = ("title", "introduction", "due", "student_id", "own", "late", "points")


@dataclass(frozen=True)
class LatePolicy:
    """The share of their points that late work loses: so much for each day begun."""

    percent_per_day: float = 0
    at_most: float = 100
    grace_minutes: float = 0


@dataclass(frozen=True)
class Assignment:
    """The questions that count, in order, each with its points.

    >>> homework = Assignment("Homework 2", {"04.4": 5, "04.8": 10})
    >>> homework.possible, list(homework.exercises), homework.proofs["04.8"].points
    (15, ['04.4'], 10.0)
    """

    title: str
    points: Mapping[str, float]
    introduction: str = ""
    due: datetime | None = None
    late: LatePolicy = field(default_factory=LatePolicy)
    student_id: str = "student id"  # what the notebook asks each student to type
    own: Path | None = None  # the folder of the instructor's sets, if a question is from one
    path: Path | None = None  # its file. Without one it is whole sets, each a notebook of its own

    @classmethod
    def read(cls, path: Path, own: Path | None = None) -> Self:
        """Read an instructor's file, or raise ValueError with the key that is wrong.

        `own` is where the instructor's sets are, if they have moved since the file was written.
        """
        try:
            stated = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
            stated |= {"own": str(own.resolve())} if own else {}
            return cls(**_validated(stated, path.resolve().parent), path=path.resolve())
        except FileNotFoundError:
            raise ValueError(f"there is no assignment file {path}") from None
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            line = "".join(error.doc.splitlines()[error.lineno - 1 : error.lineno]).strip()
            raise ValueError(f"{path}: {error}: {line}") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def of_sets(cls, sets: Iterable[str | Sheet]) -> Self:
        """Make one of whole sets, each a `Sheet` or named like "4", "04" or its notebook.

        >>> Assignment.of_sets(["5", "04_explore_then_commit"]).title
        'Sets 04, 05'
        """
        loaded = (
            load_sheet(each.partition("_")[0].zfill(2)) if isinstance(each, str) else each
            for each in sets
        )
        sheets = dict(sorted({sheet.number: sheet for sheet in loaded}.items()))
        points = {id: q.points for sheet in sheets.values() for id, q in sheet.questions.items()}
        return cls(f"Set{'s' * (len(sheets) > 1)} {', '.join(sheets)}", points)

    @functools.cached_property
    def sheets(self) -> dict[str, Sheet]:
        """The whole sets that its questions come from, by number."""
        own = own_sheets(self.own) if self.own else {}
        numbers = dict.fromkeys(id[:2] for id in self.points)
        return {number: own.get(number) or load_sheet(number) for number in numbers}

    @functools.cached_property
    def questions(self) -> dict[str, Exercise | Proof]:
        """Its exercises and proofs by id, each worth its points here."""
        return {
            id: self.sheets[id[:2]].questions[id].worth(points)
            for id, points in self.points.items()
        }

    @property
    def exercises(self) -> dict[str, Exercise]:
        """The questions that have an automatic check."""
        return {id: q for id, q in self.questions.items() if isinstance(q, Exercise)}

    @property
    def proofs(self) -> dict[str, Proof]:
        """The questions that are marked by hand."""
        return {id: q for id, q in self.questions.items() if isinstance(q, Proof)}

    @property
    def possible(self) -> float:
        """The points of all its questions, proofs included."""
        return round(sum(self.points.values()), 2)

    @property
    def secrets(self) -> tuple[Path, ...]:
        """The instructor's files, which students' code must not read."""
        own = sorted(self.own.glob("set_*.py")) if self.own else []
        return (*own, *([self.path] if self.path else []))

    def days_late(self, handed_in: datetime) -> int:
        """Count the days begun since it was due. A time with no zone is in the due date's."""
        if self.due is None:
            return 0
        delay = handed_in.replace(tzinfo=handed_in.tzinfo or self.due.tzinfo) - self.due
        if delay <= timedelta(minutes=self.late.grace_minutes):
            return 0
        return math.ceil(delay / timedelta(days=1))

    def penalty(self, days_late: int) -> float:
        """Return the share of its points, from 0 to 1, that work so many days late loses."""
        return min(days_late * self.late.percent_per_day, self.late.at_most) / 100

    def __reduce__(self) -> tuple[Any, ...]:
        # Checks are functions, which do not pickle. Another process loads them for itself.
        return type(self), tuple(getattr(self, each.name) for each in fields(self))


def _validated(stated: dict[str, Any], folder: Path) -> dict[str, Any]:
    _refuse_unknown(stated, KEYS)
    for key in "title", "introduction", "student_id", "own":
        if not isinstance(stated.get(key, ""), str):
            raise ValueError(f"{key} must be text in quotes, got {stated[key]}")
    if not (title := " ".join(stated.get("title", "").split())):
        raise ValueError('title is missing. Add a line such as title = "Homework 2" at the top')
    due = stated.get("due")
    if due is not None and not (isinstance(due, datetime) and due.tzinfo):
        raise ValueError(
            "due must be a date, a time and the offset from UTC, without quotes, such as "
            f"2027-02-12T23:59:00-05:00, got {due}"
        )
    late = _late_policy(_table(stated, "late"))
    if "late" in stated and due is None:
        raise ValueError("late needs a due date: add due above it")
    own = folder / stated.get("own", "")
    if not own.is_dir():
        raise ValueError(f"own must name a folder, and there is none at {own}")
    points = _points(_table(stated, "points"), own)
    uses_own = any(not id[:2].isdigit() for id in points)
    checked = {"title": title, "late": late, "points": points, "own": own if uses_own else None}
    return stated | checked


def _table(stated: Mapping[str, Any], name: str) -> dict[str, Any]:
    table = stated.get(name, {})
    if not isinstance(table, dict):
        raise ValueError(f"{name} must be a table: a line [{name}], with its keys under it")
    for key in table.keys() & KEYS:
        raise ValueError(f"{key} stands under [{name}]. Move it to the top, above every table")
    return table


def _refuse_unknown(table: Mapping[str, Any], known: Collection[str], prefix: str = "") -> None:
    for key in table:
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(known)}"
            if key[:1].isdigit():
                advice = "Questions go under a line [points]"
            raise ValueError(f"{prefix}{key} is not a key of an assignment. {advice}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _late_policy(table: dict[str, Any]) -> LatePolicy:
    most = {"percent_per_day": 100, "at_most": 100, "grace_minutes": 7 * 24 * 60}
    _refuse_unknown(table, most, "late.")
    for key, value in table.items():
        if not (_is_number(value) and 0 <= value <= most[key]):
            raise ValueError(f"late.{key} must be a number from 0 to {most[key]}, got {value!r}")
    return LatePolicy(**table)


def _points(table: dict[str, Any], folder: Path) -> dict[str, float]:
    pairs = []
    for key, value in table.items():  # without quotes, TOML reads 04.4 as the key 4 of a table 04
        nested = value.items() if isinstance(value, dict) else ()
        pairs += [(f"{key}.{rest}", number) for rest, number in nested] or [(key, value)]
    if not pairs:
        raise ValueError('points lists no question. Under a line [points], add some: "04.4" = 5')
    own = own_sheets(folder) if any(not key[:1].isdigit() for key, _ in pairs) else {}
    points: dict[str, float] = {}
    for key, value in pairs:
        try:
            id = find(key, own).id
        except ValueError as error:
            where = "" if key[:1].isdigit() else f". Your own sets are looked for in {folder}"
            raise ValueError(f'points."{key}": {error}{where}') from None
        if id in points:
            raise ValueError(f'points."{key}": {id} is listed twice')
        if not (_is_number(value) and value > 0 and round(value, 2) == value):
            raise ValueError(
                f'points."{key}" must be a number above 0, with at most two decimals, got {value!r}'
            )
        points[id] = value
    return points
