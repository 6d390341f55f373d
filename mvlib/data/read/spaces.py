"""Lines whose cells are separated by spaces. If the columns are aligned, a cell may be blank or hold spaces."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mvlib.data.read.cells import is_number

# Three ways to cut a line into cells: at any space, at two or more, and at any but that before a unit in brackets.
_WORDS = re.compile(r'"[^"]*"|\S+')
_PHRASES = re.compile(r'"[^"]*"|\S+(?: \S+)*')
_NAMES_WITH_UNITS = re.compile(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?')
_COMMENT = re.compile(r"\s*(#+|%+|//|!|\*+(?!\S))")

# A line is data if a third of its first words are numbers.
_FIRST_WORDS = 30
_SHARE_OF_NUMBERS = 1 / 3
# Titles and footnotes with numbers may lie in this share of the lines, at each end.
_SHARE_AT_ENDS = 0.1
# A gap between columns may be written over by this share of the lines.
_SHARE_ACROSS_GAP = 0.04
# Columns are aligned if no more than this share of the lines fail to fit them.
_SHARE_MISPLACED = 0.1


class Span(NamedTuple):
    """The characters of a line that a column takes up."""

    start: int
    stop: int


def splitter(sample: list[str]) -> Callable[[str], list[str]]:
    """The function that splits each line of the file that `sample` comes from."""
    lines = [line.expandtabs().rstrip() for line in sample]
    body = [line for line in lines if _is_data(line)] or lines
    columns = _aligned_columns(body)
    return partial(_split, len(columns) or _usual_width(body), columns)


def _is_data(line: str) -> bool:
    words = line.split()[:_FIRST_WORDS]
    if not words or _COMMENT.match(line):
        return False
    return sum(map(is_number, words)) >= _SHARE_OF_NUMBERS * len(words)


def _usual_width(body: list[str]) -> int:
    """The count of words on the lines that hold the most words between them."""
    counts = [len(_WORDS.findall(line)) for line in body]
    return int(np.bincount(counts, weights=counts).argmax())


def _aligned_columns(body: list[str]) -> list[Span]:
    """Where each column starts and stops, or nothing if the lines are not aligned.

    >>> _aligned_columns(["Ann Lee  1  20", "Bob          5", "Cy       3   7"])
    [Span(start=0, stop=7), Span(start=9, stop=10), Span(start=12, stop=14)]
    """
    at_each_end = int(_SHARE_AT_ENDS * len(body))
    body = body[at_each_end : len(body) - at_each_end]
    if not any("  " in line for line in body):
        return []
    runs = _runs_of_ink(body)
    columns = runs[:1]
    for left, right in pairwise(runs):
        one_space_apart = right.start - left.stop == 1
        if one_space_apart and not _holds_numbers(body, left) and not _holds_numbers(body, right):
            columns[-1] = Span(columns[-1].start, right.stop)
        else:
            columns.append(right)
    if len(columns) < 2:
        return []
    misplaced = sum(_placed(line, columns) is None for line in body)
    if misplaced > _SHARE_MISPLACED * len(body):
        return []
    return columns


def _runs_of_ink(body: list[str]) -> list[Span]:
    """The stretches between the places at which nearly every line has a space."""
    length = max(map(len, body))
    is_ink = np.array([list(line.ljust(length)) for line in body]) != " "
    is_inked = is_ink.mean(axis=0) > _SHARE_ACROSS_GAP
    edges = np.flatnonzero(np.diff(is_inked, prepend=False, append=False))
    return [Span(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def _holds_numbers(body: list[str], span: Span) -> bool:
    texts = [line[span.start : span.stop].strip() for line in body]
    filled = list(filter(None, texts))
    return 2 * sum(map(is_number, filled)) > len(filled)


def _split(width: int, columns: list[Span], line: str) -> list[str]:
    """A line's cells. One that cannot be matched to the columns stays whole."""
    comment = _COMMENT.match(line)
    if comment:
        return _split_comment(width, columns, line, comment.end())
    words = line.split()
    if len(words) == width and '"' not in line:
        return words
    line = line.expandtabs().rstrip()
    row = _in_cells(width, line)
    if row:
        return row
    if _is_data(line):
        return _placed(line, columns) or _words(line)
    row = _as_names(width, columns, line)
    if row:
        return row
    if len(_words(line)) == width - 1:  # R leaves out the name of the first column
        return _words(line)
    return [line]


def _split_comment(width: int, columns: list[Span], line: str, start: int) -> list[str]:
    """A comment may hold the names, unless it ends in a number, or in a number and its unit."""
    text = (" " * start + line[start:]).expandtabs().rstrip()
    if any(map(is_number, text.split()[-2:])):
        return [line.rstrip()]
    return _in_cells(width, text) or _as_names(width, columns, text) or [f"# {text.strip()}"]


def _in_cells(width: int, line: str) -> list[str] | None:
    """The line cut in the first way that gives a cell for each column."""
    for pattern in (_WORDS, _PHRASES, _NAMES_WITH_UNITS):
        found = pattern.findall(line)
        if len(found) == width:
            return [cell.strip('"') for cell in found]
    return None


def _as_names(width: int, columns: list[Span], line: str) -> list[str] | None:
    """Names that follow a word such as "Fields:", or that stand over some of the aligned columns."""
    words = _words(line)
    if len(words) == width + 1 and words[0].endswith(":"):
        return words[1:]
    if len(_PHRASES.findall(line)) > 1 and '"' not in line:
        return _placed(line, columns)
    return None


def _words(line: str) -> list[str]:
    return [word.strip('"') for word in _WORDS.findall(line)]


def _placed(line: str, columns: list[Span]) -> list[str] | None:
    """Each word in the column that it is nearest to. None if there are no columns, or two numbers would share one."""
    if not columns:
        return None
    row = [""] * len(columns)
    starts, stops = np.array(columns).T
    for word in _WORDS.finditer(line):
        overlaps = np.minimum(stops, word.end()) - np.maximum(starts, word.start())
        at = int(np.argmax(overlaps))
        if is_number(row[at]):
            if is_number(word[0]):
                return None
            if word.start() > stops[-1]:  # a remark after the last column
                return [*row, line[word.start() :]]
        row[at] = f"{row[at]} {word[0]}".strip()
    return row
