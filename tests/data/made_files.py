"""Small files of every format, made in memory, and a way to read them without a child process."""

import io
import tempfile
import zipfile
from importlib import import_module
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

from mvlib.data.isolation.child import answer
from mvlib.data.isolation.messages import receive, send


class InProcess:
    """Stands in for `Process` where a file is harmless: it is much quicker, and tools can see what the parser does."""

    def __init__(self, name):
        self.read = import_module(name).read

    def exchange(self, message, seconds):
        if message.parts:
            self.data = message.parts[0]
        pipe = io.BytesIO()
        send(pipe, answer(self.read, self.data, message.fields))
        pipe.seek(0)
        return receive(pipe)

    def close(self):
        pass


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def xlsx(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    return saved(book.save)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parquet(**columns):
    return saved(lambda file: pq.write_table(pa.table(columns), file, store_schema=False))


def spss(frame, **options):
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(frame, Path(folder, "table"), **options)
        return Path(folder, "table").read_bytes()


def stata(frame, **options):
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_dta(frame, Path(folder, "table"), **options)
        return Path(folder, "table").read_bytes()
