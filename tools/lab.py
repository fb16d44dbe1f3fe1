"""Drive a real JupyterLab, on loopback, with Chromium. Used by the browser test and benchmarks."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from playwright.sync_api import Browser, ElementHandle, Page, sync_playwright

PATIENCE = 180  # seconds; only a hang on a very busy machine gets this far
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell in the page
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
OUTSIDE_REQUESTS = ["@jupyterlab/apputils-extension:announcements"]
UNUSED_EXTENSIONS = [  # side panels that take no part in showing a notebook, but cost time
    "@jupyter/nbgrader",
    "@jupyterlab/debugger-extension",
    "@jupyterlab/extensionmanager-extension",
    "@jupyterlab/lsp-extension",
    "@jupyterlab/toc-extension",
]


def chromium() -> str | None:
    """Return the path of an installed Chromium, or None."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


class Lab:
    """One JupyterLab tab, which holds one notebook at a time."""

    def __init__(self, page: Page, folder: Path) -> None:
        self.page, self.folder, self.opened = page, folder, 0

    @contextmanager
    def notebook(self, notebook: nbformat.NotebookNode) -> Iterator[str]:
        """Open a copy of a notebook as `file` does, and yield its name."""
        self.opened += 1
        name = f"notebook{self.opened}.ipynb"
        nbformat.write(notebook, self.folder / name)
        with self.file(name):
            yield name

    @contextmanager
    def file(self, name: str) -> Iterator[None]:
        """Open a notebook of the server's folder with a new kernel, and shut both afterwards."""
        try:
            self.call("open", name)
            yield
        finally:
            self.call("close")

    def visit(self, address: str) -> None:
        """Load JupyterLab's page, and wait until it is ready."""
        self.page.goto(address)
        self.page.wait_for_function("window.jupyterapp", polling=200)
        self.call("start")

    def call(self, function: str, *arguments: object) -> Any:
        """Call a function of lab.js, and wait for its result."""
        script = "([name, seconds, args]) => lab.within(seconds, name, args)"
        return self.page.evaluate(script, [function, PATIENCE, list(arguments)])

    def widgets(self) -> list[ElementHandle]:
        """Return the notebook's live widgets."""
        return self.page.query_selector_all(".banditlab-widget")

    def look(self, widget: ElementHandle) -> tuple[str, str]:
        """Wait for the kernel, then return a digest of a widget's one picture, and its caption."""
        picture, caption = self.call("look", widget)
        return picture, caption

    def drag(self, slider: ElementHandle, position: float, steps: int = 1) -> float:
        """Drag a slider's handle to a position from 0 to 1, and return where it came from."""
        x, y, left, width = self.call("track", slider)
        overshoot = {0: -8, 1: 8}.get(position, 0)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(left + position * width + overshoot, y, steps=steps)
        self.page.mouse.up()
        return (x - left) / width

    def click(self, button: ElementHandle) -> None:
        """Click a button with the mouse."""
        self.page.mouse.click(*self.call("aim", button))

    def photograph(self, folder: Path, stem: str) -> None:
        """Save the whole notebook as a series of screenshots, with its folded answers open."""
        folder.mkdir(parents=True, exist_ok=True)
        size = self.page.viewport_size
        self.page.set_viewport_size({"width": size["width"], "height": 2000})
        self.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        scroller = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        for number, top in enumerate(range(0, scroller.evaluate("s => s.scrollHeight"), 1800), 1):
            scroller.evaluate("(scroller, top) => scroller.scrollTop = top", top)
            scroller.screenshot(path=folder / f"{stem}-{number:02}.png")
        self.page.set_viewport_size(size)


@contextmanager
def _server(home: Path, defaults: bool) -> Iterator[str]:
    """Start a server that shares no settings with the user's own, and yield its address."""
    for name, values in ({} if defaults else SETTINGS).items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    }
    unused = dict.fromkeys(OUTSIDE_REQUESTS if defaults else UNUSED_EXTENSIONS, True)
    (home / "config" / "labconfig").mkdir(parents=True, exist_ok=True)
    page_config = json.dumps({"disabledExtensions": unused})
    (home / "config" / "labconfig" / "page_config.json").write_text(page_config)
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={home / 'notebooks'}"),
        "--ServerApp.jpserver_extensions=jupyterlab=True",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    environment = os.environ | {key: str(home / name) for key, name in folders.items()}
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in (text := (home / "server.log").read_text()):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{text}")
            time.sleep(0.2)
        about = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
        yield f"http://127.0.0.1:{about['port']}/lab?token={about['token']}"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def headless_browser() -> Iterator[Browser]:
    """Start Chromium, and stop it afterwards."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=["--disable-gpu"])
        yield browser
        browser.close()


def new_tab(browser: Browser, width: int = 1100, height: int = 800) -> Page:
    """Open an empty tab that remembers nothing of the others."""
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(PATIENCE * 1000)
    return page


@contextmanager
def jupyterlab(page: Page | None = None, home: Path | None = None) -> Iterator[Lab]:
    """Start JupyterLab and show it in a browser's tab, and stop what was started afterwards.

    With a `home`, it runs as a learner's would: with the default settings, and with the notebooks,
    and the record of which are trusted, that the last server left there.
    """
    with ExitStack() as stack:
        defaults = home is not None
        home = home or Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        (home / "notebooks").mkdir(exist_ok=True)
        address = stack.enter_context(_server(home, defaults))
        page = page or new_tab(stack.enter_context(headless_browser()))
        page.add_init_script(path=Path(__file__).with_name("lab.js"))
        lab = Lab(page, home / "notebooks")
        lab.visit(address)
        if not defaults:
            lab.call("clearTheDesk")
        yield lab
        page.close()


def main() -> None:
    """Run a lesson in JupyterLab, and photograph it."""
    parser = argparse.ArgumentParser(description=main.__doc__)
    parser.add_argument("lesson", type=Path)
    parser.add_argument("folder", type=Path, help="where the screenshots go")
    arguments = parser.parse_args()
    with jupyterlab() as lab, lab.notebook(nbformat.read(arguments.lesson, 4)):
        lab.call("runAll")
        lab.call("unrenderedMaths")
        lab.photograph(arguments.folder, arguments.lesson.stem)


if __name__ == "__main__":
    main()
