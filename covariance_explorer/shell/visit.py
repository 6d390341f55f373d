"""One browser tab's visit: it joins a session to the live view."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from markupsafe import Markup

from covariance_explorer.live.connection import Connection
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import links, predictions
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.predictions import Question
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib.notes import at_most
from mvlib.plot.text import html, short

LOST = "Your file is no longer loaded, because the page was reloaded or lost its session. Drop it in again."


class Visit(Connection):
    def __init__(self, session: Session, streamlit_id: str = "") -> None:
        super().__init__(session.lock)
        self.session, self.streamlit_id, self.last_seen = session, streamlit_id, time.monotonic()
        self.show(Tab("", "", lambda view: None))

    def show(self, tab: Tab[Any], questions: Sequence[Question[Any]] = (), first: Tab[Any] | None = None) -> None:
        """Serve `tab`, on a page that has these `questions` and this `first` tab."""
        self.tab, self._questions, self._first = tab, questions, first or tab
        self.name = f"{self.session.page}/{tab.key}"

    def status(self) -> dict[str, Any]:
        return {"view": self.name, "stale": self.session.stale, "private": self.session.private}

    def apply(self, key: str, text: str) -> None:
        session = self.session
        with suppress(ValueError, IndexError):  # a malformed or outdated value changes nothing
            if key in SETTINGS:
                session.set_text(SETTINGS[key], text)
            elif key in self.tab.handlers:
                self.tab.handlers[key](session, text)
            elif key in ("ask", "answer"):
                self._predict(int(text), reveal=key == "answer")
            elif key == "restore":
                links.restore(session, dict(parse_qsl(text)))
                session.stale = True
            elif key == "lost" and not session.private:
                session.notices.append(LOST)
                session.stale = True

    def render(self) -> View:
        view = View(self.session)
        with view.attempt("This cannot be drawn"):
            self.tab.scene(view)
        return view

    def draw(self, moving: bool) -> tuple[View, dict[str, Any]]:
        session, view = self.session, self.render()
        view.revision += f" {session.revision}"
        others: dict[str, Any] = {"quiz": predictions.card(view, self.tab, self._questions), "notes": _notes(view)}
        if not moving:
            others |= {"link": links.query(session, view.used), "caveat": links.caveat(session, view.used)}
            others |= {"path": session.page, "selected": session[s.SELECTED]}
        return view, others

    def _predict(self, number: int, *, reveal: bool) -> None:
        session, question = self.session, self._questions[number - 1]
        guess = session[predictions.GUESS] if reveal else 0
        session[s.TAB] = "" if question.tab is self._first else question.tab.key
        question.set_up(session)
        session.update(question.reveal if reveal else {})
        session.update({predictions.QUESTION: number, predictions.GUESS: guess, predictions.REVEALED: reveal})


def _notes(view: View) -> Markup:
    """What was left out of the data, on every view that shows them."""
    if "data" not in vars(view):
        return Markup()
    data = view.data
    notes = data.notes(view.columns, view.session.private)
    if view.session.private:  # that a label, group or date is no variable goes without saying
        roles = {data.label, data.group, data.table.date}
        notes = [note for note in notes if note.kind != "unselected" or not roles.issuperset(note.columns)]
        notes = [note for note in notes if note.kind not in ("choice", "missing code")]  # these stand above the page
    notes = at_most(4, notes, "The Data page has {} more notes.")
    return Markup().join(html("<p>{}</p>", short(note, 240)) for note in notes)
