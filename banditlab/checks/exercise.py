"""One checked exercise: run its parts on an answer, or on the record of one."""

import dataclasses
import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from . import limits
from .answer import Answer, Library, Live, Replay, Stop
from .expect import UNNAMED
from .personal import Given, Numbers, digest, lettered, variant_of
from .question import Question
from .values import show
from .verdict import Finding, Status, Verdict, Wrong
lazy from .remote import Line, Remote

type Part = Callable[[Answer], str | None]
type Record = dict[str, Any]
MOST_FINDINGS = 3

_STOPS = {
    "borrowed": "Calling the library's own version is not an answer here: write it yourself.",
    "time": (
        "Your code ran out of time and was stopped. Look for a loop that never ends, or a wait."
    ),
    "memory": "Your code ran out of memory and was stopped. Look for a huge array or list.",
    "crash": "Your code crashed Python, or closed it.",
    "error": "The cell that holds your answer did not run.",
    "misplaced": "You wrote an answer, but the check cannot reach it.",
}


class Key(NamedTuple):
    """The right value of a question, what each known mistake gives, and the tolerances."""

    expected: Any
    mistakes: Mapping[str, Any]
    rtol: float
    atol: float


@dataclass
class Exercise(Question):
    """An exercise with an automatic check, made of parts that share its points.

    A part is a function of an `Answer`. It raises `Wrong` to object, and may return a remark.
    Given the same results it must do the same thing, so it draws only from `answer.rng`.

    Trials are parts on fresh inputs. They have no points of their own, but an answer earns no
    more than the share of them that it passes, rounded down to a quarter. An answer that has
    lost points already keeps the rest if it passes half, or makes one known mistake throughout.

    >>> exercise = Exercise("99.1", "Double", 2, "warm-up", ["Add it to itself."], "double")
    >>> @exercise.part
    ... def _(answer):
    ...     if answer(2) != 4:
    ...         raise Wrong("Twice two is four.")
    >>> verdict, record = exercise.run(lambda x: x + x)
    >>> record
    {'parts': [[['returned', 4]]]}
    >>> exercise.judge(record) == verdict
    True
    """

    id: str
    title: str
    points: float
    level: str
    hints: Sequence[str]
    name: str
    parameters: Sequence[str] = ()
    library: Library = ()
    forbid: Sequence[str] = ()
    seconds: float = limits.CPU_SECONDS
    parts: list[Part] = field(default_factory=list)
    trials: list[Part] = field(default_factory=list)
    numbers: Sequence[Numbers] = ({},)
    readings: Callable[[Given], Iterable[str]] | None = None
    key_for: Callable[[Given], Key] | None = None
    examples: Callable[[], list[dict[str, Any]]] = list
    provisional: bool = False

    def part(self, function: Part) -> Part:
        """Add a part. Use it as a decorator."""
        self.parts.append(function)
        return function

    def worth(self, points: float) -> Self:
        """Return a copy that is worth so many points."""
        return dataclasses.replace(self, points=points)

    def given(self, student: str = "") -> Given:
        """Return a student's numbers, or the published ones if there is no id."""
        given = Given(self.numbers[variant_of(student, self.id, len(self.numbers))])
        if self.readings:
            given._readings = lettered(self.readings(given), student, self.id)
        return given

    @property
    def key(self) -> Key | None:
        """The right value and the wrong ones for the published numbers, if it asks for one."""
        return self.key_for(self.given()) if self.key_for else None

    def run(self, raw: Any, seed: int = 0, student: str = "") -> tuple[Verdict, Record]:
        """Check an answer. The record, which is JSON, lets `judge` reach the same verdict."""
        about = (self.name, self.parameters, raw, self.library, self.forbid)
        answers = [Live(*about, seed=own) for own in self._seeds(seed, "answer")]
        try:
            if raw is ...:
                raise Stop("blank")
            verdict = self._locally(answers, seed, student)
        except Stop as stop:
            record = {"stop": list(stop.args)}
            return self.judge(record), record
        return verdict, {"parts": [answer.events for answer in answers]}

    def judge(self, record: Record, seed: int = 0, student: str = "") -> Verdict:
        """Reach the verdict from a record alone, running none of the learner's code.

        The seed and the student are those of the run. They are never taken from the record.
        """
        try:
            if "stop" in record:
                raise Stop(*record["stop"])
            answers = [Replay(self.name, self.parameters, part) for part in record["parts"]]
            return self._locally(answers, seed, student)
        except Stop as stop:
            return self._stopped(*stop.args)

    def examine(self, ask: Callable[[str], Record], seed: int = 0, student: str = "") -> Verdict:
        """Check an answer that is in another process, which learns only the inputs.

        `ask` passes a message to `remote.serve` in that process, and returns the reply.
        """
        about = (self.name, self.parameters, self.library, self.forbid)
        line = Line(ask, self.seconds)
        try:
            answers = [Remote(line, *about, seed=own) for own in self._seeds(seed, "answer")]
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                return self._run_parts(answers, seed, student)
        except Stop as stop:
            return self._stopped(*stop.args)

    def _seeds(self, seed: int, purpose: str) -> list[int]:
        """A seed for each part, and one for the trials. None tells anything about another."""
        places = range(len(self.parts) + bool(self.trials))
        return [digest(str(seed), self.id, purpose, str(place)) for place in places]

    def _stopped(self, reason: str, detail: str = "") -> Verdict:
        if reason == "blank":
            return self._verdict("unanswered", 0)
        label = {"borrowed": "you called", "misplaced": "cause"}.get(reason, "error")
        finding = Finding(_STOPS[reason], {label: str(detail)[:300]} if detail else {})
        ran_out = reason in ("time", "memory", "crash")
        return self._verdict("stopped" if ran_out else "wrong", 0, [finding])

    def _locally(self, answers: Sequence[Answer], seed: int, student: str) -> Verdict:
        try:
            with limits.contained() as printed, limits.time_limit(self.seconds):
                verdict = self._run_parts(answers, seed, student)
        except limits.TimeUp:
            raise Stop("time") from None
        if printed.text:
            cut = len(printed.text) == limits.PRINTED_CHARACTERS
            print(printed.text.rstrip() + ("\n[the rest of your output is left out]\n" * cut))
        return verdict

    def _run_parts(self, answers: Sequence[Answer], seed: int, student: str) -> Verdict:
        given = self.given(student)
        for answer, own in zip(answers, self._seeds(seed, "check"), strict=True):
            answer.rng, answer.given = np.random.default_rng(own), given
        outcomes = [_outcome(*pair) for pair in zip(self.parts, answers, strict=False)]
        wrongs = [outcome for outcome in outcomes if isinstance(outcome, Wrong)]
        notes = [outcome for outcome in outcomes if isinstance(outcome, str)]
        tried = [_outcome(trial, answers[-1]) for trial in self.trials]
        failed = [outcome for outcome in tried if isinstance(outcome, Wrong)]
        share = 1 - sum(1 - wrong.credit for wrong in wrongs) / max(len(outcomes), 1)
        known = self._known_mistakes(answers) if wrongs or failed else set()
        for wrong in wrongs + failed:
            wrong.messages = [text for text in wrong.messages if text in known] or wrong.messages
        if failed and not (wrongs and (known or 2 * len(failed) <= len(tried))):
            share = min(share, math.floor(4 * (1 - len(failed) / len(tried))) / 4)
        if self.own and self.parameters:
            for wrong in wrongs:
                wrong.shown = {"input": "one of the hidden cases"}
            wrongs, failed = failed, wrongs
        points = math.floor(100 * share * self.points + 1e-6) / 100 if share < 1 else self.points
        findings = _findings(wrongs + failed)
        return self._verdict("wrong" if findings else "passed", points, findings, notes)

    def _known_mistakes(self, answers: Sequence[Answer]) -> set[str]:
        """The mistakes that explain every result. None explains a table of remembered ones."""
        cases = [suspects for answer in answers for suspects in answer.suspects]
        if len(cases) < len(self.parts) + len(self.trials):
            return set()
        return set.intersection(*(set(suspects()) for suspects in cases))

    def _verdict(
        self,
        status: Status,
        points: float,
        findings: Sequence[Finding] = (),
        notes: Sequence[str] = (),
    ) -> Verdict:
        said = (*findings,), (*notes,), self.reread, self.provisional
        return Verdict(self.id, self.title, status, points, self.points, *said)


def _outcome(part: Part, answer: Answer) -> Wrong | str | None:
    try:
        return part(answer)
    except Wrong as objection:
        wrong = objection
    except Exception as error:  # a result of the wrong kind can break a check anywhere
        message = "The check could not use what came back. Is it of the kind that is asked for?"
        wrong = Wrong(message, got=show(answer.returned), error=f"{type(error).__name__}: {error}")
    wrong.shown = {"input": answer.latest, **wrong.shown}
    return wrong


def _findings(wrongs: Sequence[Wrong]) -> list[Finding]:
    """One example of each diagnosis. Where several fit a part, the commonest is believed."""
    votes = Counter(message for wrong in wrongs for message in wrong.messages)
    findings: dict[str, Finding] = {}
    for wrong in wrongs:
        message = max(wrong.messages, key=votes.__getitem__)
        findings.setdefault(message, Finding(message, wrong.shown))
    if votes[UNNAMED] < max(votes.values(), default=0):
        findings.pop(UNNAMED, None)
    return sorted(findings.values(), key=lambda finding: -votes[finding.message])[:MOST_FINDINGS]
