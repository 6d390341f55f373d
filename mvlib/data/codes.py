"""Missing codes: numbers such as −999 that stand for no measurement."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from mvlib.errors import DataError
from mvlib.typing import Floats

Codes = Sequence[float] | Mapping[str, float | Sequence[float]]

# Numbers that are hardly ever measured.
_CERTAIN_FORMS = [
    r"-99+(\.(9+|25))?0*",  # -999, -99.9, -9900, and the -999.25 of well logs
    r"-9\.99+|9{3,}\.9+|9{4,}",
    r"-?(7{4,}|8{4,})",
    r"-3276[78]|32767|65535",  # the ends of a 16-bit integer
    r"-?\S+e\+[2-9]\d",  # fill values such as 1e+36
]
_CERTAIN = re.compile("|".join(_CERTAIN_FORMS))
# Numbers that are codes in some files and measurements in others. A rating may well be 9.
_POSSIBLE = re.compile(r"-[1-9]0*|-9+(\.9+)?|9{2,}|9+\.9+|-(77|88)")
_USUAL_BELOW_ZERO = re.compile(r"-[129]|.*99.*|-\d{3,}")
# A lone -1 is more often an outlier than a code.
_WORTH_A_NOTE_ALONE = re.compile(r"-9|99|\d{4}")

# A 32-bit float keeps seven digits, so -99.9 may come as -99.90000153. Whole codes can be longer than that.
_FLOAT32_DIGITS = 7
_LONG_CODE = 1e5
_LONG_CODE_DIGITS = 12

_FEWEST_VALUES = 6
_SAMPLE_SIZE = 2000
# How far a code lies from the other values: in their interquartile ranges, their ranges, or their smallest steps.
_CERTAIN_GAP_IN_IQRS = 3
_POSSIBLE_GAP_IN_RANGES = 1.5
_GAP_IN_STEPS = 5
_LEVELS_FOR_STEP = 10
_LEVELS_FOR_PRICES = 50
# With fewer different values than this, a column holds answers, and -2 may be one more.
_FEWEST_LEVELS_OF_MEASUREMENT = 6
_HIGHEST_CODE_AMONG_ANSWERS = -9


def likely_codes(columns: Mapping[str, Floats]) -> tuple[dict[str, float], dict[str, list[float]]]:
    """From finite values: each column's likely code, and those that repeat, in that column or in others."""
    found = {name: _codes(values) for name, values in columns.items()}
    uses: Counter[float] = Counter()
    for name, codes in found.items():
        for code in codes:
            uses[code] += int(np.count_nonzero(columns[name] == code))

    likely = {}
    repeated: dict[str, list[float]] = {}
    for name, codes in found.items():
        for code in codes:
            if uses[code] > 1:
                repeated.setdefault(name, []).append(code)
        if codes and (uses[codes[0]] > 1 or _WORTH_A_NOTE_ALONE.match(str(codes[0]))):
            likely[name] = codes[0]
    return likely, repeated


def given_codes(columns: Mapping[str, Floats], given: Codes) -> dict[str, list[float]]:
    """The codes that the user named, in the columns that hold them."""
    by_column = given if isinstance(given, Mapping) else dict.fromkeys(columns, given)
    found: dict[str, list[float]] = {}
    for name, values in columns.items():
        try:
            codes = np.array(by_column.get(name, []), float, ndmin=1).tolist()
        except TypeError, ValueError:
            raise DataError(f"Missing codes must be numbers, such as [-999], not {given!r}.") from None
        for code in codes:
            if code in values:
                found.setdefault(name, []).append(code)
    return found


def _codes(values: Floats) -> list[float]:
    """The extremes of a column that look like codes and lie well clear of all the other values."""
    if len(values) < _FEWEST_VALUES:
        return []
    for extreme in (float(values.min()), float(values.max())):
        if _is_code(extreme, values):
            return [extreme, *_codes(values[values != extreme])]
    return []


def _is_code(extreme: float, values: Floats) -> bool:
    text = _as_written(extreme)
    if _CERTAIN.fullmatch(text):
        return _certain_code_stands_apart(extreme, values[values != extreme])
    if _POSSIBLE.fullmatch(text):
        return _possible_code_stands_apart(extreme, values[values != extreme])
    return False


def _as_written(value: float) -> str:
    digits = _FLOAT32_DIGITS if abs(value) < _LONG_CODE else _LONG_CODE_DIGITS
    return f"{value:.{digits}g}"


def _certain_code_stands_apart(code: float, rest: Floats) -> bool:
    if not len(rest) or code < 0 <= rest.min():
        return True
    gap, extent = _gap_and_extent(code, rest)
    lower, upper = np.percentile(_sample(rest), [25, 75])
    if upper > lower and gap > _CERTAIN_GAP_IN_IQRS * (upper - lower):
        return True
    return gap > extent


def _possible_code_stands_apart(code: float, rest: Floats) -> bool:
    levels = np.unique(_sample(rest))
    if len(levels) < 2:
        return False
    gap, extent = _gap_and_extent(code, rest)
    is_far = gap > _POSSIBLE_GAP_IN_RANGES * extent
    if code > 0:
        return is_far and not _are_prices(levels)
    if len(levels) < _FEWEST_LEVELS_OF_MEASUREMENT:
        return is_far and code <= _HIGHEST_CODE_AMONG_ANSWERS
    if is_far:
        return True
    # Below a column that is never negative, a usual code need only be out of step with the smallest values.
    if rest.min() < 0 or not _USUAL_BELOW_ZERO.fullmatch(_as_written(code)):
        return False
    step = np.median(np.diff(levels[:_LEVELS_FOR_STEP]))
    return bool(gap > _GAP_IN_STEPS * step)


def _gap_and_extent(code: float, rest: Floats) -> tuple[float, float]:
    """How far the code lies from the other values, and how far those reach."""
    low = float(rest.min())
    high = float(rest.max())
    return max(low - code, code - high), high - low


def _are_prices(levels: Floats) -> bool:
    """99.99 among prices such as 24.99 is one more."""
    ends_in_nine = [f"{level:g}".endswith("9") for level in levels[:_LEVELS_FOR_PRICES]]
    return 2 * sum(ends_in_nine) >= len(ends_in_nine)


def _sample(values: Floats) -> Floats:
    step = len(values) // _SAMPLE_SIZE + 1
    return values[::step]
