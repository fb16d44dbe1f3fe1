"""The `Containerfile`, and `banditlab grade` in a stand-in for its image."""

import html
import re
import shutil
import subprocess
import tomllib

import pytest

from banditlab.cli import main
from tests.grading.container import private_root
from tests.grading.notebooks import table, write_folder
from tests.grading.own_set import ANSWERS, filled_in, write_assignment
from tests.pages import ROOT

LOOK_AROUND = """
import os
places = dict(
    neighbour="/private/work/class/ben/hw2.ipynb",
    own_set="/private/work/sets/set_hw_extras.py",
    results="/private/work/out",
    solutions=bl.__path__[0] + "/_course/solutions",
    scratch=".",
)
def gaps(means):
    raise ValueError(f"reached {[n for n, path in places.items() if os.access(path, os.R_OK)]}")
"""


def test_the_image_is_given_all_that_the_wheel_is_built_from():
    copied = re.findall(r"^COPY (.*) \S+$", (ROOT / "Containerfile").read_text(), re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [*wheel["packages"], *wheel["force-include"], project["project"]["readme"], "uv.lock"]
    assert {path.partition("/")[0] for path in needed} <= set(" ".join(copied).split())


@pytest.mark.slow
def test_a_class_is_graded_by_users_who_cannot_enter_the_mounted_folder(tmp_path):
    (work := tmp_path / "work").mkdir()
    assert main(["assign", str(write_assignment(work))]) == 0
    ada = filled_in(work, ANSWERS | {"01.1": LOOK_AROUND}, "ada")
    write_folder(work, {"class/ada/hw2.ipynb": ada, "class/ben/hw2.ipynb": filled_in(work)})
    package = shutil.copytree(ROOT / "banditlab", tmp_path / "banditlab")
    shutil.copytree(ROOT / "solutions", package / "_course/solutions").chmod(0o700)

    container = private_root(package, tmp_path / "env")
    container += ["--perms", "700", "--dir", "/private", "--bind", work, "/private/work"]
    container += ["--chdir", "/private/work", "--setenv", "BANDITLAB_CONTAINER", "1"]
    grade = ["-m", "banditlab", "grade", "class", "--assignment", "hw2.toml", "--out", "out"]
    subprocess.run([*container, "/opt/banditlab/env/bin/python", *grade], check=True)
    assert [row["total"] for row in table(work / "out/grades.csv")] == ["5", "9"]
    assert "reached ['scratch']" in html.unescape((work / "out/feedback/ada.html").read_text())
