"""The verdict on a real table: one answer on every page, in every export."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer

import mvlib as mv
from covariance_explorer.lessons.covariance import shape
from covariance_explorer.lessons.dependence import cca
from covariance_explorer.lessons.outliers import export, how_sure, which_rows, why
from covariance_explorer.lessons.outliers.verdicts import judge
from covariance_explorer.lessons.overview import four_views
from covariance_explorer.lessons.regression import own_table
from covariance_explorer.shell.tab import View
from mvlib import progress


def words(visit, tab, **changes):
    visit.show(tab)
    for key, text in changes.items():
        visit.apply(key, text)
    view, others = visit.draw(False)
    return html.unescape(re.sub("<[^>]+>", " ", " ".join([*view.side, *view.below, others["notes"]])))


@pytest.fixture
def cancer(opened, tmp_path):
    data = load_breast_cancer(as_frame=True)
    data.data.assign(diagnosis=data.target_names[data.target]).to_csv(tmp_path / "cancer.csv", index=False)
    return opened(file=tmp_path / "cancer.csv")


def test_overview_and_outliers_give_an_upload_the_same_verdict_by_every_method(cancer):
    table = cancer.session.data.table
    for method, result in (
        ("", mv.screen(table)),
        ("robust", mv.outliers(table, robust=True)),
        ("classical", mv.outliers(table)),
    ):
        assert all(
            result.sentence() in words(cancer, tab, by=method) for tab in (four_views.TAB, which_rows.TAB, export.TAB)
        )


def test_the_generator_and_the_first_examples_keep_their_textbook_verdicts(opened):
    for query in ("", "data=nhanes"):
        assert "Robust:" in words(opened(query), which_rows.TAB)
        assert "expected by chance" in words(opened(query), four_views.TAB)
    assert "rows stand out" in words(opened("data=blood"), four_views.TAB)
    assert opened("data=blood&by=robust", which_rows.TAB).draw(False)[1]["link"] == "data=blood&by=robust"


def test_a_textbook_limit_that_flags_far_too_many_says_so_and_offers_no_dropping(cancer):
    text = words(cancer, which_rows.TAB, by="robust")
    assert all(part in text for part in ("does not fit", "Screen this table", "Judge within diagnosis"))
    assert "Leave out the" not in text
    cancer.apply("leave out", "1")
    assert judge(View(cancer.session)).left_out == ()


def test_a_group_column_that_explains_a_separate_group_is_offered_and_counted(opened):
    visit = opened("data=iris&by=screened")
    assert "The column species explains the separate group" in words(visit, which_rows.TAB)
    flags = mv.screen(mv.example("iris"), groups=mv.example("iris").data["species"], alpha=0.05).flags
    assert re.search(
        rf"virginica +50 +{flags.loc[101:].sum()}\b", words(visit, which_rows.TAB, within="1", alpha="0.05")
    )


def test_the_list_gives_name_group_and_cause_and_can_be_searched(opened):
    visit = opened("data=blood")
    assert re.search(
        r"94432 \(row 49\) +\w+ .* cadmium_ug_l is 13.03; its other columns predict [\d.]+ to",
        words(visit, which_rows.TAB),
    )
    text = words(visit, which_rows.TAB, find="99255")
    assert ("(row 300)" in text, "(row 49)" in text, "1 row found" in text) == (True, False, True)
    assert "0 rows found" in words(visit, which_rows.TAB, find="(")
    assert "2026-05-" in words(opened("data=drift&find=2026-05"), which_rows.TAB)


def test_a_selection_is_explained_as_a_whole(opened):
    data = mv.example("iris").data
    text = words(opened("data=iris"), why.TAB, sel=",".join(map(str, range(1, 51))))
    assert "50 selected rows differ most in petal_length" in text
    assert f"{data.petal_length[:50].median()}, against {data.petal_length[50:].median()}" in text


def test_straightening_is_shown_and_can_be_turned_off(opened):
    visit = opened("data=blood&col=lead_ug_dl")
    assert re.search("lead_ug_dl +straightened", words(visit, how_sure.TAB))
    assert re.search("lead_ug_dl +used as it is, by your choice", words(visit, how_sure.TAB, asis="lead_ug_dl"))
    assert_allclose(judge(View(visit.session)).chosen.t2, mv.screen(mv.example("blood"), as_is=["lead_ug_dl"]).t2)


def test_no_view_loses_a_row_for_a_blank_in_a_column_that_it_does_not_use(opened, faults):
    visit = opened(file=faults / "gaps.csv")
    text = words(visit, own_table.TAB, resp="score", pred="hours,sleep")
    assert ("fit of 120 rows" in text, "2.826 ± 0.528" in text, "left out" in text) == (True, True, False)
    assert "left out" not in words(visit, cca.TAB, left="hours,sleep", right="score")
    words(visit, shape.TAB, x="hours", y="score")
    assert shape.scene(View(visit.session)).n == 120
    assert "rows left out" in words(visit, shape.TAB, x="income")


def test_a_wide_table_has_a_picture_of_its_principal_components(opened, faults):
    visit = opened(file=faults / "spectra_wide.csv")
    assert "of 20 rows stand" in words(visit, four_views.TAB, x="(pc1)")
    charts = [panel["chart"] for panel in visit.render().panels]
    assert [charts[0].layout[axis]["title"]["text"][:3] for axis in ("xaxis", "yaxis")] == ["PC1", "PC2"]
    assert len(charts) == 4


@pytest.mark.parametrize("query", ["data=blood&leave=49,300", "data=nhanes&by=classical&loo=1&leave=49,300"])
def test_the_csv_has_the_numbers_on_screen_and_marks_rows_left_out(opened, query):
    visit = opened(query)
    saved, text = (
        pd.read_csv(io.BytesIO(b"".join(export.verdict_table(View(visit.session))))),
        words(visit, which_rows.TAB, sort="-t2"),
    )
    assert all(f"{t2:.2f}" in text for t2 in saved["T²"].nlargest(8))
    assert np.flatnonzero(saved["left out of the fit"] == "yes").tolist() == [48, 299]
    assert ((saved["T²"] > saved["limit"]) == (saved["verdict"] == "flagged")).all()


@pytest.mark.parametrize(
    ("method", "parts"), [("screened", ["straightened", "Little 1988"]), ("robust", ["MCD", "not Gaussian"])]
)
def test_the_page_and_the_report_carry_the_methods(cancer, method, parts):
    page, report = words(cancer, export.TAB, by=method), html.unescape(export.report(View(cancer.session)))
    paragraph = judge(View(cancer.session)).chosen.methods()
    assert (paragraph in page, paragraph in report, report.count("worth a look")) == (True, True, 1)
    assert all(part in paragraph for part in ("Mahalanobis", "missing cell", mv.__version__, *parts))


def test_dragging_alpha_never_refits_a_screen(cancer):
    words(cancer, which_rows.TAB)
    with progress.listen((stages := []).append):
        words(cancer, which_rows.TAB, alpha="0.05")
        assert stages == []
        words(cancer, which_rows.TAB, asis="mean area")
    assert "Measuring the rows: 0%" in stages


@pytest.mark.parametrize("name", ["third", "spectra_wide"])
def test_a_textbook_test_that_cannot_be_trusted_offers_the_screen(opened, faults, name):
    text = words(opened(file=faults / f"{name}.csv"), which_rows.TAB, by="classical")
    assert ("Screen this table" in text, "flagged and refit" in text) == (True, False)


def test_a_selection_is_compared_with_its_own_group_when_rows_are_judged_within_groups(opened):
    others = mv.example("iris").data.loc[4:50]
    text = words(opened("data=iris&within=1"), why.TAB, sel="1,2,3")
    column = re.search(r"differ most in (\w+)", text)[1]
    assert f"against {others[column].median():g} in the other rows of the same species" in text


def test_why_explains_the_row_that_was_asked_for(opened):
    visit = opened("data=penguins", why.TAB)
    words(visit, why.TAB, sel="4")
    assert "no verdict to explain for row 4" in visit.render().panels[0]["problem"]
    words(visit, why.TAB, sel="")
    visit.apply("cell", "0,2")
    t2 = judge(View(visit.session)).chosen.t2
    assert f"In row {pd.Series(t2).nlargest(3).index[-1] + 1}, " in words(visit, why.TAB)
