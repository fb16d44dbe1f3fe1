"""The lattice of a widget: the stops of each slider at which its frames are drawn."""

import itertools
import math
import re
from collections.abc import Sequence, Set
from numbers import Real
from typing import Any

_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_NUMBER = re.compile(r"(?<![\w.])(-?\d+(?:,\d{3})*(?:\.\d+)?)(?:\^\{?(-?\d+))?(\\?%)?")


def numbers_in(prose: str) -> set[float]:
    """Return the numbers that a text names. A percentage counts as its fraction too.

    >>> sorted(numbers_in("Try four arms, 5% and $T = 10{,}658$, then $10^{6}$."))
    [0.05, 4, 5.0, 10658.0, 1000000.0]
    """
    words = set(re.findall(r"[a-z]+", prose.lower()))
    numbers: set[float] = {value for value, word in enumerate(_WORDS) if word in words}
    for digits, power, percent in _NUMBER.findall(prose.replace("{,}", ",").replace("−", "-")):
        value = float(digits.replace(",", ""))
        if power and value == 10:
            value = float(f"1e{power}")
        numbers |= {value, value / 100} if percent else {value}
    return numbers


def named_stops(values: Sequence[Any], numbers: Set[float]) -> set[int]:
    """Return the positions of the stops that are among `numbers`, or are not numbers at all."""
    return {
        i
        for i, value in enumerate(values)
        if not isinstance(value, Real) or any(math.isclose(value, n) for n in numbers)
    }


def choose_lattice(sizes: Sequence[int], kept: Sequence[Set[int]], frames: int) -> list[list[int]]:
    """Choose stops of sliders that have `sizes` stops each, so as to need about `frames` frames.

    Both ends and the `kept` stops are always chosen. The slider with the fewest then gets one
    more, for as long as the frames allow.

    >>> choose_lattice([101, 2], [{10}, set()], frames=12)
    [[0, 10, 32, 55, 78, 100], [0, 1]]
    """
    musts = [sorted({0, size - 1, *stops}) for size, stops in zip(sizes, kept, strict=True)]
    counts = [len(stops) for stops in musts]
    while growing := [
        i
        for i, count in enumerate(counts)
        if count < sizes[i] and math.prod(counts) // count * (count + 1) <= frames
    ]:
        counts[min(growing, key=counts.__getitem__)] += 1
    return [_filled(stops, count) for stops, count in zip(musts, counts, strict=True)]


def _filled(stops: list[int], count: int) -> list[int]:
    """Add stops, each where the spacing is widest, until there are `count`."""
    pieces = dict.fromkeys(itertools.pairwise(stops), 1)
    for _ in range(count - len(stops)):
        pieces[max(pieces, key=lambda gap: (gap[1] - gap[0]) / pieces[gap])] += 1
    between = [a + round(k * (b - a) / n) for (a, b), n in pieces.items() for k in range(n)]
    return [*between, stops[-1]]
