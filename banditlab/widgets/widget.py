"""What every widget has: a live view in the browser, and a still picture that outlives it.

A cell gets two outputs. The first is the live view, which JupyterLab cannot show again once its
kernel has gone. The second is the still, in plain HTML. Each hides the other, and
`browser/notebook.js` keeps the still up to date, so a saved lesson shows what the reader left.
"""

import re
from abc import ABC, abstractmethod
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from PIL import Image
lazy from IPython.display import display

from ..plots.display import bundle, check_alt
from .captions import Caption
lazy from .live import LiveView

VIEW = "application/vnd.jupyter.widget-view+json"
# It travels with the still, since it is needed just when the live view cannot be shown.
HIDE_DEAD_VIEW = (
    "<style>.jp-OutputArea-child:has(+ * .banditlab-still) "
    "> .lm-Panel:not(:has(.banditlab-widget)) { display: none }</style>"
)


class Widget(ABC):
    """The base of `Explorer` and `Game`. It displays itself at the end of a cell.

    Attributes
    ----------
    alt, picture, caption
        What the still shows.
    """

    module: str  # the file in browser/ that draws the live view
    picture: Image.Image
    caption: Caption

    def __init__(self, alt: str) -> None:
        self.alt = check_alt(alt)

    @property
    @abstractmethod
    def state(self) -> dict[str, Any]:
        """What the browser is told: a `spec` that never changes, and the `frame` now shown."""

    @property
    def script(self) -> str:
        """The live view, as one JavaScript module whose default export is an anywidget."""
        return _joined(self.module)

    @property
    def style(self) -> str:
        """The live view's style sheet."""
        return _source("widget.css")

    @cached_property
    def live(self) -> LiveView:
        """The link to the browser, which is opened when the widget is first displayed."""
        return LiveView(self.script, self.style, self.state)

    def still(self) -> dict[str, str]:
        """Return the output that a reader with no kernel sees."""
        footer = f'<div class="banditlab-caption">{self.caption.html}</div>{self._advice()}'
        output = bundle(self.picture, self.alt, self.picture.width, footer)
        page = f'<div class="banditlab-still">{HIDE_DEAD_VIEW}{output["text/html"]}</div>'
        return output | {"text/html": page, "text/plain": repr(self)}

    @abstractmethod
    def _advice(self) -> str:
        """Return the HTML under the still that says how to bring it to life."""

    def _ipython_display_(self) -> None:
        view = {"model_id": self.live.model_id, "version_major": 2, "version_minor": 0}
        display({VIEW: view}, raw=True)
        display(self.still(), raw=True)

    def __repr__(self) -> str:
        return f"<Widget: {self.alt}>"


def _source(name: str) -> str:
    return files().joinpath("browser", name).read_text()


@cache
def _joined(name: str) -> str:
    """Put a module after those that it imports: a notebook has no address to import them from."""
    imports = re.compile(r'^import .* from "\./(.*)";\n', flags=re.MULTILINE)

    def needs(name: str) -> list[str]:
        return [*(n for other in imports.findall(_source(name)) for n in needs(other)), name]

    return "\n".join(imports.sub("", _source(part)) for part in dict.fromkeys(needs(name)))
