"""A PNG or JPEG file as a small grey picture."""

from functools import cache
from pathlib import Path

import numpy as np

from mvlib.data.isolation.messages import Message
from mvlib.data.isolation.parent import Parser
from mvlib.data.parsers import picture
from mvlib.errors import DataError
from mvlib.typing import Floats

MOST_PIXELS = picture.MOST_PIXELS
WHITE = 255
CREDIT = "Chelsea the cat, by Stefan van der Walt (CC0), as distributed with scikit-image"
DAMAGED = "It is damaged, or is not a PNG or JPEG picture. Save it again as one of those."


@cache
def example_picture() -> Floats:
    """It comes with the library, so it needs no process of its own."""
    content = (Path(__file__).with_name("bundled") / "cat.png").read_bytes()
    return _brightness(picture.read(content))


def read_picture(content: bytes) -> Floats:
    """Brightness from 0 to 1, upright, and at most 400 pixels a side. Its size is checked before it is decoded."""
    with Parser(picture.__name__, content, DAMAGED) as parser:
        brightness = _brightness(parser.read())
    if np.ptp(brightness) == 0:
        raise DataError("It is all one shade, so there is nothing to whiten. Choose a photograph.")
    return brightness


def _brightness(result: Message) -> Floats:
    shades = np.frombuffer(result.parts[0], np.float32).reshape(-1, result.fields["width"])
    return shades.astype(float) / WHITE
