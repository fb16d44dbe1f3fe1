"""Imports point one way, and every public name shows how it is used."""

import ast
import inspect
from collections import Counter
from importlib.util import resolve_name

import pytest

import banditlab as bl

from .pages import ROOT

ORDER = [
    *("arrays", "validation", "bandits", "grids", "policies", "simulation", "theory", "design"),
    *("experiment", "plots", "widgets", "checks", "course", "book", "grading", "start", "cli"),
    "__main__",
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


def test_no_two_modules_share_a_name():
    names = Counter(path.name for path in ROOT.glob("banditlab/**/[!_]*.py"))
    assert [name for name, count in names.items() if count > 1] == []


def test_imports_stand_at_the_top_of_their_module():
    for path in ROOT.glob("banditlab/**/*.py"):
        tree = ast.parse(path.read_bytes())
        found = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        assert [node.lineno for node in found if node not in tree.body] == [], path


def test_policies_know_nothing_of_the_engine():
    for path in ROOT.glob("banditlab/policies/*.py"):
        assert not [name for name in imports(path) if name.startswith("numba")], path


@pytest.mark.parametrize("package", ["", "theory", "design", "experiment", "plots", "widgets"])
def test_public_names_have_examples(package):
    module = getattr(bl, package) if package else bl
    public = {name: getattr(module, name) for name in module.__all__}
    lacking = [
        n for n, item in public.items() if callable(item) and ">>>" not in inspect.getdoc(item)
    ]
    assert lacking == []
