"""Play the blocks of some jobs, here or on joblib's workers, and put their results together."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from ..validation import whole_number
from .jobs import Job
from .loop import Block
from .progress import Progress
from .results import Result


def run_jobs(jobs: list[Job], workers: int, show_progress: bool) -> Iterator[Result]:
    """Yield the result of each job in turn."""
    workers = _count(workers)
    for job in jobs:
        job.check_work(workers)
    progress = Progress(sum(job.blocks for job in jobs), show_progress)
    tasks = ((job, (j, b), progress) for j, job in enumerate(jobs) for b in range(job.blocks))
    blocks: Iterable[Block]
    if workers == 1:
        blocks = (_play(*task) for task in tasks)
    else:
        from joblib import Parallel, delayed

        # Compiled loops and NumPy let go of Python's lock, so threads serve and start at once.
        prefer = "processes" if any(job.plain_python for job in jobs) else "threads"
        parallel = Parallel(workers, prefer=prefer, return_as="generator")
        blocks = parallel(delayed(_play)(*task) for task in tasks)
    try:
        keys = ((j, b) for j, job in enumerate(jobs) for b in range(job.blocks))
        for block, (j, b) in zip(blocks, keys, strict=True):
            job = jobs[j]
            if b == 0:
                whole_job = Block(*(_room_for(job.runs, part) for part in block))
            for target, part in zip(whole_job, block, strict=True):
                target[job.rows(b)] = part
            progress.report((j, b), 1.0)
            if b == job.blocks - 1:
                about = (job.policy.name, job.policy, job.bandit, job.horizon, job.seed)
                yield Result(*about, job.checkpoints, *whole_job)
    finally:
        progress.close()


def _play(job: Job, key: tuple[int, int], progress: Progress) -> Block:
    return job.play(key[1], partial(progress.report, key))


def _room_for(runs: int, part: np.ndarray) -> np.ndarray:
    return np.empty((runs, *part.shape[1:]), dtype=part.dtype, order="F")


def _count(workers: int) -> int:
    if workers == -1:
        from joblib import effective_n_jobs

        return int(effective_n_jobs(-1))
    return whole_number("workers", workers)
