"""An assignment's file, and the mistakes that can be made in it."""

import pickle
from datetime import datetime

import pytest

from banditlab.checks.sheet import load_sheet
from banditlab.grading.assignment import Assignment
from tests.grading.own_set import TOML, write_assignment

TITLE, POINTS = 'title = "T"\n', '[points]\n"04.4" = 5\n'
DUE = "due = 2027-02-12T23:59:00-05:00\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.toml").write_text(text, encoding, newline="")
    return Assignment.read(tmp_path / "a.toml")


def test_questions_have_the_files_order_and_points(tmp_path):
    assignment = read(tmp_path, TITLE + '[points]\n"05.2" = 1.5\n"04.8" = 10\n"04.4" = 5')
    assert list(assignment.questions) == ["05.2", "04.8", "04.4"] and assignment.possible == 16.5
    assert [exercise.points for exercise in assignment.exercises.values()] == [1.5, 5]
    assert list(assignment.proofs["04.8"].rubric.values()) == [2.5] * 4
    assert load_sheet("04").exercises["04.4"].points == 2


def test_a_file_from_notepad_without_quotes_or_zeros_means_the_same(tmp_path):
    saved = read(tmp_path, 'title = "Übung"\r\n[points]\r\n4.4 = 5\r\n04.8 = 1\r\n', "utf-8-sig")
    assert (saved.title, saved.points) == ("Übung", {"04.4": 5, "04.8": 1})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (POINTS, "title is missing"),
        ("title = 2\n" + POINTS, "title must be text"),
        ("title = Homework\n" + POINTS, "line 1.*title = Homework"),
        ('titel = "T"\n' + POINTS, "titel is not a key.*Did you mean title"),
        (TITLE, "points lists no question"),
        (TITLE + '"04.4" = 5', r"04.4 is not a key.*under a line \[points\]"),
        (TITLE + 'points = ["04.4"]', "points must be a table"),
        (TITLE + POINTS + DUE, r"due stands under \[points\]"),
        (TITLE + POINTS + '"04.99" = 1', 'points."04.99": there is no exercise'),
        (TITLE + POINTS + '"77.1" = 1', 'points."77.1": there is no exercise set'),
        (TITLE + POINTS + '"hw.1" = 1', 'points."hw.1".*own sets are looked for in'),
        (TITLE + POINTS + '"4.4" = 1', 'points."4.4": 04.4 is listed twice'),
        (TITLE + POINTS + '"04.4" = 1\n', 'line 4.*"04.4" = 1'),
        *[
            (TITLE + POINTS + f'"04.5" = {value}', 'points."04.5" must be a number above 0')
            for value in ("0", "-1", "nan", "inf", "true", '"5"', "0.333")
        ],
        (TITLE + "due = 2027-02-12\n" + POINTS, "due must be a date, a time and the offset"),
        (TITLE + "due = 2027-02-12T23:59:00\n" + POINTS, "due must be"),
        (TITLE + 'own = "nowhere"\n' + POINTS, "own must name a folder"),
        (TITLE + "[late]\npercent_per_day = 5\n" + POINTS, "late needs a due date"),
        (TITLE + DUE + "[late]\nper_day = 5\n" + POINTS, "late.per_day.*percent_per_day"),
        (TITLE + DUE + "[late]\nat_most = 150\n" + POINTS, "late.at_most must be.*0 to 100"),
    ],
)
def test_a_mistake_is_named_with_its_key(tmp_path, text, words):
    with pytest.raises(ValueError, match=f"a.toml: .*{words}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("handed_in", "days", "share"),
    [
        ("2027-02-13T04:59:00+00:00", 0, 0),
        ("2027-02-13T00:14:00", 0, 0),
        ("2027-02-13T00:14:01", 1, 0.2),
        ("2027-02-14T00:00:00-05:00", 2, 0.4),
        ("2027-03-01T00:00:00-05:00", 17, 0.5),
    ],
)
def test_each_day_begun_costs_its_share(tmp_path, handed_in, days, share):
    late = "[late]\npercent_per_day = 20\nat_most = 50\ngrace_minutes = 15\n"
    assignment = read(tmp_path, TITLE + DUE + late + POINTS)
    assert assignment.days_late(datetime.fromisoformat(handed_in)) == days
    assert assignment.penalty(days) == share


def test_whole_sets_keep_their_own_points():
    assignment = Assignment.of_sets(["5", "04_explore_then_commit", "04"])
    assert list(assignment.questions) == [*load_sheet("04").questions, *load_sheet("05").questions]
    assert assignment.points["04.8"] == 4


def test_own_sets_reach_another_process(tmp_path):
    assignment = Assignment.read(write_assignment(tmp_path, TOML))
    assert assignment.exercises["hw.1"].own
    assert pickle.loads(pickle.dumps(assignment)).exercises["hw.1"].points == 3
