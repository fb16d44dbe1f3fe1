"""Mark one file: run it in a kernel, and judge out here what its answers returned."""

import contextlib
import dataclasses
import hashlib
import time
from dataclasses import dataclass, field

from ..checks import Exercise, Sheet, Verdict
from ..checks.exercise import Record
from ..checks.limits import WALL_PER_CPU_SECOND
from .files import File
from .kernel import Kernel, Killed
from .planning import Probe, Run, plan
from .reading import Notebook, is_untouched, parse, proofs
from .sandbox import Sandbox

BLANK: Record = {"stop": ["blank"]}
_STOPPED = {"time": "ran out of time", "memory": "ran out of memory", "crash": "crashed Python"}


@dataclass
class Marked:
    """One exercise set, as one file answers it."""

    label: str
    number: str
    verdicts: dict[str, Verdict]
    proofs: dict[str, str]
    digest: str = ""  # equal for files with the same cells
    is_solution: bool = False
    remarks: list[str] = field(default_factory=list)

    @property
    def points(self) -> float:
        """The points of the checked exercises."""
        return round(sum(verdict.points for verdict in self.verdicts.values()), 2)

    @property
    def started(self) -> bool:
        """Whether anything at all is answered."""
        tried = any(verdict.status != "unanswered" for verdict in self.verdicts.values())
        return tried or any(self.proofs.values())


@dataclass(frozen=True)
class Marker:
    """Marks files. `seconds` is the processor time of a cell; the checks' limits scale with it."""

    sandbox: Sandbox
    seconds: float = 30
    only: frozenset[str] = frozenset()  # the numbers of the sets to mark, if not all

    def __call__(self, file: File) -> list[Marked] | str:
        """Return the marks for each set in the file, or else why it cannot be marked."""
        try:
            notebook = parse(file.read())
        except ValueError as error:
            return str(error)
        sheets = notebook.sheets()
        if not sheets:
            return "it is not one of the course's exercise notebooks"
        wanted = [sheet for sheet in sheets if not self.only or sheet.number in self.only]
        marks = [self._mark(file.label, notebook, sheet) for sheet in wanted]
        return marks or f"it answers set {sheets[0].number}, which is not being graded"

    def _mark(self, label: str, notebook: Notebook, sheet: Sheet) -> Marked:
        verdicts = {id: exercise.judge(BLANK) for id, exercise in sheet.exercises.items()}
        sources = "\0".join(cell.source for cell in notebook.cells)
        digest = hashlib.sha256(sources.encode()).hexdigest()
        written = proofs(notebook, sheet)
        marked = Marked(label, sheet.number, verdicts, written, digest, notebook.is_solution)
        if not is_untouched(notebook, sheet):
            with contextlib.closing(Kernel(self.sandbox)) as kernel:
                self._follow(plan(notebook, sheet), sheet, kernel, marked)
        return marked

    def _follow(
        self, steps: list[Run | Probe], sheet: Sheet, kernel: Kernel, marked: Marked
    ) -> None:
        """Take the steps in order. One that kills the kernel is dropped, and we start again."""
        failures: dict[Run | None, Record] = {}
        finished: set[int] = set()  # steps that are not taken again after a restart
        deadline = time.monotonic() + 60 + self.seconds * WALL_PER_CPU_SECOND * 5
        place = 0
        while place < len(steps):
            step, late, killed = steps[place], time.monotonic() > deadline, False
            if place in finished or (isinstance(step, Probe) and marked.verdicts[step.id].passed):
                place += 1
                continue
            try:
                record = {"stop": ["time"]} if late else self._take(step, sheet, kernel)
            except Killed as error:
                record, killed = {"stop": list(error.args)}, True
            if isinstance(step, Probe):
                finished.add(place)
                failure = failures.get(step.defined_by, BLANK)
                verdict = self._judge(
                    sheet.exercises[step.id], failure if record == BLANK else record
                )
                marked.verdicts[step.id] = max(verdict, marked.verdicts[step.id], key=_merit)
            elif record:
                failures[step] = record
                for reason, words in _STOPPED.items():
                    if record == {"stop": [reason]}:
                        finished.add(place)
                        marked.remarks += [f"cell {step.number} {words}"] * (not late)
            place = 0 if killed else place + 1
        if time.monotonic() > deadline:
            marked.remarks.append("the notebook as a whole ran out of time")

    def _take(self, step: Run | Probe, sheet: Sheet, kernel: Kernel) -> Record:
        if isinstance(step, Run):
            return kernel.call("run_cell", step.source, seconds=self.seconds)
        return kernel.call(
            "probe", step.id, step.name, seconds=self._limit(sheet.exercises[step.id])
        )

    def _limit(self, exercise: Exercise) -> float:
        """By default thrice the learner's own, so that a slower machine takes no marks away."""
        return exercise.seconds * self.seconds / 10

    def _judge(self, exercise: Exercise, record: Record) -> Verdict:
        try:
            return dataclasses.replace(exercise, seconds=self._limit(exercise) + 5).judge(record)
        except LookupError, TypeError, ValueError:  # no honest kernel sends such a record
            return exercise.judge({"stop": ["crash"]})


def _merit(verdict: Verdict) -> tuple[float, bool]:
    return verdict.points, verdict.status != "unanswered"
