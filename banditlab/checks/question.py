"""What every question has, and the written proof."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

EDITION = 2  # of the exercise notebooks: 2 added a judgement question to each set


@dataclass(kw_only=True)
class Question:
    """Where a question belongs, and its text if no notebook holds that.

    Attributes
    ----------
    lesson, section
        The lesson's notebook, without ``.ipynb``, and the heading in it to reread.
    edition
        The first edition of the exercise notebooks that has the question.
    own
        Whether it is an instructor's, so that students get no more than its visible examples.
    question, solution, explanation
        Markdown, the model answer, and markdown again. See `notebook.worked_notebook`.
    """

    lesson: str = ""
    section: str = ""
    edition: int = 1
    own: bool = False
    question: str = ""
    solution: str = ""
    explanation: str = ""

    @property
    def reread(self) -> str:
        """What to read again, in words."""
        if not self.lesson:
            return self.section
        lesson = f"lesson {int(self.lesson.partition('_')[0])}"
        return f'{lesson}, "{self.section}"' if self.section else lesson


@dataclass
class Proof(Question):
    """A written answer, marked by hand. The rubric maps each step to its points.

    >>> Proof("99.1", "A bound", [], {"One step.": 1, "The next.": 3}).worth(10).rubric
    {'One step.': 2.5, 'The next.': 7.5}
    """

    id: str
    title: str
    hints: Sequence[str]
    rubric: Mapping[str, float]
    level: str = "written proof"

    @property
    def points(self) -> float:
        """The points of the whole rubric."""
        return round(sum(self.rubric.values()), 6)

    def worth(self, points: float) -> Self:
        """Return a copy whose steps share so many points as before, to the nearest hundredth."""
        rubric, running, given = {}, 0.0, 0.0
        for step, share in self.rubric.items():
            running += share
            rubric[step] = round(points * running / self.points - given, 2)
            given += rubric[step]
        rubric[step] = round(rubric[step] + points - given, 6)
        return dataclasses.replace(self, rubric=rubric)
