"""The New rows tab, and the tabs that follow its baseline."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from covariance_explorer.lessons.outliers import export, forms, new_rows, verdicts, which_rows, why
from covariance_explorer.lessons.outliers.snippet import snippet
from covariance_explorer.lessons.overview import four_views
from covariance_explorer.shell import links
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import View

FAULTS = Path(__file__).parents[1] / "faults"


def second(visit, name):
    forms.take_second(visit.session, name, (FAULTS / name).read_bytes())


def flagged(visit):
    found = verdicts.judge(View(visit.session))
    return found.data.name_rows(np.flatnonzero(found.chosen.flags.fillna(False)))


def side(visit, tab):
    visit.show(tab)
    return " ".join(visit.render().side)


def saved(visit):
    return new_rows.TAB.downloads[0].make(View(visit.session))


def test_the_baseline_is_the_whole_file(opened):
    content = json.loads(saved(opened("tab=new", file=FAULTS / "march.csv")))
    assert (content["method"], content["models"][0]["n"]) == ("screened", 120)


def test_a_link_without_k_still_means_half_and_the_whole_table_is_named(opened):
    session = opened("data=drift&tab=new").session
    assert session[s.LAST] == 100
    session[s.LAST] = 0
    assert opened(links.query(session, [s.LAST])).session[s.LAST] == 0


@pytest.mark.parametrize("method", verdicts.METHOD.options)
def test_new_rows_are_judged_within_groups_and_every_tab_follows(opened, method, monkeypatch):
    visit = opened("new=file", file=FAULTS / "lines_march.csv")
    visit.session.update({verdicts.METHOD: method, verdicts.WITHIN: True, s.LOG: ("mass_g",)})
    second(visit, "lines_april.csv")
    assert "Q-1009 (row 9)" in flagged(visit)
    visit.session[s.SELECTED] = (9,)
    assert "In Q-1009 (row 9), log(mass_g) is" in side(visit, why.TAB)
    for tab in (which_rows.TAB, new_rows.TAB, export.TAB):
        assert "lines_april.csv, against lines_march.csv" in side(visit, tab)
    view = View(visit.session)
    table = pd.read_csv(io.BytesIO(b"".join(export.verdict_table(view))))
    assert table.loc[8, ["part_id", "verdict"]].tolist() == ["Q-1009", "flagged"]
    assert "The baseline is lines_march.csv" in export.report(view)
    monkeypatch.chdir(FAULTS)
    exec(snippet(view, verdicts.judge(view)), names := {})
    np.testing.assert_allclose(names["new"].t2, table["T²"])


def test_a_typing_error_in_the_baseline_hides_nothing(opened):
    visit = opened("new=file", file=FAULTS / "typo_march.csv")
    second(visit, "heavy_april.csv")
    assert "Q-1025 (row 25)" in flagged(visit)


def test_a_robust_baseline_is_not_masked(opened):
    visit = opened(file=FAULTS / "masked_baseline.csv")
    visit.session.update({verdicts.METHOD: "robust", s.LAST: visit.session.data.n // 2})
    found = verdicts.judge(View(visit.session))
    assert 18 <= found.chosen.flags[found.own.stop :].sum() <= 24


@pytest.mark.parametrize("method", verdicts.METHOD.options)
def test_a_shift_is_the_headline_and_the_rows_after_it_are_one_period(opened, method):
    visit = opened(file=FAULTS / "leak.csv")
    for tab in (four_views.TAB, which_rows.TAB):
        assert "temp shifts by 56 standard deviations at row 91" in side(visit, tab)
        assert "Use rows 1 to 90 as the baseline" in side(visit, tab)
    visit.session.update({s.LAST: 90, verdicts.METHOD: method})
    text = side(visit, new_rows.TAB)
    assert "10 of 10 rows" in text
    assert "row 91 to row 100" in text
    assert re.search("leak(, | and )(press and )?temp", text)
    assert "by every row of the fit it should be 0" in side(visit, why.TAB)


def test_a_saved_baseline_remembers_its_sheet_and_asks_for_a_file(opened):
    first = opened()
    first.session.open("march.xlsx", (FAULTS / "plants_march.xlsx").read_bytes(), {"sheet": "Plant B"})
    visit = opened("new=saved", new_rows.TAB)
    forms.take_baseline(visit.session, "baseline.json", saved(first).encode())
    assert "Now drop in the file of new rows" in visit.render().panels[0]["problem"]
    second(visit, "plants_april.xlsx")
    assert visit.session.second.table.reading.sheet == "Plant B"
    assert 3 <= len(flagged(visit)) <= 5


def test_a_wholly_blank_column_leaves_a_verdict_from_the_others(opened):
    visit = opened("new=file", new_rows.TAB, FAULTS / "march.csv")
    content = pd.read_csv(FAULTS / "heavy_april.csv").assign(hardness=None).to_csv(index=False)
    forms.take_second(visit.session, "april.csv", content.encode())
    for method in verdicts.METHOD.options:
        visit.session[verdicts.METHOD] = method
        assert " of 60 rows" in side(visit, new_rows.TAB)
