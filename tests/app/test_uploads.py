"""Replacing a file, and giving its columns their roles."""

from pathlib import Path

import pandas as pd
import pytest

from covariance_explorer.lessons.outliers import verdicts
from covariance_explorer.shell import column_forms, roles
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import Upload
from mvlib import Baseline, DataError, load_baseline, save_baseline, screen
from mvlib.data.pictures import example_picture

FAULTS = Path(__file__).parents[1] / "faults"
DOSE = (FAULTS / "reading" / "dose.csv").read_bytes()


@pytest.fixture
def session():
    session = Session()
    session.open("dose.csv", DOSE)
    return session


def test_a_corrected_file_keeps_the_choices_that_apply_and_says_what_changed(session):
    session.update({s.VARIABLES: ("length_mm", "mass_g", "hardness"), s.LOG: ("mass_g",), verdicts.LEFT_OUT: (3,)})
    session[s.PAGE] = 2
    session.open("dose.csv", DOSE.replace(b"849.98", b"850.98"))
    assert (session.data.names, session[verdicts.LEFT_OUT], session[s.PAGE]) == (
        ["length_mm", "log(mass_g)", "hardness"],
        (3,),
        0,
    )
    assert (
        session.news == "dose.csv was replaced: 1 cell changed (mass_g in row 1 is now 850.98). Your choices were kept."
    )
    session.open("dose.csv", DOSE.replace(b"hardness", b"hard").rsplit(b"\n", 2)[0])
    assert (session.data.variables, session[verdicts.LEFT_OUT]) == (["length_mm", "mass_g", "hard"], ())
    assert "119 rows instead of 120, it gains hard and it loses hardness" in session.news
    assert "as far as they apply: variables and rows left out of the fit" in session.news


def test_a_corrected_workbook_keeps_its_sheet(session, tmp_path):
    for scale, options in ((1, {"sheet": "B"}), (2, None)):
        with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
            for name, values in (("A", [1, 2, 4]), ("B", [5, 9, 6])):
                (scale * pd.DataFrame({"x": values, "y": [3, 1, 2]})).to_excel(book, sheet_name=name, index=False)
        session.open("book.xlsx", path.read_bytes(), options)
    assert session.data.table.data["x"].tolist() == [10, 18, 12]


def test_options_that_would_misread_the_corrected_file_are_dropped(session):
    session.open("a.csv", b"x;y\n1,234;5\n2,345;6\n3,456;4\n9,000;1\n", {"decimal": ",", "last_line": 4})
    session.open("a.csv", b"x;y\n1.5;5\n2.5;6\n3.5;4\n4.5;2\n5.5;2\n")
    assert session.data.table.data["x"].tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert "as far as they apply: last row and decimal mark" in session.news


def test_an_unrelated_file_of_the_same_name_starts_afresh(session):
    session.open("dose.csv", DOSE, {"header": 1, "last_line": 50})
    session.open("dose.csv", b"Title\n\na,b\n1,2\n3,7\n")
    assert (session.data.variables, session.upload.options, session.news) == (["a", "b"], {}, "")


def test_a_file_with_no_numbers_is_opened_only_on_request(session):
    session.open("words.csv", (FAULTS / "text_only.csv").read_bytes())
    assert session.upload.name == "dose.csv"
    session.open("words.csv", session.failed.content, session.failed.choices["Open it anyway"])
    assert session.upload.name == "words.csv"


def test_a_column_has_one_role_at_a_time(session):
    roles.give(session, "label", "mass_g")
    assert "mass_g" not in session.data.variables
    roles.give(session, "variable", ["mass_g", "treatment"])
    assert (session.data.variables, session.data.label) == (["treatment", "mass_g"], None)
    assert set(session.data.values[:2, 0]) == {10, 20}
    for role, column, words in [
        ("group", "hardness", "2 to 30"),
        ("date", "mass_g", "is a date"),
        ("variable", ["part_id"], "no numbers"),
    ]:
        with pytest.raises(DataError, match=words):
            roles.give(session, role, column)
    assert session.failed is None
    roles.give(session, "date", "(none)")
    assert session.data.dates is None
    roles.give(session, "date", "date")
    assert session.data.dates is not None


def test_missing_codes_can_be_typed(session):
    roles.set_codes(session, "849.98,62.7")
    assert session.data.table.codes == {"mass_g": [849.98], "hardness": [62.7]}


def test_forgetting_reaches_a_picture_that_the_duplicate_has_since_removed(session):
    session.picture = "mine.png", example_picture().copy()
    duplicate = Session()
    duplicate.take_files(session)
    duplicate.picture = None
    duplicate.forget()
    assert not session.has_files


def test_a_long_table_is_spread_by_the_keys_that_the_user_chose(session):
    session.open("long.csv", (FAULTS / "reading" / "long_wrong_key.csv").read_bytes())
    with pytest.raises(DataError, match="at least one key"):
        roles.spread(session, session.upload, {"names": "area", "values": "rate", "keys": []})
    roles.spread(session, session.upload, {"names": "area", "values": "rate", "keys": ["sex", "field", "hobby"]})
    assert (session.data.variables, session.data.n) == (["Z01", "Z02", "Z03", "Z04", "Z05"], 32)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (b"name,a,b\nAnn,1,2\nBob,3,5\n", "All 2 columns of measurements are analysed."),
        (b"name,a,b,id\nAnn,1,2,7\nBob,3,5,4\n", "2 of 4 columns are analysed. Left out: id."),
        (b"name,a,k\nAnn,1,5\nBob,3,5\n", "1 of 3 columns is analysed. Left out: k."),
        (b"a\n1\n3\n", "The one column of measurements is analysed."),
    ],
)
def test_the_columns_in_use_are_counted(session, text, sentence):
    session.open("table.csv", text)
    assert column_forms.in_use(session.data) == sentence


def test_a_view_that_loses_most_rows_names_the_columns_to_blame(session):
    assert not any("complete rows" in note for note in session.data.notes(None, True))
    session.open("soil.csv", (FAULTS / "reading" / "half_empty_results.csv").read_bytes())
    assert "most blanks are in plant_a and plant_b" in session.data.notes(None, True)[0]


def test_one_new_sample_is_spread_like_the_first_file(session):
    content = (FAULTS / "reading" / "long_analyst.csv").read_bytes()
    session.open("lab.csv", content)
    session.open("lab.csv", content, {"spread": session.data.table.long._asdict()})
    one = Upload.like("new.csv", b"\n".join(content.splitlines()[:5]), session.upload.options, session.data.variables)
    assert one.table.data.loc[1, session.data.variables].tolist() == [137.43, 100.62, 4.18, 6.7]
    saved = save_baseline(Baseline.of(screen(session.data.table), reading=session.upload.lasting_options))
    assert load_baseline(saved).reading == session.upload.options
