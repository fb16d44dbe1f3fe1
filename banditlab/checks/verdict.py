"""What a check has to say."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .values import show

type Status = Literal["passed", "wrong", "unanswered", "stopped"]


class Wrong(Exception):
    """Raised by one part of a check to say what is wrong with an answer.

    Parameters
    ----------
    message
        The diagnosis. Keep the figures out of it: a class summary counts equal messages.
    credit
        The share of this part's points that the answer earns all the same.
    others
        Further diagnoses that fit equally well. The one that fits most parts is reported.
    **shown
        Lines of evidence, such as ``got=3, expected=4``. The answer's latest call is shown
        first, unless ``input`` is given; ``input=None`` shows none.

    Examples
    --------
    >>> Wrong("The pulls do not add up to T.", got=99, expected=100).shown
    {'got': '99', 'expected': '100'}
    """

    def __init__(
        self, message: str, *, credit: float = 0.0, others: Sequence[str] = (), **shown: Any
    ) -> None:
        super().__init__(message)
        self.messages = [message, *others]
        self.credit = credit
        self.shown = {label.replace("_", " "): _line(label, v) for label, v in shown.items()}


def _line(label: str, value: Any) -> str:
    if label == "input" and value is None:
        return ""
    return value[:300] if isinstance(value, str) else show(value)


@dataclass(frozen=True)
class Finding:
    """One diagnosis, with the evidence for it."""

    message: str
    shown: dict[str, str]

    def __str__(self) -> str:
        width = max(map(len, self.shown), default=0) + 1
        lines = [f"    {label + ':':<{width}} {text}" for label, text in self.shown.items() if text]
        return "\n".join([textwrap.fill(self.message, 88), *lines])


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of checking one answer. `str` gives the diagnosis.

    Its `repr` is the bare score, because that is how nbgrader reads partial credit from the
    last line of a cell. Jupyter shows a badge in its place.

    >>> verdict = Verdict("01.1", "Gaps", "passed", points=1, possible=1)
    >>> print(verdict)
    Exercise 01.1 (Gaps): correct. 1 of 1 point.
    >>> verdict, verdict.passed
    (1, True)
    """

    id: str
    title: str
    status: Status
    points: float
    possible: float
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    reread: str = ""
    provisional: bool = False  # only visible examples were tried, and hidden ones give the points

    @property
    def passed(self) -> bool:
        """Whether every part of the check was satisfied."""
        return self.status == "passed"

    @property
    def outcome(self) -> str:
        """The status in words."""
        if self.provisional and self.passed:
            return "no fault found"
        if self.status == "wrong":
            return "partly right" if self.points else "not right yet"
        words = {"passed": "correct", "unanswered": "not answered yet", "stopped": "stopped"}
        return words[self.status]

    @property
    def score(self) -> str:
        """The points in words."""
        if self.provisional:
            return f"Worth {points_text(self.possible)}, marked after you hand in"
        return f"{self.points:g} of {points_text(self.possible)}"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.points:g}"

    def __str__(self) -> str:
        head = f"Exercise {self.id} ({self.title}): {self.outcome}."
        ask = f'For a hint, run bl.hint("{self.id}").'
        if self.status == "unanswered":
            return f"{head}\nWrite your answer above, then run both cells. {ask}"
        ask += f"\nTo reread: {self.reread}." * bool(self.reread)
        blocks = [f"{head} {self.score}.", *self.notes, *map(str, self.findings)]
        return "\n\n".join(blocks if self.passed else [*blocks, ask])

    def _repr_html_(self) -> str:
        colours = {"passed": "#00694d", "unanswered": "#5f6368"}
        return (
            f'<span style="background:{colours.get(self.status, "#a84300")};color:#fff;'
            f'padding:2px 10px;border-radius:10px">{self.score}</span>'
        )


def points_text(points: float) -> str:
    """Write a number of points.

    >>> points_text(1), points_text(2.5)
    ('1 point', '2.5 points')
    """
    return f"{points:g} point{'' if points == 1 else 's'}"
