"""The layout of an exercise notebook, and how its variants derive from the worked one."""

import copy
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .exercise import Exercise
from .question import EDITION, Proof
from .sections import section
from .sheet import Sheet
from .verdict import points_text

HEADING = re.compile(r"## (?:Exercise )?(\w\w\.\d+)\b.*")
REGION = re.compile(r"^( *)#+ BEGIN SOLUTION\n.*?#+ END SOLUTION$", re.MULTILINE | re.DOTALL)
MODEL_ANSWER = "**Model answer.**"
RUBRIC = "**Rubric.**"
CODE_STUB = "# YOUR CODE HERE"
GIVEN = "given-"  # starts the id of each cell that a learner need not touch
TEXT_STUB = "YOUR ANSWER HERE"
WORKED = "worked-solution"
OWN_RESULT = "own-result"  # tags a cell that only shows a result, so a grader need not run it
KERNEL = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def worked_notebook(sheet: Sheet, folder: Path) -> NotebookNode:
    """Return a set's worked notebook, stamped.

    It is read from the folder, if it is there. A question that has no section in it gets one
    from the `question`, `solution` and `explanation` in its set.
    """
    path = Path(folder) / f"{sheet.name}.ipynb"
    if path.exists():
        notebook = nbformat.read(path, as_version=4)
    else:
        imports = new_code_cell("import math\n\nimport numpy as np\n\nimport banditlab as bl")
        cells = [new_markdown_cell(f"# Exercises {sheet.number}"), imports]
        notebook = new_notebook(cells=cells, metadata=from_dict(KERNEL))
    texts = [cell.source if cell.cell_type == "markdown" else "" for cell in notebook.cells]
    written = {heading[1] for text in texts if (heading := HEADING.match(text))}
    end = len(texts) - texts[-1].startswith("## Next\n") if texts else 0
    for id, question in sheet.questions.items():
        if id not in written and question.question:
            formula = sheet.formulas.get(id)
            cells = section(question, formula.reference if formula else None)
            notebook.cells[end:end] = cells
            end += len(cells)
    return stamp(notebook, sheet)


def stamp(notebook: NotebookNode, sheet: Sheet) -> NotebookNode:
    """Give a worked notebook its headings, rubrics and nbgrader metadata."""
    notebook = copy.deepcopy(notebook)
    known = sheet.questions
    sections: list[list[NotebookNode]] = [[]]
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        cell.metadata.pop("nbgrader", None)
        _tag(cell, worked=False)
        sections[-1].append(cell)
    notebook.cells = []
    for cells in filter(None, sections):
        if heading := HEADING.match(cells[0].source):
            if heading[1] not in known:
                raise ValueError(f"{sheet.name}: {heading[1]} has no check, or two headings")
            _stamp_exercise(cells, known.pop(heading[1]))
        notebook.cells += cells
    if known:
        raise ValueError(
            f"{sheet.name}: no cell starts with '## {next(iter(known))}', "
            "and its set gives it no question="
        )
    notebook.metadata["banditlab"] = {"set": sheet.number, "edition": EDITION}
    notebook.nbformat_minor = 5
    return notebook


def _stamp_exercise(cells: list[NotebookNode], exercise: Exercise | Proof) -> None:
    label = _label(exercise.id)
    title = f"## {exercise.id} {exercise.title} ({exercise.level}, {points_text(exercise.points)})"
    cells[0].source = "\n".join([title, *cells[0].source.split("\n")[1:]])
    if isinstance(exercise, Proof):
        last = _place_of(MODEL_ANSWER, cells, exercise.id)
        _mark(cells[last], f"proof-{label}", solution=True, points=exercise.points)
        steps = [f"- {step} ({points_text(points)})" for step, points in exercise.rubric.items()]
        if not any(cell.source.startswith(RUBRIC) for cell in cells):
            cells.insert(last + 1, new_markdown_cell(RUBRIC))
        cells[_place_of(RUBRIC, cells, exercise.id)].source = "\n".join([RUBRIC, "", *steps])
    else:
        last = _place_of(check_line(exercise), cells, exercise.id)
        if cells[last].source.strip() != check_line(exercise):
            raise ValueError(f"{exercise.id}: the check must be alone in its cell")
        _mark(cells[last], f"check-{label}", solution=False, points=exercise.points)
        answers = [cell for cell in cells[:last] if REGION.search(cell.source)]
        if len(answers) != 1:
            raise ValueError(f"{exercise.id}: one cell before the check must have BEGIN SOLUTION")
        _mark(answers[0], f"answer-{label}", solution=True)
    for cell in cells[last + 1 :]:
        _tag(cell, worked=True)


def check_line(exercise: Exercise) -> str:
    """The line that checks an exercise in its notebook."""
    return f'bl.check("{exercise.id}", {exercise.name})'


def _label(id: str) -> str:
    return id.replace(".", "-")


def _place_of(start: str, cells: list[NotebookNode], id: str) -> int:
    for place, cell in enumerate(cells):
        if cell.source.startswith(start):
            return place
    raise ValueError(f"{id}: no cell starts with {start}")


def _tag(cell: NotebookNode, worked: bool) -> None:
    tags = [tag for tag in cell.metadata.pop("tags", []) if tag != WORKED] + [WORKED] * worked
    if tags:
        cell.metadata["tags"] = tags


def _mark(cell: NotebookNode, grade_id: str, solution: bool, points: float | None = None) -> None:
    cell.id = grade_id
    cell.metadata["nbgrader"] = {
        "grade": points is not None,
        "grade_id": grade_id,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    } | ({} if points is None else {"points": points})


def without_explanations(stamped: NotebookNode) -> NotebookNode:
    """Keep the questions and the bare answers: the source that nbgrader releases from."""
    notebook = copy.deepcopy(stamped)
    notebook.cells = [c for c in notebook.cells if WORKED not in c.metadata.get("tags", [])]
    notebook.metadata = from_dict({"banditlab": stamped.metadata.banditlab, **KERNEL})
    for place, cell in enumerate(notebook.cells):
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"{GIVEN}{place}")
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def blank(stamped: NotebookNode, sheet: Sheet) -> NotebookNode:
    """Take the answers out too: the notebook that a learner fills in."""
    notebook = without_explanations(stamped)
    names = {f"answer-{_label(id)}": exercise.name for id, exercise in sheet.exercises.items()}
    for cell in notebook.cells:
        grade_id = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if grade_id in names:
            cell.source = _without_solution(cell.source, names[grade_id])
        elif grade_id.startswith("proof-"):
            cell.source = TEXT_STUB
    return notebook


def _without_solution(source: str, name: str) -> str:
    def stub(region: re.Match[str]) -> str:
        indent = region[1]
        # At the top level an exception would stop Run All, so the name is bound to `...`.
        body = "raise NotImplementedError()" if indent else f"{name} = ..."
        return f"{indent}{CODE_STUB}\n{indent}{body}"

    return REGION.sub(stub, source)
