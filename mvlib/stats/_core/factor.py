"""One factor of Σ, from which distance, density, sampling, conditioning and whitening all come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from mvlib.stats._core.rows import Rows
from mvlib.typing import Floats, Ints, Mask

WELL_CONDITIONED = 1e-5  # Cholesky is accurate if the other columns leave at least this share of each variance
MATRIX_TOLERANCE = 1e-7  # a covariance matrix cannot resolve a smaller share of a column's spread than this


@dataclass(frozen=True, eq=False)
class Factor:
    """Σ = FᵀF, with one row of F for each `basis` column: those that do not follow from earlier ones.

    F is upper triangular on the basis, so at full rank it is the Cholesky factor.
    """

    matrix: Floats
    basis: Ints

    @cached_property
    def std(self) -> Floats:
        return np.sqrt(np.einsum("ij,ij->j", self.matrix, self.matrix))

    @cached_property
    def triangle(self) -> Floats:
        return self.matrix if len(self.basis) == self.matrix.shape[1] else self.matrix[:, self.basis]

    @cached_property
    def whitener(self) -> Floats:
        """The Cholesky whitening matrix, rank × p, with zeros for the columns outside the basis."""
        if len(self.basis) == self.matrix.shape[1]:
            return lapack.dtrtri(self.matrix)[0].T
        result = np.zeros(self.matrix.shape)
        if len(self.basis):
            result[:, self.basis] = lapack.dtrtri(self.triangle)[0].T
        return result

    def squared_norms(self, rows: Rows, origin: Floats) -> Floats:
        """‖whitener·(x − origin)‖² for each row x. NaN for a row with a missing cell."""
        if rows.shape[0] <= 4096 and np.isfinite(offsets := rows.array() - origin).all():  # quicker than blocks
            z = self.whitener @ offsets.T
            return np.einsum("ij,ij->j", z, z)
        result = np.empty(rows.shape[0])
        with np.errstate(invalid="ignore", over="ignore"):
            for place, block in rows.offsets(origin):
                z = self.whitener @ block
                d2 = np.einsum("ij,ij->j", z, z, out=result[place])
                if len(z) < len(block) or not np.isfinite(d2.sum()):
                    d2[~np.isfinite(block).all(axis=0)] = np.nan
        return result

    def departures(self, x: Floats, origin: Floats) -> Floats:
        """How far each column outside the basis is from its exact relation.

        It is NaN where the relation holds to within rounding, or needs a cell that is missing.
        """
        outside = np.delete(np.arange(len(origin)), self.basis)
        relations = np.eye(len(origin))[outside] - self.matrix[:, outside].T @ self.whitener
        needed = np.abs(relations) * self.std > 1e-9 * self.std[outside, None]
        needed[np.arange(len(outside)), outside] = True
        slack = 1e-6 * self.std[outside] + 1e-13 * np.abs(relations) @ np.abs(origin)
        gaps = ~np.isfinite(x)
        result = np.where(gaps, 0, x - origin) @ relations.T
        return np.where((np.abs(result) > slack) & ~(gaps @ needed.T), result, np.nan)

    def broken_relations(self, rows: Rows, origin: Floats) -> Mask:
        """Which rows break an exact relation."""
        broken = np.zeros(rows.shape[0], dtype=bool)
        for place, block in rows.offsets(np.zeros(len(origin))):
            broken[place] = ~np.isnan(self.departures(block.T, origin)).all(axis=1)
        return broken

    def floored(self, floor: Floats) -> Factor:
        """The factor with `floor` added to the diagonal of Σ. QR keeps a floor that rounding would lose from Σ."""
        if factor := cholesky(self.matrix.T @ self.matrix + np.diag(floor)):
            return factor
        upper = np.linalg.qr(np.vstack([self.matrix, np.diag(np.sqrt(floor))])).R
        return Factor(upper * np.sign(upper.diagonal())[:, None], np.arange(len(floor)))

    def select(self, columns: Ints) -> Factor:
        """The factor of some of the columns, in the order given."""
        root, std = self.matrix[:, columns], self.std[columns]
        return cholesky(root.T @ root) or from_root(root / np.where(std > 0, std, 1), std, np.full(len(std), 1e-11))


def cholesky(cov: Floats, least_share: float = WELL_CONDITIONED) -> Factor | None:
    """The factor of a well-conditioned matrix, or None. Judged on the correlations, so units cannot matter."""
    variance = cov.diagonal()
    if variance.min() <= 0:
        return None
    upper, failed = lapack.dpotrf(cov)
    if failed:
        return None
    factor = Factor(upper, np.arange(len(cov)))
    scaled = factor.whitener * np.sqrt(variance)
    return factor if np.vecdot(scaled.T, scaled.T).max() * least_share < 1 else None


def from_root(root: Floats, std: Floats, noise: Floats) -> Factor:
    """The factor, at its true rank, from any matrix R whose RᵀR is the correlation matrix.

    A column depends on earlier ones when what they leave of it is within the rounding `noise` of those involved.
    """
    p = root.shape[1]
    directions, inverse = np.zeros((p, len(root))), np.zeros((p, p))
    basis: list[int] = []
    for j in np.flatnonzero(std > 0):
        r = len(basis)
        found = directions[:r]
        shared = found @ root[:, j]
        rest = root[:, j] - shared @ found
        rest -= (found @ rest) @ found  # a second pass restores orthogonality
        size, weights = np.linalg.norm(rest), inverse[:r, :r] @ shared
        if size > min(noise[j] + np.abs(weights) @ noise[basis], 1e-4):
            directions[r], inverse[:r, r], inverse[r, r] = rest / size, -weights / size, 1 / size
            basis.append(int(j))
    rows = directions[: len(basis)] @ root
    rows[np.arange(p) < np.array(basis)[:, None]] = 0
    return Factor(rows * std, np.array(basis, dtype=np.intp))


def from_cov(cov: Floats) -> Factor:
    """The factor of a symmetric positive semidefinite matrix."""
    if factor := cholesky(cov):
        return factor
    std = np.sqrt(cov.diagonal())
    unit = np.where(std > 0, std, 1)
    values, vectors = np.linalg.eigh(cov / np.outer(unit, unit))
    values[values < len(cov) * np.finfo(float).eps * values[-1]] = 0
    return from_root(np.sqrt(values)[:, None] * vectors.T, std, np.full(len(cov), MATRIX_TOLERANCE / len(cov)))


def svd(triangle: Floats) -> tuple[Floats, Floats, Floats]:
    """U, s and V of F = U·diag(s)·Vᵀ. V holds the eigenvectors of FᵀF, signed to have a positive diagonal."""
    sizes = np.abs(triangle).max(axis=0)
    # On a large factor, the eigenvectors of FᵀF take a third of the time, and are accurate if it is well conditioned.
    if (
        len(sizes) > 32
        and (found := np.linalg.eigh(triangle.T @ triangle)).eigenvalues[0] > 1e-8 * found.eigenvalues[-1]
    ):
        values, right = np.sqrt(found.eigenvalues[::-1]), found.eigenvectors[:, ::-1]
        left = triangle @ right / values
    elif sizes.max() < 1e3 * sizes.min():
        left, values, right = np.linalg.svd(triangle)
        right = right.T
    else:  # only Jacobi's method keeps the small axes accurate when units differ widely
        values, left, right, work, *_ = lapack.dgejsv(triangle, joba=0, jobr=0, jobp=0)
        values = values * work[0] / work[1]
    diagonal = right.diagonal()
    signs = np.where(diagonal < 0, -1.0, 1.0)
    free = int(np.abs(diagonal).argmin())
    if abs(diagonal[free]) < 1e-12 and np.linalg.det(right * signs) < 0:
        signs[free] *= -1  # a zero leaves the sign open: prefer a rotation to a reflection
    return left * signs, values, right * signs


def normalised(square: Floats) -> Floats:
    """A covariance matrix as correlations. A constant column has 0 with every other."""
    scale = np.sqrt(square.diagonal())
    scale = np.where(scale > 0, scale, 1)
    result = np.clip(square / scale / scale[:, None], -1, 1)
    np.fill_diagonal(result, 1)
    return result


def signs_of_largest(vectors: Floats) -> Floats:
    """The sign of each column's largest entry. Sizes are rounded, so that a tie falls the same way on every machine."""
    largest = np.abs(vectors).round(9).argmax(axis=0)
    return np.sign(vectors[largest, np.arange(vectors.shape[1])])
