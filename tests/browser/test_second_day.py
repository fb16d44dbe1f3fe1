"""A learner's first two days with lesson 0, in JupyterLab with its default settings."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tools.lab import jupyterlab, new_tab

LESSON = Path(__file__).parents[2] / "notebooks/00_play.ipynb"
SLOW_SIMULATION = """
import os, time
os.environ.pop("TQDM_DISABLE", None)

def dawdler(pulls):
    time.sleep(0.04)
    return 0

slow = bl.simulate(dawdler, bandit, horizon=10, runs=10, seed=0)
"""
COMPLAINTS = """lab.all(".jp-OutputArea-output").filter((output) => output.checkVisibility())
  .flatMap((output) => output.textContent.match(/Error displaying.*|Loading widget/) ?? [])"""
ON_SCREEN = """(element) => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const corners = [[left + 3, top + 3], [right - 3, bottom - 3]];
  return corners.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
}"""


def run_all_from_the_menu(lab):
    lab.page.get_by_role("menuitem", name="Run", exact=True).click()
    lab.page.get_by_text("Run All Cells", exact=True).last.click()
    lab.call("ranAll")


def first_day(lab):
    """Return the caption of each widget as it was left, and a digest of the slider's picture."""
    page = lab.page
    lab.call("open", LESSON.name)
    assert page.locator(".banditlab-still img").first.evaluate(ON_SCREEN)
    run_all_from_the_menu(lab)
    game, explorer = lab.widgets()
    page.wait_for_function(ON_SCREEN, arg=game, polling=200)  # with no scrolling
    assert lab.call("stills") == [] and page.evaluate("lab.sawProgress")
    for _ in range(3):
        lab.click(game.query_selector("button"))
    before = lab.look(game)

    lab.call("save")
    lab.visit(page.url)  # a reload, with the kernel still running
    lab.call("open", LESSON.name)
    lab.call("ranAll")
    game, explorer = lab.widgets()
    assert lab.look(game) == before
    lab.click(game.query_selector("button"))
    box = explorer.query_selector_all("[type=text]")[1]
    box.fill("317")
    box.press("Enter")
    left = lab.look(game), lab.look(explorer)
    assert "56 pulls left" in left[0][1] and "Over 317 pulls" in left[1][1]
    lab.call("save")
    return left


@pytest.mark.slow
def test_the_second_day_shows_what_the_first_day_left(browser, tmp_path):
    notebook = nbformat.read(LESSON, 4)
    notebook.cells.append(new_code_cell(SLOW_SIMULATION))
    (tmp_path / "notebooks").mkdir()
    nbformat.write(notebook, path := tmp_path / "notebooks" / LESSON.name)
    with jupyterlab(new_tab(browser, 1366, 768), home=tmp_path) as lab:
        game, explorer = first_day(lab)

    left_by_the_bar = nbformat.read(path, 4).cells[-1].outputs
    assert not any(out.get("text") or any(out.get("data", {}).values()) for out in left_by_the_bar)

    with jupyterlab(new_tab(browser, 1366, 768), home=tmp_path) as lab:
        for trusted in (True, False):
            lab.call("open", LESSON.name)
            assert lab.call("restored") == trusted
            (_, caption), still = lab.call("stills")
            assert (caption, tuple(still)) == (game[1], explorer)
            picture = lab.page.locator(".banditlab-still img").first
            assert picture.get_attribute("src") not in LESSON.read_text()
            assert lab.page.evaluate(COMPLAINTS) == []
            if trusted:
                lab.call("close")
                edited = nbformat.read(path, 4)  # as if copied from another machine
                edited.cells[0].source += " "
                nbformat.write(edited, path)

        run_all_from_the_menu(lab)  # the advice under each still
        assert len(lab.widgets()) == 2 and lab.call("errors") == []
