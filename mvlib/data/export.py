"""CSV files that Excel opens safely."""

import codecs
import io
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mvlib.data.table import Table, unique_names
from mvlib.stats.outliers.result import Outliers

FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
# With no brackets, operators or cell addresses, these can compute nothing.
_SIGNED_NUMBER = r" *(?:[-+＋－][$€£¥]?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?(?: ?[%°a-zA-Z]{1,4})?|-+|[-+](?i:inf)) *"


def to_csv(frame: pd.DataFrame | Table, *, like: Table | None = None) -> bytes:
    r"""A CSV file that is safe to open in Excel: text that would run as a formula gets a leading apostrophe.

    Parameters:
        frame: A DataFrame, whose index is not written; or a Table, which is written whole.
        like: The Table whose cells it holds. If that had decimal commas, so has the result, between semicolons.
    Returns:
        UTF-8, with the byte order mark that Excel needs.

    >>> to_csv(pd.DataFrame({"a": ["=1+1"]})).decode("utf-8-sig").split()
    ['"a"', '"\'=1+1"']
    """
    if isinstance(frame, Table):
        return b"".join(csv_parts(frame.cells_in_parts(), frame))
    return b"".join(csv_parts([pd.DataFrame(frame)], like))


def csv_parts(frames: Iterable[pd.DataFrame], like: Table | None = None) -> Iterator[bytes]:
    """`to_csv` of frames that follow one another, each written as it comes."""
    comma = bool(like and like.reading and like.reading.decimal == ",")
    yield codecs.BOM_UTF8
    for k, frame in enumerate(frames):
        names = _as_text(pd.Series([str(name) for name in frame.columns], dtype="str")).tolist()
        columns = [pa.array(_cells(column), from_pandas=True) for _, column in frame.items()]
        for j in (j for j, column in enumerate(columns) if comma and pa.types.is_floating(column.type)):
            columns[j] = pc.replace_substring(columns[j].cast("string"), ".", ",")
        buffer, options = io.BytesIO(), csv.WriteOptions(include_header=k == 0, delimiter=";" if comma else ",")
        csv.write_csv(pa.table(columns, names=names), buffer, options)
        yield buffer.getvalue()


def with_verdicts(frame: pd.DataFrame, results: Mapping[str, Outliers]) -> pd.DataFrame:
    """Every row and column of `frame`, then each result's T², limit, p-value, verdict and main cause.

    A cause comes with the range that the other columns predict. Rows that were left out of the fit, or that form a
    separate group, are marked in further columns.
    The keys of `results` go before the new columns' names. Rows are matched by index.
    """
    parts = [frame]
    for prefix, whole in results.items():
        at = whole.scores.rows.labels.get_indexer(frame.index)
        result = whole.take(at := at[at >= 0])
        table, causes = result.to_frame(), result.causes()
        table["predicted from"], table["predicted to"] = causes["low"], causes["high"]
        for name, mask in (("separate group", whole.scores.apart), ("left out of the fit", whole.scores.left_out)):
            if mask.any():
                table[name] = pd.Categorical.from_codes(mask[at].astype(np.int8), ["no", "yes"])
        table = table.reindex(frame.index)
        flagged = table.pop("flagged")
        codes = np.where(flagged.isna(), 2, flagged.fillna(False))
        table.insert(3, "verdict", pd.Categorical.from_codes(codes, ["ordinary", "flagged", "no verdict"]))
        parts.append(table.add_prefix(prefix))
    return joined(*parts)


def joined(*parts: pd.DataFrame) -> pd.DataFrame:
    """Frames side by side. Where a name is taken, the later column is renamed."""
    result = pd.concat(parts, axis=1)
    return result.set_axis(unique_names([str(name) for name in result.columns])[0], axis=1)


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "fiu":
        return column
    return _as_text(column.astype("str"))


def _as_text(text: pd.Series) -> pd.Series:
    risky = text.str.contains(FORMULA, na=False)
    risky[risky] = ~text[risky].str.fullmatch(_SIGNED_NUMBER).to_numpy()
    return text.mask(risky, "'" + text) if risky.any() else text
