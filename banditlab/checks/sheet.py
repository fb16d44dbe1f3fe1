"""An exercise set, the short ways to write its checks, and how sets are found."""

import copy
import importlib
import inspect
import pkgutil
import re
import runpy
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired, Self, TypedDict, Unpack

from . import sets
from .answer import Answer, Library
from .cases import Cases, Choice, Draw, Formula, Mistakes
from .exercise import Exercise, Key
from .expect import expect
from .personal import Given, Numbers
from .question import Proof
from .verdict import Wrong

type Personal[T] = T | Callable[[Given], T]
OWN_SET = re.compile(r"set_[a-z][a-z0-9]_\w+")


class Text(TypedDict):
    """What any question may state. See `Question`."""

    hints: Sequence[str]
    section: NotRequired[str]
    lesson: NotRequired[str]
    edition: NotRequired[int]
    question: NotRequired[str]
    solution: NotRequired[str]
    explanation: NotRequired[str]


class About(Text):
    """What a checked exercise states. See `Exercise`."""

    points: float
    level: str
    numbers: NotRequired[Sequence[Numbers]]
    library: NotRequired[Library]
    forbid: NotRequired[Sequence[str]]
    seconds: NotRequired[float]


class Sheet:
    """The exercises of one notebook.

    >>> sheet = Sheet("set_99_arithmetic")
    >>> @sheet.formula("99.1", "Double", points=1, level="warm-up", hints=["Add it to itself."],
    ...                cases=[2, 3], draw=lambda rng: rng.uniform(3, 9),
    ...                mistakes={"That is the square.": lambda x: x * x})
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
        self.own = not self.number.isdigit()
        self.exercises: dict[str, Exercise] = {}
        self.proofs: dict[str, Proof] = {}
        self.formulas: dict[str, Formula] = {}
        self._lesson = self.name if module.startswith(sets.__name__) else ""

    @property
    def possible(self) -> float:
        """The points of the checked exercises."""
        return sum(exercise.points for exercise in self.exercises.values())

    @property
    def questions(self) -> dict[str, Exercise | Proof]:
        """The exercises and the proofs, by id."""
        return {**self.exercises, **self.proofs}

    def as_answered(self, edition: int | None, ids: Collection[str] = ()) -> Self:
        """Return the set without the questions that were added after a notebook was handed out.

        `edition` is the notebook's own, if it states one, and `ids` are those that it mentions.

        >>> "01.1" in load_sheet("01").as_answered(None).exercises
        True
        """
        seen = [question.edition for id, question in self.questions.items() if id in ids]
        latest, sheet = max([edition or 1, *seen]), copy.copy(self)
        sheet.exercises = {id: e for id, e in self.exercises.items() if e.edition <= latest}
        sheet.proofs = {id: p for id, p in self.proofs.items() if p.edition <= latest}
        return sheet

    def _details(self, id: str, stated: Mapping[str, Any]) -> dict[str, Any]:
        if id in self.questions:
            raise ValueError(f"two questions have the id {id!r}")
        if self.own and not re.fullmatch(rf"{self.number}\.\d+", id):
            raise ValueError(f'ids in this set look like "{self.number}.1", got {id!r}')
        return {"lesson": self._lesson, "own": self.own, **stated}

    def exercise(
        self,
        id: str,
        title: str,
        *,
        name: str,
        examples: Sequence[tuple[Any, Any]] = (),
        **about: Unpack[About],
    ) -> Exercise:
        """Add an exercise whose parts you write. `name` is "answer" or "answer(a, b)".

        `examples` are pairs of a case and its result, for students who lack the set itself.
        """
        name, _, rest = name.partition("(")
        parameters = rest.rstrip(")").replace(",", " ").split()
        exercise = Exercise(id, title, name=name, parameters=parameters, **self._details(id, about))
        exercise.examples = lambda: [Formula.written_out(*pair) for pair in examples]
        self.exercises[id] = exercise
        return exercise

    def proof(
        self, id: str, title: str, *, rubric: Mapping[str, float], **text: Unpack[Text]
    ) -> None:
        """Add a written proof. The rubric maps each step to its points."""
        if not rubric or min(rubric.values()) <= 0:
            raise ValueError(f"the rubric of {id} needs at least one step, each with some points")
        self.proofs[id] = Proof(id, title, rubric=rubric, **self._details(id, text))

    def value(
        self,
        id: str,
        title: str,
        *,
        name: str,
        expected: Personal[Any],
        mistakes: Personal[Mapping[str, Any]] = frozendict(),
        rtol: float = 1e-3,
        atol: float = 1e-9,
        **about: Unpack[About],
    ) -> None:
        """Add an exercise whose answer is a value, which the diagnosis never gives away.

        `expected` and `mistakes` may be functions of the student's numbers.
        """

        def key_for(given: Given) -> Key:
            return Key(_for(given, expected), _for(given, mistakes), rtol, atol)

        exercise = self.exercise(id, title, name=name, **about)
        exercise.key_for = key_for

        @exercise.part
        def _(answer: Answer) -> None:
            right, wrong, *_ = key_for(answer.given)
            if len(exercise.numbers) > 1:
                published = key_for(exercise.given()).expected
                wrong = {"That is the answer for other numbers than yours.": published, **wrong}
            other = "That is not the right value."
            expect(answer.value, right, wrong, otherwise=other, rtol=rtol, atol=atol, reveal=False)

    def judgement(
        self,
        id: str,
        title: str,
        *,
        name: str,
        right: Personal[str],
        wrong: Personal[Mapping[str, str]],
        **about: Unpack[About],
    ) -> None:
        """Add a choice among readings of a result. `wrong` maps each bad one to its diagnosis.

        Both may be functions of the student's numbers, and `wrong` may hold the right reading too,
        for those to whom it is wrong. The answer is a reading's letter.
        """

        def key_for(given: Given) -> Key:
            letters = {text: letter for letter, text in given._readings.items()}
            letter = letters.pop(_for(given, right))
            return Key(letter, {_for(given, wrong)[text]: letters[text] for text in letters}, 0, 0)

        exercise = self.exercise(id, title, name=name, **about)
        exercise.readings = lambda given: {_for(given, right), *_for(given, wrong)}
        exercise.key_for = key_for

        @exercise.part
        def _(answer: Answer) -> None:
            chosen = chosen_reading(answer)
            if chosen != _for(answer.given, right):
                raise Wrong(_for(answer.given, wrong)[chosen], you_chose=chosen)

    def formula[F: Callable[..., Any]](
        self,
        id: str,
        title: str,
        *,
        cases: Sequence[Any],
        draw: Draw | Sequence[Draw] = (),
        mistakes: Mistakes = frozendict(),
        examples: Sequence[Any] | None = None,
        diagnose: Callable[..., str | None] | None = None,
        rtol: float = 1e-6,
        atol: float = 1e-9,
        **about: Unpack[About],
    ) -> Callable[[F], F]:
        """Add an exercise whose answer must agree with the decorated function.

        It is tried on each of the `cases`, and on fresh ones from `draw(rng)`. For a mistake that
        no one function imitates, `diagnose(got, *case)` may return a diagnosis.
        """

        def add(reference: F) -> F:
            kind = Formula(reference, mistakes, cases, rtol, atol, diagnose)
            self._add_cases(id, title, kind, draw, examples, about)
            self.formulas[id] = kind
            return reference

        return add

    def choice[F: Callable[..., Any]](
        self,
        id: str,
        title: str,
        *,
        cases: Sequence[Any],
        draw: Draw | Sequence[Draw] = (),
        mistakes: Mistakes = frozendict(),
        examples: Sequence[Any] | None = None,
        draws: int = 1_000,
        **about: Unpack[About],
    ) -> Callable[[F], F]:
        """Add an exercise whose answer takes a case and then `rng`, and picks an arm at random.

        The decorated function and the mistakes take the case alone, and give each arm's chance.
        """

        def add(reference: F) -> F:
            kind = Choice(reference, mistakes, cases, draws)
            self._add_cases(id, title, kind, draw, examples, about)
            return reference

        return add

    def _add_cases(
        self,
        id: str,
        title: str,
        kind: Cases,
        draw: Draw | Sequence[Draw],
        examples: Sequence[Any] | None,
        about: About,
    ) -> None:
        draws = [draw] if callable(draw) else draw
        if not (kind.cases or draws):
            raise ValueError(f"{id} has nothing to try an answer on: give it cases, or draw")
        exercise = self.exercise(id, title, name=kind.reference.__name__, **about)
        exercise.parameters = [*inspect.signature(kind.reference).parameters, *kind.extra]
        exercise.parts, exercise.trials = kind.parts(), kind.trials(draws)
        exercise.examples = lambda: kind.examples(examples, draws)


def _for[T](given: Given, value: Personal[T]) -> T:
    return value(given) if callable(value) else value


def chosen_reading(answer: Answer) -> str:
    """Return the reading whose letter the answer is, or raise `Wrong` if it is no such letter."""
    readings, value = answer.given._readings, answer.value
    letter = value.strip("(). ").upper() if isinstance(value, str) else ""
    if letter not in readings:
        raise Wrong('Answer with the letter of one reading, in quotes, such as "A".', got=value)
    return readings[letter]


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


def own_sheets(folder: Path) -> dict[str, Sheet]:
    """Load an instructor's exercise sets, the files `set_XX_name.py` in a folder, by their `XX`.

    Those files are run. A mistake in one is a ValueError that names the file and the line.
    """
    sheets: dict[str, Sheet] = {}
    for path in sorted(Path(folder).glob("set_*.py")):
        if not OWN_SET.fullmatch(path.stem):
            raise ValueError(
                f"{path}: name the file like set_hw_extras.py. Its two characters after set_ "
                "start its ids, and the first is a small letter, since digits are the course's."
            )
        try:
            sheet = runpy.run_path(str(path), run_name=path.stem).get("sheet")
        except Exception as error:
            steps = traceback.walk_tb(error.__traceback__)
            lines = [f", line {n}" for frame, n in steps if frame.f_code.co_filename == str(path)]
            where = f"{path}{lines[-1] if lines else ''}"
            raise ValueError(f"{where}: {type(error).__name__}: {error}") from error
        if not isinstance(sheet, Sheet) or f"set_{sheet.name}" != path.stem:
            raise ValueError(f"{path} must have the line `sheet = Sheet(__name__)`")
        if idle := [id for id, e in sheet.exercises.items() if not (e.parts or e.trials)]:
            raise ValueError(f"{path}: {idle[0]} has no part, so that any answer would pass")
        if sheets.setdefault(sheet.number, sheet) is not sheet:
            raise ValueError(f"{path}: another file also starts with set_{sheet.number}_")
    return sheets


def find(id: str, own: Mapping[str, Sheet] = frozendict()) -> Exercise | Proof:
    """Look an exercise up by its id, in the course or among an instructor's `own` sets.

    >>> find("01.1").title
    'Gaps'
    """
    number = full_id(id).partition(".")[0]
    known = (own.get(number) or load_sheet(number)).questions
    if full_id(id) not in known:
        raise ValueError(f"there is no exercise {id!r}; that set has {', '.join(known)}")
    return known[full_id(id)]


def full_id(id: str) -> str:
    """Return an id as the course writes it.

    >>> full_id(" 1.3")
    '01.3'
    """
    if not isinstance(id, str):
        raise TypeError(f'id must be text in quotes, such as "01.1", got {id!r}')
    number, dot, rest = id.strip().partition(".")
    return number.zfill(2) + dot + rest
