"""`banditlab regrade` and `banditlab merge`: decisions that come from outside the marking page."""

import getpass
from collections.abc import Sequence
from pathlib import Path

from .gradebook import Gradebook, Row
from .marks import LOG, Entry, Marks, read_log
from .marksheet import MARKS, MarkSheet
from .output import OutputFolder
from .publication import report, republish, say
from .tables import tidy


def open_gradebook(out: Path) -> Gradebook:
    """The gradebook of a results folder, with the marks in its log."""
    book = OutputFolder(out).graded()
    return Gradebook(book, Marks(out, book))


def marker_name(given: str | None) -> str:
    """What to sign decisions with."""
    try:
        return given or getpass.getuser()
    except OSError:  # a container's user may have no name
        return "marker"


def regrade(
    out: Path, student: str, what: str, value: float | None, reason: str, by: str | None = None
) -> None:
    """Override a question's points, the "attempt" or the "penalty". None takes that back."""
    book = open_gradebook(out)
    row = _row(book, student)
    if value is not None and not reason.strip():
        raise ValueError('a regrade needs a reason, which the student sees: add --reason "..."')
    question, text, out_of = "", "", 0.0
    if what == "attempt":
        standing, text, count = row.choice, row.attempts_digest, len(row.student.attempts)
        if value is not None and value not in range(1, count + 1):
            raise ValueError(f"{row.student.label} has {count} attempt(s), and no number {value:g}")
    elif what == "penalty":
        standing = row.waiver
    elif score := row.scores.get(what) or row.scores.get(f"0{what}"):
        what, standing = "override", score.override
        question, text, out_of = score.item.id, score.text, score.item.points
    else:
        raise ValueError(f"{what!r} is not attempt, penalty, or one of {', '.join(row.scores)}")
    replaced = [entry.id for entry in (*standing.entries, *standing.stale)]
    about = (row.student.key, what, question, text, value, out_of)
    published = republish(out, [Entry(*about, (), reason.strip(), marker_name(by), replaced)])
    report(published)
    after = published.book.by_key[row.student.key]
    say(f"{row.student.label} had {row.total:g}, and has {after.total:g} of {after.possible:g}.")


def _row(book: Gradebook, student: str) -> Row:
    wanted = tidy(student).casefold()
    for names in (lambda s: [s.label]), (lambda s: [*s.ids, *s.names]):
        rows = [row for row in book.rows if wanted in map(str.casefold, names(row.student))]
        if len(rows) == 1:
            return rows[0]
    if rows:
        raise ValueError(f"{student} may be {' or '.join(r.student.label for r in rows)}")
    raise ValueError(f"no student is {student!r}. Give a name or an id as in grades.csv")


def merge(out: Path, sources: Sequence[Path]) -> None:
    """Take in the marks of other copies: each a results folder, its marks.jsonl or marks.csv."""
    book, entries = open_gradebook(out), list[Entry]()
    for source in sources:
        paths = [source / LOG, source / MARKS] if source.is_dir() else [source]
        if not (paths := [path for path in paths if path.exists()]):
            raise ValueError(f"there are no marks in {source}")
        before = len(entries)
        for path in paths:
            if path.suffix.lower() == ".csv":
                sheet = MarkSheet(path, book, lambda row, score: score.text)
                found = list(sheet.entries(by=str(path), own=False))
                for name in sheet.unclaimed:
                    say(f"{path}: no student is {name}, whose marks are left out")
            else:
                found = read_log(path)
            if foreign := {entry.question for entry in found} - {"", *book.book.items}:
                raise ValueError(
                    f"{path} has marks for {min(foreign)}, which is not in {book.book.title}. "
                    "Nothing was merged."
                )
            entries += [entry for entry in found if book.marks.add([entry])]
            book = Gradebook(book.book, book.marks)
        say(f"{source}: {len(entries) - before} new.")
    report(republish(out, entries))
