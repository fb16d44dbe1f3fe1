"""A learner's code gives what plain Python would give, one run after another."""

import importlib
import itertools
import math
import types
import warnings

import numpy as np
import pytest

import banditlab as bl
from banditlab.policies.formulas import one_by_one
from banditlab.simulation.compiled import evaluate, translate

from .support import GAUSSIAN, assert_mean

SURE = bl.BernoulliBandit([1, 0])
ALL = dict.fromkeys(["mean", "n", "t"])
# On SURE, the index mean + c / n pulls the worse arm about c times.
SOURCES = {
    "global": "def index(mean, n): return mean + c / n",
    "helper": "def bonus(n): return c / n\ndef index(mean, n): return mean + bonus(n)",
    "module": "def index(mean, n): return mean + settings.C / n",
    "object": "def index(mean, n): return mean + box.C / n",
    "dict": "def index(mean, n): return mean + table['c'] / n",
    "array": "def index(mean, n): return mean + array[0] / n",
    "lazy": "lazy from math import sqrt\ndef index(mean, n): return mean + c / sqrt(n * n)",
    "annotated": "def index(mean: Unknown, n): return mean + c / n",
}


def worse_pulls(policy, **options):
    return bl.simulate(policy, SURE, 1_000, **{"runs": 1} | options).regret.tolist()


@pytest.mark.parametrize("kind", SOURCES)
def test_a_changed_value_takes_effect_and_is_still_compiled(kind):
    scope = {"settings": types.ModuleType("settings"), "box": types.SimpleNamespace()}
    scope |= {"table": {}, "array": np.zeros(1)}
    exec(SOURCES[kind], scope)
    policy = bl.IndexPolicy(scope["index"])
    for c, expected in (2.5, 3), (7.5, 8):
        scope["c"] = scope["settings"].C = scope["box"].C = c
        scope["table"]["c"] = scope["array"][0] = c
        assert translate(scope["index"], {"mean": None, "n": None})
        assert worse_pulls(policy) == [expected]


def test_a_closure_is_read_as_it_is_now():
    c = 2.5
    policy = bl.IndexPolicy(lambda mean, n: mean + c / n)
    assert worse_pulls(policy) == [3]
    c = 7.5
    assert worse_pulls(policy) == [8]


def test_whole_numbers_keep_python_s_arithmetic():
    T = 5_000
    bandit = bl.GaussianBandit([0.6, 0.5, 0.1])
    formulas = [
        lambda mean, n: mean + np.sqrt(2 * math.log(25e6) / n),
        lambda mean, n: mean + np.sqrt(2 * np.log(1 / T**-2) / n),
        lambda mean, n: mean + np.sqrt(2 * math.log(T**10) / 5 / n),
    ]
    plain, *others = (bl.simulate(f, bandit, T, runs=20, seed=0).pulls for f in formulas)
    for pulls in others:
        np.testing.assert_array_equal(pulls, plain)
    assert worse_pulls(lambda mean, n: mean + 2.5 / math.log2(4 ** int(n)) * 2) == [3]


def test_python_s_errors_are_not_turned_into_numbers():
    with pytest.raises(OverflowError):
        worse_pulls(lambda mean, n: mean + 1 / math.exp(n))
    with pytest.raises(ZeroDivisionError):
        worse_pulls(lambda mean, n: mean + 1 / math.log(n))
    with pytest.raises(ValueError, match="scale < 0"):
        worse_pulls(lambda mean, n, rng: rng.normal(mean, 5 - n))


def test_a_step_left_to_python_keeps_its_random_draws():
    """One draw in ten overflows. Drawing those again would favour the other arm."""

    def index(mean, rng):
        return 1 / np.exp(1e9 * (rng.random() < 0.1 * mean)) - 0.5 * (1 - mean)

    assert translate(index, {"mean": None, "rng": None})
    with np.errstate(over="ignore"):
        for policy in index, bl.Batched(index, [2, 502]):
            assert_mean(bl.simulate(policy, SURE, 502, runs=20, seed=0).regret, 51)


class Counter:
    def __init__(self):
        self.calls = []

    def __call__(self, mean, t):
        self.calls.append(t)
        return mean

    @property
    def tick(self):
        self.calls.append(None)
        return 0.0


def test_stateful_code_is_called_once_for_each_arm_and_pull_in_order():
    counter = Counter()
    log, box, clock = [], types.SimpleNamespace(calls=0), itertools.count()

    def appends(mean, t):
        log.append(t)
        return mean

    def counts(mean):
        box.calls += 1
        return mean

    ticker = Counter()
    for formula in counter, appends, counts, lambda mean: mean + 0 * next(clock) + ticker.tick:
        bl.simulate(formula, SURE, 4, runs=3)
    assert counter.calls == log == [2, 2, 3, 3] * 3
    assert box.calls == next(clock) == len(ticker.calls) == 12


@pytest.mark.parametrize("workers", [1, 2])
def test_a_global_that_is_reset_for_each_run_is_never_shared(workers):
    scope = {"np": np}
    source = """
def allocate(batch, size):
    global turn
    turn = 0 if batch == 0 else turn + 1
    return size * (np.arange(2) == (turn == 1))
"""
    exec(source, scope)
    subclass = type("Mine", (bl.BatchPolicy,), {})
    for kind in bl.BatchPolicy, subclass:
        policy = kind(scope["allocate"], [100, 300, 1_000])
        assert worse_pulls(policy, runs=5, workers=workers) == [200] * 5


def test_workers_see_a_module_as_it_is_now_and_state_that_outlives_a_run(tmp_path, monkeypatch):
    (tmp_path / "my_settings.py").write_text(
        "ARM = 0\ndef choose(size): return [size * (1 - ARM), size * ARM]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings = importlib.import_module("my_settings")
    settings.ARM = 1
    assert worse_pulls(settings.choose, runs=2, workers=2) == [1_000] * 2

    runs = []

    def more_each_run(size):
        runs.append(None)
        return [size - len(runs), len(runs)]

    policy = type("Mine", (bl.BatchPolicy,), {})(more_each_run, [1_000])
    assert worse_pulls(policy, runs=4, workers=2) == [1, 2, 3, 4]


def test_a_slow_formula_is_announced():
    with warnings.catch_warnings(action="error"):
        with pytest.raises(UserWarning, match="plain Python.*slow"):
            bl.simulate(lambda mean: float(str(mean)), GAUSSIAN, 50_000)
        with pytest.raises(UserWarning, match="slow.*overflowing"), np.errstate(over="ignore"):
            bl.simulate(lambda mean, n: mean + 1 / 2**n, SURE, 10**6, runs=1)
        assert worse_pulls(lambda mean, n: mean + float("2.5") / n) == [3]


LEAVES = [
    "mean",
    "n",
    "t",
    "n",
    "2",
    "(-2)",
    "3",
    "0.5",
    "0",
    "70",
    "(10**20)",
    "T",
    "int(n)",
    "(n < 3)",
]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "*", "/", "/", "//", "%")),
    *("({} ** int(n % 40 - 3))", "({} ** 2)", "({} ** -2)", "({} ** 0.5)", "(-{})", "abs({})"),
    *(
        f"{module}.{name}({{}})"
        for module in ("np", "math")
        for name in ("sqrt", "log", "exp", "floor")
    ),
    *(
        "min({}, {})",
        "max({}, {})",
        "np.maximum({}, {})",
        "round({})",
        "float({})",
        "np.power({}, {} % 9 - 2)",
        "np.square({})",
        "max({}, {}, {})",
        "math.erf({})",
    ),
    *("({} if {} < {} else {})", "np.where({} >= {}, {}, {})", "({} and {})"),
]


def random_source(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    form = rng.choice(FORMS)
    return form.format(*(random_source(rng, rng.integers(depth)) for _ in range(form.count("{}"))))


def outcome(evaluator, formula, mean, n, t):
    try:
        return evaluator(formula, {"mean": np.array([mean]), "n": np.array([n])}, {"t": t}, 1)[0]
    except Exception as error:
        return type(error)


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("count", [25, pytest.param(200, marks=pytest.mark.slow)])
def test_a_random_formula_gives_python_s_index_or_python_s_error(count):
    rng, compiled = np.random.default_rng(count), 0
    while compiled < count:
        source = f"lambda mean, n, t: mean / 7 + {random_source(rng, 4)}"
        formula = eval(source, {"np": np, "math": math, "T": 5_000})
        if not translate(formula, ALL):
            continue
        compiled += 1
        for n in 1.0, 2.0, 3.0, 64.0, 1_100.0, 1e9:
            point = rng.choice([0.0, -0.5, rng.normal()]), n, np.float64(n + rng.integers(1, 99))
            expected, found = (outcome(way, formula, *point) for way in (one_by_one, evaluate))
            if isinstance(expected, type):
                assert found is expected, (source, point)
            else:
                assert found == pytest.approx(expected, rel=1e-9, nan_ok=True), (source, point)
