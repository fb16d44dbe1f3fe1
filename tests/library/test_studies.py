"""Results, seeds, workers, sweeps and stepping."""

import _thread
import subprocess
import sys
import threading
import tracemalloc

import cloudpickle
import joblib
import numpy as np
import pytest

import banditlab as bl
from banditlab.simulation import progress

from .support import BERNOULLI, GAUSSIAN, assert_mean

SURE = bl.BernoulliBandit([1, 0])


@pytest.mark.parametrize(
    ("policy", "runs"),
    [(bl.Thompson(), 2_000), (bl.SuccessiveElimination(), 3_000), (bl.BaSE([30, 99]), 50_000)],
    ids=str,
)
def test_one_seed_gives_one_result_on_any_workers(policy, runs):
    one, four = (bl.simulate(policy, GAUSSIAN, 99, runs, seed=1, workers=w) for w in (1, 4))
    np.testing.assert_array_equal(one.curves, four.curves)
    assert len(np.unique(one.totals.sum(axis=1))) == runs  # no two runs share their rewards
    final = bl.simulate(policy, GAUSSIAN, 99, runs, seed=1, checkpoints=1)
    np.testing.assert_array_equal(one.totals, final.totals)


def test_a_cluster_gives_the_same_results_even_for_a_notebook_s_policy():
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    notebook = {"__name__": "__main__", "np": np, "c": 1.5}
    exec("def index(mean, n): return mean + c / np.sqrt(n)", notebook)
    exec("def choose(means): return np.argmax(means)", notebook)
    policies = [notebook["index"], notebook["choose"], bl.BaSE([12, 30])]

    def study(workers):
        table = bl.sweep(
            lambda sd: (policies, bl.GaussianBandit([1, 0], sd), 30),
            sd=[1, 2],
            runs=50,
            seed=0,
            workers=workers,
        )
        return table, bl.simulate(policies[2], GAUSSIAN, runs=50_000, seed=0, workers=workers)

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        table, result = study(workers=-1)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0
    expected_table, expected = study(workers=1)
    assert table.equals(expected_table)
    np.testing.assert_array_equal(result.totals, expected.totals)


def test_an_unseeded_result_can_be_repeated_and_stored():
    first, second = (bl.simulate(bl.UCB1(), GAUSSIAN, 50, runs=5) for _ in range(2))
    assert not np.array_equal(first.totals, second.totals)
    stored = cloudpickle.loads(cloudpickle.dumps(first))
    again = bl.simulate(stored.policy, stored.bandit, 50, runs=5, seed=stored.seed)
    np.testing.assert_array_equal(again.totals, first.totals)


def test_regret_at_checkpoints():
    result = bl.simulate(bl.ExploreThenCommit(10), SURE, 100, runs=2, checkpoints=[8, 20, 50])
    assert result.checkpoints.tolist() == [8, 20, 50, 100]
    assert result.curves.tolist() == [[4, 10, 10, 10]] * 2
    rounds = bl.simulate(bl.SuccessiveElimination(), SURE, 1_000, runs=1, checkpoints=[40, 62, 70])
    assert rounds.curves.tolist() == [[20, 31, 31, 31]]  # dropped once τ ≥ 4 log 2000 = 30.4
    turns = bl.simulate(lambda t: t % 2, SURE, 2_500, runs=1, checkpoints=[3, 2_000])
    assert turns.curves.tolist() == [[1, 1_000, 1_250]]


def test_summaries_follow_the_binomial():
    result = bl.simulate(bl.Random(), SURE, 100, runs=40_000, seed=0)
    summary = result.summary()
    assert (summary["q05"], summary["median"], summary["q95"]) == (42, 50, 58)
    assert result.se == pytest.approx(5 / 200, rel=0.02) and result.quantile(0.5) == 50
    assert result.curve_frame().iloc[-1]["regret"] == pytest.approx(50, abs=0.1)
    assert result.to_frame()["pulls_1"].eq(result.regret).all()
    assert_mean(bl.simulate(bl.Random(), BERNOULLI, 300, seed=0).realised_regret, 20)


def test_equal_runs_have_no_standard_error():
    result = bl.simulate(bl.BaSE([1_000]), bl.GaussianBandit([0.7, 0.1]), runs=999)
    assert result.se == 0


def test_namesakes_are_told_apart():
    names = bl.compare([bl.ExploreThenCommit(1), bl.ExploreThenCommit(2), bl.Random()], SURE, 9)
    assert list(names) == ["ExploreThenCommit(n=1)", "ExploreThenCommit(n=2)", "Random"]
    assert len(bl.compare([lambda: 0, lambda: 1], SURE, 9, runs=1)) == 2


def test_a_sweep_has_a_row_for_each_combination():
    def setup(n, arms):
        return {"etc": bl.ExploreThenCommit(n)}, bl.BernoulliBandit([1] + [0] * (arms - 1)), 99

    table = bl.sweep(setup, n=[1, 5], arms=range(2, 5), runs=3)
    assert len(table) == 6 and table["regret"].eq(table["n"] * (table["arms"] - 1)).all()


def test_a_trace_tells_the_whole_run():
    run = bl.Run(bl.BaSE([4, 60, 100], sd=1), SURE, seed=0).finish()
    table = run.to_frame().query("arm == 1")
    assert table["allocation"].tolist() == [2, 28, 0] and table["regret"].tolist() == [2, 30, 30]
    assert table["dropped"].tolist() == [False, True, False]
    assert table["radius"].iloc[1] == pytest.approx(np.sqrt(np.log(200) / 30) / 2)
    with pytest.raises(ValueError, match="used all"):
        run.step()


def test_memory_does_not_grow_with_the_horizon():
    def peak(horizon):
        tracemalloc.start()
        bl.simulate(bl.UCB1(), GAUSSIAN, horizon, runs=8, progress=False)
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    bl.simulate(bl.UCB1(), GAUSSIAN, 10, runs=1)
    assert peak(10**6) < peak(10**3) + 100_000


@pytest.mark.parametrize("workers", [1, 2])
def test_long_work_shows_a_bar_and_can_be_interrupted(workers, monkeypatch):
    bars = []

    class Bar:
        n = 0

        def __init__(self, **settings):
            bars.append("open")
            threading.Timer(0.05, _thread.interrupt_main).start()

        def update(self, amount):
            self.n += amount

        def close(self):
            bars.append("closed")

    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr("banditlab.simulation.progress.tqdm", Bar)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        bl.simulate(bl.UCB1(), GAUSSIAN, 10**9, runs=64, workers=workers)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
    assert bars == ["open", "closed"]


INTERRUPTS = """
import signal
import banditlab as bl
from banditlab.simulation.compiled import drivers

drivers.SLICE = 1  # so that most interrupts land at the door of the compiled code
bandit, heard = bl.GaussianBandit([0, 0]), 0
signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
own = bl.Batched(lambda mean: mean, range(1, 10**5 + 1))
for policy in bl.UCB1(), bl.SuccessiveElimination(), own:
    bl.simulate(bl.UCB1(), bandit, 10), bl.simulate(bl.SuccessiveElimination(), bandit, 10)
    bl.simulate(lambda mean: mean, bandit, 10)
    for attempt in range(40):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.005 + attempt / 9_000)
            bl.simulate(policy, bandit, 10**5, runs=1, seed=0)
        except KeyboardInterrupt:
            heard += 1
print(heard > 100, signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer signal")
def test_an_interrupt_never_crashes_or_hangs_the_process():
    command = [sys.executable, "-c", INTERRUPTS]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stdout) == (0, "True True\n"), done.stderr


def test_the_heavy_libraries_load_only_when_used():
    code = (
        "import sys, banditlab as bl, banditlab.cli\n"
        "bl.simulate(bl.BaSE([9, 99]), bl.GaussianBandit([1, 0]))\n"
        "print({'matplotlib', 'pandas', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
