"""What a page is made of: a heading, tabs and a live view."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import streamlit as st

from covariance_explorer.live import server
from covariance_explorer.shell import settings as s
from covariance_explorer.shell import state
from covariance_explorer.shell.predictions import Question
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab
from covariance_explorer.shell.visit import Visit
from covariance_explorer.shell.widgets import bound, explained
from mvlib import progress
from mvlib.plot.text import short

# Streamlit resends a component's source with every update, so this only fetches the real one.
LOADER = """
const base = new URL(%r, performance.getEntriesByType("navigation")[0].name);
const link = (properties) => new Promise((onload, onerror) =>
  document.head.append(Object.assign(document.createElement("link"), properties, { onload, onerror })));
link({ rel: "preload", as: "script", href: base + "plotly.js" }).catch(() => {});
const ready = Promise.all([import(base + "main.js"), link({ rel: "stylesheet", href: base + "live.css" })]);
export default (component) => ready.then(([live]) => live.mount(component), () => {
  component.parentElement.innerHTML = `<p role="alert"><b>The charts cannot be shown,</b> because their script could
    not be loaded from app/static/live/. Reload the page. If that fails, a proxy or a browser extension is blocking
    it, or the browser is too old.</p>`;
});
"""

STYLE = """<style>
.stMainBlockContainer { padding: 3.6rem clamp(0.75rem, 2vw, 2rem) 1rem }
.stMainBlockContainer > .stVerticalBlock { gap: 0.4rem }
.stMain h1 { font-size: 1.55rem; font-weight: 600; padding: 0 0 0.9rem }
.stMain h3 { font-size: 1.2rem; padding: 1rem 0 }
.stMain [role=tabpanel] { padding-top: 0.5rem }
[data-testid=stSidebarHeader] { height: 2.5rem; margin-bottom: 0 }
[class*=st-key-reading-] { row-gap: 0; margin-top: -0.3rem }
[class*=st-key-reading-] [data-testid=stMarkdownContainer], [class*=st-key-reading-] p { margin-bottom: 0 }
[class*=st-key-reading-] p { font-size: 0.9rem }
[class*=st-key-reading-] :is(button, a) { min-height: 0; margin: 0; padding: 0 }
[class*=st-key-reading-] :is(button, a) p { text-decoration: underline }
[data-stale=true]:has(.live) { opacity: 1 }
.st-key-introduction { row-gap: 0.3rem; margin-top: 0.2rem }
.st-key-introduction p { margin: 0 }
.st-key-introduction a { border: 1px solid; border-radius: 6px; color: #2180d6; margin: 0 }
.st-key-introduction [data-testid=stMarkdownContainer] { margin: 0 }
[data-testid=stExpandSidebarButton] { width: auto; gap: 0.3rem; padding-right: 0.5rem }
[data-testid=stExpandSidebarButton]::after { content: "Pages and upload"; white-space: nowrap }
@media (max-width: 640px) { .stMain h1 { font-size: 1.25rem; padding: 0.3rem 0 1.1rem } }
</style>"""


def introduce(tour: st.Page) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
        purpose = "See how the columns of a table vary together, and which rows do not fit."
        st.markdown(f"**Covariance Explorer.** {purpose}", width="content")
        st.page_link(tour, label="**Take the tour**", icon=":material/arrow_forward:", icon_position="right")


def lesson(
    question: str,
    tabs: Sequence[Tab[Any]],
    predictions: Sequence[Question[Any]] = (),
    forms: Mapping[Tab[Any], Callable[[Session], None]] | None = None,
) -> None:
    """A page. Only its open tab is computed. `forms` are Streamlit's own widgets, to draw above a tab."""
    session = state.session()
    st.title(question, anchor=False)
    tab = _open_tab(session, tabs)
    keys = {one.title: "" if one is tabs[0] else one.key for one in tabs}
    if len(tabs) > 1:
        container = st.tabs(list(keys), **bound(s.TAB, tab.title, lambda title: keys.get(title, "")))[tabs.index(tab)]
    with container if len(tabs) > 1 else nullcontext():
        if forms and tab in forms:
            with st.container(), explained():
                forms[tab](session)
        state.visit().show(tab, predictions, tabs, question)
        _live_view(state.visit())


def _open_tab(session: Session, tabs: Sequence[Tab[Any]]) -> Tab[Any]:
    key = session[s.TAB]
    tab = next((tab for tab in tabs if tab.key == key), tabs[0])
    if key and tab.key != key:
        st.warning(f"This page has no tab `{short(key, 20).replace('`', '')}`, so the first is shown.")
    if tab is tabs[0]:
        session.put(s.TAB, "")
    session.stale = False
    return tab


@contextmanager
def _progress() -> Iterator[None]:
    """Show how far a fit has got, once it has taken a noticeable time."""
    place, due = st.empty(), time.monotonic() + 0.3

    def show(stage: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            place.info(f"{stage}…", icon="spinner")
            due = time.monotonic() + server.PROGRESS

    with progress.listen(show):
        yield
    place.empty()


def _live_view(visit: Visit) -> None:
    component = st.components.v2.component("live_view", js=LOADER % server.asset_path(), isolate_styles=False)
    key = f"live-{visit.name.replace('/', '-')}"
    # Requests come this way only when the browser cannot reach the live view's own socket, or needs the page rerun.
    # Not in a fragment: after a restart the server would ignore them, since it would not know the fragment.
    request = (state.widget(key) or {}).get("ask") or {}
    with _progress():
        reply = visit.answer(request if visit.is_new(request) else None)
    if visit.session.stale:
        st.rerun()
    component(key=key, data=reply, on_ask_change=lambda: None)
