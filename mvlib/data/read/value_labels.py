"""Value labels in SPSS and Stata: whether a labelled column holds ratings, which are numbers, or groups."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.data.read.ratings import WORD_OF_DEGREE
from mvlib.notes import listing

FEWEST_STEPS = 3  # two labels, such as yes and no, make groups whatever their words
MOST_STEPS = 11  # from 0 to 10
FEWEST_QUESTIONS = 3  # two columns may well share groups, such as a mother's and a father's country
FEWEST_NUMERIC = 2  # for a covariance


class WithLabels(NamedTuple):
    table: pa.Table
    notes: list[str]
    codes: dict[str, list[float]]
    """By column of ratings, the numbers that stand for answers such as "Don't know"."""


@dataclass(frozen=True)
class Labels:
    by_code: Mapping[float, str]
    level: str | None
    """SPSS's level of measurement: "nominal", "ordinal" or "scale", if one is set."""
    uses: int
    """How many columns have these labels."""

    def name_ratings(self) -> bool:
        if len(self.by_code) - len(self.off_the_scale()) < FEWEST_STEPS:
            return False
        if self.level == "ordinal":
            return True
        # SPSS calls a column nominal or scale unless it is told otherwise, so the words count for more.
        steps = [label for label in self.by_code.values() if WORD_OF_DEGREE.search(label) or label.isdecimal()]
        if 2 * len(steps) >= len(self.by_code):
            return True
        # In any language, a set of questions shares one scale.
        return self.level != "nominal" and self.uses >= FEWEST_QUESTIONS and len(self.by_code) <= MOST_STEPS

    def off_the_scale(self) -> list[float]:
        """The codes that lie apart from the longest run of steps, such as 9 beside 1 to 5."""
        codes = np.array(sorted(self.by_code))
        runs = np.split(codes, 1 + np.flatnonzero(np.diff(codes) > 1))
        scale = max(runs, key=len)
        return np.setdiff1d(codes, scale).tolist() if len(scale) > 1 else []


def with_labels(table: pa.Table, fields: Mapping[str, Any], roles: Mapping[str, str]) -> WithLabels:
    """The table with labels in place of the codes of groups, and a note on the ratings, which keep their codes."""
    names = table.column_names
    chosen = {}
    groups = {}
    ratings = {}
    for at, labels in _labels_by_column(table, fields).items():
        role = roles.get(names[at])
        if role in ("group", "label"):
            chosen[at] = labels
        elif role == "variable" or not set(_codes(table.column(at))) <= labels.by_code.keys():
            continue
        elif labels.name_ratings():
            ratings[names[at]] = labels.off_the_scale()
        else:
            groups[at] = labels

    numeric = sum(_is_numeric(column) for column in table.columns)
    if numeric - len(chosen) - len(groups) >= FEWEST_NUMERIC:
        chosen |= groups
    columns = table.columns
    for at, labels in chosen.items():
        columns[at] = _labelled(columns[at], labels)
    notes = []
    if ratings:
        notes.append(f"Labelled ratings are read as their numbers in {listing(ratings)}.")
    return WithLabels(pa.Table.from_arrays(columns, names=names), notes, ratings)


def _labels_by_column(table: pa.Table, fields: Mapping[str, Any]) -> dict[int, Labels]:
    # Some programs store the same labels again for each column, so sets are compared by their content.
    sets = {name: tuple(map(tuple, pairs)) for name, pairs in fields["label_sets"].items()}
    used = {
        at: sets[name]
        for at, name in enumerate(fields["label_set_names"])
        if name in sets and _is_numeric(table.column(at))
    }
    uses = Counter(used.values())
    by_code = {pairs: dict(pairs) for pairs in uses}
    return {at: Labels(by_code[pairs], fields["levels"][at], uses[pairs]) for at, pairs in used.items()}


def _is_numeric(column: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) or pa.types.is_integer(column.type)


def _codes(column: pa.ChunkedArray) -> list[float]:
    """The different values that are not missing."""
    codes = pc.unique(column.cast(pa.float64())).to_numpy(zero_copy_only=False)
    return codes[~np.isnan(codes)].tolist()


def _labelled(column: pa.ChunkedArray, labels: Labels) -> pa.DictionaryArray:
    """As a dictionary, so that a long label is not yet spelled out for every row. A code without one is its own."""
    codes = _codes(column)
    texts = [labels.by_code.get(code, f"{code:.15g}") for code in codes]
    places = pc.index_in(column.cast(pa.float64()), pa.array(codes, pa.float64()))
    return pa.DictionaryArray.from_arrays(places.combine_chunks(), pa.array(texts, pa.large_string()))
