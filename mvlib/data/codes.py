"""Missing codes: numbers such as −999 that stand for no measurement."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from mvlib.errors import DataError
from mvlib.typing import Floats

Codes = Sequence[float] | Mapping[str, float | Sequence[float]]

_CERTAIN = re.compile(
    r"-99+(\.(9+|25))?0*|-9\.99+|9{3,}\.9+|9{4,}|-?(7{4,}|8{4,})|-3276[78]|32767|65535|-?\S+e\+[2-9]\d"
)
_POSSIBLE = re.compile(r"-[1-9]0*|-?9+(\.9+)?|-(77|88)")


def likely_codes(columns: Mapping[str, Floats]) -> tuple[dict[str, float], dict[str, list[float]]]:
    """From finite values: each column's likely code, and those that repeat, in that column or in others."""
    likely = {name: found for name, values in columns.items() if (found := _codes(values))}
    uses: Counter[float] = Counter()
    for name, codes in likely.items():
        uses.update({code: int(np.count_nonzero(columns[name] == code)) for code in codes})
    repeated = {name: found for name, codes in likely.items() if (found := [code for code in codes if uses[code] > 1])}
    # A lone -1 or 99 is more often an outlier than a code.
    reported = {
        name: code for name, (code, *_) in likely.items() if uses[code] > 1 or re.match(r"-9|-?99|\d{4}", f"{code}")
    }
    return reported, repeated


def given_codes(columns: Mapping[str, Floats], given: Codes) -> dict[str, list[float]]:
    """The codes that the user named, in the columns that hold them."""
    try:
        asked = given if isinstance(given, Mapping) else dict.fromkeys(columns, given)
        asked = {name: np.array(codes, float, ndmin=1).tolist() for name, codes in asked.items() if name in columns}
    except (TypeError, ValueError):
        raise DataError(f"Missing codes must be numbers, such as [-999], not {given!r}.") from None
    return {name: found for name, codes in asked.items() if (found := [c for c in codes if (columns[name] == c).any()])}


def _codes(values: Floats) -> list[float]:
    """The extremes of a column that look like codes and lie well clear of all the other values."""
    for code in (float(values.min()), float(values.max())) if len(values) > 5 else ():
        text = f"{code:.7g}" if abs(code) < 1e5 else f"{code:.12g}"
        certain = bool(_CERTAIN.fullmatch(text))
        if (certain or (_POSSIBLE.fullmatch(text) and code != 9)) and _stands_apart(
            code, rest := values[values != code], certain
        ):
            return [code, *_codes(rest)]
    return []


def _stands_apart(code: float, rest: Floats, certain: bool) -> bool | np.bool_:
    if not len(rest):
        return certain
    low, high = float(rest.min()), float(rest.max())
    gap = max(low - code, code - high)
    if certain:
        quartiles = np.percentile(rest[:: len(rest) // 2000 + 1], [25, 75])
        return gap > min(high - low, 3 * (quartiles[1] - quartiles[0]) or np.inf) or code < 0 <= low
    levels = np.unique(rest[:: len(rest) // 2000 + 1])
    if code > 0:  # 99.99 among prices such as 24.99 is one more
        return (
            gap > 1.5 * (high - low)
            and len(levels) > 1
            and np.mean([f"{level:g}"[-1] == "9" for level in levels[:50]]) < 0.5
        )
    # Below a column that is never negative, a code need only be out of step with its smallest values.
    stepped = (
        (code in (-1, -2, -9) or "99" in str(code) or code <= -100)
        and low >= 0
        and len(levels) > 5
        and gap > 5 * np.median(np.diff(levels[:10]))
    )
    return stepped or (gap > 1.5 * (high - low) and (len(levels) > 5 or (code <= -9 and len(levels) > 1)))
