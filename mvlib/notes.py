"""Notes: what an analysis left out or noticed. They are all worded here."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal, Self

Kind = Literal[
    "incomplete rows", "no verdict", "collinear", "unselected", "bad cells", "missing code", "choice", "other"
]
TOO_LARGE = "The numbers are too large to square; rescale the columns above 1e150."


class Note(str):
    """A sentence that also carries its `kind`, and the `rows` and `columns` that it concerns.

    A long `detail`, such as the text of some lines, follows after a colon. `brief` is the sentence without it.
    """

    kind: Kind
    rows: Sequence[Hashable]
    columns: Sequence[Hashable]
    brief: str

    def __new__(cls, text: str, kind: Kind = "other", *, rows: Any = (), columns: Any = (), detail: str = "") -> Self:
        note = super().__new__(cls, f"{text.removesuffix('.')}: {detail}." if detail else text)
        note.kind = kind
        note.rows = rows
        note.columns = columns
        note.brief = text
        return note


def listing(items: Iterable[object], *, most: int = 10) -> str:
    """Items as a phrase, cut short after `most` of them.

    >>> listing(["a", "b", "c"]), listing(range(1, 6), most=2)
    ('a, b and c', '1, 2 and 3 more')
    """
    every: Any = items if hasattr(items, "shape") else list(items)  # an array of a million rows is only sliced
    words = [str(item) for item in every[:most]]
    if len(every) > most:
        words.append(f"{len(every) - most:,} more")
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, items: Any) -> str:
    """Items after their noun.

    >>> numbered("row", [4]), numbered("line", [4, 7])
    ('row 4', 'lines 4 and 7')
    """
    return f"{noun}{'' if len(items) == 1 else 's'} {listing(items)}"


def incomplete_rows(rows: Any, total: int) -> tuple[Note, ...]:
    if len(rows) == 0:
        return ()
    text = f"{len(rows):,} of {total:,} rows left out for missing or infinite cells: {_row_list(rows)}."
    return (Note(text, "incomplete rows", rows=rows),)


def rows_with_blanks(rows: Any, total: int) -> tuple[Note, ...]:
    """For a table, which cannot know whether an analysis will use those rows."""
    if len(rows) == 0:
        return ()
    verb = "has" if len(rows) == 1 else "have"
    text = f"{len(rows):,} of {total:,} rows {verb} missing or infinite cells: {_row_list(rows)}."
    return (Note(text, "incomplete rows", rows=rows),)


def _row_list(rows: Any) -> str:
    return listing(rows) if len(rows) > 10 else ", ".join(map(str, rows))


def too_few_rows(p: int, n: int) -> Note:
    columns = "1 column needs" if p == 1 else f"{p} columns need"
    return Note(f"{columns} at least {p + 2} rows for this test; there are {n}. Choose fewer columns or add rows.")


def too_few_distinct_rows(count: int, needed: int) -> Note:
    return Note(f"There are too few distinct rows to judge: {count}, and {needed} are needed. Add rows.")


def without_group(rows: Any) -> Note:
    return Note(f"No verdict for rows without a group: {listing(rows)}.", "no verdict", rows=rows)


def group_not_fitted(group: Hashable, cause: Exception, rows: Any) -> Note:
    return Note(f"No verdict for group {group}: {cause}", "no verdict", rows=rows)


def group_not_in_baseline(rows: Any, groups: Sequence[Hashable]) -> Note:
    cause = f"the baseline has no fit for {listing(groups)}" if groups else "they have no group"
    return Note(f"No verdict for {numbered('row', rows)}, because {cause}.", "no verdict", rows=rows)


def no_logarithm(column: Hashable, rows: Any) -> Note:
    text = f"{column} is zero or negative in {numbered('row', rows)}, so it has no logarithm and counts as blank."
    return Note(text, "bad cells", rows=rows, columns=[column])


def no_numbers(rows: Any) -> tuple[Note, ...]:
    if len(rows) == 0:
        return ()
    text = f"No verdict for {numbered('row', rows)}, because of blanks in every column."
    return (Note(text, "no verdict", rows=rows),)


def empty_in_new_rows(columns: Sequence[Hashable]) -> Note:
    text = f"The new rows have no number in {listing(columns)}, so they were judged on the other columns."
    return Note(text, columns=columns)


def judged_against_whole(rows: Any, fewest: int) -> Note:
    cause = f"Without a group of {fewest} rows that differ"
    return Note(f"{cause}, {numbered('row', rows)} had to be judged against the whole table.", rows=rows)


def almost_empty(columns: Sequence[Hashable]) -> Note:
    return Note(f"Columns with fewer than three numbers were not used: {listing(columns)}.", columns=columns)


def in_group(group: Hashable, note: Note) -> Note:
    return note if group is None else Note(f"{group}: {note}", note.kind, rows=note.rows, columns=note.columns)


def constant(columns: Sequence[Hashable]) -> Note:
    fate = "has one value only and was" if len(columns) == 1 else "have one value only and were"
    return Note(f"{listing(columns)} {fate} left out.", "collinear", columns=columns)


def repeated(copies: Sequence[Hashable], original: Hashable) -> Note:
    verb = "repeats" if len(copies) == 1 else "repeat"
    return Note(f"{listing(copies)} {verb} {original}.", "collinear", columns=copies)


def dependent(column: Hashable, sources: Sequence[Hashable], *, is_sum: bool, exact: bool) -> Note:
    almost = "" if exact else "almost "
    if is_sum:
        cause = f"{listing([*sources, column])} {almost}add up to a constant"
    else:
        cause = f"{column} follows {almost}exactly from {listing(sources) or 'the others'}"
    effect = f"{column} adds nothing" if exact else f"one direction may be only rounding. Consider leaving out {column}"
    return Note(f"{cause}, so {effect}.", "collinear", columns=[column])


def empty_categories(names: Sequence[Hashable]) -> Note:
    return Note(f"Left out because nothing was counted there: {listing(names)}.")


def unselected(columns: Sequence[str], reason: tuple[str, str]) -> Note:
    """`reason` is a sentence for one column, and one for several."""
    one, several = reason
    sentence = one if len(columns) == 1 else several
    return Note(sentence.format(listing(columns, most=20)), "unselected", columns=columns)


def stray_text(column: str, rows: Any, first: str) -> Note:
    more = f" The same goes for {numbered('row', rows[1:])}." if len(rows) > 1 else ""
    text = f"{column}, row {rows[0]}: '{first[:60]}' is not a number.{more}"
    return Note(text, "bad cells", rows=rows, columns=[column])


def infinite(column: str, rows: Any) -> Note:
    text = f"{column} is infinite in {numbered('row', rows)}, which counts as missing."
    return Note(text, "bad cells", rows=rows, columns=[column])


def missing_code(code: float, columns: Sequence[str], count: int, *, treated: bool) -> Note:
    subject = f"{code:.10g} in {listing(columns, most=4)}"
    if treated:
        return Note(f"{subject} is treated as missing ({counted(count, 'cell')}).", "missing code", columns=columns)
    return Note(f"{subject} looks like a missing code, and counts as a number.", "missing code", columns=columns)


def long_table(values: str, names: str) -> Note:
    text = (
        f"{values} seems to hold a different variable for each {names}. The table can be spread into a column for each."
    )
    return Note(text, columns=[values, names])


def at_most(count: int, notes: Sequence[Note], rest: str) -> list[Note]:
    """The first `count` notes, and a sentence on the others. `rest` has {} for their number."""
    if len(notes) <= count + 1:
        return list(notes)
    return [*notes[:count], Note(rest.format(f"{len(notes) - count:,}"), notes[0].kind)]
