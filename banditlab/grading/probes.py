"""The program in a student's kernel. Nothing here is trusted: it reports what the code returned.

It reads one request a line, as JSON, and writes one reply a line.
"""

import ast
import builtins
import contextlib
import dataclasses
import functools
import gc
import json
import linecache
import os
import sys
import traceback
from types import ModuleType
from typing import Any
lazy import asyncio
lazy import resource

lazy from IPython.core.interactiveshell import InteractiveShell
lazy from traitlets.config import Config

lazy from ..checks import remote
lazy from ..checks.limits import TimeUp, time_limit
lazy from ..checks.sheet import load_sheet

MEMORY_BYTES = 2 * 10**9
FILE_BYTES = 10**8

type Reply = dict[str, Any]


class Probes:
    """A notebook's variables, and the requests that the grader can make about them."""

    def __init__(self) -> None:
        self._module = sys.modules["__main__"] = ModuleType("__main__")
        self._names = vars(self._module)
        self._answer: Any = ...
        self._cells = 0
        vars(builtins).update(input=_no_input, display=_ignore, get_ipython=lambda: self._shell)
        exec("import numpy as np, banditlab as bl", self._names)  # if the setup cell was deleted

    @functools.cached_property
    def _shell(self) -> InteractiveShell:
        """IPython takes as long to load as a notebook to mark, so it waits for the first magic."""
        sys.modules["jedi"] = None  # type: ignore[assignment]
        config = Config(HistoryManager={"enabled": False})
        shell: Any = InteractiveShell.instance(config=config, user_module=self._module)
        shell.enable_gui = shell.display_pub.publish = _ignore
        shell.ask_exit = sys.exit
        return shell

    def execute(self, source: str, seconds: float) -> Reply:
        """Run one cell, and say how it failed, if it did."""
        self._cells += 1
        file = f"cell-{self._cells}"
        try:
            with time_limit(seconds):
                self._run(source, file)
        except TimeUp:
            return {"stop": ["time"]}
        except MemoryError:
            return {"stop": ["memory"]}
        except BaseException as error:
            return {} if type(error) is NotImplementedError else _failure(error, file)
        return {}

    def _run(self, source: str, file: str) -> None:
        try:
            tree = ast.parse(source, file)
        except SyntaxError:
            tree = ast.parse(source := self._shell.transform_cell(source), file)
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
        code = compile(tree, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        try:
            if awaited := eval(code, self._names):
                asyncio.run(awaited)
        except Exception:
            # A line that works only on the student's machine must not take the imports with it.
            for node in tree.body:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    with contextlib.suppress(Exception):
                        exec(ast.unparse(node), self._names)
            raise

    def take(self, answer: str, seconds: float) -> Reply:
        """Evaluate the expression that a check was given, for `record` or `serve` to work on."""
        if answer.isidentifier():
            self._answer = self._names.get(answer, ...)
            return {}
        reply = self.execute(f"_answer = ({answer}\n)", seconds)
        self._answer = self._names.pop("_answer", ...)
        return reply

    def record(self, id: str, seed: int, student: str, seconds: float) -> Reply:
        """Run an exercise's check, and hand over the record, not the verdict."""
        exercise = dataclasses.replace(load_sheet(id[:2]).exercises[id], seconds=seconds)
        return exercise.run(self._answer, seed, student)[1]

    def serve(self, message: str, seconds: float) -> Reply:
        """Answer one call of a check that stays with the grader."""
        return remote.serve(self._answer, message)


def _failure(error: BaseException, file: str) -> Reply:
    if isinstance(error, SyntaxError) and error.filename == file:
        text, line = f"{error.msg} (line {error.lineno})", error.lineno
    else:
        frames = traceback.walk_tb(error.__traceback__)
        text = str(error)
        line = next((line for frame, line in frames if frame.f_code.co_filename == file), None)
    return {"stop": ["error", f"{type(error).__name__}: {text}"[:300]], "line": line}


def _no_input(*prompt: Any) -> str:
    raise EOFError("nobody can type input while a notebook is marked")


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


def main() -> None:
    """Serve the grader until it hangs up, with memory and file sizes capped."""
    if sys.platform == "linux":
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
