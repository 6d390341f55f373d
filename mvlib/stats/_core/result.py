"""The public edge: results cannot be changed, carry labels, and print as a sentence and a table."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from mvlib.printing import printable
from mvlib.typing import Floats, Labelled


class Result(ABC):
    @abstractmethod
    def _summary(self) -> tuple[str, pd.DataFrame]: ...

    def __post_init__(self) -> None:
        frozen(tuple(vars(self).values()))

    def __repr__(self) -> str:
        sentence, table = self._summary()
        return sentence if table.empty else f"{sentence}\n{table.to_string(max_rows=20, max_cols=12)}"

    def __str__(self) -> str:
        return printable(repr(self))

    def _repr_html_(self) -> str:
        sentence, table = self._summary()
        with pd.option_context("display.max_colwidth", None):
            html = table.to_html(max_rows=20, max_cols=12)
        return f"<p>{escape(sentence)}</p>{'' if table.empty else html}"


def frozen(values: Any) -> Any:
    """An array, or the arrays in a tuple, made read-only."""
    if isinstance(values, np.ndarray):
        values.flags.writeable = False
    elif isinstance(values, tuple):
        for part in values:
            frozen(part)
    return values


def vector(values: Floats, names: Sequence[Hashable] | None, name: str) -> Labelled:
    return frozen(values) if names is None else pd.Series(values, index=list(names), name=name, copy=True)


def matrix(values: Floats, rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None) -> Labelled:
    if rows is None or columns is None:
        return frozen(values)
    return pd.DataFrame(values, index=list(rows), columns=list(columns), copy=True)
