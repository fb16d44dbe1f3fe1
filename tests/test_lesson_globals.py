"""After Run All, a reader can go back to any cell, edit it, and run it on the same inputs."""

import ast
import symtable
from pathlib import Path

import nbformat
import pytest

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SCOPES = ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.GeneratorExp
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp


def globals_read(table):
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for inner in table.get_children():
        yield from globals_read(inner)


def events(node):
    """Yield ("read", name) and ("bind", name) for a cell's globals, in the order they happen."""
    if isinstance(node, SCOPES + COMPREHENSIONS):
        wrapped = ast.unparse(node) if isinstance(node, SCOPES) else f"lambda: {ast.unparse(node)}"
        reads = set(globals_read(symtable.symtable(wrapped, "cell", "exec")))
        own = {node.name} if hasattr(node, "name") else set()
        yield from (("read", name) for name in reads - own)
        yield from (("bind", name) for name in own)
    elif isinstance(node, ast.Name):
        yield "read" if isinstance(node.ctx, ast.Load) else "bind", node.id
    else:
        first = {ast.For: "iter", ast.Assign: "value", ast.NamedExpr: "value"}.get(type(node))
        children = list(ast.iter_child_nodes(node))
        for child in sorted(children, key=lambda child: child is not getattr(node, first or "", 0)):
            yield from events(child)


def rebound(sources):
    """List the names that one cell takes from an earlier one, and that a later cell replaces."""
    taken, found = {}, []
    for source in sources:
        seen, start = {}, source.partition("\n")[0][:40]
        for event, name in events(ast.parse(source)):
            seen.setdefault(name, event)
            if event == "bind" and name in taken:
                found.append(f"`{name}` is read by [{taken.pop(name)}], and replaced by [{start}]")
        taken |= {name: start for name, event in seen.items() if event == "read"}
    return found


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_no_later_cell_replaces_what_an_earlier_cell_reads(path):
    cells = nbformat.read(path, 4).cells
    assert rebound(cell.source for cell in cells if cell.cell_type == "code") == []


@pytest.mark.parametrize("lesson", ["02_random_and_greedy", "05_optimism"])
def test_a_policy_that_forgets_to_ask_for_an_argument_finds_no_global_of_that_name(lesson):
    cells = nbformat.read(LESSONS[0].with_stem(lesson), 4).cells
    code = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    bound = {name for event, name in events(code) if event == "bind"}
    assert bound & {"pulls", "totals", "means", "mean", "n", "t", "horizon", "arms", "sd"} == set()


def test_a_leftover_is_found_and_a_reused_local_name_is_not():
    leftover = ["T = 5", "def index(n):\n    return T / n", "for T in (10, 100):\n    pass"]
    assert rebound(leftover) == [
        "`T` is read by [def index(n):], and replaced by [for T in (10, 100):]"
    ]
    assert rebound(["n = 1\nprint(n)", "[n for n in (1, 2)]", "n = 2\nprint(n)"]) == []
