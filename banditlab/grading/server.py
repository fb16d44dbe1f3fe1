"""`banditlab mark`: the server of the marking page, on loopback only and behind a token."""

import contextlib
import json
import re
import secrets
import threading
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from markupsafe import Markup

from .amendments import marker_name, open_gradebook
from .files import media_type
from .gradebook import Gradebook, Row, Score
from .marks import LOG, Entry, Marks
from .output import CLASSBOOK, OutputFolder
from .pages import Pages
from .publication import Publication, report, republish, say
lazy from .proofs import whole_notebook

MOST_BYTES = 100_000  # of a request
PAUSE_SECONDS = 20
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; script-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
SCRIPT = Path(__file__).with_name("templates") / "marking.js"

type Reply = tuple[str, bytes]


class Desk:
    """What the page asks for, from a results folder that other commands may change meanwhile."""

    def __init__(self, out: Path, share: tuple[int, int] | None, by: str) -> None:
        self.out, self.share, self.by = out, share, by
        self._folder, self._versions = OutputFolder(out), (0, 0)
        self._book = open_gradebook(out)
        self._timer: threading.Timer | None = None
        self._publishing = threading.Lock()

    @property
    def book(self) -> Gradebook:
        """The gradebook as it is on the disk now."""
        graded, log = self.out / CLASSBOOK, self.out / LOG
        now = graded.stat().st_mtime_ns, log.stat().st_size if log.exists() else 0
        if now != self._versions:
            facts = self._book.book if now[0] == self._versions[0] else self._folder.graded()
            self._book, self._versions = Gradebook(facts, Marks(self.out, facts)), now
        return self._book

    def _rows(self) -> list[Row]:
        """This marker's students, in an order that says nothing of their names."""
        part, parts = self.share or (1, 1)
        rows = [row for row in self.book.rows if (row.student.number - part) % parts == 0]
        return sorted(rows, key=lambda row: row.student.number)

    def _row(self, asked: dict[str, Any]) -> Row:
        return {row.student.number: row for row in self._rows()}[int(asked["student"])]

    def _page(self, template: str, **values: Any) -> str:
        return Pages(self.book, self._folder).render(template, **values)

    def queue(self) -> list[dict[str, Any]]:
        """Each proof, with its students: first those who wrote something."""
        rows, questions = self._rows(), []
        for item in self.book.proofs:
            scores = [(row, row.scores[item.id]) for row in rows if item.id in row.scores]
            scores.sort(key=lambda pair: (not pair[1].answered, not pair[0].student.attempts))
            questions.append(vars(item) | {"students": [_brief(*pair) for pair in scores]})
        return questions

    def answer(self, asked: dict[str, Any]) -> dict[str, Any]:
        """One student's proof, and its mark."""
        row = self._row(asked)
        score = row.scores[asked["question"]]
        ticks = score.mark.entry.ticks if score.mark.entry else ()
        return _brief(row, score) | {
            "html": self._page("answer.html", row=row, score=score),
            "text": score.text,
            "ticks": [place for place, step in enumerate(score.item.rubric) if step in ticks],
            "comment": score.mark.comment,
            "replaces": score.mark.ids,
        }

    def mark(self, asked: dict[str, Any]) -> dict[str, Any]:
        """Save a mark for the text that the page showed."""
        row = self._row(asked)
        score, marks = row.scores[asked["question"]], self.book.marks
        if asked["text"] != score.text:
            raise ValueError("This answer has changed since it was shown. Reload the page.")
        steps, item = list(score.item.rubric), score.item
        points = None if asked["points"] is None else round(float(asked["points"]), 2)
        ticks, comment = [steps[place] for place in asked["ticks"]], str(asked["comment"]).strip()
        about = ("mark", item.id, score.text, points, item.points, ticks, comment, self.by)
        entries = {row: Entry(row.student.key, *about, [*map(str, asked["replaces"])])}
        for other in self._book.rows if score.work else ():  # a group's work is marked once
            if other is not row and other.files == row.files:
                entries[other] = Entry(other.student.key, *about, other.scores[item.id].mark.ids)
        graded, size = self._versions
        self._versions = graded, -1  # if it cannot be saved, it must not be shown
        marks.add(entries.values())
        self._versions = graded, size + marks.save()
        for member in entries:
            self._book.update(member.student)
        self.publish_soon()
        return self.answer(asked)

    def publish_soon(self) -> None:
        """Publish at the marker's next pause, so that no result is left behind the marks."""

        def try_to() -> None:
            try:
                self.publish()
            except (OSError, ValueError) as error:
                say(f"The marks are saved, but not published: {error}")

        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(PAUSE_SECONDS, try_to)
        self._timer.daemon = True
        self._timer.start()

    def publish(self) -> Publication:
        """Publish now."""
        if self._timer:
            self._timer.cancel()
        with self._publishing:
            return republish(self.out)

    def get(self, name: str, asked: dict[str, str]) -> Reply:
        """Answer a request that changes nothing."""
        match name:
            case "":
                return _html(self._page("marking.html", share=self.share))
            case "marking.js":
                return "text/javascript; charset=utf-8", SCRIPT.read_bytes()
            case "queue":
                return _json(self.queue())
            case "answer":
                return _json(self.answer(asked))
            case "notebook":
                row = self._row(asked)
                stored = [(w, self._folder.stored(w.file.digest)) for w in reversed(row.works)]
                shown = [
                    (w, Markup(whole_notebook(p.read_bytes()))) for w, p in stored if p.exists()
                ]
                shown.sort(key=lambda pair: pair[0] not in row.counted.values())
                return _html(self._page("notebook.html", row=row, notebooks=shown))
        if not (stored_name := re.fullmatch(r"file/([0-9a-f]{32})(\.\w+)?", name)):
            raise KeyError(name)
        content = self._folder.stored(stored_name[1]).read_bytes()
        return media_type(content), content

    def post(self, name: str, asked: dict[str, Any]) -> Reply:
        """Answer a request that saves or publishes."""
        if name == "publish":
            return _json({"unmarked": self.publish().book.unmarked})
        return _json({"mark": self.mark}[name](asked))


def _brief(row: Row, score: Score) -> dict[str, Any]:
    mark = score.mark
    status = "conflict" if mark.conflict else "changed" if mark.stale else score.status
    points = mark.entry.points(score.item.points) if mark.entry else None
    about = {"number": row.student.number, "name": row.student.label, "status": status}
    return about | {"points": points, "waits": score.status == "unmarked"}


def _html(page: str) -> Reply:
    return "text/html; charset=utf-8", page.encode(errors="replace")


def _json(value: Any) -> Reply:
    return "application/json", json.dumps(value).encode()


class MarkingServer(ThreadingHTTPServer):
    """Serves one desk, to whoever has the `address`."""

    def __init__(self, desk: Desk, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.desk, self.token, self.turn = desk, secrets.token_urlsafe(24), threading.Lock()
        self.address = f"http://127.0.0.1:{self.server_port}/{self.token}/"


class _Handler(BaseHTTPRequestHandler):
    server: MarkingServer
    timeout = 30

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        token, _, name = address.path[1:].partition("/")
        local = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", self.headers.get("Host", ""))
        if not (local and secrets.compare_digest(token.encode(), self.server.token.encode())):
            return self._fail(HTTPStatus.FORBIDDEN, "Open the address that banditlab printed.")
        try:
            length = int(self.headers.get("Content-Length", 0))
            if not 0 <= length <= MOST_BYTES:
                raise ValueError("That is too long to save.")
            body = self.rfile.read(length)
            with self.server.turn:
                if self.command == "POST":
                    reply = self.server.desk.post(name, json.loads(body))
                else:
                    reply = self.server.desk.get(name, dict(parse_qsl(address.query)))
        except LookupError, TypeError, FileNotFoundError:
            return self._fail(HTTPStatus.NOT_FOUND, "There is no such page, student or question.")
        except (OSError, ValueError) as error:
            return self._fail(HTTPStatus.CONFLICT, str(error))
        self._send(HTTPStatus.OK, *reply)

    do_POST = do_GET

    def _fail(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "text/plain; charset=utf-8", message.encode(errors="replace"))

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        headers = {
            "Content-Type": kind,
            "Content-Length": str(len(content)),
            "Content-Security-Policy": POLICY,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }
        if kind == "application/pdf":  # the policy would block the browser's own viewer
            del headers["Content-Security-Policy"]
        with contextlib.suppress(ConnectionError):  # the page has moved on
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal for the address and the report."""


def serve(
    out: Path, share: tuple[int, int] | None, by: str | None, port: int, browser: bool
) -> None:
    """Serve the marking page until Ctrl-C, and then publish."""
    if not republish(out).book.proofs:  # which also takes in what was typed in marks.csv
        raise ValueError(f"the assignment in {out} has no written proof to mark")
    if not 0 <= port < 2**16:
        raise ValueError(f"--port must be from 0 to 65535, got {port}")
    with MarkingServer(Desk(out, share, marker_name(by)), port) as server:
        say(f"Mark at {server.address}")
        say("Every mark is saved at once. Press Ctrl-C here to stop, and publish them.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
        with server.turn:
            report(server.desk.publish())
