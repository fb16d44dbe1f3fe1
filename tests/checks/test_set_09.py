import math
import operator
from bisect import bisect_right
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import rel_entr

import banditlab as bl
from banditlab.checks import Given, find
from banditlab.checks.notebook import OWN_RESULT
from tests.checks.answers import Answers, answer_tests, read


def spanning(kl):
    return np.exp(-minimum_spanning_tree(kl).data).sum() / (2 * len(kl))


def cheapest_pairs(kl):
    pairs = np.sort(np.minimum(kl, kl.T)[np.triu_indices(len(kl), 1)])
    return np.exp(-pairs[: len(kl) - 1]).sum() / (2 * len(kl))


def grown_outwards(kl):
    reached, total = np.arange(len(kl)) == 0, 0
    while not reached.all():
        costs = np.where(reached, np.inf, kl[reached].min(axis=0))
        total += np.exp(-costs.min())
        reached[costs.argmin()] = True
    return total / (2 * len(kl))


def worlds(gap, arms):
    return [[gap] + [2 * gap * (arm == i) for arm in range(1, arms)] for i in range(arms)]


def best_of_the_peaks(grid, arms):
    starts = np.r_[0, grid[:-1]]
    peaks = [math.sqrt(arms) / 2, *np.sqrt((arms - 1) / grid[:-1]) / 2]
    gap = max(peaks, key=lambda d: d * (grid - starts) @ np.exp(-2 * d**2 * starts / (arms - 1)))
    return worlds(gap, arms)


def searched_ends(promise, arms, batches):
    """For each batch, search for the last end whose bound keeps the promise."""
    ends = []
    for _ in range(batches):
        start = ends[-1] if ends else 1
        gap = math.sqrt((arms - 1) / start) / 2
        score = partial(operator.mul, gap**2 * math.exp(-0.5) / 4)
        ends.append(bisect_right(range(10**12), promise, key=score) - 1)
    return ends


def solved_pulls(shift, delta):
    def excess(n):
        return math.exp(-n * shift**2 / 2) / 2 - 2 * delta

    return brentq(excess, 0, 1e6) if excess(0) > 0 else 0


def letter(words):
    return next(key for key, text in find("09.9").given()._readings.items() if words in text)


ANSWERS = {
    "09.1": Answers(
        right=[lambda p, q: rel_entr(p, q).sum()],
        wrong=[
            ("order matters", lambda p, q: rel_entr(q, p).sum()),
            ("in bits", lambda p, q: rel_entr(p, q).sum() / math.log(2)),
            ("gave NaN", lambda p, q: np.sum(p * np.log(p / q))),
        ],
    ),
    "09.2": Answers(
        right=[16.5],
        wrong=[("pulls in world Q", 700 * 0.08 + 50 * 0.005), ("half is missing", 32 + 1)],
    ),
    "09.3": Answers(
        right=[lambda d, delta: -2 * math.log(min(1, 4 * delta)) / d / d, solved_pulls],
        wrong=[
            ("factor of 2", lambda d, delta: -2 * math.log(2 * delta) / d**2),
            ("never negative", lambda d, delta: -2 * math.log(4 * delta) / d**2),
        ],
    ),
    "09.4": Answers(
        right=[lambda laws: sum(sum(column) - max(column) for column in laws.T) / len(laws)],
        wrong=[
            ("chance of being right", lambda laws: sum(map(max, laws.T)) / len(laws)),
            ("two worlds only", lambda laws: sum(map(min, laws.T)) / len(laws)),
        ],
    ),
    "09.5": Answers(
        right=[spanning],
        wrong=[
            ("form a loop", cheapest_pairs),
            ("kl[inside, outside]", grown_outwards),
            ("one direction", lambda kl: spanning(np.triu(kl))),
        ],
    ),
    "09.6": Answers(
        right=[best_of_the_peaks],
        wrong=[
            ("wrong batch", lambda grid, arms: worlds(math.sqrt(arms) / 2, arms)),
            ("miss the top", lambda grid, arms: worlds(math.sqrt(arms - 1) / 2, arms)),
            ("must not pass", lambda grid, arms: worlds(math.sqrt(arms), arms)),
            ("not the lesson's worlds", lambda grid, arms: 0.1 * np.eye(arms)),
            ("a row for each world", lambda grid, arms: 0.1),
        ],
    ),
    "09.8": Answers(
        right=[searched_ends],
        wrong=[
            ("number of rivals", lambda w, k, m: searched_ends(w, k + 1, m)),
            (
                "rounds the powers",
                lambda w, k, m: (26.379540331 * w / (k - 1)) ** np.arange(1, m + 1) // 1,
            ),
            ("last end alone", lambda w, k, m: searched_ends(w, k, m)[-1]),
        ],
    ),
    "09.9": Answers(
        right=[letter("That is allowed").lower()],
        wrong=[
            ("holds at every horizon", letter("must fail")),
            ("says nothing about it", letter("better minimax")),
            ("risen further", letter("one bandit is enough")),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


@pytest.mark.parametrize(
    "place", [0, 1, *(pytest.param(place, marks=pytest.mark.slow) for place in range(2, 72, 3))]
)
def test_a_students_result_supports_their_reading(place, monkeypatch):
    monkeypatch.setattr(bl.plots, "show", lambda alt: plt.close())
    given, cells = Given(find("09.9").numbers[place]), read("solutions", "09")["cells"]
    [cell] = [cell for cell in cells if OWN_RESULT in cell["metadata"].get("tags", [])]
    with plt.rc_context():
        exec("".join(cell["source"]), names := {"np": np, "bl": bl, "sweep": given})
    given._readings = {text: text for text in find("09.9").readings(given)}
    reading = find("09.9").key_for(given).expected
    first, *_, last = names["regrets"] / names["floor"]
    assert last < min(first, 0.1) if "far below" in reading else last > 100 * first > 100
