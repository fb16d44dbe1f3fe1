"""`banditlab grade`: from a class's submissions to its gradebook."""

from collections.abc import Sequence
from pathlib import Path

from ..checks.sheet import load_sheet
from ..validation import positive, whole_number
from .files import File
from .gradebook import Gradebook, Student
from .handmarks import MARKS, HandMarks
from .marking import Marked, Marker
from .output import OutputFolder
from .pages import write_pages
from .sandbox import Sandbox
from .submissions import find_submissions, is_stray
from .workers import mark_all


def grade(
    submissions: Path,
    out: Path,
    *,
    sets: Sequence[str] = (),
    workers: int | None = None,
    seconds: float = 30,
    confined: bool = True,
) -> None:
    """Grade a class, write the results to the folder `out`, and print what needs attention."""
    workers = None if workers is None else whole_number("--workers", workers)
    numbers = {load_sheet(name.partition("_")[0].zfill(2)).number for name in sets}
    sandbox = Sandbox(confined, hidden=(submissions, out))
    marker = Marker(sandbox, positive("--time-limit", seconds), frozenset(numbers))
    files = find_submissions(submissions)
    if out.resolve().is_relative_to(submissions.resolve()):
        raise ValueError(f"--out {out} lies inside the submissions, which are never changed")
    if fault := sandbox.fault():
        raise ValueError(
            f"nothing was run, because students' code cannot be confined: {fault}. To run it "
            "anyway, with access to your files and the network, add --no-sandbox."
        )
    folder = OutputFolder(out)
    HandMarks(out / MARKS)  # a fault in it should show now, not after the long part

    results = iter(mark_all(marker, [file for own in files.values() for file in own], workers))
    students = [
        _student(name, [(file, next(results)) for file in own]) for name, own in files.items()
    ]
    if not numbers:  # a student who hands in the whole course adds no set to everyone's `possible`
        found = [marked for student in students for marked in student.sets.values()]
        numbers = {m.number for m in found if m.started} or {m.number for m in found}
    book = Gradebook([load_sheet(number) for number in sorted(numbers)], students)
    for _, label, problem in book.problems():
        print(_printable(f"{label}: {problem}"))
    if not numbers:
        raise ValueError(f"{submissions} holds no exercise notebook that can be read")

    marks = HandMarks(out / MARKS)
    marks.extend(book)
    for name in marks.unclaimed(book):
        print(_printable(f"{MARKS}: no submission is from {name}, whose marks are kept but unused"))
    write_pages(book, marks, folder)
    folder.write("exercises.csv", book.exercises_csv())
    folder.write("grades.csv", book.grades_csv())
    for name, beside in folder.diverted.items():
        print(f"{name} was changed by hand, so it is kept. The new results are in {beside}.")
    if not sets and (rare := book.rare_sets()):
        print(
            f"Most students did not start {_sets(rare)}, which everyone's `possible` includes. "
            "Choose the sets that count with --sets."
        )
    count = f"{len(book.rows)} student{'s' * (len(book.rows) != 1)}"
    print(f"Graded {count} on {_sets(sorted(numbers))}.", end=" ")
    print(f"Start at {out / folder.diverted.get('summary.html', 'summary.html')}")


def _sets(numbers: Sequence[str]) -> str:
    return f"set{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _student(name: str, results: list[tuple[File, list[Marked] | str]]) -> Student:
    student = Student(name)
    by_set: dict[str, list[Marked]] = {}
    for file, result in results:
        if isinstance(result, str):
            student.problems.append((file.label, f"not graded: {result}"))
        else:
            for marked in result:
                by_set.setdefault(marked.number, []).append(marked)
    if not results:
        student.problems.append((name, "the folder is empty"))
    # A loose file that is no notebook, such as a list of marks, is nobody's submission.
    loose = bool(results) and all(is_stray(file) for file, _ in results)
    student.listed = bool(by_set) or not loose
    for number, rivals in by_set.items():
        # Whoever hands in the whole course hands in solutions/ too, which is not their work.
        best = max(rivals, key=lambda m: (not m.is_solution, m.started, m.points))
        student.sets[number] = best
        student.problems += [(best.label, remark) for remark in best.remarks]
        if best.is_solution:
            student.problems.append((best.label, "it has cells of the published solutions"))
        for other in rivals:
            if other.is_solution and not best.is_solution:
                student.problems.append((other.label, "not counted: it is a published solution"))
            elif other is not best:
                worth = (
                    "the same cells" if other.digest == best.digest else f"{other.points:g} points"
                )
                student.problems.append((
                    other.label,
                    f"not counted: a duplicate of set {number}, with {worth}. "
                    f"Only {best.label} is counted, with {best.points:g} points",
                ))  # fmt: skip
    return student
