"""The controls of a widget: three kinds of slider, and a box for an exact number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_STOPS = 10_000


@dataclass
class Control:
    """One setting of a widget.

    Attributes
    ----------
    description : str
        Its name, as shown and as read aloud.
    options : list of (str, value)
        The label and the value of each stop.
    span : (low, high) or None
        The numbers that a reader may type. With None, the stops are the only values.
    slides : bool
        False for a box with no slider beside it.
    """

    description: str
    options: list[tuple[str, Any]]
    value: Any
    span: tuple[float, float] | None = None
    slides: bool = True

    @property
    def stops(self) -> list[Any]:
        """The value at each stop."""
        return [stop for _, stop in self.options]

    @property
    def whole(self) -> bool:
        """Whether only whole numbers may be typed."""
        return self.span is not None and all(isinstance(stop, Integral) for stop in self.stops)

    @property
    def index(self) -> int:
        """The stop that is nearest to the value."""
        if self.value in self.stops:
            return self.stops.index(self.value)
        return int(np.abs(np.subtract(self.stops, self.value)).argmin())

    @property
    def label(self) -> str:
        """The value, as the reader sees it."""
        label, stop = self.options[self.index]
        return label if stop == self.value else _readout(self.value)

    def allows(self, value: Any) -> bool:
        """Say whether the control can take this value."""
        if self.span is None:
            return value in self.stops
        low, high = self.span
        within = isinstance(value, Real) and low <= float(value) <= high
        return within and (not self.whole or value == int(value))

    def checked(self, value: Any) -> Any:
        """Return the value as `draw` gets it, or raise if the control cannot take it."""
        if not self.allows(value):
            raise ValueError(f"{self.description} must be {self.rule}, got {value!r}")
        if value in self.stops:
            return self.stops[self.stops.index(value)]
        return int(value) if self.whole else float(value)

    @property
    def rule(self) -> str:
        """The values that it takes, in words."""
        if self.span is None:
            return f"one of {self.stops}"
        low, high = map(_readout, self.span)
        return f"a {'whole ' * self.whole}number from {low} to {high}"

    def add_stop(self, value: Any) -> None:
        """Make sure that the slider stops at this value."""
        value = self.checked(value)
        if value not in self.stops:
            self.options = _in_order([*self.stops, value])

    def describe(self) -> dict[str, Any]:
        """Return what the browser needs in order to show the control."""
        return {
            "label": self.description,
            "labels": [label for label, _ in self.options],
            "numbers": None if self.span is None else [float(stop) for stop in self.stops],
            "span": self.span and [float(end) for end in self.span],
            "whole": self.whole,
            "rule": self.span and self.rule,
            "slides": self.slides,
        }


def choice(label: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None) -> Control:
    """Make a slider over a list of values, or over a mapping from names to values.

    It starts at `value`, or at the first option, and takes no other values.

    Examples
    --------
    >>> choice("commit", {"no": False, "yes": True}, True).label
    'yes'
    """
    if not isinstance(options, Mapping):
        options = {_readout(option): option for option in options}
    values = list(options.values())
    if not values:
        raise ValueError(f"{label}: options must not be empty")
    if value is not None and value not in values:
        raise ValueError(f"{label}: value must be one of {values}, got {value!r}")
    return Control(label, list(options.items()), values[0] if value is None else value)


def slider(label: str, low: float, high: float, value: float, step: float | None = None) -> Control:
    """Make a slider with even steps. If `low`, `high` and `step` are ints, so are its values.

    The default step is 1 between ints, and otherwise a fiftieth of the range. A reader may also
    type a number between the stops.

    Examples
    --------
    >>> slider("gap", 0.1, 0.4, 0.2, step=0.1).stops
    [0.1, 0.2, 0.3, 0.4]
    """
    _check_range(label, low, high, value)
    if step is None:
        step = 1 if isinstance(low + high, Integral) else (high - low) / 50
    if not step > 0:
        raise ValueError(f"{label}: step must be positive, got {step!r}")
    if (high - low) / step > MAX_STOPS:
        raise ValueError(
            f"{label}: step={step!r} gives over {MAX_STOPS:,} stops; widen it, or use log_slider"
        )
    stops = [round(low + i * step, 10) for i in range(int((high - low) / step) + 1)]
    return Control(label, _in_order([*stops, value, high]), value, (low, high))


def log_slider(label: str, low: float, high: float, value: float, steps: int = 40) -> Control:
    """Make a slider whose steps multiply. If `low` and `high` are ints, so are its values.

    The stops between the ends are rounded to two figures. A reader may type any number between.

    Examples
    --------
    >>> log_slider("T", 10, 1000, 100, steps=4).stops
    [10, 32, 100, 320, 1000]
    """
    _check_range(label, low, high, value)
    if not low > 0:
        raise ValueError(f"{label}: low must be positive on a log scale, got {low!r}")
    stops = [float(f"{x:.2g}") for x in np.geomspace(float(low), float(high), steps + 1)]
    if isinstance(low + high, Integral):
        stops = [round(x) for x in stops]
    inner = [x for x in stops if low < x < high]
    return Control(label, _in_order([low, value, high, *inner]), value, (low, high))


def number(label: str, low: float, high: float, value: float) -> Control:
    """Make a box in which to type an exact number. If all three are ints, so is its value.

    Examples
    --------
    >>> number("visitors", 100, 10**9, 80_000).rule
    'a whole number from 100 to 1,000,000,000'
    """
    _check_range(label, low, high, value)
    return Control(label, _in_order([low, value, high]), value, (low, high), slides=False)


def _check_range(label: str, low: float, high: float, value: float) -> None:
    if not (low < high and low <= value <= high):
        raise ValueError(f"{label}: need low <= value <= high, got {low=}, {value=}, {high=}")


def _in_order(stops: list[float]) -> list[tuple[str, float]]:
    return [(_readout(stop), stop) for stop in sorted(set(stops))]


def _readout(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.10g}"
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{value:,}"
    return str(value)
