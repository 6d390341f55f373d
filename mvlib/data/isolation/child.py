"""The child's side: it calls one parser for each request."""

import faulthandler
import os
from collections.abc import Callable
from importlib import import_module
from typing import IO, Any

from mvlib.data import limits
from mvlib.data.isolation.messages import IDLE_SECONDS, Message, receive, send
from mvlib.errors import DataError, LimitError


def serve(parser: str, requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer with the `read` function of the module `parser`, until the parent closes the pipe."""
    read = import_module(parser).read
    data = b""

    def limit_work() -> None:
        _end_after(limits.parser_seconds(len(data)) + IDLE_SECONDS)

    def ask_for_room(size: int) -> None:
        faulthandler.cancel_dump_traceback_later()  # on a server, the wait for a turn has no limit
        send(replies, Message({"size": size}, kind="room"))
        receive(requests)
        limit_work()

    limits.ROOM.set(ask_for_room)
    send(replies, Message({"pid": os.getpid()}, kind="ready"))
    while True:
        _end_after(IDLE_SECONDS)
        request = receive(requests)
        if request.parts:
            data = request.parts[0]
        limit_work()
        send(replies, answer(read, data, request.fields))


def answer(read: Callable[..., Message], data: bytes, options: dict[str, Any]) -> Message:
    """The parser's result, or the reason why there is none."""
    try:
        result = read(data, **options)
        limits.check_unpacked_size(sum(map(len, result.parts)))
    except LimitError as error:
        return Message({"text": str(error)}, kind="too large")
    except DataError as error:
        return Message({"text": str(error)}, kind="refused")
    except MemoryError:
        return Message({"text": limits.OUT_OF_MEMORY}, kind="too large")
    except BaseException:  # a panic in Rust is not an Exception
        return Message({}, kind="damaged")
    return result


def _end_after(seconds: float) -> None:
    """End this process even if its parent has died. Unlike a Python thread, this timer runs while C code hangs."""
    faulthandler.dump_traceback_later(seconds, exit=True)
