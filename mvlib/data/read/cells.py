"""What kind a cell is. Each pattern is valid in both Python's `re` and Arrow's RE2."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.typing import Floats, Mask

# A DATE is also a time of day or a duration. A NUMBER has marks, a unit or a flag that its column must settle.
# A PLAIN number is read as it stands.
BLANK, MISSING, TEXT, DATE, NUMBER, PLAIN = range(6)

PADDING = " \t\r\n\0\x1a\u00a0\u3000"

# Not NFKC, which would turn 10² into 102.
_FULL_WIDTH = {ord("！") + step: ord("!") + step for step in range(ord("~") - ord("!") + 1)}
_MINUS_SIGNS = dict.fromkeys("−–—‐‑‒―▲△", "-")
_SPACES = dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
_INVISIBLE = dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
_TO_ASCII = _FULL_WIDTH | str.maketrans(_MINUS_SIGNS | _SPACES | _INVISIBLE | {"’": "'", "￥": "¥"})
_NOT_YET_ASCII = "".join(map(chr, _TO_ASCII))

_MISSING_WORD = r"(?i:n/?a|n\.[ad]\.?|n/?d|nan|nat|null|none|nil|missing|k\.a\.)"
_MISSING_SIGN = r"(?i:-nan|<na>|\\n|[-?*._…:/]+|\((?:x|na|-)\)|欠測|欠損)"
_SPREADSHEET_ERROR = r"(?i:#(?:n/a|nv|div/0!|value!|ref!|num!|name\?|null!|#+))"
_END_OF_FILE = r"[\x00\x1a]*"
_RULED_LINE = r"[-=+:_]*(?:---|===|___|-:|:-)[-=+:_ ]*"

INFINITE = r"[-+]?(?i:inf|infinity|∞)"
CURRENCY = r"(?:(?:US|[ACR])?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY)"
UNIT = (
    rf"(?:{CURRENCY}|[%‰円℃]|°[CF]?|[kcmnµμu]?[mgsL]|[kM]?(?:Pa|Hz|Wh?|J)|m?[VA]|m[l²³23]|[kMG]B"
    r"|k?m/[sh]|min|sec|h|lbs?|oz|ft|in|mph|ppm|kcal|kr|zł|days?|years?)"
)
# Statistical offices mark a figure as estimated, provisional and so on.
FLAG = r"(?: [bcdefpruz]{1,3}| [EPR]| ?[*#†‡]+| ?[(\[][a-zA-Z][)\]])"
# Thousands, millions, billions and trillions.
MAGNITUDE = r"(?:[kKMBT]|[mbt]n)"

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY_FORMS = [
    r"[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,2}日?",  # 2024-02-13
    r"[0-9]{4}[-/](?:0[1-9]|1[0-2])",  # 2024-02
    r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{4}|[0-9]{2})",  # 13/02/2024
    rf"[0-9]{{1,2}}[- ]{_MONTH}[- ][0-9]{{2,4}}",  # 13 Feb 2024
    rf"{_MONTH} [0-9]{{1,2}},? [0-9]{{4}}",  # Feb 13, 2024
]
TIME_AFTER_DAY = r",?[ T]+[0-9]{1,2}:[0-9]{2}.*"
DAY = rf"(?:{'|'.join(_DAY_FORMS)})(?:{TIME_AFTER_DAY})?"
_TIME = r"(?:-?[0-9]+ days?,? )?[-+]?[0-9]{1,4}:[0-9]{2}(?::[0-9]{2})*(?:[.,][0-9]+)?(?i: ?[AP]M)?"

# A cast that fails is slow, so it is tried on this many cells first.
_TRIAL_CELLS = 20


def plain_number(decimal: str) -> str:
    """The pattern of a number with no thousands marks."""
    return rf"[-+]?(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def number(decimal: str) -> str:
    """The pattern of any number. Thousands come in threes after a digit other than 0, so 0,435 is never 435."""
    groups = {
        ".": r"(?:[, '][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3}",  # also India's 12,34,567
        ",": r"(?:[. '][0-9]{3})+",
    }
    grouped = rf"[-+]?[1-9][0-9]{{0,2}}(?:{groups[decimal]})(?:[{decimal}][0-9]*)?"
    fortran_exponent = r"[dD][-+][0-9]+"
    return rf"(?:{plain_number(decimal)}(?:{fortran_exponent})?|{grouped})"


_DIGITS = rf"(?:{number('.')}|{number(',')})"
_DRESSED = rf"[-+(<>≤≥ ]*(?:{CURRENCY} ?)?\(?{_DIGITS}\)?(?:{FLAG}| ?{UNIT})?[-)]?"
# 5K and 12B may be the name of a column or a seat, so they are text until their column shows otherwise.
_ABBREVIATED = rf"[-+(]?(?:{CURRENCY} ?-?[0-9][0-9.,]* ?|[0-9][0-9.,]*[.,][0-9]+ ?|[0-9]+ ){MAGNITUDE}\)?"
_FIGURE = f"{_DRESSED}|{_ABBREVIATED}|{INFINITE}"
_IS_FIGURE = re.compile(_FIGURE).fullmatch

# The first that fits a cell gives its kind.
_PATTERNS = {
    DATE: f"{DAY}|{_TIME}",
    NUMBER: _FIGURE,
    BLANK: f"{_END_OF_FILE}|{_RULED_LINE}",
    MISSING: f"{_MISSING_WORD}|{_MISSING_SIGN}|{_SPREADSHEET_ERROR}",
}
# Most labels are told from all of those by how they start, which is much quicker.
_NO_LETTER = rf"[\x00-@\[-`{{-~∞≤≥…欠{_NOT_YET_ASCII}]"
_WHOLE_WORD = rf"(?:{_MISSING_WORD}|{INFINITE}){_NO_LETTER}*$"
_START_OF_MORE_THAN_TEXT = rf"^(?:$|{_NO_LETTER}|{CURRENCY}|{_MONTH} [0-9]|{_WHOLE_WORD})"


def is_number(cell: str) -> bool:
    """
    >>> [is_number(cell) for cell in ["$1,200.50", "5863 e", "1.38M", "n/a", "2025/3/1"]]
    [True, True, True, False, False]
    """
    return bool(_IS_FIGURE(_in_ascii(cell)))


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Which cells are, as a whole, of this pattern."""
    return _contain(cells, f"^(?:{pattern})$")


def tidy(cells: pa.Array) -> pa.Array:
    """Without padding, and with ASCII digits and signs."""
    cells = pc.ascii_trim_whitespace(cells)
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    changed = _contain(cells, f"[{_NOT_YET_ASCII}]")
    replacements = [_in_ascii(cell) for cell in cells.filter(changed).to_pylist()]
    return pc.replace_with_mask(cells, changed, pa.array(replacements, cells.type))


def classify(cells: pa.Array, mark: str | None) -> tuple[np.ndarray, Floats]:
    """Each cell's kind and value. `mark` is the file's decimal mark, if known. Only a PLAIN value is final."""
    values = _all_as_numbers(cells, mark)
    if values is not None:
        kinds = _filled_as(cells, PLAIN)
        kinds[np.isnan(values) & (kinds == PLAIN)] = MISSING
        return kinds, values
    if all_as_iso_dates(cells) is not None:
        return _filled_as(cells, DATE), np.full(len(cells), np.nan)
    return _classify_each(cells, mark)


def all_as_iso_dates(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray | None:
    """The cells as timestamps, if they are all written as 2025-03-01 or 2025-03-01 12:30, with no time zone."""
    try:
        cells[:_TRIAL_CELLS].cast(pa.timestamp("us"))
        return cells.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None


def _all_as_numbers(cells: pa.Array, mark: str | None) -> Floats | None:
    if pa.types.is_floating(cells.type):
        return cells.to_numpy(zero_copy_only=False)
    try:
        _floats(cells[:_TRIAL_CELLS], mark)
        values = _floats(cells, mark)
    except pa.ArrowInvalid:
        return None
    may_hold_thousands = mark != "." and pc.any(pc.match_substring(cells, ".")).as_py()
    if may_hold_thousands:
        return None
    return values


def _classify_each(cells: pa.Array, mark: str | None) -> tuple[np.ndarray, Floats]:
    kinds = _filled_as(cells, TEXT)
    values = np.full(len(cells), np.nan)
    places = np.flatnonzero(_contain(cells, _START_OF_MORE_THAN_TEXT))
    undecided = tidy(cells.take(places))
    plain = plain_number(mark) if mark else "[-+]?[0-9]+"
    for kind, pattern in ({PLAIN: plain} | _PATTERNS).items():
        if not len(places):
            break
        fits = matches(undecided, pattern)
        kinds[places[fits]] = kind
        if kind == PLAIN:
            values[places[fits]] = _floats(undecided.filter(fits), mark)
        if kind == NUMBER:
            values[places[fits]] = _rough_values(undecided.filter(fits), mark or ".")
        places = places[~fits]
        undecided = undecided.filter(~fits)
    return kinds, values


def _rough_values(cells: pa.Array, mark: str) -> Floats:
    """The digits of numbers without their signs and units, which is enough to tell a row of totals."""
    bare = pc.replace_substring_regex(cells, f"[^-0-9{mark}]", "")
    return _floats(pc.if_else(matches(bare, plain_number(mark)), bare, None), mark)


def _filled_as(cells: pa.Array, kind: int) -> np.ndarray:
    kinds = np.full(len(cells), kind, np.uint8)
    if cells.null_count:
        kinds[cells.is_null().to_numpy(zero_copy_only=False)] = BLANK
    return kinds


def _floats(cells: pa.Array, mark: str | None) -> Floats:
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _contain(cells: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _in_ascii(cell: str) -> str:
    return cell.translate(_TO_ASCII).strip()
