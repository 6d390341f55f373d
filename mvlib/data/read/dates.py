"""Columns of text or numbers to dates."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.read import cells

# Each mark between the parts of a day is first made a slash.
_DAY_FIRST = ["%d/%m/%Y", "%d/%m/%y"]
_MONTH_FIRST = ["%m/%d/%Y", "%m/%d/%y"]
_IN_NO_DOUBT = ["%Y/%m/%d", "%Y/%m", "%d/%b/%Y", "%d/%b/%y", "%b/%d/%Y"]
_SHORT_YEAR_FIRST = "%y/%m/%d"
_TIMES = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]
_FORMAT_BY_DIGITS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_ZONE = re.compile(r":\d\d(?:\.\d+)?( ?(?:Z|[-+]\d\d:?\d\d))$")

# A spreadsheet counts days from here, and five digits span the years from 1927 to 2173.
_SPREADSHEET_ORIGIN = "1899-12-30"
_SPREADSHEET_DAYS = (10_000, 99_999)

_FIRST_CELLS = 100
# A column is one of dates if one cell in twenty is none, or a single cell among five or more.
_SHARE_OF_BAD_CELLS = 0.05
_FEWEST_CELLS_FOR_A_BAD_ONE = 5
# Years in place of days spread the dates hundreds of times as far. A factor of twelve is well beyond chance.
_CLOSER_TOGETHER = 12
# pandas lets no other thread run while it parses dates, so it is given this many at a time.
_CELLS_AT_A_TIME = 20_000


class Dates(NamedTuple):
    """One way to read a column. `values` is NaT where a cell is blank or no date."""

    values: pd.Series
    guessed_year_first: bool = False


def readings(text: pd.Series, day_first: bool | None) -> list[Dates]:
    """The dates that the cells could be: none, one, or two if the day or the month could come first."""
    filled = text.dropna() if text.hasnans else text
    head = filled.iloc[:_FIRST_CELLS]
    days = head[head.str.fullmatch(cells.DAY)]
    if 2 * len(days) <= len(head):
        return []
    first = days.iloc[0]
    filled = _without_shared_zone(filled, first)
    is_iso = re.match(r"\d{4}-", first)
    found = [Dates(_iso(filled))] if is_iso else _in_any_order(filled, first, day_first)
    if found[0].values.isna().sum() > _most_bad_cells(len(filled)):
        return []
    return [dates._replace(values=dates.values.reindex(text.index)) for dates in found]


def _most_bad_cells(count: int) -> float:
    if count < _FEWEST_CELLS_FOR_A_BAD_ONE:
        return 0
    return max(1, _SHARE_OF_BAD_CELLS * count)


def _without_shared_zone(text: pd.Series, first: str) -> pd.Series:
    """Times keep their own clock, unless the offset from UTC changes."""
    zone = _ZONE.search(first)
    if zone and text[text.str.fullmatch(cells.DAY)].str.endswith(zone[1]).all():
        return text.str.removesuffix(zone[1])
    return text


def _iso(text: pd.Series) -> pd.Series:
    stamps = cells.all_as_iso_dates(pa.chunked_array(text))
    if stamps is not None:
        return pd.Series(stamps.to_numpy(), text.index, copy=False)
    return _parsed(text.where(text.str.fullmatch(cells.DAY)), "ISO8601")


def _in_any_order(text: pd.Series, first: str, day_first: bool | None) -> list[Dates]:
    """The readings that leave the fewest cells unread."""
    text = text.where(text.str.fullmatch(cells.DAY), "")
    days = text.str.replace(f"{cells.TIME_AFTER_DAY}$", "", regex=True)
    times = _by_distinct_cell(text.str.replace(r"^[^:]*?(?:[ T](\d+:.*))?$", r"\1", regex=True), _times_of_day)
    places, distinct = days.factorize()
    slashed = _slashed(pd.Series(distinct))

    def read_as(form: str) -> pd.Series:
        return _parsed(slashed, form).take(places).set_axis(text.index) + times

    # Only day-first countries write dates with points.
    month_first = [] if re.match(r"\d+\.", first) else _MONTH_FIRST
    forms = [*_DAY_FIRST, *month_first, *_IN_NO_DOUBT]
    uses = np.bincount(places)
    counts = {form: uses[_parsed(slashed, form).notna()].sum() for form in forms}
    found = {form: read_as(form) for form in forms if counts[form] == max(counts.values())}

    asked = {True: _DAY_FIRST, False: _MONTH_FIRST, None: []}[day_first]
    for form in asked:
        if form in found:
            return [Dates(found[form])]
    candidates = list(found.values())
    year_first = read_as(_SHORT_YEAR_FIRST)
    if all(_is_likelier(year_first, dates) for dates in candidates):
        return [Dates(year_first, guessed_year_first=True)]
    if candidates[0].equals(candidates[-1]):
        return [Dates(candidates[0])]
    return [Dates(dates) for dates in candidates]


def _is_likelier(year_first: pd.Series, year_last: pd.Series) -> bool:
    """24/01/10 and 24/01/11 are days of one month, but 31/12/05 and 31/12/06 are the ends of two years."""
    if year_first.count() < year_last.count():
        return False
    known = year_last.dropna()
    if (known.dt.is_month_start | known.dt.is_month_end).all():
        return False
    return bool(year_first.std() < year_last.std() / _CLOSER_TOGETHER)


def _slashed(days: pd.Series) -> pd.Series:
    """'13 September, 2024' as '13/Sep/2024'."""
    days = days.str.replace("([A-Za-z]{3})[a-z]+", r"\1", regex=True)
    return days.str.replace("[-/., 年月日]+", "/", regex=True).str.rstrip("/")


def _times_of_day(text: pd.Series) -> pd.Series:
    """The time since midnight. That is none at all if no time is written."""
    stamps = _parsed(text.replace("", "0:00"), _TIMES[0])
    for form in _TIMES[1:]:
        stamps = stamps.fillna(_parsed(text.where(stamps.isna()), form))
    return stamps - stamps.dt.normalize()


def _by_distinct_cell(text: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    places, distinct = text.factorize()
    return convert(pd.Series(distinct)).take(places).set_axis(text.index)


def from_numbers(values: pd.Series) -> pd.Series | None:
    """Numbers such as 2025, 202503 and 20250301 as dates, or a spreadsheet's count of days."""
    filled = values.dropna()
    if filled.empty:
        return None
    if filled.between(*_SPREADSHEET_DAYS).all():
        return pd.to_datetime(values, unit="D", origin=_SPREADSHEET_ORIGIN)
    text = filled.astype("str").str.removesuffix(".0")
    dates = _parsed(text, _FORMAT_BY_DIGITS.get(len(text.iloc[0]), "%Y"))
    if dates.hasnans:
        return None
    return dates.reindex(values.index)


def _parsed(text: pd.Series, form: str) -> pd.Series:
    """NaT where a cell does not have this form. A time with an offset becomes UTC."""
    parts = [text.iloc[at : at + _CELLS_AT_A_TIME] for at in range(0, len(text), _CELLS_AT_A_TIME)]
    dates = pd.concat(pd.to_datetime(part, format=form, utc=True, errors="coerce") for part in parts)
    return dates.dt.tz_localize(None).dt.as_unit("us")
