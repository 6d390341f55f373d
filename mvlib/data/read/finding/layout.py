"""Which columns a table has, and what they are called."""

from dataclasses import dataclass

import numpy as np

from mvlib.data import limits
from mvlib.data.read.cells import BLANK, DATE, NUMBER, PLAIN
from mvlib.data.read.finding.find import Found
from mvlib.data.read.finding.names import Names, find_names
from mvlib.data.read.grid import as_slice, sample
from mvlib.errors import DataError
from mvlib.notes import Note, numbered
from mvlib.typing import Ints

NO_ROWS = "The file has column names but no data rows. Add the data below the names."
NO_TABLE = "No table was found, only lines of text. If they have columns, choose the separator or the line of names."
TIME_OF_DAY = "time"


@dataclass(frozen=True)
class Layout:
    """Rows, columns and headers are positions in the grid."""

    rows: Ints
    lines: Ints
    """Each row's line number in the file."""
    columns: list[int]
    names: list[str]
    """One for each column, which may be empty or repeated."""
    headers: list[int]
    """The lines that gave the names, with the main one first."""
    overfull: Ints
    """Among `rows`, the positions of lines that have more cells than there are columns."""
    beside: list[int]
    """The columns that belong to a shorter table beside this one."""


def lay_out(found: Found, given: bool, notes: list[Note]) -> Layout:
    """The table's columns and their names. If the line of names was `given`, it is taken as it is."""
    grid = found.pattern.grid
    rows = found.rows
    if not len(rows):
        raise DataError(NO_ROWS if found.pattern.width > 1 else NO_TABLE)
    limits.check_shape(rows=len(rows))
    kinds = grid.kinds[:, as_slice(rows)]
    used = np.flatnonzero(kinds.max(axis=1) > BLANK).tolist()
    usual_length = int(np.bincount(grid.lengths[sample(rows)]).argmax())

    main = _names(found, used, usual_length, given).lines[:1]
    named = [column for at in main for column, cell in enumerate(grid.row(at)) if cell]
    width = _width(found, kinds, max([usual_length, *(column + 1 for column in named)]))
    columns = [column for column in sorted({*used, *named}) if column < width]

    is_cut_short = grid.lengths[as_slice(rows)] > max(grid.width, usual_length)  # the grid lacks its last cells
    overfull = np.flatnonzero(kinds[width:].any(axis=0) | is_cut_short)
    if len(overfull):
        notes.append(_too_many_cells(grid.lines[rows[overfull]], grid.separator))

    names = _names(found, columns, width, given)
    if names.lines and not given:
        notes += _doubt_about_names(found, names)
    if names.lines and grid.lengths[names.lines[0]] < min(usual_length, columns[-1] + 1):
        names = _lined_up(found, names, columns, notes)
    lines = grid.lines[as_slice(rows)]
    return Layout(rows, lines, columns, names.names, names.lines, overfull, _beside(kinds, columns))


def _no_names(columns: list[int]) -> Names:
    return Names([""] * len(columns), [])


def _names(found: Found, columns: list[int], width: int, given: bool) -> Names:
    """A heading that names fewer than half of the values is a title."""
    if not found.heading:
        return _no_names(columns)
    names = find_names(found.pattern, found.heading, columns, width)
    count = len(columns) - names.names.count("")
    return names if given or 2 * count >= found.pattern.typical else _no_names(columns)


def _width(found: Found, kinds: np.ndarray, width: int) -> int:
    """Between spaces, a remark after the last number shifts nothing, so it may have further columns."""
    grid = found.pattern.grid
    has_remarks = grid.separator == " " and found.pattern.kinds[width - 1] == NUMBER and (kinds[width:] < DATE).all()
    return grid.width if has_remarks else width


def _too_many_cells(lines: Ints, separator: str | None) -> Note:
    return Note(
        f"{numbered('Line', lines)}: more cells than there are columns, so the values count as missing. "
        f"Put quotes around any cell that contains {separator!r}.",
        "choice",
    )


def _doubt_about_names(found: Found, names: Names) -> list[Note]:
    pattern = found.pattern
    at = names.lines[0]
    line = pattern.grid.lines[at]
    if pattern.full[at] and (pattern.grid.kinds[:, at] == PLAIN).any():
        return [Note(f"The numbers on line {line} were taken for the names.", "choice")]
    if names.is_close:
        return [Note(f"The words on line {line} were taken for the names.", "choice")]
    return []


def _lined_up(found: Found, names: Names, columns: list[int], notes: list[Note]) -> Names:
    """Names from a line that has fewer cells than the rows."""
    pattern = found.pattern
    grid = pattern.grid
    first, *rest = names.names
    count = len(columns) - names.names.count("")
    is_one_short = count == len(columns) - 1
    if is_one_short and _has_row_names(found):
        notes.append(Note("The header is one name short, so the first cell of each row was taken for the row's name."))
        return names._replace(names=["", first, *rest[:-1]])
    if grid.separator == " ":
        if (pattern.kinds[:2] == DATE).all():  # a space parts each date from its time
            return names._replace(names=[first, TIME_OF_DAY, *rest[:-1]])
        return _no_names(columns)
    # Decimal commas between commas split each number in two.
    if grid.separator == "," and (pattern.kinds[count - 1 :] == NUMBER).sum() > 1:
        raise DataError(
            f"The header on line {grid.lines[names.lines[0]]} has {count} names, but the rows have {len(columns)} "
            "cells. Choose the separator or the line of names, or put quotes around cells that contain the separator."
        )
    return names


def _has_row_names(found: Found) -> bool:
    """R writes no name over its row names, which are words or whole numbers, and all differ."""
    cells = found.pattern.grid.column(0, sample(found.rows))
    kind = found.pattern.kinds[0]
    if kind == NUMBER:
        return bool(cells.is_unique and cells.str.isdigit().all())
    return bool(cells.is_unique and kind != DATE)


def _beside(kinds: np.ndarray, columns: list[int]) -> list[int]:
    """The runs of columns, beyond an empty one, that end in the upper half of the table."""
    runs = np.split(columns, 1 + np.flatnonzero(np.diff(columns) > 1))
    lower_half = kinds[:, kinds.shape[1] // 2 :]
    return [int(column) for run in runs[1:] if not lower_half[run].any() for column in run]
