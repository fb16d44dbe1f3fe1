import math
import operator

import matplotlib.pyplot as plt
import numpy as np
import pytest

import banditlab as bl
from banditlab.checks import Given, find
from banditlab.checks.notebook import OWN_RESULT
from tests.checks.answers import Answers, answer_tests, read

T = 32_768


def events(ends, marks, first=1, late=operator.ge):
    spans = zip([0, *ends], ends, marks, marks[1:], strict=False)
    return [j for j, (s, t, a, b) in enumerate(spans, first) if s < a and late(t, b)]


def fewest(holds):
    return next(m for m in range(1, 200) if holds(m))


def raised(means, arm, by):
    return [mean + by * (a == arm) for a, mean in enumerate(means)]


def neglected(means, pulls):
    return next(arm for arm in np.argsort(pulls) if arm != means.argmax())


def overwritten(means, pulls, gap):
    means[neglected(means, pulls)] = 3 * gap
    return means


def searched_constant(batches, arms):
    s = np.linspace(0, 1, 1_000)
    gap = s * math.sqrt(arms)
    chance = 1 / batches - np.sqrt((2 * gap) ** 2 / 2 / (arms - 1) / 2)
    tv = np.sqrt((3 * gap) ** 2 / 2 / (arms - 1) / 2)
    return np.max(s * (chance - tv) / 4)


def letter(words):
    return next(key for key, text in find("10.8").given()._readings.items() if words in text)


ONE_EACH = [[300, 5000, 20_000, T], [1, 5000, 20_000, T], [1, 2, 20_000, T], [1, 2, 3, T]]

ANSWERS = {
    "10.1": Answers(
        right=[events],
        wrong=[
            ("numbered from 1", lambda ends, marks: events(ends, marks, first=0)),
            ("use >=", lambda ends, marks: events(ends, marks, late=operator.gt)),
            ("only the first", lambda ends, marks: events(ends, marks)[:1]),
        ],
    ),
    "10.2": Answers(
        right=[
            (
                fewest(lambda m: 3e8 ** (1 / (2 - 2 ** (1 - m))) <= 1.25 * 3e8**0.5),
                fewest(lambda m: 3e8 ** (1 / m) <= 1.25 * math.log(3e8)),
                fewest(lambda m: 3e8 ** (1 / m) <= 1.25),
            )
        ],
        wrong=[
            ("rounded down", [5, 6, 87]),
            ("Count 3 is off", [6, 7, 87]),
            ("length 3", [6, 7]),
            ("not whole", [5.48, 6.11, 87.47]),
            ("natural", [6, fewest(lambda m: 3e8 ** (1 / m) <= 1.25 * math.log10(3e8)), 88]),
        ],
    ),
    "10.3": Answers(
        right=[lambda m, c: c ** (1 / (1 / (2 - 2 ** (1 - m)) - 0.5))],
        wrong=[
            ("half of what", lambda m, c: c ** (2**m - 1)),
            ("That is log T", lambda m, c: (2 ** (m + 1) - 2) * math.log(c)),
        ],
    ),
    "10.4": Answers(
        right=[lambda means, pulls, gap: raised(means, neglected(means, pulls), 3 * gap)],
        wrong=[
            ("best arm itself", lambda means, pulls, gap: raised(means, pulls.argmin(), 3 * gap)),
            ("sets the mean", overwritten),
        ],
    ),
    "10.5": Answers(
        right=[searched_constant],
        wrong=[
            ("for two arms", lambda m, k: 1 / (40 * math.sqrt(2) * m**2)),
            ("best scale", lambda m, k: math.sqrt(1 - 1 / k) / (5 * m)),
        ],
    ),
    "10.6": Answers(
        right=[np.array(ONE_EACH * 2)],
        wrong=[
            ("two events at once", [[300, 301, 302, T], *ONE_EACH[1:]]),
            ("likelier than 1/4", ONE_EACH[:3]),
            ("rise strictly", [[T, T, T, T], *ONE_EACH[1:]]),
            ("list of grids", ONE_EACH[0]),
        ],
    ),
    "10.8": Answers(
        right=[letter("Theorem 3 allows that").lower()],
        wrong=[
            ("never takes more than three", letter("can beat the rate")),
            ("floor for three batches", letter("must have missed")),
            ("free to keep", letter("worse best rate")),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


def test_every_students_batch_counts_against_a_search():
    exercise = find("10.2")
    for numbers in exercise.numbers:
        horizon, factor, m = numbers["horizon"], numbers["factor"], np.arange(1, 300)
        holds = [
            horizon ** (1 / (2 - 2.0 ** (1 - m))) <= factor * horizon**0.5,
            horizon ** (1 / m) <= factor * math.log(horizon),
            horizon ** (1 / m) <= factor,
        ]
        assert exercise.key_for(Given(numbers)).expected == m[np.argmax(holds, axis=1)].tolist()


@pytest.mark.parametrize(
    "place", [0, 1, *(pytest.param(place, marks=pytest.mark.slow) for place in range(2, 400, 21))]
)
def test_a_students_result_supports_their_reading(place, monkeypatch):
    monkeypatch.setattr(bl.plots, "show", lambda alt: plt.close())
    given, cells = Given(find("10.8").numbers[place]), read("solutions", "10")["cells"]
    [cell] = [cell for cell in cells if OWN_RESULT in cell["metadata"].get("tags", [])]
    with plt.rc_context():
        exec("".join(cell["source"]), names := {"np": np, "bl": bl, "trial": given})
    given._readings = {text: text for text in find("10.8").readings(given)}
    reading = find("10.8").key_for(given).expected
    exponent = bl.theory.fit_exponent(names["horizons"], names["worst"]).exponent
    if "below 4/7" in reading:
        assert exponent == pytest.approx(1 / 2, abs=0.045) and names["most"] > 20
    else:
        assert exponent == pytest.approx(2 / 3, abs=0.045) and names["most"] == 3
