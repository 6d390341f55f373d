"""Getting at a file's bytes, unpacking them, telling their format, and decoding text."""

import codecs
import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer

from mvlib.data import limits
from mvlib.errors import DataError
from mvlib.notes import listing

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp932", "cp1251", "cp949", "gb18030"]
ANY_NOISE = 10  # with the usual threshold, a table of symbols and short names is noise in every encoding
UNPACK_BYTES = 8 * limits.MB  # unpacked between two checks of the size
SIGNATURE_BYTES = 100_000  # an ARFF file may start with pages of comments
SHOWN_CHARACTERS = 200  # of a path, which may be a whole table given by mistake
SHOWN_MEMBERS = 5

DAMAGED = (
    "The {kind} cannot be read: it is damaged, has a password, or is another kind of file. "
    "Save the table again, as CSV, Excel, ODS or Parquet."
)

_FORMATS = {
    "a workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1\x15",
    "SPSS": rb"\$FL[23]@",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "ARFF": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*+@relation\s",
}
_REFUSED = {
    "a PDF": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "JSON": rb'\s*(\{\s*["}]|\[\s*[\[{\]])',
    "HTML or XML": rb"(?i)\s*<(\?xml|!doctype|html|table|svg)\b",
}
_WORKBOOK_MEMBERS = {"[content_types].xml", "content.xml"}
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)(\.[^./]|__MACOSX/)")
_DOCUMENTATION = re.compile(r"(?i)(^|/)(read_?me|licen[cs]e|metadata)|\.(pdf|md|html?|json)$")


def load(source: Source) -> tuple[bytes, bool]:
    """The unpacked content of `source`, and whether it came as text, which is now UTF-8."""
    try:
        content = _content(source)
    except AttributeError:
        raise DataError(f"A {type(source).__name__} is not a file. Give a path, bytes or a file object.") from None
    except (OSError, ValueError) as error:
        name = str(source)[:SHOWN_CHARACTERS]
        cause = getattr(error, "strerror", None) or error
        raise DataError(
            f"Cannot read {name!r}: {cause}. Give the path of a file on this computer, or its bytes."
        ) from error
    limits.check_file_size(len(content))
    if isinstance(content, str):
        data = content.encode(errors="replace")
    else:
        with damaged("archive or workbook"):
            data = _unpacked(bytes(content))
    if not data:
        raise DataError("The file is empty. Choose a file that holds a table.")
    return data, isinstance(content, str)


def _content(source: Source) -> str | bytes | bytearray | memoryview:
    """No more than it takes to see that the file is too large."""
    if isinstance(source, bytes | bytearray | memoryview):
        return source
    if isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as file:
            return file.read(limits.MAX_FILE_BYTES + 1)
    if hasattr(source, "seekable") and source.seekable():
        source.seek(0)
    return source.read(limits.MAX_FILE_BYTES + 1)


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a broken file into a message."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        raise DataError(DAMAGED.format(kind=kind)) from error


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
    if not data.startswith(b"PK\x03\x04"):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    if not _WORKBOOK_MEMBERS.isdisjoint(map(str.lower, archive.namelist())):
        return data
    member = archive.getinfo(_only_table(archive.namelist()))
    # Python unpacks the other methods, such as bzip2, without a bound on each step.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError("The ZIP archive is packed by an unusual method. Unpack it, and choose the file inside.")
    return _read_within_limit(archive.open(member))


def _only_table(members: list[str]) -> str:
    files = [name for name in members if not _FOLDER_OR_HIDDEN.search(name)]
    # A name such as metadata.csv marks documentation only beside another file.
    tables = [name for name in files if not _DOCUMENTATION.search(name)] or files
    if len(tables) != 1:
        held = listing(tables or members, most=SHOWN_MEMBERS)
        raise DataError(f"The ZIP archive holds {held}, and not one table. Unpack it, and choose one file.")
    return tables[0]


def _read_within_limit(file: gzip.GzipFile | IO[bytes]) -> bytes:
    content = io.BytesIO()
    while part := file.read(UNPACK_BYTES):
        limits.check_packed_file_size(content.tell() + len(part))
        content.write(part)
    return content.getvalue()


def format_of(data: bytes) -> str:
    head = data[:SIGNATURE_BYTES]
    for kind, signature in _REFUSED.items():
        if re.match(signature, head):
            raise DataError(f"The file is {kind}. Save the table as CSV, Excel, ODS or Parquet.")
    for kind, signature in _FORMATS.items():
        if re.match(signature, head):
            return kind
    return "text"


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Text as UTF-8 with no byte order mark, and the encoding that it had."""
    if encoding is None:
        encoding = _detected(data)
        if encoding == "utf-8":  # a large file is spared two copies
            return data, encoding
    try:
        text = data.decode(encoding)
        return text.encode().removeprefix(codecs.BOM_UTF8), encoding
    except UnicodeError as error:
        raise DataError(f"The file is not in the {encoding} encoding. Choose another.") from error
    except (LookupError, ValueError) as error:
        raise DataError(f"{encoding!r} is not a known encoding. Try one such as utf-8 or cp1252.") from error


def _detected(data: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=ANY_NOISE, preemptive_behaviour=False
    )
    if not matches:
        raise DataError(
            "The file is not text in a common encoding. If it is text, choose its encoding. "
            "Otherwise save the table as CSV, Excel, ODS or Parquet."
        )
    best = min(matches, key=_preference)
    name = min(best.could_be_from_charset, key=ENCODINGS.index)
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else codecs.lookup(name).name


def _preference(match: charset_normalizer.CharsetMatch) -> tuple[bool, float, bool]:
    """A table has few letters, so encodings tie. The library's own order would then read "°C" as Korean."""
    return "utf_8" not in match.could_be_from_charset, match.chaos, "cp1252" not in match.could_be_from_charset
