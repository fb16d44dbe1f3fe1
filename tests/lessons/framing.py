"""Read a widget's captions and lines without painting it."""

import itertools

import numpy as np
from matplotlib.collections import LineCollection

from banditlab.widgets.captions import Caption


def caption_at(widget, **values):
    """Draw the widget with these slider values, and return its caption."""
    return Caption(widget.painter.update(lambda: widget.draw(**widget.values | values)))


def leaves(ax):
    """Say whether a line or a bar leaves the top or the bottom of these axes."""
    low, high = ax.get_ylim()
    lines = [line.get_ydata() for line in ax.lines if line.get_transform() in data_heights(ax)]
    bars = [c.get_segments() for c in ax.collections if isinstance(c, LineCollection)]
    y = np.concatenate([[], *lines, *(bar[:, 1] for group in bars for bar in group if len(bar))])
    return bool(np.any((y < low) | (y > high)))


def data_heights(ax):
    return ax.transData, ax.get_yaxis_transform()


def clipped(widget, **stops):
    """List the slider values at which a line or a bar leaves its axes.

    Each slider is tried at both of its ends, or at the given stops.
    """
    ends = {name: (s.stops[0], s.stops[-1]) for name, s in widget.sliders.items()}
    stops, found = ends | stops, []
    for corner in itertools.product(*stops.values()):
        caption_at(widget, **dict(zip(stops, corner, strict=True)))
        if any(map(leaves, widget.painter.figure.axes)):
            found.append(corner)
    return found
