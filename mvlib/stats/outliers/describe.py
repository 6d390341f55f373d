"""A verdict in words: its headline, the checks that it failed, and a methods paragraph."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import special

from mvlib.errors import DataError
from mvlib.notes import counted, listing
from mvlib.stats.outliers.limits import ChiSquared
from mvlib.stats.outliers.scores import Scores
from mvlib.version import __version__

HEAVY = 1.5  # a limit at 1% that is this many times the Gaussian one is said to allow for heavy tails


def verdict(scores: Scores, flagged: int, alpha: float, fdr: bool) -> str:
    count = f"{flagged:,} of {scores.judged:,} rows"
    if scores.method == "screened":
        return ". ".join([*separate_groups(scores)[:3], f"{count} {'stands' if flagged == 1 else 'stand'} out"])
    chance = "" if fdr else f"; about {_expected(scores, alpha)} expected by chance"
    return f"{count} flagged at {_level(alpha, fdr)}{chance}"


def by_chance(scores: Scores, alpha: float, fdr: bool) -> str:
    """A sentence on the level of a screen, which its headline leaves out."""
    if fdr:
        return f"The limit holds {_level(alpha, fdr)}."
    return f"At {_level(alpha, fdr)}, about {_expected(scores, alpha)} would stand out by chance."


def separate_groups(scores: Scores) -> list[str]:
    """A sentence on each separate group, the largest first."""
    sizes, sentences = scores.fit_sizes, []
    for k in np.argsort(-sizes, kind="stable"):
        group, cluster, _ = scores.fits[k]
        if cluster and sizes[k]:
            shifts = scores.models[group].sets_apart(cluster)
            sides = {"higher": [c for c in shifts if shifts[c] > 0], "lower": [c for c in shifts if shifts[c] <= 0]}
            how = ", and ".join(f"{side} {listing(columns, most=3)}" for side, columns in sides.items() if columns)
            where = "" if group is None else f" of {group}"
            verb = "belongs to" if sizes[k] == 1 else "form"
            sentences.append(f"{counted(int(sizes[k]), 'row')}{where} {verb} a separate group, with {how}")
    return sentences


def how_screened(scores: Scores) -> str:
    """One sentence on what the screen did for this table."""
    bent = len(_straightened(scores))
    steps = [f"{counted(bent, 'skewed column')} {'was' if bent == 1 else 'were'} straightened"] if bent else []
    if blanks := _judged_with_blanks(scores):
        steps.append(
            f"{counted(blanks, 'row')} with blanks {'was' if blanks == 1 else 'were'} judged on the other cells"
        )
    tail: Any = scores.nulls[0]
    heavy = tail.limit(0.01) > HEAVY * ChiSquared(tail.p).limit(0.01)
    limit = "the limit allows for heavy tails" if heavy else "the limit is close to the Gaussian one"
    limit = "the limit allows for neighbouring rows being alike" if _held_out(scores) else limit
    return f"{', '.join(steps or ['No column was straightened'])}, and {limit}."


def excess(scores: Scores, alpha: float) -> str:
    """A sentence, if far more than α of the rows exceed their limits, and chance is unlikely to explain it.

    Far more is 3 times α. For a screen it is 5 times, since most real tables do hold a few odd rows.
    """
    n, count = scores.judged, int(np.count_nonzero(scores.t2 > scores.limits(alpha)))
    if count <= (5 if scores.method == "screened" else 3) * alpha * n or special.bdtrc(count - 1, n, alpha) > 0.001:
        return ""
    return f"{count / n:.0%} of the rows exceed the limit, where {100 * alpha:.3g}% should."


def failed_checks(scores: Scores, alpha: float) -> list[str]:
    """The plain signs that the rows do not follow the null distribution. New rows need not follow it."""
    if scores.against_baseline:
        return []
    found = [sentence] if (sentence := excess(scores, alpha)) else []
    if scores.method != "screened" and scores.judged:
        with suppress(DataError):  # too few rows to test
            test = scores.bulk.mardia
            if test.faults and (p := min(test.skewness_p, test.kurtosis_p)) < 0.001:
                shown = "< 1e-15" if p < 1e-15 else f"= {p:.1g}"
                found.append(f"The data are not Gaussian: they are {listing(test.faults)} (Mardia's test, p {shown}).")
    return found


def methods(scores: Scores, alpha: float, fdr: bool) -> str:
    n, p = scores.rows.shape
    sentences = [
        f"We checked {counted(n, 'row')} of {counted(p, 'variable')} for multivariate outliers at {_level(alpha, fdr)}"
        + (" (Benjamini & Hochberg 1995)." if fdr else " a row.")
    ]
    if groups := [group for group in scores.models if group is not None]:
        sentences.append(f"Rows were judged within their groups ({listing(groups)}).")
        if others := sum(
            int(size) for (group, _, _), size in zip(scores.fits, scores.fit_sizes, strict=True) if group is None
        ):
            sentences.append(
                f"For lack of a large enough group, we judged {counted(others, 'row')} against the whole table."
            )
    if scores.against_baseline and (own := int(scores.fitted.sum())):
        sentences.append(f"The model was fitted to {counted(own, 'row')}, and the others were judged as new.")
    elif left_out := int(scores.left_out.sum()):
        sentences.append(f"We kept {counted(left_out, 'row')} out of the fit by choice.")
    elif not scores.fitted.any():
        sentences.append("The rows were judged as new, against a model that they took no part in fitting.")
    sentences += _screened_methods(scores) if scores.method == "screened" else _textbook_methods(scores)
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


def _textbook_methods(scores: Scores) -> list[str]:
    score = "The score was the squared Mahalanobis distance (Hotelling's T²) from"
    if scores.method == "robust":
        support = getattr(scores.fits[0][2], "support", None)
        estimate = "the reweighted minimum covariance determinant (MCD) estimate" + (
            f" at support {support:g}" if support else ""
        )
        sentences = [
            f"{score} {estimate} (Rousseeuw & Van Driessen 1999).",
            "Rows kept in the fit were held to the Beta limit for Gaussian data, and others to F (Cerioli 2010).",
        ]
    elif isinstance(scores.nulls[0], ChiSquared):
        sentences = [f"{score} a given mean and covariance, with the χ² limit for Gaussian data."]
    else:
        names = listing(dict.fromkeys(null.name for null in scores.nulls))
        limit = f"the exact {names} distribution for Gaussian data (Tracy, Young & Mason 1992)"
        sentences = [f"{score} the fitted mean and covariance.", f"The limit came from {limit}."]
    blanks = (
        "judged a row with blanks by its other cells"
        if _judged_with_blanks(scores)
        else "did not use rows with a missing cell"
    )
    return [*sentences, f"The test applied no transformation, and {blanks}."]


def _screened_methods(scores: Scores) -> list[str]:
    bent = _straightened(scores)
    tail: Any = scores.nulls[0]
    sentences = [
        f"We straightened {counted(len(bent), 'skewed variable')} ({listing(bent, most=30)}) by a shifted logarithm "
        "fitted to quantiles, with linear tails after Raymaekers & Rousseeuw (2021)."
        if bent
        else "The screen straightened no variable."
    ]
    if sparse := list(dict.fromkeys(name for model in scores.models.values() for name in model.sparse_columns)):
        sentences.append(
            f"Variables with mostly one value, or only two ({listing(sparse)}), were checked only for gross values."
        )
    sentences += dict.fromkeys(note for model in scores.models.values() for note in model.notes)
    blanks, source = counted(_judged_with_blanks(scores), "row"), "those" if scores.fitted.any() else "the baseline's"
    sentences += [
        "Location and scatter came from a multivariate t distribution with 4 degrees of freedom, fitted by EM with a "
        "small ridge (Little 1988).",
        "The score was a row's squared Mahalanobis distance from the fit of the other rows, over its observed cells "
        f"({blanks} had missing cells).",
        f"The limit came from a scaled F({tail.p:.1f}, {tail.nu:.3g}) distribution fitted to the median and the 70% to "
        f"92% quantiles of {source} distances.",
    ]
    if _held_out(scores):
        sentences.append(
            "Since the baseline's rows were autocorrelated, those distances were of five consecutive blocks, each held "
            "out from the fit, and the variance of its slow directions was widened."
        )
    return sentences + [f"{group}; that group had its own fit." for group in separate_groups(scores)]


def _held_out(scores: Scores) -> bool:
    return any(model.held_out for model in scores.models.values())


def _straightened(scores: Scores) -> list[Hashable]:
    return list(dict.fromkeys(name for model in scores.models.values() for name in model.straightened))


def _judged_with_blanks(scores: Scores) -> int:
    return int(np.count_nonzero(~scores.complete & ~np.isnan(scores.t2)))


def _level(alpha: float, fdr: bool) -> str:
    return f"{'a false discovery rate of' if fdr else 'α ='} {100 * alpha:.3g}%"


def _expected(scores: Scores, alpha: float) -> str:
    count = alpha * scores.judged
    return f"{count:,.0f}" if count >= 3 else f"{count:.2g}"
