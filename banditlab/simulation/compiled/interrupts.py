"""Make Ctrl-C safe around compiled code.

Numba runs a little Python to unpack a random generator, and crashes the process if an interrupt
lands there. Machine code cannot hear one anyway, so it waits until the call returns.
"""

import signal
import threading
from collections.abc import Callable
from typing import Any

from numba.extending import is_jitted


def call_safely(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function. If it is compiled, hold back any interrupt until it has returned."""
    handler = signal.getsignal(signal.SIGINT)
    can_hear = threading.current_thread() is threading.main_thread() and callable(handler)
    if not (can_hear and is_jitted(function)):
        return function(*arguments)
    heard = []
    signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))
    try:
        return function(*arguments)
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            signal.raise_signal(signal.SIGINT)
