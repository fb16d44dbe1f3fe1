"""A proof is found wherever it was written, and is shown as text that does nothing."""

import base64
import io
import random
import zipfile
from html.parser import HTMLParser

import pytest
from PIL import Image

from banditlab.checks.sheet import sheet_names
from banditlab.course import course_root
from banditlab.grading.assignment import Assignment
from banditlab.grading.homework import make_homework
from banditlab.grading.proofs import ProofFinder
from banditlab.grading.statements import handed_out, items_of
from banditlab.grading.typeset import picture, typeset
from tests.grading.notebooks import FROZEN, answered, as_bytes, cell, code
from tests.grading.own_set import TOML, write_assignment

_picture = io.BytesIO()
Image.new("RGB", (3, 2)).save(_picture, "png")
PNG = base64.b64encode(_picture.getvalue()).decode()


def finder_for(assignment):
    return ProofFinder(assignment.proofs, handed_out(assignment))


FINDER = finder_for(Assignment.of_sets(["01"]))


def markdown(source, **more):
    return {"cell_type": "markdown", "source": source, "metadata": {}, **more}


def shown(notebook):
    return "".join(written.html for written in FINDER(as_bytes(notebook), bytes.decode).values())


def place(cells, start):
    return next(n for n, cell in enumerate(cells) if "".join(cell["source"]).startswith(start))


def add_to(start, text):
    def edit(cells):
        found = cells[place(cells, start)]
        found["source"] = "".join(found["source"]) + text

    return edit


def after(start, new):
    return lambda cells: cells.insert(place(cells, start) + 1, new)


def own_cell(**changes):
    return lambda cells: cells[place(cells, "YOUR ANSWER")].update(changes)


PLACES = {
    "own heading": own_cell(source="## 01.7 My proof\n\nXYZZY"),
    "after the stub": add_to("YOUR ANSWER", " XYZZY"),
    "as code": own_cell(cell_type="code", source="# XYZZY holds"),
    "under the question": add_to("## 01.7", "\n\nXYZZY"),
    "on the question's last line": add_to("## 01.7", " XYZZY"),
    "a new cell": after("## 01.7", markdown("XYZZY")),
    "a new cell with a heading": after("YOUR ANSWER", markdown("## Solution\nXYZZY")),
    "comments": after("YOUR ANSWER", code("# XYZZY\n# so it holds")),
    "a string": after("YOUR ANSWER", code('r"""XYZZY"""')),
    "comments among code": after("YOUR ANSWER", code("x = 1  # XYZZY")),
    "at the end": after("## Next", markdown("XYZZY")),
    "comments at the end": after("## Next", code("# XYZZY")),
    "in the last cell": add_to("## Next", "\n\nXYZZY"),
    "named elsewhere": after("## 01.2", markdown("**Exercise 1.7** XYZZY")),
    "at the top": after("# ", markdown("My proof: XYZZY")),
}


@pytest.mark.parametrize("metadata", [True, False])
@pytest.mark.parametrize("where", PLACES)
def test_a_proof_is_found(where, metadata):
    notebook = answered()
    PLACES[where](notebook["cells"])
    for each in notebook["cells"] * (not metadata):
        each |= {"metadata": {}, "id": "x"}
    assert "XYZZY" in shown(notebook) and "Fix a bandit" not in shown(notebook)


@pytest.mark.parametrize(
    "photo",
    [
        markdown("![a b.png](attachment:a%20b.png)", attachments={"a b.png": {"image/png": PNG}}),
        markdown("", attachments={"a.png": {"image/png": [PNG[:8], PNG[8:]]}}),
        markdown(f'<img width="300" src="data:image/png;base64,{PNG}">'),
        code('Image("proof.png")') | {"outputs": [{"data": {"image/png": PNG + "\n"}}]},
    ],
)
@pytest.mark.parametrize("start", ["YOUR ANSWER", "## Next"])
def test_a_photo_is_shown_once(photo, start):
    notebook = answered()
    after(start, photo)(notebook["cells"])
    assert shown(notebook).count(f'src="data:image/png;base64,{PNG}"') == 1


def test_nothing_is_found_in_what_was_handed_out():
    everything = Assignment.of_sets(sheet_names())
    items, finder = items_of(everything), finder_for(everything)
    for path in (course_root() / "exercises").glob("*.ipynb"):
        assert finder(path.read_bytes(), bytes.decode) == {}, path
    with zipfile.ZipFile(FROZEN.with_name("released_exercises.zip")) as released:  # of 465a1a1
        for name in released.namelist():
            assert finder(released.read(name), bytes.decode) == {}, name
    assert list(finder(FROZEN.read_bytes(), bytes.decode)) == ["01.7"]
    assert "Found" not in finder(FROZEN.read_bytes(), bytes.decode)["01.7"].html
    for item in items.values():  # and all of it is typeset
        formulas = Tags(item.statement + item.model).maths
        assert item.statement and not {"\\", "&"} & set(formulas), (item.id, formulas)
        assert '"><code>' not in item.statement + item.model, item.id


@pytest.mark.parametrize("metadata", [True, False])
def test_the_proofs_of_an_assignments_notebook(tmp_path, metadata):
    assignment = Assignment.read(write_assignment(tmp_path, TOML + '"04.8" = 5\n'))
    finder, notebook = finder_for(assignment), make_homework(assignment).blank
    own = cell(notebook, "proof-hw-3")
    for each in notebook["cells"] * (not metadata):
        each.update({"metadata": {}, "id": "x"})
    assert finder(as_bytes(notebook), bytes.decode) == {}
    own["source"] = "Thus."
    notebook["cells"].append(markdown("Proof of 4.8: XYZZY"))
    found = finder(as_bytes(notebook), bytes.decode)
    assert {id: w.text for id, w in found.items()} == {
        "hw.3": "Thus.",
        "04.8": "Proof of 4.8: XYZZY",
    }


def test_a_large_photo_is_scaled_down():
    noise = Image.frombytes("L", (3200, 200), random.Random(0).randbytes(640_000))
    noise.save(saved := io.BytesIO(), "png")
    page = picture(base64.b64encode(saved.getvalue()).decode())
    assert Image.open(io.BytesIO(base64.b64decode(page.split(",")[1][:-2]))).size == (1600, 100)


def test_a_mark_does_not_depend_on_line_breaks():
    def digest(text):
        notebook = answered()
        cell(notebook, "proof-01-7")["source"] = text
        return FINDER(as_bytes(notebook), bytes.decode)["01.7"].digest

    assert digest("It is\r\nsmall.") == digest("It is small. ") != digest("It is large.")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.maths, self.depth = set(), set(), "", 0
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        self.depth += tag == "math"

    def handle_endtag(self, tag):
        self.depth -= tag == "math"

    def handle_data(self, data):
        self.maths += data * bool(self.depth)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <b onclick=x>a</b> <img src=x onerror=y>",
        "[a](javascript:alert(1)) <http://a.example> ![](http://a.example/x.png)",
        r"$\text{</mtext><script>x</script>}$ $$\href{http://a.example}{x}\style{color:red}{y}$$",
        r'$\hspace{1em" onclick="x}$ $\def\a{\a\a}\a$ $\frac{1}{$ $' + "{" * 3000 + "$",
        "![](data:image/svg+xml;base64,PHN2Zz4=) ![](data:image/png;base64,PHN2Zz4=)",
    ],
)
def test_students_text_stays_inert(text):
    page = Tags(typeset(text))
    assert {tag for tag in page.tags if tag[0] != "m"} <= {"p", "em", "span", "code"}
    assert page.attributes <= {"class", "display", "width", "stretchy"}


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        (r"$\mathbb E[N] < \Delta$ and \(\mathbb R\)", "𝔼[N]<Δℝ"),
        ("So\n$$\n\\begin{aligned} a &= b \\\\ &\\le c \\end{aligned}\n$$\nholds", "a=b≤c"),
        ("\\begin{align}\na &= b\n\\end{align}", "a=b"),
        (r"\[ \mathbf 1 \]", "𝟏"),
    ],
)
def test_maths_is_typeset(text, drawn):
    assert Tags(typeset(text)).maths == drawn
