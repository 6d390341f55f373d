"""The tour's steps. Each has one picture, one gesture and at most one formula, and explains every word it brings in."""

import math
from dataclasses import replace

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import formulas
from covariance_explorer.lessons.tour import people
from covariance_explorer.lessons.tour.people import PERSON, model, person
from covariance_explorer.live.markup import fraction, maths, matrix, toned
from covariance_explorer.live.settings import Number, Whole, geometric_stops
from covariance_explorer.live.view import handle
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.digits import number, percent
from mvlib.plot import geometry, marks, style
from mvlib.plot.chart import axis, plane
from mvlib.plot.text import fixed, html
from mvlib.stats.outliers.result import is_flagged

MOVES = "at the start", "moved", "turned", "squeezed", "turned back"
DRAWN = Whole("people", "Rectangles drawn", 20, 1, 200, stops=geometric_stops(1, 200, whole=True), scope="page")
INSIDE = Number("inside", "Size, as a percentage to hold", 0.5, 0.1, 0.99, 0.01, show=percent, scope="page")
CROSS = Number("cross", "Off-diagonal numbers", 0.0, 0, 1, 0.01, show=percent, scope="page")
STAGE = Number("stage", "Whitening", 0.0, 0, 4, 0.01, show=lambda t: MOVES[math.ceil(t)], scope="page")
RATE = Number(
    "rate", "Share to flag, α", 0.01, 0.001, 0.2, stops=geometric_stops(0.001, 0.2), show=percent, scope="page"
)
CROWD = Whole("crowd", "Made-up people", 3, 1, 50, scope="page")
PURPLE = toned("probe", "purple person")


def z_score(view: View) -> None:
    height, mean, spread = person(view)[0], model().mean[0], model().std[0]
    bars = plot.histogram(people.values()[:, 0])
    top = 1.15 * bars.layout["yaxis"]["range"][1]
    axes = axis(people.NAMES[0], people.HEIGHTS), axis("number of adults", (0, top))
    chart = plane("The heights of 400 adults", "A taller bar means more people of that height.", *axes).add(
        marks.boxes(mean - 2 * spread, mean + 2 * spread, 0, top, style.DIAGONAL, 0.07),
        marks.label(mean + 2 * spread, 0.75 * top, "ordinary ", style.DIAGONAL, "middle left"),
        *bars.traces,
        marks.line([mean, mean], [0, top]),
        marks.label(mean, 0.95 * top, "mean ", style.FULL, "middle left"),
        marks.line([mean, mean + spread], [0.92 * top] * 2, style.DIAGONAL, 4),
        marks.label(mean, 0.93 * top, " standard deviation", style.DIAGONAL, "top right"),
        marks.line([height, height], [0, top / 2], style.PROBE),
    )
    grip = handle("height", (height, top / 2), PERSON.label, style.PROBE, only_x=True)
    view.chart(plot.probe(chart, height, top / 2), grip)
    view.tell(
        'These adults have a <span class="full">mean</span>, or average, height of {} cm. People typically differ '
        'from it by about {} cm, which is the <span class="diagonal">standard deviation</span>. A <b>z-score</b> '
        "counts how many of those someone is from the mean, and between −2 and 2 is ordinary.",
        fixed(mean, 0),
        fixed(spread, 0),
    )
    view.invite("the purple marker is a person. Drag it left and right, out of the ordinary range.")
    view.formula("The z-score", maths("z = {}", formulas.z_score(height, mean, spread)))


def two_variables(view: View) -> None:
    (x0, y0), (x1, y1) = (model().mean + side * 2 * model().std for side in (-1, 1))
    chart = people.scatter().add(
        marks.boxes(x0, x1, y0, y1, style.DIAGONAL, 0.05, 2, "dash"),
        marks.label((x0 + x1) / 2, y0, "ordinary in each", style.DIAGONAL, "bottom center"),
    )
    people.show(view, plot.probe(chart, *person(view)), "Height and weight", "Each dot is one adult.", drag=True)
    view.tell(
        'Now add weight. Inside the <span class="diagonal">box</span>, both z-scores are ordinary. Yet its top left '
        "corner is almost empty, because few people are both that short and that heavy."
    )
    view.invite("drag the {} to each corner of the box. Which corners have company?", PURPLE)
    scores = map(formulas.z_score, person(view), model().mean, model().std, strict=True)
    view.formula(
        "Two z-scores", *(maths("z_{} = {}", *pair) for pair in zip(("height", "weight"), scores, strict=True))
    )


def covariance(view: View) -> None:
    chart = plot.rectangles(people.cloud(), model(), count=int(view.slider(DRAWN)))
    people.show(view, chart, "A rectangle for each person", "Only some of them are drawn.")
    view.tell(
        "Draw a rectangle from the point of mean height and mean weight to each person. "
        'Its area counts as <span class="positive">positive</span> for someone tall and heavy, or short and '
        'light, and as <span class="negative">negative</span> otherwise. The average area is the <b>covariance</b>, '
        "and it is positive because height and weight tend to rise together."
    )
    view.invite("slide to draw more rectangles. Which colour wins?")
    areas = (people.values() - model().mean).prod(axis=1)
    plus, minus = (number(abs(areas[side].sum())) for side in (areas > 0, areas < 0))
    total = html("{} − {}", toned("positive", plus), toned("negative", minus))
    view.formula(
        "The covariance",
        html("{} = <b>{}</b>", fraction(total, f"{len(areas)} − 1"), number(model().cov[0, 1])),
        key="On top are the positive and the negative areas of all 400, each added up. Dividing by one fewer is a "
        "standard small correction.",
    )


def ellipse(view: View) -> None:
    shape = model().ellipse(level := view.slider(INSIDE))
    inside = np.mean(model().squared_distance(people.values()) <= shape.radius_sq)
    chart = people.scatter().add(*people.mean(), *marks.contour(shape, f"drawn for {percent(level)}", fill=0.08))
    people.show(
        view,
        chart,
        "The covariance ellipse",
        f"It holds {inside:.0%} of these adults. Real data never match it exactly.",
    )
    view.tell(
        "A <b>variance</b> is a standard deviation, squared. The two variances and the covariance go in a small table, "
        'or matrix, called Σ (“sigma”). It describes an oval, or <span class="full">ellipse</span>: the '
        "variances set its width and height, and the covariance tilts it."
    )
    view.invite("slide to grow the ellipse. Its shape never changes.")
    view.formula(
        "The covariance matrix",
        matrix("Σ", model().cov, tone="full"),
        key="The variances run from top left to bottom right, on the diagonal. The covariance stands off it, twice.",
    )


def diagonal_only(view: View) -> None:
    d, naive = people.offset(view), model().diagonal()
    d2, (x, y) = float(naive.squared_distance(person(view))), model().mean + d * (-1, 1)
    chart = people.scatter().add(
        *people.mean(),
        *marks.contour(naive.ellipse().at(max(d2, 1e-6)), "equally far", style.DIAGONAL, dash="dash", below=True),
        marks.dots([x], [y], style.PROBE, 12, "diamond-open"),
        marks.label(x, y + 5, "mirror image", style.PROBE),
    )
    note = "Every point on the dashed curve gets the same number."
    people.show(view, plot.probe(chart, *person(view)), "A distance that ignores the tilt", note, drag=True)
    view.tell(
        "How far is someone from the mean, in height and weight at once? A first try squares each difference, divides "
        'it by its variance, and adds. But <span class="diagonal">this distance</span> finds a short, heavy person no '
        "stranger than a tall, heavy one."
    )
    view.invite("drag the {}. Their mirror image always gets the same number.", PURPLE)
    terms = (
        fraction(maths("({})^2", toned("probe", fixed(gap, 1))), toned("diagonal", number(variance)))
        for gap, variance in zip(d, model().cov.diagonal(), strict=True)
    )
    view.formula(
        "The distance squared, by the variances", html('{} + {} = <b class="diagonal">{}</b>', *terms, fixed(d2))
    )


def mahalanobis(view: View) -> None:
    share, d = view.slider(CROSS), people.offset(view)
    chart = plot.three_steps(people.cloud(), model(), person(view), fade=share, plain=False)
    note = "Each curve joins the points that are as far as the purple person."
    people.show(view, chart, "A distance that follows the tilt", note)
    view.tell(
        "The remedy is to divide by the whole matrix Σ, which is written as multiplying by Σ⁻¹, its inverse. Its "
        "numbers off the diagonal add distance across the tilt of the dots, and take some away along it. The result is "
        "the squared <b>Mahalanobis distance</b>, D²."
    )
    view.invite("slide to bring in those off-diagonal numbers. The curve tilts to fit the dots.")
    before, now = (float(d @ geometry.faded_precision(model(), part) @ d) for part in (0, share))
    line = '<span class="diagonal">{}</span> {} <span class="full">{} = <b>{}</b></span>'
    view.formula(
        "The squared Mahalanobis distance",
        maths('D^2 = <span class="probe">d</span>^T <span class="full">Σ^−1</span> <span class="probe">d</span>'),
        html(line, fixed(before), "−" if now < before else "+", fixed(abs(now - before)), fixed(now)),
        key="d lists the person's two differences from the mean, and dᵀ is that list as a row. In numbers, D² is the "
        f"last step's answer plus what the tilt adds{'' if share == 1 else ', once the slider is at 100%'}.",
    )


def whitening(view: View) -> None:
    t = view.slider(STAGE, play=6)
    chart = plot.whitening_steps(people.cloud(), model(), "zca", t)
    stage = geometry.whitening_stage(model(), "zca", t)
    arm = np.array([stage.centre, stage.apply(np.array(person(view)))])
    for name, title in zip(("xaxis", "yaxis"), people.NAMES, strict=True):
        chart.layout[name]["title"]["text"] = title if t <= 1 else f"whitened {title[:6]}" if t == 4 else " "
    chart = replace(
        chart,
        title=f"The same adults: {STAGE.show(t)}",
        note="Colours and a grid show how the dots move.",
    )
    view.chart(plot.probe(chart.add(marks.curve(arm, style.PROBE)), *arm[1]))
    view.tell(
        "There is another way to see it. Move, turn and squeeze the cloud of dots until it is round, which is called "
        "<b>whitening</b>. The Mahalanobis distance is then just the plain distance that a ruler would measure."
    )
    view.invite("press Play, and watch the purple line to the mean.")
    (across, up), d2 = arm[1] - arm[0], model().squared_distance(person(view))
    sides = (toned("probe", fixed(side, 2 if t > 2.5 else 1)) for side in (across, up))
    view.formula(
        "Plain squared distance",
        maths("({})^2 + ({})^2 = <b>{}</b>", *sides, number(across**2 + up**2)),
        key=f"Across and up, by Pythagoras. It ends at the Mahalanobis D², {number(d2)}.",
    )


def hotelling(view: View) -> None:
    verdict = people.classical().at(view.slider(RATE))
    flagged, t2 = is_flagged(verdict), model().squared_distance(person(view))
    limit = marks.contour(model().ellipse().at(verdict.limit), f"limit {fixed(verdict.limit, 1)}", below=True)
    chart = plot.probe(people.scatter(people.cloud().marked(flagged)).add(*limit), *person(view))
    people.show(view, chart, "Who is too far?", f"× marks the {flagged.sum()} of 400 adults beyond the limit.")
    view.tell(
        "When the mean and Σ come from the data, D² is called <b>Hotelling's T²</b>. Anyone beyond a "
        '<span class="full">limit</span> is <span class="flagged">flagged</span> as an outlier, and is worth a look. '
        "The limit is set so that only a share α (“alpha”) of ordinary people should be flagged."
    )
    view.invite("slide α. To flag fewer ordinary people, the limit must widen.")
    line = 'T^2 = <b class="probe">{}</b> {} <span class="full">{}</span>'
    view.formula(
        "Hotelling's T² of the purple person",
        maths(line, fixed(t2, 1), ">" if t2 > verdict.limit else "≤", fixed(verdict.limit, 1)),
        key=f"That is {'beyond' if t2 > verdict.limit else 'within'} the limit, which comes from a formula for data "
        "whose bars form a symmetric bell. Weights trail off upwards, so the share flagged here is not quite α.",
    )


def masking(view: View) -> None:
    count, real = int(view.slider(CROWD)), people.values()
    crowd = np.random.RandomState(0).normal((143, 152), (1.5, 3.5), (int(CROWD.high), 2))[:count]
    rows = np.vstack([real, crowd])
    usual, robust = mv.outliers(rows), mv.outliers(rows, robust=True)
    flagged = is_flagged(usual)
    chart = people.scatter(people.cloud(rows).marked(flagged)).add(
        *marks.contour(usual.model.ellipse().at(usual.limit), "T² limit", below=True),
        *marks.contour(robust.model.ellipse().at(robust.limit), "robust limit", style.ROBUST, dash="dashdot"),
        marks.label(143, 165, "made up", style.DATA),
    )
    people.show(view, chart, "A cluster hides", "× marks those whom T² flags.")
    view.tell(
        'Outliers count towards the mean and Σ too. A cluster of them stretches the <span class="full">limit</span> '
        'until they are inside it, which is called <b>masking</b>. A <span class="robust">robust</span> limit is '
        "drawn from the densest part of the cloud alone, and is not fooled."
    )
    view.invite("slide to add made-up people at the top left.")
    caught = (int(is_flagged(one)[len(real) :].sum()) for one in (usual, robust))
    line = 'Of the {} made up, T² flags <b class="full">{}</b> and the robust limit <b class="robust">{}</b>.'
    view.say(line, count, *caught, tone="near")


def own_table(view: View) -> None:
    chart = people.scatter(people.cloud().marked(is_flagged(people.screened())))
    people.show(view, chart, "The same adults, screened", "× marks those who still stand out.")
    view.tell(
        "All of this works for any number of columns of measurements. Real tables also have blanks, and columns "
        "that trail off to one side, as weight does. So the app <b>screens</b> them: it straightens such columns by "
        "rescaling them, and gives each row a robust T², called its score."
    )
    view.invite("drop in a spreadsheet (Excel or CSV) above, with a row for each person or thing.")
