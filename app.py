"""Covariance Explorer. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from covariance_explorer import lessons, serving
from covariance_explorer.shell import messages, page, sidebar, state
from covariance_explorer.shell.settings import MORE_TOPICS, PAGES
from covariance_explorer.shell.widgets import explained

FOLDER = Path(__file__).parent / "pages"

lessons.load()  # a link may hold the settings of any tab


def main() -> None:
    pages = {name: st.Page(FOLDER / f"{name}.py", title=name.title(), default=name == PAGES[0]) for name in PAGES}
    menu = {"": [pages[name] for name in PAGES if name not in MORE_TOPICS]}
    current = st.navigation(menu | {"More topics": [pages[name] for name in MORE_TOPICS]}, position="top")
    st.set_page_config(f"{current.title} · Covariance Explorer", layout="wide", initial_sidebar_state=250)
    st.html(page.STYLE)
    session = state.begin(current.url_path)
    with session.lock:
        if wanted := session.next_page:
            session.next_page = ""
            st.switch_page(pages[wanted])
        if session.page != "tour":  # it has its own data
            sidebar.draw(session)
        with st.container(), explained():
            if not session.page:
                page.introduce(pages["tour"])
            messages.draw(session, pages["data"])
        current.run()


if __name__ == "__main__":  # Streamlit runs this file as a script under server.runOnSave
    main()
else:
    app = st.App(**serving.arguments(main, __file__))
