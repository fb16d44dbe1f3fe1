"""The processes that mark many files at once, and leave nothing behind however the run ends."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import Any
lazy import resource

import psutil
lazy from joblib import cpu_count
lazy from tqdm import tqdm

from .marker import Marker, Readable
from .outcome import Outcome
from .probes import MEMORY_BYTES

_marker: Marker  # in a worker


def mark_all(
    marker: Marker,
    files: Sequence[Readable | bytes],
    workers: int | None = None,
    bar: bool = True,
    done: Callable[[int, Outcome], object] | None = None,
) -> list[Outcome]:
    """Mark each file, on every core that this process may use unless `workers` says otherwise.

    `done` is told each file's place and outcome as soon as it is known.
    """
    if not files:
        return []
    workers = min(workers or cpu_count(), len(files))  # joblib knows of a container's quota
    others = set(multiprocessing.active_children())
    with (
        tempfile.TemporaryDirectory(prefix="banditlab-", ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(workers, initializer=_prepare, initargs=(marker, scratch)) as pool,
    ):
        if marker.sandbox.method == "user":
            Path(scratch).chmod(0o711)  # each student's own folder is in there
        try:
            places = {pool.submit(_mark, file): place for place, file in enumerate(files)}
            ready = as_completed(places)
            for future in tqdm(ready, total=len(files), unit="file", leave=False) if bar else ready:
                outcome = future.result()
                if done:
                    done(places[future], outcome)
            return [future.result() for future in places]
        except BrokenProcessPool:
            raise OSError(
                f"one of the {workers} processes that run notebooks was killed, "
                "perhaps for want of memory"
            ) from None
        except BaseException:
            # From out here, because Windows ends a worker without letting it clean up.
            for worker in set(multiprocessing.active_children()) - others:
                _kill_family(worker.pid)
            raise


def _mark(file: Readable | bytes) -> Outcome:
    return _marker(file)


def _prepare(marker: Marker, scratch: str) -> None:
    global _marker
    _marker, tempfile.tempdir = marker, scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _quit)
    threading.Thread(target=_quit_with_parent, daemon=True).start()
    if sys.platform == "linux":  # a check works on the student's values, which may be absurd
        cap = psutil.Process().memory_info().data + MEMORY_BYTES
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))


def _quit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _quit()


def _quit(*signal_and_frame: Any) -> None:
    _kill_family(os.getpid())


def _kill_family(worker: int | None) -> None:
    with suppress(psutil.Error):
        head = psutil.Process(worker)
        if worker != os.getpid():
            head.suspend()  # or it would start a new kernel in place of the one that is killed
        for process in (*head.children(recursive=True), head):
            with suppress(psutil.Error):
                process.kill()
