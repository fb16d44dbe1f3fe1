"""Steppers that can be replayed, and axes that follow their data."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

from banditlab.plots import use_theme
from banditlab.widgets.lessons import lesson_00, lesson_02, lesson_04, lesson_05, lesson_07
from banditlab.widgets.lessons.lesson_08 import draw_panels, label_panel, race
from tests.lessons.framing import clipped, leaves


@pytest.fixture(autouse=True)
def theme():
    use_theme()


def test_a_run_can_be_stepped_back_and_seen_again_under_another_gamma():
    widget = lesson_07.step_through()
    widget.press("Next run")
    first, before = widget.picture.tobytes(), widget.caption
    for _ in range(5):
        widget.press("Next batch")
    assert widget.caption.startswith("Run 2, batch 4 of 4")
    assert widget.state["frame"]["disabled"] == ["Next batch"]
    for _ in range(3):
        widget.press("Back one batch")
    assert widget.picture.tobytes() == first

    widget.set(gamma=12)
    lags = [
        text.partition("Behind")[2].replace(" (dropped)", "") for text in (before, widget.caption)
    ]
    assert lags[0] == lags[1] != ""
    assert clipped(widget, run=range(1, 11), gamma=[0.05, 1, 4, 12]) == []


@pytest.mark.parametrize(
    ("make", "stops"),
    [
        (lambda: lesson_00.price_of_testing(means=(0.9, 0.1, 0.1)), {}),
        (lesson_02.first_impressions, {}),
        (lesson_04.tuning, {}),
        (lesson_05.pull_by_pull, {"t": [*range(9, 30), *range(30, 600, 19)]}),
        (lambda: lesson_07.caution(runs=200), {}),
        (lambda: race(runs=50), {}),
    ],
)
def test_nothing_leaves_the_axes(make, stops):
    assert clipped(make(), **stops) == []


def test_the_panels_titles_and_axes_follow_their_tables():
    settings = [("a", 5, 2), ("a", 5, 4), ("b", 4, 6), ("b", 9, 6), ("d", 2, 2), ("d", 2, 3)]
    table = pd.DataFrame(settings, columns=["panel", "arms", "batches"])
    table = table.assign(horizon=8_000, grid="minimax", se=1.0, regret=[6e3, 9, 5e3, 7e3, 2, 4e3])
    axes = draw_panels(table, table.drop_duplicates("arms"), table[4:], Figure()).axes
    titles = [ax.get_title("left") for ax in axes]
    assert titles == ["(a) K = 5, T = 8,000", "(b) M = 6, T = 8,000", "(d) K = 2, T = 8,000"]
    assert not any(map(leaves, axes))
    with pytest.raises(ValueError, match=r"must vary just one of .* got \['arms', 'batches'\]"):
        label_panel("a", table, axes[0])
