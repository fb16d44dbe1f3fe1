"""marks.jsonl: every decision that a person made about a student's work, in a log that only grows.

An entry belongs to one text, and names the entries that it replaces. So two logs merge by taking
the entries of both, and two entries that stand side by side and disagree are a conflict.
"""

import json
import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from .classbook import Classbook, Student

LOG = "marks.jsonl"
KINDS = ("mark", "override", "comment", "attempt", "penalty")


@dataclass(frozen=True)
class Entry:
    """One decision.

    Attributes
    ----------
    kind
        A "mark" for a proof, an "override" of any question's points, a "comment" on the whole,
        the number of the "attempt" that counts, or the late "penalty" in percent.
    text
        A digest of the answer that it is about.
    value, out_of
        The number, which is None to take a decision back, and the question's points at the time.
    """

    student: str
    kind: str
    question: str = ""
    text: str = ""
    value: float | None = None
    out_of: float = 0
    ticks: Sequence[str] = ()
    comment: str = ""
    by: str = ""
    replaces: Sequence[str] = ()
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    id: str = field(default_factory=lambda: secrets.token_hex(5))
    version: int = 1

    def __post_init__(self) -> None:
        most = self.out_of if self.question else 100
        if self.kind not in KINDS or not (self.value is None or 0 <= self.value <= most):
            raise ValueError(f"a {self.kind} must be from 0 to {most:g}, got {self.value}")

    def points(self, out_of: float) -> float | None:
        """Its points, now that the question is worth so many."""
        return None if self.value is None else round(self.value * out_of / self.out_of, 2)


@dataclass
class Standing:
    """The entries about one matter that nothing has replaced. `stale` ones are for other texts."""

    entries: list[Entry]
    stale: list[Entry]

    @property
    def decided(self) -> list[Entry]:
        """Those that state a number."""
        return [entry for entry in self.entries if entry.value is not None]

    @property
    def conflict(self) -> bool:
        """Whether they disagree, so that none counts."""
        return len({round((e.value or 0) / (e.out_of or 1), 3) for e in self.decided}) > 1

    @property
    def entry(self) -> Entry | None:
        """The one that counts."""
        return self.decided[-1] if self.decided and not self.conflict else None

    @property
    def comment(self) -> str:
        """What was written to the student."""
        return "\n".join(dict.fromkeys(entry.comment for entry in self.entries if entry.comment))

    @property
    def ids(self) -> list[str]:
        """What a new entry must replace."""
        return [entry.id for entry in self.entries]


def read_log(path: Path) -> list[Entry]:
    """Read a log, or raise ValueError with the line that is damaged."""
    entries = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            entries += [Entry(**json.loads(line))] if line.strip() else []
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{path}, line {number} is not a mark ({error}). Mend or delete that line."
            ) from None
    return entries


class Marks:
    """The log of a results folder. What is added counts at once, and is stored by `save`."""

    def __init__(self, folder: Path, book: Classbook) -> None:
        self._path, self._book = folder / LOG, book
        self.by_id: dict[str, Entry] = {}
        self._about: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
        self._unsaved: list[Entry] = []
        self.add(read_log(self._path) if self._path.exists() else [])
        self._unsaved.clear()

    def add(self, entries: Iterable[Entry]) -> int:
        """Take in those that are new, and return how many."""
        before = len(self.by_id)
        for entry in entries:
            if entry.id not in self.by_id:
                self.by_id[entry.id] = entry
                self._unsaved.append(entry)
                if student := self._book.with_id(entry.student):
                    self._about[student.key, entry.kind, entry.question].append(entry)
        return len(self.by_id) - before

    def save(self) -> int:
        """Append what was added, wait until it is on the disk, and return its size."""
        if lines := "".join(json.dumps(vars(entry)) + "\n" for entry in self._unsaved):
            with self._path.open("a+b") as log:
                log.seek(max(0, log.tell() - 1))
                log.write((b"" if log.read(1) in (b"", b"\n") else b"\n") + lines.encode())
                log.flush()
                os.fsync(log.fileno())
            self._unsaved.clear()
        return len(lines)

    def history(self, student: Student, kind: str, question: str = "") -> list[Entry]:
        """Every entry on one matter, whether or not it has been replaced."""
        return self._about.get((student.key, kind, question), [])

    def standing(self, student: Student, kind: str, question: str = "", text: str = "") -> Standing:
        """What stands on one matter, for the text that the student has now."""
        entries = self.history(student, kind, question)
        replaced = {id for entry in entries for id in entry.replaces}
        last = sorted((e for e in entries if e.id not in replaced), key=lambda e: (e.at, e.id))
        now = [entry for entry in last if entry.text == text]
        stale = [entry for entry in last if entry.text != text and entry.value is not None]
        return Standing(now, [] if now else stale)

    def unclaimed(self) -> list[str]:
        """The ids that have marks, but belong to no student."""
        ids = {entry.student for entry in self.by_id.values() if entry.value is not None}
        return sorted(id for id in ids if not self._book.with_id(id))
