"""The uploader of the tour's last step."""

from covariance_explorer.lessons.tour.guide import STEP, STEPS
from covariance_explorer.shell import widgets
from covariance_explorer.shell.session import Session


def last_step(session: Session) -> None:
    def take(name: str, content: bytes) -> None:
        session.open(name, content)
        if not session.failed:
            session.go("overview")

    if session[STEP] == len(STEPS):
        widgets.drop_zone("Your table", take)
