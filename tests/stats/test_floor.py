"""Whitening with a floor, and of a picture's patches."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, ndimage
from sklearn.datasets import load_digits

import mvlib as mv
from mvlib.stats.patches import Patches
from mvlib.stats.whitening import METHODS

DIGITS = load_digits().data


@pytest.mark.parametrize(("rows", "eps"), [(1797, 0.1), (20, 0.1), (1797, 1e-7)])
def test_zca_is_the_inverse_root_of_the_floored_covariance(rows, eps):
    cov, whitening = np.cov(DIGITS[:rows].T), mv.fit(DIGITS[:rows]).whitening("zca", eps=eps)
    assert_allclose(whitening.matrix, linalg.inv(linalg.sqrtm(cov + eps * np.eye(64))), atol=1e-5 / eps**0.5)


@pytest.mark.parametrize("method", METHODS)
def test_every_column_stays_and_the_spectrum_is_flattened_down_to_the_floor(method):
    whitening = mv.fit(DIGITS).whitening(method, eps=0.5)
    z, std = whitening.whiten(DIGITS), DIGITS.std(axis=0, ddof=1)
    before = np.linalg.eigvalsh(np.cov((DIGITS / (np.where(std, std, 1) if "cor" in method else 1)).T))
    assert_allclose(np.linalg.eigvalsh(np.cov(z.T)), before / (before + 0.5), atol=1e-9)
    assert_allclose(whitening.colorize(z), DIGITS, atol=1e-9)
    assert_allclose(whitening.cross_cov, np.cov(z.T, DIGITS.T)[:64, 64:], atol=1e-9)
    assert whitening.cross_corr[5, 10] == pytest.approx(np.corrcoef(z[:, 5], DIGITS[:, 10])[0, 1])


@pytest.mark.parametrize("eps", [-1, np.nan, np.inf, "small"])
def test_a_bad_floor_is_refused(eps):
    with pytest.raises(mv.DataError, match="`eps` is"):
        mv.fit(DIGITS).whitening(eps=eps)


def test_each_pixel_of_a_whitened_picture_is_the_middle_z_of_its_patch():
    picture = ndimage.gaussian_filter(np.random.default_rng(0).random((50, 61)), 1)
    patches = Patches(picture, 12)
    whitening = patches.model.whitening(eps=1e-4)
    white = patches.whitened(whitening.matrix)
    assert white.shape == picture.shape
    assert white[26, 13] == pytest.approx(whitening.whiten(picture[20:32, 7:19].ravel())[patches.middle])


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_wide_table_is_as_accurate_far_from_the_origin_and_keeps_its_gaps(offset):
    x = np.random.default_rng(0).normal(size=(900, 40)).round(2) + offset
    whitening = mv.fit(x).whitening("cholesky")
    assert_allclose(np.cov(whitening.whiten(x).T), np.eye(40), atol=1e-11)
    x[0, -1], x[1, 3] = np.nan, np.inf
    assert np.isnan(whitening.whiten(x)).all(axis=1).tolist() == [True, True] + [False] * 898
