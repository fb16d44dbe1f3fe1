"""A watch for answers that hand their work to the library."""

import contextlib
import gc
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

# The vocabulary that answers are written in, as opposed to results that they should work out.
ALWAYS_ALLOWED = {"Bandit", "BernoulliBandit", "GaussianBandit", "Grid", "Policy", "State"}
# An import, a function that the check handed over, what stands in for print and input, the alarm.
_NOT_RESULTS = {"<module>", "Live", "Printed", "_no_input", "time_limit"}
PACKAGE = str(Path(__file__).parents[1]) + os.sep


@contextlib.contextmanager
def library_calls(allowed: Collection[str], forbidden: Collection[str] = ()) -> Iterator[list[str]]:
    """List the library's functions and classes that the block calls directly.

    >>> with library_calls(allowed=["geometric_grid"]) as borrowed:
    ...     grids = bl.minimax_grid(100, 2), bl.geometric_grid(100, 2)
    >>> borrowed
    ['minimax_grid']
    """
    borrowed: list[str] = []
    depth = 0  # calls below a library function are the library's own business

    def watch(frame: FrameType, event: str, arg: Any) -> None:
        nonlocal depth
        if event == "return" and depth:
            depth -= 1
        elif event == "call" and depth:
            depth += 1
        elif event == "call":
            file, name = frame.f_code.co_filename, frame.f_code.co_qualname.partition(".")[0]
            if file.startswith(PACKAGE) and file != __file__:
                depth = 1
                if name in forbidden or name not in {*_NOT_RESULTS, *ALWAYS_ALLOWED, *allowed}:
                    borrowed.append(name)

    before, collecting = sys.getprofile(), gc.isenabled()
    gc.disable()  # closing a forgotten generator of the library's would look like calling it
    sys.setprofile(watch)
    try:
        yield borrowed
    finally:
        sys.setprofile(before)
        if collecting:
            gc.enable()
