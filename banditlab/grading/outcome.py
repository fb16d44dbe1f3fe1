"""The outcome of marking one notebook, which can be stored as JSON."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from ..checks.verdict import Finding, Verdict


@dataclass
class Outcome:
    """What one notebook earned on an assignment's exercises. Proofs are not its business.

    Attributes
    ----------
    problem
        Why the file was not marked at all, or "".
    verdicts
        By id. For whole sets, only those of the sets that the notebook has questions of.
    sources
        The code of each answer that was given.
    student
        The id that was typed, in the form of `student_key`, or "".
    remarks
        Cells that failed or were stopped.
    digest
        Equal for files with the same cells.
    is_solution
        Whether it has cells of the published solutions.

    Examples
    --------
    >>> outcome = Outcome(verdicts={"01.1": Verdict("01.1", "Gaps", "passed", 1, 1)})
    >>> Outcome.from_json(outcome.to_json()) == outcome, outcome.points
    (True, 1)
    """

    problem: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    student: str = ""
    remarks: list[str] = field(default_factory=list)
    digest: str = ""
    is_solution: bool = False

    @property
    def points(self) -> float:
        """The points of the checked exercises."""
        return round(sum(verdict.points for verdict in self.verdicts.values()), 2)

    @property
    def started(self) -> bool:
        """Whether any exercise is answered."""
        return any(verdict.status != "unanswered" for verdict in self.verdicts.values())

    def to_json(self) -> dict[str, Any]:
        """Return it in plain values."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Rebuild it from `to_json`."""
        verdicts = {id: _verdict(**verdict) for id, verdict in stored["verdicts"].items()}
        return replace(cls(**stored), verdicts=verdicts)


def _verdict(findings: list[dict[str, Any]], notes: list[str], **rest: Any) -> Verdict:
    return Verdict(findings=tuple(Finding(**f) for f in findings), notes=tuple(notes), **rest)
