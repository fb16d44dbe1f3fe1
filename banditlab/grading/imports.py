"""What goes back to the platform: its own export with the grades filled in, and a feedback zip."""

import io
import zipfile
from collections.abc import Mapping

from .gradebook import Gradebook
from .roster import Roster


def grades_import(book: Gradebook) -> tuple[str, str, str] | None:
    """The file's name, its text and a sentence about it, if the roster is a platform's export."""
    options = book.book.options
    if not (column := options.get("column")):
        return None
    roster = Roster(options["roster"], options["roster name"])
    most = (stated := roster.maximum(column)) or book.possible
    grades = {
        row.student.row: row.total * most / row.possible
        for row in book.rows
        if row.student.row is not None and row.has_grade
    }
    said = f'"{column}" filled in for {len(grades)} of {len(roster.people)} students'
    said += f", scaled from {book.possible:g} points to {most:g}" * (most != book.possible)
    said += f", out of {most:g} (the export gives no maximum to check)" * (stated is None)
    return f"{roster.platform}-grades.csv", roster.filled(column, grades, most), said


def feedback_zip(book: Gradebook, pages: Mapping[str, bytes]) -> tuple[str, bytes] | None:
    """The archive's name and contents, if the download's names say where each page goes."""
    named = {}
    for row in book.rows:
        counted = [work.attempt for work in row.counted.values()]
        if prefixes := [a.prefix for a in (*row.student.attempts, *counted) if a.prefix]:
            named[f"{prefixes[-1]}feedback.html"] = pages[row.student.key]
    if not named:
        return None
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, page in named.items():  # with no date, so that the same pages give the same file
            archive.writestr(zipfile.ZipInfo(name), page, zipfile.ZIP_DEFLATED, compresslevel=1)
    platform = "moodle" if "/" in min(named) else "canvas"
    return f"{platform}-feedback.zip", content.getvalue()
