"""PNG and JPEG pictures, by Pillow."""

import io

from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin

from mvlib.data import limits
from mvlib.data.isolation.messages import Message
from mvlib.errors import DataError, LimitError

MOST_PIXELS = 50_000_000
LONGEST = 400  # pixels a side, once reduced
SHORTEST = 32
PIXEL_BYTES = 4  # as RGBA, or as a float
DEEP_SHADES = 257  # shades of a 16-bit picture to each of an 8-bit one

# By the value of the EXIF orientation tag.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read(data: bytes) -> Message:
    """Brightness from 0 to 255 as 32-bit floats, upright and reduced. The field `width` is the length of a row."""
    image = _opened(data)
    if image.width * image.height > MOST_PIXELS:
        raise LimitError(f"It has more than {MOST_PIXELS // 10**6} million pixels. Save it smaller.")
    reduction = max(max(image.size) / LONGEST, 1)
    if min(image.size) / reduction < SHORTEST:
        raise DataError(f"It is too small or too narrow. Crop or choose one with at least {SHORTEST} pixels a side.")

    image.draft("L", (2 * LONGEST, 2 * LONGEST))  # a JPEG is then decoded small
    limits.check_unpacked_size(PIXEL_BYTES * image.width * image.height)
    grey = _grey(image)
    grey.thumbnail((LONGEST, LONGEST), Image.Resampling.BOX)
    turn = _turn_to_upright(image)
    if turn is not None:
        grey = grey.transpose(turn)
    return Message({"width": grey.width}, [grey.tobytes()])


def _opened(data: bytes) -> Image.Image:
    """Image.open would try every format that Pillow knows, and apply its own limit on size."""
    if data.startswith(b"\x89PNG"):
        return PngImagePlugin.PngImageFile(io.BytesIO(data))
    return JpegImagePlugin.JpegImageFile(io.BytesIO(data))


def _grey(image: Image.Image) -> Image.Image:
    """As floats from 0 to 255, with anything transparent laid on white."""
    if image.mode.startswith("I"):
        return image.convert("F").point(lambda value: value / DEEP_SHADES)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert("L").convert("F")


def _turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    """ImageOps.exif_transpose also rewrites the other tags, and fails if any of them is odd."""
    try:
        return _TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # the picture is sound even if its tags are not
        return None
