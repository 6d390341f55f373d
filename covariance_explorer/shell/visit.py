"""One browser tab's visit: it joins a session to the live view."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from markupsafe import Markup

from covariance_explorer.live.connection import BY_TOKEN, Connection
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import budget, keeping, links, predictions, presenting
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.internals import is_connected
from covariance_explorer.shell.predictions import Question
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import DataError, LimitError
from mvlib.notes import at_most
from mvlib.plot.text import html, short


class Visit(Connection):
    def __init__(self, session: Session, streamlit_id: str = "", link: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.session, self.streamlit_id, self._link = session, streamlit_id, link or {}
        self.resumed = False
        """Whether the tab has asked for the session that it had before."""
        self.name = self._qr_address = ""
        self.latest_upload, self.uploads_taken = "", 0
        self.show(Tab("", "", lambda view: None))

    @property
    def lock(self) -> threading.RLock:
        return self.session.lock

    def show(
        self, tab: Tab[Any], questions: Sequence[Question[Any]] = (), tabs: Sequence[Tab[Any]] = (), title: str = ""
    ) -> None:
        """Serve `tab`, on a page that has these `questions`, these `tabs` and this `title`."""
        self.tab, self._questions, self._tabs, self._title = tab, questions, tabs or [tab], title
        name = f"{self.session.page}/{tab.key}"
        if name != self.name:
            self.session.pointed = None
        self.name = name

    def status(self) -> dict[str, Any]:
        return {
            "view": self.name,
            "stale": self.session.stale,
            "private": self.session.private,
            "resumed": self.resumed,
        }

    def pulse(self) -> dict[str, Any]:
        keeping.seen(self.session)
        return {"stale": self.session.stale}

    def answer_at_once(self, request: Mapping[str, Any]) -> bytes | None:
        with budget.small_jobs_only():
            return super().answer_at_once(request)
        return None

    def note_use(self) -> None:
        self.session.last_used = time.monotonic()
        keeping.seen(self.session)

    def apply(self, key: str, text: str, *, private: bool = False) -> None:
        session = self.session
        self.note_use()
        # A change that was made on the user's file must not reach other data, whose settings go into links.
        if (
            private
            and not session.private
            and key != "resume"
            and getattr(SETTINGS.get(key), "scope", "data") == "data"
        ):
            return
        with suppress(ValueError, IndexError):  # a malformed or outdated value changes nothing
            if key in SETTINGS:
                session.set_text(SETTINGS[key], text)
            elif key in self.tab.handlers:
                self.tab.handlers[key](session, text)
            elif key in ("ask", "answer"):
                self._predict(int(text), reveal=key == "answer")
            elif key == "close" and (text == session.page or text in s.PAGES):
                predictions.close(session, text)
            elif key == "qr":
                self._qr_address = text[:500]
            elif key == "resume" and not self.resumed:
                self.resumed = True
                self.session = keeping.resume(session, text, self._link, in_use=self._has_other_tab)
                self.note_use()
        self.session.settle()

    def _has_other_tab(self, session: Session) -> bool:
        """As when a tab is duplicated, which copies its secret."""
        return any(one is not self and one.session is session and is_connected(one.streamlit_id) for one in visits())

    def download(self, number: int) -> Iterable[bytes]:
        file = self.tab.downloads[number]
        with self.lock:
            self.note_use()
            content = file.make(View(self.session))
        return [content.encode()] if isinstance(content, str) else [content] if isinstance(content, bytes) else content

    def render(self) -> View:
        view = View(self.session)
        with view.attempt("This cannot be drawn"):
            self.tab.scene(view)
        return view

    def draw(self, moving: bool) -> tuple[View, dict[str, Any]]:
        with budget.one_frame():
            session, view = self.session, self.render()
            notes = _notes(view)
        view.revision += f" {session.revision}"
        others: dict[str, Any] = {"quiz": predictions.card(view, self.tab, self._questions), "notes": notes}
        if presented := view[presenting.PRESENT]:
            presenting.arrange(view)
        if not moving:
            others |= {"memory": keeping.snapshot(session), "downloads": self._downloads()}
            caveat = "Your picture is not in the link." if view.shows_picture else links.caveat(session, view.used)
            others |= {"link": links.query(session, view.used), "caveat": caveat}
            others |= {"path": session.page, "selected": session[s.SELECTED]}
            others["bar"] = presenting.bar(self._title, self._tabs, self.tab) if presented else ""
            address = presented and self._qr_address
            others["qr"] = presenting.qr_code(address, others["link"], others["caveat"]) if address else ""
        return view, others

    def _downloads(self) -> list[dict[str, str]]:
        """Each button's label and file name, and why it cannot be pressed, if it cannot."""
        found = []
        for file in self.tab.downloads:
            found.append({"label": file.label, "name": file.file_name, "obstacle": ""})
            try:
                file.needs(View(self.session))
            except DataError as error:
                found[-1]["obstacle"] = str(error)
        return found

    def _predict(self, number: int, *, reveal: bool) -> None:
        session, question = self.session, self._questions[number - 1]
        guess = session[predictions.GUESS] if reveal else 0
        predictions.remember(session)
        session[s.TAB] = "" if question.tab is self._tabs[0] else question.tab.key
        question.set_up(session)
        session.update(question.reveal if reveal else {})
        session.update({predictions.QUESTION: number, predictions.GUESS: guess, predictions.REVEALED: reveal})


def visits() -> list[Visit]:
    """Unlike values(), this is safe while other threads add some."""
    return [visit for reference in BY_TOKEN.valuerefs() if isinstance(visit := reference(), Visit)]


def _notes(view: View) -> Markup:
    """What was left out of the data, on every view that shows them."""
    if "data" not in vars(view):
        return Markup()
    data = view.data
    try:
        notes = data.notes(view.columns, view.session.private)
    except LimitError as error:
        return html("<p>The rows left out cannot be listed. {}</p>", error)
    if view.session.private:  # some stand above the page
        strays = data.table.notes_on_strays(data.variables)
        notes = [note for note in notes if note.kind not in ("choice", "missing code", "unselected")]
        notes = [note for note in notes if note not in strays]
    notes = at_most(4, notes, "The Data page has {} more notes.")
    return Markup().join(html("<p>{}</p>", short(note, 240)) for note in notes)
