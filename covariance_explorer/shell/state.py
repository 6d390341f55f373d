"""The one module that touches Streamlit's session state. It holds only this tab's visit, and widgets' values."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from covariance_explorer.shell import internals, links
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import Upload
from covariance_explorer.shell.visit import Visit

FILE_VARIABLE = "COVARIANCE_EXPLORER_FILE"


def begin(page: str) -> Session:
    """Start a run of `page`. A new visit has the launcher's file, if any, and follows its link."""
    if not isinstance(st.session_state.get("visit"), Visit):
        fresh, link = Session(), st.query_params.to_dict()
        fresh.page = page
        if (name := os.environ.get(FILE_VARIABLE)) and (path := Path(name)).is_file():
            fresh.launched = _launched(path, path.stat().st_mtime_ns)
            fresh.show(fresh.launched)
        links.restore(fresh, link)
        st.session_state["visit"] = Visit(fresh, internals.session_id(), link)
    current = session()
    with current.lock:
        current.page, current.stale = page, False
        visit().note_use()
        current.settle()
    return current


@lru_cache(maxsize=1)
def _launched(path: Path, modified: int) -> Upload:
    """Every visitor sees this file, so it is read once."""
    return Upload.read(path.name, path.read_bytes())


def visit() -> Visit:
    return st.session_state["visit"]


def session() -> Session:
    return visit().session


def widget(key: str) -> Any:
    return st.session_state.get(key)


def set_widget(key: str, value: Any) -> None:
    st.session_state[key] = value
