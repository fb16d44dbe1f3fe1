import copy
import json
from itertools import pairwise

import nbformat
import pytest

from banditlab.checks.notebook import WORKED, blank, stamp
from banditlab.checks.sheet import load_sheet, sheet_names
from banditlab.checks.values import plain
from tests.checks import audit
from tests.checks.answers import ROOT, notebook_answers, table_of, verdict_of

every_set = pytest.mark.parametrize("number", sheet_names())
EXERCISES = {id: e for n in sheet_names() for id, e in load_sheet(n).exercises.items()}
every_exercise = pytest.mark.parametrize("id", EXERCISES)
every_function = pytest.mark.parametrize("id", [id for id, e in EXERCISES.items() if e.parameters])


def read(folder, sheet):
    return nbformat.read(ROOT / folder / f"{sheet.name}.ipynb", as_version=4)


@pytest.mark.parametrize("folder", ["solutions", "exercises"])
def test_notebooks_and_checks_pair_up(folder):
    assert {path.stem for path in (ROOT / folder).glob("*.ipynb")} == {*sheet_names().values()}


@every_set
def test_exercises_have_not_drifted_from_solutions(number):
    sheet = load_sheet(number)
    worked = read("solutions", sheet)
    advice = f"run tools/make_exercises.py {number}"
    assert stamp(worked, sheet) == worked, advice
    assert blank(worked, sheet) == read("exercises", sheet), advice


@every_set
def test_every_exercise_is_hinted_and_explained(number):
    sheet = load_sheet(number)
    explained = {
        cell.id.partition("-")[2]
        for cell, following in pairwise(read("solutions", sheet).cells)
        if WORKED in following.metadata.get("tags", [])
    }
    for id, exercise in {**sheet.exercises, **sheet.proofs}.items():
        assert id.startswith(f"{number}.")
        assert len(exercise.hints) >= 2, id
        assert exercise.level in ("warm-up", "core", "challenge", "written proof"), id
        assert id.replace(".", "-") in explained, id


@every_set
def test_every_exercise_has_right_and_wrong_answers(number):
    """A formula, a value and a judgement bring their own, which the tests below try."""
    table, sheet = table_of(number), load_sheet(number)
    by_hand = {id for id, e in sheet.exercises.items() if not (e.key or id in sheet.formulas)}
    assert by_hand <= table.keys() <= sheet.exercises.keys()
    for id, answers in table.items():
        assert len(answers.right) >= 1 and len(answers.wrong) >= 2, id


@every_set
@pytest.mark.parametrize("junk", [float("nan"), float("inf"), [], [float("nan")] * 3, "text", {}])
def test_junk_never_passes(number, junk):
    for id, exercise in load_sheet(number).exercises.items():
        for answer in junk, lambda *args, **kwargs: junk:
            assert not exercise.run(answer)[0].passed, id


@every_exercise
def test_the_model_answer_passes_and_the_blank_is_unanswered(id):
    model = verdict_of(id, notebook_answers("solutions", id[:2])[id])
    assert model.passed and model.points == model.possible, str(model)
    blank = verdict_of(id, notebook_answers("exercises", id[:2])[id])
    assert (blank.status, blank.points) == ("unanswered", 0), str(blank)


@pytest.mark.parametrize("id", [id for id, e in EXERCISES.items() if e.key])
def test_each_known_wrong_value_gets_its_diagnosis(id):
    for diagnosis, value in EXERCISES[id].key.mistakes.items():
        assert [finding.message for finding in verdict_of(id, value).findings] == [diagnosis]


@every_set
def test_each_known_mistake_in_a_formula_loses_points(number):
    sheet = load_sheet(number)
    for id, formula in sheet.formulas.items():
        for diagnosis, mistake in formula.mistakes.items():
            exercise = copy.replace(sheet.exercises[id], library=True)
            assert exercise.run(mistake)[0].points < exercise.points, (id, diagnosis)


@every_function
def test_remembered_results_earn_nothing(id):
    """The table has all that two checks asked, which is far more than they ever print."""
    model, table = notebook_answers("solutions", id[:2])[id], {}

    def key(args):
        return json.dumps(plain(args))  # a generator or a function is only its type's name

    def noting(*args):
        asked = key(args)
        table[asked] = plain(model(*args))
        return table[asked]

    for seed in 1, 2:
        EXERCISES[id].run(noting, seed)
    assert table
    assert EXERCISES[id].run(lambda *args: table[key(args)], seed=3)[0].points == 0


@every_set
def test_every_question_names_a_section_of_its_lesson(number):
    for id, question in load_sheet(number).questions.items():
        lesson = nbformat.read(ROOT / "notebooks" / f"{question.lesson}.ipynb", as_version=4)
        lines = [line for cell in lesson.cells for line in cell.source.splitlines()]
        assert {f"## {question.section}", f"### {question.section}"} & {*lines}, id


@every_set
def test_every_set_has_a_judgement_and_every_value_is_personal(number):
    exercises = load_sheet(number).exercises
    assert any(exercise.readings for exercise in exercises.values())
    for id, exercise in exercises.items():
        assert exercise.parameters or len(exercise.numbers) >= 30 or id in audit.POLICIES, id


@every_set
def test_a_student_with_an_id_can_earn_full_marks_but_not_by_copying(number):
    for id, (failed, copied) in audit.students(number, ["ab123", "Émile 7"]).items():
        assert (failed, copied) == ([], []), id


@pytest.mark.slow
@every_set
def test_right_answers_pass_under_other_seeds(number):
    assert not any(failed for _, failed, _ in audit.seeds(number, range(1, 4)).values())


@pytest.mark.slow
@every_set
def test_mutants_fail(number):
    for id, mutants in audit.mutations(number, seeds=[1], most=12).items():
        assert mutants.survivors == [], id
