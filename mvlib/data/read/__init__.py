"""Files to tables.

`source` tells the format. `text` and `workbook` make a `Grid` of `cells`. `find` finds its tables by their `pattern`,
with their `names` and `summaries`. `choice` takes one, `layout` settles its columns, `columns` converts them with
`numbers` and `dates`, and `report` says what was left out. `typed` reads the formats that store names and types.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.codes import Codes
from mvlib.data.read import report
from mvlib.data.read.choice import choose, corrected
from mvlib.data.read.columns import Columns
from mvlib.data.read.find import Found
from mvlib.data.read.grid import Block, Grid
from mvlib.data.read.layout import NO_ROWS, NO_TABLE, Layout, lay_out
from mvlib.data.read.source import Source, format_of, load, to_utf8
from mvlib.data.read.text import pieces, text_grid, with_newlines
from mvlib.data.read.typed import read_typed
from mvlib.data.read.workbook import Workbook
from mvlib.data.reading import Reading
from mvlib.data.roles import ROLES, ROW_NAMES
from mvlib.data.table import Origin, Table, in_parts, unique_names
from mvlib.errors import DataError
from mvlib.notes import Note, listing


def read_table(
    source: Source,
    *,
    sheet: int | str | None = None,
    table: int | None = None,
    header: int | None = None,
    first_line: int | None = None,
    last_line: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    roles: Mapping[str, str] | None = None,
    missing_codes: Codes | None = None,
    spread: bool = False,
    min_rows: int = 2,
) -> Table:
    r"""Find the table in delimited text or a workbook, or read a Parquet, SPSS, Stata or ARFF file.

    Whatever is not given is found from the content. Lines are numbered as the file or the sheet does, from 1.

    Parameters:
        source: A path, bytes or a file object, which may be packed with gzip or zip. URLs are not fetched.
        sheet: A worksheet's name, or its position from 0.
        table: Which of the tables in the file or the sheet, from 1.
        header: The line that holds the names, or 0 if none does.
        first_line, last_line: The lines of the first and the last row.
        encoding, separator, decimal: For text. `separator=" "` means runs of whitespace.
        day_first: Whether 01/02/2024 is in February.
        roles: By column name: "variable", "label", "group", "date" or "ignored".
        missing_codes: The numbers that stand for missing, for every column or by column name. `[]` means none.
        spread: Whether to spread a long table into a column for each name.
        min_rows: Give 1 to accept a single row, to judge against a baseline.
    Returns:
        A `Table`, with notes on everything that was left out.
    References:
        docs/files.md gives the rule.

    >>> read_table(b"Trial 4\n\nx;y\n0,435;2\n1,5;7\n").data
             x  y
    row
    1    0.435  2
    2    1.500  7
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise DataError(f"The separator must be one character, such as ',', ';' or a tab, not {separator!r}.")
    for option, value in {"table": table, "header": header, "first_line": first_line, "last_line": last_line}.items():
        if value is not None and (type(value) is not int or value < (option != "header")):
            raise DataError(f"`{option}` must be a whole number from 1, not {value!r}.")
    order = [line for line in (header and header + 1, first_line, last_line) if line]
    if order != sorted(order):
        raise DataError("The names must lie above the first row, and that above the last. Choose other lines.")
    if wrong := [role for role in (roles or {}).values() if role not in ROLES]:
        raise DataError(f"{wrong[0]!r} is not a role. Choose among {listing(ROLES)}.")

    data, was_text = load(source)
    columns, reading = Columns(roles or {}, decimal, day_first), Reading(format_of(data))
    notes = columns.notes
    if reading.format in ("text", "a workbook"):
        written: Callable[[], Iterator[pd.DataFrame]]
        grid_of: Callable[[Any], Grid]
        sheets: Sequence[str | None]
        if reading.format == "text":
            data, encoding = to_utf8(data, "utf-8" if was_text else encoding)
            data = with_newlines(data)
            grid_of, sheets = lambda _: text_grid(data, separator, decimal), [None]
            reading = replace(reading, encoding=encoding)
        else:
            book = Workbook(data)
            grid_of, sheets, reading = book.grid, _sheets(book, sheet), replace(reading, sheets=tuple(book.sheets))
        place, found, places = choose(grid_of, sheets, table, notes)
        reading = replace(reading, sheet=place.sheet, table=place.table, tables=places)
        reading, laid = _add_found(columns, corrected(found, header, first_line, last_line), reading, header)
        notes[:0] = report.other_tables(reading, chosen=bool(table or header or first_line))
        written = partial(_written, data, reading, replace(laid, rows=laid.rows[:0].copy()))
    else:
        frame, left_out = read_typed(data, reading.format, columns.roles)
        notes += map(Note, left_out)
        written = partial(in_parts, _add_typed(columns, frame))

    columns.finish()
    if [column.dtype for column in columns.data.values()] == ["str"]:
        raise DataError(NO_TABLE)
    if (count := len(next(iter(columns.data.values())))) < min_rows:
        found_rows = "1 row was" if count == 1 else f"{count:,} rows were"
        raise DataError(f"Only {found_rows} found; a covariance needs more. Add more rows.")
    origin = Origin(notes, columns.strays, columns.markers, written, roles or {}, missing_codes)
    result = Table.of(columns.data, reading, origin)
    return result.spread() if spread else result


def _add_found(columns: Columns, found: Found, reading: Reading, header: int | None) -> tuple[Reading, Layout]:
    grid, notes = found.pattern.grid, columns.notes
    laid = lay_out(found, bool(header), notes)
    notes += report.left_out(found, laid, here := [place for place in reading.tables if place.sheet == reading.sheet])
    notes += report.doubts(grid, laid)
    laid = replace(laid, names=_names(laid.names or [""] * len(laid.columns), notes, asked=header == 0))
    mark = columns.read(grid, laid.rows, dict(zip(laid.names, laid.columns, strict=True)), laid.overfull)
    first = int(grid.lines[laid.rows[0]])
    return replace(
        reading,
        table=next((one.table for one in here if one.first_line <= first <= one.last_line), reading.table),
        separator=grid.separator,
        decimal=mark if grid.separator or mark == "," else None,
        header=int(grid.lines[laid.headers[0]]) if laid.headers else 0,
        first_line=first,
        last_line=int(grid.lines[laid.rows[-1]]),
        excerpt=report.excerpt(grid, laid),
    ), laid


def _sheets(book: Workbook, sheet: int | str | None) -> Sequence[str | None]:
    if sheet is None:
        return book.visible or book.sheets
    if sheet not in book.sheets and not (isinstance(sheet, int) and 0 <= sheet < len(book.sheets)):
        raise DataError(
            f"The workbook has no sheet {sheet!r}. Choose one of its sheets: {listing(book.sheets, most=20)}."
        )
    return [sheet if isinstance(sheet, str) else book.sheets[sheet]]


def _names(names: list[str], notes: list[Note], *, asked: bool = False) -> list[str]:
    if not any(names):
        names = [f"Column {position}" for position in range(1, len(names) + 1)]
        text = "No line of names was used, so the columns are called Column 1, Column 2 and so on."
        notes.append(Note(text, "other" if asked else "choice"))
    elif not names[0] and all(names[1:]):
        names = [ROW_NAMES, *names[1:]]
        notes.append(Note(f"The first column has no name, and is called '{ROW_NAMES}'."))
    names, renamed = unique_names(names)
    notes += map(Note, renamed)
    return names


def _add_typed(columns: Columns, frame: pd.DataFrame) -> pd.DataFrame:
    """Text may still hold numbers or dates."""
    if frame.empty:
        raise DataError(NO_ROWS)
    frame, rows = frame.set_axis(_names(list(frame.columns), columns.notes), axis=1), np.arange(len(frame))
    for name, column in frame.items():
        if column.dtype.kind in "iuf":
            columns.add(name, column.to_numpy())
        elif column.dtype.kind == "M":
            columns.data[name] = column.dt.tz_localize(None)
        else:
            block = Block([pa.chunked_array(column.astype("str")).combine_chunks()], rows, rows)
            columns.read(Grid([block].__getitem__, [len(rows)], 1, None), rows, {name: 0})
    return frame


def _written(data: bytes, reading: Reading, laid: Layout) -> Iterator[pd.DataFrame]:
    """The cells take more room than the numbers, so they are read again, part by part, when they are wanted."""
    mark, last = reading.separator or "", laid.columns[-1]
    for grid in [Workbook(data).grid(reading.sheet)] if reading.sheet else pieces(data, mark):
        start, stop = np.searchsorted(laid.lines, [grid.lines[0], grid.lines[-1] + 1])
        rows = np.searchsorted(grid.lines, laid.lines[start:stop])
        cells = {name: grid.column(at, rows) for name, at in zip(laid.names, laid.columns, strict=True)}
        for k in laid.overfull[(laid.overfull >= start) & (laid.overfull < stop)] - start:
            cells[laid.names[-1]][k] = mark.join(grid.row(rows[k])[last:]).rstrip(mark)
        yield pd.DataFrame(cells, copy=False)
