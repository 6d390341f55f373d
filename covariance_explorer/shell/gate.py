"""What happens to a request before Streamlit sees it: uploads are weighed, and mistyped addresses redirected."""

import asyncio
import re
import secrets
from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from covariance_explorer.shell import budget, internals
from covariance_explorer.shell.settings import PAGES
from covariance_explorer.shell.visit import visits
from mvlib import LimitError

_BELOW_A_PAGE = re.compile(rf"/({'|'.join(PAGES)})/([\w-]+)$")
PER_BYTE = 3.5  # the least memory that a file needs, to arrive and be read
TYPICAL = 8  # what a CSV file needs, through every page
_arriving = 0


async def handle(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http" and scope["method"] == "PUT" and (upload := internals.UPLOAD_PATH.search(scope["path"])):
        await _upload(app, scope, receive, send, upload["session"], upload["file"])
    elif scope["type"] == "http" and (below := _BELOW_A_PAGE.search(scope["path"])) and _is_mistyped(scope, below[2]):
        await RedirectResponse(f"../{below[1]}?path={quote(below[2])}")(scope, receive, send)
    else:
        await app(scope, receive, send)


def _is_mistyped(scope: Scope, rest: str) -> bool:
    """An address such as /regression/table would be a blank page. The app's own prefix may be named like a page."""
    return "text/html" in Headers(scope=scope).get("accept", "") and rest not in PAGES


async def _upload(app: ASGIApp, scope: Scope, receive: Receive, send: Send, session: str, file: str) -> None:
    global _arriving
    headers = Headers(scope=scope)
    visit = next((visit for visit in visits() if visit.streamlit_id == session), None)
    size = int(length) if (length := headers.get("content-length", "")).isdecimal() else 0
    if visit:
        visit.latest_upload = file
    try:
        needed = int(PER_BYTE * size) + _arriving
        if visit and TYPICAL * size > budget.LARGE and await asyncio.to_thread(budget.make_room, needed) < needed:
            await asyncio.to_thread(budget.admit, TYPICAL * size + _arriving, size)
    except LimitError as error:
        while (await receive()).get("more_body"):  # a browser shows no reply until it has sent everything
            pass
        if visit:
            visit.session.notices.append(f"The file of {size / budget.MB:,.0f} MB was not taken. {error}")
            visit.uploads_taken += 1
            visit.session.stale = True
        await Response(str(error), 413)(scope, receive, send)
        return
    _arriving += 2 * size
    try:
        await app(_vouched(scope) if _is_same_origin(headers) else scope, receive, send)
    finally:
        _arriving -= 2 * size


def _is_same_origin(headers: Headers) -> bool:
    """Whether the browser says that our own page sent it. No other site's page can set these headers."""
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return urlsplit(headers.get("origin", "")).netloc == headers.get("host")


def _vouched(scope: Scope) -> Scope:
    """In a frame on another site the browser withholds the XSRF cookie, whose purpose the origin serves as well."""
    token = secrets.token_hex(16).encode()
    others = [pair for pair in scope["headers"] if pair[0] not in (b"cookie", internals.XSRF_HEADER)]
    ours = [(b"cookie", internals.XSRF_COOKIE + b"=" + token), (internals.XSRF_HEADER, token)]
    return {**scope, "headers": others + ours}
