"""Durations such as 25:04 and 1:02:03.5, and how they are told from times of day, which are written alike."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.data.read import cells
from mvlib.data.read.column import Change, Column, Converted, are_groups
from mvlib.data.roles import words
from mvlib.typing import Floats, Mask

_IN_SECONDS = "Durations in {columns} were read as seconds."
_MIXED_IN_SECONDS = "Durations in {columns} were read as seconds. Those with one colon count as minutes and seconds."
_IN_SMALLER_UNIT = (
    "Durations in {columns} were read in their smaller unit: "
    "as seconds if they are minutes and seconds, and as minutes if they are hours and minutes."
)
_SINCE_MIDNIGHT = "Times of day in {columns} were read as seconds since midnight."

_FORM = (
    r"^(?:(?P<days>-?[0-9]+) days?,? )?(?P<sign>[-+]?)(?P<first>[0-9]{1,4}):(?P<second>[0-5][0-9])"
    r"(?::(?P<third>[0-5][0-9]))?(?:[.,](?P<fraction>[0-9]+))? ?(?P<half>(?i:[AP]M))?$"
)
_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR

_NAMES_SOMETHING_ELSE = re.compile(
    r"\b(timestamp|clock|of day|date|datetime|utc|gmt|local|start|started|end|ended|arrival|departure|created"
    r"|sunrise|sunset|bedtime|wake|uhrzeit|hora|heure|score|ratio|verse)\b|時刻"
)
# Not "finish", "result" or "sleep", which as often name a time of day.
_NAMES_A_DURATION = re.compile(
    r"\b(duration|elapsed|length|spent|total|overall|minutes|mins?|hours|slept|asleep"
    r"|lap|pace|split|chip|net|gun|swim|bike|dauer|durée|duración)\b"
)
_NAMES_A_PLACING = re.compile(r"\b(rank|place|pos|position|bib|platz|rang)\b")

# A column is judged by its first rows.
_FIRST_ROWS = 1000
# Scores such as 78:65 have the shape of a duration. Of the cells with that shape, this share must be one.
_SHARE_VALID = 0.9
# A clock ticks if it has at least four steps, of which nine in ten lie within a quarter of the usual one.
_FEWEST_TICKS = 4
_SHARE_OF_TICKS = 0.9
_JITTER = 0.25
# Time runs one way if this share of the steps do. The rest are for midnights and corrections.
_SHARE_ONE_WAY = 0.8
# Nine cells in ten, and three at least, do not end in :00 by chance.
_SHARE_PADDED = 0.9
_FEWEST_PADDED = 3
# At least a quarter of the times of day in a table lie after seven in the morning.
_LATE_QUANTILE = 0.75
_MORNING = 7 * _HOUR


@dataclass(frozen=True, eq=False)
class Neighbours:
    """What else a table holds, as far as that tells a clock from a duration."""

    columns: list[Column]

    @cached_property
    def dates(self) -> bool:
        return any(column.sampled(cells.DATE).str.fullmatch(cells.DAY).any() for column in self.columns)

    @cached_property
    def placings(self) -> bool:
        return any(_NAMES_A_PLACING.search(words(column.name)) for column in self.columns)


@dataclass(frozen=True)
class _Times:
    """The parts of some cells. `first` is NaN where a cell is no time, and any other part where it is not written."""

    days: Floats
    negative: Mask
    first: Floats
    second: Floats
    third: Floats
    fraction: Floats
    morning: Mask
    afternoon: Mask

    @classmethod
    def of(cls, text: pd.Series) -> Self:
        parts = pc.extract_regex(pa.chunked_array(text).combine_chunks(), _FORM)

        def written(part: str) -> pd.Series:
            return pd.Series(pc.struct_field(parts, part), dtype="str").replace("", np.nan)

        def numbers(digits: pd.Series) -> Floats:
            return digits.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)

        half = written("half").str.upper()
        return cls(
            days=numbers(written("days")),
            negative=(written("sign") == "-").to_numpy(),
            first=numbers(written("first")),
            second=numbers(written("second")),
            third=numbers(written("third")),
            fraction=numbers("0." + written("fraction")),
            morning=(half == "AM").to_numpy(),
            afternoon=(half == "PM").to_numpy(),
        )

    @property
    def valid(self) -> Mask:
        return ~np.isnan(self.first)

    @property
    def has_am_or_pm(self) -> bool:
        return bool(self.morning.any() or self.afternoon.any())

    def padded(self) -> Mask:
        """Which cells a spreadsheet has changed. It takes 38:31 for over a day, and saves it as 38:31:00."""
        over_a_day = (self.first >= _DAY / _HOUR) & ~np.isnan(self.third)
        padded = over_a_day & (self.third == 0)
        if padded.sum() < _SHARE_PADDED * over_a_day.sum():
            return np.zeros(len(self.first), bool)
        return padded

    def repaired(self) -> Self:
        """Without that padding, if cells such as 23:10 show how all of them were written."""
        padded = self.padded()
        if not padded.any() or not np.isnan(self.third[self.valid]).any():
            return self
        # Beside those, 15:45:00 could be padded too, and is not read.
        doubtful = (self.third == 0) & ~padded
        return replace(self, first=np.where(doubtful, np.nan, self.first), third=np.where(padded, np.nan, self.third))

    def on_a_clock(self) -> Floats:
        """Seconds since midnight, if the first part is the hour."""
        hours = np.where(self.morning | self.afternoon, self.first % 12, self.first)
        hours[self.afternoon] += 12
        return hours * _HOUR + self.second * _MINUTE + np.nan_to_num(self.third) + np.nan_to_num(self.fraction)

    def on_a_stopwatch(self) -> Floats:
        """Seconds, if the last part is the second."""
        with_hours = self.first * _HOUR + self.second * _MINUTE + self.third
        without_hours = self.first * _MINUTE + self.second
        seconds = np.where(np.isnan(self.third), without_hours, with_hours) + np.nan_to_num(self.fraction)
        seconds[self.negative] *= -1
        # Python writes five minutes less than nothing as "-1 day, 23:55:00", so the days keep their own sign.
        return np.nan_to_num(self.days) * _DAY + seconds


def read(column: Column, neighbours: Neighbours) -> Converted | None:
    """The column as durations, if that is what it holds. With the role "variable", times of day are read too."""
    if not column.has(cells.DATE):
        return None
    shaped = np.flatnonzero(column.kinds == cells.DATE)
    head = _Times.of(column.tidied(shaped[:_FIRST_ROWS])).repaired()
    if not head.valid.any():
        return None
    if column.role != "variable" and not _are_durations(head, column.name, neighbours):
        return None
    values = _seconds_without_a_colon(column, head)
    numbers_read = np.count_nonzero(~np.isnan(values))
    numbers_unread = column.count(cells.NUMBER) - numbers_read
    if numbers_unread >= numbers_read + len(shaped):
        return None

    times = _Times.of(column.tidied(shaped)).repaired()
    values[shaped] = times.on_a_clock() if times.has_am_or_pm else times.on_a_stopwatch()
    return Converted(values, [Change(_sentence(times))])


def _seconds_without_a_colon(column: Column, times: _Times) -> Floats:
    """A stopwatch shows 59.87 and then 1:00.12. Beside 1:30, a bare 45 could be in any unit, and is NaN."""
    values = np.full(len(column.rows), np.nan)
    if not np.isnan(times.fraction).all():
        under_a_minute = (column.kinds == cells.PLAIN) & (column.values < _MINUTE)
        values[under_a_minute] = column.values[under_a_minute]
    return values


def _sentence(times: _Times) -> str:
    if times.has_am_or_pm:
        return _SINCE_MIDNIGHT
    has_hours = ~np.isnan(times.third[times.valid])
    if has_hours.all():
        return _IN_SECONDS
    if has_hours.any():
        return _MIXED_IN_SECONDS
    if np.isnan(times.fraction).all():
        return _IN_SMALLER_UNIT
    return _IN_SECONDS


def _are_durations(times: _Times, name: str, neighbours: Neighbours) -> bool:
    """The surer signs come first."""
    if times.has_am_or_pm or times.valid.mean() < _SHARE_VALID:
        return False
    steps = np.diff(times.on_a_stopwatch()[times.valid])
    if _ticks(steps):
        return False
    if not np.isnan(times.days).all():
        return True
    on_two_scales = times.padded().sum() >= _FEWEST_PADDED and np.any(times.third > 0)
    if on_two_scales:
        return False
    if _NAMES_SOMETHING_ELSE.search(words(name)):
        return False
    if _NAMES_A_DURATION.search(words(name)):
        return True
    clock = times.on_a_clock()[times.valid]
    if are_groups(clock):
        return False
    fits_no_clock = times.negative.any() or clock.max() > _DAY
    if fits_no_clock:
        return True
    if _runs_one_way(steps):
        if neighbours.placings:
            return True
        passes_midnight = np.any(np.abs(np.diff(clock)) > _DAY / 2)
        if neighbours.dates or passes_midnight:
            return False
    return bool(np.quantile(clock, _LATE_QUANTILE) < _MORNING)


def _ticks(steps: Floats) -> bool:
    """Whether time goes on in even steps, as in a logger's file. Results that are only sorted have uneven ones."""
    steps = steps[steps != 0]
    if len(steps) < _FEWEST_TICKS:
        return False
    usual = np.median(steps)
    return bool(np.mean(np.abs(steps - usual) <= _JITTER * abs(usual)) >= _SHARE_OF_TICKS)


def _runs_one_way(steps: Floats) -> bool:
    forward = np.count_nonzero(steps >= 0)
    backward = np.count_nonzero(steps <= 0)
    return bool(max(forward, backward) >= _SHARE_ONE_WAY * len(steps))
