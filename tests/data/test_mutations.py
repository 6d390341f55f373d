"""Every format, damaged at random: each result is a table, a picture or a DataError.

MUTANTS=2000 pytest -s tests/data/test_mutations.py runs a larger sweep, and prints its outcomes.
"""

import gzip
import os
import random
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image

import mvlib as mv
from mvlib.data.isolation import parent
from mvlib.data.pictures import read_picture
from tests.data.made_files import saved, spss, unzipped, zipped

MUTANTS = int(os.environ.get("MUTANTS", 30))
WORKBOOKS = Path(__file__).with_name("workbooks")

FRAME = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (20, 2)).round(2), columns=["x", "y"]).assign(
    name=[f"pièce {k}" for k in range(20)], line=[1, 2] * 10, day=pd.date_range("2024-01-01", periods=20)
)
LABELS = {"line": {1: "North", 2: "South"}}
CSV = FRAME.to_csv(index=False)
ARFF = (
    "@relation parts\n@attribute x real\n@attribute y real\n@attribute name string\n@attribute line {1,2}\n"
    "@attribute day date yyyy-MM-dd\n@data\n" + FRAME.to_csv(index=False, header=False)
)


def stata(version):
    return saved(lambda file: FRAME.to_stata(file, version=version, value_labels=LABELS, time_stamp=FRAME.day[0]))


def picture(kind, mode):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image = Image.linear_gradient("L").resize((64, 48)).convert(mode)
    return saved(lambda file: image.save(file, kind, exif=exif))


def mutated(data, rng):
    if rng.random() < 0.2:
        return data[: rng.randrange(len(data))]
    changed = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data))
        changed[at] = rng.choice([0, 255, rng.randrange(256), data[at] ^ (1 << rng.randrange(8))])
    return bytes(changed)


def mutated_inside(data, rng):
    """A zip archive's checksums stop most damage before a parser sees it, so these are made to agree."""
    members = unzipped(data)
    name = rng.choice([name for name in members if name.startswith(("xl/", "content.xml"))])
    return zipped(members | {name: mutated(members[name], rng)}, zipfile.ZIP_STORED)


FILES = {
    "csv": CSV.encode,
    "csv in UTF-16": lambda: CSV.encode("utf-16"),
    "csv.gz": lambda: gzip.compress(CSV.encode(), mtime=0),
    "csv.zip": lambda: zipped({"table.csv": CSV}),
    "xls": (WORKBOOKS / "libreoffice.xls").read_bytes,
    "xlsx": (WORKBOOKS / "libreoffice.xlsx").read_bytes,
    "xlsx inside": (WORKBOOKS / "libreoffice.xlsx").read_bytes,
    "ods": (WORKBOOKS / "libreoffice.ods").read_bytes,
    "ods inside": (WORKBOOKS / "libreoffice.ods").read_bytes,
    "parquet": FRAME.to_parquet,
    "parquet uncompressed": lambda: FRAME.to_parquet(compression=None),
    "sav": lambda: spss(FRAME, variable_value_labels=LABELS),
    "zsav": lambda: spss(FRAME, variable_value_labels=LABELS, compress=True),
    "dta 114": lambda: stata(114),
    "dta 118": lambda: stata(118),
    "dta.gz": lambda: gzip.compress(stata(118), mtime=0),
    "arff": ARFF.encode,
    "png": lambda: picture("png", "RGBA"),
    "jpeg": lambda: picture("jpeg", "RGB"),
}


@pytest.fixture
def outcomes(monkeypatch):
    """Counts what happens. Starting a process takes far longer than a mutant, so each is kept while it lives."""
    counts = Counter()
    spare = []
    start = parent.Process

    class Reused:
        def __init__(self, name):
            self.process = spare.pop() if spare else start(name)

        def exchange(self, message, seconds):
            self.is_sound = False
            reply = self.process.exchange(message, seconds)
            self.is_sound = reply.kind not in ("room", "crashed")
            if reply.kind == "crashed":
                counts["crashes survived"] += 1
            return reply

        def close(self):
            if self.is_sound:
                spare.append(self.process)
            else:
                self.process.close()

    monkeypatch.setattr(parent, "Process", Reused)
    yield counts
    for process in spare:
        process.close()


def opened(kind, data):
    if kind in ("png", "jpeg"):
        assert np.isfinite(read_picture(data)).all()
    else:
        table = mv.read_table(data)
        assert len(table.cells()) == len(table.data) > 1


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_gives_a_result_or_a_message(kind, outcomes):
    sound = FILES[kind]()
    opened(kind, sound)
    mutate = mutated_inside if kind.endswith("inside") else mutated
    escaped = {}
    for seed in range(MUTANTS):
        try:
            opened(kind, mutate(sound, random.Random(f"{kind} {seed}")))
            outcomes["opened"] += 1
        except mv.DataError as error:
            outcomes["hangs ended" if "still not read" in str(error) else type(error).__name__] += 1
        except Exception as error:
            escaped[seed] = repr(error)
    print(kind, dict(outcomes))
    assert escaped == {}
