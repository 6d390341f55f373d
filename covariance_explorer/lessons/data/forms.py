"""The Data page's forms: how the file is read, which columns play which part, and what was left out."""

from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from covariance_explorer.lessons.data import histograms
from covariance_explorer.shell import column_forms, corrections, messages, roles, state, widgets
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import NONE, Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import PASTED
from covariance_explorer.shell.widgets import bound
from mvlib import DataError
from mvlib.notes import counted, listing, numbered

PREVIEW_ROWS, PREVIEW_COLUMNS, MOST_CELLS = 100, 100, 1000
LONG_COLUMNS = 3  # at least: names, values and a key


def reading(session: Session) -> None:
    if upload := session.failed or (session.upload if session.private else None):
        corrections.draw(upload, session.upload, session.open, "read")


def table(session: Session) -> None:
    with suppress(DataError):  # the live view has named the cause
        data = session.data
        _columns(session, data)
        _left_out(data)
        _preview(data)


def paste(session: Session) -> None:
    """The text stays in the box until it has been read, and any question about it stands there too."""

    def take() -> None:
        if text := state.widget("pasted"):
            state.set_widget("was-pasted", True)
            session.open(PASTED, text.encode(errors="replace"))

    failed = session.failed if session.failed and session.failed.name == PASTED else None
    if state.widget("was-pasted") and not failed:  # it has been read, dismissed or forgotten
        state.set_widget("pasted", "")
    state.set_widget("was-pasted", bool(failed))
    with st.expander("Paste cells from a spreadsheet", expanded=bool(failed)):
        with st.container():
            if failed:
                messages.main_failure(session, failed, None)
        with st.form("paste", border=False):
            most = min(5, st.get_option("server.maxUploadSize")) * 10**6
            st.text_area("Cells, with their column names", key="pasted", max_chars=most)
            st.form_submit_button("Use these cells", on_click=take)


def _columns(session: Session, data: Dataset) -> None:
    """Any column of the user's own file can take any role. A column with none is ignored."""
    table, own = data.table, session.private
    every = list(table.data)

    role = partial(column_forms.role, session)

    st.subheader("Columns", anchor=False)
    column_forms.variables(session)
    with st.container(horizontal=True):
        st.selectbox(s.LABEL.label, [NONE, *every], help="Names each row.", **role("label", data.label or NONE))
        groups = [NONE, *(every if own else table.categories)]
        st.selectbox(s.GROUP.label, groups, help="Has 2 to 30 categories.", **role("group", data.group or NONE))
        if own:
            st.selectbox("Date column", [NONE, *every], help="Dates each row.", **role("date", table.date or NONE))
    with st.container(horizontal=True):
        positive = "Only columns whose values are all above zero."
        st.multiselect(s.LOG.label, _positive(data), help=positive, **bound(s.LOG, data.logged, tuple))
        if own:
            codes = sorted({code for found in table.codes.values() for code in found})
            st.text_input(
                "Missing codes",
                placeholder="none",
                help="Numbers that stand for no measurement, in any column, such as -999; 9999.",
                **column_forms.control(session, "codes", "; ".join(f"{code:.10g}" for code in codes), roles.set_codes),
            )
    upload = session.upload
    could_be_long = table.numeric and len(every) >= LONG_COLUMNS and not table.long  # else it is offered above
    if own and upload and could_be_long and not upload.options.get("spread"):
        column_forms.spreading(session, upload, table, "Spread a long table")
    column_forms.refusal()


def _left_out(data: Dataset) -> None:
    st.subheader("What was left out", anchor=False)
    unselected = [name for name in data.table.variables if name not in data.variables]
    notes: list[str] = [note for note in data.notes(None, True) if note.kind != "incomplete rows"]
    if unselected:
        notes.append(f"Not selected: {listing(unselected, most=50)}.")
    if len(cells := histograms.bad_cells(data)):
        notes.append(
            f"There is no number in {counted(len(cells), 'cell')}, of {numbered('row', cells['row'].unique())}."
        )
    widgets.bullets(notes or ["Nothing: every row and column is in use."])
    if len(cells):
        st.dataframe(
            cells.head(MOST_CELLS),
            hide_index=True,
            height="auto" if len(cells) < 8 else 280,
            alt="Cells without a number",
        )
        if len(cells) > MOST_CELLS:
            st.caption(f"The first {MOST_CELLS:,}. The download under the histograms has them all.")


def _preview(data: Dataset) -> None:
    frame = data.table.data
    shown = frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.subheader("Preview", anchor=False)
    if shown.shape != frame.shape:
        st.caption(
            f"The first {len(shown):,} of {len(frame):,} rows, and {shown.shape[1]:,} of {frame.shape[1]:,} columns."
        )
    # As text, because the grid would round tiny numbers to 0.
    text = pd.DataFrame(
        {
            name: column.map("{:.12g}".format, "ignore") if column.dtype.kind == "f" else column
            for name, column in shown.items()
        }
    )
    st.dataframe(text.astype("str"), height=280, placeholder="", alt="The first rows of the table")


@memo
def _positive(data: Dataset) -> list[str]:
    return [name for name in data.variables if name in data.logged or data.table.analysed[name].min() > 0]
