"""Which student each file of a download belongs to, or the question that is asked instead."""

import random
import sys
import unicodedata
import zipfile

import pytest

from banditlab.grading.submissions import read_download
from tests.grading.notebooks import NAME, write_folder, write_zip


def read(root, layout=""):
    return read_download(root, lambda file: ["01"] * file.label.endswith(".ipynb"), layout)


def find_submissions(root, layout=""):
    return {owner.key: [file for _, file in own] for owner, own in read(root, layout).files.items()}


LAYOUTS = {
    "subfolders": {"Zoë/hw.ipynb": "Zoë", "李/week 1/exercises/x.ipynb": "李"},
    "loose": {"ada.ipynb": "ada", f"ben_{NAME}.ipynb": "ben", f"{NAME} - cy (1).ipynb": "cy"},
    "canvas": {
        f"smithzoe_1234_98765_{NAME}-1.ipynb": "1234",
        "libo_LATE_77_98766_my_work.ipynb": "77",
        "ng_78_text.html": "78",
    },
    "canvas, anonymous": {
        "anon_x7Kq2_501_a.ipynb": "anon_x7Kq2",
        "anon_x7Kq2_502_b.ipynb": "anon_x7Kq2",
        "LATE_anon_12345_503_a.ipynb": "anon_12345",
    },
    "moodle": {
        "Zoë Smith_101_assignsubmission_file_/a.ipynb": "101",
        "Li Bo_102_assignsubmission_file/a.ipynb": "102",
        "Li Bo_103_assignsubmission_file_a.ipynb": "103",
        "Participant_104_assignsubmission_file/a.ipynb": "104",
        "Default group_assignsubmission_file/a.ipynb": "Default group",
    },
    "blackboard": {
        "HW_1_30000001_attempt_2027-02-12-10-00-00_a.ipynb": "30000001",
        "HW_1_30000001_attempt_2027-02-12-11-00-00_a.ipynb": "30000001",
        "HW_1_30000002_attempt_2027-02-12-10-00-00_a.ipynb": "30000002",
        "HW_1_li_bo_attempt_2027-02-12-10-00-00_a.ipynb": "li_bo",
    },
    "brightspace": {
        "11-900 - Ada King - Dec 5, 2024 1149 AM - a.ipynb": "11",
        "11-900 - Ada King - Dec 5, 2024 101 PM/a.ipynb": "11",
        "12-900 - Li Bo-Yang - Dec 15, 2024 1201 AM - a - b.ipynb": "12",
    },
    "github": {
        "hw-1-submissions/hw-1-ada/exercises/a.ipynb": "ada",
        "hw-1-submissions/hw-1-li-bo/exercises/a.ipynb": "li-bo",
    },
    "dated": {
        "hw1_2027_01_ada.ipynb": "hw1_2027_01_ada",
        "hw1_2027_01_bob.ipynb": "hw1_2027_01_bob",
        "hw1_2027_11_cy.ipynb": "hw1_2027_11_cy",
        "hw1_2027_11_di.ipynb": "hw1_2027_11_di",
    },
    "versions": {"ada/draft.ipynb": "ada", "ada/final (1).ipynb": "ada", "ada/hw1_v2.ipynb": "ada"},
    "a stray pair of numbers": {f"{n}.ipynb": n for n in ("ada_1_2_b", "bob", "cy")},
    "nbgrader": {f"ada/{name}/{name}.ipynb": "ada" for name in (NAME, "02_random_and_greedy")},
    "numbered students": {"s001.ipynb": "s001", "s002.ipynb": "s002"},
    "wrapped": {"week 1/ada/a.ipynb": "ada", "week 1/ben/a.ipynb": "ben"},
    "canvas, unzipped": {"export/ada_1_2_a.ipynb": "1", "export/ben_3_4_a.ipynb": "3"},
    "numbered files": {"ada/set_1_2_a.ipynb": "ada", "ben/set_1_2_a.ipynb": "ben"},
    "one student": {f"ada/exercises/{NAME}.ipynb": "ada"},
    "decomposed": {unicodedata.normalize("NFD", "Zoë/a.ipynb"): "Zoë"},
}


@pytest.mark.parametrize("write", [write_folder, write_zip])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_finds_its_student(tmp_path, write, layout):
    clutter = dict.fromkeys(["__MACOSX/._a", ".DS_Store"], b"")
    files = {name: student.encode() for name, student in LAYOUTS[layout].items()}
    found = find_submissions(write(tmp_path / "class", files | clutter))
    assert {student: [file.read().decode() for file in own] for student, own in found.items()} == {
        student: [student] * [*LAYOUTS[layout].values()].count(student)
        for student in LAYOUTS[layout].values()
    }


DOUBTS = [  # the files, and the number of students under each option that settles it
    (["week1/ada.ipynb", "week1/bob.ipynb"], {"files": 2, "folders": 1}),
    (["a/ada.ipynb", "a/bob.ipynb", "b/cy.ipynb", "b/di.ipynb"], {"files": 4, "folders": 2}),
    (["ada.ipynb", "bob.ipynb", "late/cy.ipynb"], {"files": 3}),
    (["ada.ipynb", "bob.ipynb", "resent/ada.ipynb"], {"files": 2}),
    (["ada_hw1.ipynb", "Ada_hw2.ipynb"], {"names": 1, "files": 2}),
    (["hw1_2027_11_ada.ipynb", "hw1_2027_12_bob.ipynb"], {"files": 2, "canvas": 1}),
    (["ada_1_2_a.ipynb", "bob_3_4_a.ipynb", "from-email.ipynb"], {"canvas": 3}),
]


@pytest.mark.parametrize(("names", "settled"), DOUBTS)
def test_a_doubt_is_a_question_that_names_what_settles_it(tmp_path, names, settled):
    folder = write_folder(tmp_path, dict.fromkeys(names, b""))
    with pytest.raises(ValueError, match="do not settle who is who") as question:
        read(folder)
    for layout, students in settled.items():
        assert f"--layout {layout}" in str(question.value) and names[0] in str(question.value)
        assert len(read(folder, layout).files) == students


@pytest.mark.parametrize("form", ["ada_{}.ipynb", "ada/{}/a.ipynb"])
def test_one_students_sets_are_not_taken_for_two_students(tmp_path, form):
    folder = write_folder(tmp_path, {form.format(topic): b"" for topic in ("regret", "greedy")})
    with pytest.raises(ValueError, match="may be one student"):
        read_download(folder, lambda file: ["01" if "regret" in file.label else "02"])


FORMS = {
    "canvas": "{name}_{id}_{n}_{file}",
    "moodle": "{name}_{id}_assignsubmission_file/{n}{file}",
    "blackboard": "Week_2_HW_{id}_attempt_2027-02-12-10-00-{n}_{file}",
    "brightspace": "{id}-77 - {name} - Feb 12, 2027 10{n} AM - {file}",
}


@pytest.mark.parametrize("layout", FORMS)
@pytest.mark.parametrize("seed", range(5))
def test_no_name_of_a_students_own_merges_or_splits_a_class(tmp_path, layout, seed):
    rng = random.Random(seed)
    names = ["hw_1_2_3", "ada_12_34_x", "LATE_5_6_a", "a - b", "2027_01_02_hw", "anon_1_2_b", "é"]
    people = {str(id): rng.choice(["libo", "ada", "zoë"]) for id in rng.sample(range(1, 999), 6)}
    people["1000"] = "cy"
    owners = [*people, *rng.choices(list(people), k=8)]
    files = {
        FORMS[layout].format(
            name=people[id], id=id, n=n, file=f"{rng.choice(names)}.ipynb"
        ): id.encode()
        for n, id in enumerate(owners, start=10)
    }
    download = write_zip(tmp_path / "class.zip", files)
    assert read(download).layout == layout
    found = {
        id: [file.read().decode() for file in own] for id, own in find_submissions(download).items()
    }
    assert found == {id: [id] * owners.count(id) for id in people}


def test_a_students_own_archive_is_opened(tmp_path):
    inner = write_zip(tmp_path / "inner.zip", {"work/a.ipynb": b"mine"}).read_bytes()
    archive = write_zip(tmp_path / "all.zip", {"ada_1_2_work.zip": inner, "ben_3_4_x.zip": b"no"})
    found = find_submissions(archive)
    assert found["1"][0].read() == b"mine"
    with pytest.raises(ValueError, match="this archive is not opened"):
        found["3"][0].read()


def test_an_export_in_a_folder_is_a_class_and_not_a_student(tmp_path):
    inner = write_zip(tmp_path / "inner.zip", {"a.ipynb": b"ben"}).read_bytes()
    folder = write_folder(tmp_path / "class", {"late/a.ipynb": b"late"})
    write_zip(folder / "export.zip", {"ada_1_2_a.ipynb": b"ada", "ben_3_4_a.zip": inner})
    found = {name: file.read() for name, [file] in find_submissions(folder, "canvas").items()}
    assert found == {"1": b"ada", "3": b"ben", "late": b"late"}


@pytest.mark.parametrize(("system", "encoding"), [(3, "utf-8"), (0, "cp437")], ids=["mac", "dos"])
def test_names_are_read_from_a_zip_that_does_not_flag_its_encoding(tmp_path, system, encoding):
    name = "Zoë.ipynb".encode(encoding)
    member = zipfile.ZipInfo("x" * len(name))
    member.create_system = system
    with zipfile.ZipFile(path := tmp_path / "class.zip", "w") as archive:
        archive.writestr(member, b"hers")
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert find_submissions(path)["Zoë"][0].read() == b"hers"


@pytest.mark.parametrize("name", ["../out.ipynb", "/out.ipynb", "a/../../out.ipynb", "..\\out"])
def test_a_path_out_of_the_archive_is_refused_and_nothing_is_written(tmp_path, name):
    archive = write_zip(tmp_path / "class.zip", {name: b"x", "ben/a.ipynb": b"x"})
    files = [file for own in find_submissions(archive).values() for file in own]
    assert [file.fault for file in files if file.fault] == ["its path leads out of the archive"]
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs a privilege there")
def test_a_link_is_not_followed(tmp_path):
    folder = write_folder(tmp_path, {"ada/a.ipynb": b"ada's", "ben/notes.txt": b""})
    (folder / "ben/a.ipynb").symlink_to(folder / "ada/a.ipynb")
    with pytest.raises(ValueError, match="not followed"):
        find_submissions(folder)["ben"][0].read()


def test_sizes_past_the_limits_are_refused(tmp_path, monkeypatch):
    archive = write_zip(tmp_path / "class.zip", {"a.ipynb": bytes(3 * 10**6)})
    monkeypatch.setattr("banditlab.grading.files.MOST_FILE_BYTES", 10**6)
    with pytest.raises(ValueError, match="holds 3 MB, and the limit is 1 MB"):
        find_submissions(archive)["a"][0].read()
    monkeypatch.setattr("banditlab.grading.files.MOST_ARCHIVE_BYTES", 2 * 10**6)
    with pytest.raises(ValueError, match="class.zip is refused: it unpacks to 3 MB"):
        find_submissions(archive)


def test_what_is_no_class_is_refused(tmp_path):
    with pytest.raises(ValueError, match="holds no submissions"):
        find_submissions(tmp_path)
    with pytest.raises(ValueError, match="there is no folder"):
        find_submissions(tmp_path / "missing")
    with pytest.raises(ValueError, match="a whole zip file"):
        find_submissions(write_folder(tmp_path, {"cut.zip": b"PK\x03\x04"}) / "cut.zip")
