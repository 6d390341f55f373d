"""Every use of what Streamlit does not document. requirements.txt allows only the versions tested."""

import re
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import config
from streamlit.runtime.pages_manager import PagesManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import cli

UPLOAD_PATH = re.compile(r"/_stcore/upload_file/(?P<session>[^/]+)/(?P<file>[^/]+)$")
XSRF_COOKIE, XSRF_HEADER = b"_streamlit_xsrf", b"x-xsrftoken"


def session_id() -> str:
    return context.session_id if (context := get_script_run_ctx()) else ""


def is_connected(session: str) -> bool:
    return st.runtime.exists() and st.runtime.get_instance().is_active_session(session)


def discard_upload(file_id: str) -> None:
    """Streamlit would keep every file until the session ends."""
    if (context := get_script_run_ctx()) and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        remove(context.session_id, file_id)


def keep_uploads_in_memory() -> None:
    """Starlette would write any upload above 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = 2**40


def ignore_pages_folder() -> None:
    """Otherwise a deep link to a freshly started script runs the page without app.py."""
    PagesManager.uses_pages_directory = False


def config_files() -> list[Path]:
    return [path for path in map(Path, config.get_config_files("config.toml")) if path.is_file()]


def run(arguments: Sequence[str]) -> None:
    cli.main(["run", *arguments], prog_name="streamlit")
