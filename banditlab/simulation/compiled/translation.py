"""Translate an index formula into source code for Numba, or find that it must stay in Python.

The formula is run by Python itself, on symbols in place of `mean`, `n`, `total` and `t`. So what
does not depend on those, such as `T**-2`, is worked out by Python's rules from today's values. It
runs as a copy that can reach only numbers and known functions, and so can change nothing.
"""

import builtins
import dis
import inspect
from functools import cache
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ...policies.formulas import Arguments, Formula
from ...policies.ucb import kl_upper_bound
from .symbols import FUNCTIONS, NUMBERS, Fork, Symbol, Tape, refuse, symbolic

MOST_BRANCHES = 8  # on one path
KNOWN = FUNCTIONS | {kl_upper_bound: ("kl_upper_bound({0}, {1})", float)}
SAFE = (abs, round, pow, range)
# Instructions that could change something, or tell a stand-in from the real thing.
UNSAFE = ("STORE_GLOBAL", "STORE_ATTR", "DELETE_", "IS_OP", "MATCH_", "PUSH_EXC_INFO")

SOURCE = """
def score(means, ns, totals, t, constants, rng, out):
    {loads}
    for i in range(len(out)):
        mean, n, total, fault = means[i], ns[i], totals[i], 0.0
        {body}
"""


class Program(NamedTuple):
    """A formula as source code, and the numbers that it reads. New numbers need no compiling."""

    source: str
    constants: tuple[float, ...]


def translate(formula: Formula, arguments: Arguments) -> Program | None:
    """Return the formula as a program, or None if that could not promise Python's results.

    Examples
    --------
    >>> translate(lambda n: 10**-2 / n, {"n": None}).constants
    (0.01,)
    >>> translate(lambda n: print(n), {"n": None}) is None
    True
    """
    constants: dict[str, str] = {}

    def path(answers: list[bool]) -> list[str]:
        tape = Tape(answers, constants)
        symbols = {name: Symbol(tape, name) for name in ("mean", "n", "total", "t")}
        unknown = symbols | {"rng": _Generator(tape)}
        try:
            index = copy(**{name: unknown.get(name, value) for name, value in arguments.items()})
        except Fork as fork:
            if len(answers) == MOST_BRANCHES:
                refuse()
            yes, no = (["    " + line for line in path([*answers, a])] for a in (True, False))
            return [*tape.lines, f"if {fork}:", *yes, "else:", *no]
        return [*tape.lines, f"out[i] = {tape.name(index)} + fault"]

    try:
        with np.errstate(all="raise"):
            copy = _stand_in(formula)
            body = "\n        ".join(path([]))
    except Exception:  # Python either runs it, or reports the fault in its own words
        return None
    loads = "; ".join(f"c{i} = constants[{i}]" for i in range(len(constants)))
    return Program(SOURCE.format(loads=loads, body=body), tuple(map(float.fromhex, constants)))


def _stand_in(value: Any) -> Any:
    """Return what the copy of a formula gets in place of something that the formula reads."""
    if isinstance(value, LazyImportType):
        value = value.resolve()
    if type(value) in NUMBERS or value is None or type(value) is str:
        return value
    if any(value is safe for safe in SAFE):
        return value
    if any(value is known for known in KNOWN):
        return symbolic(value, *KNOWN[value])
    if isinstance(value, FunctionType):
        return lambda *values, **named: _copy(value)(*values, **named)
    return _Reader(value)


def _copy(function: FunctionType) -> FunctionType:
    scope = vars(builtins) | function.__globals__
    read = {name: _stand_in(scope[name]) for name in _globals(function.__code__)}
    cells = tuple(CellType(_stand_in(cell.cell_contents)) for cell in function.__closure__ or ())
    defaults = tuple(map(_stand_in, function.__defaults__ or ()))
    named = {name: _stand_in(value) for name, value in (function.__kwdefaults__ or {}).items()}
    return FunctionType(
        function.__code__, read | {"__builtins__": {}}, None, defaults, cells, named
    )


@cache
def _globals(code: CodeType) -> frozenset[str]:
    """Return the global names that some code reads, after checking that it writes none."""
    names: set[str] = set()
    for step in dis.get_instructions(code):
        nonlocal_write = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        if step.opname.startswith(UNSAFE) or nonlocal_write:
            refuse()
        if step.opname == "LOAD_GLOBAL":
            names.add(step.argval)
        elif isinstance(step.argval, CodeType):
            names |= _globals(step.argval)
    return frozenset(names)


class _Reader:
    """A stand-in for a module, object or container, whose stored values can be read and no more."""

    __bool__ = __eq__ = __hash__ = __iter__ = __format__ = __repr__ = refuse

    def __init__(self, source: Any) -> None:
        self._source = source

    def __getattribute__(self, name: str) -> Any:
        source = _source(self)
        if type(source) is ModuleType:
            return _stand_in(vars(source)[name])
        value = inspect.getattr_static(source, name)
        hooked = isinstance(inspect.getattr_static(source, "__getattribute__"), FunctionType)
        return refuse() if hooked or hasattr(value, "__get__") else _stand_in(value)

    def __getitem__(self, key: Any) -> Any:
        source = _source(self)
        if type(source) not in (list, tuple, dict, np.ndarray) or type(key) not in (int, str):
            refuse()
        return _stand_in(source[key])


def _source(reader: _Reader) -> Any:
    return object.__getattribute__(reader, "_source")


class _Generator:
    """A stand-in for `rng`. NumPy refuses a bad parameter and Numba does not, so it is a fault."""

    def __init__(self, tape: Tape) -> None:
        self._write = lambda pattern, *values: tape.write(pattern, float, *values)

    def random(self) -> Symbol:
        return self._write("rng.random()")

    def standard_normal(self) -> Symbol:
        return self._write("rng.standard_normal()")

    def normal(self, loc: Any = 0.0, scale: Any = 1.0) -> Symbol:
        return self._write("rng.normal({0}, {1}) if {1} >= 0 else np.nan", loc, scale)

    def uniform(self, low: Any = 0.0, high: Any = 1.0) -> Symbol:
        return self._write("rng.uniform({0}, {1}) if {1} >= {0} else np.nan", low, high)

    def exponential(self, scale: Any = 1.0) -> Symbol:
        return self._write("rng.exponential({0}) if {0} >= 0 else np.nan", scale)

    def gamma(self, shape: Any, scale: Any = 1.0) -> Symbol:
        return self._write("rng.gamma({0}, {1}) if {0} > 0 and {1} > 0 else np.nan", shape, scale)

    def beta(self, a: Any, b: Any) -> Symbol:
        return self._write("rng.beta({0}, {1}) if {0} > 0 and {1} > 0 else np.nan", a, b)
