"""The top and bottom of a file as it is, with the names and the rows in use marked."""

from collections.abc import Sequence

from markupsafe import Markup

from mvlib.data.reading import Line
from mvlib.plot.text import html, short

_STYLE = """<style>
.excerpt { overflow: auto; max-height: 22rem; border: 1px solid #8884; border-radius: 0.5rem }
.excerpt table { border-collapse: collapse; min-width: 100%; font-size: 0.85rem; white-space: pre }
.excerpt :is(td, th) { padding: 0.05rem 0.6rem; text-align: left; font-weight: inherit; border: 0 }
.excerpt th { width: 1%; font-variant-numeric: tabular-nums }
.excerpt th:nth-child(2) { border-right: 1px solid #8884 }
.excerpt .names { background: #1c70bd40; font-weight: 600 }
.excerpt .row { background: #1c70bd14 }
.excerpt :is(.out, .gap) { opacity: 0.7; font-style: italic }
</style>"""
_PARTS = {"names": "names", "row": "in use", "": "left out"}


def drawn(lines: Sequence[Line]) -> str:
    width = max(at + 1 for line in lines for at, cell in enumerate(line.cells) if cell or not at)
    rows, last = [], lines[0].number - 1
    for number, part, cells in lines:
        if number > last + 1:
            rows.append(
                html(
                    '<tr class="gap"><th>⋮</th><th></th><td colspan="{}">{} more</td></tr>',
                    width,
                    f"{number - last - 1:,}",
                )
            )
        # A title may run over the cells beside it, as in a spreadsheet.
        spans = not part and not any(cells[1:])
        shown = (
            [html('<td colspan="{}">{}</td>', width, short(cells[0], 120))]
            if spans
            else [html("<td>{}</td>", short(cell, 28)) for cell in cells[:width]]
        )
        state = _PARTS[part] if part or any(cells) else ""
        rows.append(
            html('<tr class="{}"><th>{}</th><th>{}</th>{}</tr>', part or "out", number, state, Markup().join(shown))
        )
        last = number
    label = "The top and bottom of the file"
    return _STYLE + str(
        html(
            '<div class="excerpt" tabindex="0" role="region" aria-label="{}"><table>{}</table></div>',
            label,
            Markup().join(rows),
        )
    )
