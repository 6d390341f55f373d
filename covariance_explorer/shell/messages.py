"""What the user must know about the file on show. It stands above the page, where a phone shows it too."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from covariance_explorer.shell import settings as s
from covariance_explorer.shell import typed_matrix
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import PASTED, Upload
from covariance_explorer.shell.widgets import literal
from mvlib import Table
from mvlib.notes import counted
from mvlib.plot.text import short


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
        _choices(session, session.upload, session.upload.table, elsewhere)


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


def _choices(session: Session, upload: Upload, table: Table, data_page: st.Page | None) -> None:
    """One line for each way in which the file could also be read, with the means to change it."""

    def line(text: str, label: str, **options: Any) -> None:
        with st.container(horizontal=True, vertical_alignment="center", gap="small", key=f"reading-{label}"):
            st.markdown(f":material/info: {literal(text)}", width="content")
            if options:
                arguments = upload.name, upload.content, {**upload.options, **options}
                st.button(label, on_click=session.open, args=arguments, type="tertiary")
            elif data_page:
                st.page_link(data_page, label=label)

    variables = session.data.variables
    if data_page and (choices := [note for note in table.notes_on([]) if note.kind == "choice"]):
        more = f" There {'is' if len(choices) == 2 else 'are'} {counted(len(choices) - 1, 'more note')}."
        line(
            short(re.split(r": '|, in (?=sheet|lines)", choices[0])[0].removesuffix(".") + ".", 130)
            + (more if len(choices) > 1 else ""),
            "Check how it was read",
        )
    if treated := table.notes_on_codes([name for name in variables if name in table.codes]):
        line(short(" ".join(treated), 130), "Count as numbers", missing_codes=[])
    elif likely := table.notes_on_codes(variables):
        line(short(" ".join(likely), 130), "Treat as missing", missing_codes=table.missing_codes)
    if upload.options.get("spread"):
        line("The table was spread into a column for each variable.", "Undo", spread=None)
    elif table.long:
        line(
            f"{table.long.values} seems to hold a different variable for each {table.long.names}.",
            "Spread it into columns",
            spread=True,
        )
