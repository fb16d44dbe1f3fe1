"""The program in a student's kernel. Nothing here is trusted: it reports what the code returned.

It reads one request a line, as JSON, and writes one reply a line.
"""

import ast
import builtins
import contextlib
import dataclasses
import gc
import json
import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any

lazy from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
lazy from traitlets.config import Config

lazy from ..checks import remote
lazy from ..checks.limits import TimeUp, time_limit
lazy from ..checks.sheet import load_sheet

MEMORY_BYTES = 2 * 10**9
FILE_BYTES = 10**8

type Reply = dict[str, Any]


class Probes:
    """An IPython shell that shows nothing, and the requests that the grader can make of it."""

    def __init__(self) -> None:
        shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        shell.showtraceback = shell.showsyntaxerror = shell.display_pub.publish = _ignore
        shell.enable_gui = _ignore
        builtins.input = _no_input
        shell.ask_exit = sys.exit
        exec("import numpy as np, banditlab as bl", shell.user_ns)  # if the setup cell was deleted
        self._shell = shell
        self._answer: Any = ...

    def execute(self, source: str, seconds: float) -> Reply:
        """Run one cell, and say how it failed, if it did."""
        try:
            with time_limit(seconds):
                result = self._shell.run_cell(source, silent=True)
                if result.error_in_exec:
                    self._finish_imports(source)
        except TimeUp:
            return {"stop": ["time"]}
        return _failure(result)

    def _finish_imports(self, source: str) -> None:
        """A line that works only on the student's machine must not take the imports with it."""
        for node in ast.parse(self._shell.transform_cell(source)).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                with contextlib.suppress(Exception):
                    exec(ast.unparse(node), self._shell.user_ns)

    def take(self, answer: str, seconds: float) -> Reply:
        """Evaluate the expression that a check was given, for `record` or `serve` to work on."""
        self._answer = ...
        if answer.isidentifier():
            self._answer = self._shell.user_ns.get(answer, ...)
            return {}
        reply = self.execute(f"_answer = ({answer}\n)", seconds)
        self._answer = self._shell.user_ns.pop("_answer", ...)
        return reply

    def record(self, id: str, seed: int, student: str, seconds: float) -> Reply:
        """Run an exercise's check, and hand over the record, not the verdict."""
        exercise = dataclasses.replace(load_sheet(id[:2]).exercises[id], seconds=seconds)
        return exercise.run(self._answer, seed, student)[1]

    def serve(self, message: str, seconds: float) -> Reply:
        """Answer one call of a check that stays with the grader."""
        return remote.serve(self._answer, message)


def _failure(result: ExecutionResult) -> Reply:
    error = result.error_before_exec or result.error_in_exec
    if error is None or type(error) is NotImplementedError:
        return {}
    if isinstance(error, TimeUp | MemoryError):
        return {"stop": ["time" if isinstance(error, TimeUp) else "memory"]}
    if result.error_before_exec and isinstance(error, SyntaxError):
        text, line = f"{error.msg} (line {error.lineno})", error.lineno
    else:
        text, line = str(error), next(_lines_in_cell(error), None)
    return {"stop": ["error", f"{type(error).__name__}: {text}"[:300]], "line": line}


def _lines_in_cell(error: BaseException) -> Iterator[int]:
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "<module>":
            yield line


def _no_input(*prompt: Any) -> str:
    raise EOFError("nobody can type input while a notebook is marked")


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


def main() -> None:
    """Serve the grader until it hangs up, with memory and file sizes capped."""
    if sys.platform == "linux":
        import resource

        caps = {"DATA": MEMORY_BYTES, "FSIZE": FILE_BYTES, "CORE": 0}
        for name, cap in caps.items():
            with contextlib.suppress(ValueError):  # the cap is lower already
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (cap, cap))
    # The pipes move out of the way of whatever a student's code reads and prints.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    gc.disable()  # collecting during imports would add a third to the start of every kernel
    sys.modules["jedi"] = None  # type: ignore[assignment]
    probes, kernel = Probes(), os.getpid()
    gc.freeze()
    gc.enable()
    reply: Reply = {}
    while os.getpid() == kernel:  # a process that the student's code forked has no say
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
        if not (line := requests.readline()):
            break
        request, *args = json.loads(line)
        reply = getattr(probes, request)(*args)
    os._exit(0)
