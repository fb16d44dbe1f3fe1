"""Sequential policies beside xbandits and pymab, in pulls a second on one core."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import banditlab as bl

from .report import Row, seconds

T = 50_000
GAUSSIAN = bl.GaussianBandit([0.6, 0.5, 0.5])
BERNOULLI = bl.BernoulliBandit([0.6, 0.5, 0.5])


class Timed(NamedTuple):
    ns_a_pull: float
    regret: np.ndarray


def ours(policy: bl.Policy, bandit: bl.Bandit, horizon: int, runs: int) -> Timed:
    work = partial(bl.simulate, policy, bandit, horizon, runs, seed=0)
    regret = work().regret
    return Timed(seconds(work) * 1e9 / (runs * horizon), regret)


def in_peer(peer: str, bandit: bl.Bandit, horizon: int, runs: int, **settings: object) -> Timed:
    arms = {"means": bandit.means.tolist(), "binary": bandit.binary}
    asked = json.dumps({"peer": peer, "horizon": horizon, "runs": runs, **arms, **settings})
    script = [os.environ.get("UV", "uv"), "run", "-q", "--python=3.14", "--script"]
    time, regret = json.loads(
        subprocess.check_output([*script, Path(__file__).with_name("peers.py"), asked])
    )
    return Timed(time * 1e9 / (runs * horizon), np.array(regret))


def versus(what: str, mine: Timed, peer: str, theirs: Timed, target: float) -> Row:
    """Return the ratio of speeds, after checking that both sides reach the same regret."""
    detail = f"{mine.ns_a_pull:,.1f} against {theirs.ns_a_pull:,.0f} ns a pull"
    if len(mine.regret) > 1:
        a, b = mine.regret, theirs.regret
        error = np.sqrt(max(a.var(), b.var()) * (1 / len(a) + 1 / len(b)))
        if abs(a.mean() - b.mean()) > 4 * error:
            raise AssertionError(f"{what}: regret {a.mean():.1f}, but {b.mean():.1f} in {peer}")
        detail += f"; regret {a.mean():,.0f} and {b.mean():,.0f}, ± {error:.0f}"
    return Row(what, theirs.ns_a_pull / mine.ns_a_pull, f"× {peer}", at_least=target, detail=detail)


def ucb1_rows() -> Iterator[Row]:
    rng, room = np.random.default_rng(0), np.empty(10**6)
    for kind, bandit, draw in [
        ("Gaussian", GAUSSIAN, rng.standard_normal),
        ("Bernoulli", BERNOULLI, rng.random),
    ]:
        mine = ours(bl.UCB1(), bandit, T, 1_000)
        theirs = in_peer("xbandits", bandit, T, 1_000)
        yield versus(f"UCB1, {kind}, 1,000 runs", mine, "xbandits", theirs, 20)
        draw_ns = seconds(partial(draw, out=room), 9) * 1e3
        detail = f"NumPy draws a reward in {draw_ns:.1f} ns"
        yield Row(
            "The same, a pull", mine.ns_a_pull / draw_ns, "× a draw", at_most=2, detail=detail
        )

    many = bl.GaussianBandit([0.6] + [0.5] * 99)
    for what, bandit, horizon, runs in [
        ("UCB1, one run", GAUSSIAN, T, 1),
        ("UCB1, K = 100, T = 5,000, 200 runs", many, 5_000, 200),
    ]:
        peers = {
            "xbandits": in_peer("xbandits", bandit, horizon, runs),
            "pymab": in_peer("pymab", bandit, horizon, min(runs, 9), name="UCB1"),
        }
        faster = min(peers, key=lambda peer: peers[peer].ns_a_pull)
        yield versus(what, ours(bl.UCB1(), bandit, horizon, runs), faster, peers[faster], 5)


def pymab_rows() -> Iterator[Row]:
    # pymab's elimination threshold grows with log t. This scale makes it equal ours at t = T/3,
    # which is about when arms are dropped.
    scale = np.sqrt(2 * np.log(3 * T) / np.log(12 * (T / 3) ** 2 / 0.05))
    for name, policy, bandit, target, settings in [
        ("Gaussian Thompson", bl.Thompson(), GAUSSIAN, 100, {"prior_precision": 1e-6}),
        ("Beta Thompson", bl.Thompson(), BERNOULLI, 40, {}),
        ("ε-greedy", bl.EpsilonGreedy(0.1), GAUSSIAN, 20, {}),
        (
            "Successive elimination",
            bl.SuccessiveElimination(),
            GAUSSIAN,
            20,
            {"confidence_scale": scale},
        ),
        ("KL-UCB", bl.KLUCB(), BERNOULLI, 12, {"c": 1e-9}),
    ]:
        theirs = in_peer("pymab", bandit, T, 30, name=name, **settings)
        yield versus(name, ours(policy, bandit, T, 100), "pymab", theirs, target)


def own_formula_rows() -> Iterator[Row]:
    policy = bl.IndexPolicy(lambda mean, n, t: mean + np.sqrt(2 * np.log(t) / n))
    compiling = seconds(lambda: bl.simulate(policy, GAUSSIAN, 10, runs=1), 1)
    ratio = ours(policy, GAUSSIAN, T, 1_000)[0] / ours(bl.UCB1(), GAUSSIAN, T, 1_000)[0]
    detail = f"after {compiling:.2f} s to compile it, once a kernel"
    yield Row("A learner's index formula", ratio, "× built-in time", at_most=1.5, detail=detail)


def measure() -> list[Row]:
    return [*ucb1_rows(), *pymab_rows(), *own_formula_rows()]
