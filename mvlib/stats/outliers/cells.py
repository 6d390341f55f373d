"""The value that the sound cells of a row predict for each of its cells."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mvlib.stats._core import Rows, finite, missing
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Floats

RANGE = 2  # a predicted range reaches this many standard deviations to each side
SUSPECT = 3  # a cell with a larger residual is not used to predict the others
MOST_SUSPECTS = 4


class Cells(NamedTuple):
    """For each cell: what the rest of its row predicts, that ± 2 standard deviations, and its residual in them."""

    expected: Floats
    low: Floats
    high: Floats
    residual: Floats

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> Cells:
        return cls(*np.full((len(cls._fields), *shape), np.nan))

    @classmethod
    def around(cls, x: Floats, expected: Floats, sd: Floats) -> Cells:
        return cls(expected, expected - RANGE * sd, expected + RANGE * sd, (x - expected) / sd)

    def put(self, place: object, other: Cells) -> None:
        """Write the `other` cells into this place of each array."""
        for mine, theirs in zip(self, other, strict=True):
            mine[place] = theirs  # type: ignore[call-overload]


def from_sound_cells(offsets: Floats, precisions: Floats) -> tuple[Floats, Floats]:
    """Each cell's conditional mean and standard deviation, given the sound cells of its row.

    With d the offsets and Λ the precision, they are dⱼ − (Λd)ⱼ/Λⱼⱼ and 1/√Λⱼⱼ (Mason, Tracy & Young 1995). One wrong
    cell would make all the others look wrong, so the worst cells are taken as missing, one by one.
    `precisions` holds a matrix for each row, and is overwritten.
    """
    unused = np.isnan(offsets)
    for column in np.flatnonzero(unused.any(axis=0)):
        rows = np.flatnonzero(unused[:, column])
        missing.sweep(precisions, rows, np.full(len(rows), column))

    suspects_left = min(MOST_SUSPECTS, offsets.shape[1] // 2)
    while True:
        pull = np.einsum("rij,rj->ri", precisions, np.where(unused, 0, offsets))
        diagonal = np.abs(precisions.diagonal(axis1=1, axis2=2))
        sizes = np.where(unused, 0, np.abs(pull) / np.sqrt(diagonal))
        rows = np.flatnonzero(sizes.max(axis=1) > SUSPECT)
        if suspects_left == 0 or len(rows) == 0:
            break
        worst = sizes[rows].argmax(axis=1)
        missing.sweep(precisions, rows, worst)
        unused[rows, worst] = True
        suspects_left -= 1

    # After a sweep, the diagonal holds the variance of an unused cell, and the inverse variance of any other.
    mean = np.where(unused, -pull, offsets - pull / diagonal)
    variance = np.where(unused, diagonal, 1 / diagonal)
    return mean, np.sqrt(variance)


def in_batches(n: int, p: int) -> Iterator[slice]:
    """Slices of n rows, few enough that a p × p matrix for each of them fits in memory."""
    size = max(missing.BATCH_CELLS // p**2, 1)
    return (slice(start, start + size) for start in range(0, n, size))


def predicted_cells(x: Floats, centre: Floats, scale: Floats, precision: Floats) -> Cells:
    """The cells of Gaussian rows. `precision` is that of the columns divided by their `scale`."""
    offsets = (x - centre) / scale
    sd = np.tile(precision.diagonal() ** -0.5, (len(x), 1))
    residual = offsets @ precision * sd
    mean = offsets - residual * sd
    # Only a row with a blank or a suspect needs a matrix of its own.
    unsound = np.flatnonzero(~(np.abs(residual) <= SUSPECT).all(axis=1))
    for part in in_batches(len(unsound), len(scale)):
        rows = unsound[part]
        mean[rows], sd[rows] = from_sound_cells(offsets[rows], np.tile(precision, (len(rows), 1, 1)))
    return Cells.around(x, centre + scale * mean, scale * sd)


def gaussian_cells(model: Gaussian, rows: Rows) -> Cells:
    """A constant or dependent column gets NaN."""
    basis = model.factor.basis
    std = model.factor.std[basis]
    whitener = model.factor.whitener[:, basis] * std
    x = finite(rows.array())[:, basis]
    cells = Cells.blank(rows.shape)
    cells.put((slice(None), basis), predicted_cells(x, np.asarray(model.mean)[basis], std, whitener.T @ whitener))
    return cells
