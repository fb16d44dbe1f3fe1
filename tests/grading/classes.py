"""A class in a temporary folder, and the instructor's commands on it."""

import csv
import html
import re

import pytest

from banditlab.cli import main
from tests.grading.notebooks import answered, table, write_folder, write_zip

PROOF = "Each gap lies between $\\Delta_{\\min} > 0$ and $\\Delta_{\\max}$, so divide by $T$."
HOMEWORK = """
title = "Homework 1"
due = 2027-02-12T23:59:00-05:00
[late]
percent_per_day = 10
[points]
"01.1" = 4
"01.7" = 6
"""
_OUTCOMES = {}


def proved(text=PROOF):
    """A notebook that needs no kernel: only its proof is answered."""
    return answered({}, proof=text)


def solved(text=PROOF):
    """The same with a right answer to 01.1."""
    return answered({1: "def gaps(means):\n    return max(means) - means"}, proof=text)


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if ".grading" not in path.parts}


class Course:
    """`runs` counts the notebooks that the last command sent to be marked."""

    def __init__(self, root, capsys):
        self.root, self.out, self.capsys = root, root / "out", capsys
        self.downloads = self.runs = 0
        self.said = ""

    def mark_all(self, marker, files, workers, done):
        """As the workers would, but here, and each notebook once in the whole session."""
        for place, file in enumerate(files):
            key = file.read(), repr(marker.assignment.points), marker.assignment.path is None
            if key not in _OUTCOMES:
                _OUTCOMES[key] = marker(file)
            done(place, _OUTCOMES[key])
            self.runs += 1

    def run(self, *words, status=0):
        self.runs = 0
        returned = main(list(map(str, words)))
        self.said = "".join(self.capsys.readouterr())
        assert returned == status, self.said
        return self.said

    def file(self, name, text):
        (self.root / name).write_text(text, newline="")
        return self.root / name

    def grade(self, files, *options, zipped=False, status=0):
        self.downloads += 1
        place = self.root / f"download{self.downloads}"
        download = write_zip(place, files) if zipped else write_folder(place, files)
        return self.run(
            "grade", download, "--out", self.out, "--no-sandbox", *options, status=status
        )

    def homework(self, files, *options, **how):
        return self.grade(files, "--assignment", self.file("hw1.toml", HOMEWORK), *options, **how)

    def grades(self, column="total"):
        return {row["student"]: row[column] for row in table(self.out / "grades.csv")}

    def marks(self, column="proof 01.7"):
        rows = table(self.out / "marks.csv")
        [title] = [title for title in rows[0] if title.startswith(column)]
        return {row["student"]: row[title] for row in rows}

    def type(self, marks, column="proof 01.7", folder=None):
        """Type into marks.csv."""
        rows = table(path := (folder or self.out) / "marks.csv")
        [title] = [title for title in rows[0] if title.startswith(column)]
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {title: marks.get(row["student"], row[title])} for row in rows)

    def publish(self, status=0):
        return self.run("publish", self.out, status=status)

    def text(self, name="summary.html"):
        """A page as it reads."""
        body = (self.out / name).read_text().partition("<body>")[2]
        return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())


@pytest.fixture
def course(tmp_path, capsys, monkeypatch):
    made = Course(tmp_path, capsys)
    monkeypatch.setattr("banditlab.grading.papers.mark_all", made.mark_all)
    return made
