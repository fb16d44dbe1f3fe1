"""A class's notebooks, each read once and run once, however often the class is graded."""

import dataclasses
import json
import re
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from ..checks.notebook import TEXT_STUB
from ..course import write_whole
from .cells import is_untouched, parse
from .classbook import Handed, Paper
from .files import File, digest
from .marker import Marker
from .outcome import Outcome
from .output import OutputFolder
from .proofs import ProofFinder
from .sandbox import Sandbox
lazy from .workers import mark_all

_SCANS = (
    ".pdf",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".heic",
    ".doc",
    ".docx",
    ".odt",
    ".tex",
)
_TEXTS = re.compile(r"(?i)(proof[^/]*\.(md|txt|rtf|html)|(_|online)text\.html)$")
_NOT_WORK = {"docs", "notebooks", "node_modules", "site-packages"}  # folders of a repository


class Papers:
    """What is known of each notebook, by digest. `known` is what an earlier grading found."""

    def __init__(self, folder: OutputFolder, known: Mapping[str, Paper]) -> None:
        self.by_digest: dict[str, Paper] = {}
        self._folder, self._known = folder, dict(known)
        self._unpublished = folder.private / "unpublished"  # outlives a run that is interrupted
        for path in self._unpublished.glob("*.json"):
            self._known[path.stem] = Paper.from_json(json.loads(path.read_bytes()))
        self._code = Marker(None, Sandbox(confined=False)).fingerprint
        self._handed: dict[File, Handed] = {}
        self._files: dict[str, File] = {}

    def take(self, file: File) -> Handed:
        """Read a file, if it may be work."""
        if file not in self._handed:
            path = PurePosixPath(file.label.lower())
            is_scan = path.suffix in _SCANS or _TEXTS.search(path.name)
            kind = "enclosure" if is_scan and _NOT_WORK.isdisjoint(path.parts) else "other"
            # Browsers and mail programs rename a notebook to hw.ipynb.txt or hw.json.
            if ".ipynb" in path.name or path.suffix in ("", ".json", ".txt"):
                kind = "notebook" if path.suffix == ".ipynb" or _has_cells(file) else kind
            handed = self._handed[file] = Handed(file.label, kind, problem=file.fault)
            if kind != "other":
                try:
                    handed.digest = digest(content := file.read())
                except ValueError as error:
                    handed.problem = str(error)
                    return handed
                self._files[handed.digest] = file
                if kind == "notebook" and handed.digest not in self.by_digest:
                    self.by_digest[handed.digest] = self._read(handed.digest, content)
        return self._handed[file]

    def answers(self, file: File) -> list[str]:
        """The sets that a file has questions of, unless it is a published solution."""
        paper = self.by_digest.get(self.take(file).digest)
        return paper.sets if paper and not paper.is_solution else []

    def _read(self, name: str, content: bytes) -> Paper:
        if (known := self._known.get(name)) and known.read_by == self._code:
            return known
        try:
            notebook = parse(content)
        except ValueError as error:
            return Paper(self._code, problem=str(error), unmarked_because=str(error))
        paper = Paper(
            self._code, sets=notebook.sets, cells=digest(repr([c.source for c in notebook.cells]))
        )
        paper.is_solution, paper.is_lesson = notebook.is_solution, notebook.is_lesson
        with suppress(TypeError, ValueError):  # a student may have edited it
            paper.handout = str((notebook.handout or {}).get("title", ""))[:100]
        proofs = [cell for cell in notebook.cells if cell.role == "proof"]
        written = {cell.exercise[:2] for cell in proofs if cell.source != TEXT_STUB}
        for sheet in notebook.sheets():
            paper.asked += sheet.questions
            if sheet.number in written or not is_untouched(notebook, sheet.exercises):
                paper.started.append(sheet.number)
        return paper

    def mark(
        self,
        marker: Marker,
        finder: ProofFinder,
        workers: int | None,
        again: bool = False,
    ) -> int:
        """Run the notebooks that this marker has not, and return how many those were."""
        assert marker.assignment
        assignment = marker.assignment
        run_by = digest(marker.fingerprint + repr(assignment.points) + assignment.introduction)
        due = []
        for name, paper in self.by_digest.items():
            if paper.problem or (paper.run_by == run_by and not again):
                continue
            elsewhere = paper.sets and assignment.sheets.keys().isdisjoint(paper.sets)
            if paper.is_lesson or (elsewhere and (paper.is_solution or not paper.started)):
                self.by_digest[name] = dataclasses.replace(  # it cannot hold a stray answer
                    paper, run_by=run_by, unmarked_because=_not_due(paper), verdicts={}, worked=[]
                )
            else:
                due.append(name)
        if due and (fault := marker.sandbox.fault()):
            raise ValueError(
                f"nothing was run, because students' code cannot be confined: {fault}. To run it "
                "anyway, with access to your files and the network, add --no-sandbox."
            )

        def done(place: int, outcome: Outcome) -> None:
            name = due[place]
            content = self._files[name].read()
            proofs = {} if outcome.problem else finder(content, self._folder.store)
            tried = [id for id, v in outcome.verdicts.items() if v.status != "unanswered"]
            self.by_digest[name] = paper = dataclasses.replace(
                self.by_digest[name],
                run_by=run_by,
                unmarked_because=outcome.problem,
                verdicts=outcome.to_json()["verdicts"],
                sources=outcome.sources,
                proofs=proofs,
                typed_id=outcome.student,
                remarks=outcome.remarks,
                worked=sorted({id[:2] for id in (*tried, *proofs)}),
            )
            write_whole(
                self._unpublished / f"{name}.json", json.dumps(paper, default=vars).encode()
            )

        if due:
            mark_all(marker, [self._files[name] for name in due], workers, done=done)
        return len(due)

    def store(self, names: Collection[str]) -> None:
        """Keep a copy of each of these files that a marker may want to see."""
        for name in names:
            paper = self.by_digest.get(name)
            if not (paper and paper.unmarked_because) and not self._folder.stored(name).exists():
                self._folder.store(self._files[name].read())

    def published(self) -> None:
        """Forget what was kept in case the run was cut short."""
        shutil.rmtree(self._unpublished, ignore_errors=True)


def _has_cells(file: File) -> bool:
    try:
        return bool(re.match(rb'[^{]{0,20}\{.*?"cells"\s*:\s*\[', file.read()[:20_000], re.DOTALL))
    except ValueError:
        return False


def _not_due(paper: Paper) -> str:
    if paper.is_lesson:
        return "it is a lesson, not an exercise notebook"
    return f"it answers set {paper.sets[0]}, which is not being graded"
