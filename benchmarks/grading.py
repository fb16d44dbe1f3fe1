"""Grading: its speed against `nbgrader autograde`, its memory, and the search for copies."""

import csv
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from banditlab.course import course_root
from banditlab.grading.assignment import Assignment
from banditlab.grading.homework import is_answer, sections_of, without_markers
from banditlab.grading.sandbox import Sandbox
from banditlab.grading.similarity import find_matches

from .report import Row, seconds

SET = "01_setting_and_regret"
STUDENTS = 20
SMALL, LARGE = 30, 300


def run(folder: Path, *words: str) -> None:
    subprocess.run([sys.executable, "-m", *words], cwd=folder, check=True, capture_output=True)


def hand_in(course: Path, released: Path, students: int) -> None:
    """Give each student the released notebook, with a different choice of exercises answered."""
    worked = json.loads((course_root() / "solutions" / f"{SET}.ipynb").read_bytes())
    sources = {cell["id"]: cell["source"] for cell in worked["cells"]}
    for student in range(students):
        notebook = json.loads((released / f"{SET}.ipynb").read_bytes())
        answers = [cell for cell in notebook["cells"] if cell["id"].startswith("answer-")]
        for place, cell in enumerate(answers):
            if not student % STUDENTS >> place & 1:
                cell["source"] = sources[cell["id"]]
        answers[0]["source"] = [*answers[0]["source"], f"\n# student {student}"]  # no two alike
        folder = course / "submitted" / f"s{student:03}" / SET
        folder.mkdir(parents=True)
        (folder / f"{SET}.ipynb").write_text(json.dumps(notebook))


def scores(path: Path, student: str, score: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig") as file:
        return {row[student]: float(row[score]) for row in csv.DictReader(file)}


def command(confined: bool) -> list[str]:
    return ["banditlab", "grade", "submitted", "--out", "out", *["--no-sandbox"] * (not confined)]


def peak_megabytes(students: int, confined: bool) -> float:
    """The most resident memory of the command, its workers and their kernels together."""
    with tempfile.TemporaryDirectory() as name:
        hand_in(Path(name), course_root() / "exercises", students)
        words = [sys.executable, "-m", *command(confined)]
        grader, peak = psutil.Popen(words, cwd=name, stdout=subprocess.DEVNULL), 0
        while grader.poll() is None:
            with suppress(psutil.Error):  # a kernel ended while it was being looked at
                family = [grader, *grader.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.05)
        if len(scores(Path(name, "out", "grades.csv"), "student", "total")) != students:
            raise AssertionError("some students were not graded")
    return peak / 1e6


def memory(confined: bool) -> Row:
    small, large = (peak_megabytes(students, confined) for students in (SMALL, LARGE))
    detail = f"{large:.0f} MB against {small:.0f} MB, with workers and kernels"
    what = f"Peak memory, {LARGE} submissions"
    return Row(what, large / small, f"× that for {SMALL}", at_most=1.1, detail=detail)


def speed(confined: bool) -> list[Row]:
    """Time both commands from start to finish, and insist that their scores agree."""
    grade = command(confined)
    with tempfile.TemporaryDirectory() as name:
        course = Path(name)

        def afresh(*options: str) -> None:
            shutil.rmtree(course / "out", ignore_errors=True)  # or no notebook would be run again
            run(course, *grade, *options)

        run(course, "banditlab", "export", ".", "--nbgrader")
        run(course, "nbgrader", "generate_assignment", SET)
        hand_in(course, course / "release" / SET, STUDENTS)
        theirs = seconds(lambda: run(course, "nbgrader", "autograde", SET, "--force"), repeats=2)
        ours = seconds(afresh, repeats=2)
        alone = seconds(lambda: afresh("--workers", "1"), repeats=2)
        run(course, "nbgrader", "export")
        expected = scores(course / "grades.csv", "student_id", "raw_score")
        found = scores(course / "out" / "grades.csv", "student", "total")
    if found != expected:
        raise AssertionError(f"the scores differ: {found} against nbgrader's {expected}")

    def row(what: str, taken: float, at_least: float | None) -> Row:
        rates = f"{60 * STUDENTS / taken:.0f} against {60 * STUDENTS / theirs:.0f} a minute"
        how = "under bubblewrap" if confined else "unconfined"
        detail = f"{rates}; {STUDENTS} notebooks of set 01, equal scores, {how}"
        return Row(what, theirs / taken, "× nbgrader", at_least=at_least, detail=detail)

    return [
        row(f"Grading on {os.cpu_count()} cores", ours, at_least=6),
        row("Grading with one worker", alone, at_least=None),
    ]


def copying(students: int, at_most: float | None) -> Row:
    """The hardest class: every answer is the model's, with a few of its words changed."""
    assignment, rng = Assignment.of_sets(["04", "05"]), random.Random(0)
    models = {
        id: without_markers(cell.source)
        for sections in sections_of(assignment).values()
        for id, cells in sections.items()
        for cell in filter(is_answer, cells)
    }

    def changed(word: re.Match[str]) -> str:
        return word[0] if rng.random() < 0.9 else str(rng.randrange(100))

    answers = {
        str(student): {id: re.sub(r"\w+", changed, text) for id, text in models.items()}
        for student in range(students)
    }
    taken = seconds(lambda: find_matches(assignment, answers), repeats=1)
    detail = f"{len(models)} answers each, all near the model's"
    return Row(f"Finding copies, {students:,} students", taken, "s", at_most=at_most, detail=detail)


def assigning() -> Row:
    with tempfile.TemporaryDirectory() as name:
        points = "".join(f'"{id}" = 2\n' for id in ("01.3", "04.4", "04.8", "05.2", "07.3"))
        Path(name, "hw.toml").write_text(f'title = "Homework"\n[points]\n{points}')
        taken = seconds(lambda: run(Path(name), "banditlab", "assign", "hw.toml"))
    return Row("`banditlab assign`", taken, "s", detail="five questions from four sets")


def measure() -> list[Row]:
    confined = not Sandbox(confined=True).fault()
    return [*speed(confined), memory(confined), copying(LARGE, at_most=10), assigning()]
