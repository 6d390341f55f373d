"""Words among numbers. They are stray cells or stand for missing, unless they show that the column is not numeric."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from mvlib.data import roles
from mvlib.data.read import cells
from mvlib.data.read.column import Column
from mvlib.typing import Floats

# A word is there on purpose if it is in this many cells.
_REPEATS = 3
# A column holds groups if repeated words fill a fifth of it, beside a few different numbers.
_SHARE_OF_GROUP_WORDS = 0.2
_MOST_PLAIN_LEVELS = 4
_MOST_LEVELS_WITH_UNITS = 10
_NUMBERS_TO_COUNT_LEVELS = 1000
# A short word with no digit, such as XX or BDL, stands for a missing measurement.
_WORD_FOR_MISSING = re.compile(r"\D{1,4}")
_MOST_WORDS_FOR_MISSING = 3
# A column holds labels if it has more than five different words, and more than one for every five numbers.
_MOST_DIFFERENT_WORDS = 5
_MOST_STRAYS_PER_NUMBER = 0.2


class Words(NamedTuple):
    """The cells of a numeric column that hold no number. Each Series is indexed by row number."""

    markers: pd.Series
    """Those that stand for missing."""
    strays: pd.Series
    for_missing: list[str]
    """The words among `markers` that stand for missing only in this column."""


def among(column: Column, values: Floats) -> Words | None:
    """The words in a column with these `values`, or None if they show that it holds groups or labels."""
    places = np.flatnonzero(np.isnan(values) & (column.kinds != cells.BLANK))
    words = column.written(places).str.strip().set_axis(places + 1)
    is_stray = column.kinds[places] != cells.MISSING
    if column.role == "variable" or not is_stray.any():
        return Words(words[~is_stray], words[is_stray], [])

    numbers = values[~np.isnan(values)]
    uses = words[is_stray & (column.kinds[places] < cells.NUMBER)].value_counts()
    repeated = uses[uses >= _REPEATS]
    if repeated.sum() >= _SHARE_OF_GROUP_WORDS * len(values) and _has_few_levels(column, numbers):
        return None
    for_missing = list(filter(_WORD_FOR_MISSING.fullmatch, repeated.index[:_MOST_WORDS_FOR_MISSING]))
    is_stray &= ~words.isin(for_missing).to_numpy()
    if _are_labels(column.name, len(numbers), int(is_stray.sum()), len(uses)):
        return None
    return Words(words[~is_stray], words[is_stray], for_missing)


def _has_few_levels(column: Column, numbers: Floats) -> bool:
    """As in doses of 10 mg and 20 mg beside Placebo."""
    most = _MOST_LEVELS_WITH_UNITS if column.has(cells.NUMBER) else _MOST_PLAIN_LEVELS
    return len(np.unique(numbers[:_NUMBERS_TO_COUNT_LEVELS])) <= most


def _are_labels(name: str, numbers: int, strays: int, different_words: int) -> bool:
    """As in tickets 3101 and PC 17599, of which many happen to be digits."""
    if roles.names_an_id(name) or strays >= numbers:
        return True
    return different_words > _MOST_DIFFERENT_WORDS and strays > _MOST_STRAYS_PER_NUMBER * numbers
