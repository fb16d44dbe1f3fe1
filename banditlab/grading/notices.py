"""What an instructor should know about a class's files, ids and marks, in words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .gradebook import Gradebook, Row, Work
from .marks import Entry

MOST_NAMED = 3  # of the files of a student who handed in no notebook


class Notice(NamedTuple):
    """A sentence about a file, a question or an id. Most are `urgent`; the rest only record."""

    row: Row | None
    about: str
    text: str
    urgent: bool = True


def about_files(row: Row) -> list[Notice]:
    """Which of a student's files did not count, and why. The student is told this too."""
    notices, incomplete = [], len(row.counted) < len(row.sets)
    papers = {work.file.label: work.paper for work in row.works}
    ungraded = []
    for attempt in row.student.attempts:
        if not attempt.files:
            notices.append(Notice(row, row.student.label, "the folder is empty"))
        for file in attempt.files:
            paper = papers.get(file.label)
            if problem := file.problem or (paper.problem if paper else ""):
                notices.append(Notice(row, file.label, f"not graded: {problem}"))
            elif not paper:
                ungraded.append((2, file.label, "it is not a Jupyter notebook"))
            elif paper.unmarked_because and not (paper.is_lesson or paper.is_solution):
                ungraded.append((1 - bool(paper.started), file.label, paper.unmarked_because))
            elif paper.unmarked_because:
                ungraded.append((3, file.label, paper.unmarked_because))
    if incomplete:  # otherwise the rest of a repository is of no interest
        for _, label, problem in sorted(ungraded)[:MOST_NAMED]:
            notices.append(Notice(row, label, f"not graded: {problem}"))
    for number, (best, *others) in row.rivals.items():
        notices += [Notice(row, best.file.label, remark) for remark in best.paper.remarks]
        if best.paper.is_solution:
            notices.append(Notice(row, best.file.label, "it has cells of the published solutions"))
        notices += [n for other in others for n in _not_counted(row, number, best, other)]
    return list(dict.fromkeys(notices))


def _not_counted(row: Row, number: str, best: Work, other: Work) -> Iterator[Notice]:
    if other.paper.is_solution:
        if number not in best.paper.worked:
            yield Notice(row, other.file.label, "not counted: it is a published solution")
    elif number in other.paper.worked or other.number != best.number:
        sets = {*best.paper.sets} & {*other.paper.sets}
        theirs, ours = other.points(sets), best.points(sets)
        what = f"attempt {other.number}" + f" ({other.attempt.when})" * bool(other.attempt.when)
        what = "a duplicate" if other.number == best.number else what
        same = other.paper.cells == best.paper.cells
        worth = "the same cells" if same else f"{theirs:g} points from the checks"
        text = f"not counted: {what}, with {worth}. {best.file.label} counts, with {ours:g}"
        urgent = theirs > ours or (other.number == best.number and not same)
        yield Notice(row, other.file.label, text, urgent)


def about_marks(book: Gradebook) -> Iterator[Notice]:
    """The marks that do not count: those for a text that has changed, and those in conflict."""
    for row in book.rows:
        matters = [("attempt", "choice", row.choice), ("late penalty", "choice", row.waiver)]
        for id, score in row.scores.items():
            matters += [(id, "mark", score.mark), (id, "regrade", score.override)]
        for about, kind, standing in matters:
            if standing.conflict:
                sides = " and ".join(map(_given, standing.decided))
                yield Notice(row, about, f"a conflict between {sides}. Neither counts")
            elif standing.stale:
                text = f"the answer has changed since its {kind} of {_given(standing.stale[-1])}"
                yield Notice(row, about, f"{text}, which no longer counts")
    for id in book.marks.unclaimed():
        yield Notice(None, id, "no student has this id, so its marks are kept but unused")


def _given(entry: Entry) -> str:
    return f"{entry.value:g}" + f" ({entry.by})" * bool(entry.by)


def about_students(book: Gradebook) -> Iterator[Notice]:
    """Who is not on the roster, whose work is out of other points, and files that are nobody's."""
    for row in book.rows:
        if "roster" in book.book.options and row.student.row is None:
            yield Notice(row, row.student.key, "not on the roster, so in no import file")
        if row.possible != book.possible:
            text = f"graded out of {row.possible:g}, since the notebook is of another edition"
            yield Notice(row, "possible", text)
        for attempt in row.student.attempts:
            for file in attempt.files if attempt.late and not row.late else ():
                if any(file in score.enclosures for score in row.scores.values()):
                    yield Notice(row, file.label, f"{attempt.late}, but the notebook was on time")
            if attempt.kept and attempt.files:
                yield Notice(row, attempt.files[0].label, "kept from an earlier download", False)
    doubted = [
        (row, doubt)
        for row in book.rows
        for doubt in {work.attempt.doubt for work in row.counted.values()}
        if doubt and not row.waiver.entry
    ]
    advice = "A regrade can set another penalty"
    for doubt in dict.fromkeys(doubt for _, doubt in doubted):
        rows = [row for row, theirs in doubted if theirs == doubt]
        yield Notice(None, "late penalty", f"for {_names(rows)}, {doubt}. {advice}")
    for label in book.book.strays:
        yield Notice(None, label, "not graded: it is not a Jupyter notebook")


def about_ids(book: Gradebook) -> Iterator[Notice]:
    """The ids typed into notebooks that are shared, or are not the student's own."""
    typed_by: dict[str, list[Row]] = defaultdict(list)
    owner_of: dict[str, list[Row]] = defaultdict(list)
    for row in book.rows:
        for typed in {work.paper.typed_id for work in row.counted.values()}:
            typed_by[typed].append(row)
        known = {*row.student.ids, *row.student.names}
        for id in {_plain(id) for id in known}:
            owner_of[id].append(row)
    personal = not book.book.whole_sets and any(i.personal for i in book.book.items.values())
    anonymous = typed_by.pop("", [])
    for row in anonymous if personal else ():
        yield Notice(row, "id", "none was typed, so the answers are for the published numbers")
    for typed, rows in typed_by.items():
        owners = owner_of.get(_plain(typed), [])
        for row in rows:
            team = [other for other in (*rows, *owners) if row.files & other.files]
            if others := [other for other in rows if other not in team]:
                yield Notice(row, f"id {typed}", f"also typed by {_names(others)}")
            if owners and not any(owner in team for owner in owners):
                yield Notice(row, f"id {typed}", f"not theirs, but that of {_names(owners)}")
            elif not owners and row.student.row is not None and _has_id(row):
                text = f"not theirs: the roster has {row.student.ids[0]}"
                yield Notice(row, f"id {typed}", text)


def _plain(id: str) -> str:
    return "".join(id.casefold().split()).partition("@")[0].lstrip("0")


def _has_id(row: Row) -> bool:
    return row.student.ids[0] not in row.student.names


def _names(rows: list[Row]) -> str:
    more = f" and {len(rows) - 5} more" * (len(rows) > 5)
    return "; ".join(row.student.label for row in rows[:5]) + more
