"""The command line that puts a program under bubblewrap."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SCRATCH_BYTES = 256 * 10**6
SYSTEM = (
    "/bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/local/lib "
    "/etc/alternatives /etc/ld.so.cache"
)
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def libraries() -> list[str]:
    """List the folders that Python's packages are installed in."""
    return [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]


def wrapped(command: list[str], secrets: Sequence[Path]) -> list[str]:
    """Return the command with no network, and no files but Python's, less any `secrets`."""
    program = shutil.which("bwrap") or "bwrap"
    options = "--unshare-all --die-with-parent --new-session --cap-drop ALL --proc /proc"
    arguments = [*options.split(), "--dev", "/dev"]
    for scratch in "/tmp", "/dev/shm":
        arguments += ["--size", str(SCRATCH_BYTES)] * _has_size(program) + ["--tmpfs", scratch]
    visible = _visible()
    for path in visible:
        arguments += ["--ro-bind", str(path), str(path)]
    for secret in secrets:
        arguments += _cover(secret, visible)
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]
    return [program, *arguments, "--", *command]


def advice() -> str:
    """Say how to let bubblewrap work, if AppArmor is what stops it, as on Ubuntu 24.04."""
    if not (APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1"):
        return ""
    rule = f"profile bwrap {shutil.which('bwrap')} flags=(unconfined) {{ userns, }}"
    return (
        ". AppArmor stops it until it has a profile. These two commands give it one:\n\n"
        f"  echo 'abi <abi/4.0>, {rule}' | sudo tee /etc/apparmor.d/bwrap\n"
        "  sudo apparmor_parser --replace /etc/apparmor.d/bwrap\n\n"
        "Then try again"
    )


@functools.cache
def _has_size(program: str) -> bool:
    """Whether it can cap a scratch folder. Ubuntu 22.04's version 0.6 cannot."""
    return b"--size" in subprocess.run([program, "--help"], capture_output=True).stdout


def _visible() -> list[Path]:
    """The system's libraries, this package, and each installation on the way to Python itself."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    python = Path(sys.executable)
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        prefixes.add(python.parents[1])
    paths = {prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")}
    paths |= {PACKAGE, *map(Path, [*SYSTEM.split(), *libraries()])}
    return sorted(path for path in paths if path.exists() and paths.isdisjoint(path.parents))


def _cover(secret: Path, visible: list[Path]) -> list[str]:
    arguments = []
    for path in visible:
        if secret.exists() and secret.is_relative_to(path.resolve()):
            place = str(path / secret.relative_to(path.resolve()))
            folder = ["--tmpfs", place, "--remount-ro", place]
            arguments += folder if secret.is_dir() else ["--ro-bind", "/dev/null", place]
    return arguments
