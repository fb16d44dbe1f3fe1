"""A fresh Python process for one notebook, watched from outside."""

import contextlib
import json
import queue
import threading
import time
from typing import IO, Any

import psutil

from ..checks.limits import WALL_PER_CPU_SECOND
from .probes import MEMORY_BYTES
from .sandbox import Sandbox

START_SECONDS = 60
GRACE_SECONDS = 2  # the kernel gets this long to stop a loop itself, before it is killed
MOST_PROCESSES = 32
MOST_REPLY_BYTES = 64 * 10**6


class Killed(Exception):
    """The kernel is beyond use. The argument is "time", "memory" or "crash"."""


class Kernel:
    """Runs `probes` in the sandbox. It starts on first use, and again after it has been closed."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._undo = contextlib.ExitStack()
        self.running = False

    def call(self, request: str, *args: Any, seconds: float) -> dict[str, Any]:
        """Call a method of `Probes`, and return its reply. Raises `Killed`."""
        if not self.running:
            self._start()
        self._requests.put(json.dumps([request, *args, seconds]).encode() + b"\n")
        try:
            return dict(json.loads(self._reply(seconds)))
        except Exception as error:  # the student's code can make the kernel say anything
            self.close()
            raise (error if isinstance(error, Killed) else Killed("crash")) from None

    def close(self) -> None:
        """Kill the kernel, with every process that it started."""
        self.running = False
        self._undo.close()

    def _start(self) -> None:
        code = "from banditlab.grading.probes import main; main()"
        self._process = self._undo.enter_context(self._sandbox.python(code))
        self._requests, self._replies = queue.SimpleQueue[bytes](), queue.SimpleQueue[bytes]()
        pipes = self._process.stdin, self._process.stdout, self._requests, self._replies
        threading.Thread(target=_relay, args=pipes, daemon=True).start()
        self._undo.callback(self._requests.put, b"")
        with contextlib.suppress(Killed):
            self.running = bool(self._reply(START_SECONDS))
        if not self.running:
            self.close()
            raise OSError("Python would not start for a notebook")

    def _reply(self, seconds: float) -> bytes:
        """Wait for the next reply, unless the kernel dies or oversteps a limit first."""
        deadline = time.monotonic() + (seconds + GRACE_SECONDS) * WALL_PER_CPU_SECOND
        cpu_end = None
        while True:
            with contextlib.suppress(queue.Empty):
                return self._replies.get(timeout=0.25)
            if self._process.poll() is not None:
                raise Killed("crash")
            cpu, memory, processes = self._usage()
            cpu_end = cpu_end or cpu + seconds + GRACE_SECONDS
            if memory > MEMORY_BYTES or processes > MOST_PROCESSES:
                raise Killed("memory")
            if cpu > cpu_end or time.monotonic() > deadline:
                raise Killed("time")

    def _usage(self) -> tuple[float, int, int]:
        """Processor seconds, bytes of memory and number of processes."""
        family, seconds, memory = self._process.family(), 0.0, 0
        for process in family:
            with contextlib.suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
        return seconds, memory, len(family)


def _relay(
    stdin: IO[bytes],
    stdout: IO[bytes],
    requests: queue.SimpleQueue[bytes],
    replies: queue.SimpleQueue[bytes],
) -> None:
    """Work the pipes in a thread, since a student's code can block either for ever."""
    with contextlib.suppress(OSError), stdin, stdout:
        replies.put(stdout.readline(MOST_REPLY_BYTES))
        while request := requests.get():
            stdin.write(request)
            stdin.flush()
            replies.put(stdout.readline(MOST_REPLY_BYTES))
