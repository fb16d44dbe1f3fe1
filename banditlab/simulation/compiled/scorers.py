"""Compile a translated formula into a function that scores many arms."""

import math
from collections.abc import Callable
from functools import lru_cache
from threading import RLock
from types import FunctionType
from typing import Any
from zlib import crc32

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable
from numpy.random import Generator

from ...arrays import Floats
from ...policies.formulas import Arguments, Formula, one_by_one
from ...policies.ucb import kl_upper_bound
from .interrupts import call_safely
from .translation import translate

type Scorer = Callable[[Floats, Floats, Floats, float, Floats, Generator, Floats], None]

VECTOR = types.float64[::1]
GENERATOR = numba.typeof(np.random.default_rng(0))
SCORER = types.void(VECTOR, VECTOR, VECTOR, types.float64, VECTOR, GENERATOR, VECTOR)

_one_compiler_at_a_time = RLock()  # an interrupt can leave it held
_inlined = register_jitable(error_model="numpy", forceinline=True, _nrt=False)


def scorer(source: str, keep: bool = False) -> Scorer:
    """Return ``score(mean, n, total, t, constants, rng, out)``. With `keep`, store it on disk."""
    with _one_compiler_at_a_time:
        return _compile(source, keep)


@lru_cache(256)
def _compile(source: str, keep: bool) -> Scorer:
    # Numba files machine code under a function's closure, so that holds copies of all the code.
    scope: dict[str, Any] = {"np": np, "math": math, "__name__": __name__}
    scope["kl_upper_bound"] = _inlined(
        FunctionType(kl_upper_bound.__code__, {"np": np, "__name__": __name__})
    )
    exec(source, scope)
    loop = _inlined(scope["score"])

    def score(
        mean: Floats,
        n: Floats,
        total: Floats,
        t: float,
        values: Floats,
        rng: Generator,
        out: Floats,
    ) -> None:
        loop(mean, n, total, t, values, rng, out)

    score.__qualname__ = f"score_{crc32(source.encode()):x}"  # a file for each formula
    return numba.njit(SCORER, cache=keep, nogil=True, error_model="numpy")(score)


def evaluate(formula: Formula, columns: Arguments, shared: Arguments, count: int) -> Floats:
    """Apply a formula as `one_by_one` would, in machine code wherever that gives the same."""
    if program := translate(formula, columns | shared):
        index, rng = np.empty(count), shared.get("rng") or np.random.default_rng(0)
        seen = (np.ascontiguousarray(columns.get(name, index)) for name in ("mean", "n", "total"))
        known, stream = (shared.get("t", 0.0), np.array(program.constants)), rng.bit_generator.state
        call_safely(scorer(program.source), *seen, *known, rng, index)
        if not np.isnan(index).any():
            return index
        rng.bit_generator.state = stream
    return one_by_one(formula, columns, shared, count)
