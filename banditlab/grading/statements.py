"""What an assignment asks: its questions as the reports show them, and the text handed out."""

import json
import re
from pathlib import Path

from ..checks import Proof
from ..checks.notebook import MODEL_ANSWER
from ..course import course_root
from .assignment import Assignment
from .cells import parse
from .classbook import Item
from .homework import is_answer, is_explanation, make_homework, sections_of
from .typeset import typeset

# By set, the cells in and after the proofs' sections as the first edition worded them. Notebooks
# of that edition are still handed in, and none of this text is the student's.
FIRST_EDITION = Path(__file__).with_name("first_edition.json")


def items_of(assignment: Assignment) -> dict[str, Item]:
    """Return each question, typeset."""
    items, sets = {}, sections_of(assignment)
    for id, question in assignment.questions.items():
        cells = [c for c in sets[id[:2]][id] if c.cell_type == "markdown" and not is_explanation(c)]
        asked = "\n\n".join(cell.source for cell in cells if not is_answer(cell)).partition("\n")[2]
        column = assignment.sheets[id[:2]].name if assignment.path is None else f"question {id}"
        item = items[id] = Item(id, question.title, question.points, column, question.reread)
        item.statement = typeset(re.sub(r'</?span( class="needs-kernel")?>', "", asked))
        if isinstance(question, Proof):
            [model] = [cell.source for cell in cells if is_answer(cell)]
            item.model = typeset(model.removeprefix(MODEL_ANSWER))
            item.rubric = dict(question.rubric)
        else:
            item.personal = len(question.numbers) > 1
    return items


def handed_out(assignment: Assignment) -> list[str]:
    """Return the text of each cell that a student's notebook may have come with."""
    blank = make_homework(assignment).blank.cells if assignment.path else []
    given = [cell.source for cell in blank]
    first_edition = json.loads(FIRST_EDITION.read_bytes())
    for sheet in assignment.sheets.values():
        if not sheet.own:  # not exercises/, which in a checkout is where a learner works
            cells = parse((course_root() / "solutions" / f"{sheet.name}.ipynb").read_bytes()).cells
            given += [cell.source for cell in cells if not cell.role]
            given += first_edition.get(sheet.number, [])
    return given
