"""Estimators for scikit-learn's pipelines. Nothing else in mvlib needs scikit-learn."""

from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, OneToOneFeatureMixin, OutlierMixin, TransformerMixin
    from sklearn.utils.validation import assert_all_finite, check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("mvlib.sklearn needs scikit-learn 1.6 or later: pip install scikit-learn") from error

from mvlib.stats import Rows
from mvlib.stats.covariance.empirical import fit_rows
from mvlib.stats.outliers.result import Outliers
from mvlib.stats.outliers.screening.screen import screen
from mvlib.stats.whitening import Method, Whitening
from mvlib.typing import Data, Floats, Ints

HIGHEST_SCORE = 1e30  # beyond any limit, and still finite as a float32


class Whitener(TransformerMixin, BaseEstimator):
    """`Gaussian.whitening` as a transformer. After `fit`, `whitening_` is the `Whitening`.

    The two ZCA methods always give one column for each input column. A direction in which the training rows do not
    vary then comes out as 0 if `eps` is 0. The other methods drop such directions if `eps` is 0.

    Parameters:
        method, eps: As for `Gaussian.whitening`.

    >>> Whitener().fit_transform([[0, 5], [2, 5], [4, 5]]).round(6).tolist()
    [[-1.0, 0.0], [0.0, 0.0], [1.0, 0.0]]
    """

    def __init__(self, method: Method = "zca", eps: float = 0.0) -> None:
        self.method, self.eps = method, eps

    def fit(self, X: Data, y: Data = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Floats:
        rows = self._fit(X)
        return self.whitening_.whiten(rows)

    def _fit(self, X: Data) -> Floats:
        rows = validate_data(self, X, dtype=float, ensure_min_samples=2, ensure_all_finite=False)
        model, complete = fit_rows(Rows(rows))
        if complete is not None:  # the fit has found a NaN, which saves a pass over every clean table
            assert_all_finite(rows, input_name="X", estimator_name=type(self).__name__)
        self.whitening_ = Whitening.of(model.mean, model.factor, self.method, eps=self.eps, keep_shape=True)
        return rows

    def transform(self, X: Data) -> Floats:
        check_is_fitted(self)
        return self.whitening_.whiten(validate_data(self, X, dtype=float, reset=False))

    def inverse_transform(self, X: Data) -> Floats:
        check_is_fitted(self)
        return self.whitening_.colorize(check_array(X, dtype=float))

    def get_feature_names_out(self, input_features: Data = None) -> Any:
        """The names of the input columns that stay, or PC1, PC2, … for the two PCA methods."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array([k if isinstance(k, str) else names[k] for k in self.whitening_.components], dtype=object)


class OutlierScreen(OutlierMixin, BaseEstimator):
    """`mv.screen` as an outlier detector: −1 for a flagged row, and 1 for any other. Cells may be NaN.

    `fit_predict` gives the flags of `mv.screen(X)`. `predict` judges rows as new, against the fitted `model_`, whose
    limit allows for their not having been fitted. A row with no number at all has a score of NaN, and is not flagged.

    Parameters:
        alpha: The share of ordinary rows to flag.

    >>> OutlierScreen().fit(mv.example("iris").data.iloc[:, :4].to_numpy()).predict([[5, 3.4, 1.5, 0.2], [5, 9, 1, 1]])
    array([ 1, -1])
    """

    def __init__(self, alpha: float = 0.01) -> None:
        self.alpha = alpha

    def fit(self, X: Data, y: Data = None) -> Self:
        self.fit_predict(X)
        return self

    def fit_predict(self, X: Data, y: Data = None) -> Ints:
        rows = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2)
        verdict = screen(rows, alpha=self.alpha)
        self.model_ = verdict.model.for_new_rows
        return _labels(verdict)

    @property
    def offset_(self) -> float:
        """Minus the limit for new rows. It follows `alpha`, which needs no refit."""
        check_is_fitted(self)
        return -float(self.model_.main.tail.limit(self.alpha))

    def predict(self, X: Data) -> Ints:
        return _labels(self._judge(X))

    def score_samples(self, X: Data) -> Floats:
        """Minus each row's score, so that lower is more unusual. An infinite score is given as `HIGHEST_SCORE`."""
        return -np.minimum(self._judge(X).t2, HIGHEST_SCORE)

    def decision_function(self, X: Data) -> Floats:
        """The limit minus each row's score, which is negative for a flagged row."""
        return self.score_samples(X) - self.offset_

    def _judge(self, X: Data) -> Outliers:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return screen(rows, alpha=self.alpha, reference=self.model_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _labels(verdict: Outliers) -> Ints:
    return np.where(verdict.flags.to_numpy(bool, na_value=False), -1, 1)
