"""Limits that keep a learner's code from hanging, flooding or disturbing its notebook."""

import builtins
import contextlib
import ctypes
import io
import math
import operator
import random
import signal
import threading
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

CPU_SECONDS = 5.0
WALL_PER_CPU_SECOND = 12  # how much longer to wait for another process, which may be in the queue
TICK = 0.05
PRINTED_CHARACTERS = 1_000


class TimeUp(BaseException):
    """Raised inside code that has used up its time. `except Exception` does not catch it."""


class Stopwatch:
    """The time that the calling thread has spent computing or sleeping, read from any thread.

    Time in the queue for a processor is left out, so that a limit is the same on a busy machine
    as on an idle one. Linux reports that time. Elsewhere, sleep is any stretch between two
    readings in which the process computed next to nothing.
    """

    def __init__(self) -> None:
        self.spent, self._paused, self._reading = 0.0, False, threading.RLock()
        self._statistics = Path(f"/proc/self/task/{threading.get_native_id()}/schedstat")
        self._last = self._clocks()

    def _clocks(self) -> tuple[float, float, float]:
        try:
            queued = int(self._statistics.read_bytes().split()[1]) / 1e9
        except OSError:
            queued = math.nan
        return time.monotonic(), time.process_time(), queued

    def read(self) -> float:
        """Bring `spent` up to date, and return it."""
        with self._reading:
            before, self._last = self._last, self._clocks()
            wall, computed, queued = map(operator.sub, self._last, before, strict=True)
            if not self._paused:
                guess = min(wall, TICK) if computed < TICK / 50 else computed
                self.spent += guess if math.isnan(queued) else wall - queued
            return self.spent

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        """Leave the block's time out."""
        self.read()
        self._paused = True
        try:
            yield
        finally:
            self.read()
            self._paused = False


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[Stopwatch]:
    """Raise `TimeUp` in the block once it has computed or slept for so long.

    >>> with contextlib.suppress(TimeUp), time_limit(0.01):
    ...     while True:
    ...         pass
    """
    thread, stopwatch = threading.get_ident(), Stopwatch()
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    running, late, finished, firing = True, False, threading.Event(), threading.Lock()
    # Only a signal wakes a sleeping thread, and only the main one. This one is harmless when late.
    wakes = hasattr(signal, "SIGURG") and threading.current_thread() is threading.main_thread()

    def wake(*args: Any) -> None:
        if running and late:
            raise TimeUp

    def watch() -> None:
        nonlocal late
        while not finished.wait(TICK) and running:
            if stopwatch.read() > seconds:
                with firing:
                    late = True
                    if running and wakes:
                        signal.pthread_kill(thread, signal.SIGURG)
                    elif running:
                        raise_in(ctypes.c_ulong(thread), ctypes.py_object(TimeUp))

    handler = signal.signal(signal.SIGURG, wake) if wakes else None
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield stopwatch
    finally:
        running = False  # first, because a late TimeUp can cut short any call below
        with firing:
            finished.set()
        if wakes:
            signal.signal(signal.SIGURG, handler or signal.SIG_DFL)


class Printed(io.TextIOBase):
    """A stream that keeps only the start of what is written to it."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < PRINTED_CHARACTERS:
            self.text = (self.text + text)[:PRINTED_CHARACTERS]
        return len(text)


def _no_input(*prompt: Any) -> str:
    raise EOFError("an answer cannot ask for input; use its arguments")


@contextlib.contextmanager
def contained(seed: int = 0) -> Iterator[Printed]:
    """Catch output, silence warnings, refuse `input` and seed the global generators.

    Everything is put back afterwards.

    >>> with contained() as printed:
    ...     print("hello")
    >>> printed.text
    'hello\\n'
    """
    printed = Printed()
    with contextlib.ExitStack() as undo:
        undo.enter_context(contextlib.redirect_stdout(printed))
        undo.enter_context(contextlib.redirect_stderr(printed))
        undo.enter_context(warnings.catch_warnings(action="ignore"))
        undo.enter_context(np.errstate(all="ignore"))
        undo.callback(setattr, builtins, "input", builtins.input)
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        setattr(builtins, "input", _no_input)  # noqa: B010
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        yield printed
