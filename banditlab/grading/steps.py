"""The steps that mark a notebook: which cells to run, and when to check each answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..checks import Exercise
from .cells import Cell, Notebook

MOST_ATTEMPTS = 3


@dataclass(frozen=True)
class Execute:
    """A step: run the cell that has this number, counted from 1."""

    number: int
    source: str


@dataclass(frozen=True)
class Probe:
    """A step: check the expression `answer`, which the cell `defined_by` was the last to set."""

    id: str
    answer: str
    defined_by: Execute | None


type Step = Execute | Probe


def plan(notebook: Notebook, exercises: Mapping[str, Exercise]) -> list[Step]:
    """List the cells to run, with each answer probed wherever the learner saw it checked."""
    code = [cell for cell in notebook.cells if cell.code and cell.role != "worked"]
    retyped = {
        id
        for id, exercise in exercises.items()
        if not any(cell.binds(exercise.name) and cell.exercise in ("", id) for cell in code)
    }
    cells: dict[Execute, Cell] = {}
    questions: dict[Execute, str] = {}  # the one that each cell stands under
    heading, idle = "", _idle(notebook)
    for number, cell in enumerate(notebook.cells, start=1):
        if not cell.code and cell.source.startswith("## "):
            heading = cell.heading
        is_lost_answer = cell.role == "answer" and cell.exercise in retyped
        if (cell.code and cell.role != "worked" and number not in idle) or is_lost_answer:
            step = Execute(number, cell.source)
            own = cell.checks[0][0] if len(cell.checks) == 1 else ""
            cells[step], questions[step] = cell, cell.exercise or own or heading
    probes: dict[Execute, list[Probe]] = {step: [] for step in cells}
    checks = {check for cell in code for check in cell.checks}
    for id, exercise in exercises.items():
        # Questions from different sets may ask for the same name.
        namesakes = {other for other, answer in checks if answer == exercise.name}
        namesakes |= {other for other, e in exercises.items() if e.name == exercise.name}
        foreign = {step for step in cells if questions[step] in namesakes - {id}}
        for step, probe in _attempts(exercise, cells, foreign):
            probes[step].append(probe)
    steps: list[Step] = []
    for step, after in probes.items():
        steps += after if cells[step].only_checks else [step, *after]
    while steps and isinstance(steps[-1], Execute):
        steps.pop()
    return steps


def _idle(notebook: Notebook) -> set[int]:
    """The cells that only show a result. They are slow, and can go if nothing later uses them."""
    idle, wanted = set(), set[str]()
    for number, cell in reversed(list(enumerate(notebook.cells, start=1))):
        made, taken = cell.names
        if cell.role == "result" and not (cell.checks or made & wanted - {"np", "bl"}):
            idle.add(number)
        elif cell.role != "worked":
            wanted |= taken
    return idle


def _attempts(
    exercise: Exercise, cells: dict[Execute, Cell], foreign: set[Execute]
) -> list[tuple[Execute, Probe]]:
    checked: list[tuple[Execute, Probe]] = []
    defined_by, setters = None, dict[str, Execute]()
    answers = {answer for c in cells.values() for id, answer in c.checks if id == exercise.id}
    for step, cell in cells.items():
        is_own = (cell.role, cell.exercise) == ("answer", exercise.id)
        if is_own or (cell.binds(exercise.name) and step not in foreign):
            defined_by = setters[exercise.name] = step
        others = (name for name in answers - {exercise.name} if name.isidentifier())
        setters |= {name: step for name in others if cell.binds(name)}
        for id, answer in dict.fromkeys(cell.checks):
            if id == exercise.id:
                answer = answer or exercise.name
                checked.append((step, Probe(id, answer, setters.get(answer, step))))
    # The notebook's own check comes first, and the learner's latest ones after it.
    checked = checked[:1] + checked[1:][1 - MOST_ATTEMPTS :]
    own = Probe(exercise.id, exercise.name, defined_by)
    if defined_by is None or own in (probe for _, probe in checked):
        return checked
    unchecked = dict.fromkeys([defined_by] if checked or foreign else [defined_by, list(cells)[-1]])
    return checked + [(step, own) for step in unchecked]
