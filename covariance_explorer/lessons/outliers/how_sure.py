"""How far the limits can be trusted."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import headline, straightening, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts, judge
from covariance_explorer.live.markup import button, fraction, maths, table
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number, p_value, percent
from mvlib.notes import counted, listing
from mvlib.plot.text import fixed, html
from mvlib.stats.normality import Bulk
from mvlib.stats.outliers.limits import Beta, F
from mvlib.stats.outliers.scores import Scores
from mvlib.stats.outliers.textbook import ClassicalScores

MOST_SIMULATED = 5000  # rows in a sample
SIMULATED_ROWS = 50_000
SIMULATED_CELLS = 2_000_000


class FalseAlarms(NamedTuple):
    """The simulated shares of new rows that exceed each limit. A screen has none."""

    chi_squared: float
    f: float


NOT_SIMULATED = FalseAlarms(math.nan, math.nan)


def scene(view: View) -> FalseAlarms:
    verdicts.controls(view)
    common.generator(view, more=(s.N,))
    found = judge(view)
    if not found.assumes_gaussian:
        straightening.show(view, found)
        return NOT_SIMULATED
    view.layout(across=2, tall=0.68)
    if found.against:
        return _against_baseline(view, found)
    classical = found.results["classical"]
    _normality(view, found, found.results.get("robust", classical).scores)
    group, model = max(classical.models.items(), key=lambda item: item[1].n)
    rates = _simulate(view, model)
    for result in found.results.values():
        view.say("{} {}.", headline.method_name(result), result.sentence())
    headline.small_sample(view, classical)
    _formulas(view, found, group)
    return rates


def _against_baseline(view: View, found: Verdicts) -> FalseAlarms:
    """The limit depends on the baseline's rows alone, so it is they that are checked."""
    if found.fitted is None:
        view.lead("A saved baseline holds no rows, so it cannot be checked for being Gaussian.")
    else:
        _normality(view, found, found.fitted)
        view.say("That is a test of the baseline's rows.", tone="near")
    view.say("{}", headline.against_baseline(found), tone="near")
    view.say("{}", found.chosen.scores.how(), tone="near")
    model = max(found.chosen.models.values(), key=lambda model: model.n or 0)
    if model.n is None:
        raise mv.DataError("This baseline's mean and covariance were given, so its χ² limit needs no simulation.")
    return _simulate(view, model)


def _simulate(view: View, model: mv.Gaussian) -> FalseAlarms:
    n = min(model.n or 0, MOST_SIMULATED)
    samples = max(1, min(SIMULATED_ROWS // n, SIMULATED_CELLS // (n * model.rank)))
    simulation = mv.simulate(n, model.rank, samples)
    view.chart(plot.false_alarms(simulation, view[s.ALPHA]))
    rates = simulation.rates(view[s.ALPHA])
    return FalseAlarms(rates["χ²"][1], rates["F"][1])


@memo
def _bulk(data: Dataset, scores: Scores) -> tuple[Bulk, plot.Chart]:
    assert isinstance(scores, ClassicalScores)
    return scores.bulk, plot.qq(scores.bulk)


def _normality(view: View, found: Verdicts, scores: Scores) -> None:
    bulk, qq = _bulk(view.data, scores)
    view.chart(qq)
    test, data, aside = bulk.mardia, view.data, counted(bulk.set_aside, "gross outlier")
    if test.faults:
        effect = (
            "expect more false alarms than α says" if "heavy-tailed" in test.faults else "the limits are approximate"
        )
        view.lead("The bulk is {}, not Gaussian: {}.", listing(test.faults), effect)
    elif bulk.only_when_trimmed:
        view.lead("The rows look Gaussian enough without {}. If those are ordinary rows, the tails are heavy.", aside)
    else:
        few = ", though so few rows could hide much" if test.n < 100 else ""
        view.lead("The bulk looks Gaussian enough for these limits{}.", few)
    if test.faults:
        verdicts.offer_screen(view)
    if skewed := [name for name in data.variables if name in bulk.helped_by_log]:
        view.say("Taking the log of {} would help.", listing(skewed))
        view.show(button("Take the log", {s.LOG: (*view[s.LOG], *skewed)}, style="main"))
    cells = [
        ("Skewness", number(test.skewness), number(test.expected_skewness), p_value(test.skewness_p)),
        ("Kurtosis", number(test.kurtosis), number(test.expected_kurtosis), p_value(test.kurtosis_p)),
    ]
    view.side.append(table(["Mardia's test", "seen", "expected", "p-value"], cells))
    view.say(
        "The bulk is {}{}{}.{}",
        counted(len(bulk.t2), "row"),
        f", without {aside}" if bulk.set_aside else "",
        ", each measured within its group" if found.group else "",
        f" Mardia's measures use {test.n:,} evenly spaced ones." if test.n < len(bulk.t2) else "",
        tone="small",
    )


def _formulas(view: View, found: Verdicts, group: Hashable) -> None:
    classical, robust = found.results["classical"], found.results.get("robust")
    where, model = f" in {group}, the largest group" if found.group else "", classical.models[group]
    lines: dict[str, Beta | F] = {f"Classical, for a fitted row{where}": Beta(model.rank, model.n)}
    if mcd := robust and robust.models.get(group):
        lines |= {f"Robust, for the {mcd.n:,} rows kept in the fit": Beta(mcd.rank, mcd.n)}
        lines |= {"Robust, for the others": mcd.dropped_null}
    halves = fraction(maths("p"), 2), fraction(maths("n − p − 1"), 2)
    view.formula(
        "The limit of Hotelling's T²",
        maths("{} Beta_α ({}, {})", fraction(maths("(n − 1)^2"), maths("n")), *halves),
        key="This is for a row among the n that were fitted, in p variables. A share α of ordinary rows exceed it.",
    )
    intro = '<p class="small">The limits on T², each row at level {}. Beta and F are upper quantiles.</p>'
    view.below.append(html(intro, percent(classical.row_alpha)))
    for name, null in lines.items():
        n, p, limit = null.n, null.p, fixed(null.limit(classical.row_alpha), 3)
        if isinstance(null, Beta):
            formula = html("{} · Beta({}/2, ({} − {} − 1)/2)", fraction(f"({n:,} − 1)²", f"{n:,}"), p, f"{n:,}", p)
        else:
            formula = html(
                "{} · F({}, {})", fraction(f"{p}({n:,} + 1)({n:,} − 1)", f"{n:,}({n:,} − {p})"), p, f"{n - p:,}"
            )
            name += (
                ", raised below 1% for a small table" if limit != fixed(F(p, n).limit(classical.row_alpha), 3) else ""
            )
        line = '<div class="row"><span class="small">{}:</span><span class="formula">{} = <b>{}</b></span></div>'
        view.below.append(html(line, name, formula, limit))


TAB = Tab("sure", "How sure", scene)
