"""How text is split into cells: separators, quotation marks, aligned columns and the blocks of a long file."""

import csv
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mvlib as mv
from mvlib.data.read import text as text_module
from mvlib.data.read.separators import find_separator
from mvlib.data.read.spaces import splitter
from mvlib.data.read.splitting import cut
from mvlib.data.read.text import text_grid


def read(text, **options):
    return mv.read_table(text.encode(), **options)


def split(text):
    lines = text.split("\n")
    return list(map(splitter(lines), lines))


@pytest.fixture
def small_blocks(monkeypatch):
    """A file of some thousand lines is then read as one of millions is."""
    monkeypatch.setattr(text_module, "BLOCK_BYTES", 50_000)
    monkeypatch.setattr(text_module, "_SMALL_BYTES", 0)


def long_lines(form="{k},{x}.50,{y}.25", count=12_000):
    return [form.format(k=k, x=k % 97, y=k % 13) for k in range(count)]


def test_importing_the_library_leaves_the_csv_module_alone():
    code = "import csv; usual = csv.field_size_limit(); import mvlib; assert csv.field_size_limit() == usual"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_very_long_cell_leaves_the_csv_module_alone():
    before = csv.field_size_limit(1000)
    try:
        assert len(read(f'x,y,t\n1,2,"{"a" * 2000}"\n3,5,b\n').data.loc[1, "t"]) == 2000
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)


def test_text_with_zero_bytes_is_refused_as_binary():
    with pytest.raises(mv.DataError, match="binary data"):
        mv.read_table("x,y\n1,2\n3,5\n".encode("utf-16-le"), encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("sep=:\nx:y\n1:2", ":"),
        ("# 10,20,30,40\n# 50,60,70,80\nx;y\n1;2", ";"),
        ("hair eye\n\nred blue\nblack brown", " "),
        ("first name,last name\nAnn Marie,Lee\nBob Jo,Ray", ","),
        ("Name\nAnn Lee\nBob", ","),
        ("x;y", ";"),
        ("weight, kg\n0,435\n2,5", ";"),
        ("weight,height\n0,435\n2,5", ","),
        ("car,mpg\nMazda 626,21\nFiat 128,32\nVolvo 142,19", ","),
        ("car,mpg,hp\nMazda 626,21,9\nFiat 128,32,6", ","),
        ("Run 4, day 2\nS01-2024 1.5 2\nS02-2024 2.5 7\nS03-2024 3.5 4", " "),
        ("x,y,z\nLot 17 A1234,1,2\nLot 18 A2345,3,4\nLot 19000 A3456,5,6\nLot 20000 A7890,7,8", ","),
        ("Staff list\nAnn Lee,red\nBob Ray,blue", ","),
        ("tags,x\nred;big,1.5\nblue;small,2.5", ","),
        ("rooms,x\n1;4;hall,1.55\n2;7;attic,2.55", ","),
        ("day\tanswer\n1 May 2024\t5 - Agree\n2 May 2024\t1 - Disagree", "\t"),
        ("18.0 8\t307.0\n15.0 8\t350.0", " "),
        ("1,5 120,5\n2,5 130,5", " "),
        ("x;y\n1 200;3 400\n5 600;7 800", ";"),
    ],
)
def test_the_separator_is_found(text, separator):
    assert find_separator(text.split("\n")) == separator


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("x,y\n1,2\n3,4", "."),
        ('x,y\n"1,5",2\n3,4', ","),
        ("x;y\n1.5;2\n3;4", "."),
        ("x;y\n1;2\n3;4", None),
        ("x;y\n1,5;2.5\n3;4", None),
    ],
)
def test_the_decimal_mark_is_settled_at_once_if_it_is_plain(text, mark):
    assert text_grid(text.encode(), None, None).mark == mark


def test_a_file_of_only_separators_has_no_table():
    with pytest.raises(mv.DataError):
        read(",,\n,,\n")


ALIGNED = ["Ann Lee    160.5  55.2  31", "Bob               80.0  45", "Cy         170.0  66.1  28"]


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("# name height mass age", ["name", "height", "mass", "age"]),
        ("#Fields: name height mass age", ["name", "height", "mass", "age"]),
        ("#          height  mass", ["", "height", "mass", ""]),
        ("# sampled at 10 Hz", ["# sampled at 10 Hz"]),
        ("% measured indoors", ["# measured indoors"]),
        ("full name  body height  mass  age", ["full name", "body height", "mass", "age"]),
        ("           height  mass", ["", "height", "mass", ""]),
        ('"name" "height" "mass" "age"', ["name", "height", "mass", "age"]),
        ('"body height"  "mass"  "age"', ["body height", "mass", "age"]),
        ("Measured by the school nurse", ["Measured by the school nurse"]),
        ("Di         165.0  60.3  52  asked twice", ["Di", "165.0", "60.3", "52", "asked twice"]),
    ],
)
def test_a_line_is_matched_to_aligned_columns(line, cells):
    assert splitter(ALIGNED)(line) == cells


def test_a_word_after_a_number_stays_in_its_column():
    assert splitter(ALIGNED)("Di Ray     165 e        52") == ["Di Ray", "165 e", "", "52"]


def test_two_numbers_are_never_joined_in_one_column():
    assert splitter(ALIGNED)("Di         16 5") == ["Di", "16", "5"]


def test_numbers_one_space_from_words_are_columns_of_their_own():
    rows = split("1 Ann Lee 160  55\n2 Bob     171    \n3 Ida May 158  61")
    assert rows[1:] == [["2", "Bob", "171", ""], ["3", "Ida May", "158", "61"]]


def test_words_two_spaces_apart_are_two_columns():
    assert split("Ann  red   1  2\nBob  blue     5\nCyd  red   3  4")[1] == ["Bob", "blue", "", "5"]


def test_single_spaces_are_not_taken_for_alignment():
    assert split("Ann red 1 2\nBob tan 3 5\nCyd red 3 4")[1] == ["Bob", "tan", "3", "5"]


def test_ragged_lines_with_double_spaces_are_split_at_any_space():
    assert split("Annabel  5\nBo  7.25\nCarlos  12")[0] == ["Annabel", "5"]
    assert split("1  1  22.5  3\n2  100.25  2  31\n3  7.125  14.5  2\nday x y z")[3] == ["day", "x", "y", "z"]


def test_a_short_line_of_numbers_is_still_split():
    assert split("1 2 3 4\n5 6\n7 8 9 1")[1] == ["5", "6"]


def test_comments_and_blank_lines_do_not_set_the_columns():
    text = "# 1 2 3 4 5 6 7 8 9\n# 1 2 3 4 5 6 7 8 9\n\nx y\n1 2\n3 5"
    assert split(text)[3] == ["x", "y"]


def test_a_table_of_words_is_split_at_spaces():
    assert split("hair eye\nred blue\nblack brown\n")[1] == ["red", "blue"]


def test_a_quotation_spans_lines_except_between_spaces():
    data = b'5" 1\nnail 2\n7" 3\n'
    assert [len(cut(data, 1, separator)) for separator in ", "] == [1, 3]


def test_an_inch_mark_does_not_spoil_a_download(monkeypatch):
    monkeypatch.setattr(text_module, "BLOCK_BYTES", 100)
    text = 'x,y,remark\n2.5,3,5" nail\n' + '2.5,3,"two\nlines"\n' * 20
    assert read(text).cells()["remark"].tolist() == ['5" nail'] + ["two\nlines"] * 20


def test_a_long_line_that_the_sample_misses_keeps_its_cells():
    lines = long_lines()
    lines[7001] = "1,2,3,4,5,6"
    assert text_grid("\n".join(lines).encode(), None, None).row(7001) == list("123456")


def test_a_long_file_keeps_only_the_values_of_plain_decimals(small_blocks):
    data = "\n".join(long_lines("{x}.50 {y}.20")).encode()
    lean = text_grid(data, None, None)
    assert (lean.row(6000), lean.column(1, np.array([6000]))[0]) == (["83.5", "7.2", ""], "7.2")
    assert text_grid(data, None, None, lean=False).row(6000) == ["83.50", "7.20", ""]


@pytest.mark.parametrize(
    "form",
    [
        "{k},{x}.50,{y}.25",
        '"{k}", "{x}.50", "{y}.25"',
        '"{k}\n",{x}.50,{y}.25',
        "{k};{x},50;{y},25",
        "{k},{x}.50,{y}.25\r",
    ],
    ids=["plain", "space before quotes", "two lines", "decimal commas", "Windows"],
)
def test_a_long_file_gives_every_value(small_blocks, form):
    names = "k;x;y\n" if ";" in form else "k,x,y\n"
    table = read(names + "\n".join(long_lines(form)))
    rows = np.arange(12_000)
    np.testing.assert_array_equal(table.data, np.column_stack([rows, rows % 97 + 0.5, rows % 13 + 0.25]))


def test_a_long_file_keeps_odd_cells_as_they_are_written(small_blocks):
    lines = long_lines("{k:05},{x}.50,{y}.25")
    lines[6000] = "06000,jammed,2.25"
    lines[9000] = "09000,1.50"
    table = read("code,x,y\n" + "\n".join(lines))
    assert table.data["code"].str.len().unique().tolist() == [5]
    assert table.bad_cells(["x", "y"])[["row", "text"]].to_numpy().tolist() == [[6001, "jammed"], [9001, ""]]
    assert table.cells().loc[5000, "x"] == f"{4999 % 97}.50"


def test_the_ends_of_a_long_file_are_shown_as_they_are_written(small_blocks):
    table = read("\n".join(long_lines("{x}.50 {y}.20", 9000)))
    assert [line.cells[1][-3:] for line in table.reading.excerpt] == [".20"] * len(table.reading.excerpt)


def test_the_middle_of_a_long_file_can_be_read_by_row_and_by_column(small_blocks):
    grid = text_grid("\n".join(long_lines()).encode(), None, None)
    assert grid.row(6000) == ["6000", "83.5", "7.25", ""]
    assert grid.row(6000, 1) == ["6000"]
    assert grid.column(grid.width, np.array([6000])).isna().all()


def test_a_long_file_of_one_column_is_read(small_blocks):
    lines = long_lines("{x}.50", 40_000)
    lines[20_000] = ""
    assert read("x\n" + "\n".join(lines)).data["x"].count() == 39_999


def test_a_long_file_of_dates_is_read(small_blocks):
    times = pd.date_range("2024-02-01", periods=25_000, freq="min")
    for form in ("%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M"):
        table = read(pd.DataFrame({"t": times, "x": times.minute}).to_csv(index=False, date_format=form))
        assert (table.data["t"] == times).all()


def test_an_open_quotation_in_a_long_file_is_named_by_its_line(small_blocks):
    lines = long_lines()
    lines[7000] = '"7000,1.5,2.5'
    with pytest.raises(mv.DataError, match="on line 7002 is never closed"):
        read("k,x,y\n" + "\n".join(lines))
