"""Stata files, by pandas."""

import io

import pyarrow as pa
from pandas.io.stata import StataReader

from mvlib.data import limits
from mvlib.data.isolation.messages import Message
from mvlib.data.parsers.tables import label_pairs, table_message


def read(data: bytes) -> Message:
    """The columns with their codes, and the fields that `read.value_labels` needs."""
    # pandas has no public way to tell the count of rows, or which set of labels a column uses.
    with StataReader(io.BytesIO(data), convert_categoricals=False) as reader:
        width = len(reader.variable_labels())
        limits.check_table(reader._nobs, width)
        frame = reader.read()
        label_sets = {name: label_pairs(labels) for name, labels in reader.value_labels().items()}
        label_set_names = reader._lbllist
    return table_message(
        list(frame.columns),
        [pa.array(column) for _, column in frame.items()],
        label_sets=label_sets,
        label_set_names=label_set_names,
        levels=[None] * width,
    )
