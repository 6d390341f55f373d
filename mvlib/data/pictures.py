"""A PNG or JPEG file as a small grey picture."""

import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, JpegImagePlugin, PngImagePlugin

from mvlib.data.limits import ROOM
from mvlib.errors import DataError, LimitError
from mvlib.typing import Floats

MOST_PIXELS = 50_000_000
LONGEST, SHORTEST = 400, 32  # pixels a side, once reduced
CREDIT = "Chelsea the cat, by Stefan van der Walt (CC0), as distributed with scikit-image"


@cache
def example_picture() -> Floats:
    return read_picture((Path(__file__).with_name("bundled") / "cat.png").read_bytes())


def read_picture(content: bytes) -> Floats:
    """Brightness from 0 to 1, upright, and at most 400 pixels a side. Its size is checked before it is decoded."""
    try:
        image = _opened(content)
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        image.draft("L", (2 * LONGEST, 2 * LONGEST))  # a JPEG is then decoded small
        ROOM.get()(4 * image.width * image.height)
        grey = _grey(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise LimitError(f"It has more than {MOST_PIXELS // 10**6} million pixels. Save it smaller.") from None
    except DataError:
        raise
    except (OSError, SyntaxError, ValueError):
        raise DataError("It is damaged, or is not a PNG or JPEG picture. Save it again as one of those.") from None
    grey.thumbnail((LONGEST, LONGEST), Image.Resampling.BOX)
    if min(grey.size) < SHORTEST:
        raise DataError(f"It is too small or too narrow. Crop or choose one with at least {SHORTEST} pixels a side.")
    if np.ptp(pixels := np.asarray(grey, dtype=float)) == 0:
        raise DataError("It is all one shade, so there is nothing to whiten. Choose a photograph.")
    return pixels / 255


def _opened(content: bytes) -> Image.Image:
    """Image.open would only warn of a picture up to twice Pillow's own limit."""
    reader = PngImagePlugin.PngImageFile if content.startswith(b"\x89PNG") else JpegImagePlugin.JpegImageFile
    return reader(io.BytesIO(content))


def _grey(image: Image.Image) -> Image.Image:
    """As floats from 0 to 255, with anything transparent laid on white."""
    if image.mode.startswith("I"):
        return image.convert("F").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L").convert("F")
