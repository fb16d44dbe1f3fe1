"""The cells of a lesson, an exercise set or its solutions, rewritten for the web book."""

import hashlib
import html
import json
import re
from typing import Any

from ..course import course_root
from .outline import PREDICT, Cell, Code, Heading, Part, Predict, Widget, parts_by_cell, read_cells
from .slides import widget_html
from .typesetting import line_html
lazy from ..checks import Exercise
lazy from ..checks.sheet import load_sheet
lazy from ..checks.values import plain

EXERCISE_HEADING = re.compile(r"^## (\d\d\.\d+) ", re.M)
HOW_TO_EXERCISE = (
    "Here you can take hints one at a time, check the answers that are plain values, and read each "
    "worked solution. To have your code checked too, [install the course](../docs/install.md)."
)


def lesson_cells(cells: list[Cell], name: str) -> list[Cell]:
    """Give each Predict its choices, mark the outputs that wait for it, and box the widgets."""
    parts = parts_by_cell(cells, name)
    waiting = waiting_cells(parts)
    made = []
    for i, cell in enumerate(cells):
        if cell["cell_type"] == "markdown":
            cell = cell | {"source": PREDICT.sub(_question, cell["source"])}
        elif isinstance(widget := parts[i][0], Widget):
            box = widget_html(widget, f'data-folder="../frames/{widget.name}/"')
            box += "<noscript><p>The controls need JavaScript.</p></noscript>"
            output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": box}}
            cell = cell | {"outputs": [output], "metadata": {"tags": ["remove-input"]}}
        if i in waiting:
            tags = [*cell["metadata"].get("tags", ()), "waits"]
            cell = cell | {"metadata": cell["metadata"] | {"tags": tags}}
        made.append(cell)
    return made


def waiting_cells(parts: list[list[Part]]) -> set[int]:
    """Return the cells between a question with choices and the next picture in its section."""
    waiting, asked = set(), False
    for i, part in ((i, part) for i, of_cell in enumerate(parts) for part in of_cell):
        match part:
            case Predict(choices=choices):
                asked = bool(choices)
            case Heading():
                asked = False
            case Widget() | Code(figures=[_, *_]) if asked:
                waiting.add(i)
                asked = False
            case Code() if asked and (part.printed or part.tables):
                waiting.add(i)
    return waiting


def _question(match: re.Match[str]) -> str:
    predict = Predict.read(match)
    choices = "".join(
        f'<button type="button"{" data-right" * (i == predict.right)}>{line_html(choice)}</button>'
        for i, choice in enumerate(predict.choices)
    )
    return (
        f'<div class="predict">\n\n**Predict.** {predict.question}\n\n'
        f'<div class="choices" role="group" aria-label="Your prediction" hidden>{choices}</div>\n'
        f"<details>\n<summary>Show the answer</summary>\n\n{predict.answer}\n\n</details>\n</div>"
    )


def exercise_cells(cells: list[Cell], name: str) -> list[Cell]:
    """Put the hints, a box for a plain value and a link to the solution in place of each check.

    The cells that lead up to an answer get their outputs, which only the solutions have saved.
    """
    questions = load_sheet(name[:2]).questions
    solved = read_cells((course_root() / "solutions" / f"{name}.ipynb").read_bytes())
    starts = [i for i, cell in enumerate(cells) if cell["source"].startswith("## ")]
    made = [cells[0], _markdown(HOW_TO_EXERCISE), *cells[1 : starts[0]]]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        heading = EXERCISE_HEADING.match(cells[start]["source"])
        if heading is None:
            made += cells[start:end]
            continue
        question, answered = questions[heading[1]], False
        while not solved[0]["source"].startswith(heading[0]):
            del solved[0]
        for cell in cells[start:end]:
            is_answer = cell["metadata"].get("nbgrader", {}).get("solution", False)
            answered |= is_answer
            if cell["cell_type"] == "code" and not answered:
                run = next((other for other in solved if other["source"] == cell["source"]), cell)
                cell = cell | {"outputs": run["outputs"]}
                if cell["source"].endswith(".readings()"):
                    cell = _readings(cell)
            is_code = isinstance(question, Exercise) and question.key is None
            if not cell["id"].startswith("check-") and (is_code or not is_answer):
                made.append(cell)
        made.append(_help(question))
    return made


def _readings(cell: Cell) -> Cell:
    """Set a judgement's printed options as a list, which wraps on a narrow screen."""
    printed = "".join(line for output in cell["outputs"] for line in output["text"])
    options = re.split(r"(?m)^[A-Z]\. ", printed)[1:]
    items = "".join(f"<li>{html.escape(' '.join(option.split()))}</li>" for option in options)
    return _markdown(f'<ol class="upperalpha">{items}</ol>')


def _help(question: Any) -> Cell:
    hints = "".join(f"<li>{html.escape(hint)}</li>" for hint in question.hints)
    form = _form(question) if getattr(question, "key", None) else ""
    return _markdown(
        f'<div class="exercise-help" data-exercise="{question.id}">{form}'
        f'<ol class="hints" aria-live="polite" hidden>{hints}</ol>\n\n'
        f"[Worked solution](#{_label(question.id)})\n\n</div>"
    )


def _form(exercise: Exercise) -> str:
    key = exercise.key
    assert key is not None
    data = {
        "expected": plain(key.expected),
        "mistakes": plain(key.mistakes),
        "rtol": key.rtol,
        "atol": key.atol,
    }
    return (
        f'<form data-key="{html.escape(json.dumps(data, allow_nan=False))}"><label>'
        f'<code>{html.escape(exercise.name)} =</code> <input autocomplete="off" required></label> '
        '<button>Check</button><p role="status"></p></form>'
    )


def solution_cells(cells: list[Cell], name: str) -> list[Cell]:
    """Label each exercise, so that its page can link here, and drop the checks and markers."""
    made = []
    for cell in cells:
        source = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", cell["source"])
        if cell["cell_type"] == "markdown":
            source = EXERCISE_HEADING.sub(lambda id: f"({_label(id[1])})=\n{id[0]}", source)
            source = re.sub(r"\A# (Exercises )?", "# Solutions ", source)
        if not cell["id"].startswith("check-"):
            made.append(cell | {"source": source})
    return made


def _label(id: str) -> str:
    return f"solution-{id.replace('.', '-')}"


def _markdown(text: str) -> Cell:
    id = f"added-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return {"cell_type": "markdown", "id": id, "metadata": {}, "source": text}
