"""What lesson 14 and its exercises say in prose, beyond the asserts in their own cells."""

import math
import re

import nbformat
import numpy as np
import pytest

import banditlab as bl
from banditlab.design import Prior
from banditlab.widgets.lessons.lesson_14 import adversary
from tests.lessons.framing import caption_at
from tests.pages import ROOT

T = 50_000
CELLS = nbformat.read(ROOT / "notebooks/14_the_floor.ipynb", 4).cells


@pytest.fixture(scope="module")
def lesson():
    """The names that the lesson's own two inductions define."""
    names = {}
    wanted = ("from functools", "def worth", "gaps, weights", "def bell", "ys, dy")
    for cell in CELLS:
        if cell.cell_type == "code" and cell.source.startswith(wanted):
            exec(cell.source.replace("bl.plots.use_theme()", ""), names)
    return names


def floor(gaps, weights=None):
    return bl.regret_floor(2, T, 3, prior=Prior(gaps, weights)).value


def test_the_coins(lesson):
    assert lesson["value"]((0, 0), (0, 0), 2) == pytest.approx(1 / 2 + 1 / 2 * 2 / 3 + 1 / 4)
    assert 40 / 3 - lesson["value"]((0, 0), (0, 0), 20) == pytest.approx(0.90, abs=0.005)
    assert round(math.comb(20 + 4, 4), -4) == 10_000


def test_the_trailers_pulls_fade_and_stop_near_a_lead_of_two(lesson):
    first, trailer = np.array([250, 250]), np.array([0, *np.geomspace(20, 20_000, 60)])

    def best(z):
        costs = [
            lesson["regret_to_come"](z / 125**0.5, first, np.array([5_000, n])) for n in trailer
        ]
        return trailer[np.argmin(costs)]

    pulls = [best(z) for z in (0, 1, 1.5, 1.9, 2.3)]
    assert (np.diff(pulls) < 0).all() and 1_250 < pulls[2] < 1_750 and pulls[-1] == 0


def test_one_gap_lifts_the_floor_fivefold_and_a_large_gap_beside_it_further():
    assert floor([0.02]) / bl.theory.any_static_lower_bound(T, 3, 2) == pytest.approx(5, abs=0.3)
    assert floor([1]) < floor([0.004]) < floor([0.01]) < floor([0.02]) > floor([0.04])
    assert floor([0.02, 1], [9, 1]) > floor([0.02]) + 10


def test_the_printed_table_bears_out_the_prose():
    cell = next(cell for cell in CELLS if cell.source.startswith("def measure"))
    lines = "".join(out.text for out in cell.outputs).splitlines()[1:]
    _, bound, low, _, design, _ = np.array([line.split() for line in lines], float).T
    assert (bound[1], low[1]) == (37, 247) and design[1] / low[1] < 1.015
    assert low[1] < low[0] / 2
    assert low[2:] / low[1:-1] == pytest.approx([0.8, 0.9], abs=0.01)


def test_the_widgets_floor_is_a_floor_and_its_target_can_be_beaten():
    widget = adversary()

    def shown(**values):
        return int(re.search(r"at least (\d+)", str(caption_at(widget, **values)))[1])

    assert shown() < 240 < shown(**widget.landmarks[0])
    for small, middle, a, b in [(0.06, 0.4, 30, 30), (0.01, 0.08, 0, 0), (0.025, 0.13, 15, 10)]:
        exact = floor([small, middle, 1], [100 - a - b, a, b])
        assert 0.98 * exact < shown(small=small, middle=middle, on_middle=a, on_large=b) <= exact


def test_the_colleagues_short_test_loses_nearly_a_thousand_at_a_small_gap():
    regret = bl.exact_regret(bl.ExploreThenCommit(150), bl.GaussianBandit([0.09, 0]), T)
    assert 950 < regret < 1_000
