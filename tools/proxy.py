"""A loopback relay that delays and drops connections, as a poor network does."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple


class Relay(NamedTuple):
    url: str
    cut: Callable[[], object]
    """Breaks every open connection."""
    stalled: threading.Event
    """While it is set, connections stay open and carry nothing."""


@contextmanager
def relay(port: int, round_trip: float = 0) -> Iterator[Relay]:
    loop, writers, stalled = asyncio.new_event_loop(), set[asyncio.StreamWriter](), threading.Event()

    def deliver(sink: asyncio.StreamWriter, data: bytes) -> None:
        if not sink.is_closing():
            sink.write(data)

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        writers.add(sink)
        with suppress(ConnectionError):
            while data := await source.read(1 << 20):
                while stalled.is_set():
                    await asyncio.sleep(0.05)
                loop.call_later(round_trip / 2, deliver, sink, data)
        await asyncio.sleep(round_trip)
        sink.close()

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    def cut() -> None:
        while writers:
            writers.pop().transport.abort()

    async def close() -> None:
        listener.close()
        stalled.clear()
        cut()
        await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)

    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    listener = asyncio.run_coroutine_threadsafe(asyncio.start_server(connected, "127.0.0.1", 0), loop).result()
    try:
        url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        yield Relay(url, lambda: loop.call_soon_threadsafe(cut), stalled)
    finally:
        asyncio.run_coroutine_threadsafe(close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
