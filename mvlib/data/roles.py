"""The parts that a column can play: variable, label, group or date. `measurements` tells which are variables."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

ROLES = ("variable", "label", "group", "date", "ignored")
ROW_NAMES = "Row name"
# The words for a total, of a row or of a column. `read/finding/summaries.py` has those for other statistics.
TOTAL = (
    r"(?i:(?:grand |sub-? ?|column |row )?(?:totals?|totale|totaal|totaux)|sum|summe|suma|somme|gesamt|insgesamt"
    r"|итого|всего|[合総小总]?[計计]|総数|합계)"
)

LARGEST_EXACT = 2**53  # floats hold every whole number up to this
MAX_LEVELS = 30
ROWS_PER_CODE = 3  # on average, for whole numbers to be offered as groups
FIRST_ROWS = 5000  # which settle most questions about a long column
NEARLY_ALL = 0.9  # of the rows, which a label must tell apart
LONGEST_LABEL = 50  # letters on average; longer texts are remarks

_ID = re.compile(
    r"(^|\W)(id|seqn|barcode|ean|zip|zipcode|postcode|fips|(?<!of )code|row ?names?|unnamed: \d+)(\W?\d+)?$"
    r"|^id \w|番号|コード|^(subject|participant|patient|respondent)$"
)
_TOTAL = re.compile(rf"{TOTAL}|All")


def margins(numbers: Mapping[str, np.ndarray]) -> list[str]:
    """The totals column of a two-way table."""
    names = [name for name in numbers if name != ROW_NAMES]
    if not names or not _TOTAL.fullmatch(names[-1]):
        return []
    total = sum(numbers[name] for name in names[:-1])
    return names[-1:] if np.allclose(total, numbers[names[-1]]) else []


def finite(values: np.ndarray) -> np.ndarray:
    is_finite = np.isfinite(values)
    return values if is_finite.all() else values[is_finite]


def is_whole(values: np.ndarray) -> bool:
    """Whether every value that is not missing is a whole number."""
    if values.dtype.kind != "f":
        return True
    if len(values) and np.isfinite(values[0]) and values[0] % 1:  # this settles nearly every measurement
        return False
    return all(np.array_equal(part, np.rint(part), equal_nan=True) for part in (values[:FIRST_ROWS], values))


def is_category(column: pd.Series) -> bool:
    """Whether a column has a few levels that repeat."""
    if column.iloc[:FIRST_ROWS].nunique() > MAX_LEVELS:
        return False
    rows_per_level = ROWS_PER_CODE if column.dtype.kind in "iuf" else 1
    return 2 <= column.nunique() <= min(MAX_LEVELS, (column.count() - 1) / rows_per_level)


def label(candidates: Sequence[pd.Series]) -> str | None:
    """The first column that tells nearly all rows apart, preferring names to long remarks."""
    heads = [column.iloc[:FIRST_ROWS] for column in candidates]
    distinct = [head for head in heads if head.nunique() >= NEARLY_ALL * len(head)]
    distinct.sort(key=lambda head: head.astype("str").str.len().mean() > LONGEST_LABEL)
    return str(distinct[0].name) if distinct else None


def names_an_id(name: str) -> bool:
    return bool(_ID.search(words(name)))


def words(name: str) -> str:
    """A column's name in lower case, with spaces between its words.

    >>> words("birthYear"), words("'sample_no'")
    ('birth year', 'sample no')
    """
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])|_", " ", name).lower().strip("'\" ")
