"""Make sense of a notebook whose cells may have been copied, moved, deleted or retyped."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from ..checks import Sheet
from ..checks.notebook import CODE_STUB, GIVEN, HEADING, TEXT_STUB, WORKED
from ..checks.sheet import load_sheet, sheet_names

MOST_CELLS = 2_000
PROOF_CHARACTERS = 20_000

_CHECK = re.compile(
    r"""^[^#\n]{0,80}?\bcheck\(\s*(?:id\s*=\s*)?["'](\w?\w\.\d+)["']\s*,"""
    r"""(?:\s*+(?:answer\s*=\s*)?([^\W\d]\w*)\s*+,?\s*+\))?""",
    re.MULTILINE,
)
_ONLY_CHECKS = re.compile(r"""(?:\s*+bl\.(?:check|hint)\([\w\s"'.,=]*\))*\s*""")
_GRADE_ID = re.compile(r"(answer|check|proof)-(\w\w)-(\d+)")
_LESSON = re.compile(r"# \d+\. ")


@dataclass(frozen=True)
class Cell:
    """A cell. `role` and `exercise` come from its metadata, if that has survived."""

    code: bool
    source: str
    role: str = ""
    exercise: str = ""

    @property
    def checks(self) -> list[tuple[str, str]]:
        """The id in each call of `check`, and the variable that it checks, if it names one."""
        calls = _CHECK.findall(self.source) if self.code else []
        return [("0" * (id[1] == ".") + id, name) for id, name in calls]

    @property
    def only_checks(self) -> bool:
        """Whether it does nothing but call `bl.check` and `bl.hint`."""
        return _ONLY_CHECKS.fullmatch(self.source) is not None

    @property
    def heading(self) -> str:
        """The id of the exercise that this cell opens, if it opens one."""
        match = HEADING.match(self.source)
        return match[1] if match else ""

    def binds(self, name: str) -> bool:
        """Whether it seems to define the name. It may not parse, so this goes by appearance."""
        defines = rf"^ *(?:def|class) +{name}\b|^[\w, (]{{0,80}}\b{name}\b[\w, ):]{{0,80}}=(?!=)"
        return re.search(defines, self.source, re.MULTILINE) is not None


@dataclass(frozen=True)
class Notebook:
    """The cells of a notebook, and the exercise set that its metadata names."""

    cells: tuple[Cell, ...]
    declared: str

    @property
    def is_solution(self) -> bool:
        """Whether it still has the worked explanations of the published solutions."""
        return any(cell.role == "worked" for cell in self.cells)

    def sheets(self) -> list[Sheet]:
        """Recognise, by its contents, the exercise sets that it answers: nearly always one."""
        if not self.declared and self.cells and _LESSON.match(self.cells[0].source):
            return []
        ids = {id for cell in self.cells for id, _ in cell.checks}
        ids |= {id for cell in self.cells for id in (cell.heading, cell.exercise)}
        known = sheet_names()
        votes = Counter(id[:2] for id in sorted(ids) if id[:2] in known)
        numbers = [number for number, count in votes.items() if count > 1]
        numbers = numbers or [number for number in (*votes, self.declared) if number in known][:1]
        return [load_sheet(number) for number in numbers]


def parse(content: bytes) -> Notebook:
    """Read a notebook file, or raise ValueError with what is wrong with it."""
    if not content.strip():
        raise ValueError("the file is empty")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if b"{" not in content[:20]:
            raise ValueError("it is not a Jupyter notebook") from None
        raise ValueError(f"it is not valid JSON ({error})") from None
    try:
        cells = tuple(_cell(cell) for cell in document["cells"])
        declared = str(document.get("metadata", {}).get("banditlab", {}).get("set", ""))
    except TypeError, KeyError, AttributeError:
        raise ValueError("it is not a Jupyter notebook") from None
    if len(cells) > MOST_CELLS:
        raise ValueError(f"it has {len(cells):,} cells, and the limit is {MOST_CELLS:,}")
    return Notebook(cells, declared)


def _cell(cell: dict) -> Cell:
    source = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    metadata = cell.get("metadata") or {}
    role, exercise = "given" if str(cell.get("id")).startswith(GIVEN) else "", ""
    if WORKED in metadata.get("tags", []):
        role = "worked"
    if match := _GRADE_ID.fullmatch(str(metadata.get("nbgrader", {}).get("grade_id"))):
        role, exercise = match[1], f"{match[2]}.{match[3]}"
    return Cell(cell["cell_type"] == "code", source.rstrip().lstrip("\n"), role, exercise)


def is_untouched(notebook: Notebook, sheet: Sheet) -> bool:
    """Whether every answer is certainly still blank, so that nothing need be run.

    It is not compared with exercises/, because in a checkout that is where the learner works.
    """
    for cell in notebook.cells:
        if cell.role == "answer" and cell.exercise in sheet.exercises:
            if not _is_stub(cell.source, sheet.exercises[cell.exercise].name):
                return False
        elif cell.code and not (cell.role == "given" or cell.only_checks):
            return False
    defined = [
        cell for cell in notebook.cells for e in sheet.exercises.values() if cell.binds(e.name)
    ]
    checked = {(id, name) for cell in notebook.cells for id, name in cell.checks}
    usual = {(id, exercise.name) for id, exercise in sheet.exercises.items()}
    return checked <= usual and sorted(cell.exercise for cell in defined) == sorted(sheet.exercises)


def _is_stub(source: str, name: str) -> bool:
    before, _, after = source.partition(CODE_STUB)
    raises = f"def {name}(" in before and after == "\n    raise NotImplementedError()"
    blank = raises or after == f"\n{name} = ..."
    return blank and not re.search(r"^[^#\n]{0,80}\b(return|yield)\b", before, re.MULTILINE)


def proofs(notebook: Notebook, sheet: Sheet) -> dict[str, str]:
    """Return the text of each written proof: its own cell, and any that were added beside it."""
    written: dict[str, list[str]] = {id: [] for id in sheet.proofs}
    section = ""
    for cell in notebook.cells:
        if cell.heading or cell.source.startswith("## Next\n"):
            section = cell.heading
        elif cell.role == "proof" or not (cell.code or cell.role):
            text = cell.source.replace(TEXT_STUB, "").strip()
            if text and (id := cell.exercise or section) in written:
                written[id].append(text)
    return {id: _cut("\n\n".join(dict.fromkeys(texts))) for id, texts in written.items()}


def _cut(text: str) -> str:
    if len(text) <= PROOF_CHARACTERS:
        return text
    return text[:PROOF_CHARACTERS] + "\n\n[The rest is in the student's notebook.]"
