"""Numbers that write down the arithmetic done with them, as lines of source code.

Where Python might raise or warn, or its whole numbers outgrow a float, the lines make `fault` NaN.
The simulator then leaves that step to Python itself.
"""

import math
from collections.abc import Callable
from functools import partialmethod
from typing import Any, NoReturn

import numpy as np

LONGEST = 300  # lines on one path through a formula


class Untranslatable(Exception):
    """The formula does something whose meaning machine code might not keep."""


class Fork(Exception):
    """The formula has branched on a condition whose answer is not settled yet."""


def refuse(*_: object) -> NoReturn:
    """Give up the translation."""
    raise Untranslatable


class Tape:
    """The lines of one path through a formula, since its last branch."""

    def __init__(self, answers: list[bool], constants: dict[str, str]) -> None:
        self.answers, self.constants = iter(answers), constants
        self.lines: list[str] = []
        self.count = 0

    def name(self, value: Any) -> str:
        """Return what a symbol or a constant is called in the source."""
        if isinstance(value, Symbol):
            return value._name
        if type(value) not in NUMBERS or float(value) != value:
            refuse()
        return self.constants.setdefault(float(value).hex(), f"c{len(self.constants)}")

    def write(self, pattern: str, kind: type, *operands: Any, guard: bool = True) -> Symbol:
        """Add a line that puts the operands into the pattern, and return its result."""
        self.count += 1
        if self.count > LONGEST:
            refuse()
        result = Symbol(self, f"v{self.count}", kind)
        self.lines.append(f"{result._name} = {pattern.format(*map(self.name, operands))}")
        if kind is int:
            self.lines.append(f"fault += 0.0 if abs({result._name}) < 2.0**53 else np.nan")
        elif guard and kind is float:
            self.lines.append(f"fault += 0.0 * {result._name}")
        return result


def kind_of(*values: Any) -> type:
    """Return the type that arithmetic on these values gives, or might give."""
    kinds = {
        value._kind if isinstance(value, Symbol) else NUMBERS.get(type(value)) for value in values
    }
    if kinds == {bool}:  # NumPy's truth values add up otherwise than Python's
        refuse()
    if float in kinds:
        return float
    # NumPy's whole numbers cannot hold all of Python's.
    return refuse() if any(type(value) is int and abs(value) > 2**53 for value in values) else int


class Symbol:
    """A float, whole number or truth value that is known only when the compiled code runs."""

    __array_ufunc__ = None  # NumPy's scalars then leave their operators to this class
    __format__ = __repr__ = __hash__ = refuse

    def __init__(self, tape: Tape, name: str, kind: type = float) -> None:
        self._tape, self._name, self._kind = tape, name, kind

    def __bool__(self) -> bool:
        answer = next(self._tape.answers, None)
        if answer is None:
            raise Fork(self._name)
        self._tape.lines.clear()
        return answer

    def __neg__(self) -> Symbol:
        return self._tape.write("-{}", kind_of(self), self, guard=False)

    def __abs__(self) -> Symbol:
        return self._tape.write("abs({})", kind_of(self), self, guard=False)

    def __round__(self) -> Symbol:
        return refuse() if self._kind is bool else self._tape.write("np.rint({})", int, self)

    def _compare(self, sign: str, other: Any) -> Symbol:
        return self._tape.write(f"1.0 * ({{}} {sign} {{}})", bool, self, other)

    def _operate(self, sign: str, reflected: bool, other: Any) -> Symbol:
        left: Any
        right: Any
        left, right = (other, self) if reflected else (self, other)
        pattern, kind = f"{{}} {sign} {{}}", kind_of(left, right)
        if sign == "**" and kind is int:
            pattern = "{0} ** {1} if {1} >= 0 else np.nan"
        elif sign == "**" and type(right) in NUMBERS:
            pattern = {2: "{0} * {0}", 0.5: "np.sqrt({0})"}.get(float(right), pattern)
        kind = float if sign == "/" else kind
        return self._tape.write(pattern, kind, left, right, guard=sign not in "+-*")


for _name, _sign in dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=").items():
    setattr(Symbol, f"__{_name}__", partialmethod(Symbol._compare, _sign))
for _name, _sign in dict(
    add="+", sub="-", mul="*", truediv="/", floordiv="//", mod="%", pow="**"
).items():
    setattr(Symbol, f"__{_name}__", partialmethod(Symbol._operate, _sign, False))
    setattr(Symbol, f"__r{_name}__", partialmethod(Symbol._operate, _sign, True))

NUMBERS: dict[type, type] = {float: float, np.float64: float, int: int, np.int64: int, bool: bool}


def symbolic(function: Callable[..., Any], pattern: str, kind: type | None) -> Callable[..., Any]:
    """Return a version of a function that takes symbols too. No `kind` means its arguments'."""

    def call(*values: Any) -> Any:
        symbols = [value for value in values if isinstance(value, Symbol)]
        if not symbols and all(type(value) in NUMBERS for value in values):
            return function(*values)
        if function in OPERATORS:
            return OPERATORS[function](*values)
        if function in (min, max) and len(values) > 2:
            return call(call(*values[:2]), *values[2:])
        if len(values) != len({*"012"} & {*pattern}):
            refuse()
        numbers = values[1:] if function is np.where else values
        kinds = {kind_of(value) for value in numbers}
        result = kind or (int if int in kinds else float)
        return symbols[0]._tape.write(pattern, result, *values, guard=kind is not None)

    return call


OPERATORS: dict[Any, Callable[..., Any]] = {np.power: pow, np.square: lambda x: x * x}
_SMOOTH = "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tanh"
# Each function that can be compiled: its source, and the type of its result.
FUNCTIONS: dict[Any, tuple[str, type | None]] = {
    **{getattr(math, name): (f"np.{name}({{0}})", float) for name in _SMOOTH},
    **{getattr(np, name): (f"np.{name}({{0}})", float) for name in _SMOOTH},
    **{getattr(math, name): (f"np.{name}({{0}})", int) for name in ("floor", "ceil")},
    **{getattr(np, name): (f"np.{name}({{0}})", None) for name in ("floor", "ceil", "abs")},
    math.erf: ("math.erf({0})", float),
    np.minimum: ("np.minimum({0}, {1})", None),
    np.maximum: ("np.maximum({0}, {1})", None),
    np.clip: ("np.minimum(np.maximum({0}, {1}), {2})", None),
    np.where: ("{1} if {0} else {2}", None),
    **dict.fromkeys(OPERATORS, ("", None)),
    math.pow: ("{0} ** {1}", float),
    min: ("{1} if {1} < {0} else {0}", None),
    max: ("{1} if {1} > {0} else {0}", None),
    int: ("np.trunc({0})", int),
    float: ("{0}", float),
}
