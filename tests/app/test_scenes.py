"""Every scene, on every kind of data, through the same path that the browser uses."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

import mvlib as mv
from covariance_explorer import lessons
from covariance_explorer.lessons.outliers import export
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import links
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from covariance_explorer.shell.visit import Visit
from mvlib import progress
from mvlib.data.examples import EXAMPLES
from tools.clients import unpack

INPUTS = Path(__file__).parents[1] / "inputs"
UNREADABLE = {"b_empty.csv", "b_header_only.csv", "b_one_row.csv", "expected.json"}
FILES = sorted(path.name for path in INPUTS.iterdir() if path.name not in UNREADABLE)

TABS = {
    module.__name__.rpartition(".")[2]: module.TAB
    for module in lessons.load()
    if isinstance(vars(module).get("TAB"), Tab)
}

# Every tab is drawn as it opens, and then with each of these settings.
VARIANTS = {
    "four_views": ["method=pca-cor&sel=2,3", "x=(pc1)", "by=screened", "by=classical&y=(pc2)"],
    "shape": ["region=all", "x=(pc1)", "edit=2:1,1;3:;900:0,5"],
    "together": ["of=ranks&leave=1&block=1&sel=2"],
    "direct": ["fixed=0.4&leave=1"],
    "dimensions": ["pcx=3&pcy=3&leave=1"],
    "from_rows": ["centre=0"],
    "many_variables": ["show=heat", "show=3d", "show=groups"],
    "three_steps": ["mistake=1&unit=3&fade=0.5"],
    "steps": ["t=2.5&method=zca-cor"],
    "cca": ["lda=1"],
    **{
        name: [
            "leave=1,2&fdr=1&loo=1&within=1&sort=p&by=classical",
            "by=robust&sel=1,2",
            "by=screened&leave=1&within=1&find=1&sel=2",
        ]
        for name in ("which_rows", "how_sure", "why", "export")
    },
}


def problems(session, validate=False):
    """Draw every view, and give the messages that took the place of a chart or a download."""
    visit, found = Visit(session), {}
    for name, tab in TABS.items():
        visit.show(tab)
        for query in ["", *VARIANTS.get(name, ())]:
            changes = {SETTINGS[key]: SETTINGS[key].parse(text) for key, text in parse_qsl(query)}
            before = {setting: session[setting] for setting in changes}
            session.update(changes)
            state = [session[setting] for setting in SETTINGS.values()]
            message = visit.answer()
            assert [session[setting] for setting in SETTINGS.values()] == state, f"{name} changed a setting"
            parts = unpack(message)[1]
            assert len(message) < 1_000_000, name
            panels = [json.loads(part) for key, part in parts.items() if key.startswith("panel")]
            assert panels, name
            for panel in visit.render().panels if validate else ():
                assert "chart" not in panel or panel["chart"].figure().data
            words = b" ".join(part for key, part in parts.items() if key.startswith(("side", "below", "panel")))
            assert b" nan" not in words, name
            found.update((f"{name} {query}".strip(), panel["problem"]) for panel in panels if "problem" in panel)
            session.update(before)
    downloads = {download for tab in TABS.values() for download in tab.downloads}
    for download in (one for one in downloads if validate or not one.file_name.endswith("html")):  # the report is slow
        try:
            assert any(visit_file(download, session))
        except mv.DataError as error:
            found[download.file_name] = str(error)
    found.pop("left-out.csv", None)  # there is none when nothing is left out
    return found


def visit_file(download, session):
    visit = Visit(session)
    visit.show(Tab("", "", print, downloads=[download]))
    return list(visit.download(0))


def opened(name, content):
    session = Session()
    session.open(name, content, {"text_only": True})
    assert session.private
    return session


def fair(found, session):
    """Drop the refusals that any table of this shape must get."""
    if len(session.data.names) < 3:
        found.pop("many_variables show=3d", None)
    if session.data.group is None:
        found.pop("many_variables show=groups", None)
    if session.data.likely_group is None:
        found.pop("groups", None)
    if not session.data.rows.take([0, 1]).complete().any():
        found.pop("why by=robust&sel=1,2", None)
    return found


@pytest.mark.parametrize(
    "link",
    [
        {},
        {"rho": "0"},
        {"rho": "-0.99", "n": "10", "sx": "0.1", "sy": "4"},
        {"p": "20", "corr": "block", "heavy": "1", "out": "20", "kind": "against"},
        {"p": "5", "rho": "-0.9", "out": "10", "kind": "cluster", "n": "20000"},
        {"corr": "typed"},
        *({"data": name} for name in EXAMPLES if name != "anes"),
    ],
    ids=str,
)
def test_every_view_draws_on_generated_data_and_examples(link):
    session = Session()
    links.restore(session, link)
    assert not session.notices
    assert fair(problems(session), session) == {}


def test_every_chart_and_the_report_are_valid_plotly():
    session = Session()
    links.restore(session, {"data": "penguins", "within": "1"})
    assert problems(session, validate=True) == {}
    assert "Judged within<td>species" in export.report(View(session))


@pytest.mark.parametrize("name", FILES)
def test_every_view_draws_on_every_readable_file(name):
    session = opened(name, (INPUTS / name).read_bytes())
    found = fair(problems(session), session)
    if name == "b_more_columns_than_rows.csv":
        assert all("15 columns need at least 17 rows" in message for message in found.values())
        assert not {"shape", "density", "three_steps", "steps", "five_methods", "shrinkage", "own_table"} & set(found)
    elif name in ("b_collinear_columns.csv", "b_percentages_100.csv"):
        assert list(found) == ["many_variables show=heat"]
        assert "no inverse" in found["many_variables show=heat"]
    else:
        assert found == {}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(np.random.default_rng(0).normal(size=(50, 200))).add_prefix("c"),
        pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 20)))
        .add_prefix("c")
        .assign(name=lambda f: "x" * 80 + f.index.astype(str)),
        pd.DataFrame({"only": [1.5, 2.5, 4.0, 3.5, 9.0, 1.0]}),
        pd.DataFrame({"a": ["x", "y", "x", "y"], "b": ["u", "u", "v", "u"]}),
        pd.DataFrame({"a": [1.5, 2.5], "b": [3.5, 1.0]}),
        pd.DataFrame({"a": [1.5, 2.5, 7.0], "b": [3.5, 1.0, 2.0]}),
        pd.DataFrame({"a": [1.5, 2.5, 7.0, 3.0, 4.0], "b": [3, 5, 14, 6, 8]}),
        pd.DataFrame({"a": [1.5, None, 7.0, None], "b": [None, 1.0, None, 2.0]}),
        pd.DataFrame({"a": [0, 0, 0, 0, 0, 0, 0, 1] * 5, "b": [0, 1] * 20, "c": np.arange(40) % 7}),
    ],
    ids=[
        "wide",
        "long labels",
        "one column",
        "no numbers",
        "two rows",
        "three rows",
        "a line",
        "no complete row",
        "binary",
    ],
)
def test_awkward_shapes_get_a_picture_or_a_message(frame):
    found = problems(opened("awkward.csv", frame.to_csv(index=False).encode()))
    assert all(message.endswith(".") for message in found.values())


@pytest.mark.parametrize("name", TABS)
@pytest.mark.parametrize(
    "query", ["", "data=blood", "data=blood&by=robust&within=1&fdr=1", "data=nhanes&leave=3,4&sel=5,6"]
)
def test_moving_alpha_repeats_no_memoised_work(opened, name, query):
    visit = opened(query, TABS[name])
    visit.draw(False)
    visit.apply("alpha", "0.05")
    with progress.listen((stages := []).append):
        visit.draw(True)
    assert stages == []
