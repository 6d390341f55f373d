"""Columns of text or numbers to dates."""

import re

import pandas as pd

from mvlib.data.read import cells

_DAYS = ["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%d/%b/%Y", "%d/%b/%y", "%d/%B/%Y"]
_DAYS += ["%b/%d/%Y", "%B/%d/%Y", "%Y/%m"]
_TIMES = ["", "/%H:%M", "/%H:%M:%S", "/%H:%M:%S/%f", "/%I:%M/%p", "/%I:%M:%S/%p"]
_COMPACT = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_ZONE = r"(:\d\d(?:\.\d+)?) ?(Z|[-+]\d\d:?\d\d)$"


def readings(text: pd.Series) -> list[pd.Series]:
    """The dates that all the cells could be: none, one, or two if the day or the month could come first."""
    filled = text.dropna()
    if filled.empty or not filled.iloc[:100].str.fullmatch(cells.DAY).all():
        return []
    if re.match(r"\d{4}-", first := filled.iloc[0]):
        # Times keep their own clock, unless the offset changes.
        found = _parsed(filled, ["ISO8601"]) or (
            _parsed(filled, ["ISO8601"], utc=True) if re.search(_ZONE, first) else []
        )
    else:
        # Only day-first countries write dates with points.
        days = [day for day in _DAYS if not (day.startswith("%m") and re.match(r"\d+\.", first))]
        slashed = filled.str.replace("[-/., 年月日]+", "/", regex=True).str.rstrip("/")
        found = _parsed(slashed, [day + time for day in days for time in _TIMES])
        # 24/01/10, 24/01/11 and so on are days of one month, and not one day of many years.
        year_first = _parsed(slashed, ["%y/%m/%d" + time for time in _TIMES]) if found else []
        found = year_first if year_first and 12 * year_first[0].std() < found[0].std() else found
    return [dates.reindex(text.index) for k, dates in enumerate(found) if not k or not dates.equals(found[0])]


def from_numbers(values: pd.Series) -> pd.Series | None:
    """Numbers such as 2025, 202503 and 20250301 as dates, or a spreadsheet's count of days."""
    filled = values.dropna()
    if filled.empty or not filled.between(1000, 1e14).all():
        return None
    if filled.between(10_000, 99_999).all():
        return pd.to_datetime(values, unit="D", origin="1899-12-30")
    text = filled.astype("int64").astype("str")
    found = _parsed(text, [_COMPACT[digits]]) if (digits := len(text.iloc[0])) in _COMPACT else []
    return found[0].reindex(values.index) if found and (filled % 1 == 0).all() else None


def _parsed(text: pd.Series, formats: list[str], *, utc: bool = False) -> list[pd.Series]:
    """The dates under each format that fits every cell."""
    found = []
    for form in formats:
        try:
            # In slices, since pandas lets no other thread run while it parses dates.
            starts = range(0, len(text), 20_000)
            dates = pd.concat(pd.to_datetime(text.iloc[at : at + 20_000], format=form, utc=utc) for at in starts)
        except ValueError:
            continue
        found += [dates.dt.tz_localize(None)] if dates.dtype.kind == "M" else []
    return found
