import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from mvlib import DataError
from mvlib.data.pictures import read_picture

RAMP = Image.linear_gradient("L")  # black at the top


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
