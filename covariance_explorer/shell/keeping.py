"""Keeping a browser tab's session through a reload, a lost connection or a restart.

The `Session` on the server owns all state. The browser keeps its secret, by which the tab finds it again, and a
snapshot of the settings that hold nothing of an upload, for when the server has lost it.
"""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from covariance_explorer.live.settings import SETTINGS
from covariance_explorer.shell import budget, links
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.predictions import BEFORE
from covariance_explorer.shell.session import FILE, Session

KEEP_VARIABLE = "COVARIANCE_EXPLORER_KEEP_MINUTES"
LOST = "Your file is no longer loaded, because the server restarted or you were away too long. Drop it in again."
RESULTS_SECONDS = 120

_KEPT: dict[str, Session] = {}
"""The sessions that have files. Any other can be made again from its snapshot."""


def keep_minutes() -> float:
    return float(os.environ.get(KEEP_VARIABLE) or 30)


def seen(session: Session) -> None:
    session.last_seen = time.monotonic()
    if session.has_files or session.notices:
        _KEPT[session.secret] = session
    else:
        _KEPT.pop(session.secret, None)


def expire() -> None:
    """Drop the results of tabs that have gone, and after a while their files."""
    for session in budget.holders():
        absent = time.monotonic() - session.last_seen
        if absent <= min(RESULTS_SECONDS, 60 * keep_minutes()):
            continue
        with budget.if_unused(session) as unused:
            if unused:
                session.drop_results()
                if absent > 60 * keep_minutes() and _KEPT.pop(session.secret, None):
                    session.give_way(LOST)


def snapshot(session: Session) -> dict[str, Any]:
    scopes = [
        [
            scope,
            {key: SETTINGS[key].text(value) for key, value in values.items() if value != FILE or key != s.SOURCE.key},
        ]
        for scope, values in session.values.items()
        if (values or scope[0] == BEFORE) and scope != ("data", FILE)
    ]
    return {
        "secret": session.secret,
        "scopes": scopes,
        "files": bool(
            (session.upload and session.upload is not session.launched)
            or session.second
            or session.baseline
            or session.picture
        ),
    }


def resume(fresh: Session, text: str, link: Mapping[str, str], *, in_use: Callable[[Session], bool]) -> Session:
    """The session for a tab that had one before. `fresh` is the one that it was just given, and `link` its address.

    Raises ValueError for a malformed request. `in_use` tells whether a session still has a tab of its own.
    """
    request = json.loads(text)
    if not (isinstance(request, dict) and isinstance(request.get("secret"), str)):
        raise ValueError(text)
    old: Session | None = _KEPT.get(request["secret"])
    follows_link = not request.get("same") and links.names_a_view(link)
    if old and not follows_link and not in_use(old):
        session = old
    else:
        session = Session()
        session.page = fresh.page
        session.take_files(old or fresh)
        session.launched = fresh.launched
        if old and not in_use(old):
            session.notices = old.notices
            _KEPT.pop(old.secret, None)
        if follows_link:
            links.restore(session, link)
        elif old:
            session.values.update({scope: dict(values) for scope, values in old.values.items()})
        else:
            _restore(session, request.get("scopes"))
            if session.upload and request.get("private") and not request.get("files"):  # the launcher's file
                session.put(s.SOURCE, FILE)
        if request.get("files") and not old:
            session.notices.append(LOST)
    session.page, session.stale = fresh.page, True
    return session


def _restore(session: Session, scopes: Any) -> None:
    """What is malformed or outdated keeps its default."""
    with suppress(ValueError, TypeError, AttributeError):
        for names, texts in scopes[:200]:
            if not (scope := tuple(map(str, names))) or scope[-2:] == ("data", FILE):
                continue
            values = session.values[scope]
            for key, text in texts.items():
                with suppress(ValueError, KeyError, IndexError):
                    values[key] = SETTINGS[key].parse(text) if text else SETTINGS[key].default
