"""Value labels in SPSS and Stata: whether a labelled column holds ratings, which are numbers, or groups."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.notes import listing

FEWEST_STEPS = 3  # two labels, such as yes and no, make groups whatever their words
MOST_STEPS = 11  # from 0 to 10
FEWEST_QUESTIONS = 3  # two columns may well share groups, such as a mother's and a father's country
FEWEST_NUMERIC = 2  # for a covariance

_SCALE_WORD = re.compile(
    r"(?i)\b(never|rarely|seldom|sometimes|often|always|(dis)?agree|(dis|un)?satisfied|(un)?likely|(un)?important"
    r"|strongly|very|extremely|somewhat|slightly|fairly|quite|not at all|a little|a lot|neither|neutral"
    r"|poor|bad|fair|good|excellent|worse|better|low|medium|high|mild|moderate|severe)\b"
)


@dataclass(frozen=True)
class Labels:
    by_code: Mapping[float, str]
    level: str | None
    """SPSS's level of measurement: "nominal", "ordinal" or "scale", if one is set."""
    uses: int
    """How many columns have these labels."""

    def name_ratings(self) -> bool:
        if len(self.by_code) < FEWEST_STEPS:
            return False
        if self.level in ("ordinal", "scale"):
            return True
        # SPSS calls any column of few values nominal unless it is told otherwise, so the words count for more.
        steps = [label for label in self.by_code.values() if _SCALE_WORD.search(label) or label.isdecimal()]
        if 2 * len(steps) >= len(self.by_code):
            return True
        # In any language, a set of questions shares one scale.
        return self.level != "nominal" and self.uses >= FEWEST_QUESTIONS and len(self.by_code) <= MOST_STEPS


def with_labels(table: pa.Table, fields: Mapping[str, Any], roles: Mapping[str, str]) -> tuple[pa.Table, list[str]]:
    """The table with labels in place of the codes of groups, and a note on the ratings, which keep their codes."""
    names = table.column_names
    chosen = {}
    groups = {}
    ratings = []
    for at, labels in _labels_by_column(table, fields).items():
        role = roles.get(names[at])
        if role in ("group", "label"):
            chosen[at] = labels
        elif role == "variable" or not set(_codes(table.column(at))) <= labels.by_code.keys():
            continue
        elif labels.name_ratings():
            ratings.append(names[at])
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
    return pa.Table.from_arrays(columns, names=names), notes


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
