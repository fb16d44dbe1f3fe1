"""From each platform's download and export to its import, read back as the platform documents."""

import csv
import io
import re
import zipfile

import pytest

from banditlab.grading.roster import Roster
from banditlab.grading.server import Desk
from tests.grading.classes import proved, solved
from tests.grading.notebooks import code, table

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (54),Homework 1 (55),Current Score
    Points Possible,,,,,5.00,10.00,(read only)
"King, Ada",11,0071,aking,A,5.00,,100
"Bo, Li",12,0072,lbo,A,4.00,,80
"Bo, Li",13,0073,lbo2,B,EX,,
"Student, Test",14,,abc123,A,,,
"""
MOODLE = """\ufeffIdentifier,"Full name","Email address",Status,Grade,\
"Maximum Grade","Last modified (grade)"
"Participant 11","Ada King",ak@uni.example,"Submitted for grading",,100.00,-
"Participant 12","Li Bo",lb@uni.example,"Submitted for grading - 1 day 2 hours late",,100.00,-
"Participant 13","Li Bo",lb2@uni.example,"No submission - 3 days overdue",,100.00,-
"""
BRIGHTSPACE = """OrgDefinedId,Last Name,First Name,\
Homework 1 Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator
#0071,King,Ada,,#
#0072,Bo,Li,,#
#0073,Ng,Cy,,#
"""
GRADESCOPE = """---
submission_9001:
  :submitters:
  - :name: Ada King
    :sid: 0071
    :email: ak@uni.example
  - :name: Cy Ng
    :sid:
    :email: cy@uni.example
  :created_at: 2027-02-13 04:58:00.123456000 Z
submission_9002:
  :submitters:
  - :name: Li Bo
    :sid: '0072'
  :created_at: 2027-02-13 05:00:00.000000000 Z
"""


def rows(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))


def changed_cells(course, name, exported):
    """The cells in which an import differs from the export, by the row's id column."""
    before, after = rows(exported), rows((course.out / name).read_text())
    assert [len(row) for row in after] == [len(row) for row in before]
    return {
        (place, before[0][column]): new
        for place, (old_row, new_row) in enumerate(zip(before, after, strict=True))
        for column, (old, new) in enumerate(zip(old_row, new_row, strict=True))
        if old.strip() != new.strip()
    }


def feedback(course, name):
    with zipfile.ZipFile(course.out / name) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas(course):
    files = {"kingada_11_501_hw.ipynb": solved(), "boli_LATE_12_502_hw-1.ipynb": solved()}
    said = course.homework(files, "--roster", course.file("r.csv", CANVAS), zipped=True)
    assert "as a Canvas download" in said and "1 late, 1 missing" in said
    assert course.grades("status") == {
        "Bo, Li (12)": "late",
        "Bo, Li (13)": "missing",
        "King, Ada": "handed in",
    }
    course.type({"King, Ada": "4.5", "Bo, Li (12)": "6"})
    course.publish()
    assert changed_cells(course, "canvas-grades.csv", CANVAS) == {
        (2, "Homework 1 (55)"): "8.5",
        (3, "Homework 1 (55)"): "9",
    }
    # Canvas takes a name's first two numbers for the student and the attachment.
    pages = feedback(course, "canvas-feedback.zip")
    pages = {tuple(filter(str.isdigit, name.split("_"))): page for name, page in pages.items()}
    assert pages.keys() == {("11", "501"), ("12", "502")}
    assert "8.5 of 10" in pages["11", "501"] and "9 of 10" in pages["12", "502"]
    course.homework(
        files, "--roster", course.file("r.csv", (course.out / "canvas-grades.csv").read_text())
    )
    assert course.grades() == {"Bo, Li (12)": "9", "Bo, Li (13)": "0", "King, Ada": "8.5"}


def test_moodle(course):
    files = {
        "Ada King_11_assignsubmission_file/hw.ipynb": solved(),
        "Li Bo_12_assignsubmission_file_hw.ipynb": solved(),
    }
    said = course.homework(files, "--roster", course.file("r.csv", MOODLE), zipped=True)
    assert "as a Moodle download" in said and "scaled from 10 points to 100" in said
    assert changed_cells(course, "moodle-grades.csv", MOODLE) == {
        (1, "Grade"): "40",
        (2, "Grade"): "32",
    }
    assert "2 days late" in course.text("feedback/Li_Bo_12.html")
    # Moodle splits a folder's name at underscores, into a name, an id and the plugin.
    pages = feedback(course, "moodle-feedback.zip")
    pages = {tuple(name.split("/")[0].split("_")[1:]): page for name, page in pages.items()}
    assert pages.keys() == {(id, "assignsubmission", "file") for id in ("11", "12")}
    assert "Ada King" in pages["11", "assignsubmission", "file"]


def test_brightspace(course):
    files = {
        "501-9 - Ada King - Feb 12, 2027 1149 AM - hw.ipynb": proved("An early idea."),
        "501-9 - Ada King - Feb 12, 2027 1149 PM - hw.ipynb": solved(),
        "502-9 - Li Bo - Feb 13, 2027 1201 AM/hw.ipynb": solved(),
        "index.html": b"<html>",
    }
    said = course.homework(files, "--roster", course.file("r.csv", BRIGHTSPACE), zipped=True)
    assert "as a Brightspace download" in said and "index.html" not in said
    assert course.grades("id") == {"Ada King": "0071", "Cy Ng": "0073", "Li Bo": "0072"}
    filled = changed_cells(course, "brightspace-grades.csv", BRIGHTSPACE)
    assert {place: grade for (place, _), grade in filled.items()} == {1: "4", 2: "3.6"}
    assert "not counted: attempt 1" in course.text()


def test_blackboard_attempts(course):
    stem = "HW_1_{}_attempt_2027-02-{}-00-00"
    files = {
        stem.format("a_king", "12-09") + "_hw.ipynb": solved(),
        stem.format("a_king", "14-09") + "_hw.ipynb": proved(),
        stem.format("a_king", "14-09") + ".txt": b"Name: Ada King (a_king)\nAssignment: HW 1",
        stem.format("30000002", "12-09") + "_hw.ipynb": solved(),
        stem.format("30000002", "12-10") + "_scan.pdf": b"%PDF",
    }
    assert "attempt 1 (2027-02-12 09:00), with 4 points" in course.homework(files)
    assert course.grades() == {"30000002": "4", "Ada King": "0"}
    assert course.grades("status") == {"30000002": "handed in", "Ada King": "late"}
    for policy in "best", "first":
        course.homework(files, "--attempt", policy)
        assert (course.grades()["Ada King"], course.runs) == ("4", 0)
    course.run("regrade", course.out, "a_king", "attempt", "2", "--reason", "She asked.")
    assert course.grades()["Ada King"] == "0"


def test_gradescope(course):
    files = {f"assignment_7_export/submission_{n}/hw.ipynb": solved() for n in (9001, 9002)}
    files["assignment_7_export/submission_metadata.yml"] = GRADESCOPE.encode()
    assert "as a Gradescope download" in course.homework(files, zipped=True)
    assert course.grades() == {"Ada King": "4", "Cy Ng": "4", "Li Bo": "3.6"}
    assert course.grades("id") == {"Ada King": "0071", "Cy Ng": "cy@uni.example", "Li Bo": "0072"}
    desk = Desk(course.out, None, "me")
    asked = {"question": "01.7", "student": desk.book.by_key["0071"].student.number}
    desk.mark(desk.answer(asked) | asked | {"points": 5})
    desk.publish()
    assert course.grades() == {"Ada King": "9", "Cy Ng": "9", "Li Bo": "3.6"}  # a group's, once


def test_work_that_came_by_email_is_the_latest_attempt(course):
    files = {
        "kingada_11_1_a.ipynb": proved(),
        "boli_12_2_a.ipynb": proved(),
        "aking.ipynb": solved(),
    }
    said = course.homework(files, "--roster", course.file("r.csv", CANVAS))
    assert course.grades()["King, Ada"] == "4" and "King, Ada, nothing says when" in said


def test_a_maximum_that_cannot_be_read_is_refused_before_anything_runs(course):
    roster = course.file("r.csv", CANVAS.replace("10.00", "ten"))
    said = course.homework({"kingada_11_1_a.ipynb": proved()}, "--roster", roster, status=1)
    assert "out of 'ten'" in said and course.runs == 0


def test_a_roster_settles_whose_loose_files_are(course):
    roster = course.file("r.csv", "name,id\nAda King,71\nBob Ray,72\nCy Ng,73\n")
    files = {"week1/hw1_king_ada.ipynb": proved(), "week1/72.ipynb": solved()}
    course.homework(files, "--roster", roster)
    assert course.grades("status") == {
        "Ada King": "handed in",
        "Bob Ray": "handed in",
        "Cy Ng": "missing",
    }
    assert course.grades()["Bob Ray"] == "4"


@pytest.mark.parametrize(
    ("name", "doubt"), [("Li Bo", "may be Li Bo (id 1) or"), ("Cy Ngg", "may be Cy Ng")]
)
def test_a_name_that_the_roster_does_not_settle_is_a_question(course, name, doubt):
    roster = course.file("r.csv", "name,id\nLi Bo,1\nLi Bo,2\nCy Ng,3\nAda,4\n")
    files = {f"{name}/a.ipynb": solved(), "ada/a.ipynb": proved()}
    said = course.homework(files, "--roster", roster, status=1)
    assert doubt in said and "--match NAME=ID" in said and course.runs == 0
    course.homework(files, "--roster", roster, "--match", f"{name}=2")
    course.homework(files)
    assert course.grades() == {"Ada": "0", "Cy Ng": "0", "Li Bo (1)": "0", "Li Bo (2)": "4"}


def test_a_namesake_who_is_not_on_the_roster_gets_nobodys_row(course):
    files = {"kingada_11_1_a.ipynb": proved(), "boli_99_2_a.ipynb": solved()}
    assert "99: not on the roster" in course.homework(
        files, "--roster", course.file("r.csv", CANVAS)
    )
    assert changed_cells(course, "canvas-grades.csv", CANVAS) == {(2, "Homework 1 (55)"): "0"}


def test_another_assignments_column_is_never_filled_unasked(course):
    files, roster = (
        {"kingada_11_1_a.ipynb": solved()},
        course.file("r.csv", CANVAS.replace("Homework 1", "HW")),
    )
    assert "Quiz (54); HW (55)" in course.homework(files, "--roster", roster, status=1)
    course.homework(files, "--roster", roster, "--column", "hw")
    assert table(course.out / "canvas-grades.csv")[1]["HW (55)"] == "4"
    with pytest.raises(ValueError, match="--column"):
        Roster("Student,ID,Section,Quiz (54)\nAda,1,A,5\n", "r").column("", "Homework 1")


@pytest.mark.parametrize(
    ("platform", "export", "file", "grade"),
    [
        (
            "blackboard",
            "Last Name,First Name,Username,Last Access,Homework 1 [Total Pts: 20 Score] |77\n"
            "King,Ada,aking,2027-02-01,\n",
            "HW_aking_attempt_2027-02-12-09-00-00_a.ipynb",
            "8",
        ),
        (
            "moodle",
            "First name,Last name,ID number,Last downloaded from this course,"
            "Assignment: Homework 1 (Real)\nAda,King,71,1800000000,-\n",
            "Ada King_5_assignsubmission_file/a.ipynb",
            "4",
        ),
    ],
)
def test_other_gradebook_exports(course, platform, export, file, grade):
    course.homework({file: solved()}, "--roster", course.file("r.csv", export))
    filled = changed_cells(course, f"{platform}-grades.csv", export)
    assert filled == {(1, rows(export)[0][-1]): grade}


def test_a_late_file_alone_joins_the_class_that_was_graded(course):
    files = {"kingada_11_1_a.ipynb": proved(), "boli_12_2_a.ipynb": proved()}
    course.homework(files, "--roster", course.file("r.csv", CANVAS))
    course.type({"King, Ada": "5", "Bo, Li (12)": "3"})
    for _ in range(2):
        course.homework({"aking.ipynb": solved()}, "--absent", "keep")
        assert course.grades() == {"Bo, Li (12)": "3", "Bo, Li (13)": "0", "King, Ada": "9"}
        assert "9 of 10" in feedback(course, "canvas-feedback.zip")["kingada_11_1_feedback.html"]


def test_an_export_with_no_grades_gains_a_column():
    roster = Roster("OrgDefinedId,Last Name,End-of-Line Indicator\n#1,=King,#\n", "r")
    assert rows(roster.filled(roster.column("", "Homework 1"), {1: 2.5}, 10)) == [
        ["OrgDefinedId", "Last Name", "Homework 1 Points Grade", "End-of-Line Indicator"],
        ["#1", "'=King", "2.5", "#"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "name,id\nZoë King,007\nLi Bo,8",
        "Class list;\r\n;\r\nStudent ID; Full Name\r\n007; Zoë  King\r\n;\r\n8;Li Bo\r\n",
        "name,id\nZoë King,007\nLi Bo,8.0\n---,\n",
        "sep=\t\nFirst name\tSurname\tID number\nZoë\tKing\t'007\nLi\tBo\t8\n",
    ],
)
def test_a_list_is_read_however_it_was_saved(text):
    people = [(person.name, *person.ids) for person in Roster(text, "r").people]
    assert people == [("Zoë King", "007"), ("Li Bo", "8")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ada,1\nBob,2", "no header"),
        ("name,id\n", "lists nobody"),
        ("name,id\nAda,1\nBob,1", "rows 2 and 3"),
        ("name,id\nKing, Ada,1", "more cells than the header"),
        ("name,id\nAda,1.23457E+11", "rounded an id"),
    ],
)
def test_a_doubtful_list_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        Roster(text, "r")


def test_an_id_that_is_shared_or_not_the_students_is_reported(course):
    def typed(id):
        notebook = proved()
        notebook["cells"].insert(2, code(f'bl.student("{id}")') | {"id": "given-id"})
        return notebook

    roster = course.file("r.csv", "name,id\nAda,a1\nBob,b2\nCy,c3\nDi,d4\n")
    ids = {"ada": " A1", "bob": "a1", "cy": "zz9", "di": "D4"}
    said = course.homework({f"{n}.ipynb": typed(id) for n, id in ids.items()}, "--roster", roster)
    assert re.findall(r".*, id .*", said) == [
        "Ada, id a1: also typed by Bob",
        "Bob, id a1: also typed by Ada",
        "Bob, id a1: not theirs, but that of Ada",
        "Cy, id zz9: not theirs: the roster has c3",
    ]
    assert "also typed by Bob" in course.text() and "Bob" not in course.text("feedback/Ada.html")
