"""marks.csv: the proofs' marks as a spreadsheet. What is typed there goes into the log.

Each row ends with a stamp: whose it is, the text that each mark is for, and the entries that it
shows. So a copy that was left open, or sent to an assistant, changes only what was typed in it.
"""

import dataclasses
import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from .classbook import Student
from .files import digest
from .gradebook import Gradebook, Row, Score
from .marks import Entry, Standing
from .tables import Table, as_cell, as_number, find_table, read_text, tidy

MARKS = "marks.csv"
STAMP = "stamp (do not edit)"
_PROOF = re.compile(r"proof[ _-]*(\w\w\.\d+)(?:.*out of (\d+(?:\.\d+)?))?")

type Seen = Callable[[Row, Score], str]  # the digest of the text that the last results showed


class MarkSheet:
    """The file, however a spreadsheet has saved it. Reading it raises ValueError for a fault."""

    def __init__(self, path: Path, book: Gradebook, seen: Seen | None = None) -> None:
        """Without `seen`, which may tell namesakes apart, their rows are passed over."""
        self._path, self._book, self._strict = path, book, seen is not None
        self._seen: Seen = seen or (lambda row, score: score.text)
        table: Table | None = Table([["student", "comment"]])
        if path.exists():
            table = find_table(read_text(path), _is_header)
        if table is None:
            raise ValueError(f'{path} has no header row with the column "student"')
        self._table, self._columns = table, list(map(_column, table.header))
        for column in filter(None, self._columns):
            if self._columns.count(column) > 1:
                raise ValueError(f"{path} has two columns for {column}")
        self._named, self._stamped = defaultdict(list), {}
        for row in book.rows:
            student = row.student
            numbered = [f"{name} ({id})" for name in student.names for id in student.ids]
            for name in {*map(_key, (*student.names, *student.ids, *numbered))}:
                self._named[name].append(row)
            self._stamped[_whose(student)] = row
        self.unclaimed: list[str] = []
        self._places: dict[str, int] = {}  # of each student's row
        for place, _ in table.records():
            self._read(place)

    def _cells(self, place: int) -> dict[str, str]:
        cells = dict(zip(self._columns, self._table.rows[place], strict=False))
        return defaultdict(str, {column: cell.strip() for column, cell in cells.items()})

    def _out_of(self, id: str) -> float:
        stated = _PROOF.match(tidy(self._table.header[self._columns.index(id)]).casefold())
        return float(stated[2]) if stated and stated[2] else self._book.book.items[id].points

    def _read(self, place: int) -> None:
        cells = self._cells(place)
        where = f"{self._path}, row {place + 1} ({cells['student']})"
        typed = [p.id for p in self._book.proofs if cells[p.id]]
        extra = any(map(str.strip, self._table.rows[place][len(self._columns) :]))
        if extra or not re.fullmatch(r"(s\w+( \S+:\w*:[\w+]*)*)?", tidy(cells["stamp"]), re.I):
            raise ValueError(f"{where}: it has more cells than the header. Is a comma stray?")
        rows = self._whose_row(cells, where)
        for id in typed if rows else ():
            text, most = cells[id], self._out_of(id)
            if (mark := as_number(text)) is None or mark > most or mark != round(mark, 2):
                raise ValueError(
                    f"{where}: the mark for {id} is {text!r}, but must be empty or a number "
                    f"from 0 to {most:g}, with at most two decimals"
                )
        if not rows:
            self.unclaimed += [cells["student"] or f"row {place + 1}"] * bool(typed)
        elif len(rows) > 1:
            if not (self._strict and (typed or cells["comment"])):
                return
            labels = " or ".join(f'"{row.student.label}"' for row in rows)
            raise ValueError(f"{where}: two students have that name. Change it to {labels}.")
        elif self._places.setdefault(rows[0].student.key, place) != place:
            raise ValueError(f"{where}: this student has a row already")

    def _whose_row(self, cells: dict[str, str], where: str) -> list[Row]:
        rows = self._named.get(_key(cells["student"]), [])
        if stamp := cells["stamp"].lower().split():
            if (row := self._stamped.get(stamp[0])) and rows and row not in rows:
                raise ValueError(
                    f"{where}: its stamp is that of {row.student.label}. Were only some columns "
                    "sorted? Undo that, or empty the stamps if the marks are by the right names."
                )
            if row or len(rows) != 1:
                return [row] if row else []
        exact = [row for row in rows if tidy(row.student.label) == tidy(cells["student"])]
        # A namesake who came later has no text in the results that were marked.
        marked = [r for r in rows if any(self._seen(r, s) == s.text for s in _proofs(r))]
        return exact or (marked if len(marked) == 1 else rows)

    def entries(self, by: str = MARKS, own: bool = True) -> Iterator[Entry]:
        """Yield an entry for each cell that was changed, in the folder's `own` file or a copy."""
        for key, place in self._places.items():
            row, cells = self._book.by_key[key], self._cells(place)
            fields = [word.split(":") for word in cells["stamp"].lower().split()[1:]]
            stamps = {what: (text, _set(*ids.split("+"))) for what, text, ids in fields}
            typed = []
            for score in (s for s in _proofs(row) if s.item.id in self._columns):
                id = score.item.id
                text = stamps[id][0] if id in stamps else self._seen(row, score)
                value = as_number(cells[id])
                typed.append(Entry(key, "mark", id, text, value, self._out_of(id), by=by))
            if "comment" in self._columns:
                typed.append(Entry(key, "comment", comment=_unquoted(cells["comment"]), by=by))
            for entry in typed:
                stamp = stamps.get(entry.question or "comment")
                if changed := self._changed(row.student, entry, stamp[1] if stamp else None, own):
                    yield changed

    def _changed(
        self, student: Student, typed: Entry, shown: list[str] | None, own: bool
    ) -> Entry | None:
        """The entry to add for a cell, if any. `shown` are the entries that its stamp names."""
        marks, matter = self._book.marks, (student, typed.kind, typed.question)
        now = marks.standing(*matter, typed.text)

        def agree(entries: list[Entry]) -> bool:
            """Whether the cell is as we would have written it for these entries."""
            standing = Standing(entries, [])
            if typed.kind == "comment":
                return tidy(standing.comment) == tidy(typed.comment)
            return (standing.entry and standing.entry.points(typed.out_of)) == typed.value

        if shown is None:  # with no stamp, an empty cell says nothing, and an old mark stays old
            known = [[], now.entries, [entry for entry in now.stale if entry.by == typed.by]]
            shown = now.ids if own else []
        else:
            known = [now.entries, [marks.by_id[id] for id in shown if id in marks.by_id]]
        if not own:  # a copy may have been merged before, and overruled since
            known += [[entry] for entry in marks.history(*matter) if entry.text == typed.text]
        if any(map(agree, known)):
            return None
        earlier = [entry.id for entry in now.entries if entry.by == typed.by]
        comment = typed.comment if typed.kind == "comment" else now.comment
        return dataclasses.replace(typed, comment=comment, replaces=_set(*shown, *earlier))

    def text(self, book: Gradebook) -> str:
        """The file with the marks that count now. The instructor's rows and columns stay."""
        table = Table([list(row) for row in self._table.rows], self._table.top)
        table.delimiter, columns = self._table.delimiter, list(self._columns)
        places = dict(self._places)
        for row in book.rows:
            if row.student.key not in places:
                places[row.student.key] = len(table.rows)
                table.rows.append([])
        body = table.rows[table.top :]
        for cells in body:
            cells += [""] * (len(columns) - len(cells))
        titles = {p.id: f"proof {p.id} (out of {p.points:g})" for p in book.proofs}
        for column, title in (titles | {"comment": "comment", "stamp": STAMP}).items():
            if column not in columns:
                later = [c for c in ("comment", "stamp") if c in columns and column != "stamp"]
                columns.insert(at := columns.index(later[0]) if later else len(columns), column)
                for cells in body:
                    cells.insert(at, "")
            table.header[columns.index(column)] = title
        for cells in body[1:]:  # a spreadsheet drops the apostrophe when it saves
            cells[columns.index("student")] = as_cell(cells[columns.index("student")])
        for row in book.rows:
            stamp = [_whose(row.student), f"comment::{'+'.join(row.comment.ids)}"]
            shown = {"student": as_cell(row.student.label), "comment": as_cell(row.comment.comment)}
            for score in _proofs(row):
                mark = score.mark.entry.points(score.item.points) if score.mark.entry else None
                shown[score.item.id] = "" if mark is None else as_cell(mark)
                stamp.append(f"{score.item.id}:{score.text}:{'+'.join(score.mark.ids)}")
            for column, cell in (shown | {"stamp": " ".join(stamp)}).items():
                table.rows[places[row.student.key]][columns.index(column)] = cell
        return table.text()


def seen_in(earlier: Gradebook) -> Seen:
    """The texts that earlier results showed. Work that is new since then is seen as it is."""

    def seen(row: Row, score: Score) -> str:
        student = earlier.book.with_id(row.student.key)
        then = earlier.by_key[student.key].scores.get(score.item.id) if student else None
        if not student and any(name in earlier.labels for name in row.student.names):
            return ""  # a namesake: the mark is the other's
        return then.text if then and student and student.attempts else score.text

    return seen


def seen_in_first_format(folder: Path) -> Seen:
    """The same for results with no classbook, whose `proofs.html` is all that shows the texts."""
    if not (path := folder / "proofs.html").exists():
        return lambda row, score: score.text
    texts = {}
    for section in path.read_bytes().decode().split("<h2>")[1:]:
        for name, text in re.findall(r"</span>\s*([^<]*)</h3>\s*<pre>([^<]*)</pre>", section):
            texts[_key(html.unescape(name)), section.split()[0]] = tidy(html.unescape(text))

    def seen(row: Row, score: Score) -> str:
        student = row.student
        names = [*(f"{name} ({student.key})" for name in student.names), *student.names]
        found = (texts.get((_key(name), score.item.id)) for name in (*names, *student.ids))
        then = next(filter(None, found), "")
        now = tidy(score.written.in_place) if score.written else ""
        return score.text if then[:19_000] == now[:19_000] else digest(then)[:12]

    return seen


def _proofs(row: Row) -> list[Score]:
    return [score for score in row.scores.values() if score.item.rubric]


def _set(*ids: str) -> list[str]:
    return sorted({*ids} - {""})


def _whose(student: Student) -> str:
    return f"s{digest(student.key)[:8]}"


def _unquoted(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and as_cell(cell[1:]) == cell else cell


def _column(title: str) -> str:
    """ "student", "comment", "stamp", a proof's id, or nothing for the instructor's own."""
    title = tidy(title).casefold()
    if match := _PROOF.match(title):
        return match[1]
    return {"student": "student", "comment": "comment", STAMP: "stamp"}.get(title, "")


def _is_header(row: list[str]) -> bool:
    return len(row) > 1 and "student" in map(_column, row)


def _key(name: str) -> str:
    key = tidy(name).removeprefix("'").casefold()
    return key.lstrip("0") if key.isdigit() else key  # a spreadsheet saves 007 as 7
