"""Numbers shortened with a letter, such as 248.5K and $1.2bn. The same letters are also units and parts of labels."""

import numpy as np
import pandas as pd

from mvlib.data.read import cells
from mvlib.data.read.column import Column, are_groups
from mvlib.typing import Floats, Ints

_EXPONENTS = {"k": 3, "K": 3, "m": 6, "M": 6, "mn": 6, "B": 9, "bn": 9, "T": 12, "tn": 12}
# Amounts that are rounded to whole numbers pass through thousands and millions before they reach billions.
_EXPONENTS_OF_WHOLE_AMOUNTS = ({3}, {3, 6}, {3, 6, 9})
_WHOLE = rf"-?[0-9]+{cells.MAGNITUDE}"
# A small m is a million only in an amount of money.
_SHORTENED = rf".*[0-9] ?{cells.MAGNITUDE}|.*{cells.CURRENCY}.*[0-9] ?m"
_LETTERS_AT_END = r" ?[A-Za-z]+$"


def whole_amounts(column: Column) -> Ints:
    """The positions of amounts such as 250K. Taken by itself each is text, like seat 12B."""
    nowhere = np.zeros(0, np.intp)
    if not column.has(cells.TEXT):
        return nowhere
    sampled = column.sampled(cells.TEXT)
    whole = sampled[sampled.str.fullmatch(_WHOLE)]
    if whole.empty:
        return nowhere
    is_beside_amounts = letters(column.sampled(cells.NUMBER)).notna().any()
    if not is_beside_amounts and _are_labels(whole, column.role):
        return nowhere
    words = np.flatnonzero(column.kinds == cells.TEXT)
    return words[column.tidied(words).str.fullmatch(_WHOLE)]


def _are_labels(whole: pd.Series, role: str | None) -> bool:
    """As in seats 12B and 14B, or races of 5K and 10K."""
    if role != "variable" and are_groups(whole):
        return True
    return set(letters(whole).map(_EXPONENTS)) not in _EXPONENTS_OF_WHOLE_AMOUNTS


def letters(text: pd.Series) -> pd.Series:
    """The letters of magnitude that each cell ends in, or NaN."""
    shortened = text[text.str.fullmatch(f"(?:{_SHORTENED})")]
    return shortened.str.replace(r"^.*[0-9] ?", "", regex=True).reindex(text.index)


def without_letters(text: pd.Series, found: pd.Series) -> pd.Series:
    return text.mask(found.notna(), text.str.replace(_LETTERS_AT_END, "", regex=True))


def exponents(found: pd.Series) -> pd.Series:
    """What to write after each number in place of its letters: e3 for K, and nothing where it has none."""
    return found.map({letter: f"e{exponent}" for letter, exponent in _EXPONENTS.items()}).fillna("").astype("str")


def multiply(text: pd.Series, found: pd.Series, plain: Floats) -> bool:
    """Whether the letters `found` in these cells are multipliers, and not a unit as in 300 K or 0.5 M."""
    used = found.dropna()
    lettered = text[found.notna()]
    if used.map(_EXPONENTS).nunique() > 1 or lettered.str.contains(f"{cells.CURRENCY}|[mbt]n$").any():
        return True
    # Amounts are written as 1.15M, and a concentration as 1.15 M.
    if lettered.str.contains("[.,][0-9]+[A-Za-z]$").any():
        return True
    # With one letter, 1.2K continues from 950, while 300K repeats the unit of 295.
    bare = np.abs(np.concatenate([plain, _sizes(text[found.isna()])]))
    largest_bare = np.fmax.reduce(bare, initial=0)
    smallest_lettered = np.fmin.reduce(_sizes(lettered))
    halfway = np.sqrt(10.0 ** _EXPONENTS[used.iloc[0]])
    return bool(largest_bare > smallest_lettered * halfway)


def _sizes(text: pd.Series) -> Floats:
    """Roughly how large the numbers are, before their decimal mark is settled."""
    without_fraction = text.str.replace(r"[.,][0-9]{1,2} ?[A-Za-z]*$", "", regex=True)
    digits = without_fraction.str.replace("[^0-9]", "", regex=True)
    return np.maximum(pd.to_numeric(digits, errors="coerce").to_numpy(float, na_value=np.nan), 1)
