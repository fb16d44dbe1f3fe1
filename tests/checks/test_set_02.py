from functools import reduce
from statistics import fmean

import numpy as np
from numpy.polynomial import Polynomial

import banditlab as bl
from tests.checks.answers import Answers, answer_tests, verdict_of


def by_cases(tie=0.5, ordered=True):
    def chance(p, q, t):
        worse = int(q < p) if ordered else 1
        good, bad = (p, q) if worse else (q, p)
        if t <= 2:
            return t - 1 == worse
        return bad * (1 - good) + tie * (good * bad + (1 - good) * (1 - bad))

    return chance


def leader(score=fmean, start=True):
    def run(pull, arms, horizon):
        seen = [[] for _ in range(arms)]
        for t in range(horizon):
            best = max(range(arms), key=lambda arm: score(seen[arm]) if seen[arm] else 0)
            arm = t if start and t < arms else best
            seen[arm].append(pull(arm))
            yield arm

    return lambda *args: list(run(*args))


def halving(rewards):
    return (halving(rewards[:-1]) + rewards[-1]) / 2 if rewards else 0


def fading(rate=lambda t: 1 / np.cbrt(t), fair=True, divide=True, skip_leader=False, short=0):
    def choose(pulls, totals, t, rng):
        if 0 in pulls:
            return list(pulls).index(0)
        order = rng.permutation(len(pulls)) if fair else range(len(pulls))
        best = max(order, key=(totals / pulls if divide else totals).__getitem__)
        if rng.random() >= rate(t):
            return best
        if skip_leader:
            return (best + rng.integers(1, len(pulls))) % len(pulls)
        return int(rng.random() * (len(pulls) - short))

    return choose


def wins_by_paying(means):
    """E[1 / (1 + X)] is the integral over [0, 1] of the generating function of X."""
    rivals = [[Polynomial([1 - q, q]) for q in np.delete(means, a)] for a in range(len(means))]
    return means * [np.prod(factors).integ()(1) for factors in rivals]


ANSWERS = {
    "02.1": Answers(
        right=[lambda means: 1 - list(means).count(max(means)) / len(means)],
        wrong=[
            ("single best arm", lambda means: 1 - 1 / len(means)),
            ("the opposite", lambda means: np.mean(means == means.max())),
            ("regret of one round", lambda means: np.mean(means.max() - means)),
        ],
    ),
    "02.2": Answers(
        right=[by_cases()],
        wrong=[
            ("ties are missing", by_cases(tie=0)),
            ("every tie", by_cases(tie=1)),
            ("Either arm can be", by_cases(ordered=False)),
            ("rounds 1 and 2", lambda p, q, t: (1 - abs(p - q)) / 2),
            ("toss no coin", lambda p, q, t: (1 - abs(p - q) * (t > 2)) / 2),
        ],
    ),
    "02.3": Answers(
        right=[leader()],
        wrong=[
            ("Both bugs", leader(halving, start=False)),
            ("untried arm counts as 0", leader(start=False)),
            ("not the average", leader(halving)),
            ("start is right", leader(lambda rewards: reduce(lambda a, r: (a + r) / 2, rewards))),
            ("highest total", leader(sum)),
            ("never updates", leader(lambda rewards: rewards[0])),
            ("once in each round", lambda pull, arms, n: [pull(0) for _ in range(n + arms)]),
            ("from 0 to arms - 1", lambda pull, arms, n: [pull(t + 1) for t in range(n)]),
        ],
    ),
    "02.4": Answers(
        right=[fading()],
        wrong=[
            ("Ties go to the first", fading(fair=False)),
            ("highest total", fading(divide=False)),
            ("includes the leader", fading(skip_leader=True)),
            ("fixed rate", fading(lambda t: 0.1)),
            ("chance 1/t", fading(lambda t: 1 / t)),
            ("Mind the brackets", fading(lambda t: t**-1 / 3)),
            ("always explores", fading(np.cbrt)),
            ("cube root", fading(lambda t: 1 / np.sqrt(t))),
            ("the last arm", fading(short=1)),
        ],
    ),
    "02.5": Answers(
        right=[lambda means: wins_by_paying(means) + np.prod(1 - means) / len(means)],
        wrong=[
            ("every arm pays 0", wins_by_paying),
            ("not proportional", lambda means: means / sum(means)),
            ("library", lambda m: bl.theory.choice_probabilities(bl.BernoulliBandit(m), 1)),
        ],
    ),
    "02.6": Answers(
        right=[np.array([0.25] * 4 + [0.99] + [0.3] * 5)],
        wrong=[
            ("More rivals", [1, 0.5]),
            ("too seldom wrong", [1] + [0.05] * 9),
            ("too cheap", [1] + [0.8] * 9),
            ("better best arm", [0.6] + [0.2] * 9),
            ("no more arms than", [1] + [0.1] * 99),
            ("between 0 and the highest", [5, 0.5]),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)


def test_mending_one_of_the_two_bugs_earns_half_the_points():
    assert verdict_of("02.3", leader(halving, start=False)).points == 0
    assert verdict_of("02.3", leader(halving)).points == 1
    assert verdict_of("02.3", leader(start=False)).points == 1
