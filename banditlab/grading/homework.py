"""An assignment's notebook, cut from the worked notebooks of its sets."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..checks import Sheet, handout
from ..checks.notebook import HEADING, KERNEL, WORKED, blank, stamp, worked_notebook
from ..checks.question import EDITION
from ..checks.verdict import points_text
from ..course import course_root
from .assignment import Assignment
from .cells import Cell

_ABOUT_THE_SET = re.compile(r"# |These go with|(<span [^>]*>)?Replace each")  # such paragraphs go
_LOCAL_LINK = re.compile(r"\[([^\]]+)\]\((?:\.\./)?[\w/]+\.(?:ipynb|md)[^)]*\)")
_MARKERS = re.compile(r"^ *#+ (?:BEGIN|END) SOLUTION(?:\n|$)", re.MULTILINE)
_INSTRUCTIONS = """\
Run the cells in order. Replace each `# YOUR CODE HERE`, and the line under it, with your answer. \
Run that cell, then the `bl.check` cell below it, which tells you what went wrong, as often as you \
like. If you are stuck, run `bl.hint("{id}")`, with the question's number, in a new cell."""
_HAND_IN = """\
## Next

Restart the kernel and run all cells, to see what the grader will see. Then save this notebook, \
and hand it in."""

type Sections = dict[str, list[NotebookNode]]


def sections_of(assignment: Assignment) -> dict[str, Sections]:
    """Return the worked cells of each set, by question. Those above the first are under ""."""
    sets = {}
    for number, sheet in assignment.sheets.items():
        folder = assignment.own if sheet.own and assignment.own else course_root() / "solutions"
        sections: Sections = {"": []}
        cells = sections[""]
        for cell in worked_notebook(sheet, folder).cells:
            if cell.cell_type == "markdown" and (heading := HEADING.match(cell.source)):
                cells = sections[heading[1]] = []
            elif cell.cell_type == "markdown" and cell.source.startswith("## Next\n"):
                cells = []
            elif cell.cell_type == "markdown" and cell.source.startswith("## "):
                cells = sections[""]
            cells.append(cell)
        sets[number] = sections
    return sets


def is_answer(cell: NotebookNode) -> bool:
    """Whether a worked cell is a model answer, in code or in words."""
    return cell.metadata.get("nbgrader", {}).get("solution", False)


def is_explanation(cell: NotebookNode) -> bool:
    """Whether a worked cell comes after the answer, and is kept from students."""
    return WORKED in cell.metadata.get("tags", [])


def without_markers(source: str) -> str:
    """Return a model answer as a student would have typed it."""
    return _MARKERS.sub("", source).rstrip()


@dataclass
class Homework:
    """An assignment's notebook with the model answers and without, and notes for its author."""

    worked: NotebookNode
    blank: NotebookNode
    notes: list[str] = field(default_factory=list)


def make_homework(assignment: Assignment) -> Homework:
    """Put the questions together, each after the given code that it needs."""
    sets, notes = sections_of(assignment), list[str]()
    cells = _opening(assignment)
    placed: list[NotebookNode] = []
    imports: dict[str, None] = {}
    body: list[NotebookNode] = []
    for id in assignment.points:
        sections = sets[id[:2]]
        lead = []
        if not any(cell is first for cell in placed for first in sections[""]):
            placed += sections[""]
            lead = list(_preamble(sections[""], imports))
        for source, cell in _needs(id, sections):
            if any(cell is other for other in placed):
                continue
            placed.append(cell)
            lead.append(_supplied(assignment, id, source, cell, notes))
        heading, *rest = sections[id]
        placed += sections[id]
        body += [*_under_heading(heading, lead), *rest]
        notes += _loose_ends(assignment, id, sections)
    cells[1:1] = [new_code_cell("\n".join(sorted({"import banditlab as bl", *imports}, key=_rank)))]
    cells += [*body, new_markdown_cell(_HAND_IN)]
    for place, cell in enumerate(cells):
        cell.id = f"cell-{place}"  # two sets may have used the same
    sheet = Sheet("assignment")
    sheet.exercises, sheet.proofs = assignment.exercises, assignment.proofs
    worked = stamp(new_notebook(cells=cells, metadata=from_dict(KERNEL)), sheet)
    worked.metadata.banditlab = {"assignment": assignment.title, "edition": EDITION}
    for place, cell in enumerate(worked.cells):
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell-{place}")
        if cell.cell_type == "markdown":
            cell.source = _LOCAL_LINK.sub(r"\1", cell.source) if place else cell.source
        elif cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    homework = Homework(worked, blank(worked, sheet), notes)
    for notebook in homework.worked, homework.blank:
        notebook.metadata.banditlab = {**notebook.metadata.banditlab, "made": signature(notebook)}
    return homework


def signature(notebook: NotebookNode) -> str:
    """Return a digest of a notebook's text, by which to tell whether it has been edited."""
    text = "\0".join(cell.source for cell in notebook.cells)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _opening(assignment: Assignment) -> list[NotebookNode]:
    facts = f"{points_text(assignment.possible)}."
    if due := assignment.due:
        facts += f" Due on {due:%A} {due.day} {due:%B %Y} at {due:%H:%M} ({due.tzname()})."
    if (late := assignment.late).percent_per_day:
        most = f", up to {late.at_most:g}%" * (late.at_most < 100)
        facts += f" Late work loses {late.percent_per_day:g}% for each day begun{most}."
    instructions = _INSTRUCTIONS.format(id=next(iter(assignment.points)))
    paragraphs = [f"# {assignment.title}", facts, assignment.introduction.strip(), instructions]
    described = json.dumps(handout(assignment.title, assignment.questions.values()))
    setup = f"# The questions and their points. Run this cell as it is.\nbl.assignment({described})"
    ask = (
        f"**Type your {assignment.student_id} between the quotes**, and run the cell. "
        "Some questions give each student numbers of their own, which follow from it."
    )
    return [
        new_markdown_cell("\n\n".join(filter(None, paragraphs))),
        new_code_cell(setup, metadata={"editable": False, "jupyter": {"source_hidden": True}}),
        new_markdown_cell(ask),
        new_code_cell('bl.student("")'),
    ]


def _preamble(cells: list[NotebookNode], imports: dict[str, None]) -> Iterator[NotebookNode]:
    """What a set says and runs before its first question. Its imports go to the top."""
    for cell in cells:
        tree = Cell(True, cell.source).tree if cell.cell_type == "code" else None
        if tree and all(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body):
            imports |= dict.fromkeys(map(ast.unparse, tree.body))
        elif cell.cell_type == "code":
            yield cell
        else:
            paragraphs = cell.source.split("\n\n")
            if kept := [text for text in paragraphs if not _ABOUT_THE_SET.match(text)]:
                yield new_markdown_cell("\n\n".join(kept).replace("## ", "### "))


def _rank(statement: str) -> tuple[bool, bool, str]:
    return "banditlab" in statement, statement.startswith("from"), statement


def _under_heading(heading: NotebookNode, lead: list[NotebookNode]) -> list[NotebookNode]:
    if not lead:
        return [heading]
    title, _, text = heading.source.partition("\n")
    rest = from_dict({**heading, "source": text.strip()})
    return [new_markdown_cell(title), *lead, *[rest] * bool(rest.source)]


def _names(cell: NotebookNode) -> tuple[set[str], set[str]]:
    return Cell(cell.cell_type == "code", cell.source).names


def _needs(id: str, sections: Sections) -> list[tuple[str, NotebookNode]]:
    """The cells of earlier questions that a question's code calls on, or that its text offers."""
    wanted: set[str] = set()
    own = [cell for cell in sections[id] if not is_explanation(cell)]
    for cell in reversed(own):
        made, taken = _names(cell)
        wanted = wanted - made | taken
    offered = set(re.findall(r"[Yy]our `(\w+)[`(]", "\n".join(cell.source for cell in own)))
    wanted |= offered - {name for cell in own for name in _names(cell)[0]}
    earlier = list(sections)[1 : list(sections).index(id)]
    needed = []
    for source in reversed(earlier):
        for cell in reversed(sections[source]):
            made, taken = _names(cell)
            if made & wanted and not is_explanation(cell):
                needed.append((source, cell))
                wanted = wanted - made | taken
    return needed[::-1]


def _supplied(
    assignment: Assignment, id: str, source: str, cell: NotebookNode, notes: list[str]
) -> NotebookNode:
    """A cell of the question `source`, as given code for the question `id`."""
    if source in assignment.points:
        raise ValueError(f'points."{id}" builds on {source}, so put {source} above it')
    if is_answer(cell):
        if assignment.sheets[id[:2]].own:
            raise ValueError(f'points."{id}" builds on the answer to {source}. Add that above it')
        notes.append(f"{id} builds on {source}, so the notebook gives that answer away.")
    text = f"# Given, from {source}.\n{without_markers(cell.source)}"
    return new_code_cell(text, metadata={"tags": cell.metadata.get("tags", [])})


def _loose_ends(assignment: Assignment, id: str, sections: Sections) -> list[str]:
    texts = (cell.source for cell in sections[id] if not (is_answer(cell) or is_explanation(cell)))
    mentioned = set(re.findall(r"(?<![\w.])\w\w\.\d+\b", "\n".join(texts))) & sections.keys()
    return [
        f"The text of {id} mentions {other}, which is not in the assignment."
        for other in sorted(mentioned - assignment.points.keys())
    ]
