"""Telling the user which lines of a file are in its table, and why the others are not."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from mvlib.data.read.finding.find import Found
from mvlib.data.read.finding.layout import Layout
from mvlib.data.read.grid import Grid
from mvlib.data.reading import Line, Place, Reading
from mvlib.notes import Kind, Note, counted, listing, numbered
from mvlib.typing import Ints

MOST_QUOTED = 10  # lines in one note
QUOTED_CELLS = 60
QUOTED_LETTERS = 40
MOST_PLACES = 5  # of other tables in one note
MOST_TALL_ROWS = 1000  # that are searched for swallowed lines
ROW_SEPARATORS = 5  # on a line inside a cell, which are enough to make it look like a row
EXCERPT_CELLS = 30
EXCERPT_LETTERS = 200
EXCERPT_LINES = 3  # at each end of the file, and on each side of the table's ends

_ABOVE = "Left out {lines}, above the table."
_AMONG = "Left out {lines}, among the rows."
_BELOW = "Left out {lines}, below the table."
_SUMMARY = "Left out {lines}, as a summary of other rows."


def left_out(found: Found, layout: Layout, tables: Sequence[Place]) -> Iterator[Note]:
    """Every line that is neither a row, nor the names, nor a row of another of the sheet's `tables`."""
    pattern = found.pattern
    lines = _lines_left_out(found, layout, tables)
    is_summary = np.isin(lines, found.summaries)
    others = lines[~is_summary]
    above, among, below = np.split(others, np.searchsorted(others, layout.rows[[0, -1]]))
    for sentence, group in (_ABOVE, above), (_AMONG, among), (_SUMMARY, lines[is_summary]), (_BELOW, below):
        if len(group):
            kind: Kind = "choice" if _could_be_rows(found, group) else "other"
            text = sentence.format(lines=numbered("line", pattern.grid.lines[group]))
            yield Note(text, kind, detail=_quoted(pattern.grid, group))

    first, last = layout.rows[[0, -1]]
    blank = first + np.flatnonzero(pattern.filled[first:last] == 0)
    if len(blank):
        yield Note(f"Skipped {counted(len(blank), 'blank line')} among the rows: {listing(pattern.grid.lines[blank])}.")


def _lines_left_out(found: Found, layout: Layout, tables: Sequence[Place]) -> Ints:
    numbers = found.pattern.grid.lines
    is_left = found.pattern.filled > 0
    is_left[layout.rows] = False
    is_left[layout.headers] = False
    for place in tables:
        if place.last_line < layout.lines[0] or place.first_line > layout.lines[-1]:
            start, stop = np.searchsorted(numbers, [place.first_line, place.last_line + 1])
            is_left[start:stop] = False
    return np.flatnonzero(is_left)


def _could_be_rows(found: Found, lines: Ints) -> bool:
    """Whether any of these lines has values in the table's columns. What the user cut off is not in doubt."""
    pattern = found.pattern
    near = lines[(lines >= found.start) & (lines < found.reach)]
    return bool(pattern.fits[near].any())


def _quoted(grid: Grid, lines: Ints) -> str:
    quotes = [_quote(grid, at) for at in lines[:MOST_QUOTED]]
    if len(lines) > MOST_QUOTED:
        quotes.append("…")
    return "; ".join(quotes)


def _quote(grid: Grid, at: int) -> str:
    between = " " if grid.separator == " " else ", "
    cells = filter(None, grid.row(at, QUOTED_CELLS))
    text = " ".join(between.join(cells).split())
    if len(text) > QUOTED_LETTERS:
        text = text[: QUOTED_LETTERS - 1] + "…"
    return f"'{text}'"


def other_tables(reading: Reading, *, chosen: bool) -> Iterator[Note]:
    """If the user has `chosen` this table, the others are no longer in question."""
    others = [place for place in reading.tables if (place.sheet, place.table) != (reading.sheet, reading.table)]
    if not others:
        return
    if reading.sheet is None:
        read = f"Lines {reading.first_line} to {reading.last_line} were read."
    else:
        read = f"Sheet '{reading.sheet}' was read."
    text = f"{read} The file has {counted(len(others), 'other table')}."
    yield Note(text, "other" if chosen else "choice", detail=listing(others, most=MOST_PLACES))


def doubts(grid: Grid, layout: Layout) -> Iterator[Note]:
    """Rows that are in the table, but may not be what the user thinks."""
    hidden = layout.lines[np.isin(layout.lines, grid.hidden)]
    if len(hidden):
        yield Note(f"The sheet hides {numbered('line', hidden)}. Hidden rows are read like the others.", "choice")
    if grid.separator == " ":
        yield from _short_lines(grid, layout)
    elif grid.separator:
        yield from _swallowed_lines(grid, layout, grid.separator)


def _short_lines(grid: Grid, layout: Layout) -> Iterator[Note]:
    lengths = grid.lengths[layout.rows]
    short = layout.lines[lengths < np.median(lengths)]
    if len(short):
        yield Note(
            f"{numbered('Line', short)}: fewer cells than there are columns, so the last count as missing. "
            "If another cell is the missing one, write NA in its place.",
            "choice",
        )


def _swallowed_lines(grid: Grid, layout: Layout, separator: str) -> Iterator[Note]:
    separators = min(layout.columns[-1], ROW_SEPARATORS)
    like_a_row = re.compile(f"\n(?:[^\n]*{re.escape(separator)}){{{separators}}}")
    tall = np.flatnonzero(np.diff(grid.lines) > 1)
    for at in [*tall[:MOST_TALL_ROWS], layout.rows[-1]]:
        if any(map(like_a_row.search, grid.row(at))):
            yield Note(
                f"A quoted cell on line {grid.lines[at]} takes in later lines that look like rows. "
                "If they are, remove the stray quotation mark.",
                "choice",
            )
            return


def excerpt(grid: Grid, layout: Layout) -> tuple[Line, ...]:
    """The top and bottom of the file, and the lines around the names, the first row and the last."""
    count = len(grid.lines)
    first, last = layout.rows[[0, -1]].tolist()
    shown = {*range(EXCERPT_LINES), *range(count - EXCERPT_LINES, count)}
    shown.update(range(first - 1, first + EXCERPT_LINES))
    shown.update(range(last + 1 - EXCERPT_LINES, last + 1 + EXCERPT_LINES))
    shown.update(line for at in layout.headers for line in (at - 1, at, at + 1))
    return tuple(_line(grid, layout, at) for at in sorted(shown) if 0 <= at < count)


def _line(grid: Grid, layout: Layout, at: int) -> Line:
    cells = [cell[:EXCERPT_LETTERS] for cell in grid.row(at, EXCERPT_CELLS)]
    number = int(grid.lines[at])
    if at in layout.headers:
        return Line(number, "names", cells)
    position = np.searchsorted(layout.rows, at)
    is_row = at in layout.rows[position : position + 1]
    return Line(number, "row" if is_row else "", cells)
