"""The Sphinx extension that makes the web book live. docs/conf.py names it."""

import html
import json
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy from docutils import nodes
lazy from sphinx.application import Sphinx

from .deck import STATIC
from .frames import FRAMES, record_all
from .outline import Widget, read_cells, read_outline
from .typesetting import formula
from .webpages import exercise_cells, lesson_cells, solution_cells

REWRITERS = {"notebooks": lesson_cells, "exercises": exercise_cells, "solutions": solution_cells}
SHARED = ("maths.css", "widgets.js", "stix-two-math.woff2", "stix-two-math-licence.txt")
# The theme's icons come twice: as a font of 0.1 MB, which is kept, and as a script of 1.5 MB.
ICON_SCRIPT = re.compile(r"<script[^>]*fontawesome\.js[^>]*></script>")


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's settings and steps."""
    app.add_config_value("book_frames", FRAMES, "")
    app.add_html_math_renderer("mathml", (_set_formula, None), (_set_formula, None))
    app.add_css_file("maths.css")
    app.add_js_file("widgets.js", loading_method="defer")
    app.connect("env-get-outdated", _notebooks)
    app.connect("source-read", _rewrite)
    app.connect("build-finished", _finish)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _set_formula(writer: Any, node: nodes.Element) -> None:
    writer.body.append(formula(node.astext(), display=isinstance(node, nodes.math_block)))
    raise nodes.SkipNode


def _notebooks(app: Sphinx, env: Any, *changes: Any) -> list[str]:
    """Have every notebook read again: its page depends on the library as well as on its file."""
    return [name for name in env.found_docs if name.partition("/")[0] in REWRITERS]


def _rewrite(app: Sphinx, page: str, source: list[str]) -> None:
    folder, _, name = page.partition("/")
    if folder in REWRITERS:
        notebook = json.loads(source[0])
        notebook["cells"] = REWRITERS[folder](read_cells(source[0]), name)
        if folder == "solutions":  # reached from an exercise, and never by browsing or search
            notebook["metadata"] |= {"orphan": True}
        source[0] = json.dumps(notebook)


def _finish(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        _write_frames(app)
        _write_sections(app)
        _tidy_files(app)


def _write_frames(app: Sphinx) -> None:
    lessons = [name for name in sorted(app.env.found_docs) if name.startswith("notebooks/")]
    parts = [part for name in lessons for part in read_outline(Path(app.env.doc2path(name)))]
    widgets = [part for part in parts if isinstance(part, Widget)]
    recordings = record_all(widgets, app.config.book_frames)
    shutil.rmtree(app.outdir / "frames", ignore_errors=True)
    for name, recording in recordings.items():
        folder = app.outdir / "frames" / name
        folder.mkdir(parents=True)
        # Named by content, so that a browser's cache never mixes two editions of the book.
        files = [f"{zlib.crc32(p):08x}{i}.webp" for i, p in enumerate(recording.pictures)]
        for file, picture in zip(files, recording.pictures, strict=True):
            (folder / file).write_bytes(picture)
        (folder / "recording.js").write_text(recording.script(name, files))


def _write_sections(app: Sphinx) -> None:
    """Write the text of every section, for docs/static/search.js."""
    pages = [page for page in sorted(app.env.found_docs) if not page.startswith("solutions/")]
    sections = [section for page in pages for section in _sections(app, page)]
    (app.outdir / "sections.js").write_text(f"const SECTIONS = {json.dumps(sections)};")


def _sections(app: Sphinx, page: str) -> Iterator[dict[str, str]]:
    def is_section(node: nodes.Node) -> bool:
        return isinstance(node, nodes.section) or (node.tagname == "desc" and bool(node[0]["ids"]))

    def is_unread(node: nodes.Element) -> bool:
        return isinstance(node, nodes.raw | nodes.comment) or "cell" in node["classes"]

    def words(node: nodes.Node) -> Iterator[str]:
        for child in node.children:
            if isinstance(child, nodes.Text):
                yield child.astext()
            elif isinstance(child, nodes.math | nodes.math_block):
                yield re.sub(r"<.*?>", "", formula(child.astext()))
            elif not (is_section(child) or is_unread(child)):
                yield from words(child)
                yield " " * (not isinstance(child, nodes.Inline))

    for section in filter(is_section, app.env.get_doctree(page).findall(nodes.Element)):
        documented = section.tagname == "desc"
        anchor = (section[0] if documented else section)["ids"][0]
        yield {
            "page": app.env.titles[page].astext(),
            "title": anchor if documented else section[0].astext(),
            "address": f"{page}.html#{anchor}",
            "text": " ".join(html.unescape("".join(words(section))).split()),
        }


def _tidy_files(app: Sphinx) -> None:
    static = app.outdir / "_static"
    for name in SHARED:
        shutil.copyfile(STATIC / name, static / name)
    for page in app.outdir.rglob("*.html"):
        page.write_text(ICON_SCRIPT.sub("", page.read_text()))
    for unused in [*static.rglob("*.map"), *static.rglob("fontawesome.js")]:
        unused.unlink()
