"""The two functions that a learner calls."""

import textwrap
from collections import Counter
from typing import Any

from ..validation import whole_number
from .sheet import Proof, find
from .verdict import Verdict

_hints_given: Counter[str] = Counter()


def check(id: str, answer: Any) -> Verdict:
    """Check an answer, and print what is right or wrong with it.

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
    exercise = find(id)
    if isinstance(exercise, Proof):
        raise ValueError(f"exercise {id!r} is a written proof: it is marked by hand, not checked")
    verdict, _ = exercise.run(answer)
    print(verdict)
    return verdict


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
    exercise = find(id)
    hints = exercise.hints
    if stage is None:
        stage = _hints_given[exercise.id] = min(_hints_given[exercise.id] + 1, len(hints))
    stage = whole_number("stage", stage, maximum=len(hints))
    for place, text in enumerate(hints[:stage], start=1):
        print(textwrap.fill(f"Hint {place} of {len(hints)}: {text}", 88, subsequent_indent="    "))
    if stage < len(hints):
        print("Run this again for the next hint.")
