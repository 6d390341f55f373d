"""The parent's side: it starts a child process for one file, and watches its memory and its time."""

import os
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self, cast

import psutil

from mvlib.data import limits
from mvlib.data.isolation.messages import IDLE_SECONDS, Message, receive, send
from mvlib.errors import DataError, LimitError

WATCH_SECONDS = 0.005  # between two looks at a child, which can fill only about 10 MB in that time
REUSE_SECONDS = IDLE_SECONDS / 2  # after this a child is replaced, well before it would end itself

CANNOT_START = (
    "This kind of file is read by a second Python process, which could not be started. "
    "Check that the requirements are installed, or save the table as CSV."
)
TOO_SLOW = "The file was still not read after {seconds:,.0f} seconds, so it is probably damaged. Save it again."

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # NumPy would start a thread for each core
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's own pool keeps what has been freed
}
_RUNNING: set[Process] = set()


class Parser:
    """One file, and the `read` function of the module `name`, which runs in a process that sees no other file.

    `damaged` is the message for a crash, or for any exception but a `DataError`.
    """

    def __init__(self, name: str, data: bytes, damaged: str) -> None:
        self._name = name
        self._data = data
        self._damaged = damaged
        self._process: Process | None = None
        self._asked_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, **options: Any) -> Message:
        """The result of `read(data, **options)`. After an error the process is gone, and a new call starts another."""
        try:
            return self._ask(options)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._process is not None:
            self._finalizer()
        self._process = None

    def _ask(self, options: dict[str, Any]) -> Message:
        if time.monotonic() - self._asked_at > REUSE_SECONDS:
            self.close()
        parts = []
        if self._process is None:
            limits.BEFORE_PARSER.get()()
            self._process = Process(self._name)
            self._finalizer = weakref.finalize(self, self._process.close)
            parts.append(self._data)
        self._asked_at = time.monotonic()

        seconds = limits.parser_seconds(len(self._data))
        reply = self._process.exchange(Message(options, parts, "read"), seconds)
        while reply.kind == "room":
            limits.check_unpacked_size(reply.fields["size"])
            reply = self._process.exchange(Message({}, kind="go on"), seconds)

        if reply.kind == "too large":
            raise LimitError(reply.fields["text"])
        if reply.kind == "refused":
            raise DataError(reply.fields["text"])
        if reply.kind != "result":
            raise DataError(self._damaged)
        return reply


class Process:
    """A child process that is ready to run the parser in the module `name`."""

    def __init__(self, name: str) -> None:
        # Not multiprocessing, which either forks a server full of threads or runs the user's script again.
        script = Path(__file__).with_name("start.py")
        try:
            self._popen = subprocess.Popen(
                [sys.executable, "-P", str(script), name, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | _ENVIRONMENT,
            )
        except OSError as error:
            raise DataError(CANNOT_START) from error
        self._requests = cast(IO[bytes], self._popen.stdin)
        self._replies = cast(IO[bytes], self._popen.stdout)
        self._talker = ThreadPoolExecutor(1)  # it waits on the pipes, so that the calling thread can watch
        try:
            # In a virtual environment on Windows, the process that was started is only a launcher.
            self._watched = psutil.Process(receive(self._replies).fields["pid"])
        except (EOFError, ValueError) as error:
            self.close()
            raise DataError(CANNOT_START) from error
        _RUNNING.add(self)

    def exchange(self, message: Message, seconds: float) -> Message:
        """The child's reply to a message. Raises DataError if it first takes too much memory or time."""
        deadline = time.monotonic() + seconds
        reply = self._talker.submit(self._talk, message)
        while wait([reply], WATCH_SECONDS).not_done:
            limits.check_parser_memory(self.memory())
            if time.monotonic() > deadline:
                raise DataError(TOO_SLOW.format(seconds=seconds))
        return reply.result()

    def memory(self) -> int:
        """In bytes, less the libraries that it shares with the parent, where the system tells those."""
        try:
            used = self._watched.memory_info()
        except psutil.Error:  # it has ended
            return 0
        return used.rss - getattr(used, "shared", 0)

    def close(self) -> None:
        _RUNNING.discard(self)
        self._popen.kill()
        self._popen.wait()
        self._talker.shutdown(wait=False)
        self._replies.close()
        with suppress(OSError):  # part of a request may be left unsent
            self._requests.close()

    def _talk(self, message: Message) -> Message:
        try:
            send(self._requests, message)
            return receive(self._replies)
        except EOFError, OSError, ValueError:
            return Message({}, kind="crashed")


def memory_of_parsers() -> int:
    """The bytes that all child processes hold now."""
    return sum(process.memory() for process in _RUNNING.copy())
