"""The form of the New rows tab: what is judged against what."""

from functools import partial

import streamlit as st

import mvlib as mv
from covariance_explorer.lessons.outliers.new_rows import MODE
from covariance_explorer.shell import widgets
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import Upload


def new_rows(session: Session) -> None:
    modes, mode = MODE.options, session[MODE]
    st.radio(
        MODE.label,
        list(modes),
        format_func=modes.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **widgets.bound(MODE),
    )
    if mode == "rest":
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if mode == "saved":
            widgets.drop_zone("Saved baseline", partial(take_baseline, session))
            if session.baseline:
                _remove(session, "baseline", session.baseline[0])
        widgets.drop_zone("New rows", partial(take_second, session), help="Columns are matched by name.")
        if session.second:
            _remove(session, "second", session.second.name)


def take_second(session: Session, name: str, content: bytes) -> None:
    """One row is enough here. If it cannot be read as it is, the first file's options and decimal mark are tried."""
    first = session.upload
    upload = first.follower(name, content, min_rows=1) if first else Upload.read(name, content, {"min_rows": 1})
    if upload.table is None:
        kept = f" Still judging {session.second.name}." if session.second else ""
        session.notices.append(f"{name} could not be read. {upload.problem}{kept}")
    else:
        session.second = upload


def take_baseline(session: Session, name: str, content: bytes) -> None:
    try:
        session.baseline = name, mv.load_baseline(content)
    except mv.DataError as error:
        kept = f" Still using {session.baseline[0]}." if session.baseline else ""
        session.notices.append(f"{name}: {error}{kept}")


def _remove(session: Session, slot: str, name: str) -> None:
    st.button(widgets.literal(f"Remove {name}"), key=f"remove-{slot}", on_click=setattr, args=(session, slot, None))
