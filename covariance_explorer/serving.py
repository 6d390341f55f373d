"""The server: Streamlit with our routes, our gate and our housekeeping.

Under `server.runOnSave` Streamlit imports our modules anew after an edit, so each is looked up when it is used.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Route, WebSocketRoute

SWEEP = 5  # seconds
# Under app/static/, a path of Streamlit's own and so the likeliest to pass a host's proxy, and under any URL prefix.
LIVE = "/{prefix:path}app/static/live"


def _module(name: str) -> Any:
    return import_module(f"covariance_explorer.{name}")


def _endpoint(name: str) -> Callable[[Any], Any]:
    async def endpoint(connection: Any) -> Any:
        return await getattr(_module("live.server"), name)(connection)

    return endpoint


async def _gate(app: Any, *request: Any) -> None:
    await _module("shell.gate").handle(app, *request)


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP)
        try:
            _module("shell.housekeeping").sweep()
        except Exception:  # if it stopped, no file would ever be dropped
            logging.getLogger(__name__).exception("Housekeeping failed, and will be tried again.")


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    _module("shell.housekeeping").start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


def arguments(main: Callable[[], None], script: str) -> dict[str, Any]:
    """For `st.App`. Given a function it watches no files, which saves much work, but then cannot reload them."""
    _module("shell.internals").ignore_pages_folder()
    return {
        "script_path": script if st.get_option("server.runOnSave") else main,
        "routes": [
            Route(f"{LIVE}/pulse", _endpoint("pulse")),
            Route(f"{LIVE}/download/{{number:int}}", _endpoint("download")),
            Route(f"{LIVE}/{{version}}/{{name}}", _endpoint("asset")),
            WebSocketRoute(f"{LIVE}/socket", _endpoint("frames")),
        ],
        "middleware": [Middleware(lambda app: partial(_gate, app))],
        "lifespan": _lifespan,
    }
