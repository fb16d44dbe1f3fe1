"""An instructor's folder with a set of their own, and ways to answer its assignment."""

import json

from tests.grading.notebooks import cell

OWN_SET = """
import numpy as np

from banditlab.checks import Sheet, variants

sheet = Sheet(__name__)
about = {"points": 1, "level": "core", "hints": ["A nudge."], "question": "Do it."}


@sheet.formula(
    "hw.1", "A radius", **about, cases=[(987_654, 0.05), (1, 0.5)],
    draw=lambda rng: (rng.integers(2, 500), rng.uniform(0.01, 0.2)),
    mistakes={"One tail only.": lambda n, delta: radius(n, 2 * delta)},
)
def radius(n, delta):
    return np.sqrt(np.log(2 / delta) / (2 * n))


sheet.value(
    "hw.2", "Pulls", name="needed", **about, numbers=variants(n=range(100, 200)),
    expected=lambda given: 31_337 * given.n, solution="needed = 31_337 * given.n",
)
sheet.proof("hw.3", "Bound", hints=[], rubric={"The trick.": 3}, question="Why?", solution="Ergo.")
"""
TOML = """
title = "Homework 2"
due = 2027-02-12T23:59:00-05:00
own = "sets"

[late]
percent_per_day = 10

[points]
"01.1" = 4
"hw.1" = 3
"hw.2" = 2
"hw.3" = 6
"""
ANSWERS = {
    "01.1": "def gaps(means):\n    return max(means) - means",
    "hw.1": "def radius(n, delta):\n    return (np.log(2 / delta) / 2 / n) ** 0.5",
    "hw.2": "needed = given.n * 31337",
}


def write_assignment(folder, toml=TOML, own_set=OWN_SET):
    (folder / "sets").mkdir(exist_ok=True)
    (folder / "sets" / "set_hw_extras.py").write_text(own_set)
    (folder / "hw2.toml").write_text(toml)
    return folder / "hw2.toml"


def filled_in(folder, answers=ANSWERS, student="ab123"):
    """The notebook that `assign` wrote into this folder, as a student hands it in."""
    text = (folder / "hw2/student/hw2.ipynb").read_text()
    notebook = json.loads(text.replace(r"bl.student(\"\")", rf"bl.student(\"{student}\")"))
    for id, source in answers.items():
        cell(notebook, f"answer-{id.replace('.', '-')}")["source"] = source
    return notebook
