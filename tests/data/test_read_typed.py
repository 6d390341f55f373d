"""Parquet, SPSS, Stata and ARFF."""

import datetime
import decimal
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mvlib as mv
from mvlib.data import limits
from mvlib.data.isolation import parent
from mvlib.data.read.typed import read_typed
from tests.data.made_files import InProcess, parquet, saved, spss, stata

FILES = Path(__file__).parents[1] / "faults" / "reading"
TWO = pd.DataFrame({"x": [1.5, 2.5, 4.5], "y": [7.25, 1.25, 3.25]})
OFTEN = {1: "Never", 2: "Sometimes", 3: "Always"}
OFTEN_IN_GERMAN = {1: "nie", 2: "manchmal", 3: "immer"}
REGIONS = {1: "North", 2: "Low Countries", 3: "South"}


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(parent, "Process", InProcess)


def stored(data, kind, **roles):
    return read_typed(data, kind, roles)[0]


def test_parquet_keeps_types_and_row_names():
    frame = pd.DataFrame(
        {
            "x": [1.5, 2, 3],
            "n": pd.array([1, None, 3]),
            "serial": pd.array([2**60 + 1, None, 5]),
            "when": pd.date_range("2020", periods=3, tz="UTC"),
            "lists": [[1], [2], []],
            "bytes": [b"\xff", b"", b"a"],
        },
        index=["p", "q", "Total"],
    )
    table = mv.read_table(frame.to_parquet())
    assert (table.variables, table.date) == (["x", "n"], "when")
    assert table.data["Row name"].tolist() == ["p", "q", "Total"]
    assert table.data.loc[1, "serial"] == str(2**60 + 1)
    assert table.notes[0] == "Left out lists, records or binary data in lists and bytes."


@pytest.mark.parametrize(
    ("column", "first"),
    [
        (pa.array([0.5], pa.float32()), 0.5),
        (pa.array([2**60 + 1]), 2**60 + 1),
        (pa.array([3, None]), 3.0),
        (pa.array([decimal.Decimal("1.25")]), 1.25),
        (pa.array([datetime.timedelta(hours=25, milliseconds=500), None]), 90000.5),
        (pa.array([datetime.date(2024, 2, 1)]), pd.Timestamp("2024-02-01")),
        (pa.array([datetime.datetime(2024, 2, 1, 3)]), pd.Timestamp("2024-02-01 03:00")),
        (pa.array([True]), "true"),
        (pa.array([uuid.UUID(int=1).bytes], pa.uuid()), str(uuid.UUID(int=1))),
    ],
)
def test_each_parquet_type_is_a_number_a_date_or_text(column, first):
    frame, notes, _ = read_typed(saved(lambda file: pq.write_table(pa.table({"x": column}), file)), "Parquet", {})
    assert (frame["x"].tolist()[0], type(frame["x"].tolist()[0]), notes) == (first, type(first), [])


def test_empty_parquet_columns_and_cells_are_missing():
    empty = {"n": pa.nulls(2), "i": pa.nulls(2, pa.int8()), "u": pa.nulls(2, pa.uuid())}
    frame = stored(parquet(**empty), "Parquet")
    assert frame.isna().all(axis=None)
    assert frame["n"].dtype == float


def test_pandas_periods_are_text_in_a_process_that_does_not_know_them(monkeypatch):
    monkeypatch.undo()
    data = TWO.assign(p=pd.PeriodIndex(["2020-02", None, "2021-01"], freq="M")).to_parquet()
    assert stored(data, "Parquet")["p"].fillna("").tolist() == ["2020-02", "", "2021-01"]


@pytest.mark.parametrize("days", [-(10**6), 10**7])
def test_a_date_that_python_cannot_hold_is_damage(days):
    with pytest.raises(mv.DataError, match="damaged"):
        stored(parquet(x=pa.array([0, days], pa.date32())), "Parquet")


def test_parquet_without_a_flat_column_says_so():
    with pytest.raises(mv.DataError, match="no columns of numbers"):
        mv.read_table(parquet(x=[["a"], ["b"]]))


@pytest.mark.parametrize(
    ("index", "first_column"),
    [
        (pd.RangeIndex(2001, 2004, name="year"), {"year": [2001, 2002, 2003]}),
        (pd.RangeIndex(2001, 2004), {"": [2001, 2002, 2003]}),
        (pd.RangeIndex(3, name="trial"), {"trial": [0, 1, 2]}),
        (pd.Index([5, 1, 2]), {"": [5, 1, 2]}),
        (pd.RangeIndex(3), {"x": [1.5, 2.5, 4.5]}),
    ],
)
def test_a_parquet_index_is_a_column_unless_it_is_the_default(index, first_column):
    assert stored(TWO.set_axis(index).to_parquet(), "Parquet").iloc[:, :1].to_dict("list") == first_column


def test_the_range_of_a_table_that_was_since_filtered_is_no_column():
    table = pa.Table.from_pandas(TWO.set_axis(pd.RangeIndex(2001, 2004))).slice(1)
    assert list(stored(saved(lambda file: pq.write_table(table, file)), "Parquet")) == ["x", "y"]


def test_repeated_parquet_text_is_weighed_before_it_is_spelled_out(monkeypatch):
    data = parquet(x=["a" * 1000] * 1000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 500_000)
    with pytest.raises(mv.LimitError, match="unpacks") as refusal:
        mv.read_table(data)
    assert refusal.traceback[-2].name == "read_typed"


def test_the_labelled_ratings_of_a_stata_file_are_numbers():
    table = mv.read_table(FILES / "labelled_ratings.dta")
    assert table.variables == ["q1", "q2", "q3", "q4", "q5", "age", "income"]
    assert table.data.loc[1, ["q1", "q2"]].tolist() == [2, 3]
    assert "Labelled ratings are read as their numbers in q1, q2, q3, q4 and q5." in table.notes


def labelled(write, labels, count=1, codes=(3, 1, 2), **options):
    columns = {f"q{k}": codes for k in range(count)}
    return write(TWO.assign(**columns), variable_value_labels=dict.fromkeys(columns, labels), **options)


@pytest.mark.parametrize(("write", "kind"), [(spss, "SPSS"), (stata, "Stata")])
@pytest.mark.parametrize(
    ("labels", "count", "first"),
    [
        (OFTEN, 1, 3),
        ({1: "worst", 2: "2", 3: "3"}, 1, 3),
        (OFTEN_IN_GERMAN, 3, 3),
        ({1: "Refused"}, 1, 3),
        (REGIONS, 1, "South"),
        (REGIONS, 2, "South"),
        ({code: f"Country {code}" for code in range(1, 30)}, 3, "Country 3"),
    ],
)
def test_ratings_are_numbers_and_other_labels_are_groups(write, kind, labels, count, first):
    assert stored(labelled(write, labels, count), kind)["q0"][0] == first


def test_two_labels_make_groups_and_a_gap_stays_a_gap():
    frame, notes, _ = read_typed(labelled(spss, {1: "Agree", 2: "Disagree"}, 3, (2, 1, np.nan)), "SPSS", {})
    assert (frame["q0"].fillna("").tolist(), notes) == (["Disagree", "Agree", ""], [])


@pytest.mark.parametrize(
    ("labels", "count", "level", "first"),
    [(REGIONS, 1, "ordinal", 3), (OFTEN, 1, "nominal", 3), (REGIONS, 3, "nominal", "South")],
)
def test_the_level_in_spss_decides_what_the_words_do_not(labels, count, level, first):
    assert stored(labelled(spss, labels, count, variable_measure={"q0": level}), "SPSS")["q0"][0] == first


def test_a_role_chooses_between_codes_and_labels():
    assert mv.read_table(labelled(stata, REGIONS), roles={"q0": "variable"}).data["q0"].tolist() == [3, 1, 2]
    assert stored(labelled(stata, {1: "Never"}), "Stata", q0="group")["q0"].tolist() == ["3", "Never", "2"]


def test_groups_keep_their_codes_if_there_would_be_too_few_numbers():
    data = spss(TWO.assign(y=[3, 1, 2], name=list("abc")), variable_value_labels={"y": REGIONS})
    assert stored(data, "SPSS")["y"].tolist() == [3, 1, 2]


def test_text_in_spss_takes_its_labels():
    data = spss(TWO.assign(sex=list("fmx")), variable_value_labels={"sex": {"f": "female", "m": "male"}})
    assert stored(data, "SPSS")["sex"].tolist() == ["female", "male", "x"]


@pytest.mark.parametrize(
    ("display", "number", "day"),
    [
        ("%td", 21915, "2020-01-01"),
        ("%tw", 3121, "2020-01-08"),
        ("%tm", 721, "2020-02-01"),
        ("%tq", 241, "2020-04-01"),
        ("%th", 121, "2020-07-01"),
        ("%ty", 2020, "2020-01-01"),
    ],
)
def test_stata_periods_are_dates(display, number, day):
    table = mv.read_table(stata(TWO.assign(t=[number, number + 1, np.nan]), variable_format={"t": display}))
    assert (table.variables, table.date, table.data.loc[1, "t"]) == (["x", "y"], "t", pd.Timestamp(day))


@pytest.mark.parametrize("display", ["TIME8", "DTIME11"])
def test_spss_durations_are_seconds(display):
    data = spss(TWO.assign(t=[90_000.5, 61, 7]), variable_format={"t": display})
    assert mv.read_table(data).data["t"].tolist() == [90_000.5, 61, 7]


@pytest.mark.parametrize("display", ["DATE11", "EDATE10", "DATETIME20", "MOYR8"])
def test_spss_dates_are_dates(display):
    dates = stored(spss(TWO.assign(t=[13_797_216_000, np.nan, 0]), variable_format={"t": display}), "SPSS")["t"]
    assert dates.tolist() == [pd.Timestamp("2020-01-01"), pd.NaT, pd.Timestamp("1582-10-14")]


def arff(rows, *attributes):
    lines = ["% about", "@RELATION r", *(f"@ATTRIBUTE {one}" for one in attributes or ["x real", "t string"])]
    return "\n".join([*lines, "@DATA", rows]).encode()


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ("1,a\n2,?", ["a", ""]),
        ("1, 'a, b'\n\n% none\n2,'it\\'s \"so\"'", ["a, b", 'it\'s "so"']),
        ('% \'quoted\'\n1,"a, b"\n2,"it\'s"', ["a, b", "it's"]),
        ("1 ,a ,\r\n2,é,\r\n", ["a", "é"]),
        ("1\t'a b'\n2   c", ["a b", "c"]),
    ],
)
def test_the_rows_of_arff_are_csv(rows, texts):
    assert stored(arff(rows), "ARFF").fillna("").to_dict("list") == {"x": [1, 2], "t": texts}


def test_arff_names_may_be_quoted_and_levels_stay_text():
    frame = stored(arff("1,2,3", "'sepal length' NUMERIC", '"it\\"s" integer', "class{3,4}"), "ARFF")
    assert frame.to_dict("list") == {"sepal length": [1], 'it"s': [2], "class": ["3"]}


@pytest.mark.parametrize(("declared", "cell"), [("date", "2024-02-01T03:04:05"), ("date 'dd/MM/yy'", "01/02/24")])
def test_arff_dates_follow_their_format(declared, cell):
    assert stored(arff(cell, f"t {declared}"), "ARFF")["t"][0].date() == datetime.date(2024, 2, 1)


def test_a_word_among_arff_numbers_is_named():
    table = mv.read_table(arff("1.5,2\njammed,3\n2.5,7\n3.5,1", "x real", "y real"))
    assert table.bad_cells(["x"]).to_numpy().tolist() == [[2, "x", "not a number", "jammed"]]


def test_arff_may_be_in_another_encoding():
    data = arff("1,да").decode().encode("koi8-r")
    assert read_typed(data, "ARFF", {}, "koi8-r")[0]["t"][0] == "да"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ((FILES / "decimal_commas.arff").read_bytes(), "Line 5 has too many cells: 4, where the ARFF file declares 2"),
        (arff("1,a\n\n2"), "Line 8 has too few cells"),
        (arff("{0 1, 1 a}"), "sparse"),
        (arff("1", "bag relational"), "relational"),
        (arff(""), "no data rows"),
        (b"@relation r\n@attribute x real\n", "no @data"),
        (b"@relation r\n@data\n1\n", "no @attribute"),
    ],
)
def test_arff_that_cannot_be_read_names_its_cause(data, words):
    with pytest.raises(mv.DataError, match=words):
        mv.read_table(data)


def test_an_answer_off_the_scale_is_missing_and_stays_in_the_data():
    labels = {1: "Très souvent", 2: "Assez souvent", 3: "Rarement", 4: "Jamais", 8: "Ne sait pas"}
    frame = pd.DataFrame({"q": [1, 4, 8, 2, 3, 2], "x": [1.5, 2, 7, 4, 3, 9], "wide": [0, 50, 100, 50, 0, 0]})
    wide = {0: "never", 50: "sometimes", 100: "always"}
    content = spss(frame, variable_value_labels={"q": labels, "wide": wide}, variable_measure={"q": "nominal"})
    table = mv.read_table(content)
    assert (table.variables, table.codes, table.data["q"].max()) == (["q", "x", "wide"], {"q": [8]}, 8)
    assert mv.read_table(content, missing_codes=[]).codes == {}


def test_yes_and_no_are_groups_even_beside_a_code_for_no_answer():
    frame = pd.DataFrame({"x": [1.5, 2, 7, 4], "y": [3, 1, 4, 9]} | dict.fromkeys("abc", (1, 2, 9, 1)))
    content = spss(frame, variable_value_labels=dict.fromkeys("abc", {1: "Yes", 2: "No", 9: "Refused"}))  # noqa: RUF024
    assert mv.read_table(content).variables == ["x", "y"]


def test_an_open_quotation_in_arff_swallows_no_rows():
    head = b"@relation t\n@attribute a numeric\n@attribute b numeric\n@attribute c string\n@data\n"
    with pytest.raises(mv.DataError, match="line 8 is never closed"):
        mv.read_table(head + b"1,2,x\n2,1,y\n3,5,'tis\n4,6,x\n7,7000,z\n")


def test_stata_labels_on_integers_make_groups():
    frame = pd.DataFrame({"x": [1.5, 2, 7], "y": [3.5, 1, 4], "sex": pd.Categorical(["f", "m", "f"])})
    content = saved(lambda file: frame.to_stata(file, write_index=False))
    assert mv.read_table(content).data["sex"].tolist() == ["f", "m", "f"]
