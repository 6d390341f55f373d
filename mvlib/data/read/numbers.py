"""Numbers that their column must settle: decimal and thousands marks, signs, units and flags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mvlib.data.read import cells, magnitudes
from mvlib.data.read.column import Change, Column
from mvlib.errors import AmbiguousError
from mvlib.typing import Floats

_FLAGS_REMOVED = "Flags after the numbers, such as e or *, were removed from {columns}."
_UNIT_REMOVED = "The unit {value} was removed from {columns}."
_SIGN_REMOVED = "The sign {value} was removed from {columns}."
_UNIT_PARTLY_REMOVED = "The unit {value} was removed from some cells of {columns}. The others had none."
_SIGN_PARTLY_REMOVED = "The sign {value} was removed from some cells of {columns}. The others had none."
_MULTIPLIED = "Letters after the numbers in {columns} were read as thousands (K), millions (M), billions (B) and so on."
_THOUSANDS_MARK = "'{value}' was read as a thousands mark in {columns}."
_UNUSUAL_MARK = "Unlike the rest of the file, '{value}' was read as the decimal mark in {columns}."

_OTHER_MARK = {".": ",", ",": "."}
_UNIT_AT_EITHER_END = rf"^[-+]?({cells.CURRENCY})|[0-9.] ?({cells.UNIT})$"
_CELLS_TO_FIND_UNIT = 500

# A cell such as 231 224 is two numbers if there are five others for each like it, and it is 20 times the largest.
_OTHERS_FOR_EACH_SPACED = 5
_TIMES_THE_LARGEST = 20


@dataclass(frozen=True)
class Figures:
    """A column's cells of the kind NUMBER, with only their digits, marks and signs left."""

    text: pd.Series
    exponents: pd.Series | str
    """What stands for each cell's K, M or B, such as e3."""
    valid: Mapping[str, pd.Series]
    """Under each decimal mark, which cells are numbers."""
    plain: Floats
    """The column's other numbers, which needed no settling."""
    plain_mark: str | None
    removed: list[Change]

    @classmethod
    def of(cls, column: Column) -> Self:
        plain = column.values[column.kinds == cells.PLAIN]
        tidied = column.tidied(column.kinds == cells.NUMBER)
        removed = []
        text = tidied.str.replace(rf"{cells.FLAG}$", "", regex=True)
        if not text.equals(tidied):
            removed.append(Change(_FLAGS_REMOVED))
        text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # ($3)

        exponents: pd.Series | str = ""
        letters = magnitudes.letters(text)
        if letters.notna().any():
            if magnitudes.multiply(text, letters, plain):
                text = magnitudes.without_letters(text, letters)
                exponents = magnitudes.exponents(letters)
                removed.append(Change(_MULTIPLIED))
            elif 2 * letters.count() > len(text) + np.count_nonzero(plain):
                text = magnitudes.without_letters(text, letters)
                removed.append(Change(_UNIT_REMOVED, letters.dropna().iloc[0]))

        text, unit_changes = _without_unit(text, len(plain))
        text = text.str.replace(r"^\(([0-9.,' ]+)\)$|^([0-9.,' ]*[0-9])-$", r"-\1\2", regex=True)  # $(3) and 3-
        valid = {mark: text.str.fullmatch(f"(?:{cells.number(mark)}|{cells.INFINITE})") for mark in ".,"}
        return cls(text, exponents, valid, plain, column.grid.mark, removed + unit_changes)

    def votes(self, mark: str) -> int:
        """How many cells make sense only with this decimal mark."""
        votes = np.count_nonzero(self.valid[mark] & ~self.valid[_OTHER_MARK[mark]])
        if mark == self.plain_mark:
            votes += np.count_nonzero(self.plain != np.rint(self.plain))
        return int(votes)

    def ambiguous(self) -> pd.Series:
        """Which cells, like 1,234, have a different value under each mark."""
        return self.valid["."] & self.valid[","] & self.text.str.contains("[.,]")

    def values(self, mark: str) -> Floats:
        """The numbers under this decimal mark, with NaN for a cell that is none."""
        other = _OTHER_MARK[mark]
        valid = self.valid[mark]
        if self.votes(other):
            # In a column that uses both marks, nothing says that 1,234 is a thousand.
            doubtful = self.ambiguous() & self.text.str.contains(other, regex=False)
            valid = valid & ~doubtful
        text = self.text.where(valid).str.replace(f"[ '+{other}]", "", regex=True)
        text = text.str.replace(",", ".", regex=False)
        text = text.str.replace("[dD]", "e", regex=True)
        text = text.str.replace("∞", "inf", regex=False)
        values = (text + self.exponents).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan, copy=True)
        values[self._are_two_numbers(values)] = np.nan
        return values

    def _are_two_numbers(self, values: Floats) -> np.ndarray:
        spaced = self.text.str.contains(r"\d \d").to_numpy()
        others = np.abs(np.concatenate([self.plain, values[~spaced]]))
        if len(others) < _OTHERS_FOR_EACH_SPACED * spaced.sum():
            return np.zeros(len(values), bool)
        return np.abs(values) / _TIMES_THE_LARGEST > np.fmax.reduce(others)

    def changes(self, mark: str, usual: str) -> list[Change]:
        """What was done to the numbers, given their decimal mark and the file's."""
        changes = list(self.removed)
        other = _OTHER_MARK[mark]
        if self.text[self.valid[mark]].str.contains(other, regex=False).any():
            changes.append(Change(_THOUSANDS_MARK, other))
        if mark != usual and self.votes(mark):
            changes.append(Change(_UNUSUAL_MARK, mark))
        return changes


def _without_unit(text: pd.Series, plain_count: int) -> tuple[pd.Series, list[Change]]:
    """Cells without their commonest unit or sign, in a column with `plain_count` other numbers."""
    step = len(text) // _CELLS_TO_FIND_UNIT + 1
    units = text.iloc[::step].str.extract(_UNIT_AT_EITHER_END).stack().dropna()
    if units.empty:
        return text, []
    unit = units.mode().iloc[0]
    bare = text.str.replace(rf"^([-+]?){re.escape(unit)} *| *{re.escape(unit)}$", r"\1", regex=True)
    with_unit = int((bare != text).sum())
    without_unit = plain_count + len(text) - with_unit
    if not unit.isalpha():
        return bare, [Change(_SIGN_PARTLY_REMOVED if without_unit else _SIGN_REMOVED, unit)]
    # A unit on a few cells, such as "2 kg" among grams, may be there because they differ from the rest.
    if with_unit <= without_unit:
        return text, []
    return bare, [Change(_UNIT_PARTLY_REMOVED if without_unit else _UNIT_REMOVED, unit)]


def decimal_marks(
    columns: Mapping[str, Figures], known: str | None, separator: str | None
) -> tuple[dict[str, str], str]:
    """Each column's decimal mark, and the file's. A column's own cells decide, or else the rest of the file."""
    marks = {}
    for name, figures in columns.items():
        best = max(".,", key=figures.votes)
        if figures.votes(best):
            marks[name] = best
    shown = list(marks.values())
    if known:
        shown.insert(0, known)
    usual = max(shown, key=shown.count, default=".")
    file_agrees = len(set(shown)) == 1
    for name, figures in columns.items():
        if name not in marks:
            marks[name] = usual if file_agrees else _by_convention(name, figures, separator)
    return marks, usual


def _by_convention(name: str, figures: Figures, separator: str | None) -> str:
    """The decimal mark of a column such as 1,234 and 2,345, when nothing in the file shows it."""
    ambiguous = figures.ambiguous()
    if not ambiguous.any():
        return "."
    cell = figures.text[ambiguous].iloc[0]
    # 987 beside 1,234 suggests thousands: a program that writes three decimals writes them in every cell.
    suggests_thousands = len(figures.plain) > 0 or not ambiguous.all()
    if "," in cell:
        if separator == "," and suggests_thousands:
            return "."
        raise _ambiguous(name, cell, ",")
    # A semicolon is the separator wherever the decimal mark is a comma.
    if separator in (",", " ") or (separator != ";" and not suggests_thousands):
        return "."
    raise _ambiguous(name, cell, ".")


def _ambiguous(name: str, cell: str, mark: str) -> AmbiguousError:
    small = cell.replace(",", ".")
    large = cell.replace(mark, "")
    return AmbiguousError(
        f"'{cell}' in {name} could be {small} or {large}, and nothing else in the file says which. "
        "Choose the decimal mark.",
        {f"{cell} is {small}": {"decimal": mark}, f"{cell} is {large}": {"decimal": _OTHER_MARK[mark]}},
    )
