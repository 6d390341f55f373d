"""Dependence between two categorical variables: Otsu's cross coefficients."""

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.dependence import counts
from covariance_explorer.live.markup import maths
from covariance_explorer.live.settings import Text, parse_point
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number, percent
from mvlib.plot import style
from mvlib.plot.text import fixed


def _starts(session: Session) -> list[str]:
    return [str(name) for name in counts.chosen(View(session)).index]


START = Text("trip", "Start the trip at", "", scope="data", among=_starts)


def scene(view: View) -> None:
    chosen = counts.chosen(view)
    analysis = mv.correspondence(chosen)
    cross, (omega, theta) = analysis.table, (str(chosen.index.name), str(chosen.columns.name))
    names = [str(name) for name in cross.row_names or ()]
    start = names.index(view.pick(START, names))

    view.layout(across=2, tall=1.65)
    view.revision = f"{omega} {theta}"
    maps = [
        (cross.joint, "Joint table P", f"Down: {omega} (ω). Across: {theta} (θ).", False),
        (cross.s_rows, "Round trip S = P(ω′ | θ) · P(θ | ω)", "Across: the start ω. Down: the end ω′.", True),
        (cross.columns_given_rows, "Out: P(θ | ω)", "Each column adds up to 1.", True),
        (cross.rows_given_columns, "Back: P(ω′ | θ)", "Each column adds up to 1.", False),
        (cross.gamma_rows, "Γ = S · P(ω)", "Start and end together: symmetric.", True),
    ]
    for values, title, note, by_start in maps:
        chart = plot.heat_map(values, title, note, limit=float(values.to_numpy().max()), signed=False)
        if by_start:
            common.outline_column(chart, style.PROBE, start)
        view.chart(chart, click="cell" if by_start else None)
    view.chart(plot.correspondence_map(analysis, (omega, theta)))

    out, back, trip = (
        cross.columns_given_rows.iloc[:, start],
        cross.rows_given_columns.iloc[start],
        cross.s_rows.iloc[start, start],
    )
    share, via = float(cross.p[start].sum()), int(np.argmax(out.to_numpy() * back.to_numpy()))
    view.lead(
        'A round trip from <span class="probe">{}</span> returns {} of the time. With no dependence it would be {}.',
        names[start],
        percent(trip),
        percent(share),
    )
    view.say(
        "Take a case of {}, and note its {} θ. Then take a random case with that θ, and note its {} ω′. "
        "The likeliest way back is through {}: {} out × {} back. S adds up all such ways.",
        names[start],
        theta,
        omega,
        out.index[via],
        fixed(out.iloc[via]),
        fixed(back.iloc[via]),
    )
    inertia = float((analysis.correlations**2).sum())
    view.formula(
        "The total inertia",
        maths(
            "tr S − 1 = χ^2/n = {} / {} = <b>{}</b>",
            number(inertia * cross.total, 4),
            f"{cross.total:,.10g}",
            number(inertia),
        ),
        key="S holds the chances of each round trip, and tr sums its diagonal. χ² is Pearson's, for n cases.",
    )
    view.say(
        "The eigenvectors of S give the map, at the bottom. Its first axis reaches correlation √λ₁ = {}.",
        fixed(analysis.correlations[0]),
    )
    for note in analysis.notes:
        view.say("{}", note, tone="warn small")
    view.invite("click a column of S to start from another category.")


def _pick_start(session: Session, cell: str) -> None:
    names = mv.cross_coefficients(counts.chosen(View(session))).row_names or ()
    session[START] = str(names[int(parse_point(cell)[0])])


TAB = Tab("cross", "Cross coefficients", scene, {"cell": _pick_start})
