"""Choosing among a file's tables, and applying the user's corrections to the one chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mvlib.data.read.find import Found, find_tables
from mvlib.data.read.grid import Grid
from mvlib.data.read.layout import NO_ROWS
from mvlib.data.reading import Place
from mvlib.errors import DataError, LimitError
from mvlib.notes import Note, listing


def choose(
    grid_of: Callable[[Any], Grid], sheets: Sequence[str | None], number: int | None, notes: list[Note]
) -> tuple[Place, Found, tuple[Place, ...]]:
    """The first table that no other dwarfs, or the one with this number on its sheet; and the places of all."""
    sizes: dict[Place, float] = {}
    failures = []
    for sheet in sheets:
        try:
            tables = _worth_offering(find_tables(grid_of(sheet)))
        except LimitError as error:
            failures.append(error)
            notes.append(Note(f"Sheet '{sheet}' was not read. {error}", "choice"))
            continue
        for k, found in enumerate(tables, 1):
            first, last = found.pattern.grid.lines[
                found.rows[[0, -1]] if len(found.rows) else [found.start] * 2
            ].tolist()
            sizes[Place(sheet, k, first, last, len(found.rows), len(found.pattern.numeric))] = found.size
    if failures and max(sizes.values(), default=0) < 10:
        raise failures[0]
    if not sizes:
        raise DataError(f"The {'sheet' if len(sheets) == 1 and sheets[0] else 'file'} is empty. Choose another.")

    def is_dwarfed(place: Place) -> bool:
        return any(
            size > 10 * sizes[place] or (size > sizes[place] and other.rows > 3 * place.rows < 30)
            for other, size in sizes.items()
        )

    place = next(place for place in sizes if not is_dwarfed(place))
    if number is not None:
        if not (asked := [other for other in sizes if (other.sheet, other.table) == (place.sheet, number)]):
            raise DataError(f"There is no table {number}. The tables are in {listing(sizes)}.")
        place = asked[0]
    if place.sheet != sheets[-1]:  # only one sheet at a time is held in memory
        tables = _worth_offering(find_tables(grid_of(place.sheet)))
    offered = tuple(other for other in sizes if other == place or (other.columns and other.rows > 1))
    return place, tables[place.table - 1], offered


def _worth_offering(tables: list[Found]) -> list[Found]:
    """Not the few numbers in a title or a list of settings, unless there is nothing else."""
    largest = max(tables, key=lambda found: found.size, default=None)
    return [one for one in tables if one is largest or len(one.rows) > (2 if len(one.pattern.numeric) > 1 else 9)]


def corrected(found: Found, header: int | None, first: int | None, last: int | None) -> Found:
    """The table with the lines that the user gave for its names, its first row and its last row."""
    grid = found.pattern.grid
    if beyond := [line for line in (header, first) if line and line > grid.lines[-1]]:
        raise DataError(f"Line {beyond[0]} is beyond the end, which is line {grid.lines[-1]}. Choose another line.")
    top = None if first is None else int(np.searchsorted(grid.lines, first))
    bottom = None if last is None else int(np.searchsorted(grid.lines, last, "right")) - 1
    heading = [int(np.searchsorted(grid.lines, header))] if header else []
    if header and (grid.lines[heading[0]] != header or not found.pattern.filled[heading[0]]):
        raise DataError(f"Line {header} holds no column names. Choose another line.")
    if header is not None:
        tables = find_tables(grid, heading[0] + 1 if header else found.start, named=bool(header))
    else:
        tables = [found] if top is None or found.start <= top < found.stop else find_tables(grid)
    if not (tables := [one for one in tables if len(one.rows) > 1 and one.stop > (top or 0)] or tables[-1:]):
        raise DataError(NO_ROWS)
    found = tables[0] if top is None and bottom is None else tables[0].between(top, bottom)
    return found if header is None else replace(found, heading=heading)
