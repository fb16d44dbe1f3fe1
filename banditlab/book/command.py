"""The `banditlab slides` command."""

import argparse
from pathlib import Path

from ..course import write_whole
lazy from .deck import lesson_deck, meeting_deck
lazy from .teaching import Item, course_plans, notebook_path, read_plans

MADE_HERE = b'<meta name="generator" content="banditlab slides">'
IN_WORDS = {"2": "two", "4": "four", "8": "eight"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Give the command's parser its arguments."""
    parser.description = "Write a slide deck as one HTML file, which works offline."
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--lesson", help="a lesson's number, or a notebook saved with its outputs")
    source.add_argument("--plan", help="two, four or eight; or a Markdown file with your own plan")
    parser.add_argument("--meeting", type=int, metavar="N", help="of the plan (default: each)")
    parser.add_argument(
        "--out", type=Path, default=Path("slides"), metavar="DIR", help="(default: slides)"
    )


def run(args: argparse.Namespace) -> None:
    """Write the decks that the arguments ask for, and print where they are."""
    if args.lesson is not None:
        if args.meeting is not None:
            raise ValueError("--meeting goes with --plan, not with --lesson")
        path = notebook_path(int(args.lesson)) if args.lesson.isdecimal() else Path(args.lesson)
        target = _free(args.out / f"{path.stem}.html")
        _write(target, lesson_deck(path))
        return
    name, items = _plan(args.plan)
    meetings = sorted({item.meeting for item in items})
    if args.meeting not in (None, *meetings):
        raise ValueError(f"the plan has meetings {meetings}, got {args.meeting}")
    for meeting in meetings if args.meeting is None else [args.meeting]:
        stem = Path(IN_WORDS.get(args.plan, args.plan)).stem.lower()
        target = _free(args.out / f"plan-{stem}-meeting-{meeting}.html")
        _write(target, meeting_deck(name, [item for item in items if item.meeting == meeting]))


def _plan(asked: str) -> tuple[str, list[Item]]:
    ours = {
        name.split()[0].lower(): (name, rows) for name, rows in read_plans(course_plans()).items()
    }
    if (word := IN_WORDS.get(asked, asked.lower())) in ours:
        return ours[word]
    if not Path(asked).is_file():
        raise ValueError(f"--plan must be {', '.join(ours)} or a Markdown file, got {asked!r}")
    theirs = read_plans(Path(asked))
    if len(theirs) != 1:
        raise ValueError(
            f"{asked} must hold one table with the columns Meeting, Minutes, Lesson, In class and "
            f"Homework; it has {len(theirs)}"
        )
    return theirs.popitem()


def _free(target: Path) -> Path:
    """Return the path, unless it holds something other than an earlier deck."""
    if target.exists() and MADE_HERE not in target.read_bytes()[:500]:
        raise ValueError(f"{target} is not a deck, and is left alone. Choose another --out")
    return target


def _write(target: Path, deck: str) -> None:
    write_whole(target, deck.encode())
    print(f"Wrote {target}. Open it in a browser.")
