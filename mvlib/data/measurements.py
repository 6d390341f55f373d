"""Which numeric columns are measurements, and so start as variables.

What a column holds decides, and its name is only support. No rule is always right, so each choice is reported, and the
user can change it.
"""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mvlib.data import roles, sequences
from mvlib.data.limits import MAX_VARIABLES


class Reason(NamedTuple):
    """Why a column is not a variable, as a sentence for one column and for several."""

    one: str
    several: str


EMPTY = Reason("{} is almost empty and starts unselected.", "{} are almost empty and start unselected.")
CONSTANT = Reason("{} has one value only and was left out.", "{} have one value only and were left out.")
IDENTIFIER = Reason("{} looks like an ID and starts unselected.", "{} look like IDs and start unselected.")
ROW_NUMBER = Reason(
    "{} looks like a row number and starts unselected.", "{} look like row numbers and start unselected."
)
COUNTER = Reason(
    "{} moves in even steps, like a counter or a clock, and starts unselected.",
    "{} move in even steps, like counters or clocks, and start unselected.",
)
CALENDAR = Reason(
    "{} holds years, dates or times and starts unselected.", "{} hold years, dates or times and start unselected."
)
DESIGN = Reason(
    "{} looks like a code for groups or blocks and starts unselected.",
    "{} look like codes for groups or blocks and start unselected.",
)
FLAG = Reason("{} looks like a quality flag and starts unselected.", "{} look like quality flags and start unselected.")
MARGIN = Reason("{} holds the row totals and starts unselected.", "{} hold row totals and start unselected.")
BESIDE = Reason("{} stands beside the table and starts unselected.", "{} stand beside the table and start unselected.")
CHOSEN = Reason("{} was given another role and is not a variable.", "{} were given other roles and are not variables.")
TEXT = Reason("{} holds text and is not a variable.", "{} hold text and are not variables.")
DATES = Reason("{} holds dates and is not a variable.", "{} hold dates and are not variables.")
TOO_MANY = Reason(
    f"{{}} starts unselected, since at most {MAX_VARIABLES} columns can be analysed at once.",
    f"{{}} start unselected, since at most {MAX_VARIABLES} columns can be analysed at once.",
)
SETTINGS = (COUNTER, CALENDAR, DESIGN)
"""Such a column may be what a single measurement is plotted against."""

ENOUGH_VALUES = 10  # for a column that is more than half empty...
ENOUGH_SHARE = 0.2  # ...and this share of the rows
MANY_ROWS = 30  # of a whole measurement, among which some would tie
NAMED_ID_DIGITS = 5
UNNAMED_ID_DIGITS = 7  # a table may be sorted by incomes, which are shorter
FEWEST_FLAGS = 2
FEW_CODES = 10  # levels of a column that is named as a flag
NAMED_YEARS = (1500, 2200)
UNNAMED_YEARS = (1900, 2040)
SPREADSHEET_DAYS = (20_000, 80_000)  # from 1954 to 2119, counted from 1900
UNIX_SECONDS = (6e8, 2.2e9)  # from 1989 to 2039
COMPACT_DIGITS = (6, 8, 10, 12, 14)  # from 202503 to 20250301123000
MONTHS = 12

# These also name measurements (NO the gas, a price index), so the values must agree.
_THING = "sample|serial|part|case|order|lot|batch|run|row|record|item|obs|subject|patient|student|customer|account"
_MAYBE_ID = re.compile(rf"(.*\W)?(no\.|nr\.?|n°|#)|(({_THING}) ?)?(no|num|number|id)?\.?|[psu]id|idx|index|key")
_QUANTITY = re.compile(r"\b(age|dose|hours|years|size|score|length|height|weight|mass|volume|temp\w*|conc\w*)\b")
_RATE = re.compile(r"\w (per|in|each) \w")  # "cost per year" is no year, and "pupils in class" no class
_UNIT = re.compile(r"[(\[]|\W(m?[gl]|[kcm]m|k?cal|rpm)$")
_YEAR = re.compile(r"\b(year|yr|yob|jahr|année|año|season)\b|年")
_DATE = re.compile(r"\b(date|datetime|datum)\b|日付")
_TIME = re.compile(r"\btime|epoch|unix|\bts\b")
_FLAG = re.compile(r"\b(flags?|q[acf]|qualifier)\b|品質")
_GROUP = re.compile(
    r"^(grp|treatment|trt|condition|block|plot|rep|replicate|batch|site|station|chamber|room|cage|plate|region|state"
    r"|county|district|country|team|cluster|stratum|strata|psu|race|ethnicity|round|gameweek|matchday)"
    r"( ?(no|nr|num|number)\.?)?$|\b(group|class|type|category|status)$"
)
_PARTS_OF_A_DATE = {
    re.compile(r"month|mo|mon|mnth|月"): 12,
    re.compile(r"day|dy|日"): 366,
    re.compile(r"doy|jday|julian day|day of (the )?year"): 366,
    re.compile(r"weekday|day of (the )?week|dow"): 7,
    re.compile(r"week"): 53,
    re.compile(r"quarter|qtr"): 4,
    re.compile(r"hour|hr|時"): 24,
    re.compile(r"minute"): 59,
}
"""By name, the largest value that such a column can hold."""


def unselected(numbers: Mapping[str, np.ndarray], rows: int, known: Mapping[str, Reason]) -> dict[str, Reason]:
    """Why each column starts unselected, if it does. `numbers` holds finite values, and some reasons are `known`."""
    is_a_poll = "yes" in map(roles.words, numbers)  # then "No" is a count
    reasons = {}
    for position, (name, values) in enumerate(numbers.items()):
        reason = _reason(name, values, rows, is_first=position == 0, is_a_poll=is_a_poll)
        if reason:
            reasons[name] = reason
    reasons = dict.fromkeys(_unnamed_flags(numbers), FLAG) | reasons | dict(known)
    needed = _needed(list(numbers), reasons)
    return {name: reason for name, reason in reasons.items() if name not in needed}


def _needed(columns: list[str], reasons: Mapping[str, Reason]) -> list[str]:
    """The settings that stay selected. Beside a single measurement, the first is what that is plotted against."""
    settings = [name for name in columns if reasons.get(name) in SETTINGS]
    measurements = [name for name in columns if name not in reasons]
    if not measurements:
        return settings
    return settings[:1] if len(measurements) == 1 else []


def _reason(name: str, values: np.ndarray, rows: int, *, is_first: bool, is_a_poll: bool) -> Reason | None:
    """First what the name suggests and the values bear out. Then patterns alone, unless the name is a quantity's."""
    if 2 * len(values) < rows and len(values) < max(ENOUGH_VALUES, ENOUGH_SHARE * rows):
        return EMPTY
    if not len(values) or (values[0] == values[-1] and values.min() == values.max()):
        return CONSTANT
    words = roles.words(name)
    if _RATE.search(words):
        return None
    if _is_a_named_time(words, values):
        return CALENDAR
    if not roles.is_whole(values):
        is_measured = _QUANTITY.search(words) or sequences.wanders(values)
        return None if is_measured else _by_order(values)
    reason = _by_name_and_values(words, values, is_a_poll)
    if reason or _QUANTITY.search(words):
        return reason
    return _by_whole_values(words, values, is_first) or _by_order(values)


def _by_name_and_values(words: str, values: np.ndarray, is_a_poll: bool) -> Reason | None:
    """For whole numbers, which must bear out what the name suggests."""
    may_be_id = bool(_MAYBE_ID.fullmatch(words)) and not is_a_poll
    if roles.names_an_id(words):
        return IDENTIFIER
    if may_be_id and _counts_the_rows(values):
        return ROW_NUMBER
    if may_be_id and sequences.all_differ(values):
        return IDENTIFIER
    if words.endswith("id") and (sequences.are_serial_numbers(values, NAMED_ID_DIGITS) or _only_rise(values)):
        return IDENTIFIER
    if _YEAR.search(words) and _within(np.median(values, keepdims=True), NAMED_YEARS):
        return CALENDAR
    if any(name.fullmatch(words) and _within(values, (0, most)) for name, most in _PARTS_OF_A_DATE.items()):
        return CALENDAR
    if _FLAG.search(words) and len(np.unique(values)) <= FEW_CODES:
        return FLAG
    if _GROUP.search(words) and _could_be_group_numbers(values):
        return DESIGN
    return None


def _by_whole_values(words: str, values: np.ndarray, is_first: bool) -> Reason | None:
    if len(values) < sequences.FEWEST:
        return None
    if _within(values, UNNAMED_YEARS) and not _UNIT.search(words):
        return CALENDAR
    if _are_compact_dates(values):
        return CALENDAR
    if is_first and sequences.never_turns(values) and sequences.are_serial_numbers(values, UNNAMED_ID_DIGITS):
        return IDENTIFIER
    return None


def _by_order(values: np.ndarray) -> Reason | None:
    if len(values) < sequences.FEWEST:
        return None
    if _could_be_unix_time(values) and sequences.never_turns(values):
        return CALENDAR
    if sequences.steps_evenly(values):
        return COUNTER
    if sequences.numbers_blocks(values) or sequences.is_balanced(values):
        return DESIGN
    return None


def _only_rise(values: np.ndarray) -> bool:
    return len(values) >= MANY_ROWS and bool((values[1:] > values[:-1]).all())


def _could_be_group_numbers(values: np.ndarray) -> bool:
    """They repeat, and are few or are numbered from 1 with few gaps."""
    levels = np.unique(values)
    return 2 * len(levels) <= len(values) and (len(levels) <= roles.MAX_LEVELS or levels[-1] < 2 * len(levels))


def _counts_the_rows(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def _within(values: np.ndarray, bounds: tuple[float, float]) -> bool:
    low, high = bounds
    # The first value spares a pass over nearly every measurement.
    return bool(low <= values[0] <= high and low <= values.min() and values.max() <= high)


def _is_a_named_time(words: str, values: np.ndarray) -> bool:
    if _DATE.search(words):
        return _within(values, SPREADSHEET_DAYS) or _could_be_unix_time(values)
    return bool(_TIME.search(words)) and _could_be_unix_time(values)


def _could_be_unix_time(values: np.ndarray) -> bool:
    """In seconds or in milliseconds."""
    low, high = UNIX_SECONDS
    return _within(values, (low, high)) or _within(values, (1000 * low, 1000 * high))


def _are_compact_dates(values: np.ndarray) -> bool:
    """Such as 202503 and 20250301."""
    digits = len(str(int(values[0])))
    if digits not in COMPACT_DIGITS:
        return False
    years_and_months = values[: roles.FIRST_ROWS] // 10 ** (digits - len("YYYYMM"))
    years, months = np.divmod(years_and_months, 100)
    return _within(years, NAMED_YEARS) and _within(months, (1, MONTHS))


def _unnamed_flags(numbers: Mapping[str, np.ndarray]) -> list[str]:
    """Columns that are nearly always the same digit, if most of the readings are followed by one."""
    digits = {name: sequences.usual_flag(values) for name, values in numbers.items()}
    if all(digit is None for digit in digits.values()):  # as in most tables
        return []
    after_readings = [name for before, name in pairwise(numbers) if _is_reading(numbers[before])]
    usual = {name: digits[name] for name in after_readings}
    uses: Counter[int | None] = Counter(digit for digit in usual.values() if digit is not None)
    fewest = max(FEWEST_FLAGS, len(after_readings) / 2)
    return [name for name, digit in usual.items() if uses[digit] >= fewest]


def _is_reading(values: np.ndarray) -> bool:
    """Whether the values are too many to be answers or counts of rare events."""
    return len(np.unique(values[: roles.FIRST_ROWS])) > FEW_CODES
