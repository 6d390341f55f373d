"""Why a row is far: each column's share of its T², and the value that its other columns predict."""

from typing import NamedTuple

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core import Rows, missing
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Floats


class Cells(NamedTuple):
    """For each cell: what the rest of its row predicts, that ± 2 standard deviations, and its residual in them."""

    expected: Floats
    low: Floats
    high: Floats
    residual: Floats


def contributions(model: Gaussian, rows: Rows) -> Floats:
    """The squared ZCA-cor coordinates of each row. They are free of units and sum to T² (Garthwaite & Koch 2016)."""
    z = model.whitening("zca-cor").whiten(Rows(completed(model, rows.array())))
    if model.rank == model.p:
        return np.square(z, out=z)
    result = np.zeros(rows.shape)
    result[:, model.factor.basis] = z**2
    return result


def given_the_rest(model: Gaussian, rows: Rows) -> Cells:
    """Each cell's expected value given the rest of its row, xⱼ − (Λd)ⱼ/Λⱼⱼ, with standard deviation 1/√Λⱼⱼ.

    Λ is Σ⁻¹ and d is x − mean (Mason, Tracy & Young 1995). A constant or dependent column gets NaN.
    """
    values, whitener = completed(model, rows.array()), model.factor.whitener
    sd = np.where(whitener.any(axis=0), (whitener**2).sum(axis=0), np.nan) ** -0.5
    residual = (values - np.asarray(model.mean)) @ whitener.T @ whitener * sd
    expected = values - residual * sd
    return Cells(expected, expected - 2 * sd, expected + 2 * sd, np.where(np.isfinite(rows.array()), residual, np.nan))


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
