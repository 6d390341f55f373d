"""What the app adds to Streamlit's server: the live view's files, its socket, its pulse and its downloads."""

import asyncio
import gzip
import hashlib
import importlib.resources
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.websockets import WebSocket, WebSocketDisconnect

from covariance_explorer.live.connection import BY_TOKEN, Connection
from mvlib import DataError, progress

PATIENCE = 0.02  # seconds a frame may keep the others waiting
PROGRESS = 0.2  # seconds between reports on a long job

_NO_STORE = {"Cache-Control": "no-store"}
_workers = ThreadPoolExecutor(64, "live")
_turn = asyncio.Lock()


@cache
def assets() -> dict[str, bytes]:
    """plotly.js comes from the installed package, so the app needs no other host."""
    files = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("assets").iterdir())}
    return files | {"plotly.js": (importlib.resources.files("plotly") / "package_data/plotly.min.js").read_bytes()}


@cache
def asset_path() -> str:
    """Relative to the app. It changes with the files, so browsers may keep them for good."""
    return f"app/static/live/{hashlib.sha256(b''.join(assets().values())).hexdigest()[:10]}/"


@cache
def compressed(name: str) -> bytes:
    return gzip.compress(assets()[name], 6)


async def asset(request: Request) -> Response:
    if (name := request.path_params["name"]) not in assets():
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(compressed(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)
    return Response(assets()[name], headers=headers, media_type=kind)


async def frames(socket: WebSocket) -> None:
    """Answers a live view directly. A Streamlit rerun alone costs more than a frame, and the browser more again."""
    await socket.accept()
    with suppress(WebSocketDisconnect):
        while (reply := await _answer(socket, await socket.receive_text())) is not None:
            await socket.send_bytes(reply)
        await socket.close()


async def _answer(socket: WebSocket, text: str) -> bytes | None:
    try:
        request = json.loads(text)
        view = BY_TOKEN[request["token"]]
    except ValueError, KeyError, TypeError:
        return None
    # Short jobs run one at a time, which is far quicker than threads that compete for the interpreter.
    async with _turn:
        await asyncio.sleep(0)  # lets the requests that have arrived queue up, so that all get their turn
        if (reply := view.answer_at_once(request)) is not None:
            return reply
        stages: list[str] = []
        job = asyncio.get_running_loop().run_in_executor(_workers, _answer_in_thread, view, request, stages)
        await asyncio.wait([job], timeout=PATIENCE)
    while not job.done():
        await asyncio.wait([job], timeout=PROGRESS)
        if not job.done():  # also a sign of life
            await socket.send_text(stages[-1] if stages else "Working")
    return job.result()


def _answer_in_thread(view: Connection, request: dict[str, Any], stages: list[str]) -> bytes:
    with progress.listen(stages.append):
        return view.answer(request)


async def pulse(request: Request) -> Response:
    view = BY_TOKEN.get(request.headers.get("x-token", ""))
    return JSONResponse({"known": False} if view is None else {"known": True} | view.pulse(), headers=_NO_STORE)


async def download(request: Request) -> Response:
    """The file is made for this request and sent as it is made, so none of it stays on the server."""
    try:
        view = BY_TOKEN[request.headers.get("x-token", "")]
        parts = await asyncio.get_running_loop().run_in_executor(_workers, view.download, request.path_params["number"])
    except KeyError, IndexError:
        return Response("The server no longer has this view. Wait for the page to reconnect.", 410, _NO_STORE)
    except DataError as error:
        return Response(str(error), 409, _NO_STORE)
    return StreamingResponse(
        iter(parts), headers=_NO_STORE | {"Content-Encoding": "identity"}, media_type="application/octet-stream"
    )
