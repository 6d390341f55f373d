"""Gross cells that share a cause, so that it can be said once."""

import re
from typing import NamedTuple

import numpy as np

from mvlib.digits import as_written
from mvlib.stats.outliers.causes import others, shown_name
from mvlib.stats.outliers.scores import Scores
from mvlib.typing import Floats

UNIT_STEP = 3  # units mostly differ by this many powers of ten, so such a factor is tried first
MOST_MISS = 0.7  # powers of ten, between a factor and the one that the medians show
SLACK = 0.3  # of the others' range or size: how far outside their range a value may lie once it is put in their unit
MOST_EXPLAINED = 0.8  # the share of the values that a factor must explain
LARGEST_POWER = 300  # of ten, a little short of what a float can hold
NINES = re.compile(r"-?9[9.]+")  # a code for missing, whatever power of ten it is near


class GrossCause(NamedTuple):
    rows: int
    highest_score: float
    is_unit: bool
    """Whether several rows seem to be in another unit."""
    column: str
    sentence: str


def gross_causes(scores: Scores, medians: Floats) -> list[GrossCause]:
    """`scores` holds the gross rows, and `medians` the median of each cell's column. The commonest cause is first."""
    x = scores.rows.array()
    lowest, highest = scores.gross_ranges()
    causes = []
    for j in np.flatnonzero(~np.isnan(lowest).all(axis=0)).tolist():
        for side in (x[:, j] > highest[:, j], x[:, j] < lowest[:, j]):
            if side.any():
                low, high = lowest[side, j].min(), highest[side, j].max()
                power = _power_of_ten(x[side, j], medians[side, j], low, high)
                sentence = _sentence(scores.take(np.flatnonzero(side)), j, power, others(low, high, scores))
                rows = int(side.sum())
                is_unit = rows > 1 and power != 0
                causes.append(GrossCause(rows, scores.t2[side].max(), is_unit, shown_name(scores, j), sentence))
    return sorted(causes, key=lambda cause: (-cause.rows, -cause.highest_score))


def _power_of_ten(values: Floats, medians: Floats, lowest: float, highest: float) -> int:
    """The power of ten by which the values differ from the others, or 0 if none puts them among the others."""
    usual = np.where(medians == 0, (lowest + highest) / 2, medians)
    with np.errstate(all="ignore"):
        estimate = np.median(np.log10(values / usual))
    is_a_code = values.min() == values.max() and NINES.fullmatch(f"{values[0]:.12g}")
    if is_a_code or not abs(estimate) < LARGEST_POWER:
        return 0
    least = lowest - SLACK * max(highest - lowest, abs(lowest))
    most = highest + SLACK * max(highest - lowest, abs(highest))
    for power in (UNIT_STEP * round(estimate / UNIT_STEP), round(estimate)):
        mended = values / 10.0**power
        explained = np.mean((mended >= least) & (mended <= most))
        # Where the others themselves span such a factor, it is no sign of another unit.
        is_telling = abs(power) >= UNIT_STEP or 0 < highest < lowest * 10.0 ** abs(power)
        if power and abs(power - estimate) < MOST_MISS and explained >= MOST_EXPLAINED and is_telling:
            return power
    return 0


def _sentence(scores: Scores, column: int, power: int, sound: str) -> str:
    name = shown_name(scores, column)
    values = scores.rows.column(column)
    count = len(values)
    least, most = as_written(values.min()), as_written(values.max())
    if count == 1:
        return f"In row {scores.rows.labels[0]}, {name} is {least}; {sound}."
    whose = "the baseline's" if scores.against_baseline else "the others'"
    factor = as_written(10.0 ** abs(power))
    if power > 0:
        return f"{count:,} rows have {name} about {factor} times {whose}. Is it in another unit?"
    if power < 0:
        return f"{count:,} rows have {name} about 1/{factor} of {whose}. Is it in another unit?"
    if least == most:
        return f"{count:,} rows have {name} of {least}; {sound}."
    if count == 2:
        return f"2 rows have {name} of {least} and {most}; {sound}."
    return f"{count:,} rows have {name} between {least} and {most}; {sound}."
