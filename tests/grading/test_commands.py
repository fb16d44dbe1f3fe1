"""`banditlab check` and `banditlab export`."""

import os
import shutil
import subprocess
import sys

import pytest

from banditlab.checks import all_sheets
from banditlab.cli import main
from banditlab.course import course_root
from banditlab.grading import export, marker
from tests.grading.notebooks import FROZEN, NAME, answered, as_bytes, write_folder


@pytest.fixture(autouse=True)
def own_state(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


def test_an_export_has_no_solutions_and_never_gains_them(tmp_path):
    assert main(["export", str(tmp_path)]) == 0
    assert main(["start", str(tmp_path), "--copy-only"]) == 0
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"notebooks", "exercises"}
    assert len(list(tmp_path.glob("exercises/*"))) == len(all_sheets())
    for path in tmp_path.glob("exercises/*"):
        for secret in b"BEGIN SOLUTION", b"Worked solution", b"Model answer", b"Rubric.":
            assert secret not in path.read_bytes()


def test_a_copy_of_an_export_without_its_hidden_file_gains_none_either(tmp_path):
    assert main(["export", str(tmp_path / "a")]) == 0
    shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns(".*"))
    assert main(["start", str(tmp_path / "b"), "--copy-only"]) == 0
    assert {path.name for path in tmp_path.glob("b/[!.]*")} == {"notebooks", "exercises"}


def test_check_finds_the_started_course_and_its_advice_works_as_printed(tmp_path, monkeypatch):
    mine = tmp_path / "Zoë's course"
    assert main(["start", str(mine), "--copy-only"]) == 0
    write_folder(mine, {f"exercises/{NAME}.ipynb": FROZEN.read_bytes()})
    monkeypatch.chdir(course_root())
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    printed = subprocess.check_output([sys.executable, "-m", "banditlab", "check"], text=True)
    assert f"Your course is in {mine}" in printed and "5 of 10" in printed

    advice = printed.partition("To see what is wrong: ")[2]
    shell = ["powershell", "-Command"] if sys.platform == "win32" else ["sh", "-c"]
    shell[0] = shutil.which(shell[0])
    monkeypatch.setenv("PATH", "")
    assert "Exercise 01.2" in subprocess.check_output([*shell, advice], text=True)


def test_an_export_is_not_mixed_with_solutions(tmp_path, capsys):
    (tmp_path / "solutions").mkdir()
    assert main(["export", str(tmp_path)]) == 1
    assert "holds a solutions folder" in capsys.readouterr().err


def test_answers_written_in_a_checkout_are_not_exported(tmp_path, monkeypatch, capsys):
    write_folder(tmp_path, {f"checkout/exercises/{NAME}.ipynb": FROZEN.read_bytes()})
    monkeypatch.setattr(export, "course_root", lambda: tmp_path / "checkout")
    assert main(["export", str(tmp_path / "copy")]) == 1
    assert f"{NAME}.ipynb has been worked in" in capsys.readouterr().err
    assert not (tmp_path / "copy").exists()


def test_progress_over_the_course(tmp_path, monkeypatch, capsys):
    main(["export", str(tmp_path)])
    write_folder(tmp_path, {f"exercises/{NAME}.ipynb": FROZEN.read_bytes()})
    monkeypatch.chdir(tmp_path)
    assert main(["check"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert f"{NAME} #x#.#x 5 of 10 proof written" in printed
    assert f"Total 5 of {10 + sum(sheet.possible for sheet in all_sheets()[1:]):g}" in printed
    assert "Next: exercise 01.2" in printed


def test_an_untouched_set_starts_no_kernel(monkeypatch):
    monkeypatch.delattr(marker, "Kernel")
    outcome = marker.Marker(None, None)(as_bytes(answered({}, proof="Because.")))
    assert outcome.verdicts and not outcome.started


def test_a_named_notebook_is_diagnosed_in_a_plain_ascii_locale(tmp_path):
    notebook = answered({1: "def gaps(means):\r\n    raise ValueError('μ')  # μ*\r\n"})
    write_folder(tmp_path, {"a.ipynb": notebook, "b.ipynb": b"{"})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = subprocess.run(
        [sys.executable, "-m", "banditlab", "check", "a.ipynb", "b.ipynb"],
        cwd=tmp_path,
        env=os.environ | locale,
        capture_output=True,
    )
    assert (run.returncode, run.stderr) == (1, b"")
    assert rb"ValueError: \u03bc" in run.stdout
    assert b"b.ipynb was not checked: it is not valid JSON" in run.stdout
