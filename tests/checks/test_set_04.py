import math
import random
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import banditlab as bl
from banditlab.checks.sets import set_04_explore_then_commit as reference
from tests.checks.answers import Answers, answer_tests


def costs(means, n, left, winner):
    return [sum(n * (max(means) - mean) for mean in means), left * (max(means) - means[winner])]


def etc(score=sum, choose=max, extra=0):
    def answer(pull, arms, n, horizon):
        scores = [score([pull(arm) for _ in range(n)]) for arm in reversed(range(arms))][::-1]
        winner = scores.index(choose(scores))
        for _ in range(horizon - n * arms + extra):
            pull(winner)
        return winner

    return answer


def keeps_updating(pull, arms, n, horizon):
    seen = [[pull(arm) for _ in range(n)] for arm in range(arms)]
    for _ in range(horizon - n * arms):
        leader = np.argmax([np.mean(rewards) for rewards in seen])
        seen[leader].append(pull(leader))
    return 0


def fair(totals, rng):
    return np.argmax(np.array(totals) + rng.random(len(totals)) / 2)


def in_turn(rewards, arms):
    return [rewards[arm::arms].sum() for arm in range(arms)]


def tuning(horizon, arms, delta, gap, two=1, power=1 / 3):
    level = math.log(arms) - math.log(delta)
    n = (horizon**2 * level / (two * arms * gap) ** 2) ** (1 / 3)
    return n, 3 * (arms * gap * horizon**2) ** (1 / 3) * level**power


def tuning_numerically(horizon, arms, delta, gap):
    def bound(n):
        return n * arms * gap + 2 * horizon * math.sqrt(math.log(arms / delta) / n)

    best = minimize_scalar(bound, bounds=(1, 1e9))
    return best.x, best.fun


def known_gap_numerically(gap, horizon):
    return minimize_scalar(
        lambda n: n * gap + horizon * gap * math.exp(-n * gap**2 / 4), bounds=(1, horizon)
    ).x


def by_convolution(p, q, n, horizon, tie=0.5):
    lead = np.ones(1)  # the law of the better arm's lead, from -n to n
    for _ in range(n):
        lead = np.convolve(lead, [(1 - p) * q, p * q + (1 - p) * (1 - q), p * (1 - q)])
    return (p - q) * (n + (horizon - 2 * n) * (lead[:n].sum() + tie * lead[n]))


ANSWERS = {
    "04.1": Answers(
        right=[lambda m, n, t, a: costs(m, n, t - n * len(m), a)],
        wrong=[
            ("not for all T", costs),
            ("only a bound", lambda m, n, t, a: (n * len(m), costs(m, n, t - n * len(m), a)[1])),
        ],
    ),
    "04.2": Answers(
        right=[etc(), etc(score=np.mean)],
        wrong=[
            ("do not update it", keeps_updating),
            ("worst arm", etc(choose=min)),
            ("best last reward", etc(score=lambda rewards: rewards[-1])),
            ("lost their fractions", etc(score=lambda rewards: sum(map(int, rewards)))),
            ("more pulls than the horizon", etc(extra=1)),
            ("right up to the horizon", etc(extra=-1)),
            ("no such arm", lambda pull, arms, n, horizon: pull(arms)),
            ("library's own version", lambda pull, arms, n, horizon: bl.ExploreThenCommit(n)),
        ],
    ),
    "04.3": Answers(
        right=[lambda rewards, arms, rng: fair(in_turn(rewards, arms), rng)],
        wrong=[
            ("Both bugs", lambda r, arms, rng: r.reshape(arms, -1).mean(axis=1).argmax()),
            ("ties go to the first", lambda r, arms, rng: np.argmax(in_turn(r, arms))),
            ("pulled in turn", lambda r, arms, rng: fair(r.reshape(arms, -1).sum(axis=1), rng)),
        ],
    ),
    "04.4": Answers(
        right=[tuning, tuning_numerically],
        wrong=[
            ("gaps up to 1", lambda t, k, delta, gap: tuning(t, k, delta, 1)),
            ("the lecture's slip", lambda *given: tuning(*given, two=2)),
            ("only the cost", lambda t, k, d, gap: np.array(tuning(t, k, d, 1)) * [1, gap]),
            ("Do not round", lambda *given: (round(tuning(*given)[0]), tuning(*given)[1])),
            ("not 4/3", lambda *given: tuning(*given, power=4 / 3)),
        ],
    ),
    "04.5": Answers(
        right=[
            lambda gap, t: np.clip(8 * np.log(gap * np.sqrt(t) / 2) / gap**2, 1, None),
            known_gap_numerically,
        ],
        wrong=[
            ("cautious choice", lambda gap, t: 4 * math.log(t) / gap**2),
            ("not 0", lambda gap, t: max(0, 4 * math.log(t * gap**2 / 4) / gap**2)),
            ("at least 1", lambda gap, t: 4 * math.log(t * gap**2 / 4) / gap**2),
        ],
    ),
    "04.6": Answers(
        right=[by_convolution],
        wrong=[
            ("Ties are missing", lambda *given: by_convolution(*given, tie=0)),
            ("not for all T", lambda p, q, n, t: by_convolution(p, q, n, t + 2 * n)),
            ("2 N rounds, not N", lambda p, q, n, t: by_convolution(p, q, n, t + n)),
        ],
    ),
    "04.7": Answers(
        right=[np.array([0, 0.01, 0.1, 0, 0])],
        wrong=[
            ("too large", [1, 0, 0, 0, 0]),
            ("too small", [0.51, 0.5, 0.5, 0.5, 0.5]),
            ("too small", [0.5, 0.5]),
            ("a little too large", [0.63, 0.5, 0.5, 0.5, 0.5]),
            ("More worse arms", [0.09, 0, 0, 0]),
            ("no threat", [0.9, 0.8, 0.8, 0.8, 0.1]),
            ("two to five means", [0.1] + [0] * 9),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


def test_tuned_minimises_the_bound_for_small_gaps():
    n = np.arange(1, 16_000)
    bound = n * 3 * 0.1 + 2 * 50_000 * np.sqrt(np.log(3 / 0.05) / n)
    expected = (n[bound.argmin()], bound.min())
    assert reference.tuned(50_000, 3, 0.05, 0.1) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("gap", [0.005, 0.02, 0.1, 0.5])
def test_known_gap_n_minimises_its_bound(gap):
    n = np.arange(1, 25_000)
    bound = n * gap + 50_000 * gap * np.exp(-n * gap**2 / 4)
    assert reference.known_gap_n(gap, 50_000) == pytest.approx(n[bound.argmin()], abs=1)


def test_coin_regret_agrees_with_the_library():
    draw = random.Random(0)
    for n, horizon in product([1, 7, 40], [80, 10_000]):
        q, p = sorted([draw.random(), draw.random()])
        exact = bl.theory.etc_regret(bl.BernoulliBandit([p, q]), horizon, n)
        assert reference.coin_regret(p, q, n, horizon) == pytest.approx(exact)
