from urllib.parse import parse_qsl

import pytest

from covariance_explorer import lessons
from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import links
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.visit import Visit

lessons.load()


@pytest.fixture
def opened():
    """A visit from a link's query, on a tab, and perhaps with a file."""

    def open_link(query="", tab=None, file=None):
        visit = Visit(Session())
        parameters = dict(parse_qsl(query))
        if file:  # no link can open a file, so its settings are made one by one
            visit.session.open(file.name, file.read_bytes())
            for key, setting in SETTINGS.items():
                if key in parameters:
                    visit.session.set_text(setting, parameters[key])
        else:
            links.restore(visit.session, parameters)
        if tab:
            visit.show(tab)
        return visit

    return open_link
