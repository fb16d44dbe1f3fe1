"""The plans in docs/instructors.md add up, and name sections and exercises that exist."""

import re
from collections import Counter

import pytest
from banditlab.grading.reading import parse

from banditlab.checks import find
from tests.pages import ROOT

PAGE = (ROOT / "docs/instructors.md").read_text("utf-8")


def rows(heading):
    section = PAGE.partition(f"# {heading}\n")[2].partition("\n#")[0]
    return [row.split(" | ") for row in re.findall(r"^\| (\d.*) \|$", section, re.MULTILINE)]


def assert_in_lesson(lesson, text):
    [path] = ROOT.glob(f"notebooks/{int(lesson):02}_*.ipynb")
    lines = {line for cell in parse(path.read_bytes()).cells for line in cell.source.splitlines()}
    assert {f"## {title}" for title in re.findall(r'"(.+?)"', text)} <= lines
    for id in re.findall(r"\d\d\.\d+", text):
        assert int(find(id).id[:2]) == int(lesson)


@pytest.mark.parametrize(("name", "meetings"), [("Two", 2), ("Four", 4), ("Eight", 8)])
def test_a_plan_fills_its_meetings(name, meetings):
    lengths = Counter()
    for meeting, minutes, lesson, what, *_ in rows(f"{name} meetings"):
        lengths[int(meeting)] += int(minutes)
        assert_in_lesson(lesson, what)
    assert lengths == dict.fromkeys(range(1, meetings + 1), 90)


def test_every_lesson_has_misconceptions_that_it_meets():
    table = rows("Misconceptions to expect")
    for lesson, _, _, where in table:
        assert_in_lesson(lesson, where)
    assert len({row[0] for row in table}) == len(list(ROOT.glob("notebooks/*.ipynb")))
