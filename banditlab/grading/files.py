"""The files of a folder or an archive, listed and read without extracting or changing any."""

import functools
import hashlib
import io
import os
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

MEGABYTE = 10**6
MOST_ARCHIVE_BYTES = 2_000 * MEGABYTE
MOST_FILE_BYTES = 50 * MEGABYTE
MOST_FILES = 50_000

_UNIX, _UTF8_FLAG = 3, 0x800  # from the zip format

_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
    b"%PDF": "application/pdf",
}

type Parts = tuple[str, ...]


def media_type(content: bytes) -> str:
    """The type of a picture or a PDF, which a browser shows without running anything in it."""
    known = (kind for start, kind in _SIGNATURES.items() if content.startswith(start))
    return next(known, "application/octet-stream")


def digest(content: str | bytes) -> str:
    """A name for these contents, and no others."""
    content = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(content).hexdigest()[:32]


@dataclass(frozen=True)
class File:
    """A file on disk, or the one that `members` lead to, archive within archive."""

    label: str
    path: Path
    members: Parts = ()
    fault: str = ""  # why it must not be opened

    def read(self) -> bytes:
        """Return the contents, or raise ValueError with the reason why not."""
        if self.fault:
            raise ValueError(self.fault)
        try:
            if not self.members:
                _refuse_large(self.path.stat().st_size)
                return self.path.read_bytes()
            status = self.path.stat()
            archive = _opened(self.path, self.members[:-1], status.st_mtime_ns, status.st_size)
            return _read_member(archive, self.members[-1])
        except ValueError:
            raise
        except Exception as error:  # zipfile passes on the errors of every decompressor
            raise ValueError(f"it cannot be read ({error})") from error


@functools.lru_cache(2)
def _opened(path: Path, members: Parts, *version: int) -> zipfile.ZipFile:
    """An archive stays open, since opening it for each file would read its whole index again."""
    if not members:
        return zipfile.ZipFile(path)
    return zipfile.ZipFile(io.BytesIO(_read_member(_opened(path, (), *version), members[0])))


def close_archives() -> None:
    """Let go of the archives that were read."""
    _opened.cache_clear()


if hasattr(os, "register_at_fork"):  # two processes must not share one place in a file
    os.register_at_fork(after_in_child=close_archives)


def _read_member(archive: zipfile.ZipFile, member: str) -> bytes:
    with archive.open(member) as stream:
        _refuse_large(size := archive.getinfo(member).file_size)
        return stream.read(size)  # never more than was declared, whatever the data inflate to


def _refuse_large(size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise ValueError(
            f"it holds {size // MEGABYTE:,} MB, and the limit is {MOST_FILE_BYTES // MEGABYTE} MB"
        )


type Listing = list[tuple[Parts, File]]


def list_files(root: Path) -> Listing:
    """List a folder, an archive or one notebook. A folder's own entry has an empty last part."""
    if not root.exists():
        raise ValueError(f"there is no folder or file {root}")
    if root.is_dir():
        return list(_walk(root))
    if root.suffix.lower() == ".ipynb":
        return [((root.name,), File(root.name, root))]
    try:
        return list(_members(root, File("", root)))
    except zipfile.BadZipFile:
        raise ValueError(f"{root} is not a folder, a notebook or a whole zip file") from None
    except ValueError as error:
        raise ValueError(f"{root} is refused: {error}") from None


def unpacked(file: File) -> Listing:
    """List the files in an archive that was itself listed. Any other file stands for itself."""
    if not file.label.lower().endswith(".zip") or file.members[1:]:
        return [((), file)]
    try:
        on_disk = not (file.members or file.fault)
        content = file.path if on_disk else io.BytesIO(file.read())
        return [(parts, inner) for parts, inner in _members(content, file) if parts[-1]]
    except Exception as error:  # a damaged archive can fail in many ways
        return [((), File(file.label, file.path, fault=f"this archive is not opened: {error}"))]


def _is_clutter(name: str) -> bool:
    hidden = name.startswith(".") and name != ".."
    return hidden or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def _walk(folder: Path, parts: Parts = ()) -> Iterator[tuple[Parts, File]]:
    for path in sorted(folder.iterdir()):
        here = (*parts, os.fsencode(path.name).decode(errors="replace"))
        label = "/".join(here)
        if _is_clutter(path.name):
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield here, File(label, path, fault="it is a link or a device, and is not followed")
        elif path.is_dir():
            yield (*here, ""), File(label, path)
            yield from _walk(path, here)
        else:
            yield here, File(label, path)


def _members(content: Path | io.BytesIO, archive: File) -> Iterator[tuple[Parts, File]]:
    with zipfile.ZipFile(content) as opened:
        members = opened.infolist()
    size = sum(member.file_size for member in members)
    if size > MOST_ARCHIVE_BYTES or len(members) > MOST_FILES:
        raise ValueError(
            f"it unpacks to {size // MEGABYTE:,} MB in {len(members):,} files, and the limits are "
            f"{MOST_ARCHIVE_BYTES // MEGABYTE:,} MB and {MOST_FILES:,} files"
        )
    times_named = Counter(member.filename for member in members)
    for name, member in {member.filename: member for member in members}.items():
        path = PurePosixPath(_spelling(member).replace("\\", "/"))
        parts = tuple(part for part in path.parts if part not in ("/", ".."))
        if parts and not any(map(_is_clutter, parts)):
            fault = "the archive holds two files of this name" if times_named[name] > 1 else ""
            if parts != path.parts:
                fault = "its path leads out of the archive"
            label = f"{archive.label}/{path}" if archive.label else str(path)
            file = File(label, archive.path, (*archive.members, name), fault)
            yield parts + ("",) * name.endswith(("/", "\\")), file


def _spelling(member: zipfile.ZipInfo) -> str:
    """A member's name. macOS and Linux write UTF-8 without always setting the flag for it."""
    if member.create_system == _UNIX and not member.flag_bits & _UTF8_FLAG:
        return member.orig_filename.encode("cp437").decode(errors="replace")
    return member.filename
