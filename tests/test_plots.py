"""Plots draw the numbers that they are given, on the Axes that they are given."""

import base64
import io
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

import banditlab as bl
from banditlab import plots

SURE = bl.BernoulliBandit([1, 0])  # ETC's regret on it is exactly n
TOSS_UP = bl.GaussianBandit([1, 0], sd=100)  # Greedy's regret over 100 pulls is 1 or 99


@pytest.fixture
def ax():
    figures = plt.get_fignums()
    yield Figure().subplots()
    assert plt.get_fignums() == figures


def etc(n):
    return bl.simulate(bl.ExploreThenCommit(n), SURE, 100, runs=10, seed=0)


def greedy(runs=400):
    return bl.simulate(bl.Greedy(), TOSS_UP, 100, runs=runs, seed=0)


def band_at(ax, x):
    vertices = ax.collections[0].get_paths()[0].vertices
    return sorted(set(vertices[vertices[:, 0] == x, 1]))


def test_regret_curves_start_at_zero_and_keep_the_policys_colour(ax):
    assert plots.regret_curves(etc(10), ax) is ax
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [20, 10], [100, 10]]
    assert ax.lines[0].get_color() == plots.colour("ETC")


def test_the_band_is_the_middle_of_the_runs_and_says_so(ax):
    plots.regret_curves(greedy(), ax)
    assert band_at(ax, 100) == [1, 99]
    assert "90%" in ax.get_legend().get_title().get_text()


def test_the_band_can_be_two_standard_errors(ax):
    low, high = band_at(plots.regret_curves(greedy(), ax, band="se"), 100)
    assert (high - low) / 2 == pytest.approx(2 * 49 / 20, rel=0.02)


def test_one_run_has_no_band(ax):
    assert not plots.regret_curves(greedy(runs=1), ax, band="se").collections


def test_lines_of_one_plot_never_share_a_colour(ax):
    plots.regret_curves([etc(n) for n in range(1, 9)], ax)
    assert len({to_hex(line.get_color()) for line in ax.lines}) == 8


def test_the_spread_of_one_result_shows_both_fates(ax):
    heights = [bar.get_height() for bar in plots.regret_spread(greedy(), ax, bins=3).patches]
    assert heights == pytest.approx([0.5, 0, 0.5], abs=0.08)


def test_the_spread_of_several_results_has_a_named_row_each(ax):
    plots.regret_spread({"short": etc(5), "long": etc(30)}, ax)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["short", "long"]
    means = [line.get_xydata().tolist() for line in ax.lines if line.get_marker() == "D"]
    assert means == [[[5, 0]], [[30, 1]]]


def test_a_box_spans_the_middle_half_of_the_runs(ax):
    plots.regret_spread([greedy(), etc(5)], ax)
    assert set(ax.collections[0].get_paths()[0].vertices[:, 0]) == {1, 99}


def test_pulls(ax):
    plots.pulls([etc(5), etc(30)], ax)
    assert [bar.get_height() for bar in ax.patches] == [95, 5, 70, 30]


def test_intervals_from_a_step(ax):
    step = bl.Run(bl.BaSE([100, 1_000]), SURE).step()
    bars = plots.intervals(step, ax=ax).collections[0]
    r = step.radius[0]
    assert np.allclose(bars.get_segments(), [[[0, 1 - r], [0, 1 + r]], [[1, -r], [1, r]]])
    kept, dropped = bars.get_colors()[:, :3]
    assert np.ptp(dropped) == 0 < np.ptp(kept)


def test_an_unpulled_arm_does_not_disturb_the_scale(ax):
    plots.intervals([10.0, np.nan], [1, np.inf], ax)
    assert ax.get_ylim() == pytest.approx((9, 11), abs=0.2)


@pytest.mark.parametrize("log", [False, True])
def test_timeline_marks_each_batch_end(ax, log):
    plots.timeline([10, 100, 10**12], ax, log=log)
    assert [mark[0, 0] for mark in ax.collections[1].get_segments()] == [10, 100, 10**12]
    assert ax.get_xlim()[1] >= 10**12


def test_sweep_sorts_and_refuses_to_mix_settings(ax):
    def setup(n, horizon):
        return bl.ExploreThenCommit(n), SURE, horizon

    table = bl.sweep(setup, n=[20, 5], horizon=[50, 100], runs=5, seed=0)
    with pytest.raises(ValueError, match="several rows"):
        plots.sweep(table, "n", ax)
    plots.sweep(table, "n", ax, hue="horizon")
    assert [line.get_label() for line in ax.lines] == ["horizon = 50", "horizon = 100"]
    assert ax.lines[0].get_xydata().tolist() == [[5, 5], [20, 20]]


def test_policies_that_meet_in_a_figure_have_their_own_colours():
    sequential = [bl.Random(), bl.Greedy(), bl.FollowTheLeader(), bl.EpsilonGreedy(), bl.UCB1()]
    sequential += [bl.ExploreThenCommit(1), bl.KLUCB(), bl.Thompson(), bl.SuccessiveElimination()]
    batched = ["minimax", "geometric", "arithmetic", "K-aware", "optimal", "UCB1", "Thompson"]
    batched += [bl.DoublingThompson(), bl.GeometricElimination(3), bl.BatchedETC([5, 10])]
    for group in (sequential, batched):
        assert len({plots.colour(member) for member in group}) == len(group)


def test_show_displays_one_small_picture_with_alt_text_and_closes_the_figure(monkeypatch):
    shown = []
    monkeypatch.setattr("banditlab.plots.display.display", lambda bundle, raw: shown.append(bundle))
    figure = plt.figure(figsize=(4, 2), dpi=100)
    plots.regret_curves(greedy())
    plots.show('Regret "rises" & <falls>.')
    (bundle,) = shown
    png = base64.b64decode(bundle["image/png"])
    assert Image.open(io.BytesIO(png)).size == (500, 250)
    assert len(png) < 20_000
    assert 'alt="Regret &quot;rises&quot; &amp; &lt;falls&gt;."' in bundle["text/html"]
    assert not plt.fignum_exists(figure.number)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plots.regret_curves([1, 2], ax), r"results must .* got \[1, 2\]"),
        (lambda ax: plots.regret_curves(etc(1), ax, band="sd"), "band must .* got 'sd'"),
        (lambda ax: plots.intervals([1, 2], [1, 2, 3], ax), "radius must hold one value"),
        (lambda ax: plots.intervals([1, 2], -1, ax), "radius must not be negative, got -1"),
        (lambda ax: plots.intervals([1, 2], ax), "pass it as ax="),
        (lambda ax: plots.timeline([10, 5], ax), "grid must rise"),
        (lambda ax: plots.sweep(etc(1).to_frame(), "gap", ax), "x must be one of .* got 'gap'"),
        (lambda ax: plots.show(ax), "alt must be a sentence"),
    ],
)
def test_bad_input_is_named(ax, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(ax)


def test_slow_libraries_load_only_when_a_plot_needs_them():
    code = "import sys, banditlab.widgets; print({'seaborn', 'pandas', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_family_is_plotted_over_time_and_by_rank():
    family = bl.BernoulliBandit([[1, 0], [0, 1], [0, 1]])
    result = bl.simulate(bl.ExploreThenCommit(10), family, 100)
    for plot in bl.plots.average_reward, bl.plots.best_share:
        (line,) = plot(result, Figure().subplots()).lines
        assert line.get_xydata().tolist() == [[0, 0.5], [20, 0.5], [100, 1]]
    bars = bl.plots.pulls(result, Figure().subplots()).patches
    assert [bar.get_height() for bar in bars] == [90, 10]
