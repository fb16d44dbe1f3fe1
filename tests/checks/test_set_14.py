import math
from functools import cache
from statistics import NormalDist

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import norm

import banditlab as bl
from banditlab.checks.sets.set_14_the_floor import two_batch_floor
from tests.checks.answers import Answers, answer_tests


def posterior_by_density(deltas, chances, d, n0, n1):
    products = chances * norm.pdf(d, deltas, math.sqrt(1 / n0 + 1 / n1))
    return (products / products.sum()).tolist()


@cache
def total_with_retirement(known, s, f, left):
    if not left:
        return 0
    win, lose = (total_with_retirement(known, s + r, f + 1 - r, left - 1) for r in (1, 0))
    return max(known * left, ((s + 1) * (1 + win) + (f + 1) * lose) / (s + f + 2))


def floor_by_search(gaps, weights, horizon):
    def mean(n):
        wrong = [NormalDist().cdf(-gap * math.sqrt(n / 2)) for gap in gaps]
        return np.dot(weights, gaps * (n + (horizon - 2 * n) * np.array(wrong)))

    if horizon < 6:
        return min(map(mean, range(1, horizon // 2 + 1)))
    n = minimize_scalar(mean, bounds=(1, horizon / 2)).x
    return min(mean(math.floor(n)), mean(math.ceil(n)))


ANSWERS = {
    "14.1": Answers(
        right=[posterior_by_density],
        wrong=[
            ("equally likely", lambda x, p, *data: posterior_by_density(x, np.ones(len(p)), *data)),
            ("not 1/(n0 + n1)", lambda x, p, d, a, b: posterior_by_density(x, p, d, a + b, 1e300)),
        ],
    ),
    "14.2": Answers(
        right=[(1.04, 1.06)], wrong=[("Go back", (1.04, 1.0)), ("Update it", (1.04, 1.02))]
    ),
    "14.3": Answers(
        right=[total_with_retirement],
        wrong=[
            ("never learns", lambda q, s, f, k: k * max(q, (s + 1) / (s + f + 2))),
            ("never used", lambda q, s, f, k: k * (s + 1) / (s + f + 2)),
        ],
    ),
    "14.4": Answers(
        right=[floor_by_search],
        wrong=[
            ("Average first", lambda g, w, t: w @ [floor_by_search(x[None], [1], t) for x in g]),
            ("not used", lambda g, w, t: floor_by_search(g, np.full(len(g), 1 / len(g)), t)),
        ],
    ),
    "14.5": Answers(
        right=[[(1, 0.3), (0.08, 0.7)], np.array([[0.075, 0.35], [0.085, 0.35], [1, 0.3]])],
        wrong=[
            ("Keep it guessing", [(0.03, 1)]),
            ("largest gap", [(0.08, 0.7), (0.5, 0.3)]),
            ("right shape", [(0.08, 0.4), (1, 0.6)]),
            ("add up to 1", [(0.08, 7), (1, 3)]),
            ("none may be negative", [(0.08, 2), (1, -1)]),
            ("between 0 and 1", [(0.08, 0.7), (3, 0.3)]),
            ("pairs", [0.08, 0.7]),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


def test_the_exercises_floor_is_the_librarys():
    gaps, weights = np.array([0.08, 1]), np.array([0.7, 0.3])
    library = bl.regret_floor(2, 10_000, 2, prior=bl.design.Prior(gaps, weights)).bayes_regret
    assert two_batch_floor(gaps, weights, 10_000) == pytest.approx(library, rel=2e-3)
    assert library == pytest.approx(185, abs=0.5)
