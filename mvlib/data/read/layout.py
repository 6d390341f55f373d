"""Which columns a table has, and what they are called."""

from dataclasses import dataclass

import numpy as np

from mvlib.data import limits
from mvlib.data.read.cells import BLANK, DATE, NUMBER
from mvlib.data.read.find import Found
from mvlib.data.read.grid import as_slice, sample
from mvlib.data.read.names import find_names
from mvlib.errors import DataError
from mvlib.notes import Note, numbered
from mvlib.typing import Ints

NO_ROWS = "The file has column names but no data rows. Add the data below the names."
NO_TABLE = "No table was found, only lines of text. If they have columns, choose the separator or the line of names."


@dataclass(frozen=True)
class Layout:
    """Rows, columns and headers are positions in the grid."""

    rows: Ints
    lines: Ints
    columns: Ints
    names: list[str]
    headers: list[int]
    """The lines that gave the names, with the main one first."""
    overfull: Ints
    """Among `rows`, the positions of lines that have more cells than there are columns."""


def lay_out(found: Found, given: bool, notes: list[Note]) -> Layout:
    """The table's columns and their names. If the line of names was `given`, it is taken as it is."""
    pattern, grid, rows = found.pattern, found.pattern.grid, found.rows
    if not len(rows):
        raise DataError(NO_ROWS if pattern.width > 1 else NO_TABLE)
    limits.check_shape(rows=len(rows))
    kinds = grid.kinds[:, as_slice(rows)]
    used = kinds.max(axis=1) > BLANK
    width = usual = int(np.bincount(grid.lengths[sample(rows)]).argmax())
    headers = found.heading
    if headers and not given:
        headers = find_names(pattern, headers, np.flatnonzero(used), width)[0]
    titled = np.array(grid.row(headers[0])) != "" if headers else used & False
    width = max(width, np.flatnonzero(titled).max(initial=0) + 1)
    if grid.separator == " " and pattern.kinds[width - 1] == NUMBER and (kinds[width:] < DATE).all():
        width = grid.width  # a remark after the last number shifts nothing
    overfull, used[width:] = (
        np.flatnonzero(kinds[width:].any(axis=0) | (grid.lengths[as_slice(rows)] > max(grid.width, usual))),
        False,
    )
    if len(overfull):
        lines = numbered("Line", grid.lines[rows[overfull]])
        text = f"{lines}: more cells than there are columns, so the values count as missing."
        notes.append(Note(f"{text} Put quotes around any cell that contains {grid.separator!r}.", "choice"))
    columns = np.flatnonzero(used | titled)
    names: list[str] = []
    if headers:
        headers, names, close = find_names(pattern, found.heading, columns, width, given)
        numeric = headers and 2 * pattern.fits[headers[0]] > max(pattern.typical, 2)
        if not given and (numeric or close):
            what = "numbers" if numeric else "words"
            notes.append(Note(f"The {what} on line {grid.lines[headers[0]]} were taken for the names.", "choice"))
    if headers and grid.lengths[headers[0]] < min(usual, columns[-1] + 1):
        names = _lined_up(found, headers[0], names, columns, notes)
    return Layout(rows, grid.lines[as_slice(rows)], columns, names, headers if names else [], overfull)


def _lined_up(found: Found, header: int, names: list[str], columns: Ints, notes: list[Note]) -> list[str]:
    """Names from a line that has fewer cells than the rows."""
    pattern, grid = found.pattern, found.pattern.grid
    count = len(list(filter(None, names)))
    labels = grid.column(0, sample(found.rows))
    # R writes no name over its row names, which are words or whole numbers, and all differ.
    if (
        count == len(columns) - 1
        and pattern.kinds[0] != DATE
        and labels.is_unique
        and (pattern.kinds[0] != NUMBER or labels.str.isdigit().all())
    ):
        notes.append(Note("The header is one name short, so the first cell of each row was taken for the row's name."))
        return ["", *names[:-1]]
    if grid.separator == " ":  # a time of day is a cell of its own
        timed = count == len(columns) - 1 and (pattern.kinds[:2] == DATE).all()
        return [names[0], "time", *names[1:-1]] if timed else []
    if grid.separator == "," and grid.lengths[header] == count and (pattern.kinds[count - 1 :] == NUMBER).sum() > 1:
        raise DataError(
            f"The header on line {grid.lines[header]} has {count} names, but the rows have {len(columns)} cells. "
            "Choose the separator or the line of names, or put quotes around cells that contain the separator."
        )
    return names
