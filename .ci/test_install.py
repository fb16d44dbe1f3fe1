"""The course works from a wheel and from git, in an empty environment outside the checkout."""

import csv
import json

import pytest

from banditlab.checks import all_sheets
from tests.pages import ROOT

# The environment is mounted read-only, which binds even root.
READ_ONLY = 'bwrap --dev-bind / / --ro-bind "$ENV" "$ENV" --setenv XDG_CACHE_HOME "$PWD/cache"'


@pytest.fixture(scope="module")
def installed(tmp_path_factory, shell, clone):
    """The wheel, built by way of the source distribution, installed under an awkward path."""
    place = tmp_path_factory.mktemp("user") / "mes cours d'été"
    place.mkdir()
    script = 'uv build "$CLONE" --out-dir dist; uv venv env; uv pip install -p env dist/*.whl'
    shell(script, place, CLONE=clone, UV_COMPILE_BYTECODE=1)
    return place


@pytest.fixture
def user(shell, installed, tmp_path):
    """Run a script in an empty folder, with the wheel's environment active."""

    def run(script):
        return shell(f'PATH="$ENV/bin:$PATH"; {script}', tmp_path, ENV=installed / "env")

    return run


def notebooks(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("[nes]*/*.ipynb")}


def test_start_copies_the_whole_course_and_opens_it(user, tmp_path):
    user(f"{READ_ONLY} banditlab start 'mon cours été'")
    assert notebooks(tmp_path / "mon cours été") == notebooks(ROOT) != {}


def test_a_lesson_runs_anywhere_on_a_read_only_install(user, installed, tmp_path):
    user("banditlab start --copy-only; mv banditlab-course/notebooks/05_* 'leçon 5.ipynb'")
    user(f"{READ_ONLY} jupyter execute --inplace 'leçon 5.ipynb'")
    cells = json.loads((tmp_path / "leçon 5.ipynb").read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 6
    assert list(tmp_path.glob("cache/**/*.nbi")) and not list(installed.glob("env/**/*.nbi"))


def test_the_installed_grader_gives_the_solutions_full_marks(user, tmp_path):
    user("banditlab start --copy-only; mkdir in; mv banditlab-course/solutions in/student")
    user(f"{READ_ONLY} banditlab grade in --out out")
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    checked = sum(one.points for sheet in all_sheets() for one in sheet.exercises.values())
    assert 100 < checked == float(row["total"]) < float(row["possible"])  # proofs are unmarked


def test_an_upgrade_from_git_keeps_the_learner_s_work(shell, clone, tmp_path):
    install = 'uv pip install -p env --reinstall-package banditlab-course "git+file://$CLONE"'
    start = "env/bin/banditlab start course --copy-only"
    shell(f"uv venv env; {install}; {start}", tmp_path, CLONE=clone)
    answered, untouched, *_ = sorted(tmp_path.glob("course/exercises/*.ipynb"))
    answered.write_text("my answers")

    release = "git -c user.name=ci -c user.email=ci@localhost commit -am ."
    shell(f"for file in exercises/*; do echo >> $file; done; {release}", clone)
    said = shell(f"{install}; {start}", tmp_path, CLONE=clone)
    assert answered.read_text() == "my answers"
    assert answered.name in said.split("yours are kept")[1]
    assert untouched.read_bytes() == (clone / "exercises" / untouched.name).read_bytes()
