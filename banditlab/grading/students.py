"""Who is who: the owners of a download's files, matched to the people on the roster."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from .files import File
from .layouts import Owner, Upload
from .roster import Person, Roster
from .submissions import SHOWN, Download


@dataclass
class Identity:
    """One student: their row of the roster, the names on their files, and those files."""

    person: Person | None
    owners: list[Owner] = field(default_factory=list)
    files: list[tuple[Upload, File]] = field(default_factory=list)


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _spellings(name: str) -> set[str]:
    """A name run together, from each of its words round: either part may come first."""
    words = _words(name)
    return {"".join(words[place:] + words[:place]) for place in range(len(words))}


class Directory:
    """Looks owners up on a roster. `told` maps a name to an id, or to "" for nobody."""

    def __init__(self, roster: Roster, told: Mapping[str, str]) -> None:
        self.roster, self.told = roster, told
        self._by_first = {person.ids[0].casefold(): person for person in roster.people}
        self._by_id: dict[str, set[Person]] = defaultdict(set)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        for person in roster.people:
            for id in person.ids:
                for form in id, id.partition("@")[0], id.lstrip("0"):
                    self._by_id[form.casefold()].add(person)
            for spelling in _spellings(person.name):
                self._by_name[spelling].add(person)
        for name, id in told.items():
            if id and len(self._with_id(id)) != 1:
                raise ValueError(f"--match {name}={id}: {roster.label} has nobody with that id")

    def _with_id(self, id: str) -> set[Person]:
        id = id.casefold()
        if id in self._by_first:
            return {self._by_first[id]}
        return self._by_id.get(id) or self._by_id.get(id.lstrip("0"), set())

    def is_told(self, owner: Owner) -> bool:
        """Whether the instructor has said who this is."""
        return owner.key in self.told or owner.name in self.told

    def candidates(self, owner: Owner, layout: str = "") -> set[Person]:
        """The people that an owner may be, by the surest sign. `layout` is what named them."""
        if self.is_told(owner):
            id = self.told.get(owner.key, self.told.get(owner.name, ""))
            return self._with_id(id) if id else set()
        if layout == self.roster.platform and self.roster.has_download_ids:
            return {self._by_first[owner.key]} if owner.key in self._by_first else set()
        named = self._by_name.get("".join(_words(owner.name)), set())
        ids = set().union(*map(self._with_id, (owner.key, *owner.others)))
        if layout in ("moodle", "brightspace", "canvas") and named and not ids & named:
            return named  # these platforms' own numbers may equal a stranger's id by chance
        if ids or named or layout:
            return ids & named or ids or named
        words = _words(owner.name)  # a file's name may hold an id or a name among other words
        runs = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
        runs = {run for run in runs if len(run) > 2}
        return set().union(*(self._with_id(r) | self._by_name.get(r, set()) for r in runs))

    def knows(self, owner: Owner) -> bool:
        """Whether it is settled who the owner of a file or folder is."""
        return self.is_told(owner) or len(self.candidates(owner)) == 1


def identify(download: Download, directory: Directory | None) -> list[Identity]:
    """Return everyone on the roster or in the download, or raise ValueError if that is in doubt."""
    people = {p: Identity(p) for p in directory.roster.people} if directory else {}
    strangers: list[Identity] = []
    doubts = []
    by_name: dict[str, list[Identity]] = defaultdict(list)
    for owner, files in download.files.items():
        layout = "" if owner in download.unnamed else download.layout
        found = directory.candidates(owner, layout) if directory else set()
        if len(found) > 1:
            doubts.append(f"{_named(owner)} may be {' or '.join(sorted(map(_listed, found)))}")
        # A file added by hand to a platform's download joins the one student of that name.
        alike = [] if layout else by_name["".join(_words(owner.name))]
        identity = people[found.pop()] if found else alike[0] if len(alike) == 1 else None
        if identity is None:
            strangers.append(identity := Identity(None))
        elif layout and identity.owners and not (directory and directory.is_told(owner)):
            doubts.append(f"{_named(identity.owners[0])} and {_named(owner)} fit the same row")
        identity.owners.append(owner)
        identity.files += files
        for spelling in {*_spellings(owner.name), owner.key} if layout else ():
            by_name[spelling].append(identity)
    if directory:
        unknown = [s.owners[0] for s in strangers if not directory.is_told(s.owners[0])]
        absent = [person for person, identity in people.items() if not identity.owners]
        doubts += _lookalikes(unknown, absent, download, directory.roster)
        if doubts:
            more = f"\n  and {len(doubts) - SHOWN} more" * (len(doubts) > SHOWN)
            raise ValueError(
                f"nothing was run, because {directory.roster.label} does not settle who is who:\n  "
                + "\n  ".join(doubts[:SHOWN])
                + f"{more}\nSay who each is with --match NAME=ID, or --match NAME= for someone who "
                "is not on the roster. NAME may be the number in brackets."
            )
    return [*people.values(), *strangers]


def _lookalikes(
    unknown: list[Owner], absent: list[Person], download: Download, roster: Roster
) -> list[str]:
    if absent and 2 * len(unknown) > len(download.files):
        return [f"{_named(owner)} is not on it" for owner in unknown]
    by_id = download.layout == roster.platform and roster.has_download_ids
    doubts = []
    for owner in unknown:
        words = _words(owner.name)
        for person in absent if owner in download.unnamed or not by_id else ():
            forms = [*_spellings(person.name), *person.ids]
            close = difflib.get_close_matches("".join(words), forms, cutoff=0.75)
            if close or {*words} & {*_words(person.name)}:
                doubts.append(f"{_named(owner)} is not on it, but may be {_listed(person)}")
    return doubts


def _named(owner: Owner) -> str:
    return owner.name if owner.key == owner.name else f"{owner.name} ({owner.key})"


def _listed(person: Person) -> str:
    return f"{person.name} (id {person.ids[0]})"
