"""`banditlab check`: a learner's scores, by the grader's own marking."""

import secrets
import sys
from collections.abc import Sequence
from pathlib import Path

from ..checks import Verdict
from ..course import command, working_folder
from .cells import parse
from .files import File
from .marker import Marker
from .outcome import Outcome
from .sandbox import Sandbox
from .workers import mark_all

SIGNS = {"passed": "#", "wrong": "x", "stopped": "x", "unanswered": "."}


def report_progress(paths: Sequence[Path]) -> int:
    """Print the scores of these notebooks, or of the whole course. Return the exit status."""
    if not paths:
        print(f"Your course is in {working_folder()}\n")
    notebooks = [notebook for path in paths or [working_folder()] for notebook in _notebooks(path)]
    marker = Marker(None, Sandbox(confined=False), secrets.randbits(64))
    files = [File(path.name, path) for path in notebooks]
    outcomes = dict(zip(notebooks, mark_all(marker, files, bar=sys.stderr.isatty()), strict=True))
    marked = {path: outcome for path, outcome in outcomes.items() if not outcome.problem}
    if any(path.is_file() for path in paths):
        for outcome in marked.values():
            for verdict in outcome.verdicts.values():
                if verdict.findings:
                    print(verdict, end="\n\n")
    if marked:
        _print_table(marked)
    for path, outcome in outcomes.items():
        if outcome.problem:
            print(f"{path.name} was not checked: {outcome.problem}.")
    if not paths:
        _print_next(marked)
    return int(len(marked) < len(outcomes))


def _notebooks(path: Path) -> list[Path]:
    if not path.exists():
        raise ValueError(f"there is no notebook {path}")
    if not path.is_dir():
        return [path]
    found = sorted(path.glob("exercises/[!.]*.ipynb")) or sorted(path.glob("[!.]*.ipynb"))
    if not found:
        raise ValueError(f"{path} holds no notebooks")
    return found


def _print_table(marked: dict[Path, Outcome]) -> None:
    width = max(len("Total"), *(len(path.stem) for path in marked))
    most = max(len(outcome.verdicts) for outcome in marked.values())
    best: dict[tuple[str, float], Verdict] = {}
    waiting = False
    for path, outcome in marked.items():
        verdicts = list(outcome.verdicts.values())
        signs = "".join("?" if v.provisional and v.passed else SIGNS[v.status] for v in verdicts)
        waiting |= "?" in signs
        remarks = "; ".join(_remarks(path, outcome))
        print(f"{path.stem:<{width}}  {signs:<{most}}  {_score(verdicts):<12}  {remarks}".rstrip())
        for verdict in verdicts:
            key = verdict.id, verdict.possible
            best[key] = max(verdict, best.get(key, verdict), key=lambda each: each.points)
    print(f"{'Total':<{width}}  {'':<{most}}  {_score(list(best.values()))}")
    print("\n# correct   x not right yet   . not answered yet" + "   ? marked later" * waiting)


def _score(verdicts: list[Verdict]) -> str:
    known = [verdict for verdict in verdicts if not verdict.provisional]
    return f"{sum(v.points for v in known):>5g} of {sum(v.possible for v in known):g}"


def _remarks(path: Path, outcome: Outcome) -> list[str]:
    notebook, remarks = parse(path.read_bytes()), []
    if any(cell.role == "proof" for cell in notebook.cells) and notebook.has_writing:
        remarks.append("proof written")
    if handout := notebook.handout:
        known = [v.possible for v in outcome.verdicts.values() if not v.provisional]
        if later := round(sum(handout["points"].values()) - sum(known), 2):
            remarks.append(f"{later:g} more are marked after you hand in")
        remarks.append(f"id {outcome.student}" if outcome.student else "your id is missing")
    return remarks + outcome.remarks


def _print_next(marked: dict[Path, Outcome]) -> None:
    for path, outcome in marked.items():
        for verdict in outcome.verdicts.values():
            if not verdict.passed:
                print(f"Next: exercise {verdict.id} ({verdict.title}), in {path}")
                if verdict.findings:
                    print(f"To see what is wrong: {command('check', path)}")
                return
    print("Every checked exercise is correct.")
