"""The whole web book, built as it is published and read on a phone whose network is cut."""

import json
import re

import pytest
from playwright.sync_api import expect

from banditlab.checks.sheet import all_sheets
from tests.pages import ROOT

from .reader import Reader, build_book, look, play_the_opening_game, slide_to

pytestmark = pytest.mark.slow
LESSONS = sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb"))
CUT_OFF = """() => [...document.querySelectorAll("article .formula:not(.scrolls) > math")]
    .filter((math) => !math.closest("td, th") && math.checkVisibility())
    .filter((math) => math.getBoundingClientRect().right > innerWidth - 8)
    .map((math) => math.textContent)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_book(tmp_path_factory.mktemp("whole"), "-W")


@pytest.fixture
def phone(browser):
    with Reader(browser, 390, 800) as reader:
        yield reader
    assert reader.faults == []


def assert_fits(page):
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    page.wait_for_function(f"({CUT_OFF})().length === 0")
    assert page.evaluate("document.documentElement.scrollWidth") == 390, page.url


def test_the_site_is_small_and_nearly_all_of_it_works_without_a_kernel(site):
    assert sum(path.stat().st_size for path in site.rglob("*")) <= 80e6
    kinds = [re.search(r'"kind": "(\w+)"', p.read_text())[1] for p in site.glob("frames/*/*.js")]
    assert kinds.count("still") <= 2 and len(kinds) > len(LESSONS)
    outside = r'<(?:script|img|link|iframe)[^>]* (?:src|href)="(?:https?:)?//'
    assert [p.name for p in site.rglob("*.html") if re.search(outside, p.read_text())] == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_slider_of_a_lesson_moves(lesson, site, phone):
    page = phone.open(site / f"notebooks/{lesson}.html")
    assert sum(path.stat().st_size for path in phone.fetched) <= 2e6
    moved = 0
    for box in phone.widgets():
        kind = box.get_attribute("data-playing")
        if kind == "still":
            expect(box).to_contain_text("needs Python")
        elif kind == "game":
            before = box.inner_text()
            box.get_by_role("button").first.click()
            assert box.inner_text() != before
        else:
            for i, slider in enumerate(box.get_by_role("slider").all()):
                start, seen = int(slider.input_value()), set()
                for stop in (0, -1, start):
                    slide_to(box, i, stop)
                    seen.add(look(box))
                assert len(seen) > 1, slider.get_attribute("aria-label")
                moved += 1
            for button in box.locator("button:enabled").all()[:1]:
                before = look(box)
                button.click()
                expect(box.locator("img")).not_to_have_attribute("src", before[0])
    assert moved
    assert_fits(page)


def test_the_opening_game_is_played_to_its_end_and_again(site, phone):
    phone.open(site / "notebooks/00_play.html")
    game = next(phone.widgets())
    assert "for a regret of" in play_the_opening_game(game)
    game.get_by_role("button", name="New game").click()
    expect(game).to_contain_text("60 pulls")


@pytest.mark.parametrize("sheet", all_sheets(), ids=lambda sheet: sheet.name)
def test_each_plain_value_gets_the_verdict_of_its_python_check(sheet, site, phone):
    page = phone.open(site / f"exercises/{sheet.name}.html")
    expect(page.get_by_role("link", name="Worked solution")).to_have_count(len(sheet.questions))
    for id, exercise in sheet.exercises.items():
        if exercise.key is None:
            continue
        form = page.locator(f'[data-exercise="{id}"] form')
        key = json.loads(form.get_attribute("data-key"))
        for value in (key["expected"], *key["mistakes"].values()):
            form.get_by_role("textbox").fill(repr(value))
            form.get_by_role("textbox").press("Enter")
            verdict = exercise.run(value)[0]
            said = verdict.findings[0].message if verdict.findings else "Right."
            assert form.get_by_role("status").text_content() == said, (id, value)
    assert_fits(page)
