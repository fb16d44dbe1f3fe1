"""An instructor's own set: one file, of which students get only the visible examples."""

import base64
import json
import pickletools
import zlib

import numpy as np
import pytest

import banditlab as bl
from banditlab.checks import find, handout, own_sheets
from banditlab.checks.notebook import blank, worked_notebook
from banditlab.checks.remote import serve
from tests.checks.answers import answers_in

SET = """
import numpy as np
from scipy.special import ndtri

import banditlab as bl
from banditlab.checks import Sheet, Wrong, expect, play, variants

sheet = Sheet(__name__)
about = {"points": 2, "level": "core", "hints": ["A nudge."], "question": "Do it."}
SECRET_TAILS = 2


def _quantile(delta):
    return -ndtri(delta / SECRET_TAILS)


@sheet.formula(
    "hw.1", "A radius", **about,
    cases=[(987_654, 0.05), (1, 0.5)],
    draw=lambda rng: (rng.integers(2, 500), rng.uniform(0.01, 0.2)),
    mistakes={"One tail only.": lambda n, delta: radius(n, 2 * delta)},
)
def radius(n, delta):
    return _quantile(delta) / np.sqrt(n)


sheet.value(
    "hw.2", "Pulls", name="needed", **about, numbers=variants(n=range(100, 200)),
    expected=lambda given: 31_337 * given.n, solution="needed = 31_337 * given.n",
)
sheet.judgement("hw.3", "Read", name="reading", **about, right="Luck.", wrong={"Skill.": "No."})


@sheet.choice(
    "hw.4", "Ties", **about, cases=[[1, 0, 1]], draw=lambda rng: rng.integers(2, size=4),
    mistakes={"Ties go first.": lambda means: np.arange(len(means)) == means.argmax()},
    solution="return rng.choice(np.flatnonzero(means == means.max()))", draws=200,
)
def leader(means):
    return (means == means.max()) / np.sum(means == means.max())


@sheet.exercise(
    "hw.5", "Each arm", name="try_each(pull, arms)", **about,
    solution="return np.argmax([pull(arm) for arm in range(arms)])",
).part
def _(answer):
    rewards, pulled = answer.rng.normal(size=5), []

    def pull(arm):
        if arm in pulled:
            raise Wrong("Pull each arm once.")
        pulled.append(arm)
        return rewards[arm]

    expect(answer(pull, 5), rewards.argmax())


@sheet.exercise(
    "hw.6", "A policy", name="policy", **about, solution="policy = bl.ExploreThenCommit(n=7)"
).part
def _(answer):
    played = play(answer, bl.BernoulliBandit([1, 0]), 100, runs=5, batches=2)
    expect(played.regret.mean(), 7)


sheet.proof("hw.7", "A bound", hints=[], rubric={"The trick.": 3}, question="Why?", solution="So.")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "set_hw_extras.py").write_text(SET)
    return folder


@pytest.fixture(scope="module")
def sheet(folder):
    return own_sheets(folder)["hw"]


@pytest.fixture
def handed_out(sheet):
    described = handout("Homework", [question.worth(5) for question in sheet.questions.values()])
    bl.assignment(json.loads(json.dumps(described)))
    yield described
    bl.assignment(None)
    bl.student("")


@pytest.fixture
def model(sheet, folder, handed_out):
    return answers_in(worked_notebook(sheet, folder), sheet)


def examined(exercise, answer, sent=None, **who):
    def ask(message):
        (sent if sent is not None else []).append(message)
        return json.loads(json.dumps(serve(answer, message)))

    return exercise.examine(ask, **who)


def test_one_file_gives_a_worked_notebook_and_a_blank_one(sheet, folder, model):
    blanks = answers_in(blank(worked_notebook(sheet, folder), sheet), sheet)
    for id, exercise in sheet.exercises.items():
        assert examined(exercise, model[id]).points == 2, id
        assert examined(exercise, blanks[id]).status == "unanswered", id
        assert bl.check(id, model[id]).passed, id
        assert bl.check(id, blanks[id]).status == "unanswered", id


def test_a_student_gets_diagnoses_but_no_promise_of_points(model, capsys):
    assert "One tail only." in str(bl.check("hw.1", lambda n, d: model["hw.1"](n, 2 * d)))
    assert "Ties go first." in str(bl.check("hw.4", lambda means, rng: means.argmax()))
    assert "Worth 5 points, marked after you hand in" in str(bl.check("hw.1", model["hw.1"]))
    assert str(bl.check("hw.2", 0)) == str(bl.check("hw.2", model["hw.2"]))
    bl.hint("hw.1")
    assert "A nudge." in capsys.readouterr().out


def test_the_handout_holds_no_secret(handed_out):
    text = zlib.decompress(base64.b64decode(handed_out["own"])).decode()
    assert "A nudge." in text
    for secret in "987654", "ndtri", "3133700", "The trick.", '"No."':
        assert secret not in text


def test_a_student_sees_the_numbers_and_letters_that_the_grader_uses(sheet, handed_out):
    for student in "ab1", "cd2", "ef3", "gh4":
        bl.student(student)
        assert examined(sheet.exercises["hw.2"], 31_337 * bl.given("hw.2").n, student=student)
        for letter, text in bl.given("hw.3")._readings.items():
            passed = examined(sheet.exercises["hw.3"], letter, student=student).passed
            assert passed == (text == "Luck.")


def test_the_students_process_is_sent_only_inputs(sheet, model):
    sent = []
    examined(sheet.exercises["hw.1"], model["hw.1"], sent)
    words = {str(arg) for m in sent for _, arg, _ in pickletools.genops(base64.b64decode(m))}
    assert "987654" in words
    assert not {"_quantile", "ndtri", str(model["hw.1"](987_654, 0.05))} & words


def test_feedback_does_not_show_a_hidden_case(sheet, model):
    exercise = sheet.exercises["hw.1"]
    only_there = examined(exercise, lambda n, delta: model["hw.1"](n, delta) * (n < 1000))
    assert only_there.points == 1 and "987654" not in str(only_there)
    assert "radius(n=" in str(examined(exercise, lambda n, delta: 0))  # a fresh one


def spin(*args):
    while True:
        pass


@pytest.mark.parametrize(
    ("id", "answer"),
    [
        ("hw.5", lambda pull, arms: [pull(0), pull(0)]),
        ("hw.5", lambda pull, arms: pull(9)),
        ("hw.5", lambda pull, arms: 1 / 0),
        ("04.2", lambda pull, arms, n, horizon: [pull(0) for _ in range(99)]),
        ("01.1", lambda means: means[0] - means),
        ("01.1", lambda means: bl.GaussianBandit(means).gaps),
        ("01.3", 0.016),
    ],
)
def test_a_check_from_afar_says_what_it_says_nearby(sheet, id, answer):
    exercise = find(id, {"hw": sheet})
    far, near = examined(exercise, answer, seed=5), exercise.run(answer, seed=5)[0]
    assert not far.passed and far == near


def test_a_generator_of_one_s_own_is_named_from_afar_as_nearby(sheet):
    def answer():
        own = np.random.default_rng(0)
        return lambda means, rng: own.choice(len(means))

    exercise = find("hw.4", {"hw": sheet})
    far, near = examined(exercise, answer(), seed=5), exercise.run(answer(), seed=5)[0]
    assert far == near and "Draw from the `rng`" in far.findings[0].message


def test_an_endless_loop_afar_is_stopped(sheet):
    exercise = sheet.exercises["hw.1"].worth(2)
    exercise.seconds = 0.05
    assert examined(exercise, spin).status == "stopped"


@pytest.mark.parametrize("reply", [{}, {"event": ["returned"]}, {"stop": ["passed"]}, []])
def test_a_garbled_reply_earns_nothing(sheet, reply):
    assert sheet.exercises["hw.1"].examine(lambda message: reply).points == 0


HEAD = "from banditlab.checks import Sheet\nsheet = Sheet(__name__)\n"
EXERCISE = "sheet.exercise({!r}, 'T', name='x', points=1, level='core', hints=[])\n"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("set_04_mine.py", HEAD, "name the file like"),
        ("set_hw_mine.py", "", "sheet = Sheet"),
        ("set_hw_mine.py", HEAD + "1 / 0", "line 3: ZeroDivisionError"),
        ("set_hw_mine.py", HEAD + "def (", "SyntaxError.*line 3"),
        ("set_hw_mine.py", HEAD + EXERCISE.format("04.1"), 'look like "hw.1"'),
        ("set_hw_mine.py", HEAD + EXERCISE.format("hw.1") * 2, "line 4.*two questions"),
        ("set_hw_mine.py", HEAD + EXERCISE.format("hw.1"), "any answer would pass"),
    ],
)
def test_a_mistake_in_a_set_is_named(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=f"{name}.*{words}"):
        own_sheets(tmp_path)
