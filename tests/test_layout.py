"""Imports point one way, and every public name shows how it is used."""

import ast
import inspect
from importlib.util import resolve_name

import pytest

import banditlab as bl

from .pages import ROOT

ORDER = [
    *("arrays", "validation", "bandits", "grids", "policies", "simulation", "theory", "design"),
    *("experiment", "plots", "widgets", "checks", "course", "book", "grading", "start", "cli", "__main__"),
]


def imports(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    for path in set(ROOT.glob("banditlab/**/*.py")) - {ROOT / "banditlab/__init__.py"}:
        level = ORDER.index(path.relative_to(ROOT).parts[1].removesuffix(".py"))
        for name in imports(path):
            package, part, *_ = *name.split("."), None
            if package == "banditlab":
                assert part in ORDER[: level + 1], (path, name)
            if level < ORDER.index("plots"):
                assert package not in ("matplotlib", "seaborn"), (path, name)


@pytest.mark.parametrize("package", ["", "theory", "design", "experiment", "plots", "widgets"])
def test_public_names_have_examples(package):
    module = getattr(bl, package) if package else bl
    public = {name: getattr(module, name) for name in module.__all__}
    lacking = [
        n for n, item in public.items() if callable(item) and ">>>" not in inspect.getdoc(item)
    ]
    assert lacking == []
