"""Play the blocks of some jobs, here or on joblib's workers, and put their results together."""

import pickle
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial

lazy import cloudpickle
lazy from joblib import Parallel, delayed, effective_n_jobs

from ..validation import whole_number
from .block import Block
from .jobs import Job
from .progress import Progress
from .results import Result

type Task = tuple[Job, int]  # a job, and the number of one of its blocks


def run_jobs(jobs: list[Job], workers: int, show_progress: bool) -> Iterator[Result]:
    """Yield the result of each job in turn."""
    workers = _count(workers)
    for job in jobs:
        job.check_work(workers)
    tasks = [(job, block) for job in jobs for block in range(job.blocks)]
    with closing(Progress(len(tasks), show_progress)) as progress:
        blocks = _on_workers(tasks, workers, progress) if workers > 1 else iter(())
        for job, number in tasks:
            if number == 0:
                record = Block.empty(job.start(job.runs), job.checkpoints)
            record.put(job.rows(number), next(blocks, None) or _play(job, number, progress))
            progress.report((id(job), number), 1.0)
            if number == job.blocks - 1:
                record.best_pulls /= job.runs
                about = (job.policy.name, job.policy, job.bandit, job.horizon, job.seed)
                yield Result(*about, **vars(record))


def _play(job: Job, number: int, progress: Progress) -> Block:
    return job.play(number, partial(progress.report, (id(job), number)))


def _on_workers(tasks: list[Task], workers: int, progress: Progress) -> Iterator[Block]:
    """Yield the blocks in order, up to the first in which a learner's code changed its own state.

    Later runs may depend on that change, so they are left for the caller to play one after another.
    """
    in_python = any(job.plain_python for job, _ in tasks)
    packed = {job: _packed(job) for job, number in tasks if in_python and number == 0}
    calls = (
        delayed(_play_packed)(packed[job], number)
        if packed
        else delayed(_play)(job, number, progress)
        for job, number in tasks
    )
    # Compiled loops and NumPy let go of Python's lock, so threads serve and start at once.
    blocks = Parallel(workers, prefer="processes" if packed else "threads", return_as="generator")(
        calls
    )
    for block in blocks:
        if block is None:
            with warnings.catch_warnings(action="ignore"):  # that tasks are cancelled
                blocks.close()
            return
        yield block


def _packed(job: Job) -> bytes:
    """Pickle a job with the user's own modules as they are now, not as they are on disk."""
    installed = (sys.prefix, sys.base_prefix, *sysconfig.get_paths().values())
    with ExitStack() as undo:
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            own = (
                file.endswith(".py") and not file.startswith(installed) and "-packages" not in file
            )
            if own and name.partition(".")[0] != "banditlab" and name == module.__name__:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(job)


def _play_packed(packed: bytes, number: int) -> Block | None:
    job = pickle.loads(packed)
    before = cloudpickle.dumps(job)
    block = _play(job, number, Progress(1, show=False))
    return block if cloudpickle.dumps(job) == before else None


def _count(workers: int) -> int:
    if workers == -1:
        return int(effective_n_jobs(-1))
    return whole_number("workers", workers)
