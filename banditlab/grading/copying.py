"""The counted answers that are alike, as the summary shows them. No mark depends on them."""

from .assignment import Assignment
from .classbook import Classbook
from .files import digest
from .gradebook import Gradebook
lazy from .similarity import find_matches

MOST_SIDES = 6  # texts shown for one match, which may name the whole class


def record_matches(book: Gradebook, assignment: Assignment, earlier: Classbook | None) -> None:
    """Put the matches into the classbook. They are looked for only if an answer has changed."""
    answers, seen, checked_by = {}, set(), set()
    for row in book.rows:
        if row.files and row.files not in seen:  # a group hands in one file
            seen.add(row.files)
            checked_by |= {work.paper.run_by for work in row.counted.values()}
            answers[row.student.key] = {
                id: score.written.text if score.written else score.work.paper.sources.get(id, "")
                for id, score in row.scores.items()
                if score.work
            }
    facts = book.book
    facts.matched_by = digest(repr((answers, sorted(checked_by))))
    if earlier and earlier.matched_by == facts.matched_by:
        facts.matches = earlier.matches
        return
    for match in find_matches(assignment, answers):
        sides = [*[None] * match.published, *match.students][:MOST_SIDES]
        about = {name: getattr(match, name) for name in ("question", "students", "published")}
        facts.matches.append(about | {"sides": [(side, match.marked(side)) for side in sides]})
