"""`banditlab check` and `banditlab export`."""

import os
import subprocess
import sys

from banditlab.checks import all_sheets
from banditlab.cli import main
from banditlab.grading import export, marker
from tests.grading.notebooks import FROZEN, NAME, answered, as_bytes, write_folder


def test_an_export_has_no_solutions_and_never_gains_them(tmp_path):
    assert main(["export", str(tmp_path)]) == 0
    assert main(["start", str(tmp_path), "--copy-only"]) == 0
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"notebooks", "exercises"}
    assert len(list(tmp_path.glob("exercises/*"))) == len(all_sheets())
    for path in tmp_path.glob("exercises/*"):
        for secret in b"BEGIN SOLUTION", b"Worked solution", b"Model answer", b"Rubric.":
            assert secret not in path.read_bytes()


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
    assert f"Total 5 of {sum(sheet.possible for sheet in all_sheets()):g}" in printed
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
