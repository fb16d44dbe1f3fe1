"""What lesson 11 and its exercises say in prose, beyond the asserts in their own cells."""

import numpy as np
import pytest

import banditlab as bl
from banditlab.design.lattice import normal_lattice
from banditlab.design.model import model_regret
from banditlab.widgets.lessons.lesson_11 import planner, three_batch_regret, tuner

T = 50_000


def regret(policy, gaps, runs=10_000):
    return bl.simulate(policy, bl.GaussianBandit(-np.array(gaps)), runs=runs, seed=0)


def modelled_worst(batches, max_gap=1.0):
    design, near = bl.optimal_design(3, T, batches, max_gap), np.geomspace(0.01, max_gap, 30)
    gaps = np.array([[0, gap, far] for gap in near for far in (gap, max_gap)])
    return model_regret(design.grid.sizes, design.cutoffs, gaps).max()


def test_the_second_batch_makes_the_peak():
    result = regret(bl.BaSE(bl.minimax_grid(T, 3)), [0, 0.2, 0.2])
    first, second, last = np.diff(result.curves.mean(axis=0), prepend=0)
    assert second > 10 * (first + last)


def test_the_leader_is_wrong_a_quarter_of_the_time_at_one_standard_error():
    chances = bl.theory.choice_probabilities(bl.GaussianBandit([0.024, 0, 0]), 10_658 // 3)
    assert 1 - chances[0] == pytest.approx(0.25, abs=0.005)


def test_the_schedule_is_the_one_in_the_text():
    design = bl.optimal_design(3, T, 3, max_gap=1)
    assert (design.grid.sizes[:2], design.cutoffs) == ((3 * 194, 7_868), (3.6,))


@pytest.mark.parametrize(
    ("grid", "gaps"), [(bl.minimax_grid, [0, 1, 1]), (bl.geometric_grid, [0, 0.17, 1])]
)
def test_each_classic_grid_beats_the_design_somewhere(grid, gaps):
    assert regret(bl.BaSE(grid(T, 3)), gaps).mean < regret(bl.optimal_design(3, T, 3), gaps).mean


def test_what_each_batch_buys():
    two, three, four, five, six = (modelled_worst(batches) for batches in range(2, 7))
    assert three < two / 2
    assert four / three == pytest.approx(0.8, abs=0.04)
    assert six > 0.8 * four and five > 0.85 * four


def test_at_a_click_rate_the_first_look_is_later_and_the_third_batch_still_buys_most():
    first = bl.optimal_design(3, T, 3, max_gap=0.01, rate=0.01).grid[0]
    assert first / T == pytest.approx(0.09, abs=0.01)
    gains = -np.diff([modelled_worst(batches, max_gap=0.1) for batches in range(2, 6)])
    assert gains.argmax() == 0


def test_the_tuner_agrees_with_the_simulator():
    gaps = np.array([[0, 0.03, 0.03], [0, 0.13, 1], [0, 0.3, 0.3]])
    quick = three_batch_regret(600, 6_600, 2.1, gaps, normal_lattice(1024, 6).reshape(2, 3, -1))
    policy = bl.BaSE([600, 6_600, T], gamma=2.1**2 / np.log(3 * T))
    assert quick == pytest.approx([regret(policy, row).mean for row in gaps], rel=0.07)


def test_the_tuners_target_can_be_reached():
    widget = tuner()
    widget.set(t1=580, t2=6_700, cutoff=2.1)
    assert widget.caption.startswith("Worst case: about 4")
    widget.set(t2=25_000, cutoff=4.0)
    assert widget.caption.endswith("off the top.")


def test_the_planner_shows_the_librarys_design_and_its_worst_case():
    widget, design = planner(), bl.optimal_design(4, 80_000, 3, max_gap=0.01, rate=0.03)
    widget.set(arms=4, horizon=80_000, rate=0.03)
    assert all(f"{size:,}" in widget.caption for size in design.grid.sizes)
    handed_over = {"bl": bl}
    exec(widget.caption[widget.caption.index("plan = ") :], handed_over)
    assert repr(handed_over["plan"]) == repr(design)
    shown = float(widget.caption.split("about ")[1].split()[0])
    assert shown == pytest.approx(bl.worst_case(design, 4, max_gap=0.01).regret, rel=0.05)
