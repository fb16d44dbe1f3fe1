"""What it takes for a check to carry marks: fresh inputs, a seed, an id, and an assignment."""

import copy
import json
import math
import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import banditlab as bl
from banditlab.checks import all_sheets, find, handout, limits
from banditlab.checks.blanks import why_blank
from banditlab.checks.sheet import load_sheet
from tests.checks.answers import as_student, notebook_answers


def model(id):
    return notebook_answers("solutions", id[:2])[id]


def test_the_three_printed_values_earn_nothing():
    printed = [(50_000, 3, 0.05, 0.1), (10**6, 10, 0.01, 0.5), (20_000, 2, 0.2, 0.3)]
    table = {case: model("04.4")(*case) for case in printed}
    for answer in (lambda *case: table[case]), (lambda *case: table.get(case, (1, 1))):
        assert bl.check("04.4", answer).points == 0


def test_remembered_edge_cases_do_not_rescue_a_known_mistake():
    def answer(means):
        return (means.max() - means) * (1 if len(means) == 4 and means[0] == 0.2 else -1)

    assert find("01.1").run(answer)[0].points == 0


def test_one_known_mistake_earns_the_same_under_every_seed():
    scores = {find("01.1").run(lambda means: means[0] - means, s)[0].points for s in range(30)}
    assert scores == {0.25}


def test_each_check_has_new_inputs_and_the_same_edge_cases():
    def inputs():
        seen = set()
        bl.check("01.1", lambda means: seen.add(tuple(means)) or means.max() - means)
        return seen

    assert inputs() & inputs() == {tuple(c) for c in load_sheet("01").formulas["01.1"].cases}


def test_a_record_counts_only_under_the_graders_seed():
    exercise = find("04.4")
    verdict, record = exercise.run(model("04.4"), seed=7)
    assert verdict.passed and record == exercise.run(model("04.4"), seed=7)[1]
    assert exercise.judge(record, seed=7).passed
    assert exercise.judge(record | {"seed": 7}, seed=8).points == 0


def global_generator(id):
    return lambda *args: model(id)(*args[:-1], np.random.default_rng())


@pytest.mark.parametrize(
    ("id", "words", "answer"),
    [
        ("02.4", "one too large", lambda n, sums, t, rng: model("02.4")(n, sums, t + 1, rng)),
        ("02.4", "one too small", lambda n, sums, t, rng: model("02.4")(n, sums, t - 1, rng)),
        ("02.4", "Draw from the `rng`", global_generator("02.4")),
        ("05.3", "Draw from the `rng`", global_generator("05.3")),
        ("05.3", "Draw from the `rng`", lambda *args: model("05.3")(*args[:-1], np.random)),
        ("06.3", "A nudge", lambda T, M: [int(T ** (m / M) + 0.01) for m in range(1, M + 1)]),
        (
            "07.1",
            "Use <, not <=",
            lambda means, n, active, T, gamma: (
                active
                & (
                    means[active].max() - means
                    <= math.sqrt(gamma * math.log(T * len(means)) / n[active].min())
                )
            ),
        ),
        ("08.2", "not int(x) + 1", lambda a, b, d: int(9 * (a**2 + b**2) / d**2) + 1),
    ],
)
def test_a_subtle_slip_fails_with_its_reason(id, words, answer):
    model(id)  # now, since running its notebook within the check would be a call to the library
    for seed in 0, 1:
        verdict = find(id).run(answer, seed)[0]
        assert verdict.points < verdict.possible and words in verdict.findings[0].message


def test_an_id_gives_the_same_numbers_however_it_is_typed_and_on_every_machine():
    def readers(student):
        return find("01.3").given(student).readers

    assert readers(" AB 123") == readers("ab123") == 35_000
    assert readers("") == 20_000
    assert len({repr(find("01.3").given(f"s{n}")) for n in range(150)}) > 130


def test_the_published_answer_is_recognised():
    with as_student("ab123"):
        assert "other numbers than yours" in str(bl.check("01.3", 320))
    assert bl.check("01.3", 320).passed


def test_letters_differ_between_students():
    exercise = find("03.8")
    letters = [exercise.key_for(exercise.given(f"s{n}")).expected for n in range(200)]
    assert all(30 < letters.count(letter) < 70 for letter in "ABCD")


def test_a_reading_is_named_by_its_letter():
    letter = find("03.8").key.expected
    assert all(bl.check("03.8", form).passed for form in [letter.lower(), f" ({letter}) "])
    assert "letter of one reading" in str(bl.check("03.8", 2))


def test_an_assignment_sets_the_points_and_says_what_is_not_in_it(capsys):
    questions = [find("01.1").worth(5), find("01.7").worth(10)]
    bl.assignment(json.loads(json.dumps(handout("Homework 1", questions))))
    try:
        assert bl.check("1.1", lambda means: means[0] - means).score == "1.25 of 5 points"
        bl.check("01.3", 320)
    finally:
        bl.assignment(None)
    printed = capsys.readouterr().out
    assert "Homework 1: 15 points" in printed and "01.3 is not part of Homework 1" in printed
    assert 'To reread: lesson 1, "The goal, and the best arm".' in printed


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.floats(0.5, 100).map(lambda points: round(points, 3)))
def test_a_scaled_rubric_adds_up(points):
    proof = find("12.7").worth(points)
    assert proof.points == points
    assert [*proof.rubric.values()] == pytest.approx([points / 4, points / 4, points / 2], abs=0.02)


def test_a_released_notebook_is_not_charged_for_later_questions():
    released = [sheet.as_answered(None) for sheet in all_sheets() if sheet.number <= "13"]
    assert sum(sheet.possible for sheet in released) == 160
    assert load_sheet("01").as_answered(2).possible == 11
    assert load_sheet("01").as_answered(None, ["01.8"]).possible == 11


STUB = "def gaps(means):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
RIGHT = "def gaps(means):\n    return means.max() - means"


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([STUB, RIGHT.replace("gaps", "gap")], "You defined `gap`"),
        ([RIGHT.replace("gaps", "Gaps")], "You defined `Gaps`"),
        ([f"{RIGHT}\n{STUB}"], "leftover `def gaps`"),
        ([RIGHT, STUB], "leftover `def gaps`"),
        ([STUB.replace("# YOUR CODE HERE", "result = 1")], "still reaches"),
        ([STUB], ""),
        ([STUB, "gap = 0.1"], ""),
        ([STUB, RIGHT], ""),
        (["def (", "%matplotlib inline\n" + STUB], ""),
    ],
)
def test_a_hidden_answer_is_named(cells, words):
    cause = why_blank("gaps", cells)
    assert words in cause and bool(cause) == bool(words)


def test_a_check_in_a_notebook_names_a_hidden_answer():
    cells = [f"{RIGHT}\n{STUB}", "verdict = bl.check('01.1', gaps)"]
    exec("\n".join(cells), namespace := {"bl": bl, "_ih": cells})
    assert "leftover `def gaps`" in str(namespace["verdict"])


def test_another_exercises_answer_of_the_same_name_is_no_leftover():
    cells = ["reading = 'A'", "bl.check('01.8', reading)", "reading = ..."]
    cells.append("verdict = bl.check('02.8', reading)")
    exec("\n".join(cells), namespace := {"bl": bl, "_ih": cells})
    assert namespace["verdict"].status == "unanswered"


@pytest.mark.parametrize("reported", [True, False], ids=["linux", "elsewhere"])
@pytest.mark.parametrize("wait", [time.sleep, threading.Event().wait])
def test_waiting_counts_against_the_limit_and_is_cut_short(wait, reported, monkeypatch, tmp_path):
    if not reported:
        monkeypatch.setattr(limits, "Path", lambda name: tmp_path / "missing")
    woke = []

    def answer(means):
        woke.append(wait(30))

    verdict = copy.replace(find("01.1"), seconds=0.1).run(answer)[0]
    assert verdict.status == "stopped" and woke == []
