"""`banditlab grade`: from a download to the facts of a class, with every question asked first."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, timedelta
from pathlib import Path
from typing import Any

from ..validation import positive, whole_number
from .assignment import Assignment
from .classbook import Attempt, Classbook, Student
from .copying import record_matches
from .files import File, close_archives, digest
from .gradebook import Gradebook
from .layouts import Upload, describe
from .marker import Marker
from .marks import Marks
from .output import OutputFolder
from .papers import Papers
from .proofs import ProofFinder
from .publication import check_sheet, publish, report, say
from .reruns import keep_absent, refuse_another_assignment
from .roster import Roster
from .sandbox import Sandbox
from .statements import handed_out, items_of
from .students import Directory, Identity, identify
from .submissions import read_download
from .tables import read_text

NEARLY_ALL = 0.9  # of those who handed in a notebook: a set that so many started was due


def grade(
    submissions: Path,
    out: Path,
    *,
    assignment: Path | None = None,
    sets: Sequence[str] = (),
    roster: Path | None = None,
    match: Sequence[str] = (),
    workers: int | None = None,
    seconds: float = 30,
    confined: bool = True,
    again: bool = False,
    **choices: str | None,
) -> None:
    """Grade a class, write the results to the folder `out`, and print what needs attention.

    The `choices` are `layout`, `attempt`, `column` and `absent`, as on the command line.
    """
    workers = None if workers is None else whole_number("--workers", workers)
    seconds = positive("--time-limit", seconds)
    if out.resolve().is_relative_to(submissions.resolve()):
        raise ValueError(f"--out {out} lies inside the submissions, which are never changed")
    due = Assignment.read(assignment) if assignment else Assignment.of_sets(sets) if sets else None
    folder = OutputFolder(out)
    earlier = folder.classbook()
    options = _options(earlier, roster, match, choices)
    if earlier and not (due or earlier.whole_sets):
        raise ValueError(f'{out} holds "{earlier.title}". Give its file again, with --assignment.')
    papers = Papers(folder, earlier.papers if earlier else {})
    try:
        listed = Roster(options["roster"], options["roster name"]) if "roster" in options else None
        directory = Directory(listed, options.get("match", {})) if listed else None
        knows = directory.knows if directory else None
        download = read_download(submissions, papers.answers, options.get("layout", ""), knows)
        identities = identify(download, directory)
        due = due or Assignment.of_sets(_sets_due(identities, papers, earlier, submissions))
        students = [_student(identity, papers, due) for identity in identities]
        refuse_another_assignment(folder, earlier, due, students)
        if earlier:
            keep_absent(earlier, students, papers, folder, due, options.get("absent", ""))
        if listed:
            options["column"] = listed.column(options.get("column", ""), due.title)
            listed.maximum(options["column"])
        book = Classbook(due.title, items_of(due), _in_order(students, earlier), papers.by_digest)
        book.layout, book.whole_sets, book.options = download.layout, due.path is None, options
        book.given = sorted({*handed_out(due), *(earlier.given if earlier else ())})
        book.strays = [file.label for file in download.strays]
        check_sheet(folder, book)  # a fault in it should show before the wait
        say(f"Read {submissions} as {describe(download.layout)}.")

        with folder.locked():
            hidden = (submissions, out, *due.secrets, *([roster] if roster else []))
            marker = Marker(due, Sandbox(confined, hidden), folder.secret(), seconds)
            runs = papers.mark(marker, ProofFinder(due.proofs, book.given), workers, again)
            papers.store({f.digest for s in students for a in s.attempts for f in a.files} - {""})
            record_matches(Gradebook(book, Marks(out, book)), due, earlier)
            published = publish(folder, book, earlier)
            papers.published()
    finally:
        close_archives()
    report(published, f"Ran {runs} notebook{'s' * (runs != 1)}. ")


def _options(
    earlier: Classbook | None,
    roster: Path | None,
    match: Sequence[str],
    choices: Mapping[str, str | None],
) -> dict[str, Any]:
    """What was chosen for this folder before, with what is chosen now."""
    options = dict(earlier.options) if earlier else {}
    if roster:
        if not roster.is_file():
            raise ValueError(f"--roster: there is no file {roster}")
        options |= {"roster": read_text(roster), "roster name": roster.name}
        if not Roster(options["roster"], roster.name).has_column(options.get("column", "")):
            options.pop("column", None)
    if (match or choices.get("column")) and "roster" not in options:
        raise ValueError("--match and --column need a --roster")
    for pair in match:
        if "=" not in pair:
            raise ValueError(f"--match takes NAME=ID, got {pair!r}")
        name, _, id = pair.rpartition("=")
        options["match"] = options.get("match", {}) | {name.strip(): id.strip()}
    if options.get("absent") == "drop":  # that is asked again each time
        del options["absent"]
    return options | {name: choice for name, choice in choices.items() if choice}


def _sets_due(
    identities: list[Identity], papers: Papers, earlier: Classbook | None, submissions: Path
) -> list[str]:
    """The sets that the class worked on, if the notebooks leave no doubt."""
    handed = [[papers.take(file) for _, file in identity.files] for identity in identities]
    own = [
        [papers.by_digest[f.digest] for f in files if f.digest in papers.by_digest]
        for files in handed
    ]
    for sets_of in (
        lambda paper: [] if paper.is_solution else paper.started,
        lambda paper: paper.started,
        lambda paper: {id[:2] for id in paper.asked},
    ):
        by_student = [{n for paper in theirs for n in sets_of(paper)} for theirs in own]
        if counts := Counter(number for numbers in by_student for number in numbers):
            break
    else:
        for file in (file for files in handed for file in files):
            paper = papers.by_digest.get(file.digest)
            if problem := file.problem or (paper and paper.problem):
                say(f"{file.label}: not graded: {problem}")
        raise ValueError(f"{submissions} holds no exercise notebook that can be read")
    if titles := {paper.handout for theirs in own for paper in theirs} - {""}:
        raise ValueError(
            f'nothing was run, because these are notebooks of "{min(titles)}", and only its file '
            "says what counts. Give that with --assignment, or choose whole sets with --sets."
        )
    before = sorted({item.set for item in earlier.items.values()}) if earlier else []
    if before and counts.most_common(1)[0][1] == max(counts[number] for number in before):
        return before
    working = sum(any(paper.sets for paper in theirs) for theirs in own)
    if len(counts) == 1 or min(counts.values()) >= NEARLY_ALL * working:
        return sorted(counts)
    likely = sorted(n for n, count in counts.items() if count > max(counts.values()) * 2 / 3)
    raise ValueError(
        "nothing was run, because the notebooks do not settle which sets were due:\n"
        + "".join(f"  set {n}: started by {counts[n]} of {working}\n" for n in sorted(counts))
        + f"Name them with --sets, as in --sets {' '.join(likely)}, or give the --assignment."
    )


def _student(identity: Identity, papers: Papers, due: Assignment) -> Student:
    person, owners = identity.person, identity.owners
    ids = [*(person.ids if person else ()), *(id for o in owners for id in (o.key, *o.others))]
    names = [*([person.name] if person else []), *(owner.name for owner in owners)]
    by_order: dict[int, list[tuple[Upload, File]]] = {}
    for upload, file in identity.files:
        by_order.setdefault(upload.order, []).append((upload, file))
    attempts = [Attempt([])] * bool(owners and not by_order)
    for _, files in sorted(by_order.items()):
        upload = files[0][0]
        attempts.append(Attempt([papers.take(file) for _, file in files], prefix=upload.prefix))
        _date(attempts[-1], upload, person.late_by if person else None, due)
    key = owners[0].key if owners else ids[0]
    ids, names = list(dict.fromkeys(ids)), list(dict.fromkeys(names))
    return Student(key, ids, names, attempts, row=person.row if person else None)


def _date(attempt: Attempt, upload: Upload, late_by: timedelta | None, due: Assignment) -> None:
    """Fill in when an attempt came, and what that costs."""
    days = 0
    if when := upload.when:
        local = when.astimezone(due.due.tzinfo if due.due else UTC) if when.tzinfo else when
        attempt.when, days = f"{local:%Y-%m-%d %H:%M %Z}".strip(), due.days_late(when)
    elif late_by is not None:
        days = math.ceil(late_by / timedelta(days=1))
        days = due.days_late(due.due + late_by) if due.due else days  # with its grace
    elif upload.late is None and due.penalty(1):
        attempt.doubt = "nothing says when the work came, so it counts as on time"
    elif upload.late and due.penalty(2) > due.penalty(1):
        attempt.doubt = "Canvas does not say how late the work was, so it counts as one day late"
    if days or upload.late:
        attempt.late = f"{days} day{'s' * (days > 1)} late" if days else "late"
        attempt.penalty = due.penalty(days or 1)


def _in_order(students: list[Student], earlier: Classbook | None) -> list[Student]:
    """Give each a label and a number, and sort them by name."""
    if twice := [key for key, count in Counter(s.key for s in students).items() if count > 1]:
        raise ValueError(
            f"nothing was run, because two students have the id {twice[0]}. "
            f"Say who handed that work in with --match {twice[0]}=ID."
        )
    namesakes = Counter(student.names[0] for student in students)
    last = max((student.number for student in earlier.students), default=0) if earlier else 0
    taken: set[int] = set()
    for student in sorted(students, key=lambda student: digest(student.key)):
        name = student.names[0]
        student.label = f"{name} ({student.ids[0]})" if namesakes[name] > 1 else name
        found = [earlier.with_id(id) for id in (student.key, student.ids[0])] if earlier else []
        numbers = [before.number for before in found if before and before.number not in taken]
        student.number = numbers[0] if numbers else (last := last + 1)
        taken.add(student.number)
    return sorted(students, key=lambda student: student.label.casefold())
