"""The base that all widgets share."""

import base64
import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from banditlab.widgets import Code, Explorer, choice, figure, log_slider, number, slider


def make(paint, fixed=True, start=1, caption=None):
    fig, ax = figure(size=(3, 2))
    (line,) = ax.plot([0, 1], [0, 1], color="red")
    if fixed:
        ax.set(xlim=(0, 4), ylim=(0, 4))

    def draw(x):
        paint(ax, line, x)
        return caption or f"x is {x}"

    return Explorer(fig, draw, alt="A <line>.", x=slider("x", 1, 3, start))


def add_a_line(ax, line, x):
    ax.plot([0, x], [x, 0])


def same(widget, picture):
    return np.array_equal(np.asarray(widget.picture), np.asarray(picture))


KEEP_THE_BACKGROUND = {
    "line": add_a_line,
    "bars": lambda ax, line, x: ax.bar([1, 2], [x, 1]),
    "error bars": lambda ax, line, x: ax.errorbar([1], [x], [0.5]),
    "legend": lambda ax, line, x: ax.legend([line], [f"{x}"]),
    "title": lambda ax, line, x: ax.set_title(f"{x}"),
    "figure text": lambda ax, line, x: ax.figure.text(0.5, 0.5, f"{x}"),
    "set_data": lambda ax, line, x: line.set_data([0, 1], [0, x]),
    "image": lambda ax, line, x: ax.imshow([[x, 2]], extent=(0, x, 0, 1), aspect="auto"),
    "same ticks": lambda ax, line, x: (ax.set_xticks([1, 2], ["a", "b"]), ax.axvline(x)),
}


@pytest.mark.parametrize("paint", KEEP_THE_BACKGROUND.values(), ids=KEEP_THE_BACKGROUND)
def test_a_move_changes_the_one_picture_without_a_full_draw_and_nothing_piles_up(paint):
    figures = plt.get_fignums()
    widget = make(paint)
    first, (ax,) = widget.picture, widget.painter.figure.axes
    artists = len(ax.get_children()), len(ax.containers)
    widget.set(x=3)
    assert not same(widget, first)
    assert same(widget, Image.open(io.BytesIO(widget.state["frame"]["png"])))
    widget.set(x=1)
    assert same(widget, first)
    assert (len(ax.get_children()), len(ax.containers)) == artists
    assert widget.painter.full_draws == 1
    assert plt.get_fignums() == figures


REDRAW = {
    "autoscale": add_a_line,
    "limits": lambda ax, line, x: ax.set_ylim(0, x),
    "label": lambda ax, line, x: ax.set_xlabel(f"{x}"),
    "tick labels": lambda ax, line, x: ax.set_xticks([0.5], [f"{x}"]),
    "scale": lambda ax, line, x: ax.set(yscale="log" if x == 3 else "linear", ylim=(0.1, 1)),
    "set_visible": lambda ax, line, x: line.set_visible(x == 1),
    "late change": lambda ax, line, x: x == 3 and line.set_color("blue"),
}


@pytest.mark.parametrize("paint", REDRAW.values(), ids=REDRAW)
def test_a_change_to_the_background_gives_the_picture_of_a_full_draw(paint):
    widget = make(paint, fixed=False)
    first = widget.picture
    widget.set(x=3)
    assert not same(widget, first)
    widget.painter.canvas.draw()
    full = np.asarray(widget.painter.canvas.buffer_rgba())[..., :3]
    # Only where a line crosses the frame may the order of painting show.
    assert np.mean(full != np.asarray(widget.picture)) < 0.001


def test_autoscaled_limits_forget_earlier_moves():
    widget = make(add_a_line, fixed=False)
    first = widget.picture
    widget.set(x=3)
    widget.set(x=1)
    assert same(widget, first)


def test_two_widgets_share_nothing():
    one, other = make(add_a_line), make(add_a_line)
    picture = other.picture
    one.set(x=2)
    assert (one.caption, other.caption, other.values) == ("x is 2", "x is 1", {"x": 1})
    assert same(other, picture)


def test_a_reader_without_a_kernel_gets_a_picture_and_text_stays_text():
    bundle = make(add_a_line, caption="<b>1 & 2</b>").still()
    assert Image.open(io.BytesIO(base64.b64decode(bundle["image/png"]))).size == (300, 200)
    assert 'alt="A &lt;line&gt;."' in bundle["text/html"]
    assert "&lt;b&gt;1 &amp; 2" in bundle["text/html"]
    assert "Drawn with x = 1." in bundle["text/html"]


def test_an_error_in_a_callback_is_raised_and_shown_and_the_next_move_recovers():
    widget = make(lambda ax, line, x: (ax.axvline(x), 1 / (x - 2)))
    first = widget.picture
    with pytest.raises(ZeroDivisionError):
        widget.set(x=2)
    assert "ZeroDivisionError" in widget.state["frame"]["caption"]
    widget.set(x=1)
    assert "Error" not in widget.state["frame"]["caption"]
    assert same(widget, first)


def echo(**options):
    return Explorer(figure(size=(1, 1))[0], lambda **values: repr(values), alt="Empty.", **options)


def test_a_button_acts_and_then_draws():
    clicks = []
    buttons = {"Go": lambda: clicks.append(1)}
    widget = Explorer(figure()[0], lambda: f"{len(clicks)}", alt="Empty.", buttons=buttons)
    widget.press("Go")
    assert widget.caption == "1"


def test_a_move_is_disabled_where_it_would_leave_the_range_or_change_nothing():
    moves = {"Next": lambda now: {"x": now["x"] + 1}, "Rewind": lambda now: {"x": 1}}
    widget = echo(x=slider("x", 1, 2, 1), moves=moves)
    assert widget.state["frame"]["disabled"] == ["Rewind"]
    for _ in range(2):
        widget.press("Next")
    assert (widget.caption, widget.state["frame"]["disabled"]) == ("{'x': 2}", ["Next"])


def test_a_number_between_the_stops_reaches_draw_exactly_and_with_the_sliders_type():
    widget = echo(
        t=log_slider("t", 10, 10**6, 100), p=slider("p", 0.0, 1.0, 0.5), n=number("n", 1, 10**9, 5)
    )
    widget.set(t=80_001.0, p=0.0312, n=123_456_789)
    assert widget.caption == "{'t': 80001, 'p': 0.0312, 'n': 123456789}"
    assert "t = 80,001; p = 0.0312; n = 123,456,789." in widget.still()["text/html"]


def test_a_frame_leaves_the_widget_as_it_was_and_landmarks_are_stops():
    widget = echo(x=slider("x", 0, 20, 0, step=10), landmarks=[{"x": 7}])
    assert widget.sliders["x"].stops == [0, 7, 10, 20]
    assert widget.frame(x=7)[1] == "{'x': 7}"
    assert (widget.values, widget.caption) == ({"x": 0}, "{'x': 0}")


def test_a_caption_may_hold_a_table_and_code_and_all_of_it_stays_text():
    parts = ["A <plan>:", pd.DataFrame({"<batch>": [1], "size": ["<2,000"]}), Code("a < b")]
    caption = make(add_a_line, caption=parts).caption
    assert caption == "A <plan>:\n<batch> | size\n1 | <2,000\na < b"
    assert caption.html == (
        "<p>A &lt;plan&gt;:</p><table><thead><tr><th>&lt;batch&gt;</th><th>size</th></tr></thead>"
        "<tbody><tr><td>1</td><td>&lt;2,000</td></tr></tbody></table>"
        "<pre><code>a &lt; b</code></pre>"
    )


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 10**12), min_size=3, max_size=3, unique=True))
def test_a_log_slider_holds_its_ends_and_its_value_exactly(numbers):
    low, value, high = sorted(numbers)
    control = log_slider("T", low, high, value)
    stops = [stop for _, stop in control.options]
    assert (stops[0], control.value, stops[-1]) == (low, value, high)
    assert stops == sorted(set(stops))
    assert {type(stop) for stop in stops} == {int}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: slider("x", 0, 1, 2), "value=2"),
        (lambda: slider("x", 0, 1, 1, step=-1), "step must be positive, got -1"),
        (lambda: slider("x", 0, 10**12, 1), "step=1 gives over"),
        (lambda: log_slider("x", 0, 1, 1), "low must be positive"),
        (lambda: choice("x", [1, 2], 3), "got 3"),
        (lambda: choice("x", []), "options must not be empty"),
        (lambda: Explorer(figure()[0], print, alt=" "), "alt must"),
        (lambda: make(add_a_line).set(y=1), "got 'y'"),
        (lambda: make(add_a_line).set(x=9), "x must be a whole number from 1 to 3, got 9"),
        (lambda: make(add_a_line).set(x=1.5), "got 1.5"),
        (lambda: make(add_a_line).set(x="2"), "got '2'"),
        (lambda: echo(x=slider("x", 0.0, 1.0, 0.5)).set(x=float("nan")), "got nan"),
        (lambda: echo(x=choice("x", [1, 3])).set(x=2), r"one of \[1, 3\], got 2"),
        (lambda: echo(x=slider("x", 0, 5, 1), landmarks=[{"x": 6}]), "got 6"),
        (lambda: make(add_a_line).press("Go"), "got 'Go'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
