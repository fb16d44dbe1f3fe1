"""The zip file of a Gradescope autograder: its scripts, this package and the assignment."""

import importlib.metadata
import io
import re
import zipfile
from pathlib import Path

from .assignment import Assignment
from .bubblewrap import PACKAGE

SCRIPTS = Path(__file__).with_name("autograder")
_NOT_NEEDED = {"jupyter", "jupyterlab"}
_UNIX, _REGULAR_FILE = 3, 0o100000  # from the zip format


def bundle(assignment: Assignment, seed: int) -> bytes:
    """Return the zip. It carries banditlab itself, which no index of packages has."""
    files = {path.name: path.read_text().encode() for path in SCRIPTS.iterdir()}  # no CRLF
    files["requirements.txt"] = "".join(f"{line}\n" for line in _requirements()).encode()
    files["assignment/seed"] = str(seed).encode()
    for path in assignment.secrets:
        name = "assignment.toml" if path == assignment.path else path.name
        if path == assignment.path or path.name[4:6] in assignment.sheets:
            files[f"assignment/{name}"] = path.read_bytes()
    for path in PACKAGE.rglob("*"):
        inner = path.relative_to(PACKAGE.parent)
        if path.is_file() and {"_course", "__pycache__"}.isdisjoint(inner.parts):
            files[inner.as_posix()] = path.read_bytes()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            mode = 0o644 if "/" in name or name.endswith(".txt") else 0o755
            entry.create_system, entry.external_attr = _UNIX, (_REGULAR_FILE | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _requirements() -> list[str]:
    """The libraries, in the versions with which the assignment was proved."""
    required = importlib.metadata.requires("banditlab-course") or []
    names = {re.split(r"[^\w.-]", line)[0] for line in required if ";" not in line}
    names = (names | {"ipython"}) - _NOT_NEEDED
    return [f"{name}=={importlib.metadata.version(name)}" for name in sorted(names)]


def unpack_assignment(content: bytes, folder: Path) -> None:
    """Put a bundle's assignment into a folder, as Gradescope would."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder, [n for n in archive.namelist() if n.startswith("assignment/")])


def bundled_assignment(source: Path) -> Assignment:
    """Read the assignment of a bundle that is unpacked in this folder."""
    return Assignment.read(source / "assignment" / "assignment.toml", own=source / "assignment")


def bundled_seed(source: Path) -> int | None:
    """Return the secret seed of a bundle, zipped or unpacked, if there is one."""
    try:
        root = source if source.is_dir() else zipfile.Path(io.BytesIO(source.read_bytes()))
        return int((root / "assignment" / "seed").read_text())
    except OSError, ValueError, zipfile.BadZipFile:
        return None
