"""Play an answer that is a policy. The check draws the rewards and keeps the score."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..bandits import Bandit
from ..policies import Policy, State, as_policy
from .answer import Answer
from .verdict import Wrong


class Played(NamedTuple):
    """The outcome of `play`, a row for each run."""

    regret: Floats
    pulls: Ints
    batches: Ints


class _Player:
    """The learner's side of the game, which sees each batch's rewards only once it is over."""

    policy: Policy

    def __init__(self, state: State) -> None:
        self.state = state

    def first_batch(self, raw: Any, rng: Generator) -> Ints:
        self.policy = as_policy(raw)
        self.policy.check(self.state)
        return self.policy.allocate(self.state, rng)

    def next_batch(self, raw: Any, pulls: Ints, totals: Floats, rng: Generator) -> Ints:
        self.state = self.policy.observe(self.state, pulls, totals, rng)
        return self.policy.allocate(self.state, rng)


def play(
    answer: Answer,
    bandit: Bandit,
    horizon: int,
    runs: int,
    *,
    batches: int,
    seed: int | None = None,
) -> Played:
    """Simulate an answer that is anything `bl.simulate` takes, in at most so many batches.

    The rewards are new in each check, unless there is a `seed`.

    Examples
    --------
    >>> from banditlab.checks.answer import Live
    >>> answer = Live("policy", [], lambda size: [size // 2, size // 2])
    >>> play(answer, bl.BernoulliBandit([1, 0]), horizon=10, runs=2, batches=3).regret.tolist()
    [5.0, 5.0]
    """
    rng = answer.rng if seed is None else np.random.default_rng([seed, horizon])
    player = _Player(State.start(runs, bandit.arms, horizon, bandit.sd, bandit.binary))
    pulls = np.zeros((runs, bandit.arms), dtype=np.int64)
    used = np.zeros(runs, dtype=np.int64)
    wanted = answer.via(player.first_batch, rng)
    while True:
        batch = _valid(wanted, pulls.shape, left=horizon - pulls.sum(axis=1))
        used += batch.any(axis=1)
        pulls += batch
        done = pulls.sum(axis=1).min()
        if done == horizon:
            return Played(bandit.regret(pulls), pulls, used)
        if used.max() == batches:
            raise Wrong(
                "Your policy needs more batches than are allowed.",
                got=f"{done:,} of {horizon:,} pulls made after {batches} batches",
            )
        wanted = answer.via(player.next_batch, batch, bandit.draw(batch, rng), rng)


def _valid(wanted: Any, shape: tuple[int, ...], left: Ints) -> Ints:
    batch = np.array(wanted, dtype=float)
    if batch.shape != shape:
        raise Wrong(
            "A batch must give pulls for each run and arm.", got=batch.shape, expected=shape
        )
    size = batch.sum(axis=1)
    fine = np.all((batch >= 0) & (batch % 1 == 0), axis=1) & (size <= left)
    fine &= size >= np.minimum(left, 1)
    if not fine.all():
        run = fine.argmin()
        message = "A batch must be whole numbers of pulls, from 1 in all up to what is left."
        raise Wrong(message, got=batch[run], pulls_left=left[run])
    return batch.astype(np.int64)
