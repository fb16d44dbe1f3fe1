"""A results folder that is graded into again: nothing is lost, stale, or run twice."""

import json
import zipfile
from pathlib import Path

import pytest

from banditlab.checks import find
from banditlab.course import course_root
from banditlab.grading.assignment import Assignment
from banditlab.grading.homework import make_homework
from banditlab.grading.output import OutputFolder
from tests.grading.classes import HOMEWORK, contents, proved, solved
from tests.grading.notebooks import answered, cell, table
from tests.grading.own_set import ANSWERS, OWN_SET, write_assignment
from tests.grading.test_marks import RELEASED

PAIR = {"ada.ipynb": solved(), "bob.ipynb": proved()}


def second_set():
    notebook = json.loads((course_root() / "exercises/02_random_and_greedy.ipynb").read_bytes())
    cell(notebook, "proof-02-7")["source"] = "Because."
    return notebook


def test_only_new_notebooks_run(course):
    for files, options, runs in [
        (PAIR, [], 2),
        (PAIR, [], 0),
        (PAIR | {"cy.ipynb": proved("Late.")}, [], 1),
        (PAIR | {"cy.ipynb": proved("Late.")}, ["--again"], 3),
        (PAIR | {"cy.ipynb": proved("Late.")}, ["--time-limit", "60"], 3),
    ]:
        course.homework(files, *options)
        assert course.runs == runs


def test_the_secret_stays_with_the_results(course, monkeypatch):
    seeds = []

    def mark_all(marker, *rest, **more):
        seeds.append(marker.seed)
        course.mark_all(marker, *rest, **more)

    monkeypatch.setattr("banditlab.grading.papers.mark_all", mark_all)
    for out in "out", "out", "other":
        course.out = course.root / out
        course.homework(PAIR, "--again")
    assert seeds[0] == seeds[1] != seeds[2]
    assert not any(str(seeds[2]).encode() in text for text in contents(course.out).values())


def test_another_assignment_is_refused(course):
    course.grade(PAIR)
    before, week_2 = contents(course.out), {"ada.ipynb": second_set(), "bob.ipynb": second_set()}
    resit = course.file("resit.toml", HOMEWORK.replace("Homework 1", "Resit"))
    for options in [], ["--sets", "02"], ["--sets", "01", "02"], ["--assignment", resit]:
        assert "a folder of its own" in course.grade(week_2, *options, status=1)
        assert course.runs == 0 and contents(course.out) == before
    assert "work that this download lacks" in course.grade(week_2, "--sets", "01", status=1)


def test_another_assignment_is_refused_by_a_released_folder(course):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extractall(course.root)
    assert '"Set 01"' in course.grade({"ada.ipynb": second_set()}, status=1)


def test_work_that_a_download_lacks_is_kept_or_dropped_as_asked(course):
    course.homework(PAIR)
    course.type({"ada": "6"})
    late = {"cy.ipynb": proved("Late.")}
    assert "that of ada, bob. Add --absent keep" in course.homework(late, status=1)
    course.homework(late, "--absent", "keep")
    assert course.runs == 1 and course.grades() == {"ada": "10", "bob": "0", "cy": "0"}
    course.homework(late, "--again")
    assert course.runs == 3 and course.grades() == {"ada": "10", "bob": "0", "cy": "0"}
    course.homework(late, "--absent", "drop")
    assert [path.name for path in (course.out / "feedback").iterdir()] == ["cy.html"]
    course.homework(late | PAIR)
    assert course.grades()["ada"] == "10"


@pytest.mark.parametrize("name", ["grades.csv", "marks.csv", "summary.html", "bob.html"])
def test_results_are_replaced_all_together_or_not_at_all(course, monkeypatch, name):
    course.homework(PAIR)
    course.type({"ada": "6", "bob": "1"})
    before, replace, three = contents(course.out), Path.replace, PAIR | {"cy.ipynb": proved("C.")}

    def unless_open(path, target):
        if target.name == name:
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", unless_open)
        assert f"{name} cannot be replaced" in course.homework(three, status=1)
    assert contents(course.out) == before
    course.homework(three)
    assert course.runs == 0 and course.grades() == {"ada": "10", "bob": "1", "cy": "0"}


def test_a_change_that_a_crash_cut_short_is_undone(course, monkeypatch):
    course.homework(PAIR)
    before, folder = contents(course.out), OutputFolder(course.out)
    with folder.locked(), monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(folder, "_undo", lambda: None)
        folder.replace({"grades.csv": b"half", "new.csv": b""}, {}, then=lambda: 1 / 0)
    assert contents(course.out) != before
    with folder.locked():
        assert contents(course.out) == before


def test_an_assignment_counts_exactly_its_questions(course):
    path = write_assignment(course.root)
    notebook = make_homework(Assignment.read(path)).blank
    for id, source in (ANSWERS | {"hw.2": "needed = 1"}).items():
        cell(notebook, f"answer-{id.replace('.', '-')}")["source"] = source
    files = {"ada.ipynb": notebook, "bob.ipynb": answered(proof="Not asked for.")}
    assert '"Homework 2", and only its file' in course.grade(files, status=1)
    assert "ada, id: none was typed" in course.grade(files, "--assignment", path)
    ada, bob = ([*row.values()][1:7] for row in table(course.out / "grades.csv"))
    assert (ada, bob) == (["4", "3", "0", "0", "7", "15"], ["4", "0", "0", "0", "4", "15"])
    assert "with --assignment" in course.grade(files, status=1)
    course.type({"ada": "5"}, "proof hw.3")
    write_assignment(course.root, own_set=OWN_SET.replace("Why?", "Say how it follows."))
    course.grade(files, "--assignment", path)  # the old wording is not taken for her answer
    assert course.grades()["ada"] == "12"


def test_the_summary_leads_to_action(course):
    wrong = answered({1: "def gaps(means):\n    return means - max(means)"})
    course.homework({"ada.ipynb": solved(), "bob.ipynb": wrong, "cy.ipynb": answered({})})
    attention, _, rest = course.text().partition("What to reteach")
    assert "bob: 0 of 10" in attention and "cy: 0 of 10" in attention and "ada:" not in attention
    reteach = rest.partition("Hardest")[0]
    assert (
        f"Reteach: {find('01.1').reread}" in reteach
        and "bob" in reteach
        and "cy" not in reteach.split()
    )
    page = course.text("feedback/bob.html")
    assert f"To reread: {find('01.1').reread}" in page and "Write gaps(means)" in page


def test_copying_is_shown_side_by_side_and_changes_no_mark(course):
    text = (
        "Write the regret as a sum over arms of gap times expected pulls. Each of those gaps sits "
        "somewhere between the least one and the greatest one, neither of which moves as time goes "
        "on, so after dividing through we squeeze the regret between two multiples of {0}, and {0} "
        "vanishes exactly when the average regret does."
    )
    files = {"ada.ipynb": solved(text.format("W")), "bob.ipynb": solved(text.format("Z"))}
    for _ in range(2):
        course.homework(files | {"cy.ipynb": solved()})
        alike = course.text().partition("Answers that are alike")[2].partition("Feedback page")[0]
        assert "ada; bob" in alike and "multiples of W" in alike and "multiples of Z" in alike
        assert "cy" not in alike.split() and "01.1" not in alike
    assert set(course.grades().values()) == {"4"} and "bob" not in course.text("feedback/ada.html")
