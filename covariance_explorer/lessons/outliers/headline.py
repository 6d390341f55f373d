"""The answer, and whatever would change what the user does next. Overview and Outliers share it."""

import numpy as np
import pandas as pd
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons.outliers import baseline, not_measured, over_time, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.live.markup import Changes, button, maths, table, toned
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib.notes import counted
from mvlib.plot.text import fixed, html, short
from mvlib.stats import Rows
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.limits import Beta
from mvlib.stats.outliers.result import is_flagged
from mvlib.stats.outliers.scores import Scores
from mvlib.stats.outliers.screening.screen import FEWEST_IN_GROUP
from mvlib.stats.summaries import variance_explained
from mvlib.stats.time_order import follow_one_another
from mvlib.typing import Ints

EXPLAINS_MUCH = 0.25  # of the variance
LONGEST_FINDING = 240  # letters


def show(view: View, found: Verdicts) -> None:
    if found.against:
        _against_baseline(view, found)
        return
    result = found.chosen
    if found.assumes_gaussian:
        _textbook(view, found)
    else:
        view.lead("{}", describe.with_stop(result.sentence()))
        _qualify(view, result.scores)
    shift = over_time.shift_sentence(found.data) if view.session.real_data else ""
    if shift:  # a fit of all the rows may absorb a shift, so its count is not the answer
        view.lead("{}", shift)
        if not over_time.shift_is_flagged(found):
            view.say("A fit of the whole table takes the shift for normal.", tone="near")
        over_time.offer_baseline(view, found.data)
    shifted = list(found.data.shifts["column"]) if shift else []
    not_measured.offer(view, found, [*shifted, *result.scores.columns_named()])
    excess = describe.excess(result.scores, result.alpha)
    if found.assumes_gaussian and excess:
        poor_fit(view, excess)
    elif found.assumes_gaussian and view.session.real_data:
        _other_doubts(view, found)
    elif excess and not shift:
        view.say("{} Either many rows are unusual, or the table mixes several kinds of row.", excess, tone="warn near")
    _offer_groups(view, found, urgent=bool(excess))
    for note in list(dict.fromkeys(note for one in found.results.values() for note in one.scores.notes))[:3]:
        view.say("{}", note, tone="warn small")


def _qualify(view: View, scores: Scores) -> None:
    """What else the fit found, beside the headline, and how it was made."""
    for sentence in scores.findings():
        view.say("{}", short(sentence, LONGEST_FINDING), tone="near")
    view.say("{}", scores.how(), tone="near")


def formula(view: View, found: Verdicts) -> None:
    sentences = [
        "This is the squared Mahalanobis distance of a row x, with mean x̄ and covariance matrix Σ.",
        found.chosen.scores.definition,
        "About a share α of the flags may be false."
        if found.chosen.fdr
        else "The limit flags a share α of ordinary rows.",
    ]
    view.formula("Hotelling's T²", maths("T^2 = (x − x̄)^T Σ^−1 (x − x̄)"), key=" ".join(filter(None, sentences)))


def against_baseline(found: Verdicts) -> str:
    """The headline for new rows."""
    subject = found.data.title if found.own is None else "The other rows"
    return f"{short(subject, 40)}, against {short(found.against, 60)}: {describe.with_stop(found.new.sentence())}"


def within_baseline(found: Verdicts) -> list[str]:
    """What stands out among the baseline's own rows, if they are on show. It may not be a good baseline."""
    if found.own is None:
        return []
    own = found.chosen.take(np.arange(found.own.start, found.own.stop))
    return [f"In the baseline itself, {describe.with_stop(own.sentence())}", *own.scores.findings()]


def _against_baseline(view: View, found: Verdicts) -> None:
    result, own, data = found.chosen, found.own, found.data
    view.lead("{}", against_baseline(found))
    if data.shifts.size:
        view.say("{}", over_time.shift_sentence(data), tone="near")
    _qualify(view, found.new.scores)
    not_measured.offer(view, found, [*data.shifts["column"], *found.new.scores.columns_named()])
    if within := within_baseline(found):
        view.say("{}", " ".join(short(sentence, LONGEST_FINDING) for sentence in within), tone="near")
    in_time_order = found.assumes_gaussian and data.in_time_order
    if own and in_time_order and follow_one_another(data.rows.take(slice(own.start, own.stop))):
        view.say("Neighbouring rows are alike here, so that limit raises too many alarms.", tone="warn near")
        verdicts.offer_screen(view)
    if found.group:
        view.say("Each row is judged within its {}.", found.group, tone="small")
    for note in result.scores.notes[:3]:
        view.say("{}", note, tone="warn small")
    if own is None:
        for note in [*data.table.notes_on_codes(data.variables), *_file_notes(data)][:3]:
            view.say("{}: {}", short(data.title, 30), short(note, 200), tone="warn small")
    back = (
        button("Use the whole table", baseline.WHOLE, style="link")
        if own
        else button("Stop judging this file", {s.JUDGED: "rest"}, style="link")
    )
    view.show(back)


@memo
def _file_notes(data: Dataset) -> list[mv.Note]:
    return [*data.table.doubts, *data.table.notes_on_strays(data.variables)]


def _textbook(view: View, found: Verdicts) -> None:
    """Both counts are given, so that a cluster which masks itself cannot pass as "no outliers"."""
    classical, robust = found.results["classical"], found.results.get("robust")
    view.lead("{} {}.", method_name(found.chosen), found.chosen.sentence())
    if robust:
        other = classical if found.chosen is robust else robust
        masked = np.count_nonzero(is_flagged(robust) & ~is_flagged(classical))
        misses = f" The classical fit misses {masked:,} that the robust fit flags." if masked else ""
        view.say("{} {} flagged.{}", method_name(other), f"{found.count(other.scores.method):,}", misses, tone="near")
    else:
        view.say("<b>No robust verdict.</b> {}", found.obstacle, tone="warn")
        if isinstance(found.obstacle, mv.ExactFitError):
            _offer_remedies(view, found.obstacle)
    small_sample(view, classical)


def method_name(result: mv.Outliers) -> Markup:
    return toned("full" if result.scores.method == "classical" else "robust", f"{result.scores.method.title()}:")


def poor_fit(view: View, excess: str) -> None:
    view.say(
        "<b>One Gaussian does not fit these rows.</b> {} Screening allows for skew, heavy tails and groups.",
        excess,
        tone="warn near",
    )
    verdicts.offer_screen(view)


def _other_doubts(view: View, found: Verdicts) -> None:
    """A cluster or a skewed bulk can hide rows from a textbook test, so a low count is no proof that it fits."""
    failed = describe.failed_checks(found.chosen.scores, found.chosen.alpha)
    for sentence in failed:
        view.say("{}", sentence, tone="warn near")
    if failed or found.obstacle or found.in_excess:
        verdicts.offer_screen(view)


def _offer_groups(view: View, found: Verdicts, *, urgent: bool) -> None:
    if found.group:
        view.show(
            html("<span>Judged within {}.</span>", found.group),
            button("Undo", {verdicts.WITHIN: False}, style="link"),
            near=True,
        )
        return
    column, reason = _telling_group(found.data, found.chosen.scores)
    if column or (urgent and found.data.group and _large_groups(found.data, found.data.group)):
        if reason:
            view.say("{}", reason, tone="near")
        column = column or found.data.group
        changes: Changes = (
            {verdicts.WITHIN: True} if column == found.data.group else {s.GROUP: column, verdicts.WITHIN: True}
        )
        view.show(button(f"Judge within {short(column, 30)}", changes, style="main"), near=True)


@memo
def _telling_group(data: Dataset, scores: Scores) -> tuple[str | None, str]:
    """A group column that explains the separate group or much of the spread, and a sentence that says so."""
    candidates = [] if data.recipe else [name for name in data.table.categories[:10] if _large_groups(data, name)]
    apart = Rows(scores.apart.astype(float)[:, None])
    if apart.source.any():
        shares = {name: variance_explained(apart, data.table.analysed[name]) for name in candidates}
        if shares and shares[best := max(shares, key=shares.__getitem__)] > 0.7:
            return best, f"The column {best} explains the separate group."
    # A numeric column with few values is often a measurement, which would explain its own correlates.
    shares = {
        name: variance_explained(data.rows, data.table.analysed[name])
        for name in candidates
        if name not in data.variables
    }
    if shares and shares[best := max(shares, key=shares.__getitem__)] > EXPLAINS_MUCH:
        return best, f"The column {best} explains {shares[best]:.0%} of the spread."
    return None, ""


@memo
def _large_groups(data: Dataset, column: str) -> bool:
    """Whether most rows are in a group that is large enough for a fit of its own."""
    sizes = data.table.analysed[column].value_counts()
    return bool(sizes[sizes >= FEWEST_IN_GROUP].sum() > data.n / 2)


def by_group(view: View, found: Verdicts) -> None:
    """A table of the flags in each group."""
    if found.data.group and not found.data.recipe:
        codes, labels, sizes = _groups(found.data, found.chosen.scores)
        flags = np.bincount(codes[is_flagged(found.chosen)], minlength=len(labels))
        order = [k for k in np.argsort(-flags, kind="stable") if sizes[k]]
        cells = [(short(labels[k], 30), f"{sizes[k]:,}", f"{flags[k]:,}") for k in order[:8]]
        if rest := order[8:]:
            cells.append((counted(len(rest), "other"), f"{sizes[rest].sum():,}", f"{flags[rest].sum():,}"))
        view.side.append(table([found.data.group, "judged", "flagged"], cells))


@memo
def _groups(data: Dataset, scores: Scores) -> tuple[Ints, list[object], Ints]:
    """Each row's group as a code; and for each code, its label and its number of rows with a verdict."""
    codes, labels = pd.factorize(data.table.analysed[data.group])
    codes = np.where(codes < 0, len(labels), codes)
    return codes, [*labels, "(no group)"], np.bincount(codes[~np.isnan(scores.t2)], minlength=len(labels) + 1)


def _offer_remedies(view: View, tie: mv.ExactFitError) -> None:
    data = view.data
    if tie.support:
        view.show(button(f"Use support {tie.support}", {verdicts.SUPPORT: str(tie.support)}))
    rest = tuple(
        column for column, name in zip(data.variables, data.names, strict=True) if name not in tie.columns[-1:]
    )
    if 0 < len(tie.columns) < len(data.names):
        view.show(button(f"Leave out {short(tie.columns[-1], 30)}", {s.VARIABLES: rest}))


def small_sample(view: View, classical: mv.Outliers) -> None:
    null = classical.scores.nulls[0]
    if (
        len(classical.models) == 1
        and isinstance(null, Beta)
        and mv.t2_limit(null.p, alpha=classical.row_alpha) > null.maximum
    ):
        view.say(
            "n is too small for any row to exceed the usual χ² limit: among {} rows, T² is at most (n − 1)²/n = {}. "
            "The exact limit used here is just below that, so only a gross outlier can be flagged.",
            null.n,
            fixed(null.maximum),
            tone="warn small",
        )
