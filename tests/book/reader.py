"""Build the book, and read it or a deck in a browser whose network is cut."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.request import url2pathname

from playwright.sync_api import expect

from tests.pages import ROOT

expect.set_options(timeout=60_000)


def build_book(folder, *options):
    """Run the documented build into `folder`, and return the site."""
    command = ["-m", "sphinx", "-q", "-c", "docs", "-d", folder / "doctrees", *options]
    subprocess.run([sys.executable, *command, ".", folder / "book"], cwd=ROOT, check=True)
    return folder / "book"


class Reader:
    """One tab. `faults` lists its errors, and any request for a missing or an outside file."""

    def __init__(self, browser, width=1280, height=720, **options):
        size = {"width": width, "height": height}
        self.context = browser.new_context(offline=True, viewport=size, **options)
        self.context.set_default_timeout(60_000)
        self.page, self.faults, self.fetched = self.context.new_page(), [], set()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._note)

    def _note(self, request):
        scheme, _, rest = request.url.partition(":")
        if scheme in ("data", "blob", "about"):
            return
        path = Path(url2pathname(rest))
        if scheme == "file" and path.is_file():
            self.fetched.add(path)
        else:
            self.faults.append(request.url)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.context.close()

    def open(self, path, suffix=""):
        self.fetched.clear()
        self.page.goto(path.as_uri() + suffix)
        self.page.evaluate("document.fonts.ready")
        return self.page

    def predict_all(self):
        self.page.evaluate("document.querySelectorAll('.choices button').forEach((b) => b.click())")

    def widgets(self):
        """Scroll to each widget of a lesson, and yield it once it plays."""
        self.predict_all()
        for box in self.page.locator("[data-widget]").all():
            box.scroll_into_view_if_needed()
            expect(box).to_have_attribute("data-playing", re.compile("."))
            yield box


def look(box):
    return box.locator("img").get_attribute("src"), box.locator(".banditlab-caption").inner_text()


def slide_to(box, slider, stop):
    """Move a slider to a stop, and wait for the frame there."""
    box.evaluate(
        """(box, [slider, stop]) => new Promise((shown) => {
            const caption = box.querySelector(".banditlab-caption");
            new MutationObserver(shown).observe(caption, { childList: true });
            const input = box.querySelectorAll("[type=range]")[slider];
            input.value = stop < 0 ? input.max : stop;
            input.dispatchEvent(new Event("input"));
        }).then(() => box.querySelector("img").decode())""",
        [slider, stop],
    )


def play_the_opening_game(box):
    """Make 60 pulls, and return the verdict."""
    pull = box.get_by_role("button", name="Pull arm 1")
    pull.click()
    pull.evaluate("(button) => { for (let i = 1; i < 60; i++) button.click() }")
    expect(pull).to_be_disabled()
    return box.locator(".banditlab-caption").inner_text()
