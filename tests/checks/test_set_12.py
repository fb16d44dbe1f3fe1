import math

import numpy as np
import pandas as pd

from tests.checks.answers import Answers, answer_tests


def known(outcomes):
    return [x for x in outcomes if not math.isnan(x)]


def gain(choose, score):
    return np.mean([s[np.argmax(c)] - np.mean(s) for c, s in zip(choose, score, strict=True)])


def trial(rates=((0.30, 0.32), (0.43, 0.45)), patients=((100, 900), (900, 100))):
    return {"rates": rates, "patients": patients}


ANSWERS = {
    "12.1": Answers(
        right=[lambda p, gap, t, k: (math.sqrt((p - p * p) * math.log(t * k)) / gap) ** 2],
        wrong=[
            ("noise scale to be 1", lambda p, gap, t, k: math.log(t * k) / gap**2),
            ("gap must be squared", lambda p, gap, t, k: p * (1 - p) * math.log(t * k) / gap),
        ],
    ),
    "12.2": Answers(
        right=[lambda c, n, k: c / n + k / (k + n) * (sum(c) / sum(n) - c / n)],
        wrong=[
            ("not the average", lambda c, n, k: (c + k * (c / n).mean()) / (n + k)),
            ("towards 0", lambda c, n, k: c / (n + k)),
        ],
    ),
    "12.3": Answers(
        right=[lambda x, budget: [np.mean(known(x)), budget - x.size]],
        wrong=[
            ("as a zero", lambda x, budget: (sum(known(x)) / len(x), budget - len(x))),
            ("used the budget", lambda x, budget: (np.mean(known(x)), budget - len(known(x)))),
        ],
    ),
    "12.4": Answers(
        right=[
            {"D": 0, **dict.fromkeys("ABC", np.int64(4800 // 3))},
            pd.Series([1600, 1600, 1600, 0], list("ABCD")),
        ],
        wrong=[
            ("counted as failures", {"A": 2400, "B": 2400, "C": 0, "D": 0}),
            ("noise scale of 1", dict.fromkeys("ABCD", 1200)),
        ],
    ),
    "12.5": Answers(
        right=[gain],
        wrong=[
            ("half that chose it", lambda first, second: gain(first, first)),
            ("half that scores it", lambda first, second: gain(second, second)),
        ],
    ),
    "12.6": Answers(
        right=[trial(np.array([[0.42, 0.44], [0.3, 0.325]]), [[850, 150], [120, 880]])],
        wrong=[
            ("same split", trial(patients=[[100, 900], [100, 900]])),
            ("still looks better", trial(patients=[[900, 100], [100, 900]])),
            ("not yet by 5 points", trial(patients=[[300, 700], [700, 300]])),
            ("2 points better", trial(rates=[[0.3, 0.3], [0.45, 0.45]])),
            ("in the allowed range", trial(rates=[[0.1, 0.2], [0.8, 0.9]])),
            ("at least 10%", trial(patients=[[0, 1000], [1000, 0]])),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)
