"""Markdown as HTML, with its maths as MathML, which a browser sets with no script."""

import html
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

_LATEX = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
# Chromium does not enlarge a \Big bracket that carries a power, nor space a sign between two texts.
# An empty letter beside either makes it an ordinary term.
_NOT_TERMS = re.compile(r"(?<=<msu[bp]>)<mo [^>]*minsize[^>]*>[^<]*</mo>|<mtext>[^<]*</mtext>")


def formula(latex: str, display: bool = False) -> str:
    """Set a formula, in a box that scrolls if the formula is too wide for it.

    >>> formula("x^2")
    '<span class="formula"><math><msup><mi>x</mi><mn>2</mn></msup></math></span>'
    """
    try:
        mathml = _LATEX.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        raise ValueError(f"cannot set the formula {latex.strip()!r}: {error}") from None
    mathml = _NOT_TERMS.sub(r"<mrow><mi></mi>\g<0></mrow>", mathml)
    tag = "div" if display else "span"
    return f'<{tag} class="formula">{mathml}</{tag}>'


def _maths(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return formula(tokens[index].content, display=tokens[index].block)


def _nothing(*token: Any) -> str:
    return ""


MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, allow_labels=False)
MARKDOWN.add_render_rule("math_inline", _maths)
MARKDOWN.add_render_rule("math_block", _maths)
MARKDOWN.add_render_rule("link_open", _nothing)  # a deck has no other lessons beside it
MARKDOWN.add_render_rule("link_close", _nothing)


def blocks_html(markdown: str) -> str:
    """Set paragraphs, lists and tables. A link keeps only its words.

    >>> blocks_html("See **[lesson 4](04.ipynb)**.")
    '<p>See <strong>lesson 4</strong>.</p>\\n'
    """
    return MARKDOWN.render(markdown)


def line_html(markdown: str) -> str:
    """Set a few words, with no paragraph around them."""
    return MARKDOWN.renderInline(markdown)


def code_html(text: str, kind: str) -> str:
    """Set code, or what it printed."""
    return f'<pre class="{kind}">{html.escape(text.rstrip())}</pre>'
