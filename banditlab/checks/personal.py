"""A student's own numbers, which follow from their id and from no random stream."""

import hashlib
import math
import string
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .values import show

type Numbers = Mapping[str, Any]


def student_key(student: str) -> str:
    """Return the form of an id that decides the numbers: case and spaces do not count.

    >>> student_key(" AB 123 ")
    'ab123'
    """
    return "".join(unicodedata.normalize("NFKC", student).casefold().split())


def digest(*words: str) -> int:
    """Return a large whole number that depends on the words alone, on any machine."""
    return int.from_bytes(hashlib.sha256("\0".join(words).encode(errors="replace")).digest()[:16])


class Variants(Sequence[Numbers]):
    """Every combination of some options, each worked out only when it is asked for."""

    def __init__(
        self, options: Mapping[str, Sequence[Any]], derive: Callable[..., Numbers] | None
    ) -> None:
        self.options, self.derive = options, derive

    def __len__(self) -> int:
        return math.prod(map(len, self.options.values()))

    def __getitem__(self, place: Any) -> Any:
        place, numbers = range(len(self))[place], {}
        for name, options in self.options.items():
            place, pick = divmod(place, len(options))
            numbers[name] = options[pick]
        return numbers | dict(self.derive(Given(numbers))) if self.derive else numbers


def variants(derive: Callable[..., Numbers] | None = None, **options: Iterable[Any]) -> Variants:
    """List a question's numbers. The first option of each is for a learner who has no id.

    `derive` takes one combination, and returns further numbers that follow from it.

    >>> list(variants(n=[10, 20], derive=lambda given: {"horizon": 5 * given.n}))
    [{'n': 10, 'horizon': 50}, {'n': 20, 'horizon': 100}]
    """
    return Variants({name: list(values) for name, values in options.items()}, derive)


def variant_of(student: str, id: str, count: int) -> int:
    """Return which of so many variants a student gets. With an id it is never the published one.

    >>> variant_of("", "01.3", 100), variant_of("ab123", "01.3", 2)
    (0, 1)
    """
    key = student_key(student)
    return 1 + digest(key, id) % (count - 1) if key and count > 1 else 0


def lettered(readings: Iterable[str], student: str, id: str) -> dict[str, str]:
    """Give the readings their letters, in an order of the student's own that gives nothing away."""
    order = sorted(readings, key=lambda text: digest(student_key(student), id, text))
    return dict(zip(string.ascii_uppercase, order, strict=False))


class Given:
    """The numbers of one question, as attributes. A list arrives as a NumPy array.

    >>> given = Given({"readers": 20_000, "rates": [0.04, 0.06]})
    >>> given.readers * given.rates
    array([ 800., 1200.])
    """

    def __init__(self, numbers: Numbers) -> None:
        self._numbers = numbers
        self._readings: dict[str, str] = {}  # by letter

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._numbers:
            raise AttributeError(f"{name} is not given. There are: {', '.join(self._numbers)}")
        value = self._numbers[name]
        return np.array(value) if isinstance(value, list | np.ndarray) else value

    def __dir__(self) -> list[str]:
        return [*self._numbers, *["readings"] * bool(self._readings)]

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {show(value)}" for name, value in self._numbers.items())

    def readings(self) -> None:
        """Print the readings to choose among, each with its letter."""
        for letter, text in self._readings.items():
            print(textwrap.fill(f"{letter}. {text}", 88, subsequent_indent="   "))
