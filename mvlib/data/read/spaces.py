"""Lines whose cells are separated by spaces. If the columns are aligned, a cell may be blank or hold spaces."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from mvlib.data.read.cells import is_number

_WORDS = re.compile(r'"[^"]*"|\S+')
_PHRASES = re.compile(r'"[^"]*"|\S+(?: \S+)*')
_NAMES = re.compile(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?')  # a unit in brackets belongs to the name before it
_COMMENT = re.compile(r"\s*(#+|%+|//|!|\*+(?!\S))")

Spans = list[tuple[int, int]]


def splitter(sample: list[str]) -> Callable[[str], list[str]]:
    """The function that splits each line of the file that `sample` comes from."""
    lines = [line.expandtabs().rstrip() for line in sample]
    body = [line for line in lines if _is_data(line)] or [line for line in lines if line]
    counts = [len(_WORDS.findall(line)) for line in body] or [1]
    return partial(_split, int(np.bincount(counts, weights=counts).argmax()), _columns(body))


def _is_data(line: str) -> bool:
    words = line.split()[:30]
    return 3 * sum(map(is_number, words)) >= len(words) > 0 and not _COMMENT.match(line)


def _columns(body: list[str]) -> Spans:
    """Where each column starts and ends, or nothing if the lines are not aligned.

    >>> _columns(["Ann Lee  1  20", "Bob          5", "Cy       3   7"])
    [(0, 7), (9, 10), (12, 14)]
    """
    body = body[len(body) // 10 : len(body) - len(body) // 10]
    if len(body) < 2 or not any("  " in line for line in body):
        return []
    ink = np.array([list(line.ljust(max(map(len, body)))) for line in body]) != " "
    inked = ink.sum(axis=0) > len(body) // 25
    spans = [found.span() for found in re.finditer("x+", "".join(np.where(inked, "x", " ")))]
    numeric = [2 * sum(is_number(line[a:b]) for line in body) > ink[:, a:b].any(axis=1).sum() for a, b in spans]
    # Each run of ink is a column, unless a single space joins words to the words before them.
    columns = spans[:1]
    for at, (left, right) in enumerate(pairwise(spans)):
        joined = right[0] - left[1] == 1 and not (numeric[at] or numeric[at + 1])
        columns.append((columns.pop()[0], right[1]) if joined else right)
    aligned = len(columns) > 1 and 10 * sum(_placed(line, columns) is None for line in body) <= len(body)
    return columns if aligned else []


def _split(width: int, columns: Spans, line: str) -> list[str]:
    width = len(columns) or width
    if len(words := line.split()) == width and '"' not in line and not _COMMENT.match(line):
        return words
    line = line.expandtabs().rstrip()
    if comment := _COMMENT.match(line):
        if any(map(is_number, line[comment.end() :].split()[-2:])):
            return [line]
        line = " " * comment.end() + line[comment.end() :]
    for pattern in (_WORDS, _PHRASES, _NAMES):
        if len(found := pattern.findall(line)) == width:
            return [cell.strip('"') for cell in found]
    words = [word.strip('"') for word in _WORDS.findall(line)]
    if len(words) == width + 1 and words[0].endswith(":") and not _is_data(line):
        return words[1:]
    if _is_data(line):
        return (columns and _placed(line, columns)) or words
    if columns and len(_PHRASES.findall(line)) > 1 and '"' not in line:
        return _placed(line, columns) or [line]
    # R leaves out the name of the first column. Any other line of words cannot be matched to the columns.
    return words if len(words) == width - 1 and not comment else [f"# {line.strip()}" if comment else line]


def _placed(line: str, columns: Spans) -> list[str] | None:
    """Each word in the column that it is nearest to, or None if that would put two numbers into one."""
    row = [""] * len(columns)
    starts, ends = np.array(columns).T
    for found in _WORDS.finditer(line):
        at = int(np.argmax(np.minimum(ends, found.end()) - np.maximum(starts, found.start())))
        if is_number(row[at]) and is_number(found[0]):
            return None
        if is_number(row[at]) and found.start() > ends[-1]:
            return [*row, line[found.start() :]]
        row[at] = f"{row[at]} {found[0]}".strip()
    return row
