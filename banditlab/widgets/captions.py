"""The caption under a widget's picture, and numbers written so that they can be read aloud."""

import html
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Code:
    """A part of a caption that is shown as code, ready to copy.

    Examples
    --------
    >>> Caption(["Run this:", Code("bl.UCB1()")]).html
    '<p>Run this:</p><pre><code>bl.UCB1()</code></pre>'
    """

    source: str


class Caption(str):
    """A caption in plain text, with its `html` beside it.

    It is made from what `draw` returns: a string, a DataFrame, a `Code`, or a list of those.
    Anything else, such as the lines that ``ax.plot`` returns, adds nothing.
    """

    html: str

    def __new__(cls, parts: Any = "") -> Self:
        listed = parts if isinstance(parts, list | tuple) else [parts]
        forms = [form for part in listed if (form := _text_and_html(part))]
        caption = super().__new__(cls, "\n".join(text for text, _ in forms))
        caption.html = "".join(page for _, page in forms)
        return caption


def _text_and_html(part: Any) -> tuple[str, str] | None:
    if isinstance(part, str):
        return part, f"<p>{html.escape(part).replace('\n', '<br>')}</p>"
    if isinstance(part, Code):
        return part.source, f"<pre><code>{html.escape(part.source)}</code></pre>"
    pandas = sys.modules.get("pandas")  # no DataFrame exists until it has been imported
    if pandas and isinstance(part, pandas.DataFrame):
        head, *body = rows = [list(map(str, part.columns)), *part.map(str).to_numpy().tolist()]
        table = f"<thead>{_row(head, 'th')}</thead><tbody>{''.join(map(_row, body))}</tbody>"
        return "\n".join(" | ".join(row) for row in rows), f"<table>{table}</table>"
    return None


def _row(cells: list[str], tag: str = "td") -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"


def rounded(value: float, figures: int = 3) -> str:
    """Write a number to so many significant figures, and never with an exponent.

    Examples
    --------
    >>> rounded(13_333.3), rounded(0.000_012_34, figures=2), rounded(0.24)
    ('13,300', '0.000012', '0.24')
    """
    digits = np.format_float_positional(float(value), figures, fractional=False, trim="-")
    whole, point, fraction = digits.partition(".")
    return f"{float(whole):,.0f}{point}{fraction}"


def percent(chance: float, figures: int = 3) -> str:
    """Write a chance as a percentage, without passing off a near certainty as a certain one.

    Examples
    --------
    >>> percent(0.2398), percent(7e-13), percent(0.999_999), percent(1)
    ('24%', 'under 0.001%', 'over 99.9%', '100%')
    """
    if 0 < chance < 1e-5:
        return "under 0.001%"
    text = rounded(100 * chance, figures)
    return f"over {100 - 10 ** (2 - figures):g}%" if text == "100" and chance < 1 else f"{text}%"


def listed(items: Iterable[Any]) -> str:
    """Join items into a phrase. Where one has a comma of its own, semicolons part them.

    Examples
    --------
    >>> listed([7, 6, 6]), listed([265, 13_300, 113_000]), listed(["A"])
    ('7, 6 and 6', '265; 13,300; and 113,000', 'A')
    """
    words = [item if isinstance(item, str) else f"{item:,}" for item in items]
    if len(words) > 2 and any("," in word for word in words):
        return f"{'; '.join(words[:-1])}; and {words[-1]}"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
