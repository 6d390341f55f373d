import numpy as np
import pandas as pd
import pytest

from mvlib.data.read import read_table
from mvlib.data.reading import Reading
from mvlib.data.table import Table

NOISE = np.random.default_rng(0).normal(size=(12, 2))
RISING = [3, 5, 6, 10, 11, 15, 20, 22, 23, 30, 41, 50]


def beside_noise(**columns):
    return Table.from_frame(pd.DataFrame(NOISE, columns=["x", "y"]).assign(**columns))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Rk", range(1, 13)),
        ("PassengerId", RISING),
        ("sample_no", RISING),
        ("subject", [1, 2, 3] * 4),
        ("year", [2007, 2008] * 6),
        ("date", range(45_000, 45_012)),
        ("pressure", [101.3] * 12),
        ("sparse", [1, 2] + [np.nan] * 10),
    ],
)
def test_a_column_that_measures_nothing_starts_unselected(name, values):
    table = beside_noise(**{name: values})
    assert (table.variables, table.numeric) == (["x", "y"], ["x", "y", name])
    assert table.notes[0].startswith(name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("height", range(58, 70)),
        ("age", range(1, 13)),
        ("price index", RISING),
        ("Reynolds number", RISING),
        ("lipid", RISING),
        ("NO", [4, 7, 4] * 4),
    ],
)
def test_a_sorted_or_whole_measurement_stays_selected(name, values):
    assert name in beside_noise(**{name: values}).variables


def test_a_count_from_one_stays_selected_beside_a_single_variable():
    assert Table.from_frame(pd.DataFrame({"t": range(1, 13), "y": NOISE[:, 0]})).variables == ["t", "y"]


def test_no_more_than_500_columns_start_selected():
    table = Table.from_frame(pd.DataFrame(np.random.default_rng(0).normal(size=(3, 502))))
    assert (len(table.variables), len(table.numeric)) == (500, 502)
    assert "500 and 501 start unselected" in table.notes[0]


def test_label_date_and_categories_are_found():
    table = beside_noise(
        cylinders=[4, 6] * 6, kind=list("abc") * 4, name=list("abcdefghijkl"), when=pd.date_range("2020", periods=12)
    )
    assert (table.label, table.date, table.categories) == ("name", "when", ["kind", "cylinders"])


def test_a_frame_gets_row_numbers_and_distinct_names_and_is_left_alone():
    frame = pd.DataFrame([[1, 2, 3], [4, 6, 5]], columns=[0, 0, "0 (2)"], index=["a", "a"])
    data = Table.from_frame(frame).data
    assert (list(data.columns), list(data.index), data.index.name) == (["0", "0 (3)", "0 (2)"], [1, 2], "row")
    assert list(frame.index) == ["a", "a"]


def test_bad_cells_are_listed_by_row_as_written():
    table = read_table(b"a,b\n1,oops\n?,2\n-inf,3\n4,\n5,6\n")
    assert table.bad_cells(["a", "b"]).to_dict("list") == {
        "row": [1, 2, 3, 4],
        "column": ["b", "a", "a", "b"],
        "problem": ["not a number", "missing", "infinite", "missing"],
        "text": ["oops", "?", "-inf", ""],
    }
    assert list(table.bad_cells([]).columns) == ["row", "column", "problem", "text"]


def test_a_lone_code_is_reported_and_can_be_treated_as_missing():
    text = b"a,b\n1,2\n-999,3\n2,oops\n3,1\n2,5\n4,4\n"
    table = read_table(text)
    assert (table.missing_codes, table.codes) == ({"a": -999.0}, {})
    treated = read_table(text, missing_codes=table.missing_codes)
    assert treated.bad_cells(["a"]).to_numpy().tolist() == [[2, "a", "missing", "-999"]]
    assert "2 of 6 rows have missing or infinite cells: 2, 3." in treated.notes
    assert treated.as_written().loc[2:3].to_numpy().tolist() == [[-999, 3], [2, "oops"]]


def test_999_among_similar_values_is_not_a_code():
    assert beside_noise(mass=[*range(700, 975, 25), 999]).missing_codes == {}


def test_names_are_escaped_in_a_notebook():
    table = beside_noise(**{"<b>": RISING})
    assert "<b>" in repr(table)
    assert "<b>" not in table._repr_html_()


def test_a_reading_is_one_line():
    assert str(Reading("text", "cp932", ";", ",", 3)) == (
        "Read as text in cp932, separated by semicolons, decimal comma, names on line 3."
    )
