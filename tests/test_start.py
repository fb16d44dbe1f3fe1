"""`banditlab start` copies the course, and never overwrites a learner's work."""

import pytest

from banditlab import course, start
from banditlab.cli import main


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    root = tmp_path / "installed"
    for part in course.PARTS:
        (root / part).mkdir(parents=True)
        for name in "ab":
            (root / part / f"{name}.ipynb").write_text("first")
    for module in course, start:
        monkeypatch.setattr(module, "course_root", lambda: root)
    monkeypatch.setattr(start, "in_checkout", lambda: False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return root


def copy(*folder):
    return main(["start", *map(str, folder), "--copy-only"])


def test_an_upgrade_replaces_only_untouched_files(shipped, tmp_path, capsys):
    mine = tmp_path / "mon cours été"
    assert copy(mine) == 0 and "Copied 6 notebooks" in capsys.readouterr().out
    (mine / "exercises/a.ipynb").write_text("my answers")
    (mine / "notebooks/b.ipynb").write_text("my notes")
    assert copy(mine) == 0 and capsys.readouterr().out == ""

    for name in "exercises/a", "exercises/b", "exercises/c":
        (shipped / f"{name}.ipynb").write_text("second")
    for _ in range(2):
        copy(mine)
        kept = capsys.readouterr().out.split("yours are kept")[1]
        assert "exercises/a.ipynb" in kept and "b.ipynb" not in kept
    found = [path.read_text() for path in sorted(mine.glob("exercises/*"))]
    assert found == ["my answers", "second", "second"]
    assert (mine / "notebooks/b.ipynb").read_text() == "my notes"

    (mine / "exercises/a.ipynb").rename(mine / "exercises/a-old.ipynb")
    copy(mine)
    assert (mine / "exercises/a.ipynb").read_text() == "second"


def test_a_file_that_was_there_first_is_kept(shipped, tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/a.ipynb").write_text("mine")
    copy(tmp_path)
    assert (tmp_path / "notebooks/a.ipynb").read_text() == "mine"


def test_the_default_folder_is_made_once(shipped, tmp_path, monkeypatch):
    copy()
    monkeypatch.chdir(tmp_path / "banditlab-course")
    copy()
    assert len(list(tmp_path.glob("banditlab-course/**/*.ipynb"))) == 6


def test_a_copy_without_solutions_stays_without(shipped, tmp_path):
    course.copy_course(tmp_path / "student", ["notebooks", "exercises"])
    copy(tmp_path / "student")
    assert not (tmp_path / "student/solutions").exists()


@pytest.mark.parametrize(
    ("file", "message"), [("x", "is a file"), (f"x/{course.RECORD}", "is damaged")]
)
def test_trouble_is_named(shipped, tmp_path, capsys, file, message):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("{")
    assert copy("x") == 1 and message in capsys.readouterr().err


def test_a_record_of_the_first_release_still_updates_its_copy(shipped, tmp_path):
    old = "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4"  # SHA-256 of "old"
    (tmp_path / "x/exercises").mkdir(parents=True)
    (tmp_path / "x/exercises/a.ipynb").write_text("old")
    record = f'{{"parts": ["exercises"], "shipped": {{"exercises/a.ipynb": "{old}"}}}}'
    (tmp_path / "x/.banditlab.json").write_text(record)
    assert copy("x") == 0 and (tmp_path / "x/exercises/a.ipynb").read_text() == "first"


def test_a_printed_command_is_quoted_for_powershell(monkeypatch):
    monkeypatch.setattr(course.shutil, "which", lambda name, path=None: path and r"C:\A B\b.exe")
    with monkeypatch.context() as windows:
        windows.setattr(course.sys, "platform", "win32")
        line = course.command("check", r"D:\Zoë's $1.ipynb")
    assert line == r"& 'C:\A B\b.exe' check 'D:\Zoë''s $1.ipynb'"
