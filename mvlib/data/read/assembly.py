"""The steps from a file's bytes to its columns, for text, for workbooks and for the formats that store types."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.codes import Codes
from mvlib.data.read.columns import Columns
from mvlib.data.read.finding import report
from mvlib.data.read.finding.choice import Chosen, choose, corrected
from mvlib.data.read.finding.layout import NO_ROWS, Layout, lay_out
from mvlib.data.read.grid import Block, Grid
from mvlib.data.read.options import Lines
from mvlib.data.read.source import to_utf8
from mvlib.data.read.text import pieces, text_grid, with_newlines
from mvlib.data.read.typed import read_typed
from mvlib.data.read.workbook import Workbook
from mvlib.data.reading import Reading
from mvlib.data.roles import ROW_NAMES
from mvlib.data.table import in_parts, unique_names
from mvlib.errors import DataError
from mvlib.notes import Note, listing

MOST_SHEETS_NAMED = 20


class Read(NamedTuple):
    """What a file gives beside its columns."""

    reading: Reading
    cells: Callable[[], Iterator[pd.DataFrame]]
    """Gives the cells as they are written, some rows at a time."""
    beside: Sequence[str] = ()
    labelled_codes: Codes = ()


def add_text(columns: Columns, data: bytes, lines: Lines, encoding: str | None, separator: str | None) -> Read:
    data, encoding = to_utf8(data, encoding)
    data = with_newlines(data)
    grid = text_grid(data, separator, columns.decimal)
    chosen = choose(lambda _: grid, [None], lines.table)
    return _add_chosen(columns, chosen, lines, Reading("text", encoding), partial(pieces, data, grid.separator or ""))


def add_workbook(columns: Columns, data: bytes, lines: Lines, sheet: int | str | None) -> Read:
    with Workbook(data) as book:
        chosen = choose(book.grid, _sheets(book, sheet), lines.table)
    reading = Reading("a workbook", sheets=tuple(book.sheets))
    return _add_chosen(columns, chosen, lines, reading, partial(_sheet_again, data, chosen.place.sheet or ""))


def add_typed(columns: Columns, data: bytes, kind: str, encoding: str | None) -> Read:
    frame, notes, codes = read_typed(data, kind, columns.roles, encoding)
    if frame.empty:
        raise DataError(NO_ROWS)
    columns.notes += map(Note, notes)
    frame = frame.set_axis(_settled(list(frame.columns), columns.notes), axis=1)
    for name, column in frame.items():
        if column.dtype.kind in "iuf":
            columns.add(name, column.to_numpy())
        elif column.dtype.kind == "M":
            columns.data[name] = column.dt.tz_localize(None)
        else:  # text may still hold numbers or dates
            columns.read(_grid_of(column), np.arange(len(column)), {name: 0})
    return Read(Reading(kind), partial(in_parts, frame), labelled_codes=codes)


def _grid_of(column: pd.Series) -> Grid:
    lines = np.arange(len(column))
    cells = pa.chunked_array(column.astype("str")).combine_chunks()
    block = Block([cells], lines, np.ones_like(lines))
    return Grid(lambda _: block, heights=[len(lines)], width=1, mark=None)


def _sheets(book: Workbook, sheet: int | str | None) -> Sequence[str]:
    """The sheets in which to look for the table."""
    if sheet is None:
        return book.visible or book.sheets
    if isinstance(sheet, int) and 0 <= sheet < len(book.sheets):
        return [book.sheets[sheet]]
    if sheet in book.sheets:
        return [str(sheet)]
    sheets = listing(book.sheets, most=MOST_SHEETS_NAMED)
    raise DataError(f"The workbook has no sheet {sheet!r}. Choose one of its sheets: {sheets}.")


def _sheet_again(data: bytes, sheet: str) -> list[Grid]:
    with Workbook(data) as book:
        return [book.grid(sheet)]


def _add_chosen(
    columns: Columns, chosen: Chosen, lines: Lines, reading: Reading, grids: Callable[[], Iterable[Grid]]
) -> Read:
    """`grids` reads the file again, in one part or several."""
    found = corrected(chosen.found, lines.header, lines.first_line, lines.last_line)
    grid = found.pattern.grid
    on_sheet = [place for place in chosen.offered if place.sheet == chosen.place.sheet]
    notes = list(chosen.notes)
    layout = lay_out(found, bool(lines.header), notes)
    notes += report.left_out(found, layout, on_sheet)
    notes += report.doubts(grid, layout)
    names = _settled(layout.names, notes, in_doubt=lines.header is None)
    mark = columns.read(grid, layout.rows, dict(zip(names, layout.columns, strict=True)), layout.overfull)

    first, last = layout.lines[[0, -1]].tolist()
    place = next((place for place in on_sheet if place.first_line <= first <= place.last_line), chosen.place)
    reading = replace(
        reading,
        sheet=place.sheet,
        table=place.table,
        tables=chosen.offered,
        separator=grid.separator,
        decimal=mark if grid.separator or mark == "," else None,  # a workbook's own numbers have no mark
        header=int(grid.lines[layout.headers[0]]) if layout.headers else 0,
        first_line=first,
        last_line=last,
        excerpt=report.excerpt(grid, layout),
    )
    columns.notes[:0] = [*report.other_tables(reading, chosen=lines.choose_a_table), *notes]
    beside = [name for name, column in zip(names, layout.columns, strict=True) if column in layout.beside]
    # The table keeps this function, so it must hold as little as it can.
    slim = replace(layout, names=names, rows=np.zeros(0, np.intp))
    return Read(reading, partial(_as_written, grids, slim), beside)


def _settled(names: list[str], notes: list[Note], *, in_doubt: bool = False) -> list[str]:
    """Distinct names for all the columns."""
    if not any(names):
        text = "No line of names was used, so the columns are called Column 1, Column 2 and so on."
        notes.append(Note(text, "choice" if in_doubt else "other"))
        return unique_names(names)[0]
    if not names[0] and all(names[1:]):
        names = [ROW_NAMES, *names[1:]]
        notes.append(Note(f"The first column has no name, and is called '{ROW_NAMES}'."))
    names, renamed = unique_names(names)
    notes += map(Note, renamed)
    return names


def _as_written(grids: Callable[[], Iterable[Grid]], layout: Layout) -> Iterator[pd.DataFrame]:
    """The cells take more room than the numbers, so they are read again, part by part, when they are wanted."""
    for grid in grids():
        start, stop = np.searchsorted(layout.lines, [grid.lines[0], grid.lines[-1] + 1])
        rows = np.searchsorted(grid.lines, layout.lines[start:stop])
        cells = {name: grid.column(column, rows) for name, column in zip(layout.names, layout.columns, strict=True)}
        # The cells that a line has too many go into its last column.
        separator = grid.separator or ""
        for k in np.intersect1d(layout.overfull - start, np.arange(len(rows))):
            rest = grid.row(rows[k])[layout.columns[-1] :]
            cells[layout.names[-1]][k] = separator.join(rest).rstrip(separator)
        yield pd.DataFrame(cells, copy=False)
