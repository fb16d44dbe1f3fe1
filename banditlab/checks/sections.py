"""The cells of a question that is written wholly in its set, with no notebook."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from .exercise import Exercise
from .question import Proof
from .values import plain


def section(question: Exercise | Proof, reference: Callable[..., Any] | None) -> list[NotebookNode]:
    """Return the question, its model answer, its check and its explanation, as worked cells."""
    cells = [new_markdown_cell(f"## {question.id}\n\n{inspect.cleandoc(question.question)}")]
    solution = textwrap.dedent(question.solution).strip()
    if isinstance(question, Proof):
        cells.append(new_markdown_cell(f"**Model answer.** {inspect.cleandoc(question.solution)}"))
    else:
        if question.numbers[0] or question.readings:
            given = f'given = bl.given("{question.id}")'
            cells.append(new_code_cell(given + "\ngiven.readings()" * bool(question.readings)))
        cells.append(new_code_cell(_answer(question, solution, reference)))
        cells.append(new_code_cell(f'bl.check("{question.id}", {question.name})'))
    if question.explanation:
        cells.append(new_markdown_cell(inspect.cleandoc(question.explanation)))
    return cells


def _answer(exercise: Exercise, solution: str, reference: Callable[..., Any] | None) -> str:
    if not solution and reference:
        solution = _body(reference)
    elif not solution and exercise.key:
        solution = f"{exercise.name} = {plain(exercise.key.expected)!r}"
    elif not solution:
        raise ValueError(f"{exercise.id} needs solution=, the code of its model answer")
    if exercise.parameters and f"def {exercise.name}(" in solution:
        solution += f"\nreturn {exercise.name}({', '.join(exercise.parameters)})"
    region = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
    if not exercise.parameters:
        return region
    heading = f"def {exercise.name}({', '.join(exercise.parameters)}):"
    return f"{heading}\n{textwrap.indent(region, '    ')}"


def _body(reference: Callable[..., Any]) -> str:
    """The reference's body, after whatever it uses from the top of its file."""
    module = ast.parse(Path(reference.__code__.co_filename).read_bytes())
    first = reference.__code__.co_firstlineno
    [function] = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef)
        and first in [node.lineno, *(decorator.lineno for decorator in node.decorator_list)]
    ]
    for node in module.body:
        if isinstance(node, ast.FunctionDef):  # a reference may use an earlier one
            node.decorator_list = [d for d in node.decorator_list if "sheet" not in _used(d)]
    needed: list[ast.stmt] = []
    local = _defined(function.args) | {name for node in function.body for name in _defined(node)}
    wanted = {name for node in function.body for name in _used(node)} - local - {"np", "math"}
    candidates = [node for node in module.body if node is not function]
    while found := [node for node in candidates if node not in needed and _defined(node) & wanted]:
        needed += found
        wanted |= {name for node in found for name in _used(node)} - {"np", "math"}
    return "\n".join(map(ast.unparse, [*(n for n in candidates if n in needed), *function.body]))


def _used(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _defined(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {(alias.asname or alias.name).partition(".")[0] for alias in names}
        case ast.arguments():
            return {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    names_in = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {each.id for each in names_in if isinstance(each.ctx, ast.Store)}
