"""Getting at a file's bytes, unpacking them, and decoding text."""

import gzip
import io
import types
import zipfile

import pytest

from mvlib import DataError, LimitError, read_table
from mvlib.data import limits
from mvlib.data.read.source import format_of, load, to_utf8
from tests.data.made_files import xlsx, zipped

TABLE = b"x,y\n1,2\n3,5\n"


def test_every_kind_of_source_gives_its_bytes(tmp_path):
    (tmp_path / "table").write_bytes(TABLE)
    at_its_end = io.BytesIO(TABLE)
    at_its_end.read()
    stream = types.SimpleNamespace(read=lambda size: TABLE)
    pipe = types.SimpleNamespace(read=lambda size: TABLE, seekable=lambda: False)
    for source in (tmp_path / "table", memoryview(TABLE), at_its_end, stream, pipe, gzip.compress(TABLE)):
        assert load(source) == (TABLE, False)
    assert load(io.StringIO("é")) == ("é".encode(), True)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("no/such/file", "Cannot read 'no/such/file': No such file or directory. Give"),
        ("a\0b", "null"),
        (b"", "empty"),
        (gzip.compress(TABLE)[:-9], "damaged"),
        (zipped({"a.csv": TABLE, "b.csv": TABLE, "README": "About"}), "holds a.csv and b.csv, and not"),
        (zipped({"folder/": ""}), "holds folder/, and not"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_BZIP2), "unusual method"),
    ],
)
def test_a_source_that_cannot_be_read_names_its_cause(source, words):
    with pytest.raises(DataError, match=words):
        load(source)


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("./x.csv", []),
        ("metadata.csv", []),
        ("metadata.csv", ["folder/", ".DS_Store", "__MACOSX/._metadata.csv"]),
        ("data/x.csv", ["metadata.csv", "README", "notes.pdf"]),
    ],
)
def test_the_one_table_in_a_zip_is_found(name, others):
    assert load(zipped(dict.fromkeys(others, "") | {name: TABLE})) == (TABLE, False)


def test_a_workbook_is_not_unpacked():
    data = xlsx(A=[[1]])
    assert (load(data)[0], format_of(data)) == (data, "a workbook")


def test_a_packed_file_is_stopped_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacked"):
        load(gzip.compress(TABLE * 100))


def test_another_kind_of_file_is_named():
    with pytest.raises(DataError, match="is a PDF"):
        format_of(b"%PDF-1.7")


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("x,y", "utf-8"),
        ("température (°C),µg", "utf-8"),
        ("Größe,Gewicht", "utf-8-sig"),
        ("Größe,Gewicht", "utf-16"),
        ("Größe,Gewicht", "cp1252"),
        ("année,durée,coût", "cp1252"),
        ("año,tamaño,peso", "cp1252"),
        ("身長,体重", "cp932"),
        ("Длина,Ширина,Масса", "cp1251"),
        ("길이,무게,온도", "cp949"),
    ],
)
def test_the_encoding_of_a_short_file_is_found(names, encoding):
    text = f"{names}\n1.5,2\n3.5,7\n"
    assert to_utf8(text.encode(encoding), None) == (text.encode(), encoding)


def test_a_given_encoding_wins():
    assert to_utf8("é".encode(), "latin-1") == ("Ã©".encode(), "latin-1")


def test_utf8_is_not_copied():
    assert to_utf8(TABLE, None)[0] is TABLE


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(DataError, match="not text in a common encoding"):
        to_utf8(bytes(range(256)), None)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [("Temp (°C),µg/l", "cp1252"), ("Preis (€),Menge", "cp1252"), ("€,£", "utf-8"), ("a,−b", "utf-8")],
)
def test_a_few_symbols_among_digits_keep_their_encoding(names, encoding):
    table = read_table(f"{names}\n41.25,64.1\n52.75,48.3\n47.5,55.9\n".encode(encoding))
    assert (",".join(table.variables), table.reading.encoding) == (names, encoding)
