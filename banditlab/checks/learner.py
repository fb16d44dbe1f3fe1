"""The functions that a learner's notebook calls."""

import re
import secrets
import sys
import textwrap
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..validation import whole_number
from .blanks import why_blank
from .exercise import Exercise
from .handouts import read_handout
from .personal import Given, student_key
from .question import Proof
from .sheet import find, full_id
from .verdict import Verdict, points_text


@dataclass
class Desk:
    """Who works in this notebook, and on which assignment, if any."""

    student: str = ""
    title: str = ""
    questions: dict[str, Exercise | Proof] = field(default_factory=dict)
    hints_given: Counter[str] = field(default_factory=Counter)

    def find(self, id: str) -> Exercise | Proof:
        """Look a question up, with the assignment's points."""
        return self.questions.get(full_id(id)) or find(id)

    def exercise(self, id: str) -> Exercise:
        """Look up a question that is not a proof."""
        question = self.find(id)
        if isinstance(question, Proof):
            raise ValueError(
                f"exercise {id!r} is a written proof: it is marked by hand, not checked"
            )
        return question


desk = Desk()


def check(id: str, answer: Any) -> Verdict:
    """Check an answer, and print what is right or wrong with it.

    A function is tried on the exercise's edge cases, and on inputs that are new each time.
    A wrong or missing answer raises nothing, so the rest of the notebook still runs.

    Parameters
    ----------
    id
        The exercise, such as ``"01.1"``.
    answer
        The function or value that the exercise asks for.

    Returns
    -------
    Verdict
        With `points`, `possible` and `passed`.

    Examples
    --------
    >>> bl.check("01.1", lambda means: means.max() - means).passed
    Exercise 01.1 (Gaps): correct. 1 of 1 point.
    True
    """
    exercise = desk.exercise(id)
    verdict, _ = exercise.run(answer, secrets.randbits(64), desk.student)
    if verdict.status == "unanswered":
        history = sys._getframe(1).f_globals.get("_ih", [])  # all that IPython has run
        if cause := why_blank(exercise.name, _since_last_owner(history, exercise)):
            verdict = exercise.judge({"stop": ["misplaced", cause]})
    print(verdict)
    if desk.questions and exercise.id not in desk.questions:
        print(f"\n{exercise.id} is not part of {desk.title}, so its points do not count.")
    return verdict


def _since_last_owner(history: list[str], exercise: Exercise) -> list[str]:
    """Leave out the cells up to the last check of another exercise whose answer has this name."""
    other = re.compile(rf"check\(.(?!{re.escape(exercise.id)}\b)[\w.]+., *{exercise.name}\)")
    places = [place + 1 for place, cell in enumerate(history) if other.search(cell)]
    return history[max(places, default=0) :]


def given(id: str) -> Given:
    """Print your numbers for a question, and return them as attributes.

    They follow from the id that you gave to `student`. Without one they are the published ones.

    Examples
    --------
    >>> site = bl.given("01.3")
    The numbers for 01.3:
    ...
    """
    exercise = desk.exercise(id)
    numbers = exercise.given(desk.student)
    if repr(numbers):
        print(f"{'Your' if desk.student else 'The'} numbers for {exercise.id}:")
        print(textwrap.indent(repr(numbers), "    "))
    if desk.questions and not desk.student:
        print("Type your id into bl.student above and run both cells again, to get your own.")
    return numbers


def student(id: str | int) -> None:
    """Say who you are, to get your own numbers in the questions that have them.

    Parameters
    ----------
    id
        The id that your instructor asks for. Case and spaces do not count, and ``""`` is no id.

    Examples
    --------
    >>> bl.student("")
    No id yet. Type yours between the quotes, and run this cell again.
    """
    if not isinstance(id, str | int):
        raise TypeError(f'id must be text in quotes, such as "ab123", got {id!r}')
    desk.student = student_key(str(id))
    if desk.student:
        print(f"Your numbers are those of {desk.student}. If you change the id, they change.")
    else:
        print("No id yet. Type yours between the quotes, and run this cell again.")


def assignment(handout: Mapping[str, Any] | None) -> None:
    """Make `check`, `hint` and `given` use an assignment's questions and points.

    `banditlab assign` writes this call into the notebook. ``None`` returns to the course's own.

    Examples
    --------
    >>> from banditlab.checks import find, handout
    >>> bl.assignment(handout("Homework 1", [find("01.1").worth(5)]))
    Homework 1: 5 points, for 01.1.
    >>> bl.check("01.1", lambda means: means.max() - means).points
    Exercise 01.1 (Gaps): correct. 5 of 5 points.
    5
    >>> bl.assignment(None)
    """
    desk.title, desk.questions = (handout["title"], read_handout(handout)) if handout else ("", {})
    if desk.questions:
        points = points_text(sum(question.points for question in desk.questions.values()))
        print(textwrap.fill(f"{desk.title}: {points}, for {', '.join(desk.questions)}.", 88))


def hint(id: str, stage: int | None = None) -> None:
    """Print the hints for an exercise, one more each time you ask.

    Parameters
    ----------
    id
        The exercise, such as ``"01.1"``.
    stage
        How many hints to show, if not one more than last time.

    Examples
    --------
    >>> bl.hint("01.1", stage=1)
    Hint 1 of 2: ...
    Run this again for the next hint.
    """
    exercise = desk.find(id)
    hints = exercise.hints
    if not hints:
        print(f"There are no hints for {exercise.id}.")
        return
    if stage is None:
        stage = desk.hints_given[exercise.id] = min(desk.hints_given[exercise.id] + 1, len(hints))
    stage = whole_number("stage", stage, maximum=len(hints))
    for place, text in enumerate(hints[:stage], start=1):
        print(textwrap.fill(f"Hint {place} of {len(hints)}: {text}", 88, subsequent_indent="    "))
    if stage < len(hints):
        print("Run this again for the next hint.")
