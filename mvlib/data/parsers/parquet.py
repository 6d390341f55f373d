"""Parquet files, by Arrow."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mvlib.data import limits
from mvlib.data.isolation.messages import Message
from mvlib.data.parsers.tables import table_message
from mvlib.errors import DataError

_UNNAMED_INDEX = "__index_level_"  # how pandas starts the name of an index that has none


def read(data: bytes) -> Message:
    """The flat columns, after any index. The field `left_out` names the others."""
    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    schema = file.schema_arrow
    limits.check_table(about.num_rows, len(schema))
    limits.check_unpacked_size(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))

    flat = [field.name for field in schema if _is_flat(field.type)]
    if not flat:
        raise DataError("The Parquet file has no columns of numbers, text or dates. Save it as a flat table.")
    # A long text is stored once however often it repeats, and stays so until its full size has been checked.
    texts = [field.name for field in schema if "string" in str(field.type) and field.name in flat]
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts)
    table = file.read(list(dict.fromkeys(flat)), use_threads=False)

    names, columns = _range_index(schema.pandas_metadata or {}, table.num_rows)
    # pandas saves its index last. One without a name holds the row names, which belong first.
    fields = sorted(enumerate(table.schema), key=lambda pair: not pair[1].name.startswith(_UNNAMED_INDEX))
    for at, field in fields:
        names.append("" if field.name.startswith(_UNNAMED_INDEX) else field.name)
        columns.append(_plain(table.column(at), field))
    return table_message(names, columns, left_out=[name for name in schema.names if name not in flat])


def _is_flat(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(kind) and "binary" not in str(kind)


def _range_index(saved_by_pandas: dict[str, Any], rows: int) -> tuple[list[str], list[pa.Array]]:
    """pandas saves an evenly spaced index, such as years, as a range and not as a column."""
    for index in saved_by_pandas.get("index_columns", []):
        if not isinstance(index, dict):
            continue
        values = range(index["start"], index["stop"], index["step"])
        is_default = index["name"] is None and values == range(rows)
        # A tool that filters the rows may keep the range of the whole table.
        if len(values) == rows and not is_default:
            return [str(index["name"] or "")], [pa.array(values, pa.int64())]
    return [], []


def _plain(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray | pa.Array:
    """As numbers, times or text."""
    kind = column.type
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return _periods(column, json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    if pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return column.cast(pa.float64())
    if pa.types.is_duration(kind):
        return _seconds(column)
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        return pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.large_string())
    return column


def _periods(ordinals: pa.ChunkedArray, frequency: str) -> pa.Array:
    import pandas as pd  # only here, since it is slow to import

    periods = pd.PeriodIndex.from_ordinals(ordinals.fill_null(pd.NaT.value).to_numpy(), freq=frequency)
    return pa.array(periods.astype("str"))


def _seconds(durations: pa.ChunkedArray) -> pa.Array:
    import numpy as np

    return pa.array(durations.to_numpy() / np.timedelta64(1, "s"))
