"""The program that Gradescope runs on each submission, to write its results.json."""

import dataclasses
import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from ..checks import Exercise, Verdict, student_key
from ..course import write_whole
from .assignment import Assignment
from .bundle import bundled_assignment, bundled_seed
from .files import File
from .marker import Marker
from .outcome import Outcome
from .sandbox import Sandbox
from .workers import mark_all

MOST_NOTEBOOKS = 50


def main(root: Path) -> None:
    """Grade the work under `root`, which Gradescope calls /autograder."""
    source, submission, results = root / "source", root / "submission", root / "results"
    assignment, seed = bundled_assignment(source), bundled_seed(source)
    if seed is None:
        raise SystemExit("The autograder has lost its seed. Make it again with banditlab assign.")
    about = root / "submission_metadata.json"
    sandbox = Sandbox(confined=True, hidden=(source, submission, results, about))
    if fault := sandbox.fault():
        raise SystemExit(f"Nothing was run, because students' code cannot be confined: {fault}")
    outcome, lines = _mark(Marker(assignment, sandbox, seed), submission)
    metadata = json.loads(about.read_bytes())
    tests = [
        _test(exercise, outcome.verdicts.get(id)) for id, exercise in assignment.exercises.items()
    ]
    lines += _about_id(outcome.student, assignment, metadata["users"]) if outcome.verdicts else []
    lines += _about_hidden(assignment, outcome)
    if days := _days_late(assignment, metadata):
        share = assignment.penalty(days)
        late = f"{days} day{'s' * (days > 1)} late"
        lines.append(f"This is {late}{f', which costs {share:.0%}' * bool(share)}.")
        if share:  # its size would give the hidden results away
            lost = {"score": -round(share * outcome.points, 2), "max_score": 0}
            tests.append({"name": late, **lost, "visibility": "after_published"})
    report = {
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }
    write_whole(
        results / "results.json", json.dumps(report | ({} if tests else {"score": 0})).encode()
    )


def _mark(marker: Marker, submission: Path) -> tuple[Outcome, list[str]]:
    """The outcome of the one notebook that counts, and what to tell the student about it."""
    names = [path.relative_to(submission) for path in sorted(submission.rglob("*.ipynb"))]
    files = [
        File(name.as_posix(), submission / name)
        for name in names
        if not any(part.startswith((".", "__MACOSX")) for part in name.parts)
        and not (submission / name).is_symlink()
    ]
    if not 0 < len(files) <= MOST_NOTEBOOKS:
        return Outcome(), [f"Found {len(files)} notebooks. Hand in the assignment's .ipynb file."]
    outcomes = zip(files, mark_all(marker, files, workers=1, bar=False), strict=True)
    lines, rivals = [], []
    for file, outcome in outcomes:
        if outcome.problem:
            lines.append(f"{file.label} was not graded: {outcome.problem}.")
        else:
            rivals.append((file, outcome))
    if not rivals:
        return Outcome(), lines
    exercises = marker.assignment.exercises if marker.assignment else {}

    def merit(rival: tuple[File, Outcome]) -> tuple[bool, float, int]:
        # Hidden results do not choose, or a notebook for each option would find the right one.
        verdicts = rival[1].verdicts.values()
        seen = sum(verdict.points for verdict in verdicts if not exercises[verdict.id].own)
        return not rival[1].is_solution, seen, len(rival[1].sources)

    file, outcome = max(rivals, key=merit)
    lines.append(f"Graded {file.label}{', and no other notebook' * (len(rivals) > 1)}.")
    lines += ["It has cells of the published solutions."] * outcome.is_solution
    return outcome, lines + [f"In it, {remark}" for remark in outcome.remarks]


def _test(exercise: Exercise, verdict: Verdict | None) -> dict[str, Any]:
    verdict = exercise.judge({"stop": ["blank"]}) if verdict is None else verdict
    return {
        "name": f"{exercise.id} {exercise.title}",
        "score": verdict.points,
        "max_score": exercise.points,
        "output": str(verdict),
        "visibility": "after_published" if exercise.own else "visible",
    }


def _about_id(typed: str, assignment: Assignment, users: list[dict[str, Any]]) -> list[str]:
    if not typed:
        return [f"Your {assignment.student_id} is missing. Type it into bl.student at the top."]
    known = [str(user.get(key) or "") for user in users for key in ("sid", "email", "name")]
    if typed in {student_key(id) for each in known for id in (each, each.partition("@")[0])}:
        return []
    return [f"The id {typed} is not one that Gradescope has for you. Check that it is yours."]


def _about_hidden(assignment: Assignment, outcome: Outcome) -> list[str]:
    lines = []
    for id, question in assignment.questions.items():
        if id in assignment.proofs:
            lines.append(f"{id} is marked by hand.")
        elif question.own:
            answered = id in outcome.verdicts and outcome.verdicts[id].status != "unanswered"
            state = "is answered" if answered else "is NOT answered"
            lines.append(f"{id} {state}. Its result is shown when the grades are published.")
    return lines


def _days_late(assignment: Assignment, metadata: dict[str, Any]) -> int:
    """A student's extension comes first, then Gradescope's due date, and then the file's."""
    places = [user.get("assignment") or {} for user in metadata["users"]]
    dates = [place["due_date"] for place in places if place.get("due_date")]
    dates = dates or list(filter(None, [metadata["assignment"].get("due_date")]))
    due = max(map(datetime.fromisoformat, dates), default=assignment.due)
    handed_in = datetime.fromisoformat(metadata["created_at"])
    return dataclasses.replace(assignment, due=due).days_late(handed_in)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
