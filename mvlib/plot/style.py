"""One meaning for each colour. All are mid tones, legible on light and dark; a dash or shape repeats each."""

DATA = "#858b96"
FULL = "#2180d6"
DIAGONAL = "#c98500"
ROBUST = "#009e73"
FLAGGED = "#e2491c"
PROBE = "#9560e8"
SELECTED = "#e0359b"
POSITIVE = "#12a5b8"
NEGATIVE = "#b85fc4"
APART = "#a9744f"
OUTLINE = "#6b7280"
GRID = "rgba(133,139,150,0.18)"

GROUP_COLOURS = (POSITIVE, NEGATIVE, "#8c9a1e", "#a9744f", "#7a6ff0", "#d6699a")
GROUP_SYMBOLS = ("circle", "square", "triangle-up", "diamond")
GLYPHS = dict(zip(GROUP_SYMBOLS, "●■▲◆", strict=True))


def of_group(k: int) -> tuple[str, str]:
    """The colour and the symbol of the k-th group."""
    return GROUP_COLOURS[k % len(GROUP_COLOURS)], GROUP_SYMBOLS[k % len(GROUP_SYMBOLS)]


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


SIGNED_SCALE = [
    [0, tint(NEGATIVE, 0.8)],
    [0.499, tint(NEGATIVE, 0.04)],
    [0.501, tint(POSITIVE, 0.04)],
    [1, tint(POSITIVE, 0.8)],
]
AMOUNT_SCALE = [[0, tint(POSITIVE, 0.04)], [1, tint(POSITIVE, 0.8)]]
