"""The order of the tour's steps, and the ways to move between them and on to the full pages."""

from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from covariance_explorer.lessons.tour import people, steps
from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import Whole, parse_point
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib.data.examples import EXAMPLES
from mvlib.plot.text import html


class Step(NamedTuple):
    title: str
    scene: Callable[[View], None]
    page: str
    """The page, and the `tab` of it, that has more on this."""
    tab: str = ""


STEPS = (
    Step("How unusual is one height?", steps.z_score, "data"),
    Step("Ordinary in each, odd in both", steps.two_variables, "overview"),
    Step("Covariance is an average area", steps.covariance, "covariance", "rows"),
    Step("Three numbers make an ellipse", steps.ellipse, "covariance"),
    Step("The variances are not enough", steps.diagonal_only, "distance", "verdicts"),
    Step("The Mahalanobis distance", steps.mahalanobis, "distance"),
    Step("Whitening makes it plain", steps.whitening, "whitening"),
    Step("Hotelling's T² and its limit", steps.hotelling, "outliers", "sure"),
    Step("How a cluster hides", steps.masking, "outliers"),
    Step("Now drop in your own table", steps.own_table, "overview"),
)
STEP = Whole("step", "Step", 1, 1, len(STEPS), scope="page")


def scene(view: View) -> None:
    step = STEPS[(at := int(view[STEP])) - 1]
    view.layout(across=1, tall=0.96, story=True)
    view.revision = str(at)
    step.scene(view)
    view.lead("{}", step.title)
    back = button("Back", "turn", at - 1, keys="ArrowLeft PageUp") if at > 1 else Markup()
    onward = button("Next", "turn", at + 1, style="main", keys="ArrowRight PageDown") if at < len(STEPS) else Markup()
    view.side.insert(
        0, html('<nav class="nav" aria-label="Tour"><span>Step {} of {}</span>{}{}</nav>', at, len(STEPS), back, onward)
    )
    view.show(button(f"Explore this on the {step.page.title()} page", "explore", style="link"))
    view.say("The data are {}. They are in the public domain.", EXAMPLES[people.SOURCE].credit, tone="small")


def _turn(session: Session, text: str) -> None:
    before = session[STEP]
    session.set_text(STEP, text)
    session[people.PERSON] = None  # each step's words describe where that person starts
    session.stale |= len(STEPS) in (before, session[STEP])  # the last step has Streamlit's uploader


def _move_height(session: Session, text: str) -> None:
    session[people.PERSON] = parse_point(text)[0], people.person(View(session))[1]


def _explore(session: Session, _: str) -> None:
    """Open the step's page on the same adults, with the purple person as its probe."""
    step, person = STEPS[int(session[STEP]) - 1], people.person(View(session))
    session.update({s.SOURCE: people.SOURCE, s.VARIABLES: people.COLUMNS, s.LOG: (), s.X: "", s.Y: "", s.PROBE: person})
    session.go(step.page, step.tab)


TAB = Tab("tour", "Tour", scene, {"turn": _turn, "height": _move_height, "explore": _explore})
