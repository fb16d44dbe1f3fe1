"""Time every slider of every lesson in a real JupyterLab, beside plain `interact`.

A move is an arrow key on the slider. It ends when the browser has decoded the new picture.
"""

import gc
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import ipywidgets
import nbformat
from IPython.display import display
from playwright.sync_api import ElementHandle

from banditlab.widgets import Explorer
from tools.lab import Lab, jupyterlab

from .report import Row

ROOT = Path(__file__).parents[1]
MOVES = 10  # and then back to the start
SHOW_TWINS = f"""import sys
sys.path.insert(0, {str(ROOT)!r})
from benchmarks.sliders import show_twins
show_twins()"""


def show_twins() -> None:
    """In a lesson's kernel: show each widget's figure again, under plain `interact`.

    The twin runs the same drawing code, and then has the inline backend lay out and render the
    whole figure. It is spared making a new figure, as most uses of `interact` would.
    """
    widgets = [found for found in gc.get_objects() if type(found) is Explorer]
    for widget in widgets:
        if not any(slider.slides for slider in widget.sliders.values()):
            continue

        def redraw(widget: Explorer = widget, /, **values: Any) -> None:
            widget.painter.update(lambda: widget.draw(**widget.values | values))
            widget.painter.figure.set_layout_engine("constrained")
            display(widget.painter.figure)

        sliders = {
            name: ipywidgets.SelectionSlider(
                description=slider.description, options=slider.options, index=slider.index
            )
            for name, slider in widget.sliders.items()
            if slider.slides
        }
        output = ipywidgets.interactive_output(redraw, sliders)
        label = ipywidgets.Label(widget.alt).add_class("twin-alt")
        display(ipywidgets.VBox([*sliders.values(), output, label]).add_class("twin"))


def time_sliders(lab: Lab, widget: ElementHandle) -> dict[str, float]:
    """Return the median milliseconds of a move, for each slider that changes the picture."""
    lab.call("isolate", widget)
    medians = {}
    for slider in widget.query_selector_all("[type=range], .widget-slider"):
        times = lab.call("timeMoves", widget, slider, MOVES)
        if times:
            name = (
                slider.get_attribute("aria-label") or slider.query_selector("label").text_content()
            )
            medians[name] = median(times)
    return medians


def measure_lesson(lab: Lab, path: Path) -> list[tuple[str, float, float]]:
    """Return each slider's name, and its time in our widget and under `interact`."""
    notebook = nbformat.read(path, as_version=4)
    with lab.notebook(notebook):
        lab.call("runAll")
        ours = {
            widget.query_selector("img").get_attribute("alt"): time_sliders(lab, widget)
            for widget in lab.widgets()
            if widget.query_selector("img") and widget.query_selector("[type=range]")
        }
        lab.call("runNewCell", SHOW_TWINS, ".twin img", len(ours))
        found = []
        for twin in lab.page.query_selector_all(".twin"):
            times = ours[twin.query_selector(".twin-alt").text_content()]
            plain = time_sliders(lab, twin)
            found += [(name, times[name], plain[name]) for name in times]
        if errors := lab.call("errors"):
            raise RuntimeError(f"{path.name} failed: {errors}")
    return found


def measure(lessons: str = "[0-9]*") -> Iterator[Row]:
    """Yield two rows for each lesson: its slowest slider, and its least gain on `interact`."""
    with jupyterlab() as lab:
        for path in sorted(ROOT.glob(f"notebooks/{lessons}.ipynb")):
            if not (found := measure_lesson(lab, path)):
                continue
            what = f"Lesson {path.name[:2]}, {len(found)} sliders"
            each = "; ".join(f"{name}: {ours:.0f}" for name, ours, _ in found)
            limit = 300 if path.name.startswith("08") else 50
            slowest = max(ours for _, ours, _ in found)
            yield Row(f"{what}: slowest", slowest, "ms", at_most=limit, detail=each)
            name, ours, plain = max(found, key=lambda slider: slider[1] / slider[2])
            detail = f"{name}: {ours:.0f} ms against {plain:.0f} ms"
            ratio = ours / plain
            yield Row(f"{what}: worst ratio", ratio, "× interact", None, 0.5, detail)
