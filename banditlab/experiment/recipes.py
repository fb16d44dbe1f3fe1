"""A policy as one line of text in a log, and back again. The text is parsed, never run."""

import ast
from typing import Any

from .. import policies
from ..policies import Policy


def describe(policy: Policy) -> str:
    """Return the call that makes a policy, with its grid in full."""
    text = repr(policy)
    return text if policy.grid is None else text.replace(repr(policy.grid), str(list(policy.grid)))


def rebuild(text: str) -> Policy | None:
    """Return the library policy that `describe` wrote, or None if the text is anything else."""
    try:
        policy = _value(ast.parse(text, mode="eval").body)
    except SyntaxError, TypeError, ValueError:
        return None
    return policy if isinstance(policy, Policy) else None


def _value(node: ast.expr) -> Any:
    from ..design import Design

    if not isinstance(node, ast.Call):
        return ast.literal_eval(node)
    name = ast.unparse(node.func)
    kind = Design if name == "Design" else getattr(policies, name, None)
    if not (isinstance(kind, type) and issubclass(kind, Policy)):
        raise ValueError(f"{name} is not one of the library's policies")
    named = {str(keyword.arg): _value(keyword.value) for keyword in node.keywords}
    return kind(*map(_value, node.args), **named)
