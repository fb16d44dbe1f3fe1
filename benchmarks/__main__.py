"""Run the benchmarks: `python -m benchmarks [SECTION ...]`, on an otherwise idle machine."""

import argparse
import os
from importlib import import_module

from .report import HEADER

SECTIONS = [
    "sequential",
    "by_hand",
    "batched",
    "startup",
    "tools",
    "design",
    "experiment",
    "course",
    "sliders",
    "grading",
    "gradebook",
    "book",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    sections = parser.parse_args().sections or SECTIONS
    if unknown := sorted(set(sections) - set(SECTIONS)):
        parser.error(f"unknown section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TQDM_DISABLE="1")
    for section in sections:
        print(f"\n### {section.capitalize()}\n\n{HEADER}", flush=True)
        for row in import_module(f"benchmarks.{section}").measure():
            print(row, flush=True)


if __name__ == "__main__":
    main()
