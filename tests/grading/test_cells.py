import dataclasses
import json

import pytest

from banditlab.checks.notebook import OWN_RESULT
from banditlab.checks.sheet import load_sheet, sheet_names
from banditlab.course import course_root
from banditlab.grading.cells import is_untouched, parse
from banditlab.grading.steps import Execute, Probe, plan
from tests.grading.notebooks import FROZEN, answered, as_bytes, cell, code


def read(path):
    return parse(path.read_bytes())


@pytest.mark.parametrize("number", sheet_names())
def test_every_set_is_recognised_and_each_answer_probed_once(number):
    sheet = load_sheet(number)
    blank, worked = (
        read(course_root() / folder / f"{sheet.name}.ipynb")
        for folder in ("exercises", "solutions")
    )
    assert blank.sets == worked.sets == [number]
    assert blank.sheets()[0].questions == sheet.questions
    assert is_untouched(blank, sheet.exercises) and not is_untouched(worked, sheet.exercises)
    assert worked.has_writing and not blank.has_writing
    probes = [step for step in plan(worked, sheet.exercises) if isinstance(step, Probe)]
    assert [probe.id for probe in probes] == list(sheet.exercises)
    assert all("BEGIN SOLUTION" in probe.defined_by.source for probe in probes)


STUB = "# YOUR CODE HERE\n    raise NotImplementedError()"


@pytest.mark.parametrize(
    ("id", "source"),
    [
        ("answer-01-1", f"def gaps(means):\n    return 0\n    {STUB}"),
        ("answer-01-1", f"def gaps(means):\n    {STUB}\ngaps = max"),
        ("answer-01-3", "# YOUR CODE HERE\nsplit_regret = 3"),
        ("answer-01-3", "split_regret = 3\n# YOUR CODE HERE\nraise NotImplementedError()"),
        ("given-1", "gaps = max"),
        ("check-01-1", 'bl.check("01.1", max)'),
    ],
)
def test_any_answer_makes_a_notebook_touched(id, source):
    notebook = answered({})
    cell(notebook, id)["source"] = source
    assert not is_untouched(parse(as_bytes(notebook)), load_sheet("01").exercises)


def test_no_lesson_is_taken_for_an_exercise_set():
    lessons = sorted((course_root() / "notebooks").glob("*.ipynb"))
    assert lessons and not any(read(lesson).sheets() for lesson in lessons)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encodings_change_nothing(encoding):
    notebook = json.loads(FROZEN.read_bytes())
    for each in notebook["cells"]:
        each["source"] = "".join(each["source"]).replace("\n", "\r\n")
    text = json.dumps(notebook, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert parse(text.encode(encoding)) == read(FROZEN)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b" \n", "empty"),
        (b'{"cells": [', "not valid JSON"),
        (b"%PDF-1.7\xff\xfe", "not a Jupyter notebook"),
        (b"[1, 2]", "not a Jupyter notebook"),
        (b'{"cells": [{"cell_type": "code", "source": 3}]}', "not a Jupyter notebook"),
    ],
)
def test_what_is_no_notebook_says_why(content, reason):
    with pytest.raises(ValueError, match=reason):
        parse(content)


@pytest.mark.parametrize(
    ("sources", "id"),
    [
        (['bl.student("")'], ""),
        (['bl.student(" AB 123 ")', 'bl.student("")'], "ab123"),
        (['bl.student("typo")', "bl.student(30001)"], "30001"),
        (['me = "ab1"', "%time bl.student(id=me)", '# bl.student("cd2")'], "ab1"),
    ],
)
def test_the_last_id_typed_is_the_students(sources, id):
    assert parse(as_bytes({"cells": [*map(code, sources)]})).student == id


def test_questions_that_ask_for_the_same_name_keep_their_own_answers():
    first, second = (
        dataclasses.replace(load_sheet("01").exercises["01.3"], id=id, name="x")
        for id in ("01.3", "02.3")
    )
    cells = []
    for id, value in ("01.3", 1), ("02.3", 2):
        heading = {"cell_type": "markdown", "source": f"## {id}"}
        cells += [heading, code(f"x = {value}"), code(f'bl.check("{id}", x)')]
    steps = plan(parse(as_bytes({"cells": cells})), {"01.3": first, "02.3": second})
    probed = [(step.id, step.defined_by.source) for step in steps if isinstance(step, Probe)]
    assert probed == [("01.3", "x = 1"), ("02.3", "x = 2")]


@pytest.mark.parametrize(("answer", "runs"), [("320", False), ("shown + 1", True)])
def test_a_cell_that_shows_a_result_is_run_only_if_an_answer_uses_it(answer, runs):
    result = code("shown = 319") | {"metadata": {"tags": [OWN_RESULT]}}
    notebook = parse(as_bytes({"cells": [result, code(f"split_regret = {answer}")]}))
    assert (Execute(1, "shown = 319") in plan(notebook, load_sheet("01").exercises)) == runs
