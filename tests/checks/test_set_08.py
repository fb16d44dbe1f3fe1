import math
from itertools import count
from statistics import mean, pstdev, stdev

import numpy as np

from tests.checks.answers import Answers, answer_tests


def around(regrets, spread):
    return [mean(regrets) - 2 * spread, mean(regrets) + 2 * spread]


def by_counting(sd1, sd2, difference):
    return next(n for n in count(1) if difference >= 3 * math.hypot(sd1, sd2) / math.sqrt(n))


def commits(leads, grid, share=1, otherwise=-2):
    t = grid[:-1] * share
    passed = leads > 4 * np.sqrt(np.log(2 * grid[-1] / t) / t)
    return grid[np.argmax(passed) if passed.any() else otherwise]


def normal_equations(regrets, *columns):
    X = np.array(columns).T
    return np.linalg.solve(X.T @ X, X.T @ np.log(regrets))


ANSWERS = {
    "08.1": Answers(
        right=[lambda r: around(r, stdev(r) / len(r) ** 0.5)],
        wrong=[
            ("spread of single runs", lambda r: around(r, stdev(r))),
            ("1.96", lambda r: around(r, 0.98 * stdev(r) / len(r) ** 0.5)),
            ("ddof=1", lambda r: around(r, pstdev(r) / len(r) ** 0.5)),
        ],
    ),
    "08.2": Answers(
        right=[by_counting],
        wrong=[
            ("variances add", lambda a, b, d: math.ceil((3 * (a + b) / d) ** 2)),
            ("Round up", lambda a, b, d: int(9 * (a * a + b * b) / d**2)),
        ],
    ),
    "08.3": Answers(
        right=[lambda d, grid: commits(abs(d), grid)],
        wrong=[
            ("Either arm", commits),
            ("No look passes", lambda d, grid: commits(abs(d), grid, otherwise=0)),
            ("never waits", lambda d, grid: commits(abs(d), grid, otherwise=-1)),
            ("both arms together", lambda d, grid: commits(abs(d), grid, share=0.5)),
        ],
    ),
    "08.4": Answers(
        right=[lambda s, f: np.mean(f[max(range(len(s)), key=lambda row: sum(s[row]))])],
        wrong=[
            ("Both bugs", lambda s, f: s[s.max(axis=1).argmax()].mean()),
            ("worst single run", lambda s, f: f[s.max(axis=1).argmax()].mean()),
            ("also measure it", lambda s, f: s.mean(axis=1).max()),
            ("fresh runs both", lambda s, f: f.mean(axis=1).max()),
        ],
    ),
    "08.5": Answers(
        right=[lambda T, r, K: normal_equations(r, T**0, np.log(T), np.log(np.log(T * K)))[1:]],
        wrong=[
            ("no constant", lambda T, r, K: normal_equations(r, np.log(T), np.log(np.log(T * K)))),
            ("log T", lambda T, r, K: normal_equations(r, T**0, np.log(T), np.log(np.log(T)))[1:]),
        ],
    ),
    "08.6": Answers(
        right=[{"geometric": 0.5, "minimax": np.float64(0.00015)}],
        wrong=[
            ("does not win at all", {"minimax": 1, "geometric": 1e-4}),
            ("not twentyfold", {"minimax": 0.0005, "geometric": 1}),
            ("at most sd", {"minimax": 1e-4, "geometric": 5}),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)
