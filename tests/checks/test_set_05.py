import math

import numpy as np
import pytest

import banditlab as bl
from banditlab.checks import find
from banditlab.checks.sets import set_05_optimism as reference
from tests.checks.answers import Answers, answer_tests


def ucb1(scale=1.0, choose=max, fair=True, ahead=0):
    def answer(totals, pulls, sd, rng):
        log = math.log(sum(pulls) + ahead)
        index = [
            total / n + scale * sd * math.sqrt(2 * log / n) if n else math.inf
            for total, n in zip(totals.tolist(), pulls.tolist(), strict=True)
        ]
        leaders = [arm for arm, value in enumerate(index) if value == choose(index)]
        return leaders[int(fair * rng.random() * len(leaders))]

    return answer


def vector_draw(means, pulls, sd, rng):
    return (means + sd * pulls**-0.5 * rng.standard_normal(len(means))).argmax()


def looping(order):
    def answer(means, pulls, sd, rng):
        best, winner = -math.inf, None
        means, pulls = means.tolist(), pulls.tolist()
        for arm in order(range(len(means))):
            draw = means[arm] + rng.standard_normal() * sd / math.sqrt(pulls[arm])
            if draw > best:
                best, winner = draw, arm
        return winner

    return answer


def scaled(factor):
    return lambda means, pulls, sd, rng: vector_draw(means, pulls, factor * sd, rng)


def verdict(radii=2, stale=False, revive=False):
    def answer(means, active, n, horizon):
        leader = max(mean for mean, alive in zip(means, active, strict=True) if alive or stale)
        limit = radii * math.sqrt(math.log(horizon * len(means)) / n)
        return [(active[a] or revive) and leader - means[a] < limit for a in range(len(means))]

    return answer


def kl(p, q):
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


def slopes(means, kl=kl, constant=2):
    best = max(means)
    terms = [((best - p) / kl(p, best), constant / (best - p)) for p in means if p < best]
    return np.sum(terms, axis=0)


def ucb1_pulls(means):
    return sum(2 / (max(means) - p) ** 2 for p in means if p < max(means))


def traps(quiet=(0.01, 0.01), loud=(100, 100)):
    return {"quiet": quiet, "loud": loud}


ANSWERS = {
    "05.1": Answers(
        right=[1925, math.e**7.5625],
        wrong=[("That is log t", 7.5625), ("The 2 under", math.exp(15.125))],
    ),
    "05.2": Answers(
        right=[ucb1()],
        wrong=[
            ("always pulls arm 0", lambda totals, pulls, sd, rng: 0),
            ("lowest index", ucb1(choose=min)),
            ("bonus is missing", ucb1(scale=0)),
            ("too small", ucb1(scale=0.5**0.5)),
            ("too large", ucb1(scale=2**0.5)),
            ("t is one too large", ucb1(ahead=1)),
            ("subtracted", ucb1(scale=-1)),
            ("ignores sd", lambda totals, pulls, sd, rng: ucb1()(totals, pulls, 1, rng)),
            ("Ties go to the first", ucb1(fair=False)),
            ("library's own version", lambda totals, pulls, sd, rng: bl.UCB1(sd)),
        ],
    ),
    "05.3": Answers(
        right=[vector_draw, looping(list), looping(reversed)],
        wrong=[
            ("always pulls arm 0", lambda m, n, sd, rng: 0),
            ("lowest draw", lambda m, n, sd, rng: rng.normal(m, sd / n**0.5).argmin()),
            ("best average", lambda m, n, sd, rng: m.argmax()),
            ("shrinks too fast", lambda m, n, sd, rng: rng.normal(m, sd / n).argmax()),
            ("the variance", lambda m, n, sd, rng: rng.normal(m, sd**2 / n).argmax()),
            ("ignores sd", lambda m, n, sd, rng: rng.normal(m, n**-0.5).argmax()),
            ("a reward, not a mean", lambda m, n, sd, rng: rng.normal(m, sd).argmax()),
            ("too seldom", scaled(2**0.5)),
            ("too often", lambda m, n, sd, rng: vector_draw(m, n + 1, sd, rng)),
            ("a draw of its own", lambda m, n, sd, rng: (m + rng.normal() * sd / n**0.5).argmax()),
        ],
    ),
    "05.4": Answers(
        right=[verdict()],
        wrong=[
            ("Both bugs", verdict(radii=1, stale=True)),
            ("two radii", verdict(radii=1)),
            ("stale average", verdict(stale=True)),
            ("number of all arms", lambda m, a, n, t: verdict()(m, a, n, t * sum(a) / len(m))),
            ("come back", verdict(revive=True)),
        ],
    ),
    "05.5": Answers(
        right=[slopes],
        wrong=[
            ("arguments of kl are swapped", lambda means: slopes(means, lambda p, q: kl(q, p))),
            ("UCB1's slope counts pulls", lambda means: (slopes(means)[0], ucb1_pulls(means))),
            ("The 8 belongs", lambda means: slopes(means, constant=8)),
        ],
    ),
    "05.6": Answers(
        right=[traps(quiet=[0.2, 0.1], loud=np.array([7e5, 1e6]))],
        wrong=[
            ("even the true scale struggles", traps(quiet=(0.001, 0.1), loud=(1, 1))),
            ("seldom mislead", traps(quiet=(1, 1), loud=(500, 100))),
            ("show through", traps(quiet=(5, 0.5), loud=(1, 1))),
            ("too near σ", traps(quiet=(1, 1), loud=(2, 2))),
            ("needs sd below σ", traps(quiet=(100, 100), loud=(0.01, 0.01))),
            ("must be a dict", (0.01, 0.01)),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


@pytest.mark.slow
@pytest.mark.parametrize("answer", ANSWERS["05.3"].right, ids=["vector", "forward", "reverse"])
def test_thompson_passes_under_200_seeds_however_it_draws(answer):
    assert [seed for seed in range(200) if not find("05.3").run(answer, seed)[0].passed] == []


@pytest.mark.parametrize("factor", [0.75, 1.3])
def test_thompson_fails_with_a_moderately_wrong_spread(factor):
    assert [seed for seed in range(10) if find("05.3").run(scaled(factor), seed)[0].passed] == []


@pytest.mark.parametrize("id", ["05.2", "05.3"])
def test_always_arm_0_earns_nothing(id):
    assert find(id).run(lambda *seen: 0)[0].points == 0


def test_two_armed_thompson_chance_is_a_normal_tail():
    chances = reference.thompson_chances(np.array([0.0, 0.5]), np.array([4, 4]), sd=math.sqrt(0.5))
    assert chances[0] == pytest.approx(math.erfc(1 / math.sqrt(2)) / 2, abs=1e-4)
