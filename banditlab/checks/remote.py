"""An answer in another process, which is sent a check's inputs and nothing else of the check.

Messages go out as pickles, since that process trusts the grader. Replies come back as JSON.
"""

import base64
import pickle
import queue
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import Any

import numpy as np
lazy import cloudpickle

from . import limits
from .answer import Answer, Event, Library, Live, Stop

STOPS = ("blank", "borrowed", "time", "memory", "crash", "error", "misplaced")


@dataclass
class Line:
    """The way to the other process, and the time that its answer has left."""

    ask: Callable[[str], dict[str, Any]]
    seconds: float

    def send(self, *message: Any) -> Event:
        """Send a message, and return the event that comes of it."""
        reply = self.ask(base64.b64encode(cloudpickle.dumps(message)).decode())
        match reply:
            case {"stop": [reason, *detail]} if reason in STOPS:
                raise Stop(reason, *detail[:1])
            case {"event": ["called", _, list(), dict()] as event}:
                return event
            case {"event": ["returned", _] | ["raised", _, _] as event, "spent": float(spent)}:
                self.seconds -= max(spent, 0)
                return event
        raise Stop("crash")  # no honest process sends anything else


class _Callback:
    """Stands for a function of the check's, which stays with the check."""


class Remote(Answer):
    """Passes each of a check's calls to `serve`."""

    def __init__(
        self,
        line: Line,
        name: str,
        parameters: Sequence[str],
        library: Library,
        forbid: Collection[str],
        seed: int,
    ) -> None:
        super().__init__(name, parameters)
        self._line = line
        self._about: tuple | None = (name, parameters, library, forbid, seed)
        self._owners: list[Any] = []  # of the probes that are methods, which keep their state there

    def _ask(self, probe: Callable[..., Any] | None, args: Sequence[Any], kwargs: dict) -> Event:
        owner = None
        if isinstance(probe, MethodType):
            self._owners.append(probe.__self__)
            owner = id(probe.__self__)
        sent = [_outgoing(arg) for arg in args], {k: _outgoing(v) for k, v in kwargs.items()}
        about, self._about = self._about, None  # the first call starts a new part there
        event = self._line.send("call", about, self._line.seconds, probe, owner, *sent)
        while event[0] == "called":
            function = kwargs[event[1]] if isinstance(event[1], str) else args[event[1]]
            event = self._line.send("result", self._call_back(function, *event[2:]))
        return event


def _outgoing(arg: Any) -> Any:
    if isinstance(arg, np.random.Generator):
        return np.random.default_rng(0)  # the answer gets its own, and never learns the check's
    return _Callback() if isinstance(arg, FunctionType | MethodType) else arg


class _Server:
    """Runs each call in a thread, which can wait there while the check answers a callback."""

    live: Live

    def __init__(self) -> None:
        self.owners: dict[int, Any] = {}
        self.replies: queue.Queue[dict[str, Any]] = queue.Queue()
        self.results: queue.Queue[Any] = queue.Queue()
        self.served = 0

    def __call__(self, raw: Any, message: str) -> dict[str, Any]:
        if raw is ...:
            return {"stop": ["blank"]}
        kind, *content = pickle.loads(base64.b64decode(message))
        self.served = 0 if kind == "call" and content[0] else self.served + 1
        with limits.contained(self.served):
            if kind == "call":
                self._start(raw, *content)
            else:
                self.results.put(content[0])
            return self.replies.get()

    def _start(
        self,
        raw: Any,
        about: tuple | None,
        seconds: float,
        probe: Any,
        owner: int | None,
        args: list[Any],
        kwargs: dict[str, Any],
    ) -> None:
        self.results.put(Stop("crash"))  # ends a call that the check gave up on
        self.replies, self.results = queue.Queue(), queue.Queue()
        replies, results = self.replies, self.results
        if about:
            name, parameters, library, forbid, seed = about
            self.live, self.owners = Live(name, parameters, raw, library, forbid, seed), {}
        if owner is not None:
            probe = MethodType(probe.__func__, self.owners.setdefault(owner, probe.__self__))

        def incoming(place: int | str, arg: Any, stopwatch: limits.Stopwatch) -> Any:
            def callback(*args: Any, **kwargs: Any) -> Any:
                with stopwatch.pause():
                    replies.put({"event": ["called", place, list(args), kwargs]})
                    result = results.get()
                if isinstance(result, Stop):
                    raise result
                return result

            return callback if isinstance(arg, _Callback) else arg

        def call(live: Live) -> None:
            reply: dict[str, Any] = {"stop": ["crash"]}
            try:
                with limits.time_limit(seconds) as stopwatch:
                    given = [incoming(*pair, stopwatch) for pair in enumerate(args)]
                    named = {name: incoming(name, arg, stopwatch) for name, arg in kwargs.items()}
                    reply = {"event": live._ask(probe, given, named), "spent": stopwatch.read()}
            except Stop as stop:
                reply = {"stop": list(stop.args)}
            except limits.TimeUp:
                reply = {"stop": ["time"]}
            finally:
                replies.put(reply)

        threading.Thread(target=call, args=[self.live], daemon=True).start()


_server = _Server()


def serve(raw: Any, message: str) -> dict[str, Any]:
    """Act on one message from `Exercise.examine`, beside the answer `raw`, and return the reply.

    >>> from banditlab.checks import find
    >>> find("01.1").examine(lambda message: serve(lambda m: m.max() - m, message)).passed
    True
    """
    return _server(raw, message)
