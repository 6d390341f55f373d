"""How large a table may be. Each check is made before the work that it guards."""

from collections.abc import Callable
from contextvars import ContextVar

from mvlib.errors import LimitError

MAX_FILE_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_VARIABLES = 500

# Empty cells cost nothing in a file, but as much as any other in memory.
MAX_SPARSE_CELLS = 10_000_000

ROOM: ContextVar[Callable[[int], None]] = ContextVar("room", default=lambda size: None)
"""A server's own check. It is given the bytes that a table will take, before they are taken, and may raise."""


def check_file_size(size: int, what: str = "file") -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"The {what} is larger than the limit of {MAX_FILE_BYTES / 2**20:,.0f} MB. Save fewer rows or columns."
        )


def check_unpacked_size(size: int) -> None:
    ROOM.get()(min(size, MAX_UNPACKED_BYTES))
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 2**30:g} GB. Save fewer rows or columns."
        )


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"The table has more than the limit of {MAX_ROWS:,} rows. Save a sample of the rows.")
    if columns > MAX_COLUMNS:
        raise LimitError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Delete the columns you do not need."
        )


def check_extent(rows: int, columns: int, *, cells: int) -> None:
    """Refuse a rectangle that is too large, or that only a few far-away `cells` hold open."""
    if rows * columns > max(MAX_SPARSE_CELLS, 10 * cells):
        raise LimitError(
            f"The table spans {rows:,} rows and {columns:,} columns, but is almost empty. "
            "Delete the cells that lie far from the rest, or copy the table into a new file."
        )
    check_shape(rows, columns)
    check_unpacked_size(8 * rows * columns)


def check_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise LimitError(f"{count:,} columns are selected, and at most {MAX_VARIABLES} can be analysed at once.")
