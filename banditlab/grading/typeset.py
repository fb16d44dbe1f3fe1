"""Markdown with maths and pasted pictures, as HTML that runs nothing and loads nothing."""

import base64
import functools
import html
import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
lazy from PIL import Image, ImageOps

from .files import media_type

FORMULA_CHARACTERS = 4_000
PICTURE_BYTES, PICTURE_PIXELS = 300_000, 1_600  # a larger one is scaled to so many, on a side

_TAG = re.compile(
    r"m(ath|i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over"
    r"|underover|table|tr|td)"
)
_ATTRIBUTE = re.compile(
    r"display(style)?|scriptlevel|stretchy|fence|form|accent(under)?|movablelimits|linethickness"
    r"|m(in|ax)size|width|[lr]space|columnalign"
)
_OPERATORS = {"log", "ln", "exp", "sin", "cos", "tanh"}
# Browsers draw these alphabets only from their own characters. A few live outside the block.
_ALPHABETS = {"double-struck": "DOUBLE-STRUCK", "bold": "BOLD", "script": "SCRIPT"}
_IMAGE_TAG = re.compile(r"""<img\b[^<>]*?\bsrc=["']([^"'<>]+)["'][^<>]*>""", re.IGNORECASE)
_BRACKETS = re.compile(r"(?<!\\)\\\[(.{1,2000}?)\\\]|(?<!\\)\\\((.{1,2000}?)\\\)", re.DOTALL)


def typeset(markdown: str, pictures: Mapping[str, str] = frozendict()) -> str:
    """Return the HTML. `pictures` maps the address of each pasted picture to its base64.

    >>> typeset("<b>[a](http://b.example)</b>")
    '<p>&lt;b&gt;a (http://b.example)&lt;/b&gt;</p>\\n'
    """
    markdown = _IMAGE_TAG.sub(lambda tag: f"![](<{tag[1]}>)", markdown)
    markdown = _BRACKETS.sub(lambda m: f"$${m[1]}$$" if m[1] else f"${m[2]}$", markdown)
    return _parser().render(markdown, {"pictures": pictures})


def picture(encoded: str) -> str:
    """An image element for base64 data, if they are a photograph or a bitmap."""
    try:
        content = base64.b64decode(encoded)
        if len(content) > PICTURE_BYTES:
            content = _smaller(content)
    except OSError, SyntaxError, ValueError, Image.DecompressionBombError:
        content = b""
    if not (kind := media_type(content)).startswith("image/"):
        return "<em>[a picture that cannot be shown]</em>"
    data = base64.b64encode(content).decode()
    return f'<img alt="The student\'s picture" src="data:{kind};base64,{data}">'


def _smaller(content: bytes) -> bytes:
    """A photograph at a size to read, since every page that shows it holds a copy."""
    photo = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"])
    photo.thumbnail((PICTURE_PIXELS, PICTURE_PIXELS))
    upright = ImageOps.exif_transpose(photo).convert("RGBA")
    on_paper = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    on_paper.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=70)
    return saved.getvalue()


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)

    def math(_: Any, tokens: Sequence[Token], place: int, *rest: Any) -> str:
        return _formula(tokens[place].content, block=tokens[place].type != "math_inline")

    def image(_: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
        address = parser.normalizeLinkText(str(tokens[place].attrs["src"]))
        if address in env["pictures"] or address.startswith("data:"):
            return picture(env["pictures"].get(address) or address.partition(",")[2])
        return f"<em>[a picture that is not in the notebook: {html.escape(address[:200])}]</em>"

    def link(_: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
        if tokens[place].nesting > 0:
            env["address"] = str(tokens[place].attrs["href"])
            return ""
        return f" ({html.escape(env['address'][:200])})" * ("://" in env["address"])

    def heading(_: Any, tokens: Sequence[Token], place: int, *rest: Any) -> str:
        return "<p><strong>" if tokens[place].nesting > 0 else "</strong></p>\n"

    for name in "math_inline", "math_inline_double", "math_block", "amsmath":
        parser.add_render_rule(name, math)
    for end in "open", "close":
        parser.add_render_rule(f"link_{end}", link)
        parser.add_render_rule(f"heading_{end}", heading)
    parser.add_render_rule("image", image)
    return parser


@functools.lru_cache(4096)
def _formula(latex: str, block: bool) -> str:
    source = re.sub(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber", "", latex)
    source = re.sub(r"\{(?:aligned|align|eqnarray\*?|gather\*?|gathered)\}", "{align*}", source)
    source = re.sub(r"\\operatorname\*?\{(\w+)\}", r"\\,\\text{\1}\\,", source)
    source = re.sub(r"\\[bB]igg?[lrm]?(?=\s*\\)", "", source)  # which cannot size a named bracket
    try:
        # A macro can double its own length again and again.
        if len(latex) > FORMULA_CHARACTERS or re.search(
            r"\\(def|(re)?new[a-z]+)\b(?<!line)", latex
        ):
            raise ValueError
        shown = _mathml(convert_to_element(source, display="block" if block else "inline"))
    except Exception:  # the converter has an error of its own for each way to mistype LaTeX
        shown = f"<code>{html.escape(latex)}</code>"
    return f'<span class="{"formula" if block else "inline"}">{shown}</span>'


def _mathml(element: Element) -> str:
    """Write the converter's tree out, with nothing but harmless tags and attributes."""
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    kept = {name: value for name, value in element.attrib.items() if _ATTRIBUTE.fullmatch(name)}
    text, variant = html.unescape(element.text or ""), element.get("mathvariant", "")
    if variant in _ALPHABETS:
        text = "".join(_styled(letter, _ALPHABETS[variant]) for letter in text)
    elif variant:
        kept["mathvariant"] = variant
    if tag in ("mi", "mo") and text in _OPERATORS:  # or browsers run "log" into its neighbours
        tag, kept = "mo", kept | {"lspace": "0.1em", "rspace": "0.17em"}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{html.escape(text)}{''.join(map(_mathml, element))}</{tag}>"


def _styled(letter: str, alphabet: str) -> str:
    name = re.sub(r"^(LATIN|GREEK) |LETTER ", "", unicodedata.name(letter, ""))
    for block in "MATHEMATICAL ", "":
        try:
            return unicodedata.lookup(f"{block}{alphabet} {name}")
        except KeyError:
            continue
    return letter
