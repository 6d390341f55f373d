"""Each column's share of a row's T², and the projection in which the row is most extreme."""

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core import Rows, missing
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Floats


def contributions(model: Gaussian, rows: Rows) -> Floats:
    """The squared ZCA-cor coordinates of each row. They are free of units and sum to T² (Garthwaite & Koch 2016)."""
    z = model.whitening("zca-cor").whiten(Rows(completed(model, rows.array())))
    if model.rank == model.p:
        return np.square(z, out=z)
    result = np.zeros(rows.shape)
    result[:, model.factor.basis] = z**2
    return result


def completed(model: Gaussian, x: Floats) -> Floats:
    """Missing cells at their conditional means. A row's T² is then that of its observed cells."""
    if not (gaps := ~np.isfinite(x)).any():
        return x
    mean, basis = np.asarray(model.mean), model.factor.basis
    offsets, whitener = np.where(gaps, 0, x - mean)[:, basis], model.factor.whitener[:, basis] * model.factor.std[basis]
    offsets /= model.factor.std[basis]
    missing.fill_and_measure(offsets, list(missing.batches(gaps[:, basis])), whitener.T @ whitener)
    return np.where(gaps, mean + offsets @ whitener.T @ model.factor.matrix, x)


def most_extreme_projection(model: Gaussian, row: Floats) -> Floats:
    """2 × p weights for the plane in which `row` is most extreme. Its first coordinate squared is the row's T².

    The second axis is uncorrelated with the first, and the row lies at zero on it.
    """
    whitener = model.factor.whitener
    z = whitener @ (row - np.asarray(model.mean))
    if model.rank < 2 or not z.any():
        raise DataError("This view needs two independent columns and a row away from the mean; choose others.")
    first = z / np.linalg.norm(z)
    second = np.eye(len(z))[np.abs(first).argmin()]
    second -= (second @ first) * first
    return np.array([first, second / np.linalg.norm(second)]) @ whitener
