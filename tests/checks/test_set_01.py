import math
from itertools import accumulate

import numpy as np

from tests.checks.answers import Answers, answer_tests


def pseudo(means, arms):
    return sum(max(means) - means[arm] for arm in arms)


def realised(means, rewards):
    return sum(max(means) - reward for reward in rewards)


def players(means, ada=(900, 0, 100), ben=(100, 900, 0)):
    return {"means": means, "ada": ada, "ben": ben}


ANSWERS = {
    "01.1": Answers(
        right=[lambda means: [max(means) - mean for mean in means]],
        wrong=[
            ("sign is reversed", lambda means: means - max(means)),
            ("arm 0 to be the best", lambda means: means[0] - means),
            ("argmax", lambda means: np.argmax(means) - means),
        ],
    ),
    "01.2": Answers(
        right=[lambda m, a, r: [pseudo(m, a), realised(m, r)]],
        wrong=[
            ("Use the true means", lambda m, a, r: (realised(m, r), realised(m, r))),
            ("swapped", lambda m, a, r: (realised(m, r), pseudo(m, a))),
            ("Do not clip", lambda m, a, r: (pseudo(m, a), max(0, realised(m, r)))),
            ("sequence of length 2", lambda m, a, r: pseudo(m, a)),
            (
                "two final numbers",
                lambda m, a, r: (np.cumsum(max(m) - m[a]), np.cumsum(max(m) - r)),
            ),
            ("number of rounds", lambda m, a, r: (pseudo(m, a), len(m) * max(m) - sum(r))),
            ("factor T is missing", lambda m, a, r: (pseudo(m, a), max(m) - sum(r))),
        ],
    ),
    "01.3": Answers(
        right=[320, np.float32(20_000 * 0.06 - 880)],
        wrong=[("one reader", 0.5 * 0.02 + 0.2 * 0.03), ("number of clicks", 400 + 360 + 120)],
    ),
    "01.4": Answers(
        right=[lambda m, a: accumulate(max(m) - m[arm] for arm in a)],
        wrong=[
            ("best arm that was pulled", lambda m, a: np.cumsum(max(m[a]) - m[a])),
            ("a round late", lambda m, a: [pseudo(m, a[:t]) for t in range(len(a))]),
        ],
    ),
    "01.5": Answers(
        right=[lambda t1, r1, t2, r2: math.log(r2 / r1, t2 / t1)],
        wrong=[
            ("upside down", lambda t1, r1, t2, r2: math.log(t2 / t1, r2 / r1)),
            ("only if C = 1", lambda t1, r1, t2, r2: math.log(r2, t2)),
            ("Subtract the logarithms", lambda t1, r1, t2, r2: math.log(r2 - r1, t2 - t1)),
        ],
    ),
    "01.6": Answers(
        right=[players(np.array([0.2, 0.9, 0.8999]), ada=[50, 950, 0], ben=[0, 0, 1000])],
        wrong=[
            ("no larger than Ben's", players([0.6, 0.5, 0.4])),
            ("not yet by the factor", players([1, 0.95, 0])),
            ("Ben in at most 10%", players([1, 1, 0])),
            ("add up to the rounds", players([1, 0.99, 0], ben=[100, 0, 0])),
            ("between 0 and 1", players([1, 0.9, -100])),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)
