"""Redraw only the part of a figure that changes.

Most of matplotlib's time goes on layout, ticks and labels, which a slider seldom changes. So they
are painted once, as a background, and each move paints its few lines on a copy of that.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.spines import Spine
from matplotlib.ticker import FixedLocator
from PIL import Image

from ..plots.display import snapshot

BACKGROUNDS = 8  # kept for axes that change among a few scales; each takes about a megabyte


def figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.2, 3.4), **options: Any
) -> tuple[Figure, Any]:
    """Like ``plt.subplots``, for a figure that belongs to one widget and is unknown to pyplot.

    Examples
    --------
    >>> fig, (left, right) = figure(1, 2, sharey=True)
    >>> len(fig.axes)
    2
    """
    fig = Figure(figsize=size, dpi=100, layout="constrained")
    return fig, fig.subplots(rows, columns, **options)


class Painter:
    """Paint frames of one figure. What is on it now stays; what a frame adds goes with the frame.

    Attributes
    ----------
    full_draws : int
        How often a background has been painted. Once for each scale is the aim.
    """

    def __init__(self, fig: Figure) -> None:
        self.figure = fig
        self.canvas = FigureCanvasAgg(fig)
        self.full_draws = 0
        self._fixed = set(self._artists())
        self._changing: set[Artist] = set()
        self._data_limits = {ax: ax.dataLim.frozen() for ax in fig.axes}
        self._unbounded = {ax: ax.ignore_existing_data_limits for ax in fig.axes}
        self._backgrounds: deque[tuple[list[Any], Any]] = deque(maxlen=BACKGROUNDS)

    def update(self, draw: Callable[[], Any]) -> Any:
        """Take the last frame's artists off the figure, call `draw`, and return its result."""
        for artist in self._artists():
            if artist not in self._fixed:
                artist.remove()
        for ax, limits in self._data_limits.items():
            ax.containers[:] = [c for c in ax.containers if self._fixed >= set(c.get_children())]
            ax.dataLim.set(limits.frozen())
            ax.ignore_existing_data_limits = self._unbounded[ax]
            ax.set_prop_cycle(None)
        for artist in self._fixed:
            artist.stale = False
        try:
            return draw()
        finally:
            # matplotlib marks an artist stale when it is changed, as a title is by set_title.
            self._changing |= {artist for artist in self._fixed if artist.stale}

    def paint(self) -> Image.Image:
        """Return the picture of the figure as it now stands."""
        moving = [a for a in self._artists() if a not in self._fixed or a in self._changing]
        moving = [artist for artist in moving if artist.get_visible()]
        if not self.full_draws:
            if engine := self.figure.get_layout_engine():
                engine.execute(self.figure)
            self.figure.set_layout_engine("none")
        frame = self._describe_frame()
        kept = (background for known, background in self._backgrounds if known == frame)
        self.canvas.restore_region(next(kept, None) or self._paint_background(moving))
        renderer = self.canvas.get_renderer()
        for artist in sorted(moving, key=Artist.get_zorder):
            artist.draw(renderer)
        return snapshot(self.canvas)

    def _paint_background(self, moving: list[Artist]) -> Any:
        def hide(hidden: bool) -> None:
            for artist in moving:
                artist.set_animated(hidden)  # a full draw skips these, unless they are images
                if isinstance(artist, AxesImage):
                    artist.set_visible(not hidden)

        hide(True)
        try:
            self.canvas.draw()
        finally:
            hide(False)
        background = self.canvas.copy_from_bbox(self.figure.bbox)
        self._backgrounds.append((self._describe_frame(), background))
        self.full_draws += 1
        return background

    def _artists(self) -> list[Artist]:
        """List what is drawn on the figure, apart from the axes' own frames and ticks."""
        parents: list[Figure | Axes] = [self.figure, *self.figure.axes]
        backdrops = [parent.patch for parent in parents]
        return [
            child
            for parent in parents
            for child in parent.get_children()
            if not isinstance(child, Axes | Axis | Spine) and child not in backdrops
        ]

    def _describe_frame(self) -> list[Any]:
        """List what the background depends on: while this is unchanged, it can be reused."""
        frame: list[Any] = [len(self._changing)]
        for ax in self.figure.axes:
            frame += [ax.get_xlim(), ax.get_ylim(), ax.get_visible(), ax.axison]
            for axis in (ax.xaxis, ax.yaxis):
                locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
                if isinstance(locator, FixedLocator):
                    ticks = list(locator())
                    frame += [axis.get_label_text(), ticks, formatter.format_ticks(ticks)]
                else:
                    frame += [axis.get_label_text(), locator, formatter]
        return frame
