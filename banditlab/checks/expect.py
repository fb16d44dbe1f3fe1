"""The comparison of a result with the expected one, which names the mistake behind it."""

from collections.abc import Mapping
from typing import Any

from .values import plain, same, show
from .verdict import Wrong

UNNAMED = "The result is not the expected one."


def expect(
    got: Any,
    expected: Any,
    mistakes: Mapping[str, Any] | None = None,
    *,
    otherwise: str = "",
    rtol: float = 1e-6,
    atol: float = 1e-9,
    reveal: bool = True,
) -> None:
    """Raise `Wrong` unless `got` agrees with `expected`.

    `mistakes` maps each diagnosis to the result that this mistake would have given. With
    ``reveal=False`` the expected value, which would give the answer away, is not shown.

    >>> expect(-3, 3, {"The sign is wrong.": -3})
    Traceback (most recent call last):
    banditlab.checks.verdict.Wrong: The sign is wrong.
    """
    got, expected = plain(got), plain(expected)
    if same(got, expected, rtol, atol):
        return
    fits = [text for text, value in (mistakes or {}).items() if same(got, plain(value), rtol, atol)]
    unnamed = f"{otherwise} {_wrong_form(got, expected)}".strip()
    first, *others = fits or [unnamed or UNNAMED]
    shown = {"got": show(got), "expected": show(expected) if reveal else ""}
    raise Wrong(first, credit=0, others=others, **shown)


def _form(value: Any) -> str:
    if isinstance(value, list):
        return f"a sequence of length {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {show(sorted(value))}"
    if isinstance(value, str):
        return f"a {value[1:-1]}" if value[:1] + value[-1:] == "<>" else "text"
    return "None" if value is None else "a single number"


def _wrong_form(got: Any, expected: Any) -> str:
    if _form(got) == _form(expected):
        return ""
    return f"The result should be {_form(expected)}, but it is {_form(got)}."
