"""Where the data come from: a file, an example or the generator."""

from functools import partial

import streamlit as st

from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import keeping, widgets
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.widgets import bound
from mvlib.data.examples import EXAMPLES
from mvlib.data.export import to_csv

FORMATS = "CSV or other text, Excel, ODS, Parquet, SPSS, Stata or ARFF, also in a zip or gzip file."


def draw(session: Session) -> None:
    with st.sidebar:
        widgets.drop_zone("Drop in your own table", session.open, help=FORMATS)
        minutes = keeping.keep_minutes()
        period = f"{minutes / 60:g} hours" if minutes > 120 else f"{minutes:g} minutes"
        st.caption(f"It is kept only in this server's memory, for this tab, until {period} after you close the tab.")
        sources = session.sources
        st.selectbox(s.SOURCE.label, list(sources), format_func=sources.__getitem__, **bound(s.SOURCE))
        if session.has_files:
            st.button("Forget my files", on_click=session.forget, icon=":material/delete:")
        if example := EXAMPLES.get(session[s.SOURCE]):
            st.markdown(example.teaches)
            st.caption(f"{example.credit}. Licence: {example.licence}.")
        elif not session.private:
            _generator(session)


def _generator(session: Session) -> None:
    seeds = {one: (session[one] + 1) % (one.high + 1) for one in SETTINGS.values() if isinstance(one, s.Seed)}
    st.button("New sample", on_click=session.update, args=(seeds,), icon=":material/casino:", width="stretch")
    widgets.slider(s.SHARE)
    if session[s.SHARE]:
        widgets.select(s.KIND)
    more = st.expander(
        "More generator settings", key="generator", on_change="rerun", expanded=session[s.STRUCTURE] == "typed"
    )
    if not more.open:
        return
    with more:
        widgets.select(s.STRUCTURE)
        if session[s.STRUCTURE] == "typed":
            st.text_area(s.MATRIX.label, max_chars=6000, help="One row a line.", **bound(s.MATRIX))
        else:
            widgets.slider(s.P)
        st.toggle(s.HEAVY.label, **bound(s.HEAVY))
        st.number_input(s.SEED.label, int(s.SEED.low), int(s.SEED.high), required=True, **bound(s.SEED))
        st.download_button("Download the sample", partial(_sample, session), "sample.csv", on_click="ignore")


def _sample(session: Session) -> bytes:
    with session.lock:
        return to_csv(session.recipe().to_frame())
