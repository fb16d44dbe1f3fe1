"""A deck: slides, their widgets and the font for their maths, in one HTML file."""

import base64
import html
from collections.abc import Sequence
from pathlib import Path

lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from .frames import FRAMES, record_all
from .outline import Part, Widget, read_outline
from .slides import Slide, make_slides
from .teaching import Item, notebook_path, parts_of
from .typesetting import line_html

STATIC = Path(__file__).parent / "static"
FONT = "stix-two-math.woff2"


def lesson_deck(path: Path, frames: int = FRAMES) -> str:
    """Return the deck of a whole notebook."""
    parts = read_outline(path)
    if not (slides := make_slides(parts)):
        raise ValueError(f"{path} has no headings, such as '# Title', to make slides from")
    return _page(slides[0].heading, slides, parts, frames)


def meeting_deck(plan: str, items: Sequence[Item], frames: int = FRAMES) -> str:
    """Return the deck of one meeting: its agenda, each row of it in turn, and its homework."""
    title = html.escape(f"Meeting {items[0].meeting}")
    rows = [parts_of(item) for item in items]
    agenda = "".join(
        f"<tr><td>{_subject(item, parts)}</td><td>{item.minutes} minutes</td></tr>"
        for item, parts in zip(items, rows, strict=True)
    )
    notes = [f"<p>Lesson {item.lesson}: {line_html(item.what)}</p>" for item in items]
    slides = [Slide("title", title, [f"<table>{agenda}</table>"], notes, html.escape(plan))]
    slides += [slide for parts in rows for slide in make_slides(parts)]
    if homework := [f"<li>{line_html(item.homework)}</li>" for item in items if item.homework]:
        slides.append(Slide("title", "Homework", [f"<ul>{''.join(homework)}</ul>"]))
    return _page(title, slides, [part for parts in rows for part in parts], frames)


def _subject(item: Item, parts: list[Part]) -> str:
    lesson = read_outline(notebook_path(item.lesson))[0]
    return line_html(getattr(lesson, "text", "") if lesson in parts else item.what)


def _page(title: str, slides: list[Slide], parts: list[Part], frames: int) -> str:
    widgets = list(dict.fromkeys(part for part in parts if isinstance(part, Widget)))
    recordings = [
        recording.script(name, [_embedded(p, "image/webp") for p in recording.pictures])
        for name, recording in record_all(widgets, frames).items()
    ]
    style = "".join((STATIC / name).read_text() for name in ("maths.css", "deck.css"))
    templates = Environment(loader=PackageLoader(__package__), undefined=StrictUndefined)
    return templates.get_template("deck.html").render(
        title=title,
        slides=slides,
        style=style.replace(FONT, _embedded((STATIC / FONT).read_bytes(), "font/woff2")),
        scripts=[(STATIC / name).read_text() for name in ("widgets.js", "deck.js")] + recordings,
    )


def _embedded(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
