"""The words that every kind of verdict shares: its level, the checks that it failed, and a methods paragraph."""

import numpy as np
from scipy import special

from mvlib.digits import percent
from mvlib.notes import counted, listing
from mvlib.stats.outliers.scores import Scores
from mvlib.version import __version__

CHECK_LEVEL = 0.001  # a check fails only if chance is less likely than this to explain it
FEWEST_WHOLE = 3  # a smaller expected count is given with decimals


def level(alpha: float, fdr: bool) -> str:
    return f"a false discovery rate of {percent(alpha)}" if fdr else f"α = {percent(alpha)}"


def expected(scores: Scores, alpha: float) -> str:
    """The number of rows that chance would flag."""
    count = alpha * scores.judged
    return f"{count:,.0f}" if count >= FEWEST_WHOLE else f"{count:.2g}"


def by_chance(scores: Scores, alpha: float, fdr: bool) -> str:
    """A sentence on the level, for a headline that leaves it out."""
    if fdr:
        return f"The limit holds {level(alpha, fdr)}."
    return f"At {level(alpha, fdr)}, about {expected(scores, alpha)} would stand out by chance."


def with_stop(sentence: str) -> str:
    """A headline comes without its last full stop, but may end in a question."""
    return sentence if sentence.endswith("?") else f"{sentence}."


def excess(scores: Scores, alpha: float) -> str:
    """A sentence, if far more than α of the rows exceed their limits. Gross values need no further explanation."""
    n = scores.judged
    exceeds = scores.t2 > scores.limits(alpha)
    unexplained = int(np.count_nonzero(exceeds & ~scores.gross))
    if unexplained <= scores.far_too_many * alpha * n or special.bdtrc(unexplained - 1, n, alpha) > CHECK_LEVEL:
        return ""
    return f"{np.count_nonzero(exceeds) / n:.0%} of the rows exceed the limit, where {percent(alpha)} should."


def failed_checks(scores: Scores, alpha: float) -> list[str]:
    """The plain signs that the rows do not follow the null distribution. New rows need not follow it."""
    if scores.against_baseline:
        return []
    return [sentence for sentence in (excess(scores, alpha), *scores.doubts()) if sentence]


def methods(scores: Scores, alpha: float, fdr: bool) -> str:
    n, p = scores.rows.shape
    sentences = [
        f"We checked {counted(n, 'row')} of {counted(p, 'variable')} for multivariate outliers at {level(alpha, fdr)}"
        + (" (Benjamini & Hochberg 1995)." if fdr else " a row."),
        *_groups(scores),
        *_rows_fitted(scores),
        *scores.method_sentences(),
    ]
    if broken := int(np.isinf(scores.t2).sum()):
        sentences.append(
            f"We flagged {counted(broken, 'row')} for breaking a constant or an exact relation of the fit."
        )
    if scores.judged < n:
        sentences.append(f"There is no verdict for {counted(n - scores.judged, 'row')}.")
    if not scores.against_baseline:
        failed = failed_checks(scores, alpha)
        sentences += ["These checks of the model failed.", *failed] if failed else ["No check of the model failed."]
    return " ".join([*sentences, f"The software was Covariance Explorer (mvlib) {__version__}."])


def _groups(scores: Scores) -> list[str]:
    groups = [group for group in scores.models if group is not None]
    if not groups:
        return []
    sentences = [f"Rows were judged within their groups ({listing(groups)})."]
    for model, mine in scores.by_fit():
        if model is scores.models.get(None):
            others = counted(int(mine.sum()), "row")
            sentences.append(f"For lack of a large enough group, we judged {others} against the whole table.")
    return sentences


def _rows_fitted(scores: Scores) -> list[str]:
    fitted = int(scores.fitted.sum())
    left_out = int(scores.left_out.sum())
    if scores.against_baseline and fitted:
        return [f"The model was fitted to {counted(fitted, 'row')}, and the others were judged as new."]
    if left_out:
        return [f"We kept {counted(left_out, 'row')} out of the fit by choice."]
    if not fitted:
        return ["The rows were judged as new, against a model that they took no part in fitting."]
    return []
