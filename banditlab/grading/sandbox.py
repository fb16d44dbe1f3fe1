"""The place where a student's code runs: under bubblewrap, as another user, or unconfined."""

import contextlib
import functools
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
lazy import pwd

import psutil

from ..course import course_root
from .bubblewrap import PACKAGE, advice, libraries, wrapped

IN_CONTAINER = "BANDITLAB_CONTAINER"  # set to 1 where the machine is itself a throwaway container
SPARE_USERS = range(50_000, 60_000)  # a container without root on its host has only 65,536
_NEEDED_UNCONFINED = ("HOME", "LD_LIBRARY_PATH", "PATH", "SYSTEMROOT", "TEMP", "USERPROFILE")
_TRIAL = """
import os, sys, banditlab
for path in {!r}:
    if os.access(path, os.R_OK) or os.access(path, os.W_OK) or os.access(path, os.X_OK):
        sys.exit(path + " is open to other users. Keep it in a folder that only root can enter")
"""

type Method = Literal["bubblewrap", "user", "none"]


class Process(psutil.Popen):
    """A process of a student's. `user` is set if it has a user id all to itself."""

    user: int | None = None

    def family(self) -> list[psutil.Process]:
        """List it, and all that it started."""
        if self.user is not None:
            return _processes_of(self.user)
        try:
            return [self, *self.children(recursive=True)]
        except psutil.Error:
            return []

    def end(self) -> None:
        """Kill the whole family."""
        while True:
            for process in (family := self.family()):
                with contextlib.suppress(psutil.Error):
                    process.kill()
            self.wait()
            if self.user is None or not family:
                return


@dataclass(frozen=True)
class Sandbox:
    """Where a student's code runs.

    Confined, it has no network, and sees only Python, its libraries and an empty scratch folder.
    `hidden` stays out of sight even if it lies among those. In a container, where bubblewrap
    seldom works, it runs as a user of its own, and `fault` insists that `hidden` is closed to it.
    """

    confined: bool
    hidden: Sequence[Path] = ()

    @functools.cached_property
    def method(self) -> Method:
        """How the code is kept in."""
        if not self.confined:
            return "none"
        as_root = sys.platform == "linux" and os.geteuid() == 0
        if as_root and os.environ.get(IN_CONTAINER) == "1" and self._bubblewrap_fault():
            return "user"
        return "bubblewrap"

    def python(self, code: str) -> contextlib.AbstractContextManager[Process]:
        """Run Python code with pipes to it, and end it and all that it started afterwards."""
        return self._started(self.method, code, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def fault(self) -> str:
        """Say why code cannot be run like this, or nothing if it can."""
        if self.method != "user":
            return self._bubblewrap_fault() if self.confined else ""
        # A folder that is yet to be made is as open as the nearest one above it.
        places = (next(p for p in (s, *s.parents) if p.exists()) for s in self._secrets())
        return self._trial("user", _TRIAL.format([str(place) for place in places]))

    def _bubblewrap_fault(self) -> str:
        if shutil.which("bwrap") is None:
            return "bubblewrap (the program bwrap, for Linux) is not installed"
        said = self._trial("bubblewrap", "import banditlab")
        return said and f"bubblewrap does not work here ({said}){advice()}"

    def _trial(self, method: Method, code: str) -> str:
        try:
            with self._started(method, code, stderr=subprocess.PIPE) as trial:
                said = trial.communicate()[1].decode(errors="replace").strip()
                return (said or "it gave no reason") if trial.returncode else ""
        except PermissionError as error:
            return f"another user cannot run {sys.executable} ({error.strerror})"

    def _secrets(self) -> list[Path]:
        solutions = course_root() / "solutions"
        return [path.resolve() for path in (*[solutions] * solutions.exists(), *self.hidden)]

    @contextlib.contextmanager
    def _started(self, method: Method, code: str, **options: Any) -> Iterator[Process]:
        command = [sys.executable, "-c", code]
        options = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL) | options
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            if method == "bubblewrap":
                command = wrapped(command, self._secrets())
            elif method == "user":
                user = _spare_user()
                os.chown(scratch, user, user)
                options |= {"user": user, "group": user, "extra_groups": [], "umask": 0o077}
            environment = _environment(method, scratch)
            process = Process(
                command, env=environment, cwd=scratch, start_new_session=True, **options
            )
            process.user = options.get("user")
            try:
                yield process
            finally:
                process.end()


def _environment(method: Method, scratch: str) -> dict[str, str]:
    """The whole environment: none of the instructor's variables, beyond what Python needs."""
    if method == "none":
        base = {name: os.environ[name] for name in _NEEDED_UNCONFINED if name in os.environ}
    else:
        home = scratch if method == "user" else "/tmp"
        base = {"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin"}
    threads = ("OMP", "OPENBLAS", "MKL", "NUMBA")
    return base | {
        "PYTHONPATH": os.pathsep.join([*libraries(), str(PACKAGE.parent)]),
        "PYTHONHASHSEED": "0",  # or the order of a set could change a score from run to run
        "MPLBACKEND": "agg",
        **{f"{library}_NUM_THREADS": "1" for library in threads},
    }


def _processes_of(user: int) -> list[psutil.Process]:
    return [
        process
        for process in psutil.process_iter(["uids", "status"])
        if (uids := process.info["uids"])
        and uids.real == user
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def _spare_user() -> int:
    """A user id that has no account and no process, so that two students never share one."""
    accounts = {account.pw_uid for account in pwd.getpwall()}
    while (user := secrets.choice(SPARE_USERS)) in accounts or _processes_of(user):
        pass
    return user
