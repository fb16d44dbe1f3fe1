"""The HTML pages: a student's feedback, the class summary, the proofs, and those for marking."""

import ntpath
import re
import statistics
from collections import Counter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..course import command
from .classbook import Written
from .files import digest
from .gradebook import Gradebook
from .layouts import describe
from .output import OutputFolder
from .tables import as_cell
lazy from .typeset import typeset

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "g": as_cell,
    "median": statistics.median,
    "layout": describe,
    "prose": lambda text: Markup(typeset(text)) if "$" in text else Markup("<p>%s</p>") % text,
}


class Pages:
    """Renders the templates for one gradebook."""

    def __init__(self, book: Gradebook, folder: OutputFolder) -> None:
        self._book, self._folder = book, folder

    def render(self, template: str, **values: Any) -> str:
        """Return a page."""
        page = TEMPLATES.get_template(template)
        return page.render(
            book=self._book, typeset_proof=self._proof, command=self._command, **values
        )

    def _command(self, name: str) -> str:
        return command(name, self._folder.folder.resolve())

    def _proof(self, written: Written) -> Markup:
        return Markup(self._folder.stored(written.html).read_bytes().decode())


def page_names(book: Gradebook) -> list[str]:
    """A name for each row that is safe on every system, and differs even where case does not."""
    students = [row.student for row in book.rows]
    stems = [re.sub(r"[^\w-]+", "_", student.label).strip("_-")[:50] for student in students]
    counts = Counter(stem.casefold() for stem in stems)
    return [
        stem
        if stem and counts[stem.casefold()] == 1 and not ntpath.isreserved(stem)
        else f"{stem}_{digest(student.key)[:8]}"
        for student, stem in zip(students, stems, strict=True)
    ]
