"""Drive every widget in the package over all its controls, and hold each to the same rules."""

import itertools
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text

from banditlab.plots import use_theme
from tests.lessons.framing import caption_at
from tests.widgets.catalogue import makers, module_names

WIDGETS = {
    f"{module.rpartition('.')[2]}.{name}": maker
    for module in module_names()
    for name, maker in makers(module).items()
}
UNREADABLE = {
    "an exponent": r"\de[-+]\d",
    "no number": r"\b(nan|inf)\b",
    "commas that both part numbers and group digits": r"\d, \d+,\d{3}|\d,\d{3}, \d",
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


@pytest.fixture(scope="module", params=WIDGETS)
def widget(request):
    use_theme()
    figures = plt.get_fignums()
    made = WIDGETS[request.param]()
    assert plt.get_fignums() == figures, "the widget drew on a pyplot figure"
    return made


def look(widget, **values):
    picture, caption = widget.frame(**values)
    return picture.tobytes(), caption


def settings(widget):
    """List the corners, the landmarks, and some numbers that a reader might type."""
    rng = np.random.default_rng(0)

    def typed(control):
        stops = control.stops
        if control.span is None:
            return stops[rng.integers(len(stops))]
        first = rng.integers(len(stops) - 1)
        between = (stops[first] + stops[first + 1]) / 2
        return round(between) if control.whole else between

    sliders = {name: control for name, control in widget.sliders.items() if control.slides}
    ends = itertools.product(*((c.stops[0], c.stops[-1]) for c in sliders.values()))
    corners = [dict(zip(sliders, corner, strict=True)) for corner in itertools.islice(ends, 16)]
    between = [{name: typed(control) for name, control in sliders.items()} for _ in range(4)]
    return corners + widget.landmarks + between


def test_every_slider_matters_and_a_frame_depends_on_the_controls_alone(widget):
    first = widget.picture.tobytes(), widget.caption
    for name, control in widget.sliders.items():
        if control.slides:
            ends = (look(widget, **{name: control.stops[end]}) for end in (0, -1))
            assert any(seen != first for seen in ends), f"moving {name} changes nothing"
    assert look(widget) == first
    assert not widget.buttons, "a button with a memory cannot be replayed: use moves"
    assert widget.needs_kernel or all(control.slides for control in widget.sliders.values())


def test_every_caption_can_be_read_aloud(widget):
    for values in settings(widget):
        prose = re.sub(r"<pre>.*?</pre>", "", caption_at(widget, **values).html, flags=re.S)
        assert not [fault for fault, sign in UNREADABLE.items() if re.search(sign, prose)], prose


def test_every_button_leads_somewhere(widget):
    places = [widget.values | values for values in settings(widget)]
    for label in widget.moves:
        assert any(widget.target(label, values) for values in places)


def test_text_is_legible_in_a_narrow_window(widget):
    figure = widget.painter.figure
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    assert min(text.get_fontsize() for text in texts) / figure.get_figwidth() >= 9 / 7.2 - 1e-9
