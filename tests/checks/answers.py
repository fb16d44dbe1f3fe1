"""Turn a table of right and wrong answers into the tests of one exercise set."""

import contextlib
import functools
import importlib.util
import io
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import banditlab as bl
from banditlab.checks import find
from banditlab.checks.notebook import OWN_RESULT, WORKED
from banditlab.checks.sheet import load_sheet

ROOT = Path(__file__).parents[2]
SKIPPED = {WORKED, OWN_RESULT}


@dataclass
class Answers:
    """Right answers unlike the solution, and (words of the diagnosis, wrong answer) pairs."""

    right: list
    wrong: list


def walk(notebook):
    """Run a notebook as a grader would. Yield each answer's id, its source and the names so far."""
    namespace, source = {"__name__": "__main__"}, ""
    for cell in notebook["cells"]:
        role, _, label = cell["metadata"].get("nbgrader", {}).get("grade_id", "").partition("-")
        if role == "check":
            yield label.replace("-", "."), source, namespace
        elif cell["cell_type"] == "code" and not SKIPPED & {*cell["metadata"].get("tags", [])}:
            exec("".join(cell["source"]), namespace)
            source = "".join(cell["source"]) if role == "answer" else source


def answers_in(notebook, sheet):
    """Collect the answer that each of a notebook's checks would be given."""
    return {id: namespace[sheet.exercises[id].name] for id, _, namespace in walk(notebook)}


def read(folder, number):
    """One of the course's notebooks."""
    return json.loads((ROOT / folder / f"{load_sheet(number).name}.ipynb").read_bytes())


@contextlib.contextmanager
def as_student(id):
    """Work quietly under a student's id."""
    with contextlib.redirect_stdout(io.StringIO()):
        bl.student(id)
        try:
            yield
        finally:
            bl.student("")


@functools.cache
def notebook_answers(folder, number):
    """The answers in one of the course's notebooks."""
    with as_student(""):
        return answers_in(read(folder, number), load_sheet(number))


def verdict_of(id, answer, replay=True):
    """Check an answer as a learner does, and see that a grader would say the same."""
    verdict, record = find(id).run(answer)
    if replay:
        replayed = find(id).judge(json.loads(json.dumps(record)))
        assert str(replayed) == str(verdict), "a check must depend only on what `answer` returns"
    return verdict


def answer_tests(table):
    """Make the test function for a table of `Answers` by exercise id."""
    cases = []
    for id, answers in table.items():
        cases += [(id, "right", place) for place in range(len(answers.right))]
        cases += [(id, "wrong", place) for place in range(len(answers.wrong))]

    @pytest.mark.parametrize(("id", "kind", "place"), cases)
    def test(id, kind, place):
        if kind == "wrong":
            words, answer = table[id].wrong[place]
            verdict = verdict_of(id, answer, replay=place == 0)
            assert verdict.points < verdict.possible, str(verdict)
            assert any(words in finding.message for finding in verdict.findings), str(verdict)
        else:
            verdict = verdict_of(id, table[id].right[place], replay=False)
            assert verdict.passed and verdict.points == verdict.possible, str(verdict)

    return test


def table_of(number):
    """The `Answers` of a set by id, as far as it has any."""
    name = f"tests.checks.test_set_{number}"
    return importlib.import_module(name).ANSWERS if importlib.util.find_spec(name) else {}
