"""One policy on one bandit, checked against the limits and cut into blocks of runs."""

from collections.abc import Iterable

import numpy as np
import psutil

from ..arrays import Ints
from ..bandits import Bandit
from ..policies import Batched, IndexPolicy, PolicyLike, State, as_policy
from ..policies.from_function import FunctionPolicy
from ..validation import whole_number
from .loop import Block, Report, initial_state
from .sequential import best_loop, play_index, play_rounds

CHECKPOINTS = 100
# The most decisions in one run, and in one worker's share of the runs: about an hour's work.
COMPILED_LIMITS = (10**10, 10**11)
NUMPY_LIMITS = (10**8, 10**10)
PYTHON_LIMITS = (10**7, 10**9)

Checkpoints = int | Iterable[int] | None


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
        runs: int,
        seed: int,
        checkpoints: Checkpoints,
    ) -> None:
        self.policy, self.bandit, self.seed = as_policy(policy), bandit, seed
        state = initial_state(self.policy, bandit, horizon)
        self.horizon, self.runs = state.horizon, whole_number("runs", runs)
        self.checkpoints = _checkpoints(checkpoints, self.policy.fixed_ends(state), self.horizon)
        self.calls = self.policy.calls(state)
        self.loop = best_loop(self.policy, bandit, state)
        self.compiled = self.loop in (play_index, play_rounds)
        inner = self.policy.policy if isinstance(self.policy, Batched) else self.policy
        uncompiled = isinstance(inner, IndexPolicy) and not inner.compiles(state)
        self.plain_python = uncompiled or isinstance(inner, FunctionPolicy)
        self.block_runs = self._block_runs()
        self.blocks = -(-self.runs // self.block_runs)

    def _block_runs(self) -> int:
        """Return enough runs to spread a block's overhead, and few enough to stay in the cache."""
        arms = self.bandit.arms
        if not (self.compiled or self.plain_python):
            return max(1, 2**16 // arms)
        for_short_runs = min(2**20 // self.calls, 2**12) // arms
        for_sharing = -(-self.runs // 4)  # a small job still keeps several workers busy
        return max(32, for_short_runs, min(for_sharing, 768 // arms))

    def check_work(self, workers: int) -> None:
        """Refuse a job that would take one worker many hours."""
        limits = PYTHON_LIMITS if self.plain_python else NUMPY_LIMITS
        one_run, one_worker = COMPILED_LIMITS if self.compiled else limits
        if self.calls > one_run:
            raise ValueError(
                f"horizon={self.horizon:,} is too long for {self.policy.name}, which decides pull "
                f"by pull: its limit is {one_run:,}. Shorten the horizon, or use a batched policy "
                "such as bl.BaSE or bl.Batched(bl.UCB1(), grid), whose cost does not grow with it."
            )
        if self.calls * self.runs > one_worker * workers:
            raise ValueError(
                f"runs={self.runs:,} of {self.policy.name} at horizon={self.horizon:,} take "
                f"{self.calls * self.runs:,} decisions, and the limit is {one_worker:,} a worker. "
                "Use fewer runs, a shorter horizon, a batched policy, or more workers."
            )

    @property
    def bytes(self) -> int:
        """The size of the result."""
        return self.runs * (17 * self.bandit.arms + 8 + 8 * len(self.checkpoints))

    def rows(self, block: int) -> slice:
        """Return the runs that belong to a block."""
        return slice(block * self.block_runs, min((block + 1) * self.block_runs, self.runs))

    def play(self, block: int, report: Report) -> Block:
        """Play the runs of one block."""
        rows, bandit = self.rows(block), self.bandit
        runs = rows.stop - rows.start
        state = State.start(runs, bandit.arms, self.horizon, bandit.sd, bandit.binary)
        stream = np.random.SeedSequence(self.seed, spawn_key=(block,))
        rng = np.random.Generator(np.random.SFC64(stream))
        return self.loop(self.policy, bandit, state, self.checkpoints, rng, report)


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
