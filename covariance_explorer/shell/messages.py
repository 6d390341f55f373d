"""What the user must know about the file on show. It stands above the page, where a phone shows it too."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from covariance_explorer.shell import column_forms, typed_matrix
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import PASTED, Upload
from covariance_explorer.shell.widgets import literal
from mvlib import Note, Table, notes
from mvlib.plot.text import short

LONGEST_SENTENCE = 160  # letters


def draw(session: Session, data_page: st.Page) -> None:
    elsewhere = None if session.page == "data" else data_page
    if session.failed and (elsewhere or session.failed.name != PASTED):  # the box for pasting shows its own
        main_failure(session, session.failed, elsewhere)
    if session[s.SOURCE] == "gen" and session[s.STRUCTURE] == "typed":
        typed_matrix.check(session)
    while session.notices:
        st.warning(literal(session.notices.pop(0)))
    if session.news:
        st.info(literal(session.news))
        session.news = ""
    if session.private and session.upload and session.upload.table and session.page != "tour":
        _how_it_was_read(session, session.upload, session.upload.table, elsewhere)


def main_failure(session: Session, failed: Upload, data_page: st.Page | None) -> None:
    showing = f"Still showing: {session.sources[session[s.SOURCE]]}."
    if session.private and session.upload and session.upload.content is failed.content:
        showing = "Still showing it as it was read before."
    with failure(failed, showing, session.open):
        if data_page:
            st.page_link(data_page, label="Change how it is read")
        st.button("Dismiss", on_click=setattr, args=(session, "failed", None), type="tertiary")


def failure(failed: Upload, showing: str, read: Callable[[str, bytes, Mapping[str, Any]], None]) -> Any:
    """Why a file was not read, with a button for each way in which it could be. Gives the row of those buttons."""
    if failed.choices:
        st.warning(literal(f"{failed.name} needs your decision. {failed.problem} {showing}"))
    else:
        st.error(literal(f"{failed.name} could not be read. {failed.problem} {showing}"))
    row = st.container(horizontal=True)
    for label, options in failed.choices.items():
        arguments = failed.name, failed.content, {**failed.options, **options}
        row.button(literal(label), key=f"{failed.name} {label} {showing}", on_click=read, args=arguments)
    return row


def _how_it_was_read(session: Session, upload: Upload, table: Table, data_page: st.Page | None) -> None:
    """One line for each way in which the file could also be read, with the means to change it."""

    def read_again(label: str, **options: Any) -> None:
        arguments = upload.name, upload.content, {**upload.options, **options}
        st.button(label, on_click=session.open, args=arguments, type="tertiary")

    variables = session.data.variables
    if data_page:  # which has all this in full
        with _line("columns", column_forms.in_use(session.data)):
            column_forms.change_columns(session)
        doubts = [*table.doubts, *table.notes_on_strays(variables)]
        if doubts:
            with _line("doubts", *_first_few(doubts)):
                st.page_link(data_page, label="Check how it was read")

    treated = table.notes_on_codes([name for name in variables if name in table.codes])
    likely = table.notes_on_codes(variables)
    if treated:
        with _line("codes", *_first_few(treated)):
            read_again("Count as numbers", missing_codes=[])
    elif likely:
        with _line("codes", *_first_few(likely)):
            read_again("Treat as missing", missing_codes=table.missing_codes)

    if upload.options.get("spread"):
        with _line("spread", "The table was spread into a column for each variable."):
            read_again("Undo", spread=None)
    elif table.long:
        with _line(
            "spread", f"“{table.long.values}” seems to hold a different variable for each “{table.long.names}”."
        ):
            # With its columns named, a later file of the same kind is spread too, however short it is.
            read_again("Spread it into columns", spread=table.long._asdict())
            column_forms.spreading(session, upload, table, "Choose the keys")
    if data_page:
        column_forms.refusal()


def _first_few(found: Sequence[Note]) -> list[Note]:
    return notes.at_most(1, [Note(note.brief) for note in found], "The Data page has {} more such notes.")


@contextmanager
def _line(key: str, *sentences: str) -> Iterator[None]:
    """The sentences, followed by whatever the block draws."""
    text = " ".join(short(sentence, LONGEST_SENTENCE) for sentence in sentences)
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key=f"reading-{key}"):
        st.markdown(f":material/info: {literal(text)}", width="content")
        yield
