"""What kind a cell is. Each pattern is valid in both Python's `re` and Arrow's RE2."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.typing import Floats, Mask

# A NUMBER has marks, a unit or a flag that its column must settle. A PLAIN number is read as it stands.
BLANK, MISSING, TEXT, DATE, NUMBER, PLAIN = range(6)

# Not NFKC, which would turn 10² into 102.
_TO_ASCII = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "−–—‐‑‒―▲△"), ord("-"))
    | dict.fromkeys(map(ord, "\u00a0\u2009\u202f\u3000"), ord(" "))
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"))
    | {ord("’"): ord("'"), ord("￥"): ord("¥")}
)
PADDING = " \t\r\n\0\x1a\u00a0\u3000"

_MISSING = (
    r"(?i:n/?a|n\.[ad]\.?|n/?d|-?nan|nat|null|none|nil|missing|<na>|\\n|k\.a\.|[-?*._…:/]+|\((?:x|na|-)\)"
    r"|#(?:n/a|nv|div/0!|value!|ref!|num!|name\?|null!|#+)|欠測|欠損)"
)
_NOTHING = r"[\x00\x1a]*|[-=+:_]*(?:---|===|___|-:|:-)[-=+:_ ]*"  # also a ruled line, or the end of a DOS file
INFINITE = r"[-+]?(?i:inf|infinity|∞)"
CURRENCY = r"(?:(?:US|[ACR])?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY)"
UNIT = (
    rf"(?:{CURRENCY}|[%‰円℃]|°[CF]?|[kcmnµμu]?[mgsL]|[kM]?(?:Pa|Hz|Wh?|J)|m?[VA]|m[l²³23]|[kMG]B"
    r"|k?m/[sh]|min|sec|h|lbs?|oz|ft|in|mph|ppm|kcal|kr|zł|days?|years?)"
)
# Statistical offices mark a figure as estimated, provisional and so on.
FLAG = r"(?: [bcdefpruz]{1,3}| [EPR]| ?[*#†‡]+| ?[(\[][a-zA-Z][)\]])"

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"[0-9]{1,2}:[0-9]{2}"
DAY = (
    r"(?:[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,2}日?|[0-9]{4}[-/](?:0[1-9]|1[0-2])"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{4}|[0-9]{2})"
    rf"|[0-9]{{1,2}}[- ]{_MONTH}[- ][0-9]{{2,4}}|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}})(?:,?[ T]+{_TIME}.*)?"
)


def plain_number(decimal: str) -> str:
    """The pattern of a number with no thousands marks."""
    return rf"[-+]?(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def number(decimal: str) -> str:
    """The pattern of any number. Thousands come in threes after a digit other than 0, so 0,435 is never 435."""
    groups = r"(?:[, '][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else r"(?:[. '][0-9]{3})+"
    grouped = rf"[-+]?[1-9][0-9]{{0,2}}(?:{groups})(?:[{decimal}][0-9]*)?"
    return rf"(?:{plain_number(decimal)}(?:[dD][-+][0-9]+)?|{grouped})"


_FIGURE = rf"[-+(<>≤≥ ]*(?:{CURRENCY} ?)?\(?(?:{number('.')}|{number(',')})\)?(?:{FLAG}| ?{UNIT})?[-)]?|{INFINITE}"
_PATTERNS = {NUMBER: _FIGURE, BLANK: _NOTHING, MISSING: _MISSING, DATE: rf"{DAY}|{_TIME}[0-9:.]*(?: ?[AP]M)?"}
# Most labels are told from all of those by how they start, which is much quicker.
_MAY_BE_MORE_THAN_TEXT = rf"[^A-Za-z](?s:.*)|(?:{CURRENCY}|{_MONTH} [0-9]).*|(?i:[ikmn][^0-9]{{1,9}})|"
_IS_FIGURE = re.compile(_FIGURE).fullmatch


def is_number(cell: str) -> bool:
    """
    >>> [is_number(cell) for cell in ["$1,200.50", "5863 e", "n/a", "2025/3/1"]]
    [True, True, False, False]
    """
    return bool(_IS_FIGURE((cell if cell.isascii() else cell.translate(_TO_ASCII)).strip()))


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Which cells are, as a whole, of this pattern."""
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False).to_numpy(zero_copy_only=False)


def tidy(cells: pa.Array) -> pa.Array:
    """Without padding, and with ASCII digits and signs."""
    cells = pc.ascii_trim_whitespace(cells)
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    wide = pc.match_substring_regex(cells, f"[{''.join(map(chr, _TO_ASCII))}]").fill_null(False)
    narrow = [cell.translate(_TO_ASCII).strip() for cell in cells.filter(wide).to_pylist()]
    return pc.replace_with_mask(cells, wide, pa.array(narrow, cells.type))


def classify(cells: pa.Array, mark: str | None) -> tuple[np.ndarray, Floats]:
    """Each cell's kind and value. `mark` is the file's decimal mark, if known. Only a PLAIN value is final."""
    if pa.types.is_floating(cells.type) or mark == "." or not pc.any(pc.match_substring(cells, ".")).as_py():
        with suppress(pa.ArrowInvalid):
            _floats(cells[:20], mark)  # a cast that fails is slow, so try a few cells first
            values = _floats(cells, mark)
            kinds = np.full(len(cells), PLAIN, np.uint8)
            if (gaps := np.isnan(values)).any():
                kinds[gaps] = np.where(cells.filter(gaps).is_null(), BLANK, MISSING)
            return kinds, values

    kinds, values = np.uint8(TEXT) * cells.is_valid().to_numpy(zero_copy_only=False), np.full(len(cells), np.nan)
    at = np.flatnonzero(matches(cells, _MAY_BE_MORE_THAN_TEXT))
    rest = tidy(cells.take(at))
    plain = matches(rest, plain_number(mark) if mark else "[-+]?[0-9]+")
    kinds[at[plain]], values[at[plain]] = PLAIN, _floats(rest.filter(plain), mark)
    at, rest = at[~plain], rest.filter(~plain)
    for kind, pattern in reversed(_PATTERNS.items()) if len(at) else ():
        kinds[at[matches(rest, pattern)]] = kind
    if (dressed := kinds == NUMBER).any():
        bare = pc.replace_substring_regex(cells.filter(dressed), f"[^-0-9{mark or '.'}]", "")
        values[dressed] = _floats(pc.if_else(matches(bare, plain_number(mark or ".")), bare, None), mark)
    return kinds, values


def _floats(cells: pa.Array, mark: str | None) -> Floats:
    cells = pc.replace_substring(cells, ",", ".") if mark == "," and not pa.types.is_floating(cells.type) else cells
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
