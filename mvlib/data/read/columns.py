"""From a table's cells to columns of numbers, dates or text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mvlib.data import roles
from mvlib.data.read import cells, dates, durations, magnitudes, ratings, strays
from mvlib.data.read.column import Change, Column, Converted
from mvlib.data.read.grid import Grid, as_slice
from mvlib.data.read.numbers import Figures, decimal_marks
from mvlib.errors import DataError
from mvlib.notes import Note, listing
from mvlib.typing import Ints

_CODES_KEPT = "Leading zeros or very long digits mark codes, kept as text, in {columns}."
_READ_AS_MISSING = "'{value}' was read as missing in {columns}."

_ROLES_OF_TEXT = ("label", "group")
# Numbers are looked for in a column if they are over this share of its cells. Its words then decide.
_LEAST_SHARE_OF_NUMBERS = 0.1

_SIXTEEN_DIGITS = 1e15
_CODE = r"\s*(?:0[0-9]+|[0-9]{16,})\s*"
_LONG_CELLS_TO_CHECK = 10
_FEWEST_BESIDE_A_SLIP = 8  # cells

_NAMES_A_DATE = re.compile(r"(?i)date|datum|day|fecha|ymd|y+m+d+|日")
_EARLIEST_DAY = 1800_01_01
_LATEST_DAY = 2199_12_31

# Fewer than among numbers: "None" is an answer, and "-" may be a grade.
_MISSING_TEXT = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "."]
_CODE_OF_PLACE = "[A-Z]{2,5}"
_MOST_QUOTED_CHARACTERS = 60


@dataclass
class Columns:
    """Converts columns, and keeps what their values no longer show. Each Series of cells is indexed by row number."""

    roles: Mapping[str, str]
    decimal: str | None
    day_first: bool | None
    data: dict[str, pd.Series | np.ndarray] = field(default_factory=dict)
    strays: dict[str, pd.Series] = field(default_factory=dict)
    markers: dict[str, pd.Series] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    _changes: dict[Change, list[str]] = field(default_factory=dict)

    def read(self, grid: Grid, rows: Ints, columns: Mapping[str, int], void: Ints | None = None) -> str:
        """Add these columns of a grid, and return its decimal mark. The `void` rows, by position, have no values."""
        at = as_slice(rows)
        kinds = grid.kinds[:, at]
        values = grid.values[:, at]
        if void is not None:
            kinds[:, void] = np.minimum(kinds[:, void], cells.MISSING)
            values[:, void] = np.nan
        every = [Column(name, self.roles.get(name), grid, j, rows, kinds[j], values[j]) for name, j in columns.items()]

        may_be_numbers = [column for column in every if column.role not in _ROLES_OF_TEXT]
        converted = _ratings_and_durations(may_be_numbers)
        numbers, mark = self._numbers(grid, [column for column in may_be_numbers if column.name not in converted])
        converted |= numbers
        for column in every:
            if column.name not in converted or not self._add_numbers(column, converted[column.name]):
                self._add_text(column)
        return mark

    def add(self, name: str, values: np.ndarray) -> None:
        """Add a column of numbers, as integers or dates if that is what they are."""
        if values.dtype.kind == "f" and roles.is_whole(values) and np.abs(values).max() < roles.LARGEST_EXACT:
            values = values.astype(np.int64)
        self.data[name] = values
        if self._is_meant_as_dates(name, values[0]):
            found = dates.from_numbers(pd.Series(values))
            if found is not None:
                self.data[name] = found

    def finish(self) -> None:
        """Add the notes that several columns share, and check that the roles could be given."""
        for change, names in self._changes.items():
            sentence = change.sentence.format(columns=listing(names), value=change.value)
            self.notes.append(Note(sentence, columns=names))
        for name, column in self.data.items():
            if self.roles.get(name) == "date" and column.dtype.kind != "M":
                raise DataError(
                    f"Not every cell of {name} is a date. Write them as 2025-03-01, or choose another role."
                )

    def _record(self, name: str, changes: list[Change]) -> None:
        for change in changes:
            self._changes.setdefault(change, []).append(name)

    def _is_meant_as_dates(self, name: str, first: float) -> bool:
        if name in self.roles:
            return self.roles[name] == "date"
        return bool(_EARLIEST_DAY <= first <= _LATEST_DAY and _NAMES_A_DATE.search(name))

    def _numbers(self, grid: Grid, columns: list[Column]) -> tuple[dict[str, Converted], str]:
        """The values of those columns that may be numeric, and the decimal mark."""
        for column in columns:
            column.kinds[magnitudes.whole_amounts(column)] = cells.NUMBER
        columns = list(filter(_may_be_numeric, columns))
        figures = {column.name: Figures.of(column) for column in columns if column.has(cells.NUMBER)}
        if self.decimal:
            usual = self.decimal
            marks = dict.fromkeys(figures, usual)
        else:
            marks, usual = decimal_marks(figures, grid.mark, grid.separator)

        converted = {}
        for column in columns:
            changes = []
            if column.name in figures:
                mark = marks[column.name]
                column.values[column.kinds == cells.NUMBER] = figures[column.name].values(mark)
                changes = figures[column.name].changes(mark, usual)
            if _holds_codes(column):
                self._record(column.name, [Change(_CODES_KEPT)])
            else:
                converted[column.name] = Converted(column.values, changes)
        return converted, usual

    def _add_numbers(self, column: Column, converted: Converted) -> bool:
        """Add a column as numbers, unless its words show that it is none. Returns whether it was added."""
        if not column.is_plain:
            words = strays.among(column, converted.values)
            if words is None:
                return False
            self._record(column.name, [Change(_READ_AS_MISSING, word) for word in words.for_missing])
            self.markers[column.name] = words.markers
            if len(words.strays):
                self.strays[column.name] = words.strays
        self._record(column.name, converted.changes)
        self.add(column.name, converted.values)
        return True

    def _add_text(self, column: Column) -> None:
        """Add a column as dates, or else as text without padding or markers of missing cells."""
        text = column.written().str.strip()
        if column.kinds.min() < cells.TEXT:
            missing = _are_missing(text)
            self.markers[column.name] = _by_row_number(text[missing & (text != "")])
            text = text.mask(missing)
        self.data[column.name] = text
        if column.role in _ROLES_OF_TEXT:
            return
        found = dates.readings(text, self.day_first)
        if len(found) == 1:
            self._add_dates(column, text, found[0])
        elif found:
            self._leave_order_open(column, text.dropna().iloc[0])

    def _add_dates(self, column: Column, text: pd.Series, found: dates.Dates) -> None:
        name = column.name
        self.data[name] = found.values
        if found.guessed_year_first:
            self.notes.append(_year_first(name, text[found.values.first_valid_index()]))
        unread = text.notna() & found.values.isna()
        if unread.any():
            self.markers[name] = pd.concat([self.markers.get(name), _by_row_number(text[unread])])
        bad = _by_row_number(text[unread & (column.kinds != cells.MISSING)])
        if len(bad):
            self.notes.append(_not_dates(name, bad))

    def _leave_order_open(self, column: Column, example: str) -> None:
        name = column.name
        if column.role == "date":
            raise DataError(
                f"Dates in {name}, such as {example}, could have the day or the month first. "
                "Choose the order of day and month."
            )
        sentence = f"Dates in {name}, such as {example}, could have the day or the month first, so they stay as text."
        self.notes.append(Note(sentence, "choice", columns=[name]))


def _ratings_and_durations(columns: list[Column]) -> dict[str, Converted]:
    neighbours = durations.Neighbours(columns)
    converted = {}
    for column in columns:
        if not column.is_plain:
            found = durations.read(column, neighbours) or ratings.read(column)
            if found:
                converted[column.name] = found
    return converted


def _may_be_numeric(column: Column) -> bool:
    if column.role == "variable":
        return True
    return column.count(cells.NUMBER) > _LEAST_SHARE_OF_NUMBERS * column.count(cells.TEXT)


def _holds_codes(column: Column) -> bool:
    """Whether whole numbers would lose something as numbers: a leading zero, or their last digits."""
    if column.role in ("variable", "date") or not roles.is_whole(column.values):
        return False
    long = np.flatnonzero(np.abs(column.values) >= _SIXTEEN_DIGITS)[:_LONG_CELLS_TO_CHECK]
    text = column.written(np.union1d(column.sample, long))
    coded = text.str.fullmatch(_CODE).sum()
    # A single 0700 among shorter numbers is a slip, which must not cost its column.
    have_one_width = text.dropna().str.strip().str.len().nunique() == 1
    is_a_slip = coded == 1 and len(text) >= _FEWEST_BESIDE_A_SLIP and not have_one_width
    are_codes = coded > 0 and not is_a_slip
    return bool(are_codes and not text.str.contains("[0-9][.,][0-9]").any())


def _are_missing(text: pd.Series) -> pd.Series:
    missing = text.isin(_MISSING_TEXT)
    # Among codes in capitals, NA is Namibia or North America.
    if text[~missing].dropna().str.fullmatch(_CODE_OF_PLACE).all():
        return missing & (text != "NA")
    return missing


def _by_row_number(text: pd.Series) -> pd.Series:
    return text.set_axis(text.index + 1)


def _year_first(name: str, example: str) -> Note:
    sentence = (
        f"Dates in {name}, such as {example}, were read with the year first. "
        "If the year comes last, choose the order of day and month."
    )
    return Note(sentence, "choice", columns=[name])


def _not_dates(name: str, bad: pd.Series) -> Note:
    first = bad.iloc[0][:_MOST_QUOTED_CHARACTERS]
    if len(bad) == 1:
        sentence = f"{name}, row {bad.index[0]}: '{first}' is not a date, and counts as missing."
    else:
        sentence = f"{name}, rows {listing(bad.index)}: cells such as '{first}' are not dates, and count as missing."
    return Note(sentence, "bad cells", rows=bad.index, columns=[name])
