"""An exercise set, the short ways to write its checks, and how sets are found."""

import functools
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict, TypeVar, Unpack

import numpy as np

from . import sets
from .answer import Answer, Library
from .exercise import Exercise
from .expect import expect, expect_frequencies, tally

Function = TypeVar("Function", bound=Callable[..., Any])
Variants = Mapping[str, Callable[..., Any]]


class About(TypedDict):
    """What every checked exercise states. See `Exercise`."""

    points: float
    level: str
    hints: Sequence[str]
    library: NotRequired[Library]
    forbid: NotRequired[Sequence[str]]
    seconds: NotRequired[float]


@dataclass(frozen=True)
class Proof:
    """A written answer, marked by hand. The rubric maps each step to its points."""

    id: str
    title: str
    hints: Sequence[str]
    rubric: Mapping[str, float]
    level: str = "written proof"

    @property
    def points(self) -> float:
        """The points of the whole rubric."""
        return sum(self.rubric.values())


class Sheet:
    """The exercises of one notebook.

    >>> sheet = Sheet("set_99_arithmetic")
    >>> @sheet.formula("99.1", "Double", points=1, level="warm-up", hints=["Add it to itself."],
    ...                cases=[2, 3], mistakes={"That is the square.": lambda x: x * x})
    ... def double(x):
    ...     return 2 * x
    >>> print(sheet.exercises["99.1"].run(lambda x: x**2)[0])
    Exercise 99.1 (Double): partly right. 0.5 of 1 point.
    <BLANKLINE>
    That is the square.
        input:    double(x=3)
        got:      9
        expected: 6
    <BLANKLINE>
    For a hint, run bl.hint("99.1").
    """

    def __init__(self, module: str) -> None:
        self.name = module.rpartition(".")[2].removeprefix("set_")
        self.number = self.name.partition("_")[0]
        self.exercises: dict[str, Exercise] = {}
        self.proofs: dict[str, Proof] = {}

    @property
    def possible(self) -> float:
        """The points of the checked exercises."""
        return sum(exercise.points for exercise in self.exercises.values())

    def exercise(self, id: str, title: str, *, name: str, **about: Unpack[About]) -> Exercise:
        """Add an exercise whose parts you write. `name` is "answer" or "answer(a, b)"."""
        name, _, rest = name.partition("(")
        parameters = rest.rstrip(")").replace(",", " ").split()
        self.exercises[id] = Exercise(id, title, name=name, parameters=parameters, **about)
        return self.exercises[id]

    def proof(
        self, id: str, title: str, *, hints: Sequence[str], rubric: Mapping[str, float]
    ) -> None:
        """Add a written proof."""
        self.proofs[id] = Proof(id, title, hints, rubric)

    def value(
        self,
        id: str,
        title: str,
        *,
        name: str,
        expected: Any,
        mistakes: Mapping[str, Any],
        rtol: float = 1e-3,
        atol: float = 1e-9,
        **about: Unpack[About],
    ) -> None:
        """Add an exercise whose answer is a value, which the diagnosis never gives away."""

        @self.exercise(id, title, name=name, **about).part
        def _(answer: Answer) -> None:
            other = "That is not the right value."
            expect(
                answer.value,
                expected,
                mistakes,
                otherwise=other,
                rtol=rtol,
                atol=atol,
                reveal=False,
            )

    def formula(
        self,
        id: str,
        title: str,
        *,
        cases: Sequence[Any],
        mistakes: Variants,
        rtol: float = 1e-6,
        atol: float = 1e-9,
        **about: Unpack[About],
    ) -> Callable[[Function], Function]:
        """Add an exercise whose answer must agree, on each case, with the decorated function."""

        def part(reference: Callable[..., Any], case: Any, answer: Answer) -> None:
            got, expected = answer(*_arguments(case)), reference(*_arguments(case))
            expect(got, expected, _results(mistakes, case), rtol=rtol, atol=atol)

        return self._from_reference(id, title, cases, part, [], about)

    def choice(
        self,
        id: str,
        title: str,
        *,
        cases: Sequence[Any],
        mistakes: Variants,
        draws: int = 1_000,
        **about: Unpack[About],
    ) -> Callable[[Function], Function]:
        """Add an exercise whose answer takes a case and then `rng`, and picks an arm at random.

        The decorated function and the mistakes take the case alone, and give each arm's chance.
        """

        def part(reference: Callable[..., Any], case: Any, answer: Answer) -> None:
            chances = reference(*_arguments(case))
            args = (*_arguments(case), np.random.default_rng(0))
            counts = tally(answer, args, len(chances), draws)
            expect_frequencies(counts, chances, _results(mistakes, case))

        return self._from_reference(id, title, cases, part, ["rng"], about)

    def _from_reference(
        self,
        id: str,
        title: str,
        cases: Sequence[Any],
        part: Callable[..., None],
        extra: list[str],
        about: About,
    ) -> Callable[[Function], Function]:
        def add(reference: Function) -> Function:
            exercise = self.exercise(id, title, name=reference.__name__, **about)
            exercise.parameters = [*inspect.signature(reference).parameters, *extra]
            exercise.parts = [functools.partial(part, reference, case) for case in cases]
            return reference

        return add


def _arguments(case: Any) -> list[Any]:
    """A tuple is several arguments, and a list is a fresh array."""
    args = case if type(case) is tuple else (case,)
    return [np.array(arg) if isinstance(arg, list | np.ndarray) else arg for arg in args]


def _results(mistakes: Variants, case: Any) -> dict[str, Any]:
    results = {}
    for message, variant in mistakes.items():
        try:
            results[message] = variant(*_arguments(case))
        except ArithmeticError, ValueError, IndexError:
            continue  # this mistake gives no result on this case
    return results


def sheet_names() -> dict[str, str]:
    """Map the number of each exercise set to the name of its notebook.

    >>> sheet_names()["01"]
    '01_setting_and_regret'
    """
    names = sorted(
        module.name.removeprefix("set_") for module in pkgutil.iter_modules(sets.__path__)
    )
    return {name.partition("_")[0]: name for name in names}


def load_sheet(number: str) -> Sheet:
    """Load one exercise set.

    >>> load_sheet("01").exercises["01.1"].name
    'gaps'
    """
    names = sheet_names()
    if number not in names:
        raise ValueError(f"there is no exercise set {number!r}; the sets are {', '.join(names)}")
    return importlib.import_module(f"{sets.__name__}.set_{names[number]}").sheet


def all_sheets() -> list[Sheet]:
    """Load every exercise set, in the order of the course.

    >>> all_sheets()[0].number
    '01'
    """
    return [load_sheet(number) for number in sheet_names()]


def find(id: str) -> Exercise | Proof:
    """Look an exercise up by its id.

    >>> find("01.1").title
    'Gaps'
    """
    if not isinstance(id, str):
        raise TypeError(f'id must be text in quotes, such as "01.1", got {id!r}')
    number, dot, rest = id.strip().partition(".")
    sheet = load_sheet(number.zfill(2))
    known: dict[str, Exercise | Proof] = {**sheet.exercises, **sheet.proofs}
    if (full := sheet.number + dot + rest) not in known:
        raise ValueError(f"there is no exercise {id!r}; that set has {', '.join(known)}")
    return known[full]
