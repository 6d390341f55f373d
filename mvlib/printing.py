"""Text for a console that may lack Greek letters, as Windows' does when output goes to a file."""

import sys

SPELLED = str.maketrans({"α": "alpha", "χ": "chi", "λ": "lambda", "Σ": "Sigma", "σ": "sigma", "−": "-", "∞": "inf"})


def printable(text: str) -> str:
    """The text as it is, if standard output can encode it; otherwise with its symbols spelled out or escaped."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(SPELLED).encode(encoding, "backslashreplace").decode(encoding)
    return text
