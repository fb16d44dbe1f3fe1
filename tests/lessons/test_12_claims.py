"""What lesson 12 says about the headline tests, the stroke trial and its own experiment."""

import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

import banditlab as bl
from banditlab.experiment import plausible_rates, replay
from banditlab.experiment.headlines import play

from ..pages import ROOT

T = 15_000


@pytest.fixture(scope="module")
def tests():
    tests = bl.load_upworthy()
    tests["arms"] = tests.groupby("test").arm.transform("size")
    tests["raw"] = tests.clicks / tests.impressions
    tests["rate"] = plausible_rates(tests, 1_600, np.random.default_rng(0))
    return tests


def test_unit_noise_drops_almost_nothing(tests):
    by_test = tests.groupby("test")
    assert (by_test.raw.max() - by_test.raw.min() < 0.01).mean() > 0.5
    assert replay(bl.BaSE(bl.minimax_grid(T, 5), sd=1.0), tests).dropped.mean() < 0.001
    assert replay(bl.BaSE(bl.minimax_grid(T, 5)), tests).dropped.mean() > 0.2


def test_shrunken_rates_give_the_real_lift_and_observed_ones_a_third_more(tests):
    rng, n = np.random.default_rng(1), tests.impressions // 2
    rest = tests.impressions - n

    def lift(first, second):
        winners = (first / n).groupby(tests.test).idxmax()
        second = second / rest
        return second[winners].mean() / second.groupby(tests.test).mean().mean() - 1

    def simulated(rates):
        return np.mean([lift(rng.binomial(n, rates), rng.binomial(rest, rates)) for _ in range(5)])

    halves = rng.hypergeometric(tests.clicks, tests.impressions - tests.clicks, n, (5, len(n)))
    real = np.mean([lift(half, tests.clicks - half) for half in halves])
    assert simulated(tests.rate) == pytest.approx(real, abs=0.012)
    assert simulated(tests.raw) / real == pytest.approx(4 / 3, abs=0.1)


def test_the_ranking_of_policies(tests):
    five = tests.query("test % 2 == 1 and arms == 5").rate.to_numpy().reshape(-1, 5)
    p = five.mean(axis=1, keepdims=True)
    held_out, extra = tests.query("test % 2 == 0"), {}
    for m in (2, 3, 5):
        fitted = bl.optimal_design(5, T, m, prior=five / np.sqrt(p * (1 - p)))
        policies = {
            "unit": bl.BaSE(bl.minimax_grid(T, m), sd=1.0),
            "estimated": bl.BaSE(bl.minimax_grid(T, m)),
            "thompson": bl.Batched(bl.Thompson(), bl.arithmetic_grid(T, m)),
            "fitted": bl.design.Design(fitted.grid, fitted.cutoffs, catch_up=fitted.catch_up),
        }
        results = {k: replay(v, held_out, 1 if k == "thompson" else 4) for k, v in policies.items()}
        extra[m] = {name: result.extra.mean() for name, result in results.items()}
    extra, means = pd.DataFrame(extra), results["fitted"].mean()
    assert (extra.idxmax() == "fitted").all()
    assert extra.loc["fitted", 3] / means.even == pytest.approx(0.12, abs=0.01)
    assert extra.loc["fitted", 3] / means.possible == pytest.approx(0.5, abs=0.05)
    assert extra.loc["fitted", 2] > 0.75 * extra.loc["fitted", 3]
    assert extra.loc["thompson"].is_monotonic_increasing
    assert extra.loc["unit"].idxmax() == 3
    assert (extra.loc["estimated"] - extra.loc["unit"] > 1).tolist() == [False, False, True]
    assert [bl.minimax_grid(T, m)[-2] for m in (2, 3, 5)] == [608, 3797, 10_999]


def test_the_widgets_story(tests):
    rates = np.tile(tests.query("arms == 4").rate.to_numpy().reshape(-1, 4), (8, 1))

    def gain(sd, commit=False):
        policy = bl.BaSE([2000, 6000, T], sd=sd, commit=commit)
        pulls = play(policy, rates, np.random.default_rng(0))[-1].pulls
        return (pulls * rates).sum(axis=1).mean() / (T * rates.mean()) - 1

    assert gain(1.0) < 0.001 < gain(0.1) < gain(0.05) < gain(0.03) > gain(0.01)
    assert min(gain(sd, True) for sd in (1.0, 0.1, 0.01)) > 0.75 * gain(0.03, True)


def test_base_drops_neither_arm_of_the_stroke_trial():
    trial = bl.load_stroke_trial()
    trial["batch"] = trial.month.factorize()[0] + 1
    trial["pending"] = trial.patients - trial.outcome_known_6m
    grid = trial.groupby("batch").patients.sum().cumsum().tolist()
    test = bl.Experiment(bl.BaSE(grid, commit=False), ["no", "yes"], binary=True, seed=0)
    test.record(trial, arm="aspirin", subjects="patients", total="alive_independent_6m")
    assert test.summary().table.active.all()

    early = trial.query("month <= '1993-09'").groupby("aspirin").sum(numeric_only=True)
    assert (early.alive_independent_6m / early.outcome_known_6m).idxmax() == "no"
    assert 19_435 - early.patients.sum() > 15_000


def test_what_the_rehearsals_say():
    plan = bl.optimal_design(arms=3, horizon=30_000, batches=3, max_gap=0.04, rate=0.04)
    free, floored = (
        bl.rehearse(
            bl.Experiment(plan, list("PQD"), binary=True, floor=floor),
            [0.04, 0.05, 0.04],
            drift=-0.01,
            seed=1,
        )
        for floor in (None, {"P": 0.2})
    )
    assert (free.regret, free.even.regret, floored.regret) == pytest.approx(
        (60, 200, 100), rel=0.07
    )
    assert (free.wrong_winner, free.power, floored.power) == pytest.approx(
        (0.08, 0.21, 0.85), abs=0.015
    )


def test_the_experiment_resumes_from_its_files_in_a_new_process(tmp_path):
    cells = nbformat.read(ROOT / "notebooks/12_real_experiments.ipynb", 4).cells
    start, later = (
        next(i for i, cell in enumerate(cells) if words in cell.source)
        for words in ("## Your own experiment", "**Come back later.**")
    )
    for part in [cells[1], *cells[start:later]], cells[later:]:
        code = "\n".join(cell.source for cell in part if cell.cell_type == "code")
        code = "import matplotlib; matplotlib.use('agg')\n" + code
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    assert "'question' leads" in done.stdout and "more than chance explains" in done.stdout
    midway = bl.Experiment.from_log(pd.read_csv(tmp_path / "emails/log_2.csv")).summary().table
    assert midway.p_best["question"] > 0.95 and midway.difference_low["question"] < 0
