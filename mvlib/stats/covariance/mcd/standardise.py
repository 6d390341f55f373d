"""Coordinates for the MCD search, in which units, offsets, row order and dependent columns no longer matter."""

from dataclasses import dataclass

import numpy as np

from mvlib.stats._core import Rows
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Floats, Ints

SAMPLE_ROWS = 1500
FAR = 1e4  # larger z-scores are clipped to this, so that their squares do not swamp the other rows


@dataclass(frozen=True, eq=False)
class Standardised:
    """A robust centre and a rough whitening of complete rows, and the sample that the search starts on."""

    rows: Rows
    order: Ints
    """The rows' positions, sorted by their values."""
    sample: Ints
    values: Floats
    """The sample, transposed."""
    median: Floats
    scale: Floats
    rough: Gaussian
    """A fit that down-weights far rows. It has the true rank even when gross outliers swamp the classical one."""

    @classmethod
    def of(cls, rows: Rows, spans: Floats) -> Standardised:
        """`spans` are the columns' ranges."""
        n, p = rows.shape
        order = _order(rows, spans)
        sample = spaced(order, max(SAMPLE_ROWS, 8 * p))
        values = np.array(rows.take(sample).array().T, order="C")
        median = medians(values)
        scale = _scale(values, median, spans)
        rough = _rough_fit(Rows(values.T, rows.columns, None), median, scale)
        if rough.rank < p and len(sample) < n:
            rough = _rough_fit(rows, median, scale)
        return cls(rows, order, sample, values, median, scale, rough)

    @property
    def centre(self) -> Floats:
        """The origin of y. Not the median, which can lie far off a thin cloud."""
        return np.asarray(self.rough.mean)

    def augment(self, values: Floats) -> Floats:
        """Transposed rows as whitened columns [1, y], whose mean outer product holds both mean and covariance."""
        augmented = np.ones((self.rough.rank + 1, values.shape[1]))
        y = np.matmul(self.rough.factor.whitener, values - self.centre[:, None], out=augmented[1:])
        if max(y.max(initial=0), -y.min(initial=0)) > FAR:
            y *= FAR / np.maximum(np.abs(y).max(axis=0), FAR)
        return augmented

    def z_scores(self) -> Floats:
        """The sample's independent columns, each on its own robust scale."""
        basis = self.rough.factor.basis
        return np.clip((self.values[basis] - self.median[basis, None]) / self.scale[basis, None], -FAR, FAR)


def column_spans(rows: Rows) -> Floats:
    """Each column's range; not finite if some cell is not."""
    low, high = np.full(rows.shape[1], np.inf), np.full(rows.shape[1], -np.inf)
    for _, block in rows.offsets(np.zeros(rows.shape[1])):
        low, high = np.minimum(low, block.min(axis=1)), np.maximum(high, block.max(axis=1))
    with np.errstate(invalid="ignore", over="ignore"):
        return high - low


def spaced(order: Ints, count: int) -> Ints:
    """At most `count` entries, evenly spread."""
    return order if len(order) <= count else order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]


def medians(values: Floats) -> Floats:
    """Along the last axis. Always one of the values, so that ties with it are exact."""
    middle = values.shape[-1] // 2
    return np.partition(values, middle)[..., middle]


def _order(rows: Rows, spans: Floats) -> Ints:
    """Sorted along an arbitrary direction, on which only identical rows tie."""
    direction = np.divide(2 + np.sin(np.arange(len(spans)) + 1), spans, out=np.zeros(len(spans)), where=spans > 0)
    key = np.empty(rows.shape[0])
    for place, block in rows.offsets(np.zeros(len(spans))):
        key[place] = np.einsum("i,ij->j", direction, block)
    return np.argsort(key)


def _scale(values: Floats, median: Floats, spans: Floats) -> Floats:
    """The MAD; for a heavily tied column, that of the values outside the tie."""
    sizes = np.abs(values - median[:, None])
    sizes[sizes < 1e-15 * np.abs(median)[:, None]] = 0  # 0.1 + 0.2 ties with 0.3
    scale = medians(sizes)
    for j in np.flatnonzero(scale == 0):
        scale[j] = medians(sizes[j, sizes[j] > 0]) if sizes[j].any() else spans[j] or 1
    return scale


def _rough_fit(rows: Rows, median: Floats, scale: Floats) -> Gaussian:
    weights = np.empty(rows.shape[0])
    for place, block in rows.offsets(median):
        weights[place] = np.clip((np.abs(block) / scale[:, None]).max(axis=0) / 4, 1, 1e150) ** -2
    return fit_rows(rows, weights / weights.max(), ddof=0)[0]
