"""The pages under Streamlit's own test runner, which runs no JavaScript."""

import json
import re

import pytest
from streamlit.testing.v1 import AppTest

from covariance_explorer import lessons
from covariance_explorer.lessons.whitening.steps import STEP
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import Tab
from tools.clients import unpack
from tools.servers import ROOT

TABS = [
    (module.__name__.split(".")[-2], module.TAB)
    for module in lessons.load()
    if isinstance(vars(module).get("TAB"), Tab)
]


def start(page="overview", query=""):
    app = AppTest.from_string("import app; app.main()", default_timeout=60)
    app.query_params.update(pair.split("=") for pair in query.split("&") if pair)
    return (app if page == "overview" else app.switch_page(str(ROOT / f"pages/{page}.py"))).run()


def parts(app):
    assert not app.exception
    return unpack(app.session_state["visit"].answer())[1]


def words(app):
    texts = (json.loads(part) for name, part in parts(app).items() if re.match("side|notes|quiz|below", name))
    return re.sub("<[^>]+>", "", " ".join(texts))


def upload(app, name, content):
    return app.file_uploader[0].upload(name, content).run()


def press(app, label):
    """Press a button of the live view, as the browser would."""
    live = app.session_state["visit"]
    markup = " ".join(json.loads(part) for name, part in parts(app).items() if re.match("side|quiz", name))
    changes = json.loads(re.search(rf'data-set="([^"]+)"[^>]*>{label}<', markup)[1].replace("&quot;", '"'))
    live.answer({"client": label + str(live._frames), "seq": 1, "changes": [(key, 1, text) for key, text in changes]})
    return app.run()


def widget(widgets, label):
    return next(one for one in widgets if label in one.label)


@pytest.mark.parametrize(("page", "tab"), TABS, ids=lambda value: getattr(value, "key", value))
def test_every_tab_is_on_its_page_opens_on_a_picture_and_gives_its_own_link(page, tab):
    example = "data=penguins&" if page == "correlations" else ""  # which has groups
    app = start(page, f"{example}tab={tab.key}")
    assert app.title[0].value.endswith("?")
    assert not app.warning
    assert app.session_state["visit"].tab is tab
    assert {"chart", "picture"} & set(json.loads(parts(app)["panel0"]))
    is_first = not app.tabs or app.tabs[0].label == tab.title
    own = "" if is_first else "k=250&tab=new" if tab.key == "new" else f"tab={tab.key}"
    assert json.loads(parts(app)["link"]) == f"{example}{own}".strip("&")


@pytest.mark.parametrize(
    ("page", "answers"),
    [
        ("correlations", ["almost vanish"]),
        ("covariance", ["turn negative", "positively", "deeper"]),
        ("distance", ["larger", "the same", "more often"]),
        ("whitening", ["not yet white", "just as far", "less alike"]),
        ("outliers", ["few or none", "more often"]),
        ("regression", ["negatively", "negatively", "less often"]),
        ("dependence", ["√λ₁", "gain nothing"]),
    ],
)
def test_the_live_numbers_bear_out_each_prediction(page, answers):
    app = press(start(page, "data=iris"), "Predict, then reveal")
    for answer in answers:
        assert f"You were right: {answer}." in words(press(press(app, answer), "Reveal"))
        press(app, "Next question" if len(answers) > 1 else "Ask again")


def test_new_sample_and_planted_outliers_change_the_verdict():
    app = start()
    before = words(app)
    assert words(widget(app.button, "New sample").click().run()) != before
    assert 10 <= int(words(widget(app.slider, "Planted").set_value(2).run()).split()[0]) <= 20


def test_an_invalid_typed_matrix_gets_the_reason_and_a_valid_one_nearby():
    app = start(query="corr=typed")
    widget(app.text_area, "matrix").set_value("1 3\n3 1").run()
    assert "the correlation would be 3" in app.error[0].value
    assert "of 500 rows flagged" in words(widget(app.button, "Use the nearby matrix").click().run())


def test_an_ambiguous_file_asks_and_takes_the_answer():
    app = upload(start(), "a.csv", b"x;y\n1,234;2,345\n3,456;1,111\n2,222;5,678\n4,321;3,333\n")
    assert "Still showing" in app.warning[0].value
    widget(app.button, r"is 1\.234").click().run()
    assert app.session_state["visit"].session.data.values[0].tolist() == [1.234, 2.345]
    assert not app.warning


def test_the_data_page_overrides_the_reading_and_chooses_columns(inputs):
    app = upload(start("data"), "ids.csv", (inputs / "b_id_column.csv").read_bytes())
    assert widget(app.multiselect, "Variables").value == ["length_mm", "mass_g", "temp_c", "ratio"]
    widget(app.multiselect, "Variables").set_value(["sample_id", "mass_g"]).run()
    widget(app.multiselect, "logarithm").set_value(["mass_g"]).run()
    assert app.session_state["visit"].session.data.names == ["sample_id", "log(mass_g)"]
    assert "of 29 rows" in words(widget(app.number_input, "Names on line").set_value(2).run())


def test_rows_left_out_follow_the_choice_of_columns(inputs):
    app = upload(start("data"), "gaps.csv", (inputs / "b_missing_cells.csv").read_bytes())
    assert app.dataframe[0].value["row"].tolist() == [2, 5, 9, 12, 21, 26]
    widget(app.multiselect, "Variables").set_value(["length_mm"]).run()
    assert "28 of 30 rows" in words(app)
    assert any("no number in 2 cells" in text.value for text in app.markdown)


def test_pasted_cells_are_read():
    app = start("data")
    app.text_area(key="pasted").set_value("a\tb\n1,5\t2\n2,5\t7\n0,25\t3\n")
    assert "3 of 3 rows are complete in the 2 variables" in words(widget(app.button, "Use these cells").click().run())


def test_a_file_is_parsed_once_and_can_be_forgotten(inputs):
    app = upload(start(), "clean.csv", (inputs / "clean.csv").read_bytes())
    session = app.session_state["visit"].session
    data = session.data
    assert app.run().session_state["visit"].session.data is data
    widget(app.button, "Forget my files").click().run()
    assert (session.upload, session[s.SOURCE]) == (None, "gen")


def test_a_bad_link_falls_back_with_a_notice():
    app = start("distance", "rho=7&n=99999999&tab=nowhere")
    assert all(text in app.warning[0].value for text in (r"rho\=7", r"n\=99999999"))
    assert "no tab" in app.warning[1].value
    assert words(app) == words(start("distance"))


def lesson_links():
    return re.findall(
        r"\(http://localhost:8501/(\w*)\??([^\s]*?)\)(?=[\s.,:;])", (ROOT / "docs/teaching.md").read_text("utf-8")
    )


@pytest.mark.parametrize(("page", "query"), lesson_links())
def test_every_link_of_the_lesson_plan_opens_cleanly(page, query):
    app = start(page or "overview", query)
    assert not app.warning
    assert b"problem" not in b"".join(part for name, part in parts(app).items() if name.startswith("panel"))


def test_a_revealed_answer_stays_when_the_picture_is_explored():
    app = start("whitening", "t=2&q=1&guess=2&reveal=1")
    app.session_state["visit"].session[STEP] = 4
    assert "You were right: not yet white" in words(app.run())


def test_a_download_that_cannot_be_made_is_disabled():
    save, verdicts = json.loads(parts(start("outliers", "tab=new&new=file"))["downloads"])
    assert (save["obstacle"], bool(verdicts["obstacle"])) == ("", True)


def test_a_prediction_is_judged_on_its_own_set_up_whatever_was_touched():
    app = press(start("distance", "q=1"), "larger")
    app.session_state["visit"].session.update({s.RHO: -0.9, s.PROBE: (0.0, 0.0)})
    assert "You were right: larger" in words(press(app, "Reveal"))
    assert app.session_state["visit"].session[s.RHO] == 0.8
