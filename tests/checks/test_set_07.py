import math
from statistics import NormalDist

import numpy as np

from tests.checks.answers import Answers, answer_tests


def look(tau=None, arms=None, leader=None):
    def still_active(means, pulls, active, horizon, gamma):
        alive = [a for a in range(len(means)) if active[a]]
        n = tau(pulls) if tau else min(pulls[a] for a in alive)
        h = math.sqrt(gamma * math.log(horizon * (arms(active) if arms else len(means))) / n)
        best = leader(means) if leader else max(means[a] for a in alive)
        return [a in alive and means[a] > best - h for a in range(len(means))]

    return still_active


def last(gap, grid, arms, gamma, thresholds=2):
    h = np.sqrt(gamma * np.log(grid[-1] * arms) * arms / grid[:-1])
    return np.argmax([*(gap >= thresholds * h), True]) + 1


def chance(gap, tau, horizon, gamma, variance=2):
    h = math.sqrt(gamma * math.log(2 * horizon) / tau)
    return NormalDist(gap, math.sqrt(variance / tau)).cdf(-h)


def dealer(fault=None):
    """BaSE with lists and sets, or with one fault."""

    def base(pull, arms, grid, gamma, commit):
        commit = {"never": False, "always": True}.get(fault, commit)
        active, pulls, totals, means = list(range(arms)), [0] * arms, [0.0] * arms, {}
        for end in grid:
            if commit and end == grid[-1] and len(grid) > 1:
                active = [max(means if fault == "any" else active, key=means.get)]
            size = end - sum(pulls)
            batch = [size // len(active) * (a in active) for a in range(arms)]
            order = sorted(active, key=lambda a: a if fault == "first" else (pulls[a], -a))
            for a in order[: size % len(active) * (fault != "spare")]:
                batch[a] += 1
            for a, paid in enumerate(pull(batch)):
                pulls[a], totals[a] = pulls[a] + batch[a], totals[a] + paid
                if batch[a]:
                    means[a] = paid / batch[a] if fault == "latest" else totals[a] / pulls[a]
            if min(pulls):
                tau = end if fault == "t" else min(pulls[a] for a in active)
                horizon = end if fault == "end" else grid[-1]
                log = math.log(horizon * (len(active) if fault == "K" else arms))
                floor = max(means[a] for a in active) - math.sqrt(gamma * log / tau)
                active = [a for a in active if means[a] > floor]
        return pulls

    return base


ANSWERS = {
    "07.1": Answers(
        right=[look()],
        wrong=[
            ("not of all the arms", look(tau=sum)),
            ("Dropped arms do not count", look(tau=min)),
            ("not of those still active", look(arms=sum)),
            ("best active arm", look(leader=max)),
        ],
    ),
    "07.2": Answers(
        right=[last],
        wrong=[
            ("only at 2h", lambda *case: last(*case, thresholds=1)),
            ("one too few", lambda *case: last(*case) - 1),
        ],
    ),
    "07.3": Answers(
        right=[chance],
        wrong=[
            ("variance 2", lambda *case: chance(*case, variance=1)),
            ("gap is left out", lambda gap, *rest: chance(0, *rest)),
            ("the bound", lambda gap, tau, horizon, gamma: (2 * horizon) ** (-gamma / 4)),
        ],
    ),
    "07.4": Answers(
        right=[dealer()],
        wrong=[
            ("only the latest batch", dealer("latest")),
            ("whole last batch", dealer("never")),
            ("split like any other", dealer("always")),
            ("not of all the arms", dealer("t")),
            ("not of those still active", dealer("K")),
            ("not the end of the batch", dealer("end")),
            ("cannot have it", dealer("any")),
            ("spare pulls included", dealer("spare")),
            ("least-pulled", dealer("first")),
            ("once for each batch", lambda pull, arms, *rest: [0] * arms),
        ],
    ),
    "07.5": Answers(
        right=[np.r_[np.zeros(59), 0.002]],
        wrong=[
            ("seldom dropped", [0.6, 0.5, 0.5]),
            ("not yet", [0.501] + [0.5] * 4),
            ("by the lead", [0.5] * 50),
            ("up to the most allowed", [0.501] + [0.5] * 100),
        ],
    ),
}

test_answers = answer_tests(ANSWERS)
