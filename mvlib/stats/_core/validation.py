"""Checks of probabilities and of covariance matrices."""

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core.factor import Factor, cholesky, from_cov
from mvlib.stats._core.rows import floats
from mvlib.typing import Data, Floats

TOLERANCE = 1e-9


def check_probability(value: float, name: str) -> None:
    if not 0 < value < 1:
        raise DataError(f"`{name}` is {value}; give a probability between 0 and 1, such as 0.05 for 5%.")


def checked_factor(values: Data) -> Factor:
    """The factor of a covariance. A symmetric matrix that has a Cholesky factor needs no other check."""
    cov = floats(values, "cov")
    symmetric = cov.ndim == 2 and cov.shape[0] == cov.shape[1] > 0 and np.isfinite(cov).all() and (cov == cov.T).all()
    return (cholesky(cov) if symmetric else None) or from_cov(checked_covariance(cov))


def checked_covariance(values: Data, *, correlation: bool = False) -> Floats:
    """The matrix as floats, or a DataError that says why no data could have it."""
    cov = np.atleast_2d(floats(values, "corr" if correlation else "cov"))
    invalid = f"Not a valid {'correlation matrix' if correlation else 'covariance'}"
    if cov.ndim != 2 or cov.shape[0] != cov.shape[1] or cov.size == 0:
        raise DataError(f"{invalid}: it is {' × '.join(map(str, cov.shape))}. Give as many rows as columns.")
    if not np.isfinite(cov).all():
        raise DataError(f"{invalid}: an entry is missing or infinite. Give a number in every cell.")
    variance = cov.diagonal()
    if variance.min() < 0:
        raise DataError(f"{invalid}: variance {variance.argmin() + 1} is negative. Make the diagonal positive.")
    if correlation and np.abs(variance - 1).max() > TOLERANCE:
        raise DataError(f"{invalid}: its diagonal must be all ones. For a covariance, use Gaussian(mean, cov).")
    std = np.sqrt(np.where(variance > 0, variance, 1))
    corr = cov / std / std[:, None]
    i, j = _largest(corr - corr.T)
    if abs(corr[i, j] - corr[j, i]) > TOLERANCE:
        raise DataError(
            f"Not symmetric: row {i + 1}, column {j + 1} is {cov[i, j]:g}, "
            f"but row {j + 1}, column {i + 1} is {cov[j, i]:g}. Make them equal."
        )
    i, j = _largest(corr)
    if abs(corr[i, j]) > 1 + TOLERANCE:
        raise DataError(
            f"{invalid}: the correlation would be {corr[i, j]:.4g} between variables {i + 1} and {j + 1}. "
            f"Keep that entry within ±{std[i] * std[j]:.4g}."
        )
    if (least := np.linalg.eigvalsh(corr)[0]) < -TOLERANCE or cov[variance == 0].any():
        raise DataError(
            f"{invalid}: these correlations cannot all hold at once, since a combination of the variables "
            f"would have variance {least:.3g}. Weaken some of them."
        )
    return (cov + cov.T) / 2


def _largest(values: Floats) -> tuple[int, int]:
    i, j = divmod(int(np.abs(values).argmax()), len(values))
    return min(i, j), max(i, j)
