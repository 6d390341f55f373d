"""Widgets that change which columns are analysed, on the Data page and above every other."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from covariance_explorer.shell import roles, state
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import Upload
from covariance_explorer.shell.widgets import bullets, literal
from mvlib import DataError, Table
from mvlib.data.spread import Long
from mvlib.notes import listing
from mvlib.plot.text import short

MOST_NAMED = 4
NAME_LETTERS = 24
REFUSED = "refused"


def control(session: Session, name: str, shown: Any, apply: Callable[[Session, Any], None]) -> dict[str, Any]:
    """Arguments for a widget whose choice may be refused with a DataError. `refusal` then shows why."""
    key = f"role-{name}"

    def changed() -> None:
        _attempt(session, lambda: apply(session, state.widget(key)))

    state.set_widget(key, shown)
    return {"key": key, "on_change": changed}


def _attempt(session: Session, action: Callable[[], None]) -> None:
    try:
        with session.lock:
            action()
    except DataError as error:
        state.set_widget(REFUSED, str(error))


def refusal() -> None:
    message = state.widget(REFUSED)
    if message:
        st.error(literal(message))
        state.set_widget(REFUSED, "")


def role(session: Session, name: str, shown: Any) -> dict[str, Any]:
    """Arguments for a widget that gives columns a role."""
    return control(session, name, shown, lambda session, chosen: roles.give(session, name, chosen))


def variables(session: Session) -> None:
    data = session.data
    st.multiselect(
        s.VARIABLES.label,
        list(data.table.data) if session.private else data.table.numeric,
        placeholder="Those that start selected",
        help="The columns to analyse.",
        **role(session, "variable", data.variables),
    )


def in_use(data: Dataset) -> str:
    """How many columns are analysed, and which play no part, not even as the label, group or date."""
    table = data.table
    in_use = {*data.variables, data.label, data.group, table.date}
    others = [name for name in dict.fromkeys([*table.numeric, *table.data]) if name not in in_use]
    count = len(data.variables)
    total = table.data.shape[1]
    names = listing((short(name, NAME_LETTERS) for name in others), most=MOST_NAMED)
    if count == 1 and not others:
        return "The one column of measurements is analysed."
    if count == 1:
        return f"1 of {total:,} columns is analysed. Left out: {names}."
    if not others:
        return f"All {count:,} columns of measurements are analysed."
    return f"{count:,} of {total:,} columns are analysed. Left out: {names}."


def change_columns(session: Session) -> None:
    """A button that opens the list of variables, with the reason for each column that was left out."""
    data = session.data
    # A widget in a closed popover would keep its old value, and send that back as a change.
    popover = st.popover("Change columns", type="tertiary", key="change-columns", on_change="rerun")
    if popover.open:
        with popover:
            variables(session)
            bullets(data.table.notes_on_columns(data.variables))
    if session[s.VARIABLES] and data.variables != data.table.variables:
        st.button("Reset columns", on_click=session.update, args=({s.VARIABLES: ()},), type="tertiary")


def spreading(session: Session, upload: Upload, table: Table, label: str) -> None:
    """A button that opens the choice of a long table's columns."""
    columns = list(table.data)
    long = table.long or Long(columns[0], table.numeric[-1], [])

    def spread() -> None:
        chosen = {part: state.widget(keys[part]) for part in Long._fields}
        _attempt(session, lambda: roles.spread(session, upload, chosen))

    # Another table gets other widgets, which start from its own columns.
    keys = {part: f"spread-{part}-{session.revision}" for part in Long._fields}
    with st.popover(label, type="tertiary", key=f"spreading-{session.revision}"), st.form("spread", border=False):
        st.selectbox("A column for each", columns, columns.index(long.names), key=keys["names"])
        st.multiselect("A row for each", columns, long.keys, key=keys["keys"], placeholder="Choose the keys")
        st.selectbox("Values from", table.numeric, table.numeric.index(long.values), key=keys["values"])
        st.form_submit_button("Spread", on_click=spread, type="primary")
