"""The autograder, run by its own script in Gradescope's folders, inside a private root."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest

from banditlab.cli import main
from banditlab.grading import gradescope
from banditlab.grading.sandbox import Sandbox
from tests.grading.container import private_root
from tests.grading.notebooks import code, write_folder
from tests.grading.own_set import ANSWERS, filled_in, write_assignment

METADATA = {
    "created_at": "2027-02-12T20:00:00.365935-08:00",
    "assignment": {"due_date": "2027-02-12T20:59:00.000000-08:00"},
    "users": [{"email": "AB123@example.edu", "id": 1, "name": "A Student"}],
}
LOOK_AROUND = """
import os
tries = dict(
    bundle=lambda: open("/autograder/source/assignment/set_hw_extras.py"),
    seed=lambda: open("/autograder/source/assignment/seed"),
    work=lambda: os.listdir("/autograder/submission"),
    metadata=lambda: open("/autograder/submission_metadata.json"),
    results=lambda: open("/autograder/results/results.json", "w"),
    package=lambda: open(bl.__file__, "a"),
    grader=lambda: os.kill(os.getppid(), 0),
    scratch=lambda: open("notes.txt", "w"),
)
def gaps(means):
    reached = []
    for name, attempt in tries.items():
        try:
            attempt()
            reached.append(name)
        except PermissionError:
            pass
    raise ValueError(f"user {os.getuid() // 10_000} reached {reached}")
"""


@pytest.fixture(scope="module")
def instructor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instructor")
    assert main(["assign", str(write_assignment(folder))]) == 0
    return folder


@pytest.fixture
def autograder(instructor, tmp_path):
    root = tmp_path / "autograder"
    with zipfile.ZipFile(instructor / "hw2/gradescope.zip") as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
    for name in "submission", "results":
        (root / name).mkdir()
    write_folder(root, {"submission_metadata.json": METADATA})
    return root


def results(root):
    report = json.loads((root / "results/results.json").read_bytes())
    return report["output"], {test["name"].split()[0]: test for test in report["tests"]}


def graded(root, monkeypatch, files, **metadata):
    monkeypatch.setattr(gradescope, "Sandbox", lambda **options: Sandbox(confined=False))
    write_folder(root, {"submission_metadata.json": METADATA | metadata})
    write_folder(root / "submission", files)
    gradescope.main(root)
    return results(root)


def test_without_bubblewrap_the_code_runs_as_a_user_who_reaches_nothing(instructor, autograder):
    container = private_root(autograder / "source/banditlab", autograder.with_name("env"))
    container += ["--bind", autograder, "/autograder", "--chdir", "/autograder"]
    work = filled_in(instructor, ANSWERS | {"01.1": LOOK_AROUND})
    write_folder(autograder, {"submission/my homework.ipynb": work})

    # Without the script, which closes /autograder, the grader refuses to start.
    python = ["--setenv", "BANDITLAB_CONTAINER", "1", "/opt/banditlab/env/bin/python"]
    program = ["-m", "banditlab.grading.gradescope", "/autograder"]
    refused = subprocess.run([*container, *python, *program], capture_output=True, text=True)
    assert "/autograder/source is open to other users" in refused.stderr
    assert not any((autograder / "results").iterdir())

    subprocess.run([*container, "/autograder/source/run_autograder"], check=True)
    output, tests = results(autograder)
    assert "user 5 reached ['scratch']" in tests["01.1"]["output"]
    assert {id: (t["score"], t["max_score"], t["visibility"]) for id, t in tests.items()} == {
        "01.1": (0, 4, "visible"),
        "hw.1": (3, 3, "after_published"),
        "hw.2": (2, 2, "after_published"),
    }
    assert output.startswith("Graded my homework.ipynb.\nhw.3 is marked by hand.\n")
    assert "hw.1 (A radius): no fault found. Worth 3 points, marked after you hand in" in output


def test_nothing_that_is_shown_at_once_has_met_a_hidden_case(instructor, autograder, monkeypatch):
    notes_inputs = "seen = []\n" + ANSWERS["hw.1"].replace("return", "seen.append(int(n)); return")
    work = filled_in(instructor, {"hw.1": notes_inputs})
    work["cells"].append(code("raise ValueError(max(seen))"))
    work["cells"].append(code('bl.check("01.1", max)'))
    output, tests = graded(autograder, monkeypatch, {"a.ipynb": work})
    assert tests["hw.1"]["score"] == 3 and "raise ValueError(max(seen))" in output
    assert "987654" not in output + tests["01.1"]["output"]


def test_late_work_and_a_strange_id_are_reported(instructor, autograder, monkeypatch):
    files = {"a.ipynb": filled_in(instructor, student="cd456"), "b.ipynb": b"{"}
    output, tests = graded(autograder, monkeypatch, files, created_at="2027-02-14T09:00:00-08:00")
    assert "cd456 is not one that Gradescope has for you" in output
    assert "b.ipynb was not graded: it is not valid JSON" in output
    assert "2 days late, which costs 20%" in output
    assert sum(test["score"] for test in tests.values()) == pytest.approx(9 * 0.8)


def test_an_extension_counts_and_no_notebook_scores_nothing(autograder, monkeypatch):
    users = [{"email": "a@example.edu", "assignment": {"due_date": "2027-03-01T00:00:00-08:00"}}]
    late = {"created_at": "2027-02-14T09:00:00-08:00", "users": users}
    output, tests = graded(autograder, monkeypatch, {"hw2.pdf": b"%PDF"}, **late)
    assert "Found 0 notebooks" in output and "late" not in output
    assert [test["score"] for test in tests.values()] == [0, 0, 0]


def test_the_bundle_has_no_solutions_and_never_asks_an_index_for_banditlab(autograder):
    source = autograder / "source"
    assert not list(source.rglob("*.ipynb")) and b"\r" not in (source / "setup.sh").read_bytes()
    pins = (source / "requirements.txt").read_text()
    assert "numpy==" in pins and "banditlab" not in pins
