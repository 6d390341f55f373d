"""The uploader of the Images tab."""

from functools import partial

import streamlit as st

from covariance_explorer.shell import widgets
from covariance_explorer.shell.predictions import QUESTION
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import within_budget
from mvlib import DataError
from mvlib.data.pictures import MOST_PIXELS, read_picture


def images(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Use your own picture"):
            label = f"A PNG or JPEG of up to {MOST_PIXELS // 10**6} million pixels"
            widgets.drop_zone(label, partial(take_picture, session))
        if session.picture:
            st.button(widgets.literal(f"Remove {session.picture[0]}"), on_click=_remove, args=(session,))


def take_picture(session: Session, name: str, content: bytes) -> None:
    try:
        with within_budget(len(content)):
            session.picture = name, read_picture(content)
        session[QUESTION] = 0
    except DataError as error:
        session.notices.append(f"{name} could not be used. {error}")


def _remove(session: Session) -> None:
    session.picture = None
    session.drop_results()
