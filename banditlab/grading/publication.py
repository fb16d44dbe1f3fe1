"""Publishing: every report written again from the stored facts and marks, with nothing run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..course import command
from .classbook import Classbook
from .gradebook import Gradebook
from .imports import feedback_zip, grades_import
from .marks import Entry, Marks
from .marksheet import MARKS, MarkSheet, seen_in, seen_in_first_format
from .notices import Notice, about_files, about_ids, about_marks, about_students
from .output import CLASSBOOK, OutputFolder
from .pages import Pages, page_names


@dataclass
class Publication:
    """What was published. `names` maps each result to the file that it went to."""

    folder: Path
    book: Gradebook
    notices: list[Notice]
    names: dict[str, str] = field(default_factory=dict)
    uploads: dict[str, str] = field(default_factory=dict)  # a sentence on each file to import


def check_sheet(folder: OutputFolder, book: Classbook) -> None:
    """Raise ValueError if marks.csv or the log of marks has a fault."""
    MarkSheet(folder.folder / MARKS, Gradebook(book, Marks(folder.folder, book)))


def publish(
    folder: OutputFolder, book: Classbook, earlier: Classbook | None, new: Iterable[Entry] = ()
) -> Publication:
    """Take in what was typed in marks.csv and any `new` entries, and replace every result.

    The folder must be locked, and `earlier` is what it held.
    """
    marks = Marks(folder.folder, book)
    before = Gradebook(book, marks)
    if earlier:
        seen = seen_in(
            before if earlier is book else Gradebook(earlier, Marks(folder.folder, earlier))
        )
    else:
        seen = seen_in_first_format(folder.folder)
    sheet = MarkSheet(folder.folder / MARKS, before, seen)
    marks.add([*sheet.entries(), *new])
    graded = Gradebook(book, marks)

    notices = [*about_marks(graded), *about_ids(graded), *about_students(graded)]
    for name in sheet.unclaimed:
        notices.append(
            Notice(None, MARKS, f"no student is {name}, whose marks are kept but unused")
        )
    files = {row.student.key: about_files(row) for row in graded.rows}
    published = Publication(folder.folder, graded, notices + [n for f in files.values() for n in f])
    results: dict[str, bytes] = {}

    def add(name: str, content: str | bytes) -> str:
        used = published.names[name] = folder.place(name)
        results[used] = content.encode(errors="replace") if isinstance(content, str) else content
        return used

    pages, links = Pages(graded, folder), {}
    for row, stem in zip(graded.rows, page_names(graded), strict=True):
        page = pages.render("feedback.html", row=row, notices=files[row.student.key])
        links[row.student.key] = add(f"feedback/{stem}.html", page)
    add("grades.csv", graded.grades_csv())
    add("exercises.csv", graded.exercises_csv())
    if graded.proofs:
        add("proofs.html", pages.render("proofs.html"))
    if filled := grades_import(graded):
        published.uploads[add(filled[0], filled[1])] = filled[2]
    if zipped := feedback_zip(graded, {key: results[name] for key, name in links.items()}):
        published.uploads[add(*zipped)] = "the feedback pages"
    add("summary.html", pages.render("summary.html", published=published, links=links))
    shared = {MARKS: sheet.text(graded).encode(errors="replace")}
    if earlier is not book:
        shared[CLASSBOOK] = book.to_json().encode()
    folder.replace(results, shared, then=marks.save)
    return published


def republish(out: Path, new: Iterable[Entry] = ()) -> Publication:
    """Publish a folder's results again."""
    folder = OutputFolder(out)
    folder.graded()
    with folder.locked():
        book = folder.graded()
        return publish(folder, book, book, new)


def report(published: Publication, ran: str = "") -> None:
    """Print what needs attention, and where to go next."""
    book, out = published.book, published.folder
    for row, about, text, urgent in published.notices:
        if urgent:
            named = row and not any(name in about for name in row.student.names)
            say(f"{f'{row.student.label}, ' if row and named else ''}{about}: {text}")
    for name, used in published.names.items():
        if used != name:
            say(f"{name} was changed by hand, so it is kept. The new results are in {used}.")
    for name, said in published.uploads.items():
        say(f"To import: {out / name}, {said}.")
    statuses = [row.status for row in book.rows]
    counts = "".join(f", {statuses.count(s)} {s}" for s in ("late", "missing") if s in statuses)
    students = f"{len(statuses)} student{'s' * (len(statuses) != 1)}"
    say(f"{ran}{book.book.title}: {students}{counts}, out of {book.possible:g} points.")
    if count := book.unmarked:
        proofs = "1 proof is" if count == 1 else f"{count} proofs are"
        say(f"{proofs} unmarked, so the totals are not final. Next: {command('mark', out)}")
    say(f"Start at {out / published.names['summary.html']}")


def say(text: str) -> None:
    """Print a line that may hold students' text, with nothing in it for the terminal to obey."""
    print("".join(letter if letter.isprintable() else "?" for letter in text), flush=True)
