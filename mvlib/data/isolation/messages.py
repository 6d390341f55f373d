"""What passes between the two processes: JSON and plain bytes. Never pickle, which can run code."""

import json
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

IDLE_SECONDS = 60  # a child that is asked nothing for this long ends itself


class Message(NamedTuple):
    """`fields` can be written as JSON. `parts` are bytes of any length.

    | From | Kind | Meaning |
    | --- | --- | --- |
    | Child | ready | It has started. |
    | Parent | read | Call the parser with these fields. The first such message has the file as its part. |
    | Child | room | The parser is about to build so many bytes, and waits. |
    | Parent | go on | There is room for them. |
    | Child | result | What the parser returned. |
    | Child | refused, too large | The parser raised a `DataError` or a `LimitError`. |
    | Child | damaged | It raised anything else. |
    | Neither | crashed | It stands in for the reply of a child that has ended. |
    """

    fields: dict[str, Any]
    parts: Sequence[bytes] = ()
    kind: str = "result"


def send(pipe: IO[bytes], message: Message) -> None:
    sizes = [len(part) for part in message.parts]
    pipe.write(json.dumps([message.kind, message.fields, sizes]).encode() + b"\n")
    pipe.writelines(message.parts)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message:
    """Raises EOFError if the other process has ended."""
    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    kind, fields, sizes = json.loads(line)
    parts = [pipe.read(size) for size in sizes]
    if sum(map(len, parts)) < sum(sizes):
        raise EOFError
    return Message(fields, parts, kind)
