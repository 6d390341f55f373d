"""Formats that store names and types: Parquet, SPSS, Stata and ARFF. Every row is data, so no table is looked for."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mvlib.data import limits
from mvlib.data.isolation.parent import Parser
from mvlib.data.read.source import DAMAGED, damaged, to_utf8
from mvlib.data.read.value_labels import with_labels
from mvlib.data.roles import LARGEST_EXACT
from mvlib.notes import listing

PARSERS = {
    "Parquet": "mvlib.data.parsers.parquet",
    "SPSS": "mvlib.data.parsers.spss",
    "Stata": "mvlib.data.parsers.stata",
    "ARFF": "mvlib.data.parsers.arff",
}
LAST_YEAR = 9999  # Python's own dates go from year 1 to this


class Typed(NamedTuple):
    frame: pd.DataFrame
    notes: list[str]
    codes: dict[str, list[float]]
    """By column, the numbers that its labels show to be no measurement."""


def read_typed(data: bytes, kind: str, roles: Mapping[str, str], encoding: str | None = None) -> Typed:
    """The columns as numbers, dates or text. Of these formats only ARFF needs an `encoding`."""
    if kind == "ARFF":
        data, _ = to_utf8(data, encoding)
    with Parser(PARSERS[kind], data, DAMAGED.format(kind=f"{kind} file")) as parser:
        result = parser.read()

    with damaged(f"{kind} file"):
        table = pa.ipc.open_stream(result.parts[0]).read_all()
        limits.check_shape(table.num_rows, table.num_columns)
        notes: list[str] = []
        codes: dict[str, list[float]] = {}
        if "label_sets" in result.fields:
            table, notes, codes = with_labels(table, result.fields, roles)
        if result.fields.get("left_out"):
            notes.append(f"Left out lists, records or binary data in {listing(result.fields['left_out'])}.")
        limits.check_unpacked_size(sum(map(_spelled_out_size, table.columns)))
        frame = pd.DataFrame(dict(enumerate(map(_series, table.columns))), copy=False)
    return Typed(frame.set_axis(table.column_names, axis=1), notes, codes)


def _spelled_out_size(column: pa.ChunkedArray) -> int:
    """A dictionary stores a text once, however often it repeats."""
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    size = limits.CELL_BYTES * len(column)
    for chunk in column.chunks:
        lengths = pc.binary_length(chunk.dictionary.cast(pa.large_string()))
        size += pc.sum(lengths.take(chunk.indices), min_count=0).as_py()
    return size


def _series(column: pa.ChunkedArray) -> pd.Series:
    kind = column.type
    if pa.types.is_floating(kind):
        return column.cast(pa.float64()).to_pandas()
    if pa.types.is_integer(kind) and not _would_lose_digits(column):
        return column.to_pandas()
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        dates = column.to_pandas(date_as_object=False)
        if dates.min().year < 1 or dates.max().year > LAST_YEAR:
            raise OverflowError("A date is out of range.")
        return dates
    return column.cast(pa.large_string()).to_pandas().astype("str")


def _would_lose_digits(integers: pa.ChunkedArray) -> bool:
    """With gaps, integers become floats, which cannot hold a long ID."""
    largest = pc.max(integers).as_py() or 0
    return integers.null_count > 0 and largest > LARGEST_EXACT
