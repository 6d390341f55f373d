import io
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from mvlib import DataError
from mvlib.data import limits
from mvlib.data.isolation import parent
from mvlib.data.pictures import example_picture, read_picture
from tests.data.made_files import InProcess

RAMP = Image.linear_gradient("L")  # black at the top
HARMFUL = Path(__file__).parents[1] / "faults" / "harmful"


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(parent, "Process", InProcess)


def saved(image, kind="png", **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def test_a_phones_photograph_comes_out_upright_small_and_grey():
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6  # to be turned clockwise
    picture = read_picture(saved(RAMP.resize((4032, 3024)).convert("RGB"), "jpeg", exif=exif))
    assert picture.shape == (400, 300)
    assert picture[:, 0].min() > 0.95 > 0.05 > picture[:, -1].max()


@pytest.mark.parametrize(
    "content",
    [
        *(saved(RAMP.convert(mode)) for mode in ("P", "LA", "RGBA")),
        saved(Image.fromarray(np.asarray(RAMP).astype("uint16") * 257)),
        saved(RAMP.convert("CMYK"), "jpeg"),
    ],
    ids=["palette", "grey and alpha", "colour and alpha", "16 bits", "CMYK"],
)
def test_every_kind_of_pixel_gives_the_same_picture(content):
    np.testing.assert_allclose(read_picture(content), np.asarray(RAMP) / 255, atol=0.02)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (saved(RAMP)[:200], "damaged"),
        (saved(RAMP, "jpeg")[:600], "damaged"),
        (b"a,b\n1,2\n", "not a PNG or JPEG"),
        (b"", "not a PNG or JPEG"),
        (saved(Image.new("1", (10_000, 6_000))), "more than 50 million pixels"),
        (saved(RAMP.resize((20, 20))), "too small"),
        (saved(Image.new("L", (99, 99))), "all one shade"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_is_refused_with_its_cause(content, words):
    with pytest.raises(DataError, match=words):
        read_picture(content)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_as_pillow_would(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = saved(Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 50), "uint8")), exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))
    np.testing.assert_allclose(read_picture(content), expected / 255)


def test_odd_tags_do_not_cost_a_sound_picture():
    assert read_picture((HARMFUL / "odd_exif.jpg").read_bytes()).shape == (160, 100)
    assert read_picture(saved(RAMP, exif=b"not tags at all")).shape == (256, 256)


def test_what_is_transparent_is_white():
    image = Image.merge("LA", [Image.new("L", RAMP.size), RAMP])
    np.testing.assert_allclose(read_picture(saved(image)), 1 - np.asarray(RAMP) / 255, atol=0.01)


def test_a_thin_picture_is_refused_before_it_is_decoded(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 0)
    with pytest.raises(DataError, match="too narrow"):
        read_picture((HARMFUL / "thin_picture.png").read_bytes())


def test_the_example_needs_no_process(monkeypatch):
    monkeypatch.setattr(parent, "Process", None)
    assert 0 <= example_picture.__wrapped__().min() < example_picture().max() <= 1
