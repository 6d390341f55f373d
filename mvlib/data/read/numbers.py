"""Numbers that their column must settle: decimal and thousands marks, signs, units and flags."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.read import cells
from mvlib.errors import AmbiguousError
from mvlib.typing import Floats


@dataclass(frozen=True)
class Figures:
    """Some of a column's cells without their units and flags, and which are numbers under each decimal mark."""

    text: pd.Series
    valid: Mapping[str, pd.Series]
    plain: Floats
    """The column's other numbers, which needed no settling."""
    plain_mark: str | None
    unit: str
    partly: bool
    """Whether some numbers lack the unit."""
    flagged: bool

    @classmethod
    def of(cls, written: pd.Series, plain: Floats, plain_mark: str | None) -> "Figures":
        tidied = pd.Series(cells.tidy(pa.chunked_array(written).combine_chunks()), dtype="str")
        text = tidied.str.replace(rf"{cells.FLAG}$", "", regex=True)
        flagged = not text.equals(tidied)
        text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
        found = text.iloc[:: len(text) // 500 + 1].str.extract(rf"^[-+]?({cells.CURRENCY})|[0-9.] ?({cells.UNIT})$")
        unit = next(iter(found.stack().dropna().mode()), "")
        escaped = unit.replace("$", r"\$")
        bare = text.str.replace(rf"^([-+]?){escaped} *| *{escaped}$", r"\1", regex=True) if unit else text
        without = len(plain) + int((bare == text).sum())
        # A unit on a few cells, such as "2 kg" among grams, may be there because they differ from the rest.
        text, unit = (text, "") if unit.isalpha() and 2 * without >= len(plain) + len(text) else (bare, unit)
        text = text.str.replace(r"^\(([0-9.,' ]+)\)$|^([0-9.,' ]*[0-9])-$", r"-\1\2", regex=True)
        valid = {mark: text.str.fullmatch(f"(?:{cells.number(mark)}|{cells.INFINITE})") for mark in ".,"}
        return cls(text, valid, plain, plain_mark, unit, without > 0, flagged)

    def votes(self, mark: str) -> int:
        """How many cells make sense only with this decimal mark."""
        plain = np.count_nonzero(self.plain != np.rint(self.plain)) if mark == self.plain_mark else 0
        return int((self.valid[mark] & ~self.valid[other(mark)]).sum() + plain)

    def ambiguous(self) -> pd.Series:
        """Which cells, like 1,234, have a different value under each mark."""
        return self.valid["."] & self.valid[","] & self.text.str.contains("[.,]")

    def values(self, mark: str) -> Floats:
        valid = self.valid[mark]
        if self.votes(other(mark)):
            # In a column that uses both marks, nothing says that 1,234 is a thousand.
            valid = valid & ~(self.ambiguous() & self.text.str.contains(other(mark), regex=False))
        text = self.text.where(valid).str.replace(f"[ '+{other(mark)}]", "", regex=True)
        text = text.str.replace(",", ".", regex=False).str.replace("[dD]", "e", regex=True).str.replace("∞", "inf")
        values = text.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan, copy=True)
        # A rare 231 224 among three-digit numbers is two of them.
        spaced = self.text.str.contains(r"\d \d").to_numpy()
        rest = np.abs(np.r_[self.plain, values[~spaced]])
        if spaced.any() and len(rest) >= 5 * spaced.sum():
            values[spaced & (np.abs(values) / 20 > np.fmax.reduce(rest))] = np.nan
        return values

    def changes(self, mark: str, usual: str) -> list[str]:
        """What was done to the numbers, as sentences that the column's name completes."""
        changes = ["Flags after the numbers, such as e or *, were removed from"] if self.flagged else []
        if self.unit:
            source = " some cells, while the others had none, in" if self.partly else ""
            changes.append(f"The {'unit' if self.unit.isalpha() else 'sign'} {self.unit} was removed from{source}")
        if (self.valid[mark] & self.text.str.contains(other(mark), regex=False)).any():
            changes.append(f"'{other(mark)}' was read as a thousands mark in")
        if mark != usual and self.votes(mark):
            changes.append(f"Unlike the rest of the file, '{mark}' was read as the decimal mark in")
        return changes


def other(mark: str) -> str:
    return "," if mark == "." else "."


def decimal_marks(
    columns: Mapping[str, Figures], known: str | None, separator: str | None
) -> tuple[dict[str, str], str]:
    """Each column's decimal mark, and the file's. A column's own cells decide, or else the rest of the file."""
    marks = {
        name: max(".,", key=found.votes) for name, found in columns.items() if found.votes(".") or found.votes(",")
    }
    shown = [*marks.values(), *([known] if known else [])]
    usual = known or max(".,", key=shown.count)
    for name, figures in columns.items():
        if name not in marks:
            marks[name] = usual if len(set(shown)) == 1 else _by_convention(name, figures, separator)
    return marks, usual


def _by_convention(name: str, figures: Figures, separator: str | None) -> str:
    ambiguous = figures.ambiguous()
    if not ambiguous.any():
        return "."
    cell = figures.text[ambiguous].iloc[0]
    # 987 beside 1,234 suggests thousands: a program that writes three decimals writes them in every cell.
    mixed = len(figures.plain) > 0 or not ambiguous.all()
    if "," in cell and separator == "," and mixed:
        return "."
    if "." in cell and (separator in (",", " ") or (separator != ";" and not mixed)):
        return "."
    mark = "," if "," in cell else "."
    small, large = cell.replace(",", "."), cell.replace(mark, "")
    raise AmbiguousError(
        f"'{cell}' in {name} could be {small} or {large}, and nothing else in the file says which. "
        "Choose the decimal mark.",
        {f"{cell} is {small}": {"decimal": mark}, f"{cell} is {large}": {"decimal": other(mark)}},
    )
