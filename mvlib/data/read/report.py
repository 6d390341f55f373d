"""Telling the user which lines of a file are in its table, and why the others are not."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from mvlib.data.read.find import Found
from mvlib.data.read.grid import Grid
from mvlib.data.read.layout import Layout
from mvlib.data.reading import Line, Place, Reading
from mvlib.notes import Note, counted, listing, numbered


def left_out(found: Found, layout: Layout, others: Sequence[Place]) -> Iterator[Note]:
    """Every line that is neither a row, nor the names, nor a row of one of the `others`."""
    pattern, grid, rows = found.pattern, found.pattern.grid, layout.rows
    left = pattern.filled > 0
    left[rows] = left[layout.headers] = False
    for place in others:
        if place.last_line < grid.lines[rows[0]] or place.first_line > grid.lines[rows[-1]]:
            left[slice(*np.searchsorted(grid.lines, [place.first_line, place.last_line + 1]))] = False
    lines = np.flatnonzero(left)
    reasons = np.array(["above the table", "among the rows", "below the table"], object)[
        np.digitize(lines, rows[[0, -1]])
    ]
    for at in lines[np.isin(lines, list(found.summaries))]:
        reasons[np.searchsorted(lines, at)] = found.summaries[at]
    for reason in dict.fromkeys(reasons):
        at = lines[reasons == reason]
        shown = "; ".join(_quote(grid, k) for k in at[:10]) + "; …" * (len(at) > 10)
        is_choice = (pattern.full[at] & (at >= found.start) & (at < found.stop)).any()
        yield Note(
            f"Left out {numbered('line', grid.lines[at])}, {reason}: {shown}.", "choice" if is_choice else "other"
        )
    if len(blank := rows[0] + np.flatnonzero(pattern.filled[rows[0] : rows[-1]] == 0)):
        yield Note(f"Skipped {counted(len(blank), 'blank line')} among the rows: {listing(grid.lines[blank])}.")


def other_tables(reading: Reading, *, chosen: bool) -> Iterator[Note]:
    if others := [place for place in reading.tables if (place.sheet, place.table) != (reading.sheet, reading.table)]:
        read = (
            f"Lines {reading.first_line} to {reading.last_line} were"
            if reading.sheet is None
            else f"Sheet '{reading.sheet}' was"
        )
        text = f"{read} read. The file has {counted(len(others), 'other table')}, in {listing(others, most=5)}."
        yield Note(text, "other" if chosen else "choice")


def _quote(grid: Grid, at: int) -> str:
    text = " ".join((" " if grid.separator == " " else ", ").join(filter(None, grid.row(at, 60))).split())
    return f"'{text if len(text) <= 40 else text[:39] + '…'}'"


def doubts(grid: Grid, layout: Layout) -> Iterator[Note]:
    """Rows that are in the table, but may not be what the user thinks."""
    rows, width = layout.rows, layout.columns[-1] + 1
    if grid.hidden and len(hidden := np.intersect1d(grid.hidden, grid.lines[rows])):
        yield Note(f"The sheet hides {numbered('line', hidden)}. Hidden rows are read like the others.", "choice")
    if grid.separator == " " and len(short := rows[grid.lengths[rows] < np.median(grid.lengths[rows])]):
        yield Note(
            f"{numbered('Line', grid.lines[short])}: fewer cells than there are columns, so the last count as missing. "
            "If another cell is the missing one, write NA in its place.",
            "choice",
        )
    if grid.separator and grid.lines[-1] > len(grid.lines):
        like_a_row = re.compile(f"\n(?:[^\n]*{re.escape(grid.separator)}){{{min(width - 1, 5)}}}").search
        tall = np.intersect1d(np.flatnonzero(np.diff(grid.lines, append=np.inf) > 1), rows)[:1000]
        if swallowed := [at for at in tall if any(map(like_a_row, grid.row(at)))]:
            text = f"A quoted cell on line {grid.lines[swallowed[0]]} takes in later lines that look like rows."
            yield Note(f"{text} If they are, remove the stray quotation mark.", "choice")


def excerpt(grid: Grid, layout: Layout) -> tuple[Line, ...]:
    """The top and bottom of the file, and the lines around the names, the first row and the last."""
    end, (first, last) = len(grid.lines) - 1, layout.rows[[0, -1]]
    marks = [1, *layout.headers, first, first + 1, last - 1, last + 2, end - 1]
    shown = sorted({at for mark in marks for at in range(max(mark - 1, 0), min(mark + 2, end + 1))})
    shown = sorted({*shown, *(at + 1 for at in shown if at + 2 in shown)})  # a gap of one line saves no room
    used = layout.rows[np.searchsorted(layout.rows, shown).clip(max=len(layout.rows) - 1)]
    return tuple(
        Line(
            int(grid.lines[at]),
            "names" if at in layout.headers else "row" if at in used else "",
            [cell[:200] for cell in grid.row(at, 30)],
        )
        for at in shown
    )
