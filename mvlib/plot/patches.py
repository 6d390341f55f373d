"""Pictures of patches and filters, as arrays from 0 (black) to 1 (white), and the spectrum of a whitening."""

import numpy as np

from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.typing import Floats

LOWEST = -7  # the power of ten at the foot of the spectrum


def around_grey(values: Floats, reach: Floats | float) -> Floats:
    """Zero as mid grey, and ±`reach` as white and black."""
    return 0.5 + values / (2 * np.maximum(reach, 1e-300))


def filters(rows: Floats, gain: float = 1) -> Floats:
    """Each row at its own full contrast, or `gain` times that, so that a faint surround shows."""
    return around_grey(gain * rows, np.abs(rows).max(axis=1, keepdims=True))


def mosaic(rows: Floats, across: int) -> Floats:
    """Each row as a square tile, with white lines between them."""
    side = round(rows.shape[1] ** 0.5)
    tiles = np.pad(rows.reshape(-1, across, side, side), ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=1)
    return tiles.transpose(0, 2, 1, 3).reshape(-1, across * (side + 1))[:-1, :-1]


def floored_spectrum(variances: Floats, eps: float) -> Chart:
    """The eigenvalues λ of Σ, and those of cov(z), λ/(λ + ε), on a logarithmic axis."""
    rank, level = np.arange(1, len(variances) + 1), np.log10(eps)
    before, after = (np.log10(np.maximum(v, 10.0**LOWEST)) for v in (variances, variances / (variances + eps)))
    powers = list(range(LOWEST + 1, 3, 2))
    ticks = [f"{10.0**power:g}" if power > -3 else f"1e−{-power}" for power in powers]
    x, y = axis("direction, coarse to fine", span(rank)), axis("variance", (LOWEST, 2), tickvals=powers, ticktext=ticks)
    return plane("The spectrum", "Directions above ε are brought to about 1.", x, y).add(
        marks.line(rank[[0, -1]], [level] * 2, style.PROBE, 1.5, "dash"),
        marks.line(rank, before, style.DATA),
        marks.line(rank, after),
        marks.label(float(rank[0]), level, "ε", style.PROBE, "bottom right"),
        marks.label(float(rank[-1]), before[-1], "before", style.DATA, "bottom left"),
        marks.label(len(rank) / 2, after[len(rank) // 2], "after", style.FULL, "top right"),
    )
