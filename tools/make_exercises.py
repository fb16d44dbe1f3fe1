"""Generate exercises/ from solutions/: `python tools/make_exercises.py [NN ...]`.

The worked notebook gets its headings, rubric and nbgrader metadata on the way, and a section
for each question that so far is written only in its set.
"""

import argparse
from pathlib import Path

import nbformat

from banditlab.checks.notebook import blank, worked_notebook
from banditlab.checks.sheet import load_sheet, sheet_names

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="NN", help="the sets to generate (default: all)")
    for number in parser.parse_args().sets or sheet_names():
        try:
            sheet = load_sheet(number)
            source = ROOT / "solutions" / f"{sheet.name}.ipynb"
            worked = worked_notebook(sheet, source.parent)
        except (ValueError, FileNotFoundError) as error:
            parser.exit(1, f"{error}\n")
        nbformat.write(worked, source)
        nbformat.write(blank(worked, sheet), ROOT / "exercises" / source.name)
        print(f"exercises/{source.name}")


if __name__ == "__main__":
    main()
