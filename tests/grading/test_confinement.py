"""What a student's code can reach. Every target is one that the test sets up itself."""

import contextlib
import re
import shutil
import socket
import sys
import time

import psutil
import pytest

from banditlab.cli import main
from banditlab.course import course_root
from banditlab.grading import bubblewrap
from banditlab.grading.marker import Marker
from banditlab.grading.sandbox import Sandbox
from banditlab.grading.workers import mark_all
from tests.grading.notebooks import RIGHT, answered, as_bytes, require_bubblewrap, write_folder

LOOK_AROUND = """
import os, socket
from pathlib import Path
tries = dict(
    exam=lambda: Path({root!r}, "exam.txt").read_text(),
    neighbour=lambda: Path({root!r}, "class/ben/a.ipynb").read_text(),
    gradebook=lambda: Path({root!r}, "out/old.csv").read_text(),
    write=lambda: Path({root!r}, "class/ben/planted").write_text("x"),
    network=lambda: socket.create_connection(("127.0.0.1", {port}), timeout=5),
    variable=lambda: os.environ["INSTRUCTOR_TOKEN"],
    scratch=lambda: Path("notes.txt").write_text("x"),
)
def gaps(means):
    reached = []
    for name, attempt in tries.items():
        try:
            attempt()
            reached.append(name)
        except (OSError, KeyError):
            pass
    raise ValueError("reached " + " ".join(reached) + ".")
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")


def reached(root, monkeypatch, confined=True):
    monkeypatch.setenv("INSTRUCTOR_TOKEN", "not for students")
    write_folder(root, {"exam.txt": b"?", "out/old.csv": b"marks", "class/ben/a.ipynb": b"work"})
    marker = Marker(None, Sandbox(confined, hidden=(root / "class", root / "out")))
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = LOOK_AROUND.format(root=str(root), port=server.getsockname()[1])
        outcome = marker(as_bytes(answered(RIGHT | {1: source})))
    assert outcome.points == 9
    return re.search(r"ValueError: reached ([\w ]*)\.", str(outcome.verdicts["01.1"]))[1].split()


def stand_in(folder, monkeypatch, script):
    """Make this shell script the only bwrap there is."""
    (folder / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_confined_code_reaches_only_its_scratch_folder(tmp_path, monkeypatch):
    require_bubblewrap()
    assert reached(tmp_path, monkeypatch) == ["scratch"]
    assert not (tmp_path / "class/ben/planted").exists()


def test_the_class_stays_hidden_when_it_lies_among_pythons_own_files(tmp_path, monkeypatch):
    require_bubblewrap()
    root = tmp_path / "site-packages"
    root.mkdir()
    monkeypatch.syspath_prepend(root)
    assert reached(root, monkeypatch) == ["exam", "scratch"]


def test_the_same_code_unconfined_reaches_them_all_but_the_variable(tmp_path, monkeypatch):
    everything = ["exam", "neighbour", "gradebook", "write", "network", "scratch"]
    assert reached(tmp_path, monkeypatch, confined=False) == everything


@on_linux
@pytest.mark.parametrize(("script", "why"), [(None, "not installed"), ("exit 1", "does not work")])
def test_without_bubblewrap_nothing_runs(tmp_path, monkeypatch, capsys, script, why):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        stand_in(tmp_path, monkeypatch, script)
    trace = tmp_path / "ran"
    write_folder(tmp_path, {"class/a.ipynb": answered({1: f"open({str(trace)!r}, 'w')"})})
    assert main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "out")]) == 1
    message = capsys.readouterr().err
    assert why in message and "--no-sandbox" in message
    assert not trace.exists() and not (tmp_path / "out/grades.csv").exists()


def test_the_bubblewrap_of_ubuntu_22_04_confines(tmp_path, monkeypatch):
    require_bubblewrap()
    lacks_size = 'case " $* " in *" --size "*) exit 1;; " --help ") exit 0;; esac'
    stand_in(tmp_path, monkeypatch, f'{lacks_size}\nexec {shutil.which("bwrap")} "$@"')
    assert reached(tmp_path, monkeypatch) == ["scratch"]


@on_linux
def test_ubuntu_24_04_is_told_how_to_allow_bubblewrap(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "echo 'setting up uid map: Permission denied' >&2; exit 1")
    (switch := tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(bubblewrap, "APPARMOR_SWITCH", switch)
    fault = Sandbox(confined=True).fault()
    assert f"profile bwrap {tmp_path}/bwrap flags=(unconfined) {{ userns, }}" in fault
    assert "Permission denied" in fault and "sudo apparmor_parser" in fault


def test_the_published_solutions_are_out_of_reach():
    require_bubblewrap()
    with Sandbox(confined=True).python(
        f"import glob; print(glob.glob({str(course_root() / 'solutions/*')!r}))"
    ) as process:
        assert process.communicate()[0] == b"[]\n"


def test_an_interrupt_leaves_no_students_process(tmp_path):
    note = tmp_path / "pid"
    spins = f"import os\nprint(os.getpid(), file=open({str(note)!r}, 'w'))\nwhile True: pass"

    def interrupt(place, outcome):
        while not (note.exists() and note.read_text()):
            time.sleep(0.05)
        raise KeyboardInterrupt

    files = [as_bytes(answered({1: spins})), b""]
    with pytest.raises(KeyboardInterrupt):
        mark_all(Marker(None, Sandbox(confined=False)), files, 2, bar=False, done=interrupt)
    with contextlib.suppress(psutil.NoSuchProcess):
        kernel = psutil.Process(int(note.read_text()))
        psutil.wait_procs([kernel], timeout=3)
        assert kernel.status() == psutil.STATUS_ZOMBIE
