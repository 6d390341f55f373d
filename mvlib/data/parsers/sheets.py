"""Excel and ODS workbooks, by calamine. It uses neither NumPy nor Arrow, so that a small workbook opens quickly."""

import datetime
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mvlib.data import limits
from mvlib.data.isolation.messages import Message
from mvlib.data.parsers import sheet_xml
from mvlib.data.parsers.sheet_xml import Merge, OdsLayout
from mvlib.errors import DataError, LimitError

BATCH_ROWS = 5000
CELL_END = "\0"
LARGEST_WHOLE = 1e15  # a float holds 15 digits exactly

TOO_MANY_CELLS = (
    "The sheet spans too many cells, which usually means that it is almost empty. "
    "Delete the cells that lie far from the rest, or copy the table into a new file."
)
ODS_FAILED = (
    "The workbook is damaged, or one of its sheets spans too many cells. "
    "Delete any cells that lie far from the rest, or copy the table into a new file."
)


def read(data: bytes, sheet: str | None = None) -> Message:
    """The names of the sheets, or the cells of one of them."""
    try:
        book = _opened(data)
        return book.names() if sheet is None else book.cells(sheet)
    except CalamineError as error:
        if "limit exceeded" in str(error):  # calamine's own limit, which has no class of error
            raise LimitError(TOO_MANY_CELLS) from error
        raise


class Book:
    def __init__(self, data: bytes) -> None:
        self._xlsx_members: dict[str, str] = {}
        self._ods_layouts: dict[str, OdsLayout] | None = None
        if data.startswith(b"PK"):  # every format but the old .xls is a zip archive
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            self._look_into_archive()
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except CalamineError as error:
            if self._ods_layouts is not None:  # it loads every sheet of ODS at once, and does not say why it failed
                raise DataError(ODS_FAILED) from error
            raise

    def names(self) -> Message:
        visible = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        return Message({"sheets": self._book.sheet_names, "visible": visible})

    def cells(self, name: str) -> Message:
        """Every row from the first line on, less any empty columns at the left.

        Each batch of rows has two parts: its cells in UTF-8, with `CELL_END` between them, and a byte for each cell,
        which is 1 if the cell is stored as text.
        """
        hidden = []
        if name in self._xlsx_members:
            hidden = sheet_xml.xlsx_hidden_rows(self._archive.read(self._xlsx_members[name]))
        if self._ods_layouts is None:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            merges = [Merge(column, first, last) for (first, column), (last, _) in sheet.merged_cell_ranges]
        else:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            layout = self._ods_layouts.get(name, OdsLayout())
            hidden = layout.hidden
            merges = layout.merges

        rows = _rows(sheet, merges)
        parts = []
        while batch := list(islice(rows, BATCH_ROWS)):
            cells = [cell for row in batch for cell in row]
            parts.append(CELL_END.join(map(_text, cells)).encode())
            parts.append(bytes(type(cell) is str for cell in cells))
        return Message({"width": max(sheet.width, 1), "hidden": hidden}, parts)

    def _look_into_archive(self) -> None:
        limits.check_unpacked_size(sum(member.file_size for member in self._archive.infolist()))
        members = self._archive.namelist()
        if "content.xml" in members:
            self._ods_layouts = sheet_xml.ods_layouts(self._archive.read("content.xml"))
        elif "xl/workbook.xml" in members:
            self._xlsx_members = sheet_xml.xlsx_members(self._archive)
        elif not any(member.startswith("xl/") for member in members):
            raise DataError("The file is a document, not a workbook. Save the table as CSV, Excel, ODS or Parquet.")


# Opening it anew for each sheet would take a time that grows with the square of their number.
_opened = lru_cache(maxsize=1)(Book)


def _rows(sheet: CalamineSheet, merges: list[Merge]) -> Iterator[list[Any]]:
    if sheet.end is None:
        return iter([[""]])
    bottom, right = sheet.end
    filled = sum(len(row) - row.count("") for row in sheet.iter_rows())
    limits.check_extent(bottom + 1, sheet.width, cells=filled)
    left = right + 1 - sheet.width
    inside = [merge._replace(column=merge.column - left) for merge in merges if left <= merge.column <= right]
    return _with_merged_labels(sheet.iter_rows(), inside)


def _with_merged_labels(rows: Iterable[list[Any]], merges: list[Merge]) -> Iterator[list[Any]]:
    """A label merged down several rows is stored in the first of them only. In the first column it may be a number."""
    starting_in = defaultdict(list)
    for merge in merges:
        starting_in[merge.first_row].append(merge)
    labels: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(rows):
        for merge in starting_in.get(number, ()):
            if merge.column == 0 or isinstance(row[merge.column], str):
                labels[merge.column] = row[merge.column], merge.last_row
        for column, (label, last_row) in labels.items():
            if number <= last_row:
                row[column] = label
        yield row


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_WHOLE:
        return str(int(value))
    if isinstance(value, datetime.timedelta):
        return _duration(value)
    return str(value).replace(CELL_END, "")


def _duration(length: datetime.timedelta) -> str:
    """As 33:20:00. A duration of under a day comes as a time of day, and a column must not mix two forms."""
    sign = "-" if length.days < 0 else ""
    hours, rest = divmod(abs(length), datetime.timedelta(hours=1))
    within_the_hour = datetime.datetime.min + rest
    minutes_and_seconds = within_the_hour.time().isoformat().removeprefix("00:")
    return f"{sign}{hours:02}:{minutes_and_seconds}"
