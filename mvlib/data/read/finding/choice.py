"""Choosing among a file's tables, and applying the user's corrections to the one chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mvlib.data.read.finding.find import Found, find_tables
from mvlib.data.read.finding.layout import NO_ROWS
from mvlib.data.read.grid import Grid
from mvlib.data.reading import Place
from mvlib.errors import DataError, LimitError
from mvlib.notes import Note, listing

MANY_MORE_NUMBERS = 10  # times
MANY_MORE_ROWS = 3  # times
ENOUGH_ROWS = 10  # for a table to be more than a summary or a list of settings
FEWEST_ROWS = 3  # of a table with several columns of numbers, for it to be offered
SLIGHT = 10  # a table's size, below which it is no answer if another sheet was too large to read


class Chosen(NamedTuple):
    found: Found
    place: Place
    offered: tuple[Place, ...]
    """This table and the others that are worth offering."""
    notes: list[Note]


def choose(grid_of: Callable[[Any], Grid], sheets: Sequence[str | None], number: int | None) -> Chosen:
    """The first table that no other dwarfs, or the one with this `number` on its sheet."""
    sizes: dict[Place, float] = {}
    failures: dict[str | None, LimitError] = {}
    for sheet in sheets:
        try:
            tables = _tables(grid_of(sheet))
        except LimitError as error:
            failures[sheet] = error
            continue
        for position, found in enumerate(tables, 1):
            sizes[_place(sheet, position, found)] = found.size
    if failures and max(sizes.values(), default=0) < SLIGHT:
        raise next(iter(failures.values()))
    if not sizes:
        raise DataError(_is_empty(sheets))

    place = next(place for place in sizes if not any(_dwarfs(other, place, sizes) for other in sizes))
    if number is not None:
        place = _numbered(list(sizes), place.sheet, number)
    if place.sheet != sheets[-1]:  # only one sheet at a time is held in memory
        tables = _tables(grid_of(place.sheet))
    offered = tuple(other for other in sizes if other == place or (other.columns and other.rows > 1))
    notes = [Note(f"Sheet '{sheet}' was not read. {error}", "choice") for sheet, error in failures.items()]
    return Chosen(tables[place.table - 1], place, offered, notes)


def _tables(grid: Grid) -> list[Found]:
    """Not the few numbers in a title or a list of settings, unless there is nothing else."""
    tables = find_tables(grid)
    largest = max(tables, key=lambda found: found.size, default=None)
    return [found for found in tables if found is largest or _is_worth_offering(found)]


def _is_worth_offering(found: Found) -> bool:
    fewest = FEWEST_ROWS if len(found.pattern.numeric) > 1 else ENOUGH_ROWS
    return len(found.rows) >= fewest


def _place(sheet: str | None, position: int, found: Found) -> Place:
    ends = found.rows[[0, -1]] if len(found.rows) else [found.start, found.start]
    first, last = found.pattern.grid.lines[ends].tolist()
    return Place(sheet, position, first, last, len(found.rows), len(found.pattern.numeric))


def _is_empty(sheets: Sequence[str | None]) -> str:
    if sheets[0] is not None and len(sheets) == 1:
        return "The sheet is empty. Choose another."
    return "The file is empty. Choose another."


def _dwarfs(other: Place, place: Place, sizes: dict[Place, float]) -> bool:
    """A proper table gives way only to one that is both larger and longer. Calculations on it are just wider."""
    is_larger = sizes[other] > MANY_MORE_NUMBERS * sizes[place]
    is_longer = sizes[other] > sizes[place] and other.rows > MANY_MORE_ROWS * place.rows
    is_proper = place.rows >= ENOUGH_ROWS and place.columns > 1
    if is_proper:
        return is_larger and is_longer
    return is_larger or is_longer


def _numbered(places: list[Place], sheet: str | None, number: int) -> Place:
    for place in places:
        if (place.sheet, place.table) == (sheet, number):
            return place
    raise DataError(f"There is no table {number}. The tables are in {listing(places)}.")


def corrected(found: Found, header: int | None, first_line: int | None, last_line: int | None) -> Found:
    """The table with the line numbers that the user gave for its names, its first row and its last row."""
    grid = found.pattern.grid
    if header == 0:
        tables = find_tables(grid, found.start, names_given=True)
        found = _first_with_rows(tables, grid, first_line)
    elif header is not None:
        at = _position(grid, header)
        if not found.pattern.filled[at]:
            raise DataError(f"Line {header} holds no column names. Choose another line.")
        tables = find_tables(grid, at + 1, names_given=True)
        found = _first_with_rows(tables, grid, first_line)
    elif first_line is not None:
        found = _first_with_rows(find_tables(grid), grid, first_line)

    if first_line is not None:
        found = found.from_line(_position(grid, first_line))
    if last_line is not None:
        found = found.up_to_line(int(np.searchsorted(grid.lines, last_line, "right")) - 1)
    if header is None:
        return found
    return replace(found, heading=[_position(grid, header)] if header else [])


def _position(grid: Grid, line: int) -> int:
    if line > grid.lines[-1]:
        raise DataError(f"Line {line} is beyond the end, which is line {grid.lines[-1]}. Choose another line.")
    return int(np.searchsorted(grid.lines, line))


def _first_with_rows(tables: list[Found], grid: Grid, first_line: int | None) -> Found:
    """The first table that goes on to `first_line`, or else the last."""
    if not tables:
        raise DataError(NO_ROWS)
    first = _position(grid, first_line or 1)
    return next((found for found in tables if found.stop > first), tables[-1])
