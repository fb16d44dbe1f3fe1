"""`banditlab grade`, from a messy class to the files that the instructor reads."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from banditlab.cli import main
from banditlab.course import PARTS, course_root
from tests.grading.classes import contents, proved
from tests.grading.notebooks import (
    FROZEN,
    NAME,
    RIGHT,
    answered,
    cell,
    table,
    write_folder,
)

SCRIPT = "<script>alert(1)</script>"
FROZEN_AND_RIGHT = json.loads(FROZEN.read_bytes())
for number, source in RIGHT.items():
    cell(FROZEN_AND_RIGHT, f"answer-01-{number}")["source"] = source
COMMAND = [sys.executable, "-m", "banditlab", "grade", "class", "--out", "out", "--no-sandbox"]


def grade(submissions, out, *options):
    return main(["grade", str(submissions), "--out", str(out), "--no-sandbox", *options])


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("messy")
    shouting = {1: f"def gaps(means):\n    raise ValueError('{SCRIPT}\\ud800')"}
    files = {
        "Zoë/homework.ipynb": FROZEN.read_bytes(),
        "Zoë/scan.pdf": b"%PDF-1.7",
        "Zoë/.ipynb_checkpoints/homework-checkpoint.ipynb": answered(),
        "李/final.ipynb": FROZEN_AND_RIGHT,
        "李/draft.ipynb": FROZEN.read_bytes(),
        "=1+1/a.ipynb": answered(shouting, proof=f"{SCRIPT} ![](http://example.invalid/x)"),
        "broken/a.ipynb": FROZEN.read_bytes()[:500],
        "empty/a.ipynb": b"",
        "syllabus.pdf": b"%PDF-1.7",
    }
    before = contents(write_folder(root / "class", files))
    assert grade(root / "class", root / "out") == 0
    assert contents(root / "class") == before
    return root / "out"


def page(out, name):
    return (out / name).read_text("utf-8")


def test_the_gradebook_has_a_row_a_student(out):
    rows = table(out / "grades.csv")
    assert list(rows[0])[:5] == ["student", NAME, "total", "possible", "id"]
    totals = {"'=1+1": "0", "broken": "0", "empty": "0", "Zoë": "5", "李": "10"}
    assert [list(row.values())[:3] for row in rows] == [[s, t, t] for s, t in totals.items()]
    assert [row["possible"] for row in rows[-2:]] == ["13", "13"]  # 10, and 3 for the proof
    assert [row["status"] for row in rows[1:4]] == ["no notebook", "no notebook", "handed in"]


def test_the_table_of_exercises_has_the_diagnoses(out):
    rows = [row for row in table(out / "exercises.csv") if row["student"] == "Zoë"]
    assert [row["points"] for row in rows] == ["1", "0", "1", "0", "2", "1", "0"]
    assert (rows[3]["status"], rows[6]["status"]) == ("unanswered", "unmarked")
    for text in rows[1]["diagnosis"], page(out, "feedback/Zoë.html"), page(out, "summary.html"):
        assert "Use the true means" in text


def test_every_problem_is_reported_by_name(out):
    summary = page(out, "summary.html")
    for file, problem in {
        "syllabus.pdf": "not graded: it is not a Jupyter notebook",
        "broken/a.ipynb": "not graded: it is not valid JSON",
        "empty/a.ipynb": "not graded: the file is empty",
        "李/draft.ipynb": "not counted: a duplicate, with 5 points from the checks. 李/final.ipynb",
    }.items():
        assert f"<code>{file}</code>: {problem}" in summary
    assert "Shown to the marker: <code>scan.pdf" in page(out, "feedback/Zoë.html")


def test_the_hardest_exercise_comes_first(out):
    hardest = page(out, "summary.html").partition("Hardest exercises")[2]
    assert hardest.index("01.2 ") < hardest.index("01.6 ") < hardest.index("01.1 ")


def test_proofs_stand_beside_their_rubric(out):
    assert all(text in page(out, "proofs.html") for text in ("Every gap is at", "Divides by T"))


def test_students_text_stays_text(out):
    for path in contents(out):
        assert "<script" not in path.read_text() or path.suffix == ".csv"
        assert 'src="http' not in path.read_text()
    assert page(out, "feedback/1_1.html").count("&lt;script&gt;") == 4


def test_a_result_that_was_edited_is_kept(course):
    files = {"ada_1_2_a.ipynb": proved()}
    course.grade(files)
    raised = course.file("out/grades.csv", page(course.out, "grades.csv").replace("0,0", "4,4", 1))
    before = raised.read_bytes()
    assert "grades.csv was changed by hand" in course.grade(files | {"ben_3_4_a.ipynb": proved()})
    assert raised.read_bytes() == before
    assert [row["total"] for row in table(course.out / "grades.new.csv")] == ["0", "0"]


def test_sets_that_nobody_handed_in_count_if_they_are_named(course):
    course.grade({"ada.ipynb": answered({})}, "--sets", "1", "02")
    [row] = table(course.out / "grades.csv")
    assert list(row)[:5] == ["student", NAME, "02_random_and_greedy", "total", "possible"]
    assert float(row["possible"]) > 20


def test_a_whole_course_folder_earns_nothing_from_its_solutions(tmp_path, capsys):
    files = {
        f"class/ada/course/{part}/{NAME}.ipynb": (
            course_root() / part / f"{NAME}.ipynb"
        ).read_bytes()
        for part in ("exercises", "solutions")
    }
    grade(write_folder(tmp_path, files) / "class", tmp_path / "out")
    assert table(tmp_path / "out/grades.csv")[0]["total"] == "0"
    assert f"solutions/{NAME}.ipynb: not counted" in capsys.readouterr().out


def test_sets_in_doubt_are_a_question_before_anything_runs(course):
    ahead = json.loads((course_root() / "exercises/02_random_and_greedy.ipynb").read_bytes())
    cell(ahead, "proof-02-7")["source"] = "Because."
    files = {f"{name}/a.ipynb": proved() for name in ("ada", "ben")} | {"ben/b.ipynb": ahead}
    said = course.grade(files, status=1)
    assert "set 02: started by 1 of 2" in said and "as in --sets 01," in said
    assert course.runs == 0 and not course.out.exists()
    course.grade(files, "--sets", "01")
    assert "Set 01: 2 students" in course.grade(files)  # the folder remembers


def test_the_rest_of_a_repository_is_not_reported(course):
    paths = [path for part in PARTS for path in (course_root() / part).glob("0[12]_*.ipynb")]
    whole = {f"{path.parent.name}/{path.name}": path.read_bytes() for path in paths}
    whole |= {
        "README.md": b"# Course",
        "docs/a.png": b"\x89PNG",
        f"exercises/{NAME}.ipynb": proved(),
    }
    files = {f"hw-submissions/hw-{who}/{n}": c for who in ("ada", "bo") for n, c in whole.items()}
    said = course.grade(files, "--sets", "01")
    assert "GitHub Classroom" in said and " not graded" not in said and "not counted" not in said
    assert course.grades("unmarked proofs") == {"ada": "1", "bo": "1"}


def test_no_page_has_a_name_that_windows_reserves(course):
    names = ["Con", "aux", "COM1", "nul.x", "a:b", "a?b", "Connie"]
    course.grade(
        {f"{n}_{i}_assignsubmission_file/a.ipynb": proved() for i, n in enumerate(names)},
        zipped=True,
    )
    pages = [path.name for path in (course.out / "feedback").iterdir()]
    assert len({page.lower() for page in pages}) == len(names) and "Connie.html" in pages
    assert not {page.split(".")[0].lower() for page in pages} & {"con", "aux", "com1", "nul"}


def test_names_survive_a_plain_ascii_locale(tmp_path):
    write_folder(tmp_path, {"class/李/a.ipynb": proved()})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(COMMAND, cwd=tmp_path, env=os.environ | locale, check=True)
    assert "Feedback for 李" in page(tmp_path / "out", "feedback/李.html")


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("class/out", [], "inside the submissions"),
        ("file", [], "is a file"),
        ("out", ["--sets", "77"], "no exercise set '77'"),
        ("out", ["--workers", "0"], "--workers"),
        ("out", ["--time-limit", "nan"], "--time-limit"),
        ("file/x", [], "file"),
        ("out", ["--roster", "nowhere.csv"], "there is no file nowhere.csv"),
        ("out", ["--column", "Homework"], "need a --roster"),
    ],
)
def test_bad_options_are_named(tmp_path, capsys, out, options, message):
    write_folder(tmp_path, {"class/ada.ipynb": answered({}), "file": b""})
    assert grade(tmp_path / "class", tmp_path / out, *options) == 1
    assert message in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupted_parallel_run_keeps_the_old_results_and_leaves_no_process(tmp_path):
    write_folder(tmp_path, {"class/ada.ipynb": answered({})})
    grade(tmp_path / "class", out := tmp_path / "out")
    before, started = contents(out), [tmp_path / "ben", tmp_path / "cy"]
    for trace in started:
        waiting = f"import time\nopen({str(trace)!r}, 'w')\ntime.sleep(300)"
        write_folder(tmp_path, {f"class/{trace.name}.ipynb": answered(RIGHT | {1: waiting})})
    with subprocess.Popen(
        [*COMMAND, "--workers", "2"],
        cwd=tmp_path,
        env={name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        deadline = time.monotonic() + 60
        while not all(map(os.path.exists, started)) and time.monotonic() < deadline:
            time.sleep(0.05)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(signal.SIGINT)
        progress = run.stderr.read()
    assert all(map(os.path.exists, started)) and b" 0/2 " in progress
    assert run.returncode == 130 and contents(out) == before
    _, left = psutil.wait_procs(family, timeout=10)
    assert family and all(process.status() == psutil.STATUS_ZOMBIE for process in left)
