"""A stand-in for a container: a private root, in which root has no bubblewrap."""

import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.grading.notebooks import require_bubblewrap


def private_root(package, environment):
    """The start of a command that has this copy of banditlab installed in /opt/banditlab/env."""
    require_bubblewrap()
    if os.geteuid():
        pytest.skip("only root can become another user")
    venv.create(environment, symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (libraries / "installed.pth").write_text("/opt/libraries/site-packages")
    shutil.copytree(package, libraries / "banditlab")
    words = ["bwrap", "--cap-add", "ALL", "--unshare-pid", "--unshare-net", "--die-with-parent"]
    words += ["--proc", "/proc", "--dev", "/dev", "--dir", "/tmp", "--chmod", "1777", "/tmp"]
    system = [Path(p) for p in ("/usr", "/bin", "/lib", "/lib64", sys.base_prefix)]
    mounts = {path: path for path in system if path.exists()}
    mounts |= {Path("/opt/libraries/site-packages"): sysconfig.get_path("purelib")}
    for inside, outside in mounts.items():
        words += ["--dir", inside.parent, "--ro-bind", outside, inside]
    words += ["--dir", "/opt/banditlab", "--bind", environment, "/opt/banditlab/env"]
    words += ["--ro-bind", "/dev/null", "/usr/bin/bwrap"] * Path("/usr/bin/bwrap").exists()
    return [*words, "--clearenv", "--setenv", "PATH", "/usr/bin:/bin"]
