"""Excel and ODS workbooks, as a grid for each sheet."""

import datetime
import io
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mvlib.data import limits
from mvlib.data.read.cells import NUMBER, PLAIN
from mvlib.data.read.extent import check_archive, check_sheet, hidden_and_merged
from mvlib.data.read.grid import Block, Grid
from mvlib.data.read.source import damaged

_BATCH_ROWS = 5000


class Workbook:
    def __init__(self, data: bytes) -> None:
        with damaged("workbook"):
            check_archive(data)
            self._data, self._book = data, CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.sheets = self._book.sheet_names
        self.visible = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]

    def grid(self, name: str) -> Grid:
        with damaged("workbook"):
            check_sheet(self._data, name)
            hidden, merged = hidden_and_merged(self._data, name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=merged is None)
            limits.check_shape(sheet.height, sheet.width)
            # Row by row, so that other threads get their turn.
            rows: list[list[Any]] = [row for row in sheet.iter_rows()] if sheet.end else [[""]]  # noqa: C416
        bottom, right = sheet.end or (0, 0)
        top, left = bottom + 1 - len(rows), right + 1 - len(rows[0])
        # A label merged down several rows is stored in the first of them only.
        for (first, column), (last, _) in merged if merged is not None else sheet.merged_cell_ranges or ():
            if (
                first >= top
                and left <= column <= right
                and (column == left or type(rows[first - top][column - left]) is str)
            ):
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
        lines, width = np.arange(top + 1, bottom + 2), len(rows[0])
        starts = range(0, len(rows), _BATCH_ROWS)

        def read(k: int) -> Block:
            part = slice(starts[k], starts[k] + _BATCH_ROWS)
            return Block.of([list(map(_text, row)) for row in rows[part]], lines[part], width)

        grid = Grid(read, np.diff([*starts, len(rows)]).tolist(), width, ".")
        # Only a stored number is plain. In text, 1.234 may be a thousand.
        grid.kinds[(grid.kinds == PLAIN) & np.array([[type(cell) is str for cell in row] for row in rows]).T] = NUMBER
        grid.mark, grid.hidden = None, hidden
        return grid


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)
