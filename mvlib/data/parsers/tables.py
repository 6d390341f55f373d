"""The result that the parsers of Parquet, SPSS, Stata and ARFF have in common."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from mvlib.data.isolation.messages import Message


def table_message(names: Sequence[str], columns: Sequence[pa.Array | pa.ChunkedArray], **fields: Any) -> Message:
    """Columns of numbers, times or text, as an Arrow stream. Text that repeats may be a dictionary."""
    table = pa.Table.from_arrays(list(columns), names=list(names))
    table.validate(full=True)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return Message(fields, [sink.getvalue()])


def label_pairs(labels: Mapping[Any, str]) -> list[tuple[float, str]]:
    """Each numeric code with its label, in order. JSON has no numbers as keys."""
    return sorted((float(code), label) for code, label in labels.items() if not isinstance(code, str))
