"""A new user's machine: a fresh clone, and a shell that has Python and pip but no banditlab."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pages import ROOT


class Shell:
    def __init__(self, home):
        self.visits = home / "visits"
        subprocess.run([sys.executable, "-m", "venv", home / "python"], check=True)
        path = [p for p in os.environ["PATH"].split(os.pathsep) if not p.startswith(sys.prefix)]
        ours = ("VIRTUAL_ENV", "UV_RUN_RECURSION_DEPTH", "UV_NO_SYNC")
        self.environment = {k: v for k, v in os.environ.items() if k not in ours} | {
            "PATH": os.pathsep.join([str(home / "python/bin"), *path]),
            "BROWSER": f"'{sys.executable}' '{Path(__file__).with_name('visit.py')}' %s",
            "VISITS": str(self.visits),
            "XDG_STATE_HOME": str(home / "state"),
            "JUPYTER_CONFIG_DIR": str(home / "jupyter"),
            "JUPYTER_DATA_DIR": str(home / "jupyter"),
        }

    def __call__(self, script, folder, **variables):
        """Run a script, and return what it printed. Each `banditlab start` must open lesson 0."""
        self.visits.write_text("")
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder,
            env=self.environment | {name: str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        starts = script.count("banditlab start") - script.count("--copy-only")
        assert self.visits.read_text().splitlines() == ["# 0. Play"] * starts
        return done.stdout


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    run = Shell(tmp_path_factory.mktemp("home"))
    run("pip install uv", ROOT)
    return run


@pytest.fixture(scope="module")
def clone(tmp_path_factory, shell):
    """A repository with this checkout's files, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("clone")
    for name in shell("git ls-files --cached --others --exclude-standard", ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    shell("git init; git add .; git -c user.name=ci -c user.email=ci@localhost commit -m .", folder)
    return folder
