"""The facts of one graded assignment, as the results folder stores them. Marks are not here."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

VERSION = 1


@dataclass
class Item:
    """A question. `statement` and `model` are HTML, and only a proof has a `rubric`."""

    id: str
    title: str
    points: float
    column: str  # of grades.csv
    reread: str = ""
    statement: str = ""
    model: str = ""
    rubric: dict[str, float] = field(default_factory=dict)
    personal: bool = False  # its numbers follow from the id that the student types

    @property
    def set(self) -> str:
        """The number of its exercise set."""
        return self.id[:2]


@dataclass
class Written:
    """What a notebook holds of one proof. `html` names a stored file."""

    digest: str
    html: str
    text: str
    in_place: str  # the part that is in the proof's own section
    brief: bool  # so little that the proof may well be in another file
    links: list[str] = field(default_factory=list)  # names of the files that it shows


@dataclass
class Paper:
    """One notebook's contents: what can be read in it, and what its run gave.

    Attributes
    ----------
    read_by, run_by
        Digests of the code, and of the settings too, that these facts came from.
    sets, asked
        The sets that it has questions of, and the questions in its edition of them.
    started, worked
        The sets that it may have answers to, by its looks, and those that it has, by its run.
    verdicts, sources
        Each exercise's verdict in plain values, and the code of its answer.
    """

    read_by: str
    problem: str = ""
    sets: list[str] = field(default_factory=list)
    started: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    is_solution: bool = False
    is_lesson: bool = False
    handout: str = ""  # the title of the assignment that it was handed out as
    cells: str = ""  # a digest
    run_by: str = ""
    unmarked_because: str = ""
    worked: list[str] = field(default_factory=list)
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    proofs: dict[str, Written] = field(default_factory=dict)
    typed_id: str = ""
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Rebuild it from its plain values."""
        stored["proofs"] = {id: Written(**written) for id, written in stored["proofs"].items()}
        return cls(**stored)


@dataclass
class Handed:
    """A file that was handed in. It is a "notebook", an "enclosure" such as a scan, or "other"."""

    label: str
    kind: str
    digest: str = ""
    problem: str = ""

    @property
    def name(self) -> str:
        """The last part of its path."""
        return self.label.rpartition("/")[2]


@dataclass
class Attempt:
    """What a student handed in at one time. `late` is in words, and `penalty` a share."""

    files: list[Handed]
    when: str = ""
    late: str = ""
    penalty: float = 0
    doubt: str = ""  # about the penalty
    prefix: str = ""  # of a feedback file's name
    kept: bool = False  # from an earlier download


@dataclass
class Student:
    """One student, with their attempts from first to last.

    Attributes
    ----------
    key
        The id that the download knows them by. Marks are stored under it.
    ids, names
        Every id, starting with the one to show, and every spelling of the name, likewise.
    label
        The name, with the id if a classmate shares it.
    number
        Stands for the name when that is hidden, and never changes.
    row
        Their row of the roster.
    """

    key: str
    ids: list[str]
    names: list[str]
    attempts: list[Attempt]
    label: str = ""
    number: int = 0
    row: int | None = None


@dataclass
class Classbook:
    """An assignment's questions, its students, and their notebooks by digest."""

    title: str
    items: dict[str, Item]
    students: list[Student]
    papers: dict[str, Paper]
    layout: str = ""
    whole_sets: bool = True
    options: dict[str, Any] = field(default_factory=dict)  # that a rerun remembers
    given: list[str] = field(default_factory=list)  # every wording of the cells handed out
    strays: list[str] = field(default_factory=list)
    matches: list[dict[str, Any]] = field(default_factory=list)  # answers that are alike
    matched_by: str = ""  # a digest of the answers that were compared

    def __post_init__(self) -> None:
        self._known: dict[str, list[Student]] = {}
        for student in self.students:
            for id in dict.fromkeys(student.ids):
                self._known.setdefault(id, []).append(student)
        self._known |= {student.key: [student] for student in self.students}

    def with_id(self, id: str) -> Student | None:
        """The one student who has this id."""
        found = self._known.get(id, [])
        return found[0] if len(found) == 1 else None

    def to_json(self) -> str:
        """The text of its file."""
        stored = {name: value for name, value in vars(self).items() if name[0] != "_"}
        return json.dumps({"version": VERSION, **stored}, default=vars)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        """Read its file."""
        stored = json.loads(text)
        if stored.pop("version") > VERSION:
            raise ValueError("a later banditlab wrote it")
        for student in stored["students"]:
            student["attempts"] = [
                Attempt(**attempt | {"files": [Handed(**file) for file in attempt["files"]]})
                for attempt in student["attempts"]
            ]
        stored["students"] = [Student(**student) for student in stored["students"]]
        stored["items"] = {id: Item(**item) for id, item in stored["items"].items()}
        stored["papers"] = {key: Paper.from_json(paper) for key, paper in stored["papers"].items()}
        return cls(**stored)
