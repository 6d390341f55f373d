"""Excel and ODS workbooks, as a grid for each sheet."""

from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.data.isolation.parent import Parser
from mvlib.data.parsers import sheets
from mvlib.data.read.cells import NUMBER, PLAIN
from mvlib.data.read.grid import Block, Grid
from mvlib.data.read.source import DAMAGED


class Workbook:
    """Its parser's process ends when the workbook is closed or dropped."""

    def __init__(self, data: bytes) -> None:
        self._parser = Parser(sheets.__name__, data, DAMAGED.format(kind="workbook"))
        names = self._parser.read().fields
        self.sheets: list[str] = names["sheets"]
        self.visible: list[str] = names["visible"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._parser.close()

    def grid(self, name: str) -> Grid:
        result = self._parser.read(sheet=name)
        width = result.fields["width"]
        texts = result.parts[0::2]
        text_flags = result.parts[1::2]
        heights = [len(flags) // width for flags in text_flags]
        first_lines = np.cumsum([1, *heights])

        def block(k: int) -> Block:
            batch = pa.array([texts[k]], pa.binary()).cast(pa.string())
            cells = pc.split_pattern(batch, sheets.CELL_END).flatten()
            row_starts = np.arange(0, len(cells) + 1, width, dtype=np.int32)
            lines = np.arange(first_lines[k], first_lines[k + 1])
            return Block.of(pa.ListArray.from_arrays(row_starts, cells), lines, width)

        grid = Grid(block, heights, width, ".")
        # Only a stored number is plain. In text, 1.234 may be a thousand.
        is_text = np.frombuffer(b"".join(text_flags), bool).reshape(-1, width).T
        grid.kinds[(grid.kinds == PLAIN) & is_text] = NUMBER
        grid.mark = None
        grid.hidden = result.fields["hidden"]
        return grid
