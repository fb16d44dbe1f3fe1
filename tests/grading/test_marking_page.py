"""The marking page, through its server and in a real browser."""

import http.client
import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from banditlab.grading.server import Desk, MarkingServer
from tests.grading.classes import PROOF, proved
from tests.grading.notebooks import cell, lacking
from tests.grading.test_proofs import PNG
from tools.lab import chromium

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script> ![](http://127.0.0.1:9/x.png)"


@pytest.fixture
def graded(course):
    photo = proved(f"{PROOF} {MARKUP} ![](attachment:a.png)")
    cell(photo, "proof-01-7")["attachments"] = {"a.png": {"image/png": PNG}}
    files = {"ada.ipynb": photo, "bob.ipynb": proved("$$" + "x + " * 60 + "1$$")}
    course.homework(files | {"cy.ipynb": proved("Clear."), "di.ipynb": proved(None)})
    return course


@contextmanager
def serving(out, share=None, by="me"):
    with MarkingServer(Desk(out, share, by)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.desk.publish()


def ask(address, body=None, **headers):
    url = urlsplit(address)
    with closing(http.client.HTTPConnection(url.netloc)) as connection:
        method, text = ("POST", json.dumps(body)) if body else ("GET", None)
        connection.request(method, f"{url.path}?{url.query}", text, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def students(address):
    return {s["name"]: s["number"] for s in json.loads(ask(f"{address}queue")[1])[0]["students"]}


def mark_for(address, name, points):
    who = {"question": "01.7", "student": students(address)[name]}
    shown = json.loads(ask(f"{address}answer?question=01.7&student={who['student']}")[1])
    return shown | who | {"points": points}


def test_it_is_on_loopback_and_behind_a_token(graded):
    with serving(graded.out) as server:
        mark, root = (
            mark_for(server.address, "ada", 6),
            server.address.removesuffix(f"{server.token}/"),
        )
        assert server.server_address[0] == "127.0.0.1"
        assert ask(root)[0] == ask(f"{root}wrong/queue")[0] == ask(f"{root}x/mark", mark)[0] == 403
        assert ask(server.address, Host="elsewhere.example")[0] == 403
        assert ask(f"{server.address}file/secret")[0] == 404
        for points in 7, -1, "nan":
            assert ask(f"{server.address}mark", mark | {"points": points})[0] == 409
    assert graded.grades()["ada"] == "0"


def test_shares_divide_the_class_and_stay_as_it_grows(graded):
    def shares():
        desks = [Desk(graded.out, (part, 2), "me") for part in (1, 2)]
        return [{s["name"] for s in desk.queue()[0]["students"]} for desk in desks]

    one, two = shares()
    assert len(one) == len(two) == 2 and one | two == {"ada", "bob", "cy", "di"}
    graded.homework({"abe.ipynb": proved()}, "--absent", "keep")
    assert shares() == [one | {"abe"}, two]


def test_a_mark_for_a_text_that_was_replaced_meanwhile_is_refused(graded):
    with serving(graded.out) as server:
        mark = mark_for(server.address, "cy", 6)
        graded.homework({"cy.ipynb": proved("No idea.")}, "--absent", "keep")
        status, said = ask(f"{server.address}mark", mark)
    assert status == 409 and "has changed" in said and graded.grades()["cy"] == "0"


def test_a_pause_publishes(graded, monkeypatch):
    monkeypatch.setattr("banditlab.grading.server.PAUSE_SECONDS", 0)
    with serving(graded.out) as server:
        ask(f"{server.address}mark", mark_for(server.address, "cy", 2))
        server.desk._timer.join()
        assert graded.grades()["cy"] == "2"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_publishes_when_it_is_stopped(graded):
    with subprocess.Popen(
        [sys.executable, "-m", "banditlab", "mark", graded.out, "--no-browser"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            address = command.stdout.readline().split()[-1]
            assert ask(f"{address}mark", mark_for(address, "bob", 2.5))[0] == 200
        finally:
            command.send_signal(signal.SIGINT)
        assert "2 proofs are unmarked" in command.stdout.read()
    assert command.returncode == 0 and graded.grades()["bob"] == "2.5"


@pytest.fixture
def page():
    if not chromium():
        lacking("the browser tests need Chromium on the PATH")
    with (
        sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=chromium())) as browser,
    ):
        expect.set_options(timeout=60_000)
        yield browser.new_page()


def test_marking_by_keyboard_with_a_reload_in_the_middle(graded, page):
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.accept())

    def settle():
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        settle()

    with serving(graded.out) as server:
        page.goto(server.address)
        settle()
        expect(page.locator("#progress")).to_have_text("3 to mark")
        page.select_option("#students", str(students(server.address)["ada"]))
        settle()
        for part in "#statement", "#model", "#answer":
            assert page.locator(f"{part} math").first.bounding_box()["width"] > 10
        assert page.locator("#answer img").evaluate("picture => picture.naturalWidth") == 3
        assert "<script>alert(2)</script>" in page.inner_text("#answer")
        page.keyboard.type("h1232cBound it, a < b")  # faster than the server answers
        settle()
        press("Escape")

        page.reload()
        settle()
        assert [box.is_checked() for box in page.locator("#rubric input").all()] == [1, 0, 1]
        assert page.input_value("#comment") == "Bound it, a < b"
        assert not re.search(r"\b(ada|bob|cy|di)\b", page.inner_text("body"))
        press("Enter", "a", "Enter", "a", "Enter")  # with no pause for the server
        expect(page.locator("#progress")).to_have_text("All marked")

        page.select_option("#students", str(students(server.address)["bob"]))
        settle()
        press("p", "9", "Enter")
        expect(page.locator("#saved")).to_contain_text("Not saved. The points must be")
        press("p", "5", ",", "5", "Escape")
        page.click("#publish")
        expect(page.locator("#saved")).to_contain_text("Published")
        assert graded.grades() == {"ada": "4", "bob": "5.5", "cy": "6", "di": "0"}
        assert re.search("✓ Writes.*✗ Bounds.*✓ Divides.*a < b", graded.text("feedback/ada.html"))

        page.set_viewport_size({"width": 390, "height": 800})
        notebook = server.address + page.get_attribute("#notebook", "href")
        reports = [path.as_uri() for path in graded.out.rglob("*.html")]
        for address in server.address, *reports, notebook:
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            page.goto(address)
        assert "Find the bug" in page.inner_text("body")
    assert not faults and all(url.startswith((server.address, "file:")) for url in requests)
