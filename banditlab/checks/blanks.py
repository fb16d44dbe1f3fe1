"""The reasons why an answer that was written still looks blank to its check."""

import ast
import difflib
import warnings
from collections.abc import Iterable


def why_blank(name: str, cells: Iterable[str]) -> str:
    """Say what hides the answer `name` in these cells of code, or return "" if nothing does.

    >>> why_blank("gaps", ["def gap(means):\\n    return means.max() - means"])
    'You defined `gap`, but the check looks for `gaps`. Rename it.'
    >>> why_blank("total", ["total = 320\\ntotal = ..."])
    'The leftover `total = ...` comes after your answer, and replaces it. Delete it.'
    """
    cause, answered = "", False
    near: dict[str, bool] = {}  # names like the answer's, and whether each is a function
    others: set[str] = set()  # other exercises' answers
    kinds = {True, False}  # whether the answer is a function, as far as its stub tells
    for cell in cells:
        statements = [(_bound(node), node) for node in _statements(cell)]
        stubs = {bound for bound, node in statements if _is_stub(node)}
        others |= stubs - {name}
        for bound, node in statements:
            if bound == name and not _is_stub(node):
                answered, cause = True, _unfinished(node)
            elif bound == name and answered:
                stub = "raise NotImplementedError()" if _is_function(node) else "..."
                leftover = (
                    f"`def {name}`, with `{stub}`," if _is_function(node) else f"`{name} = ...`"
                )
                cause = (
                    f"The leftover {leftover} comes after your answer, and replaces it. Delete it."
                )
            elif _is_near(bound, name):
                near[bound] = _is_function(node)
            if bound == name:
                kinds = {_is_function(node)}
    typos = [typo for typo, function in near.items() if function in kinds and typo not in others]
    if typos and not cause:
        cause = f"You defined `{typos[-1]}`, but the check looks for `{name}`. Rename it."
    return cause


def _statements(cell: str) -> list[ast.stmt]:
    lines = [line for line in cell.splitlines() if not line.startswith(("%", "!"))]
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(lines)).body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []


def _bound(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def _is_function(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef)


def _raises(node: ast.stmt) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=[*before, last]):
            docstring = ast.get_docstring(node) is not None
            return _raises(last) and len(before) == docstring
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
    return False


def _unfinished(node: ast.stmt) -> str:
    if isinstance(node, ast.FunctionDef) and any(map(_raises, node.body)):
        return (
            f"`{node.name}` still reaches the line `raise NotImplementedError()`. Delete that "
            "line, and `return` your result."
        )
    return ""


def _is_near(bound: str, name: str) -> bool:
    return (
        bound != name and difflib.SequenceMatcher(None, bound.lower(), name.lower()).ratio() >= 0.85
    )
