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

REMEDY = "Save the table as CSV, Excel, ODS or Parquet."
ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252", "cp1251", "cp949", "gb18030"]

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
_BESIDE_A_TABLE = re.compile(r"(?i)(^|/)(\.|__MACOSX|read_?me|licen[cs]e|metadata)|(/|\.pdf|\.md|\.html?|\.json)$")


def load(source: Source) -> tuple[bytes, bool]:
    """The unpacked content of `source`, and whether it came as text, which is now UTF-8."""
    content: str | bytes | bytearray | memoryview
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).expanduser().open("rb") as file:
                content = file.read(limits.MAX_FILE_BYTES + 1)
        elif isinstance(source, bytes | bytearray | memoryview):
            content = source
        else:
            if getattr(source, "seekable", bool)():
                source.seek(0)
            content = source.read(limits.MAX_FILE_BYTES + 1)
    except AttributeError:
        raise DataError(f"A {type(source).__name__} is not a file. Give a path, bytes or a file object.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(
            f"Cannot read {str(source)[:200]!r}: {cause}. Give the path of a file on this computer, or its bytes."
        ) from error
    limits.check_file_size(len(content))
    data = content.encode(errors="replace") if isinstance(content, str) else _unpacked(bytes(content))
    if not data:
        raise DataError("The file is empty. Choose a file that holds a table.")
    return data, isinstance(content, str)


@contextmanager
def damaged(what: str) -> Iterator[None]:
    """Turn whatever a library raises on a broken file into a message."""
    try:
        yield
    except (DataError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise DataError(
            f"The {what} cannot be read: it is damaged, has a password, or is another kind of file. {REMEDY}"
        ) from error


def _unpacked(data: bytes) -> bytes:
    file: gzip.GzipFile | IO[bytes]
    with damaged("archive or workbook"):
        if data.startswith(b"\x1f\x8b"):
            file = gzip.GzipFile(fileobj=io.BytesIO(data))
        elif data.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if {"[content_types].xml", "content.xml"} & set(map(str.lower, archive.namelist())):
                return data
            names = [name for name in archive.namelist() if not _BESIDE_A_TABLE.search(name)]
            if len(names) != 1:
                held = listing(names or archive.namelist(), most=5)
                raise DataError(f"The ZIP archive holds {held}, and not one table. Unpack it, and choose one file.")
            file = archive.open(names[0])
        else:
            return data
        parts: list[bytes] = []
        while part := file.read(2**23):
            parts.append(part)
            limits.check_file_size(size := sum(map(len, parts)), "unpacked file")
            limits.check_unpacked_size(size)
    return b"".join(parts)


def format_of(data: bytes) -> str:
    head = data[:100_000]
    if refused := next((kind for kind, signature in _REFUSED.items() if re.match(signature, head)), None):
        raise DataError(f"The file is {refused}. {REMEDY}")
    return next((kind for kind, signature in _FORMATS.items() if re.match(signature, head)), "text")


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Text as UTF-8 with no byte order mark, and the encoding that it had."""
    if encoding is None:
        # With the default threshold, a table of symbols and short names can pass for noise in every encoding.
        matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=10)
        if any("utf_8" in match.could_be_from_charset for match in matches):
            return data.removeprefix(codecs.BOM_UTF8), "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        # On a few letters several encodings tie, and the Western one is then the likeliest.
        best = min(matches, key=lambda match: (match.chaos, "cp1252" not in match.could_be_from_charset), default=None)
        if best is None:
            raise DataError(f"The file is not text in a common encoding. If it is text, choose its encoding. {REMEDY}")
        return (
            str(best).encode(),
            "cp1252" if "cp1252" in best.could_be_from_charset else codecs.lookup(best.encoding).name,
        )
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except UnicodeError as error:
        raise DataError(f"The file is not in the {encoding} encoding. Choose another.") from error
    except (LookupError, ValueError) as error:
        raise DataError(f"{encoding!r} is not a known encoding. Try one such as utf-8 or cp1252.") from error
