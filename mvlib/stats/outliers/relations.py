"""Constants and exact relations of a fit. T² cannot see along them, and is infinite for a row that breaks one."""

import numpy as np

from mvlib.stats._core import Rows
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.cells import Cells
from mvlib.typing import Floats, Mask

SPARE_ROWS = 10  # any few rows lie on some plane, so a relation counts only if this many more obey it


def exact_relations(rows: Rows) -> Gaussian | None:
    """The fit of the complete rows, if it shows a constant column or one that follows from others."""
    if (complete := rows.complete()).sum() <= SPARE_ROWS:
        return None
    model = fit_rows(rows if complete.all() else rows.take(complete))[0]
    return model if 0 < model.rank < model.p and complete.sum() > model.rank + SPARE_ROWS else None


def required_values(model: Gaussian, x: Floats) -> Floats:
    """For each cell that breaks a relation of `model`, the value that would obey it; NaN for any other cell."""
    required = np.full(x.shape, np.nan)
    if model.rank < model.p:
        outside = np.delete(np.arange(model.p), model.factor.basis)
        required[:, outside] = x[:, outside] - model.factor.departures(x, np.asarray(model.mean))
    return required


def blame_broken_relations(cells: Cells, model: Gaussian, x: Floats, rows: Mask) -> None:
    """In these rows, give each cell that breaks a relation its required value, and an infinite residual."""
    if not rows.any():
        return
    required = required_values(model, x)
    broken = ~np.isnan(required) & rows[:, None]
    values = required[broken]
    cells.put(broken, Cells(values, values, values, np.copysign(np.inf, x[broken] - values)))
