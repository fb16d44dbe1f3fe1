"""A learner's function asks for what it needs, randomness too, by naming its arguments."""

import inspect
import random
import threading
from annotationlib import Format
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np


def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Return a function's parameters, without evaluating their annotations."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def requested(function: Callable[..., Any], offered: Collection[str]) -> list[str]:
    """Return the names among `offered` that `function` takes, and refuse any other it needs."""
    if not callable(function):
        raise TypeError(f"a policy is built from a function, got {function!r}")
    taken = parameters(function)
    for name, parameter in taken.items():
        if name not in offered and parameter.default is parameter.empty:
            raise TypeError(
                f"{label(function)} takes an argument {name!r}, which the simulator cannot fill. "
                f"Name its arguments from: {', '.join(offered)}."
            )
    return [name for name in taken if name in offered]


def label(function: Callable[..., Any]) -> str:
    """Return what to call a learner's function in tables and messages."""
    name = getattr(function, "__name__", "<lambda>")
    return "Your policy" if name == "<lambda>" else name


@contextmanager
def no_global_randomness(function: Callable[..., Any]) -> Iterator[None]:
    """Refuse a function that draws from `np.random` or `random`, which no `seed` governs."""
    before = _global_streams()
    yield
    # On a cluster's threads, the cluster's own code draws from them too.
    if _global_streams() != before and threading.current_thread() is threading.main_thread():
        raise ValueError(
            f"{label(function)} draws from np.random or random, so a seed could not repeat it. "
            "Add an argument named rng, and use `rng`: rng.normal() for np.random.normal()."
        )


def _global_streams() -> tuple[Any, ...]:
    _, key, *position = np.random.get_state()  # noqa: NPY002
    return key[0], *position, random.getstate()
