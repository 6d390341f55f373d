"""The Data page's forms: how the file is read, which columns play which part, and what was left out."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from covariance_explorer.lessons.data import excerpt, roles
from covariance_explorer.shell import messages, state, widgets
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import NONE, Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Download
from covariance_explorer.shell.uploads import OPTIONS, PASTED
from covariance_explorer.shell.widgets import bound, literal
from mvlib import DataError
from mvlib.data.export import to_csv
from mvlib.data.reading import SEPARATORS, Reading
from mvlib.notes import counted, listing, numbered

ENCODINGS = "utf-8 utf-16 cp1252 latin-1 cp932 cp1250 cp1251 cp1253 cp1254 gb18030 big5 cp949 mac-roman"
PREVIEW_ROWS, PREVIEW_COLUMNS, MOST_CELLS = 100, 100, 1000
_LINE_LABELS = {"header": "Names on line (0: none)", "first_line": "First row on line", "last_line": "Last row on line"}
_MENUS: dict[str, dict[Any, str]] = {
    "encoding": {name: name for name in ENCODINGS.split()},
    "separator": SEPARATORS,
    "decimal": {".": "point: 1.5", ",": "comma: 1,5"},
    "day_first": {True: "day first: 31/12", False: "month first: 12/31"},
}


def reading(session: Session) -> None:
    """The file as it is, and the means to correct how it is read. After a failed read they apply to that file."""
    upload = session.failed or (session.upload if session.private else None)
    if upload is None or (upload is session.failed and upload.choices):
        return
    shown = (
        upload if upload.table or not session.upload or session.upload.content is not upload.content else session.upload
    )
    found = shown.table and shown.table.reading
    if found:
        st.markdown(literal(f"{upload.name}: {found}"))
        if not found.excerpt:
            return
        st.html(excerpt.drawn(found.excerpt))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if found and (len(found.tables) > 1 or len(found.sheets) > 1):
            _table_menu(session, found)
        for option, value in (
            ("header", found and found.header),
            ("first_line", found and found.first_line),
            ("last_line", found and found.last_line),
        ):
            label, least = _LINE_LABELS[option], int(option != "header")
            arguments = _option(session, option, upload.options.get(option, value))
            st.number_input(label, least, None, None, 1, placeholder="automatic", width=190, **arguments)
        with st.popover("Format"):
            for option, labels in _MENUS.items():
                if option in ("decimal", "day_first") or not (found and found.sheets):
                    menu = {"": "automatic"} | labels
                    arguments = _option(session, option, upload.options.get(option, ""))
                    st.selectbox(OPTIONS[option].capitalize(), list(menu), format_func=menu.__getitem__, **arguments)
        if upload.options:
            st.button(
                "Back to automatic", on_click=session.open, args=(upload.name, upload.content, {}), type="tertiary"
            )


def _table_menu(session: Session, found: Reading) -> None:
    labels = {(place.sheet, place.table): str(place) for place in found.tables}
    labels |= {
        (sheet, 0): f"sheet '{sheet}'" for sheet in found.sheets if all(sheet != one.sheet for one in found.tables)
    }
    keys = list(labels)

    def changed() -> None:
        sheet, number = keys[state.widget("read-table")]
        session.read_again(
            sheet=sheet, table=number or None, **dict.fromkeys(["header", "first_line", "last_line", "roles", "spread"])
        )

    state.set_widget("read-table", keys.index((found.sheet, found.table or 0)))
    st.selectbox("Table", range(len(keys)), format_func=lambda k: labels[keys[k]], key="read-table", on_change=changed)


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
            session.open(PASTED, text.encode(errors="replace"))

    failed = session.failed if session.failed and session.failed.name == PASTED else None
    if (
        not failed
        and session.upload
        and session.upload.content == (state.widget("pasted") or "").encode(errors="replace")
    ):
        state.set_widget("pasted", "")
    with st.expander("Paste cells from a spreadsheet", expanded=bool(failed)):
        with st.form("paste", border=False):
            most = min(5, st.get_option("server.maxUploadSize")) * 10**6
            st.text_area("Cells, with their column names", key="pasted", max_chars=most)
            st.form_submit_button("Use these cells", on_click=take)
        if failed:
            messages.failure(session, failed, None)


def _columns(session: Session, data: Dataset) -> None:
    """Any column of the user's own file can take any role. A column with none is ignored."""
    table, own = data.table, session.private
    every = list(table.data)

    def role(name: str, shown: Any) -> dict[str, Any]:
        state.set_widget(key := f"role-{name}", shown)
        return {"key": key, "on_change": lambda: roles.give(session, name, state.widget(key))}

    st.subheader("Columns", anchor=False)
    st.multiselect(
        s.VARIABLES.label,
        every if own else table.numeric,
        placeholder="Those that start selected",
        help="The columns to analyse. A column that has no role here is ignored.",
        **role("variable", data.variables),
    )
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
            state.set_widget("codes", "; ".join(f"{code:.10g}" for code in codes))
            st.text_input(
                "Missing codes",
                placeholder="none",
                help="Numbers that stand for no measurement, in any column, such as -999; 9999.",
                key="codes",
                on_change=lambda: roles.set_codes(session, state.widget("codes")),
            )


def _left_out(data: Dataset) -> None:
    st.subheader("What was left out", anchor=False)
    unselected = [name for name in data.table.variables if name not in data.variables]
    notes: list[str] = [note for note in data.notes(None, True) if note.kind != "incomplete rows"]
    if unselected:
        notes.append(f"Not selected: {listing(unselected, most=50)}.")
    if len(cells := _bad_cells(data)):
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
        label = f"Download all {len(cells):,} of these cells"
        widgets.download(Download(label, "left-out.csv", lambda view: to_csv(cells), lambda view: view.data))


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


@memo
def _bad_cells(data: Dataset) -> pd.DataFrame:
    return data.table.bad_cells(data.variables)


def _option(session: Session, option: str, shown: Any) -> dict[str, Any]:
    def changed() -> None:
        value = state.widget(key)
        session.read_again(**{option: None if value == "" else value})

    state.set_widget(key := f"read-{option}", shown)
    return {"key": key, "on_change": changed}
