"""Lesson 8's own tables, against independent references and against its prose."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import banditlab as bl
from banditlab.widgets.lessons.lesson_08 import GRIDS, PANELS, authors_figures, four_panels
from tests.lessons.framing import caption_at, leaves

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "tests" / "reference" / "base_sweeps.csv"
T, UCB1 = 50_000, 286.9  # UCB1's regret at the defaults, on which five other libraries agree
KEYS = ["panel", "grid", "commit", "arms", "batches", "horizon"]


@pytest.fixture(scope="module")
def lesson():
    """Run the cells of the lesson that compute the panels, and return their variables."""
    cells = json.loads((ROOT / "notebooks" / "08_experiments.ipynb").read_bytes())["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    names = {"bl": bl, "np": np, "pd": pd}
    for name in ["SETTINGS", "panels", "etc", "table"]:
        (source,) = (source for source in sources if f"\n{name} = " in source)
        exec(source, names)
    return names


def line(lesson, panel, grid, commit):
    rows = lesson["panels"].query("panel == @panel and grid == @grid and commit == @commit")
    return rows.regret.to_numpy()


def test_the_four_panels_agree_with_an_independent_simulator(lesson):
    reference = pd.read_csv(REFERENCE)
    both = lesson["panels"].merge(reference, on=KEYS, suffixes=("", "_ref"), validate="1:1")
    assert len(both) == len(reference) == len(lesson["panels"]) == 144
    # The reference has 12 times the runs, so it has seen rare events that our errors may miss.
    se = np.hypot(np.maximum(both.se, both.se_ref * np.sqrt(12)), both.se_ref)
    z = (both.regret - both.regret_ref) / np.hypot(se, 0.05)  # it is rounded to one decimal
    assert z.abs().max() < 4
    assert np.mean(z**2) < 1.4


def test_five_thousand_runs_misrank_the_two_grids_at_the_defaults(lesson):
    where = "panel == 'a' and batches == 3 and commit and grid != 'arithmetic'"
    ours = lesson["panels"].query(where).set_index("grid")
    assert round(ours.regret.geometric - ours.regret.minimax) == 32
    assert round(np.hypot(*ours.se)) == 23
    longer = pd.read_csv(REFERENCE).query(where).set_index("grid")
    assert longer.regret.minimax - longer.regret.geometric > 2 * np.hypot(*longer.se)


def test_panel_d_etc_agrees_with_its_exact_regret(lesson):
    for row in lesson["etc"].itertuples():
        exact = bl.theory.two_armed_regret(bl.BatchedETC(GRIDS[row.grid](T, row.batches)), 0.1)
        assert row.regret == pytest.approx(exact, abs=4 * row.se + 1)


@pytest.mark.parametrize(
    "row", list(authors_figures().itertuples()), ids=lambda row: str(row.Index)
)
def test_base_agrees_with_the_authors_code(row):
    policy = bl.BaSE(GRIDS[row.grid](row.horizon, row.batches), gamma=0.5, commit=False)
    bandit = bl.GaussianBandit([0.6] + [0.5] * (row.arms - 1))
    ours = bl.simulate(policy, bandit, runs=10_000, seed=100 + row.Index)
    assert row.gamma == 0.5
    assert ours.mean == pytest.approx(row.regret, abs=3.5 * np.hypot(ours.se, row.se) + 0.5)


def test_the_panels_without_the_commit(lesson):
    for grid in GRIDS:
        assert np.all(np.diff(line(lesson, "a", grid, False)) < 0)
        assert np.all(np.diff(line(lesson, "b", grid, False)) > 0)
        assert line(lesson, "b", grid, False)[-1] > 0.08 * T
        a_round = line(lesson, "c", grid, False) / lesson["HORIZONS"]
        assert a_round[0] > a_round[3] > a_round[5]
    assert np.diff(line(lesson, "a", "minimax", False)).argmin() == 0
    assert np.all(line(lesson, "a", "geometric", False)[:2] > 0.85 * 3_333)


def test_the_panels_with_the_commit(lesson):
    geometric, minimax = line(lesson, "a", "geometric", True), line(lesson, "a", "minimax", True)
    assert list(np.sign(np.diff(geometric))) == [-1, -1, 1, 1, 1]
    assert minimax[0] == pytest.approx(minimax[-1], rel=0.12)
    gain = {g: np.sum(line(lesson, "a", g, False) - line(lesson, "a", g, True)) for g in GRIDS}
    assert max(gain, key=gain.get) == "geometric"


def test_with_many_arms_three_committed_batches_match_ucb1(lesson):
    minimax = line(lesson, "b", "minimax", True)
    for arms, batched in [(8, minimax[3]), (20, minimax[5])]:
        ucb1 = bl.simulate(bl.UCB1(), lesson["headlines"](arms), T, runs=64, seed=0)
        assert batched == pytest.approx(ucb1.mean, rel=0.2)


def test_base_against_etc(lesson):
    etc = {grid: rows.regret.to_numpy() for grid, rows in lesson["etc"].groupby("grid")}
    assert etc["minimax"][0] < line(lesson, "d", "minimax", False)[0] / 5
    assert np.all(etc["geometric"][:4] < 0.7 * line(lesson, "d", "geometric", False)[:4])
    assert np.all(line(lesson, "d", "minimax", True)[1:] < etc["minimax"][1:])
    ratio = line(lesson, "d", "geometric", True) / etc["geometric"]
    assert ratio[:4] == pytest.approx(1, abs=0.2) and np.all(ratio[4:] < 0.9)


@pytest.mark.parametrize(
    ("where", "winner"),
    [
        ("not commit and arms == 3 and batches == 3 and horizon == 50_000", "minimax"),
        ("not commit and arms == 2 and batches >= 3", "minimax"),
        ("not commit and (batches == 2 or arms >= 5 or 3_000 < horizon < 20_000)", "arithmetic"),
        ("not commit and arms == 3 and batches >= 6", "arithmetic"),
        ("commit and (batches == 2 or arms >= 5 or horizon < 50_000)", "minimax"),
        ("commit and (4 <= batches <= 5 or arms == 2 and batches == 3)", "geometric"),
    ],
)
def test_where_the_minimax_grid_wins_and_loses(lesson, where, winner):
    assert set(lesson["table"].query(where)[list(GRIDS)].idxmin(axis=1)) == {winner}


def test_the_minimax_grid_wins_about_half_the_time(lesson):
    table = lesson["table"]
    assert (table.ratio < 1).groupby(table.commit).sum().between(9, 15).all()
    assert (table.minimax < table.geometric)[~table.commit].all()
    assert table.ratio[table.commit].max() > 2
    assert (table.query("commit and arms == 3 and batches >= 4").ratio > 1).all()


@pytest.mark.parametrize("commit", [False, True])
def test_four_batches_against_ucb1(lesson, commit):
    minimax = line(lesson, "a", "minimax", commit)
    assert (3_333 - minimax[2]) / (3_333 - UCB1) > 0.8
    assert minimax[2] > 2.5 * UCB1 and minimax[5] > 2 * UCB1
    close = lesson["panels"].query("panel == 'a' and regret < 1.3 * @UCB1")
    assert close[["grid", "commit", "batches"]].to_numpy().tolist() == [["geometric", True, 4]]


def regret(grid, gap, batches=3):
    policy = bl.BaSE(GRIDS[grid](T, batches))
    return bl.simulate(policy, bl.GaussianBandit([gap, 0, 0]), runs=4_000, seed=0).mean


def test_the_winner_depends_on_the_gap():
    assert regret("minimax", 0.05) < 0.6 * regret("geometric", 0.05)
    assert regret("minimax", 0.2) > 3 * regret("geometric", 0.2)
    assert regret("arithmetic", 1) > 10 * max(regret("minimax", 1), regret("geometric", 1))


def test_the_lucky_four_batches_are_far_from_ucb1_at_another_gap():
    ucb1 = bl.simulate(bl.UCB1(), bl.GaussianBandit([0.32, 0, 0]), T, runs=64, seed=0)
    assert ucb1.mean == pytest.approx(110, abs=4 * ucb1.se)
    assert 4.5 * 110 < regret("geometric", 0.32, batches=4) < 5.5 * 110


def test_about_half_the_bad_arms_survive_the_second_of_seven_looks():
    policy = bl.BaSE([*bl.minimax_grid(T, 7)[:2], T], commit=False)
    result = bl.simulate(policy, bl.GaussianBandit([0.6, 0.5, 0.5]), runs=4_000, seed=0)
    assert result.active[:, 1:].mean() == pytest.approx(0.5, abs=0.05)


def test_the_minimax_grid_loses_the_worst_case_only_with_the_commit():
    def worst(grid, commit):
        return bl.worst_case(bl.BaSE(GRIDS[grid](T, 3), commit=commit), 3, runs=500).regret

    assert worst("minimax", True) == pytest.approx(1_200, rel=0.06)
    assert worst("geometric", True) == pytest.approx(900, rel=0.08)
    assert worst("minimax", False) < worst("geometric", False) / 2


def test_the_widget_has_the_lessons_panels_and_shows_what_the_prose_says(lesson):
    points = lesson["panels"].drop_duplicates(["panel", "arms", "batches", "horizon"])
    for panel, rows in points.groupby("panel"):
        assert list(rows[["arms", "batches", "horizon"]].itertuples(False, None)) == PANELS[panel]

    widget = four_panels(ucb1_runs=2)

    def panel_a(**values):
        caption_at(widget, **values)
        assert not any(map(leaves, widget.painter.figure.axes))
        lines = widget.painter.figure.axes[0].lines
        return {grid: T * drawn.get_ydata() for grid, drawn in zip(GRIDS, lines, strict=False)}

    assert panel_a()["minimax"] == pytest.approx(line(lesson, "a", "minimax", True), rel=0.1)
    tiny, large = panel_a(gap=0.02), panel_a(gap=1.0)
    assert min(tiny, key=lambda grid: tiny[grid][0]) == "arithmetic"
    assert np.all(large["arithmetic"] > 5 * np.maximum(large["minimax"], large["geometric"]))
    assert np.all(panel_a(gamma=12, commit=False)["geometric"] > 0.95 * 3_333)
