"""Grading into a folder again: the checks that keep what it holds from being lost."""

import dataclasses
import re
from collections.abc import Iterable, Mapping

from .assignment import Assignment
from .classbook import Attempt, Classbook, Paper, Student
from .files import File
from .output import OutputFolder
from .papers import Papers


def _digests(students: list[Student]) -> set[tuple[str, str]]:
    return {(f.label, f.digest) for s in students for a in s.attempts for f in a.files if f.digest}


def refuse_another_assignment(
    folder: OutputFolder, earlier: Classbook | None, due: Assignment, students: list[Student]
) -> None:
    """The same work may be graded on other questions, and other work on the same ones."""
    if earlier:
        title, then, now = earlier.title, earlier.items.keys(), due.points.keys()
        if title == due.title and (earlier.whole_sets or then == now):
            return
        shared = _digests(earlier.students) & _digests(students)
        regraded = any(earlier.papers[d].worked for _, d in shared if d in earlier.papers)
        if regraded and (then <= now or then >= now or (title == due.title and then & now)):
            return
    elif (folder.folder / ".written").exists() and (path := folder.folder / "grades.csv").exists():
        sets = re.findall(
            r"\b(\d\d)_", path.read_bytes().decode(errors="replace").partition("\n")[0]
        )
        if due.sheets.keys() >= {*sets}:
            return
        title = f"Set{'s' * (len(sets) > 1)} {', '.join(sets)}"
    else:
        return
    raise ValueError(
        f'nothing was run, because {folder.folder} holds the results of "{title}", and this is '
        f'"{due.title}". Give each assignment a folder of its own, with --out.'
    )


def keep_absent(
    earlier: Classbook,
    students: list[Student],
    papers: Papers,
    folder: OutputFolder,
    due: Assignment,
    choice: str,
) -> None:
    """Deal with earlier work that this download lacks: "keep" it, "drop" it, or else ask."""
    labels = {label for label, _ in _digests(students)}
    absent, now = [], Classbook("", {}, students, {})
    for before in earlier.students if choice != "drop" else ():
        student = now.with_id(before.key) or now.with_id(before.ids[0])
        present = student.attempts if student else []
        gone = [a for a in before.attempts if labels.isdisjoint(file.label for file in a.files)]
        gone = [attempt for attempt in gone if attempt.files]
        lacking = _sets(before.attempts, earlier.papers) - _sets(present, papers.by_digest)
        if choice == "keep" and gone:
            if not student:
                students.append(student := dataclasses.replace(before, attempts=[], row=None))
            student.key, student.ids = before.key, [*dict.fromkeys(student.ids + before.ids)]
            student.attempts[:0] = [_from_store(attempt, papers, folder) for attempt in gone]
        elif choice != "keep" and (lacking & due.sheets.keys() or (gone and not present)):
            absent.append(before.label)
    if absent:
        more = f" and {len(absent) - 5} more" * (len(absent) > 5)
        raise ValueError(
            f"nothing was run, because {folder.folder} holds work that this download lacks: that "
            f"of {', '.join(absent[:5])}{more}. Add --absent keep to grade both together, or "
            "--absent drop to grade this download alone. Another class needs its own --out."
        )


def _sets(attempts: Iterable[Attempt], papers: Mapping[str, Paper]) -> set[str]:
    own = [papers[f.digest] for attempt in attempts for f in attempt.files if f.digest in papers]
    return {number for paper in own if not paper.is_solution for number in paper.sets}


def _from_store(attempt: Attempt, papers: Papers, folder: OutputFolder) -> Attempt:
    stored = [File(file.label, folder.stored(file.digest)) for file in attempt.files]
    files = [papers.take(file) for file in stored if file.path.is_file()]
    return dataclasses.replace(attempt, files=files, kept=True)
