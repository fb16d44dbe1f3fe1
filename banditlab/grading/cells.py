"""A notebook's cells, which a student may have copied, moved, deleted or retyped."""

import ast
import contextlib
import functools
import json
import re
import symtable
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..checks import Exercise, Sheet, student_key
from ..checks.notebook import CODE_STUB, GIVEN, HEADING, OWN_RESULT, TEXT_STUB, WORKED
from ..checks.sheet import load_sheet, sheet_names
from ..course import course_root

MOST_CELLS = 2_000
ID_CHARACTERS = 200

_CHECK = re.compile(
    r"""^[^#\n]{0,80}?\bcheck\(\s*(?:id\s*=\s*)?["'](\w?\w\.\d+)["']\s*,"""
    r"""(?:\s*+(?:answer\s*=\s*)?([^\W\d]\w*)\s*+,?\s*+\))?""",
    re.MULTILINE,
)
_ID = re.compile(r"\w?\w\.\d+")
_MAGIC = re.compile(r"^([ \t]*)(?:%%?time\b *|[%!].*)", re.MULTILINE)
_GRADE_ID = re.compile(r"(answer|check|proof)-(\w\w)-(\d+)")
_NUMBERED = re.compile(r"# (\d\d?)\. .*")


@dataclass(frozen=True)
class Cell:
    """A cell. `role` and `exercise` come from its metadata, if that has survived."""

    code: bool
    source: str
    role: str = ""
    exercise: str = ""
    attachments: Mapping[str, Any] = field(default_factory=dict, compare=False)  # as in the file

    @functools.cached_property
    def tree(self) -> ast.Module | None:
        """Its code without IPython's magics, if that is valid Python."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(_MAGIC.sub(r"\1", self.source))
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return None

    @functools.cached_property
    def names(self) -> tuple[set[str], set[str]]:
        """The global names that it sets, and those that it takes from other cells."""
        try:
            with warnings.catch_warnings(action="ignore"):
                top = symtable.symtable(_MAGIC.sub(r"\1", self.source * self.code), "cell", "exec")
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return set(), set()
        tables = [top]
        for table in tables:
            tables += table.get_children()
        made = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
        symbols = (symbol for table in tables for symbol in table.get_symbols())
        return made, {s.get_name() for s in symbols if s.is_global() and s.is_referenced()} - made

    def arguments(self, function: str) -> Iterator[list[ast.expr]]:
        """Yield the arguments of each call of a function, whether or not `bl.` precedes it."""
        if self.code and f"{function}(" in self.source.replace(" ", "") and self.tree:
            for node in ast.walk(self.tree):
                if isinstance(node, ast.Call) and _called(node) == function:
                    yield [*node.args, *(keyword.value for keyword in node.keywords)]

    @functools.cached_property
    def checks(self) -> list[tuple[str, str]]:
        """The id in each call of `check`, and the expression that it checks."""
        calls = []
        for arguments in self.arguments("check"):
            match arguments:
                case [ast.Constant(value=str(id)), answer] if _ID.fullmatch(id.strip()):
                    text = ast.get_source_segment(_MAGIC.sub(r"\1", self.source), answer) or ""
                    calls.append((id.strip(), "" if text == "..." else text))
        if self.code and "check" in self.source and not self.tree:
            calls = _CHECK.findall(self.source)
        return [("0" * (id[1] == ".") + id, answer) for id, answer in calls]

    @property
    def only_checks(self) -> bool:
        """Whether it does nothing but call `bl.check` and `bl.hint`."""
        return self.tree is not None and all(
            isinstance(node, ast.Expr) and _called(node.value) in ("check", "hint")
            for node in self.tree.body
        )

    @property
    def heading(self) -> str:
        """The id of the exercise that this cell opens, if it opens one."""
        match = HEADING.match(self.source)
        return match[1] if match else ""

    def binds(self, name: str) -> bool:
        """Whether it seems to define the name. It may not parse, so this goes by appearance."""
        defines = rf"^ *(?:def|class) +{name}\b|^[\w, (]{{0,80}}\b{name}\b[\w, ):]{{0,80}}=(?!=)"
        return name in self.source and re.search(defines, self.source, re.MULTILINE) is not None


def _called(node: ast.expr) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(value=ast.Name(), attr=name)):
            return name
    return ""


@dataclass(frozen=True)
class Notebook:
    """The cells of a notebook, and the exercise set and edition that its metadata names."""

    cells: tuple[Cell, ...]
    declared: str = ""
    edition: int | None = None

    @property
    def is_solution(self) -> bool:
        """Whether it still has the worked explanations of the published solutions."""
        return any(cell.role == "worked" for cell in self.cells)

    @property
    def is_lesson(self) -> bool:
        """Whether it opens with the very title of one of the course's lessons."""
        title = _NUMBERED.match(self.cells[0].source) if self.cells else None
        return bool(title and not self.declared and title[0] in _lesson_titles(int(title[1])))

    @property
    def has_writing(self) -> bool:
        """Whether a proof's cell has been written in, or a cell of text added."""
        texts = (cell for cell in self.cells if not cell.code and cell.role in ("", "proof"))
        return any(cell.source.replace(TEXT_STUB, "").strip() for cell in texts)

    @functools.cached_property
    def ids(self) -> frozenset[str]:
        """The questions that it mentions, in a heading, a check or a cell's metadata."""
        ids = {id for cell in self.cells for id, _ in cell.checks}
        ids |= {id for cell in self.cells for id in (cell.heading, cell.exercise) if id}
        return frozenset(() if self.is_lesson else ids)

    @property
    def sets(self) -> list[str]:
        """The numbers of the sets that it has questions of, an instructor's own included."""
        return sorted({id[:2] for id in self.ids} or {self.declared} - {""})

    def sheets(self) -> list[Sheet]:
        """Return the course's sets that it has questions of, as they were when it was made."""
        known = [number for number in self.sets if number in sheet_names()]
        return [load_sheet(number).as_answered(self.edition, self.ids) for number in known]

    @property
    def student(self) -> str:
        """The last id that it gives to `bl.student`, directly or by way of a variable."""
        typed, constants = "", {}
        for cell in self.cells:
            for node in cell.tree.body if cell.code and cell.tree else ():
                match node:
                    case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value)):
                        constants[name] = value
            for arguments in cell.arguments("student"):
                match arguments:
                    case [ast.Constant(value=str(id) | int(id))]:
                        typed = str(id) or typed
                    case [ast.Name(id=name)]:
                        typed = str(constants.get(name, typed))
        return student_key(typed[:ID_CHARACTERS])

    @property
    def handout(self) -> dict[str, Any] | None:
        """What it gives to `bl.assignment`. A student can change that, so no grade rests on it."""
        for cell in self.cells:
            for arguments in cell.arguments("assignment"):
                match arguments:
                    case [ast.Dict() as described]:
                        with contextlib.suppress(ValueError, TypeError):
                            return ast.literal_eval(described)
        return None


@functools.cache
def _lesson_titles(number: int) -> set[str]:
    lessons = (course_root() / "notebooks").glob(f"{number:02}_*.ipynb")
    return {parse(path.read_bytes()).cells[0].source.partition("\n")[0] for path in lessons}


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
        ours = document.get("metadata", {}).get("banditlab", {})
        declared, edition = str(ours.get("set", "")), ours.get("edition")
    except TypeError, KeyError, AttributeError:
        raise ValueError("it is not a Jupyter notebook") from None
    if len(cells) > MOST_CELLS:
        raise ValueError(f"it has {len(cells):,} cells, and the limit is {MOST_CELLS:,}")
    return Notebook(cells, declared, edition if isinstance(edition, int) else None)


def _cell(cell: dict) -> Cell:
    source = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    metadata = cell.get("metadata") or {}
    role, exercise = "given" if str(cell.get("id")).startswith(GIVEN) else "", ""
    if WORKED in metadata.get("tags", []):
        role = "worked"
    elif OWN_RESULT in metadata.get("tags", []):
        role = "result"
    if match := _GRADE_ID.fullmatch(str(metadata.get("nbgrader", {}).get("grade_id"))):
        role, exercise = match[1], f"{match[2]}.{match[3]}"
    pictures = cell["attachments"] if isinstance(cell.get("attachments"), dict) else {}
    return Cell(cell["cell_type"] == "code", source.rstrip().lstrip("\n"), role, exercise, pictures)


def is_untouched(notebook: Notebook, exercises: Mapping[str, Exercise]) -> bool:
    """Whether every answer is certainly still blank, so that nothing need be run.

    It is not compared with exercises/, because in a checkout that is where the learner works.
    """
    for cell in notebook.cells:
        if cell.role == "answer" and cell.exercise in exercises:
            if not _is_stub(cell.source, exercises[cell.exercise].name):
                return False
        elif cell.code and not (cell.role in ("given", "result") or cell.only_checks):
            return False
    names = {exercise.name for exercise in exercises.values()}
    defined = [cell.exercise for cell in notebook.cells if any(map(cell.binds, names))]
    checked = {(id, answer) for cell in notebook.cells for id, answer in cell.checks}
    usual = {(id, exercise.name) for id, exercise in exercises.items()}
    return checked <= usual and sorted(defined) == sorted(exercises)


def _is_stub(source: str, name: str) -> bool:
    before, _, after = source.partition(CODE_STUB)
    raises = f"def {name}(" in before and after == "\n    raise NotImplementedError()"
    blank = raises or after == f"\n{name} = ..."
    return blank and not re.search(r"^[^#\n]{0,80}\b(return|yield)\b", before, re.MULTILINE)
