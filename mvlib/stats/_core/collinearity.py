"""Which columns are constant, or follow from the others exactly or almost exactly."""

import numpy as np

from mvlib import notes
from mvlib.notes import Note
from mvlib.stats._core.factor import Factor
from mvlib.typing import Floats, Names

ALMOST = 0.01  # if the other columns leave less than this share of a column's spread, the rest may be rounding


def exact(factor: Factor, names: Names) -> list[Note]:
    """Why each column outside the factor's basis adds nothing."""
    if len(factor.basis) == len(names):
        return []
    outside = np.setdiff1d(np.arange(len(names)), factor.basis)
    constant = [names[j] for j in outside if factor.std[j] == 0]
    found = [notes.constant(constant)] if constant else []
    copies: dict[int, list[object]] = {}
    for j in outside[factor.std[outside] > 0]:
        weights = factor.matrix[:, j] @ factor.whitener
        sources = np.flatnonzero(np.abs(weights) * factor.std > 1e-5 * factor.std[j])
        if len(sources) == 1:
            copies.setdefault(int(sources[0]), []).append(names[j])
        else:
            is_sum = _is_sum(weights[sources], 1e-5)
            found.append(notes.dependent(names[j], [names[k] for k in sources], is_sum=is_sum, exact=True))
    return found + [notes.repeated(columns, names[k]) for k, columns in copies.items()]


def almost(factor: Factor, names: Names) -> list[Note]:
    """Basis columns that earlier ones fix so closely that what remains may be only rounding."""
    found = []
    for row, j in enumerate(factor.basis):
        if (rest := factor.matrix[row, j]) < ALMOST * factor.std[j]:
            weights = -rest * factor.whitener[row, :j]
            sources = np.flatnonzero(np.abs(weights) * factor.std[:j] > 5 * ALMOST * factor.std[j])
            is_sum = _is_sum(weights[sources], 0.05)
            found.append(notes.dependent(names[j], [names[k] for k in sources], is_sum=is_sum, exact=False))
    return notes.at_most(3, found, "{} more columns are almost dependent.")


def _is_sum(weights: Floats, tolerance: float) -> bool:
    return len(weights) > 0 and bool(np.abs(weights + 1).max() < tolerance)
