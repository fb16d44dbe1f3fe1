"""Execute notebooks in place, and leave them fit to commit.

    python tools/run_notebooks.py notebooks/03_confidence_intervals.ipynb --figures /tmp/figures

A notebook that fails is left as it was.
"""

import argparse
import base64
import hashlib
import io
import re
import sys
import tempfile
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from PIL import Image

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
MACHINE_PATH = re.compile(
    r"(?<![\w.])/(home|Users|root|work|tmp|var|opt|usr)/|site-packages|\b[A-Z]:\\|0x[0-9a-f]{8,}"
)


def execute(notebook: NotebookNode) -> float:
    """Run every cell in an empty folder, and return the kernel's CPU seconds."""
    seconds = 0.0

    def read_clock(**cell: object) -> None:
        nonlocal seconds
        seconds = sum(psutil.Process(client.km.provisioner.pid).cpu_times()[:4])

    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=600,
            startup_timeout=300,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            on_cell_executed=read_clock,
            resources={"metadata": {"path": folder}},
        )
        client.execute()
    return seconds


def tidy(notebook: NotebookNode) -> None:
    """Drop what belongs to one session, and name each cell after its source."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(nbformat.from_dict(METADATA))
    notebook.nbformat_minor = 5
    taken: set[str] = set()
    for cell in notebook.cells:
        for key in ("execution", "collapsed", "scrolled", "trusted"):
            cell.metadata.pop(key, None)
        # Graders find an exercise's cells by id, so those stay as their author set them.
        if not ("nbgrader" in cell.metadata and "id" in cell) or cell.id in taken:
            cell.id = _digest(cell.source)
            while cell.id in taken:
                cell.id = _digest(cell.id)
        taken.add(cell.id)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
        if "outputs" in cell:  # a widget's live view is an output of its own, and is now empty
            cell.outputs = [output for output in cell.outputs if output.get("data", True)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def faults(notebook: NotebookNode) -> list[str]:
    """List the outputs that should not be committed."""
    found = []
    for number, cell in enumerate(notebook.cells):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            page, plain = data.get("text/html", ""), data.get("text/plain", "")
            text = output.get("text", "") + plain + re.sub(r'base64,[^"]*', "", page)
            checks = {
                "an error": output.output_type == "error",
                "output on stderr": output.get("name") == "stderr",
                "a path or address of this machine": MACHINE_PATH.search(text),
                "a live widget view": WIDGET_VIEW in data,
                "a progress bar (pass progress=False)": re.search(r"\d+%\|", plain),
                "a figure without alt text (end with bl.plots.show)": (
                    any(kind.startswith("image/") for kind in data) and '<img alt="' not in page
                ),
            }
            where = f"cell {number} ({cell.source.partition(chr(10))[0][:40]})"
            found += [f"{where}: {fault}: {text[:300]}" for fault, bad in checks.items() if bad]
    return found


def pictures(notebook: NotebookNode) -> list[Image.Image]:
    """Return the notebook's figures, in order."""
    outputs = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    files = [base64.b64decode(data["image/png"]) for data in outputs if "image/png" in data]
    return [Image.open(io.BytesIO(file)) for file in files]


def save_figures(notebook: NotebookNode, folder: Path, stem: str) -> None:
    """Write each figure to `folder`, and contact sheets with six figures each."""
    folder.mkdir(parents=True, exist_ok=True)
    images = pictures(notebook)
    for number, image in enumerate(images, 1):
        image.save(folder / f"{stem}-{number:02}.png")
    for start in range(0, len(images), 6):
        group = images[start : start + 6]
        width, height = (max(image.size[side] for image in group) + 10 for side in (0, 1))
        sheet = Image.new("RGB", (2 * width, (len(group) + 1) // 2 * height), "lightgrey")
        for i, image in enumerate(group):
            sheet.paste(image, (i % 2 * width, i // 2 * height))
        sheet.save(folder / f"{stem}-sheet{start // 6 + 1}.png")


def run(path: Path, figures: Path | None = None) -> list[str]:
    """Execute one notebook, save it if it has no faults, and return its faults."""
    notebook = nbformat.read(path, as_version=4)
    try:
        seconds = execute(notebook)
    except CellExecutionError as error:
        return [re.sub(r"\x1b\[[0-9;]*m", "", str(error))]
    tidy(notebook)
    if figures:
        save_figures(notebook, figures, path.stem)
    if found := faults(notebook):
        return found
    path.write_text(nbformat.writes(notebook) + "\n", newline="\n")
    words = sum(len(cell.source.split()) for cell in notebook.cells if cell.cell_type == "markdown")
    print(
        f"{path}: {seconds:.1f} CPU seconds, {len(pictures(notebook))} figures, "
        f"{words} words, {path.stat().st_size // 1000} kB"
    )
    return []


def main() -> int:
    """Run the notebooks named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="also write the figures here")
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.is_file():
            parser.error(f"no such notebook: {path}")
    found = [f"{path}: {f}" for path in arguments.paths for f in run(path, arguments.figures)]
    for fault in found:
        print(fault, file=sys.stderr)
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
