"""Run a command in this clone's own environment, on any system: python3 run.py banditlab start

It hands the command to uv, which sets up `.venv` with Python 3.15 and the locked libraries. If uv
is missing it is fetched into `build/`, so a system that guards its Python has no cause to object.
This file alone keeps to the older Pythons that systems come with.
"""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

CLONE = Path(__file__).resolve().parent
TOOLS = CLONE / "build" / "uv"


def find_uv() -> str:
    """Return the path of uv, after fetching it if need be."""
    found = shutil.which("uv") or shutil.which("uv", path=TOOLS / "bin")
    if not found:
        subprocess.call([sys.executable, "-m", "pip", "install", "-qU", "--target", TOOLS, "uv"])
        found = shutil.which("uv", path=TOOLS / "bin")
    return found or sys.exit(
        "uv could not be fetched with pip. Install either: on Debian and Ubuntu, "
        "`sudo apt install python3-pip`. Then try again."
    )


if __name__ == "__main__":
    command = sys.argv[1:] or sys.exit(__doc__)
    without_test_tools = ["--no-dev"] if command[0] == "banditlab" else []
    uv = [find_uv(), "run", "--project", CLONE, *without_test_tools]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command, which hears it too
    sys.exit(subprocess.call([*uv, *command]))
