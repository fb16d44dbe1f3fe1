"""Answers that match a classmate's or the published one. They are shown, and never judged.

A text becomes a row of tokens, without comments and with every variable alike, and then the set of
its short runs of tokens. Two texts match if most of the shorter one's runs are in the other.
"""

import builtins
import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..checks import Proof
from ..checks.notebook import MODEL_ANSWER, REGION
from .assignment import Assignment
from .homework import is_answer, is_explanation, sections_of, without_markers

MOST_CHARACTERS = 20_000  # of a text that are compared
COMMON_SHARE, COMMON_COUNT = 0.25, 8  # a run in more of a class's different texts is an idiom
WHOLE_PAPER_ANSWERS, WHOLE_PAPER_TOKENS = 3, 80

_CODE = re.compile(
    r"""(?P<skip>\#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|^[ \t]*(?:print\(|import |from ).*)"""
    r"""|(?P<text>"[^"\n]*"|'[^'\n]*')|(?P<number>\d[\d_]*\.?\d*|\.\d+)"""
    r"""|(?P<call>\.?[^\W\d]\w*(?=\())|(?P<name>\.?[^\W\d]\w*)|\*\*|[^\s;]""",
    re.MULTILINE,
)
_WORDS = re.compile(r"\\[a-zA-Z]+|[^\W\d_]+|\d+|[-+=<>/^≤≥]")
_GREEK = "alpha beta gamma delta epsilon varepsilon eta theta lambda mu nu rho sigma tau"
_LAYOUT = r"\left \right \big \bigl \bigr \quad \qquad \text \mathrm \mathbb \begin \end \cdot"
_SYMBOLS = {f"\\{letter}" for letter in _GREEK.split()}
_SPACERS, _BUILTINS = set(_LAYOUT.split()), set(vars(builtins))

type Run = tuple[str, ...]


class Rule(NamedTuple):
    """The tokens in a run, and the number and the share of runs in common that make a match."""

    run: int
    least: int
    share: float


CODE, PROOF = Rule(run=8, least=45, share=0.7), Rule(run=6, least=30, share=0.5)


class Text:
    """An answer, as tokens and as runs of them.

    >>> Text("total = x.sum()  # all", CODE).tokens == Text("s = y.sum()", CODE).tokens
    True
    """

    def __init__(self, source: str, rule: Rule) -> None:
        self.source, self.rule = source, rule
        found = list((_code_tokens if rule is CODE else _words)(source[:MOST_CHARACTERS]))
        self.tokens, self._starts = tuple(token for token, _ in found), [at for _, at in found]
        self._runs = list(zip(*(self.tokens[skip:] for skip in range(rule.run)), strict=False))
        self.runs = set(self._runs)

    def lines(self, shared: set[Run]) -> list[tuple[str, bool]]:
        """Return each line, and whether most of its tokens lie in one of the shared runs."""
        covered = np.zeros(len(self.tokens), bool)
        for place, run in enumerate(self._runs):
            covered[place : place + self.rule.run] |= run in shared
        lines = self.source.split("\n")
        ends = np.searchsorted(self._starts, np.cumsum([len(line) + 1 for line in lines]))
        parts = np.split(covered, ends)
        return [(line, 2 * int(p.sum()) > len(p)) for line, p in zip(lines, parts, strict=False)]


def _code_tokens(source: str) -> Iterator[tuple[str, int]]:
    for found in _CODE.finditer(source):
        token, kind = found[0], found.lastgroup
        if kind == "number":
            token = str(float(token.replace("_", "")))
        elif kind == "text":
            token = "text"
        elif kind in ("name", "call") and not (token[0] == "." or keyword.iskeyword(token)):
            token = token if kind == "call" and token in _BUILTINS else "name"
        if kind != "skip":
            yield token, found.start()


def _words(source: str) -> Iterator[tuple[str, int]]:
    for found in _WORDS.finditer(source):
        word = found[0].casefold()
        if word not in _SPACERS:
            is_symbol = word in _SYMBOLS or (len(word) == 1 and word.isalpha())
            yield "name" if is_symbol else word, found.start()


@dataclass
class Match:
    """Answers to one question that are alike.

    Attributes
    ----------
    question
        Its id.
    students
        Two or more, or any number if they match the model answer.
    published
        Whether they match the model answer.
    share
        How much of the shorter text is in the other, for the weakest link of the group.
    texts, model
        Each student's answer, and the model answer.
    """

    question: str
    students: tuple[str, ...]
    published: bool
    share: float
    texts: dict[str, str]
    model: str
    rule: Rule = field(default=CODE, repr=False)

    def marked(self, student: str | None) -> list[tuple[str, bool]]:
        """Return the lines of an answer, or the model's, each with whether it is shared."""
        text = Text(self.model if student is None else self.texts[student], self.rule)
        if self.published and student is not None:
            others = [self.model]
        else:  # a few neighbours are enough, and a group may be the whole class
            others = [*itertools.islice((t for s, t in self.texts.items() if s != student), 3)]
        return text.lines({run for other in others for run in Text(other, self.rule).runs})


def find_matches(assignment: Assignment, answers: Mapping[str, Mapping[str, str]]) -> list[Match]:
    """List the matches among each student's answers by question, the closest first."""
    sets, matches = sections_of(assignment), list[Match]()
    papers: dict[str | None, dict[str, Text]] = defaultdict(dict)  # None is the model's
    for id, question in assignment.questions.items():
        rule = PROOF if isinstance(question, Proof) else CODE
        cells = [cell for cell in sets[id[:2]][id] if not is_explanation(cell)]
        [worked] = [cell.source for cell in cells if is_answer(cell)]
        model = Text(without_markers(worked).removeprefix(MODEL_ANSWER).strip(), rule)
        handed_out = [cell.source for cell in cells if not is_answer(cell)] + [*question.hints]
        handed_out += [REGION.sub("", worked)] * (rule is CODE)
        given = {run for source in handed_out for run in Text(source, rule).runs}
        texts = {who: Text(own[id], rule) for who, own in answers.items() if own.get(id)}
        matches += _matches(id, texts, model, given)
        if isinstance(question, Proof) or question.parameters:
            for who, text in [*texts.items(), (None, model)]:
                papers[who][id] = text
    listed = {(match.question, who) for match in matches for who in match.students}
    for match in _whole_papers(papers):
        if any((match.question, who) not in listed for who in match.students):
            matches.append(match)
    return sorted(matches, key=lambda match: (-match.share, match.question, match.students))


def _matches(id: str, texts: dict[str, Text], model: Text, given: set[Run]) -> Iterator[Match]:
    rule = model.rule
    writers: dict[Run, list[str]] = defaultdict(list)  # of each different text
    for student, text in texts.items():
        writers[text.tokens].append(student)
    groups = list(writers.values())
    runs = [texts[group[0]].runs - given for group in groups]

    shares = _shares(runs, [model.runs - given], rule)[:, 0]
    if copied := np.flatnonzero(shares).tolist():
        students = [student for place in copied for student in groups[place]]
        yield _match(id, students, True, shares[copied].min(), texts, model)

    counts = Counter(run for each in runs for run in each)
    most = max(COMMON_COUNT, COMMON_SHARE * len(runs))
    rare = [{run for run in each if counts[run] <= most} for each in runs]
    links = _shares(rare, rare, rule)
    links[np.diag_indices_from(links)] *= [len(group) > 1 for group in groups]
    labels = connected_components(csr_array(links), directed=False)[1] if groups else []
    for label in set(labels):
        places = np.flatnonzero(labels == label)
        inside = links[np.ix_(places, places)]
        if inside.any() and not set(places) <= set(copied):
            students = [student for place in places for student in groups[place]]
            yield _match(id, students, False, inside[inside > 0].min(), texts, model)


def _shares(rows: list[set[Run]], columns: list[set[Run]], rule: Rule) -> np.ndarray:
    """For each pair, the share of the smaller set that is in the other, or 0 if it is no match."""
    numbers = {run: place for place, run in enumerate(set().union(*rows, *columns))}

    def table(sets: list[set[Run]]) -> csr_array:
        ends = np.cumsum([0, *map(len, sets)])
        indices = np.array([numbers[run] for each in sets for run in each], dtype=int)
        return csr_array((np.ones(len(indices)), indices, ends), (len(sets), len(numbers)))

    common = (table(rows) @ table(columns).T).toarray()
    smaller = np.minimum.outer([*map(len, rows)], [*map(len, columns)])
    shares = common / np.maximum(smaller, 1)
    return shares * (common >= rule.least) * (shares >= rule.share)


def _whole_papers(papers: dict[str | None, dict[str, Text]]) -> Iterator[Match]:
    """One short answer in common is chance. Every answer in common is not."""
    model = papers.pop(None, {})
    writers = defaultdict(list)
    for student, paper in papers.items():
        code = {id: text.tokens for id, text in paper.items() if text.rule is CODE}
        if len(code) >= WHOLE_PAPER_ANSWERS and sum(map(len, code.values())) >= WHOLE_PAPER_TOKENS:
            writers[tuple(code.items())].append(str(student))
    for code_answers, students in writers.items():
        published = all(model[id].tokens == tokens for id, tokens in code_answers)
        for id, _ in code_answers if published or len(students) > 1 else ():
            texts = {student: papers[student][id] for student in students}
            yield _match(id, students, published, 1, texts, model[id])


def _match(
    id: str,
    students: Iterable[str],
    published: bool,
    share: float,
    texts: Mapping[str, Text],
    model: Text,
) -> Match:
    sources = {student: texts[student].source for student in sorted(students)}
    return Match(id, (*sources,), published, float(share), sources, model.source, model.rule)
