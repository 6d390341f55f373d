"""Streamlit's widgets and messages, tied to the session's settings and safe for users' text."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from covariance_explorer.live.settings import Choice, Number, Setting
from covariance_explorer.shell import budget, internals, state
from mvlib import DataError

# Streamlit turns these into emoji, arrows and links even when they are escaped, but not inside code.
_REWRITTEN = re.compile(r":\S+:|->|<-|--|<=|>=|~=|://|@|www\.")


def literal(text: str) -> str:
    """Markdown that shows `text` letter for letter."""

    def word(match: re.Match[str]) -> str:
        if _REWRITTEN.search(match[0]):
            fence = "`" * (match[0].count("`") + 1)
            return f"{fence} {match[0]} {fence}"
        return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", match[0])

    return re.sub(r"\S+", word, text)


@contextmanager
def explained() -> Iterator[None]:
    """A DataError inside, such as a want of memory, becomes a message, and the rest of the page still draws."""
    try:
        yield
    except DataError as error:
        st.warning(literal(str(error)))


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {literal(' '.join(line.split()))}" for line in lines))


def bound(
    setting: Setting[Any], shown: Any = None, store: Callable[[Any], Any] = lambda value: value
) -> dict[str, Any]:
    """Arguments that tie a widget to a setting. `shown` replaces the value, and `store` converts the widget's."""
    session, key = state.session(), f"set-{setting.key}"
    state.set_widget(key, session[setting] if shown is None else shown)

    def changed() -> None:
        session[setting] = store(state.widget(key))

    return {"key": key, "on_change": changed}


def select(setting: Choice) -> None:
    st.selectbox(setting.label, list(setting.options), format_func=setting.options.__getitem__, **bound(setting))


def slider(setting: Number) -> None:
    st.slider(setting.label, int(setting.low), int(setting.high), **bound(setting))


def drop_zone(label: str, take: Callable[[str, bytes], None], *, help: str | None = None) -> None:
    """An uploader that hands its file to `take` and is then empty again, ready for the next."""
    visit = state.visit()
    file = st.file_uploader(label, key=f"{label} {visit.uploads_taken}", help=help)
    if file is None:
        return
    with st.spinner(f"Reading {literal(file.name)}. Large files wait their turn.", show_time=True):
        internals.discard_upload(file.file_id)
        take(file.name, file.getvalue())
        visit.note_use()
        # A new key empties the uploader, and would lose a later file that is already on its way.
        if visit.latest_upload in ("", file.file_id):
            visit.uploads_taken += 1
    if file.size > budget.LARGE:
        del file
        budget.release()  # the reader's working memory, before the analysis asks for its own
    st.rerun()
