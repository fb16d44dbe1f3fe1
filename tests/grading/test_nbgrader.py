import importlib.util
import json
import sys
from subprocess import PIPE, Popen

from banditlab.cli import main
from tests.grading.notebooks import FROZEN, NAME, cell, lacking, table, write_folder

# In a process of its own, because nbgrader reads its course from the working folder.
NBGRADER = """
import json, sys
import banditlab.grading
from nbgrader.apps import NbGraderAPI
api = NbGraderAPI()
assert (step := api.generate_assignment(sys.argv[1]))["success"], step
print("released", flush=True)
input()  # until the notebook is handed in
assert (step := api.autograde(sys.argv[1], "ada"))["success"], step
with api.gradebook as book:
    grades = book.find_submission(sys.argv[1], "ada").notebooks[0].grades
    print(json.dumps({grade.name: grade.auto_score for grade in grades}))
"""


def hand_in(course):
    released = (course / "release" / NAME / f"{NAME}.ipynb").read_text("utf-8")
    for secret in "means.max() - means", "Worked solution", "Model answer", "Rubric":
        assert secret not in released

    notebook, frozen = json.loads(released), json.loads(FROZEN.read_bytes())
    for number in 1, 2, 5, 6:  # 01.3 and 01.4 keep nbgrader's own stubs
        id = f"answer-01-{number}"
        cell(notebook, id)["source"] = cell(frozen, id)["source"]
    cell(notebook, "answer-01-5")["source"] += [" + 0 * np.exp(-np.float64(1) / 0)"]  # it warns
    write_folder(course, {f"submitted/ada/{NAME}/{NAME}.ipynb": notebook})


def test_nbgrader_releases_a_set_and_gives_the_same_scores(tmp_path):
    if importlib.util.find_spec("nbgrader") is None:
        lacking("nbgrader, an optional extra, is not installed")
    assert main(["export", str(tmp_path), "--nbgrader"]) == 0
    command = [sys.executable, "-c", NBGRADER, NAME]
    with Popen(command, cwd=tmp_path, stdin=PIPE, stdout=PIPE, text=True) as nbgrader:
        assert nbgrader.stdout.readline() == "released\n"
        hand_in(tmp_path)
        theirs = json.loads(nbgrader.communicate("\n")[0])
    main(["grade", str(tmp_path / "submitted"), "--out", str(tmp_path / "out"), "--no-sandbox"])
    ours = [float(row["points"]) for row in table(tmp_path / "out/exercises.csv")[:6]]
    assert [theirs[f"check-01-{number}"] for number in range(1, 7)] == ours == [1, 0, 0, 0, 2, 1]
