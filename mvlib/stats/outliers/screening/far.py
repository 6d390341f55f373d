"""Far rows: those that plain T² puts far beyond every other, and those that break the formula of a curve."""

from collections.abc import Sequence

import numpy as np

from mvlib.stats.outliers.cells import SUSPECT, Cells
from mvlib.stats.outliers.screening.curves import Curve
from mvlib.stats.outliers.screening.plain import PlainFit
from mvlib.stats.outliers.screening.straighten import Straightening
from mvlib.typing import Floats, Ints


def far_excess(x: Floats, plain: PlainFit | None, curves: Sequence[Curve]) -> Floats:
    """For a far row, its squared distance as a multiple of the least that counts as far; 0 for any other row."""
    excess = plain.excess(x) if plain else np.zeros(len(x))
    for curve in curves:
        excess = np.maximum(excess, curve.excess(x))
    return excess


def blame_by_plain(cells: Cells, x: Floats, far: Ints, plain: PlainFit, shape: Straightening) -> None:
    """Replace the cells of those `far` rows in which plain T² finds a cell that is more to blame."""
    found = plain.cells(x[far])
    clearer = np.fmax.reduce(np.abs(found.residual), axis=1) > np.fmax.reduce(np.abs(cells.residual[far]), axis=1)
    floor, ceiling = shape.floor[plain.columns], shape.ceiling[plain.columns]

    def bounded(values: Floats) -> Floats:
        return np.fmin(np.fmax(values[clearer], floor), ceiling)

    better = Cells(bounded(found.expected), bounded(found.low), bounded(found.high), found.residual[clearer])
    cells.put(np.ix_(far[clearer], plain.columns), better)


def blame_by_curve(cells: Cells, x: Floats, curve: Curve) -> None:
    """Where the formula is broken, blame its result; unless the other columns already suspect its source."""
    rows = np.flatnonzero((curve.excess(x) > 0) & ~(np.abs(cells.residual[:, curve.source]) > SUSPECT))
    sd = np.full(len(rows), curve.tolerance / SUSPECT)
    cells.put((rows, curve.column), Cells.around(x[rows, curve.column], curve.expected(x[rows]), sd))
