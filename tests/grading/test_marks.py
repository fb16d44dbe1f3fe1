"""Marks belong to one student's one text, reach every total, and are never lost."""

import random
import shutil
import zipfile
from pathlib import Path

import pytest

from banditlab.grading.classbook import Classbook, Student
from banditlab.grading.marks import Entry, Marks
from tests.grading.classes import HOMEWORK, contents, proved, solved
from tests.grading.notebooks import table

PAIR = {"ada_1_11_a.ipynb": solved(), "libo_111_12_a.ipynb": proved()}
RELEASED = Path(__file__).with_name("released_results.zip")  # as 465a1a1 wrote and marked it


def test_there_is_one_total(course):
    late = {"ada_LATE_1_11_a.ipynb": solved(), "libo_111_12_a.ipynb": proved()}
    assert "2 proofs are unmarked" in course.homework(late)
    assert "2 proofs still unmarked" in course.text()
    assert "1 proof still unmarked" in course.text("feedback/ada.html")
    course.type({"ada": "5"})
    course.run("regrade", course.out, "ada", "01.1", "3", "--reason", "It needs arrays.")
    course.homework(late)
    assert course.runs == 0 and course.grades() == {"ada": "7.2", "libo": "0"}  # (3 + 5) × 0.9
    assert course.grades("unmarked proofs") == {"ada": "0", "libo": "1"}
    assert "7.2 of 10" in course.text() and "7.2 of 10" in course.text("feedback/ada.html")
    assert "It needs arrays." in course.text("feedback/ada.html")
    assert [row["points"] for row in table(course.out / "exercises.csv")] == ["3", "5", "0", "0"]
    course.run("regrade", course.out, "1", "penalty", "0", "--reason", "An extension.")
    course.run("regrade", course.out, "ada", "1.1", "undo")
    assert course.grades()["ada"] == "9"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ada", "01.1", "3"], "needs a reason"),
        (["ada", "01.1", "5", "--reason", "x"], "from 0 to 4"),
        (["ada", "01.2", "1", "--reason", "x"], "one of 01.1, 01.7"),
        (["eve", "01.1", "1", "--reason", "x"], "no student is 'eve'"),
        (["ada", "attempt", "2", "--reason", "x"], "no number 2"),
    ],
)
def test_a_bad_regrade_is_refused(course, words, message):
    course.homework(PAIR)
    assert message in course.run("regrade", course.out, *words, status=1)


@pytest.mark.parametrize("published", [True, False])
def test_a_mark_stops_counting_when_its_text_changes(course, published):
    course.homework(PAIR)
    course.type({"ada": "6", "libo": "6"})
    if published:
        course.publish()
    left_open = (course.out / "marks.csv").read_bytes()
    changed = {"ada_1_11_a.ipynb": solved(), "libo_111_13_a.ipynb": proved("no idea")}
    assert "libo, 01.7: the answer has changed since its mark of 6" in course.homework(changed)
    assert course.runs <= 1 and course.marks() == {"ada": "6", "libo": ""}
    (course.out / "marks.csv").write_bytes(left_open)
    course.publish()
    assert course.grades() == {"ada": "10", "libo": "0"} and "has changed" in course.text()
    course.type({"libo": "0.5"})
    assert "has changed" not in course.publish() and course.grades()["libo"] == "0.5"


def test_a_mark_survives_new_code_and_new_points(course):
    course.homework(PAIR)
    course.type({"libo": "3"})
    doubled = course.file("more.toml", HOMEWORK.replace("= 6", "= 12"))
    course.grade(
        {"ada_1_11_a.ipynb": solved(), "libo_111_13_a.ipynb": solved()}, "--assignment", doubled
    )
    assert (course.grades()["libo"], course.marks()["libo"]) == ("10", "6")


def test_a_namesake_and_a_roster_take_nobodys_marks(course):
    course.homework(PAIR)
    course.type({"libo": "5"})
    three = PAIR | {"libo_110_13_a.ipynb": proved()}
    course.homework(three)
    assert course.grades() == {"ada": "4", "libo (110)": "0", "libo (111)": "5"}
    course.homework(
        three, "--roster", course.file("r", "Student,ID,Section\nA,1,x\nB,110,x\nC,111,x")
    )
    assert course.grades() == {"A": "4", "B": "0", "C": "5"}


def test_a_proof_on_paper_can_be_marked(course):
    files = {"ada/a.ipynb": proved(None), "ada/proof.pdf": b"%PDF 1", "bo/a.ipynb": proved(None)}
    course.homework(files)
    assert course.grades("unmarked proofs") == {"ada": "1", "bo": "0"}
    course.type({"ada": "6", "bo": "2"})
    course.homework(files)
    assert course.grades() == {"ada": "6", "bo": "2"}
    course.homework(files | {"ada/proof.pdf": b"%PDF 2"})
    assert course.grades() == {"ada": "0", "bo": "2"}


@pytest.mark.parametrize("names", [("draft", "final"), ("hw (1)", "hw")])
def test_of_two_notebooks_with_equal_scores_the_one_with_the_proof_counts(course, names):
    course.homework({f"ada/{names[0]}.ipynb": solved(None), f"ada/{names[1]}.ipynb": solved()})
    assert f"From ada/{names[1]}.ipynb" in course.text("feedback/ada.html")
    assert course.grades("unmarked proofs") == {"ada": "1"}


def test_two_assistants_merge_and_a_conflict_is_shown(course):
    course.homework(PAIR | {"cy_3_14_a.ipynb": proved("Clear.")})
    one, two = (shutil.copytree(course.out, course.root / name) for name in ("one", "two"))
    course.type({"ada": "6", "cy": "1"}, folder=one)
    course.run("publish", one)
    course.type({"libo": "4", "cy": "2"}, folder=two)
    for _ in range(2):
        said = course.run("merge", course.out, one / "marks.jsonl", two)
        assert "cy, 01.7: a conflict between" in said and "a conflict" in course.text()
        assert course.grades() == {"ada": "10", "cy": "0", "libo": "4"}
    course.type({"cy": "1.5"})
    assert "conflict" not in course.run("merge", course.out, one, two)
    assert course.grades()["cy"] == "1.5"


@pytest.mark.parametrize("seed", range(20))
def test_logs_merge_to_the_same_marks_in_any_order(tmp_path, seed):
    rng, student = random.Random(seed), Student("a", ["a"], ["a"], [])
    entries, replaced = [], set()
    for _ in range(8):
        parents = [entry.id for entry in entries if rng.random() < 0.5]
        entries.append(Entry("a", "mark", "01.7", "t", rng.choice([1, 2]), 3, replaces=parents))
        replaced.update(parents)
    last = {entry.value for entry in entries if entry.id not in replaced}
    marks = Marks(tmp_path, book := Classbook("", {}, [student], {}))
    marks.add(rng.sample(entries * 2, 16))
    marks.save()
    standing = Marks(tmp_path, book).standing(student, "mark", "01.7", "t")
    assert (standing.entry and standing.entry.value) == (last.pop() if len(last) == 1 else None)


CLEAN = "student,proof 01.7 (out of 3),comment\nZoë,2.5,Neat\n'=1+1,0,\n007,3,\n"
SAVED = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("'", "").replace("007", "7"),
    "european": CLEAN.replace(",", ";").replace("2.5", "2,50"),
    "tabs": "sep=\t\n" + CLEAN.replace(",", "\t"),
    "titled": "Marks for week 1,,\n,,\n" + CLEAN.replace("\n'", "\n,,\n'") + ",,\n",
    "rearranged": "Seen,Comment, Proof 01.7 ,Student\nx,Neat, 2.5 , Zoë\n,,0,=1+1\n,,3,007",
}
FOUR = {f"{name}/a.ipynb": proved() for name in ("Zoë", "=1+1", "007", "new")}


@pytest.mark.parametrize("form", SAVED)
def test_marks_survive_however_they_were_saved(course, form):
    course.grade(FOUR)
    path = course.file("out/marks.csv", SAVED[form])
    course.publish()
    assert course.grades() == {"007": "3", "'=1+1": "0", "new": "0", "Zoë": "2.5"}
    assert "1 proof is unmarked" in course.said and "Neat" in course.text("feedback/Zoë.html")
    text, before = path.read_text(), contents(course.out)
    assert "new" in text and "'=1+1" in text
    assert len(text.splitlines()) == len(SAVED[form].splitlines()) + 1
    assert ("week 1" in text, "Seen" in text) == (form == "titled", form == "rearranged")
    course.publish()
    assert contents(course.out) == before


def test_a_doubtful_file_is_refused_with_the_cause(course):
    course.grade(FOUR)
    header, first, second, *_ = (course.out / "marks.csv").read_text().splitlines()
    swapped = f"{header}\n{second.split(',')[0]},{first.partition(',')[2]}"
    for content, message in [
        (CLEAN.replace("2.5", "3.5").encode(), "row 2 (Zoë): the mark for 01.7 is '3.5'"),
        (CLEAN.replace("2.5", "2/3").encode(), "a number from 0 to 3"),
        (CLEAN.replace("2.5,Neat", "2,5,Neat").encode(), "more cells than the header"),
        (CLEAN.replace("007", "Zoë").encode(), "has a row already"),
        (CLEAN.replace("comment", "proof 01.7").encode(), "two columns for 01.7"),
        (CLEAN.replace("student", "name").encode(), 'the column "student"'),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (swapped.encode(), "Were only some columns sorted?"),
    ]:
        (course.out / "marks.csv").write_bytes(content)
        before = contents(course.out)
        assert message in course.grade(FOUR | {"eve/a.ipynb": proved("Hm.")}, status=1)
        assert course.runs == 0 and contents(course.out) == before


@pytest.fixture
def released(course):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extractall(course.root)
    return {path.name: path.read_bytes() for path in (course.root / "class").iterdir()}


def test_a_released_folder_keeps_its_marks(course, released):
    course.grade(released | {"libo_110_600_hw.ipynb": proved()})
    assert course.grades() == {"ada": "7.5", "cy": "7", "libo (110)": "0", "libo (111)": "8"}
    assert "Neat" in course.text("feedback/ada.html")
    assert not [*course.out.glob("**/*.new.*"), *course.out.glob("feedback/libo.html")]


def test_a_released_mark_belongs_to_the_text_that_was_shown(course, released):
    changed = released["ada_112_502_hw.ipynb"].replace(b"Divide by", b"No idea about")
    assert "ada, 01.7: the answer has changed" in course.grade(
        released | {"ada_112_502_hw.ipynb": changed}
    )
    assert course.marks() == {"ada": "", "cy": "2", "libo": "3"}
    assert "holds the results of" in course.grade(released, "--sets", "02", status=1)
