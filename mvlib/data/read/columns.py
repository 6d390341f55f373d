"""From a table's cells to columns of numbers, dates or text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mvlib.data import roles
from mvlib.data.read import cells, dates
from mvlib.data.read.grid import Grid, as_slice, sample
from mvlib.data.read.numbers import Figures, decimal_marks
from mvlib.errors import DataError
from mvlib.notes import Note, listing
from mvlib.typing import Floats, Ints

_CODE = r"\s*(?:0[0-9]+|[0-9]{16,})\s*"
_DATE_NAME = re.compile(r"(?i)date|datum|day|fecha|ymd|y+m+d+|日")
_MISSING_TEXT = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "."]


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
    _changes: dict[str, list[str]] = field(default_factory=dict)

    def read(self, grid: Grid, rows: Ints, columns: Mapping[str, int], void: Ints | None = None) -> str:
        """Add these columns of a grid, and return its decimal mark. The `void` rows, by position, have no values."""
        at = as_slice(rows)
        kinds, values = grid.kinds[:, at], grid.values[:, at]
        if void is not None and len(void):
            kinds[:, void], values[:, void] = np.minimum(kinds[:, void], cells.MISSING), np.nan
        clean = kinds.min(axis=1) == cells.PLAIN
        figures = {
            name: Figures.of(grid.column(j, rows[dressed]), values[j, kinds[j] == cells.PLAIN], grid.mark)
            for name, j in columns.items()
            if not clean[j] and (dressed := kinds[j] == cells.NUMBER).any() and self._may_be_numeric(name, kinds[j])
        }
        if self.decimal:
            marks, usual = dict.fromkeys(figures, self.decimal), self.decimal
        else:
            marks, usual = decimal_marks(figures, grid.mark, grid.separator)
        for name, j in columns.items():
            if name in figures:
                values[j, kinds[j] == cells.NUMBER] = figures[name].values(marks[name])
            numeric = (clean[j] and name not in self.roles) or self._may_be_numeric(name, kinds[j])
            if numeric and self._is_code(name, grid, j, rows, values[j]):
                self._changed("Leading zeros or very long digits mark codes, kept as text, in", name)
            elif numeric and (
                clean[j] or self._keep_numbers(name, grid, j, rows, kinds[j], values[j], name in figures)
            ):
                for change in figures[name].changes(marks[name], usual) if name in figures else ():
                    self._changed(change, name)
                self.add(name, values[j])
                continue
            self._add_text(name, grid.column(j, rows), kinds[j])
        return usual

    def add(self, name: str, values: np.ndarray) -> None:
        """Add a column of numbers, as integers or dates if that is what they are."""
        if values.dtype.kind == "f" and roles.is_whole(values) and np.abs(values).max() < 2**53:
            values = values.astype(np.int64)
        self.data[name] = values
        wanted = self.roles.get(name)
        is_date = wanted == "date" or (wanted is None and 1.8e7 < values[0] < 2.2e7 and _DATE_NAME.search(name))
        if is_date and (found := dates.from_numbers(pd.Series(values))) is not None:
            self.data[name] = found

    def finish(self) -> None:
        self.notes += [Note(f"{change} {listing(names)}.") for change, names in self._changes.items()]
        for name, column in self.data.items():
            if self.roles.get(name) == "date" and column.dtype.kind != "M":
                raise DataError(
                    f"Not every cell of {name} is a date. Write them as 2025-03-01, or choose another role."
                )

    def _changed(self, change: str, name: str) -> None:
        self._changes.setdefault(change, []).append(name)

    def _may_be_numeric(self, name: str, kinds: np.ndarray) -> bool:
        if (role := self.roles.get(name)) in ("variable", "label", "group"):
            return role == "variable"
        return bool(10 * np.count_nonzero(kinds >= cells.NUMBER) > np.count_nonzero(kinds >= cells.TEXT))

    def _is_code(self, name: str, grid: Grid, j: int, rows: Ints, values: Floats) -> bool:
        if self.roles.get(name) in ("variable", "date") or not roles.is_whole(values):
            return False
        text = grid.column(j, np.union1d(sample(rows), rows[np.abs(values) >= 1e15][:10]))
        return bool(text.str.fullmatch(_CODE).any() and not text.str.contains("[0-9][.,][0-9]").any())

    def _keep_numbers(
        self, name: str, grid: Grid, j: int, rows: Ints, kinds: np.ndarray, values: Floats, dressed: bool
    ) -> bool:
        """Whether a column that also holds words is one of numbers. If so, those words are put on record."""
        odd = np.flatnonzero(np.isnan(values) & (kinds != cells.BLANK))
        words = grid.column(j, rows[odd]).str.strip().set_axis(odd + 1)
        stray = kinds[odd] > cells.MISSING
        if stray.any() and self.roles.get(name) != "variable":
            uses, numbers = words[stray & (kinds[odd] < cells.NUMBER)].value_counts(), values[~np.isnan(values)]
            levels = len(np.unique(numbers[:1000]))
            # Doses such as 10 mg beside Placebo are groups. A short word repeated among measurements stands for none.
            if levels <= (10 if dressed else 4) and 5 * uses[uses > 2].sum() >= len(values):
                return False
            tokens = [word for word in uses.index[uses > 2][:3] if len(word) <= 4 and not re.search(r"\d", word)]
            stray &= ~words.isin(tokens).to_numpy()
            # Labels of which many happen to be digits, such as tickets 3101 and PC 17599.
            labels = roles.names_an_id(name) or (len(uses) > 5 and 5 * stray.sum() > len(numbers))
            if labels or len(numbers) <= stray.sum():
                return False
            for token in tokens:
                self._changed(f"'{token}' was read as missing in", name)
        self.markers[name] = words[~stray]
        if stray.any():
            self.strays[name] = words[stray]
        return True

    def _add_text(self, name: str, written: pd.Series, kinds: np.ndarray) -> None:
        """Without padding or missing markers. "None" is an answer, and NA among codes in capitals is a place."""
        text = written.str.strip()
        if kinds.min() < cells.TEXT and (missing := text.isin(_MISSING_TEXT)).any():
            if text[~missing].dropna().str.fullmatch("[A-Z]{2,5}").all():
                missing &= text != "NA"
            self.markers[name] = text[missing & (text != "")].rename(lambda at: at + 1)
            text = text.mask(missing)
        found = dates.readings(text) if self.roles.get(name) not in ("label", "group") else []
        if len(found) > 1 and self.day_first is None:
            doubt = f"Dates in {name}, such as {text.dropna().iloc[0]}, could have the day or the month first"
            self.notes.append(Note(f"{doubt}, so they stay as text.", "choice", columns=[name]))
            if self.roles.get(name) == "date":
                raise DataError(f"{doubt}. Choose the order of day and month.")
            found = []
        self.data[name] = found[0 if self.day_first else -1] if found else text
