"""The parsers of the instructor's commands: `grade`, `mark`, `publish`, `regrade` and `merge`."""

import argparse
import re
from pathlib import Path
from typing import Any

from .layouts import PLAIN, PLATFORMS
lazy from .amendments import merge, regrade
lazy from .classroom import grade
lazy from .publication import report, republish
lazy from .server import serve


def add_commands(commands: Any) -> None:
    """Add them to the subparsers of `banditlab`."""
    _add_grade(commands)

    def command(name: str, summary: str, description: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=description)
        parser.add_argument("out", type=Path, metavar="DIR", help="the folder of results")
        return parser

    marking = command(
        "mark",
        "mark the written proofs in your browser",
        "Open the marking page. Every mark is saved at once, and Ctrl-C publishes them.",
    )
    marking.add_argument("--share", type=_share, metavar="1/2", help="take one share of the class")
    marking.add_argument("--by", metavar="NAME", help="sign the marks (default: your user name)")
    marking.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")
    marking.add_argument("--no-browser", action="store_true", help="only print the address")
    marking.set_defaults(run=lambda a: serve(a.out, a.share, a.by, a.port, not a.no_browser))

    command(
        "publish",
        "put new marks into every total and page",
        "Write the results again with the marks that are there now. No notebook is run.",
    ).set_defaults(run=lambda a: report(republish(a.out)))

    regrading = command(
        "regrade",
        "override one student's points, attempt or late penalty",
        "Record a decision with its reason, which survives reruns, and publish.",
    )
    regrading.add_argument("student", metavar="STUDENT", help="a name or an id, as in grades.csv")
    regrading.add_argument("what", metavar="WHAT", help="a question's id, attempt or penalty")
    regrading.add_argument(
        "value",
        type=_value,
        metavar="VALUE",
        help="the points, the attempt's number, the penalty in percent, or undo",
    )
    regrading.add_argument("--reason", default="", metavar="TEXT", help="shown to the student")
    regrading.add_argument("--by", metavar="NAME", help="sign it (default: your user name)")
    regrading.set_defaults(run=lambda a: regrade(a.out, a.student, a.what, a.value, a.reason, a.by))

    merging = command(
        "merge",
        "take in an assistant's marks",
        "Add the marks of other copies, and publish. Marks that disagree are listed.",
    )
    merging.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="THEIRS",
        help="their results folder, or its marks.jsonl or marks.csv",
    )
    merging.set_defaults(run=lambda a: merge(a.out, a.sources))


def _add_grade(commands: Any) -> None:
    parser = commands.add_parser(
        "grade",
        help="grade a class's notebooks",
        description="Write a gradebook, a feedback page for each student and a class summary. "
        "Where the files leave a doubt, it stops before anything runs, and says what settles it.",
    )
    add = parser.add_argument
    add("submissions", type=Path, metavar="DOWNLOAD", help="a platform's download, or any folder")
    add("--out", type=Path, required=True, metavar="DIR", help="for this assignment's results")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--assignment", type=Path, metavar="FILE", help="count exactly its questions and points")
    add("--sets", nargs="+", default=[], metavar="NN", help="count these whole exercise sets")

    add = parser.add_argument_group("who handed in what (DIR remembers these)").add_argument
    add("--roster", type=Path, metavar="FILE", help="the platform's gradebook export, or a list")
    add("--column", metavar="TITLE", help="the roster's column to fill in")
    add("--match", action="append", default=[], metavar="NAME=ID", help="say who a file's owner is")
    add("--layout", choices=[*PLATFORMS, *PLAIN], help="how the files are named")
    add("--attempt", choices=["latest", "first", "best"], help="which counts (default: latest)")
    add("--absent", choices=["keep", "drop"], help="for earlier work that this download lacks")

    add = parser.add_argument_group("running the notebooks").add_argument
    add("--workers", type=int, metavar="N", help="notebooks at once (default: cores)")
    add(
        "--time-limit",
        dest="seconds",
        type=float,
        default=30,
        metavar="SECONDS",
        help="for a cell; the checks' limits scale with it (default: 30)",
    )
    add("--again", action="store_true", help="run even the notebooks that have not changed")
    add(
        "--no-sandbox",
        dest="confined",
        action="store_false",
        help="accept the risk of running students' code with access to your files and the network",
    )
    parser.set_defaults(run=lambda a: grade(**{k: v for k, v in vars(a).items() if k != "run"}))


def _share(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)) or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"write 1/2 for the first of two shares, got {text!r}")
    return int(match[1]), int(match[2])


def _value(text: str) -> float | None:
    if text != "undo" and not re.fullmatch(r"\d+(\.\d\d?)?%?", text):
        raise argparse.ArgumentTypeError(f"write a number such as 2.5, or undo, got {text!r}")
    return None if text == "undo" else float(text.removesuffix("%"))
