"""Run every lesson in a real JupyterLab, and work its widgets with the mouse."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.lab import jupyterlab, new_tab
from tools.run_notebooks import pictures

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9]*.ipynb"))


@pytest.fixture(scope="module")
def lab(browser):
    with jupyterlab(new_tab(browser)) as running:
        yield running


def work_every_control(lab, widget):
    lab.call("isolate", widget)
    first = lab.look(widget)
    pictures = {first[0]}
    for slider in widget.query_selector_all("[type=range]"):
        seen = {lab.look(widget)}
        start = lab.drag(slider, 0)
        seen.add(lab.look(widget))
        lab.drag(slider, 1)
        seen.add(lab.look(widget))
        assert lab.call("errors") == []
        assert len(seen) > 1, f"dragging {slider.get_attribute('aria-label')} changes nothing"
        lab.drag(slider, start)
        pictures |= {picture for picture, _ in seen}
    for button in widget.query_selector_all("button"):
        if button.is_enabled():
            lab.click(button)
            pictures.add(lab.look(widget)[0])
    assert lab.call("errors") == []
    assert len(pictures) > 1, f"the picture never changes: {first[1]}"


# A game, a stepper and typed numbers are enough for the quick tests.
QUICK = ("00", "07", "11")
CASES = [pytest.param(p, marks=[] if p.name[:2] in QUICK else pytest.mark.slow) for p in LESSONS]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_lesson(lab, path):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    with lab.notebook(notebook):
        count = lab.call("runAll")
        assert lab.call("errors") == []
        assert lab.call("unrenderedMaths") == []
        assert len(lab.widgets()) == count >= 1
        for widget in lab.widgets():
            work_every_control(lab, widget)


SLOW_WIDGET = """
import time
from banditlab.widgets import Explorer, figure, slider

fig, ax = figure()
ax.set(xlim=(0, 100), ylim=(0, 1))
drawn = []

def draw(x):
    if x == 0:
        raise ValueError("planted")
    drawn.append(x)
    time.sleep(3 if len(drawn) == 2 else 0)  # the rest of the drag happens meanwhile
    ax.axvline(x)
    return f"{x} {len(drawn)}"

Explorer(fig, draw, alt="A line.", x=slider("x", 0, 100, 10))
"""


def test_a_drag_skips_stale_positions_and_faults_are_seen(lab):
    cells = [new_markdown_cell(r"Fine: $\mu$. Broken: $\nosuchmacro$."), new_code_cell(SLOW_WIDGET)]
    with lab.notebook(new_notebook(cells=cells)):
        lab.call("runAll")
        (widget,) = lab.widgets()
        slider = widget.query_selector("[type=range]")

        lab.drag(slider, 1, steps=15)
        position, draws = map(int, lab.look(widget)[1].split())
        assert position == 100
        assert draws < 15

        slider.press("ArrowLeft")  # JupyterLab has shortcuts of its own on these keys
        slider.press("ArrowDown")
        assert lab.look(widget)[1].startswith("98 ")

        lab.drag(slider, 0)
        assert lab.look(widget)[1] == "ValueError: planted"
        assert "ValueError: planted" in lab.call("errors")
        assert len(lab.call("unrenderedMaths")) == 1


def test_a_lesson_that_has_not_been_run_shows_every_picture_with_its_alt_text(lab):
    notebook = nbformat.read(LESSONS[0], as_version=4)
    count = len(pictures(notebook))
    with lab.notebook(notebook):
        shown = "n => lab.all('.jp-OutputArea img').filter(i => i.naturalWidth).length === n"
        lab.page.wait_for_function(shown, arg=count, polling=200)
        images = lab.page.query_selector_all(".jp-OutputArea img")
        assert all(len(image.get_attribute("alt")) > 20 for image in images)

        size = lab.page.viewport_size
        lab.page.set_viewport_size({"width": 440, "height": 800})  # 700, less the file browser
        widths = [image.evaluate("image => image.clientWidth") for image in images]
        lab.page.set_viewport_size(size)
        assert min(widths) >= 520, "a figure has shrunk until its labels cannot be read"


def test_tab_completes_the_names_that_are_imported_lazily(lab):
    cells = [new_code_cell("import banditlab as bl"), new_code_cell("")]
    with lab.notebook(new_notebook(cells=cells)):
        lab.call("runAll")
        editor = lab.page.locator(".jp-CodeCell .cm-content").last
        offered = lab.page.locator(".jp-Completer-item")
        for start, names in [
            ("bl.", {"BaSE", "Experiment", "optimal_design", "plots", "simulate", "theory"}),
            ("bl.theory.etc_", {"etc_bound", "etc_regret"}),
        ]:
            editor.fill(start)
            editor.press("Tab")
            for name in names:
                offered.filter(has_text=name).first.wait_for(state="attached")
            editor.press("Escape")
