"""Where the data come from: a file, an example or the generator."""

import streamlit as st

from covariance_explorer.shell import settings as s
from covariance_explorer.shell import widgets
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Download
from covariance_explorer.shell.widgets import bound
from mvlib.data.examples import EXAMPLES
from mvlib.data.export import to_csv

FORMATS = "CSV or other text, Excel, ODS, Parquet, SPSS, Stata or ARFF, also in a zip or gzip file."
SAMPLE = Download("Download the sample", "sample.csv", lambda view: to_csv(view.data.table), lambda view: view.data)


def draw(session: Session) -> None:
    with st.sidebar:
        widgets.drop_zone("Drop in your own table", session.open, help=FORMATS)
        minutes = -(-st.get_option("server.disconnectedSessionTTL") // 60)
        st.caption(f"It stays in this server's memory, for your tab alone, until {minutes} min after you close it.")
        sources = session.sources
        st.selectbox(s.SOURCE.label, list(sources), format_func=sources.__getitem__, **bound(s.SOURCE))
        if session.upload or session.second or session.baseline:
            st.button("Forget my files", on_click=session.forget, icon=":material/delete:")
        if example := EXAMPLES.get(session[s.SOURCE]):
            st.markdown(example.teaches)
            st.caption(f"{example.credit}. Licence: {example.licence}.")
        elif not session.private:
            _generator(session)


def _generator(session: Session) -> None:
    next_seed = (session[s.SEED] + 1) % (s.SEED.high + 1)
    st.button(
        "New sample", on_click=session.__setitem__, args=(s.SEED, next_seed), icon=":material/casino:", width="stretch"
    )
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
        widgets.download(SAMPLE)
