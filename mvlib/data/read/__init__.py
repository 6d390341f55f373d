"""Files to tables.

| Step | Modules |
| --- | --- |
| Get the bytes, and tell their format | `source` |
| Make a `grid` of `cells` from text | `text`, with `separators`, `splitting` and `spaces` |
| Make one from a workbook | `workbook` |
| Find the table in a grid | `finding` |
| Or read a format that stores names and types | `typed`, with `value_labels` |
| Convert each `column` | `columns`, with `numbers`, `magnitudes`, `ratings`, `durations`, `dates` and `strays` |

`assembly` joins those steps. Every format but text is parsed in a child process, by `mvlib.data.parsers`.

To add a format that stores names and types, write its parser there, and enter it in `source._FORMATS` and
`typed.PARSERS`. Then name it in docs/files.md and in the app's `sidebar.FORMATS`.
"""

from collections.abc import Mapping
from typing import Any

from mvlib.data.codes import Codes
from mvlib.data.read import assembly
from mvlib.data.read.columns import Columns
from mvlib.data.read.finding.layout import NO_TABLE
from mvlib.data.read.options import Lines, check_format, check_roles, check_spread
from mvlib.data.read.source import Source, format_of, load
from mvlib.data.table import Origin, Table
from mvlib.errors import DataError


def read_table(
    source: Source,
    *,
    sheet: int | str | None = None,
    table: int | None = None,
    header: int | None = None,
    first_line: int | None = None,
    last_line: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    roles: Mapping[str, str] | None = None,
    missing_codes: Codes | None = None,
    spread: bool | Mapping[str, Any] = False,
    min_rows: int = 2,
) -> Table:
    r"""Find the table in delimited text or a workbook, or read a Parquet, SPSS, Stata or ARFF file.

    Whatever is not given is found from the content. Lines are numbered as the file or the sheet does, from 1.

    Parameters:
        source: A path, bytes or a file object, which may be packed with gzip or zip. URLs are not fetched.
        sheet: A worksheet's name, or its position from 0.
        table: Which of the tables in the file or the sheet, from 1.
        header: The line that holds the names, or 0 if none does.
        first_line, last_line: The lines of the first and the last row.
        encoding, separator, decimal: For text. `separator=" "` means runs of whitespace.
        day_first: Whether 01/02/2024 is in February.
        roles: By column name: "variable", "label", "group", "date" or "ignored".
        missing_codes: The numbers that stand for missing, for every column or by column name. `[]` means none.
        spread: Whether to spread a long table into a column for each name; or the arguments of `Table.spread`.
        min_rows: Give 1 to accept a single row, to judge against a baseline.
    Returns:
        A `Table`, with notes on everything that was left out.
    References:
        docs/files.md gives the rule.

    >>> read_table(b"Trial 4\n\nx;y\n0,435;2\n1,5;7\n").data
             x  y
    row
    1    0.435  2
    2    1.500  7
    """
    check_format(separator, decimal)
    check_roles(roles or {})
    check_spread(spread)
    lines = Lines(table, header, first_line, last_line)

    data, was_text = load(source)
    if was_text:
        encoding = "utf-8"
    columns = Columns(roles or {}, decimal, day_first)
    kind = format_of(data)
    if kind == "text":
        read = assembly.add_text(columns, data, lines, encoding, separator)
    elif kind == "a workbook":
        read = assembly.add_workbook(columns, data, lines, sheet)
    else:
        read = assembly.add_typed(columns, data, kind, encoding)
    columns.finish()
    _check_size(columns, min_rows)

    origin = Origin(
        notes=columns.notes,
        strays=columns.strays,
        markers=columns.markers,
        written=read.cells,
        roles=columns.roles,
        codes=missing_codes,
        labelled_codes=read.labelled_codes,
        beside=read.beside,
    )
    result = Table.of(columns.data, read.reading, origin)
    if isinstance(spread, Mapping):
        return result.spread(**spread)
    return result.spread() if spread else result


def _check_size(columns: Columns, min_rows: int) -> None:
    first, *others = columns.data.values()
    if first.dtype == "str" and not others:
        raise DataError(NO_TABLE)
    if len(first) == 1 and min_rows > 1:
        raise DataError("Only 1 row was found; a covariance needs more. Add more rows.")
    if len(first) < min_rows:
        raise DataError(f"Only {len(first):,} rows were found, and {min_rows:,} are needed. Add more rows.")
