"""`banditlab export`: the course as an instructor hands it on."""

from pathlib import Path

import nbformat

from ..checks.notebook import without_explanations
from ..checks.sheet import all_sheets, sheet_names
from ..course import STUDENT_PARTS, copy_course, course_root, write_whole
from .cells import is_untouched, parse


def export_for_students(folder: Path) -> None:
    """Copy the lessons and the blank exercises. The copy never gains solutions later."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder to hold the course.")
    if (folder / "solutions").exists():
        raise ValueError(f"{folder} holds a solutions folder. Name a folder that does not.")
    for sheet in all_sheets():  # in a checkout, someone may have worked in the blank notebooks
        path = course_root() / "exercises" / f"{sheet.name}.ipynb"
        notebook = parse(path.read_bytes())
        if not is_untouched(notebook, sheet.exercises) or notebook.has_writing:
            raise ValueError(
                f"{path} has been worked in, and students would get those answers. Move it away "
                "and bring back the blank one with `git restore exercises`."
            )
    changes = copy_course(folder, parts=STUDENT_PARTS)
    print(f"Wrote {len(changes.added + changes.updated)} notebooks, and no solutions, to {folder}")
    if changes.kept:
        print("These have newer versions, but your changes are kept:", *changes.kept, sep="\n  ")


def export_for_nbgrader(course: Path) -> None:
    """Add each exercise set to an nbgrader course's source/, as an assignment of its own."""
    for name in sheet_names().values():
        target = course / "source" / name / f"{name}.ipynb"
        if target.exists():
            print(f"Kept {target}, which is there already")
            continue
        worked = nbformat.read(course_root() / "solutions" / target.name, as_version=4)
        write_whole(target, nbformat.writes(without_explanations(worked)).encode())
        print(f"Wrote {target}")
