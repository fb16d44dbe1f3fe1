"""The marker: it runs a notebook in a kernel, and judges out here what the answers returned."""

import contextlib
import dataclasses
import functools
import hashlib
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ..checks import Exercise, Verdict
from ..checks.blanks import why_blank
from ..checks.exercise import Record
from ..checks.handouts import handout, read_handout
from ..checks.limits import WALL_PER_CPU_SECOND
from ..checks.personal import digest
from ..checks.verdict import Finding
from .assignment import Assignment
from .bubblewrap import PACKAGE
from .cells import Notebook, is_untouched, parse
from .kernel import Kernel, Killed
from .outcome import Outcome
from .sandbox import Sandbox
from .steps import Execute, Probe, plan

BLANK: Record = {"stop": ["blank"]}
SOURCE_CHARACTERS = 20_000
MOST_REMARKS = 10
_STOPPED = {"time": "ran out of time", "memory": "ran out of memory", "crash": "crashed Python"}


class Readable(Protocol):
    """A file, wherever it lies."""

    def read(self) -> bytes:
        """Return the contents, or raise ValueError with the reason why not."""


@dataclass(frozen=True)
class Marker:
    """Marks notebooks, the same work always alike.

    Parameters
    ----------
    assignment
        What counts. With ``None``, each notebook's own questions and points do, as in `bl.check`.
    sandbox
        Where the code runs.
    seed
        The secret that the checks' fresh inputs follow from.
    seconds
        The time that a cell may take. The checks' limits scale with it.
    hidden
        Whether the instructor's own questions get their hidden cases, or only the visible ones.
    """

    assignment: Assignment | None
    sandbox: Sandbox
    seed: int = 0
    seconds: float = 30
    hidden: bool = True

    def __call__(self, file: Readable | bytes) -> Outcome:
        """Mark one file."""
        try:
            notebook = parse(file if isinstance(file, bytes) else file.read())
            exercises, strays = self._exercises(notebook)
        except ValueError as error:
            return Outcome(problem=str(error))
        cells = "\0".join(cell.source for cell in notebook.cells)
        outcome = Outcome(
            verdicts={id: exercise.judge(BLANK) for id, exercise in exercises.items()},
            student=notebook.student,
            digest=hashlib.sha256(cells.encode()).hexdigest(),
            is_solution=notebook.is_solution,
        )
        if not is_untouched(notebook, exercises):
            with contextlib.closing(Kernel(self.sandbox)) as kernel:
                _Marking(self, notebook, exercises, kernel, outcome).finish()
        for id in strays:
            if not outcome.verdicts[id].points:
                del outcome.verdicts[id]
                outcome.sources.pop(id, None)
        if strays and not outcome.verdicts and not self._is_about(notebook):
            return Outcome(problem=_not_counted(notebook))
        return outcome

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest of all but the notebook that an outcome depends on, to key a cache with."""
        points, own = {}, []
        if assignment := self.assignment:
            points = {id: exercise.points for id, exercise in assignment.exercises.items()}
            own = [path for path in assignment.secrets if path != assignment.path]
        whole_sets = assignment is not None and assignment.path is None
        settings = points, whole_sets, self.seed, self.seconds, self.hidden
        summed = hashlib.sha256(repr(settings).encode())
        for path in (*sorted(PACKAGE.rglob("*.py")), *own):
            summed.update(path.read_bytes())
        return summed.hexdigest()

    def _is_about(self, notebook: Notebook) -> bool:
        return self.assignment is not None and not self.assignment.sheets.keys().isdisjoint(
            notebook.sets
        )

    def _exercises(self, notebook: Notebook) -> tuple[dict[str, Exercise], list[str]]:
        """What to check, and the part of it that only a name suggests, which counts if right."""
        if self.assignment is None:
            if described := notebook.handout:
                return _visible(described), []
            if not (sheets := notebook.sheets()):
                raise ValueError(_not_counted(notebook))
            return {id: e for sheet in sheets for id, e in sheet.exercises.items()}, []
        exercises = self.assignment.exercises
        if not self.hidden:
            exercises = _visible(handout(self.assignment.title, exercises.values()))
        is_about = self._is_about(notebook)
        if is_about and self.assignment.path:
            return exercises, []
        code = [cell for cell in notebook.cells if cell.code and cell.role in ("", "answer")]
        taken = {e.name for sheet in notebook.sheets() for e in sheet.exercises.values()}
        strays = [
            id
            for id, exercise in exercises.items()
            if id[:2] not in notebook.sets
            and exercise.name not in taken
            and any(cell.binds(exercise.name) for cell in code)
        ]
        if notebook.is_lesson or not (is_about or strays):
            raise ValueError(_not_counted(notebook))
        wanted = {id: e for id, e in exercises.items() if id[:2] in notebook.sets or id in strays}
        return wanted, strays


def _visible(described: Mapping[str, Any]) -> dict[str, Exercise]:
    try:
        return {id: q for id, q in read_handout(described).items() if isinstance(q, Exercise)}
    except LookupError, TypeError, AttributeError, zlib.error:
        raise ValueError("its bl.assignment cell was edited. Copy it from a new notebook") from None


def _not_counted(notebook: Notebook) -> str:
    if sheets := notebook.sheets():
        return f"it answers set {sheets[0].number}, which is not being graded"
    return "it is not one of the course's exercise notebooks"


class _Marking:
    """One notebook's way through its steps. One that kills the kernel is dropped on the restart."""

    def __init__(
        self,
        marker: Marker,
        notebook: Notebook,
        exercises: Mapping[str, Exercise],
        kernel: Kernel,
        outcome: Outcome,
    ) -> None:
        self.notebook, self.exercises = notebook, exercises
        self.kernel, self.outcome, self.seconds = kernel, outcome, marker.seconds
        # The kernel learns only this seed. Any edit changes it, so inputs that were seen in the
        # feedback on one attempt are of no use in the next.
        code = (cell.source for cell in notebook.cells if cell.code)
        self.seed = digest(str(marker.seed), *code)
        self.failures: dict[Execute | None, Record] = {}
        self.errors: dict[int, str] = {}  # what happened to each cell that failed, by number

    def finish(self) -> None:
        """Take every step, and fill in the outcome."""
        steps, verdicts = plan(self.notebook, self.exercises), self.outcome.verdicts
        finished: set[int] = set()  # steps that are not taken again after a restart
        deadline = time.monotonic() + 60 + self.seconds * WALL_PER_CPU_SECOND * 5
        place = 0
        while place < len(steps):
            step, late = steps[place], time.monotonic() > deadline
            if place in finished or (isinstance(step, Execute) and late):
                place += 1
                continue
            if isinstance(step, Execute):
                again = self._execute(step)
            else:
                again = False
                if self._last_counts(step) or not verdicts[step.id].passed:
                    exercise = self.exercises[step.id]
                    self._keep(step, exercise.judge({"stop": ["time"]}) if late else None)
            finished |= set() if again else {place}
            place = place + 1 if self.kernel.running or late else 0
        self._explain_blanks()
        self.outcome.remarks = [*self.errors.values()][:MOST_REMARKS]
        if time.monotonic() > deadline:
            self.outcome.remarks.append("the notebook as a whole ran out of time")

    def _call(self, request: str, *args: object, seconds: float) -> Record:
        try:
            return self.kernel.call(request, *args, seconds=seconds)
        except Killed as error:
            return {"stop": list(error.args)}

    def _execute(self, step: Execute) -> bool:
        """Run a cell, and return whether it is worth running again after a restart."""
        match self._call("execute", step.source, seconds=self.seconds):
            case {"stop": [str(reason)]} if reason in _STOPPED:
                self.failures[step] = {"stop": [reason]}
                self.errors[step.number] = f"cell {step.number} {_STOPPED[reason]}"
                return False
            case {"stop": ["error", str(error)], "line": line}:
                self.failures[step] = {"stop": ["error", error]}
                lines = dict(enumerate(step.source.split("\n"), start=1))
                text = lines.get(line, "").strip()[:80] if isinstance(line, int) else ""
                where = f" at line {line}, `{text}`" if text else ""
                self.errors[step.number] = f"cell {step.number} failed{where}: {error[:150]}"
        return True

    def _last_counts(self, step: Probe) -> bool:
        """A hidden value has one try, or a notebook could check every option in turn."""
        exercise = self.exercises[step.id]
        return (exercise.own or exercise.provisional) and not exercise.parameters

    def _keep(self, step: Probe, verdict: Verdict | None) -> None:
        """Check an answer, unless its verdict is given, and keep the better attempt."""
        verdict = self._with_cause(self._probe(step), step) if verdict is None else verdict
        before = self.outcome.verdicts[step.id]
        if verdict.status != "unanswered" and (
            verdict.points >= before.points or self._last_counts(step)
        ):
            self.outcome.verdicts[step.id] = verdict
            source = step.defined_by.source if step.defined_by else step.answer
            self.outcome.sources[step.id] = source[:SOURCE_CHARACTERS]

    def _probe(self, step: Probe) -> Verdict:
        exercise, who = self.exercises[step.id], (self.seed, self.outcome.student)
        # By default thrice the learner's own limit, so that a slower machine takes no marks away.
        limit = exercise.seconds * self.seconds / 10
        try:
            if stop := self._call("take", step.answer, seconds=self.seconds).get("stop"):
                return exercise.judge({"stop": stop})
            if exercise.own or exercise.provisional:
                serve = functools.partial(self._call, "serve", seconds=limit)
                verdict = dataclasses.replace(exercise, seconds=limit).examine(serve, *who)
            else:
                record = self._call("record", step.id, *who, seconds=limit)
                verdict = dataclasses.replace(exercise, seconds=limit + 5).judge(record, *who)
        except LookupError, TypeError, ValueError:  # no honest kernel sends such a reply
            return exercise.judge({"stop": ["crash"]})
        if verdict.status == "unanswered":
            return exercise.judge(self.failures.get(step.defined_by, BLANK))
        return verdict

    def _with_cause(self, verdict: Verdict, step: Probe) -> Verdict:
        """A name is often missing because an earlier cell failed before it got there."""
        errors = [finding.shown.get("error", "") for finding in verdict.findings]
        own = step.defined_by.number if step.defined_by else 0
        earlier = [text for number, text in self.errors.items() if number != own]
        if not earlier or not any(error.startswith("NameError") for error in errors):
            return verdict
        cause = Finding(
            "An earlier cell failed when the notebook was run from the top.", {"cause": earlier[0]}
        )
        return dataclasses.replace(verdict, findings=(cause, *verdict.findings))

    def _explain_blanks(self) -> None:
        for id, exercise in self.exercises.items():
            if self.outcome.verdicts[id].status == "unanswered":
                sources = [
                    cell.source
                    for cell in self.notebook.cells
                    if cell.code and cell.role in ("", "answer") and cell.exercise in ("", id)
                ]
                if cause := why_blank(exercise.name, sources):
                    self.outcome.verdicts[id] = exercise.judge({"stop": ["misplaced", cause]})
