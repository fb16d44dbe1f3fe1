"""Checks that try a function on fixed and fresh cases, against a reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice
from typing import Any, ClassVar

import numpy as np

from .answer import Answer
from .exercise import Part
from .expect import expect
from .frequencies import CLEARED, could_come_from, divergence, expect_frequencies, rule_out, tally
from .values import plain, same

type Draw = Callable[[np.random.Generator], Any]
type Mistakes = Mapping[str, Callable[..., Any]]
EXAMPLES = 3
MOST_EXPECTED_DRAWS = 7_000  # a mistake that would take more to rule out is let through


def arguments(case: Any) -> list[Any]:
    """Return a case's arguments. A tuple is several, and a list is a fresh array.

    >>> arguments(([1, 2], np.int64(3)))
    [array([1, 2]), 3]
    """
    args = case if type(case) is tuple else (case,)
    args = tuple(arg.item() if isinstance(arg, np.generic) else arg for arg in args)
    return [np.array(arg) if isinstance(arg, list | np.ndarray) else arg for arg in args]


@dataclass
class Cases:
    """A reference, its known mistakes and its fixed cases. A subclass says how to try one."""

    reference: Callable[..., Any]
    mistakes: Mistakes
    cases: Sequence[Any]
    fresh: ClassVar[int]
    extra: ClassVar[Sequence[str]] = ()

    def attempt(self, case: Any, place: int | None, answer: Answer) -> None:
        """Try the answer on the fixed case that has this place, or on a fresh one."""
        raise NotImplementedError

    def example(self, case: Any) -> dict[str, Any]:
        """Write a case out with its results, for a student who has no reference."""
        raise NotImplementedError

    def parts(self) -> list[Part]:
        """Return a part for each fixed case."""
        return [partial(self.attempt, case, place) for place, case in enumerate(self.cases)]

    def trials(self, draws: Sequence[Draw]) -> list[Part]:
        """Return the trials, which use each way of drawing a case in turn."""

        def trial(draw: Draw, answer: Answer) -> None:
            self.attempt(draw(answer.rng), None, answer)

        count = max(self.fresh, len(draws))
        return [partial(trial, draw) for draw in islice(cycle(draws), count)]

    def examples(self, cases: Sequence[Any] | None, draws: Sequence[Draw]) -> list[dict[str, Any]]:
        """Write out the visible cases: those that are stated, or else a few of the first draw."""
        if cases is None:
            rng = np.random.default_rng(0)
            cases = [draw(rng) for draw in draws[:1] for _ in range(EXAMPLES)]
        return [self.example(case) for case in cases]

    def slips(self, case: Any) -> dict[str, Any]:
        """Return what each known mistake gives on a case."""
        results = {}
        for message, variant in self.mistakes.items():
            try:
                with np.errstate(all="ignore"):
                    results[message] = plain(variant(*arguments(case)))
            except ArithmeticError, ValueError, IndexError:
                continue  # this mistake gives no result on this case
        return results


@dataclass
class Formula(Cases):
    """The answer must return what the reference does."""

    rtol: float
    atol: float
    diagnose: Callable[..., str | None] | None = None
    fresh: ClassVar[int] = 32

    def attempt(self, case: Any, place: int | None, answer: Answer) -> None:
        got, expected = answer(*arguments(case)), plain(self.reference(*arguments(case)))

        def suspects() -> list[str]:
            slips = self.slips(case).items()
            return [text for text, slip in slips if same(got, slip, self.rtol, self.atol)]

        answer.suspects.append(suspects)
        if not same(got, expected, self.rtol, self.atol):
            fits = suspects()
            if self.diagnose and (diagnosis := self.diagnose(got, *arguments(case))):
                fits.append(diagnosis)
            expect(got, expected, dict.fromkeys(fits, got), rtol=self.rtol, atol=self.atol)

    def example(self, case: Any) -> dict[str, Any]:
        example = self.written_out(case, self.reference(*arguments(case)))
        return example | {"mistakes": self.slips(case), "rtol": self.rtol, "atol": self.atol}

    @staticmethod
    def written_out(case: Any, expected: Any) -> dict[str, Any]:
        """Return a visible example that has only a case and its result."""
        return {"case": plain(arguments(case)), "expected": plain(expected)}


@dataclass
class Choice(Cases):
    """The answer must pick each arm with the chance that the reference gives it."""

    draws: int
    fresh: ClassVar[int] = 16
    extra: ClassVar[Sequence[str]] = ("rng",)

    @cached_property
    def close_calls(self) -> dict[int, dict[str, Any]]:
        """The mistakes that `draws` might miss, by the place of the case that shows each best."""
        best: dict[str, tuple[float, int, Any]] = {}
        for place, case in enumerate(self.cases):
            chances = self.reference(*arguments(case))
            for text, wrong in self.slips(case).items():
                if np.shape(wrong) == np.shape(chances) and np.isclose(np.sum(wrong), 1):
                    entry = (divergence(chances, wrong), place, wrong)
                    best[text] = max(best.get(text, entry), entry)
        close: dict[int, dict[str, Any]] = {}
        for text, (evidence, place, wrong) in best.items():
            if evidence * MOST_EXPECTED_DRAWS > -CLEARED:
                close.setdefault(place, {})[text] = wrong
        return close

    def attempt(self, case: Any, place: int | None, answer: Answer) -> None:
        chances, args = self.reference(*arguments(case)), (*arguments(case), answer.rng)
        draws = max(self.draws // 16, 12) if place is None else self.draws
        counts = tally(answer, args, len(chances), draws)
        answer.suspects.append(
            lambda: [text for text, p in self.slips(case).items() if could_come_from(counts, p)]
        )
        if not could_come_from(counts, chances):
            expect_frequencies(counts, chances, self.slips(case))
        if place is not None:
            rule_out(answer, args, counts, chances, self.close_calls.get(place, {}))

    def example(self, case: Any) -> dict[str, Any]:
        example = Formula.written_out(case, self.reference(*arguments(case)))
        return example | {"mistakes": self.slips(case), "draws": self.draws}


def try_example(example: Mapping[str, Any], answer: Answer) -> None:
    """Try an answer on a case that `Cases.example` wrote out."""
    details = dict(example)
    args, expected = arguments(tuple(details.pop("case"))), details.pop("expected")
    if draws := details.pop("draws", None):
        counts = tally(answer, (*args, answer.rng), len(expected), draws)
        expect_frequencies(counts, expected, **details)
    else:
        expect(answer(*args), expected, **details)
