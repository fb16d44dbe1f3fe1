"""How each course platform names the files in its download."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

lazy import yaml

from .files import File, Listing, Parts


@dataclass(frozen=True)
class Owner:
    """Someone that a download names. `key` is the same in every download of the assignment."""

    key: str
    name: str
    others: tuple[str, ...] = ()  # further ids


@dataclass(frozen=True)
class Upload:
    """What a path says of a file. Of one owner's files, those of equal `order` are one attempt."""

    owners: tuple[Owner, ...]
    order: int = 0
    when: datetime | None = None  # without a zone, it is by the course's own clock
    late: bool | None = None  # if the platform says
    prefix: str = ""  # what a feedback file's name must start with


type Uploads = dict[File, Upload | None]  # None for the platform's own receipts and indexes

_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anon>[^\W_]+)|(?P<name>.+?)(?:_LATE|_late)?_(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?=.)|(?=(?:text|link)\.html$))"
)
_MOODLE = re.compile(r"(.+?)_(\d*)_?assignsubmission_[a-z]+")
_BLACKBOARD = re.compile(r"(.+)_attempt_(\d{4}(?:-\d\d){5})(_.|\.txt$)")
_BRIGHTSPACE = re.compile(
    r"(\d+)-(\d+) - (.+?) - ([A-Z][a-z]{2})[a-z]*\.? (\d\d?), (\d{4}) (\d\d?)[:_]?(\d\d)\s?([AP])M"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_METADATA = "submission_metadata.yml"


def _top(parts: Parts) -> str:
    return unicodedata.normalize("NFC", parts[0])


def _stamp(when: datetime) -> int:
    return int(when.replace(tzinfo=when.tzinfo or UTC).timestamp())


def canvas(listed: Listing, folder: str) -> Uploads:
    """`name[_LATE]_userid_attachmentid_FILE`, or `[LATE_]anon_id_attachmentid_FILE`."""
    found: dict[File, Upload] = {}
    for parts, file in listed:
        if len(parts) == 1 and (match := _CANVAS.match(_top(parts))):
            key = match["user"] or f"anon_{match['anon']}"
            late = bool(re.search(r"(^|_)(LATE|late)_(anon_|\d)", match[0]))
            owner, order = Owner(key, match["name"] or key), int(match["attachment"] or 0)
            found[file] = Upload((owner,), order, late=late, prefix=match[0] * bool(order))
    # Other names have two numbers in them too, but Canvas never uses one of its own twice.
    attachments = Counter((upload.owners, upload.order) for upload in found.values())
    names = Counter(owner.key for owner in {upload.owners[0] for upload in found.values()})
    repeated = max([*attachments.values(), *names.values()], default=0) > 1
    return {} if repeated else dict(found)


def moodle(listed: Listing, folder: str) -> Uploads:
    """`Name_id_assignsubmission_file/FILE`, or the same with `_` for the slash."""
    found: Uploads = {}
    for parts, file in listed:
        if match := _MOODLE.match(_top(parts)):
            name, id = match[1], match[2]
            owner = Owner(id or name, f"{name} {id}" if name == "Participant" else name)
            prefix = f"{name.replace('_', ' ')}_{id}_assignsubmission_file/" * bool(id)
            found[file] = Upload((owner,), prefix=prefix)
    return found


def blackboard(listed: Listing, folder: str) -> Uploads:
    """`title_username_attempt_YYYY-MM-DD-HH-MM-SS_FILE`, and a receipt for each attempt."""
    matches = {file: match for parts, file in listed if (match := _BLACKBOARD.match(_top(parts)))}
    # A title and a username may both hold underscores. A receipt says which is which.
    people: dict[str, Owner] = {}
    for file, match in matches.items():
        if match[3] == ".txt" and not file.fault:
            said = re.match(r"Name: (.+) \((.+)\)", file.read().decode("utf-8-sig", "replace"))
            if said and match[1].endswith(f"_{said[2]}"):
                people[match[1]] = Owner(said[2], said[1])
    heads = [match[1].split("_") for match in matches.values()]
    title = 0
    while heads and all(head[title + 1 :] and head[title] == heads[0][title] for head in heads):
        title += 1
    found: Uploads = {}
    for file, match in matches.items():
        username = "_".join(match[1].split("_")[title:])
        when = datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S")
        owner = people.get(match[1], Owner(username, username))
        found[file] = None if match[3] == ".txt" else Upload((owner,), _stamp(when), when)
    return found


def brightspace(listed: Listing, folder: str) -> Uploads:
    """`id-id - First Last - Dec 5, 2024 1149 AM - FILE`, or that stem as a folder."""
    matches = {
        file: match
        for parts, file in listed
        if (match := _BRIGHTSPACE.match(_top(parts))) and match[4] in _MONTHS
    }
    # One number is the student's, and the other the assignment's.
    firsts, names = ({match[group] for match in matches.values()} for group in (1, 3))
    own = 2 if len(firsts) == 1 < len(names) else 1
    found: Uploads = {file: None for parts, file in listed if matches and parts == ("index.html",)}
    for file, match in matches.items():
        month, hour = _MONTHS.index(match[4]) // 3 + 1, int(match[7]) % 12 + 12 * (match[9] == "P")
        when = datetime(int(match[6]), month, int(match[5]), hour, int(match[8]))
        found[file] = Upload((Owner(match[own], match[3]),), _stamp(when), when)
    return found


def gradescope(listed: Listing, folder: str) -> Uploads:
    """`submission_N/FILE`, with the students in `submission_metadata.yml`."""
    index = next((file for parts, file in listed if parts == (_METADATA,)), None)
    if index is None:
        return {}
    uploads = {}
    try:
        loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
        text = re.sub(rb"(?m)(:sid: )(\d+)\r?$", rb'\1"\2"', index.read())  # 0123 is not octal
        for name, about in yaml.load(text, loader).items():
            owners = []
            for person in about[":submitters"]:
                ids = [str(person[key]) for key in (":sid", ":email") if person.get(key)]
                ids = ids or [person[":name"]]
                owners.append(Owner(ids[0], str(person.get(":name") or ids[0]), tuple(ids[1:])))
            stamp = str(about.get(":created_at") or "").replace(" Z", "Z")
            when = datetime.fromisoformat(stamp) if stamp else None
            if owners:
                uploads[name] = Upload(tuple(owners), _stamp(when) if when else 0, when)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{index.label} is not as Gradescope writes it ({error!r})") from None
    return {index: None} | {f: uploads[parts[0]] for parts, f in listed if parts[0] in uploads}


def github(listed: Listing, folder: str) -> Uploads:
    """`slug-submissions/slug-login/`, each a whole repository."""
    slug = folder.removesuffix("submissions")
    if slug == folder or not slug.endswith("-"):
        return {}
    logins = {f: p[0].removeprefix(slug) for p, f in listed if p[1:] and p[0].startswith(slug)}
    return {file: Upload((Owner(login, login),)) for file, login in logins.items()}


# The most distinctive come first, since a later one's pattern may fit an earlier one's names.
PLATFORMS: dict[str, Callable[[Listing, str], Uploads]] = {
    platform.__name__: platform
    for platform in (gradescope, moodle, blackboard, brightspace, github, canvas)
}
PLAIN = {
    "folders": "a folder for each student",
    "files": "a student for each file name",
    "names": "a student for each name, without case or words such as hw1 and final",
}


def describe(layout: str) -> str:
    """A layout in words."""
    name = "GitHub Classroom" if layout == "github" else layout.capitalize()
    return PLAIN.get(layout, f"a {name} download")
