"""`banditlab assign`: from an instructor's file to a notebook and an autograder, both proved."""

import secrets
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ..checks.notebook import without_explanations
from ..checks.verdict import points_text
from ..course import command, write_whole
from .assignment import Assignment
from .bundle import bundle, bundled_assignment, bundled_seed, unpack_assignment
from .homework import Homework, make_homework, signature
from .marker import Marker
from .outcome import Outcome
from .sandbox import Sandbox


def assign(path: Path, out: Path | None = None) -> None:
    """Write the students' notebook, the model answers and Gradescope's autograder into `out`."""
    assignment = Assignment.read(path)
    out = out or path.with_suffix("")
    if out.is_file():
        raise ValueError(f"{out} is a file. Name a folder with --out.")
    student, model = out / "student" / f"{path.stem}.ipynb", out / "model_answers.ipynb"
    for target in student, model:
        _refuse_if_edited(target)
    archive = out / "gradescope.zip"
    try:
        homework = make_homework(assignment)
        autograder = bundle(assignment, bundled_seed(archive) or secrets.randbits(64))
        with tempfile.TemporaryDirectory() as folder:
            unpack_assignment(autograder, Path(folder))
            _prove(bundled_assignment(Path(folder)), homework)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    write_whole(student, _as_bytes(homework.blank))
    write_whole(model, _as_bytes(homework.worked))
    write_whole(archive, autograder)

    checked = sum(exercise.points for exercise in assignment.exercises.values())
    by_hand = points_text(round(assignment.possible - checked, 2))
    print(f"{assignment.title}: {points_text(checked)} checked, and {by_hand} marked by hand.")
    print(f"The model answers earn {checked:g} of {checked:g}, and the blank notebook earns 0.")
    for note in homework.notes:
        print(f"Note: {note}")
    print(f"Hand out:  {student}\nKeep back: {model}, {archive}")
    grade = command("grade", "DOWNLOAD", "--assignment", path, "--out", out / "results")
    print(f"To grade:  {grade}")


def _refuse_if_edited(path: Path) -> None:
    if not path.exists():
        return
    try:
        notebook = nbformat.read(path, as_version=4)
        if notebook.metadata.banditlab.made == signature(notebook):
            return
    except ValueError, AttributeError:
        pass
    raise ValueError(f"{path} was changed by hand, and would be lost. Move it away, or use --out.")


def _as_bytes(notebook: NotebookNode) -> bytes:
    return nbformat.writes(notebook).encode()


def _prove(assignment: Assignment, homework: Homework) -> None:
    """Raise ValueError unless the model answers earn every point and the blank none."""
    grader = Marker(assignment, Sandbox(confined=False), secrets.randbits(64))
    model, blank = without_explanations(homework.worked), without_explanations(homework.blank)
    for cell in model.cells:
        cell.metadata.pop("tags", None)  # so that even the cells which only show a result are run
    blank.cells.append(new_code_cell("pass"))  # so that it is run, and not just seen to be blank
    _insist_on_full_marks(grader(_as_bytes(model)), "the grader")
    if assignment.own:
        _insist_on_full_marks(Marker(None, grader.sandbox)(_as_bytes(model)), "a student's check")
    for id, verdict in grader(_as_bytes(blank)).verdicts.items():
        if verdict.points:
            raise ValueError(f'points."{id}": the blank notebook earns {verdict.score}')


def _insist_on_full_marks(outcome: Outcome, judge: str) -> None:
    for id, verdict in outcome.verdicts.items():
        if not verdict.passed:
            raise ValueError(f'points."{id}": {judge} fails the model answer.\n\n{verdict}')
    if fault := outcome.problem or "; ".join(outcome.remarks):
        raise ValueError(f"with the model answers, {fault}")
