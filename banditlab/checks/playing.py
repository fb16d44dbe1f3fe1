"""Games for an answer that is a policy. The check draws the rewards and keeps the score."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..bandits import Bandit
from ..policies import BatchPolicy, Policy, State, as_policy
from .answer import Answer
from .verdict import Wrong
lazy from ..simulation.loop import Play
lazy from ..simulation.run_by_run import play_batch_function

_WHOLE = "A batch must be whole numbers of pulls, from 1 in all up to what is left."


class Played(NamedTuple):
    """The outcome of `play`, a row for each run."""

    regret: Floats
    pulls: Ints
    batches: Ints


class _Relay(Bandit):
    """A bandit on the learner's side, which knows no mean and asks the check for each batch."""

    def __init__(self, arms: int, pay: Callable[[Ints], list[float]]) -> None:
        super().__init__([0] * arms)
        self.pay = pay

    def draw(self, pulls: Ints, rng: Generator) -> Floats:
        return np.array(self.pay(pulls))


class _Player:
    """The learner's side of the game, which sees each batch's rewards only once it is over."""

    policy: Policy

    def __init__(self, state: State) -> None:
        self.state = state

    def is_a_function(self, raw: Any) -> bool:
        self.policy = as_policy(raw)
        self.policy.check(self.state)
        return type(self.policy) is BatchPolicy

    def every_run(self, raw: Any, pay: Callable[[Ints], list[float]], rng: Generator) -> bool:
        assert isinstance(self.policy, BatchPolicy)
        relay, ends = _Relay(self.state.arms, pay), np.array([self.state.horizon])
        play_batch_function(self.policy, Play(relay, self.state, ends, rng, lambda share: None))
        return True

    def first_batch(self, raw: Any, rng: Generator) -> Ints:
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
    loop = _one_by_one if answer.via(player.is_a_function) else _all_in_step
    pulls, used = loop(answer, player, bandit, rng, batches)
    return Played(bandit.regret(pulls), pulls, used)


def _all_in_step(
    answer: Answer, player: _Player, bandit: Bandit, rng: Generator, batches: int
) -> tuple[Ints, Ints]:
    horizon, pulls = player.state.horizon, np.zeros(player.state.pulls.shape, dtype=np.int64)
    used = np.zeros(len(pulls), dtype=np.int64)
    wanted = answer.via(player.first_batch, rng)
    while True:
        batch = _valid(wanted, pulls.shape, left=horizon - pulls.sum(axis=1))
        used += batch.any(axis=1)
        pulls += batch
        done = int(pulls.sum(axis=1).min())
        if done == horizon:
            return pulls, used
        if used.max() == batches:
            raise _too_slow(done, horizon, batches)
        wanted = answer.via(player.next_batch, batch, bandit.draw(batch, rng), rng)


def _one_by_one(
    answer: Answer, player: _Player, bandit: Bandit, rng: Generator, batches: int
) -> tuple[Ints, Ints]:
    """Let a function finish each run before the next, as it may keep notes in a global."""
    horizon, (runs, arms) = player.state.horizon, player.state.pulls.shape
    pulls, used = np.zeros((runs, arms), dtype=np.int64), [0] * runs
    run, done, instance = 0, 0, bandit

    def pay(batch: list[int]) -> list[float]:
        nonlocal run, done, instance
        counts = np.array(batch)
        if counts.shape != (arms,) or counts.dtype.kind != "i" or min(batch) < 0:
            raise Wrong(_WHOLE, got=batch)
        if not done:
            instance = bandit.for_runs(run)
        pulls[run] += counts
        used[run], done = used[run] + 1, done + sum(batch)
        if done == horizon:  # these rewards decide nothing
            run, done = run + 1, 0
            return [0.0] * arms
        if used[run] == batches:
            raise _too_slow(done, horizon, batches)
        return instance.draw(counts, rng).tolist()

    answer.via(player.every_run, pay, rng)
    if run < runs:
        raise Wrong("Your policy did not finish every run.")
    return pulls, np.array(used)


def _too_slow(done: int, horizon: int, batches: int) -> Wrong:
    made = f"{done:,} of {horizon:,} pulls made after {batches} batches"
    return Wrong("Your policy needs more batches than are allowed.", got=made)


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
        raise Wrong(_WHOLE, got=batch[run], pulls_left=left[run])
    return batch.astype(np.int64)
