"""The program that Gradescope runs on each submission, to write its results.json."""

import dataclasses
import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from ..checks import Verdict, student_key
from ..course import write_whole
from .assignment import Assignment
from .bundle import bundled_assignment, bundled_seed
from .files import File
from .marker import BLANK, Marker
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
    # What is shown at once comes from a run that never met a hidden case, and so cannot tell one.
    file, shown, lines = _chosen(Marker(assignment, sandbox, seed, hidden=False), submission)
    verdicts = {id: e.judge(BLANK) for id, e in assignment.exercises.items()} | shown.verdicts
    if file and (own := [id for id, e in assignment.exercises.items() if e.own]):
        [whole] = mark_all(Marker(assignment, sandbox, seed), [file], bar=False)
        verdicts |= {id: verdict for id, verdict in whole.verdicts.items() if id in own}
    tests = [_test(verdict, assignment.exercises[id].own) for id, verdict in verdicts.items()]

    metadata = json.loads(about.read_bytes())
    lines += _about_id(shown.student, assignment, metadata["users"]) if file else []
    lines += [f"{id} is marked by hand." for id in assignment.proofs]
    if days := _days_late(assignment, metadata):
        share = assignment.penalty(days)
        late = f"{days} day{'s' * (days > 1)} late"
        lines.append(f"This is {late}{f', which costs {share:.0%}' * bool(share)}.")
        if lost := round(share * sum(verdict.points for verdict in verdicts.values()), 2):
            test = {"name": late, "score": -lost, "max_score": 0}
            tests.append(test | {"visibility": "after_published"})  # its size tells the total
    lines += [f"\n{verdict}" for verdict in shown.verdicts.values() if verdict.provisional]
    report = {
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    } | ({} if tests else {"score": 0})
    write_whole(results / "results.json", json.dumps(report).encode())


def _chosen(marker: Marker, submission: Path) -> tuple[File | None, Outcome, list[str]]:
    """The one notebook that counts, its outcome, and what to tell the student about it."""
    names = [path.relative_to(submission) for path in sorted(submission.rglob("*.ipynb"))]
    files = [
        File(name.as_posix(), submission / name)
        for name in names
        if not any(part.startswith((".", "__MACOSX")) for part in name.parts)
        and not (submission / name).is_symlink()
    ]
    if not 0 < len(files) <= MOST_NOTEBOOKS:
        return None, Outcome(), [f"Found {len(files)} notebooks. Hand in one .ipynb file."]
    marked = list(zip(files, mark_all(marker, files, workers=1, bar=False), strict=True))
    lines = [f"{file.label} was not graded: {o.problem}." for file, o in marked if o.problem]
    if not (rivals := [(file, outcome) for file, outcome in marked if not outcome.problem]):
        return None, Outcome(), lines
    file, outcome = max(rivals, key=lambda rival: (not rival[1].is_solution, rival[1].points))
    lines.append(f"Graded {file.label}{', and no other notebook' * (len(rivals) > 1)}.")
    lines += ["It has cells of the published solutions."] * outcome.is_solution
    return file, outcome, lines + [f"In it, {remark}" for remark in outcome.remarks]


def _test(verdict: Verdict, hidden: bool) -> dict[str, Any]:
    return {
        "name": f"{verdict.id} {verdict.title}",
        "score": verdict.points,
        "max_score": verdict.possible,
        "output": str(verdict),
        "visibility": "after_published" if hidden else "visible",
    }


def _about_id(typed: str, assignment: Assignment, users: list[dict[str, Any]]) -> list[str]:
    if not typed:
        return [f"Your {assignment.student_id} is missing. Type it into bl.student at the top."]
    known = [str(user.get(key) or "") for user in users for key in ("sid", "email", "name")]
    if typed in {student_key(id) for each in known for id in (each, each.partition("@")[0])}:
        return []
    return [f"The id {typed} is not one that Gradescope has for you. Check that it is yours."]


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
