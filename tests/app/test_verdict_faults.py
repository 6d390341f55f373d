"""Steps after which a page once gave a wrong verdict, or none."""

import html
import re
from pathlib import Path

import pytest

from covariance_explorer.lessons.outliers import export, forms, how_sure, new_rows, verdicts, which_rows, why
from covariance_explorer.lessons.overview import four_views
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import View

FAULTS = Path(__file__).parents[1] / "faults"
TABS = [which_rows.TAB, how_sure.TAB, why.TAB, new_rows.TAB, export.TAB]


def path(name):
    return next(FAULTS.glob(f"*/{name}"))


def text_of(markup):
    return re.sub(r"\s+", " ", html.unescape(re.sub("<[^>]+>", " ", markup)))


def words(visit, tab):
    visit.show(tab)
    view = visit.render()
    assert [panel["problem"] for panel in view.panels if "problem" in panel] == []
    return text_of(" ".join([*view.side, *view.below, *view.small_print])).strip()


def second(visit, name):
    forms.take_second(visit.session, name, path(name).read_bytes())


@pytest.mark.parametrize("tab", [four_views.TAB, which_rows.TAB])
@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("three_weights_in_grams.csv", "3 of 20 rows stand out. 3 rows have weight_kg about 1,000 times the others'."),
        ("block_in_grams.csv", "15 of 200 rows stand out. 12 rows have weight_kg about 1,000 times the others'."),
        ("plant_zero.csv", r"pressure shifts by \S+ standard deviations at row 401 .* In row 78, pressure is 0;"),
    ],
)
def test_the_headline_names_the_error(opened, name, start, tab):
    assert re.match(start, words(opened(file=path(name)), tab))


@pytest.mark.parametrize("name", sorted(file.name for file in (FAULTS / "verdicts").iterdir()))
def test_every_tab_and_the_report_give_the_verdict(opened, name):
    visit = opened(file=path(name))
    sentence = verdicts.judge(View(visit.session)).chosen.sentence()
    assert [tab.key for tab in TABS if sentence not in words(visit, tab)] == ["why"]
    assert sentence in text_of(export.report(View(visit.session)))


def test_classical_lists_its_rows_in_the_order_of_overview(opened):
    visit = opened("data=stackloss&by=classical")
    first, listed = (re.findall(r"row \d+", words(visit, tab)) for tab in (four_views.TAB, which_rows.TAB))
    assert listed[:5] == first[:5]


def test_a_baseline_keeps_the_false_discovery_rate_in_its_headline(opened):
    visit = opened("data=drift&k=100&by=classical&fdr=1&alpha=0.05")
    assert "flagged at a false discovery rate of 5%" in words(visit, which_rows.TAB)


def test_a_burst_in_the_baseline_is_reported(opened):
    text = words(opened("k=400", file=path("plant_burst.csv")), new_rows.TAB)
    assert "200 of 200 rows stand out. pressure shifts" in text
    assert "Most of the worst rows have pressure far from" in text
    assert re.search(r"In the baseline itself, 2\d of 400 rows stand out", text)
    assert re.search(r"2025-01-05 04:00 to 2025-01-06 \S+ 2\d vibration", text)
    assert re.search("200 pressure", text)


def test_the_earlier_hours_of_a_newest_first_file_become_the_baseline(opened):
    assert "Use rows 201 to 600 as the baseline" in words(opened(file=path("plant_desc.csv")), which_rows.TAB)


def test_a_baseline_follows_its_dates_into_a_corrected_file(opened):
    visit = opened("k=400", file=path("plant.csv"))
    visit.session.open("plant.csv", path("plant_corrected.csv").read_bytes())
    assert "against rows 1 to 370: 200 of 200 rows stand out" in words(visit, which_rows.TAB)


def test_a_baseline_that_cannot_be_followed_is_dropped_with_a_notice(opened):
    visit = opened("k=100", file=path("block_in_grams.csv"))
    lines = path("block_in_grams.csv").read_bytes().splitlines()
    visit.session.open("block_in_grams.csv", b"\n".join([lines[0], *lines[30:]]))
    assert (visit.session[s.LAST], "the rows of the baseline" in visit.session.news) == (0, True)


def test_an_empty_column_leaves_a_verdict_and_a_note_on_every_tab(opened):
    visit = opened("new=saved")
    forms.take_baseline(visit.session, "baseline.json", path("baseline.json").read_bytes())
    second(visit, "feb_emptycol.csv")
    for tab in (which_rows.TAB, new_rows.TAB, export.TAB):
        assert "The new rows have no number in ph" in words(visit, tab)
    assert "of 300 rows" in words(visit, how_sure.TAB)
    assert "no number in ph" in export.report(View(visit.session))


@pytest.mark.parametrize("mode", ["file", "saved", "saved alone"])
def test_another_table_gets_its_own_verdict(opened, mode):
    visit = opened(f"new={mode.split()[0]}", file=path("plant.csv"))
    forms.take_baseline(visit.session, "baseline.json", path("baseline.json").read_bytes())
    if mode != "saved alone":
        second(visit, "plant_zero.csv")
    assert ", against " in words(visit, which_rows.TAB)
    visit.session.open("people.csv", path("three_weights_in_grams.csv").read_bytes())
    assert words(visit, which_rows.TAB).startswith("3 of 20 rows stand out")


@pytest.mark.parametrize("method", verdicts.METHOD.options)
@pytest.mark.parametrize("mode", ["rest", "file", "saved"])
def test_how_sure_and_the_report_give_the_verdict_on_show(opened, method, mode):
    visit = opened(f"by={method}&k=298", file=path("plant.csv"))
    saved = new_rows.TAB.downloads[0].make(View(visit.session))
    forms.take_baseline(visit.session, "baseline.json", saved.encode())
    second(visit, "plant_corrected.csv")
    visit.session[s.JUDGED] = mode
    count = re.search(r": (\d+ of (302|570) rows)", words(visit, which_rows.TAB))[1]
    assert count in words(visit, how_sure.TAB)
    report = text_of(export.report(View(visit.session)))
    assert (count in report, "of 600 rows" in report) == (True, False)


def test_a_missing_code_of_the_baseline_is_said_to_be_missing_in_new_rows(opened):
    visit = opened("new=file", file=path("survey.csv"))
    second(visit, "survey_apr2.csv")
    text = words(visit, new_rows.TAB)
    assert re.search(r"-99 in \w+ is treated as missing \(1 cell\)", text)
    assert "counts as a number" not in text


def test_a_labelled_row_is_found_by_its_date(opened):
    assert "R1056" in words(opened("find=2025-03-21", file=path("survey.csv")), which_rows.TAB)
