import dataclasses
import gc
import json
import math
import sys
import time
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import banditlab as bl
from banditlab.checks import Sheet, Wrong, expect, find, limits, play
from banditlab.checks.values import plain, same

sheet = Sheet("set_99_examples")
ABOUT = {"points": 2, "level": "core", "hints": ["One.", "Two."]}
sheet.value("one", "One", name="x", expected=1, mistakes={}, **ABOUT)
sheet.value("tenths", "Tenths", name="x", expected=[0.3, 2], mistakes={}, **ABOUT)


@sheet.choice(
    "thompson",
    "Thompson",
    cases=[([0.0, 0.0], [1, 1]), ([0.0, 0.5], [4, 4]), ([0.25, 0.0], [16, 16])],
    mistakes={"Always arm 0.": lambda means, pulls: [1, 0]},
    draws=150,
    **ABOUT,
)
def thompson(means, pulls):
    first = (1 + math.erf((means[0] - means[1]) / math.sqrt(2 * sum(1 / pulls)))) / 2
    return [first, 1 - first]


@sheet.choice(
    "ucb",
    "UCB",
    cases=[([0.6, 0.5], [100, 1]), ([0.1, 0.9], [50, 50]), ([0.9, 0.1], [50, 50])],
    mistakes={},
    draws=20,
    **ABOUT,
)
def ucb(means, pulls):
    return np.arange(2) == np.argmax(means + np.sqrt(2 * np.log(pulls.sum()) / pulls))


@sheet.exercise("callback", "Callback", name="best(pull)", **ABOUT).part
def _(answer):
    pulled = []

    def pull(arm):
        pulled.append(arm)
        if len(pulled) > 3:
            raise Wrong("Too many pulls.")
        return [0.2, 0.9, 0.4][arm]

    expect(answer(pull), 1)
    expect(sorted(pulled), [0, 1, 2], otherwise="Pull each arm.")


@sheet.exercise("policy", "Policy", name="policy", **ABOUT).part
def _(answer):
    played = play(answer, bl.BernoulliBandit([1, 0]), 100, runs=5, batches=2)
    return f"Regret {played.regret.mean():g}."


def verdict(id, answer, seed=0, **changes):
    exercise = dataclasses.replace(sheet.exercises.get(id) or find(id), **changes)
    live, record = exercise.run(answer, seed)
    assert exercise.judge(json.loads(json.dumps(record))) == live
    return live


@pytest.mark.parametrize(
    "one", [1, 1.0, True, np.int64(1), np.longdouble(1), np.array([1]), Fraction(1), Decimal(1)]
)
def test_the_form_of_a_number_does_not_matter(one):
    assert verdict("one", one).passed


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, iter])
def test_the_form_of_a_sequence_does_not_matter(form):
    assert verdict("tenths", form([0.1 + 0.2, 2])).passed


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.recursive(st.floats() | st.integers(-9, 9) | st.none(), st.lists, max_leaves=8))
def test_a_plain_value_survives_json(value):
    assert same(json.loads(json.dumps(plain(value))), value, rtol=0, atol=0)


def test_a_value_exercise_does_not_give_its_answer_away():
    assert "320" not in str(verdict("01.3", 7))


def by_vector(means, pulls, rng):
    return np.argmax(means + rng.standard_normal(2) / pulls**0.5)


@pytest.mark.parametrize("order", [None, [0, 1], [1, 0]])
def test_a_right_random_answer_passes_under_200_seeds(order):
    def in_order(means, pulls, rng):
        return max(order, key=lambda arm: rng.normal(means[arm], pulls[arm] ** -0.5))

    exercise = sheet.exercises["thompson"]
    exercise = dataclasses.replace(exercise, parts=exercise.parts[1:2])
    assert all(exercise.run(in_order if order else by_vector, seed)[0] for seed in range(200))


def test_wrong_choices_fail():
    assert "Always arm 0." in str(verdict("thompson", lambda means, pulls, rng: 0))
    assert not verdict("thompson", lambda means, pulls, rng: by_vector(-means, pulls, rng))
    assert "must return one arm" in str(verdict("thompson", lambda means, pulls, rng: 2))
    assert verdict("ucb", lambda m, n, rng: np.argmax(m + np.sqrt(2 * np.log(sum(n)) / n)))
    for wrong in np.argmax, np.argmin, lambda means: 0:
        assert not verdict("ucb", lambda means, pulls, rng, wrong=wrong: wrong(means))


def test_a_diagnosis_shows_the_input_the_result_and_the_expectation():
    partly = verdict("01.1", lambda means: means[0] - means)
    assert (partly.points, repr(partly)) == (0.25, "0.25")
    assert partly.findings[0].shown == {
        "input": "gaps(means=[0.2, 0.9, 0.4, 0.7])",
        "got": "[0, -0.7, -0.2, -0.5]",
        "expected": "[0.7, 0, 0.5, 0.2]",
    }


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda means: None, "Is a `return` missing?"),
        (lambda means: means[9], "IndexError"),
        (lambda: 0, "TypeError"),
        (lambda means: input(), "cannot ask for input"),
        (lambda means: sys.exit(), "SystemExit"),
        (lambda means: range(10**9), "more than 1,000,000 values"),
        (lambda means: "0.1", "but it is text"),
        (3, "gaps must be a function"),
        (lambda means: bl.GaussianBandit(means).gaps, "the library's own version"),
        (lambda means: bl.minimax_grid(100, 3), "you called: minimax_grid"),
    ],
)
def test_a_bad_answer_is_explained(answer, words):
    bad = verdict("01.1", answer)
    assert bad.points == 0 and words in str(bad)


def test_allowed_library_calls_pass():
    def answer(means):
        return bl.minimax_grid(100, 3)[0] * 0 + max(means) - means

    assert not verdict("01.1", answer)
    assert verdict("01.1", answer, library=["minimax_grid"])
    assert verdict("01.1", answer, library=True)


def test_collecting_a_library_generator_is_not_a_library_call():
    def answer(means):
        forgotten = [handed_over.pop()]
        forgotten.append(forgotten)
        del forgotten
        [[] for _ in range(10 * gc.get_threshold()[0])]  # enough new objects for a collection
        return max(means) - means

    exercise = find("01.1")
    gc.collect(0)  # so that the generator is young, like the cycle that will hold it
    handed_over = [limits.contained.__wrapped__()]
    assert dataclasses.replace(exercise, parts=exercise.parts[:1], trials=[]).run(answer)[0].passed


def spin(means):
    while True:
        try:
            while True:
                pass
        except Exception:
            continue


def doze(means):
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize("answer", [spin, doze])
def test_an_endless_loop_is_stopped(answer):
    stopped = verdict("01.1", answer, seconds=0.03)
    assert stopped.status == "stopped" and "never ends" in str(stopped)


def test_a_check_is_quiet_and_changes_nothing(capsys):
    def noisy(means):
        warnings.warn("careful", stacklevel=1)
        print("debug " * 10_000, file=sys.stderr)
        means -= means.max()
        np.log(means), np.random.rand()  # noqa: NPY002
        return -means

    state = np.random.get_state()[1:3]  # noqa: NPY002
    assert bl.check("01.1", noisy).passed and bl.check("01.1", noisy).passed
    printed = capsys.readouterr()
    assert printed.err == "" and "debug" in printed.out and len(printed.out) < 2_500
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002


def test_an_answer_can_call_back():
    def stubborn(pull):
        for _ in range(9):
            try:
                pull(1)
            except Exception:
                continue
        return 1

    assert verdict("callback", lambda pull: np.argmax([pull(arm) for arm in np.arange(3)]))
    assert "Pull each arm." in str(verdict("callback", lambda pull: 1))
    assert "Too many pulls." in str(verdict("callback", stubborn))
    assert "cannot take" in str(verdict("callback", lambda pull: pull(7)))


def test_a_policy_or_a_batch_function_is_played():
    def commit(means, size, batch):
        return size * (means == means.max()) if batch else [3, 3]

    class Overdrawn(bl.Policy):
        def allocate(self, state, rng):
            return state.pulls + [101, -1]

    assert verdict("policy", commit).notes == ("Regret 3.",)
    assert verdict("policy", bl.ExploreThenCommit(n=7)).notes == ("Regret 7.",)
    assert "more batches than are allowed" in str(verdict("policy", bl.BaSE([10, 20, 100])))
    assert "whole numbers of pulls" in str(verdict("policy", Overdrawn()))


def test_hints_come_in_stages(capsys):
    shown = []
    for _ in range(4):
        bl.hint("01.6")
        shown.append(capsys.readouterr().out.count("of 3:"))
    assert shown == [1, 2, 3, 3]


@pytest.mark.parametrize(
    ("id", "error", "words"),
    [
        (1.1, TypeError, "in quotes"),
        ("01.9", ValueError, "that set has 01.1"),
        ("77.1", ValueError, "no exercise set '77'"),
        ("1.7", ValueError, "written proof"),
    ],
)
def test_a_bad_id_is_named(id, error, words):
    with pytest.raises(error, match=words):
        bl.check(id, 0)
