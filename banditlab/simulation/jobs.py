"""One policy on one bandit, checked against the limits and cut into blocks of runs."""

from collections.abc import Callable, Iterable

import numpy as np
import psutil

from ..arrays import Ints
from ..bandits import Bandit
from ..policies import IndexPolicy, PolicyLike, State, as_policy
from ..validation import whole_number
from . import costs
from .block import Block
from .loop import Play, initial_state
from .shortcuts import best_loop

RUNS = 1_000
CHECKPOINTS = 100

type Checkpoints = int | Iterable[int] | None


class Job:
    """The runs of one simulation.

    A block's size and random stream depend on the job alone, never on who plays it. That is why a
    seed gives one result on any number of workers.
    """

    def __init__(
        self,
        policy: PolicyLike,
        bandit: Bandit,
        horizon: int | None,
        runs: int | None,
        seed: int,
        checkpoints: Checkpoints,
    ) -> None:
        self.policy, self.bandit, self.seed = as_policy(policy), bandit, seed
        state = initial_state(self.policy, bandit, horizon)
        self.horizon, self.runs = state.horizon, _runs(runs, bandit)
        ends = costs.fixed_ends(self.policy, state)
        self.checkpoints = _checkpoints(checkpoints, ends, self.horizon)
        self.decisions = costs.decisions(self.policy, state)
        self.loop = best_loop(self.policy, bandit, state)
        self.plain_python = self.loop.limits == costs.PYTHON
        self.block_runs = self.loop.most_runs or self._block_runs()
        self.blocks = -(-self.runs // self.block_runs)

    def _block_runs(self) -> int:
        """Return enough runs to spread a block's overhead, and few enough to stay in the cache."""
        arms = self.bandit.arms
        if self.loop.limits == costs.NUMPY:
            return max(1, 2**16 // arms)
        for_short_runs = min(2**20 // self.decisions, 2**12) // arms
        for_sharing = -(-self.runs // 4)  # a small job still keeps several workers busy
        return max(32, for_short_runs, min(for_sharing, 768 // arms))

    def check_work(self, workers: int) -> None:
        """Refuse a job that would take one worker many hours, and warn of a slow formula."""
        policy, arms, limits = self.policy, self.bandit.arms, self.loop.limits
        if self.decisions > limits.run:
            raise ValueError(
                f"horizon={self.horizon:,} is too long for {policy.name}, which decides pull "
                f"by pull: its limit is {limits.run:,}. Shorten the horizon, or use a batched "
                "policy such as bl.BaSE or bl.Batched(bl.UCB1(), grid), whose cost stays level."
            )
        work, limit = self.decisions * self.runs, limits.worker // costs.arms_weight(policy, arms)
        if work > limit * workers:
            raise ValueError(
                f"runs={self.runs:,} of {policy.name} at horizon={self.horizon:,} take {work:,} "
                f"decisions, and with {arms:,} arms the limit is {limit:,} a worker. "
                "Use fewer runs, a shorter horizon, a batched policy, or more workers."
            )
        formula = isinstance(getattr(policy, "policy", policy), IndexPolicy)
        if formula and self.plain_python and work * arms > costs.SLOW:
            costs.warn_slow(
                policy,
                "A formula is compiled if it only reads numbers, and uses arithmetic, `if`, `rng`, "
                "and functions such as sqrt, log and min.",
            )

    @property
    def bytes(self) -> int:
        """The size of the result."""
        return self.runs * (17 * self.bandit.arms + 8 + 8 * len(self.checkpoints))

    def rows(self, block: int) -> slice:
        """Return the runs that belong to a block."""
        return slice(block * self.block_runs, min((block + 1) * self.block_runs, self.runs))

    def start(self, runs: int) -> State:
        """Return the state of so many runs before their first pull."""
        return State.start(runs, self.bandit.arms, self.horizon, self.bandit.sd, self.bandit.binary)

    def play(self, block: int, report: Callable[[float], None]) -> Block:
        """Play the runs of one block."""
        rows = self.rows(block)
        rng = np.random.Generator(
            np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=(block,)))
        )
        state = self.start(rows.stop - rows.start)
        return self.loop.play(
            Play(self.bandit.for_runs(rows), state, self.checkpoints, rng, report)
        )


def check_memory(jobs: list[Job]) -> None:
    """Refuse jobs whose results, held together, would take over half of the machine's memory."""
    needed, limit = sum(job.bytes for job in jobs), psutil.virtual_memory().total / 2
    if needed > limit:
        raise ValueError(
            f"runs={jobs[0].runs:,} would need {needed / 1e9:,.1f} GB for the result, and the "
            f"limit is {limit / 1e9:.1f} GB, half of this machine's memory. Use fewer runs, or "
            "checkpoints=1 to keep only the final regret."
        )


def resolve_seed(seed: int | None) -> int:
    """Return the seed, or a fresh one for None."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return whole_number("seed", seed, minimum=0, maximum=np.inf)


def _runs(asked: int | None, bandit: Bandit) -> int:
    runs = (bandit.instances or RUNS) if asked is None else whole_number("runs", asked)
    if bandit.instances not in (None, runs):
        raise ValueError(
            f"runs={asked} does not match the bandit's {bandit.instances:,} rows of means: each "
            "run plays its own row. Leave runs out, or repeat the rows with np.repeat."
        )
    return runs


def _checkpoints(asked: Checkpoints, ends: tuple[int, ...] | None, horizon: int) -> Ints:
    """Return the times at which to record regret. The horizon is always the last."""
    if asked is None and ends is not None and len(ends) <= CHECKPOINTS:
        return np.array(ends)
    if isinstance(asked, Iterable):
        times = [whole_number(f"checkpoints[{i}]", t, maximum=horizon) for i, t in enumerate(asked)]
        return np.unique([*times, horizon])
    count = CHECKPOINTS if asked is None else whole_number("checkpoints", asked, maximum=10**7)
    count = min(count, horizon)
    return np.array([i * horizon // count for i in range(1, count + 1)])
