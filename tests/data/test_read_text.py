import io

import numpy as np
import pandas as pd
import pytest

from mvlib.data.read import read_table
from mvlib.data.read import text as text_module
from mvlib.errors import AmbiguousError, DataError

nan = np.nan


def read(text, **options):
    return read_table(text.encode(), **options)


def notes(table):
    return " ".join(table.notes)


def check(table, **columns):
    np.testing.assert_equal({name: table.data[name].tolist() for name in columns}, columns)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\r1.5,2\r2.5,7\r",
        'x, y\n"1.5", "2"\n2.5, 7',
        "sep=;\nx;y\n1,5;2\n2,5;7\n",
        "x y\n1,5 2\n2,5 7\n",
        'x,y\n"1,5",2\n"2,5",7\n',
        "```\n| x | y |\n|---|--:|\n| 1.5 | 2 |\n| 2.5 | 7 |\n```\n",
        "# run 4, 2020\n# x y\n1.5 2\n2.5 7\n# end\n",
        "# key: 1\n" * 500 + "x,y\n1.5,2\n2.5,7\n",
        "Samples,30\n\nx,y\n1.5,2\n2.5,7\n",
        "x,y\n1.5,2\nx,y\n2.5,7\n",
        "x,y\n1.5 mm,2\n2.5 mm,7\n",
        "x,y\n1.5,2\n2.5,7\n\na,b\n50,60\n70,90\n",
        "x,y\n1.5,2\n2.5,7\nSource: a survey\n",
    ],
    ids=lambda text: repr(text[:25]),
)
def test_layout_does_not_change_the_table(text):
    table = read(text)
    assert table.variables == ["x", "y"]
    check(table, x=[1.5, 2.5], y=[2, 7])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,435", "1,125"], [0.435, 1.125]),
        (["1 234,5", "1\u00a0000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["(1.5)", "2.5-", "−3", "▲4"], [-1.5, -2.5, -3, -4]),
        (["-$1.5", "$-2", "($3)"], [-1.5, -2, -3]),
        (["1.5", "2.5", "3.5", "0,435", "1,234"], [1.5, 2.5, 3.5, nan, nan]),
        (["150", "250", "2 kg", "10²", "350"], [150, 250, nan, nan, 350]),
        (["<0.1", "0.5", "0.7"], [nan, 0.5, 0.7]),
    ],
)
def test_numbers_are_read_as_meant_or_not_at_all(cells, values):
    check(read("x\ty\n" + "".join(f"{cell}\t{at}\n" for at, cell in enumerate(cells))), x=values)


def test_one_column_keeps_its_decimal_commas():
    check(read("weight (kg)\n0,435\n2,5\n"), **{"weight (kg)": [0.435, 2.5]})
    assert read("0,435\n2,5\n").data.iloc[:, 0].tolist() == [0.435, 2.5]


def test_a_chosen_decimal_point_does_not_turn_a_fraction_into_hundreds():
    check(read("x;y\n0,435;1\n2;2\n3;5\n", decimal="."), x=[nan, 2, 3])


def test_an_ambiguous_mark_is_asked_about():
    text = "x;y\n1,234;5\n2,345;6\n"
    with pytest.raises(AmbiguousError, match="'1,234' in x") as raised:
        read(text)
    firsts = {label: read(text, **options).data.loc[1, "x"] for label, options in raised.value.choices.items()}
    assert firsts == {"1,234 is 1.234": 1.234, "1,234 is 1234": 1234}


def test_another_column_settles_an_ambiguous_mark():
    check(read("x;y\n1.234;0,5\n2.345;6\n"), x=[1234, 2345])
    check(read("x;y\n1.234;0.5\n2.345;6\n"), x=[1.234, 2.345])


def test_codes_are_kept_as_written():
    table = read("zip,serial,x\n00501,12345678901234567890,1.5\n10001,12345678901234567891,2.5\n")
    check(table, zip=["00501", "10001"], serial=["12345678901234567890", "12345678901234567891"])


def test_none_and_namibia_are_not_missing():
    table = read("land,pet,sex\nNA,None,NA\nZA,cat,f\nNA,dog,m\n")
    check(table, land=["NA", "ZA", "NA"], pet=["None", "cat", "dog"], sex=[nan, "f", "m"])


def test_aligned_columns_may_have_blanks_and_spaces():
    table = read("""\
name     height (cm)     y
Ann Lee        160.5  55.2
Bob                   80.0
Cy             170.0  66.1
""")
    check(table, name=["Ann Lee", "Bob", "Cy"], y=[55.2, 80, 66.1], **{"height (cm)": [160.5, nan, 170]})


def test_names_with_spaces_are_not_shifted():
    assert read("mass (g) length (mm)\n1.5 2\n12.5 7\n").variables == ["mass (g)", "length (mm)"]
    assert "No line of names was used" in notes(read("body mass total length\n1.5 2\n12.5 7\n"))


def test_group_headings_tell_repeated_names_apart():
    assert read(",A,,B,\nid,x,y,x,y\np,1,2,3,4\nq,2,3,1,7\n").variables == ["A x", "A y", "B x", "B y"]


@pytest.mark.parametrize("corner", ["", "dose"])
@pytest.mark.parametrize("names", ["yes,no", "1,2", "2019,2020", "<20,20-30"])
@pytest.mark.parametrize("total", ["", "Total,15,27\n"])
def test_a_small_table_of_counts_keeps_its_shape(corner, names, total):
    table = read(f"{corner},{names}\nlow,10,20\nhigh,5,7\n{total}")
    assert table.variables == names.split(",")
    assert table.data.set_index(table.label).to_dict("tight")["data"] == [[10, 20], [5, 7]]


def test_both_margins_of_a_table_of_counts_are_set_aside():
    table = read("g,a,b,Total\nx,1,2,3\ny,4,5,9\nTotal,5,7,12\n")
    assert (table.variables, len(table.data)) == (["a", "b"], 2)


def test_a_table_may_be_all_text():
    table = read("Survey\n\nhair,eye\nred,blue\nblack,brown\nred,brown\n")
    assert (table.variables, table.categories, len(table.data)) == ([], ["hair", "eye"], 3)


@pytest.mark.parametrize("row", ["Max,2,2", "Average,7,1", "Total Recall,9,9", "NA,NA,NA", "Cy,ill,4"])
def test_an_odd_first_or_last_row_is_still_data(row):
    rows = "Ann,1,2\nBob,3,5\n"
    assert len(read(f"name,a,b\n{rows}{row}\n").data) == len(read(f"name,a,b\n{row}\n{rows}").data) == 3


@pytest.mark.parametrize("row", ["Zimbabwe,,", "Cy,ill,ill"])
def test_a_line_with_no_numbers_is_a_row_among_the_rows_and_is_listed_at_the_end(row):
    assert len(read(f"name,a,b\nAnn,1,2\n{row}\nBob,3,5\n").data) == 3
    assert "Left out line 4, below the table" in notes(read(f"name,a,b\nAnn,1,2\nBob,3,5\n{row}\n"))


@pytest.mark.parametrize(
    "rows",
    [
        "A,10,2\nB,30,4\nC,50,6\nD,10,1\nMean,25,3.3\nMax,50,6",
        "A,10,2\nB,30,4\nSubtotal,40,6\nC,50,6\nD,10,1\nSubtotal,60,7\nTotal,100,13",
        "Total,100,13\nA,10,2\nB,30,4\nC,50,6\nD,10,1",
        "A,10,2\nB,30,4\nC,50,6\nD,10,1\n,100,13",
    ],
)
def test_summary_rows_are_left_out_and_mentioned(rows):
    table = read(f"g,x,y\n{rows}\n")
    check(table, x=[10, 30, 50, 10])
    assert "as a summary of other rows" in notes(table)


def test_a_line_with_too_many_cells_gives_no_shifted_values():
    table = read("a,b,c\n4,1,261.5,6\n1,2,3\n7,8,9\n2,2,1\n")
    check(table, b=[nan, 2, 8, 2])
    assert "Line 2: more cells" in notes(table)


def test_rows_swallowed_by_a_stray_quote_are_mentioned():
    assert "stray quotation mark" in notes(read('a,b,t\n1,2,"x\n3,4,z\n5,1,"q\n6,2,r\n7,7,s\n'))


@pytest.mark.parametrize(
    "dates",
    ["2024-02-01 2024-04-13", "01/02/2024 13/04/2024", "2/1/24 4/13/24", "01.02.2024 03.04.2024", "20240201 20240413"],
)
def test_dates_are_not_variables(dates):
    table = read("date,x\n{},1\n{},5\n".format(*dates.split()))
    assert (table.date, table.variables, table.data.loc[1, "date"]) == ("date", ["x"], pd.Timestamp("2024-02-01"))


def test_day_and_month_are_not_guessed():
    table = read("date,x\n01/02/2024,1\n03/04/2024,5\n")
    assert table.date is None
    assert "day or the month first" in notes(table)


def test_options_override_what_is_found():
    assert read("1,2\n3,4\n5,7\n", header=1).variables == ["1", "2"]
    assert len(read(",1,2\na,3,4\nb,5,7\n", header=0).data) == 3
    assert read("a:b\n1:2\n3:5\n", separator=":").variables == ["a", "b"]
    assert read_table("рост,вес\n1,2\n3,7\n".encode("cp1251"), encoding="cp1251").variables == ["рост", "вес"]


def test_file_objects_are_read_from_their_start():
    for file in io.StringIO("é\tb\n1\t2\n3\t5"), io.BytesIO("é\tb\n1\t2\n3\t5".encode()):
        assert read_table(file).variables == read_table(file).variables == ["é", "b"]


@pytest.mark.parametrize("remark", ["plain", '"two\nlines"', '5" nail'])
def test_blocks_do_not_change_the_table(monkeypatch, remark):
    lines = [f'{at % 97}.5,{at % 13},"a\nb"' for at in range(8000)]
    lines[3] = f"1.5,2,{remark}"
    lines[7001] = "jammed,2,c"
    text = "x,y,remark\n" + "\n".join(lines)
    whole = read(text)
    monkeypatch.setattr(text_module, "BLOCK_BYTES", 10_000)
    pd.testing.assert_frame_equal(read(text).data, whole.data)
    assert whole.bad_cells(["x"]).to_numpy().tolist() == [[7002, "x", "not a number", "jammed"]]


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (b"%PDF-1.7\n", {}, "PDF"),
        (b"\x89PNG\r\n", {}, "image"),
        (b'[{"a": 1}]', {}, "JSON"),
        (b"<!DOCTYPE html><table>", {}, "HTML"),
        (bytes(range(256)), {}, "encoding"),
        (b"Dear all\nhere it is\nat last\n", {}, "No table"),
        (b" \n\n", {}, "empty"),
        (b"a,b\n1,5,2,5\n3,5,4,5\n", {}, "2 names, but the rows have 4 cells"),
        (b'a,b\n1,"x\n3,z\n', {}, "never closed"),
        (b"a,b\n1,2\n3,4\n", {"header": 9}, "Line 9"),
        (b"a,b\n1,2\n3,4\n", {"encoding": "klingon"}, "not a known encoding"),
        (b"a,b\n1,2\n3,4\n", {"separator": "ab"}, "one character"),
        (b"\xe4,b\n1,2\n3,4\n", {"encoding": "utf-8"}, "not in the utf-8 encoding"),
        ("no/such/file.csv", {}, "Cannot read"),
        (5, {}, "not a file"),
    ],
)
def test_what_cannot_be_read_names_its_cause(source, options, words):
    with pytest.raises(DataError, match=words):
        read_table(source, **options)
