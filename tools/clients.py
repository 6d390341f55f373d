"""Users without a browser: the same websocket messages and uploads that a tab sends."""

import asyncio
import json
import struct
import time
import urllib.request
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol


class User:
    """One Streamlit session. `slide` moves ρ, in the explorer or in the plain app."""

    def __init__(self, url: str, stream: ClientConnection, stack: AsyncExitStack) -> None:
        self.url, self.stream, self.stack = url, stream, stack
        self.cookies = dict(header.split(";")[0].split("=", 1) for header in _set_cookies(stream))
        self.elements: dict[str, Any] = {}
        self.header: dict[str, Any] = {}
        self.parts: dict[str, bytes] = {}
        self.socket: ClientConnection | None = None
        self.session_id = ""
        self.received = self.seq = 0

    async def rerun(self, page: str = "", query: str = "", widget: Any = None) -> None:
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = page, query
        if widget:
            message.rerun_script.widget_states.widgets.append(widget)
        await self.stream.send(message.SerializeToString())
        while True:
            reply = await self._next()
            if reply.HasField("new_session"):
                self.session_id = reply.new_session.initialize.session_id
            element = reply.delta.new_element
            if kind := element.WhichOneof("type"):
                if kind == "exception":
                    raise RuntimeError("The page raised an exception.")
                if kind != "slider" or element.slider.label == "Correlation ρ":
                    self.elements[kind] = getattr(element, kind)
                if kind == "bidi_component":
                    self.header, self.parts = unpack(element.bidi_component.bytes)
            if reply.HasField("script_finished") and reply.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                return

    async def slide(self, rho: float, *, moving: bool = False) -> None:
        if not self.header:
            widget = BackMsg().rerun_script.widget_states.widgets.add(id=self.elements["slider"].id)
            widget.double_array_value.data.append(rho)
            return await self.rerun(widget=widget)
        began, size = time.perf_counter(), await self.change([("rho", f"{rho:.2f}")], moving=moving)
        if moving:  # the pace that assets/channel.js keeps
            await asyncio.sleep(max(0.014, size * self.header["msPerByte"] / 1000) - (time.perf_counter() - began))
        return None

    async def change(self, changes: Sequence[tuple[str, str]], *, moving: bool = False) -> int:
        """Send one request of the live view, and give the size of the reply."""
        if self.socket is None:
            address = f"{self.url.replace('http', 'ws')}/app/static/live/socket"
            self.socket = await self.stack.enter_async_context(
                connect(address, additional_headers=self._cookie(), **OPTIONS)
            )
        self.seq += 1
        request = {
            "token": self.header["token"],
            "client": "load",
            "seq": self.seq,
            "base": self.header["id"],
            "moving": moving,
        }
        await self.socket.send(json.dumps(request | {"changes": [(key, self.seq, text) for key, text in changes]}))
        while isinstance(reply := await self.socket.recv(), str):  # a report of progress
            pass
        self.header = unpack(reply)[0]
        self.received += len(reply)
        return len(reply)

    async def upload(self, name: str, content: bytes, page: str = "") -> None:
        """Needs a server with XSRF protection off, since this client keeps no cookie jar."""
        ask = BackMsg()
        ask.file_urls_request.request_id, ask.file_urls_request.session_id = "1", self.session_id
        ask.file_urls_request.file_names.append(name)
        await self.stream.send(ask.SerializeToString())
        while not (reply := await self._next()).HasField("file_urls_response"):
            pass
        urls, boundary = reply.file_urls_response.file_urls[0], uuid.uuid4().hex
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        headers = self._cookie() | {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        body = b"".join([head.encode(), content, f"\r\n--{boundary}--\r\n".encode()])
        request = urllib.request.Request(self.url + urls.upload_url, body, headers, method="PUT")
        await asyncio.to_thread(_fetch, request)
        widget = BackMsg().rerun_script.widget_states.widgets.add(id=self.elements["file_uploader"].id)
        widget.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self.rerun(page, widget=widget)

    async def download(self, number: int) -> int:
        """Fetch one of the view's files, and give its size."""
        address = f"{self.url}/app/static/live/download/{number}"
        request = urllib.request.Request(address, headers=self._cookie() | {"X-Token": self.header["token"]})
        return len(await asyncio.to_thread(_fetch, request))

    async def _next(self) -> Any:
        data = await self.stream.recv(decode=False)
        self.received += len(data)
        return ForwardMsg.FromString(data)

    def _cookie(self) -> dict[str, str]:
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}


OPTIONS: dict[str, Any] = {
    "max_size": None,
    "compression": None,
    "proxy": None,
    "ping_interval": None,
    "open_timeout": 120,
}


@asynccontextmanager
async def user(url: str, page: str = "", query: str = "") -> AsyncIterator[User]:
    async with AsyncExitStack() as stack:
        address = f"{url.replace('http', 'ws')}/_stcore/stream"
        stream = await stack.enter_async_context(connect(address, subprotocols=[Subprotocol("streamlit")], **OPTIONS))
        visitor = User(url, stream, stack)
        await visitor.rerun(page, query)
        yield visitor


def _fetch(request: urllib.request.Request) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return reply.read()


def _set_cookies(stream: ClientConnection) -> list[str]:
    """A proxy's cookie keeps a user on one replica."""
    return stream.response.headers.get_all("Set-Cookie") if stream.response else []


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The header and parts of a message of the live view."""
    end = 4 + struct.unpack_from("<I", data)[0]
    header, parts = json.loads(data[4:end]), {}
    for name, size in header["sizes"].items():
        parts[name], end = data[end : end + size], end + size
    return header, parts
