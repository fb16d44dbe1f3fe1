"""The tool that executes notebooks for committing, and nbval's view of what it leaves."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools.run_notebooks import WIDGET_VIEW, faults, pictures, run, tidy

ROOT = Path(__file__).parents[1]
WIDGET = """
from banditlab.widgets import Explorer, figure, slider
widget = Explorer(figure()[0], lambda x: f"{1 / x}", alt="Empty.", x=slider("x", 0, 2, 1))
widget
"""


def test_nbval_passes_a_committed_widget_and_fails_an_error_in_its_callback(tmp_path):
    path = tmp_path / "lesson.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(WIDGET), new_code_cell("pass")]), path)
    assert run(path, figures=tmp_path) == []
    notebook = nbformat.read(path, 4)
    assert len(pictures(notebook)) == 1
    assert WIDGET_VIEW not in path.read_text()
    assert (tmp_path / "lesson-sheet1.png").exists()

    notebook.cells[1].source = "widget.set(x=0)"
    nbformat.write(notebook, path)
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml", "-q", path]
    command += ["-p", "no:cacheprovider"]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in report
    assert "ZeroDivisionError" in report


@pytest.mark.parametrize("source", ["1 / 0", "import warnings; warnings.warn('careful')"])
def test_a_notebook_that_fails_is_left_as_it_was(tmp_path, source):
    path = tmp_path / "lesson.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), path)
    before = path.read_bytes()
    assert run(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ({"image/png": "AAAA"}, "without alt text"),
        ({"text/plain": "PosixPath('/home/someone/log.csv')"}, "this machine"),
        ({"text/plain": "<Legend at 0x7f3adc9243d0>"}, "this machine"),
        ({"text/plain": "  0%|    | 0/8"}, "progress bar"),
        ({WIDGET_VIEW: {"model_id": "1"}}, "live widget"),
    ],
)
def test_faults_are_named(data, fault):
    cell = new_code_cell("x", outputs=[new_output("display_data", data)])
    (found,) = faults(new_notebook(cells=[cell]))
    assert fault in found


def test_cell_ids_are_stable_and_unique_and_an_exercise_keeps_its_own():
    def ids():
        graded = new_code_cell("y", id="answer", metadata={"nbgrader": {}})
        notebook = new_notebook(cells=[new_code_cell("x"), new_code_cell("x"), graded])
        tidy(notebook)
        return [cell.id for cell in notebook.cells]

    assert ids() == ids()
    assert len(set(ids())) == 3
    assert ids()[2] == "answer"
