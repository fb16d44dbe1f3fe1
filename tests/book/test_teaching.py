"""The plans in docs/teaching.md add up, and name sections and exercises that exist."""

import re
from collections import Counter

import pytest

from banditlab.book.outline import Heading, read_outline
from banditlab.book.teaching import Item, course_plans, notebook_path, parts_of, read_plans
from banditlab.checks import find
from tests.pages import ROOT

PLANS = read_plans(course_plans())
LESSONS = {int(path.name[:2]) for path in ROOT.glob("notebooks/*.ipynb")}
# A section, and the earlier ones that define what it uses.
NEEDS = {
    "Regret is gaps times pulls": ["Arms, rewards and the horizon", "Three kinds of regret"],
    "The minimax grid": ["What a policy may know, and when", "What a batch can cost"],
    "The four panels": ["The setting"],
    "The testing inequality": ["Overlap and total variation", "Evidence and the KL divergence"],
    "Play the adversary": ["Many worlds: the tree lemma", "Every pull is a test"],
    "Rates hide constants": ["The worst case of each grid"],
    "Plan your own experiment": ["The optimal design"],
    "The noise scale is not 1": ["Thousands of headline tests"],
}


def headings(parts):
    return [part.text for part in parts if isinstance(part, Heading)]


@pytest.mark.parametrize(("name", "meetings"), [("Two", 2), ("Four", 4), ("Eight", 8)])
def test_a_plan_fills_its_meetings_and_defines_what_it_uses(name, meetings):
    lengths, shown = Counter(), []
    for item in PLANS[f"{name} meetings"]:
        lengths[item.meeting] += item.minutes
        shown += headings(parts_of(item))
    assert lengths == dict.fromkeys(range(1, meetings + 1), 90)
    for i, title in enumerate(shown):
        assert set(NEEDS.get(title, ())) <= set(shown[:i]), title


def test_the_longest_plan_has_every_lesson_and_every_section_that_is_needed():
    items = PLANS["Eight meetings"]
    assert {item.lesson for item in items} == LESSONS
    assert set(NEEDS) <= {title for item in items for title in headings(parts_of(item))}


def test_every_lesson_has_misconceptions_that_it_meets():
    table = course_plans().read_text().partition("# Misconceptions to expect\n")[2]
    rows = [row.split(" | ") for row in re.findall(r"^\| (\d.*) \|$", table, re.M)]
    titles = {number: headings(read_outline(notebook_path(number))) for number in LESSONS}
    for lesson, _, _, where in rows:
        assert set(re.findall(r'"(.+?)"', where)) <= set(titles[int(lesson)])
        for id in re.findall(r"\d\d\.\d+", where):
            assert int(find(id).id[:2]) == int(lesson)
    assert {int(row[0]) for row in rows} == LESSONS


def test_a_row_shows_the_lesson_s_opening_and_its_sections_in_order():
    item = Item(1, 10, 4, "“Tuning N”, then up to “Two costs”, and 04.1", "")
    *lesson, exercise = headings(parts_of(item))
    assert lesson == ["4. Explore, then commit", "The algorithm", "Two costs", "Tuning N"]
    assert exercise.startswith("04.1 ")
