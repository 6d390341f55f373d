"""The whitening that the settings choose, and its downloads. All three tabs share them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import mvlib as mv
from covariance_explorer.live.settings import Toggle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Download, View
from mvlib.data.export import csv_parts, joined
from mvlib.typing import Floats

SHRINK = Toggle("shrink", "Shrink Σ (Ledoit–Wolf)", False)


def model(view: View) -> mv.Gaussian:
    """The fit to whiten by. It is shrunk by choice, or because there are too few rows to invert Σ."""
    try:
        view.data.model.require_rows()
    except mv.DataError:
        return shrunk(view.data)
    return shrunk(view.data) if view[SHRINK] else view.data.model


@memo
def shrunk(data: Dataset) -> mv.ShrunkGaussian:
    return mv.fit_shrunk(data.rows)


def whitened_covariance(data: Dataset, whitening: mv.Whitening) -> Floats:
    root = data.model.factor.matrix @ whitening.matrix.T
    return root.T @ root


def _whitening(view: View) -> mv.Whitening:
    method: Any = view[s.METHOD]
    return model(view).whitening(method)


def _names(view: View) -> list[str]:
    suffix = " (shrunk Σ)" if isinstance(model(view), mv.ShrunkGaussian) else ""
    return [f"z {name}{suffix}" for name in _whitening(view).components]


def _whitened_table(view: View) -> Iterator[bytes]:
    """Every row, with its labels and its z. A row with a missing cell has empty z."""
    data, whitening, names = view.data, _whitening(view), _names(view)
    labels = [name for name in data.table.data if name not in data.table.numeric or name in (data.label, data.group)]
    rows = data.rows

    def whitened(cells: pd.DataFrame) -> pd.DataFrame:
        z = pd.DataFrame(whitening.whiten(rows.take(cells.index.to_numpy() - 1)), cells.index, names, copy=False)
        return joined(cells.index.to_frame(), cells[labels], z)

    return csv_parts(map(whitened, data.table.cells_in_parts()), data.table)


def _matrix_file(view: View) -> bytes:
    whitening = _whitening(view)
    names = pd.DataFrame({f"z = W(x − mean), {whitening.method}": ["mean", *(f"W: {name}" for name in _names(view))]})
    return mv.to_csv(joined(names, pd.DataFrame([whitening.mean, *whitening.matrix], columns=view.data.names)))


DOWNLOADS = (
    Download("Whitened table, of all variables", "whitened.csv", _whitened_table, _whitening),
    Download("W and the mean", "whitening-matrix.csv", _matrix_file, _whitening),
)
