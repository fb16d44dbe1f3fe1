"""Decks: what goes on a slide, the command, and a deck at work in a browser with no network."""

import html
import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from banditlab.book.deck import lesson_deck, meeting_deck
from banditlab.book.outline import Code, Predict, Prose, Widget, read_outline
from banditlab.book.slides import make_slides
from banditlab.book.teaching import course_plans, notebook_path, read_plans
from banditlab.book.typesetting import blocks_html
from banditlab.cli import main
from tests.pages import ROOT

from .reader import look, play_the_opening_game, slide_to

HEADER = "| Meeting | Minutes | Lesson | In class | Homework |\n| --- | --: | --- | --- | --- |\n"


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_deck_loses_nothing_of_its_lesson(path):
    parts = read_outline(path)
    slides = make_slides(parts)
    kinds = [slide.kind for slide in slides]
    screen = "".join(block for slide in slides for block in slide.body)
    notes = "".join(block for slide in slides for block in slide.notes)
    assert kinds.count("vote") == sum(isinstance(part, Predict) for part in parts)
    assert kinds.count("widget") == sum(isinstance(part, Widget) for part in parts)
    for part in parts:
        if isinstance(part, Prose):
            assert blocks_html(part.text) in notes
            if part.kind == "math_block" or part.text.startswith("**Theorem"):
                assert blocks_html(part.text) in screen
        elif isinstance(part, Code):
            assert all(figure.png in screen for figure in part.figures)


def test_the_command_makes_a_deck_of_a_notebook_of_your_own(tmp_path, capsys):
    cells = [
        "# Mine <b\n\nWhy?",
        "## Gaps\n\nScene.\n\nSome talk.\n\nA **gap** is $x < y$.\n\nMore talk.",
    ]
    nbformat.write(new_notebook(cells=[*map(new_markdown_cell, cells)]), tmp_path / "été.ipynb")
    command = ["slides", "--lesson", str(tmp_path / "été.ipynb"), "--out", str(tmp_path)]
    assert main(command) == main(command) == 0
    deck = (tmp_path / "été.html").read_text()
    body, notes = re.findall(r'<div class="body">(.*?)<footer>.*?<aside>(.*?)</aside>', deck, re.S)[
        1
    ]
    assert "<strong>gap</strong>" in body and "talk" not in body and "More talk." in notes
    assert "<h1>Mine &lt;b</h1>" in deck

    (tmp_path / "été.html").write_text("my own page")
    assert main(command) == 1
    assert "is not a deck" in capsys.readouterr().err
    assert (tmp_path / "été.html").read_text() == "my own page"


def test_the_command_makes_each_meeting_of_a_plan_of_your_own(tmp_path):
    rows = '| 1 | 20 | 9 | "The testing inequality" | Set 09 |\n| 2 | 5 | 5 | Do 05.2 |\n'
    (tmp_path / "Term.md").write_text(HEADER + rows, "utf-8-sig", newline="\r\n")
    assert main(["slides", "--plan", str(tmp_path / "Term.md"), "--out", str(tmp_path)]) == 0
    first, second = (
        html.unescape((tmp_path / f"plan-term-meeting-{n}.html").read_text()) for n in (1, 2)
    )
    assert "<h1>The testing inequality" in first and "<li>Set 09" in first
    assert "<h1>Two worlds" not in first
    assert "<h1>05.2 " in second and "<h1>05.1 " not in second


@pytest.mark.parametrize(
    ("arguments", "rows", "cause"),
    [
        ("--lesson 99", "", "numbered 0 to"),
        ("--lesson plan.md", "", "not a notebook"),
        ("--lesson 4 --meeting 1", "", "--meeting goes with --plan"),
        ("--plan five", "", "two, four, eight"),
        ("--plan 4 --meeting 5", "", "meetings [1, 2, 3, 4], got 5"),
        ("--plan plan.md", "", "must hold one table"),
        ("--plan plan.md", "| 1 | ten | 4 | All |", "line 3"),
        ("--plan plan.md", '| 1 | 10 | 4 | "Tuning M" |', 'no section "Tuning M"'),
        ("--plan plan.md", '| 1 | 10 | 4 | From "Tuning N" to "Two costs" |', "comes after"),
        ("--plan plan.md", "| 1 | 10 | 4 | 04.99 |", "no exercise 04.99"),
    ],
)
def test_a_mistake_is_named(arguments, rows, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.md").write_text(HEADER + rows)
    assert main(["slides", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "slides").exists()


def go_to(page, selector):
    page.evaluate("(s) => show(slides.findIndex((slide) => slide.matches(s)))", selector)
    return page.locator(".slide.current")


def test_a_deck_votes_slides_plays_and_gives_its_notes(reader, tmp_path):
    (tmp_path / "deck.html").write_text(lesson_deck(notebook_path(0), frames=1))
    page = reader.open(tmp_path / "deck.html")
    page.keyboard.press("PageDown")
    assert page.url.endswith("#2")

    vote = go_to(page, ".vote")
    for key in ("1", "2", "2", "2", "Shift+Digit2"):
        page.keyboard.press(key)
    assert vote.locator("output").all_inner_texts()[:2] == ["1", "2"]
    expect(vote.locator(".answer")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    expect(vote.locator(".answer")).to_be_visible()
    with page.expect_popup() as speaker:
        page.keyboard.press("s")
    expect(speaker.value.locator("body")).to_contain_text("Answer.")

    expect(page.locator("[data-playing]")).to_have_count(2)
    assert "regret" in play_the_opening_game(go_to(page, ":has([data-playing=game])"))
    box = go_to(page, ":has([data-playing=frames])").locator("[data-widget]")
    before, address = look(box), page.url
    box.get_by_role("slider").first.press("End")
    expect(box.locator("img")).not_to_have_attribute("src", before[0])
    slide_to(box, 0, 0)
    assert page.url == address and look(box)[1] != before[1]
    assert reader.fetched == {tmp_path / "deck.html"}


@pytest.mark.slow
@pytest.mark.parametrize("meeting", [1, 2, 3, 4])
def test_every_slide_of_the_four_meetings_fits_in_large_type(meeting, reader, tmp_path):
    items = [i for i in read_plans(course_plans())["Four meetings"] if i.meeting == meeting]
    (tmp_path / "deck.html").write_text(meeting_deck("Four meetings", items, frames=1))
    page = reader.open(tmp_path / "deck.html")
    expect(page.locator("[data-widget]:not([data-playing])")).to_have_count(0)
    cramped = page.evaluate("""slides.flatMap((slide, i) => {
        show(i);
        const body = slide.querySelector(".body");
        const boxes = [body, ...body.querySelectorAll("div.formula, pre")];
        const wide = boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
        const small = parseFloat(getComputedStyle(body).fontSize) < 22;
        return wide || small || body.scrollHeight > body.clientHeight + 1 ? [i + 1] : [];
    })""")
    assert cramped == []
