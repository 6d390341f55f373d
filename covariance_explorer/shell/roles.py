"""Giving columns their roles. Where that changes what a column holds, the file is read again.

A choice that cannot be applied raises a DataError, and changes nothing.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import NONE
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.uploads import Upload
from mvlib import DataError
from mvlib.data.roles import MAX_LEVELS
from mvlib.notes import listing


def give(session: Session, role: str, chosen: str | Sequence[str]) -> None:
    """Make a column the label, group or date, or some columns the variables. A column has one role at a time."""
    data, upload = session.data, session.upload if session.private else None
    table, names = data.table, [chosen] if isinstance(chosen, str) else list(chosen)
    if role == "group" and chosen != NONE and not 2 <= (levels := table.data[chosen].nunique()) <= MAX_LEVELS:
        raise DataError(f"{chosen} has {levels:,} different values, and groups need 2 to {MAX_LEVELS}.")
    fitting = {"variable": table.numeric, "label": table.data, "group": table.categories, "date": [table.date]}[role]
    recast = {name: role for name in names if name not in fitting and name != NONE}
    if role == "date" and table.date and chosen == NONE:
        recast = {table.date: "ignored"}
    if upload and recast:
        kept = {name: its for name, its in upload.options.get("roles", {}).items() if its != role or role != "date"}
        _read_again(session, upload, list(recast) if role == "variable" else [], roles=kept | recast)
    if role == "variable":
        session.update({s.VARIABLES: tuple(names)} | ({s.LABEL: NONE} if data.label in names else {}))
    elif role != "date":
        session[s.LABEL if role == "label" else s.GROUP] = names[0]
    if role == "group" and chosen in data.variables:
        session[s.VARIABLES] = tuple(name for name in data.variables if name != chosen)


def set_codes(session: Session, text: str) -> None:
    """A code that was found stays with its columns, and a new one applies to all."""
    table = session.data.table
    between = r"[;\s]+" if table.reading and table.reading.decimal == "," else r"[;,\s]+"
    try:
        typed = [float(code.replace(",", ".")) for code in re.split(between, text.replace("−", "-")) if code]
    except ValueError:
        raise DataError(f"Missing codes are numbers with semicolons between them, and not {text[:40]}.") from None
    new = [code for code in typed if not any(code in found for found in table.codes.values())]
    if absent := [f"{code:.10g}" for code in new if not (table.data[table.numeric] == code).any(axis=None)]:
        raise DataError(f"No cell holds {listing(absent)}. Type the code as the file has it.")
    codes = {name: [code for code in table.codes.get(name, []) if code in typed] + new for name in table.numeric}
    if session.upload:
        _read_again(session, session.upload, [], missing_codes={name: found for name, found in codes.items() if found})


def spread(session: Session, upload: Upload, columns: Mapping[str, Any]) -> None:
    """Spread a long table by its columns of names, values and keys."""
    _read_again(session, upload, [], spread=dict(columns))


def _read_again(session: Session, upload: Upload, numeric: Sequence[str], **options: Any) -> None:
    if upload.options.get("spread"):
        raise DataError("This must be chosen before the table is spread. Undo the spreading first.")
    again = Upload.read(upload.name, upload.content, {**upload.options, **options})
    if again.table is None:
        raise DataError(again.problem.replace("day and month.", "day and month under Format, on the Data page."))
    if empty := [name for name in numeric if not again.table.data[name].count()]:
        raise DataError(f"{listing(empty)} holds no numbers. It can be the label or the group.")
    session.show(again)
