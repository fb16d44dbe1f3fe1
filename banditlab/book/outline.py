"""A lesson as a list of its parts: headings, prose, Predict questions, code and widgets."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .typesetting import MARKDOWN

type Cell = dict[str, Any]

NEEDS_KERNEL = "needs-kernel"
KERNEL_WORDS = re.compile(rf' ?<span class="{NEEDS_KERNEL}">.*?</span>', re.S)
PREDICT = re.compile(
    r"\*\*Predict\.\*\*\s*(?P<question>.+?)\s*(?:<!--\s*choices:(?P<choices>.*?)-->\s*)?"
    r"<details>\s*<summary>.*?</summary>\s*(?P<answer>.+?)\s*</details>",
    re.S,
)


@dataclass(frozen=True)
class Heading:
    """A heading, whose level is its number of `#` marks."""

    level: int
    text: str


@dataclass(frozen=True)
class Prose:
    """A block of Markdown. Its kind is "folded", or the parser's: paragraph, math_block..."""

    kind: str
    text: str


@dataclass(frozen=True)
class Predict:
    """A question with a folded answer. `right` is the position of the right choice, if any.

    >>> Predict.read(PREDICT.match(
    ...     "**Predict.** Up? <!-- choices: Yes | *No --> "
    ...     "<details><summary>Show the answer</summary> Down. </details>"))
    Predict(question='Up?', choices=('Yes', 'No'), right=1, answer='Down.')
    """

    question: str
    choices: tuple[str, ...]
    right: int | None
    answer: str

    @classmethod
    def read(cls, match: re.Match[str]) -> Predict:
        """Make the question that `PREDICT` has matched."""
        listed = [choice.strip() for choice in (match["choices"] or "").split("|")]
        choices = listed if len(listed) > 1 else []
        right = next((i for i, choice in enumerate(choices) if choice.startswith("*")), None)
        words = tuple(choice.removeprefix("*").strip() for choice in choices)
        return cls(match["question"], words, right, match["answer"])


@dataclass(frozen=True)
class Figure:
    """A saved picture, as a PNG in base 64."""

    png: str
    alt: str


@dataclass(frozen=True)
class Code:
    """A code cell, with what it printed, the tables that it showed (HTML), and its figures."""

    source: str
    printed: str = ""
    tables: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()


@dataclass(frozen=True)
class Widget:
    """A cell that shows a widget.

    `setup` and then `source` make the widget, and `prose` is the text on either side of it.
    """

    name: str
    setup: str
    source: str
    prose: str
    alt: str
    png: str | None


type Part = Heading | Prose | Predict | Code | Widget


def read_cells(notebook: str | bytes) -> list[Cell]:
    """Return a notebook's cells, less all that speaks only to a reader with a kernel."""
    cells = []
    for cell in json.loads(notebook)["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            source = re.sub(r"(?m)^ (?=\S)", "", KERNEL_WORDS.sub("", source)).strip()
        if source and NEEDS_KERNEL not in cell["metadata"].get("tags", ()):
            cells.append({**cell, "source": source})
    return cells


def parts_by_cell(cells: list[Cell], name: str) -> list[list[Part]]:
    """List the parts of each cell of the lesson called `name`."""
    parts = [
        list(_markdown_parts(cell["source"])) if cell["cell_type"] == "markdown" else []
        for cell in cells
    ]
    code = [i for i, cell in enumerate(cells) if cell["cell_type"] == "code"]
    widgets, setup = 0, cells[code[0]]["source"] if code else ""
    for i in code:
        shown = [_joined(output["data"]) for output in cells[i]["outputs"] if "data" in output]
        widget = next((data for data in shown if _alt(data, "Widget")), None)
        if widget is None:
            parts[i] = [_code(cells[i], shown)]
            continue
        widgets += 1
        source = cells[i]["source"]
        if i == code[0]:  # the imports, and then the call
            setup, _, source = source.rstrip().rpartition("\n")
        alt, png = _alt(widget, "Widget"), widget.get("image/png")
        parts[i] = [Widget(f"{name}-{widgets}", setup, source, _around(cells, i), alt, png)]
    return parts


def read_outline(path: Path) -> list[Part]:
    """Return the parts of a notebook, in order."""
    try:
        cells = read_cells(path.read_bytes())
    except ValueError, KeyError, TypeError:
        raise ValueError(f"{path} is not a notebook") from None
    return [part for parts in parts_by_cell(cells, path.stem) for part in parts]


def _markdown_parts(text: str) -> Iterator[Part]:
    start = 0
    for match in re.finditer(f"{PREDICT.pattern}|<details>.*?</details>", text, re.S):
        yield from _blocks(text[start : match.start()])
        yield Predict.read(match) if match["question"] else Prose("folded", match[0])
        start = match.end()
    yield from _blocks(text[start:])


def _blocks(text: str) -> Iterator[Part]:
    lines = text.split("\n")
    for token in MARKDOWN.parse(text):
        if token.level == 0 and token.map:
            block = "\n".join(lines[slice(*token.map)]).strip()
            if token.type == "heading_open":
                yield Heading(int(token.tag[1]), block.lstrip("# "))
            else:
                yield Prose(token.type.removesuffix("_open"), block)


def _joined(data: dict[str, Any]) -> dict[str, str]:
    return {kind: "".join(text) for kind, text in data.items() if not isinstance(text, dict)}


def _alt(data: dict[str, str], kind: str) -> str:
    match = re.fullmatch(rf"<{kind}: (.*)>", data.get("text/plain", ""), re.S)
    return match[1] if match else ""


def _code(cell: Cell, shown: list[dict[str, str]]) -> Code:
    printed = ["".join(output["text"]) for output in cell["outputs"] if "text" in output]
    tables, figures = [], []
    for data in shown:
        if "image/png" in data:
            figures.append(Figure(data["image/png"].strip(), _alt(data, "Figure")))
        elif "<table" in data.get("text/html", ""):
            tables.append(data["text/html"])
        else:
            printed.append(data.get("text/plain", "") + "\n")
    return Code(cell["source"], "".join(printed), tuple(tables), tuple(figures))


def _around(cells: list[Cell], i: int) -> str:
    """Return the Markdown on either side of a cell, as far as a heading or other code."""
    before, after = list[str](), list[str]()
    for side, others in ((before, cells[:i][::-1]), (after, cells[i + 1 :])):
        for cell in others:
            if cell["cell_type"] != "markdown":
                break
            side.append(cell["source"])
    heading = re.compile(r"^#+ ", re.M)
    above, below = "\n\n".join(before[::-1]), "\n\n".join(after)
    return f"{heading.split(above)[-1]}\n\n{heading.split(below)[0]}"
