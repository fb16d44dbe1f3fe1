"""A learner's answer as a check sees it: run live, or replayed from a record."""

import copy
import traceback
from collections.abc import Callable, Collection, Sequence
from types import FunctionType, MethodType
from typing import Any, Literal

import numpy as np

from .borrowing import PACKAGE, library_calls
from .personal import Given
from .values import plain, show
from .verdict import Wrong

# ["returned", value], ["raised", error, line] or ["called", argument's place, args, kwargs]
type Event = list[Any]
type Library = Collection[str] | Literal[True]
WATCHED_CALLS = 3
REPEATED_CALLS = 40


class Stop(BaseException):
    """Ends the whole check with no points: ``Stop("blank")`` or ``Stop("borrowed", name)``."""


class Answer:
    """A learner's answer, as a check sees it.

    Results are plain: Python numbers, text, and lists in place of tuples and arrays. Arrays and
    lists go in as copies, and a random generator is swapped for one that only the answer draws
    from. A function may go in too, if the answer is to call it with plain values.

    Attributes
    ----------
    rng
        The check's own generator, for fresh inputs. The answer never draws from it.
    given
        The student's numbers.
    suspects
        For each case that was tried, a function that names the known mistakes which fit it.

    Examples
    --------
    >>> answer = Live("double", ["x"], lambda x: 2 * x)
    >>> answer(np.array([1, 2])), answer.latest
    ([2, 4], 'double(x=[1, 2])')
    >>> Replay("double", ["x"], answer.events)(np.array([1, 2]))
    [2, 4]
    """

    def __init__(self, name: str, parameters: Sequence[str]) -> None:
        self.rng, self.given = np.random.default_rng(0), Given({})
        self.suspects: list[Callable[[], Collection[str]]] = []
        self.name = name
        self.parameters = parameters
        self.returned: Any = None
        self._latest: tuple[Sequence[Any], dict[str, Any]] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the answer, and return its plain result."""
        self._latest = args, kwargs
        result = self._result(self._ask(None, args, kwargs))
        if result is None:
            raise Wrong("Your function returned None. Is a `return` missing?")
        return result

    @property
    def value(self) -> Any:
        """The answer itself, as a plain value."""
        return self.via(_filled_in)

    def via(self, probe: Callable[..., Any], *args: Any) -> Any:
        """Return the plain result of ``probe(the answer itself, *args)``.

        This reaches an object's methods and attributes. The probe runs only beside the answer,
        so it must leave the judging, and every change of state, to its caller.
        """
        self._latest = None
        return self._result(self._ask(probe, args, {}))

    def repeat(self, times: int, *args: Any) -> list[Any]:
        """Call a random answer many times, and object unless its generator is all that it uses."""
        self._latest = args, {}
        trial, results = self._result(self._ask(_repeated, (times, *args), {}))
        if trial != results[: len(trial)]:
            raise Wrong(
                "The same `rng` gave different results. Draw from the `rng` that you are given, "
                "not from np.random or a generator of your own, so that a run can be repeated."
            )
        return results

    @property
    def latest(self) -> str:
        """The latest call, written out."""
        if self._latest is None:
            return ""
        args, kwargs = self._latest
        labels = [f"{name}=" for name in self.parameters] + [""] * len(args)
        words = [label + show(arg) for label, arg in zip(labels, args, strict=False)]
        words += [f"{name}={show(arg)}" for name, arg in kwargs.items()]
        return f"{self.name}({', '.join(words).replace('rng=rng', 'rng')})"

    def _ask(self, probe: Callable[..., Any] | None, args: Sequence[Any], kwargs: dict) -> Event:
        raise NotImplementedError

    def _result(self, event: Event) -> Any:
        if event[0] == "returned":
            self.returned = event[1]
            return event[1]
        kind = str(event[1]).partition(":")[0][:50]
        raise Wrong(f"Your code raised {kind}.", error=event[1], line=event[2])

    @staticmethod
    def _call_back(function: Callable[..., Any], args: list, kwargs: dict) -> Any:
        try:
            return function(*args, **kwargs)
        except (TypeError, ValueError, LookupError) as error:
            message = f"Your code called `{function.__name__}` with values that it cannot take."
            raise Wrong(message, values=[*args, *kwargs.values()], error=str(error)) from error


def _repeated(function: Callable[..., Any], times: int, *args: Any) -> list[list[Any]]:
    """Make a few calls with a copy of the generator, and then all of them with the generator."""

    def calls(count: int, args: Sequence[Any]) -> list[Any]:
        return [
            function(*[arg.copy() if isinstance(arg, np.ndarray | list) else arg for arg in args])
            for _ in range(count)
        ]

    return [calls(min(times // 4, REPEATED_CALLS), copy.deepcopy(args)), calls(times, args)]


def _filled_in(value: Any) -> Any:
    items = value.values() if isinstance(value, dict) else value
    if isinstance(value, dict | list | tuple) and value and all(item is ... for item in items):
        raise NotImplementedError
    return value


class Live(Answer):
    """Runs the answer, and writes down in `events` all that the check learns from it."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[str],
        raw: Any,
        library: Library = (),
        forbid: Collection[str] = (),
        seed: int | Sequence[int] = 0,
    ) -> None:
        super().__init__(name, parameters)
        self.events: list[Event] = []
        self._raw = raw
        self._library, self._forbid = library, forbid
        self._rng = np.random.default_rng(seed)
        self._calls = 0
        self._objection: Wrong | None = None

    def _ask(self, probe: Callable[..., Any] | None, args: Sequence[Any], kwargs: dict) -> Event:
        args = [self._hand_over(place, arg) for place, arg in enumerate(args)]
        kwargs = {place: self._hand_over(place, arg) for place, arg in kwargs.items()}
        self._calls += 1
        self._objection = None
        try:
            result = probe(self._raw, *args) if probe else self._call(args, kwargs)
            event = ["returned", plain(result)]
        except NotImplementedError:
            raise Stop("blank") from None
        except (Exception, SystemExit) as error:
            event = ["raised", f"{type(error).__name__}: {error}"[:300], _own_line(error)]
        if self._objection:
            raise self._objection
        self.events.append(event)
        return [event[0], plain(event[1]), *event[2:]]  # a copy, which the check may change

    def _call(self, args: Sequence[Any], kwargs: dict) -> Any:
        if not callable(self._raw):
            raise TypeError(f"{self.name} must be a function, not {show(self._raw)}")
        if self._library is True or self._calls > WATCHED_CALLS:
            return self._raw(*args, **kwargs)
        with library_calls(self._library, self._forbid) as borrowed:
            try:
                return self._raw(*args, **kwargs)
            finally:
                if borrowed:
                    raise Stop("borrowed", borrowed[0])

    def _hand_over(self, place: int | str, arg: Any) -> Any:
        if isinstance(arg, np.random.Generator):
            return self._rng
        if isinstance(arg, np.ndarray):
            return arg.copy()
        if isinstance(arg, list):
            return copy.deepcopy(arg)
        if not isinstance(arg, FunctionType | MethodType):
            return arg

        def relay(*args: Any, **kwargs: Any) -> Any:
            if self._objection is None:
                event: Event = ["called", place, plain(args), plain(kwargs)]
                self.events.append(event)
                try:
                    return self._hand_over(place, self._call_back(arg, *event[2:]))
                except Wrong as objection:
                    self._objection = objection
            raise self._objection

        return relay


def _own_line(error: BaseException) -> str:
    """The last line of the learner's own code that ran before the error."""
    lines = [
        frame.line
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(PACKAGE) and "site-packages" not in frame.filename
    ]
    return (lines[-1] or "") if lines else ""


class Replay(Answer):
    """Gives a check the results that a `Live` answer wrote down, and runs no learner's code."""

    def __init__(self, name: str, parameters: Sequence[str], events: Sequence[Event]) -> None:
        super().__init__(name, parameters)
        self._events = iter(events)

    def _ask(self, probe: Callable[..., Any] | None, args: Sequence[Any], kwargs: dict) -> Event:
        for event in self._events:
            if event[0] != "called":
                return event
            place = event[1]
            self._call_back(kwargs[place] if isinstance(place, str) else args[place], *event[2:])
        raise Wrong("The record of this answer's results is incomplete.")
