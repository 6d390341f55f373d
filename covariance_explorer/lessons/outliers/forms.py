"""The form of the New rows tab: what is judged against what."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

import mvlib as mv
from covariance_explorer.lessons.outliers import baseline, verdicts
from covariance_explorer.shell import corrections, messages, widgets
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.memo import forget
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import Upload
from mvlib.data.transform import unlogged_name


def new_rows(session: Session) -> None:
    modes, mode = s.JUDGED.options, session[s.JUDGED]
    st.radio(
        s.JUDGED.label,
        list(modes),
        format_func=modes.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **widgets.bound(s.JUDGED),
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
    read = partial(take_second, session)
    if failed := session.second_failed:
        with messages.failure(failed, f"Still judging {session.second.name}." if session.second else "", read):
            st.button("Dismiss", key="second", on_click=setattr, args=(session, "second_failed", None), type="tertiary")
    if upload := failed or session.second:
        with st.expander(widgets.literal(f"How {upload.name} is read"), expanded=bool(failed and not failed.choices)):
            corrections.draw(upload, session.second, read, "second")


def take_second(session: Session, name: str, content: bytes, options: Mapping[str, Any] | None = None) -> None:
    """Unless `options` are given, it is read as the baseline's own file was. One row is enough here."""
    with session.lock:
        if options is None:
            options, columns = _like_the_baseline(session)
            upload = Upload.like(name, content, {**options, "min_rows": 1}, columns)
        else:
            upload = Upload.read(name, content, options)
        session.second_failed = None if upload.table else upload
        if upload.table:
            session.second = upload
            session.update({s.SELECTED: (), s.PAGE: 0})


def _like_the_baseline(session: Session) -> tuple[Mapping[str, Any], list[str]]:
    """How its file was read, and the columns that it needs."""
    if session[s.JUDGED] == "saved" and session.baseline:
        saved = session.baseline[1]
        names = [str(name) for name in saved.columns or ()]
        return saved.reading, list(map(unlogged_name, names))
    with suppress(mv.DataError):
        return baseline.reading_of(session.upload if session.private else None), session.data.variables
    return {}, []


def take_baseline(session: Session, name: str, content: bytes) -> None:
    try:
        saved = mv.load_baseline(content)
    except mv.DataError as error:
        kept = f" Still using {session.baseline[0]}." if session.baseline else ""
        session.notices.append(f"{name}: {error}{kept}")
        return
    session.baseline = name, mv.Baseline.of(saved)
    if isinstance(saved, mv.Baseline):
        session.update({s.ALPHA: s.ALPHA.clamp(saved.alpha), verdicts.FDR: saved.fdr})
    if session.second:  # it came first, so it could not yet be read as the baseline's file was
        take_second(session, session.second.name, session.second.content)


def _remove(session: Session, slot: str, name: str) -> None:
    def remove() -> None:
        setattr(session, slot, None)
        session[s.SELECTED] = ()
        forget(session)

    st.button(widgets.literal(f"Remove {name}"), key=f"remove-{slot}", on_click=remove)
