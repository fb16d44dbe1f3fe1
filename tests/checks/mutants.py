"""Small automatic changes to a model answer: a constant, a sign, a comparison, an off-by-one."""

import ast
import copy
from collections.abc import Iterator

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
OPPOSITES = [
    ("max", "min"),
    ("argmax", "argmin"),
    ("maximum", "minimum"),
    ("ceil", "floor"),
    ("sum", "mean"),
    ("any", "all"),
    ("log", "log2"),
]
NAMES = dict(OPPOSITES) | {b: a for a, b in OPPOSITES}
COUNTS = {"len", "int", "sum", "argmax", "argmin"}  # calls whose result can be one out


def _number(value):
    return ast.parse(repr(value), mode="eval").body


def _changes(node) -> Iterator[ast.AST]:
    """Yield each replacement for one node."""
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from map(_number, [value + 1, value - 1])
        case ast.Constant(value=float(value)):
            yield from map(_number, [float(f"{1.1 * value:.6g}") or 0.1, value + 0.01])
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for other in OPERATORS.get(type(node.op), []):
                yield copy.replace(node, op=other())
        case ast.Compare(ops=[first, *rest]):
            for other in OPERATORS.get(type(first), []):
                yield copy.replace(node, ops=[other(), *rest])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name) as function):
            if name in NAMES:
                field = "id" if isinstance(function, ast.Name) else "attr"
                yield copy.replace(node, func=copy.replace(function, **{field: NAMES[name]}))
            if name in COUNTS:
                yield from (ast.BinOp(node, op(), ast.Constant(1)) for op in (ast.Add, ast.Sub))
            if name == "abs":
                yield node.args[0]


def _counts(tree, parameters) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield each use of a parameter in arithmetic or a range, with that use one too large."""
    for node in ast.walk(tree):
        ranged = isinstance(node, ast.Call) and ast.unparse(node.func) == "range"
        if isinstance(node, ast.BinOp | ast.Compare) or ranged:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.Name) and child.id in parameters:
                    yield child, ast.BinOp(child, ast.Add(), ast.Constant(1))


def mutants(source, parameters=()) -> dict[str, str]:
    """Map the changed line of each mutant of the source to the whole of that mutant.

    >>> list(mutants("y = -x / 2"))
    ['y = -x * 2', 'y = -x // 2', 'y = x / 2', 'y = -x / 3', 'y = -x / 1']
    """
    tree = ast.parse(source)
    lines, found = ast.unparse(tree).splitlines(), {}
    changes = [(node, new) for node in ast.walk(tree) for new in _changes(node)]
    for node, new in [*changes, *_counts(tree, parameters)]:
        text = ast.unparse(copy.deepcopy(tree, {id(node): new}))
        pairs = zip(text.splitlines(), lines, strict=True)
        if changed := [line.strip() for line, old in pairs if line != old]:
            while found.get(changed[0], text) != text:  # the same line, somewhere else
                changed[0] += " "
            found[changed[0]] = text
    return found
