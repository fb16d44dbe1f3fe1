"""Show a figure in a notebook together with its alt text."""

import base64
import html
import io

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
lazy import matplotlib.pyplot as plt
lazy from IPython.display import display

SHARPNESS = 1.25  # picture pixels for each pixel on the page


def show(alt: str, figure: Figure | None = None) -> None:
    """Display a figure with alt text, in place of ``plt.show()``.

    Parameters
    ----------
    alt : str
        What the figure shows, for a reader who cannot see it.
    figure : Figure, optional
        By default, pyplot's current figure.

    Examples
    --------
    >>> ax = bl.plots.timeline({"mine": [10, 100]})
    >>> bl.plots.show("Two batches, ending at rounds 10 and 100.")
    {...<Figure: Two batches, ending at rounds 10 and 100.>...}
    """
    check_alt(alt)
    if figure is None:
        if not plt.get_fignums():
            raise ValueError("there is no figure to show: draw one first, in the same cell")
        figure = plt.gcf()
    plt.close(figure)
    dpi, width = figure.dpi, round(figure.bbox.width)
    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(dpi * SHARPNESS)
    canvas.draw()
    picture = snapshot(canvas)
    figure.set_dpi(dpi)
    display(bundle(picture, alt, width), raw=True)


def check_alt(alt: str) -> str:
    """Return the alt text on one line, or raise if there is none."""
    if not isinstance(alt, str):
        raise TypeError(f"alt must be a sentence that describes the figure, got {alt!r}")
    if not alt.strip():
        raise ValueError(f"alt must be a sentence that describes the figure, got {alt!r}")
    return " ".join(alt.split())


def snapshot(canvas: FigureCanvasAgg) -> Image.Image:
    """Copy what has been drawn on a canvas."""
    size = canvas.get_width_height(physical=True)
    return Image.frombytes("RGB", size, canvas.buffer_rgba(), "raw", "RGBX")


def bundle(picture: Image.Image, alt: str, width: int, footer: str = "") -> dict[str, str]:
    """Pack a picture as a notebook output, with `footer` (HTML) beneath it.

    JupyterLab reads alt text only from HTML, and exporters to PDF read only the PNG, so the
    output holds both. A palette of 256 colours makes the picture a third of the size.
    """
    file = io.BytesIO()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "png")
    png, alt = base64.b64encode(file.getvalue()).decode(), check_alt(alt)
    size = f'width="{width}" style="min-width: {min(width, 520)}px"'  # any narrower, and it scrolls
    image = f'<img alt="{html.escape(alt)}" {size} src="data:image/png;base64,{png}">'
    image = f'<div style="overflow-x: auto">{image}</div>'
    return {"text/html": image + footer, "image/png": png, "text/plain": f"<Figure: {alt}>"}
