"""Recordings of widgets: all that a browser needs to play one without a kernel."""

import contextlib
import hashlib
import io
import itertools
import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

lazy from joblib import Parallel, cpu_count, delayed
lazy from PIL import Image
lazy from platformdirs import user_cache_path
lazy from tqdm import tqdm

from ..course import write_whole
from .outline import Widget
from .stops import choose_lattice, named_stops, numbers_in
lazy from ..widgets import Explorer

FRAMES = 600  # a widget, unless its prose and its buttons need more
COLOURS = 48
NOT_DRAWING = {"checks", "grading", "cli.py", "start.py"}


@dataclass(frozen=True)
class Recording:
    """What `static/widgets.js` plays: a description, as JSON values, and pictures as WebP."""

    description: dict[str, Any]
    pictures: list[bytes] = field(default_factory=list)

    def script(self, name: str, addresses: Sequence[str]) -> str:
        """Return the JavaScript that hands this to a page, given the address of each picture."""
        data = json.dumps({**self.description, "addresses": addresses}, ensure_ascii=False)
        return f"playWidget({json.dumps(name)}, {data});".replace("<", "\\u003c")


def record_all(widgets: Sequence[Widget], frames: int = FRAMES) -> dict[str, Recording]:
    """Record widgets by name, on every core. Each is drawn again only if its sources changed."""
    library = _library_digest()
    keys = {widget.name: _key(widget, frames, library) for widget in widgets}
    found = {name: kept for name, key in keys.items() if (kept := _cached(name, key))}
    if missing := [widget for widget in widgets if widget.name not in found]:
        pool = Parallel(min(cpu_count(), len(missing)), return_as="generator", batch_size=1)
        made = pool(delayed(record)(widget, frames) for widget in missing)
        bar = tqdm(made, "Drawing frames", len(missing), unit="widget", leave=False, disable=None)
        for widget, recording in zip(missing, bar, strict=True):
            found[widget.name] = recording
            with contextlib.suppress(OSError):  # a read-only home costs only time
                write_whole(_cache(widget.name), pickle.dumps((keys[widget.name], recording)))
    return found


def make(cell: Widget) -> Any:
    """Run a lesson's first code cell and then a widget's cell, and return the widget."""
    names: dict[str, Any] = {}
    try:
        exec(cell.setup, names)
        return eval(cell.source, names)
    except (NameError, SyntaxError) as error:
        raise ValueError(
            f"{cell.name}: a widget's cell must be one call that needs only the lesson's first "
            f"code cell, got {cell.source!r} ({error})"
        ) from None


def record(cell: Widget, frames: int = FRAMES) -> Recording:
    """Make the widget of a cell, and record it."""
    widget = make(cell)
    view = {"script": widget.script, "style": widget.style}
    if not isinstance(widget, Explorer):
        return Recording({"kind": "game", "state": widget.state, **view})
    if widget.needs_kernel:
        note = {"reason": widget.needs_kernel, "caption": widget.caption.html}
        return Recording({"kind": "still", "style": widget.style, **note})
    for name, positions in lattice_of(widget, cell.prose, frames).items():
        slider = widget.sliders[name]
        slider.options = [slider.options[i] for i in positions]
    description, pictures = _draw(widget)
    return Recording({"kind": "frames", **description, **view}, pictures)


def lattice_of(widget: Explorer, prose: str, frames: int) -> dict[str, list[int]]:
    """Choose the stops of each slider, by position.

    They include the starting ones, the landmarks, those that `prose` names, and every stop of a
    slider that a button moves.
    """
    numbers, settings = numbers_in(prose), [widget.values, *widget.landmarks]
    stepped = {name for move in widget.moves.values() for name in move(widget.values)}
    kept = []
    for name, slider in widget.sliders.items():
        stops = slider.stops
        marked = {stops.index(setting[name]) for setting in settings if name in setting}
        every = set(range(len(stops)))
        kept.append(every if name in stepped else marked | named_stops(stops, numbers))
    sizes = [len(slider.options) for slider in widget.sliders.values()]
    return dict(zip(widget.sliders, choose_lattice(sizes, kept, frames), strict=True))


def _draw(widget: Explorer) -> tuple[dict[str, Any], list[bytes]]:
    """Draw a frame at every setting. They are numbered as `itertools.product` lists them."""
    names = list(widget.sliders)
    points = list(itertools.product(*(slider.stops for slider in widget.sliders.values())))
    numbers = {point: number for number, point in enumerate(points)}
    pictures: dict[bytes, int] = {}
    frames = []
    for point in points:
        values = dict(zip(names, point, strict=True))
        picture, caption = widget.frame(**values)
        targets = [widget.target(label, values) for label in widget.moves]
        moves = [numbers[tuple(to[name] for name in names)] if to else None for to in targets]
        frames.append((pictures.setdefault(_webp(picture), len(pictures)), caption.html, moves))
    spec = widget.state["spec"] | {"exact": False, "buttons": list(widget.moves)}
    start = numbers[tuple(widget.values.values())]
    return {"spec": spec, "frames": frames, "start": start}, list(pictures)


def _webp(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    few = picture.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    few.save(file, "webp", lossless=True, method=1, quality=30)
    return file.getvalue()


def _library_digest() -> str:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{version('matplotlib')} {version('numpy')}".encode())
    for path in sorted(package.rglob("*")):
        place = path.relative_to(package).parts
        drawing = place[0] not in NOT_DRAWING and place[:2] != ("book", "static")
        if drawing and path.suffix in (".py", ".js", ".css", ".csv"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _key(widget: Widget, frames: int, library: str) -> str:
    inputs = replace(widget, prose="", png=None), sorted(numbers_in(widget.prose)), frames
    return hashlib.sha256(f"{library} {inputs}".encode()).hexdigest()


def _cache(name: str) -> Path:
    return user_cache_path("banditlab", appauthor=False) / "frames" / f"{name}.pickle"


def _cached(name: str, key: str) -> Recording | None:
    try:
        stored, recording = pickle.loads(_cache(name).read_bytes())
    except Exception:  # missing, cut short, or from another release
        return None
    return recording if stored == key else None
