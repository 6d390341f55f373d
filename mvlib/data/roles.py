"""The part that a column can play: variable, label or group, and why some numeric columns start unselected."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mvlib.data.limits import MAX_VARIABLES

ROLES = ("variable", "label", "group", "date", "ignored")
MAX_LEVELS = 30
ROW_NAMES = "Row name"
TOTAL = (
    r"(?i:(?:grand |sub-? ?|column |row )?(?:totals?|totale|totaal|totaux)|sum|summe|suma|somme|gesamt|insgesamt"
    r"|итого|всего|[合総小总]?[計计]|総数|합계)"
)

_ID = re.compile(
    r"(^|\W)(id|seqn|barcode|ean|zip|zipcode|postcode|fips|(?<!of )code|row ?names?|unnamed: \d+)(\W\d+)?$"
    r"|^id \w|番号|コード|^(subject|participant|patient|respondent)$"
)
# These also name measurements (NO the gas, a price index), so the values must agree.
_THING = "sample|serial|part|case|order|lot|batch|run|row|record|item|obs|subject|patient|student|customer|account"
_MAYBE_ID = re.compile(rf"(.*\W)?(no\.|nr\.?|n°|#)|(({_THING}) ?)?(no|num|number)?\.?|idx|index|key")
_QUANTITY = re.compile(r"[(\[]|\b(age|dose|hours|years|size|count|score|length|height|weight|mass|temp\w*|conc\w*)\b")
_YEAR = re.compile(r"year|yr|jahr|année|año|年度?")
_DATE = re.compile(r"\b(date|datetime|datum)\b|日付")
_TOTAL = re.compile(rf"{TOTAL}|All")

# Why a numeric column starts unselected, said of one column and of several.
Reason = tuple[str, str]
_EMPTY = ("is mostly empty and starts unselected", "are mostly empty and start unselected")
_CONSTANT = ("has one value only and was left out", "have one value only and were left out")
IDENTIFIER = ("looks like an ID and starts unselected", "look like IDs and start unselected")
_COUNTER = ("looks like a row number and starts unselected", "look like row numbers and start unselected")
_CALENDAR = ("holds years or dates and starts unselected", "hold years or dates and start unselected")
_MARGIN = ("holds the row totals and starts unselected", "hold row totals and start unselected")
CHOSEN = ("was given another role and is not a variable", "were given other roles and are not variables")
TEXT = ("holds text and is not a variable", "hold text and are not variables")
DATES = ("holds dates and is not a variable", "hold dates and are not variables")
_CAP = f"unselected, since at most {MAX_VARIABLES} columns can be analysed at once"
TOO_MANY = (f"starts {_CAP}", f"start {_CAP}")


def unselected(numbers: Mapping[str, np.ndarray], rows: int, margins: Sequence[str]) -> dict[str, Reason]:
    """Why each column starts unselected, if it does, judged on its finite values."""
    reasons: dict[str, Reason] = {}
    doubtful: dict[str, Reason] = {}
    poll = "yes" in map(_words, numbers)
    for name, values in numbers.items():
        words = _words(name)
        if name in margins:
            reasons[name] = _MARGIN
        elif 2 * len(values) < rows or not len(values):
            reasons[name] = _EMPTY
        elif values[0] == values[-1] and values.min() == values.max():
            reasons[name] = _CONSTANT
        elif (_DATE.search(words) and values.min() > 20_000) or ("time" in words and values.min() > 5e8):
            doubtful[name] = _CALENDAR  # a spreadsheet's count of days, or Unix time
        elif is_whole(values):
            serial = int(values[-1]) - int(values[0]) == len(values) - 1 and _rises(values)
            counts = serial and values[0] in (0, 1)
            if names_an_id(name):
                reasons[name] = IDENTIFIER
            elif _MAYBE_ID.fullmatch(words) and not poll and (counts or _all_differ(values)):
                reasons[name] = _COUNTER if counts else IDENTIFIER
            elif _is_calendar(words, values, serial):
                doubtful[name] = _CALENDAR
            elif serial and (counts or values[0] >= 1000) and len(values) > 5 and not _QUANTITY.search(words):
                doubtful[name] = _COUNTER if counts else IDENTIFIER
    # Beside a single other variable, 1, 2, 3, … or a year is what that variable is plotted against.
    return reasons | doubtful if len(numbers) - len(reasons) - len(doubtful) >= 2 else reasons


def _is_calendar(words: str, values: np.ndarray, serial: bool) -> bool:
    """Years under such a name or counting up, or dates written as 202503, 20250301 and so on."""
    digits = len(str(int(values[0])))
    if digits not in (4, 6, 8, 10, 12, 14) or not 1500 < values.min() / 10 ** (digits - 4) < 2200:
        return False
    if digits == 4:
        return values.max() < 2200 and (serial or bool(_YEAR.fullmatch(words)))
    years, months = np.divmod(values[:1000] // 10 ** (digits - 6), 100)
    return len(values) > 5 and years.max() < 2200 and months.min() >= 1 and months.max() <= 12


def margins(numbers: Mapping[str, np.ndarray]) -> list[str]:
    """The totals column of a two-way table."""
    *parts, last = [name for name in numbers if name != ROW_NAMES] or [""]
    is_total = len(parts) > 1 and _TOTAL.fullmatch(last) and np.allclose(sum(numbers[k] for k in parts), numbers[last])
    return [last] if is_total else []


def finite(values: np.ndarray) -> np.ndarray:
    return values if values.dtype.kind != "f" or (finite := np.isfinite(values)).all() else values[finite]


def _rises(values: np.ndarray) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _all_differ(values: np.ndarray) -> bool:
    return len(values) > 5 and len(np.unique(values[:5000])) == len(values[:5000])


def is_whole(values: np.ndarray) -> bool:
    # The first few values settle it for nearly every measurement.
    if values.dtype.kind != "f":
        return True
    if len(values) and np.isfinite(values[0]) and values[0] % 1:
        return False
    return all(np.array_equal(part, np.rint(part), equal_nan=True) for part in (values[:100], values))


def is_category(column: pd.Series) -> bool:
    if column.iloc[:1000].nunique() > MAX_LEVELS:
        return False
    rows_per_level = 3 if column.dtype.kind in "iuf" else 1
    return 2 <= column.nunique() <= min(MAX_LEVELS, (column.count() - 1) / rows_per_level)


def label(candidates: Sequence[pd.Series]) -> str | None:
    """The first column that tells nearly all rows apart, preferring names to long remarks."""
    heads = [column.iloc[:5000] for column in candidates]
    distinct = [head for head in heads if head.nunique() >= max(0.9 * len(head), 1)]
    distinct.sort(key=lambda head: head.iloc[:50].astype("str").str.len().mean() > 50)
    return str(distinct[0].name) if distinct else None


def names_an_id(name: str) -> bool:
    return bool(_ID.search(_words(name)))


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
