"""Covariance Explorer. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from covariance_explorer import lessons
from covariance_explorer.live import server
from covariance_explorer.shell import housekeeping, messages, page, sidebar, state

FOLDER = Path(__file__).parent / "pages"
PAGES = ("overview", "data", "covariance", "distance", "whitening", "outliers", "regression", "dependence")

lessons.load()  # a link may hold the settings of any tab


def main() -> None:
    pages = {name: st.Page(FOLDER / f"{name}.py", title=name.title(), default=name == PAGES[0]) for name in PAGES}
    current = st.navigation(list(pages.values()), position="top")
    st.set_page_config(f"{current.title} · Covariance Explorer", layout="wide", initial_sidebar_state=250)
    st.html(page.STYLE)
    session = state.begin(current.url_path)
    with session.lock:
        sidebar.draw(session)
        with st.container():
            messages.draw(session, pages["data"])
        current.run()


# As an App, a deep link to a freshly started server also goes through main().
app = st.App(main, routes=server.ROUTES, lifespan=housekeeping.lifespan)
