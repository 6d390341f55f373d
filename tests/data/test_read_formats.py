"""Workbooks, Parquet, and the limits on size."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mvlib.data import limits
from mvlib.data.read import read_table
from mvlib.errors import DataError, LimitError

ROWS = [["x", "y"], [1.234, 2], [2.125, 7], [3.125, 4]]


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            if isinstance(row, str):
                sheet[row] = 1
            else:
                sheet.append(row)
    book.save(file)
    return file.getvalue()


def edited(data, member, old, new, **added):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as target:
        members = {name: source.read(name) for name in source.namelist()} | added
        members[member] = members[member].replace(old, new)
        for name, content in members.items():
            target.writestr(name, content)
    return file.getvalue()


def ods(rows=1, columns=1, cell=""):
    file = io.BytesIO()
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(file, engine="odf", index=False)
    repeated = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" {cell}/></table:table-row></table:table>'
    )
    return edited(file.getvalue(), "content.xml", b"</table:table>", repeated.encode())


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, store_schema=False)
    return file.getvalue()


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


def test_parquet_keeps_types_and_row_names():
    frame = pd.DataFrame(
        {
            "x": [1.5, 2, 3],
            "n": pd.array([1, None, 3]),
            "serial": pd.array([2**60 + 1, None, 5]),
            "when": pd.date_range("2020", periods=3, tz="UTC"),
            "lists": [[1], [2], []],
        },
        index=["p", "q", "Total"],
    )
    table = read_table(frame.to_parquet())
    assert (table.variables, table.date) == (["x", "n"], "when")
    assert table.data[table.label].tolist() == ["p", "q", "Total"]
    assert table.data.loc[1, "serial"] == str(2**60 + 1)
    assert "lists" in table.notes[0]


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
        (lambda: xlsx(A=[*ROWS, "XFD1048576"]), "almost empty"),
        (lambda: ods(1_000_000, 1000, 'office:value-type="float" office:value="1"'), "1 GB"),
        (lambda: ods(100_000, 50, f'office:value-type="string" office:string-value="{"x" * 5000}"'), "1 GB"),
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
