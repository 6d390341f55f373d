"""A picture as a table: each square patch is a row, and each of its pixels a column."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from mvlib.stats.covariance.empirical import fit
from mvlib.typing import Floats

MOST_PATCHES = 20_000


class Patches:
    """A seeded sample of a picture's patches, and their `model`.

    >>> Patches(np.random.default_rng(0).random((40, 50)), 12).rows.shape
    (1131, 144)
    """

    def __init__(self, picture: Floats, side: int) -> None:
        self.picture, self.side, self.middle = picture, side, side // 2 * (side + 1)
        windows = sliding_window_view(picture, (side, side))
        chosen = np.random.RandomState(0).permutation(windows.shape[0] * windows.shape[1])[:MOST_PATCHES]
        self.rows = windows[np.unravel_index(chosen, windows.shape[:2])].reshape(-1, side**2)
        self.model = fit(self.rows)

    @cached_property
    def variances(self) -> Floats:
        """The eigenvalues of the covariance, largest first."""
        return np.linalg.eigvalsh(self.model.cov)[::-1].clip(0)

    def whitened(self, matrix: Floats) -> Floats:
        """The picture, with each pixel replaced by the middle z of the patch around it. The edges are mirrored."""
        spectrum, shape = self._spectrum
        kernel = matrix[self.middle].reshape(self.side, self.side)[::-1, ::-1]
        filtered = fft.irfft2(spectrum * fft.rfft2(kernel, shape), shape)[self.side - 1 :, self.side - 1 :]
        return filtered[: self.picture.shape[0], : self.picture.shape[1]] - matrix[self.middle] @ self.model.mean

    @cached_property
    def _spectrum(self) -> tuple[Floats, list[int]]:
        padded = np.pad(self.picture, (self.side // 2, (self.side - 1) // 2), "reflect")
        shape = [fft.next_fast_len(length, real=True) for length in padded.shape]
        return fft.rfft2(padded, shape), shape
