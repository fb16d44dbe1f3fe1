"""Checks and hints for the exercises.

A check is ordinary code that calls an answer and objects to what comes back. It never holds
the answer itself, only an `Answer` that passes on plain values and writes them down. A grader
can therefore run the same check again, far from the student's code, on that record alone.
"""

from .answer import Answer
from .exercise import Exercise
from .expect import expect
from .frequencies import expect_frequencies, tally
from .handouts import handout
from .learner import assignment, check, given, hint, student
from .personal import Given, student_key, variants
from .question import Proof
from .sheet import Sheet, all_sheets, find, own_sheets
from .verdict import Verdict, Wrong
lazy from .playing import play

__all__ = [
    "Answer",
    "Exercise",
    "Given",
    "Proof",
    "Sheet",
    "Verdict",
    "Wrong",
    "all_sheets",
    "assignment",
    "check",
    "expect",
    "expect_frequencies",
    "find",
    "given",
    "handout",
    "hint",
    "own_sheets",
    "play",
    "student",
    "student_key",
    "tally",
    "variants",
]
