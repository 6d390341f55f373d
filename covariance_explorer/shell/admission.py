"""Holding the reader to the server's memory budget while it opens one file."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from covariance_explorer.shell import budget
from mvlib import LimitError
from mvlib.data import limits

LEAST_NEED = 8 * budget.MB  # even a tiny file brings a session, its results and its frames
PARSER_NEED = budget.SMALL_NEED  # a parser's process with a small file, at the most
FILE_BYTES_PER_TABLE_BYTE = 2  # a first guess, until the reader knows more
ASK_AGAIN = 1.2  # a size that creeps up is checked again once it has grown by this factor

_BESIDE_THE_QUEUE = threading.Lock()
"""One small parser at a time need not wait for large jobs. Any others queue, or a class could start dozens at once."""


@contextmanager
def within_budget(file_size: int) -> Iterator[None]:
    """The reader says how large the table will be before it builds it. It must fit, and a large one waits its turn."""
    budget.require(LEAST_NEED)
    with ExitStack() as stack:
        admission = _Admission(file_size, stack)
        stack.callback(limits.ROOM.reset, limits.ROOM.set(admission.admit_table))
        stack.callback(limits.BEFORE_PARSER.reset, limits.BEFORE_PARSER.set(admission.admit_parser))
        stack.callback(limits.WHILE_PARSING.reset, limits.WHILE_PARSING.set(_check_parser))
        guess = file_size // FILE_BYTES_PER_TABLE_BYTE
        if guess > budget.LARGE:  # even decoding it needs room
            admission.admit_table(guess)
        yield


class _Admission:
    """Any lock that it takes is held until `stack` closes."""

    def __init__(self, file_size: int, stack: ExitStack) -> None:
        self._file_size = file_size
        self._stack = stack
        self._admitted = 0

    def admit_table(self, size: int) -> None:
        if size <= ASK_AGAIN * self._admitted:
            return
        if size > budget.LARGE:
            self._stack.enter_context(budget.queue())
        budget.admit(budget.ANALYSED * size, self._file_size)
        self._admitted = size

    def admit_parser(self) -> None:
        # Nobody waits for this lock, so its holder can safely go on to wait in the queue.
        if _BESIDE_THE_QUEUE.acquire(blocking=False):
            self._stack.callback(_BESIDE_THE_QUEUE.release)
        else:
            self._stack.enter_context(budget.queue())
        budget.require(PARSER_NEED)


def _check_parser(size: int) -> None:
    """Beyond the room that was made for it, a parser may take only what is free. A runaway costs others nothing."""
    if size > PARSER_NEED and budget.free() < 0:
        raise LimitError(limits.OUT_OF_MEMORY)
