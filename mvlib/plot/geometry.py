"""The plane geometry behind `whitening_steps` and `three_steps`."""

import math
from dataclasses import dataclass

import numpy as np

from mvlib.errors import DataError
from mvlib.stats._core.factor import svd
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.whitening import Method
from mvlib.typing import Floats


@dataclass(frozen=True, eq=False)
class Stage:
    """A whitening part of the way through: x ↦ matrix @ (x − mean) + centre."""

    mean: Floats
    matrix: Floats
    centre: Floats
    cov: Floats

    def apply(self, x: Floats) -> Floats:
        return (x - self.mean) @ self.matrix.T + self.centre


def whitening_stage(model: Gaussian, method: Method, t: float) -> Stage:
    """A two-column model on its way through centre (t from 0 to 1), rotate (2), scale (3) and rotate back (4).

    The two correlation methods also standardise while they centre.
    """
    centre, rotate, scale, back = np.clip(t - np.arange(4), 0, 1)
    units, axes, scales, last = whitening_factors(model, method)
    unit = units.diagonal() ** centre
    matrix = _partial_rotation(last, back) * scales.diagonal() ** scale @ _partial_rotation(axes, rotate) * unit
    root, mean = model.factor.matrix @ matrix.T, np.asarray(model.mean)
    return Stage(mean, matrix, (1 - centre) * mean * unit, root.T @ root)


def whitening_factors(model: Gaussian, method: Method) -> tuple[Floats, Floats, Floats, Floats]:
    """The matrices that standardise, rotate, scale and rotate back. Their product, last first, is W."""
    if (model.p, model.rank) != (2, 2):
        raise DataError("The steps need two columns that are not copies of each other; choose them with .marginal.")
    unit = model.factor.std if method.endswith("cor") else np.ones(2)
    left, spreads, axes = svd(model.factor.triangle / unit)
    return np.diag(1 / unit), axes.T, np.diag(1 / spreads), model.whitening(method).rotation @ left


def _partial_rotation(rotation: Floats, share: float) -> Floats:
    if share == 1:
        return rotation  # exactly: a rounded angle would swamp a column in tiny units
    angle = share * math.atan2(rotation[1, 0], rotation[0, 0])
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def faded_precision(model: Gaussian, share: float) -> Floats:
    """A blend that runs from the inverse of the diagonal (0) to the full Σ⁻¹ (1)."""
    return (1 - share) * np.diag(model.factor.std**-2) + share * np.asarray(model.precision)


def entrywise_inverse(model: Gaussian) -> Floats:
    """The common mistake: 1/Σᵢⱼ in place of Σ⁻¹. A covariance of zero, which has no reciprocal, counts as tiny."""
    cov, tiny = np.asarray(model.cov), 1e-9 * np.outer(model.factor.std, model.factor.std)
    return 1 / np.where(np.abs(cov) < tiny, tiny, cov)


def conic(form: Floats, value: float, reach: Floats) -> Floats:
    """Offsets d with dᵀ·form·d = `value`, for any 2 × 2 form, out to about `reach`. NaN separates the branches."""
    eigenvalues, axes = np.linalg.eigh(form * np.outer(reach, reach) * (1 if value >= 0 else -1))
    if eigenvalues[1] <= 0 or value == 0:
        return np.zeros((0, 2))
    across, along = np.sqrt(abs(value) / np.maximum(np.abs(eigenvalues), 1e-9 * eigenvalues[1]))
    if eigenvalues[0] > 0:
        turn = np.linspace(0, 2 * np.pi, 129)
        curve = np.column_stack([across * np.cos(turn), along * np.sin(turn)])
    else:
        u = np.linspace(-1, 1, 41) * np.arcsinh(3 / across)
        branch = np.column_stack([across * np.sinh(u), along * np.cosh(u)])
        curve = np.vstack([branch, [[np.nan, np.nan]], -branch])
    return curve @ axes.T * reach
