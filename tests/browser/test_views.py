"""The widgets' controls and games, on a bare page with no kernel, as the web book has them."""

import re

import numpy as np
import pytest

from banditlab.widgets import Explorer, choice, figure, log_slider, number, slider
from banditlab.widgets.game import play, play_in_batches
from banditlab.widgets.lessons.lesson_09 import which_world
from tools.lab import new_tab

LOAD = """async (script) => {
  window.view = await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
}"""
GAME = """(state) => {
  const model = { get: (key) => state[key], set() {}, save_changes() {} };
  view.default.render({ model, el: document.body });
}"""
ECHO = """([spec, first]) => {
  window.asked = [];
  const ask = async (request) => (asked.push(request), { ...first, ...request });
  view.explorer(document.body, spec, ask, first);
}"""


@pytest.fixture(scope="module")
def tab(browser):
    return new_tab(browser, width=360)


def load(page, widget):
    page.goto("about:blank")
    page.add_style_tag(content=widget.style)
    page.evaluate(LOAD, widget.script)


def start(page, game):
    load(page, game)
    page.evaluate(GAME, game.state)
    return game.spec["deals"]


def press(page, label, times=1):
    button = page.get_by_role("button", name=label)
    button.evaluate("(button, times) => { while (times--) button.click() }", times)
    return page.get_by_role("status").inner_text()


def enabled(page):
    return page.locator("button:enabled").all_inner_texts()


def type_in(page, name, text):
    box = page.get_by_role("textbox", name=name)
    box.fill(text)
    box.press("Enter")
    return box


def show_controls(page, exact=True):
    controls = {
        "visitors": log_slider("visitors", 100, 10**6, 1_000, steps=4),
        "gap": slider("gap", -1.0, 1.0, 0.5, step=0.5),
        "rate": number("rate", 0.0, 1.0, 0.5),
        "commit": choice("<b>last batch", {"split": False, "committed": True}),
    }
    widget = Explorer(figure(size=(1, 1))[0], lambda **values: "", alt="Empty.", **controls)
    load(page, widget)
    first = widget.state["frame"] | {"png": None, "src": "data:,"}
    page.evaluate(ECHO, [widget.state["spec"] | {"exact": exact}, first])


def test_a_slider_has_a_spoken_name_and_value(tab):
    show_controls(tab)
    for name, after in [("visitors", "10,000"), ("<b>last batch", "committed")]:
        handle = tab.get_by_role("slider", name=name, exact=True)
        handle.press("ArrowRight")
        assert handle.get_attribute("aria-valuetext") == after
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("visitors", "80,000", 80_000),
        ("visitors", " 80 001 ", 80_001),
        ("visitors", "2e5", 200_000),
        ("gap", "−.25", -0.25),
        ("rate", "0.0312", 0.0312),
    ],
)
def test_a_typed_number_is_used(tab, name, text, value):
    show_controls(tab)
    type_in(tab, name, text)
    assert [request["typed"] for request in tab.evaluate("asked")] == [{name: value}]


def test_a_number_that_cannot_be_used_is_refused_by_name_and_not_shown(tab):
    show_controls(tab)
    for name, before, texts in [
        ("visitors", "1,000", ["99", "150.5", "", "lots", "0x100", "Infinity", "10,00"]),
        ("rate", "0.5", ["0,030", "3%", "-1"]),
    ]:
        for text in texts:
            assert type_in(tab, name, text).input_value() == before
            assert f"“{text}” is not a" in tab.inner_text("body")
    assert tab.evaluate("asked") == []


def test_with_frames_drawn_ahead_a_typed_number_shows_the_stop_that_is_used(tab):
    show_controls(tab, exact=False)
    assert type_in(tab, "visitors", "80,000").input_value() == "100,000"
    (request,) = tab.evaluate("asked")
    assert (request["at"]["visitors"], request["typed"]) == (3, {})


def test_the_last_pull_reveals_the_truth_and_a_new_game_hides_it(tab):
    deal = start(tab, play(horizon=12, seed=3))[0]
    blank, (worst, _, best) = tab.inner_html("svg"), np.argsort(deal["means"])
    press(tab, f"Pull arm {worst}", 4)
    assert "with 1 pull left" in press(tab, f"Pull arm {best}", 7)
    assert not re.search("mean|regret", tab.inner_text("body"), flags=re.I)

    verdict = press(tab, f"Pull arm {best}", 3)
    paid = (deal["rewards"][worst][:4] + deal["rewards"][best][:8]).count("1")
    regret = 4 * np.ptp(deal["means"])
    place = 1 + sum(rival < regret - 1e-9 for rival in deal["rivals"])
    assert verdict.startswith(f"You collected {paid}. The best was arm {best}, with mean")
    assert f"4 pulls to worse arms, for a regret of {regret:.1f}. That is place {place} " in verdict
    assert enabled(tab) == ["New game"]
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360

    press(tab, "New game")
    assert tab.inner_html("svg") == blank and len(enabled(tab)) == 4


def test_any_three_plans_use_exactly_the_horizon(tab):
    game = play_in_batches(seed=0)
    load(tab, game)
    wishes = np.random.default_rng(0).choice([0, 0, 1, 2, 7, 20, 60], (300, 3, 3))
    wishes = wishes[wishes.any(axis=2).all(axis=1)]
    script = """([spec, games]) => games.map((wishes) => {
      const batches = [];
      for (const wish of wishes) batches.push(new view.Slots(spec, { deal: 0, batches }).fit(wish));
      return batches;
    })"""
    plans = np.array(tab.evaluate(script, [game.spec, wishes.tolist()]))
    assert np.all(plans.sum(axis=(1, 2)) == 60)
    assert plans.min() == 0 and not plans[wishes == 0].any()


def test_a_batch_follows_the_sliders_and_an_empty_one_cannot_be_run(tab):
    start(tab, play_in_batches(batches=2, seed=0))
    for arm in range(3):
        type_in(tab, f"pulls of arm {arm}", "0")
    assert enabled(tab) == ["New game"]
    type_in(tab, "pulls of arm 1", "15")
    assert "Batch 2 of 2 will pull the arms 0, 45 and 0 times" in press(tab, "Run the batch")
    assert "regret" in press(tab, "Run the batch")
    assert enabled(tab) == ["New game"] and not tab.locator("input:enabled").count()


def test_a_look_at_many_pulls_cannot_be_taken_back(tab):
    deals = start(tab, which_world(seed=0))
    pulls = tab.get_by_role("slider")
    for deal in deals[:10]:
        pulls.press("End")
        pulls.press("Home")
        assert "After 1,000 pulls" in tab.get_by_role("status").inner_text()
        caption = press(tab, f"It is world {deal['world']}")
        assert "After 5 pulls" in caption
    right, expected = re.search(r"You have (\d+) of 10.*expects (\d+\.\d)", caption).groups()
    assert (int(right), float(expected)) == (10, pytest.approx(10, abs=0.15))
