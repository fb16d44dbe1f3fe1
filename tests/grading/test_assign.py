"""`banditlab assign`, and what becomes of its notebook."""

import base64
import json
import zlib

import nbformat
import pytest

from banditlab.checks.notebook import without_explanations
from banditlab.checks.sheet import load_sheet, sheet_names
from banditlab.cli import main
from banditlab.grading.assignment import Assignment
from banditlab.grading.bundle import bundled_seed
from banditlab.grading.cells import parse
from banditlab.grading.homework import make_homework
from banditlab.grading.marker import Marker
from banditlab.grading.outcome import Outcome
from banditlab.grading.sandbox import Sandbox
from banditlab.grading.workers import mark_all
from tests.grading.notebooks import as_bytes, code, write_folder
from tests.grading.own_set import ANSWERS, OWN_SET, TOML, filled_in, write_assignment
from tests.pages import ROOT, blocks

BUILDS_ON = """
sheet.value("hw.4", "W", name="width", **about, expected=1, solution="width = 1 + 0 * radius(1, 1)")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instructor")
    assert main(["assign", str(write_assignment(folder))]) == 0
    return folder


@pytest.fixture(scope="module")
def marker(folder):
    return Marker(Assignment.read(folder / "hw2.toml"), Sandbox(confined=False), seed=7)


def points(outcome):
    return {id: verdict.points for id, verdict in outcome.verdicts.items()}


def test_students_get_one_valid_notebook_with_no_secret_in_it(folder):
    [path] = (folder / "hw2/student").iterdir()
    nbformat.validate(nbformat.read(path, as_version=4))
    notebook = parse(path.read_bytes())
    assert notebook.ids == {"01.1", "hw.1", "hw.2", "hw.3"}
    text = path.read_text() + zlib.decompress(base64.b64decode(notebook.handout["own"])).decode()
    assert "15 points. Due on Friday 12 February 2027 at 23:59" in text
    assert text.count("Replace each") == 1 and "These go with" not in text
    assert "01.1 Gaps (warm-up, 4 points)" in text and "A nudge." in text
    for secret in "np.log(2 / delta)", "987654", "31337", "31_337", "The trick.", "Ergo.":
        assert secret not in text
    assert "SOLUTION" not in text and str(bundled_seed(folder / "hw2/gradescope.zip")) not in text


def test_exactly_the_assignments_questions_count(folder, marker):
    notebook = filled_in(folder, student=" AB123")
    notebook["cells"] += [code('bl.check("01.3", 320)')]
    notebook = json.loads(json.dumps(notebook).replace(r"\"01.1\": 4", r"\"01.1\": 400"))
    [outcome] = mark_all(marker, [as_bytes(notebook)], bar=False)
    assert points(outcome) == {"01.1": 4, "hw.1": 3, "hw.2": 2}
    assert (outcome.student, outcome.sources, outcome.remarks) == ("ab123", ANSWERS, [])


def test_the_same_work_gets_the_same_feedback_and_another_secret_other_inputs(folder, marker):
    one_tail = {"hw.1": ANSWERS["hw.1"].replace("2 / delta", "1 / delta")}
    work = as_bytes(filled_in(folder, one_tail))
    outcome = marker(work)
    said = str(outcome.verdicts["hw.1"])
    assert "One tail only." in said and "987654" not in said
    assert Outcome.from_json(json.loads(json.dumps(marker(work).to_json()))) == outcome
    other = Marker(marker.assignment, marker.sandbox, seed=8)
    assert str(other(work).verdicts["hw.1"]) != said and other.fingerprint != marker.fingerprint


def test_a_classmates_value_is_wrong_and_there_is_one_try_at_it(folder, marker):
    exercise = marker.assignment.exercises["hw.2"]
    mine, theirs = (31_337 * exercise.given(id).n for id in ("ab123", "cd456"))
    assert mine != theirs
    notebook = filled_in(folder, {"hw.2": f"needed = {mine}"})
    notebook["cells"] += [code(f'bl.student("ab123")\nbl.check("hw.2", {theirs})')]
    assert points(marker(as_bytes(notebook)))["hw.2"] == 0


def test_check_shows_the_assignments_points(folder, tmp_path, capsys):
    write_folder(tmp_path, {"hw2.ipynb": filled_in(folder, ANSWERS | {"hw.1": "radius = max"})})
    assert main(["check", str(tmp_path / "hw2.ipynb")]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "hw2 #x? 4 of 4 11 more are marked after you hand in; id ab123" in printed
    assert "Exercise hw.1 (A radius): not right yet" in printed


def test_a_second_run_keeps_the_seed_and_no_edit_is_lost(tmp_path, capsys):
    path = write_assignment(tmp_path, 'title = "T"\n[points]\n"01.7" = 1')
    seeds = set()
    for _ in range(2):
        assert main(["assign", str(path)]) == 0
        seeds.add(bundled_seed(tmp_path / "hw2/gradescope.zip"))
    assert len(seeds) == 1 and None not in seeds
    notebook = tmp_path / "hw2/student/hw2.ipynb"
    notebook.write_text(edited := notebook.read_text().replace("# T", "# Mine"))
    assert main(["assign", str(path)]) == 1 and "changed by hand" in capsys.readouterr().err
    assert notebook.read_text() == edited


@pytest.mark.parametrize(
    ("toml", "own_set", "words"),
    [
        (TOML, OWN_SET.replace("= 31_337", "= 31"), '"hw.2": the grader fails the model answer'),
        (
            TOML.replace('"hw.1"', '"hw.4"'),
            OWN_SET + BUILDS_ON,
            '"hw.4" builds on the answer to hw.1',
        ),
        (TOML.replace('"01.1"', '"hw.4"'), OWN_SET + BUILDS_ON, "so put hw.1 above it"),
    ],
    ids=["model", "missing", "order"],
)
def test_an_assignment_that_cannot_be_proved_is_not_written(tmp_path, capsys, toml, own_set, words):
    assert main(["assign", str(write_assignment(tmp_path, toml, own_set))]) == 1
    assert words in capsys.readouterr().err and not (tmp_path / "hw2").exists()


def full_marks(ids):
    """Whether the model notebook of these questions runs without an error, to every point."""
    assignment = Assignment("T", dict.fromkeys(ids, 3))
    model = without_explanations(make_homework(assignment).worked)
    for cell in model.cells:
        cell.metadata.pop("tags", None)
    outcome = Marker(assignment, Sandbox(confined=False))(nbformat.writes(model).encode())
    return (outcome.points, outcome.remarks) == (3 * len(assignment.exercises), [])


@pytest.mark.slow
def test_the_whole_course_makes_one_assignment():
    assert full_marks(Assignment.of_sets(sheet_names()).points)


@pytest.mark.parametrize("number", [pytest.param(n, marks=pytest.mark.slow) for n in sheet_names()])
def test_every_question_can_stand_alone(number):
    """Run here, in a namespace of its own: a kernel for each would take minutes."""
    for id, exercise in load_sheet(number).exercises.items():
        model = without_explanations(make_homework(Assignment("T", {id: 1})).worked)
        names = {}
        for cell in model.cells:
            if cell.cell_type == "code" and not cell.source.startswith(("bl.check", "# The q")):
                exec(cell.source, names)
        assert exercise.run(names[exercise.name])[0].passed, id


def test_the_manuals_example_does_what_it_shows(tmp_path, monkeypatch, capsys):
    page = ROOT / "docs/assignments.md"
    (first, more), [own_set] = blocks(page, "toml"), blocks(page, "python")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hw2.toml").write_text(first)
    assert main(["assign", "hw2.toml"]) == 0
    shown, printed = blocks(page, "console")[0], capsys.readouterr().out.replace("\\", "/")
    assert printed.splitlines()[:4] == shown.splitlines()[1:5]

    (tmp_path / "hw2.toml").write_text(first + more)
    (tmp_path / "set_hw_extras.py").write_text(own_set)
    assert main(["assign", "hw2.toml"]) == 0
    assert "earn 18 of 18" in capsys.readouterr().out


def test_a_published_answer_that_a_question_builds_on_is_given_with_a_note(tmp_path):
    toml = 'title = "T"\nown = "sets"\n[points]\n"hw.4" = 1'
    assignment = Assignment.read(write_assignment(tmp_path, toml, OWN_SET + BUILDS_ON))
    assignment.sheets["hw"].own = False  # as if it were one of the course's
    homework = make_homework(assignment)
    assert homework.notes == ["hw.4 builds on hw.1, so the notebook gives that answer away."]
    [given] = [cell.source for cell in homework.blank.cells if "def radius" in cell.source]
    assert "np.log(2 / delta)" in given and "SOLUTION" not in given
