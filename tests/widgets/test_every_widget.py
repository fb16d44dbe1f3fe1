"""Drive every widget in the package to both ends of every control."""

import itertools

import matplotlib.pyplot as plt
import pytest

from banditlab.plots import use_theme
from tests.widgets.catalogue import makers, module_names

WIDGETS = {
    f"{module}.{name}": maker for module in module_names() for name, maker in makers(module).items()
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def look(widget):
    return widget.picture.tobytes(), widget.caption


@pytest.mark.parametrize("name", WIDGETS)
def test_widget_works_at_both_ends_of_every_control(name):
    use_theme()
    figures = plt.get_fignums()
    widget = WIDGETS[name]()
    start, first = widget.values, look(widget)
    ends = {key: (s.options[0][1], s.options[-1][1]) for key, s in widget.sliders.items()}

    for key, (low, high) in ends.items():
        seen = {first}
        for value in (low, high):
            widget.set(**{key: value})
            seen.add(look(widget))
        assert len(seen) > 1, f"moving {key} changes nothing"
        widget.set(**start)
        assert look(widget) == first, f"moving {key} there and back leaves a different picture"

    # In this order, neighbouring corners mostly differ in one slider, so few moves are needed.
    for corner in itertools.islice(itertools.product(*ends.values()), 16):
        widget.set(**dict(zip(ends, corner, strict=True)))
    widget.set(**start)

    seen = {look(widget)}
    for label in (labels := [*widget.moves, *widget.buttons]):
        for _ in range(2):
            widget.press(label)
            seen.add(look(widget))
    assert len(seen) > 1 or not labels, "the buttons change nothing"
    assert "nan" not in " ".join(caption for _, caption in seen).lower().split()
    assert plt.get_fignums() == figures, "the widget drew on a pyplot figure"
