"""Predict, then reveal. No answer is stored: it is computed from the question's own set-up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from covariance_explorer.live.markup import Changes, button
from covariance_explorer.live.settings import SETTINGS, Toggle, Whole
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.presenting import PRESENT
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib.plot.text import html

BEFORE = "before"

QUESTION = Whole("q", "Question", 0, 0, 3, scope="page", reset_by=(s.SOURCE,))
GUESS = Whole("guess", "Prediction", 0, 0, 9, scope="page", reset_by=(s.SOURCE, QUESTION))
REVEALED = Toggle("reveal", "Reveal", False, scope="page", reset_by=GUESS.reset_by)


@dataclass(frozen=True, kw_only=True)
class Question[R]:
    tab: Tab[R]
    prompt: str
    options: Sequence[str]
    setup: Changes
    """The picture to predict from."""
    reveal: Changes
    """What revealing changes."""
    judge: Callable[[R, R], tuple[int, str]]
    """From the tab's numbers before and after: the position of the right option, and a sentence with those numbers."""

    @cached_property
    def answer(self) -> tuple[int, str]:
        session = Session()
        session.update(self.setup)
        before = self.tab.scene(View(session))
        session.update(self.reveal)
        return self.judge(before, self.tab.scene(View(session)))

    def set_up(self, session: Session) -> None:
        """Show this question's data, without any of the user's choices."""
        session[s.SOURCE] = self.setup.get(s.SOURCE, s.SOURCE.default)
        others = (one for one in SETTINGS.values() if one.scope != "page" and one not in (s.SOURCE, PRESENT))
        session.update({one: session.default(one) for one in others})
        session.update(self.setup)


def remember(session: Session) -> None:
    """Before a question changes anything, keep the settings that closing it will restore.

    They are kept as further scopes of the session, so that they outlast a reload as any setting does.
    """
    if session[QUESTION] > 0 and _kept(session, session.page):
        return
    for scope in _kept(session, session.page):
        del session.values[scope]
    for scope in [("app",), ("page", session.page), *(("data", source) for source in s.SOURCE.options)]:
        session.values[BEFORE, session.page, *scope] = dict(session.values[scope])


def close(session: Session, page: str) -> None:
    """Close the question of that page, and put back what was there before it."""
    presented = session[PRESENT]
    for scope in _kept(session, page):
        session.values[scope[2:]] = session.values.pop(scope)
    session.values["page", page].pop(QUESTION.key, None)
    session[PRESENT], session.stale = presented, True


def _kept(session: Session, page: str) -> list[tuple[str, ...]]:
    return [scope for scope in session.values if scope[:2] == (BEFORE, page)]


def sign(value: float, tolerance: float = 0.1) -> int:
    """The option for negative, about zero, or positive."""
    return 1 + int(value > tolerance) - int(value < -tolerance)


def compare(value: float, other: float, tolerance: float = 0.02) -> int:
    """The option for smaller, about the same, or larger."""
    return sign(value - other, tolerance * abs(other))


def card(view: View, tab: Tab[Any], questions: Sequence[Question[Any]]) -> Markup:
    """The open question, or the button that opens the first. Questions bring their own data, so a file hides them."""
    session = view.session
    if not (session.private or session[QUESTION] or session.page == "tour"):
        for page in s.PAGES:
            if session.values.get(("page", page), {}).get(QUESTION.key) and _kept(session, page):
                undo = button("Close it", "close", page, style="link")
                return html(
                    '<p class="warn">These data belong to a question on the {} page. {}</p>', page.title(), undo
                )
    if session.private or not questions:
        return Markup()
    number, guess, revealed = int(session[QUESTION]), int(session[GUESS]), session[REVEALED]
    if not 1 <= number <= len(questions):
        first = next((k for k, question in enumerate(questions, 1) if question.tab is tab), 1)
        return button("Predict, then reveal", "ask", first, style="main")
    question = questions[number - 1]
    if revealed:
        middle = _outcome(question, guess)
        label = "Next question" if len(questions) > 1 else "Ask again"
        onward = button(label, "ask", number % len(questions) + 1, style="main")
    else:
        view.used.add(QUESTION)  # a link carries a question only until it is revealed
        options = (button(option, {GUESS: k}, pressed=k == guess) for k, option in enumerate(question.options, 1))
        middle = html('<div class="row">{}</div>', Markup().join(options))
        onward = button("Reveal", "answer", number, style="main")
    prompt = html("<p><b>Predict ({} of {}).</b> {}</p>", number, len(questions), question.prompt)
    buttons = html('<div class="row">{}{}</div>', onward, button("Close", "close", session.page, style="link"))
    return html('<section class="quiz" aria-label="Predict, then reveal">{}{}{}</section>', prompt, middle, buttons)


def _outcome(question: Question[Any], guess: int) -> Markup:
    right, sentence = question.answer
    if guess == right + 1:
        verdict = "You were right:"
    elif 1 <= guess <= len(question.options):
        verdict = f"Not “{question.options[guess - 1]}”, but:"
    else:
        verdict = "The answer is:"
    return html('<p role="status"><b>{} {}.</b> {}</p>', verdict, question.options[right], sentence.replace("-0", "−0"))
