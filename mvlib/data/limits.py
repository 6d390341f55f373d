"""How large a table may be. Each check is made before the work that it guards."""

from collections.abc import Callable
from contextvars import ContextVar

from mvlib.errors import LimitError
from mvlib.width import MAX_VARIABLES as MAX_VARIABLES
from mvlib.width import check_variables as check_variables

MB = 2**20
GB = 2**30

MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = GB
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000

# Empty cells cost nothing in a file, but as much as any other in memory.
MAX_SPARSE_CELLS = 10_000_000
MAX_CELLS_PER_FILLED = 10
CELL_BYTES = 8  # a float64

MAX_PARSER_BYTES = 2 * GB  # a parser holds a table both as it is stored and as it is handed over
PARSER_SECONDS = 20  # for a small file on a busy machine
PARSER_SECONDS_PER_MB = 3  # several times what the slowest format, ODS, takes

OUT_OF_MEMORY = (
    "Reading the file takes more memory than there is room for. Save a smaller file. "
    "In a workbook, delete any cells that lie far from the rest."
)

# A server adds its own checks here. Each may wait, or raise LimitError.
ROOM: ContextVar[Callable[[int], None]] = ContextVar("room", default=lambda size: None)
"""Is given the bytes that a table will take, before they are taken."""
BEFORE_PARSER: ContextVar[Callable[[], None]] = ContextVar("before_parser", default=lambda: None)
"""Is called before a parser's process starts."""
WHILE_PARSING: ContextVar[Callable[[int], None]] = ContextVar("while_parsing", default=lambda size: None)
"""Is given the bytes that a parser's process holds, again and again. It must not wait, since the process runs on."""


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"The file is larger than the limit of {MAX_FILE_BYTES / MB:,.0f} MB. Save fewer rows or columns."
        )


def check_packed_file_size(size: int) -> None:
    """For the file inside a gzip or zip archive."""
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"The unpacked file is larger than the limit of {MAX_FILE_BYTES / MB:,.0f} MB. Save fewer rows or columns."
        )
    check_unpacked_size(size)


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / GB:g} GB. Save fewer rows or columns."
        )
    ROOM.get()(size)


def check_parser_memory(size: int) -> None:
    if size > MAX_PARSER_BYTES:
        raise LimitError(
            f"Reading the file takes more than the limit of {MAX_PARSER_BYTES / GB:g} GB of memory. "
            "Save a smaller file. In a workbook, delete any cells that lie far from the rest."
        )
    WHILE_PARSING.get()(size)


def parser_seconds(file_size: int) -> float:
    """How long a parser may work on a file before it is taken to hang."""
    return PARSER_SECONDS + PARSER_SECONDS_PER_MB * file_size / MB


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"The table has more than the limit of {MAX_ROWS:,} rows. Save a sample of the rows.")
    if columns > MAX_COLUMNS:
        raise LimitError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Delete the columns you do not need."
        )


def check_extent(rows: int, columns: int, *, cells: int) -> None:
    """Refuse a rectangle that is too large, or that only a few far-away `cells` hold open."""
    if rows * columns > max(MAX_SPARSE_CELLS, MAX_CELLS_PER_FILLED * cells):
        raise LimitError(
            f"The table spans {rows:,} rows and {columns:,} columns, but is almost empty. "
            "Delete the cells that lie far from the rest, or copy the table into a new file."
        )
    check_table(rows, columns)


def check_table(rows: int, columns: int) -> None:
    check_shape(rows, columns)
    check_unpacked_size(CELL_BYTES * rows * columns)
