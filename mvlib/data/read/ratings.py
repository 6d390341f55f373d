"""Ratings as survey programs write them: (5), Agree (7), 5 - Strongly agree, 1 = Never."""

import re
from typing import NamedTuple

import numpy as np

from mvlib.data.read import cells
from mvlib.data.read.column import Change, Column, Converted

_READ = "The answers in {columns} were read as ratings, each as the number that it shows."

_POINT = r"(?P<point>[-+]?\d{1,2})"
_LABEL = r"(?P<label>[^\W\d].*?[^\s(])"
_FORMS = [
    re.compile(rf"(?P<label>){_POINT}"),  # 5
    re.compile(rf"(?P<label>)\({_POINT}\)"),  # (5)
    re.compile(rf"{_LABEL} ?\({_POINT}\)"),  # Agree (5)
    re.compile(rf"\({_POINT}\) ?{_LABEL}"),  # (5) Agree
    re.compile(rf"{_POINT} ?\({_LABEL}\)"),  # 5 (Agree)
    re.compile(rf"{_POINT} ?[-=:.)] ?{_LABEL}"),  # 5 - Agree
]
WORD_OF_DEGREE = re.compile(
    r"(?i)\b(?:(?:dis)?agree|(?:dis|un)?satisfied|(?:un)?likely|(?:un)?important|neutral|neither"
    r"|never|rarely|seldom|sometimes|occasionally|often|frequently|usually|always|daily|weekly|monthly"
    r"|not at all|none|hardly|little|bit|slightly|somewhat|moderate(?:ly)?|fairly|quite|mostly|very|extremely|strongly"
    r"|a lot|poor|bad|fair|average|good|excellent|worse|better|low|medium|high|mild|severe"
    r"|stimme|trifft|sehr|eher|selten|nie|d'accord|très|assez|plutôt|beaucoup|peu|du tout|tout à fait|rarement|jamais"
    r"|acuerdo|muy|bastante|poco|nunca)\b"
)
_NO_OPINION = re.compile(r"(?i)\b(?:n/a|not applicable|(?:don'?t|do not) know|no answer|prefer not|refused)\b")

_HIGHEST_POINT = 10
_RARE_SHARE = 0.05
# The points from 0 to 10, and a few answers such as "Don't know".
_MOST_ANSWERS = 15
# Without words of degree, 1 = North and 2 = South are groups. A scale has them in this share of its labels.
_SHARE_WITH_DEGREE = 1 / 3


class _Answer(NamedTuple):
    point: int
    label: str


def read(column: Column) -> Converted | None:
    """The column as ratings, if that is what it holds."""
    if not _may_hold_ratings(column):
        return None
    filled = column.kinds >= cells.TEXT
    text = column.tidied(filled)
    answers = {cell: _answer(cell) for cell in text.unique()}
    others = [cell for cell, answer in answers.items() if answer is None]
    if any(map(cells.is_number, others)):
        return None
    rated = {cell: answer for cell, answer in answers.items() if answer and not _NO_OPINION.search(answer.label)}
    # A rare slip, such as (55), must not turn all the other answers into an accountant's losses.
    rare = [cell for cell, count in text.value_counts().items() if count < _RARE_SHARE * len(text)]
    usual = {cell: answer for cell, answer in rated.items() if cell not in rare}
    if not (_is_scale(rated, column.role) or _is_scale(usual, column.role)):
        return None
    values = np.full(len(filled), np.nan)
    values[filled] = text.map({cell: answer.point for cell, answer in rated.items()}).to_numpy(float)
    return Converted(values, [Change(_READ)])


def _may_hold_ratings(column: Column) -> bool:
    """A quick look at a sample, which spares reading every cell of other columns."""
    if not np.isin(column.kinds[column.sample], (cells.TEXT, cells.NUMBER)).any():
        return False
    sampled = column.sampled(cells.TEXT, cells.NUMBER, cells.PLAIN).unique()
    return len(sampled) <= _MOST_ANSWERS and any(map(_answer, sampled))


def _answer(cell: str) -> _Answer | None:
    for form in _FORMS:
        found = form.fullmatch(cell)
        if found:
            return _Answer(int(found["point"]), found["label"])
    return None


def _is_scale(answers: dict[str, _Answer], role: str | None) -> bool:
    points = [answer.point for answer in answers.values()]
    labels = [answer.label for answer in answers.values() if answer.label]
    if labels and role == "variable":
        return True
    if not points or max(points) > _HIGHEST_POINT:
        return False
    if not labels:
        # Beside a number without brackets, (5) is an accountant's −5.
        return all(cell.startswith("(") for cell in answers)
    # Unlike Smith (2) and Jones (2), or Room (3) and Room (4), a point and its label always go together.
    if len(set(points)) < len(points) or len(set(labels)) < len(labels):
        return False
    some_points_are_bare = len(labels) < len(points)
    with_degree = [label for label in labels if WORD_OF_DEGREE.search(label)]
    return some_points_are_bare or len(with_degree) >= _SHARE_WITH_DEGREE * len(labels)
