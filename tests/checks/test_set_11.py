import math
import statistics

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import ndtr

import banditlab as bl
from banditlab.design import Design
from tests.checks.answers import Answers, answer_tests


def shares_by_library(means, pulls, cutoff, sd):
    state = bl.State(pulls[None], (means * pulls)[None], pulls[None] > 0, 1, 10**6, sd)
    weights = Design([1, 2, 10**6], [cutoff]).shares(state)[0]
    return weights / weights.sum()


def shares_by_loop(means, pulls, cutoff, sd, weight=lambda u: (1 - u) ** 2 * (u < 1), total=sum):
    best, most = max(zip(means, pulls, strict=True))
    lags = [
        2 * (best - mean) / (cutoff * sd * (n**-0.5 + most**-0.5))
        for mean, n in zip(means, pulls, strict=True)
    ]
    return [weight(u) / total(map(weight, lags)) for u in lags]


def n_by_search(horizon, max_gap, sd):
    def committing(n):
        error = sd * math.sqrt(2 / n)
        peak = minimize_scalar(lambda x: -x * ndtr(-x), bounds=(0, 3)).fun
        return -horizon * error * peak

    return brentq(lambda n: n * max_gap - committing(n), 1, horizon)


def summary(row, count):
    return statistics.mean(row), statistics.stdev(row) / math.sqrt(count)


ANSWERS = {
    "11.1": Answers(
        right=[lambda c, t, k: c * c / (math.log(t) + math.log(k))],
        wrong=[
            ("must be squared", lambda c, t, k: c / math.log(t * k)),
            ("not of T alone", lambda c, t, k: c * c / math.log(t)),
        ],
    ),
    "11.2": Answers(
        right=[[2400, 2.47]],
        wrong=[("factor σ", (2400, 0.1237)), ("one arm", (2400, 1.429)), ("share", (600, 4.95))],
    ),
    "11.3": Answers(
        right=[shares_by_loop],
        wrong=[
            ("Clip it first", lambda *case: shares_by_loop(*case, weight=lambda u: (1 - u) ** 2)),
            ("Divide by their sum", lambda *case: shares_by_loop(*case, total=lambda _: 1)),
            ("noise scale", lambda m, n, c, sd: shares_by_loop(m, n, c, 1)),
            ("library's own version", shares_by_library),
        ],
    ),
    "11.4": Answers(
        right=[n_by_search],
        wrong=[
            ("√2 is lost", lambda t, gap, sd: (0.17 * t * sd / gap) ** (2 / 3)),
            ("already the peak", lambda t, gap, sd: (0.75 * 0.2404 * t * sd / gap) ** (2 / 3)),
            ("noise scale is missing", lambda t, gap, sd: (0.2404 * t / gap) ** (2 / 3)),
        ],
    ),
    "11.5": Answers(
        right=[lambda table: max(summary(row, len(row)) for row in table.tolist())],
        wrong=[
            ("run by run", lambda table: summary(table.max(axis=0), table.shape[1])),
            ("largest of any", lambda table: np.max([summary(r, len(r)) for r in table], axis=0)),
            ("number of instances", lambda table: max(summary(r, len(table)) for r in table)),
        ],
    ),
    "11.6": Answers(
        right=[np.array([1, 0.05, 0, 1])],
        wrong=[
            ("Equal rivals", [0, 0.06, 0.06, 0.06]),
            ("second close rival", [0, 0.06, 0.06, 1]),
            ("right shape", [0, 0.1, 1, 1]),
            ("between 0 and sd", [0, 5, 5, 5]),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


def test_the_exercises_rule_is_the_librarys():
    case = np.array([48.0, 50.0, 51.0]), np.array([100, 900, 400]), 2.5, 20.0
    np.testing.assert_allclose(shares_by_library(*case), shares_by_loop(*case))
