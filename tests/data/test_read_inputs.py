"""The sample files: one table saved in many ways, and awkward tables."""

import json
from pathlib import Path

import numpy as np
import pytest

from mvlib.data.read import read_table
from mvlib.errors import DataError

INPUTS = Path(__file__).parents[1] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED["files"])
def test_every_ordinary_file_gives_the_same_table(name):
    table, expected = read_table(INPUTS / name), EXPECTED["files"][name]
    np.testing.assert_allclose(table.data[table.variables], EXPECTED["values"], rtol=1e-14)
    assert expected["numeric_columns"] in (None, table.variables)
    assert list(table.data.index) == list(range(1, 31))
    assert table.reading.encoding == expected["encoding"]
    assert table.bad_cells(table.variables).empty


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a_title_rows.csv", "lines 1 and 2, above the table: 'Bracket inspection'; 'Spring series, both lines'"),
        ("a_units_row.csv", "Left out line 2, above"),
        ("a_blank_rows.csv", "2 blank lines among the rows"),
        ("a_percent_currency.csv", "$ was removed from price"),
        ("a_percent_currency.csv", "% was removed from change_pct"),
        ("a_totals_footer.csv", "line 32, as a summary of other rows"),
        ("a_totals_footer.csv", "line 33, below the table: 'Note"),
        ("b_constant_column.csv", "pressure_kpa has one value only and was left out."),
        ("b_missing_cells.csv", "6 of 30 rows have missing or infinite cells: 2, 5, 9, 12, 21, 26."),
        ("b_missing_code.csv", "-999 in temp_c is treated as missing (3 cells)"),
        ("b_stray_text.csv", "mass_g, row 8: 'scale jammed' is not a number."),
        ("b_inf.csv", "ratio is infinite in rows 6 and 23, which counts as missing."),
        ("b_id_column.csv", "No. looks like a row number"),
        ("b_id_column.csv", "sample_id looks like an ID"),
        ("b_duplicate_headers.csv", "column 2 (another value) to 'value (2)' and column 4 (no name)"),
    ],
)
def test_notes_say_what_was_done(name, words):
    table = read_table(INPUTS / name)
    assert words in " ".join(table.notes)
    assert len(table.variables) == 4


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("b_one_row.csv", "Only 1 row was found; a covariance needs more."),
        ("b_header_only.csv", "The file has column names but no data rows."),
        ("b_empty.csv", "The file is empty."),
    ],
)
def test_too_little_data_is_refused(name, words):
    with pytest.raises(DataError, match=words):
        read_table(INPUTS / name)


@pytest.mark.parametrize("name", ["b_offset.csv", "b_scales.csv", "b_likert_ties.csv", "b_odd_names.csv"])
def test_odd_scales_and_names_are_ordinary_variables(name):
    table = read_table(INPUTS / name)
    assert ",".join(table.variables) == (INPUTS / name).read_text(encoding="utf-8").splitlines()[0]
    assert table.notes == []


def test_encoding_is_judged_on_the_whole_file():
    assert read_table(INPUTS / "a_cp932_late.csv").data.loc[30, "remark"] == "再測定済み"
