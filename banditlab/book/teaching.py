"""Teaching plans, read from the tables of a Markdown page such as docs/teaching.md."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..course import course_root
from .outline import Heading, Part, read_outline

EXERCISE = re.compile(r"\b\d\d\.\d+\b")


@dataclass(frozen=True)
class Item:
    """A row of a plan: what one meeting takes from one lesson."""

    meeting: int
    minutes: int
    lesson: int
    what: str
    homework: str


def course_plans() -> Path:
    """Return the page that holds the course's own plans."""
    return course_root() / "docs" / "teaching.md"


def read_plans(page: Path) -> dict[str, list[Item]]:
    """Map the heading above each plan's table to its rows.

    >>> list(read_plans(course_plans()))
    ['Two meetings', 'Four meetings', 'Eight meetings']
    """
    plans: dict[str, list[Item]] = {}
    heading, in_plan = page.stem, False
    for number, line in enumerate(page.read_text("utf-8-sig").splitlines(), 1):
        cells = [cell.strip() for cell in line.strip().removeprefix("|").split("|")]
        if line.startswith("#"):
            heading = line.strip("# ")
        if [cell.lower() for cell in cells[:3]] == ["meeting", "minutes", "lesson"]:
            in_plan = True
        elif "|" not in line:
            in_plan = False
        elif in_plan and cells[0].strip(":-"):
            if len(cells) < 4 or not all(cell.isdecimal() for cell in cells[:3]):
                raise ValueError(
                    f"{page}, line {number}: a row needs a meeting, minutes and a lesson, as whole "
                    f"numbers, and then what is done in class; got {line.strip()!r}"
                )
            meeting, minutes, lesson = map(int, cells[:3])
            item = Item(meeting, minutes, lesson, cells[3], "".join(cells[4:5]))
            plans.setdefault(heading, []).append(item)
    return plans


def notebook_path(number: int, folder: str = "notebooks") -> Path:
    """Return the course's lesson of that number, or with `folder` its exercises."""
    paths = {int(path.name[:2]): path for path in (course_root() / folder).glob("[0-9]*.ipynb")}
    if number not in paths:
        raise ValueError(f"{folder} are numbered {min(paths)} to {max(paths)}, got {number}")
    return paths[number]


def sections(parts: list[Part]) -> dict[str, list[Part]]:
    """Split an outline at its `#` and `##` headings. The first section is the opening."""
    found: dict[str, list[Part]] = {}
    current: list[Part] = []
    for part in parts:
        if isinstance(part, Heading) and part.level <= 2:
            current = found.setdefault(part.text, [])
        current.append(part)
    return found


def chosen_titles(what: str, titles: list[str]) -> list[str]:
    """Return the sections that a row's words choose, out of a lesson's.

    >>> chosen_titles('Up to "B", and "D"', ["A", "B", "C", "D"])
    ['A', 'B', 'D']
    >>> chosen_titles('From "B" to "D"', ["A", "B", "C", "D"])
    ['B', 'C', 'D']
    """
    what = re.sub("[“”]", '"', what).replace("’", "'")

    def place(title: str) -> int:
        if title not in titles:
            listed = ", ".join(f'"{title}"' for title in titles)
            raise ValueError(f'there is no section "{title}"; the lesson has {listed}')
        return titles.index(title)

    chosen = {place(title) for title in re.findall(r'"(.+?)"', what)}
    for last in re.findall(r'up to "(.+?)"', what, re.I):
        chosen |= set(range(place(last)))
    for first, last in re.findall(r'from "([^"]+)" to "(.+?)"', what, re.I):
        if place(first) > place(last):
            raise ValueError(f'"{first}" comes after "{last}" in the lesson')
        chosen |= set(range(place(first), place(last)))
    if re.match(r"all\b", what, re.I) or not (chosen or EXERCISE.search(what)):
        return titles
    return [titles[i] for i in sorted(chosen)]


def parts_of(item: Item) -> list[Part]:
    """Return what a row shows: the lesson's opening and its chosen sections, then any exercises."""
    opening, *rest = sections(read_outline(notebook_path(item.lesson))).items()
    by_title = dict(rest)
    try:
        titles = chosen_titles(item.what, list(by_title))
    except ValueError as error:
        raise ValueError(f"meeting {item.meeting}, lesson {item.lesson}: {error}") from None
    parts = [part for title in titles for part in by_title[title]]
    exercises = [part for id in EXERCISE.findall(item.what) for part in _exercise(id)]
    return (opening[1] + parts if parts else []) + exercises


def _exercise(id: str) -> list[Part]:
    found = sections(read_outline(notebook_path(int(id[:2]), "exercises")))
    for title, parts in found.items():
        if title.startswith(f"{id} "):
            return parts
    raise ValueError(f"there is no exercise {id}")
