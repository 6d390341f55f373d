import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import pinvh
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks as checks

import mvlib as mv
from mvlib.sklearn import OutlierScreen, Whitener
from mvlib.stats.whitening import METHODS

DIGITS, LABELS = load_digits(return_X_y=True)
IRIS = load_iris(as_frame=True).data


NEEDS_FLAGS = "It wants some rows of three clean blobs flagged. A screen flags only rows that stand out."
CANNOT_APPLY = {
    "check_outliers_train": NEEDS_FLAGS,
    "check_outliers_fit_predict": f"{NEEDS_FLAGS} It also wants fitted rows judged as new rows are.",
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    ("estimator", "excused"),
    [
        *((estimator, ()) for estimator in (*map(Whitener, METHODS), Whitener(eps=0.1))),
        (OutlierScreen(), CANNOT_APPLY),
        (OutlierScreen(0.05), ["check_outliers_fit_predict"]),
    ],
)
def test_scikit_learns_checks_pass(estimator, excused):
    outcomes = checks.check_estimator(estimator, expected_failed_checks={name: CANNOT_APPLY[name] for name in excused})
    assert {one["check_name"] for one in outcomes if one["status"] != "passed"} <= {"check_array_api_input", *excused}


@pytest.mark.parametrize("method", ["zca", "pca"])
def test_names_and_pandas_output_follow_scikit_learns_rules(method):
    checks.check_transformer_get_feature_names_out_pandas("Whitener", Whitener(method))
    z = Whitener(method).set_output(transform="pandas").fit_transform(IRIS.iloc[::2])
    assert list(z.columns) == (list(IRIS.columns) if method == "zca" else ["PC1", "PC2", "PC3", "PC4"])
    assert z.index.equals(IRIS.index[::2])


@pytest.mark.parametrize("rows", [30, len(DIGITS)])
def test_zca_keeps_all_64_pixels_and_is_the_root_of_the_pseudo_inverse(rows):
    x = DIGITS[:rows]
    whitener = Whitener().fit(x)
    z = whitener.transform(x)
    root = np.linalg.lstsq(x - x.mean(axis=0), z)[0]
    assert z.shape == x.shape
    assert_allclose(root @ root, pinvh(np.cov(x.T), rtol=1e-12), atol=1e-5)
    assert_allclose(whitener.inverse_transform(z), x, atol=1e-8)


def test_pca_agrees_with_scikit_learn_up_to_sign():
    x = np.random.default_rng(0).normal(size=(500, 40)) @ np.random.default_rng(1).normal(size=(40, 40))
    assert_allclose(abs(Whitener("pca").fit_transform(x)), abs(PCA(whiten=True).fit_transform(x)), atol=1e-6)


def test_it_works_in_a_pipeline():
    assert make_pipeline(Whitener(eps=1), LogisticRegression()).fit(DIGITS, LABELS).score(DIGITS, LABELS) > 0.95


def test_the_detector_gives_the_screens_verdicts_on_a_table_with_blanks():
    table = mv.example("blood")
    old, new = (pd.DataFrame(table.data[table.variables].iloc[part]) for part in (slice(300), slice(300, None)))
    detector, verdict = OutlierScreen(0.05), mv.screen(old, alpha=0.05)
    assert (detector.fit_predict(old) == -1).tolist() == verdict.flags.fillna(False).tolist()
    later = mv.screen(new, alpha=0.05, reference=verdict.model).flags.fillna(False).tolist()
    assert (detector.predict(new) == -1).tolist() == (detector.decision_function(new) < 0).tolist() == later


def test_a_pickled_screen_holds_no_training_rows():
    x = np.random.default_rng(0).normal(size=(5000, 4))
    saved = pickle.dumps(OutlierScreen().fit(x))
    assert len(saved) < x.nbytes / 20
    assert pickle.loads(saved).predict([[0, 0, 0, 0], [9, 0, 0, 0]]).tolist() == [1, -1]


def test_predict_follows_the_sign_of_a_finite_decision_after_alpha_changes():
    x = np.random.default_rng(0).normal(size=(300, 3))
    x = np.column_stack([x, x.sum(axis=1)])
    screen = OutlierScreen().fit(x).set_params(alpha=0.2)
    x[0, 3] += 1
    decisions = screen.decision_function(x)
    assert np.isfinite(decisions).all()
    assert (screen.predict(x) == np.sign(decisions)).all()
    assert decisions[0] < 0
    assert 0.1 < np.mean(decisions < 0) < 0.3
