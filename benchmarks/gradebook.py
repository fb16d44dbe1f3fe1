"""A class that is graded already: publishing new marks, one late notebook, and saving a mark."""

import csv
import json
import subprocess
import sys
import tempfile
import zipfile
from itertools import count
from pathlib import Path

import numpy as np

from banditlab.course import course_root
from banditlab.grading.sandbox import Sandbox
from banditlab.grading.server import Desk

from .report import Row, seconds

SET = "01_setting_and_regret"
STUDENTS = 300


def banditlab(folder: Path, *words: str) -> str:
    command = [sys.executable, "-m", "banditlab", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def hand_in(folder: Path, students: range, coded: int) -> None:
    """Add to Canvas's zip. Each has a proof of their own, and one in `coded` has answers to run."""
    worked = json.loads((course_root() / "solutions" / f"{SET}.ipynb").read_bytes())
    sources = {cell["id"]: "".join(cell["source"]) for cell in worked["cells"]}
    paragraphs = sources["proof-01-7"].split("\n\n")
    with zipfile.ZipFile(folder / "class.zip", "a", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            notebook = json.loads((course_root() / "exercises" / f"{SET}.ipynb").read_bytes())
            for cell in notebook["cells"]:
                if cell["id"].startswith("proof-"):
                    order = np.random.default_rng(student).permutation(paragraphs)
                    cell["source"] = "\n\n".join([*order, f"Take $T > {student}$."])
                elif cell["id"].startswith("answer-") and student % coded == 0:
                    cell["source"] = sources[cell["id"]]
            archive.writestr(
                f"s{student}_{student + 1}_{student + 1}_hw.ipynb", json.dumps(notebook)
            )


def timings(students: int, coded: int) -> dict[str, float]:
    """Seconds for each task, from the command's start to its end."""
    with tempfile.TemporaryDirectory() as name:
        folder, marks, late = Path(name), count(1), count(students * coded, coded)
        roster = [f"s{n},{n + 1},A," for n in range(students)]
        (folder / "roster.csv").write_text("\n".join(["Student,ID,Section,Set 01 (5)", *roster]))
        grade = ["grade", "class.zip", "--roster", "roster.csv", "--out", "out"]
        grade += ["--no-sandbox"] * bool(Sandbox(confined=True).fault())
        hand_in(folder, range(students), coded)
        banditlab(folder, *grade)

        def with_new_marks(*words: str) -> None:
            header, *rows = csv.reader((path := folder / "out/marks.csv").read_text().splitlines())
            mark = str(next(marks) / 10)
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([header, *([row[0], mark, *row[2:]] for row in rows)])
            if "unmarked" in banditlab(folder, *words):
                raise AssertionError("the marks were not published")

        def one_more() -> None:
            hand_in(folder, range(number := next(late), number + 1), coded)
            if "Ran 1 notebook." not in banditlab(folder, *grade):
                raise AssertionError("more than the late notebook was run")

        taken = {
            "publish": seconds(lambda: with_new_marks("publish", "out")),
            "grade": seconds(lambda: with_new_marks(*grade)),
            "late": seconds(one_more),
        }
        desk, first = Desk(folder / "out", None, "timer"), {"question": "01.7", "student": 1}
        taken["save"] = seconds(lambda: desk.mark(desk.answer(first) | first | {"points": 2}))
        desk.publish()
    return taken


def measure() -> list[Row]:
    usual, large = timings(STUDENTS, coded=1), timings(10 * STUDENTS, coded=100)

    def row(what: str, task: str, at_most: float | None = None) -> Row:
        detail = f"{large[task]:.2g} s for {10 * STUDENTS:,}; Canvas, set 01, every proof different"
        return Row(f"{what}, {STUDENTS} students", usual[task], "s", at_most=at_most, detail=detail)

    return [
        row("A new mark for everyone, by `publish`", "publish", at_most=3),
        row("The same by running `grade` again", "grade", at_most=3),
        row("One late notebook, by `grade`", "late"),
        row("Saving a mark on the marking page", "save", at_most=0.1),
    ]
