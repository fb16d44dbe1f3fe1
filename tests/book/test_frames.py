"""The lattice holds what it must, within its budget, and the frames are the widget's own."""

import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from banditlab.book import frames
from banditlab.book.outline import Widget
from banditlab.book.stops import choose_lattice, numbers_in

SETUP = """
from banditlab.widgets import Explorer, figure, slider

def lines(**options):
    fig, ax = figure(size=(2, 1.5))
    ax.set(xlim=(0, 1), ylim=(0, 100))

    def draw(a, b):
        ax.plot([0, 1], [a, b], lw=4)
        return f"{a} to {b}"

    sliders = {"a": slider("a", 0, 100, 50), "b": slider("b", 0, 9, 3)}
    return Explorer(fig, draw, alt="A line.", **sliders, **options)
"""


def cell(source="lines()", prose=""):
    return Widget("test-1", SETUP, source, prose, "A line.", None)


def stops(recording):
    return [control["numbers"] for control in recording.description["spec"]["controls"]]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(1, 500), st.data())
def test_a_lattice_keeps_its_stops_and_spends_its_budget(sizes, budget, data):
    kept = [data.draw(st.sets(st.integers(0, size - 1), max_size=4)) for size in sizes]
    musts = [{0, size - 1, *some} for size, some in zip(sizes, kept, strict=True)]
    lattice = choose_lattice(sizes, kept, budget)
    total = math.prod(map(len, lattice))
    assert total <= max(budget, math.prod(map(len, musts)))
    for size, must, chosen in zip(sizes, musts, lattice, strict=True):
        assert chosen == sorted(set(chosen)) and must <= set(chosen) <= set(range(size))
        assert len(chosen) == size or total + total // len(chosen) > budget


def test_numbers_are_read_as_the_lessons_write_them():
    named = numbers_in(r"near $(280,\ 9{,}100)$, $\gamma = 0.05$, or 1,357. With 30% or −2")
    assert named == {280, 9100, 0.05, 1357, 30, 0.3, -2}


def test_the_lattice_has_the_start_the_landmarks_and_what_the_prose_names():
    recording = frames.record(cell("lines(landmarks=[dict(a=83, b=7)])", "Try 17."), frames=1)
    assert stops(recording) == [[0, 17, 50, 83, 100], [0, 3, 7, 9]]


def test_a_frame_is_the_widget_s_own_picture_and_caption():
    recording = frames.record(cell(), frames=1)
    picture, caption, _ = recording.description["frames"][2 * 3 + 1]
    assert caption == "<p>100 to 3</p>"
    got = np.asarray(Image.open(io.BytesIO(recording.pictures[picture])).convert("RGB"), int)
    right, other = (np.asarray(frames.make(cell()).frame(a=a, b=3)[0], int) for a in (100, 50))
    assert np.abs(got - right).mean() < 1.5 < np.abs(got - other).mean()


def test_a_button_reaches_every_stop_of_the_slider_that_it_moves():
    recording = frames.record(cell("lines(moves={'Up': lambda v: {'b': v['b'] + 1}})"), frames=1)
    every, number, seen = recording.description["frames"], recording.description["start"], []
    while number is not None:
        _, caption, (number,) = every[number]
        seen.append(caption)
    assert seen == [f"<p>50 to {b}</p>" for b in range(3, 10)]


def test_frames_are_drawn_again_only_when_their_inputs_change(monkeypatch):
    drawn = []
    monkeypatch.setattr(frames, "record", lambda *a: drawn.append(a) or frames.Recording({}))
    for prose in ("Try 17.", "Now try 17!", "Try 18."):
        frames.record_all([cell(prose=prose)], 1)
    assert [widget.prose for widget, _ in drawn] == ["Try 17.", "Try 18."]
    frames._cache("test-1").write_bytes(b"cut short")
    frames.record_all([cell(prose="Try 18.")], 1)
    assert len(drawn) == 3


def test_a_widget_that_needs_a_later_cell_is_named():
    with pytest.raises(ValueError, match="test-1.*first code cell.*'later'"):
        frames.make(cell("lines(alt=later)"))
