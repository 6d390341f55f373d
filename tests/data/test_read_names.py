"""Which lines give a table's names, and which of a file's tables is read."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvlib as mv
from mvlib.data.read.finding.choice import choose
from mvlib.data.read.text import text_grid

FILES = Path(__file__).parents[1] / "faults" / "reading"
VALUES = np.random.default_rng(0).normal(50, 10, (40, 8))


def body(count=12, width=3, label="S{}", decimals=1, values=VALUES):
    cells = [[f"{value:.{decimals}f}" for value in row[:width]] for row in values[:count]]
    return "".join(",".join([label.format(k), *row] if label else row) + "\n" for k, row in enumerate(cells))


def words(count=12, width=3, **options):
    """Rows whose labels have no digits."""
    return "".join(
        chr(ord("A") + k % 26) * (2 + k // 26) + line
        for k, line in enumerate(body(count, width, " ", **options).replace(" ", "").splitlines(keepends=True))
    )


def read(text, **options):
    return mv.read_table(text.encode(), **options)


def test_a_second_line_of_words_completes_the_names():
    table = mv.read_table(FILES / "second_header_of_words.csv")
    assert (len(table.data), list(table.data)[3:5]) == (15, ["Rate each Desk", "Rate each Chair"])


@pytest.mark.parametrize(
    ("top", "rows", "names"),
    [
        ("land,2019,2020,2018\n", words(decimals=0), "2019 2020 2018"),
        ("nm,1.5,2.5,4.5,5.5,7.5,9.5,12.5\n", words(width=7), "1.5 2.5 4.5 5.5 7.5 9.5 12.5"),
        ("nm,9.5,7.5,5.5,3.5\n", words(width=4), "9.5 7.5 5.5 3.5"),
        (",7.5,2.5,4.5\n", words(), "7.5 2.5 4.5"),
        ("dose,1,2\n", words(width=2, decimals=0), "1 2"),
        ("id,7,2,4\n", body(), "7 2 4"),
        ("id,1.5,2.5,4.5\n", body(), "1.5 2.5 4.5"),
        ("id,a,7.5,4.5\n", words(), "a 7.5 4.5"),
        ("year,7.5,2.5,4.5\n", body(label="20{:02}"), "7.5 2.5 4.5"),
        ("id,a,b,c\n,2019,2020,2021\n", body(), "a b c"),
        ("id,a,b,c,d\nno,1,2,3,4\n", body(width=4, decimals=0), "a b c d"),
        ("id,a,b,c,d\nno,1,2,3,4\n", words(width=4), "a b c d"),
        ("Samples,12\n", "id,a,b\n" + body(width=2), "a b"),
        ("id,a,b,c\n\n,mm,kg,s\n", body(), "a b c"),
        ("id,a,b,c\n,(first),(second),(third)\n", body(), "a b c"),
        ("id,a,b,c\nPart one\n", body(), "a b c"),
        ("these,are,all,other\n\nid,a,b,c\n", body(), "a b c"),
        ("id,Q1,Q2,Q3\nid,a,b,c\n", body(), "a b c"),
        ("id,a,b,c\nmade,by,some,tool,of,ours\n", body(), "a b c"),
        ("id,a,b,c\n,1e3,x,y\n", body(), "a b c"),
        ("id,a,a,b\n,x,y,z,beyond\n", body(), "a a (2) b"),
        ("id,a,a,b\n,x,y,\n", body(), "a x a y b"),
        ("id,a,a,b\n,a,y,\n", body(), "a a y b"),
        ("id,a,a,b\n,,y,\n", body(), "a a y b"),
        ("id,a,,b\n,mm,mm,mm\n", body(), "a mm b"),
        ("id,a,,b,c\n,,y,,\n", body(width=4), "a y b c"),
        ("these,are,all,other\n\nid,a,a,b\n", body(), "a a (2) b"),
        ("id,a,b,c\n\n,remark,,\n", body(), "a b c"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_the_names_are_found(top, rows, names):
    table = read(top + rows)
    assert (" ".join(table.numeric[-len(table.data.columns) + 1 :]), len(table.data)) == (names, 12)


@pytest.mark.parametrize(
    ("first", "rows"),
    [
        ("Z,1.5,2.5,4.5\n", words()),
        ("Z,1.5,2.5,4.5,9.5\n", words(width=4)),
        ("Z,1.5,2.5,3.5\n", words()),
        ("Z,7,2,4\n", words()),
        ("Z,7,9\n", words(width=2)),
        (",7.5,2.5,4.5\n", words().replace("CC", "").replace("DD", "").replace("EE", "")),
        (
            "Z,7.5,9.5\n",
            body(width=2, values=np.round(VALUES[:, :1] * [1, 1] + [[0, 1], [1, 0], [0, 0], [0, 0]] * 10, 1)),
        ),
        ("2024-01-01,1,2\n", body(9, 2, "2024-01-1{}", 0)),
        ("S99,ERR,2.5,4.5\n", body()),
        ("Z,7.5,2.5,4.5\n", body()),
        ("Z,1.5,2.5,3.5,4.5,5.5,6.5,7.5\n", words(width=7, values=np.sort(VALUES), decimals=3)),
        ("Z,7.5,2.5,4.5,1.5,9.5,3.5,8.5\n", words(width=7)),
        ("Z,2019.5,2020.5,2018.5\n", words()),
        ("Z,2019,2020,2018\n", words(values=VALUES + 1950, decimals=0)),
        ("Z,1,2\n", words(40, 2, decimals=0)),
        ("Z,5,6\n", words(width=2, decimals=0)),
        ("Z,1,7\n", words(width=2, decimals=0)),
        ("Z,1,2\n", words(width=2, values=VALUES / 45, decimals=0)),
        ("1,2\n", body(width=2, label="", decimals=0)),
        ("Z,2019\n", words(width=1)),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_first_line_of_numbers_is_a_row_unless_it_plainly_names_the_columns(first, rows):
    table = read(first + rows)
    assert (table.reading.header, len(table.data)) == (0, rows.count("\n") + 1)
    assert "No line of names" in table.doubts[0]


@pytest.mark.parametrize(
    "text",
    [
        "id,a,b\nZ,2019,2020\n" + words(width=2),
        "id,a,b,c\nZ,1,2,3\n" + words(),
        "id,a,b,c,d\nZ,1,2,3,4\n" + words(width=4, decimals=0),
        "id,a,b,c,d\nZ,4,2,3,1\n" + words(width=4),
        "id,a,b,c\n,7.5,2.5,4.5\n" + body(label="20{:02}"),
        "id,a,b,c\nZ,7.5,ERR,4.5\n" + words(),
    ],
    ids=lambda text: repr(text[:24]),
)
def test_under_a_line_of_names_an_odd_line_of_numbers_is_a_row(text):
    assert len(read(text).data) == 13


def test_a_title_is_not_taken_for_the_names():
    for text in ("Readings of May\n" + body(label=""), ",,May,,\n" + body(width=4), "id,a,b,c\n" + "x\n" * 6 + body()):
        assert read(text).reading.header == 0
    assert read(",,May,,\n" + body(width=4), header=1).reading.header == 1


def test_over_one_column_the_upper_of_two_words_is_the_name():
    assert read("mass\nbroken\n" + body(width=1, label="")).variables == ["mass"]


def test_a_close_choice_of_names_is_mentioned_unless_it_was_given():
    text = "id,Q1,Q2,Q3\nid,a,b,c\n" + body()
    assert read(text).doubts == ["The words on line 2 were taken for the names."]
    assert read(text, header=2).doubts == read(body(), header=0).doubts == []
    assert read("id,a,b,5\n" + body()).doubts == []
    assert read("id,7,2,4\n" + body()).doubts == ["The numbers on line 1 were taken for the names."]
    assert read("id,7,2,4\n" + body(), header=1).doubts == read("id,1year,2year,5year\n" + body()).doubts == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b,c\n" + body(), ["Row name", "a", "b", "c"]),
        ("a,b,c\n" + body(label="{}"), ["Row name", "a", "b", "c"]),
        ("kind;a;b\n" + body(label="x").replace(",", ";"), ["kind", "a", "b", "Column 4"]),
        ("a;b;c\n" + body(width=4, label="").replace(",", ";"), ["a", "b", "c", "Column 4"]),
        ("a;b;c\n" + body(label="7").replace(",", ";"), ["a", "b", "c", "Column 4"]),
        ("day;a;b\n" + body(label="2024-01-1{}", count=9).replace(",", ";"), ["day", "a", "b", "Column 4"]),
        ("id;a\n" + body().replace(",", ";"), ["id", "a", "Column 3", "Column 4"]),
        ("a,b\n" + body(width=2, label="").replace("\n", ",checked\n"), ["a", "b", "Column 3"]),
        ("day a\n" + body(9, 2, "2024-01-01 10:0{}").replace(",", " "), [f"Column {k}" for k in (1, 2, 3, 4)]),
        ("day a b\n" + body(9, 3, "2024-01-01 10:0{}").replace(",", " "), [f"Column {k}" for k in range(1, 6)]),
        ("a b\n" + body(width=2, label="x").replace(",", " "), [f"Column {k}" for k in (1, 2, 3)]),
        ("day a b\n" + body(9, 2, "2024-01-01 10:0{}").replace(",", " "), ["day", "time", "a", "b"]),
    ],
    ids=lambda value: repr(value[:14]),
)
def test_a_line_with_too_few_names_is_lined_up_with_the_columns(text, names):
    assert list(read(text).data) == names


@pytest.mark.parametrize(
    ("text", "names", "count"),
    [
        (",eye,hair\nAnn,blue,red\nBob,green,black\n", ["Row name", "eye", "hair"], 2),
        ("red,blue\nblack,brown\nred,blue\n", ["Column 1", "Column 2"], 3),
    ],
)
def test_a_table_of_text_has_names_unless_its_first_line_recurs(text, names, count):
    assert (list(read(text).data), len(read(text).data)) == (names, count)
    assert len(read(text, header=0).data) == 3


def test_a_short_table_beside_the_main_one_gives_no_variables():
    side = [f",,{k * 7 % 11}.5" for k in range(15)] + [",,"] * 25
    text = "id,a,b,c,,limit\n" + "".join(map("{}{}\n".format, body(40).splitlines(), side, strict=False))
    assert read(text).variables == ["a", "b", "c"]
    assert read(text.replace(",,", ",")).variables == ["a", "b", "c", "limit"]
    assert read("id,a,b,c,,d\n" + body().replace("\n", ",,1.5\n").replace("1.5", "7", 3)).variables[-1] == "d"


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, (rows, columns) in sheets.items():
            values = np.random.default_rng(rows).normal(size=(rows, columns))
            pd.DataFrame(values).add_prefix("x").to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        ((20, 3), (40, 16), "A"),
        ((12, 3), (60, 3), "A"),
        ((12, 2), (60, 5), "B"),
        ((5, 3), (20, 2), "B"),
        ((5, 12), (20, 2), "A"),
        ((20, 1), (20, 5), "B"),
    ],
)
def test_the_first_table_is_read_unless_another_dwarfs_it(first, second, winner):
    assert mv.read_table(workbook(A=first, B=second)).reading.sheet == winner


def test_a_sheet_of_calculations_does_not_displace_the_data():
    assert mv.read_table(FILES / "working_sheet_wins.xlsx").variables == ["zinc", "iron", "mass"]


@pytest.mark.parametrize(
    ("below", "tables"),
    [
        ("\nid,x,y,z\n" + body(5), 2),
        ("id,x,y,z\n" + body(5), 2),
        ("\nland,2019,2020,2018\n" + body(5), 1),
        ("\nTable 2\nland,2019,2020,2018\n" + body(5), 2),
        ("\nid,x,y,z\n" + body(2), 1),
        ("\nSettings\nkey,value\n" + body(5, 1), 1),
        ("S12,lost,absent,lost\n" + body(5), 1),
        ("Zed,lost,absent,lost\n" + body(5), 1),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_new_heading_starts_another_table(below, tables):
    assert len(read("id,a,b,c\n" + body() + below).reading.tables) == tables


def test_once_a_table_is_chosen_the_others_are_not_in_doubt():
    text = "id,a,b,c\n" + body() + "\nid,x,y,z\n" + body(20)
    assert read(text).doubts == ["Lines 2 to 13 were read. The file has 1 other table: lines 16 to 35 (20 rows)."]
    for options in ({"table": 2}, {"header": 15}, {"first_line": 16}):
        table = read(text, **options)
        assert (table.variables, table.reading.table, table.doubts) == (["x", "y", "z"], 2, [])
        assert "S0" not in " ".join(table.notes)
    assert read(text, header=1).variables == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"table": 3}, "no table 3"),
        ({"header": 2}, "Line 2 holds no column names"),
        ({"header": 15}, "no data rows"),
        ({"header": 4, "first_line": 3}, "must lie above"),
        ({"first_line": 0}, "whole number from 1"),
        ({"header": "1"}, "whole number from 1"),
        ({"decimal": ";"}, "decimal mark must be"),
        ({"separator": "é"}, "one character"),
        ({"separator": '"'}, "one character"),
        ({"min_rows": 20}, "Only 12 rows were found, and 20 are needed"),
    ],
)
def test_options_that_cannot_be_followed_name_their_cause(options, words):
    with pytest.raises(mv.DataError, match=words):
        read("Title\n\nid,a,b,c\n" + body(), **options)


def test_long_lines_are_quoted_in_part():
    note = read("".join(f"Remark {'x' * 50}\n" for _ in range(12)) + "id,a,b,c\n" + body()).notes[0]
    assert note.endswith(f"'Remark {'x' * 32}…'; ….")
    assert note.brief == "Left out lines 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more, above the table."


def test_a_long_file_has_an_excerpt_of_its_two_ends():
    numbers = [line.number for line in read("id,a,b,c\n" + body(40)).reading.excerpt]
    assert numbers == [1, 2, 3, 4, 39, 40, 41]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Readings\n,a,b\n" + body(label=""), "Row name"),
        ("Station,North\n,kind,a,b\n" + body(width=2, label="S{},x"), "Row name"),
        (",a,,b\n" + body(), "Column 1"),
        ("id,a,b,c\nPart one\n" + body(), "id"),
        ("day,a,b\nsoon,1.5,2.5\n" + body(9, 2, "2024-01-1{}"), "day"),
        ("day,a,b\n2024-01-01,,\n" + body(9, 2, "2024-01-1{}"), "day"),
        ((FILES / "two_row_names.csv").read_text(), "Date"),
    ],
    ids=range(7),
)
def test_the_first_column_takes_no_title_or_cell_for_its_name(text, first):
    assert read(text).data.columns[0] == first


def test_a_table_beside_the_main_one_keeps_its_own_names():
    assert list(mv.read_table(FILES / "bp_side.xlsx").data)[-3:] == ["Limit", "Low", "High"]
    assert list(read(",A,,,,\nid,x,y,,x,y\n" + body(width=2).replace("\n", ",,1.5,2.5\n")).data)[-2:] == ["x", "y"]


def test_a_first_row_given_above_the_names_leaves_none():
    assert mv.read_table(FILES / "numbers_as_names.csv", first_line=1).reading.header == 0


@pytest.mark.parametrize("counts", [(5, 12), (12, 5)])
def test_tables_that_touch_keep_to_their_own_lines(counts):
    first, second = counts
    text = "id,a,b,c\n" + body(first) + "S99,1.5,,\nid,x,y,z\n" + body(second)
    table = read(text)
    assert [(place.first_line, place.rows) for place in table.reading.tables] == [(2, first + 1), (first + 4, second)]
    assert "S0" not in " ".join(table.notes)


def test_at_most_30_tables_are_listed():
    assert len(read("".join(f"id,a{k},b,c\n{body(4)}" for k in range(40))).reading.tables) == 30


def test_only_tables_with_numbers_and_several_rows_are_offered():
    grids = {"text": b"a,b\nx,y\nz,w\n", "one row": b"a,b\n1,2\n", "data": ("id,a,b,c\n" + body()).encode()}
    chosen = choose(lambda sheet: text_grid(grids[sheet], None, None), list(grids), None)
    assert [place.sheet for place in chosen.offered] == ["data"]
    assert len(mv.read_table(grids["text"]).reading.tables) == 1


def test_a_sheet_beyond_the_limits_is_named_if_another_has_a_table():
    def grid_of(sheet):
        if sheet == "huge":
            raise mv.LimitError("It is too large.")
        return text_grid(body().encode() if sheet == "data" else b"Read,me\nfirst,please\n", None, None)

    assert choose(grid_of, ["huge", "data"], None).notes == ["Sheet 'huge' was not read. It is too large."]
    with pytest.raises(mv.LimitError):
        choose(grid_of, ["huge", "cover"], None)


@pytest.mark.parametrize(
    ("content", "sheet", "words"),
    [
        (workbook(A=(0, 0), B=(0, 0)), None, "The file is empty"),
        (workbook(A=(0, 0), B=(3, 2)), "A", "The sheet is empty"),
        (workbook(A=(3, 2)), 1, "no sheet 1"),
        (b" \n\n", None, "The file is empty"),
        (pd.DataFrame({"x": [1.5]}).head(0).to_parquet(), None, "no data rows"),
    ],
    ids=range(5),
)
def test_a_file_or_sheet_without_rows_says_so(content, sheet, words):
    with pytest.raises(mv.DataError, match=words):
        mv.read_table(content, sheet=sheet)


def test_a_workbook_gives_the_cells_of_the_sheet_that_was_read():
    table = mv.read_table(workbook(A=(3, 2), B=(5, 3)), sheet="B")
    np.testing.assert_allclose(table.cells().astype(float), table.data)


def test_only_text_has_a_decimal_mark_to_report():
    pd.DataFrame({"x": ["1,5", "2,5"], "y": [1, 2]}).to_excel(commas := io.BytesIO(), index=False)
    sources = [b"x,y\n1.5,1\n2.5,2\n", workbook(A=(3, 2)), commas]
    assert [mv.read_table(source).reading.decimal for source in sources] == [".", None, ","]


def test_text_that_is_already_decoded_ignores_the_encoding():
    assert mv.read_table(io.StringIO("é,b\n1,2\n3,5\n"), encoding="cp1252").variables == ["é", "b"]
