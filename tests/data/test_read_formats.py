"""Workbooks, and the limits on size."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import mvlib as mv
from mvlib.data import limits
from mvlib.data.isolation import parent
from mvlib.data.read import read_table
from mvlib.data.read.workbook import Workbook
from mvlib.errors import DataError, LimitError
from tests.data.made_files import InProcess, parquet, saved, spss, stata, unzipped, xlsx, zipped

ROWS = [["x", "y"], [1.234, 2], [2.125, 7], [3.125, 4]]
WIDE = pd.DataFrame(np.ones((2, 2001))).add_prefix("x")
PROCESS = parent.Process


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(parent, "Process", InProcess)


def edited(data, member, old, new, **added):
    members = unzipped(data) | added
    return zipped(members | {member: members[member].replace(old, new)})


def ods(rows=1, columns=1, cell=""):
    data = saved(lambda file: pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(file, engine="odf", index=False))
    repeated = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" {cell}/></table:table-row></table:table>'
    )
    return edited(data, "content.xml", b"</table:table>", repeated.encode())


def with_far_cell(address):
    return xlsx(lambda book: book["A"].__setitem__(address, 1), A=ROWS)


def cells(data, sheet="A"):
    grid = Workbook(data).grid(sheet)
    return [grid.row(at) for at in range(len(grid.lines))]


def test_a_cover_sheet_is_passed_over():
    table = read_table(xlsx(About=[["Read me"], ["first"]], Empty=[], Data=ROWS))
    assert (table.reading.sheet, table.reading.sheets) == ("Data", ("About", "Empty", "Data"))


def test_a_sheet_is_chosen_by_name_or_position():
    data = xlsx(A=[["a", "b"], [1, 2], [3, 5]], B=ROWS, C=[])
    assert read_table(data, sheet="B").variables == read_table(data, sheet=1).variables == ["x", "y"]
    with pytest.raises(DataError, match="A, B and C"):
        read_table(data, sheet="D")
    with pytest.raises(DataError, match="empty"):
        read_table(data, sheet="C")


def test_stored_numbers_ignore_the_decimal_mark_of_text_beside_them():
    assert read_table(xlsx(A=[*ROWS, ["0,5", 1]])).data["x"].tolist() == [1.234, 2.125, 3.125, 0.5]


def test_the_header_line_is_the_row_number_in_the_sheet():
    data = xlsx(A=[[], [], *([None, *row] for row in ROWS)])
    assert read_table(data).reading.header == 3
    assert read_table(data, header=3).variables == ["x", "y"]


def test_workbook_dates_are_dates():
    rows = [["when", "x"], [datetime.date(2020, 1, 2), 1], [datetime.datetime(2020, 1, 3, 4, 5), 2]]
    assert read_table(xlsx(A=rows)).data.loc[2, "when"] == pd.Timestamp("2020-01-03 04:05")


def test_ods_padded_to_the_edge_of_the_sheet_is_read():
    assert read_table(ods(1_048_000, 16_384)).data.to_numpy().tolist() == ROWS[1:]


def test_text_that_looks_like_a_decimal_may_be_a_thousand():
    assert read_table(xlsx(A=[["x", "y"], ["1.234", 2], ["2.125,5", 7], ["980", 4]])).data["x"][1] == 1234


def test_a_cell_is_spelled_as_a_person_would_write_it():
    row = [
        3.0,
        1e20,
        0.1,
        datetime.timedelta(hours=25, seconds=1.5),
        datetime.timedelta(minutes=-5),
        datetime.time(1, 2),
        True,
    ]
    assert cells(xlsx(A=[row])) == [["3", "1e+20", "0.1", "25:00:01.500000", "-00:05:00", "01:02:00", "True"]]


def test_a_long_sheet_keeps_its_line_numbers():
    grid = Workbook(xlsx(A=[[k] for k in range(1, 5003)])).grid("A")
    assert grid.lines.tolist() == grid.values[0].tolist() == list(range(1, 5003))


def test_a_merged_label_is_on_each_of_its_rows_and_a_merged_measurement_is_not():
    def merge(book):
        for span in ("A1:A2", "B1:B2", "C1:C2", "D1:D2", "F1:F2", "C9:C12"):
            book["A"].merge_cells(span)

    rows = [[None, 2020, "North", 1.5, 1], [None, None, None, None, 2], [None, None, None, 2.5, 3]]
    assert cells(xlsx(merge, A=rows)) == [
        ["2020", "North", "1.5", "1"],
        ["2020", "North", "", "2"],
        ["", "", "2.5", "3"],
    ]


def test_merged_cells_and_hidden_rows_in_ods_are_counted_past_repeats():
    def sheet(name):
        label = 'office:value-type="string" office:string-value="North" table:number-rows-spanned="2"'
        ones = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="2"/>'
        return (
            f'<table:table table:name="{name}">'
            f'<table:table-row table:number-rows-repeated="2">{ones}</table:table-row>'
            f"<table:table-row>{ones}<table:table-cell {label}/></table:table-row>"
            f'<table:table-row table:visibility="filter">{ones}</table:table-row></table:table>'
        )

    data = edited(ods(), "content.xml", b"</table:table>", f"</table:table>{sheet('A')}{sheet('B')}".encode())
    assert [row[2] for row in cells(data, "B")] == ["", "", "North", "North"]
    assert (Workbook(data).grid("B").hidden, Workbook(data).grid("Sheet1").hidden) == ([4], [])


def test_hidden_rows_are_known_and_hidden_sheets_and_charts_are_not_offered():
    def hide(book):
        book["B"].sheet_state = "hidden"
        book["A"].row_dimensions[3].hidden = True
        book.create_chartsheet("Chart").add_chart(openpyxl.chart.BarChart())

    book = Workbook(xlsx(hide, A=ROWS, B=ROWS))
    assert (book.sheets, book.visible, book.grid("A").hidden) == (["A", "B", "Chart"], ["A"], [3])


def test_a_document_is_not_called_a_damaged_workbook():
    with pytest.raises(DataError, match="a document"):
        read_table(zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"}))


def test_a_binary_workbook_is_not_called_a_document():
    with pytest.raises(DataError, match="damaged, has a password"):
        read_table(zipped({"[Content_Types].xml": "<Types/>", "xl/workbook.bin": "cut"}))


def test_a_sheet_that_is_too_large_does_not_cost_the_others(monkeypatch):
    monkeypatch.setattr(parent, "Process", PROCESS)
    table = read_table(xlsx(lambda book: book["A"].__setitem__("XFD1048576", 1), A=ROWS, B=ROWS + ROWS[1:] * 3))
    assert table.reading.sheet == "B"
    assert "Sheet 'A' was not read" in " ".join(table.notes)


def test_an_ods_that_repeats_a_billion_cells_names_that_cause():
    with pytest.raises(DataError, match="spans too many cells"):
        read_table(ods(1_000_000, 1000, 'office:value-type="float" office:value="1"'))


def test_an_ods_that_repeats_a_long_text_is_stopped(monkeypatch):
    monkeypatch.setattr(parent, "Process", PROCESS)
    monkeypatch.setattr(limits, "MAX_PARSER_BYTES", 100 * limits.MB)
    with pytest.raises(LimitError, match="of memory"):
        read_table(ods(100_000, 50, f'office:value-type="string" office:string-value="{"x" * 5000}"'))


@pytest.mark.parametrize("make", [lambda: xlsx(A=ROWS), lambda: parquet(x=[1, 2])])
def test_a_truncated_file_is_called_damaged(make):
    with pytest.raises(DataError, match="damaged"):
        read_table(make()[:-50])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"a,b\n" + b"1,2\n" * 5_001_000, "5,000,000 rows"),
        (lambda: (b"1," * 2000 + b"1\n") * 3, "2,001 columns"),
        (lambda: (b"1," * 1500 + b"1\n") * 3 + b"\n" * 100_000, "almost empty"),
        (lambda: with_far_cell("XFD1048576"), "almost empty"),
        (lambda: with_far_cell("K1000000"), "1,000,000 rows and 11 columns, but is almost empty"),
        (lambda: xlsx(A=[[1] * 2001] * 2), "2,001 columns"),
        (lambda: spss(WIDE), "2,001 columns"),
        (lambda: stata(WIDE), "2,001 columns"),
        (lambda: b"@relation r\n" + b"@attribute a real\n" * 25_000 + b"@data\n1\n", "25,000 columns"),
        (lambda: parquet(x=np.zeros(5_000_001, "i1")), "5,000,000 rows"),
        (lambda: parquet(x=pa.DictionaryArray.from_arrays(np.zeros(20_000, "i4"), ["x" * 100_000])), "1 GB"),
    ],
)
def test_too_large_a_table_is_refused_before_it_is_built(make, words):
    with pytest.raises(LimitError, match=words):
        read_table(make())


def test_a_shared_text_counts_once_for_each_use(monkeypatch):
    cells = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (row, row) for row in range(1, 200))
    strings = {"xl/sharedStrings.xml": b"<sst><si><t>" + b"x" * 30_000 + b"</t></si></sst>"}
    data = edited(xlsx(A=[[1]]), "xl/worksheets/sheet1.xml", b"</sheetData>", cells + b"</sheetData>", **strings)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(LimitError, match="unpacks"):
        read_table(data)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES"])
def test_size_is_limited_packed_and_unpacked(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LimitError):
        read_table(xlsx(A=ROWS))


def test_a_large_table_that_is_mostly_filled_is_not_called_empty():
    limits.check_extent(1_000_000, 20, cells=2_000_000)
    with pytest.raises(LimitError, match="almost empty"):
        limits.check_extent(1_000_000, 20, cells=1_999_999)


def test_a_screen_keeps_to_the_limit_on_columns():
    with pytest.raises(LimitError, match="5,000 columns are selected, and at most 500"):
        mv.screen(np.random.default_rng(0).normal(size=(30, 5000)))


def test_a_workbook_whose_sheets_are_all_hidden_is_still_read():
    data = edited(xlsx(A=ROWS), "xl/workbook.xml", b'state="visible"', b'state="hidden"')
    assert read_table(data).variables == ["x", "y"]
