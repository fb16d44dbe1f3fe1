"""The reading that is marked right is the one that the student's own result supports."""

import contextlib
import io
from itertools import islice

import matplotlib.pyplot as plt
import numpy as np
import pytest

import banditlab as bl
from banditlab.checks import Given, find
from banditlab.checks.notebook import OWN_RESULT
from tests.checks.answers import read


def who_plays_better(regret, **_):
    lead = regret["Ben"].mean() - regret["Ada"].mean()
    assert abs(lead) > 1.5 and 0.25 < np.mean(regret["Ben"] < regret["Ada"]) < 0.7
    return "Ada's policy" if lead > 0 else "Ben's policy"


def source_of_regret(result, **_):
    ratio = np.median(result.regret) / result.mean
    assert result.mean > 300 and (ratio < 0.02 or ratio > 0.95)
    return "stuck" if ratio < 0.5 else "every run keeps paying"


def promise(misses, **_):
    assert max(misses.values()) < 0.01 or min(misses.values()) > 0.1
    return "kept" if misses[10] < 0.05 else "broken"


def length_of_test(run, exploring, exploiting, **_):
    bandit = bl.GaussianBandit([run.gap, 0])
    now, longer = (bl.theory.etc_regret(bandit, 50_000, n) for n in (run.n, run.n + 1))
    assert exploiting > 50 * exploring if longer < now else exploring > 50 * exploiting
    return "longer" if longer < now else "shorter"


def growth(regret, result, **_):
    ratio = regret[2] / regret[1]
    assert ratio < 1.7 or (ratio > 7.5 and result.pulls[:, 1].mean() > 0.38 * 30_000)
    return "nearly linear" if ratio > 3 else "logarithmic"


def end_to_move(run, gaps, regret, **_):
    def worst(grid):
        bandits = [bl.GaussianBandit([gap, 0]) for gap in gaps]
        return max(bl.simulate(bl.BaSE(grid), b, runs=2_000, seed=1).mean for b in bandits)

    first, last, horizon = run.grid
    ramp = np.argmax(regret) == len(gaps) - 1
    moved = [first // 2, last, horizon] if ramp else [first, 2 * last, horizon]
    assert worst(moved) < 0.9 * max(regret)
    return "first look sooner" if ramp else "last look later"


def way_for_gamma(run, result, bandit, lost, **_):
    share = result.regret[lost].sum() / result.regret.sum()
    other = bl.BaSE(bl.minimax_grid(50_000, 3), gamma=0.1)
    assert bl.simulate(other, bandit, runs=10_000, seed=1).mean < 0.9 * result.mean
    assert share > 0.6 if run.gamma < 0.1 else share < 0.01
    return "larger" if run.gamma < 0.1 else "smaller"


def contest(results, **_):
    best, other = sorted(results, key=lambda name: results[name].mean)
    assert results[other].mean - results[best].mean > 10 * max(r.se for r in results.values())
    assert results[best].regret.max() >= results[other].regret.min(), "the runs overlap"
    return f"The {best} grid"


def design(run, gaps, regret, **_):
    worst = {name: curve[gaps <= run.max_gap + 1e-9].max() for name, curve in regret.items()}
    assert max(worst.values()) > 1.25 * min(worst.values())
    return f"the {min(worst, key=worst.get)} test"


def winners(gain, se, **_):
    z = gain["second"].mean() / se
    assert gain["first"].mean() > 0.4 and (abs(z) < 3 or z > 25)
    return "is real" if z > 3 else "all luck"


def trust(rejects, **_):
    pooled, batched = (rejected.mean() for rejected in rejects.values())
    assert abs(batched - 0.05) < 0.006 and (abs(pooled - 0.05) < 0.006 or pooled > 0.2)
    return "Both tests" if pooled < 0.1 else "Only the batched"


SUPPORTED = {
    "01.8": who_plays_better,
    "02.8": source_of_regret,
    "03.8": promise,
    "04.9": length_of_test,
    "05.8": growth,
    "06.9": end_to_move,
    "07.7": way_for_gamma,
    "08.8": contest,
    "11.8": design,
    "12.8": winners,
    "13.9": trust,
}


@pytest.mark.parametrize(
    "count", [pytest.param(2, id="both"), pytest.param(18, id="all", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("id", SUPPORTED)
def test_the_result_supports_the_right_reading(id, count, monkeypatch):
    monkeypatch.setattr(bl.plots, "show", lambda alt: plt.close())
    exercise, cells = find(id), read("solutions", id[:2])["cells"]
    [source] = ["".join(c["source"]) for c in cells if OWN_RESULT in c["metadata"].get("tags", [])]
    supported = set()
    for numbers in islice(exercise.numbers, count):
        given, names = Given(numbers), {"np": np, "bl": bl}
        given._readings = {text: text for text in exercise.readings(given)}
        with contextlib.redirect_stdout(io.StringIO()), plt.rc_context():
            exec(source, names := names | {"run": given})
        supported.add(words := SUPPORTED[id](**names))
        assert words in exercise.key_for(given).expected, numbers
    assert len(supported) == 2, "a classmate's reading should not always be one's own"
