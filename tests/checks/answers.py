"""Turn a table of right and wrong answers into the tests of one exercise set."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from banditlab.checks import find
from banditlab.checks.notebook import WORKED
from banditlab.checks.sheet import load_sheet

ROOT = Path(__file__).parents[2]


@dataclass
class Answers:
    """Right answers unlike the solution, and (words of the diagnosis, wrong answer) pairs."""

    right: list
    wrong: list


def answers_in(notebook, sheet):
    """Run a notebook up to each check, and collect the answer that would be checked there."""
    namespace, answers = {"__name__": "__main__"}, {}
    for cell in notebook["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        if grade_id.startswith("check-"):
            id = grade_id.removeprefix("check-").replace("-", ".")
            answers[id] = namespace[sheet.exercises[id].name]
        elif cell["cell_type"] == "code" and WORKED not in cell["metadata"].get("tags", []):
            exec("".join(cell["source"]), namespace)
    return answers


@functools.cache
def notebook_answers(folder, number):
    """The answers in one of the course's notebooks."""
    sheet = load_sheet(number)
    return answers_in(json.loads((ROOT / folder / f"{sheet.name}.ipynb").read_bytes()), sheet)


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
        cases += [(id, "solution", 0), (id, "blank", 0)]
        cases += [(id, "right", place) for place in range(len(answers.right))]
        cases += [(id, "wrong", place) for place in range(len(answers.wrong))]

    @pytest.mark.parametrize(("id", "kind", "place"), cases)
    def test(id, kind, place):
        number = id.partition(".")[0]
        if kind == "blank":
            verdict = verdict_of(id, notebook_answers("exercises", number)[id])
            assert (verdict.status, verdict.points) == ("unanswered", 0), str(verdict)
        elif kind == "wrong":
            words, answer = table[id].wrong[place]
            verdict = verdict_of(id, answer, replay=place == 0)
            assert verdict.points < verdict.possible, str(verdict)
            assert any(words in finding.message for finding in verdict.findings), str(verdict)
        else:
            own = kind == "solution"
            answer = notebook_answers("solutions", number)[id] if own else table[id].right[place]
            verdict = verdict_of(id, answer, replay=own)
            assert verdict.passed and verdict.points == verdict.possible, str(verdict)

    return test
