"""Formats that store names and types: Parquet, SPSS, Stata and ARFF. Every row is data, so no table is looked for."""

import io
from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mvlib.data import limits
from mvlib.data.read.source import damaged
from mvlib.errors import DataError
from mvlib.notes import listing


def read_typed(data: bytes, kind: str, roles: Mapping[str, str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns as they are stored, and notes on any that were left out."""
    with damaged(f"{kind} file"):
        if kind == "Parquet":
            return _parquet(data)
        return _arff(data) if kind == "ARFF" else _labelled(data, kind), []


def _arff(data: bytes) -> pd.DataFrame:
    from scipy.io import arff

    try:
        frame = pd.DataFrame(arff.loadarff(io.StringIO(data.decode()))[0])
    except (NotImplementedError, ValueError) as error:
        raise DataError(
            f"The ARFF file cannot be read ({error}). Only dense files of numeric, date and nominal attributes "
            "in ASCII can be. Save it as CSV."
        ) from error
    return frame.apply(lambda column: column.str.decode("ascii") if column.dtype == object else column)


def _labelled(data: bytes, kind: str) -> pd.DataFrame:
    """SPSS and Stata. A nominal column whose values all have labels becomes those labels, if two numbers remain."""
    import pyreadstat

    read = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    _, about = read(io.BytesIO(data), metadataonly=True)
    limits.check_extent(about.number_rows or 0, len(about.column_names), cells=len(data))
    frame = pd.DataFrame(read(io.BytesIO(data), row_limit=limits.MAX_ROWS + 1)[0])
    nominal = {
        name: frame[name].map(labels)
        for name, labels in about.variable_value_labels.items()
        if about.variable_measure.get(name) not in ("ordinal", "scale") and frame[name].dropna().isin(labels).all()
    }
    labelled = frame.assign(**nominal)
    return labelled if labelled.select_dtypes("number").shape[1] > 1 else frame


def _parquet(data: bytes) -> tuple[pd.DataFrame, list[str]]:
    file = pq.ParquetFile(pa.BufferReader(data))
    meta, schema = file.metadata, file.schema_arrow
    limits.check_shape(meta.num_rows, len(schema))
    limits.check_unpacked_size(sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups)))
    size = 8 * meta.num_rows * len(schema)
    limits.check_unpacked_size(size)

    flat = [field.name for field in schema if not (pa.types.is_nested(field.type) or "binary" in str(field.type))]
    left_out = [name for name in schema.names if name not in flat]
    # A long text is stored once however often it repeats, so measure it before it is spelled out.
    texts = [field.name for field in schema if "string" in str(field.type) and field.name in flat]
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read(list(dict.fromkeys(flat)))
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type) and "string" in str(chunk.type.value_type):
            size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    limits.check_unpacked_size(size)
    if not flat:
        raise DataError("The Parquet file has no columns of numbers, text or dates. Save it as a flat table.")

    # pandas saves its index last, and under a made-up name if it has none.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    order = sorted(range(len(names)), key=lambda at: names[at] != "")
    frame = pd.DataFrame({at: _series(table.column(at)) for at in order}, copy=False)
    notes = [f"Left out lists, records or binary data in {listing(left_out)}."] if left_out else []
    return frame.set_axis([names[at] for at in order], axis=1), notes


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return column.cast(pa.float64()).to_pandas()
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_duration(kind):  # UUIDs, periods and intervals
        return pd.Series(column.to_pylist() if "uuid" in str(kind) else column.to_pandas()).astype("str")
    # With gaps, integers become floats, which cannot hold a long ID.
    is_integer = pa.types.is_integer(kind) and not (column.null_count and (pc.max(column).as_py() or 0) > 2**53)
    if is_integer or pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.to_pandas(date_as_object=False)
    return column.cast(pa.large_string()).to_pandas().astype("str")
