"""The link between a widget in the kernel and its view in the browser."""

from typing import Any

import anywidget
import traitlets


class LiveView(anywidget.AnyWidget):
    """The values that the kernel and the browser share, and the script that shows them."""

    key = traitlets.Unicode().tag(sync=True)  # by which the script finds its cell
    spec = traitlets.Any().tag(sync=True)  # what never changes
    frame = traitlets.Any().tag(sync=True)  # what is shown now

    def __init__(self, script: str, style: str, state: dict[str, Any]) -> None:
        self._esm, self._css = script, style
        super().__init__(**state)
        self.key = self.model_id
