"""Which answers are shown as alike, and which are left alone."""

import random
import re

from banditlab.grading.assignment import Assignment
from banditlab.grading.homework import is_answer, sections_of, without_markers
from banditlab.grading.similarity import find_matches
from tests.grading.notebooks import RIGHT

SETS = Assignment.of_sets(["01", "04"])
MODEL = {
    id: without_markers(cell.source)
    for sections in sections_of(SETS).values()
    for id, cells in sections.items()
    for cell in filter(is_answer, cells)
}
ADA = """def etc(pull, arms, n, horizon):
    sums = [0.0] * arms
    used = 0
    for arm in range(arms):
        for i in range(n):
            sums[arm] = sums[arm] + pull(arm)
            used += 1
    best = sums.index(max(sums))
    while used < horizon:
        pull(best)
        used += 1
    return best"""
BEN = """def etc(pull, arms, n, horizon):
    table = np.array([[pull(a) for _ in range(n)] for a in range(arms)])
    winner = int(np.argmax(table.mean(axis=1)))
    for _ in range(horizon - n * arms):
        pull(winner)
    return winner"""
CAT = """def etc(pull, arms, n, horizon):
    means = np.zeros(arms)
    for a in range(arms):
        for _ in range(n):
            means[a] += pull(a) / n
    winner = np.argmax(means)
    for _ in range(horizon - n * arms):
        pull(winner)
    return winner"""
PROOF = r"""Fix an arm $a$ whose gap is large. For it to win, its sample mean has to beat that of
the best arm, and the difference of the two is normal with variance $2/N$, so this has probability
at most $e^{-N\Delta^2/4} \le \delta/K$. Summing over the arms, no such arm wins, except with
probability $\delta$. The test costs at most $NK$, and the rest follows."""
OTHER_PROOF = r"""We use a union bound. Let $B$ be the set of arms with $\Delta_a > 2\sqrt{L/N}$.
The normal tail bound gives $P(\hat\mu_a \ge \hat\mu_*) \le e^{-N\Delta^2/4} \le \delta/K$ for each
member of $B$. Hence the committed arm is outside $B$ with chance at least $1 - \delta$, in which
case $\bar R(T) \le NK + 2T\sqrt{L/N}$ as required."""


def disguised(source):
    renamed = re.sub(r"\b(sums|used|best|totals|winner|t|i)\b", r"my_\1_2", source).replace(
        " = ", "="
    )
    lines = [f"{line}  # step {n}" for n, line in enumerate(renamed.split("\n"))]
    return "\n\n".join([lines[0], '    """My own work."""', "    print(arms)", *lines[1:]])


def found(id, **texts):
    matches = find_matches(SETS, {student: {id: text} for student, text in texts.items()})
    return [(match.students, match.published) for match in matches]


def test_a_copy_is_found_through_new_names_comments_and_spacing():
    assert found("04.2", ada=ADA, ben=BEN, cat=CAT, dan=disguised(ADA)) == [(("ada", "dan"), False)]


def test_a_copy_is_found_under_padding_and_a_changed_line():
    padded = ADA.replace("0.0", "1 - 1") + "\n\n" + RIGHT[2] + "\n" + RIGHT[5]
    assert found("04.2", ada=ADA, ben=BEN, dan=padded) == [(("ada", "dan"), False)]


def test_the_published_answer_is_found_however_many_copy_it():
    copies = {f"s{n:02}": disguised(MODEL["04.2"]) for n in range(40)}
    assert found("04.2", ben=BEN, cat=CAT, **copies) == [(tuple(copies), True)]


def test_short_answers_and_given_code_are_not_listed():
    for id in "01.1", "01.3", "01.5", "04.5", "04.7":
        assert found(id, ada=MODEL[id], ben=MODEL[id]) == []
    [given] = [
        cell.source for cell in sections_of(SETS)["01"]["01.4"] if "def broken" in cell.source
    ]
    mended = given.replace("broken_curve", "regret_curve").replace("means[arms].max", "means.max")
    assert found("01.4", ada=mended, ben=mended) == []
    assert find_matches(SETS, {}) == find_matches(SETS, {"ada": {"04.2": "", "04.8": "é"}}) == []


def test_two_papers_with_every_short_answer_alike_are_listed():
    paper = {f"01.{number}": source for number, source in RIGHT.items()}
    differs = paper | {"01.4": MODEL["01.4"], "01.2": MODEL["01.2"][:60]}
    matches = find_matches(SETS, {"ada": paper, "ben": paper, "cat": differs})
    assert {(match.students, match.published) for match in matches} == {(("ada", "ben"), False)}
    assert [match.question for match in matches] == ["01.1", "01.2", "01.4", "01.5"]


def test_proofs_match_through_new_symbols_but_not_through_the_same_argument():
    copy = PROOF.replace("$a$", "$j$").replace(r"\delta", r"\epsilon").replace("Fix", "Take")
    model = MODEL["04.8"].replace("**Model answer.**", "My proof:").replace("Hence", "So")
    matches = found("04.8", ada=PROOF, ben=OTHER_PROOF, cat=copy, dan=model)
    assert sorted(matches) == [(("ada", "cat"), False), (("dan",), True)]


def test_the_shared_lines_are_marked():
    extra = "\n\nresult = {key: [1, 2, 3] for key in 'ab'}"
    [match] = find_matches(SETS, {"ada": {"04.2": ADA}, "dan": {"04.2": ADA + extra}})
    assert [shared for _, shared in match.marked("dan")] == [True] * 12 + [False] * 2
    assert "\n".join(line for line, _ in match.marked(None)) == MODEL["04.2"]


def test_one_pair_stands_out_of_a_class_that_shares_its_idioms():
    rng = random.Random(0)

    def honest():
        terms = (
            f"{rng.choice('+-*/')} {rng.choice(['n', 'f(n)', *'123456789'])}" for _ in range(40)
        )
        return f"{BEN} {' '.join(terms)}"

    texts = {f"s{n:03}": honest() for n in range(300)}
    assert found("04.2", **texts | {"x": disguised(texts["s007"])}) == [(("s007", "x"), False)]
