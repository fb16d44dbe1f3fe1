"""A small edition of the web book, read in a browser whose network is cut."""

import json
import re

import pytest
from playwright.sync_api import expect

from banditlab.checks import find

from .reader import Reader, build_book, look, play_the_opening_game, slide_to

PAGES = "index.md,docs/install.md,notebooks/0[01]_*,exercises/01_*,solutions/01_*"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    options = ["-D", f"include_patterns={PAGES}", "-D", "book_frames=1", "-Q"]
    return build_book(tmp_path_factory.mktemp("small"), *options)


def test_the_game_and_a_slider_work_and_fetch_only_what_is_needed(site, reader):
    reader.open(site / "notebooks/00_play.html")
    game, slider = reader.widgets()
    assert "for a regret of" in play_the_opening_game(game)
    assert len([path for path in reader.fetched if path.suffix == ".webp"]) == 1
    before = look(slider)
    # The lesson says that the best test in a game of 600 pulls is 25 pulls an arm.
    slide_to(slider, 1, -1)
    slider.get_by_role("textbox").first.fill("25")
    slider.get_by_role("textbox").first.press("Enter")
    expect(slider).to_contain_text("No other N loses less")
    assert look(slider)[0] != before[0]
    assert "Run All" not in reader.page.locator("article").inner_text()


def test_a_prediction_comes_before_its_answer_and_its_figure(site, reader):
    page = reader.open(site / "notebooks/01_setting_and_regret.html")
    question, figure = page.locator(".predict").first, page.locator(".tag_waits img").first
    expect(question.get_by_text("Show the answer")).to_be_hidden()
    expect(figure).to_be_hidden()
    expect(page.locator(".tag_waits .cell_input").first).to_be_hidden()
    question.locator("button:not([data-right])").first.click()
    expect(question.locator("details > p").first).to_be_visible()
    expect(question.get_by_role("status")).to_have_text("Not this time.")
    expect(figure).to_be_visible()
    expect(page.locator(".predict").nth(1).locator("details")).to_be_hidden()


def test_an_exercise_gives_hints_checks_a_value_and_leads_to_its_solution(site, reader):
    page = reader.open(site / "exercises/01_setting_and_regret.html")
    box, hints = page.locator('[data-exercise="01.3"]'), find("01.3").hints
    for count in range(len(hints)):
        assert box.locator("li").all_inner_texts() == list(hints[:count])
        box.get_by_role("button", name="Hint").click()
    expect(box.get_by_role("button", name="Hint")).to_be_hidden()

    # 10,000 readers lose 0.02 each, and 4,000 lose 0.03.
    for typed, said in {
        "320": "Right.",
        " 3.2e2 ": "Right.",
        "1,600/5": "Right.",
        "0.016": "for one reader",
        "321": "close",
        "7": "not the right",
        "3,20": "Type a single number",
        "<b>": "Type a single number",
    }.items():
        box.get_by_role("textbox").fill(typed)
        box.get_by_role("textbox").press("Enter")
        assert said in box.get_by_role("status").inner_text(), typed
    assert (
        page.evaluate("diagnose('[1,000, 2/4]', {expected: [1000, 0.5], rtol: 0, atol: 0})") is None
    )

    box.get_by_role("link", name="Worked solution").click()
    page.wait_for_url("**/solutions/*")
    expect(page.get_by_role("heading", name="01.3")).to_be_in_viewport()
    assert "BEGIN SOLUTION" not in page.content()


def test_search_lands_on_the_section_whose_text_has_the_words(site, reader):
    page = reader.open(site / "search.html", "?q=slot+machines+once+called")
    page.locator("#found a").first.click()
    page.wait_for_url("**/00_play.html#your-turn")
    expect(page.get_by_role("heading", name="Your turn")).to_be_in_viewport()
    sections = json.loads(re.search(r"\[.*\]", (site / "sections.js").read_text())[0])
    assert not any(section["address"].startswith("solutions") for section in sections)
    page = reader.open(site / "search.html", "?q=<img+src=zzyzx>")
    expect(page.locator("#found")).to_have_text("No sections found.")


def test_a_dark_phone_gets_a_dark_page_and_figures_that_enlarge(site, browser):
    with Reader(browser, 390, 800, color_scheme="dark") as reader:
        page = reader.open(site / "notebooks/01_setting_and_regret.html")
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert max(map(int, re.findall(r"\d+", background))) < 60
        assert site / "_static/stix-two-math.woff2" in reader.fetched
        page.locator("article img").first.click()
        assert page.locator("dialog.enlarged img").bounding_box()["width"] > 2 * 390
        page.keyboard.press("Escape")
        expect(page.locator("dialog.enlarged")).to_be_hidden()
    assert reader.faults == []
