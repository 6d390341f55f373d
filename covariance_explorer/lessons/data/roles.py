"""Giving columns their roles. Where that changes what a column holds, the file is read again."""

import re
from collections.abc import Sequence

from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import NONE
from covariance_explorer.shell.session import Session
from mvlib.data.roles import MAX_LEVELS


def give(session: Session, role: str, chosen: str | Sequence[str]) -> None:
    """Make a column the label, group or date, or some columns the variables. A column has one role at a time."""
    with session.lock:
        data, upload = session.data, session.upload if session.private else None
        table, names = data.table, [chosen] if isinstance(chosen, str) else list(chosen)
        if role == "group" and chosen != NONE and not 2 <= (levels := table.data[chosen].nunique()) <= MAX_LEVELS:
            session.notices.append(f"{chosen} has {levels:,} different values, and groups need 2 to {MAX_LEVELS}.")
            return
        fitting = {"variable": table.numeric, "label": table.data, "group": table.categories, "date": [table.date]}[
            role
        ]
        recast = {name: role for name in names if name not in fitting and name != NONE}
        if role == "date" and table.date and chosen == NONE:
            recast = {table.date: "ignored"}
        if upload and recast:
            kept = {name: its for name, its in upload.options.get("roles", {}).items() if its != role or role != "date"}
            session.open(upload.name, upload.content, {**upload.options, "roles": kept | recast})
            if session.failed:
                return
        if role == "variable":
            session[s.VARIABLES] = tuple(names)
            if data.label in names:
                session[s.LABEL] = NONE
            return
        if role != "date":
            session[s.LABEL if role == "label" else s.GROUP] = names[0]
        if chosen in data.variables:
            session[s.VARIABLES] = tuple(name for name in data.variables if name != chosen)


def set_codes(session: Session, text: str) -> None:
    try:
        codes = [
            float(code.replace(",", ".")) for code in re.split(r"[;\s]+|,(?=[-\s])", text.replace("−", "-")) if code
        ]
    except ValueError:
        session.notices.append(f"Missing codes must be numbers with semicolons between them, and not {text[:40]}.")
        return
    if upload := session.upload:
        session.open(upload.name, upload.content, {**upload.options, "missing_codes": codes})
