"""Every shell command in the README and the manual runs in a fresh clone."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.pages import PAGES, blocks

# What the instructors' pages take for granted.
CLASS = """
mkdir -p submissions/a submissions/b
cp solutions/0[12]_* submissions/a; cp exercises/01_* submissions/b
python -m zipfile -c submissions.zip submissions/*
"""
MICROMAMBA_AS_CONDA = """
eval "$(micromamba shell hook --shell bash)"
conda() { micromamba "$@"; }
"""
PARTS = [(page, "".join(b for b in blocks(page, "bash") if "conda" not in b)) for page in PAGES]
SCRIPTS = {page.name: script for page, script in PARTS if script}
CONDA = [block for page in PAGES for block in blocks(page, "bash") if "conda" in block]


@pytest.mark.parametrize("page", SCRIPTS)
def test_commands(shell, clone, page):
    shell("git reset --hard; git clean -fdx --exclude .venv --exclude __pycache__", clone)
    script = SCRIPTS[page]
    if page in ("grading.md", "instructors.md"):
        script = f"uv sync; . .venv/bin/activate\n{CLASS}{script}"
    # The suite itself has just run, so here pytest only has to find the tests that it is given.
    assert shell(script, clone, PYTEST_ADDOPTS="--collect-only --quiet")


def test_the_readme_s_first_command_needs_no_uv_and_leaves_the_system_s_python_alone(
    shell, clone, tmp_path
):
    """The Python is Debian's own if it has pip, since that one refuses `pip install`."""
    guarded = list(Path("/usr/lib").glob("python3*/EXTERNALLY-MANAGED"))
    debian = guarded and Path("/usr/lib/python3/dist-packages/pip").exists()
    base = Path(sys.base_prefix, "bin/python3")
    (tmp_path / "python3").symlink_to("/usr/bin/python3" if debian else base)
    (tmp_path / "python3.15").symlink_to(base)  # or uv would download one
    shell(blocks(PAGES[0], "bash")[0], clone, PATH=f"{tmp_path}:/usr/bin:/bin")
    assert (clone / "build/uv/bin/uv").exists() or shutil.which("uv", path="/usr/bin:/bin")


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba on the PATH")
def test_conda_commands(shell, clone, tmp_path):
    (script,) = CONDA
    script = MICROMAMBA_AS_CONDA + script + "command -v banditlab"
    said = shell(script, clone, MAMBA_ROOT_PREFIX=tmp_path, MAMBA_ALWAYS_YES="true")
    assert said.endswith(f"{tmp_path}/envs/banditlab/bin/banditlab\n")
