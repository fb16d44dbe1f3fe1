"""The notebooks keep the few conventions from which the book and the decks are made."""

import re

import pytest

from banditlab.book.outline import Predict, read_cells, read_outline
from banditlab.book.typesetting import blocks_html
from tests.pages import ROOT

LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
NOTEBOOKS = [*LESSONS, *sorted(ROOT.glob("exercises/*.ipynb"))]
FOR_JUPYTER = re.compile(
    r"(?i)run all|shift\W+enter|\bmenu\b|restart|\bkernel\b|bl\.hint|YOUR CODE|new cell"
    r"|\b(re-?run|run|edit|write)\b[^.]{0,40}\bcells?\b"
)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def prose(path):
    cells = read_cells(path.read_bytes())
    return "\n\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")


@each(LESSONS)
def test_each_predict_lists_its_choices_and_marks_the_right_one(path):
    questions = [part for part in read_outline(path) if isinstance(part, Predict)]
    assert len(questions) == prose(path).count("**Predict.**")
    listed = re.findall(r"<!--\s*choices:\s*(.*?)\s*-->", prose(path), re.S)
    assert len(listed) == len(questions), "see docs/book.md for the comment that lists the choices"
    for question, choices in zip(questions, listed, strict=True):
        if choices != "open":
            assert 2 <= len(set(question.choices)) == len(question.choices) <= 5, choices
            assert len(re.findall(r"(?:^|\|)\s*\*", choices)) == 1, choices


@each(NOTEBOOKS)
def test_a_book_reader_is_told_nothing_that_needs_jupyter(path):
    said = [match[0] for match in FOR_JUPYTER.finditer(prose(path))]
    assert said == [], 'put such words in <span class="needs-kernel">'


@each(NOTEBOOKS)
def test_every_formula_is_set(path):
    page = blocks_html(prose(path))
    assert "<math" in page
    assert "$" not in re.sub(r"<code.*?</code>|<!--.*?-->", "", page, flags=re.S)
