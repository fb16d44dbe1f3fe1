"""The class list: a platform's gradebook export, which is filled in again, or a plain list."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from .tables import Table, as_cell, as_number, find_table, tidy

# Titles, without case, spaces or signs. Of the ids, the first that a row has is the one shown.
_IDS = (
    *("identifier", "id", "orgdefinedid", "studentid", "sid", "idnumber", "studentnumber"),
    *("sisuserid", "userid", "username", "sisloginid", "login", "netid", "githubusername"),
    *("github", "email", "emailaddress"),
)
_NAMES = ("student", "name", "fullname", "studentname")
_FIRST, _LAST = ("firstname", "givenname", "first"), ("lastname", "surname", "familyname", "last")
_KNOWN = {*_IDS, *_NAMES, *_FIRST, *_LAST}

# Each platform's export: the titles that give it away, and the title of a column of grades.
_EXPORTS = (
    ("canvas", {"student", "id", "section"}, r"(?P<item>.+) \(\d+\)"),
    ("moodle", {"identifier", "grade"}, r"(?P<item>(?i:grade))"),
    ("moodle", {"lastdownloadedfromthiscourse"}, r"Assignment: (?P<item>.+) \(Real\)"),
    (
        "brightspace",
        {"endoflineindicator"},
        r"(?P<item>.+) Points Grade(?: <.*?MaxPoints:(?P<most>[\d.,]+).*)?",
    ),
    (
        "blackboard",
        {"username", "lastaccess"},
        r"(?P<item>.+) \[Total Pts: (?P<most>[\d.,]+).*\|\d+",
    ),
)
_LATE = re.compile(r"((?:\d+ (?:day|hour|min|sec)s? )+)late\b")
_UNITS = {"day": "days", "hour": "hours", "min": "minutes", "sec": "seconds"}


@dataclass(frozen=True)
class Person:
    """One row of the roster. `late_by` is what Moodle's worksheet says of their work."""

    row: int
    name: str
    ids: tuple[str, ...]
    late_by: timedelta | None = None


class Roster:
    """The people in a file's text. `label` names the file in messages."""

    def __init__(self, text: str, label: str) -> None:
        self.label = label
        self._table = find_table(text, _is_header) or self._list(text)
        self._titles = list(map(_title, self._table.header))
        self.platform, self._grades = next(
            ((name, grades) for name, signs, grades in _EXPORTS if signs <= {*self._titles}),
            ("", ""),
        )
        self.people: list[Person] = []
        self._possible_row: int | None = None
        for place, cells in self._table.records():
            if any(cells[len(self._titles) :]):
                raise ValueError(
                    f"{label}, row {place + 1}: it has more cells than the header. "
                    "Put a name that holds a comma in quotes."
                )
            if "pointspossible" in map(_title, cells):
                self._possible_row = place
            elif person := self._person(place, dict(zip(self._titles, cells, strict=False))):
                self.people.append(person)
        self._check_people()

    @property
    def has_download_ids(self) -> bool:
        """Whether each person's first id is the one in the platform's file names."""
        return self.platform == "canvas" or "identifier" in self._titles

    def has_column(self, title: str) -> bool:
        """Whether a column has just this title."""
        return title in map(tidy, self._table.header)

    def column(self, wanted: str, title: str) -> str:
        """The title of the column to fill: `wanted`, or the assignment's, or the only empty one."""
        if not self.platform:
            return ""
        columns = {
            tidy(text): match["item"]
            for text in self._table.header
            if (match := re.fullmatch(self._grades, tidy(text)))
        }
        asked = _title(wanted or title)
        found = [text for text, item in columns.items() if asked in (_title(text), _title(item))]
        if "identifier" in self._titles:  # a worksheet is for one assignment
            found = list(columns)
        if len(columns) == 1 and not (found or wanted):
            place = self._place(*columns)
            found = [*columns] * (not any(self._cell(p.row, place) for p in self.people))
        if len(found) == 1:
            return found[0]
        if not columns and self.platform in ("canvas", "brightspace"):  # these add a new item
            name = (wanted or title).removesuffix(" Points Grade")
            return name + " Points Grade" * (self.platform == "brightspace")
        if not columns:
            return ""
        raise ValueError(
            f'{self.label} has no one column for "{wanted or title}". Name the one to fill with '
            f"--column. It has: {'; '.join(columns)}. If yours is not among them, make the "
            "assignment on the platform, and export the gradebook again."
        )

    def maximum(self, column: str) -> float | None:
        """What the platform marks that column out of, if the file says."""
        match, text = re.fullmatch(self._grades, column), ""
        if match and match.groupdict().get("most"):
            text = match["most"]
        elif self.has_column(column) and self._possible_row is not None:
            text = self._cell(self._possible_row, self._place(column))
        elif "maximumgrade" in self._titles:
            text = self._cell(self.people[0].row, self._titles.index("maximumgrade"))
        # 1,000 may be a thousand or one.
        if text and (as_number(text) is None or re.fullmatch(r"\d+,\d{3}", text)):
            raise ValueError(
                f'{self.label}: "{column}" is out of {text!r}, which is no clear number'
            )
        return as_number(text) or None

    def filled(self, column: str, grades: Mapping[int, float], possible: float) -> str:
        """The file with a grade in that column for these rows, and all else as it was."""
        table = copy.deepcopy(self._table)
        table.rows, rows = table.rows[table.top :], table.rows
        for row in filter(None, table.rows):
            row += [""] * (len(self._titles) - len(row))
            for place, title in enumerate(self._titles):  # the platforms go by the id
                if title in (*_NAMES, *_FIRST, *_LAST):
                    row[place] = as_cell(row[place])
        if self.has_column(column):
            place = self._place(column)
        else:
            place = len(self._titles) - (self._titles[-1] == "endoflineindicator")
            for row in filter(None, table.rows):
                row.insert(place, "")
            table.rows[0][place] = as_cell(column)
            if self._possible_row is not None:
                rows[self._possible_row][place] = as_cell(possible)
        for number, grade in grades.items():
            rows[number][place] = as_cell(grade)
        table.rows, table.delimiter = [row for row in table.rows if any(row)], ","
        return table.text().removeprefix("\ufeff")  # which only a spreadsheet needs

    def _place(self, column: str) -> int:
        return list(map(tidy, self._table.header)).index(column)

    def _cell(self, row: int, place: int) -> str:
        return tidy("".join(self._table.rows[row][place : place + 1]))

    def _list(self, text: str) -> Table:
        lines = text.splitlines()
        if any(re.search(r"[,;\t]", line.strip(",;\t ")) for line in lines):
            raise ValueError(
                f"{self.label} has several columns, but no header that names them. "
                "Start it with a row such as: name,id,email"
            )
        return Table([[line.strip(',;\t "')] for line in ["name", *lines]])

    def _person(self, place: int, cells: dict[str, str]) -> Person | None:
        def first(titles: tuple[str, ...]) -> str:
            return next((cells[title] for title in titles if cells.get(title)), "")

        ids = [cells.get(title, "").lstrip("#'").removeprefix("Participant ") for title in _IDS]
        ids = [re.sub(r"^(\d+)\.0$", r"\1", id) for id in dict.fromkeys(ids) if id]
        if rounded := [id for id in ids if re.fullmatch(r"\d[.,]\d+E\+\d+", id)]:
            raise ValueError(
                f"{self.label}, row {place + 1}: a spreadsheet has rounded an id to {rounded[0]}. "
                "Export the file again, and do not save it from the spreadsheet."
            )
        name = (first(_NAMES) or f"{first(_FIRST)} {first(_LAST)}").strip().removeprefix("'")
        is_named = any(map(str.isalnum, name)) and not self.platform  # an export's all have ids
        if not (ids or is_named) or (self.platform == "canvas" and name == "Student, Test"):
            return None
        late_by = None
        if self.platform == "moodle" and cells.get("status", "").startswith("Submitted"):
            late = _LATE.search(cells["status"])
            spans = re.findall(r"(\d+) (day|hour|min|sec)", late[1] if late else "")
            late_by = timedelta(**{_UNITS[unit]: int(count) for count, unit in spans})
        return Person(place, name or ids[0], tuple(ids or [name]), late_by)

    def _check_people(self) -> None:
        if not self.people:
            raise ValueError(f"{self.label} lists nobody")
        seen: dict[str, Person] = {}
        for person in self.people:
            if (other := seen.setdefault(person.ids[0].casefold(), person)) is not person:
                raise ValueError(
                    f"{self.label}, rows {other.row + 1} and {person.row + 1}: both are "
                    f"{person.ids[0]}. Each student needs one row, and an id of their own."
                )


def _title(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _is_header(row: list[str]) -> bool:
    return any(_title(cell) in _KNOWN and not re.search(r"\w[,;\t]\s*\w", cell) for cell in row)
