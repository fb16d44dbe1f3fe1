"""An assignment's questions as a student's notebook holds them."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from types import FunctionType
from typing import Any

from .answer import Answer, Stop
from .cases import try_example
from .exercise import Exercise
from .personal import Given
from .question import Proof
from .sheet import chosen_reading, find
from .values import plain

FORMAT = 1


def handout(title: str, questions: Iterable[Exercise | Proof]) -> dict[str, Any]:
    """Describe an assignment in plain values, for `bl.assignment`.

    Of an instructor's own questions it holds the hints, the numbers and the visible examples.
    It never holds a reference, a right value, a hidden case or a rubric.

    >>> handout("Homework 1", [find("01.1").worth(5)])
    {'format': 1, 'title': 'Homework 1', 'points': {'01.1': 5}}
    """
    questions = list(questions)
    described = {"format": FORMAT, "title": title, "points": {q.id: q.points for q in questions}}
    if own := {question.id: _visible(question) for question in questions if question.own}:
        described["own"] = base64.b64encode(zlib.compress(json.dumps(own).encode())).decode()
    return described


def _visible(question: Exercise | Proof) -> dict[str, Any]:
    names = ["title", "hints", "level", "lesson", "section"]
    if isinstance(question, Proof):
        return {name: plain(getattr(question, name)) for name in names}
    names += ["name", "parameters", "library", "forbid", "seconds"]
    visible = {name: plain(getattr(question, name)) for name in names}
    visible["numbers"] = [plain(numbers) for numbers in question.numbers]
    visible["examples"] = question.examples()
    if readings := question.readings:
        visible["readings"] = [sorted(readings(Given(numbers))) for numbers in question.numbers]
    return visible


def read_handout(described: Mapping[str, Any]) -> dict[str, Exercise | Proof]:
    """Return a handout's questions, as far as a student can check them."""
    if described.get("format") != FORMAT:
        raise ValueError("this assignment was made by a newer banditlab. Upgrade yours.")
    packed = described.get("own")
    own = json.loads(zlib.decompress(base64.b64decode(packed))) if packed else {}
    return {
        id: _provisional(id, points, own[id]) if id in own else find(id).worth(points)
        for id, points in described["points"].items()
    }


def _provisional(id: str, points: float, visible: dict[str, Any]) -> Exercise | Proof:
    if "name" not in visible:
        return Proof(id, rubric={"The whole proof.": points}, **visible)
    examples, readings = visible.pop("examples"), visible.pop("readings", None)
    exercise = Exercise(id, points=points, provisional=True, **visible)
    if readings:
        exercise.readings = lambda given: readings[visible["numbers"].index(given._numbers)]
    exercise.parts = [partial(try_example, example) for example in examples]
    exercise.parts = exercise.parts or [partial(_is_there, exercise)]
    return exercise


def _is_there(exercise: Exercise, answer: Answer) -> str:
    if exercise.readings:
        return f"You chose: {chosen_reading(answer)}"
    if answer.via(_is_stub):
        raise Stop("blank")
    return "This question has no visible examples, so nothing was tried."


def _is_stub(raw: Any) -> bool:
    return isinstance(raw, FunctionType) and raw.__code__.co_names == ("NotImplementedError",)
