"""`banditlab start`: put the course in place and open it in JupyterLab."""

import os
import sysconfig
from pathlib import Path

lazy from jupyterlab.labapp import main

from .course import DEFAULT_FOLDER, RECORD, copy_course, course_root, in_checkout, remember

FIRST_LESSON = "notebooks/00_play.ipynb"


def prepare(folder: Path | None) -> Path:
    """Return the folder to work in, copying the course there unless it is the checkout itself."""
    if folder is None:
        if Path(RECORD).exists():
            folder = Path()
        else:
            folder = course_root() if in_checkout() else Path(DEFAULT_FOLDER)
    folder = folder.expanduser().resolve()
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder to hold the course.")
    remember(folder)
    if folder == course_root():
        return folder
    changes = copy_course(folder)
    if changes.added:
        print(f"Copied {len(changes.added)} notebooks to {folder}")
    if changes.updated:
        print("Updated, since you had not changed them:", *changes.updated, sep="\n  ")
    if changes.kept:
        print("These have newer versions, but yours are kept:", *changes.kept, sep="\n  ")
        print("To get a newer version, rename your file and start again.")
    return folder


def open_lab(folder: Path, options: list[str]) -> None:
    """Run JupyterLab on the first lesson until it is shut down."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # the kernel must be the Python that has banditlab
    # JupyterLab's terminals, and `!banditlab check` in a cell, then find the command.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.chdir(folder)
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    where = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}"]
    main(argv=[*where, *as_root, *options])
