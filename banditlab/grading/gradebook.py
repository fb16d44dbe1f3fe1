"""The gradebook: which work counts, and each student's one total. Every report shows these rows."""

import functools
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from .classbook import Attempt, Classbook, Handed, Item, Paper, Student, Written
from .files import digest
from .marks import Marks, Standing
from .tables import as_cell, csv_text

HELP_BELOW = 0.5  # of the points that have been marked


class Work(NamedTuple):
    """A notebook, in the attempt that has this number, counted from 1."""

    number: int
    attempt: Attempt
    file: Handed
    paper: Paper

    def points(self, sets: set[str]) -> float:
        """What its checked exercises earn on those sets."""
        verdicts = self.paper.verdicts.items()
        return round(sum(verdict["points"] for id, verdict in verdicts if id[:2] in sets), 2)


@dataclass
class Score:
    """One student's result on one question. `text` is the digest that its marks belong to."""

    item: Item
    work: Work | None
    text: str
    mark: Standing
    override: Standing
    written: Written | None = None
    enclosures: tuple[Handed, ...] = ()

    @property
    def verdict(self) -> dict[str, Any]:
        """What the check said of an exercise."""
        return self.work.paper.verdicts.get(self.item.id, {}) if self.work else {}

    @property
    def answered(self) -> bool:
        """Whether anything was found of a proof."""
        return bool(self.written or self.enclosures)

    @property
    def points(self) -> float:
        """What counts: an override, or else the mark, or else the check's points."""
        if entry := self.override.entry or self.mark.entry:
            return entry.points(self.item.points) or 0
        return self.verdict.get("points", 0)

    @property
    def status(self) -> str:
        """One word for it."""
        if self.override.entry or self.mark.entry:
            return "regraded" if self.override.entry else "marked"
        if self.answered or self.mark.conflict or self.mark.stale:
            return "unmarked"
        return self.verdict.get("status", "unanswered") if self.work else "missing"


class Row:
    """One student's counted notebooks by set, their scores by question, and their total."""

    def __init__(self, student: Student, book: Classbook, marks: Marks, usual: set[str]) -> None:
        self.student, self._book, self._marks = student, book, marks
        self.comment = marks.standing(student, "comment")
        handed = [[file.digest for file in attempt.files] for attempt in student.attempts]
        self.attempts_digest = digest(repr(handed))[:12]  # a choice is among just these
        self.choice = marks.standing(student, "attempt", "", self.attempts_digest)
        self.waiver = marks.standing(student, "penalty")
        self.sets = list(dict.fromkeys(item.set for item in book.items.values()))
        self.works = [
            Work(number, attempt, file, book.papers[file.digest])
            for number, attempt in enumerate(student.attempts, start=1)
            for file in attempt.files
            if file.kind == "notebook" and file.digest
        ]
        self.rivals = {number: found for number in self.sets if (found := self._ranked(number))}
        self.counted = {number: rivals[0] for number, rivals in self.rivals.items()}
        self.scores: dict[str, Score] = {}
        for id, item in book.items.items():
            work = self.counted.get(item.set)
            asked = work.paper.asked if work and item.set in work.paper.sets else usual
            if not book.whole_sets or id in asked:
                self.scores[id] = self._score(item, work)

        used = [work.attempt for work in self.counted.values()] or student.attempts[-1:]
        last = max(used, key=lambda attempt: (attempt.penalty, bool(attempt.late)), default=None)
        self.late = last.late if last else ""
        self.share_lost = last.penalty if last else 0
        if self.waiver.entry:
            self.share_lost = (self.waiver.entry.value or 0) / 100
        self.possible = round(sum(score.item.points for score in self.scores.values()), 2)
        self.earned = round(sum(score.points for score in self.scores.values()), 2)
        self.penalty = round(self.earned * self.share_lost, 2)
        self.total = round(self.earned - self.penalty, 2)
        self.unmarked = [score for score in self.scores.values() if score.status == "unmarked"]

    def _ranked(self, number: str) -> list[Work]:
        """The notebooks that answer a set, the one that counts first."""
        rivals = [w for w in self.works if number in (*w.paper.sets, *w.paper.worked)]
        rivals = [work for work in rivals if not work.paper.unmarked_because]
        shared = {number} | {*self.sets}.intersection(*(work.paper.sets for work in rivals))
        chosen = self.choice.entry.value if self.choice.entry else None
        order = {"latest": 1, "first": -1, "best": 0}[self._book.options.get("attempt", "latest")]

        def merit(work: Work) -> tuple[Any, ...]:
            paper = work.paper
            proofs = [len(proof.text) + 1 for id, proof in paper.proofs.items() if id[:2] in shared]
            kept = 1 - work.attempt.penalty
            # Whoever hands in the whole course hands in solutions/ and blank sets too.
            is_work = (not paper.is_solution, work.number == chosen, number in paper.worked)
            rest = (len(proofs), work.number, "final" in work.file.name.lower(), sum(proofs))
            return (*is_work, order * work.number, work.points(shared) * kept, *rest)

        return sorted(rivals, key=merit, reverse=True)

    def _score(self, item: Item, work: Work | None) -> Score:
        written, enclosures = None, tuple[Handed, ...]()
        if not item.rubric:
            answer = work.paper.sources.get(item.id, "") if work else ""
            text = digest(" ".join(answer.split()))
        else:
            beside = [
                rival.paper.proofs[item.id]
                for rival in self.rivals.get(item.set, [])
                if work and rival.number == work.number and item.id in rival.paper.proofs
                if rival is work or not rival.paper.is_solution
            ]
            written = beside[0] if beside else None
            enclosures = tuple(
                file
                for file in self._enclosures(item.set)
                if not written or written.brief or file.name.endswith(tuple(written.links))
            )
            parts = [written.digest] if written else []
            parts += sorted({file.digest for file in enclosures})
            text = digest(" ".join(parts or [work.paper.cells if work else ""]))
        mark, override = (
            self._marks.standing(self.student, kind, item.id, text[:12])
            for kind in ("mark", "override")
        )
        return Score(item, work, text[:12], mark, override, written, enclosures)

    def _enclosures(self, number: str) -> list[Handed]:
        """Scans and the like, but for those that came with a notebook that another replaced."""
        attempts = [work.number for work in self.rivals.get(number, [])]
        found: list[Handed] = []
        for place, attempt in enumerate(self.student.attempts, start=1):
            if place not in attempts or place == attempts[0]:
                found += [f for f in attempt.files if f.kind == "enclosure" and f.digest]
        return found

    @property
    def status(self) -> str:
        """Whether the work is there, and on time."""
        if not self.student.attempts:
            return "missing"
        return "no notebook" if not self.counted else "late" if self.late else "handed in"

    @property
    def files(self) -> frozenset[str]:
        """The labels of the counted notebooks, which the members of a group have in common."""
        return frozenset(work.file.label for work in self.counted.values())

    @property
    def has_grade(self) -> bool:
        """Whether there is anything to grade. If not, the platform's cell is left alone."""
        decided = any(score.status in ("marked", "regraded") for score in self.scores.values())
        return bool(self.student.attempts) or decided

    @property
    def marked_so_far(self) -> float:
        """The points that could have been earned by now."""
        return round(self.possible - sum(score.item.points for score in self.unmarked), 2)

    @property
    def weakest(self) -> list[Score]:
        """The questions that lost points, the costliest first."""
        lost = [s for s in self.scores.values() if s.points < s.item.points]
        return sorted(
            (s for s in lost if s.status != "unmarked"), key=lambda s: s.points - s.item.points
        )

    def subtotal(self, column: str) -> float:
        """The points in one column of grades.csv."""
        return round(sum(s.points for s in self.scores.values() if s.item.column == column), 2)


class Difficulty(NamedTuple):
    """How those who handed a question in did on it, leaving out proofs that wait for a mark."""

    item: Item
    share: float
    full: int
    less: int
    unanswered: int


class Mistake(NamedTuple):
    """A diagnosis, or a step of a rubric that was not ticked, and who it is about."""

    item: Item
    message: str
    rows: list[Row]


class Gradebook:
    """Every student's row."""

    def __init__(self, book: Classbook, marks: Marks) -> None:
        self.book, self.marks = book, marks
        self._usual = self._usual_questions()
        self.by_key: dict[str, Row] = {}
        for student in book.students:
            self.update(student)
        self.labels = {student.label for student in book.students}
        self.proofs = [item for item in book.items.values() if item.rubric]
        self.columns = list(dict.fromkeys(item.column for item in book.items.values()))

    def update(self, student: Student) -> None:
        """Work one student's row out from their marks as they are now."""
        self.by_key[student.key] = Row(student, self.book, self.marks, self._usual)

    @property
    def rows(self) -> list[Row]:
        """Every row, in the order of the names."""
        return list(self.by_key.values())

    @property
    def unmarked(self) -> int:
        """How many proofs wait for a mark."""
        return sum(len(row.unmarked) for row in self.rows)

    def _usual_questions(self) -> set[str]:
        """What someone with no notebook is graded out of: the class's commonest edition."""
        papers = [
            self.book.papers[file.digest]
            for student in self.book.students
            for attempt in student.attempts
            for file in attempt.files
            if file.digest in self.book.papers
        ]
        having = Counter(number for paper in papers for number in paper.sets)
        asked = Counter(id for paper in papers for id in paper.asked)
        return {id for id in self.book.items if 2 * asked[id] >= having[id[:2]]}

    @functools.cached_property
    def possible(self) -> float:
        """The points that most of the class is graded out of."""
        return Counter(row.possible for row in self.rows).most_common(1)[0][0]

    def needing_help(self) -> list[Row]:
        """Those with no work, or under half of the points marked so far, the lowest first."""
        low = [r for r in self.rows if r.earned < HELP_BELOW * r.marked_so_far or not r.has_grade]
        return sorted(low, key=lambda row: (row.has_grade, row.earned / (row.marked_so_far or 1)))

    def hardest(self) -> list[Difficulty]:
        """The questions, from the lowest mean share of their points to the highest."""
        table = []
        for id, item in self.book.items.items():
            scores = [row.scores[id] for row in self.rows if id in row.scores]
            if scores := [s for s in scores if s.status not in ("missing", "unmarked")]:
                share = sum(score.points for score in scores) / (len(scores) * item.points)
                full = sum(score.points >= item.points for score in scores)
                blank = sum(score.status == "unanswered" for score in scores)
                table.append(Difficulty(item, share, full, len(scores) - full - blank, blank))
        return sorted(table, key=lambda difficulty: difficulty.share)

    def mistakes(self) -> list[Mistake]:
        """What went wrong, the commonest first."""
        made = defaultdict(list)
        for row in self.rows:
            for score in row.weakest:
                messages = [finding["message"] for finding in score.verdict.get("findings", [])]
                if (mark := score.mark.entry) and (mark.ticks or not mark.value) and score.answered:
                    missed = [step for step in score.item.rubric if step not in mark.ticks]
                    messages = [f"Missing from the proof: {step}" for step in missed]
                for message in messages:
                    made[score.item.id, message].append(row)
        found = [Mistake(self.book.items[id], text, rows) for (id, text), rows in made.items()]
        return sorted(found, key=lambda mistake: -len(mistake.rows))

    def grades_csv(self) -> str:
        """One row a student. The columns before `total`, less the penalty, add up to it."""
        after = ["total", "possible", "id", "status", "late penalty", "unmarked proofs"]
        table: list[list[Any]] = [["student", *self.columns, *after]]
        for row in self.rows:
            about = [row.student.ids[0], row.status, row.penalty, len(row.unmarked)]
            points = [*map(row.subtotal, self.columns), row.total, row.possible]
            table.append([row.student.label, *points, *about])
        return csv_text([list(map(as_cell, cells)) for cells in table])

    def exercises_csv(self) -> str:
        """One row for each student and question."""
        table: list[list[Any]] = [
            ["student", "exercise", "title", "points", "possible", "status", "diagnosis", "id"]
        ]
        for row in self.rows:
            for id, score in row.scores.items():
                said = [finding["message"] for finding in score.verdict.get("findings", [])]
                said += filter(None, [score.mark.comment, score.override.comment])
                result = [score.points, score.item.points, score.status, " ".join(said)]
                table.append([row.student.label, id, score.item.title, *result, row.student.ids[0]])
        return csv_text([list(map(as_cell, cells)) for cells in table])
