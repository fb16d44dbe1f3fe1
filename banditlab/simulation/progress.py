"""A progress bar that stays out of sight for quick work, and a switch that stops the threads."""

import sys
from threading import RLock
from time import monotonic
from typing import Any

lazy from IPython.display import display
lazy from tqdm import tqdm

PATIENCE = 2.0  # seconds before a bar appears


class _CellOutput:
    """A line under a notebook's cell. Once it is blanked, nothing is left to save or to reopen."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.handle: Any = None

    def write(self, text: str) -> None:
        line = {"text/plain": text.strip()} if text.strip() else {}
        if self.handle:
            self.handle.update(line, raw=True)
        elif line:
            self.handle = display(line, raw=True, display_id=True)

    def flush(self) -> None:
        """Nothing is held back."""


class Progress:
    """Adds up the finished share of each block, from any thread."""

    def __init__(self, blocks: int, show: bool, label: str = "Simulating") -> None:
        self.blocks, self.show, self.label = blocks, show, label
        self.started = monotonic()
        self.stopped = False
        self.done = 0.0
        self.shares: dict[object, float] = {}
        self.bar: Any = None
        self.lock = RLock()  # an interrupt can leave it held, and `close` must still get in

    def report(self, block: object, share: float) -> None:
        """Note how far a block has come. Raise once the caller has stopped waiting for it."""
        if self.stopped:
            raise InterruptedError("the simulation was stopped")
        with self.lock:
            self.done += share - self.shares.get(block, 0.0)
            self.shares[block] = share
            if self.show and monotonic() - self.started > PATIENCE:
                self._draw()

    def close(self) -> None:
        """Remove the bar, and make every block still being played stop."""
        with self.lock:
            self.stopped, self.show = True, False
            if self.bar is not None:
                self.bar.close()

    def _draw(self) -> None:
        percent = min(100 * self.done / self.blocks, 100.0)
        if self.bar is None:
            if percent > 99:
                return
            layout = "{l_bar}{bar}| {remaining} left"
            place = (
                {"file": _CellOutput(), "ncols": 70} if "ipykernel.zmqshell" in sys.modules else {}
            )
            self.bar = tqdm(
                desc=self.label, total=100, initial=percent, leave=False, bar_format=layout, **place
            )
        self.bar.update(percent - self.bar.n)

    def __reduce__(self) -> tuple[Any, ...]:
        return Progress, (self.blocks, False)  # a copy sent to another process draws nothing
