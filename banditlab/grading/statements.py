"""What an assignment asks: its questions as the reports show them, and the text handed out."""

import re

from ..checks import Proof
from ..checks.notebook import MODEL_ANSWER
from ..course import course_root
from .assignment import Assignment
from .cells import parse
from .classbook import Item
from .homework import is_answer, is_explanation, make_homework, sections_of
from .proofs import ProofFinder
from .typeset import typeset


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


def finder_for(assignment: Assignment) -> ProofFinder:
    """Return what tells a student's proof from the text that their notebook came with."""
    given = (
        [cell.source for cell in make_homework(assignment).blank.cells] if assignment.path else []
    )
    for sheet in assignment.sheets.values():
        if not sheet.own:  # not exercises/, which in a checkout is where a learner works
            cells = parse((course_root() / "solutions" / f"{sheet.name}.ipynb").read_bytes()).cells
            given += [cell.source for cell in cells if not cell.role]
    return ProofFinder(assignment.proofs, given)
