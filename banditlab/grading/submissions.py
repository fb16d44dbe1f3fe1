"""A download as a whole: which layout it has, and whose each file is."""

import functools
import itertools
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..checks.sheet import sheet_names
from ..course import PARTS
from .files import File, Listing, Parts, list_files, unpacked
from .layouts import PLATFORMS, Owner, Upload, Uploads, describe

SHOWN = 8  # students, in a question about a reading

_COPY = re.compile(r"( ?\(\d+\)|-Copy\d+)$")
_FILLER = re.compile(
    r"(?<![^\W_])(?:(?:hw|homework|week|set|sheet|ps|pset|lab|ex|exercises?|assignment|attempt"
    r"|v|version|draft|final|copy|old|new|backup|fixed|late|untitled|submission|answers?|notebook)"
    r"[ _-]?\d{0,2})+(?![^\W_])"
)

type Answers = Callable[[File], Collection[str]]  # the sets that a file holds work on


@dataclass
class Download:
    """Each owner's files. An owner may have none, and `strays` are nobody's."""

    layout: str
    files: dict[Owner, list[tuple[Upload, File]]] = field(default_factory=dict)
    strays: list[File] = field(default_factory=list)
    unnamed: set[Owner] = field(default_factory=set)  # known by a file's name, not by a platform

    def add(self, upload: Upload, file: File | None) -> None:
        """Give a file, or the files in an archive, to its owners."""
        inside = [(upload, inner) for _, inner in unpacked(file)] if file else []
        for owner in upload.owners:
            self.files.setdefault(owner, []).extend(inside)

    def __str__(self) -> str:
        lines = []
        for owner, own in itertools.islice(self.files.items(), SHOWN):
            labels = [file.label for _, file in own]
            lines.append(f"  {owner.name}: {', '.join(labels[:3])}{', ...' * (len(labels) > 3)}")
        more = len(self.files) - SHOWN
        return "\n".join(lines + [f"  and {more} more"] * (more > 0))


def read_download(
    root: Path,
    answers: Answers,
    layout: str = "",
    on_roster: Callable[[Owner], bool] | None = None,
) -> Download:
    """Read a folder, a zip or one notebook, or raise ValueError if its layout is in doubt."""
    listed, outer = list_files(root), root.resolve().stem
    if not listed:
        raise ValueError(f"{root} holds no submissions")
    platforms = [layout] if layout in PLATFORMS else [] if layout else list(PLATFORMS)
    name, uploads, rest = _exported(listed, outer, platforms)
    if name:
        by_hand, download = _plain(rest, outer, "folders"), Download(name)
        for file, upload in uploads.items():
            if upload:
                download.add(upload, file)
        # A few names among many may look like Canvas's by chance.
        if layout or name != "canvas" or len(download.files) >= len(by_hand.files):
            doubt = _platform_doubt(download, by_hand.files, answers, on_roster)
            download.strays, download.unnamed = by_hand.strays, by_hand.unnamed
            for owner, own in by_hand.files.items():  # what the instructor added is the latest
                added = [(Upload((owner,), sys.maxsize), file) for _, file in own]
                download.files.setdefault(owner, []).extend(added)
            if doubt and not layout:
                raise _question(download, doubt, [name, "folders", "files"])
            return download
    if layout in PLATFORMS:
        raise ValueError(f"no file in {root} is named as in {describe(layout)}")

    while _is_wrapper(listed, outer, archive=root.is_file()):
        outer = listed[0][0][0]
        listed = [(parts[1:], file) for parts, file in listed if parts[1]]
    nested = any(parts[1:] for parts, _ in listed)
    download = _plain(listed, outer, layout or ("folders" if nested else "files"))
    if layout:
        return download
    if on_roster:
        for reading in download, _plain(listed, outer, "files"):
            if reading.files and all(map(on_roster, reading.files)):
                return reading
    if doubt := _merged(download, answers) or _split(download, answers):
        raise _question(download, doubt, ["folders"] * nested + ["files", "names"])
    return download


def _question(download: Download, doubt: str, layouts: list[str]) -> ValueError:
    options = "".join(f"\n  --layout {name:<12}{describe(name)}" for name in layouts)
    return ValueError(
        f"nothing was run, because the files do not settle who is who: {doubt}.\n"
        f"Read as {describe(download.layout)}, they are:\n{download}\n"
        f"Give a --roster, put each student's files in a folder, or choose:{options}"
    )


def _exported(
    listed: Listing, folder: str, platforms: list[str], depth: int = 0
) -> tuple[str, Uploads, Listing]:
    """Find a platform's files, here or in a folder or zip of them. Return the others too."""
    files = [(parts, file) for parts, file in listed if parts[-1]]
    name, uploads = "", dict[File, Upload | None]()
    for platform in platforms:
        if any((found := PLATFORMS[platform](files, folder)).values()):
            name, uploads = platform, found
            break
    taken = {parts[0] for parts, file in files if file in uploads}
    by_top: dict[str, Listing] = defaultdict(list)
    for parts, file in listed:
        if parts[0] not in taken:
            by_top[parts[0]].append((parts, file))
    rest: Listing = []
    for top, own in by_top.items():
        inside = [(parts[1:], file) for parts, file in own if parts[1:] and parts[1]]
        inside = inside or [pair for pair in unpacked(own[0][1]) if pair[0] and len(own[0][0]) == 1]
        if inside and depth < 3:
            wanted = [name] if name else platforms
            inner, found, left = _exported(inside, top.removesuffix(".zip"), wanted, depth + 1)
            # One student's own file may look like Canvas's. The others cannot be mistaken.
            owners = {upload.owners for upload in found.values() if upload}
            if inner and (inner != "canvas" or len(owners) > 1 or wanted == ["canvas"]):
                name, uploads, own = inner, uploads | found, left
        rest += own
    return name, uploads, rest


def _platform_doubt(
    download: Download,
    others: Collection[Owner],
    answers: Answers,
    on_roster: Callable[[Owner], bool] | None,
) -> str:
    if unknown := [owner.name for owner in others if not (on_roster and on_roster(owner))]:
        return f"the platform did not name the files of {', '.join(unknown[:SHOWN])}"
    if download.layout == "canvas" and len(download.files) == 1:
        [(owner, own)] = download.files.items()
        names = [(file.label.rpartition(upload.prefix or "/")[2], file) for upload, file in own]
        sure = owner.key.startswith("anon_") or (on_roster and on_roster(owner))
        if not sure and (pair := _rivals(names, answers)):
            return f"{pair} may be two students' work"
    return ""


def _is_wrapper(listed: Listing, outer: str, archive: bool) -> bool:
    """Whether everything lies in one folder that holds the class, rather than one student."""
    tops = {parts[0] for parts, _ in listed}
    if len(tops) != 1 or any(len(parts) == 1 for parts, _ in listed):
        return False
    inside = [parts[1:] for parts, _ in listed if parts[1] and parts[1] not in PARTS]
    if archive and inside and tops == {outer}:
        return True
    names = {_core(_without_sets(parts[0])) for parts in inside if parts[1:]}
    names |= {_core(_stem(parts[0])) for parts in inside if archive and _is_work(parts[:1])}
    return len(names - {""}) > 1 and not any(parts[1] in PARTS for parts, _ in listed)


def _is_work(parts: Parts) -> bool:
    return parts[-1].lower().endswith((".ipynb", ".zip"))


def _plain(listed: Listing, outer: str, layout: str) -> Download:
    download = Download(layout)
    named: list[tuple[str, Parts, File]] = []
    for parts, file in listed:
        if parts[1:] and layout != "files":
            named.append((unicodedata.normalize("NFC", parts[0]), parts, file))
        elif parts[-1]:
            named.append(
                (_stem(parts[-1]) or (parts[-2] if parts[1:] else outer), parts[-1:], file)
            )

    def key(name: str) -> str:
        return (_core(name) or name) if layout == "names" else name

    spellings = defaultdict(list)
    for name, parts, file in named:
        if parts[1:] or _is_work(parts) or file.fault:
            spellings[key(name)].append(name)
    owners = {k: Owner(k, k, tuple(sorted({*names} - {k}))) for k, names in spellings.items()}
    by_core = defaultdict(list)
    for owner in owners.values():
        by_core[_core(owner.key)].append(owner)
    for name, parts, file in named:
        # A loose scan goes with the notebook of the same name. A syllabus is nobody's.
        alike = [owners[key(name)]] if key(name) in owners else by_core[_core(name, "proof")]
        if len(alike) == 1:
            download.add(Upload((alike[0],)), file if parts[-1] else None)
        else:
            download.strays.append(file)
    download.unnamed = set(download.files)
    return download


def _stem(name: str) -> str:
    """A file's name without its ending, a copy's number, or the name of an exercise set."""
    return _without_sets(_COPY.sub("", PurePosixPath(unicodedata.normalize("NFC", name)).stem))


def _without_sets(name: str) -> str:
    return _set_names().sub(" ", name).strip()


@functools.cache
def _set_names() -> re.Pattern[str]:
    return re.compile(rf"[ _-]*(?:{'|'.join(sheet_names().values())})[ _-]*")


def _core(name: str, *fillers: str) -> str:
    """What is left of a name that could be a person's.

    >>> _core("Ada_hw2_final"), _core("draft-v2"), _core("s001")
    ('ada', '', 's001')
    """
    words = re.findall(r"[^\W_]+", _FILLER.sub(" ", name.casefold()))
    return " ".join(word for word in words if word not in (*fillers, *PARTS))


def _rivals(named: list[tuple[str, File]], answers: Answers) -> str:
    """Two files that answer one set under names that could be two people's, if there are any."""
    first: dict[str, tuple[str, File]] = {}
    for name, file in named if len(named) > 1 else ():
        folder, _, last = name.rpartition("/")
        core = _core(f"{_without_sets(folder)} {re.sub(r'-\d$', '', _stem(last))}")
        for number in answers(file) if core else ():
            if first.setdefault(number, (core, file))[0] != core:
                return f"{first[number][1].label} and {file.label}"
    return ""


def _merged(download: Download, answers: Answers) -> str:
    people = {_core(owner.key): owner for owner in download.files}
    for owner, own in download.files.items():
        inside = [(file.label.partition(f"{owner.key}/")[2], file) for _, file in own]
        if pair := _rivals(inside, answers):
            return f"{pair} may be two students' work"
        for name, file in inside:
            core = _core(_stem(name))
            if len(core) > 1 and people.get(core, owner) != owner and answers(file):
                return f"{file.label} may be {people[core].name}'s"
            if not _core(owner.key) and len(core) > 1 and len(download.files) > 1:
                return f'"{owner.name}" may not be a student'
    return ""


def _split(download: Download, answers: Answers) -> str:
    by_core: dict[str, Owner] = {}
    working: list[tuple[Owner, set[str]]] = []
    by_word: dict[str, list[tuple[Owner, set[str]]]] = defaultdict(list)
    for owner, own in download.files.items():
        core = _core(owner.key)
        if (other := by_core.setdefault(core, owner)) != owner:
            return f"{other.name} and {owner.name} may be one student"
        sets = {number for _, file in own for number in answers(file)}
        if sets:
            working.append((owner, sets))
        if sets and download.layout == "files":
            for word in core.split():
                by_word[word].append((owner, sets))
    # Those with a word in common, or the whole class, among whom no set is answered twice.
    for group in *by_word.values(), working:
        answered = [number for _, sets in group for number in sets]
        if len(group) > 1 and len(answered) == len({*answered}):
            return f"{group[0][0].name} and {group[1][0].name} may be one student"
    return ""
