"""The results folder: its files are replaced all together, and never over someone's changes."""

import hashlib
import json
import os
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from ..course import command, write_whole
from .classbook import Classbook
from .files import digest

WRITTEN = ".written"  # a line for each file that was written: its digest and its name
PRIVATE = ".grading"
CLASSBOOK = f"{PRIVATE}/class.json"


class OutputFolder:
    """A folder of results. What it needs to publish them again is in its hidden `.grading`."""

    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise ValueError(f"--out {folder} is a file. Name a folder to hold the results.")
        self.folder, self.private = folder, folder / PRIVATE
        self._change = self.private / "change"

    def classbook(self) -> Classbook | None:
        """What was graded here last."""
        path = self.folder / CLASSBOOK
        try:
            return Classbook.from_json(path.read_bytes()) if path.exists() else None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"{path} cannot be read ({error}). Delete it and grade again: no mark is in it."
            ) from None

    def graded(self) -> Classbook:
        """The same, where something must have been."""
        if not (book := self.classbook()):
            raise ValueError(
                f"{self.folder} holds no results to work on. "
                f"First run: {command('grade', 'DOWNLOAD', '--out', self.folder)}"
            )
        return book

    def secret(self) -> int:
        """The seed of the checks' inputs, which is drawn once for the folder."""
        path = self.private / "secret"
        if not path.exists():
            write_whole(path, str(secrets.randbits(64)).encode())
        return int(path.read_text())

    def stored(self, name: str) -> Path:
        """Where the contents that have this digest are kept."""
        return self.private / "files" / name

    def store(self, content: bytes) -> str:
        """Keep some contents, and return their digest."""
        if not (path := self.stored(name := digest(content))).exists():
            write_whole(path, content)
        return name

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from changing the folder, and undo a change that was cut short."""
        self.private.mkdir(parents=True, exist_ok=True)
        try:  # SQLite's lock works on every system, and ends with the process that holds it
            lock = sqlite3.connect(self.private / "lock", timeout=5)
        except sqlite3.OperationalError:
            raise ValueError(f"--out {self.folder} cannot be written to") from None
        with closing(lock):
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                raise ValueError(
                    f"{self.folder} is in use by another banditlab command ({error})"
                ) from None
            self._undo()
            yield

    def place(self, name: str) -> str:
        """The name to write a result under: its own, unless someone has changed that file."""
        while (content := self._read(name)) is not None and _line(name, content) not in self._ours:
            stem, _, suffix = name.rpartition(".")
            name = f"{stem}.new.{suffix}"
        return name

    def replace(
        self, results: Mapping[str, bytes], shared: Mapping[str, bytes], then: Callable[[], object]
    ) -> None:
        """Write the results, remove the earlier ones and call `then`; or else change nothing.

        The names of `results` come from `place`. The `shared` files are written over as they are.
        """
        new: dict[str, bytes | None] = {}
        for line in self._ours:
            name = line.partition(" ")[2]
            if name not in results and _line(name, self._read(name) or b"") in self._ours:
                new[name] = None
        log = "".join(f"{_line(name, content)}\n" for name, content in results.items())
        new |= {**results, **shared, WRITTEN: log.encode()}
        old = {name: was for name in new if (was := self._read(name)) != new[name]}
        self._change.mkdir()
        try:
            for place, name in enumerate(old):
                for kind, content in ("old", old[name]), ("new", new[name]):
                    if content is not None:
                        (self._change / f"{place}.{kind}").write_bytes(content)
            write_whole(self._change / "names", json.dumps(list(old)).encode())
            for place, name in enumerate(old):
                self._put(self._change / f"{place}.new", name)
            then()
            (self._change / "names").unlink()
        finally:
            self._undo()

    def _undo(self) -> None:
        if (names := self._change / "names").exists():
            for place, name in enumerate(json.loads(names.read_bytes())):
                old = self._change / f"{place}.old"
                if old.exists() and old.read_bytes() != self._read(name):
                    shutil.copyfile(old, self._change / "restored")
                    self._put(self._change / "restored", name)
                elif not old.exists():
                    self._put(old, name)
            names.unlink()
        shutil.rmtree(self._change, ignore_errors=True)
        log = (self._read(WRITTEN) or b"").decode().splitlines()
        self._ours = {line for line in log if ".." not in Path(line.partition(" ")[2]).parts}

    def _put(self, source: Path, name: str) -> None:
        """Move a file into place. If there is no such file, the place is emptied."""
        path = self._path(name)
        try:
            if source.exists():
                path.parent.mkdir(exist_ok=True)
                source.replace(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise _stuck(path, error) from None

    def _read(self, name: str) -> bytes | None:
        try:
            return self._path(name).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _stuck(self._path(name), error) from None

    def _path(self, name: str) -> Path:
        return self.folder / os.fsdecode(name.encode())  # UTF-8, whatever the locale


def _stuck(path: Path, error: OSError) -> OSError:
    return OSError(
        f"{path} cannot be replaced ({error.strerror or error}), so no result was changed. "
        "Close the program that has it open, and run the command again."
    )


def _line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()} {name}"
