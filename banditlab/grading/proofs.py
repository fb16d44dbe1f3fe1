"""The written proofs in a notebook, wherever the student put them."""

import difflib
import functools
import html
import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..checks.notebook import TEXT_STUB
from .cells import Cell, Notebook, parse
from .classbook import Written
from .files import digest
from .typeset import picture, typeset

SHOWN_CHARACTERS = 20_000
BRIEF = 200  # characters: "see my scan" is no proof

_LABEL = re.compile(
    r"[\W_]*(?P<word>(?:(?:my|the|proofs?|exercise|ex|question|q|problem|answer|solution|task|of"
    r"|for|to)[\W_]*)*)(?P<id>\w?\w\.\d+)(?!\.?\d)",
    re.IGNORECASE,
)
_OUR_HEADING = re.compile(r"## (\w\w\.\d+ .*\(.*points?\)|Next)$")
_PICTURE = re.compile(r"""!\[[^\]\n]{0,200}\]\(<?([^)>\n]+)|<img\b[^<>]*?\bsrc=["']([^"']+)""")
_PICTURE_FILE = re.compile(r"""["']([^"'\n]+\.(?:png|jpe?g|gif|webp|pdf))["']""", re.IGNORECASE)


@dataclass
class Passage:
    """Something that a student wrote, and where it is if that is not the usual place."""

    text: str
    where: str = ""
    code: bool = False
    pictures: dict[str, str] = field(default_factory=dict)

    def html(self) -> str:
        """It, typeset."""
        text = self.text
        if len(re.sub(r"base64,[\w+/=]+", "", text)) > SHOWN_CHARACTERS:
            text = text[:SHOWN_CHARACTERS] + "\n\n[The rest is in the student's notebook.]"
        shown = f'<p class="where">{html.escape(self.where)}</p>' * bool(self.where)
        if self.code and not _is_prose(text):
            shown += f"<pre>{html.escape(text)}</pre>"
        else:
            shown += typeset(_prose(text) if self.code else text, self.pictures)
        named = {"".join(address).replace("%20", " ") for address in _PICTURE.findall(text)}
        return shown + "".join(
            picture(data) for key, data in self.pictures.items() if key not in named
        )


def _pasted(cell: Cell) -> dict[str, str]:
    """The base64 of each picture that is pasted into a cell, by its address."""
    return {
        f"attachment:{k}": data for k, forms in cell.attachments.items() for data in _images(forms)
    }


def _saved(content: bytes) -> list[dict[str, str]]:
    """The same for the pictures among each cell's saved outputs."""
    saved = []
    for cell in json.loads(content)["cells"]:
        outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
        found = [data for o in outputs if isinstance(o, dict) for data in _images(o.get("data"))]
        saved.append({f"output:{place}": data for place, data in enumerate(found)})
    return saved


def _images(forms: object) -> list[str]:
    if not isinstance(forms, dict):
        return []
    found = [data for kind, data in forms.items() if kind.startswith("image/")]
    return ["".join(map(str, data)) for data in found if isinstance(data, str | list)][:1]


def _is_prose(code: str) -> bool:
    """Whether a code cell holds only comments, or only a string."""
    quoted = re.fullmatch(r'''[rR]?("""|\'\'\')(?:(?!\1).)*\1''', code.strip(), re.DOTALL)
    return bool(quoted) or all(line.lstrip()[:1] in ("", "#") for line in code.splitlines())


def _prose(code: str) -> str:
    if code.lstrip().startswith("#"):
        return re.sub(r"(?m)^\s*?#+ ?", "", code)
    return code.strip().lstrip("rR")[3:-3]


class ProofFinder:
    """Finds the proofs with these ids. `given` is the text that was handed out with them."""

    def __init__(self, ids: Collection[str], given: Iterable[str]) -> None:
        self._ids = ids
        self._given = {paragraph for text in given for paragraph in _paragraphs(text)}
        self._added = functools.lru_cache(4096)(self._added_to)

    def _added_to(self, paragraph: str) -> str:
        """What a student added to a paragraph of ours, which an earlier edition may have worded."""
        if paragraph in self._given or _OUR_HEADING.match(paragraph):
            return ""
        for given in sorted(self._given, reverse=True):  # a longer wording before its start
            if len(given) > 20 and paragraph.startswith(given):
                return paragraph.removeprefix(given).strip()
        words = paragraph.split()
        for theirs in (given.split() for given in self._given):
            alike = difflib.SequenceMatcher(None, words, theirs, autojunk=False)
            if alike.real_quick_ratio() > 0.8 and alike.ratio() > 0.8:
                return ""
        return paragraph

    def _is_our_heading(self, cell: Cell) -> bool:
        line = cell.source.partition("\n")[0]
        return line.startswith("## ") and bool(line in self._given or _OUR_HEADING.match(line))

    def _opened(self, cell: Cell, questions: Collection[str]) -> str | None:
        """The question that a cell's first line names, or "" if it starts the closing section."""
        if cell.heading or self._is_our_heading(cell):
            return cell.heading
        if (label := _LABEL.match(cell.source.lstrip("rR") if cell.code else cell.source)) and (
            not cell.code or cell.source.lstrip("rR").startswith(("#", '"', "'"))
        ):
            id = label["id"].lower().zfill(len(label["id"].partition(".")[2]) + 3)
            if id in questions and (label["word"] or label["id"] == id or cell.source[0] in "#*"):
                return id
        return None

    def _passages(
        self, notebook: Notebook, saved: list[dict[str, str]]
    ) -> dict[str, list[Passage]]:
        """What the notebook holds of each proof."""
        found: dict[str, list[Passage]] = {id: [] for id in self._ids}
        loose: list[Passage] = []
        questions = {*self._ids, *notebook.ids}
        section: str | None = None  # None before the first question, and "" after the last
        away = False
        for number, cell in enumerate(notebook.cells, start=1):
            ours = cell.role == "given" or self._is_our_heading(cell)
            if not cell.exercise and (opened := self._opened(cell, questions)) is not None:
                section, away = opened, not ours and (away or opened != section)
            owner = cell.exercise if cell.role == "proof" else section
            text = cell.source.replace(TEXT_STUB, "").strip()
            if cell.role not in ("", "given", "proof") or cell.checks or (ours and cell.code):
                continue
            if ours:
                if not (owner in found or owner == ""):
                    continue
                text = "\n\n".join(filter(None, map(self._added, _paragraphs(text))))
            passage = Passage(text, code=cell.code, pictures=_pasted(cell) | saved[number - 1])
            if not passage.pictures and self._given.issuperset(_paragraphs(text.strip("#"))):
                continue
            if owner in found:
                if cell.role != "proof" and (ours or cell.code or away):
                    place = "under the question" if ours else f"in cell {number}"
                    passage.where = f"Found {place}" + ", as code" * cell.code
                found[owner].append(passage)
            elif _may_be_proof(passage, at_the_end=owner == ""):
                passage.where = f"Found in cell {number}, which may be about something else"
                loose.append(passage)
        for own in found.values():  # these may be any proof that has little of its own
            own += loose if _is_brief(own) else []
        return {id: own for id, own in found.items() if own}

    def __call__(self, content: bytes, store: Callable[[bytes], str]) -> dict[str, Written]:
        """Each proof that a notebook has anything of. Its HTML goes to `store`."""
        written, notebook = {}, parse(content)
        for id, passages in self._passages(notebook, _saved(content)).items():
            if id[:2] not in notebook.sets:
                continue
            passages = list({(p.text, *p.pictures.values()): p for p in passages}.values())
            text = "\n\n".join(passage.text for passage in passages)
            pictures = [data for passage in passages for data in passage.pictures.values()]
            links = ["".join(found) for found in _PICTURE.findall(text)]
            links += _PICTURE_FILE.findall(text)
            written[id] = Written(
                digest("".join(" ".join([text, *pictures]).split())),
                store("".join(passage.html() for passage in passages).encode(errors="replace")),
                text[:SHOWN_CHARACTERS],
                "\n\n".join(p.text for p in passages if not p.where)[:SHOWN_CHARACTERS],
                _is_brief(passages),
                [PurePosixPath(link).name for link in links if not link.startswith("data:")],
            )
        return written


def _may_be_proof(passage: Passage, at_the_end: bool) -> bool:
    if passage.code and not _is_prose(passage.text):
        return bool(_PICTURE_FILE.search(passage.text))
    return at_the_end or bool(passage.pictures or re.search(r"(?i)\bproof\b", passage.text))


def _is_brief(passages: list[Passage]) -> bool:
    return sum(len(p.text) + BRIEF * len(p.pictures) for p in passages) < BRIEF


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def whole_notebook(content: bytes) -> str:
    """Every cell as HTML, with the pictures that it saved as outputs."""
    shown = []
    cells = zip(parse(content).cells, _saved(content), strict=True)
    for number, (cell, saved) in enumerate(cells, start=1):
        body = Passage(cell.source, "", cell.code, _pasted(cell) | saved).html()
        kind = "given" if cell.role in ("given", "check") else "own"
        shown.append(f'<div class="cell {kind}"><p class="where">Cell {number}</p>{body}</div>')
    return "".join(shown)
