"""The manual's snippets run, and its tables match the course. `.ci/` runs its shell commands."""

import json
import re
import tomllib

import pytest

from .pages import PAGES, ROOT, blocks


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)
    assert len(names) > 2  # the page's code defined something


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def prose(path):
    cells = json.loads(path.read_bytes())["cells"]
    return "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown") + "\n"


def test_the_readme_gives_each_lesson_s_time_and_exercises():
    readme = (ROOT / "README.md").read_text()
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        row = re.search(rf"^\| \[[^]]*\]\(notebooks/{path.name}\).*", readme, re.M)[0].split("|")
        assert int(row[3]) == int(re.search(r"\*\*Time\*\*\D*(\d+)", prose(path))[1]), path.name
        if not path.name.startswith("00"):
            assert f"(exercises/{path.name})" in row[4], path.name


def test_the_coverage_table_names_real_sections():
    text = (ROOT / "docs/coverage.md").read_text()
    links = re.findall(r"\[\d+\. ([^]]+)\]\(\.\./(notebooks/\w+\.ipynb)\)", text)
    assert len(links) > 40
    for section, notebook in links:
        assert f"## {section}\n" in prose(ROOT / notebook), (section, notebook)


def test_every_file_asks_for_the_same_python():
    version = (ROOT / ".python-version").read_text().strip()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={version}"
    assert f"python={version}\n" in (ROOT / "environment.yml").read_text()
    assert f"python:{version}-" in (ROOT / ".github/workflows/ci.yml").read_text()


def test_no_printed_command_needs_a_posix_shell():
    """PowerShell 5.1 has no `&&`, `||`, `source`, or variable set in front of a command."""
    for page in PAGES:
        for block in blocks(page, "bash") + blocks(page, "console"):
            assert not re.search(r"&&|\|\||^(\$ )?(\. |source |[A-Z_]+=)", block, re.M), page.name
