"""The slides of a lesson: what goes on the screen, and what is left to the speaker's notes."""

import html
import re
from dataclasses import dataclass, field
from typing import TypeGuard

from .outline import Code, Figure, Heading, Part, Predict, Prose, Widget
from .teaching import EXERCISE
from .typesetting import blocks_html, code_html, line_html

LINES = 14.0  # of text on a slide
LINE = 80  # characters
SHORT = 5  # lines
LONGEST_OUTPUT = 16  # lines
STATEMENT = re.compile(
    r"\*\*([^*]*\b(?:[Tt]heorem|[Ll]emma|Corollary|Proposition|Claim|Definition)\b[^*]*\.)\*\*"
)
ASIDES = ("folded", "html_block", "hr")
# A sentence that opens like this leans on the one before it.
LEANING = re.compile(
    r"(Th(is|at|ese|ose|ey|eir|en)|Its?|And|But|So|Either|Both)\b|.*\b(them|such|[Cc]all (it|th))"
)
BUTTON = re.compile(r"\*\*[A-Z][a-z]+ [a-z ]+\*\*")
_SPANS = re.compile(r"\$[^$]+\$|`[^`]+`|\*\*.+?\*\*|\[[^]]*\]\([^)]*\)|\([^()$]*\)")


@dataclass
class Slide:
    """A slide. Its kind is title, text, figure, widget, vote or told. Its text is HTML."""

    kind: str
    heading: str
    body: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lesson: str = ""
    lines: float = 0


def sentences(paragraph: str) -> list[str]:
    """Split a paragraph, though never inside maths, code, bold type or brackets.

    >>> sentences("**Step 1. Split.** Take $a. B$. Is it 0.5? Yes.")
    ['**Step 1. Split.** Take $a. B$.', 'Is it 0.5?', 'Yes.']
    """
    masked = _SPANS.sub(lambda span: "X" * len(span[0]), paragraph)
    ends = [gap.end() for gap in re.finditer(r"(?<=[.?!])\s+(?=[A-Z0-9*\"Α-ω])", masked)]
    return [paragraph[a:b].strip() for a, b in zip([0, *ends], [*ends, None], strict=True)]


def widget_html(widget: Widget, attributes: str = "") -> str:
    """Return the box that `static/widgets.js` plays a widget in, holding its saved picture."""
    still = _image(Figure(widget.png, widget.alt)) if widget.png else ""
    return f'<div data-widget="{html.escape(widget.name)}" {attributes}>{still}</div>'


def make_slides(parts: list[Part]) -> list[Slide]:
    """Turn parts of a lesson, or of an exercise set, into slides."""
    slides: list[Slide] = []
    starts = [i for i, part in enumerate(parts) if isinstance(part, Heading)]
    lesson = ""
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        heading, *rest = parts[start:end]
        assert isinstance(heading, Heading)
        if heading.level == 1:
            lesson = line_html(heading.text)
        made = _opening(heading, rest) if heading.level == 1 else _Section(heading, rest).slides
        for slide in made:
            slide.lesson = lesson
        slides += made
    return slides


def _opening(heading: Heading, parts: list[Part]) -> list[Slide]:
    """A lesson's title slide, with its opening question, and slides for anything else there."""
    prose = [part.text for part in parts if isinstance(part, Prose)]
    question = [blocks_html(text) for text in prose[:1]]
    title = Slide("title", line_html(heading.text), question, [*map(blocks_html, prose)])
    shown: list[Part] = [part for part in parts if not isinstance(part, Prose)]
    return [title, *_Section(heading, shown).slides]


class _Section:
    """The slides of one section. Every word of its prose goes into the notes of one of them."""

    def __init__(self, heading: Heading, parts: list[Part]) -> None:
        self.heading = line_html(heading.text)
        self.slides: list[Slide] = []
        self.unplaced: list[str] = []  # notes that wait for the slide which they lead up to
        self.whole = bool(EXERCISE.match(heading.text))  # an exercise is shown in full
        for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
            match part:
                case Prose():
                    self._prose(before, part, after)
                case Predict():
                    # Where a widget follows, the class tries it before it sees the answer.
                    answer = "" if isinstance(after, Widget) else _answer(part)
                    self._add("vote", _vote(part) + answer)
                    self.slides[-1].notes.append(blocks_html(f"**Answer.** {part.answer}"))
                case Widget():
                    self._add("widget", _task(before) + widget_html(part))
                    if isinstance(before, Predict):
                        self._add("told", blocks_html(before.question) + _answer(before))
                case Code():
                    self._code(before, part)
        paragraphs = [part.text for part in parts if _is_paragraph(part)]
        if paragraphs and not self.slides:
            for paragraph in paragraphs:
                short = _height(paragraph) < SHORT + 2
                self._state(paragraph if short else " ".join(sentences(paragraph)[:3]))
        if self.slides:
            self.slides[-1].notes += self.unplaced

    def _add(self, kind: str, body: str, lines: float = 0, keep: float = 0) -> None:
        """Put text on the last slide, if `keep` more lines would still fit; else on a new one."""
        last = self.slides[-1] if self.slides else None
        if not (last and kind == last.kind == "text" and last.lines + lines + keep <= LINES):
            self.slides.append(last := Slide(kind, self.heading))
        last.body.append(body)
        last.lines += lines
        last.notes += self.unplaced
        self.unplaced = []

    def _state(self, markdown: str, keep: float = 0) -> None:
        self._add("text", blocks_html(markdown), _height(markdown), keep)

    def _prose(self, before: Part | None, part: Prose, after: Part | None) -> None:
        explains = isinstance(before, Code | Widget) and not _is_formula(after)
        if explains and self.slides and part.kind == "paragraph":
            self.slides[-1].notes.append(blocks_html(part.text))
        else:
            self.unplaced.append(blocks_html(part.text))
        if part.kind in ASIDES:
            return
        if _is_formula(part):
            self._add("text", blocks_html(part.text), _height(part.text), keep=-1)
        elif part.kind in ("bullet_list", "ordered_list"):
            for item in re.split(r"\n(?=(?:[-*]|\d+\.) )", part.text):
                self._state(item)
        elif part.kind != "paragraph" or self.whole:
            self._state(part.text)
        elif said := _statement(before, part.text, after):
            following = _output_height(after) if isinstance(after, Code) else 0
            self._state(said, keep=_height(after.text) if _is_shown_whole(after) else following)

    def _code(self, before: Part | None, code: Code) -> None:
        printed = [code_html(code.printed, "printed")] if code.printed.strip() else []
        if code.figures:
            for figure in code.figures:
                self._add("figure", f"{_image(figure)}<p>{html.escape(figure.alt)}</p>")
            self.slides[-1].notes += printed
        elif lines := _output_height(code):
            lead = _ending(before.text) if _is_paragraph(before) else ""
            if lead and not (self.slides and blocks_html(lead)[3:] in self.slides[-1].body[-1]):
                self._state(lead, keep=lines)
            source = [code_html(code.source, "code")] if _is_brief(code) else []
            self._add("text", "".join([*source, *printed, *code.tables]), lines, keep=-1)
        else:
            self.unplaced += printed


def _is_brief(code: Code) -> bool:
    return len(code.source.splitlines()) <= 4


def _output_height(code: Code) -> float:
    """Estimate the lines that a cell's text and tables take, or 0 if they stay in the notes."""
    printed = [1 + len(line) // 110 for line in code.printed.rstrip().splitlines()]
    if code.figures or not (code.tables or 3 <= len(printed) <= LONGEST_OUTPUT):
        return 0
    source = len(code.source.splitlines()) if _is_brief(code) else 0
    return 1 + 0.75 * (sum(printed) + source) + sum(table.count("<tr") for table in code.tables)


def _is_paragraph(part: Part | None) -> TypeGuard[Prose]:
    return isinstance(part, Prose) and part.kind == "paragraph"


def _is_formula(part: Part | None) -> TypeGuard[Prose]:
    return isinstance(part, Prose) and part.kind == "math_block"


def _is_shown_whole(part: Part | None) -> TypeGuard[Prose]:
    return isinstance(part, Prose) and part.kind not in ("paragraph", *ASIDES)


def _statement(before: Part | None, paragraph: str, after: Part | None) -> str:
    """Return the sentences of a paragraph that belong on a slide.

    They are those with bold type, those that lead into a formula, list or table, and the end of a
    sentence that a formula began. A theorem stays whole, as does a short paragraph that has any.
    """
    if STATEMENT.match(paragraph):
        return paragraph
    all_of = sentences(paragraph)
    by_widget = isinstance(before, Widget) or isinstance(after, Widget)
    plain = [BUTTON.sub("", sentence) if by_widget else sentence for sentence in all_of]
    kept = {i for i, sentence in enumerate(plain) if "**" in sentence}
    if before is None and not by_widget and _height(paragraph) < SHORT + 1:
        return paragraph  # it opens the section, and sets the scene
    if _is_formula(before) and not re.search(r"\.\s*(\\\w+|\\tag.*|\\end.*|\s)*\$\$", before.text):
        kept.add(0)
    if _is_shown_whole(after):
        kept |= set(range(len(all_of) - len(sentences(_ending(paragraph))), len(all_of)))
    if kept and _height(paragraph) < SHORT:
        return paragraph
    for _ in range(2):
        kept |= {i - 1 for i in kept if i and LEANING.match(all_of[i])}
    return " ".join(all_of[i] for i in sorted(kept))


def _ending(paragraph: str, least: int = 70) -> str:
    """Return a paragraph's last sentences: as few as make `least` characters and stand alone."""
    *earlier, ending = sentences(paragraph)
    while earlier and len(ending) < (2 * least if LEANING.match(ending) else least):
        ending = f"{earlier.pop()} {ending}"
    return ending


def _height(markdown: str) -> float:
    """Estimate the lines that a block takes. The deck shrinks a slide that still overflows."""
    if markdown.startswith("$$"):
        return 2.3 + 1.6 * markdown.count("\\\\") + ("\\underbrace" in markdown)
    if markdown.startswith("|"):
        return 1.1 * markdown.count("\n") + 0.5
    visible = re.sub(r"\\[a-zA-Z]+|\]\([^)]*\)", "x", markdown)
    return 1.4 + len(re.sub(r"[${}*_^`]", "", visible)) // LINE if markdown else 0


def _image(figure: Figure) -> str:
    return f'<img alt="{html.escape(figure.alt)}" src="data:image/png;base64,{figure.png}">'


def _task(before: Part | None) -> str:
    """What the lesson asks the reader to do with the widget below."""
    if not _is_paragraph(before):
        return ""
    return f'<div class="task">{blocks_html(_ending(before.text, least=220))}</div>'


def _vote(predict: Predict) -> str:
    choices = "".join(
        f'<button type="button" class="{"right" * (i == predict.right)}">'
        f"<b>{i + 1}</b><span>{line_html(choice)}</span><output></output></button>"
        for i, choice in enumerate(predict.choices)
    )
    return f'{blocks_html(f"**Predict.** {predict.question}")}<div class="choices">{choices}</div>'


def _answer(predict: Predict) -> str:
    return f'<div class="answer">{blocks_html(predict.answer)}</div>'
