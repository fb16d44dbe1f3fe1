"""The web book and the decks: the build, the sizes, and a move of a slider."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from tests.book.reader import Reader, build_book
from tools.lab import chromium

from .report import Row, seconds

# From the slider's event until the caption is set, the picture decoded and the screen redrawn.
MOVES = """async (box) => {
    const input = box.querySelector("[type=range]");
    const stops = [...Array(Math.min(Number(input.max) + 1, 10)).keys()];
    const times = [];
    for (const stop of [...stops, ...stops]) {
        const start = performance.now();
        await new Promise((shown) => {
            const caption = box.querySelector(".banditlab-caption");
            new MutationObserver(shown).observe(caption, { childList: true });
            input.value = stop;
            input.dispatchEvent(new Event("input"));
        });
        await Promise.all([box.querySelector("img").decode(), new Promise(requestAnimationFrame)]);
        times.push(performance.now() - start);
    }
    return times.slice(stops.length);
}"""


def deck(folder: Path, *arguments: str) -> float:
    command = [sys.executable, "-m", "banditlab", "slides", "--out", folder, *arguments]
    return seconds(lambda: subprocess.check_output(command), 1)


def read(site: Path) -> list[Row]:
    views, moves = {}, []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        for lesson in sorted(site.glob("notebooks/*.html")):
            with Reader(browser) as reader:
                reader.open(lesson).wait_for_timeout(300)
                views[lesson.stem] = sum(path.stat().st_size for path in reader.fetched) / 1e6
                for box in reader.widgets():
                    if box.get_attribute("data-playing") == "frames":
                        moves += box.evaluate(MOVES)
    heaviest = max(views, key=views.__getitem__)
    detail = f"{len(moves)} moves, pictures loaded; the median is {median(moves):.0f} ms"
    return [
        Row("A lesson's first view, uncompressed", views[heaviest], "MB", None, 2, heaviest),
        Row("Slowest move of a slider in the book", max(moves), "ms", at_most=50, detail=detail),
    ]


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, XDG_CACHE_HOME=f"{name}/a"):
        folder = Path(name)
        build, again = (seconds(partial(build_book, folder, "-W"), 1) for _ in range(2))
        files = [path for path in (folder / "book").rglob("*") if path.is_file()]
        frames = [path.stat().st_size / 1e3 for path in files if path.suffix == ".webp"]
        size = sum(path.stat().st_size for path in files) / 1e6
        pictures = f"{len(frames):,} frames; the median is {median(frames):.1f} kB"
        course = deck(folder, "--plan", "eight")
        os.environ["XDG_CACHE_HOME"] = f"{name}/b"
        first, second = (deck(folder, "--plan", "four", "--meeting", "1") for _ in range(2))
        file = (folder / "plan-four-meeting-1.html").stat().st_size / 1e6
        return [
            Row("Build the book", build, "s", None, 300, f"{again:.0f} s with its frames cached"),
            Row("The whole site", size, "MB", at_most=80, detail=pictures),
            *read(folder / "book"),
            Row("A meeting's deck", first, "s", detail=f"{second:.1f} s again; {file:.0f} MB"),
            Row("All eight meetings' decks, frames cached", course, "s"),
        ]
