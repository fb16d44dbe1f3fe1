"""The `banditlab` command. What a subcommand needs is imported only when it runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from .book import command as slides
from .grading.commands import add_commands
lazy from .grading.assign import assign
lazy from .grading.export import export_for_nbgrader, export_for_students
lazy from .grading.scorecard import report_progress
lazy from .start import open_lab, prepare


def build_parser() -> argparse.ArgumentParser:
    """Return the parser for the command and all its subcommands."""
    parser = argparse.ArgumentParser(
        prog="banditlab", description="A course on multi-armed and batched bandits."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser(
        "start",
        help="open the course in JupyterLab",
        description="Open the course in JupyterLab. Files that you changed are never overwritten.",
    )
    start.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="copy the course here first (default: the checkout, or else ./banditlab-course)",
    )
    start.add_argument("--port", type=int, help="the port for JupyterLab")
    start.add_argument("--no-browser", action="store_true", help="only print JupyterLab's address")
    start.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    start.set_defaults(run=_start)

    check = commands.add_parser(
        "check",
        help="show your progress on the exercises",
        description="Run your saved exercise notebooks from the top, and show their scores.",
    )
    check.add_argument(
        "notebooks",
        nargs="*",
        type=Path,
        metavar="NOTEBOOK",
        help="check only these, and say what is wrong in them (default: your whole course)",
    )
    check.set_defaults(run=_check)

    homework = commands.add_parser(
        "assign",
        help="make the notebook and the autograder of an assignment",
        description="Write one notebook for students, and an autograder for Gradescope.",
    )
    homework.add_argument("file", type=Path, metavar="FILE", help="the assignment, in TOML")
    homework.add_argument(
        "--out", type=Path, metavar="DIR", help="where to put them (default: FILE without .toml)"
    )
    homework.set_defaults(run=lambda args: assign(args.file, args.out))

    add_commands(commands)

    export = commands.add_parser(
        "export",
        help="copy the course for students, without the solutions",
        description="Copy the lessons and the blank exercises. No changed file is overwritten.",
    )
    export.add_argument("folder", type=Path, metavar="DIR", help="where to put the copy")
    export.add_argument(
        "--nbgrader",
        action="store_true",
        help="instead, add the exercise sets, with answers, to the nbgrader course in DIR",
    )
    export.set_defaults(run=_export)

    deck = commands.add_parser("slides", help="make a slide deck of a lesson or a meeting")
    slides.add_arguments(deck)
    deck.set_defaults(run=slides.run)
    return parser


def _start(args: argparse.Namespace) -> None:
    folder = prepare(args.folder)
    if not args.copy_only:
        port = [] if args.port is None else [f"--port={args.port}"]
        open_lab(folder, port + ["--no-browser"] * args.no_browser)


def _check(args: argparse.Namespace) -> int:
    return report_progress(args.notebooks)


def _export(args: argparse.Namespace) -> None:
    (export_for_nbgrader if args.nbgrader else export_for_students)(args.folder)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show μ or 李
    try:
        return args.run(args) or 0
    except (OSError, ValueError) as error:
        print(f"banditlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
