"""One memory budget for the server. Large jobs run one at a time, and each first makes sure of its room."""

import ctypes
import gc
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

import psutil
import pyarrow

from mvlib import LimitError

VARIABLE = "COVARIANCE_EXPLORER_MEMORY_MB"
MB = 2**20
SHARE = 0.85  # of what the host allows
LARGE = 4 * MB
WORKING = 2.5  # a job's memory, in sizes of its data
ANALYSED = 5  # a table's memory through every page, in sizes of its numbers
IDLE = 60  # seconds without an action, after which a user's file may give way


class Holder(Protocol):
    lock: threading.RLock
    last_used: float

    @property
    def file_bytes(self) -> int: ...

    def drop_results(self) -> None: ...

    def give_way(self) -> None: ...


HOLDERS: "WeakValueDictionary[str, Any]" = WeakValueDictionary()
_TURN = threading.RLock()
_HURRIED = ContextVar("hurried", default=False)
_FRAME: ContextVar[ExitStack] = ContextVar("frame")


@cache
def total() -> int:
    """In bytes: the setting, or else most of what the container or the machine allows."""
    if given := os.environ.get(VARIABLE):
        return int(float(given) * MB)
    allowed = [psutil.virtual_memory().total]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            root, name = (
                ("/sys/fs/cgroup/memory", "memory.limit_in_bytes") if controllers else ("/sys/fs/cgroup", "memory.max")
            )
            for folder in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    allowed.append(int(Path(root + str(folder), name).read_text()))
    return int(SHARE * min(allowed))


def free() -> int:
    return total() - psutil.Process().memory_info().rss


def queue() -> threading.RLock:
    """The lock that large jobs take in turn."""
    return _TURN


class TooLarge(Exception):
    """A large job came up in `small_jobs_only`."""


@contextmanager
def small_jobs_only() -> Iterator[None]:
    """For the event loop, where a wait would stop every user. A large job ends the block."""
    token = _HURRIED.set(True)
    try:
        with suppress(TooLarge):
            yield
    finally:
        _HURRIED.reset(token)


@contextmanager
def one_frame() -> Iterator[None]:
    """A turn taken inside is kept to the end. Half-made frames could not give way, and would fill the memory."""
    with ExitStack() as stack:
        stack.callback(_FRAME.reset, _FRAME.set(stack))
        yield


@contextmanager
def turn(size: int) -> Iterator[None]:
    """Hold this while working on `size` bytes of data. Raises LimitError if there is no room."""
    if size <= LARGE:
        yield
        return
    if _HURRIED.get():
        raise TooLarge
    with ExitStack() as own:
        _FRAME.get(own).enter_context(_TURN)
        if (room := make_room(int(WORKING * size))) < WORKING * size:
            raise LimitError(
                f"This view needs about {WORKING * size / MB:,.0f} MB, and the server has {max(room, 0) / MB:,.0f} MB "
                "free. Choose fewer rows or columns, or try again later."
            )
        yield


def admit(needed: int, file_size: int) -> None:
    """Raises LimitError unless there is room for a file that needs this much memory in all."""
    if needed > LARGE and (room := make_room(needed)) < needed:
        fits = max(room, 0) * file_size / needed / MB
        raise LimitError(
            f"It needs about {needed / MB:,.0f} MB of memory, and this server has room for {max(room, 0) / MB:,.0f} "
            f"MB. A file like it of up to {fits:.{0 if fits >= 10 else 1}f} MB would fit. Save fewer rows or columns, "
            "or run the app on your own computer."
        )


def make_room(needed: int) -> int:
    """Free memory until `needed` bytes are free, if that can be done, and give the most that can be had.

    Other users' results go first, since they can be computed again. Then go the files of idle users.
    """
    if free() >= needed or release() >= needed:
        return free()
    others = [one for one in sorted(holders(), key=lambda one: one.last_used) if not one.lock._is_owned()]
    for holder in others:
        with if_unused(holder) as unused:
            if unused:
                holder.drop_results()
        if release() >= needed:
            return free()
    idle = [one for one in others if time.monotonic() - one.last_used > IDLE and one.file_bytes > MB]
    if (possible := free() + sum(one.file_bytes for one in idle)) < needed:
        return possible
    for holder in idle:
        with if_unused(holder) as unused:
            if unused:
                holder.give_way()
        if release() >= needed:
            break
    return free()


def holders() -> list[Any]:
    """Unlike values(), this is safe while other threads add sessions."""
    return [holder for reference in HOLDERS.valuerefs() if (holder := reference())]


@contextmanager
def if_unused(holder: Holder) -> Iterator[bool]:
    """Hold its lock if nobody else does, and say whether that was so."""
    taken = holder.lock.acquire(blocking=False)
    try:
        yield taken
    finally:
        if taken:
            holder.lock.release()


def release() -> int:
    """Hand freed memory back to the system, which allocators otherwise keep."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
    return free()
