import math
from itertools import count
from statistics import NormalDist

import numpy as np

import banditlab as bl
from tests.checks.answers import Answers, answer_tests


def by_search(tails=2, scaled=True):
    def pulls(radius, delta, low, high):
        z = radius / (high - low) if scaled else radius
        return next(n for n in count(1) if tails * math.exp(-2 * n * z * z) <= delta)

    return pulls


def radius(n, delta, sd=1):
    return sd * math.sqrt(2 * math.log(2 / delta) / n)


def ends(union=True, unknown=math.inf):
    def intervals(pulls, totals, delta, sd):
        share = delta / len(pulls) if union else delta
        pairs = [
            [total / n + side * radius(n, share, sd) if n else side * unknown for side in (-1, 1)]
            for n, total in zip(pulls, totals, strict=True)
        ]
        return list(zip(*pairs, strict=True))

    return intervals


def arms_for_even_odds(miss):
    return next(arms for arms in count(1) if (1 - miss) ** arms < 0.5)


def shares(share):
    return lambda n, delta: radius(n, delta * share(n))


def both_sides(size):
    return {"values": (size, -size, 0), "chances": (0.5 / size**2, 0.5 / size**2, 1 - size**-2)}


def jackpot(size):
    return {"values": [size, -1 / size], "chances": np.array([1, size**2]) / (1 + size**2)}


TAIL = NormalDist().cdf(-radius(1, 0.01))

ANSWERS = {
    "03.1": Answers(
        right=[by_search()],
        wrong=[
            ("one tail", by_search(tails=1)),
            ("lie in [0, 1]", by_search(scaled=False)),
            (
                "natural logarithm",
                lambda r, d, lo, hi: math.ceil(math.log10(2 / d) * ((hi - lo) / r) ** 2 / 2),
            ),
            (
                "One pull short",
                lambda r, d, lo, hi: int(math.log(2 / d) * ((hi - lo) / r) ** 2 / 2),
            ),
        ],
    ),
    "03.2": Answers(
        right=[ends()],
        wrong=[
            ("union bound is missing", ends(union=False)),
            ("no pulls", ends(unknown=math.nan)),
            ("not a pair for each arm", lambda *case: np.transpose(ends()(*case))),
        ],
    ),
    "03.3": Answers(
        right=[float(arms_for_even_odds(2 * TAIL))],
        wrong=[
            ("only a bound on one", arms_for_even_odds(0.01)),
            ("one tail", arms_for_even_odds(TAIL)),
            ("Multiply", math.ceil(0.25 / TAIL)),
        ],
    ),
    "03.4": Answers(
        right=[lambda n0, n1, d, sd: math.hypot(radius(n0, d, sd), radius(n1, d, sd))],
        wrong=[
            ("add their squares", lambda n0, n1, d, sd: radius(n0, d, sd) + radius(n1, d, sd)),
            ("difference is noisier", lambda n0, n1, d, sd: radius(n0 + n1, d, sd)),
            ("library", lambda n0, n1, d, sd: bl.theory.subgaussian_radius(n0, d, sd=sd)),
        ],
    ),
    "03.5": Answers(
        right=[
            shares(lambda n: 6 / (math.pi * n) ** 2),
            shares(lambda n: n**-1.5 / 3),
            shares(lambda n: n**-1.05 / 21),
            shares(lambda n: 1 / (4 * n * math.log(n + 1) ** 2)),
        ],
        wrong=[
            ("no faster than 1/n", shares(lambda n: 1 / n)),
            ("no faster than 1/n", shares(lambda n: 1 / (100 * n))),
            ("1/(n log n)", shares(lambda n: 1 / (10 * (n + 1) * math.log(n + 1)))),
            ("same share", shares(lambda n: 1 / 1_000)),
            ("Scale them down", shares(lambda n: 1 / n**2)),
            ("too wide", shares(lambda n: 2.0**-n)),
        ],
    ),
    "03.6": Answers(
        right=[both_sides(23.5), both_sides(50 * radius(50, 0.01))],
        wrong=[
            ("One extreme reward", {"values": [-1, 1], "chances": [0.5, 0.5]}),
            ("One extreme reward", both_sides(23)),
            ("both sides", jackpot(25)),
            ("too rare", both_sides(40)),
            ("variance sd squared", {"values": [-30, 30], "chances": [0.5, 0.5]}),
            ("add up to 1", {"values": [-24, 24], "chances": [0.001, 0.001]}),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)
