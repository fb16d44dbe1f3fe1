"""A widget that Python draws: controls, one picture, and a caption."""

import html
import io
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from .captions import Caption
from .controls import Control
from .painter import Painter
from .widget import Widget
lazy from .live import LiveView

type Values = dict[str, Any]


class Explorer(Widget):
    """A figure that is redrawn when a control changes or a button is pressed.

    Parameters
    ----------
    fig : Figure
        From :func:`figure`, with all that never changes already on it: labels, limits, legend.
    draw : callable
        Called with each control's value, by name. What it adds to the figure is removed before the
        next call. It may return a caption: plain text, a DataFrame, :class:`Code`, or a list of
        those. Moves are fastest if it leaves the limits, ticks and axis labels alone.
    alt : str
        What the picture shows, for a reader who cannot see it.
    moves : mapping from label to callable, optional
        Buttons that set the controls. Each function takes the values, and returns those that it
        changes. A button is disabled where it would change nothing, or leave a control's range.
    buttons : mapping from label to callable, optional
        Pressing one calls its function, with no arguments, and then `draw`.
    landmarks : list of dict, optional
        Settings that the text names. The sliders stop there, and the web book draws them.
    needs_kernel : str, optional
        Why the web book cannot draw this widget ahead, in a sentence for its readers.
    **sliders
        From :func:`slider`, :func:`log_slider`, :func:`choice` and :func:`number`.

    Examples
    --------
    >>> from banditlab.widgets import figure, slider
    >>> fig, ax = figure()
    >>> _ = ax.set(xlim=(0, 100), ylim=(0, 100), xlabel="round", ylabel="regret")
    >>> def draw(gap):
    ...     ax.plot([0, 100], [0, 100 * gap])
    ...     return f"Regret is {100 * gap:.0f}."
    >>> widget = Explorer(fig, draw, alt="A straight line.", gap=slider("gap", 0.0, 1.0, 0.5))
    >>> widget.set(gap=0.2)
    >>> widget.caption
    'Regret is 20.'
    """

    module = "explorer.js"

    def __init__(
        self,
        fig: Figure,
        draw: Callable[..., Any],
        *,
        alt: str,
        moves: Mapping[str, Callable[[Values], Values]] | None = None,
        buttons: Mapping[str, Callable[[], Any]] | None = None,
        landmarks: Iterable[Values] = (),
        needs_kernel: str | None = None,
        **sliders: Control,
    ) -> None:
        super().__init__(alt)
        self.draw, self.sliders, self.needs_kernel = draw, sliders, needs_kernel
        self.moves, self.buttons = dict(moves or {}), dict(buttons or {})
        self.landmarks = [self._checked(landmark) for landmark in landmarks]
        for landmark in self.landmarks:
            for name, value in landmark.items():
                sliders[name].add_stop(value)
        self.painter = Painter(fig)
        self.picture, self.caption = self.frame()
        self._ticket = None  # of the browser's last request, so that it knows the answer

    @property
    def values(self) -> Values:
        """The value of each control, by name."""
        return {name: control.value for name, control in self.sliders.items()}

    def frame(self, **values: Any) -> tuple[Image.Image, Caption]:
        """Return the picture and the caption for these values, and leave the controls alone."""
        values = self.values | self._checked(values)
        caption = Caption(self.painter.update(lambda: self.draw(**values)))
        return self.painter.paint(), caption

    def target(self, label: str, values: Values) -> Values | None:
        """Return the values to which one of the `moves` leads, or None where it is disabled."""
        after = values | self.moves[label](values)
        possible = all(self.sliders[name].allows(value) for name, value in after.items())
        return after if possible and after != values else None

    def set(self, **values: Any) -> None:
        """Set controls, as the reader would. An error is shown under the picture, and raised."""
        self._change(self._checked(values))

    def press(self, label: str) -> None:
        """Press a button, as the reader would."""
        if label not in (labels := [*self.moves, *self.buttons]):
            raise ValueError(f"label must be one of {labels}, got {label!r}")
        self._change({}, label)

    def _checked(self, values: Values) -> Values:
        for name in values.keys() - self.sliders.keys():
            raise ValueError(f"the sliders are {list(self.sliders)}, got {name!r}")
        return {name: self.sliders[name].checked(value) for name, value in values.items()}

    def _change(self, values: Values, label: str | None = None) -> None:
        values = self.values | values
        try:
            if label in self.moves:
                values = self.target(label, values) or values
            for name, value in self._checked(values).items():
                self.sliders[name].value = value
            if label in self.buttons:
                self.buttons[label]()
            self.picture, self.caption = self.frame()
        except Exception as error:
            self.caption = Caption(f"{type(error).__name__}: {error}")
            self.caption.html = f'<div class="banditlab-error">{self.caption.html}</div>'
            raise
        finally:
            if "live" in vars(self):
                self.live.frame = self._shown()

    @property
    def state(self) -> dict[str, Any]:
        """What `browser/explorer.js` needs: the controls, and the first frame."""
        spec = {
            "alt": self.alt,
            "width": self.picture.width,
            "height": self.picture.height,
            "exact": True,
            "controls": [{"name": name} | c.describe() for name, c in self.sliders.items()],
            "buttons": [*self.moves, *self.buttons],
        }
        return {"spec": spec, "frame": self._shown()}

    def _shown(self) -> dict[str, Any]:
        file = io.BytesIO()
        self.picture.save(file, "png", compress_level=1)
        return {
            "ticket": self._ticket,
            "png": file.getvalue(),
            "caption": self.caption.html,
            "settings": self._settings(),
            "at": {name: control.index for name, control in self.sliders.items()},
            "typed": {name: c.value for name, c in self.sliders.items() if c.value not in c.stops},
            "disabled": [label for label in self.moves if not self.target(label, self.values)],
        }

    @cached_property
    def live(self) -> LiveView:
        """The link to the browser, whose requests it answers."""
        view = LiveView(self.script, self.style, self.state)
        view.on_msg(self._answer)
        return view

    def _answer(self, view: LiveView, request: dict[str, Any], buffers: list[bytes]) -> None:
        self._ticket = request["ticket"]
        stops = {name: self.sliders[name].stops[index] for name, index in request["at"].items()}
        self._change(stops | request["typed"], request["press"])

    def _settings(self) -> str:
        settings = "; ".join(f"{c.description} = {c.label}" for c in self.sliders.values())
        return settings and f"Drawn with {settings}."

    def _advice(self) -> str:
        return (
            f'<p><small><em><span class="banditlab-settings">{html.escape(self._settings())}</span>'
            " To use the controls, choose Run → Run All Cells in JupyterLab.</em></small></p>"
        )
