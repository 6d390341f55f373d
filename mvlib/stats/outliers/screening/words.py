"""What a screen did and found, in words."""

from collections.abc import Hashable, Iterable, Sequence

from mvlib.digits import as_written
from mvlib.notes import counted, listing
from mvlib.stats.covariance.student import DEGREES_OF_FREEDOM
from mvlib.stats.outliers.limits import ChiSquared
from mvlib.stats.outliers.scores import Scores
from mvlib.stats.outliers.screening.gross_causes import GrossCause
from mvlib.stats.outliers.screening.held_out import BLOCKS
from mvlib.stats.outliers.screening.model import ORDINARY, ScreenModel
from mvlib.stats.outliers.screening.tail import LEVELS, FittedTail

HEAVY = 1.5  # a limit that is this many times the Gaussian one is said to allow for heavy tails
MOST_CAUSES = 4
MOST_COLUMNS = 3  # in a headline
MOST_LISTED = 30  # in a methods paragraph


def further_causes(causes: Sequence[GrossCause]) -> list[str]:
    sentences = [cause.sentence for cause in causes[:MOST_CAUSES]]
    if rest := dict.fromkeys(cause.column for cause in causes[MOST_CAUSES:]):
        sentences.append(f"There are also gross values in {listing(rest, most=MOST_COLUMNS)}.")
    return sentences


def shared_blame(rows: int | None, column: str) -> str:
    """The number of `rows` is None if only some of them were looked at."""
    if rows is None:
        return f"Most of the worst rows have {column} far from what their other columns predict."
    return f"{rows:,} rows have {column} far from what their other columns predict."


def separate_group(size: int, within: Hashable, model: ScreenModel, cluster: int) -> str:
    shifts = model.sets_apart(cluster)
    shape = model.clusters[cluster].straightening
    first = model.names.index(next(iter(shifts)))
    if shape.scale[first] == 0:  # all its rows have one value there
        how = f"{model.names[first]} of {as_written(shape.median[first])}"
    else:
        sides = {
            "higher": [column for column, shift in shifts.items() if shift > 0],
            "lower": [column for column, shift in shifts.items() if shift <= 0],
        }
        how = ", and ".join(f"{side} {listing(names, most=MOST_COLUMNS)}" for side, names in sides.items() if names)
    where = "" if within is None else f" of {within}"
    verb = "belongs to" if size == 1 else "form"
    return f"{counted(size, 'row')}{where} {verb} a separate group, with {how}."


def how(scores: Scores, tail: FittedTail) -> str:
    steps = []
    if bent := len(_in_any(model.straightened for model in scores.models.values())):
        steps.append(f"{counted(bent, 'skewed column')} {'was' if bent == 1 else 'were'} straightened")
    if blanks := scores.judged_with_blanks:
        verb = "was" if blanks == 1 else "were"
        steps.append(f"{counted(blanks, 'row')} with blanks {verb} judged on the other cells")
    if _held_out(scores):
        limit = "the limit allows for neighbouring rows being alike"
    elif tail.limit(ORDINARY) > HEAVY * ChiSquared(tail.p).limit(ORDINARY):
        limit = "the limit allows for heavy tails"
    else:
        limit = "the limit is close to the Gaussian one"
    return f"{', '.join(steps or ['No column was straightened'])}, and {limit}."


def methods(scores: Scores, tail: FittedTail, *, far: int) -> list[str]:
    sentences = []
    if gross := int(scores.gross.sum()):
        sentences.append(
            f"We flagged {counted(gross, 'row')} for a gross value, beyond a wide gap in its sorted column, and kept "
            "such values out of the fit."
        )
    if far:
        sentences.append(f"We scored {counted(far, 'row')} as far, by plain T² or by the formula of a computed column.")
    sentences += _treatments(scores)
    source = "those" if scores.fitted.any() else "the baseline's"
    sentences += [
        f"Location and scatter came from a multivariate t distribution with {DEGREES_OF_FREEDOM} degrees of freedom, "
        "fitted by EM with a small ridge (Little 1988).",
        "The score was a row's squared Mahalanobis distance from the fit of the other rows, over its observed cells "
        f"({counted(scores.judged_with_blanks, 'row')} had missing cells).",
        f"The limit came from a scaled F({tail.p:.1f}, {tail.nu:.3g}) distribution fitted to the median and the "
        f"{LEVELS[0]:.0%} to {LEVELS[-1]:.0%} quantiles of {source} distances.",
    ]
    if _held_out(scores):
        sentences.append(
            f"Since the baseline's rows were autocorrelated, those distances were of {BLOCKS} consecutive blocks, each "
            "held out from the fit, and the variance of its slow directions was widened."
        )
    return sentences


def _treatments(scores: Scores) -> list[str]:
    sentences = ["The screen straightened no variable."]
    if bent := _in_any(model.straightened for model in scores.models.values()):
        sentences = [
            f"We straightened {counted(len(bent), 'skewed variable')} ({listing(bent, most=MOST_LISTED)}) by a shifted "
            "logarithm fitted to quantiles, with linear tails after Raymaekers & Rousseeuw (2021)."
        ]
    if sparse := _in_any(model.sparse_columns for model in scores.models.values()):
        sentences.append(
            f"Variables with mostly one value, or only two ({listing(sparse)}), stayed out of the covariance."
        )
    if derived := _in_any(model.derived_columns for model in scores.models.values()):
        sentences.append(f"Variables that follow from others ({listing(derived)}) stayed out of the covariance.")
    return [*sentences, *dict.fromkeys(note for model in scores.models.values() for note in model.notes)]


def _held_out(scores: Scores) -> bool:
    return any(model.held_out for model in scores.models.values())


def _in_any(groups: Iterable[list[Hashable]]) -> list[Hashable]:
    """The columns that any group's fit names, each once."""
    return list(dict.fromkeys(name for names in groups for name in names))
