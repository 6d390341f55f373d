"""One memory budget for the server. Large jobs run one at a time, and each first makes sure of its room."""

import ctypes
import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

import psutil
import pyarrow

from mvlib import LimitError
from mvlib.data.isolation.parent import memory_of_parsers

VARIABLE = "COVARIANCE_EXPLORER_MEMORY_MB"
MB = 2**20
SHARE = 0.85  # of what the host allows
LARGE = 4 * MB  # of data: a job on more waits its turn
SMALL_NEED = 64 * MB  # idle users' files can nearly always make this much room
SMALLEST_ADVICE = MB / 10  # a smaller size that would fit is of no use to anyone
WORKING = 2.5  # a job's memory, in sizes of its data
ANALYSED = 5  # a table's memory through every page, in sizes of its numbers
IDLE = 60  # seconds without an action, after which a user's file may give way

BUSY = "The server has no memory to spare just now. Try again in a minute, or run the app on your own computer."

_CGROUP_V1_LIMIT = "/sys/fs/cgroup/memory{}/memory.limit_in_bytes"
_CGROUP_V2_LIMIT = "/sys/fs/cgroup{}/memory.max"


class Holder(Protocol):
    lock: threading.RLock
    last_used: float

    @property
    def has_files(self) -> bool: ...

    @property
    def file_bytes(self) -> int: ...

    def drop_results(self) -> None: ...

    def give_way(self) -> None: ...


HOLDERS: WeakValueDictionary[str, Any] = WeakValueDictionary()
_TURN = threading.RLock()
_HURRIED = ContextVar("hurried", default=False)
_FRAME: ContextVar[ExitStack] = ContextVar("frame")


@cache
def total() -> int:
    """In bytes: the setting, or else most of what the container or the machine allows."""
    given = os.environ.get(VARIABLE)
    if given:
        return int(float(given) * MB)
    return int(SHARE * min([psutil.virtual_memory().total, *_container_limits()]))


def _container_limits() -> list[int]:
    """The limits on Linux of this process's control groups, and of the groups above them."""
    found = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            pattern = _CGROUP_V1_LIMIT if controllers else _CGROUP_V2_LIMIT
            for folder in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    found.append(int(Path(pattern.format(folder)).read_text()))
    return found


def free() -> int:
    return total() - psutil.Process().memory_info().rss - memory_of_parsers()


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
    """Once a job in this block has its turn, no other user's large job runs until the block ends.

    Otherwise many frames could wait half made, each holding results that cannot be dropped.
    """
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
        needed = int(WORKING * size)
        room = make_room(needed)
        if room < needed:
            raise LimitError(
                f"This view needs about {needed / MB:,.0f} MB, and the server has {max(room, 0) / MB:,.0f} MB "
                "free. Choose fewer rows or columns, or try again later."
            )
        yield


def require(needed: int) -> None:
    """Raises LimitError unless there is room for something that a smaller file would need just as much."""
    if make_room(needed) < needed:
        raise LimitError(BUSY)


def admit(needed: int, file_size: int) -> None:
    """Raises LimitError unless there is room for a file that needs this much memory in all."""
    room = max(make_room(needed), 0)
    if room >= needed:
        return
    cause = f"It needs about {needed / MB:,.0f} MB of memory, and this server has room for {room / MB:,.0f} MB."
    fits = file_size * room / needed
    if fits < SMALLEST_ADVICE:
        raise LimitError(f"{cause} Save a smaller file, try again later, or run the app on your own computer.")
    decimals = 0 if fits >= 10 * MB else 1
    raise LimitError(
        f"{cause} A file like it of up to {fits / MB:.{decimals}f} MB would fit. "
        "Save fewer rows or columns, or run the app on your own computer."
    )


def make_room(needed: int) -> int:
    """Free memory until `needed` bytes are free, if that can be done, and give the most that can be had.

    Other users' results go first, since they can be computed again. Then go the files of idle users, however small.
    """
    if free() >= needed or release() >= needed:
        return free()
    others = [one for one in holders() if not one.lock._is_owned()]
    others.sort(key=lambda one: one.last_used)
    if _free_from(others, lambda one: one.drop_results(), needed):
        return free()

    idle = [one for one in others if one.has_files and time.monotonic() - one.last_used > IDLE]
    # Nobody loses a file for a large job that would not fit anyway. For a small one it is always worth trying.
    possible = free() + sum(one.file_bytes for one in idle)
    if needed > max(possible, SMALL_NEED):
        return possible
    _free_from(idle, lambda one: one.give_way(), needed)
    return free()


def _free_from(waiting: list[Holder], drop: Callable[[Holder], None], needed: int) -> bool:
    """Whether `needed` bytes came free. Holders go in batches that double, since `release` is slow."""
    done = 0
    while done < len(waiting):
        batch = waiting[done : 2 * done + 1]
        for holder in batch:
            with if_unused(holder) as unused:
                if unused:
                    drop(holder)
        done += len(batch)
        if release() >= needed:
            return True
    return False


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
