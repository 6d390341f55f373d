"""SPSS files, by pyreadstat."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from mvlib.data import limits
from mvlib.data.isolation.messages import Message
from mvlib.data.parsers.tables import label_pairs, table_message

# SPSS stores a date as the seconds since this day. A duration, such as TIME or DTIME, is seconds too, and stays so.
EPOCH = np.datetime64("1582-10-14", "ms")
_DATE_FORMAT = re.compile(r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR")


def read(data: bytes) -> Message:
    """The columns with their codes, and the fields that `read.value_labels` needs."""
    _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True, output_format="dict")
    limits.check_table(about.number_rows or 0, len(about.column_names))
    # A file need not say how many rows it has.
    stored, about = pyreadstat.read_sav(
        io.BytesIO(data), row_limit=limits.MAX_ROWS + 1, output_format="dict", disable_datetime_conversion=True
    )
    columns = []
    for name in about.column_names:
        if about.readstat_variable_types[name] == "string":
            column = _text(stored.pop(name), about.variable_value_labels.get(name, {}))
        else:
            column = _numbers(stored.pop(name), about.original_variable_types[name] or "")
        columns.append(column)
    return table_message(
        [name or "" for name in about.column_names],
        columns,
        label_sets={name: label_pairs(labels) for name, labels in about.value_labels.items()},
        label_set_names=[about.variable_to_label.get(name) for name in about.column_names],
        levels=[about.variable_measure.get(name) for name in about.column_names],
    )


def _text(values: list[str], labels: dict[Any, str]) -> pa.Array:
    return pa.array([labels.get(value, value) for value in values], pa.large_string())


def _numbers(values: list[float | None], display_format: str) -> pa.Array:
    numbers = np.array(values, dtype=float)
    if _DATE_FORMAT.match(display_format):
        milliseconds = np.rint(1000 * numbers)
        return pa.array(EPOCH + milliseconds.astype("timedelta64[ms]"))
    return pa.array(numbers)
