"""Share links: settings to and from a query string."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import mvlib as mv
from covariance_explorer.live.settings import SETTINGS, Edits, RowSet, Setting
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from mvlib.data.generate import parse_matrix
from mvlib.notes import listing
from mvlib.plot.text import short

_ALWAYS: set[Setting[Any]] = {s.SOURCE, s.TAB, s.VARIABLES, s.LOG, s.LABEL, s.GROUP}
# Other sites add the first four. Released links may hold the last, which never changed what a link showed.
_IGNORED = ("utm_", "embed", "fbclid", "gclid", "codes")
LONGEST = 1500  # characters of one list; servers refuse much longer addresses


def query(session: Session, used: Collection[Setting[Any]]) -> str:
    """The settings that reproduce a view, less defaults. Of an uploaded file, not even a column name goes in."""
    wanted = _ALWAYS.union(used, s.GENERATOR if session[s.SOURCE] == "gen" else ()) - set(_too_long(session, used))
    if session.private:
        wanted = {setting for setting in wanted if setting.scope != "data"} - {s.SOURCE, *s.GENERATOR}
    # An address with no settings would open the file again, or the page's own example.
    named = {s.SOURCE} if session.upload or session.page in s.OPENS_ON else set()
    pairs = {
        key: setting.text(session[setting])
        for key, setting in SETTINGS.items()
        if setting in wanted and (session[setting] != session.default(setting) or setting in named)
    }
    if _implies_half(session) and not session.private:
        with suppress(mv.DataError):
            pairs[s.LAST.key] = str(session.data.n)
    return urlencode(pairs, safe=",:()")


def _implies_half(session: Session) -> bool:
    """In a link to the New rows tab, no `k` means half the rows, as it always has."""
    return session[s.TAB] == "new" and session[s.JUDGED] == "rest" and not session[s.LAST]


def caveat(session: Session, used: Collection[Setting[Any]]) -> str:
    """What a copied link leaves out."""
    if session.page == "tour":
        return ""
    if session.private or (s.JUDGED in used and session[s.JUDGED] != "rest" and session.has_files):
        return "Your file is not in the link" + (": it opens on generated data." if session.private else ".")
    dropped = [setting.label.lower() for setting in _too_long(session, used)]
    return f"Too many for a link, and not in it: {listing(sorted(dropped))}." if dropped else ""


def names_a_view(parameters: Collection[str]) -> bool:
    """An address with no settings opens whatever file there is. Any other opens what it says."""
    return any(key in SETTINGS for key in parameters)


def restore(session: Session, parameters: Mapping[str, str]) -> None:
    """Apply a link. What cannot be used keeps its default, and a notice names it."""
    refused = [key for key in parameters if key not in SETTINGS and not key.startswith(_IGNORED)]
    if names_a_view(parameters):
        session[s.SOURCE] = "gen"
    elif session.page in s.OPENS_ON and not session.private:
        session[s.SOURCE] = s.OPENS_ON[session.page]
    given = [setting for key, setting in SETTINGS.items() if key in parameters]  # the source comes first
    for check in (_parse, _check_against_data):
        for setting in given:
            try:
                check(session, setting, parameters[setting.key])
            except ValueError:
                session.put(setting, session.default(setting))
                refused.append(setting.key)
    with suppress(mv.DataError):
        if _implies_half(session) and not session.private:
            session.put(s.LAST, max(session.data.n // 2, min(len(session.data.names) + 2, session.data.n)))
        elif session[s.LAST] == session.data.n:
            session.put(s.LAST, 0)
    if refused:
        shown = listing((short(f"{key}={parameters[key]}", 30) for key in refused), most=6)
        session.notices.append(f"Part of this link could not be used, so the default is shown instead: {shown}.")


def _parse(session: Session, setting: Setting[Any], text: str) -> None:
    session.put(setting, setting.parse(text) if text else session.default(setting))
    if setting is s.MATRIX:
        mv.Gaussian(0, parse_matrix(session[s.MATRIX]))


def _check_against_data(session: Session, setting: Setting[Any], text: str) -> None:
    """Raises ValueError if the setting names a column or a row that is not there."""
    given, valid = session[setting], session.valid(setting)
    if valid != given and (
        not valid or len(valid) < len(given) if isinstance(valid, tuple) else valid == session.default(setting)
    ):
        raise ValueError(text)
    session.put(setting, valid)


def _too_long(session: Session, used: Collection[Setting[Any]]) -> list[Setting[Any]]:
    lists: list[Setting[Any]] = [setting for setting in used if isinstance(setting, RowSet | Edits)]
    return [setting for setting in lists if len(setting.text(session[setting])) > LONGEST]
