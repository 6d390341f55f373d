"""The kind of cell that each column of a table holds, and how well each row of a grid fits that."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mvlib.data.read.cells import BLANK, DATE, MISSING, NUMBER, PLAIN, TEXT, UNIT, is_number
from mvlib.data.read.grid import Grid, sample
from mvlib.lazy import lazy
from mvlib.typing import Floats, Ints, Mask


def count(kinds: np.ndarray, least: int, most: int = PLAIN, columns: Ints | None = None) -> Ints:
    """How many of each row's cells, in these columns, are of a kind from `least` to `most`."""
    wanted = np.arange(len(kinds)) if columns is None else columns
    if kinds.shape[1] < 10_000:
        return (kinds[wanted] - least <= most - least).sum(axis=0, dtype=np.int16)
    total: Any = np.zeros(kinds.shape[1], np.int8 if len(kinds) < 60 else np.int16)
    for column in wanted:  # large temporary arrays are slow
        total += (kinds[column] - least <= most - least).view(np.int8)
    return total


@dataclass(frozen=True, eq=False)
class Pattern:
    """Learnt from some `rows` of the table. The counts and masks are for every row of the grid."""

    grid: Grid
    rows: Ints

    @lazy
    def kinds(self) -> Ints:
        """NUMBER, DATE, TEXT or BLANK, for each column."""
        cells = np.minimum(self.grid.kinds[:, self.rows], NUMBER)
        order = np.array([BLANK, TEXT, DATE, NUMBER])
        votes = np.array([(cells == kind).sum(axis=1) for kind in order])
        votes[0] = 0
        return order[votes.argmax(axis=0)]

    @lazy
    def width(self) -> int:
        return int(np.count_nonzero(self.kinds))

    @lazy
    def numeric(self) -> Ints:
        return np.flatnonzero(self.kinds == NUMBER)

    @lazy
    def valued(self) -> Ints:
        """The columns of numbers or dates that a heading would show in: not nearly empty, and free of words."""
        cells = self.grid.kinds[:, self.rows]
        filled = (cells >= DATE).sum(axis=1) * (self.kinds >= DATE)
        usual, pure = 5 * filled > filled.max(), (cells == TEXT).sum(axis=1) <= 2 + filled // 50
        return np.flatnonzero(usual & pure if (usual & pure).any() else usual)

    @lazy
    def key(self) -> int | None:
        """The column that labels the rows: the first, if it is text, dates or a count; else the first of text."""
        first = int(np.argmax(self.kinds != BLANK))
        values = self.grid.values[first, self.rows[len(self.rows) // 5 :]]
        values = values[~np.isnan(values)]
        steps, whole = np.diff(values), (values == np.rint(values)).all()
        counts = len(values) > 3 and whole and (steps >= 0).all() and len(self.numeric) > 2
        if self.kinds[first] != NUMBER or counts or (len(values) > 9 and steps[0] and np.allclose(steps, steps[0])):
            return first
        return int(np.argmax(self.kinds == TEXT)) if (self.kinds == TEXT).any() else None

    @lazy
    def measured(self) -> Ints:
        """The columns of numbers by which rows are compared. A hundred are enough."""
        return self.numeric[self.numeric != self.key][:100]

    @lazy
    def filled(self) -> Ints:
        return count(self.grid.kinds, MISSING)

    @lazy
    def fits(self) -> Ints:
        """The numbers in columns of numbers, and the dates in columns of dates."""
        return count(self.grid.kinds, NUMBER, PLAIN, self.numeric) + count(
            self.grid.kinds, DATE, DATE, np.flatnonzero(self.kinds == DATE)
        )

    @lazy
    def words(self) -> Ints:
        """The words in the `valued` columns, and the dates in those of numbers."""
        kinds, dated = self.grid.kinds, self.kinds[self.valued] == DATE
        return count(kinds, TEXT, DATE, self.valued[~dated]) + count(kinds, TEXT, TEXT, self.valued[dated])

    @lazy
    def typical(self) -> int:
        return int(np.median(self.fits[self.rows]))

    @lazy
    def full(self) -> Mask:
        """The rows that plainly are data."""
        return (2 * self.fits >= np.maximum(self.typical, 1)) & (self.fits >= self.words)

    @lazy
    def heading(self) -> Mask:
        """The lines that have words over the values."""
        return ~self.full & (self.words > self.fits) & (self.filled >= min(2, self.width))

    @lazy
    def sparse(self) -> Mask:
        """The lines that could be rows with many missing cells."""
        elsewhere = count(self.grid.kinds, DATE, PLAIN, np.flatnonzero(self.kinds == BLANK))
        several = (self.filled >= min(2, self.width)) & (elsewhere == 0)
        stub = (self.grid.separator == " ") & (self.width > 4) & (self.grid.lengths <= 2)
        return (self.words == 0) & ((self.fits > 0) | several) & ~stub

    def could_be_rows(self, lines: Ints) -> Mask:
        """The `sparse` lines, and those with one word such as ERR in place of most of their numbers."""
        found = self.sparse[lines]
        for k in np.flatnonzero((self.fits[lines] > 0) & (self.words[lines] > 1))[:50]:
            words = {cell for cell in self.over_values(lines[k]) if not is_number(cell)}
            found[k] = len(words) == 1 and not re.fullmatch(UNIT, words.pop())
        return found

    def over_values(self, at: int) -> set[str]:
        """The different cells that a line has in the columns of numbers or dates."""
        row = self.grid.row(at)
        return {row[column] for column in self.valued} - {""}

    def numbers(self, rows: Any) -> Floats:
        """The values of the measured columns in one row or several."""
        return self.grid.values[np.ix_(self.measured, rows) if np.ndim(rows) else (self.measured, rows)]

    def label(self, at: int) -> str:
        return "" if self.key is None else self.grid.row(at)[self.key]

    def labels(self, rows: Ints) -> pd.Series:
        """The labels of the first and last of these rows."""
        ends = rows if len(rows) < 100 else np.r_[rows[:50], rows[-50:]]
        return self.grid.column(self.key or 0, ends).fillna("").str.strip()

    def label_is_usual(self, at: int, others: Ints) -> bool:
        """Whether a row's label is that of a group, or one of a numbered series."""
        shapes = self.labels(others).str.replace(r"\d+", "0", regex=True)
        return bool(label := self.label(at)) and re.sub(r"\d+", "0", label) in shapes.array

    def label_differs(self, at: int, others: Ints) -> bool:
        """Whether a row has no label where the others do, or no digit in it where theirs all have one."""
        if self.key is None or len(others) < 2:
            return False
        label, labels = self.label(at), self.labels(others)
        usual = labels.str.contains(r"\d") if label else labels != ""
        return not any(map(str.isdigit, label)) and usual.mean() >= 0.9

    def is_far(self, at: int, others: Ints, ranges: float = 3) -> bool:
        """Whether over two thirds of a row's numbers lie outside their columns, by this many times the range."""
        values, body = self.numbers(at), self.numbers(sample(others, 2000))
        low, high = np.fmin.reduce(body, axis=1), np.fmax.reduce(body, axis=1)
        outside = np.count_nonzero(np.maximum(low - values, values - high) > ranges * (high - low))
        return bool(3 * outside > 2 * np.isfinite(values).sum() and (not ranges or (outside > 1 and len(others) > 4)))
