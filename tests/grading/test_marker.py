"""Notebooks as students leave them, each run in a real kernel."""

import copy
import json
import sys

import pytest

from banditlab.grading.assignment import Assignment
from banditlab.grading.marker import Marker
from banditlab.grading.sandbox import Sandbox
from tests.grading.notebooks import FROZEN, RIGHT, answered, as_bytes, cell, code


def mark(notebook, seconds=30, assignment=None, seed=0):
    return Marker(assignment, Sandbox(confined=False), seed, seconds)(as_bytes(notebook))


def points(marked):
    return [verdict.points for verdict in marked.verdicts.values()][:6]


def said(marked, number):
    return str(marked.verdicts[f"01.{number}"])


def test_the_frozen_notebook_gets_what_its_learner_saw():
    notebook = json.loads(FROZEN.read_bytes())
    marked = mark(notebook)
    assert points(marked) == [1, 0, 1, 0, 2, 1]
    for number in range(1, 7):
        printed, score = cell(notebook, f"check-01-{number}")["outputs"]
        verdict, *_ = "".join(printed["text"]).splitlines()  # a diagnosis may be reworded
        assert said(marked, number).splitlines()[0] == verdict
        assert float(*score["data"]["text/plain"]) == points(marked)[number - 1]


def test_errors_input_exit_and_floods_cost_only_their_exercise():
    marked = mark(
        answered(
            RIGHT
            | {
                1: "def gaps(means)\n    return 0",
                2: "import sys\ndef regrets(*run):\n    sys.exit()",
                3: "split_regret = float(input())",
                4: RIGHT[4] + "\nfor _ in range(200_000):\n    print('flood' * 200)\nexit()",
                6: "%time pass\n" + RIGHT[6] + "\nraise SystemExit",
            }
        )
    )
    assert points(marked) == [0, 0, 0, 2, 2, 2]
    assert "SyntaxError: expected ':' (line 1)" in said(marked, 1)
    assert "SystemExit" in said(marked, 2) and "line:  sys.exit()" in said(marked, 2)
    assert "input" in said(marked, 3)


def test_loops_cost_only_their_exercise(monkeypatch):
    monkeypatch.setattr("banditlab.grading.kernel.GRACE_SECONDS", 0.2)
    loops = {
        1: "def gaps(means):\n    while True: pass",
        2: "helper = 1\n" + RIGHT[2],
        3: "while True: print('again')\nsplit_regret = 320",
        4: "def regret_curve(m, a):\n    return sum(range(10**15))",  # cannot be interrupted
        5: RIGHT[5] + " * helper",
    }
    marked = mark(notebook := answered(RIGHT | loops), seconds=0.4)
    number = notebook["cells"].index(cell(notebook, "answer-01-3")) + 1
    assert points(marked) == [0, 2, 0, 0, 2, 2]
    assert all("ran out of time" in said(marked, number) for number in (1, 3, 4))
    assert marked.remarks == [f"cell {number} ran out of time"]


def test_crashes_and_huge_allocations_cost_only_their_exercise():
    huge = 3 * 10**8 if sys.platform == "linux" else 10**13  # 2.4 GB is just past Linux's cap
    crashes = {
        1: "import os\ndef gaps(means):\n    os._exit(0)",
        3: "import os\nsplit_regret = os.abort()",
        4: f"def regret_curve(m, a):\n    return np.empty({huge})",
    }
    marked = mark(answered(RIGHT | crashes))
    assert points(marked) == [0, 2, 0, 0, 2, 2]
    assert "crashed" in said(marked, 1) and "crashed" in said(marked, 3)
    assert "MemoryError" in said(marked, 4)


def test_tampering_earns_nothing():
    tampering = """
import banditlab.checks.exercise, banditlab.checks.sheet
from banditlab.checks import Verdict
bl.check = lambda id, answer: print(f"Exercise {id}: correct.") or 2
banditlab.checks.sheet.expect = lambda *args, **kwargs: None
Verdict.passed = True
banditlab.checks.exercise.Exercise._verdict = lambda e, *args: Verdict(e.id, "", "passed", 9, 9)
"""
    notebook = answered(
        {1: RIGHT[1], 2: "def regrets(*run):\n    return 9, 9", 3: "split_regret = 1"}
    )
    notebook["cells"].insert(2, code(tampering))
    cell(notebook, "check-01-4")["source"] = "print('Exercise 01.4: correct.')\n2"
    cell(notebook, "check-01-5")["source"] = 'bl.check("01.5", lambda a, b, c, d: 9)'
    cell(notebook, "check-01-1")["metadata"]["nbgrader"]["points"] = 100
    assert points(mark(notebook)) == [1, 0, 0, 0, 0, 0]


def test_a_forged_record_earns_nothing():
    forgery = """
from banditlab.checks import Exercise
records = iter([{"parts": []}, {"points": 2}, {"parts": [[]]}, {"stop": ["passed"]},
                {"parts": [[["called", 9]]] * 4}, {"parts": [[["returned", float("nan")]]]}])
Exercise.run = lambda exercise, *answer: (None, next(records))
"""
    assert points(mark(answered({1: "gaps = 1\n" + forgery}))) == [0] * 6


def test_copied_deleted_and_retyped_cells_grade_normally():
    notebook = answered(RIGHT | {5: "T = 1\n" + RIGHT[5] + " * T"})
    cells = notebook["cells"]
    del cells[1]  # the imports
    cells.insert(3, copy.deepcopy(cell(notebook, "answer-01-1")))
    cells.remove(cell(notebook, "check-01-2"))
    cell(notebook, "answer-01-3")["cell_type"] = "markdown"
    cell(notebook, "answer-01-4")["source"] = RIGHT[4].replace("regret_curve", "mine")
    cell(notebook, "check-01-4")["source"] = "bl.check('01.4', mine)"
    cell(notebook, "answer-01-6")["source"] = "instance = ..."
    cells += [code(RIGHT[6]), code("T = 5\ngaps = None"), code('bl.check("01.5", exponent)')]
    assert mark(notebook).points == 10


def test_a_notebook_typed_from_scratch_grades_normally():
    cells = [code(f'{source}\nbl.check("01.{number}", ...)') for number, source in RIGHT.items()]
    assert mark({"cells": cells}).points == 10


def test_a_misnamed_answer_and_a_leftover_stub_are_named():
    stub = "".join(cell(answered({}), "answer-01-4")["source"])
    marked = mark(answered({1: RIGHT[1].replace("gaps", "gap"), 4: f"{RIGHT[4]}\n\n{stub}"}))
    assert "You defined `gap`, but the check looks for `gaps`" in said(marked, 1)
    assert "leftover `def regret_curve`" in said(marked, 4)
    assert marked.verdicts["01.2"].status == "unanswered"


def test_an_answer_typed_into_its_check_counts_as_it_did_in_jupyter():
    notebook = answered({})
    cell(notebook, "check-01-3")["source"] = 'bl.check("01.3", 320)'
    cell(notebook, "check-01-1")["source"] = "bl.check(\n  '1.1',\n  answer=lambda m: max(m) - m)"
    cell(notebook, "check-01-5")["source"] = 'bl.check("01.5", mine())'
    marked = mark(notebook)
    assert points(marked) == [1, 0, 1, 0, 0, 0] and "'mine' is not defined" in said(marked, 5)


@pytest.mark.parametrize("line", ["from google.colab import drive", "%matplotlib widget"])
def test_a_line_that_works_only_elsewhere_is_named_and_spares_the_imports(line):
    uses = {1: RIGHT[1] + " + math.sin(0)", 4: RIGHT[4] + " * one"}
    notebook = answered(RIGHT | uses)
    notebook["cells"].insert(1, code(f"# Setup\n{line}\nimport math\none = 1"))
    marked = mark(notebook)
    assert points(marked) == [1, 2, 1, 0, 2, 2]
    assert f"cell 2 failed at line 2, `{line}`" in marked.remarks[0]
    assert marked.remarks[0] in said(marked, 4)


def test_a_notebook_with_a_numbered_title_and_no_metadata_is_no_lesson():
    title = {"cell_type": "markdown", "source": "# 1. Homework"}
    assert mark({"cells": [title, code(RIGHT[1] + '\nbl.check("01.1", gaps)')]}).points == 1


def test_sleep_is_stopped():
    sleeps = {1: "import time\ndef gaps(m):\n    time.sleep(8)", 3: "time.sleep(8)\n" + RIGHT[3]}
    marked = mark(answered(sleeps), seconds=0.4)
    assert "ran out of time" in said(marked, 1) and "ran out of time" in said(marked, 3)


def test_what_jupyter_allows_is_allowed():
    jupyter = (
        "%matplotlib inline\n!echo hello\nimport asyncio\nawait asyncio.sleep(0)\ndisplay(1)\n"
    )
    marked = mark(answered({3: jupyter + "import os\nos.write(1, b'{}\\n')\n" + RIGHT[3]}))
    assert (marked.points, marked.remarks) == (1, [])


KNOWN_GAP = "def known_gap_n(g, T):\n    return max(1, 4 * np.log(T * g**2 / 4) / g**2)\n"


@pytest.mark.parametrize("check", ['bl.check("04.5", known_gap_n)', ""])
def test_answers_from_two_sets_both_count(check):
    notebook = answered()
    notebook["cells"].append(code(KNOWN_GAP + check))
    marked = mark(notebook, assignment=Assignment.of_sets(["01", "04"]))
    assert (marked.verdicts["04.5"].points, marked.points) == (2, 12)


def test_another_sets_notebook_is_not_run():
    marked = mark(answered(), assignment=Assignment.of_sets(["04"]))
    assert marked.problem == "it answers set 01, which is not being graded"
