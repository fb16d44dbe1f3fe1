"""Where the course's notebooks are, and how a learner gets a copy that is safe to work in."""

import contextlib
import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

lazy import platformdirs

PARTS = ("notebooks", "exercises", "solutions")
STUDENT_PARTS = ("notebooks", "exercises")
DEFAULT_FOLDER = "banditlab-course"
RECORD = ".banditlab.json"  # in a copy: its parts, and a digest of each notebook as it was shipped


def in_checkout() -> bool:
    """Return whether the package runs from a clone of the repository, rather than a wheel."""
    return not (Path(__file__).parent / "_course").is_dir()


def course_root() -> Path:
    """Return the folder that holds notebooks/, exercises/ and solutions/ as shipped."""
    package = Path(__file__).resolve().parent
    return package.parent if in_checkout() else package / "_course"


@dataclass
class Changes:
    """What `copy_course` did, as lists of notebooks."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # changed by the learner, and newer in the course


def copy_course(folder: Path, parts: Sequence[str] | None = None) -> Changes:
    """Copy the course to `folder`, or bring a copy up to date. A changed file is never replaced.

    `parts` defaults to those that the copy already has, or to all three for a new one.
    """
    record = _read_record(folder)
    parts = parts or record["parts"]
    shipped: dict[str, str] = record["shipped"]
    changes = Changes()
    for name in sorted(name for part in parts for name in _names(part)):
        new, target = (course_root() / name).read_bytes(), folder / name
        theirs = _digest(target.read_bytes()) if target.exists() else None
        if theirs == _digest(new):
            shipped[name] = theirs
        elif theirs in (None, shipped.get(name)):
            write_whole(target, new)
            shipped[name] = _digest(new)
            (changes.added if theirs is None else changes.updated).append(name)
        elif shipped.get(name) != _digest(new):
            changes.kept.append(name)
    record = {"parts": parts, "shipped": shipped}
    write_whole(folder / RECORD, json.dumps(record, indent=1).encode())
    return changes


def _names(part: str) -> list[str]:
    return [f"{part}/{path.name}" for path in (course_root() / part).glob("*.ipynb")]


def _read_record(folder: Path) -> dict:
    path = folder / RECORD
    if not path.exists():
        # A record is easily lost in copying, and a student's copy must still not gain solutions.
        held = {part for part in PARTS if any((folder / name).exists() for name in _names(part))}
        parts = STUDENT_PARTS if held and "solutions" not in held else PARTS
        return {"parts": parts, "shipped": {}}
    try:
        record = json.loads(path.read_bytes())
        return {"parts": list(record["parts"]), "shipped": dict(record["shipped"])}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{path} is damaged. Delete it and start again: your notebooks are not affected."
        ) from error


def remember(folder: Path) -> None:
    """Note where the learner works, so that `working_folder` finds it from anywhere."""
    with contextlib.suppress(OSError):  # a home that is read-only must not stop the course
        write_whole(_note(), os.fsencode(folder))


def working_folder() -> Path:
    """Return the learner's course: the copy that they are in, or else the last one started."""
    here = [folder for folder in (Path.cwd(), Path.cwd().parent) if folder != course_root()]
    last = [Path(os.fsdecode(_note().read_bytes()))] if _note().exists() else []
    copies = [record.parent for record in Path.cwd().glob(f"*/{RECORD}")]
    for folder in (*here, *last, *copies * (len(copies) == 1), *[course_root()] * in_checkout()):
        if any(folder.glob("exercises/*.ipynb")):
            return folder
    raise ValueError("there is no exercises folder here. Go to the course, or name a notebook.")


def _note() -> Path:
    installation = _digest(os.fsencode(course_root()))[:16]
    return platformdirs.user_state_path("banditlab") / f"folder-{installation}"


def command(*words: str | Path) -> str:
    """Write a `banditlab` command so that it works when pasted into the user's shell.

    `uv run` puts the program on the PATH only for that one command, so there it is given in full.
    """
    scripts = sysconfig.get_path("scripts")
    program = shutil.which("banditlab", path=scripts)
    if program is None:
        start = [sys.executable, "-m", "banditlab"]
    elif shutil.which("banditlab") == program and "UV_RUN_RECURSION_DEPTH" not in os.environ:
        start = ["banditlab"]
    else:
        start = [program]
    words = (*start, *map(str, words))
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    line = " ".join(map(_for_powershell, map(str, words)))
    return "& " * line.startswith("'") + line


def _for_powershell(word: str) -> str:
    return word if re.fullmatch(r"[\w.:/\\-]+", word) else "'" + word.replace("'", "''") + "'"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    draft.write_bytes(content)
    draft.replace(path)
