"""Files of the kinds that real tables come in. All are made up."""

import gzip
import io
import uuid
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import mvlib as mv
from mvlib.data import limits
from mvlib.errors import LimitError

FILES = Path(__file__).parents[1] / "faults" / "reading"
PARTS = ["length_mm", "width_mm", "height_mm", "mass_g", "hardness", "moisture_pct"]
THREE, FUNDS = ["width", "mass", "temp"], ["fund_a", "fund_b", "fund_c"]


def read(name, **options):
    return mv.read_table(FILES / name, **options)


def choices(table):
    return " ".join(note for note in table.notes if note.kind == "choice")


@pytest.mark.parametrize(
    ("name", "rows", "variables"),
    [
        ("second_table_same_header.csv", 36, FUNDS),
        (
            "two_numeric_header_rows.csv",
            20,
            ["900.0", "921.5", "945.0", "970.5", "998.0", "1027.5", "1059.0", "1092.5"],
        ),
        ("year_row_above_names.csv", 20, ["young", "middle", "old"]),
        ("numbers_as_names.csv", 20, ["5", "10", "20"]),
        ("numbered_row_above_names.csv", 20, ["Entered", "Won", "Lost"]),
        ("chart_sheet.xls", 20, THREE),
        ("summary_sheet_first.xlsx", 40, THREE),
        ("logger_station_line.dat", 20, ["Air_Avg", "Soil_Avg", "Moist_Avg"]),
        ("units_as_names.xlsx", 20, ["Supply", "Supply per head", "Green share"]),
        ("comment_as_header.txt", 20, ["peak", "mean", "wind"]),
        ("two_row_names.csv", 20, [f"{a} {b}" for a in ("Close", "High", "Low") for b in ("AAA", "BBB")]),
        ("summary_rows_own_words.xlsx", 30, FUNDS),
        ("unlabelled_min_max.xlsx", 30, list("abc")),
        ("numbered_footnotes.xlsx", 20, list("abc")),
        ("type_rows_as_data.tab", 20, THREE),
        ("company_named_total.csv", 6, ["revenue", "staff"]),
        ("flags_after_numbers.tsv", 20, ["2020", "2021", "2022"]),
        ("dose.csv", 120, PARTS),
        ("barcode.csv", 120, PARTS),
        ("time_codes_selected.csv", 40, ["temp", "rain", "wind"]),
        ("cp1251.csv", 60, ["Length", "Масса", "Temp"]),
        ("euc_kr.csv", 20, ["길이", "무게", "온도"]),
        ("gbk.csv", 20, ["产值", "人口", "面积"]),
        ("int8.parquet", 200, ["x", "y", "score"]),
        ("packed.csv.gz", 20, list("abc")),
        ("arff.arff", 20, THREE),
    ],
)
def test_the_table_is_found(name, rows, variables):
    table = read(name)
    assert (len(table.data), table.variables) == (rows, variables)


def test_another_table_is_offered_and_can_be_chosen():
    table = read("second_table_same_header.csv")
    assert "1 other table: lines 41 to 43 (3 rows)" in choices(table)
    other = table.reading.tables[1]
    for options in ({"table": other.table}, {"header": 40}, {"first_line": 41}):
        assert read("second_table_same_header.csv", **options).data["fund_a"].tolist() == [24.27, 13.01, 12.24]


def test_a_given_sheet_wins_even_if_it_is_the_first():
    assert read("summary_sheet_first.xlsx", sheet=0).reading.sheet == "Summary"


def test_given_lines_win_over_the_rule():
    table = read("summary_rows_own_words.xlsx", first_line=4, last_line=34)
    assert table.data["month"].iloc[[0, -2, -1]].tolist() == ["m2", "Average returns", "Volatility"]
    assert (table.variables, choices(table)) == (FUNDS, "")
    assert read("units_as_names.xlsx", header=2).variables == ["Petajoules", "Gigajoules", "%"]
    assert len(read("numbers_as_names.csv", header=0).data) == 21


def test_the_excerpt_marks_the_names_and_the_rows():
    lines = {line.number: line for line in read("logger_station_line.dat").reading.excerpt}
    assert [lines[number].part for number in (1, 2, 3, 4, 5, 24)] == ["", "names", "", "", "row", "row"]
    assert lines[1].cells[:2] == ["TOA5", "Field"]


def test_words_and_flags_do_not_cost_a_column_or_a_row():
    table = read("word_for_missing.txt")
    assert table.numeric == ["wind", "wave", "press", "temp"]
    assert set(table.bad_cells(table.numeric)["problem"]) == {"missing"}
    flagged = read("flags_after_numbers.tsv")
    assert (flagged.data.loc[6, "2021"], len(flagged.bad_cells(flagged.numeric))) == (5863, 1)
    assert "'231 224' is not a number" in " ".join(read("two_numbers_in_a_cell.xlsx").notes)


@pytest.mark.parametrize("levels", [["10 mg", "20 mg", "Placebo"], ["1A", "2A", "1B"]])
def test_doses_are_groups_unless_the_user_says_otherwise(levels):
    text = "g,x,y\n" + "".join(f"{levels[k % 3]},{k * 7 % 11}.5,{k * 5 % 13}.5\n" for k in range(30))
    table = mv.read_table(text.encode())
    assert (table.categories, table.data["g"].unique().tolist()) == (["g"], levels)
    assert mv.read_table(text.encode(), roles={"g": "variable"}).data["g"].count() == 20


def test_each_role_can_be_given():
    roles = {"hardness": "ignored", "mass_g": "label", "barcode": "variable", "line": "group"}
    table = read("barcode.csv", roles=roles)
    assert table.variables == ["barcode", "length_mm", "width_mm", "height_mm", "moisture_pct"]
    assert (table.label, table.categories[0]) == ("mass_g", "line")
    months = read("second_table_same_header.csv", roles={"Row name": "date"})
    assert months.data.loc[2, months.date] == pd.Timestamp("2020-02-01")
    for wrong, words in [
        ({"line": "date"}, "is a date"),
        ({"nope": "label"}, "no column"),
        ({"line": "x"}, "not a role"),
    ]:
        with pytest.raises(mv.DataError, match=words):
            read("barcode.csv", roles=wrong)


def test_the_order_of_day_and_month_can_be_given():
    text = b"date,x\n01/02/2024,1\n03/04/2024,5\n"
    assert [mv.read_table(text, day_first=first).data.loc[1, "date"].month for first in (True, False)] == [2, 1]


def test_a_repeated_code_is_analysed_as_missing_and_stays_in_the_data():
    table, frame = read("code_minus_99_99.csv"), pd.read_csv(FILES / "code_minus_99_99.csv", na_values=[-99.99])
    assert (table.data["b"].min(), table.missing_codes) == (-99.99, {"b": -99.99})
    np.testing.assert_allclose(mv.fit(table).mean, frame.dropna().mean())
    assert mv.fit(read("code_minus_99_99.csv", missing_codes=[])).n == 60
    assert mv.fit(read("code_minus_99_99.csv", missing_codes={"a": 10.21, "b": [-99.99, 3.51]})).n == 39


@pytest.mark.parametrize(
    ("code", "centre", "is_code"),
    [(-200, 10, True), (-9.99, 10, True), (-1, 10, True), (9999, 10, True), (0, 50, False), (-1, 3, False)],
)
def test_what_counts_as_a_code(code, centre, is_code):
    values = np.random.default_rng(0).normal(centre, 2, (200, 2)).round(0 if centre == 3 else 2).clip(0)
    values[:10, 0] = code
    assert mv.Table.from_frame(pd.DataFrame(values, columns=["x", "y"])).codes == ({"x": [code]} if is_code else {})


def test_a_long_table_is_offered_for_spreading():
    table = read("long_format.csv")
    assert "can be spread" in table.notes[-1]
    expected = pd.read_csv(FILES / "long_format.csv").pivot(index="day", columns="substance", values="value")
    wide = table.spread()
    assert (wide.variables, wide.date) == (["no2", "pm25", "o3"], "day")
    np.testing.assert_array_equal(wide.data[wide.variables], expected[wide.variables])
    assert wide.cells().loc[1].tolist() == ["2024-03-01", "35.33", "9.21", "64.27"]
    assert read("dose.csv").long is None


@pytest.mark.parametrize("name", ["tz.csv", "dose.csv", "time_codes_selected.csv", "code_minus_99_99.csv"])
def test_a_download_has_the_cells_as_they_were_written(name):
    back, original = (pd.read_csv(file, dtype=str) for file in (io.BytesIO(mv.to_csv(read(name))), FILES / name))
    pd.testing.assert_frame_equal(back, original)


def test_a_long_file_keeps_every_digit_for_its_download():
    text = "x,y\n" + "".join(f"{k % 97}.50,-{k % 13}.10 mm\n" for k in range(400_000))
    cells = mv.read_table(text.encode()).cells()
    assert cells.iloc[200_001].tolist() == [f"{200_001 % 97}.50", f"-{200_001 % 13}.10 mm"]


@pytest.mark.parametrize("kind", ["xls", "xlsx", "ods"])
def test_workbooks_saved_by_libreoffice(kind):
    """A hidden first sheet, a merged title, merged group labels, a hidden row, a formula for the mean, a footnote."""
    table = mv.read_table(Path(__file__).with_name("workbooks") / f"libreoffice.{kind}")
    assert (table.reading.sheet, table.variables, table.date) == ("Parts", ["length", "mass", "share"], "made")
    assert table.data["line"].tolist() == ["North"] * 6 + ["South"] * 6
    assert table.data.loc[1, table.variables].tolist() == [120.35, 857.4, 0.022]
    assert "line 16, as a summary" in choices(table)
    assert ("hides line 6" in choices(table)) == (kind != "xls")


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_zip_of_one_table_is_opened():
    text = (FILES / "dose.csv").read_bytes()
    assert mv.read_table(zipped(table=text, README="About this table")).variables == PARTS
    with pytest.raises(mv.DataError, match="holds a and b"):
        mv.read_table(zipped(a=text, b=text))


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped(table=text)])
def test_the_limit_counts_the_unpacked_size(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(LimitError, match="unpacked"):
        mv.read_table(pack(b"1,2\n" * 10_000))


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_keep_their_labels_and_gaps(tmp_path, write):
    frame = pd.DataFrame({"x": [1.5, np.nan, 3], "y": [2.5, 1, 7], "sex": [1, 2, 1]})
    write(frame, path := tmp_path / "table", variable_value_labels={"sex": {1: "f", 2: "m"}})
    pd.testing.assert_frame_equal(
        mv.read_table(path).data.reset_index(drop=True), frame.assign(sex=["f", "m", "f"]), check_dtype=False
    )
    with pytest.raises(mv.DataError, match="damaged"):
        mv.read_table(path.read_bytes()[:150])


def test_parquet_identifiers_periods_and_intervals_are_no_variables():
    frame = pd.DataFrame({"x": [1.5, 2, 4], "p": pd.period_range("2020-02", periods=3, freq="M")})
    table = pa.Table.from_pandas(frame.assign(i=pd.interval_range(0, 3)))
    file = io.BytesIO()
    pq.write_table(table.append_column("u", pa.array([uuid.UUID(int=k).bytes for k in range(3)], pa.uuid())), file)
    table = mv.read_table(file)
    assert table.numeric == ["x"]
    assert table.cells().loc[1, "p"] == "2020-02"


def test_a_very_long_cell_is_read():
    assert len(mv.read_table(f'x,y,t\n1,2,"{"a" * 200_000}"\n3,5,b\n4,1,c\n'.encode()).data.loc[1, "t"]) == 200_000


@pytest.mark.parametrize("seed", range(30))
def test_a_clean_table_keeps_every_row_even_with_an_outlier_at_an_end(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(5, 60), rng.integers(2, 7)
    frame = pd.DataFrame(rng.lognormal(2, 1, (n, p)).round(seed % 3), columns=list("abcdef"[:p]))
    frame.iloc[-(seed % 2)] *= 100
    if seed % 5 < 2:
        frame.insert(0, "part", [f"P-{k}" for k in range(n)])
    table = mv.read_table(frame.to_csv(index=False, sep=",;\t "[seed % 4]).encode())
    np.testing.assert_array_equal(table.data[table.numeric], frame.select_dtypes("number"))


def lines(count, label="S{}", width=2, seed=0):
    values = np.random.default_rng(seed).normal(20, 3, (count, width)).round(2)
    return "".join(",".join([label.format(k), *map(str, row)]) + "\n" for k, row in enumerate(values))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("id,a,b\n" + lines(12) + "\nQC,19.1,20.4\n" + lines(8, "T{}"), 21),
        ("id,a,b\n" + lines(6) + "\n" + lines(3, "Control", seed=1), 9),
        ("id,a,b,c\nS9,BDL,BDL,0.4\n" + lines(10, width=3) + "S11,20.2,ERR,ERR\n", 12),
        ("id,a,b,c\n" + lines(10, width=3) + "S10,broken,lost,absent\n" + lines(12, width=3), 23),
        ("id,a,b\n" + lines(2) + "\nid,a,b\n" + lines(2), 4),
        ("id,a,b\n" + lines(12) + "\nid,x,y\n" + lines(12) + "\nid,a,b\n" + lines(12), 12),
        ("height, weight\n170,65\n180,72\n165,58\n", 3),
    ],
    ids=range(7),
)
def test_odd_rows_stay_in_and_the_lines_found_can_be_given_back(text, rows):
    table = mv.read_table(text.encode())
    assert (len(table.data), len(table.variables) > 1) == (rows, True)
    given = {option: getattr(table.reading, option) for option in ("header", "first_line", "last_line")}
    pd.testing.assert_frame_equal(mv.read_table(text.encode(), **given).data, table.data)


def test_a_long_line_deep_in_a_file_is_noticed():
    text = "id,a,b\n" + lines(5000) + "S1,1.5,2.5,,7.5\n" + lines(5000)
    assert "more cells than there are columns" in choices(table := mv.read_table(text.encode()))
    assert table.cells().loc[5001, "b"] == "2.5,,7.5"


def test_a_download_keeps_the_decimal_comma():
    table = mv.read_table(b"a;b\n1,5;2\n2,5;7\n")
    assert mv.to_csv(table.cells().assign(t=0.25), like=table).decode("utf-8-sig").split()[1] == '"1,5";"2";"0,25"'
